//! Checking and publishing scripts whose edges all come from their SQL.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};

use crate::daemon::Daemon;
use crate::figures::{Figures, ms, percentile};
use crate::installation::{LAYERS, TENANTS, tenant, time};

const CHECKED: usize = 1000;
const UPSTREAMS: usize = 3;
const SINGLE_PUBLICATIONS: usize = 9;

/// From the table that is written and those that are read.
type Script = fn(usize, [usize; UPSTREAMS]) -> String;

pub async fn run(rota: &Path, tasks: usize, figures: &mut Figures) -> Result<()> {
    let daemon = Daemon::new(rota)?;
    let bytes = write_project(&daemon, "checked", CHECKED, long)?;
    figures.add("A long script, bytes", (bytes / CHECKED) as f64);
    let began = Instant::now();
    daemon.run("check checked").await?;
    figures.add("Check 1,000 long scripts, s", began.elapsed().as_secs_f64());
    publish(rota, tasks, ("short", short), figures).await?;
    publish(rota, tasks, ("long", long), figures).await
}

async fn publish(
    rota: &Path,
    tasks: usize,
    (size, script): (&str, Script),
    figures: &mut Figures,
) -> Result<()> {
    let (mut daemon, each) = (Daemon::new(rota)?, tasks / TENANTS);
    daemon.start(time(0, 12)).await?;
    for name in (0..TENANTS).map(tenant) {
        daemon.run(&format!("tenant add {name}")).await?;
        // Nothing connects to it, since nothing falls due.
        daemon
            .run(&format!(
                "source add {name}/hive --engine hive --url http://127.0.0.1:9/cliservice"
            ))
            .await?;
        write_project(&daemon, &name, each, script)?;
    }
    let (began, mut last) = (Instant::now(), String::new());
    for name in (0..TENANTS).map(tenant) {
        last = daemon.run(&format!("apply {name} --adopt --yes --json")).await?;
    }
    figures.add(format!("Publish {size} scripts, s"), began.elapsed().as_secs_f64());
    figures.add(format!("Peak memory with {size} scripts, MB"), daemon.peak_mb()?);
    let edges = count_edges(&serde_json::from_str(&last)?);
    ensure!(edges == (each - each / LAYERS) * UPSTREAMS, "a tenant has {edges} derived edges");

    let mut times = Vec::new();
    for number in each..each + SINGLE_PUBLICATIONS {
        let path = format!("/tenants/{}/projects/dw/tasks/load_{number}", tenant(TENANTS - 1));
        let body = json!({ "sql": script(number, [each - 1, each - 2, each - 3]) });
        let began = Instant::now();
        let plan = daemon.api(Method::PUT, &path, Some(body)).await?;
        times.push(ms(began.elapsed()));
        ensure!(plan["published"] == true && count_edges(&plan) == UPSTREAMS, "{plan}");
    }
    figures.add(format!("Publish one of the {size} scripts, ms"), percentile(&times, 50));
    let restart = daemon.start(time(0, 13)).await?;
    figures.add(format!("Restart with {size} scripts, s"), restart.as_secs_f64());
    Ok(())
}

fn count_edges(plan: &Value) -> usize {
    plan["edges"].as_array().map_or(0, Vec::len)
}

/// Ten layers, with a file for each script. Returns the size of the scripts.
fn write_project(daemon: &Daemon, tenant: &str, tasks: usize, script: Script) -> Result<usize> {
    let (folder, width) = (daemon.folder.path().join(tenant), tasks / LAYERS);
    fs::create_dir_all(folder.join("sql"))?;
    let mut text = format!(
        "tenant: {tenant}\nproject: dw\nparams: {{week_ago: '${{yyyymmdd-6}}'}}\n\
         defaults: {{source: hive, schedule: daily, derive_edges: true, retry: {{times: 2, interval: 5m}}}}\ntasks:\n"
    );
    let (mut random, mut bytes) = (fastrand::Rng::with_seed(1), 0);
    for number in 0..tasks {
        // The first layer reads tables that no task writes.
        let above = (number / width).checked_sub(1).map_or(2 * tasks, |layer| layer * width);
        let picks = random.choose_multiple(above..above + width, UPSTREAMS);
        let sql = script(number, [picks[0], picks[1], picks[2]]);
        bytes += sql.len();
        fs::write(folder.join(format!("sql/load_{number}.sql")), sql)?;
        writeln!(text, "  load_{number}: {{file: sql/load_{number}.sql}}")?;
    }
    fs::write(folder.join("rota.yaml"), text)?;
    Ok(bytes)
}

fn short(number: usize, [a, b, c]: [usize; UPSTREAMS]) -> String {
    format!(
        "insert overwrite table dw.t_{number} partition (ds = '${{bizdate}}')
select a.id, b.amount, c.name from dw.t_{a} a join dw.t_{b} b on a.id = b.id join dw.t_{c} c on a.id = c.id
where a.ds = '${{bizdate}}' and b.ds between '${{week_ago}}' and '${{bizdate}}' and c.ds = '${{bizdate}}'"
    )
}

/// Settings, a scratch table, and a load with subqueries, joins and 30 columns.
fn long(number: usize, [a, b, c]: [usize; UPSTREAMS]) -> String {
    let columns = |each: fn(usize) -> String| (0..10).map(each).collect::<Vec<_>>().join(",\n");
    let sums = columns(|n| {
        format!(
            "    sum(case when status = '{n}' then nvl(amount_{n}, 0) else 0 end) as amount_{n}"
        )
    });
    let amounts =
        columns(|n| format!("  cast(nvl(w.amount_{n}, 0) as decimal(16, 2)) as week_amount_{n}"));
    let facts = columns(|n| format!("  o.attribute_{n}"));
    let names = columns(|n| format!("  d.category_{n}_name"));
    format!(
        "-- Orders with their week's amounts and their categories.
set hive.exec.dynamic.partition.mode = nonstrict;
set mapreduce.job.queuename = etl;

drop table if exists tmp.week_{number}_${{bizdate}};
create table tmp.week_{number}_${{bizdate}} stored as orc as
  select id,
{sums}
  from dw.t_{b}
  where ds between '${{week_ago}}' and '${{bizdate}}'
  group by id;

with latest as (
  select * from (
    select *, row_number() over (partition by id order by updated_at desc) as position
    from dw.t_{a}
    where ds = '${{bizdate}}' and kind in ('insert', 'update')
  ) ranked
  where position = 1
)
insert overwrite table dw.t_{number} partition (ds = '${{bizdate}}')
select o.id,
{facts},
{amounts},
{names}
from latest o
left join tmp.week_{number}_${{bizdate}} w on o.id = w.id
left join (select * from dw.t_{c} where ds = '${{bizdate}}') d on o.category_id = d.id;

drop table tmp.week_{number}_${{bizdate}};
"
    )
}
