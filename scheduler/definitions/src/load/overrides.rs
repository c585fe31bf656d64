//! Carries an environment's `params` and `sources` into every definition.

use std::collections::{BTreeMap, BTreeSet};

use rota_message::Message;
use serde_json::Value;
use strum::VariantArray;

use super::messages;
use super::node::Node;
use crate::problem::{Problem, Problems};
use crate::{Bundle, Section};

/// `overrides` is what stands under the environment's name.
pub(super) fn apply(
    name: &str,
    overrides: &Node,
    bundle: &mut Bundle,
    base: &Node,
    problems: &Problems,
) {
    let params: Vec<&String> = overrides
        .get("params")
        .and_then(Node::entries)
        .into_iter()
        .flat_map(|all| all.keys())
        .collect();
    let sources = sources(name, overrides, problems);
    // The environment's own `defaults` may hide the only use of a source.
    let mut used: BTreeSet<String> = base
        .get("defaults")
        .and_then(|defaults| Some(short(&defaults.get("source")?.scalar()?.text).to_owned()))
        .into_iter()
        .collect();
    let mut carry = |definition: &mut Value| {
        if let Some(Value::Object(hidden)) = definition.get_mut("params") {
            hidden.retain(|name, _| !params.contains(&name));
        }
        if let Some(source) = definition.get_mut("source").filter(|source| !source.is_null()) {
            let old =
                source.as_str().map_or_else(|| source.to_string(), |text| short(text).to_owned());
            if let Some((new, _)) = sources.get(old.as_str()) {
                *source = (*new).into();
            }
            used.insert(old);
        }
    };
    bundle.settings.get_mut("defaults").into_iter().for_each(&mut carry);
    for &section in Section::VARIANTS {
        for definition in bundle.section_mut(section).values_mut() {
            carry(definition);
            definition
                .get_mut("build")
                .filter(|build| build.is_object())
                .into_iter()
                .for_each(&mut carry);
        }
    }
    // With a mistyped name, the real source would stay in use.
    for (old, (_, node)) in sources.iter().filter(|(old, _)| !used.contains(**old)) {
        let known = used.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        report(name, node, messages::environment_source_unused(old, &known), problems);
    }
}

/// Each source that is mapped, with the one that takes its place and where that is written.
pub(super) fn sources<'a>(
    name: &str,
    overrides: &'a Node,
    problems: &Problems,
) -> BTreeMap<&'a str, (&'a str, &'a Node)> {
    let Some(map) = overrides.get("sources") else { return BTreeMap::new() };
    let wrong = |node| report(name, node, messages::environment_sources_not_a_map(), problems);
    let Some(entries) = map.entries() else {
        wrong(map);
        return BTreeMap::new();
    };
    let pair = |(old, node): (&'a String, &'a Node)| {
        let new = node.scalar().filter(|_| !node.is_null());
        new.is_none().then(|| wrong(node));
        Some((short(old), (new?.text.as_str(), node)))
    };
    entries.iter().filter_map(pair).collect()
}

/// A source may be written with its tenant.
fn short(source: &str) -> &str {
    source.rsplit('/').next().unwrap_or(source).trim()
}

fn report(environment: &str, node: &Node, message: Message, problems: &Problems) {
    let path = ["settings", "environments", environment, "sources"];
    problems.add(Problem { place: Some(node.mark.place()), ..Problem::new(path, message) });
}
