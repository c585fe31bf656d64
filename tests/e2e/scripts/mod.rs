//! What Rota learns from users' SQL: retries, turns, edges and environments.

mod edges;
mod environments;
mod retries;
mod staging;
mod upgrade;
mod warehouse;

use crate::support::{Daemon, Output, assert_has, write_project};

/// As the administrator, split as a shell would.
fn run(daemon: &Daemon, line: &str) -> Output {
    Output::of(daemon.command(&[]).args(shlex::split(line).unwrap()), "")
}

/// Writes `shop/NAME` into the folder `NAME`. Its tasks are daily, on `shop/db`.
fn write(daemon: &Daemon, project: &str, defaults: &str, rest: &str) {
    let text = format!(
        "tenant: shop\nproject: {project}\nparams: {{prev: '${{yyyymmdd-1}}', week_ago: '${{yyyymmdd-6}}'}}\n\
         defaults: {{source: db, schedule: daily, {defaults}}}\n{rest}"
    );
    write_project(daemon.folder(), project, &[("rota.yaml", &text)]);
}

#[track_caller]
fn assert_has_all(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert_has(text, part));
}
