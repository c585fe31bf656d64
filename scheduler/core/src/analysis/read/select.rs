//! One SELECT: which of its conditions limit which of its tables.

use std::ops::ControlFlow;

use sqlparser::ast::{
    Expr, GroupByExpr, JoinConstraint, JoinOperator, Select, SelectItem,
    SelectItemQualifiedWildcardKind, TableAlias, TableFactor, TableWithJoins, visit_expressions,
};

use super::filter::{ColumnRef, Filter};
use super::names::parts_of;
use super::query::address;
use super::reader::Reader;
use super::relation::{Column, Relation};
use crate::analysis::rows::{Condition, Range, Rows};
use crate::analysis::value::Term;

/// With more tables than this in one FROM, conditions are not matched to them.
const MAX_FACTORS: usize = 256;

/// A table or a subquery in a FROM.
struct Factor {
    alias: String,
    relation: Relation,
    /// Only these rows of the factor can affect the result.
    rows: Rows<Term>,
    is_ambiguous: bool,
}

#[derive(Default)]
struct FromClause {
    factors: Vec<Factor>,
    /// The addresses of the nodes that the factors came from.
    handled: Vec<usize>,
    /// Each join's condition, and the factors whose rows it limits.
    joins: Vec<(Filter, std::ops::Range<usize>)>,
    /// An outer join can put NULL in a column, whatever its values were.
    has_outer_join: bool,
}

impl Reader<'_> {
    pub(super) fn select(&mut self, select: &Select) -> Relation {
        let mut from = FromClause::default();
        select.from.iter().for_each(|table| self.joined(table, &mut from));
        let filter = select.selection.as_ref().map(|expr| self.filter(expr)).unwrap_or_default();
        if from.factors.len() <= MAX_FACTORS {
            from.limit(&filter);
        }
        let has_totals = has_totals(&select.group_by);
        let columns = self.columns_of(select, &from, Some(&filter).filter(|_| !has_totals));
        let follows_its_rows = !has_totals && !looks_at_other_rows(select);
        let (mut sources, is_alone) = (Vec::new(), from.factors.len() == 1);
        for Factor { alias, relation, rows, is_ambiguous } in from.factors {
            let takes_all = is_alone && filter.rows_of(&alias).is_exact;
            let passed = if follows_its_rows { passed(select, &alias) } else { Some(Vec::new()) };
            for mut source in relation.sources {
                source.access.rows.is_exact &= takes_all;
                for condition in &rows.conditions {
                    if source.passes(condition.name()) {
                        source.access.rows.narrow(condition.clone());
                        source.access.is_ambiguous |= is_ambiguous;
                    } else {
                        source.access.rows.is_exact = false;
                    }
                }
                if let Some(passed) = &passed {
                    let both = passed.iter().filter(|name| source.passes(name));
                    source.passes = Some(both.cloned().collect());
                }
                sources.push(source);
            }
        }
        from.handled.sort_unstable();
        sources.extend(self.nested(select, &from.handled));
        Relation { sources, columns }
    }

    fn joined(&mut self, table: &TableWithJoins, from: &mut FromClause) {
        use JoinOperator as Join;
        let first = from.factors.len();
        self.factor(&table.relation, from);
        for join in &table.joins {
            let middle = from.factors.len();
            self.factor(&join.relation, from);
            let end = from.factors.len();
            let (constraint, limited) = match &join.join_operator {
                Join::Join(on) | Join::Inner(on) | Join::CrossJoin(on) => (on, first..end),
                Join::Left(on) | Join::LeftOuter(on) | Join::LeftSemi(on) => (on, middle..end),
                Join::Semi(on) | Join::Anti(on) | Join::LeftAnti(on) => (on, middle..end),
                Join::Right(on) | Join::RightOuter(on) => (on, first..middle),
                _ => (&JoinConstraint::None, end..end),
            };
            from.has_outer_join |= limited != (first..end);
            let mut filter = Filter::default();
            match constraint {
                JoinConstraint::On(expr) => filter = self.filter(expr),
                JoinConstraint::Using(names) if (middle - first, end - middle) == (1, 1) => {
                    let pair = |name| {
                        [first, middle].map(|at| ColumnRef {
                            table: Some(from.factors[at].alias.clone()),
                            name: parts_of(name).concat(),
                        })
                    };
                    filter.equalities = names.iter().map(|name| pair(name).into()).collect();
                }
                _ => {}
            }
            from.joins.push((filter, limited));
        }
    }

    fn factor(&mut self, factor: &TableFactor, from: &mut FromClause) {
        let (mut relation, name, alias): (_, _, &Option<TableAlias>) = match factor {
            TableFactor::Table { name, alias, args: None, .. } => {
                from.handled.push(address(factor));
                let mut parts = parts_of(name);
                (self.relation_named(&parts), parts.pop(), alias)
            }
            TableFactor::Derived { subquery, alias, .. } => {
                from.handled.push(address(&**subquery));
                (self.query(subquery), None, alias)
            }
            TableFactor::NestedJoin { table_with_joins, alias: None } => {
                return self.joined(table_with_joins, from);
            }
            // The search for subqueries finds what any other kind of factor reads.
            _ => (Relation::default(), None, &None),
        };
        let columns = alias.iter().flat_map(|alias| &alias.columns);
        relation.rename_columns(columns.map(|column| column.name.value.to_lowercase()).collect());
        let alias = alias.as_ref().map(|alias| alias.name.value.to_lowercase()).or(name);
        let alias = alias.unwrap_or_default();
        from.factors.push(Factor { alias, relation, rows: Rows::ALL, is_ambiguous: false });
    }

    /// Without `filter`, only constants are known.
    fn columns_of(
        &self,
        select: &Select,
        from: &FromClause,
        filter: Option<&Filter>,
    ) -> Option<Vec<Column>> {
        let mut columns = Vec::new();
        for item in &select.projection {
            let (expr, alias) = match (item, from.factors.as_slice()) {
                (SelectItem::UnnamedExpr(expr), _) => (expr, None),
                (SelectItem::ExprWithAlias { expr, alias }, _) => (expr, Some(&alias.value)),
                (SelectItem::Wildcard(options), [only])
                    if select.lateral_views.is_empty() && options.to_string().is_empty() =>
                {
                    for Column { name, values } in only.relation.columns.clone()? {
                        let column = name.clone().map(|name| ColumnRef { table: None, name });
                        let limited = column.and_then(|column| from.values(&column, filter?));
                        columns.push(Column { name, values: limited.or(values) });
                    }
                    continue;
                }
                _ => return None,
            };
            let column = ColumnRef::of(expr);
            let constant = self.term(expr).map(|term| vec![Range::One(term)]);
            let values = constant.or_else(|| from.values(column.as_ref()?, filter?));
            let name = alias.map(|alias| alias.to_lowercase());
            columns.push(Column { name: name.or(column.map(|column| column.name)), values });
        }
        Some(columns)
    }
}

impl FromClause {
    fn limit(&mut self, filter: &Filter) {
        let all = 0..self.factors.len();
        let joins = std::mem::take(&mut self.joins);
        let each = joins.iter().map(|(filter, limited)| (filter, limited.clone()));
        let each: Vec<_> = [(filter, all)].into_iter().chain(each).collect();
        let is_alone = self.factors.len() == 1;
        for (filter, limited) in &each {
            for factor in &mut self.factors[limited.clone()] {
                for condition in filter.rows_of(&factor.alias).conditions {
                    let belongs = |(column, _): &(ColumnRef, _)| {
                        column.name == condition.column
                            && column.table.as_ref() == Some(&factor.alias)
                    };
                    factor.is_ambiguous |= !is_alone && !filter.limits.iter().any(belongs);
                    factor.rows.narrow(condition);
                }
            }
        }
        // A date on one side of an equality holds for the other.
        for (filter, limited) in &each {
            for (from, to) in filter.equalities.iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
                let position = |column: &ColumnRef| {
                    self.factors
                        .iter()
                        .position(|factor| Some(&factor.alias) == column.table.as_ref())
                };
                let (Some(source), Some(target)) = (position(from), position(to)) else { continue };
                let known = self.factors[source].values(&from.name);
                if let Some(ranges) = known.filter(|_| limited.contains(&target)) {
                    self.factors[target].rows.narrow(Condition { column: to.name.clone(), ranges });
                }
            }
        }
    }

    /// Returns where a column's value lies in every row of the result.
    fn values(&self, column: &ColumnRef, filter: &Filter) -> Option<Vec<Range<Term>>> {
        let is_alone = self.factors.len() == 1;
        let mut limits = filter.limits.iter().filter(|(limited, _)| limited.name == column.name);
        let limit = limits.find(|(limited, _)| is_alone || limited.table == column.table);
        limit.map(|(_, ranges)| ranges.clone()).or_else(|| {
            let belongs =
                |factor: &&Factor| is_alone || column.table.as_ref() == Some(&factor.alias);
            self.factors.iter().find(belongs).filter(|_| !self.has_outer_join)?.values(&column.name)
        })
    }
}

impl Factor {
    fn values(&self, name: &str) -> Option<Vec<Range<Term>>> {
        let limit = self.rows.conditions.iter().find(|condition| condition.column == name);
        limit.map(|condition| condition.ranges.clone()).or_else(|| {
            let mut columns = self.relation.columns.iter().flatten();
            columns.find(|column| column.name.as_deref() == Some(name))?.values.clone()
        })
    }
}

/// Returns the columns of a factor that the result has under their own names, or `None` for all.
fn passed(select: &Select, factor: &str) -> Option<Vec<String>> {
    let (mut names, mut has_all, mut has_renamed) = (Vec::new(), false, false);
    for item in &select.projection {
        match item {
            SelectItem::UnnamedExpr(expr) => {
                let column = ColumnRef::of(expr).filter(|column| column.may_be_of(factor));
                names.extend(column.map(|column| column.name));
            }
            SelectItem::ExprWithAlias { expr, alias } => {
                let is_same = |column: &ColumnRef| {
                    column.may_be_of(factor) && column.name == alias.value.to_lowercase()
                };
                names.extend(ColumnRef::of(expr).filter(is_same).map(|column| column.name));
            }
            SelectItem::Wildcard(options) => {
                (has_all, has_renamed) = (true, !options.to_string().is_empty());
            }
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), _) => {
                has_all |= parts_of(name).last().is_some_and(|name| name == factor);
            }
            _ => {}
        }
    }
    (!has_all || has_renamed).then_some(names)
}

/// ROLLUP and its kin add rows in which a grouped column is NULL.
fn has_totals(group_by: &GroupByExpr) -> bool {
    let adds_rows = |expr: &Expr| match expr {
        Expr::Rollup(_) | Expr::Cube(_) | Expr::GroupingSets(_) => true,
        Expr::Function(call) => matches!(parts_of(&call.name).concat().as_str(), "rollup" | "cube"),
        _ => false,
    };
    match group_by {
        GroupByExpr::All(modifiers) => !modifiers.is_empty(),
        GroupByExpr::Expressions(all, modifiers) => {
            !modifiers.is_empty() || all.iter().any(adds_rows)
        }
    }
}

/// A window function gives a row a value from rows that an outer condition would leave out.
fn looks_at_other_rows(select: &Select) -> bool {
    let finds_window = |expr: &Expr| match expr {
        Expr::Function(call) if call.over.is_some() => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    select.qualify.is_some()
        || matches!(select.distinct, Some(sqlparser::ast::Distinct::On(_)))
        || visit_expressions(&select.projection, finds_window).is_break()
}
