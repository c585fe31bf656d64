use rota_definitions::Problem;

use crate::{Dir, SETTINGS};

#[test]
fn all_problems_come_at_once_in_order_of_place() {
    let dir = Dir::new(&[
        ("a.yaml", "tasks:\n  load:\n    retry:\n      times: many\n    priority: 0\n"),
        ("b/broken.yml", "tasks:\n  a: {sql: x\n"),
        ("c.yaml", "timezone: UTC\ntask: {}\ntasks:\n  订单: {file: c.sql}\n  load: {}\n"),
        ("c.sql", "select 1;\nselect '一', ${nope},\n  ${other}"),
        ("d.yaml", "tasks:\n  d: {}\n  d: {}\nservices: {}\n"),
        ("e.yaml", "- a list\n"),
        ("f.yaml", "tasks: [a]\n"),
    ]);
    dir.assert_problems(&[
        ("a.yaml:4:7: tasks.load.retry.times: ", "but found \"many\""),
        ("a.yaml:5:5: tasks.load.priority: ", "1 to 100"),
        ("b/broken.yml:", "not valid YAML"),
        ("c.sql:2:13: tasks.订单.sql: ", "no parameter `nope`"),
        ("c.sql:3:3: tasks.订单.sql: ", "no parameter `other`"),
        ("c.yaml:1:1: timezone: ", "move it to rota.yaml"),
        ("c.yaml:2:1: task: ", "did you mean `tasks`?"),
        ("c.yaml:5:3: ", "`load` is already defined at a.yaml:2:3"),
        ("d.yaml:3:3: ", "`d` is already defined at d.yaml:2:3"),
        ("d.yaml:4:1: services: ", "YAML that is not Rota's"),
        ("e.yaml:1:1: ", "expected a map"),
        ("f.yaml:1:1: tasks: ", "expected a map"),
    ]);
}

#[test]
fn an_error_in_inline_sql_points_into_the_yaml_in_any_style() {
    let cases = [
        ("|\n      select 1,\n\n        '一', ${nope}\n", "t.yaml:6:14: "),
        ("|- # select $\n\n\n      select\n      ${nope}\n", "t.yaml:7:7: "),
        (">\n      select 1,\n      2,\n      ${nope}\n", "t.yaml:6:7: "),
        ("select 1,\n      2, ${nope}\n", "t.yaml:4:10: "),
        ("'select ''a'',\n      ${nope}'\n", "t.yaml:4:7: "),
        ("\"select 1,\\n\\n${nope}\"\n", "t.yaml:3:24: "),
        // An escaped character cannot be matched, so the key stands in.
        ("\"select '\\u4e00', ${nope}\"\n", "t.yaml:3:5: "),
    ];
    for (sql, place) in cases {
        Dir::with_task(&format!("\n    sql: {sql}")).assert_problems(&[(place, "`nope`")]);
    }
}

#[test]
fn an_error_in_the_settings_is_not_repeated_for_each_task() {
    let tasks = "tasks:\n  a: {sql: '${p}'}\n  b: {sql: '${p}'}\n";
    let good = format!("{SETTINGS}  params: {{p: 1}}\n");
    let cases = [
        ("{every: day}", "{every: never}", "rota.yaml:5:14: settings.defaults.schedule.every: "),
        ("schedule:", "shedule:", "rota.yaml:5:3: settings.defaults.shedule: "),
        ("warehouse", "[a]", "rota.yaml:4:3: settings.defaults.source: "),
        ("defaults:", "default:", "rota.yaml:3:1: settings.default: "),
        ("params:", "param:", "rota.yaml:6:3: settings.defaults.param: "),
        ("p: 1", "p: '$[mm]'", "rota.yaml:6:12: settings.defaults.params.p: "),
        ("1}\n", "1}\n  depends_on: ['${q}']", "rota.yaml:7:16: settings.defaults.depends_on.0: "),
        (
            "1}\n",
            "1}\n  start: 20270102\n  end: 20270101",
            "rota.yaml:8:3: settings.defaults.end: ",
        ),
        ("  source", "\tsource", "rota.yaml:4:"),
    ];
    for (from, to, start) in cases {
        let dir = Dir::new(&[("rota.yaml", &good.replace(from, to)), ("t.yaml", tasks)]);
        dir.assert_problems(&[(start, "")]);
    }
}

#[test]
fn a_later_problem_is_placed_by_its_nearest_written_ancestor() {
    let rota = format!("{SETTINGS}  depends_on:\n    - x\n    - y\n");
    let tasks = "tasks:\n  a:\n    file: a.sql\n    depends_on:\n      - b\n      - c\n  b:\n    depends_on: c\n  c:\n";
    let dir = Dir::new(&[("rota.yaml", &rota), ("t.yaml", tasks), ("a.sql", "select 1")]);
    let folder = dir.load();
    let cases = [
        ("tasks.a.depends_on.1", "t.yaml:6:9: "),
        ("tasks.a.sql", "t.yaml:3:5: "),
        ("tasks.a.cross_cycle", "t.yaml:2:3: "),
        ("tasks.b.depends_on.0", "t.yaml:8:5: "),
        ("tasks.c.depends_on.1", "rota.yaml:8:7: "),
        ("tasks.a.source", "rota.yaml:4:3: "),
        ("settings.project", "rota.yaml:2:1: "),
        ("tasks.removed", ""),
    ];
    for (path, place) in cases {
        let problem =
            folder.locate(Problem::new(path.split('.'), rota_message::Message::verbatim("wrong")));
        assert_eq!(dir.show(&problem), format!("{place}{path}: wrong"));
    }
}

#[test]
fn a_city_that_names_no_zone_is_not_corrected_to_another_city() {
    let dir = Dir::new(&[("rota.yaml", &format!("{SETTINGS}timezone: Asia/Beijing\n"))]);
    dir.assert_problems(&[("rota.yaml:", "use an IANA name, such as Asia/Shanghai")]);
}
