//! The rules on queries and loads.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use sqlparser::ast::{
    Assignment, AssignmentTarget, DuplicateTreatment, Expr, FromTable, FunctionArguments,
    OnConflictAction, OnInsert, Query, Select, SelectItem, SetExpr, Statement, TableFactor,
    TableWithJoins, Visit, Visitor,
};
use sqlparser::tokenizer::Location;

use super::facts::{Fact, Facts, Filter, NullTest};
use super::judge::Judge;
use super::nulls::{self, NeverTrue, NullSuspect};
use super::parse::{arguments, folded, function_name, parts};
use super::reader::{Reader, relation};
use super::relation::Relation;
use super::rules::Rule;
use super::site::Site;
use super::values::Scope;
use super::{messages, money};

/// A table of a FROM clause.
struct Source {
    /// Its alias, or else its name.
    qualifier: String,
    table: Relation,
    site: Site,
}

struct Walk<'a, 'b> {
    reader: &'a mut Reader<'b>,
    /// The names that WITH has given so far, which hide tables.
    named: Vec<String>,
    /// The queries of EXISTS, which read no column.
    exists_queries: Vec<*const Select>,
    /// The comparisons with NULL that have been reported as part of a WHERE.
    never_true: BTreeSet<Location>,
    /// For each SELECT that is open, the different things of which it counts distinct values.
    counted: Vec<BTreeSet<String>>,
    /// The statement creates a table or a view from its query.
    defines_columns: bool,
}

pub(super) fn read(reader: &mut Reader, statement: &Statement) {
    let _ = statement.visit(&mut Walk {
        reader,
        named: Vec::new(),
        exists_queries: Vec::new(),
        never_true: BTreeSet::new(),
        counted: Vec::new(),
        defines_columns: matches!(statement, Statement::CreateTable(_) | Statement::CreateView(_)),
    });
}

impl Visitor for Walk<'_, '_> {
    type Break = ();

    fn pre_visit_statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        match statement {
            Statement::Delete(delete) => {
                let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) =
                    &delete.from;
                let sources = self.sources(from);
                delete
                    .selection
                    .iter()
                    .for_each(|condition| self.condition(condition, &sources, |_| true));
            }
            Statement::Insert(insert) => {
                let names: Vec<String> =
                    insert.columns.iter().filter_map(|column| parts(column).pop()).collect();
                insert.source.iter().for_each(|query| self.fills(&names, query));
                if let Some(OnInsert::OnConflict(conflict)) = &insert.on
                    && let OnConflictAction::DoUpdate(update) = &conflict.action
                {
                    self.assigns(&update.assignments);
                }
            }
            Statement::CreateView(view) => {
                let names: Vec<String> =
                    view.columns.iter().map(|column| folded(&column.name)).collect();
                self.fills(&names, &view.query);
            }
            Statement::Update(update) => {
                self.assigns(&update.assignments);
                let sources = self.sources(std::slice::from_ref(&update.table));
                // `SET a = NULL WHERE a = ''` is how empty text is cleaned up.
                let matters = |suspect: &NullSuspect| suspect.kind != NullTest::EqualsEmpty;
                update
                    .selection
                    .iter()
                    .for_each(|condition| self.condition(condition, &sources, matters));
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        let named = query.with.iter().flat_map(|with| &with.cte_tables);
        self.named.extend(named.map(|cte| folded(&cte.alias.name)));
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        if let Expr::Exists { subquery, .. } = expr
            && let SetExpr::Select(select) = &*subquery.body
        {
            self.exists_queries.push(&raw const **select);
        }
        if let Expr::Function(function) = expr
            && let FunctionArguments::List(list) = &function.args
            && list.duplicate_treatment == Some(DuplicateTreatment::Distinct)
            && function_name(function) == "count"
            && let Some(counted) = self.counted.last_mut()
        {
            let counts = arguments(function).chain(function.filter.as_deref());
            counted.insert(counts.map(|part| part.to_string().to_lowercase()).collect());
        }
        if let Some(found) =
            NeverTrue::at_top(expr).filter(|found| !self.never_true.contains(&found.at))
        {
            found.report(Rule::NullComparison, &self.reader.site(found.at), self.reader.judge);
        }
        self.in_scope(|scope| scope.judge_top(expr));
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        self.counted.push(BTreeSet::new());
        for item in &select.projection {
            if let SelectItem::ExprWithAlias { expr, alias } = item {
                self.in_scope(|scope| scope.judge_named(expr, &folded(alias)));
            }
            if let SelectItem::Wildcard(star) | SelectItem::QualifiedWildcard(_, star) = item
                && !self.exists_queries.contains(&std::ptr::from_ref(select))
            {
                let site = self.reader.site(star.wildcard_token.0.span.start);
                let fault = messages::standard_select_star();
                self.reader.judge.breach(
                    Rule::SelectStar,
                    &site,
                    fault,
                    messages::standard_fix_select_star(),
                );
            }
        }
        if select.into.as_ref().is_some_and(|into| !into.temporary) {
            let site = self.reader.site(select.select_token.0.span.start);
            let fault = messages::standard_select_into();
            self.reader.judge.breach(
                Rule::DistributionKey,
                &site,
                fault,
                messages::standard_fix_select_into(),
            );
        }
        let sources = self.sources(&select.from);
        select.selection.iter().for_each(|condition| self.condition(condition, &sources, |_| true));
        if sources.len() > 1 {
            let joined = sources.into_iter().map(|source| (source.table, source.site));
            self.reader.facts.joins.push(joined.collect());
        }
        ControlFlow::Continue(())
    }

    fn post_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        if let count @ 2.. = self.counted.pop().unwrap_or_default().len() {
            let site = self.reader.site(select.select_token.0.span.start);
            let fault = messages::standard_many_distinct_counts(count);
            let fix = messages::standard_fix_distinct_counts();
            self.reader.judge.breach(Rule::CountDistinct, &site, fault, fix);
        }
        ControlFlow::Continue(())
    }
}

impl Walk<'_, '_> {
    fn in_scope(&self, act: impl FnOnce(&Scope)) {
        let judge = self.reader.judge;
        act(&Scope {
            judge,
            site: &|at| self.reader.site(at),
            is_money: &|name| money::is_named(name, &judge.options.money),
            defines_columns: self.defines_columns,
        });
    }

    /// Judges each value of a query under the name of the column that it goes into.
    fn fills(&self, names: &[String], query: &Query) {
        let mut pending = vec![&*query.body];
        self.in_scope(|scope| {
            while let Some(body) = pending.pop() {
                match body {
                    SetExpr::Query(inner) => pending.push(&inner.body),
                    SetExpr::SetOperation { left, right, .. } => {
                        pending.extend([&**right, &**left])
                    }
                    SetExpr::Values(values) => {
                        let cells = values.rows.iter().flat_map(|row| row.iter().zip(names));
                        cells.for_each(|(expr, name)| scope.judge_named(expr, name));
                    }
                    SetExpr::Select(select) => {
                        for (item, name) in select.projection.iter().zip(names) {
                            match item {
                                // It is judged under its alias.
                                SelectItem::ExprWithAlias { alias, .. }
                                    if (scope.is_money)(&folded(alias)) => {}
                                SelectItem::ExprWithAlias { expr, .. }
                                | SelectItem::UnnamedExpr(expr) => scope.judge_named(expr, name),
                                // After a `*` the positions are not known.
                                _ => break,
                            }
                        }
                    }
                    _ => {}
                }
            }
        });
    }

    fn assigns(&self, assignments: &[Assignment]) {
        for Assignment { target, value } in assignments {
            if let AssignmentTarget::ColumnName(name) = target {
                self.in_scope(|scope| {
                    scope.judge_named(value, &parts(name).pop().unwrap_or_default())
                });
            }
        }
    }

    fn sources(&self, from: &[TableWithJoins]) -> Vec<Source> {
        let factors = from.iter().flat_map(|item| {
            [&item.relation].into_iter().chain(item.joins.iter().map(|join| &join.relation))
        });
        let mut found = Vec::new();
        for factor in factors {
            match factor {
                TableFactor::Table { name, alias, args: None, .. } => {
                    let table = relation(name);
                    if table.schema.is_some() || !self.named.contains(&table.table) {
                        let alias = alias.as_ref().map(|alias| folded(&alias.name));
                        let qualifier = alias.unwrap_or_else(|| table.table.clone());
                        found.push(Source { qualifier, table, site: self.reader.site_of(name) });
                    }
                }
                TableFactor::NestedJoin { table_with_joins, .. } => {
                    found.extend(self.sources(std::slice::from_ref(table_with_joins)));
                }
                _ => {}
            }
        }
        found
    }

    fn condition(
        &mut self,
        condition: &Expr,
        sources: &[Source],
        matters: impl Fn(&NullSuspect) -> bool,
    ) {
        for found in NeverTrue::all_in(condition) {
            found.report(Rule::Coalesce, &self.reader.site(found.at), self.reader.judge);
            self.never_true.insert(found.at);
        }
        for NullSuspect { kind, column, qualifier, at } in
            nulls::suspects(condition).into_iter().filter(matters)
        {
            let may_hold = |source: &&Source| {
                qualifier.as_ref().is_none_or(|written| *written == source.qualifier)
            };
            let tables =
                sources.iter().filter(may_hold).map(|source| source.table.clone()).collect();
            let (written, site) = (column.clone(), self.reader.site(at));
            self.reader.facts.filters.push(Filter { kind, written, column, tables, site });
        }
    }
}

pub(super) fn judge(facts: &Facts, judge: &Judge) {
    facts.joins.iter().for_each(|tables| judge_join(tables, facts, judge));
    for (name, site) in facts.loads.iter().filter(|_| !facts.analyzes_all) {
        let is_analyzed = |table: &Relation| facts.has(table, &Fact::Analyzed);
        let needs_none = facts.about(name).any(|fact| match fact {
            Fact::ChildOf(parent) => is_analyzed(parent),
            fact => matches!(fact, Fact::Analyzed | Fact::Staging | Fact::Foreign),
        });
        if !needs_none && !is_foreign(name, facts) && !name.table.starts_with("tmp_") {
            let fault = messages::standard_not_analyzed(name);
            judge.breach(Rule::Analyze, site, fault, messages::standard_fix_analyze());
        }
    }
}

fn is_foreign(name: &Relation, facts: &Facts) -> bool {
    facts.has(name, &Fact::Foreign)
        || (name.table.ends_with("_ext") && !facts.has(name, &Fact::Made))
}

fn judge_join(tables: &[(Relation, Site)], facts: &Facts, judge: &Judge) {
    // Without its schema, a name may be that of another table than the one whose group is known.
    let mut grouped = tables
        .iter()
        .filter(|(name, _)| name.schema.is_some() || !facts.has_namesakes(name))
        .filter_map(|(name, site)| Some((name, site, facts.property(name, "table_group")?)));
    if let Some((first, _, group)) = grouped.next()
        && let Some((name, site, other)) =
            grouped.find(|(_, _, other)| !other.eq_ignore_ascii_case(group))
    {
        let fault = messages::standard_join_across_table_groups(name, other, first, group);
        judge.breach(Rule::TableGroup, site, fault, messages::standard_fix_table_groups());
    }
    let (foreign, internal): (Vec<_>, Vec<_>) =
        tables.iter().partition(|(name, _)| is_foreign(name, facts));
    if let (Some((name, site)), Some((other, _))) = (foreign.first(), internal.first()) {
        let fault = messages::standard_foreign_join(name, other);
        judge.breach(Rule::ForeignJoin, site, fault, messages::standard_fix_foreign_join());
    }
}
