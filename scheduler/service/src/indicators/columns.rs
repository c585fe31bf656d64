//! This module gives the columns of a result unique names.

use std::collections::BTreeSet;

use rota_warehouse::Name;
use rota_warehouse::explore::Series;

const DATES: [&str; 3] = ["from", "to", "partial"];
const STATUS: &str = "_status";

pub(super) struct Columns {
    pub all: Vec<String>,
    /// This names the column that holds each series' numbers.
    pub of_series: Vec<String>,
}

impl Columns {
    pub fn new(by: &[Name], series: &[Series]) -> Self {
        let mut taken = Taken(DATES.map(String::from).into());
        let mut all = DATES.map(String::from).to_vec();
        all.extend(by.iter().map(|name| taken.claim(name.as_str(), &[""])));
        // Indicators claim their names first, so that year-on-year renames none of them.
        let mut of_series = vec![String::new(); series.len()];
        for (is_prior, ending) in [(false, ""), (true, "_prior")] {
            let named = series.iter().zip(&mut of_series);
            for (one, name) in named.filter(|(one, _)| one.is_prior == is_prior) {
                *name = taken.claim(&format!("{}{ending}", one.indicator), &["", STATUS]);
            }
        }
        for (one, name) in series.iter().zip(&of_series) {
            all.extend([name.clone(), format!("{name}{STATUS}")]);
            all.extend(one.is_prior.then(|| taken.claim(&format!("{}_yoy", one.indicator), &[""])));
        }
        Self { all, of_series }
    }
}

/// The taken names are kept in lower case, since many tools ignore case.
struct Taken(BTreeSet<String>);

impl Taken {
    /// Claims a name that is free with each of `endings`, adding a number to `wanted` if need be.
    fn claim(&mut self, wanted: &str, endings: &[&str]) -> String {
        let (mut name, mut number) = (wanted.to_owned(), 1);
        while endings.iter().any(|ending| self.0.contains(&(name.to_lowercase() + ending))) {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        self.0.extend(endings.iter().map(|ending| name.to_lowercase() + ending));
        name
    }
}
