//! The hops of a chain that runs again and again beside other work.

use std::cell::Cell;
use std::time::Instant;

use anyhow::Result;
use chrono::{Days, NaiveDate};

use crate::figures::{Figures, ms, percentile};
use crate::installation::{Installation, TENANTS, date, tenant};

const LENGTH: usize = 200;
const PUBLISHED: usize = 2000;
const BACKFILLED_DAYS: u64 = 30;

fn link(number: usize) -> String {
    format!("probe/chain/t{number}")
}

pub async fn run(installation: &Installation, figures: &mut Figures) -> Result<()> {
    installation.add_tenant("probe").await?;
    let chain = (0..LENGTH).map(|n| (link(n), Vec::from_iter(n.checked_sub(1).map(link))));
    installation.write_project(&Vec::from_iter(chain), "manual")?;
    installation.daemon.run("apply probe/chain --yes").await?;

    let below = |n: usize| {
        (0..3)
            .map(move |nth| installation.tasks[(n * 3 + nth) % installation.tasks.len()].0.clone())
    };
    let more = (0..PUBLISHED).map(|n| (format!("probe/more/t{n}"), below(n).collect()));
    installation.write_project(&Vec::from_iter(more), "{every: day, at: '02:00'}")?;

    let (last, to) = (tenant(TENANTS - 1), date(0) - Days::new(1));
    let from = to - Days::new(BACKFILLED_DAYS - 1);
    let backfill = format!("backfill {last}/dw/table_* --from {from} --to {to} --yes --wait");
    let mut bizdates = NaiveDate::default().iter_days();
    for (name, command) in [
        ("a publish of 2,000 tasks", "apply probe/more --yes"),
        ("a backfill of one tenant for 30 days", &backfill),
        ("a forecast", &format!("forecast {last}/* --date {}", date(0))),
    ] {
        let (hops, took) = beside(installation, command, &mut bizdates).await?;
        figures.add(format!("Time of {name}, s"), took);
        figures.add(format!("Hop p99 during {name}, ms"), percentile(&hops, 99));
        figures.add(format!("Longest hop during {name}, ms"), percentile(&hops, 100));
    }
    Ok(())
}

/// The hops that overlap a command, and the seconds that it took.
async fn beside(
    installation: &Installation,
    command: &str,
    bizdates: &mut impl Iterator<Item = NaiveDate>,
) -> Result<(Vec<f64>, f64)> {
    let (ended, mut ran) = (Cell::new(None), Vec::new());
    let chains = async {
        for bizdate in bizdates.take_while(|_| ended.get().is_none()) {
            installation
                .daemon
                .run(&format!("backfill probe/chain/* --date {bizdate} --yes --wait"))
                .await?;
            ran.push(bizdate.format("%Y%m%d").to_string());
        }
        anyhow::Ok(())
    };
    let work = async {
        installation.engine.wait_for(1).await?;
        let began = Instant::now();
        installation.daemon.run(command).await?;
        ended.set(Some(Instant::now()));
        anyhow::Ok(began..Instant::now())
    };
    let ((), during) = tokio::try_join!(chains, work)?;
    let (runs, mut hops) = (installation.engine.take()?, Vec::new());
    for (bizdate, number) in ran.iter().flat_map(|bizdate| (1..LENGTH).map(move |n| (bizdate, n))) {
        let from = runs.of(&link(number - 1), bizdate)?.finished;
        let to = runs.of(&link(number), bizdate)?.arrived;
        hops.extend((during.start < to && from < during.end).then(|| ms(to - from)));
    }
    Ok((hops, (during.end - during.start).as_secs_f64()))
}
