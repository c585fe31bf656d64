//! The tables that a query reads, with their conditions, and what is known of its columns.

use std::ops::ControlFlow;

use sqlparser::ast::{Query, SetExpr, SetOperator, TableFactor, Visit, Visitor};
use sqlparser::tokenizer::Token;

use super::names::parts_of;
use super::reader::Reader;
use super::relation::{Column, Relation, Source};
use super::tokens::{Cursor, is, name_parts};
use crate::analysis::Doubt;
use crate::analysis::rows::Range;

impl Reader<'_> {
    /// A query that cannot be parsed is taken to read every name after a FROM or a JOIN.
    pub(super) fn relation(&mut self, tokens: &[Token]) -> Relation {
        match self.parse(tokens, |parser| parser.parse_query()) {
            Some(query) => self.query(&query),
            None => self.guess_reads(tokens),
        }
    }

    pub(super) fn query(&mut self, query: &Query) -> Relation {
        let outer = self.ctes.len();
        if let Some(with) = &query.with {
            for cte in &with.cte_tables {
                let columns = cte.alias.columns.iter().map(|name| name.name.value.to_lowercase());
                let name = cte.alias.name.value.to_lowercase();
                let read = |reader: &mut Self| reader.query(&cte.query);
                self.define_cte(name, columns.collect(), with.recursive, read);
            }
        }
        let mut relation = self.set(&query.body);
        if query.limit_clause.is_some() || query.fetch.is_some() || !query.pipe_operators.is_empty()
        {
            relation.make_opaque();
        }
        relation.sources.extend(self.nested(&query.order_by, &[]));
        relation.sources.extend(self.nested(&query.limit_clause, &[]));
        relation.sources.extend(self.nested(&query.pipe_operators, &[]));
        self.ctes.truncate(outer);
        relation.bounded()
    }

    pub(super) fn define_cte(
        &mut self,
        name: String,
        columns: Vec<String>,
        is_recursive: bool,
        read: impl FnOnce(&mut Self) -> Relation,
    ) {
        let outer = self.ctes.len();
        self.ctes.extend(is_recursive.then(|| (name.clone(), Relation::default())));
        let mut relation = read(self);
        self.ctes.truncate(outer);
        if is_recursive {
            relation.make_opaque();
        }
        relation.rename_columns(columns);
        self.ctes.push((name, relation));
    }

    fn set(&mut self, mut set: &SetExpr) -> Relation {
        // A long UNION nests to the left, and is too deep to recurse through.
        let mut others = Vec::new();
        while let SetExpr::SetOperation { left, op, right, .. } = set {
            others.push((op, right));
            set = left;
        }
        let mut relation = match set {
            SetExpr::Select(select) => self.select(select),
            SetExpr::Query(query) => self.query(query),
            SetExpr::Values(values) => {
                let column = |expr| Column {
                    name: None,
                    values: self.term(expr).map(|term| vec![Range::One(term)]),
                };
                let mut rows = values.rows.iter().map(|row| Relation {
                    sources: Vec::new(),
                    columns: Some(row.content.iter().map(column).collect()),
                });
                let mut relation = rows.next().unwrap_or_default();
                rows.for_each(|row| relation.unite(row));
                Relation { sources: self.nested(values, &[]), ..relation }
            }
            SetExpr::Table(table) => {
                let idents = table.schema_name.iter().chain(&table.table_name);
                let parts = idents.flat_map(|ident| name_parts(&ident.value, ident.quote_style));
                self.relation_named(&parts.collect::<Vec<_>>())
            }
            // A write this deep in a query is refused by every engine that Rota knows.
            _ => {
                self.give_up(Doubt::Unparsed, true);
                Relation { sources: self.nested(set, &[]), columns: None }
            }
        };
        for (operator, other) in others.into_iter().rev() {
            let mut other = self.set(other);
            if *operator != SetOperator::Union {
                other.make_opaque();
            }
            relation.unite(other);
        }
        relation
    }

    /// Returns what the subqueries and tables anywhere in a node read, except those at `handled`
    /// addresses.
    pub(super) fn nested(&mut self, node: &impl Visit, handled: &[usize]) -> Vec<Source> {
        let mut finder = SourceFinder { reader: self, handled, depth: 0, found: Vec::new() };
        let _: ControlFlow<()> = node.visit(&mut finder);
        finder.found.into_iter().map(|source| Source::opaque(source.access)).collect()
    }

    pub(super) fn guess_reads(&self, tokens: &[Token]) -> Relation {
        let defines = |window: &[Token]| match window {
            [Token::Word(name), word, Token::LParen] if is(word, &["as"]) => {
                Some(name.value.to_lowercase())
            }
            _ => None,
        };
        let ctes: std::collections::HashSet<String> =
            tokens.windows(3).filter_map(defines).collect();
        // Each open parenthesis has a level, which says whether it holds a query, and whether that
        // has reached its tables.
        let (mut levels, mut relation) = (vec![(true, false)], Relation::default());
        for (index, token) in tokens.iter().enumerate() {
            let mut rest = Cursor(&tokens[index + 1..]);
            let is_nested = levels.len() > 1;
            let Some((is_query, is_at_tables)) = levels.last_mut() else { break };
            match token {
                Token::LParen => levels.push((false, false)),
                Token::RParen if is_nested => drop(levels.pop()),
                _ if is(token, &["select"]) => (*is_query, *is_at_tables) = (true, false),
                _ if is(token, &["where", "group", "having", "order", "window", "lateral"]) => {
                    *is_at_tables = false;
                }
                _ if (*is_query && is(token, &["from", "join"]))
                    || (*is_at_tables && *token == Token::Comma) =>
                {
                    *is_at_tables = true;
                    let name = rest.name().filter(|name| !ctes.contains(&name.concat()));
                    if let Some(name) = name.filter(|_| rest.0.first() != Some(&Token::LParen)) {
                        relation.sources.extend(self.relation_named(&name).sources);
                    }
                }
                _ => {}
            }
        }
        relation.make_opaque();
        relation.bounded()
    }
}

pub(super) fn address<T>(node: &T) -> usize {
    std::ptr::from_ref(node).addr()
}

struct SourceFinder<'r, 'a> {
    reader: &'r mut Reader<'a>,
    /// The addresses are sorted, for a binary search.
    handled: &'r [usize],
    /// This counts the subqueries that the visit is inside. Each of them has been read as a whole.
    depth: usize,
    found: Vec<Source>,
}

impl Visitor for SourceFinder<'_, '_> {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        if self.depth == 0 && self.handled.binary_search(&address(query)).is_err() {
            self.found.extend(self.reader.query(query).sources);
        }
        self.depth += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> ControlFlow<()> {
        if let (0, TableFactor::Table { name, args: None, .. }) = (self.depth, factor)
            && self.handled.binary_search(&address(factor)).is_err()
        {
            self.found.extend(self.reader.relation_named(&parts_of(name)).sources);
        }
        ControlFlow::Continue(())
    }
}
