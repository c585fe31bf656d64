use rota_core::analysis::{HazardKind, Leftover, Progress, Restart};
use rota_core::runner::Outcome;
use rota_core::sql::Syntax::{Hive, Postgres, Standard};

use super::*;

/// The script's last statement ends with the given outcome, and all before it succeed.
fn left(text: &str, syntax: Syntax, last: Outcome) -> Option<Leftover> {
    let (analysis, statements) = (analyse(text, syntax), script(text, syntax).render(moment()));
    let outcomes = std::iter::repeat_n(Outcome::Done, statements.len() - 1).chain([last]);
    analysis.leftover(moment(), ("", &statements), analysis.progress(Progress::default(), outcomes))
}

fn after(text: &str, syntax: Syntax) -> Option<Leftover> {
    left(&format!("{text}; select 1"), syntax, Outcome::Rejected)
}

#[test]
fn these_start_from_the_top() {
    for text in [
        "add jar hdfs:///u.jar; cache table c as select 1; alter table t add if not exists partition (ds = '1'); msck repair table t; analyze table t compute statistics",
        "create table if not exists t (n int, ds string); delete from t where ds = '${bizdate}'; insert into t select 1, '${bizdate}'",
        "delete from t where ds >= '${week_ago}'; insert into t (ds) select ds from (select * from s) x where ds between '${prev}' and '${bizdate}'",
        "alter table t drop if exists partition (ds = '${bizdate}'); insert into t partition (ds = '${bizdate}') select 1",
        "insert overwrite table t partition (ds) select n, ds from s",
        "insert overwrite table t partition (ds = '${bizdate_iso}') select n from t where ds < '${bizdate_iso}' and ds >= date_sub('${bizdate_iso}', 6)",
        "truncate table t; insert into t select * from s; update t set n = n + 1",
        "create temporary table w as select * from t; insert overwrite table u select * from w",
        "insert into t (id, n) select id, n from s on conflict (id) do update set n = excluded.n",
    ] {
        assert_eq!(after(text, Hive), None, "{text}");
    }
}

#[test]
fn these_do_not() {
    use HazardKind::{Doubles, Fails, ReadsChanged, Unknown};
    for (text, kind, statement, table) in [
        ("insert into t values (1)", Doubles, 1, "t"),
        // The rows are of another date, of any date, or in a column that is not known.
        (
            "delete from t where ds = '${bizdate}'; insert into t (ds) values ('${prev}')",
            Doubles,
            2,
            "t",
        ),
        (
            "delete from t where ds = '${bizdate}'; insert into t (ds) select ds from s",
            Doubles,
            2,
            "t",
        ),
        (
            "delete from t where ds = '${bizdate}'; insert into t select '${bizdate}' as ds, 1",
            Doubles,
            2,
            "t",
        ),
        (
            "delete from t where ds = '${bizdate}' and n > 0; insert into t (ds) values ('${bizdate}')",
            Doubles,
            2,
            "t",
        ),
        (
            "delete from t where ds = '${bizdate}'; insert into t (ds) select ds from s where ds = '${bizdate}' or n = 1",
            Doubles,
            2,
            "t",
        ),
        (
            "delete from t where ds = '${bizdate}'; insert into t (ds) select ds from s where ds = '${bizdate}' group by ds with rollup",
            Doubles,
            2,
            "t",
        ),
        (
            "delete from t where ds = '${bizdate}'; insert into t (ds) select s.ds from u left join s on s.ds = '${bizdate}'",
            Doubles,
            2,
            "t",
        ),
        (
            "delete from t where ds = '${bizdate}'; insert into t (ds) select '${bizdate}' union all select ds from s",
            Doubles,
            2,
            "t",
        ),
        (
            "insert overwrite table w select n + 5 from t; insert overwrite table t select * from w",
            ReadsChanged,
            1,
            "t",
        ),
        (
            "create temporary view v as select * from t; insert overwrite table t select n + 1 from v",
            ReadsChanged,
            2,
            "t",
        ),
        ("insert overwrite table dw.t select n + 1 from t", ReadsChanged, 1, "t"),
        // The limit picks rows before the condition does.
        (
            "insert overwrite table t partition (ds = '${bizdate}') select n from (select * from t limit 5) x where ds = '${prev}'",
            ReadsChanged,
            1,
            "t",
        ),
        ("delete from t where n = (select max(n) from t)", ReadsChanged, 1, "t"),
        (
            "insert into t (id, n) values (1, 1) on conflict (id) do update set n = t.n + 1",
            ReadsChanged,
            1,
            "t",
        ),
        ("create table t (n int)", Fails, 1, "t"),
        ("alter table t add columns (n int)", Fails, 1, "t"),
        ("call load()", Unknown, 1, ""),
        ("insert overwrite table t select ?? from s", Unknown, 1, ""),
    ] {
        let hazard = after(text, Hive).unwrap_or_else(|| panic!("{text}")).hazard;
        assert_eq!(
            (hazard.kind, hazard.statement, hazard.table.as_str()),
            (kind, statement, table),
            "{text}"
        );
    }
}

#[test]
fn a_view_that_another_task_makes_is_read_through() {
    let context = Context { views: [("v".into(), vec!["t".into()])].into(), ..Context::default() };
    let script = script("insert overwrite table t select n + 1 from v", Hive);
    let analysis = Analysis::new(Some(&script), &Declared::default(), &context);
    let left = analysis.leftover(
        moment(),
        ("", &script.render(moment())),
        Progress { next: 1, reached: 1 },
    );
    assert_eq!(left.unwrap().hazard.kind, HazardKind::ReadsChanged);
}

#[test]
fn going_on_needs_a_statement_that_wrote_nothing_or_can_be_repeated() {
    use Outcome::{Lost, Rejected};
    for (text, last, restart, next) in [
        ("insert into a values (1); insert into b values (1)", Rejected, Restart::Safe, 1),
        ("insert into a values (1); insert into b values (1)", Lost, Restart::InDoubt, 1),
        ("insert into a values (1); delete from b", Lost, Restart::Safe, 1),
        (
            "insert into a values (1); begin; insert into b values (1); commit",
            Rejected,
            Restart::Safe,
            1,
        ),
        ("begin; insert into b values (1); commit", Lost, Restart::InDoubt, 0),
        ("call load(); insert into b values (1)", Rejected, Restart::InDoubt, 1),
        (
            "create temp table w (n int); insert into a values (1); insert into b select * from w",
            Rejected,
            Restart::Impossible,
            2,
        ),
        (
            "create temp table w (n int); insert into a select * from w; insert into b values (1)",
            Rejected,
            Restart::Safe,
            2,
        ),
    ] {
        let left = left(text, Postgres, last).unwrap();
        assert_eq!((left.restart, left.progress.next), (restart, next), "{text} {last:?}");
    }
}

#[test]
fn going_on_replays_the_settings_and_nothing_else() {
    let text = "use dw; insert into a values (1); set x=1; create temporary view v as select 1; select 2; insert into b select * from v";
    assert_eq!(analyse(text, Hive).statements_from(Progress { next: 5, reached: 5 }), [0, 2, 3, 5]);
}

#[test]
fn the_only_copy_is_named_until_its_rows_are_back() {
    let copy = |text: &str| left(text, Standard, Outcome::Rejected).and_then(|left| left.only_copy);
    let start = "drop table if exists w; create table w as select * from t; delete from t";
    assert_eq!(copy(&format!("{start}; insert into t select * from w")).as_deref(), Some("w"));
    let half = format!(
        "{start}; insert into t select * from w where n < 0; insert into t select * from w where n >= 0"
    );
    assert_eq!(copy(&half).as_deref(), Some("w"));
    assert_eq!(copy(&format!("{start}; insert into t select * from w; select 1")), None);
    let some = format!("{start}; insert into t select * from w where n is not null; select 1");
    assert_eq!(copy(&some).as_deref(), Some("w"));
    let held = "create temp table x as select * from t; truncate t; insert into t select * from x";
    assert_eq!(copy(held).as_deref(), Some("x"));
    let flagged = "delete from a where ds = '${bizdate}'; insert into a (ds) select '${bizdate}' from s where not done; update s set done = true";
    assert_eq!(analyse(flagged, Standard).only_copy_after_success(moment()).as_deref(), Some("a"));
    let swap =
        "drop table if exists old; alter table t rename to old; create table t as select * from s";
    assert_eq!(copy(swap).as_deref(), Some("old"));
    assert_eq!(copy(&format!("{swap}; select 1")).as_deref(), Some("old"));
    let in_place = "insert overwrite table t select distinct * from t";
    assert_eq!(copy(&format!("{in_place}; select 1")), None);
    let moved = format!("{in_place} where ds = '${{bizdate}}'");
    assert_eq!(copy(&format!("{moved}; select 1")).as_deref(), Some("t"));
    assert_eq!(analyse(&moved, Standard).only_copy_after_success(moment()), None);
    assert_eq!(analyse(swap, Standard).only_copy_after_success(moment()), None);

    let archive = "delete from a where ds = '${bizdate}'; insert into a (ds, n) select ds, n from t where ds = '${bizdate}'; delete from t where ds";
    let after_success =
        |end| analyse(&format!("{archive} {end}"), Standard).only_copy_after_success(moment());
    assert_eq!(after_success("= '${bizdate}'").as_deref(), Some("a"));
    assert_eq!(after_success("< '${month_ago}'"), None);
}

#[test]
fn a_retry_that_could_not_follow_some_failure_is_found() {
    let at = |text| analyse(text, Postgres).withheld_retry(moment()).map(|found| found.0);
    assert_eq!(at("insert into a values (1); insert into b values (1)"), None);
    assert_eq!(at("call load()"), Some(1));
    assert_eq!(
        at(
            "create temp table w (n int); insert into a select * from w; insert into b select * from w"
        ),
        Some(3)
    );
}

#[test]
fn postgres_sessions_are_followed_or_not_resumed() {
    let restart = |text| {
        left(text, Postgres, Outcome::Rejected)
            .map(|leftover| (leftover.restart, leftover.progress.next))
    };
    let chain =
        "begin; insert into t values (1); commit and chain; insert into t values (2); commit";
    assert_eq!(restart(chain), Some((Restart::InDoubt, 3)));
    let temporary =
        "create table pg_temp.s as select 1; update k set n = n + 1; insert into t select * from s";
    assert_eq!(restart(temporary), Some((Restart::Impossible, 2)));
    let capitals = r#"delete from "T"; insert into t select * from s; select 1"#;
    assert_eq!(restart(capitals), Some((Restart::InDoubt, 2)));
    assert_eq!(restart(r#"delete from "T"; insert into "T" select * from s; select 1"#), None);

    let undone = analyse("begin; set time zone 'Asia/Tokyo'; rollback; select 1", Postgres);
    assert_eq!(undone.statements_from(Progress { next: 3, reached: 3 }), [3]);
    let paths = "select set_config('search_path', 'a', false); begin; set local search_path = b; truncate x; commit;
        begin; set search_path = c; rollback; truncate y; alter table z set schema d";
    let usage = usage(paths, Postgres, "daily 02:00");
    assert_eq!(usage.written_tables().collect::<Vec<_>>(), ["a.y", "a.z", "b.x", "d.z"]);
}

#[test]
fn a_person_may_change_the_settings_and_the_rest_of_a_script_but_not_what_has_run() {
    let stopped =
        left("set a=1; insert into t values (1); select 1", Hive, Outcome::Rejected).unwrap();
    let chosen = Leftover { restart: Restart::Chosen, ..stopped.clone() };
    let next = |left: &Leftover, text| {
        left.progress_in("", &script(text, Hive).render(moment())).map(|progress| progress.next)
    };
    let mended = "set a=2; set b=1; insert into t values (1); select 2";
    assert_eq!((next(&chosen, mended), next(&stopped, mended)), (Some(3), None));
    assert_eq!(next(&chosen, "set a=1; insert into t values (2); select 1"), None);
}
