//! Applies the chosen environment, and checks the others.

use rota_message::Message;

use super::messages;
use super::node::{Entries, Node};
use crate::compile::Settings;
use crate::limits::MAX_ENVIRONMENTS;
use crate::problem::{Problem, Problems};
use crate::read::Field;

/// The settings as the chosen environment has them, or `None` if it is unknown or unreadable.
pub(super) fn apply(all: &Node, chosen: Option<&str>, problems: &Problems) -> Option<Node> {
    let mut base = all.entries()?.clone();
    let listed = base.remove("environments");
    let base = Node::map(all.mark.clone(), base);
    let report = |node: &Node, names: &[&str], message: Message| {
        let path = ["settings", "environments"].iter().chain(names).copied();
        problems.add(Problem { place: Some(node.mark.place()), ..Problem::new(path, message) });
    };

    let none = Entries::new();
    let environments = match &listed {
        Some(listed) => {
            listed.entries().filter(|all| all.len() <= MAX_ENVIRONMENTS).or_else(|| {
                report(listed, &[], messages::environments_not_a_map(MAX_ENVIRONMENTS));
                chosen.is_none().then_some(&none)
            })?
        }
        None => &none,
    };
    for (name, overrides) in environments {
        if overrides.entries().is_none() {
            report(overrides, &[name], messages::environment_not_a_map());
        } else if chosen != Some(name) {
            super::overrides::sources(name, overrides, problems);
            let prefix = ["settings", "environments", name];
            let is_set_here = |path: &[String]| find(overrides, path).is_some();
            check_unused(&overlay(&base, overrides), &prefix, is_set_here, problems);
        }
    }

    let Some(name) = chosen else { return Some(base) };
    let Some(overrides) = environments.get(name) else {
        let names: Vec<&str> = environments.keys().map(String::as_str).collect();
        let message = match names.as_slice() {
            [] => messages::environment_none_defined(name),
            names => messages::environment_unknown(name, &names.join(", ")),
        };

        report(listed.as_ref().unwrap_or(all), &[], message);
        return None;
    };
    let applied = overrides.entries().map(|_| overlay(&base, overrides))?;
    let is_overridden = |path: &[String]| {
        let place = |settings| find(settings, path).map(|node| node.mark.place());
        place(&base).is_some_and(|written| Some(written) != place(&applied))
    };
    check_unused(&base, &["settings"], is_overridden, problems);
    Some(applied)
}

fn overlay(base: &Node, overrides: &Node) -> Node {
    let merged = merge(base, overrides);
    // `sources` is no setting: it changes the definitions that name a source.
    let mut entries = merged.entries().cloned().unwrap_or_default();
    if base.get("sources").is_none() {
        entries.remove("sources");
    }
    Node::map(base.mark.clone(), entries)
}

fn merge(base: &Node, overrides: &Node) -> Node {
    let (Some(entries), Some(replacements)) = (base.entries(), overrides.entries()) else {
        return overrides.clone();
    };
    let mut entries = entries.clone();
    for (key, value) in replacements {
        let merged = match entries.get(key) {
            Some(under) if key == "params" || key == "defaults" => merge(under, value),
            _ => value.clone(),
        };
        entries.insert(key.clone(), merged);
    }
    Node::map(base.mark.clone(), entries)
}

/// The value that the path is in. Below the maps that are merged, a key is replaced whole.
fn find<'a>(settings: &'a Node, path: &[String]) -> Option<&'a Node> {
    let merged = path.iter().take_while(|key| *key == "params" || *key == "defaults").count();
    path.iter().take(merged + 1).try_fold(settings, |node, key| node.get(key))
}

/// Compiling sees only the settings that are in use. This checks the others, and reports the wanted
/// problems under `prefix`.
fn check_unused(
    settings: &Node,
    prefix: &[&str],
    is_wanted: impl Fn(&[String]) -> bool,
    problems: &Problems,
) {
    let (json, found) = (settings.to_json(), Problems::default());
    Settings::read(&Field::new(&[], &json, &found));
    for Problem { path, message, .. } in found.finish(|finding| finding.problem) {
        if !path.is_empty() && is_wanted(&path) {
            let place = Some(settings.nearest(&path).mark.place());
            let path = prefix.iter().copied().map(String::from).chain(path).collect();
            problems.add(Problem { path, message, place });
        }
    }
}
