//! The statements that set up a session, and what they change for the names after them.

use sqlparser::tokenizer::Token;

use super::reader::{Reader, SchemaAfter};
use super::tokens::{Cursor, is, string};
use crate::analysis::Doubt;
use crate::sql::{StatementKind, Syntax};

impl Reader<'_> {
    /// Only PostgreSQL's settings follow its transactions.
    pub(super) fn transaction_edge(&mut self, rest: Cursor) {
        if rest.has(&["chain"]) && !rest.has(&["no"]) {
            // AND CHAIN begins a new transaction, and a retry from here would run the rest outside
            // it.
            self.give_up(Doubt::Unparsed, false);
        }
        match (self.step.kind, self.schema_after.take()) {
            (StatementKind::Begin, open) if self.syntax == Syntax::Postgres => {
                let (commit, rollback) = (self.schema.clone(), self.schema.clone());
                self.schema_after = open.or(Some(SchemaAfter { commit, rollback }));
            }
            (StatementKind::Commit, Some(after)) => self.schema = after.commit,
            (StatementKind::Rollback, Some(after)) => self.schema = after.rollback,
            _ => {}
        }
    }

    /// Reads the arguments of PostgreSQL's `set_config`.
    pub(super) fn set_config(&mut self, arguments: Cursor) {
        let texts: Vec<_> = arguments.items().map(|item| item.0.first().and_then(string)).collect();
        let is_local = arguments.items().last().is_some_and(|last| last.is_at(&["true"]));
        self.step.is_setting = !is_local;
        if let [Some("search_path"), path, _] = texts[..] {
            self.set_search_path(path.map(str::to_lowercase).as_slice(), is_local);
        }
    }

    fn set_search_path(&mut self, schemas: &[String], is_local: bool) {
        // Only the engine knows in which of several schemas a name is found.
        let schema = match schemas {
            [schema] if !schema.contains(',') => Some(schema.clone()),
            _ => None,
        };
        if let Some(after) = self.schema_after.as_mut().filter(|_| !is_local) {
            after.commit.clone_from(&schema);
        }
        self.schema = schema;
    }

    pub(super) fn setting(&mut self, mut rest: Cursor) {
        if rest.is_at(&["rollback"]) {
            // The analysis does not follow which writes a rollback to a savepoint undoes.
            self.step.kind = StatementKind::Write;
            return self.give_up(Doubt::Unparsed, false);
        }
        let mut ahead = rest;
        let ends_with_transaction = ahead.take(&["savepoint", "release"])
            || (ahead.take(&["set"]) && ahead.take(&["local", "transaction", "constraints"]));
        self.step.is_setting = !ends_with_transaction;
        if rest.take(&["use"]) {
            let kind = rest.0.first().filter(|_| matches!(rest.0.get(1), Some(Token::Word(_))));
            let is_catalog = kind.is_some_and(|kind| is(kind, &["catalog"]));
            rest.0 = &rest.0[usize::from(kind.is_some())..];
            let mut parts = rest.name().unwrap_or_default();
            self.schema = if is_catalog { None } else { parts.pop() };
            self.catalog = parts.pop().or(self.catalog.take());
            return;
        }
        let is_reset = rest.take(&["reset"]);
        let is_local = rest.take_all(&["set", "local"]);
        while rest.take(&["set", "session"]) {}
        let name = rest.name().unwrap_or_default();
        let values =
            rest.0.iter().filter(|token| !is(token, &["to"])).filter_map(|token| match token {
                Token::Word(word) => Some(word.value.to_lowercase()),
                _ => string(token).map(str::to_lowercase),
            });
        let values: Vec<String> = values.collect();
        match (name.as_slice(), values.as_slice()) {
            ([path], []) if path == "search_path" && is_reset => {
                self.set_search_path(self.context.schema.as_slice(), false);
            }
            ([path], schemas) if path == "search_path" => self.set_search_path(schemas, is_local),
            ([catalog, property], _) if property == "insert_existing_partitions_behavior" => {
                self.overwriting.remove(catalog);
                self.overwriting.extend((values == ["overwrite"]).then(|| catalog.clone()));
            }
            _ => {}
        }
    }
}
