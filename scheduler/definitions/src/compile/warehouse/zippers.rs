//! Zippers that Rota builds.

use rota_warehouse::{
    Column, Content, History, Name, Producer, Table, TableKind, Target, Validity,
};

use super::compiler::Compiler;
use super::generated::Generated;
use crate::compile::messages::tables as messages;
use crate::compile::text;
use crate::read::Field;
use crate::{Section, keys};

pub(super) fn read<'a>(
    compiler: &mut Compiler<'a>,
    name: &'a str,
    field: &Field<'a>,
) -> Option<Table> {
    let object = field.object_of(keys::zipper::KEYS)?;
    let run = compiler.run_settings(&object);
    let kind = object.require(keys::zipper::KIND).and_then(|field| field.word());
    let key = object.require(keys::table::KEY).and_then(|field| match text::columns(&field)? {
        key if key.is_empty() => field.refuse(messages::zipper_without_key()),
        key => Some(key),
    });
    let build = object.require(keys::table::BUILD)?.object_of(keys::table::BUILD_KEYS)?;
    let source = build.require(keys::table::BUILD_FROM).and_then(|from| {
        let source = compiler.refer(&from, &from.short_text()?, Section::Tables)?;
        match compiler.tables.get(source) {
            Some(None) => None,
            Some(Some(table))
                if matches!(table.kind, TableKind::Plain | TableKind::Full { .. }) =>
            {
                Some(table.clone())
            }
            _ => from.refuse(messages::zipper_source_not_whole()),
        }
    });
    let track = build.require(keys::table::BUILD_TRACK)?;
    let (tracked, key, source) = (text::columns(&track)?, key?, source?);
    let Validity { from, to, .. } = Validity::built();
    let reserved = [&from, &to, &Target::usual_partition().column].map(Name::clone);
    if let Some(name) = tracked.iter().find(|name| key.contains(name)) {
        return track.refuse(messages::zipper_tracks_key(name));
    } else if let Some(name) =
        key.iter().chain(&tracked).find(|name| reserved.contains(name) || name.is_internal())
    {
        return track.refuse(messages::zipper_column_reserved(name));
    }

    let column = |name: &Name, comment: String| Column {
        name: name.clone(),
        label: name.to_string(),
        comment,
    };
    let copied =
        key.iter().chain(&tracked).map(|name| column(name, format!("{name} of {}", source.name)));
    let ends = [
        column(&from, "The first day on which the row holds".into()),
        column(&to, format!("The first day on which it no longer holds, or {}", Validity::OPEN)),
    ];
    let allow_empty = build
        .get(keys::table::ALLOW_EMPTY)
        .and_then(|field| field.boolean())
        .unwrap_or(source.allow_empty);
    let generated = Generated {
        section: Section::Tables,
        name,
        comment: format!("The history of {}", source.name),
        columns: copied.chain(ends).collect(),
        content: Content::History(Box::new(History {
            source,
            key: key.clone(),
            tracked,
            allow_empty,
        })),
        restates: false,
    };
    let (task, name) = compiler.generate(generated, &object, &run).filter(|_| kind.is_some())?;
    let producers = vec![Producer::builder(task)];
    let kind = TableKind::Zipper(Validity::built());
    Some(Table {
        name,
        kind,
        key,
        deleted: None,
        changed_at: None,
        producers,
        allow_empty: false,
        retention: None,
    })
}
