//! The tables that a query reads, with their conditions, and what is known of its columns.

use std::ops::ControlFlow;

use sqlparser::ast::{Query, SetExpr, SetOperator, TableFactor, Visit, Visitor};
use sqlparser::tokenizer::Token;

use super::Reader;
use super::names::parts_of;
use super::tokens::{Cursor, is, name_parts};
use crate::analysis::Doubt;
use crate::analysis::access::Access;
use crate::analysis::rows::{MAX_RANGES, Range};
use crate::analysis::value::Term;

/// CTEs that each read the one before twice would double the list at every step.
const MAX_SOURCES: usize = 256;

#[derive(Debug, Clone, Default)]
pub(super) struct Relation {
    pub sources: Vec<Source>,
    /// `None` if a `*` hides them.
    pub columns: Option<Vec<Column>>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Source {
    pub access: Access,
    /// The table's columns that reach the result unchanged, so that a condition on the result is
    /// one on the table. `None` for all of them.
    pub passes: Option<Vec<String>>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Column {
    pub name: Option<String>,
    /// Where its value lies in every row, if that is known.
    pub values: Option<Vec<Range<Term>>>,
}

impl Source {
    pub fn opaque(access: Access) -> Self {
        Self { access, passes: Some(Vec::new()) }
    }

    pub fn passes(&self, column: &str) -> bool {
        self.passes.as_ref().is_none_or(|names| names.iter().any(|name| name == column))
    }
}

impl Relation {
    pub fn of(access: Access) -> Self {
        Self { sources: vec![Source { access, passes: None }], columns: None }
    }

    /// For a result whose rows or names do not follow its tables' one by one.
    pub fn make_opaque(&mut self) {
        self.sources.iter_mut().for_each(|source| source.passes = Some(Vec::new()));
    }

    /// For `AS t (a, b)`.
    pub fn rename_columns(&mut self, names: Vec<String>) {
        if !names.is_empty() {
            self.make_opaque();
            let mut names = names.into_iter();
            self.columns.iter_mut().flatten().for_each(|column| column.name = names.next());
        }
    }

    fn bounded(mut self) -> Self {
        if self.sources.len() > MAX_SOURCES {
            let widened = self.sources.iter().map(|source| Source::opaque(source.access.widened()));
            self.sources = widened.collect();
            self.sources.sort_by(|a, b| a.access.table.cmp(&b.access.table));
        }
        self.sources.dedup();
        self
    }

    /// Adds the rows of another branch of a UNION.
    fn unite(&mut self, mut other: Self) {
        let names = |relation: &Self| -> Option<Vec<Option<String>>> {
            Some(relation.columns.as_ref()?.iter().map(|column| column.name.clone()).collect())
        };
        match (names(self), names(&other)) {
            (None, None) => {}
            // Branches are matched by position, so only a column in the same place is the same.
            (Some(ours), Some(theirs)) => {
                let same = ours.into_iter().zip(theirs).filter(|(ours, theirs)| ours == theirs);
                let same: Vec<String> = same.filter_map(|names| names.0).collect();
                for source in &mut other.sources {
                    source.passes.get_or_insert_default().retain(|name| same.contains(name));
                }
            }
            _ => other.make_opaque(),
        }
        self.sources.append(&mut other.sources);
        let mut theirs = other.columns.into_iter().flatten();
        for column in self.columns.iter_mut().flatten() {
            let added = theirs.next().and_then(|column| column.values);
            column.values = column.values.take().zip(added).and_then(|(mut all, added)| {
                all.extend(
                    added.into_iter().filter(|range| !all.contains(range)).collect::<Vec<_>>(),
                );
                (all.len() <= MAX_RANGES).then_some(all)
            });
        }
    }
}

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
        // A long UNION leans left, and is too deep to recurse through.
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

    /// What the subqueries and tables anywhere in a node read, but for those at `handled` addresses.
    pub(super) fn nested(&mut self, node: &impl Visit, handled: &[usize]) -> Vec<Source> {
        let mut finder = Finder { reader: self, handled, depth: 0, found: Vec::new() };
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
        // For each open parenthesis: whether it holds a query, and whether that is at its tables.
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

struct Finder<'r, 'a> {
    reader: &'r mut Reader<'a>,
    /// In order.
    handled: &'r [usize],
    /// How many subqueries it is inside. Each has read its own.
    depth: usize,
    found: Vec<Source>,
}

impl Visitor for Finder<'_, '_> {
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
