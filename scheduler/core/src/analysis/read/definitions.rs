//! CREATE, DROP and ALTER.

use sqlparser::tokenizer::Token;

use super::reader::Reader;
use super::tokens::Cursor;
use crate::analysis::access::{Access, How, Kind, Write};
use crate::analysis::rows::{Condition, NAME_DATE};

const MODIFIERS: &[&str] = &[
    "global",
    "local",
    "external",
    "managed",
    "transactional",
    "unlogged",
    "foreign",
    "unique",
    "virtual",
    "recursive",
    "dynamic",
];
/// In a list of columns, these words begin a constraint.
const CONSTRAINTS: &[&str] = &["primary", "unique", "foreign", "check", "constraint", "exclude"];
const OTHER_OBJECTS: &[&str] = &[
    "schema",
    "database",
    "namespace",
    "function",
    "procedure",
    "macro",
    "index",
    "sequence",
    "trigger",
    "type",
    "extension",
    "role",
    "server",
    "statistics",
];

impl Reader<'_> {
    pub(super) fn create(&mut self, mut rest: Cursor) -> Option<()> {
        let replaces = rest.take_all(&["or", "replace"]);
        while rest.take(MODIFIERS) {}
        let is_temporary = rest.take(&["temp", "temporary"]);
        while rest.take(MODIFIERS) {}
        let is_materialized = rest.take(&["materialized"]);
        let object = Cursor(rest.0.get(..1)?);
        rest.next();
        rest.take(&["concurrently"]);
        let how = if rest.take_all(&["if", "not", "exists"]) {
            How::CreateIfMissing
        } else {
            How::Create
        };
        let is_view = object.is_at(&["view"]);
        if object.is_at(&["index"]) {
            rest.until_word(&["on"]);
            while rest.take(&["on", "only", "table"]) {}
            let table = self.table(&rest.name()?);
            self.step
                .writes
                .extend((how == How::Create).then_some(Write { access: table, how: How::Alter }));
            return Some(());
        }
        let name = rest.name()?;
        let access = if is_view || object.is_at(&["table"]) {
            if is_temporary || self.table(&name).kind == Kind::Temporary {
                self.make_temporary(&name);
            }
            self.table(&name)
        } else if is_temporary || replaces {
            self.step.is_setting = is_temporary;
            return Some(());
        } else {
            self.other_object(object, &name)?
        };
        if is_view {
            let names_columns = rest.until_word(&["as"]).0.first() == Some(&Token::LParen);
            self.create_view(&access, &name, rest.0.get(1..)?, (is_materialized, names_columns));
            if self.step.is_setting {
                return Some(());
            }
        } else if access.kind != Kind::Other {
            self.create_table(&access, rest)?;
        }
        if replaces {
            self.write(access.clone(), How::DropIfExists);
        }
        self.write(access, how);
        Some(())
    }

    fn other_object(&self, object: Cursor, name: &[String]) -> Option<Access> {
        let kind = OTHER_OBJECTS.iter().find(|&kind| object.is_at(&[kind]))?;
        let kind = if object.is_at(&["database", "namespace"]) { "schema" } else { kind };
        Some(self.other(&format!("{kind} {}", name.join("."))))
    }

    fn create_view(
        &mut self,
        view: &Access,
        name: &[String],
        query: &[Token],
        (is_materialized, names_columns): (bool, bool),
    ) {
        let mut query = Cursor(query);
        let mut relation = self.relation(query.until(is_at_data_option).0);
        if names_columns {
            relation.make_opaque();
            relation.columns = None;
        }
        if view.kind == Kind::Temporary {
            self.views.insert(name.last().cloned().unwrap_or_default(), relation);
            return self.step.is_setting = true;
        }
        let under = relation.sources.iter().filter(|source| source.access.kind == Kind::Table);
        let mut under: Vec<String> = under.map(|source| source.access.table.to_string()).collect();
        under.sort();
        under.dedup();
        self.lasting_views.insert(view.table.to_string(), under);
        self.take_in(relation.clone());
        if !is_materialized {
            self.views.insert(view.table.to_string(), relation);
            self.step.feeds = false;
        }
    }

    fn create_table(&mut self, table: &Access, mut rest: Cursor) -> Option<()> {
        if rest.take_all(&["partition", "of"]) {
            let parent = self.table(&rest.name()?);
            self.attach(parent, table);
            return Some(());
        }
        let list = if rest.begins_query() { None } else { rest.group() };
        let mut items: Vec<Cursor> = list.into_iter().flat_map(Cursor::items).collect();
        // Options come first, and some of them also hold `AS` or `WITH`.
        let mut options = rest.until(|mut at| {
            let has_as = at.take(&["as"]);
            at.begins_query() && (has_as || at.is_at(&["select"]))
        });
        let mut like = items.iter().copied().chain([options]).find(|item| item.is_at(&["like"]));
        if let Some(like) = like.as_mut().and_then(|like| like.next().and_then(|_| like.name())) {
            self.take_in(self.relation_named(&like));
            self.step.feeds = false;
            items.clear();
        }
        options.until(|mut at| at.take_all(&["partitioned", "by"]));
        options.take_all(&["partitioned", "by"]);
        // Hive gives the type of a partition column here, and lists it nowhere else.
        let partitions = options.group().into_iter().flat_map(Cursor::items);
        items.extend(partitions.filter(|item| item.0.len() > 1 && item.0[1] != Token::LParen));
        // A comma inside Hive's `map<a, b>` parts no columns. The count of names is then wrong, so
        // they are not used.
        let names = items.into_iter().filter(|item| !item.is_at(CONSTRAINTS));
        let names = names.filter_map(|mut item| item.name()?.pop());
        self.columns.insert(table.table.to_string(), names.collect());
        rest.take(&["as"]);
        if !rest.0.is_empty() {
            let relation = self.relation(rest.until(is_at_data_option).0);
            self.step.feeds &= !rest.has(&["no"]);
            self.take_in(relation);
        }
        Some(())
    }

    /// A child table is a partition of its parent, for the date in its name.
    fn attach(&mut self, parent: Access, child: &Access) {
        let mut parent = parent.inexact();
        let dates = child.rows.conditions.iter().filter(|known| known.column == NAME_DATE);
        for Condition { ranges, .. } in dates {
            let column = super::inserts::PARTITION.into();
            parent.rows.narrow(Condition { column, ranges: ranges.clone() });
        }
        self.write(parent, How::Register);
    }

    pub(super) fn drop_objects(&mut self, mut rest: Cursor) -> Option<()> {
        let is_temporary = rest.take(&["temp", "temporary"]);
        while rest.take(MODIFIERS) || rest.take(&["materialized"]) {}
        let object = Cursor(rest.0.get(..1)?);
        rest.next();
        rest.take(&["concurrently"]);
        let how = if rest.take_all(&["if", "exists"]) { How::DropIfExists } else { How::Drop };
        for mut item in rest.items() {
            let name = item.name()?;
            if object.is_at(&["table", "view"]) {
                let table = self.table(&name);
                let bare = name.last()?;
                if table.kind == Kind::Temporary {
                    self.temporary.remove(bare);
                    self.step.is_setting |= self.views.remove(bare).is_some();
                }
                self.views.remove(&*table.table);
                self.lasting_views.remove(&*table.table);
                if !self.step.is_setting {
                    self.write(table, how);
                }
            } else if is_temporary {
                self.step.is_setting = true;
            } else if object.is_at(&["schema", "database", "namespace"]) && rest.has(&["cascade"]) {
                self.write(self.other_object(object, &name)?, how);
                self.give_up(crate::analysis::Doubt::Unparsed, true);
            } else if how == How::Drop || !object.is_at(&["index"]) {
                self.write(self.other_object(object, &name)?, how);
            }
        }
        Some(())
    }

    pub(super) fn alter(&mut self, mut rest: Cursor) -> Option<()> {
        while rest.take(MODIFIERS) || rest.take(&["materialized"]) {}
        let is_table = rest.take(&["table", "view"]);
        let is_optional = rest.take_all(&["if", "exists"]);
        rest.take(&["only"]);
        let table = self.table(&rest.name().filter(|_| is_table)?);
        let is_partial = rest.is_at(&["partition"]);
        let part = table.clone().narrowed(self.partition(&mut rest).rows);
        let moves = rest.take_all(&["set", "schema"]);
        if moves || rest.take_all(&["rename", "to"]) {
            let new = match is_partial {
                true => table.narrowed(self.partition(&mut rest).rows),
                false if moves => {
                    let bare = crate::analysis::bare_name(&table.table).to_owned();
                    self.table(&[rest.name()?.concat(), bare])
                }
                false => self.renamed(&table, &rest.name()?),
            };
            self.step.reads.push(part.clone());
            let gone = if is_optional { How::DropIfExists } else { How::Drop };
            self.write(part, if is_partial { How::Clear } else { gone });
            self.write(new, if is_partial { How::Append } else { How::Create });
        } else if rest.take(&["exchange"]) {
            let rows = self.partition(&mut rest).rows;
            rest.take_all(&["with", "table"]);
            let giver = self.table(&rest.name()?).narrowed(rows.clone());
            self.step.reads.push(giver.clone());
            self.write(giver, How::Clear);
            self.write(table.narrowed(rows), How::Append);
        } else if rest.take_all(&["attach", "partition"]) {
            let child = self.table(&rest.name()?);
            self.attach(table, &child);
            self.write(child, How::Alter);
        } else if rest.take_all(&["recover", "partitions"]) {
            self.write(table.inexact(), How::Register);
        } else if rest.take_all(&["set", "location"]) {
            self.write(part, How::Replace);
        } else if rest.is_at(&["as"]) {
            self.create_view(&table, &[], &rest.0[1..], (false, true));
            self.write(table, How::Replace);
        } else if !rest.is_at(&[
            "set",
            "unset",
            "owner",
            "execute",
            "concatenate",
            "compact",
            "touch",
        ]) {
            self.add_or_drop(table, rest);
        }
        Some(())
    }

    /// A new name without a schema stays in the old name's schema, except on Hive and Trino.
    fn renamed(&mut self, old: &Access, new: &[String]) -> Access {
        let stays = self.syntax == crate::sql::Syntax::Postgres
            || self.context.has_temp_schema
            || self.schema.is_none();
        if old.kind == Kind::Temporary {
            self.make_temporary(new);
        }
        match (old.table.rsplit_once('.'), new) {
            (Some((schema, _)), [bare]) if stays => self.table(
                &schema.split('.').map(String::from).chain([bare.clone()]).collect::<Vec<_>>(),
            ),
            _ => self.table(new),
        }
    }

    fn add_or_drop(&mut self, table: Access, mut rest: Cursor) {
        let drops = rest.is_at(&["drop"]);
        let is_optional = rest.0.windows(2).any(|pair| {
            Cursor(pair).take_all(&["if", "exists"]) || Cursor(pair).take_all(&["not", "exists"])
        });
        let head = rest.until_word(&["partition"]);
        let has_partitions = !rest.0.is_empty() && head.is_at(&["add", "drop"]);
        while has_partitions && !rest.0.is_empty() {
            let part = table.clone().narrowed(self.partition(&mut rest).rows);
            let how = match (drops, is_optional) {
                (true, _) => How::Clear,
                (false, true) => How::Register,
                (false, false) => How::Append,
            };
            self.write(part, how);
            rest.until_word(&["partition"]);
        }
        if drops && !has_partitions {
            // Dropping a column also removes its values.
            self.write(table.clone().inexact(), How::Clear);
        }
        if !is_optional && (drops || !has_partitions) {
            self.write(table, How::Alter);
        }
    }
}

/// Finds the `WITH [NO] DATA` that can follow the query of a CREATE.
fn is_at_data_option(mut at: Cursor) -> bool {
    at.take(&["with"]) && at.0.len() <= 2 && at.is_at(&["no", "data"])
}
