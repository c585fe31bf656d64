use rota_definitions::{compile, load};
use serde_json::json;

use crate::{Dir, rendered};

const ROTA: &str = "\
tenant: retail
project: sales
params: {a: 1, b: 1}
defaults: {source: warehouse, schedule: daily, retry: {times: 3, interval: 1m}, params: {c: 1, d: 1}}
environments:
  dev:
    project: sales_dev
    params: {b: 2}
    defaults: {source: scratch, retry: {times: 0}, params: {d: 2}}
  prod:
tasks:
  t: {sql: '${a}${b}${c}${d}'}
";

#[test]
fn the_chosen_environment_overrides_key_by_key() {
    let dir = Dir::new(&[("rota.yaml", ROTA)]);
    let dev = load(dir.path(), Some("dev")).unwrap();
    let expected = json!({
        "tenant": "retail",
        "project": "sales_dev",
        "params": {"a": 1, "b": 2},
        "defaults": {
            "source": "scratch", "schedule": "daily", "retry": {"times": 0}, "params": {"c": 1, "d": 2},
        },
    });
    assert_eq!(dev.bundle.settings, expected);
    assert_eq!(dev.project.name.as_str(), "retail/sales_dev");
    assert_eq!(rendered(&dev.project.tasks[0]), ["1212"]);
    assert_eq!(compile(&dev.bundle).unwrap(), dev.project);

    assert_eq!(rendered(&dir.only_task()), ["1111"]);
    let prod = load(dir.path(), Some("prod")).unwrap().bundle;
    assert_eq!(prod.settings, dir.load().bundle.settings);
    assert_eq!(prod.environment.unwrap().name, "prod");
}

#[test]
fn an_unknown_environment_lists_those_that_exist() {
    Dir::new(&[("rota.yaml", ROTA)])
        .assert_problems_in(Some("test"), &[("rota.yaml:5:1: ", "use one of dev, prod")]);
    Dir::new(&[]).assert_problems_in(Some("dev"), &[("rota.yaml:1:1: ", "leave out --env")]);
}

#[test]
fn each_error_is_reported_once_whichever_is_chosen() {
    let rota = "\
tenant: retail
project: sales
timezone: asia/shanghai
defaults: {priority: 0}
environments:
  dev:
    timezone: UTC
    tasks: {}
  prod:
    defaults: {retry: {interval: 1m}}
  test: [a]
";
    let expected = [
        ("rota.yaml:3:1: settings.timezone: ", "did you mean `Asia/Shanghai`?"),
        ("rota.yaml:4:12: settings.defaults.priority: ", "1 to 100"),
        ("rota.yaml:8:5: settings.", "tasks: unknown key"),
        ("rota.yaml:10:16: settings.", "defaults.retry.times: "),
        ("rota.yaml:11:3: settings.environments.test: ", "keys to override"),
    ];
    for chosen in [None, Some("dev"), Some("prod")] {
        Dir::new(&[("rota.yaml", rota)]).assert_problems_in(chosen, &expected);
    }
}

#[test]
fn a_required_key_may_be_left_to_the_environments() {
    let dir = Dir::new(&[("rota.yaml", "tenant: a\nenvironments: {dev: {project: b}}")]);
    assert_eq!(load(dir.path(), Some("dev")).unwrap().project.name.as_str(), "a/b");
    dir.assert_problems(&[("rota.yaml:1:1: settings.project: ", "is missing")]);
}
