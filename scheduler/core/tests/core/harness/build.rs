//! Times, schedules and tasks from short strings.

use chrono::{NaiveDate, NaiveTime, Weekday};
use chrono_tz::Tz;
use rota_core::{
    CrossCycle, Edge, Matching, Publication, Retry, Schedule, SourceName, TaskKind, TaskName,
    TaskSpec, Time, When,
};

/// Reads `03-01`, or a date with its year.
pub fn date(text: &str) -> NaiveDate {
    text.parse().or_else(|_| format!("2027-{text}").parse()).expect(text)
}

pub fn clock(text: &str) -> NaiveTime {
    text.parse().expect(text)
}

/// Reads `03-01 02:00`, in UTC.
pub fn time(text: &str) -> Time {
    let (day, at) = text.split_once(' ').expect(text);
    date(day).and_time(clock(at)).and_utc()
}

pub fn show(time: Time) -> String {
    time.format("%m-%d %H:%M").to_string()
}

pub fn bizdates(from: &str, to: &str) -> When {
    When::Dates(date(from), date(to))
}

pub fn name(short: &str) -> TaskName {
    short.parse().or_else(|_| format!("shop/dw/{short}").parse()).expect(short)
}

pub fn source(short: &str) -> SourceName {
    format!("shop/{short}").parse().expect(short)
}

pub fn schedule(text: &str) -> Schedule {
    let number = |text: &str| text.parse::<u32>().expect(text);
    let built = match *text.split(' ').collect::<Vec<_>>() {
        ["manual"] => Ok(Schedule::manual()),
        ["daily", at] => Ok(Schedule::daily(clock(at))),
        ["hourly", minute] => Schedule::interval(60, number(&minute[1..]), None),
        ["every", count, "hours"] => Schedule::interval(number(count) * 60, 0, None),
        ["every", count, "minutes"] => Schedule::interval(number(count), 0, None),
        ["monthly", days, at] => {
            Schedule::monthly(&days.split('+').map(number).collect::<Vec<_>>(), clock(at))
        }
        ["cron", ..] => Schedule::cron(&text[5..]),
        [days, at] => {
            let days: Vec<Weekday> = days.split('+').map(|day| day.parse().expect(day)).collect();
            Schedule::weekly(&days, clock(at))
        }
        _ => panic!("{text:?} is not a schedule"),
    };
    built.expect(text)
}

/// Returns an SQL task in UTC, on the source `main`.
pub fn task(short: &str, when: &str) -> TaskSpec {
    TaskSpec { source: Some(source("main")), ..TaskSpec::new(name(short), Tz::UTC, schedule(when)) }
}

pub fn publication(tasks: &[TaskSpec]) -> Publication {
    Publication { tasks: tasks.to_vec(), ..Publication::default() }
}

pub fn adoption(tasks: &[TaskSpec]) -> Publication {
    Publication { adopt: true, ..publication(tasks) }
}

pub fn removal(tasks: &[&str]) -> Publication {
    Publication { remove: tasks.iter().copied().map(name).collect(), ..Publication::default() }
}

pub trait Settings: Sized {
    fn with(self, change: impl FnOnce(&mut TaskSpec)) -> TaskSpec;

    /// Takes the upstream's name, and then any of `last`, `past`, `window=7d` and `back=1`.
    fn on(self, edge: &str) -> TaskSpec {
        let mut words = edge.split_whitespace();
        let upstream = name(words.next().expect(edge));
        let mut edge = Edge { upstream, matching: Matching::All, back: 0 };
        for word in words {
            match word.split_once('=').unwrap_or((word, "")) {
                ("last", _) => edge.matching = Matching::Last,
                ("past", _) => edge.matching = Matching::Past,
                ("window", period) => edge.matching = Matching::Window(period.parse().unwrap()),
                ("back", count) => edge.back = count.parse().unwrap(),
                _ => panic!("{word:?} is not a setting of an edge"),
            }
        }
        self.with(|spec| spec.edges.push(edge))
    }

    fn mode(self, mode: CrossCycle) -> TaskSpec {
        self.with(|spec| spec.cross_cycle = mode)
    }

    fn zone(self, zone: &str) -> TaskSpec {
        self.with(|spec| spec.zone = zone.parse().expect(zone))
    }

    fn start(self, bizdate: &str) -> TaskSpec {
        self.with(|spec| spec.start = Some(date(bizdate)))
    }

    fn end(self, bizdate: &str) -> TaskSpec {
        self.with(|spec| spec.end = Some(date(bizdate)))
    }

    fn priority(self, priority: u8) -> TaskSpec {
        self.with(|spec| spec.priority = priority)
    }

    fn source(self, short: &str) -> TaskSpec {
        self.with(|spec| spec.source = Some(source(short)))
    }

    fn without_sql(self) -> TaskSpec {
        self.with(|spec| spec.source = None)
    }

    fn retry(self, times: u16, minutes: u32) -> TaskSpec {
        self.with(|spec| spec.retry = Retry { times, interval_secs: minutes * 60, backoff: 1.0 })
    }

    fn timeout(self, minutes: u32) -> TaskSpec {
        self.with(|spec| spec.timeout_secs = Some(minutes * 60))
    }

    fn idempotent(self) -> TaskSpec {
        self.with(|spec| spec.idempotent = true)
    }

    fn external(self) -> TaskSpec {
        self.without_sql().with(|spec| spec.kind = TaskKind::External)
    }

    fn ready(self, every_minutes: u32) -> TaskSpec {
        self.with(|spec| spec.kind = TaskKind::Ready { every_secs: every_minutes * 60 })
    }
}

impl Settings for TaskSpec {
    fn with(mut self, change: impl FnOnce(&mut TaskSpec)) -> TaskSpec {
        change(&mut self);
        self
    }
}
