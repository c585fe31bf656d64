//! The query for one aggregate of a model, by some dimensions.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use rota_core::Shift;

use crate::dialect::Dialect;
use crate::known::Known;
use crate::select::{DateTable, ModelRows, RowScope, Select, With, indented, union_all};
use crate::{Agg, Aggregate, Field, Fragment, Model, Name};

pub(crate) struct Values<'a> {
    pub by: &'a [Name],
    pub bizdate: NaiveDate,
    /// This is false if the earlier window of a comparison begins before the data.
    pub has_prior: bool,
    pub over: Option<ManyDates<'a>>,
    pub known: Known<'a>,
    pub sql: &'a dyn Dialect,
}

/// The extra inputs of a query for many business dates at once. `by` then begins with
/// [`DateTable::key`].
#[derive(Clone, Copy)]
pub(crate) struct ManyDates<'a> {
    pub bizdates: &'a [NaiveDate],
    /// The dimensions that a reader filters by.
    pub filtered: &'a [Name],
    /// The reader's conditions on those, for a model's rows.
    pub conditions: &'a dyn Fn(&Model) -> Vec<String>,
}

impl Values<'_> {
    fn keyed(&self, value: String, name: &Name, from: impl AsRef<str>) -> Select {
        Select::of(self.by, from, self.sql).and(value, name.clone())
    }

    pub(super) fn aggregate(
        &self,
        name: &Name,
        aggregate: &Aggregate,
        shift: Option<Shift>,
        with: &mut With,
    ) -> Select {
        let (model, sql) = (&aggregate.model, self.sql);
        let scope = match self.over {
            Some(over) => RowScope::over(aggregate, over.bizdates, shift, sql, Some(with)),
            None => RowScope::of(aggregate, self.bizdate, shift),
        };
        let scope = self.known.narrow(aggregate, scope);
        let rows = ModelRows { model, scope: &scope, sql };
        let fields = self.fields(aggregate);
        let read = |are_facts| {
            let mut select = rows.read(&fields, are_facts);
            if let Some(date_table) = &scope.date_table {
                select = select.and(&date_table.bizdate, DateTable::key());
            } else if fields.is_empty() {
                select = select.and("1", Name::own("row"));
            }
            select.body(sql)
        };
        let facts = with.add(named(&model.name, shift), read(true));
        let key = |name: &Name| (model.key_of(name, sql), name.clone());
        let keys: Vec<_> = self.by.iter().map(key).collect();
        let conditions = || aggregate.conditions.iter().map(|condition| condition.sql(sql));
        let of = aggregate.of.as_ref().map(|of| of.sql(sql));
        let filters = self.over.map_or_else(Vec::new, |over| (over.conditions)(model));
        let kept = || conditions().chain(filters.iter().cloned());
        // Without dimensions, a date has its row even if it has no facts.
        let totals = scope.date_table.as_ref().filter(|_| self.by.len() == 1);
        if model.right_join().is_none() && totals.is_none() {
            let value = applied(aggregate.agg, of.as_deref().unwrap_or("*"), sql);
            let select = Select::new(keys, facts).and(value, name.clone());
            return select.filter(kept()).group(self.by.len());
        }

        // Such a date, or a member without facts, is a row with nothing to add up.
        let value = Name::own("value");
        let blank = match totals {
            Some(date_table) => {
                Select::new(vec![(date_table.bizdate.clone(), DateTable::key())], &date_table.from)
            }
            None => {
                let members = with.add(named("members", shift), read(false));
                let idle = self.idle(aggregate, &facts, &members);
                Select::new(keys.clone(), members).filter(idle.into_iter().chain(filters.clone()))
            }
        };
        let facts = Select::new(keys, facts).and(of.unwrap_or("1".into()), value.clone());
        let both = [facts.filter(kept()), blank.and("NULL", value.clone())];
        let from = format!("{} AS parts", indented(&union_all(&both, sql)));
        self.keyed(applied(aggregate.agg, &sql.name(&value), sql), name, from).group(self.by.len())
    }

    /// The conditions for a member of the right-joined table that has no fact.
    fn idle(&self, aggregate: &Aggregate, facts: &str, members: &str) -> Vec<String> {
        let (model, sql) = (&aggregate.model, self.sql);
        let side = model.member_side();
        let is_on_members = |condition: &&Fragment| {
            let fields = condition.heads().filter_map(|name| model.field(name));
            fields.flat_map(|field| field.sql.heads()).all(|alias| side.contains(alias))
        };
        let same_member =
            model.member_keys().chain(self.over.map(|_| DateTable::key())).map(|key| {
                let key = sql.name(&key);
                format!("{facts}.{key} = {members}.{key}")
            });
        let conditions = aggregate.conditions.iter().map(|condition| condition.sql(sql));
        let its_facts = Select::new(vec![("1".into(), Name::own("row"))], facts);
        let its_facts = its_facts.filter(same_member.chain(conditions)).body(sql);
        let idle =
            aggregate.conditions.iter().filter(is_on_members).map(|condition| condition.sql(sql));
        idle.chain([format!("NOT EXISTS {}", indented(&its_facts))]).collect()
    }

    /// The fields that an aggregate needs of its model's rows.
    fn fields<'a>(&self, aggregate: &'a Aggregate) -> Vec<&'a Field> {
        let model = &aggregate.model;
        let filtered = self.over.iter().flat_map(|over| over.filtered);
        let named = aggregate.of.iter().chain(&aggregate.conditions).flat_map(Fragment::heads);
        let mut seen = BTreeSet::new();
        let names = self.by.iter().chain(named).chain(filtered).cloned().chain(model.member_keys());
        names
            .filter(|name| seen.insert(name.clone()))
            .filter_map(|name| model.field(&name))
            .collect()
    }
}

pub(crate) fn applied(agg: Agg, of: &str, sql: &dyn Dialect) -> String {
    let value = sql.aggregate(agg, of);
    if agg == Agg::Sum { format!("coalesce({value}, 0)") } else { value }
}

pub(super) fn named(name: impl std::fmt::Display, shift: Option<Shift>) -> String {
    if shift.is_some() { format!("{name}_prior") } else { name.to_string() }
}
