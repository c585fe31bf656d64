//! Reads a script's statements in order, as its session would see them.
//!
//! sqlparser lacks much of Hive's and Trino's DDL, so the head of each statement is read here from
//! its tokens, and only queries and conditions go to the parser.

mod definitions;
mod filter;
mod inserts;
mod names;
mod query;
mod rough;
mod select;
mod session;
mod statement;
mod terms;
mod tokens;
mod updates;

use std::collections::{BTreeMap, HashMap, HashSet};

use chrono::NaiveDate;

pub(super) use self::inserts::PARTITION;
use self::query::Relation;
use super::access::{Access, How, Kind, Region, Write, bare_name};
use super::{Analysis, Context, Declared, Doubt, Step};
use crate::sql::{Dates, MarkedStatement, Moment, Script, StatementKind, Syntax};

/// Of one table, only this many of the latest replacements are searched for one that fills a read.
const MAX_RESETS: usize = 64;

struct Reader<'a> {
    context: &'a Context,
    syntax: Syntax,
    dates: Dates,
    catalog: Option<String>,
    schema: Option<String>,
    schema_after: Option<session::SchemaAfter>,
    /// Whether each table that is written has capitals in quotes, which PostgreSQL tells apart.
    has_capitals: HashMap<std::sync::Arc<str>, bool>,
    /// The bare names of the session's temporary tables.
    temporary: HashSet<String>,
    /// The views that the script has made, temporary ones by their bare names.
    views: HashMap<String, Relation>,
    lasting_views: BTreeMap<String, Vec<String>>,
    /// The common table expressions in scope, innermost last.
    ctes: Vec<(String, Relation)>,
    /// The columns of the tables that the script defines.
    columns: HashMap<String, Vec<String>>,
    /// The catalogs on which Trino's session makes an INSERT replace its partitions.
    overwriting: HashSet<String>,
    /// How many more tokens may go to the parser.
    allowance: usize,
    /// The statement being read.
    step: Step,
}

pub(super) fn script(script: Option<&Script>, declared: &Declared, context: &Context) -> Analysis {
    let marked = script.map(Script::marked);
    let (statements, dates) = marked.map(|all| (all.statements, all.dates)).unwrap_or_default();
    let mut reader = Reader {
        context,
        syntax: script.map(Script::syntax).or(context.syntax).unwrap_or_default(),
        dates,
        catalog: context.catalog.clone(),
        schema: context.schema.clone(),
        schema_after: None,
        has_capitals: HashMap::new(),
        temporary: HashSet::new(),
        views: HashMap::new(),
        lasting_views: BTreeMap::new(),
        ctes: Vec::new(),
        columns: HashMap::new(),
        overwriting: HashSet::new(),
        allowance: 5 * super::MAX_PARSED_TOKENS,
        step: empty_step(StatementKind::Read, 0),
    };
    let [declared_reads, declared_writes] = [&declared.reads, &declared.writes]
        .map(|names| names.iter().map(|name| reader.table_in_text(name)).collect::<Vec<_>>());
    let mut steps: Vec<Step> = statements.iter().map(|statement| reader.read(statement)).collect();
    forget_rolled_back(&mut steps, reader.syntax);
    let mut analysis =
        Analysis { steps, declared_reads, declared_writes, views: reader.lasting_views };
    mark_inputs(&mut analysis);
    analysis
}

fn empty_step(kind: StatementKind, offset: usize) -> Step {
    Step {
        kind,
        offset,
        reads: Vec::new(),
        feeds: kind == StatementKind::Write,
        writes: Vec::new(),
        contested: None,
        is_setting: false,
        doubt: None,
        may_replace: false,
    }
}

impl Reader<'_> {
    fn read(&mut self, MarkedStatement { sql, kind, offset }: &MarkedStatement) -> Step {
        self.step = empty_step(*kind, *offset);
        self.ctes.clear();
        match tokens::tokenize(sql, self.syntax) {
            // Dropping a syntax tree takes stack for each operator in a chain.
            Some(tokens) => {
                let stack = (256 << 10) + tokens.len().min(super::MAX_PARSED_TOKENS) * 512;
                stacker::maybe_grow(stack, 2 * stack, || self.statement(&tokens));
                self.check_capitals(&tokens);
            }
            None if *kind == StatementKind::Session => self.step.is_setting = true,
            None => self.give_up(Doubt::Unparsed, true),
        }
        std::mem::replace(&mut self.step, empty_step(*kind, 0))
    }

    fn write(&mut self, access: Access, how: How) {
        self.step.writes.push(Write { access, how });
    }

    fn take_in(&mut self, relation: Relation) {
        self.step.reads.extend(relation.sources.into_iter().map(|source| source.access));
    }

    fn give_up(&mut self, doubt: Doubt, may_replace: bool) {
        self.step.doubt.get_or_insert(doubt);
        self.step.may_replace |= may_replace && self.step.kind == StatementKind::Write;
    }
}

fn forget_rolled_back(steps: &mut [Step], syntax: Syntax) {
    let mut begun = None;
    for index in 0..steps.len() {
        match steps[index].kind {
            StatementKind::Begin => begun = begun.or(Some(index)),
            StatementKind::Commit => begun = steps[index].doubt.map(|_| index),
            StatementKind::Rollback => {
                for step in &mut steps[begun.take().unwrap_or(index)..index] {
                    (step.writes, step.feeds) = (Vec::new(), false);
                    step.is_setting &= syntax != Syntax::Postgres;
                }
            }
            _ => {}
        }
    }
}

/// Finds the reads of what the script has itself just put there, such as a scratch table.
fn mark_inputs(analysis: &mut Analysis) {
    // Two dates that are equal by chance on one of these days are not on the other.
    let moments = [(2024, 2, 29), (2025, 11, 18)].map(|(year, month, day)| {
        let bizdate = NaiveDate::from_ymd_opt(year, month, day).unwrap_or_default();
        let since_epoch = bizdate - NaiveDate::default() + chrono::TimeDelta::hours(24 + 13);
        Moment { scheduled: Moment::default().scheduled + since_epoch, bizdate }
    });
    let mut resets: HashMap<String, Vec<[Region; 2]>> = HashMap::new();
    for step in &mut analysis.steps {
        if step.feeds && !step.writes.is_empty() {
            step.reads.extend(analysis.declared_reads.iter().cloned());
        }
        for read in &mut step.reads {
            let Some(earlier) = resets.get(bare_name(&read.table)) else { continue };
            let [first, second] = moments.map(|moment| read.at(moment));
            let mut earlier = earlier.iter().rev().take(MAX_RESETS);
            read.is_input = !earlier.any(|[a, b]| a.covers(&first) && b.covers(&second));
        }
        for read in step.reads.iter_mut().filter(|read| read.kind == Kind::Temporary) {
            read.is_input = false;
        }
        for Write { access, .. } in step.writes.iter().filter(|write| write.how.resets()) {
            let regions = moments.map(|moment| access.at(moment));
            resets.entry(bare_name(&access.table).to_owned()).or_default().push(regions);
        }
    }
}
