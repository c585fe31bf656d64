//! Tells statements apart by their first words, and reads the short ones.

use sqlparser::tokenizer::Token;

use super::reader::Reader;
use super::relation::Relation;
use super::tokens::{self, Cursor, is, string};
use crate::analysis::access::How;
use crate::analysis::rows::Rows;
use crate::analysis::{Doubt, MAX_PARSED_DEPTH};
use crate::sql::StatementKind;

/// These statements leave every row as it is, and can be repeated.
const HARMLESS: &[&str] = &[
    "analyze",
    "analyse",
    "comment",
    "grant",
    "revoke",
    "deny",
    "vacuum",
    "reindex",
    "pragma",
    "cluster",
    "checkpoint",
    "lock",
    "unlock",
    "optimize",
    "reload",
    "invalidate",
    "compute",
];
const DESTROYING: &[&str] =
    &["drop", "truncate", "delete", "overwrite", "rename", "update", "merge"];

impl Reader<'_> {
    pub(super) fn statement(&mut self, tokens: &[Token]) {
        let rest = Cursor(tokens);
        match self.step.kind {
            StatementKind::Begin | StatementKind::Commit | StatementKind::Rollback => {
                self.transaction_edge(rest)
            }
            StatementKind::Session => self.setting(rest),
            StatementKind::Read if !rest.begins_query() => {}
            _ => {
                if self.action(rest, 0).is_none() {
                    let reads = self.guess_reads(tokens);
                    self.take_in(reads);
                    self.give_up(Doubt::Unparsed, rest.has(DESTROYING));
                }
            }
        }
    }

    /// Returns `None` if the statement is not understood.
    fn action(&mut self, mut rest: Cursor, depth: usize) -> Option<()> {
        let whole = rest;
        if rest.take(&["with"]) {
            self.common_tables(&mut rest, depth)?;
        }
        if rest.is_at(&["from"]) && rest.has(&["insert"]) {
            return self.multi_insert(rest);
        } else if rest.begins_query() {
            return self.bare_query(rest, whole);
        }
        let Token::Word(verb) = rest.next()? else { return None };
        match verb.value.to_lowercase().as_str() {
            "insert" => self.insert(rest, &[], false),
            "replace" | "upsert" => self.insert(rest, &[], true),
            "load" => self.load(rest),
            "copy" => self.copy(rest),
            "delete" => self.delete(rest),
            "update" => self.update(rest),
            "merge" => self.merge(rest),
            "truncate" => self.truncate(rest),
            "create" => self.create(rest),
            "drop" => self.drop_objects(rest),
            "alter" => self.alter(rest),
            "cache" => self.cache(rest),
            "call" => self.call(rest),
            "msck" | "repair" => {
                rest.until_word(&["table"]);
                rest.next();
                let table = self.table(&rest.name()?);
                self.write(table.inexact(), How::Register);
                Some(())
            }
            "refresh" => {
                if rest.take_all(&["materialized", "view"]) {
                    rest.take(&["concurrently"]);
                    let name = rest.name()?;
                    let (table, mut under) = (self.table(&name), self.relation_named(&name));
                    under.sources.retain(|source| !source.access.is_same_table(&table));
                    self.take_in(under);
                    self.write(table, How::Replace);
                }
                Some(())
            }
            "explain" if depth == 0 => {
                rest.until_word(&["insert", "update", "delete", "merge", "with", "create"]);
                self.action(rest, 1)
            }
            "do" | "execute" => {
                self.give_up(Doubt::Hidden, true);
                Some(())
            }
            verb => HARMLESS.contains(&verb).then_some(()),
        }
    }

    /// Reads the CTEs at the head of a statement, which on PostgreSQL may write.
    fn common_tables(&mut self, rest: &mut Cursor, depth: usize) -> Option<()> {
        let is_recursive = rest.take(&["recursive"]);
        loop {
            let name = rest.name()?.concat();
            let mut ahead = *rest;
            let columns = ahead.group().filter(|_| ahead.is_at(&["as"]));
            if columns.is_some() {
                *rest = ahead;
            }
            let columns = columns.into_iter().flat_map(Cursor::items);
            let columns = columns.filter_map(|mut column| Some(column.name()?.concat())).collect();
            while rest.take(&["as", "not", "materialized"]) {}
            let body = rest.group()?;
            if body.begins_query() {
                self.define_cte(name, columns, is_recursive, |reader| reader.relation(body.0));
            } else {
                let known = self.step.writes.len();
                self.action(body, Some(depth + 1).filter(|&depth| depth < MAX_PARSED_DEPTH)?)?;
                // What RETURNING gives depends on what the table held.
                let written = self.step.writes[known..].iter().filter(|write| write.how.destroys());
                let read = written.map(|write| write.access.clone()).collect::<Vec<_>>();
                self.step.reads.extend(read);
                self.ctes.push((name, Relation::default()));
            }
            if !rest.take_sign(&Token::Comma) {
                return Some(());
            }
        }
    }

    fn bare_query(&mut self, query: Cursor, whole: Cursor) -> Option<()> {
        let mut rest = query;
        let head = rest.until_word(&["into"]);
        if rest.take(&["into"]) {
            let is_temporary = rest.take(&["temp", "temporary"]);
            while rest.take(&["unlogged", "table"]) {}
            let name = rest.name()?;
            let relation = self.relation(&[head.0, rest.0].concat());
            self.take_in(relation);
            if is_temporary {
                self.make_temporary(&name);
            }
            self.write(self.table(&name), How::Create);
            return Some(());
        }
        let relation = self.relation(query.0);
        self.take_in(relation);
        if self.step.kind == StatementKind::Write && self.step.writes.is_empty() {
            match whole.0 {
                [_, function, Token::LParen, ..] if is(function, &["set_config"]) => {
                    self.set_config(Cursor(&whole.0[2..]).group()?);
                }
                // On PostgreSQL, the query calls a function that may write.
                _ => self.give_up(Doubt::Hidden, true),
            }
        }
        Some(())
    }

    /// Reads Spark's `CACHE TABLE`, which makes a temporary table if it has a query.
    fn cache(&mut self, mut rest: Cursor) -> Option<()> {
        while rest.take(&["lazy", "table"]) {}
        let name = rest.name()?;
        rest.until(Cursor::begins_query);
        if !rest.0.is_empty() {
            let relation = self.relation(rest.0);
            self.take_in(relation);
            self.make_temporary(&name);
            self.write(self.table(&name), How::Create);
        }
        Some(())
    }

    /// The engines' own procedures are known. Any other may do anything.
    fn call(&mut self, mut rest: Cursor) -> Option<()> {
        let mut name = rest.name()?;
        let arguments = rest.group().into_iter().flat_map(Cursor::items);
        let arguments: Vec<&str> =
            arguments.map_while(|argument| argument.0.first().and_then(string)).collect();
        match (name.pop()?.as_str(), arguments.as_slice()) {
            ("set_table_property" | "flush_metadata_cache", _) => {}
            ("sync_partition_metadata", [schema, table, ..]) => {
                name.pop();
                name.extend([schema, table].map(|part| part.to_lowercase()));
                self.write(self.table(&name).inexact(), How::Register);
            }
            ("hg_create_table_like", [table, ..]) => {
                self.write(self.table_in_text(table), How::Create)
            }
            ("hg_insert_overwrite", [table, partition @ .., query]) => {
                let relation = self.relation(&tokens::tokenize(query, self.syntax)?);
                self.take_in(relation);
                let partition = partition.first().map(|value| self.unnamed_partition(value));
                let table = self.table_in_text(table).narrowed(partition.unwrap_or(Rows::ALL));
                self.write(table, How::Replace);
            }
            _ => self.give_up(Doubt::Hidden, true),
        }
        Some(())
    }
}
