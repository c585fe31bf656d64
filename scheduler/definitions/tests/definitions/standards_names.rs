//! The table standards on the names of a layer's tables.

use super::standards::{GOOD, assert_all, project};

#[test]
fn a_name_must_fit_a_pattern_of_its_layer() {
    let (usual, domains) = ("hologres", "{hologres: {domains: [trd, LOG]}}");
    let custom =
        "{hologres: {domains: trd, names: {dws: ['dws_{domain}_{what}_{1d|td}', 'old_{any}']}}}";
    let cases = [
        (usual, "tb_dwd.trd_ord_flow", true),
        (usual, "tb_dwd.orders", false),
        (usual, "tb_dws_dev.T1", false),
        (usual, "tb_dws.any_city_ord_7d", true),
        (usual, "tb_dws.\"Trd_city_7d\"", false),
        (usual, "tb_dws.trd_city_", false),
        (usual, "tb_ads.trd_cate_d", true),
        (usual, "tb_ads.top", false),
        (usual, "tb_dim.item", true),
        (domains, "tb_dws.log_city_7d", true),
        (domains, "tb_dws.any_city_7d", false),
        (domains, "tb_dws.trdx_city_7d", false),
        (custom, "tb_dws.dws_trd_city_ord_td", true),
        (custom, "tb_dws.old_sales", true),
        (custom, "tb_dws.dws_trd_city_7d", false),
        (custom, "tb_dws.dws_trd_1d", false),
        (custom, "tb_dwd.trd_ord_flow", true),
    ];
    for (standards, name, fits) in cases {
        let settings = format!("standards: {standards}\nparams: {{bu: tb}}\n");
        let table = GOOD.replace("${bu}_dwd.orders", name).replace("tb_dwd.orders", name);
        let table = table.replace("TB_DWD.\"orders\"", name);
        let view = match name.strip_suffix('"') {
            Some(open) => format!("\nCREATE VIEW {open}_v\" AS SELECT 1"),
            None => format!("\nCREATE VIEW {name}_v AS SELECT 1"),
        };
        assert_all([table, view].map(|sql| {
            let dir = project(&settings, &sql, "");
            (format!("{standards}: {sql}"), dir, if fits { "" } else { "table_name:2" })
        }));
    }
}

#[test]
fn a_built_table_goes_by_its_into_and_the_warning_says_what_would_fit() {
    let more = "\
tables: {f: {key: id}}
models: {m: {fact: f, measures: {v: f.v}}}
indicators:
  total: {model: m, agg: sum, of: v}
  trd_all_1d: {atomic: total, lifecycle: 9}
  Anything: {atomic: total, lifecycle: 9}
  moved: {atomic: total, lifecycle: 9, into: tb_dws.trd_all_td}
  kept: {atomic: total, lifecycle: 9, waive: {table_name: reports read it}}
";
    let settings = "standards: {hologres: {domains: [trd, log]}}\nresults: tb_dws\n";
    let remarks = project(settings, "SELECT 1", more).load().project.remarks;
    let messages = remarks.iter().map(|remark| remark.problem.message.to_string());
    assert_eq!(
        messages.filter(|message| message.starts_with("[table_name]")).collect::<Vec<_>>(),
        [
            "[table_name] tb_dws.anything is not named as the dws layer's tables are: name it \
             `{domain}_{grain}_{period}` with `into`, where the domain is one of trd, log",
            "[table_name] tb_dws.kept is not named as the dws layer's tables are (reports read it)",
        ]
    );
}

#[test]
fn wrong_settings_are_refused_with_the_way_out() {
    for (standards, part) in [
        ("{}", "expected `hologres`"),
        ("{hologre: {}}", "`hologres`"),
        ("{hologres: {domain: [trd]}}", "`domains`"),
        ("{hologres: {domains: []}}", "leave this key out"),
        ("{hologres: {domains: [a b]}}", "a word of letters"),
        ("{hologres: {names: {cdm: a}}}", "unknown key"),
        ("{hologres: {names: {dws: '^dws_.*$'}}}", "not a pattern"),
        ("{hologres: {names: {dws: '{domain'}}}", "not a pattern"),
        ("{hologres: {names: {dws: ''}}}", "not a pattern"),
        ("{hologres: {names: {dws: {name}}}}", "in quotes"),
    ] {
        project(&format!("standards: {standards}"), "SELECT 1", "")
            .assert_problems(&[("rota.yaml:6:", part)]);
    }
    let bare = project("standards: {hologres: }", "SELECT * FROM t", "");
    bare.assert_problems(&[("t.sql:1:8: ", "[select_star]")]);
}
