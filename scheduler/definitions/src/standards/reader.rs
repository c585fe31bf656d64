//! The statement that is being read, and where its parts lie in the script.

use rota_core::sql::Sample;
use rota_message::Message;
use sqlparser::ast::{Ident, ObjectName};
use sqlparser::tokenizer::Location;

use super::facts::Facts;
use super::judge::Judge;
use super::relation::Relation;
use super::rules::Rule;
use super::site::Site;
use super::{messages, parse};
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
    pub swapped: &'a mut Vec<Relation>,
    pub script: &'a Source<'a>,
    pub start: usize,
    pub sql: &'a str,
}

pub(super) struct Source<'a> {
    pub site: Site,
    pub sample: Sample<'a>,
    pub line_starts: Vec<usize>,
}

impl Source<'_> {
    /// The offset is into the script as it was written.
    pub fn site(&self, offset: usize) -> Site {
        let line = self.line_starts.partition_point(|&start| start <= offset) + 1;
        Site { spot: Some(ScriptSpot { line, offset }), ..self.site.clone() }
    }
}

impl Reader<'_> {
    pub fn give_up(&mut self, why: Message) {
        let words = self.sql.split(|c: char| !c.is_alphanumeric() && c != '_');
        self.facts.unread_words.extend(words.map(str::to_lowercase));
        let is_blank = |line: &&str| line.trim().is_empty() || line.trim().starts_with("--");
        let line = self.sql.lines().take_while(is_blank).count() as u64 + 1;
        let what = messages::standard_statement_unread(&why);
        self.judge.not_judged(&self.site(Location { line, column: 1 }), what);
    }

    pub fn check_suffix(&self, rule: Rule, name: &ObjectName, suffix: &str) {
        let table = relation(name);
        if !table.table.to_lowercase().ends_with(suffix) {
            let fault = messages::standard_name_lacks_suffix(&table, suffix);
            self.judge.breach(
                rule,
                &self.site_of(name),
                fault,
                messages::standard_fix_suffix(&table, suffix),
            );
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
