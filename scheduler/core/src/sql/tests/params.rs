use super::{render, render_at, script};
use crate::sql::{MAX_PARAM_BYTES, Param, ParamError};

fn assert_values(cases: &[(&str, &str)]) {
    for (written, value) in cases {
        let script = script("select ${p}", &[("p", written)]).expect(written);
        assert_eq!(render(&script), [format!("select {value}")], "{written}");
    }
}

#[test]
fn built_in_names_work_in_sql_and_in_values() {
    let cases = [
        ("bizdate", "20251031"),
        ("bdp.system.bizdate", "20251031"),
        ("bizdate_iso", "2025-10-31"),
        ("bdp.system.bizdate2", "2025-10-31"),
        ("cyctime", "20251101023000"),
        ("bdp.system.cyctime", "20251101023000"),
        ("bdp.system.currmonth", "202511"),
        ("bdp.system.premonth", "202510"),
        ("system.biz.date", "20251031"),
        ("system.biz.curdate", "20251101"),
        ("system.datetime", "20251101023000"),
    ];
    for (name, value) in cases {
        let reference = format!("${{{name}}}");
        assert_eq!(render(&script(&reference, &[]).unwrap()), [value]);
        assert_values(&[(&reference, value)]);
    }
}

#[test]
fn the_documented_expressions() {
    assert_values(&[
        ("$[yyyymmdd-1]", "20251031"),
        ("${yyyyMMdd-1}", "20251030"),
        ("${yyyy-mm-dd}", "2025-10-31"),
        ("${yyyymm-1}", "202509"),
        ("$[yyyymmdd-7*2]", "20251018"),
        ("$[yyyymmddhh24-1/24]", "2025110101"),
        ("$[yyyy-MM-dd HH:mm:ss]", "2025-11-01 02:30:00"),
        ("$[add_months(yyyymmdd,-1)]", "20251001"),
    ]);
}

#[test]
fn pasted_forms_that_have_one_meaning_are_evaluated() {
    assert_values(&[
        ("$bizdate", "20251031"),
        ("$cyctime", "20251101023000"),
        ("$gmtdate", "20251101"),
        ("pt=$BIZDATE/x", "pt=20251031/x"),
        ("$[hh24-1/24]", "01"),
        ("$[hh24miss-15/24/60]", "021500"),
        ("$[HHmmss+1/24]", "033000"),
        ("$[yyyymmddhh24-1-3/24]", "2025103023"),
        ("$[yyyymmdd-3/24]", "20251031"),
        ("$[yyyy-mm-dd-1]", "2025-10-31"),
        ("$[ yyyy/mm/dd + 30 ]", "2025/12/01"),
        ("$[YYYYMMDDHH24MISS]", "20251101023000"),
        ("$[yyyyMMddhh24mm]", "202511010230"),
        ("$[yyyy-MM-dd'T'HH:mm]", "2025-11-01T02:30"),
        ("$[hh12:mi+12/24]", "02:30"),
        ("$[add_months(yyyymm, -12*2)]", "202311"),
        ("$[add_months(yyyyMMdd,3)]", "20260201"),
        ("${add_months(yyyymmdd,-1)}", "20250930"),
        ("${yyyy-1}", "2024"),
        ("${yyyy-mm+3}", "2026-01"),
        ("${yymmdd}", "251031"),
        ("${MM}/${dd-1}", "10/30"),
        ("${yyyy-mm}-01", "2025-10-01"),
        ("${yyyy年MM月dd日}", "2025年10月31日"),
    ]);
}

#[test]
fn ordinary_text_stays_text() {
    let texts = [
        "add",
        "summary",
        "dd",
        "mm",
        "miss",
        "$.path",
        "$5",
        "$price",
        "$[0].a",
        "$[last]",
        "$[a-z]",
        "淘宝",
        "2025-10-31",
        "yyyy_report",
        "'yyyy-MM-dd'",
        "format_datetime(t, 'yyyyMMdd')",
    ];
    assert_values(&texts.map(|text| (text, text)));
    assert_values(&[("$${yyyymmdd}", "${yyyymmdd}")]);
}

#[test]
fn other_pasted_forms_are_refused_with_the_way_out() {
    let cases = [
        ("yyyyMMdd-1", "without its brackets"),
        ("yyyy-MM-dd,-1", "without its brackets"),
        ("yyyyMMddHHmmss", "without its brackets"),
        ("add_months(yyyymmdd,-1)", "without its brackets"),
        ("$(yyyyMMdd)", "without its brackets"),
        ("$yyyymmdd", "without its brackets"),
        ("{yyyymmdd}", "without its brackets"),
        ("bdp.system.bizdate", "`${bdp.system.bizdate}`"),
        ("$bdp.system.bizdate", "`${bdp.system.bizdate}`"),
        ("$bizdate-1", "`${yyyymmdd-1}`"),
        ("$bizdate2", "write a date expression"),
        ("$bizmonth", "`${yyyymm}`"),
        ("$jobid", "no such number"),
        ("${bdp.system.runtime}", "nor a built-in"),
        ("${other}_dws", "cannot use another parameter"),
        ("$[mm]", "`MM` for the month"),
        ("${mm-1}", "`MM` for the month"),
        ("$[yyyymmddHH]", "`MM` for the month"),
        ("$[hh24:mm]", "`MM` for the month"),
        ("$[YYYY-MM-DD HH:MM:SS]", "`MM` for the month"),
        ("$[yyyyMMddhh]", "`hh24` or `hh12`"),
        ("$[yyyymm-1]", "add_months"),
        ("$[yyyy-1]", "add_months"),
        ("$[hh24-1]", "`$[hh24-1/24]`"),
        ("${yyyymmddhh24}", "no time of day"),
        ("${yyyymmdd-1/24}", "no time of day"),
        ("$[yyyyMMdd-1d]", "without a unit"),
        ("$[yyyymmdd-1.5]", "without a unit"),
        ("$[yyyymmdd-1/0]", "without a unit"),
        ("$[yyyymmdd-1/7]", "without a unit"),
        ("$[yyyyMMdd-1,'-']", "without a unit"),
        ("${yyyy-mm-01}", "`${yyyy-mm}-01`"),
        ("${yyyymm01}", "outside the brackets"),
        ("$[yyyymmdd-N]", "not part of a date format"),
        ("$[dd MMMM]", "not part of a date format"),
        ("${}", "not part of a date format"),
        ("$[format(yyyyMMdd-1d)]", "no function that Rota has"),
        ("$[last_day(yyyy-MM-dd,1)]", "`last_day(format)`"),
        ("$[timestamp(yyyyMMddHHmmss)]", "unix_timestamp"),
        ("$[year_week(yyyyMMdd,8)]", "1 (Monday) to 7"),
        ("$[week_end(yyyyMMdd,99999)]", "at most 100 years"),
        ("$bizdate_iso", "write `${bizdate_iso}`"),
        ("${hivevar:d}", "write the value itself"),
        ("$[yyyymmdd", "never closed"),
        ("${yyyy-101}", "at most 100 years"),
        ("$[yyyymmdd+40000]", "at most 100 years"),
        ("$[yyyymmdd-99999999999*99999999999]", "at most 100 years"),
    ];
    for (written, way_out) in cases {
        let message = written.parse::<Param>().expect_err(written).to_string();
        assert!(message.contains(way_out), "{written}: {message}");
    }
    assert_eq!("a".repeat(MAX_PARAM_BYTES + 1).parse::<Param>(), Err(ParamError::TooLong));
}

#[test]
fn dates_hold_at_the_ends_of_months_and_of_the_range() {
    let cases = [
        ("$[add_months(yyyymmdd,-1)]", "2024-03-31T00:00:00", "2024-03-30", "20240229"),
        ("${yyyymm-1}", "2025-04-01T00:00:00", "2025-03-31", "202502"),
        ("${yyyy-1}", "2024-03-01T00:00:00", "2024-02-29", "2023"),
        ("${yyyy-100}", "1900-01-02T00:00:00", "1900-01-01", "1800"),
        ("$[add_months(yyyymmdd,1200)]", "2200-12-31T23:59:00", "2200-12-30", "23001231"),
        // The business date is taken as given.
        ("$bizdate $gmtdate", "2025-11-01T00:00:00", "2025-01-15", "20250115 20251101"),
    ];
    for (written, local, bizdate, value) in cases {
        let script = script("${p}", &[("p", written)]).unwrap();
        assert_eq!(render_at(&script, local, bizdate), [value], "{written}");
    }
}

/// The first eight are the examples in DolphinScheduler's guide. 26 August 2022 was a Friday.
#[test]
fn dolphinscheduler_functions_have_its_meaning() {
    let cases = [
        ("this_day(yyyy-MM-dd)", "2022-08-26"),
        ("last_day(yyyy-MM-dd)", "2022-08-25"),
        ("year_week(yyyy-MM-dd)", "2022-34"),
        ("year_week(yyyy-MM-dd,5)", "2022-35"),
        ("month_first_day(yyyy-MM-dd,-1)", "2022-07-01"),
        ("month_last_day(yyyy-MM-dd,-1)", "2022-07-31"),
        ("week_first_day(yyyy-MM-dd,-1)", "2022-08-15"),
        ("week_last_day(yyyy-MM-dd,-1)", "2022-08-21"),
        ("year_week(yyyyMMdd)", "202234"),
        ("month_last_day(yyyyMMdd,-6)", "20220228"),
        ("month_first_day(yyyyMMdd-26)", "20220701"),
        ("month_begin(yyyyMMdd, -1)", "20220731"),
        ("month_end(yyyyMMdd,1)", "20220901"),
        ("week_begin(yyyyMMddHH,1)", "2022082302"),
        ("week_end(yyyyMMdd,0)", "20220828"),
    ];
    for (call, value) in cases {
        let script = script("${p}", &[("p", &format!("$[{call}]"))]).unwrap();
        assert_eq!(render_at(&script, "2022-08-26T02:30:00", "2022-08-25"), [value], "{call}");
    }
}

/// New York skipped 02:00 to 03:00 on 9 March 2025, and repeated 01:00 to 02:00 on 2 November.
#[test]
fn hours_follow_real_time_and_days_the_wall_clock() {
    let cases = [
        ("-1/24", "2025-03-09T03:10:00-04:00", "03090110"),
        ("-15/24/60", "2025-03-09T03:10:00-04:00", "03090155"),
        ("+1/24", "2025-03-09T01:10:00-05:00", "03090310"),
        ("-1/24", "2025-11-02T01:10:00-04:00", "11020010"),
        ("-1/24", "2025-11-02T01:10:00-05:00", "11020110"),
        ("-1", "2025-03-10T00:10:00-04:00", "03090010"),
        ("-24/24", "2025-03-10T00:10:00-04:00", "03082310"),
        ("-1-1/24", "2025-03-10T03:10:00-04:00", "03090110"),
        ("-1-1/24", "2025-03-10T02:10:00-04:00", "03090110"),
    ];
    for (offset, slot, value) in cases {
        let script = script("${p}", &[("p", &format!("$[MMddHHmm{offset}]"))]).unwrap();
        let slot = chrono::DateTime::parse_from_rfc3339(slot).unwrap();
        let scheduled = slot.with_timezone(&chrono_tz::America::New_York);
        let moment = crate::sql::Moment { scheduled, ..Default::default() };
        assert_eq!(script.render(moment)[0].sql, value, "{offset} from {slot}");
    }
}
