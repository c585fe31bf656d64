//! Goes through a task's SQL, statement by statement.

use rota_core::TaskKind;
use rota_core::analysis::{Context, Probes};
use rota_core::sql::{StatementKind, Syntax};

use super::facts::{Fact, Facts};
use super::judge::Judge;
use super::parse::{self, Parsed};
use super::reader::{Reader, Source, relation};
use super::rules::Rule;
use super::site::Site;
use super::writes::{ScriptWrites, Write};
use super::{ddl, messages, queries};
use crate::Task;

pub(super) fn read(task: &Task, facts: &mut Facts, judge: &Judge) {
    let Some(script) = &task.script else { return };
    let (name, is_ready) =
        (task.spec.name.short(), matches!(task.spec.kind, TaskKind::Ready { .. }));
    let below: &[&str] = if is_ready { &["ready", "sql"] } else { &["sql"] };
    let site = Site::new(task.section, name, below);
    let Ok(script) = script.read_as(Syntax::Postgres) else {
        return judge.not_judged(&site, messages::standard_script_unsplittable());
    };
    let line_starts = script.text().match_indices('\n').map(|(at, _)| at + 1).collect();
    let source = Source { site, sample: script.sample(), line_starts };
    let (mut made, mut swapped, loads) = (Vec::new(), Vec::new(), facts.loads.len());
    for (start, sql, kind) in source.sample.statements() {
        use StatementKind::{Begin, Commit, Rollback, Session};
        if !matches!(kind, Begin | Commit | Rollback | Session) {
            let (script, made, swapped) = (&source, &mut made, &mut swapped);
            read_statement(&mut Reader {
                facts,
                judge,
                made,
                pinned: None,
                swapped,
                script,
                start,
                sql,
            });
        }
    }
    let analysis = task.analyse(&Context { syntax: Some(Syntax::Postgres), ..Context::default() });
    let writes = analysis.dated_writes(&Probes::new(&task.spec.schedule));
    let writes = writes.into_iter().map(|write| Write::new(source.site(write.offset), write));
    let writes = ScriptWrites { writes: writes.collect(), swapped, start: task.spec.start };
    writes.expiries().for_each(|(table, days)| facts.record(table, Fact::KeptDays(days)));
    facts.scripts.push(writes);
    let is_named =
        name.starts_with("holo_") || name.starts_with("holo2") || name.contains("2holo_");
    if let Some((table, _)) = facts.loads[loads..].last().filter(|_| !is_named) {
        let fix = messages::standard_fix_task_name(&table.table);
        let site = Site::new(task.section, name, &[]);
        judge.breach(Rule::JobName, &site, messages::standard_task_name(table), fix);
    }
}

fn read_statement(reader: &mut Reader) {
    match parse::parse(reader.sql) {
        Ok(Parsed::Statement(statement, partition)) => {
            ddl::read(reader, &statement, &partition);
            queries::read(reader, &statement);
        }
        Ok(Parsed::ForeignTable(name)) => {
            reader.facts.record(&relation(&name), Fact::Foreign);
            reader.check_suffix(Rule::ForeignTableName, &name, "_ext");
        }
        Ok(Parsed::Attach { parent, child }) => {
            reader.facts.record(&relation(&child), Fact::ChildOf(relation(&parent)));
            reader.swapped.push(relation(&parent));
        }
        Ok(Parsed::Detach { parent }) => reader.swapped.push(relation(&parent)),
        Err(why) => reader.give_up(why),
    }
}
