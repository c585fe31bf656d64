//! The statements that change or remove rows.

use sqlparser::tokenizer::Token;

use super::reader::Reader;
use super::tokens::Cursor;
use crate::analysis::access::{Access, How};

const AFTER_CONDITION: &[&str] = &["returning", "order", "limit"];

impl Reader<'_> {
    pub(super) fn truncate(&mut self, mut rest: Cursor) -> Option<()> {
        rest.take(&["table"]);
        for mut item in rest.items() {
            item.take(&["only"]);
            let table = self.table(&item.name()?).narrowed(self.partition(&mut item).rows);
            self.write(table, How::Clear);
        }
        // CASCADE also empties the tables that refer to these, which only the engine knows.
        (!rest.has(&["cascade"])).then_some(())
    }

    pub(super) fn delete(&mut self, mut rest: Cursor) -> Option<()> {
        rest.take(&["from"]);
        let (table, alias) =
            self.target(&mut rest, &["using", "where", "returning", "order", "limit"])?;
        let others = rest.take(&["using"]).then(|| rest.until_word(&["where", "returning"]));
        let table = self.matched(table, &alias, others, &mut rest);
        // With a limit, each run deletes other rows.
        if rest.has(&["limit"]) {
            self.step.reads.push(table.as_target());
            self.write(table.inexact(), How::Update);
        } else {
            self.write(table, How::Clear);
        }
        Some(())
    }

    pub(super) fn update(&mut self, mut rest: Cursor) -> Option<()> {
        if rest.take(&["or"]) {
            rest.next();
        }
        let (table, alias) = self.target(&mut rest, &["set"])?;
        rest.take(&["set"]).then_some(())?;
        let assignments = rest.until_word(&["from", "where", "returning"]);
        self.subqueries(assignments.0);
        let others = rest.take(&["from"]).then(|| rest.until_word(&["where", "returning"]));
        let table = self.matched(table, &alias, others, &mut rest);
        self.change(table, assignments);
        Some(())
    }

    pub(super) fn merge(&mut self, mut rest: Cursor) -> Option<()> {
        rest.take(&["into"]);
        let (table, alias) = self.target(&mut rest, &["using"])?;
        rest.take(&["using"]).then_some(())?;
        let source = rest.until_word(&["on"]);
        self.read_from(source, Cursor(&[]));
        rest.next();
        let condition = rest.until(|mut at| at.take(&["when"]) && at.is_at(&["matched", "not"]));
        let mut matched = self.limited(table.clone(), &alias, condition, true);
        if rest.0.windows(2).any(|pair| Cursor(pair).take_all(&["by", "source"])) {
            matched = table.clone();
        }
        self.subqueries(rest.0);
        let mut assignments = rest;
        assignments.until_word(&["set"]);
        self.change(matched, assignments.until_word(&["insert"]));
        if rest.has(&["insert"]) {
            self.write(table.inexact(), How::Append);
        }
        Some(())
    }

    /// Reads the table that a statement writes, and its alias. None of the words in `next` is an
    /// alias.
    fn target(&self, rest: &mut Cursor, next: &[&str]) -> Option<(Access, String)> {
        while rest.take(&["only", "table"]) {}
        let name = rest.name()?;
        rest.take(&["as"]);
        let alias = if rest.is_at(next) { None } else { rest.name() };
        Some((self.table(&name), alias.unwrap_or(name).pop()?))
    }

    /// Reads a WHERE, and gives the rows of the target that it can match.
    fn matched(
        &mut self,
        table: Access,
        alias: &str,
        others: Option<Cursor>,
        rest: &mut Cursor,
    ) -> Access {
        let clause = rest.until_word(AFTER_CONDITION);
        if let Some(others) = others {
            self.read_from(others, clause);
        }
        let table = match clause.0.split_first() {
            Some((_, condition)) => self.limited(table, alias, Cursor(condition), others.is_none()),
            None => table,
        };
        if others.is_some() { table.inexact() } else { table }
    }

    fn limited(
        &mut self,
        table: Access,
        alias: &str,
        condition: Cursor,
        takes_reads: bool,
    ) -> Access {
        let Some(parsed) = self.parse(condition.0, |parser| parser.parse_expr()) else {
            self.take_in(self.guess_reads(condition.0));
            return table.inexact();
        };
        if takes_reads {
            let sources = self.nested(&parsed, &[]);
            self.step.reads.extend(sources.into_iter().map(|source| source.access));
        }
        table.narrowed(self.filter(&parsed).rows_of(alias))
    }

    fn read_from(&mut self, tables: Cursor, clause: Cursor) {
        let head = [Token::make_keyword("SELECT"), Token::Mul, Token::make_keyword("FROM")];
        let relation = self.relation(&[&head, tables.0, clause.0].concat());
        self.take_in(relation);
    }

    /// A row whose column is assigned can leave the rows that were matched.
    fn change(&mut self, matched: Access, assignments: Cursor) {
        let mut changed = matched.clone().inexact();
        let is_named = |column: &str| {
            let is_column = |token: &Token| matches!(token, Token::Word(word) if word.value.to_lowercase() == column);
            assignments.0.iter().any(is_column)
        };
        changed.rows.conditions.retain(|condition| !is_named(&condition.column));
        self.step.reads.push(matched.as_target());
        self.write(changed, How::Update);
    }

    /// Reads the queries in parentheses among tokens that are not parsed as a whole.
    pub(super) fn subqueries(&mut self, tokens: &[Token]) {
        let mut rest = Cursor(tokens);
        while !rest.0.is_empty() {
            let is_query =
                rest.0[0] == Token::LParen && Cursor(&rest.0[1..]).is_at(&["select", "with"]);
            match is_query.then(|| rest.group()) {
                Some(Some(query)) => {
                    let relation = self.relation(query.0);
                    self.take_in(relation);
                }
                Some(None) => return,
                None => drop(rest.next()),
            }
        }
    }
}
