//! Beside each step: its problems, and what it comes to in real dates.

use leptos::prelude::*;
use rota_protocol::Kind;
use rota_service::Window;

use super::offers::Fetched;
use super::state::Editor;
use crate::form_kind::{FormKind, StepId};
use crate::format::dates;
use crate::pages::author::form::{act, text};
use crate::pages::author::sample;
use crate::paths;
use crate::ui::{
    Block, Card, Field, ListRow, More, Panel, RowList, Small, Soft, Span, Tag, Timestamp,
};

impl Editor<'_> {
    pub(super) fn aside(&self, fetched: &Fetched) -> AnyView {
        let (t, step) = (self.visit.t, self.step().id);
        let has_windows = matches!(
            self.shape,
            FormKind::Derived | FormKind::Formula | FormKind::Comparison | FormKind::Summary
        );
        let is_last = step == StepId::Preview;
        let windows =
            (has_windows && (is_last || step == StepId::Definition)).then(|| self.windows());
        let slots = (is_last || step == StepId::Schedule).then(|| self.slots());
        let date = (is_last || windows.is_some()).then(|| {
            let date = self.date().map(|date| date.to_string()).unwrap_or_default();
            view! {
                <Panel id="date">
                    <Block class="starter">
                        <Field label=t.terms.bizdate name="date" kind="date" value=&date/>
                        {act(t.author.show, "", "go", "stay")}
                    </Block>
                </Panel>
            }
            .into_any()
        });
        let columns =
            fetched.tables.iter().find_map(|(alias, sample)| match (sample, self.shape) {
                (_, FormKind::Table | FormKind::Zipper) => Some(sample::columns(t, sample)),
                (Err(error), _) => Some(
                    view! {
                        <Card id="unread" title=(t.author.no_columns)(alias)>
                            {sample::failure(t, error)}
                        </Card>
                    }
                    .into_any(),
                ),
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
            view! { <li><Timestamp at=at/><Soft text=(t.task.for_date)(bizdate)/></li> }.into_any()
        });
        view! {
            <Card id="coming" title=t.task.coming>
                <RowList rows=slots.collect() empty=none/>
            </Card>
        }
        .into_any()
    }

    fn windows(&self) -> AnyView {
        let words = &self.visit.t.author;
        let line = |Window { indicator, is_prior, days }: Window| {
            let days = match days {
                None => words.no_period.into(),
                Some((None, last)) => (words.up_to)(last),
                Some((Some(first), last)) => dates(first, last),
            };
            view! {
                <ListRow>
                    <Span class="reason">{days}</Span>
                    <Small>{is_prior.then(|| view! { <Tag text=words.prior/> })}{indicator}</Small>
                </ListRow>
            }
            .into_any()
        };
        let body = match self
            .outline
            .as_ref()
            .zip(self.date())
            .map(|(outline, date)| outline.windows(date))
        {
            Some(Ok(windows)) => view! {
                <RowList rows=windows.into_iter().map(line).collect() empty=words.no_period/>
            }
            .into_any(),
            Some(Err(error)) => {
                view! { <Block class="padded">{self.visit.t.say(&error.message())}</Block> }
                    .into_any()
            }
            None => view! { <RowList empty=words.after_problems/> }.into_any(),
        };
        view! { <Card id="windows" title=words.windows>{body}</Card> }.into_any()
    }

    /// Shows the tables that a model can choose from, and a button to declare more.
    pub(super) fn declared_tables(&self) -> AnyView {
        const ROWS: usize = 100;
        let (t, words, project) =
            (self.visit.t, &self.visit.t.author, self.address.project.as_str());
        let mut carried = vec![("back", self.href(StepId::Tables))];
        carried.extend(self.document.get("source").map(|source| ("source", text(source))));
        let mut tables: Vec<_> = self.workspace.of_kind(Kind::Tables).collect();
        tables.sort_by_key(|(_, edited)| edited.draft.is_none());
        let rows = tables.iter().take(ROWS).map(|(name, edited)| {
            let href =
                paths::with_query(&paths::editor(project, Kind::Tables, name), carried.clone());
            let about = format!(
                "{} · {}",
                text(&edited.document()["name"]),
                self.table_kind(edited.document())
            );
            let draft = edited.draft.as_ref().map(|_| view! { <Tag text=words.draft/> }.into_any());
            view! {
                <li>
                    <Block class="grow">
                        {act(name.to_string(), "link", "go", href)}
                        <Small>{about}</Small>
                    </Block>
                    {draft}
                </li>
            }
            .into_any()
        });
        let browse = act(
            words.browse,
            "far",
            "go",
            paths::with_query(&paths::catalog(project), carried.clone()),
        );
        let more = view! { <More t=t count=tables.len().saturating_sub(ROWS)/> };
        view! {
            <Card id="declared" title=words.declared beside=browse>
                <RowList rows=rows.collect() empty=words.none_declared/>
                {more}
            </Card>
        }
        .into_any()
    }

    pub(super) fn table_kind(&self, table: &serde_json::Value) -> &'static str {
        let kind = text(&table["kind"]).to_lowercase();
        let position =
            ["plain", "incremental", "full", "zipper"].iter().position(|known| *known == kind);
        self.visit.t.author.table_kinds[position.unwrap_or(0)]
    }
}
