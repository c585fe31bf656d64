//! What an installation costs on an ordinary day.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use chrono::TimeDelta;
use reqwest::Method;
use serde_json::json;

use crate::figures::{Figures, ms, percentile};
use crate::hops;
use crate::installation::{Installation, TENANTS, date, task, tenant, time};

const IDLE: Duration = Duration::from_secs(10);
const SINGLE_PUBLICATIONS: usize = 9;

pub async fn run(mut installation: Installation, figures: &mut Figures) -> Result<()> {
    figures.add("Publish, s", installation.publishing.as_secs_f64());
    figures.add("Peak memory while publishing, MB", installation.daemon.peak_mb()?);

    let midnight = time(1, 0);
    let restart = installation.daemon.start(midnight - IDLE - TimeDelta::seconds(12)).await?;
    figures.add("Restart, s", restart.as_secs_f64());
    let (began, before) = (Instant::now(), installation.daemon.cpu_secs()?);
    tokio::time::sleep(IDLE).await;
    let busy = (installation.daemon.cpu_secs()? - before) / began.elapsed().as_secs_f64();
    figures.add("Idle, % of a core", busy * 100.0);

    // The answer comes once the turn that has seen the new day is stored.
    let began = installation.daemon.wait_until(midnight).await?;
    let last = task(TENANTS - 1, installation.per_tenant() - 1);
    let new_day = format!("/instances?task={last}&from={0}&to={0}", date(1));
    while installation.daemon.get(&new_day).await?["items"] == json!([]) {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    figures.add("Materialize a day, s", began.elapsed().as_secs_f64());
    figures.add("Peak memory through restart and midnight, MB", installation.daemon.peak_mb()?);

    figures.add("Publish one task, ms", publish_singly(&installation).await?);
    hops::run(&installation, figures).await?;
    figures.add("Peak memory after that other work, MB", installation.daemon.peak_mb()?);
    Ok(())
}

/// In the last tenant and below its last layer, where a task has the most above it.
async fn publish_singly(installation: &Installation) -> Result<f64> {
    let (last, mut times) = (TENANTS - 1, Vec::new());
    let upstreams = [1, 2, 3].map(|nth| task(last, installation.per_tenant() - nth));
    for number in 0..SINGLE_PUBLICATIONS {
        let path = format!("/tenants/{}/projects/dw/tasks/extra_{number}", tenant(last));
        let body =
            json!({ "sql": format!("select {number}, '${{bizdate}}'"), "depends_on": upstreams });
        let began = Instant::now();
        let plan = installation.daemon.api(Method::PUT, &path, Some(body)).await?;
        times.push(ms(began.elapsed()));
        ensure!(plan["published"] == true, "{plan}");
    }
    Ok(percentile(&times, 50))
}
