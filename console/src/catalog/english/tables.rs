//! Tables, and what Rota reads in a script.

use rota_core::analysis::{Doubt, Hazard, HazardKind, How};
use rota_protocol::WriteRole;

use super::frame::counted;
use crate::catalog::tables::{Scripts, Tables};
use crate::catalog::{NextStep, Notice};

pub const TABLES: Tables = Tables {
    title: "Tables",
    table: "Table",
    search_hint: "Part of a table's name",
    none: "No tables yet",
    none_hint: "A table is listed once a task that you may see reads or writes it.",
    no_match: "No table matches",
    no_match_hint: "Only tables that your projects' tasks read or write are listed.",
    any_source: "Any source",
    latest_date: "Latest date written",
    not_written: "None yet",
    writers: "Writers",
    no_writers: "No task that you may see writes it.",
    readers: "Readers",
    no_readers: "No task that you may see reads it.",
    hidden: |count| format!("{} in projects that you may not see", counted(count, "task")),
    hidden_task: "A task that you may not see",
    role: |role| match role {
        WriteRole::Tidies => "Only tidies",
        WriteRole::Writes => "Writes",
        WriteRole::Rebuilds => "Rebuilds",
    },
    reads: "Reads",
    manual: "Manual",
    external: "External",
    generated: "Generated",
    environment: |name| format!("Environment {name}"),
    not_awaited: "No edge is derived to a manual writer, or to one that only tidies.",
    environments_apart: "No edge is derived from one environment to another.",
    lineage: "Lineage",
    lineage_hint: "Data flows from left to right",
    lineage_cut: "There is more: open a table to go on from there",
    no_tables: "It names no table.",
    edges: "Waits for",
    no_edges: "No other task.",
    not_deriving: "It does not derive edges from the tables that it reads.",
    derived: "Derived",
    written: "By hand",
    left_out: "Left out",
    left_out_hint: "This edge would close a cycle, so it does not wait. Settle the order under “depends_on”.",
    own_previous_run: "Its own previous run",
    reads_itself_hint: "It reads what its earlier runs wrote, so it gets “self_success”.",
    turn: "Takes turns",
    turns: "Takes turns at",
    turns_hint: "Its script replaces, clears or drops these, so one instance at a time uses them.",
    turn_per_date: "Within one business date",
    unknown_tables: "Tables that a statement hides",
    unread: Notice {
        title: "Some statements could not be read",
        text: "They run as they are, and count as unsafe to repeat. \
               Name any table that they hide under “reads” or “writes”.",
    },
    edge_changes: "Derived edges",
    waits_for: "will wait for",
    no_longer_waits_for: "will no longer wait for",
};
pub const SCRIPTS: Scripts = Scripts {
    effects: "What each statement does",
    touch: |how| match how {
        None => "Reads",
        Some(How::Append) => "Appends to",
        Some(How::Replace) => "Replaces",
        Some(How::Clear) => "Deletes from",
        Some(How::Update) => "Updates",
        Some(How::Create) => "Creates",
        Some(How::CreateIfMissing) => "Creates if missing",
        Some(How::Drop) => "Drops",
        Some(How::DropIfExists) => "Drops if it exists",
        Some(How::Alter) => "Alters",
        Some(How::Register) => "Registers partitions of",
    },
    doubt: |doubt| match doubt {
        Doubt::Unparsed => "Cannot be parsed, and may touch other tables",
        Doubt::TooLarge => "Too large to parse, and may touch other tables",
        Doubt::Hidden => "Runs code that Rota cannot read",
    },
    hazard,
    only_copy: |table| {
        format!(
            "{table} holds the only copy of rows that the script moved there, and a start from the top would drop it."
        )
    },
    next_step,
    cautions: "A start from the top is not the same as a first run",
    resume: "Go on from the failed statement",
    from_top: "Start from the top",
    needs_choice: "Needs a choice",
    choose_first: "Choose above where the scripts start.",
};

fn hazard(Hazard { kind, statement, table }: &Hazard) -> String {
    let what = match kind {
        HazardKind::Doubles => format!("could write {table} twice"),
        HazardKind::ReadsChanged => format!("would read {table}, which the script has changed"),
        HazardKind::Fails => format!("would not find {table} as it first did"),
        HazardKind::Unknown => "could write twice, since what it writes is not known".into(),
    };
    format!("From the top, statement {statement} {what}.")
}

fn next_step(step: NextStep) -> String {
    let doubt = |in_doubt| match in_doubt {
        true => " That repeats whatever the statement may have written, so check its tables first.",
        false => "",
    };
    match step {
        NextStep::Resumes { at, in_doubt } => {
            format!("It will go on from statement {at}.{}", doubt(in_doubt))
        }
        NextStep::StartsOver { could_resume_at: Some(at) } => {
            format!("It will start from the top, though it could go on from statement {at}.")
        }
        NextStep::StartsOver { could_resume_at: None } => "It will start from the top.".into(),
        NextStep::Choose { at, in_doubt } => format!(
            "It can go on from statement {at}.{} Start from the top only once those rows are safe.",
            doubt(in_doubt)
        ),
        NextStep::CannotResume => {
            "It cannot go on, since a temporary table is gone or another instance has used its tables. \
             Repair them, and start from the top or mark it successful."
                .into()
        }
        NextStep::RestoreRows => {
            "It has no failed statement to go on from. Put the rows back, or rerun what loads them, \
             and start from the top."
                .into()
        }
    }
}
