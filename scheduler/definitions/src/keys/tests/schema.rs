use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use super::validator::Validator;
use crate::load;

const SETTINGS: &str = "
tenant: retail
project: sales
x-usual: &usual {source: warehouse, schedule: daily}
";

/// Whether the parser and the schema accept a `rota.yaml` that goes on with this text.
fn verdicts(validator: &Validator, rest: &str) -> [bool; 2] {
    let (dir, text) = (tempfile::tempdir().unwrap(), format!("{SETTINGS}{rest}"));
    fs::write(dir.path().join("rota.yaml"), &text).unwrap();
    fs::write(dir.path().join("load.sql"), "select 1").unwrap();
    [load(dir.path(), None).is_ok(), validator.accepts_yaml(&text)]
}

#[test]
fn each_file_of_the_examples_fits() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let paths = WalkDir::new(examples).into_iter().map(|entry| entry.unwrap().into_path());
    let paths: Vec<_> = paths.filter(|path| path.extension() == Some("yaml".as_ref())).collect();
    assert!(paths.len() > 10);
    let validator = Validator::new();
    for path in paths {
        assert!(validator.accepts_yaml(&fs::read_to_string(&path).unwrap()), "{}", path.display());
    }
}

#[test]
fn each_spelling_that_the_parser_takes_fits() {
    let validator = Validator::new();
    for rest in [
        "tasks:",
        "defaults: *usual\ntasks: {a: , b: {depends_on: a, file: load.sql}}",
        "tasks: {a: {<<: *usual, priority: '5', retry: 2, timeout: , idempotent: Yes}}",
        "defaults: {cross_cycle: SELF_SUCCESS, lifecycle: 30 days, start: 20270104, owner: 7}",
        "defaults: {retry: {times: 3, interval: 0, backoff: 1.5}, params: {a: 1.10, b: true}}",
        "defaults: {schedule: {every: 1 week, days: mon, at: '02:00'}}",
        "defaults: {schedule: {every: Hourly, minute: 5, between: ['08:00', '20:00']}}",
        "defaults: {schedule: '0 2 * * *', depends_on: [a, {task: b, match: last}, null]}",
        "environments: {dev: {project: dev, sources: {a: b}, defaults: {priority: 1}}, same: }",
        "standards: hologres\nwaive: {all: a trial}",
        "standards: {hologres: {domains: trade, money: [fee], names: {ods: '{name}', ads: }}}",
        "tables: {a: {kind: Full, key: id, partition: {column: ds, type: integer}}}",
        "---\ntables: {a: {deleted: {column: gone, value: 1}}}\n---\n",
    ] {
        assert_eq!(verdicts(&validator, rest), [true, true], "{rest}");
    }
}

#[test]
fn a_misspelt_key_and_a_wrong_choice_do_not_fit() {
    let validator = Validator::new();
    for rest in [
        "task: {}",
        "tasks: {a: {schedule: manual, prority: 1}}",
        "tasks: {a: {schedule: manual, cross_cycle: self}}",
        "tasks: {a: {schedule: manual, priority: 101}}",
        "tasks: {a: {schedule: manual, idempotent: maybe}}",
        "tasks: {a: {schedule: {every: dya}}}",
        "tasks: {a: {schedule: manual, depends_on: [{task: b, match: first}]}}",
        "tasks: {a: {<<: *usual, checks: {b: {sql: select 1, wran: true}}}}",
        "defaults: {sql: select 1}",
        "defaults: {title: a}",
        "defaults: {storage: {format: csv}}",
        "environments: {dev: {projcet: dev}}",
        "standards: postgres",
        "standards: {hologres: {names: {odds: '{name}'}}}",
        "tables: {a: {kind: partial}}",
        "tables: {a: }\nmodels: {m: {fact: a, measures: {n: {colum: n}}}}",
        "indicators: {a: {model: m, agg: total}}",
        "indicators: {a: {atomic: b, expr: c}}",
        "summaries: {a: {indicator: [b]}}",
    ] {
        assert_eq!(verdicts(&validator, rest), [false, false], "{rest}");
    }
}
