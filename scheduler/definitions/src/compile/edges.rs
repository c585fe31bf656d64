//! `depends_on`.

use std::collections::HashMap;

use rota_core::sql::expand_plain;
use rota_core::{Edge, Matching, NameError, ProjectName, TaskName};

use super::messages::tasks as messages;
use super::params::Params;
use crate::keys;
use crate::limits::{MAX_EDGES, MAX_SHORT_TEXT_BYTES};
use crate::read::Field;

/// An entry as written. One under `defaults` can name a different upstream for each task.
pub(super) struct Dependency<'a> {
    entry: Field<'a>,
    upstream: Upstream,
    matching: Matching,
    back: u16,
}

enum Upstream {
    Named(TaskName),
    WithParams(String),
}

pub(super) fn read<'a>(field: &Field<'a>, project: &ProjectName) -> Option<Vec<Dependency<'a>>> {
    if field.value.as_array().is_some_and(|entries| entries.len() > MAX_EDGES) {
        return field.refuse(messages::edge_list_too_long(MAX_EDGES));
    }
    Some(field.items().filter_map(|entry| read_entry(entry, project)).collect())
}

fn read_entry<'a>(entry: Field<'a>, project: &ProjectName) -> Option<Dependency<'a>> {
    if !entry.value.is_object() {
        let upstream = read_upstream(&entry, project)?;
        return Some(Dependency { entry, upstream, matching: Matching::All, back: 0 });
    }
    let object = entry.object_of(keys::edge::KEYS)?;
    let upstream = object.require(keys::edge::TASK).and_then(|task| read_upstream(&task, project));
    let back = object.get(keys::edge::BACK).map_or(Some(0), |back| back.number());
    let matching = match (object.get(keys::edge::MATCH), object.get(keys::edge::WINDOW)) {
        (Some(_), Some(window)) => window.refuse(messages::edge_with_match_and_window()),
        (None, Some(window)) => Some(Matching::Window(window.check(window.short_text()?.parse())?)),
        (_, None) => object.word(keys::edge::MATCH).map(|word| match word {
            "last" => Matching::Last,
            "past" => Matching::Past,
            _ => Matching::All,
        }),
    };
    Some(Dependency { entry, upstream: upstream?, matching: matching?, back: back? })
}

fn read_upstream(field: &Field, project: &ProjectName) -> Option<Upstream> {
    let text = field.short_text()?;
    if text.contains('$') {
        Some(Upstream::WithParams(text.into_owned()))
    } else {
        field.check(qualify(&text, project)).map(Upstream::Named)
    }
}

pub(super) fn qualify(name: &str, project: &ProjectName) -> Result<TaskName, NameError> {
    match name.matches('/').count() {
        0 => format!("{project}/{name}").parse(),
        1 => format!("{}/{name}", project.tenant()).parse(),
        _ => name.parse(),
    }
}

/// The edges keep the order of their entries, so that an edge's index finds its line.
pub(super) fn resolve(entries: &[Dependency], project: &ProjectName, params: &Params) -> Vec<Edge> {
    let mut seen: HashMap<(TaskName, u16), Vec<Matching>> = HashMap::new();
    let edges = entries.iter().map_while(|Dependency { entry, upstream, matching, back }| {
        let upstream = match upstream {
            Upstream::Named(name) => Some(name.clone()),
            Upstream::WithParams(text) => {
                let name = expand_plain(text, MAX_SHORT_TEXT_BYTES, |name| params.get(name));
                let name = params.check(entry, name);
                name.and_then(|name| entry.check(qualify(&name, project)))
            }
        };
        let edge = upstream.map(|upstream| Edge { upstream, matching: *matching, back: *back });
        if let Some(Edge { upstream, .. }) = &edge {
            let earlier = seen.entry((upstream.clone(), *back)).or_default();
            if earlier.contains(matching) {
                entry.report(messages::edge_listed_twice(upstream.short()));
            } else {
                earlier.push(*matching);
            }
        }
        (!entry.is_past_reporting()).then_some(edge)
    });
    edges.flatten().collect()
}
