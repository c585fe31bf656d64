use rota_core::{Calendar, Grain, Schedule, ScheduleError};

use crate::harness::*;

/// Returns the slots of these local dates, as the zone's clock shows them.
fn local(schedule: Schedule, zone: &str, from: &str, to: &str, format: &str) -> Vec<String> {
    let calendar = Calendar::new(schedule, zone.parse().unwrap());
    let bizdate = |day| date(day).pred_opt().unwrap();
    let slots = calendar.on_bizdates(bizdate(from), bizdate(to)).map(|span| calendar.slots(span));
    slots
        .into_iter()
        .flatten()
        .map(|slot| calendar.local(slot).format(format).to_string())
        .collect()
}

fn days(text: &str, from: &str, to: &str) -> String {
    local(schedule(text), "UTC", from, to, "%m-%d").join(" ")
}

fn times(schedule: Schedule) -> String {
    local(schedule, "Asia/Kolkata", "03-03", "03-03", "%H:%M").join(" ")
}

fn on_day(zone: &str, text: &str, day: &str) -> Vec<String> {
    local(schedule(text), zone, day, day, "%+")
}

#[test]
fn days_of_the_week_and_month() {
    assert_eq!(days("daily 02:00", "02-27", "03-01"), "02-27 02-28 03-01");
    assert_eq!(days("mon+thu 02:00", "03-01", "03-10"), "03-01 03-04 03-08");
    assert_eq!(days("monthly 1+31 02:00", "02-01", "04-30"), "02-01 02-28 03-01 03-31 04-01 04-30");
    assert_eq!(days("monthly 29+30+31 02:00", "02-01", "02-28"), "02-28");
    assert_eq!(days("monthly 30 02:00", "2028-02-01", "2028-03-31"), "02-29 03-30");
    assert_eq!(days("monthly 28 02:00", "2028-02-01", "2028-02-29"), "02-28");
}

#[test]
fn intervals_count_from_local_midnight() {
    assert_eq!(times(schedule("every 6 hours")), "00:00 06:00 12:00 18:00");
    assert_eq!(times(schedule("every 7 hours")), "00:00 07:00 14:00 21:00");
    assert_eq!(times(Schedule::interval(480, 10, None).unwrap()), "00:10 08:10 16:10");
    assert_eq!(times(Schedule::manual()), "00:00");
}

#[test]
fn between_narrows_an_interval_and_includes_both_ends() {
    let between = |every, from, to| {
        times(Schedule::interval(every, 0, Some((clock(from), clock(to)))).unwrap())
    };
    assert_eq!(between(15, "08:00", "08:45"), "08:00 08:15 08:30 08:45");
    assert_eq!(between(360, "08:00", "20:00"), "12:00 18:00");
    assert_eq!(between(60, "22:00", "01:00"), "00:00 01:00 22:00 23:00");
}

#[test]
fn cron_has_its_unix_meaning() {
    for (fields, expected) in [
        ("* * 1-5", "03-01 03-02 03-03 03-04 03-05 03-08 03-09"),
        ("* * 0", "03-07"),
        ("* * 7", "03-07"),
        ("* * SUN", "03-07"),
        ("* * 5-7", "03-05 03-06 03-07"),
        ("* * sat-sun", "03-06 03-07"),
        ("* * sun-tue", "03-01 03-02 03-07 03-08 03-09"),
        ("* * monday,Thu", "03-01 03-04 03-08"),
        ("* * */3", "03-03 03-06 03-07"),
        // Two restricted day fields are ORed; one that starts with `*` is not restricted.
        ("3 * 1", "03-01 03-03 03-08"),
        ("*/2 * 1", "03-01"),
        ("*/4 * *", "03-01 03-05 03-09"),
        ("2-8/3 mar *", "03-02 03-05 03-08"),
        ("3 4 1", ""),
    ] {
        assert_eq!(days(&format!("cron 30 2 {fields}"), "03-01", "03-09"), expected, "{fields}");
    }
    assert_eq!(days("cron 0 0 31 * *", "02-01", "04-30"), "03-31");
    assert_eq!(days("cron 0 0 29 2 *", "01-01", "2031-12-31"), "02-29");
    assert_eq!(times(schedule("cron 40,5 20,8-9 * * *")), "08:05 08:40 09:05 09:40 20:05 20:40");
    assert_eq!(schedule("cron @weekly"), schedule("sun 00:00"));
}

#[test]
fn impossible_schedules_are_refused() {
    assert_eq!(Schedule::cron("0 2 * *"), Err(ScheduleError::CronFields(4)));
    assert_eq!(Schedule::cron("0 0 30 2 *"), Err(ScheduleError::NoSlots));
    for bad in [
        "60 * * * *",
        "* 24 * * *",
        "* * 0 * *",
        "* * 32 * *",
        "* * * 13 *",
        "* * * * 8",
        "*/0 * * * *",
        "5-1 * * * *",
        "0 0 * * 周一",
        "1,,2 * * * *",
        "99999999999 * * * *",
    ] {
        assert!(matches!(Schedule::cron(bad), Err(ScheduleError::CronField { .. })), "{bad}");
    }
    let noon = clock("12:00");
    assert_eq!(Schedule::weekly(&[], noon), Err(ScheduleError::NoSlots));
    assert_eq!(Schedule::monthly(&[32], noon), Err(ScheduleError::MonthDay(32)));
    assert_eq!(Schedule::interval(0, 0, None), Err(ScheduleError::Interval));
    assert_eq!(Schedule::interval(15, 15, None), Err(ScheduleError::Offset(14)));
    assert_eq!(Schedule::interval(420, 0, Some((noon, noon))), Err(ScheduleError::NoSlots));
}

#[test]
fn grain_follows_the_slots_and_not_the_form() {
    for (text, grain) in [
        ("monthly 1 02:00", Grain::Day),
        ("every 24 hours", Grain::Day),
        ("cron 0 2,14 * * *", Grain::Hour),
        ("every 90 minutes", Grain::Hour),
        ("every 45 minutes", Grain::Minute),
        ("cron 0,30 2 1 * *", Grain::Minute),
    ] {
        assert_eq!(schedule(text).grain(), grain, "{text}");
    }
}

#[test]
fn the_business_date_is_the_local_date_minus_one() {
    for text in ["hourly :00", "daily 01:00", "mon 01:00", "monthly 1 01:00"] {
        let calendar = Calendar::new(schedule(text), "Asia/Shanghai".parse().unwrap());
        assert_eq!(calendar.slot_at(time("02-28 17:00")).unwrap().bizdate(), date("02-28"));
    }
}

#[test]
fn at_day_grain_a_clock_change_neither_drops_nor_repeats_a_run() {
    for (zone, text, day, expected) in [
        ("America/New_York", "daily 02:30", "03-14", "2027-03-14T03:00:00-04:00"),
        ("America/New_York", "cron 30 2 * * *", "03-14", "2027-03-14T03:00:00-04:00"),
        ("America/New_York", "daily 01:30", "11-07", "2027-11-07T01:30:00-04:00"),
        ("America/Santiago", "daily 00:00", "09-05", "2027-09-05T01:00:00-03:00"),
        ("Australia/Lord_Howe", "daily 02:10", "10-03", "2027-10-03T02:30:00+11:00"),
        // The gap ends at midnight, and the slot keeps its date.
        ("America/Nuuk", "daily 23:30", "03-27", "2027-03-28T00:00:00-01:00"),
    ] {
        assert_eq!(on_day(zone, text, day), [expected]);
    }
}

#[test]
fn at_finer_grains_the_real_clock_rules() {
    assert_eq!(on_day("America/New_York", "hourly :30", "03-14").len(), 23);
    let long_day = on_day("America/New_York", "hourly :30", "11-07");
    assert_eq!(long_day.len(), 25);
    assert_eq!(long_day[1..3], ["2027-11-07T01:30:00-04:00", "2027-11-07T01:30:00-05:00"]);
    assert_eq!(on_day("America/New_York", "every 15 minutes", "11-07").len(), 100);
    assert_eq!(on_day("America/Santiago", "every 6 hours", "09-05").len(), 3);
}

/// In 2025, 1 February and 1 March are Saturdays, and 31 August is a Sunday.
#[test]
fn quartz_lines_fall_on_their_days() {
    let cases = [
        ("? * 2", 3, "3 10 17 24 31"),
        ("? 3 1", 3, "2 9 16 23 30"),
        ("? * L", 3, "1 8 15 22 29"),
        ("? * fri-SUN", 2, "1 2 7 8 9 14 15 16 21 22 23 28"),
        ("* * Mon", 2, "3 10 17 24"),
        ("? * 6L", 3, "28"),
        ("? * 6#3", 3, "21"),
        ("? * MON#5", 3, "31"),
        ("? * MON#5", 2, ""),
        ("L * ?", 2, "28"),
        ("L-2 * ? *", 2, "26"),
        ("30,L * ?", 3, "30 31"),
        ("LW * ?", 8, "29"),
        ("LW * ?", 5, "30"),
        ("L-1W * ?", 3, "31"),
        ("1W * ?", 3, "3"),
        ("15W * ?", 3, "14"),
        ("16W * ?", 3, "17"),
        ("31W * ?", 4, ""),
        ("01/10 * ?", 3, "1 11 21 31"),
        ("30-2 NOV-MAR ?", 3, "1 2 30 31"),
        ("30-2 NOV-MAR ?", 4, ""),
    ];
    for (fields, month, expected) in cases {
        use chrono::Datelike;
        let schedule = Schedule::cron(&format!("00 00 02 {fields}")).expect(fields);
        let stored = serde_json::to_value(&schedule).unwrap();
        let calendar = Calendar::new(serde_json::from_value(stored).unwrap(), chrono_tz::UTC);
        let first = calendar.first_from(chrono::NaiveDate::from_ymd_opt(2025, month, 1).unwrap());
        let days: Vec<String> =
            std::iter::successors(Some(first), |&slot| Some(calendar.next(slot)))
                .map(|slot| slot.time())
                .take_while(|time| (time.year(), time.month()) == (2025, month))
                .map(|time| time.day().to_string())
                .collect();
        assert_eq!(days.join(" "), expected, "{fields}");
    }
}

#[test]
fn a_quartz_line_equals_the_other_forms_of_its_schedule() {
    let cases = [
        ("0 0/15 * * * ?", "*/15 * * * *"),
        ("00 5/20 22-1 * * ? *", "5,25,45 0,1,22,23 * * *"),
        ("0 30 2 ? * 2-6", "30 2 * * 1-5"),
        ("0 0 2 * * *", "0 2 * * *"),
    ];
    for (quartz, unix) in cases {
        assert_eq!(Schedule::cron(quartz).unwrap(), Schedule::cron(unix).unwrap());
    }
    assert_eq!(Schedule::cron("0 0 2 1,L * ?"), Schedule::monthly(&[1, 31], clock("02:00")));
    let stored = serde_json::to_value(Schedule::cron("0 0 2 ? * 2").unwrap()).unwrap();
    assert_eq!(stored["days"].as_object().unwrap().len(), 5, "the stored form has grown");
}

#[test]
fn a_doubtful_quartz_line_is_refused_with_its_replacement() {
    let cases = [
        ("30 0 2 * * ?", "write `0 0 2 * * ?`"),
        ("0 2 * * ?", "write `0 0 2 * * ?`"),
        ("0 2 L * *", "write `0 0 2 L * *`"),
        ("0 2 ? * MON", "write `0 0 2 ? * MON`"),
        ("0 2 ? * 2", "`0 0 2 ? * MON` for Quartz's numbering"),
        ("0 0 2 * * 2", "`0 0 2 ? * TUE` for that of Unix and Spring"),
        ("0 2 * * 1#2", "`0 0 2 ? * MON#2` for that of Unix"),
        ("0 0 2 1 * MON", "not both"),
        ("0 0 2 * * ? 2026-2027", "`start: 2025-12-31` and `end: 2027-12-30`"),
        ("0 0 2 ? * 0", "1 (Sunday) to 7"),
        ("0 0 2 ? * 2#6", "day of week"),
        ("0 0 2 1,15W * ?", "day of month"),
        ("0 0 2 ? * MON/2", "day of week"),
        ("0 2 * * ? *", "month in a Quartz line"),
        ("0 0 2 30 2 ?", "never has a slot"),
    ];
    for (line, advice) in cases {
        let message = Schedule::cron(line).expect_err(line).to_string();
        assert!(message.contains(advice), "{line}: {message}");
    }
}
