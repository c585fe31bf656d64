//! All that the explorer shows is in its address.

use rota_protocol::{ExploreRequest, IndicatorEntry, parse_bizdate};
use rota_service::Meaning;
use rota_service::explore::{DateGrain, Limit};

use crate::params::{Chart, Condition, FilterError};
use crate::paths;

const KEYS: &str = "project, indicator, by, filter, exclude, from, to, grain, time, yoy, chart";

#[derive(Debug, Clone, Default)]
pub struct ExploreView {
    pub project: String,
    pub request: ExploreRequest,
    pub chart: Chart,
    /// The address came from the form, so it is not the short one to share.
    pub is_from_form: bool,
}

impl ExploreView {
    /// Opens an indicator as it is defined, or all of a summary's indicators.
    pub fn of(entry: &IndicatorEntry) -> Self {
        let indicator = match &entry.meaning {
            Meaning::Summary(names) => {
                names.iter().take(Limit::Indicators.most()).cloned().collect()
            }
            _ => vec![entry.name.clone()],
        };
        let request =
            ExploreRequest { indicator, by: entry.by.clone(), ..ExploreRequest::default() };
        Self { project: entry.project.clone(), request, ..Self::default() }
    }

    /// The view keeps all that could be read, so that the form loses nothing.
    pub fn read(query: &str) -> (Self, Vec<FilterError>) {
        let (mut view, mut errors) = (Self::default(), Vec::new());
        let (mut dimension, mut test) = (String::new(), Condition::Is);
        for (key, value) in url::form_urlencoded::parse(query.as_bytes()) {
            match &*key {
                "on" => (dimension, view.is_from_form) = (value.into(), true),
                "test" => test = value.parse().unwrap_or(Condition::Is),
                "value" if dimension.is_empty() => {}
                "value" => view.add_filter(&dimension, test, &value),
                _ => errors.extend(view.set(&key, value.into()).err()),
            }
        }
        (view, errors)
    }

    fn set(&mut self, key: &str, value: String) -> Result<(), FilterError> {
        let (request, date) = (&mut self.request, || {
            parse_bizdate(&value).map_err(|_| FilterError::Date(value.clone()))
        });
        let unknown = |known| FilterError::Key(format!("{key}={value}"), known);
        match key {
            "from" | "to" | "time" if value.is_empty() => {}
            "project" => self.project = value,
            "indicator" => request.indicator.push(value),
            "by" => request.by.push(value),
            "filter" => request.filter.push(value),
            "exclude" => request.exclude.push(value),
            "from" => request.from = Some(date()?),
            "to" => request.to = Some(date()?),
            "grain" => {
                request.grain =
                    value.parse().map_err(|_| unknown("grain=day, grain=week, grain=month"))?
            }
            "time" => request.time = Some(value),
            "yoy" => request.yoy = value.parse().map_err(|_| FilterError::Flag("yoy", value))?,
            "chart" => self.chart = value.parse().map_err(|_| unknown("chart=line, chart=bar"))?,
            _ => return Err(FilterError::Key(key.into(), KEYS)),
        }
        Ok(())
    }

    pub fn add_filter(&mut self, dimension: &str, test: Condition, value: &str) {
        let ExploreRequest { filter, exclude, .. } = &mut self.request;
        let list = if matches!(test, Condition::Is | Condition::IsNull) { filter } else { exclude };
        let has_value = matches!(test, Condition::Is | Condition::IsNot);
        list.push(if has_value { format!("{dimension}:{value}") } else { dimension.to_owned() });
    }

    /// Returns each filter as a row of the form.
    pub fn filters(&self) -> impl Iterator<Item = (&str, Condition, &str)> {
        let kept = self.request.filter.iter().map(|text| (text, Condition::Is, Condition::IsNull));
        let left_out =
            self.request.exclude.iter().map(|text| (text, Condition::IsNot, Condition::IsNotNull));
        kept.chain(left_out).map(|(text, with, without)| match text.split_once(':') {
            Some((dimension, value)) => (dimension, with, value),
            None => (text.as_str(), without, ""),
        })
    }

    pub fn href(&self) -> String {
        self.at(paths::EXPLORE)
    }

    pub fn at(&self, path: &str) -> String {
        let request = &self.request;
        let lists = [
            ("indicator", &request.indicator),
            ("by", &request.by),
            ("filter", &request.filter),
            ("exclude", &request.exclude),
        ];
        let lists = lists
            .into_iter()
            .flat_map(|(key, all)| all.iter().map(move |value| (key, value.clone())));
        let others = [
            ("from", request.from.map(|date| date.to_string())),
            ("to", request.to.map(|date| date.to_string())),
            ("grain", (request.grain != DateGrain::Day).then(|| request.grain.to_string())),
            ("time", request.time.clone()),
            ("yoy", request.yoy.then(|| "true".into())),
            ("chart", (self.chart != Chart::Line).then(|| self.chart.to_string())),
        ];
        let others = others.into_iter().filter_map(|(key, value)| Some((key, value?)));
        paths::with_query(
            path,
            [("project", self.project.clone())].into_iter().chain(lists).chain(others),
        )
    }
}
