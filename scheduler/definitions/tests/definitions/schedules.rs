use chrono::NaiveTime;
use chrono::Weekday::{Mon, Sun, Thu};
use rota_core::Schedule;

use crate::{Dir, assert_each_refused};

fn at(hour: u32, minute: u32) -> NaiveTime {
    NaiveTime::from_hms_opt(hour, minute, 0).unwrap()
}

#[test]
fn every_form_in_every_spelling() {
    let interval = |minutes, offset| Schedule::interval(minutes, offset, None).unwrap();
    let cases: [(&[&str], Schedule); 13] = [
        (&["manual", "Manual"], Schedule::manual()),
        (&["{every: day}", "daily", "{every: 24 hours}", "'@daily'"], Schedule::daily(at(0, 0))),
        (
            &[
                "{every: day, at: '02:00'}",
                "{every: 1 day, at: 2:00}",
                "{every: Daily, at: \"02:00:00\"}",
                "{every: 1d, at: 02:00}",
                "0 2 * * *",
                "00 00 02 * * ?",
            ],
            Schedule::daily(at(2, 0)),
        ),
        (
            &[
                "{every: week, days: mon}",
                "{every: weekly, days: [Monday]}",
                "{every: 1 week, days: MON}",
            ],
            Schedule::weekly(&[Mon], at(0, 0)).unwrap(),
        ),
        (
            &["{every: week, days: [Mon, thursday, sun], at: 23:59}"],
            Schedule::weekly(&[Mon, Thu, Sun], at(23, 59)).unwrap(),
        ),
        (
            &[
                "{every: month, days: [1, 31, last], at: 6:30}",
                "{every: monthly, days: [01, Last], at: 6:30}",
            ],
            Schedule::monthly(&[1, 31], at(6, 30)).unwrap(),
        ),
        (&["{every: hour}", "hourly", "{every: 1 hour}", "{every: 60m}"], interval(60, 0)),
        (&["{every: hour, minute: 5}", "{every: 1h, minute: 05}"], interval(60, 5)),
        (&["{every: 6 hours}", "{every: 6h}", "{every: 6 Hours}"], interval(360, 0)),
        (&["{every: minute}", "{every: 1 minute}"], interval(1, 0)),
        (
            &["{every: 15 minutes, between: [8:00, '20:00']}"],
            Schedule::interval(15, 0, Some((at(8, 0), at(20, 0)))).unwrap(),
        ),
        (&["0 0 2 ? 1 2", "{cron: 0 0 2 ? JAN MON *}"], Schedule::cron("0 2 * 1 1").unwrap()),
        (&["{cron: '30 2 * * 1-5'}"], Schedule::cron("30 2 * * 1-5").unwrap()),
    ];
    for (spellings, expected) in cases {
        for spelling in spellings {
            let task = Dir::with_task(&format!("\n    schedule: {spelling}")).only_task();
            assert_eq!(task.spec.schedule, expected, "{spelling}");
        }
    }
}

#[test]
fn wrong_schedules_name_the_key() {
    let cases = [
        ("{every: day, at: '24:00'}", ".at", "\"23:59\""),
        ("{every: day, at: '02:00:30'}", ".at", "whole minutes"),
        ("{every: day, at: 2}", ".at", "but found 2"),
        ("{every: day, at: '2:5'}", ".at", "a time"),
        ("{every: day, days: [mon]}", ".days", "does not go with"),
        ("{every: hour, at: '00:10'}", ".at", "minute and between"),
        ("{every: week}", ".days", "`days: [mon, thu]`"),
        ("{every: week, days: []}", ".days", "names no day"),
        ("{every: week, days: [mon, 1]}", ".days.1", "a weekday"),
        ("{every: week, day: mon}", ".day", "did you mean `days`?"),
        ("{every: month, days: 32}", ".days", "1 to 31"),
        ("{every: 2 days}", ".every", "up to a day"),
        ("{every: 1M}", ".every", "up to a day"),
        ("{every: 90s}", ".every", "whole minutes"),
        ("{every: 0m}", ".every", "whole minutes"),
        ("{every: 15 minutes, minute: 15}", ".minute", "0 to 14"),
        ("{every: hour, between: '08:00'}", ".between", "two times"),
        ("{every: hour, between: ['08:10', '08:20']}", "", "never has a slot"),
        ("{at: '02:00'}", ".every", "is missing"),
        ("{every: day, cron: '0 0 * * *'}", ".cron", "remove one"),
        ("{cron: '0 2 * *'}", ".cron", "five fields"),
        ("{cron: '5 0 2 * * ?'}", ".cron", "write `0 0 2 * * ?`"),
        ("{cron: '0 0 * * *', at: '02:00'}", ".at", "no other key"),
        ("weekly", "", "`manual`"),
    ];
    for (schedule, key, part) in cases {
        assert_each_refused(&[(
            &format!("{{schedule: {schedule}}}"),
            &format!("schedule{key}"),
            part,
        )]);
    }
}
