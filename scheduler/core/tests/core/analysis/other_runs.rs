use rota_core::sql::Syntax::{Hive, Standard};

use super::*;

const DAILY: &str = "daily 02:00";
const HOURLY: &str = "hourly :10";

#[test]
fn a_task_reads_its_earlier_run_only_where_rows_carry_over() {
    let own_date = "insert overwrite table t partition (ds = '${bizdate}')";
    let own_hour = "insert overwrite table t partition (ds = '${today}', hh = '${hour}') select 1";
    for (when, text, expected) in [
        (DAILY, format!("{own_date} select max(n) + 1 from t where ds = '${{prev}}'"), true),
        (DAILY, format!("{own_date} select n from t where ds = date_sub('${{bizdate_iso}}', 365)"), true),
        (DAILY, "insert overwrite table t select * from t union all select * from s".into(), true),
        (DAILY, "insert overwrite table t partition (dt) select n, '9999-12-31' from t where dt = '9999-12-31'".into(), true),
        (DAILY, "merge into t using s on t.id = s.id when matched then update set n = t.n + s.n".into(), true),
        (DAILY, "create table x_${bizdate} as select * from x_${prev}".into(), true),
        (DAILY, "drop table if exists w; create table w as select * from t; drop table t; alter table w rename to t".into(), true),
        (DAILY, format!("{own_date} select 1; insert into u select * from t where ds = '${{bizdate}}'"), false),
        (DAILY, format!("{own_date} select 1; select count(*) from t"), false),
        (DAILY, "insert into log values ('${bizdate}', 0); update log set done = 1 where ds = '${bizdate}'".into(), false),
        (DAILY, "insert into t values ('${bizdate}', 0); update t set n = 1 where ds = '${prev}'".into(), true),
        (DAILY, "update t set n = 1 where ds = '${bizdate}'".into(), false),
        (DAILY, "insert overwrite table w select * from s; insert into t select * from w".into(), false),
        (DAILY, "create table if not exists w (n int); insert into w select n from s; insert into t select * from w; drop table w".into(), false),
        (DAILY, "create table new as select * from s; alter table t rename to old; alter table new rename to t; drop table old".into(), false),
        (DAILY, "insert overwrite table t partition (kind = 'a') select n from t where kind = 'b'".into(), false),
        (HOURLY, format!("{own_hour}; update t set n = 1 where ds = '${{today}}' and hh = '${{hour}}'"), false),
        (HOURLY, format!("{own_hour}; insert into u select n from t where ds = '${{today}}'"), true),
    ] {
        assert_eq!(analyse(&text, Hive).reads_earlier_run(&Probes::new(&schedule(when))).is_some(), expected, "{text}");
    }
}

#[test]
fn instances_take_turns_only_where_they_would_collide() {
    let scratch = |name| {
        format!(
            "drop table if exists {name}; create table {name} as select 1; insert into t select * from {name}"
        )
    };
    let own_day = "delete from t where ds = '${bizdate}'";
    for (when, text, expected) in [
        (DAILY, scratch("w"), "w"),
        (DAILY, scratch("w_${bizdate}"), "w_${date} per date"),
        (HOURLY, scratch("w_${bizdate}"), "w_${date} per date"),
        (HOURLY, scratch("w_${cyctime}"), ""),
        (DAILY, "insert overwrite table t select * from s".into(), "t output"),
        (DAILY, "insert into t select * from s".into(), ""),
        (DAILY, "insert into t (id, ds) select id, '${bizdate}' from s on conflict (id) do nothing".into(), "t"),
        (DAILY, "insert into t (id, ds) select id, '${bizdate}' from s on conflict (id, ds) do nothing".into(), ""),
        (DAILY, format!("{own_day}; insert into t select '${{bizdate}}', n from s"), ""),
        (DAILY, format!("{own_day}; insert into t select * from s where ds = '${{bizdate}}'"), ""),
        (DAILY, format!("{own_day}; insert into t select event_day, n from s"), "t"),
        (HOURLY, format!("{own_day}; insert into t values ('${{bizdate}}')"), "t per date"),
        (DAILY, "delete from t where ds between '${week_ago}' and '${bizdate}'".into(), "t"),
        (DAILY, "insert overwrite table t partition (m = '${month}') select 1".into(), "t"),
        (DAILY, "insert overwrite table t partition (ds) select n, ds from s where ds = '${bizdate}'".into(), ""),
        (DAILY, "insert overwrite table t partition (ds) select n, event_day from s".into(), "t"),
        (HOURLY, "insert overwrite table t partition (ds = '${day_of_last_hour}', hh = '${last_hour}') select 1".into(), ""),
        (DAILY, "create temporary table w as select 1; insert into t select * from w".into(), ""),
        (DAILY, "insert overwrite directory '/out' select 1".into(), "/out output"),
        (DAILY, "set session hive.insert_existing_partitions_behavior = 'OVERWRITE'; insert into t select n, '${bizdate}' from s".into(), ""),
        (DAILY, "set session hive.insert_existing_partitions_behavior = 'OVERWRITE'; insert into t select * from s".into(), "t"),
    ] {
        let turns = analyse(&text, Standard).turns(&Probes::new(&schedule(when)));
        let shown = turns.iter().map(|turn| {
            let kind = if turn.is_per_date { " per date" } else if turn.is_output { " output" } else { "" };
            format!("{}{kind}", turn.table)
        });
        assert_eq!(shown.collect::<Vec<_>>().join(", "), expected, "{when}: {text}");
    }
}
