//! The console: over HTTP, and in Chromium.

mod actions;
mod authoring;
mod browser;
mod exploring;
mod language;
mod large;
mod live;
mod markup;
mod night;
mod pages;
mod sessions;
mod setup;
mod tables;
mod views;

use serde_json::Value;

use crate::support::{DAY, Daemon, Reply};

/// With these tasks in `shop/sales`, backfilled for `DAY`.
fn with_tasks(tasks: &Value) -> Daemon {
    let daemon = Daemon::with_tenant("shop");
    let api = daemon.api();
    api.publish("shop/sales", tasks);
    api.settle(api.act("backfill", "shop/sales/*", DAY));
    daemon
}

fn page_of(task: &str) -> String {
    format!("/instances/shop/sales/{task}/2025-03-11T00:00Z")
}

/// The markup of the card with this id.
#[track_caller]
fn card<'a>(page: &'a Reply, id: &str) -> &'a str {
    let found = page.text.split_once(&format!("<section id=\"{id}\""));
    let (_, rest) = found.unwrap_or_else(|| panic!("no card {id} in {}", page.text));
    rest.split("</section>").next().unwrap()
}

/// The short names of the tasks in rows that lead to instances.
fn rows(markup: &str) -> Vec<&str> {
    let links = markup.split("data-id=\"/instances/").skip(1);
    links.map(|link| link.split('/').nth(2).unwrap()).collect()
}
