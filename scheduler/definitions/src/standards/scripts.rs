//! Goes through a task's SQL, statement by statement.

use rota_core::TaskKind;
use rota_core::analysis::{Context, Probes};
use rota_core::sql::{Sample, StatementKind, Syntax};
use sqlparser::ast::{Ident, ObjectName};
use sqlparser::tokenizer::Location;

use super::facts::{Facts, Relation, Said, Site};
use super::parse::{self, Parsed};
use super::partitions::{ScriptWrites, Write};
use super::{Judge, Rule, ddl, queries};
use crate::Task;
use crate::problem::ScriptSpot;

/// One statement being read.
pub(super) struct Reader<'a> {
    pub facts: &'a mut Facts,
    pub judge: &'a Judge<'a>,
    /// The tables that the script has created so far.
    pub made: &'a mut Vec<Relation>,
    /// While a query inside a literal is read, everything lies at the literal.
    pub pinned: Option<Location>,
    /// The tables whose partitions the script has attached or detached so far.
    swapped: &'a mut Vec<Relation>,
    script: &'a Source<'a>,
    start: usize,
    sql: &'a str,
}

struct Source<'a> {
    site: Site,
    sample: Sample<'a>,
    line_starts: Vec<usize>,
}

impl Source<'_> {
    /// For an offset in the script as written.
    fn site(&self, offset: usize) -> Site {
        let line = self.line_starts.partition_point(|&start| start <= offset) + 1;
        Site { spot: Some(ScriptSpot { line, offset }), ..self.site.clone() }
    }
}

pub(super) fn read(task: &Task, facts: &mut Facts, judge: &Judge) {
    let Some(script) = &task.script else { return };
    let (name, is_ready) =
        (task.spec.name.short(), matches!(task.spec.kind, TaskKind::Ready { .. }));
    let below: &[&str] = if is_ready { &["ready", "sql"] } else { &["sql"] };
    let site = Site::new(task.section, name, below);
    let Ok(script) = script.read_as(Syntax::Postgres) else {
        return judge.not_judged(&site, "Hologres would not split this SQL into statements".into());
    };
    let line_starts = script.text().match_indices('\n').map(|(at, _)| at + 1).collect();
    let source = Source { site, sample: script.sample(), line_starts };
    let (mut made, mut swapped, loads) = (Vec::new(), Vec::new(), facts.loads.len());
    for (start, sql, kind) in source.sample.statements() {
        use StatementKind::{Begin, Commit, Rollback, Session};
        if !matches!(kind, Begin | Commit | Rollback | Session) {
            let (script, made, swapped) = (&source, &mut made, &mut swapped);
            Reader { facts, judge, made, pinned: None, swapped, script, start, sql }.statement();
        }
    }
    let analysis = task.analyse(&Context { syntax: Some(Syntax::Postgres), ..Context::default() });
    let writes = analysis.dated_writes(&Probes::new(&task.spec.schedule));
    let writes = writes.into_iter().map(|write| Write::new(source.site(write.offset), write));
    let writes = ScriptWrites { writes: writes.collect(), swapped, start: task.spec.start };
    writes.expiries().for_each(|(table, days)| facts.say(table, Said::KeptDays(days)));
    facts.scripts.push(writes);
    let is_named =
        name.starts_with("holo_") || name.starts_with("holo2") || name.contains("2holo_");
    if let Some((table, _)) = facts.loads[loads..].last().filter(|_| !is_named) {
        let fix = format!("name it `holo_{0}`, or `<source>2holo_{0}` for an import", table.table);
        let site = Site::new(task.section, name, &[]);
        judge.breach(Rule::JobName, &site, format!("this task loads {table}"), &fix);
    }
}

impl Reader<'_> {
    fn statement(&mut self) {
        match parse::parse(self.sql) {
            Ok(Parsed::Statement(statement, partition)) => {
                ddl::read(self, &statement, &partition);
                queries::read(self, &statement);
            }
            Ok(Parsed::ForeignTable(name)) => {
                self.facts.say(&relation(&name), Said::Foreign);
                self.check_suffix(Rule::ForeignTableName, &name, "_ext");
            }
            Ok(Parsed::Attach { parent, child }) => {
                self.facts.say(&relation(&child), Said::ChildOf(relation(&parent)));
                self.swapped.push(relation(&parent));
            }
            Ok(Parsed::Detach { parent }) => self.swapped.push(relation(&parent)),
            Err(why) => self.give_up(&why),
        }
    }

    pub fn give_up(&mut self, why: &str) {
        let words = self.sql.split(|c: char| !c.is_alphanumeric() && c != '_');
        self.facts.unread_words.extend(words.map(str::to_lowercase));
        let is_blank = |line: &&str| line.trim().is_empty() || line.trim().starts_with("--");
        let line = self.sql.lines().take_while(is_blank).count() as u64 + 1;
        let what = format!("this statement {why}, and runs as it is");
        self.judge.not_judged(&self.site(Location { line, column: 1 }), what);
    }

    pub fn check_suffix(&self, rule: Rule, name: &ObjectName, suffix: &str) {
        let own = relation(name);
        if !own.table.to_lowercase().ends_with(suffix) {
            let fault = format!("{own} does not end in `{suffix}`");
            self.judge.breach(rule, &self.site_of(name), fault, &format!("name it {own}{suffix}"));
        }
    }

    pub fn site_of(&self, name: &ObjectName) -> Site {
        let first = name.0.first().and_then(|part| part.as_ident());
        self.site(first.map_or(Location::empty(), |ident: &Ident| ident.span.start))
    }

    /// sqlparser counts lines and characters from 1, in the statement with its parameters filled in.
    pub fn site(&self, at: Location) -> Site {
        let at = self.pinned.unwrap_or(at);
        let lines = self.sql.split_inclusive('\n').take(at.line.saturating_sub(1) as usize);
        let line: usize = lines.map(str::len).sum();
        let characters = self.sql[line..].chars().take(at.column.saturating_sub(1) as usize);
        let offset = self.start + line + characters.map(char::len_utf8).sum::<usize>();
        self.script.site(self.script.sample.written_offset(offset))
    }
}

pub(super) fn relation(name: &ObjectName) -> Relation {
    Relation::of(parse::parts(name))
}
