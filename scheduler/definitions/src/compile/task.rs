//! One task.

use rota_core::sql::{MAX_SCRIPT_BYTES, Script, ScriptFault};
use rota_core::{CrossCycle, TaskKind, TaskSpec, check_name};
use serde_json::Value;

use super::about::{ABOUT_KEYS, About};
use super::params::Params;
use super::run_settings::{RUN_KEYS, RunSettings};
use super::settings::Settings;
use super::{checks, edges, kind, tables};
use crate::limits::{MAX_EDGES, MAX_PROJECT_BYTES};
use crate::problem::ScriptSpot;
use crate::read::{Field, Keys, Object};
use crate::{Hints, Section, Task};

const KEYS: Keys = Keys::only(&[
    &["sql", "file", "external", "ready", "reads", "writes", "waive"],
    RUN_KEYS,
    ABOUT_KEYS,
]);

/// What defaults and parameters can multiply far beyond the size of the bundle.
#[derive(Default)]
pub(super) struct Totals {
    edges: usize,
    text_bytes: usize,
}

impl Totals {
    pub fn excess(&self) -> Option<String> {
        if self.edges > MAX_EDGES {
            Some(format!("the project has over {MAX_EDGES} edges"))
        } else if self.text_bytes > MAX_PROJECT_BYTES {
            let mib = MAX_PROJECT_BYTES >> 20;
            Some(format!("the project is over {mib} MiB with its parameters filled in"))
        } else {
            None
        }
    }
}

pub(super) fn read<'a>(
    name: &str,
    field: &Field<'a>,
    settings: &Settings<'a>,
    totals: &mut Totals,
) -> Option<Task> {
    if field.value.is_string() {
        return field.expected("a task's keys, as in `{sql: ...}` or `{file: load.sql}`");
    }
    let object = field.object(&KEYS)?;
    let run = settings.defaults.with_those_of(&object, &settings.project);
    if let Some(file) = object.written("file") {
        file.report("the server reads no files: send the file's text as `sql`");
    }
    let (kind, sql) = kind::read(&object);
    let script = sql.as_ref().and_then(|sql| read_script(sql, &run.params));
    if let (TaskKind::Ready { .. }, Some(script), Some(sql)) = (kind, &script, &sql) {
        kind::check_query(script, sql);
    }
    // A task with nothing but checks is a gate. One that only waits takes none from `defaults`.
    let has_sql = kind != TaskKind::External && (sql.is_some() || object.get("checks").is_some());
    if has_sql && run.source.is_unset() {
        field.report("a task with SQL needs a `source`: give it one, here or under `defaults`");
    }
    totals.edges += run.depends_on.get().map_or(0, |entries| entries.len());
    totals.text_bytes += script.as_ref().map_or(0, Script::size_bytes);

    let task = scheduled(name, &object, &run, settings)?;
    let checks = if has_sql { task.checks } else { Vec::new() };
    totals.text_bytes += checks.iter().map(|own| own.script.size_bytes()).sum::<usize>();
    let source = task.spec.source.filter(|_| script.is_some() || !checks.is_empty());
    let declared = tables::declared(&object, &run.params);
    let source_of_tables = run.source.get().filter(|_| source.is_none() && !declared.is_empty());
    Some(Task {
        spec: kind::without_attempts(TaskSpec { source, kind, ..task.spec }),
        script,
        checks,
        hints: Hints { declared, source: source_of_tables, ..task.hints },
        ..task
    })
}

/// A task with its name, its run settings and its description, and as yet nothing to run.
pub(super) fn scheduled(
    name: &str,
    object: &Object,
    run: &RunSettings,
    settings: &Settings,
) -> Option<Task> {
    let (field, project) = (&object.field, &settings.project);
    let name = field.check(check_name(name).and_then(|()| format!("{project}/{name}").parse()));
    let About { title, description, owner } = About::read(object);
    let owner =
        if object.written("owner").is_some() { owner } else { settings.default_owner.clone() };
    if run.schedule.is_unset() {
        field.report(
            "this task has no `schedule`: give it one, here or under `defaults`; \
             `schedule: manual` runs it only when asked",
        );
    }
    let edges = edges::resolve(&run.depends_on.get().unwrap_or_default(), project, &run.params);
    let plain = TaskSpec::new(name?, settings.zone, run.schedule.get()?);
    let spec = TaskSpec {
        source: run.source.get(),
        start: run.start.get(),
        end: run.end.get(),
        edges,
        cross_cycle: run.cross_cycle.get().unwrap_or(plain.cross_cycle),
        priority: run.priority.get().unwrap_or(plain.priority),
        retry: run.retry.get().unwrap_or(plain.retry),
        timeout_secs: run.timeout_secs.get(),
        deadline: run.deadline.get(),
        idempotent: run.idempotent.get().unwrap_or(plain.idempotent),
        ..plain
    };
    Some(Task {
        spec,
        section: Section::Tasks,
        script: None,
        build: None,
        checks: checks::merged(settings.defaults.checks.get(), run.checks.get(), &run.params),
        hints: Hints {
            derive_edges: run.derive_edges.get(),
            states_no_cross_cycle: run.cross_cycle.get() == Some(CrossCycle::None),
            ..Hints::default()
        },
        derived: None,
        title,
        description,
        owner,
    })
}

pub(super) fn read_script(field: &Field, params: &Params) -> Option<Script> {
    let text = match field.value {
        Value::String(text) if text.len() > MAX_SCRIPT_BYTES => {
            return field.refuse(ScriptFault::TooLarge);
        }
        Value::String(text)
            if text.trim().ends_with(".sql") && !text.trim().contains(char::is_whitespace) =>
        {
            return field.refuse("this is a file's name, and not SQL: write it under `file`");
        }
        Value::String(text) => text,
        Value::Null => "",
        _ => return field.expected("SQL, as one text with `;` between its statements"),
    };
    let errors = match Script::new(text, |name| params.get(name)) {
        Ok(script) => return Some(script),
        Err(errors) => errors,
    };
    for error in errors {
        let spot = ScriptSpot { line: error.line, offset: error.offset };
        let mut message = params.explain(&error.fault);
        if error.fault == ScriptFault::Empty {
            message.push_str(", or leave `sql` and `file` out for a task that only waits");
        }
        field.report_in_script(Some(spot), message);
    }
    None
}
