//! A model's `joins`.

use rota_warehouse::{AsOf, Fragment, Join, JoinKind, Name, Table};

use super::{Compiler, text};
use crate::Section;
use crate::compile::about::{ABOUT_KEYS, About};
use crate::compile::params::Params;
use crate::limits::MAX_JOINS;
use crate::read::{Field, Keys, hint};

const KEYS: Keys = Keys::only(&[&["table", "via", "type", "as_of"], ABOUT_KEYS]);

/// The names by which a model's expressions refer to its tables.
pub(super) struct Aliases<'p> {
    /// The fact's comes first.
    pub names: Vec<Name>,
    pub params: &'p Params,
}

impl Aliases<'_> {
    /// A column without a table is the fact's.
    pub fn fragment(&self, field: &Field) -> Option<Fragment> {
        let mut fragment = text::fragment(field, self.params)?;
        fragment.qualify(&self.names[0]);
        if let Some(unknown) = fragment.references().find(|own| !self.names.contains(&own.0[0])) {
            let path: Vec<&str> = unknown.0.iter().map(Name::as_str).collect();
            let known: Vec<&str> = self.names.iter().map(Name::as_str).collect();
            return field.refuse(format_args!(
                "the model has no table `{}`: {} (for a field of a struct column, write `{}.{}`)",
                path[0],
                hint(path[0], &known),
                known[0],
                path.join(".")
            ));
        }
        Some(fragment)
    }
}

/// Each join with the field that it came from, under its alias.
pub(super) fn entries<'a>(joins: Option<Field<'a>>, fact: &Name) -> Option<Vec<(Name, Field<'a>)>> {
    let Some(joins) = joins else { return Some(Vec::new()) };
    if joins.value.as_object().is_some_and(|map| map.len() > MAX_JOINS) {
        return joins.refuse(format_args!("a model has at most {MAX_JOINS} joins: use fewer"));
    }
    let mut found: Vec<(Name, Field)> = Vec::new();
    for (alias, field) in joins.entries()? {
        let alias = text::new_column(alias, &field)?;
        if alias == *fact || found.iter().any(|own| own.0 == alias) {
            return field.refuse(format_args!(
                "the model already has a table `{alias}`: give this one another name"
            ));
        }
        found.push((alias, field));
    }
    Some(found)
}

impl<'a> Compiler<'a> {
    pub(super) fn declared_table(&self, field: &Field) -> Option<(&'a str, Table)> {
        let key = self.refer(field, &field.short_text()?, Section::Tables)?;
        Some((key, self.tables.get(key)?.as_ref()?.table.clone()))
    }

    /// In an order in which they can be joined.
    pub(super) fn joins(&self, entries: &[(Name, Field)], aliases: &Aliases) -> Option<Vec<Join>> {
        let read: Vec<_> = entries
            .iter()
            .map(|(alias, field)| Some((self.join(alias, field, aliases)?, field)))
            .collect();
        let mut pending: Vec<(Join, &Field)> = read.into_iter().collect::<Option<_>>()?;
        if let Some((_, second)) = pending.iter().filter(|own| own.0.kind == JoinKind::Right).nth(1)
        {
            return second.refuse(
                "a model has one right join, whose members get a row: make this one left or inner",
            );
        }
        // The fact's date may come from a table that is joined without it.
        pending.sort_by_key(|own| own.0.as_of == AsOf::FactDate);
        let mut joins: Vec<Join> = Vec::new();
        while let Some((_, stuck)) = pending.first() {
            let is_joined = |name: &Name| {
                *name == aliases.names[0] || joins.iter().any(|own| own.alias == *name)
            };
            let Some(next) = pending
                .iter()
                .position(|own| own.0.via.iter().flat_map(Fragment::heads).all(is_joined))
            else {
                return stuck.refuse("its `via` does not lead back to the fact: name columns of the fact, or of a table joined to it");
            };
            joins.push(pending.remove(next).0);
        }
        Some(joins)
    }

    fn join(&self, alias: &Name, field: &Field, aliases: &Aliases) -> Option<Join> {
        let object = field.object(&KEYS)?;
        About::read(&object);
        let table = object.require("table", "goods").and_then(|own| self.declared_table(&own));
        let kind = object.get("type").map_or(Some(JoinKind::Left), |own| text::word(&own));
        let as_of = object.get("as_of").map_or(Some(AsOf::BusinessDate), |own| text::word(&own));
        let written = object.require("via", "[order_line.goods_id]")?;
        let via = written.list(|item| aliases.fragment(item))?;
        let (name, table) = table?;
        if table.key.is_empty() {
            return written.refuse(format_args!(
                "a join must be to a key, or it could count a fact twice, and `{name}` has none: give that table a `key`"
            ));
        } else if via.len() != table.key.len() {
            return written.refuse(format_args!(
                "a join must be to the whole key of `{name}`: give one value for each of {}",
                text::listed(&table.key)
            ));
        } else if via.iter().flat_map(Fragment::heads).any(|own| own == alias) {
            return written.refuse(format_args!(
                "`via` gives the values to look up in the key of `{name}`: name only other tables' columns"
            ));
        }
        let as_of = match as_of? {
            AsOf::Latest if table.is_read_by_date() => AsOf::Latest,
            as_of if table.has_snapshots() => as_of,
            _ => AsOf::BusinessDate,
        };
        Some(Join { alias: alias.clone(), table, via, kind: kind?, as_of })
    }
}
