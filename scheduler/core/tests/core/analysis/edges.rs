use rota_core::analysis::matchings;
use rota_core::sql::Syntax::Hive;
use rota_core::{Edge, TaskSpec};

use super::*;
use crate::harness::{World, name, task};

const BY_DAY: &str = "insert overwrite table t partition (ds = '${bizdate}') select 1";
const DAILY: &str = "daily 02:00";

/// Returns the slots that the reader's instance at `slot` waits for. 10 March is a Wednesday.
fn waits(writer: (&str, &str), reader: (&str, &str), slot: &str) -> String {
    let (upstream, mut spec): (TaskSpec, _) = (task("w", writer.0), task("r", reader.0));
    let write = usage(writer.1, Hive, writer.0).writes.remove(0);
    for read in usage(reader.1, Hive, reader.0).reads.iter().filter(|read| read.table == "t") {
        let each = matchings(read, &spec.schedule, &write, &upstream.schedule);
        spec.edges.extend(each.into_iter().map(|(matching, back)| Edge {
            upstream: name("w"),
            matching,
            back,
        }));
    }
    let upstream = TaskSpec { start: Some(date("01-01")), ..upstream };
    let needs = World::adopted("03-09 00:00", &[upstream, spec]).needs(&format!("r {slot}"));
    let spans = needs.iter().filter_map(|need| need.strip_prefix("w ")?.split(" (").next());
    spans.collect::<Vec<_>>().join(", ")
}

#[test]
fn a_daily_reader_waits_for_the_dates_that_it_reads() {
    for (condition, expected) in [
        ("ds = '${bizdate}'", "03-10 02:00"),
        ("n > 1", "03-10 02:00"),
        ("ds >= date_add('${bizdate_iso}', -days)", "03-10 02:00"),
        ("ds between '${week_ago}' and '${bizdate}'", "03-04 02:00 to 03-10 02:00"),
        ("ds >= date_sub('${bizdate_iso}', 6)", "03-04 02:00 to 03-10 02:00"),
        (
            "ds > date_format(date_sub('${bizdate_iso}', 7), 'yyyyMMdd') and ds <= ${bizdate}",
            "03-04 02:00 to 03-10 02:00",
        ),
        (
            "ds >= from_unixtime(unix_timestamp('${bizdate}', 'yyyyMMdd') - 86400 * 6, 'yyyyMMdd')",
            "03-04 02:00 to 03-10 02:00",
        ),
        ("ds >= date '${bizdate_iso}' - interval '6' day", "03-04 02:00 to 03-10 02:00"),
        ("ds >= strftime('%Y%m%d', '${bizdate_iso}', '-6 days')", "03-04 02:00 to 03-10 02:00"),
        (
            "cast(ds as date) >= date '${bizdate_iso}' - interval '6' day",
            "03-04 02:00 to 03-10 02:00",
        ),
        ("to_date(ds, 'yyyyMMdd') >= date_sub('${bizdate_iso}', 6)", "03-04 02:00 to 03-10 02:00"),
        ("datediff('${bizdate_iso}', ds) between 0 and 6", "03-04 02:00 to 03-10 02:00"),
        ("date_diff('day', date(ds), date '${bizdate_iso}') < 7", "03-04 02:00 to 03-10 02:00"),
        ("substr(ds, 1, 6) = substr('${bizdate}', 1, 6)", "03-02 02:00 to 03-10 02:00"),
        ("ds like '${prev}%'", "03-09 02:00"),
        ("ds = '${prev}'", "03-09 02:00"),
        ("ds in ('${bizdate}', '${week_ago}')", "03-10 02:00, 03-04 02:00"),
        ("ds >= '${week_ago}' and ds < '${bizdate}'", "03-04 02:00 to 03-09 02:00"),
        ("ds <= '${bizdate}'", "01-02 02:00 to 03-10 02:00"),
        ("ds between '${month_start}' and '${bizdate}'", "03-02 02:00 to 03-10 02:00"),
        ("ds >= trunc('${bizdate_iso}', 'MM')", "03-02 02:00 to 03-10 02:00"),
        ("ds = '${bizdate}' and first_day >= '${week_ago}'", "03-10 02:00"),
    ] {
        let reader = format!("insert into r select * from t where {condition}");
        assert_eq!(
            waits((DAILY, BY_DAY), (DAILY, &reader), "03-10 02:00"),
            expected,
            "{condition}"
        );
    }
}

#[test]
fn a_condition_reaches_its_table_through_subqueries_and_joins() {
    for query in [
        "with c as (select ds, n from t) select * from c where ds >= '${week_ago}'",
        "select * from (select ds, sum(n) from t group by ds) x where x.ds >= '${week_ago}'",
        "select * from s left join t on t.ds >= '${week_ago}' and s.id = t.id",
        "select * from s join t b on b.ds = s.ds where s.ds >= '${week_ago}'",
        "select * from s where id in (select id from t where ds >= '${week_ago}')",
    ] {
        assert_eq!(
            waits((DAILY, BY_DAY), (DAILY, query), "03-10 02:00"),
            "03-04 02:00 to 03-10 02:00",
            "{query}"
        );
    }
}

#[test]
fn the_dates_hold_whatever_the_two_schedules() {
    let hourly = "insert overwrite table t partition (ds = '${day_of_last_hour}', hh = '${last_hour}') select 1";
    let all_day = "insert overwrite table t partition (ds = '${bizdate}', hh = '${hour}') select 1";
    let rolling =
        "delete from t where ds between '${prev}' and '${bizdate}'; insert into t select * from s";
    let read = |condition| format!("select * from t where {condition}");
    let (same_day, prev) = (read("ds = '${bizdate}'"), read("ds = '${prev}'"));
    for (writer, reader, slot, expected) in [
        ((DAILY, BY_DAY), ("wed 03:00", &same_day), "03-10 03:00", "03-10 02:00"),
        ((DAILY, BY_DAY), ("wed 03:00", &prev), "03-10 03:00", "03-09 02:00"),
        ((DAILY, BY_DAY), ("hourly :10", &prev), "03-10 05:10", "03-09 02:00"),
        (("hourly :10", hourly), (DAILY, &same_day), "03-10 02:00", "03-09 00:10 to 03-10 02:10"),
        (("hourly :10", hourly), (DAILY, &prev), "03-10 02:00", "03-08 00:10 to 03-09 23:10"),
        (("hourly :10", all_day), (DAILY, &same_day), "03-10 02:00", "03-10 00:10 to 03-10 23:10"),
        (
            ("hourly :10", hourly),
            ("hourly :20", &read("ds = '${day_of_last_hour}' and hh = '${last_hour}'")),
            "03-10 05:20",
            "03-10 05:10",
        ),
        (("mon 02:00", BY_DAY), (DAILY, &same_day), "03-10 02:00", "03-08 02:00"),
        // Today's run writes yesterday's rows again.
        ((DAILY, rolling), (DAILY, &prev), "03-10 02:00", "03-09 02:00 to 03-10 02:00"),
        (
            (DAILY, "insert overwrite table t select 1"),
            (DAILY, &read("signed_up <= '${bizdate}'")),
            "03-10 02:00",
            "03-10 02:00",
        ),
        (
            (DAILY, "insert overwrite table t select 1"),
            (DAILY, &prev),
            "03-10 02:00",
            "03-09 02:00, 03-10 02:00",
        ),
    ] {
        assert_eq!(waits(writer, (reader.0, reader.1), slot), expected, "{writer:?} {reader:?}");
    }
}

#[test]
fn a_writer_that_also_corrects_or_expires_old_dates_is_awaited_for_its_new_ones() {
    let reader = "insert into r select * from t where ds between '${prev}' and '${bizdate}'";
    for writer in [
        "insert into t (ds) values ('${bizdate}'); update t set n = 1 where ds = '${week_ago}'",
        "delete from t where ds = '${week_ago}'; insert into t select * from s",
        "delete from t where ds = '${week_ago}'; insert into t select n, '${bizdate}' from s",
        "insert overwrite table t partition (ds) select * from s; alter table t drop partition (ds = '${week_ago}')",
    ] {
        let waited = waits((DAILY, writer), (DAILY, reader), "03-10 02:00");
        assert_eq!(waited.split(", ").next(), Some("03-09 02:00 to 03-10 02:00"), "{writer}");
    }
}

#[test]
fn todays_writer_is_awaited_where_it_may_bring_rows_of_the_date_that_is_read() {
    let merge = "merge into t using s on t.id = s.id when matched then update set n = s.n";
    for (writer, column) in [(merge, "ds"), ("insert into t select * from s", "ordered_on")] {
        let reader = format!("insert into r select * from t where {column} = '${{prev}}'");
        let waited = waits((DAILY, writer), (DAILY, &reader), "03-10 02:00");
        assert_eq!(waited, "03-09 02:00, 03-10 02:00", "{writer}");
    }
}

#[test]
fn dates_are_followed_into_a_temporary_view() {
    let reader = "create temporary view v as select ds, n from t; insert into r select n from v where ds >= '${week_ago}'";
    assert_eq!(
        waits((DAILY, BY_DAY), (DAILY, reader), "03-10 02:00"),
        "03-04 02:00 to 03-10 02:00"
    );
}
