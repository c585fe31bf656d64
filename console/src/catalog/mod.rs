//! Every word of the console. A language is one [`Catalog`], so none can lack a message.

mod author;
mod author_labels;
mod chinese;
mod english;
mod explore;
mod night;
mod setup;
mod tables;
mod ways_out;
mod work;

use chrono::{NaiveDate, TimeDelta};
use rota_core::{CrossCycle, Effect, State};
use rota_service::{AttemptOutcome, LocalTime, Reason};

pub use self::author_labels::{Label, Labels};
pub use self::tables::NextStep;
pub use self::ways_out::{Advice, WayOut};
use crate::pages::action::Action;
use crate::pages::instances::FilterError;
use crate::problem::Problem;

type Text = &'static str;

/// The first is for a visitor who asks for none of them.
pub static CATALOGS: [&Catalog; 2] = [&english::CATALOG, &chinese::CATALOG];

pub struct Catalog {
    /// As in HTML's `lang`.
    pub language: Text,
    /// On the button that switches to it.
    pub own_name: Text,
    pub frame: Frame,
    pub terms: Terms,
    pub sign_in: SignIn,
    pub list: List,
    pub instance: Instance,
    pub why: Why,
    pub action: Actions,
    pub nav: night::Nav,
    pub overview: night::Overview,
    pub timeline: night::Timeline,
    pub graph: night::Graph,
    pub task: work::Task,
    pub tables: tables::Tables,
    pub scripts: tables::Scripts,
    pub backfills: work::Backfills,
    pub author: author::Author,
    pub labels: Labels,
    pub dispatch: work::Dispatch,
    pub sources: setup::Sources,
    pub users: setup::Users,
    pub tokens: setup::Tokens,
    pub channels: setup::Channels,
    pub audit: setup::Audit,
    pub indicators: explore::Indicators,
    pub explorer: explore::Explorer,
}

pub struct Frame {
    pub skip: Text,
    pub sign_out: Text,
    pub not_updating: Text,
    pub paused_by_restore: Text,
    pub paused_by_clock: Text,
    pub to_overview: Text,
    /// A title and what to do.
    pub problem: fn(&Problem) -> (Text, Text),
    /// One line of an error from the service.
    pub refusal: fn(&str) -> String,
}

pub struct Terms {
    pub state: Text,
    pub task: Text,
    pub bizdate: Text,
    pub scheduled: Text,
    pub attempts: Text,
    pub duration: Text,
    pub stale: Text,
    pub no_instance: Text,
    pub state_name: fn(State) -> Text,
    pub outcome: fn(AttemptOutcome) -> Text,
    pub elapsed: fn(TimeDelta) -> String,
    pub day: fn(NaiveDate) -> String,
    pub slots: fn(usize) -> String,
    pub more: fn(usize) -> String,
}

pub struct SignIn {
    pub title: Text,
    pub user: Text,
    pub password: Text,
    pub or: Text,
    pub token: Text,
    pub with_token: Text,
    pub token_hint: Text,
    pub wrong_password: Text,
    pub wrong_token: Text,
    pub throttled: fn(minutes: u64) -> String,
}

pub struct List {
    pub task_hint: Text,
    pub from: Text,
    pub to: Text,
    pub apply: Text,
    pub now: Text,
    pub all_dates: Text,
    pub all_states: Text,
    pub why: Text,
    pub see_all: Text,
    pub earlier: Text,
    pub first_page: Text,
    pub previous_page: Text,
    pub range: fn(first: usize, last: usize, total: usize) -> String,
    pub earlier_dates: Text,
    pub later_dates: Text,
    pub tick_all: Text,
    pub ticked: Text,
    pub matching: Text,
    pub next_page: Text,
    pub no_match: Text,
    pub no_match_hint: Text,
    pub no_tasks: Text,
    pub no_tasks_hint: Text,
    pub no_such_task: fn(text: &str) -> String,
    pub no_such_task_hint: Text,
    pub clear: Text,
    pub bad_filter: fn(&FilterError) -> String,
}

pub struct Instance {
    pub source: Text,
    pub owner: Text,
    pub priority: Text,
    pub version: Text,
    pub cross_cycle: Text,
    pub cross_cycle_mode: fn(CrossCycle) -> Text,
    pub needs: Text,
    pub no_needs: Text,
    pub readers: Text,
    pub no_readers: Text,
    pub other_tenant: Text,
    pub hidden: Text,
    pub optional: Text,
    pub more_edges: fn(usize) -> String,
    pub attempt: fn(number: usize) -> String,
    pub no_attempt: fn(number: usize) -> String,
    pub started: Text,
    pub newer: Text,
    pub older: Text,
    pub oldest: Text,
    pub log: Text,
    pub no_log: Text,
    pub log_start: Text,
    pub log_next: Text,
    pub log_earlier: Text,
    pub log_end: Text,
    pub compare: Text,
    pub deadline: Text,
    pub sent: Text,
    pub restated: Text,
    pub would_send: fn(version: i32) -> String,
    pub statement: fn(number: usize) -> String,
    pub open_query: Text,
}

/// A state of affairs, in a few words and explained.
pub struct Notice {
    pub title: Text,
    pub text: Text,
}

pub struct Why {
    pub waits: Text,
    /// One line. Tasks in the same project go by their short names.
    pub reason: fn(&Reason, task: &str, &LocalTime) -> String,
    pub way_out: fn(WayOut) -> Text,
    pub last_error: Text,
    pub other_causes: Text,
    pub alike: fn(instances: usize, dates: &str) -> String,
    pub on_task: fn(action: &str, task: &str) -> String,
    pub open_source: Text,
    pub ask: fn(project: &str) -> String,
    pub failed: Notice,
    pub withheld: Notice,
    /// In place of `withheld`, whose advice to set `idempotent` would lose that copy.
    pub keeps_only_copy: Notice,
    pub unknown: Notice,
    pub cancelled: Notice,
    pub stale: Notice,
    pub marked: Notice,
    pub removed: Notice,
}

pub struct Actions {
    pub name: fn(Action) -> Text,
    pub meaning: fn(Action) -> Text,
    pub confirm: fn(Action, instances: usize) -> String,
    pub effect: fn(Effect) -> Text,
    pub effect_heading: Text,
    pub changes: fn(usize) -> String,
    pub skipped: fn(usize) -> String,
    pub whole_tasks: fn(Action, tasks: usize) -> String,
    pub confirm_tasks: fn(Action, tasks: usize) -> String,
    pub none_chosen: Text,
    pub none_chosen_hint: Text,
    pub alone: Text,
    pub with_downstream: Text,
    pub downstream_hint: Text,
    pub nothing: Text,
    pub outdates: Notice,
    pub overtaken: Notice,
    pub back: Text,
    pub viewer: Text,
}

fn elapsed(time: TimeDelta, [ms, s, min, h]: [Text; 4]) -> String {
    match (time.num_milliseconds().max(0), time.num_seconds()) {
        (millis @ ..1000, _) => format!("{millis} {ms}"),
        (millis, secs @ ..10) => format!("{secs}.{} {s}", millis % 1000 / 100),
        (_, secs @ ..60) => format!("{secs} {s}"),
        (_, secs @ ..3600) => format!("{} {min} {:02} {s}", secs / 60, secs % 60),
        (_, secs) => format!("{} {h} {:02} {min}", secs / 3600, secs % 3600 / 60),
    }
}
