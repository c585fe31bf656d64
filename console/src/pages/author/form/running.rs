//! The cards of all that becomes a task. `under` is `defaults.` in a project's settings.

use rota_core::CrossCycle;

use super::Control::{Choice, Date, Flag, List, Pick, Scalar, Script, Text};
use super::{Field, Group, Offer, Shape, choice, field, group, plain};
use crate::catalog::{Catalog, Labels};

pub fn schedule(w: &Labels, under: &str) -> Group {
    let path = |key: &str| format!("{under}{key}");
    let (every, list) = (path("schedule.every"), || List(Offer::Nothing));
    let forms = ["", "day", "week", "month", "hour", "interval", "cron", "manual"];
    let fields = vec![
        choice(&every, w.every, forms, w.everys),
        plain(path("schedule.at"), w.at).when(&every, &["day", "week", "month"]),
        field(path("schedule.days"), w.days, list()).when(&every, &["week", "month"]),
        plain(path("schedule.interval"), w.interval).when(&every, &["interval"]),
        field(path("schedule.minute"), w.minute, Scalar).when(&every, &["hour", "interval"]),
        field(path("schedule.between"), w.between, list()).when(&every, &["hour", "interval"]),
        plain(path("schedule.cron"), w.cron).when(&every, &["cron"]),
        field(path("start"), w.start, Date),
        field(path("end"), w.end, Date),
        plain(path("deadline"), w.deadline),
    ];
    group(w.schedule, fields)
}

pub fn retries(t: &Catalog, under: &str) -> Group {
    use CrossCycle::{DownstreamFinished, DownstreamSuccess, SelfFinished, SelfSuccess};
    let (w, path) = (&t.labels, |key: &str| format!("{under}{key}"));
    let modes = [
        ("none", CrossCycle::None),
        ("self_success", SelfSuccess),
        ("self_finished", SelfFinished),
        ("downstream_success", DownstreamSuccess),
        ("downstream_finished", DownstreamFinished),
    ];
    let modes = modes.map(|(value, mode)| (value, (t.instance.cross_cycle_mode)(mode)));
    let modes = [("", w.by_default)].into_iter().chain(modes).collect();
    let fields = vec![
        field(path("retry.times"), w.retry_times, Scalar),
        plain(path("retry.interval"), w.retry_interval),
        plain(path("timeout"), w.timeout),
        field(path("priority"), w.priority, Scalar),
        field(path("cross_cycle"), w.cross_cycle, Choice(modes)),
        choice(
            path("idempotent"),
            w.idempotent,
            ["", "true", "false"],
            [w.by_default, w.yes, w.no],
        ),
    ];
    group(w.running, fields)
}

/// The table that Rota builds.
pub fn keeping(w: &Labels, shape: Shape) -> Group {
    let formats = ["", "orc", "parquet", "avro", "hudi"];
    let words = [w.by_default, "ORC", "Parquet", "Avro", "Hudi"];
    let mut fields = vec![
        plain(if shape == Shape::Zipper { "name" } else { "into" }, w.into),
        field("lifecycle", w.lifecycle, Scalar),
        choice("storage.format", w.file_format, formats, words),
        field("storage.distribution_key", w.distribution_key, List(Offer::Nothing)),
    ];
    fields.extend((shape != Shape::Zipper).then(|| field("lookback", w.lookback, Scalar)));
    // A model has its source among its basics, since a logical one needs it too.
    fields.extend((shape != Shape::Model).then(|| field("source", w.source, Pick(Offer::Sources))));
    group(w.result_table, fields)
}

pub fn edges(w: &Labels) -> Group {
    let fields = vec![
        plain("task", w.upstream),
        choice("match", w.matching, ["all", "last", "past"], w.matchings),
        field("window", w.edge_window, Text(Offer::Periods)),
        field("back", w.edge_back, Scalar),
    ];
    group(w.edges, fields).for_each_of("depends_on", None)
}

pub fn derive_edges(w: &Labels, under: &str) -> Field {
    let (values, words) = (["", "true", "false"], [w.by_default, w.yes, w.no]);
    choice(format!("{under}derive_edges"), w.derive_edges, values, words)
}

/// The tables that no SQL shows, and one more field that bears on them.
pub fn tables(w: &Labels, last: Field) -> Group {
    let list = |key, label| field(key, label, List(Offer::Nothing));
    group(w.lineage, vec![list("reads", w.reads), list("writes", w.writes), last])
}

pub fn params(w: &Labels) -> Group {
    group(w.params, vec![plain("value", w.value)]).for_each_of("params", Some(w.name))
}

pub fn checks(w: &Labels) -> Group {
    let fields = vec![field("warn", w.warn, Flag), field("sql", w.check_sql, Script)];
    group(w.checks, fields).for_each_of("checks", Some(w.name))
}
