use std::collections::{BTreeMap, BTreeSet};

use rota_core::CrossCycle;
use rota_warehouse::{Agg, AsOf, Comparison, FileFormat, JoinKind};
use serde_json::{Value, json};
use strum::VariantNames;

use super::validator::Validator;
use crate::keys::{self, Key, KeySet, Language, Shape};
use crate::{Bundle, Section, compile};

fn add_sets(shape: Shape, sets: &mut Vec<&'static KeySet>) {
    match shape {
        Shape::Keys(set) => {
            sets.push(set);
            set.iter().for_each(|key| add_sets(key.shape, sets));
        }
        Shape::List(item) | Shape::Map(item) => add_sets(*item, sets),
        Shape::Either(shapes) => shapes.iter().for_each(|shape| add_sets(*shape, sets)),
        _ => {}
    }
}

fn all_sets() -> Vec<&'static KeySet> {
    let mut sets = Vec::new();
    add_sets(Shape::Keys(keys::file::KEYS), &mut sets);
    sets
}

fn names(set: &KeySet) -> Vec<&'static str> {
    set.iter().map(|key| key.name).collect()
}

fn words(key: &Key) -> Vec<&'static str> {
    key.shape.choices().unwrap().iter().map(|choice| choice.word).collect()
}

#[test]
fn no_two_sets_and_no_two_keys_of_a_set_share_a_name() {
    let mut seen = BTreeMap::new();
    for set in all_sets() {
        let names = names(set);
        assert_eq!(BTreeSet::from_iter(&names).len(), names.len(), "{}", set.name);
        assert_eq!(*seen.entry(set.name).or_insert(names.clone()), names, "{}", set.name);
    }
}

#[test]
fn each_key_has_its_words_in_both_languages_and_a_default_among_its_choices() {
    for key in all_sets().into_iter().flat_map(KeySet::iter) {
        let [english, chinese] = [Language::English, Language::Chinese].map(|language| {
            [key.label, key.help].map(|text| text.in_language(language).is_empty())
        });
        assert!(!english[0] && english == chinese, "{}", key.name);
        assert!(key.default.is_none_or(|word| words(key).contains(&word)), "{}", key.name);
    }
}

#[test]
fn the_choices_are_the_variants_of_their_types() {
    assert_eq!(words(keys::run::CROSS_CYCLE), CrossCycle::VARIANTS);
    assert_eq!(words(keys::indicator::AGG), Agg::VARIANTS);
    assert_eq!(words(keys::indicator::AS), Comparison::VARIANTS);
    assert_eq!(words(keys::join::TYPE), JoinKind::VARIANTS);
    assert_eq!(words(keys::join::AS_OF), AsOf::VARIANTS);
    assert_eq!(words(keys::storage::FORMAT), FileFormat::VARIANTS);
    let sections: Vec<&str> = keys::file::SECTIONS.iter().map(|key| key.name).collect();
    assert_eq!(sections, Section::VARIANTS);
}

/// The problems of a project with these defaults and this one task.
fn problems(defaults: &Value, task: &Value) -> Vec<String> {
    let settings = json!({ "tenant": "a", "project": "b", "defaults": defaults });
    let bundle = Bundle { settings, tasks: [("t".into(), task.clone())].into(), ..<_>::default() };
    compile(&bundle).err().unwrap_or_default().iter().map(ToString::to_string).collect()
}

/// This fails for a key that is in the table, but that no code reads or that is read as another shape.
#[test]
fn each_key_of_a_task_or_of_the_defaults_refuses_a_value_of_no_shape() {
    let (validator, wrong) = (Validator::new(), json!([[{}]]));
    let usual = json!({ "schedule": "daily", "source": "warehouse" });
    for name in names(keys::task::KEYS) {
        let task = json!({ name: wrong });
        let found = problems(&usual, &task);
        assert!(found.iter().any(|text| text.starts_with(&format!("tasks.t.{name}"))), "{name}");
        assert!(!validator.accepts(&json!({ "tasks": { "t": task } })), "{name}");
    }
    for name in names(keys::project::DEFAULTS_KEYS) {
        let found = problems(&json!({ name: wrong }), &usual);
        let start = format!("settings.defaults.{name}");
        assert!(found.iter().any(|text| text.starts_with(&start)), "{name}");
    }
}

#[test]
fn the_parser_knows_each_word_of_every() {
    let Shape::Either(shapes) = keys::schedule::EVERY.shape else { panic!() };
    for choice in shapes.iter().filter_map(|shape| shape.choices()).flatten() {
        let found = problems(&Value::Null, &json!({ "schedule": { "every": choice.word } }));
        assert!(found.iter().all(|text| text.contains("`days` is missing")), "{found:?}");
    }
}
