//! Zippers that Rota builds.

use rota_warehouse::{
    Column, Content, History, Name, Producer, Table, TableKind, Target, Validity,
};

use super::generated::Generated;
use super::tables::Declared;
use super::{Compiler, text};
use crate::Section;
use crate::compile::about::ABOUT_KEYS;
use crate::compile::run_settings::RUN_KEYS;
use crate::read::{Field, Keys};

const KEYS: Keys = Keys::only(&[
    &["name", "kind", "key", "build", "lifecycle", "storage", "waive"],
    RUN_KEYS,
    ABOUT_KEYS,
]);
const BUILD_KEYS: Keys = Keys::only(&[&["from", "track", "allow_empty"]]);

pub(super) fn read<'a>(
    compiler: &mut Compiler<'a>,
    name: &'a str,
    field: &Field<'a>,
) -> Option<Declared> {
    let object = field.object(&KEYS)?;
    let run = compiler.run_settings(&object);
    let kind = object.require("kind", "zipper").and_then(|own| own.choice(&["zipper"]));
    let key = object.require("key", "[id]").and_then(|own| match text::columns(&own)? {
        key if key.is_empty() => {
            own.refuse("a zipper follows each row by its key: name its columns")
        }
        key => Some(key),
    });
    let build =
        object.require("build", "{from: account_daily, track: [balance]}")?.object(&BUILD_KEYS)?;
    let source = build.require("from", "account_daily").and_then(|from| {
        let source = compiler.refer(&from, &from.short_text()?, Section::Tables)?;
        match compiler.tables.get(source) {
            Some(None) => None,
            Some(Some(own))
                if matches!(own.table.kind, TableKind::Plain | TableKind::Full { .. }) =>
            {
                Some(own.clone())
            }
            _ => from
                .refuse("a zipper is built from all rows of a day: name a `full` or `plain` table"),
        }
    });
    let track = build.require("track", "[balance]")?;
    let (tracked, key, source) = (text::columns(&track)?, key?, source?);
    let Validity { from, to, .. } = Validity::built();
    let reserved = [&from, &to, &Target::usual_partition().column].map(Name::clone);
    if let Some(name) = tracked.iter().find(|name| key.contains(name)) {
        return track
            .refuse(format_args!("`{name}` is in the key, which never changes: remove it here"));
    } else if let Some(name) =
        key.iter().chain(&tracked).find(|name| reserved.contains(name) || name.is_own())
    {
        return track.refuse(format_args!("the zipper needs the name `{name}` itself: leave that column out, or rename it in a view"));
    }

    let column = |name: &Name, comment: String| Column {
        name: name.clone(),
        label: name.to_string(),
        comment,
    };
    let copied = key
        .iter()
        .chain(&tracked)
        .map(|name| column(name, format!("{name} of {}", source.table.name)));
    let ends = [
        column(&from, "The first day on which the row holds".into()),
        column(&to, format!("The first day on which it no longer holds, or {}", Validity::OPEN)),
    ];
    let allow_empty =
        build.get("allow_empty").and_then(|own| own.boolean()).unwrap_or(source.table.allow_empty);
    let generated = Generated {
        section: Section::Tables,
        name,
        comment: format!("The history of {}", source.table.name),
        columns: copied.chain(ends).collect(),
        content: Content::History(Box::new(History {
            source: source.table,
            key: key.clone(),
            tracked,
            allow_empty,
        })),
        restates: false,
    };
    let (task, name) = compiler.generate(generated, &object, &run).filter(|_| kind.is_some())?;
    let producers = vec![Producer::builder(task)];
    let kind = TableKind::Zipper(Validity::built());
    Some(Declared {
        table: Table {
            name,
            kind,
            key,
            deleted: None,
            changed_at: None,
            producers,
            allow_empty: false,
            retention: None,
        },
    })
}
