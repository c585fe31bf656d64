//! Reading a stored model, so that it gives the numbers of its logical twin.
//!
//! A stored day cannot follow a table that is read as it stands. So the model also keeps what such
//! a join needs of the other tables, and each indicator makes that join again.

use std::collections::BTreeSet;

use super::{
    AsOf, Field, Fragment, Join, JoinKind, Model, Name, Reference, Role, Table, TableKind,
    TableName,
};

impl Model {
    /// The joins that a reader of the stored model makes again.
    pub(crate) fn live_joins(&self) -> BTreeSet<&Name> {
        let mut live = BTreeSet::new();
        let fact_date = self.fact_date.as_ref().and_then(|name| self.field(name));
        for join in &self.joins {
            let dated_by =
                fact_date.filter(|_| join.as_of == AsOf::FactDate).map(|field| &field.sql);
            let mut rests_on = join.via.iter().chain(dated_by).flat_map(Fragment::heads);
            // The edits of a table with `changed_at` reach the stored days.
            let stands = match join.table.has_snapshots() {
                // Every date reads the latest copy of such a fact, so it cannot be stored joined as
                // of one date.
                true if join.as_of == AsOf::BusinessDate => {
                    self.fact.kind == crate::TableKind::Plain && self.times().next().is_some()
                }
                true => join.as_of == AsOf::Latest,
                false => join.table.changed_at.is_none(),
            };
            if stands || rests_on.any(|alias| live.contains(alias)) {
                live.insert(&join.alias);
            }
        }
        live
    }

    /// Whether its stored rows can stand for its tables. They lack the facts that an inner or
    /// right join has dropped, which such a join may match later.
    pub fn is_readable_as_stored(&self) -> bool {
        let live = self.live_joins();
        let drops_facts = |join: &Join| join.kind != JoinKind::Left && live.contains(&join.alias);
        self.has_row_updates() || !self.joins.iter().any(drops_facts)
    }

    /// Adds the fact's key, and the columns that its readers' joins need.
    pub fn keep_for_readers(&mut self) {
        let live = self.live_joins();
        let is_live = |sql: &&Fragment| sql.heads().any(|alias| live.contains(alias));
        let fields = self.fields.iter().map(|field| &field.sql).filter(is_live);
        let joins = self.joins.iter().filter(|join| live.contains(&join.alias));
        let used = fields.chain(joins.flat_map(|join| &join.via)).flat_map(Fragment::references);
        let used = used.map(|Reference(path)| (&path[0], &path[1]));
        let used = used.filter(|(alias, _)| self.is_readable_as_stored() && !live.contains(alias));
        let key = self.fact.key.iter().filter(|_| self.fact.is_incremental());
        let columns = used.chain(key.map(|column| (&self.fact_alias, column)));
        self.keep(columns.map(|(alias, column)| (alias.clone(), column.clone())).collect());
    }

    /// Whether a reader needs columns that only some of the stored days may have.
    pub fn is_joined_by_readers(&self) -> bool {
        !self.live_joins().is_empty()
    }

    /// The same fields, in a logical model whose fact is the stored table.
    pub(crate) fn over_stored(&self, table: &TableName, joins_again: bool) -> Self {
        let live = if joins_again { self.live_joins() } else { BTreeSet::new() };
        let alias = &self.fact_alias;
        let carried = |Reference(path): &Reference| match live.contains(&path[0]) {
            true => Reference(path.clone()),
            false => Reference(
                [&[alias.clone(), Self::key_field(&path[0], &path[1])], &path[2..]].concat(),
            ),
        };
        let field = |field: &Field| match field.sql.heads().any(|head| live.contains(head)) {
            true => Field { sql: field.sql.renamed(carried), ..field.clone() },
            false => {
                Field { sql: Fragment::of([alias.clone(), field.name.clone()]), ..field.clone() }
            }
        };
        let join = |join: &Join| Join {
            via: join.via.iter().map(|via| via.renamed(carried)).collect(),
            // The members of a right join have their own stored rows.
            kind: if join.kind == JoinKind::Left { JoinKind::Left } else { JoinKind::Inner },
            ..join.clone()
        };
        let partition = self.partition();
        // The model's own run checks a key within one day, and an edited one everywhere.
        let key = self.fact.key.iter().filter(|_| {
            joins_again && self.fact.is_incremental() && self.fact.changed_at.is_none()
        });
        let fact = Table {
            name: table.clone(),
            kind: match self.fact.is_incremental() {
                true => TableKind::Incremental { partition, late: None },
                false => TableKind::Full { partition, allow_empty: true },
            },
            key: key.map(|column| Self::key_field(alias, column)).collect(),
            deleted: None,
            changed_at: None,
            producers: Vec::new(),
            ..self.fact.clone()
        };
        let is_read = |field: &&Field| field.role != Role::Key || self.right_join().is_some();
        Self {
            fact,
            joins: self.joins.iter().filter(|join| live.contains(&join.alias)).map(join).collect(),
            fields: self.fields.iter().filter(is_read).map(field).collect(),
            stored: None,
            ..self.clone()
        }
    }
}
