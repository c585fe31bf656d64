//! Text as people paste it from other schedulers, web pages and input methods.

use serde_json::{Value, json};

use crate::support::{Daemon, Output, assert_has, rota, write_project};

const SETTINGS: &str = "\
tenant: shop
project: text
timezone: America/New_York
params: {run_day: '${yyyy-mm-dd}'}
defaults: {source: db, schedule: manual, retry: 0}
";

/// Runs a command that needs no daemon beside the folder `p`, and returns all that it prints.
#[track_caller]
fn offline(files: &[(&str, &str)], line: &str, code: i32) -> String {
    let home = tempfile::tempdir().unwrap();
    write_project(home.path(), "p", files);
    let arguments: Vec<&str> = line.split(' ').collect();
    let output = Output::of(&mut rota(home.path(), &arguments), "").expect(code);
    output.stdout + &output.stderr
}

#[track_caller]
fn refusal(sql: &str) -> String {
    let settings = format!("{SETTINGS}tasks: {{t: {{file: t.sql}}}}");
    offline(&[("rota.yaml", &settings), ("t.sql", sql)], "check p", 1)
}

/// A daemon whose source `shop/db` is on a server, and a new schema there.
fn on(engine: &str, url_variable: &str) -> (Daemon, String) {
    let url = std::env::var(url_variable).expect("see `tests/engines.sh env`");
    let daemon = Daemon::start();
    let api = daemon.api();
    api.post("/tenants", &json!({ "name": "shop" })).expect(201);
    api.post("/tenants/shop/sources/db", &json!({ "engine": engine, "url": url })).expect(201);
    let schema = format!("text_{}", &daemon.token[5..17]);
    api.exec("shop/db", &format!("create schema {schema}"));
    (daemon, schema)
}

#[track_caller]
fn command(daemon: &Daemon, line: &str) -> Output {
    Output::of(daemon.command(&[]).args(line.split(' ')), "").expect(0)
}

#[track_caller]
fn apply(daemon: &Daemon, task: &Value) {
    let tasks = json!({ "tasks": { "t": task } }).to_string();
    write_project(daemon.folder(), "p", &[("rota.yaml", SETTINGS), ("t.yaml", &tasks)]);
    command(daemon, "apply p --yes");
}

/// Runs the task for the business date 2025-03-01, and returns the rows of a query after that.
#[track_caller]
fn run(daemon: &Daemon, task: &Value, query: &str) -> Value {
    apply(daemon, task);
    command(daemon, "backfill shop/text/t --date 2025-03-01 --yes --wait");
    daemon.api().exec("shop/db", query)
}

#[test]
fn placeholders_that_would_be_sent_as_text_are_refused() {
    assert_has(&refusal("select '$run_day'"), "write `${run_day}`");
    assert_has(&refusal("select '$[this_day(yyyy-MM-dd)]'"), "`day: \"$[this_day(yyyy-MM-dd)]\"`");
    let escaped = "set hivevar:d=${run_day}; select '$${hivevar:d}'";
    assert_has(&refusal(escaped), "write `${hivevar:d}`");
}

#[test]
#[ignore = "needs the Thrift server"]
fn the_advice_on_placeholders_gives_the_right_partitions() {
    let (daemon, s) = on("spark", "HIVE_URL");
    let sql = format!(
        "create table {s}.lit(n int) partitioned by (dt string) stored as orc;
         insert into {s}.lit partition (dt='${{run_day}}') select 1;
         insert into {s}.lit partition (dt='${{day}}') select 2;
         set hivevar:d=${{run_day}};
         insert into {s}.lit partition (dt='${{hivevar:d}}') select 3"
    );
    let task = json!({ "sql": sql, "params": { "day": "$[this_day(yyyy-MM-dd)]" } });
    let rows = run(&daemon, &task, &format!("select dt from {s}.lit order by n"));
    assert_eq!(rows, json!([["2025-03-01"], ["2025-03-02"], ["2025-03-01"]]));
}

#[test]
#[ignore = "needs the Thrift server"]
fn a_setting_may_hold_a_glob_or_an_apostrophe() {
    let (daemon, s) = on("spark", "HIVE_URL");
    let sql = format!(
        "set pub.input.glob=/data/logs/*;
         set mapred.job.name=today's load;
         create table {s}.t stored as orc as select 'ran' as a"
    );
    assert_eq!(
        run(&daemon, &json!({ "sql": sql }), &format!("select a from {s}.t")),
        json!([["ran"]])
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_parameter_beside_a_dollar_quote_is_filled_in() {
    let (daemon, s) = on("postgres", "POSTGRES_URL");
    let columns = r#"$q$${bizdate}$q$::text a, $$${bizdate}$$::text b, $${"a":1}$$::jsonb->>'a' c"#;
    let task = json!({ "sql": format!("create table {s}.dq as select {columns}") });
    assert_eq!(
        run(&daemon, &task, &format!("table {s}.dq")),
        json!([["20250301", "20250301", "1"]])
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_no_break_space_never_reaches_postgres() {
    let (daemon, s) = on("postgres", "POSTGRES_URL");
    let sql = format!("create table {s}.nb as select 5 as\u{a0}amount");
    let refused = Output::of(&mut daemon.command(&["exec", "shop/db", &sql]), "").expect(1);
    assert_has(&refused.stderr, "U+00A0");
    let task = json!({ "sql": sql.replace('\u{a0}', " ") });
    assert_eq!(run(&daemon, &task, &format!("select amount from {s}.nb")), json!([[5]]));
}

#[test]
fn a_date_function_is_refused_in_sql_and_evaluated_as_a_parameter() {
    assert_has(&refusal("select '$[last_day(yyyyMMdd)]'"), "`day: \"$[last_day(yyyyMMdd)]\"`");
    let sql = "create table r.t as select '${day}' as ds";
    let task = json!({ "sql": sql, "params": { "day": "$[last_day(yyyyMMdd)]" } });
    assert_eq!(
        run(&Daemon::with_tenant("shop"), &task, "select * from r.t"),
        json!([["20250301"]])
    );
}

#[test]
fn the_previous_hour_is_the_one_that_has_just_ended() {
    let daemon = Daemon::with_tenant("shop");
    let (schedule, prev) = (json!({ "every": "hour", "minute": 10 }), "$[yyyymmddhh24-1/24]");
    apply(
        &daemon,
        &json!({ "schedule": schedule, "params": { "prev": prev }, "sql": "select '${prev}'" }),
    );
    let cases = [
        ("2025-03-09T03:10-04:00", "2025030901"),
        ("2025-11-02T01:10-04:00", "2025110200"),
        ("2025-11-02T01:10-05:00", "2025110201"),
    ];
    for (slot, hour) in cases {
        let preview = command(&daemon, &format!("preview shop/text/t --slot {slot}"));
        assert_has(&preview.stdout, &format!("select '{hour}'"));
    }
}

#[test]
fn a_quartz_line_counts_sunday_as_one() {
    let yaml =
        format!("{SETTINGS}tasks: {{t: {{sql: select 1, schedule: {{cron: '0 0 2 ? * 2'}}}}}}");
    let printed =
        offline(&[("rota.yaml", &yaml)], "simulate p --from 2025-03-01 --to 2025-03-07 --json", 0);
    assert_has(&printed, "2025-03-03T");
    assert!(!printed.contains("2025-03-04"), "{printed}");
}

#[test]
fn an_invisible_character_is_named_in_sql_yaml_and_toml() {
    let in_sql = refusal("select 1;\ncreate table nb as select 5 as\u{a0}amount");
    assert_has(&in_sql, "t.sql:2:31");
    assert_has(&in_sql, "U+00A0 (no-break space)");

    let in_yaml = offline(&[("rota.yaml", "tenant:\u{a0}em\nproject: sales\n")], "check p", 1);
    assert_has(&in_yaml, "rota.yaml:1:8: there is an invisible U+00A0");

    // The lease is too short, so that no daemon starts even if the character goes unnoticed.
    let cases = [
        ("lease\u{a0}= \"0s\"", "line 2, column 6: there is an invisible U+00A0"),
        ("lease = “0s”", "line 2, column 9: there is `“`, U+201C"),
        ("lease = \"0s”", "line 2, column 12: there is `”`, U+201D"),
        ("lease = \"0s\u{200b}\"", "line 2, column 12: there is an invisible U+200B"),
        ("data = \"数据（新）\" # 说明：\nlease = \"0s\"", "--lease takes"),
    ];
    for (line, message) in cases {
        let toml = format!("\u{feff}# 配置：\n{line}\n");
        assert_has(&offline(&[("rota.toml", &toml)], "serve --config p/rota.toml", 1), message);
    }
}
