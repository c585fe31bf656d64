use std::fs::File;

use rota_core::sql::{MAX_PARAM_BYTES, MAX_SCRIPT_BYTES};
use rota_definitions::limits::*;
use rota_definitions::{Bundle, compile, load};
use serde_json::{Map, Value, json};

use crate::Dir;

fn refusals(defaults: Value, tasks: usize, task: Value) -> Vec<String> {
    let settings = json!({"tenant": "a", "project": "b", "defaults": defaults});
    let tasks = (0..tasks).map(|number| (format!("t{number}"), task.clone())).collect();
    compile(&Bundle { settings, tasks, ..<_>::default() })
        .unwrap_err()
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn a_large_project_written_as_json_loads() {
    let task = |number: usize| {
        let upstreams: Vec<String> =
            (number.saturating_sub(3)..number).map(|n| format!("t{n}")).collect();
        (format!("t{number}"), json!({"sql": "select ${bizdate}", "depends_on": upstreams}))
    };
    let tasks: Map<String, Value> = (0..10_000).map(task).collect();
    let project = Dir::new(&[("t.yaml", &json!({"tasks": tasks}).to_string())]).load().project;
    let edges: usize = project.tasks.iter().map(|task| task.spec.edges.len()).sum();
    assert_eq!((project.tasks.len(), edges), (10_000, 3 * 10_000 - 6));
    assert!(project.tasks.is_sorted_by_key(|task| &task.spec.name));
}

#[test]
fn alias_bombs_are_refused() {
    // Nine levels of tiny values, and three of large ones.
    for (seed, levels) in [("a".to_owned(), 9), ("a".repeat(1 << 20), 3)] {
        let mut yaml = format!("x-0: &a0 {seed}\n");
        for level in 1..=levels {
            yaml += &format!("x-{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(10));
        }
        Dir::new(&[("t.yaml", &yaml)]).assert_problems(&[("t.yaml:", "use fewer aliases")]);
    }
}

#[test]
fn deep_nesting_is_refused_even_through_aliases() {
    let nested = |levels: usize, inside: &str| "[".repeat(levels) + inside + &"]".repeat(levels);
    let cases = [
        format!("x-a: {}", nested(MAX_NESTING, "")),
        format!("x-a: {}", nested(100_000, "")),
        format!("x-a: &a {}\nx-b: {}", nested(20, ""), nested(20, "*a")),
    ];
    for yaml in cases {
        Dir::new(&[("t.yaml", &yaml)]).assert_problems(&[("t.yaml:", "flatten it")]);
    }
}

#[test]
fn oversized_files_are_refused() {
    let dir = Dir::with_task("{file: big.sql}");
    for (name, limit) in [("big.sql", MAX_SCRIPT_BYTES), ("big.yaml", MAX_YAML_FILE_BYTES)] {
        File::create(dir.path().join(name)).unwrap().set_len(limit as u64 + 1).unwrap();
    }
    dir.assert_problems(&[("big.sql:1:1: ", "over 4 MiB"), ("big.yaml:1:1: ", "over 64 MiB")]);

    File::create(dir.path().join("bigger.yaml")).unwrap().set_len(1 << 30).unwrap();
    dir.assert_problems(&[
        ("big.yaml:", "over 64 MiB"),
        ("bigger.yaml:", "files are over 128 MiB"),
    ]);
}

#[test]
fn a_bundle_is_held_to_the_limits_too() {
    let manual = json!({"schedule": "manual", "source": "s"});
    let many_params: Map<String, Value> =
        (0..=MAX_PARAMS).map(|n| (format!("p{n}"), json!(1))).collect();
    let big_param = json!({"p": "a".repeat(MAX_PARAM_BYTES)});
    let cases = [
        (MAX_TASKS + 1, Value::Null, "over 500000 tasks"),
        (1, json!({"depends_on": vec![0; MAX_EDGES + 1]}), "at most 2000000 edges"),
        (1, json!({"params": many_params}), "over 1000 parameters"),
        (1, json!({"params": {"p": "a".repeat(MAX_PARAM_BYTES + 1)}}), "over 64 KiB"),
        (1, json!({"title": "a".repeat(MAX_SHORT_TEXT_BYTES + 1)}), "over 2 KiB"),
        (1, json!({"sql": "a".repeat(MAX_SCRIPT_BYTES + 1)}), "over 4 MiB"),
        (1, json!({"sql": "${p}".repeat(65), "params": big_param}), "over 4 MiB"),
    ];
    for (tasks, task, part) in cases {
        let found = refusals(manual.clone(), tasks, task);
        assert!(matches!(found.as_slice(), [only] if only.contains(part)), "{part}: {found:?}");
    }
}

#[test]
fn edges_from_defaults_count_once_for_each_task() {
    let upstreams: Vec<String> = (0..1000).map(|number| format!("u{number}")).collect();
    let defaults = json!({"schedule": "manual", "depends_on": upstreams});
    let expected = "tasks: the project has over 2000000 edges: divide it into several projects";
    assert_eq!(refusals(defaults, MAX_EDGES / 1000 + 1, Value::Null), [expected]);
}

#[test]
fn the_list_of_problems_is_cut_short() {
    let tasks: String = (0..1000).map(|number| format!("  t{number}: {{priority: 0}}\n")).collect();
    let problems =
        load(Dir::new(&[("t.yaml", &format!("tasks:\n{tasks}"))]).path(), None).unwrap_err();
    assert_eq!(problems.len(), MAX_PROBLEMS + 1);
    assert!(problems[MAX_PROBLEMS].message.to_string().contains("over 100 problems"));
}
