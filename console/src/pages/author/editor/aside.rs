//! Beside each step: its problems, and what it comes to in real dates.

use leptos::prelude::*;
use rota_service::{Kind, Window};

use super::Editor;
use super::offers::Known;
use crate::pages::author::form::{act, text};
use crate::pages::author::{Shape, StepId, row, sample};
use crate::ui::form::field;
use crate::ui::format::dates;
use crate::{paths, ui};

impl Editor<'_> {
    pub(super) fn aside(&self, known: &Known) -> AnyView {
        let (t, step) = (self.visit.t, self.step().id);
        let has_windows = matches!(
            self.shape,
            Shape::Derived | Shape::Formula | Shape::Comparison | Shape::Summary
        );
        let is_last = step == StepId::Preview;
        let windows =
            (has_windows && (is_last || step == StepId::Definition)).then(|| self.windows());
        let slots = (is_last || step == StepId::Schedule).then(|| self.slots());
        let date = (is_last || windows.is_some()).then(|| {
            let date = self.date().map(|date| date.to_string()).unwrap_or_default();
            let fields = (
                field(t.terms.bizdate, "date").input("date", &date),
                act(t.author.show, "", "go", "stay"),
            );
            ui::panel("date", ui::block("starter", fields))
        });
        let columns = known.tables.iter().find_map(|(alias, sample)| match (sample, self.shape) {
            (_, Shape::Table | Shape::Zipper) => Some(sample::columns(t, sample)),
            (Err(error), _) => Some(ui::card(
                "unread",
                (t.author.no_columns)(alias),
                (),
                sample::failure(t, error),
            )),
            (Ok(_), _) => None,
        });
        (date, windows, slots, self.checks(), columns).into_any()
    }

    fn slots(&self) -> AnyView {
        let t = self.visit.t;
        let coming = self.outline.as_ref().map(rota_service::Outline::coming);
        let none = match &coming {
            None => t.author.after_problems,
            Some(None) => t.author.no_task,
            Some(Some(_)) => t.author.no_slots,
        };
        let slots = coming.flatten().unwrap_or_default().into_iter().map(|(at, bizdate)| {
            view! { <li>{ui::time(&at)}{ui::soft((t.task.for_date)(bizdate))}</li> }.into_any()
        });
        ui::card("coming", t.task.coming, (), ui::list(slots.collect(), none))
    }

    fn windows(&self) -> AnyView {
        let words = &self.visit.t.author;
        let line = |Window { indicator, is_prior, days }: Window| {
            let days = match days {
                None => words.no_period.into(),
                Some((None, last)) => (words.up_to)(last),
                Some((Some(first), last)) => dates(first, last),
            };
            row((
                ui::span("reason", days),
                ui::small((is_prior.then(|| ui::tag(words.prior)), indicator)),
            ))
        };
        let body = match self
            .outline
            .as_ref()
            .zip(self.date())
            .map(|(outline, date)| outline.windows(date))
        {
            Some(Ok(windows)) => ui::list(windows.into_iter().map(line).collect(), words.no_period),
            Some(Err(error)) => ui::block("padded", error.to_string()),
            None => ui::list(Vec::new(), words.after_problems),
        };
        ui::card("windows", words.windows, (), body)
    }

    /// The tables that a model can choose from, and the way to more.
    pub(super) fn declared_tables(&self) -> AnyView {
        const ROWS: usize = 100;
        let (t, words, project) =
            (self.visit.t, &self.visit.t.author, self.address.project.as_str());
        let mut carried = vec![("back", self.href(StepId::Tables))];
        carried.extend(self.document.get("source").map(|source| ("source", text(source))));
        let mut tables: Vec<_> = self.workspace.of_kind(Kind::Tables).collect();
        tables.sort_by_key(|(_, edited)| edited.draft.is_none());
        let rows = tables.iter().take(ROWS).map(|(name, edited)| {
            let href = paths::with_query(&paths::editor(project, Kind::Tables, name), carried.clone());
            let about = format!("{} · {}", text(&edited.document()["name"]), self.table_kind(edited.document()));
            let draft = edited.draft.as_ref().map(|_| ui::tag(words.draft));
            view! { <li>{ui::block("grow", (act(name.to_string(), "link", "go", href), ui::small(about)))}{draft}</li> }.into_any()
        });
        let browse = act(
            words.browse,
            "far",
            "go",
            paths::with_query(&paths::catalog(project), carried.clone()),
        );
        let more = (tables.len() > ROWS).then(|| ui::footer((t.terms.more)(tables.len() - ROWS)));
        ui::card(
            "declared",
            words.declared,
            browse,
            (ui::list(rows.collect(), words.none_declared), more),
        )
    }

    pub(super) fn table_kind(&self, table: &serde_json::Value) -> &'static str {
        let kind = text(&table["kind"]).to_lowercase();
        let position =
            ["plain", "incremental", "full", "zipper"].iter().position(|known| *known == kind);
        self.visit.t.author.table_kinds[position.unwrap_or(0)]
    }
}
