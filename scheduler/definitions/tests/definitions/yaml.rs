use serde_json::json;

use crate::{Dir, SETTINGS, rendered};

#[test]
fn the_bundle_is_the_same_however_the_files_were_saved() {
    let yaml = "# 订单\ntasks:\n  a:\n    sql: |\n      select 1 -- 一\n      from t;\n  b: {file: b.sql, priority: 2}\n  c:\n";
    let sql = "-- 二\nselect 2;\n";
    let expected = json!({
        "a": {"sql": "select 1 -- 一\nfrom t;\n"},
        "b": {"priority": 2, "sql": sql},
        "c": {},
    });
    let savers: [fn(&str) -> String; 3] =
        [str::to_owned, |text| text.replace('\n', "\r\n"), |text| format!("\u{feff}{text}")];
    let plain = Dir::new(&[]).load().bundle.settings;
    for save in savers {
        let files =
            [("rota.yaml", &*save(SETTINGS)), ("t.yaml", &save(yaml)), ("b.sql", &save(sql))];
        let bundle = Dir::new(&files).load().bundle;
        assert_eq!((json!(bundle.tasks), &bundle.settings), (expected.clone(), &plain));
    }

    let tabbed =
        serde_json::to_string_pretty(&json!({"tasks": expected})).unwrap().replace("  ", "\t");
    for as_json in [json!({"tasks": expected}).to_string(), tabbed] {
        assert_eq!(json!(Dir::new(&[("t.yaml", &as_json)]).load().bundle.tasks), expected);
    }
}

#[test]
fn files_with_nothing_in_them_define_nothing() {
    for text in
        ["", "\n", "# later", "---", "---\n# later\n...\n", "tasks:", "tasks: {}", "\u{feff}"]
    {
        assert_eq!(Dir::new(&[("t.yaml", text)]).task_names(), [""; 0], "{text:?}");
    }
}

#[test]
fn each_document_in_a_file_counts() {
    let rota = format!("---\n{SETTINGS}---\ntasks: {{b: }}\n---\ntasks: {{a: }}\n---\n");
    assert_eq!(Dir::new(&[("rota.yaml", &rota)]).task_names(), ["a", "b"]);
}

#[test]
fn anchors_aliases_and_merges_work() {
    let yaml = "
x-first: &first {priority: 1, timeout: 1h}
x-second: &second {priority: 2, idempotent: true}
tasks:
  a: &a {timeout: 2h, <<: [*first, *second], sql: &sql select 1}
  b: *a
  c: {<<: *second, sql: *sql}
";
    let merged = json!({"priority": 1, "timeout": "2h", "idempotent": true, "sql": "select 1"});
    let c = json!({"priority": 2, "idempotent": true, "sql": "select 1"});
    let tasks = Dir::new(&[("t.yaml", yaml)]).load().bundle.tasks;
    assert_eq!(json!(tasks), json!({"a": merged, "b": merged, "c": c}));
}

#[test]
fn values_stay_as_typed() {
    let values = [
        "007",
        "1.10",
        "1.5",
        "no",
        "True",
        "true",
        "0x1F",
        "0o17",
        "1e3",
        "1_000",
        "+1",
        "-0",
        "12",
        "null",
        "NULL",
        "2:00",
        ".inf",
        "2027-01-04",
        "99999999999999999999",
    ];
    for value in values {
        let task =
            Dir::with_task(&format!("{{sql: '<${{p}}>', params: {{p: {value}}}}}")).only_task();
        assert_eq!(rendered(&task), [format!("<{value}>")]);
    }

    let yaml = "tasks:\n  123:\n  null:\n  007:\n  z: {depends_on: [123, null, 007, {task: null, back: 1}]}";
    let dir = Dir::new(&[("t.yaml", yaml)]);
    assert_eq!(dir.task_names(), ["007", "123", "null", "z"]);
    let edges = &dir.load().project.tasks[3].spec.edges;
    let upstreams: Vec<&str> = edges.iter().map(|edge| edge.upstream.short()).collect();
    assert_eq!(upstreams, ["123", "null", "007", "null"]);
}

#[test]
fn folding_may_not_put_sql_into_a_comment() {
    for style in [">\n      ", ""] {
        let swallowed = format!("\n    sql: {style}delete from t -- old rows\n      where a < 1");
        Dir::with_task(&swallowed).assert_problems(&[("t.yaml:3:5: ", "write `sql: |`")]);

        let harmless = format!("\n    sql: {style}delete from t\n      where a < 1 -- old rows");
        let task = Dir::with_task(&harmless).only_task();
        assert_eq!(rendered(&task), ["delete from t where a < 1 -- old rows"]);
    }
}

#[test]
fn yaml_that_cannot_be_used_says_why() {
    let cases = [
        ("{params: {m: ${yyyymm}}}", "quote a value"),
        ("{sql: !include a.sql}", "tags are not supported"),
        ("*nowhere", "define the anchor"),
        ("&t {params: *t}", "inside its own anchor"),
        ("{<<: text}", "`<<` takes maps"),
        ("{title: {{ name }}}", "a key must be text"),
    ];
    for (body, part) in cases {
        Dir::with_task(body).assert_problems(&[("t.yaml:2:", part)]);
    }
}

#[test]
fn a_lookalike_is_named_where_it_stands() {
    let cases = [
        ("tasks:\u{a0}{}\nx-a: 1", "1:7", "U+00A0 (no-break space)"),
        ("tasks:\u{a0}{}", "1:7", "U+00A0"),
        ("tasks:\n  t:\n    source：wh\n    retry：1\n    priority: 2", "3:11", "write `:`"),
        ("tasks:\n  t:\n    title: 订单：日报\n    source：wh\n    retry: 1", "4:11", "U+FF1A"),
        ("tasks:\n  t:\n    source：wh", "3:11", "U+FF1A (full-width colon)"),
        ("tasks:\n\u{a0}\u{a0}t:\n\u{a0}\u{a0}\u{a0}\u{a0}retry: 1", "2:1", "U+00A0"),
        ("tasks:\n  t:\n    retry: 1\n  \u{3000}priority: 2", "4:3", "U+3000"),
        ("tasks:\n  t:\n    depends_on:\n      -\u{a0}a\n      - b", "4:8", "U+00A0"),
        ("tasks:\n  t: {title: 一，二, retry: 1，priority: 2}", "2:27", "U+FF0C"),
        ("tasks:\n  t: {retry: 1｝\n  u:", "2:15", "write `}`"),
        ("tasks:\n  t: {retry：1}", "2:12", "U+FF1A"),
        ("tasks:\n  t: {re\u{200b}try: 1}", "2:9", "U+200B (zero-width space) here: remove it"),
        ("tasks:\n  t: {source: wh\u{200b}}", "2:17", "U+200B"),
        ("tasks:\n  t:\n    params:\n      a: \u{feff}x", "4:10", "U+FEFF"),
        ("tasks:\n  t:\n    params:\n      a: x\u{a0}# why", "4:11", "U+00A0"),
        ("tasks:\n  t:\n    sql: |\u{a0}\n      select 1", "3:11", "U+00A0"),
        ("tasks:\n  t: {deadline: 08：00}", "2:7", "character 3 of the value is `：`, U+FF1A"),
        ("tasks:\n  t:\n    schedule: “0 2 * * *”", "3:5", "U+201C"),
        ("tasks:\n  加载（日）:", "2:3", "character 3 of the key is `（`"),
    ];
    for (yaml, place, part) in cases {
        Dir::new(&[("t.yaml", yaml)]).assert_problems(&[(&format!("t.yaml:{place}: "), part)]);
    }
}

#[test]
fn chinese_punctuation_is_valid_and_takes_no_blame() {
    let yaml = "# 说明：日报\u{3000}\ntasks:\n  t:\n    title: “订单”：日报（新）\n    description:\n      \
                SQL：说明，如下\n    sql: |\n      -- 注意：\n      select '一，二'\n";
    assert_eq!(Dir::new(&[("t.yaml", yaml)]).task_names(), ["t"]);
    let broken = format!("{yaml}    retry: a: b");
    Dir::new(&[("t.yaml", &broken)]).assert_problems(&[("t.yaml:10:", "check the indentation")]);
}
