//! The steps and fields of each form.

use super::Control::{Flag, List, Pick, Scalar, Script, Text, Ticks};
use super::Offer::{self, Columns};
use super::running::{checks, derive_edges, edges, keeping, params, retries, schedule, tables};
use super::{Field, Group, Shape, Step, StepId, choice, field, group, plain};
use crate::catalog::{Catalog, Labels};

const NO_ZIPPER: &[&str] = &["plain", "incremental", "full", ""];

impl Shape {
    pub fn steps(self, t: &Catalog) -> Vec<Step> {
        let w = &t.labels;
        let step = |id, groups: Vec<Group>| Step { id, groups };
        let basics = |first: Vec<Field>| step(StepId::Basics, vec![about(w, first)]);
        let defined = |fields| step(StepId::Definition, vec![group(w.definition, fields)]);
        let source = || field("source", w.source, Pick(Offer::Sources));
        let pick = |path, label, offer| field(path, label, Pick(offer)).telling();
        let reported = || step(StepId::Schedule, vec![schedule(w, "")]);
        let ending = |mut groups: Vec<Group>| {
            groups.extend([schedule(w, ""), retries(t, ""), checks(w)]);
            if self == Self::Model {
                groups = groups.into_iter().map(|own| own.when("store", &["table"])).collect();
                let store = choice("store", w.store, ["logical", "table"], w.stores);
                groups.insert(0, group(w.storage, vec![store]));
            }
            let has_script = matches!(self, Self::Task | Self::Ready);
            let tables = has_script.then(|| tables(w, derive_edges(w, "")));
            let dependencies =
                step(StepId::Dependencies, tables.into_iter().chain([edges(w)]).collect());
            vec![step(StepId::Schedule, groups), dependencies, step(StepId::Preview, Vec::new())]
        };
        let built = || ending(vec![keeping(w, self)]);
        let (own, rest) = match self {
            Self::Settings => (vec![step(StepId::Basics, settings(t))], Vec::new()),
            Self::Table => {
                let producers = group(w.producers, vec![plain("task", w.upstream)]);
                let producers = vec![producers.for_each_of("produced_by", None)];
                (
                    vec![step(StepId::Table, table(w)), step(StepId::Producers, producers)],
                    Vec::new(),
                )
            }
            Self::Zipper => {
                let fields = vec![
                    pick("build.from", w.built_from, Offer::Tables),
                    field("key", w.key, List(Columns)),
                    field("build.track", w.track, List(Columns)),
                    field("build.allow_empty", w.allow_empty, Flag),
                ];
                (vec![basics(Vec::new()), defined(fields)], built())
            }
            Self::Model => {
                let mut steps = vec![basics(vec![source()])];
                steps.extend(model(w));
                (steps, built())
            }
            Self::Atomic => {
                let aggregates = ["", "sum", "count", "count_distinct", "avg", "min", "max"];
                let fields = vec![
                    choice("agg", w.agg, aggregates, w.aggs),
                    field("of", w.of, Text(Offer::Fields)),
                    choice("per", w.per, ["", "fact"], w.pers).when("agg", &["sum", "avg"]),
                    plain("where", w.filter),
                ];
                (
                    vec![basics(vec![pick("model", w.model, Offer::Models)]), defined(fields)],
                    Vec::new(),
                )
            }
            Self::Derived => {
                let fields = vec![
                    field("period", w.period, Text(Offer::Periods)),
                    field("time", w.time, Pick(Offer::Times)),
                    field("by", w.by, Ticks(Offer::Dimensions)),
                    plain("where", w.filter),
                ];
                (
                    vec![basics(vec![pick("atomic", w.atomic, Offer::Atomics)]), defined(fields)],
                    built(),
                )
            }
            Self::Formula => {
                let expr = field("expr", w.expr, Text(Offer::Results)).telling();
                (vec![basics(Vec::new()), defined(vec![expr])], built())
            }
            Self::Comparison => {
                let fields = vec![
                    pick("compare", w.compare, Offer::Results),
                    field("back", w.shift, Text(Offer::Shifts)),
                    choice("as", w.form, ["", "rate", "diff", "value"], w.forms),
                ];
                (vec![basics(Vec::new()), defined(fields)], built())
            }
            Self::Summary => {
                let indicators = field("indicators", w.indicators, Ticks(Offer::Results));
                (vec![basics(Vec::new()), defined(vec![indicators])], built())
            }
            Self::Task | Self::Ready => {
                let mut fields = vec![source()];
                fields.extend(match self {
                    Self::Task => vec![field("sql", w.sql, Script)],
                    _ => vec![
                        plain("ready.every", w.try_every),
                        field("ready.sql", w.ready_sql, Script).telling(),
                    ],
                });
                let script = step(StepId::Script, vec![group(w.script, fields), params(w)]);
                (vec![basics(Vec::new()), script], ending(Vec::new()))
            }
            Self::Reported => {
                (vec![basics(vec![field("by", w.by, List(Offer::Nothing))])], vec![reported()])
            }
            Self::External => {
                let source = field("source", w.source_of_tables, Pick(Offer::Sources));
                let groups = vec![about(w, Vec::new()), tables(w, source)];
                (vec![step(StepId::Basics, groups)], vec![reported()])
            }
        };
        own.into_iter().chain(rest).collect()
    }
}

fn about(w: &Labels, mut fields: Vec<Field>) -> Group {
    fields.extend([plain("title", w.title), plain("owner", w.owner)]);
    fields.push(field("description", w.description, Script));
    group(w.about, fields)
}

fn settings(t: &Catalog) -> Vec<Group> {
    let w = &t.labels;
    let fields = vec![
        field("defaults.source", w.default_source, Pick(Offer::Sources)),
        field("timezone", w.zone, Text(Offer::Zones)),
        plain("results", w.results),
        field("defaults.lifecycle", w.lifecycle, Scalar),
        derive_edges(w, "defaults."),
    ];
    let schedule = Group { label: w.default_schedule, ..schedule(w, "defaults.") };
    vec![
        group(w.project, fields),
        schedule,
        retries(t, "defaults."),
        params(w),
        about(w, Vec::new()),
    ]
}

fn day_type(w: &Labels, path: &str) -> Field {
    choice(path, w.day_type, ["", "integer"], w.day_types)
}

fn table(w: &Labels) -> Vec<Group> {
    let column = |path, label| field(path, label, Text(Columns));
    let format = |path| field(path, w.day_format, Text(Offer::DayFormats));
    let own = vec![
        plain("name", w.table_name),
        choice("kind", w.table_kind, ["plain", "incremental", "full", "zipper"], w.table_kinds),
        field("key", w.key, List(Columns)),
        field("late", w.late, Scalar).when("kind", &["incremental"]),
        field("retention", w.retention, Scalar).when("kind", NO_ZIPPER),
        field("allow_empty", w.allow_empty, Flag).when("kind", NO_ZIPPER),
    ];
    let partition = vec![
        column("partition.column", w.partition_column),
        format("partition.format"),
        day_type(w, "partition.type"),
    ];
    let valid = vec![
        column("valid.from", w.valid_from),
        column("valid.to", w.valid_to),
        format("valid.format"),
        day_type(w, "valid.type"),
        choice("valid.end", w.valid_end, ["exclusive", "inclusive"], w.valid_ends),
    ];
    let updates = vec![
        column("deleted.column", w.deleted_column),
        field("deleted.value", w.deleted_value, Scalar),
        column("changed_at", w.changed_at).when("kind", &["plain", "incremental", ""]),
    ];
    vec![
        group(w.table, own),
        group(w.partition, partition).when("kind", &["incremental", "full"]),
        group(w.validity, valid).when("kind", &["zipper"]),
        group(w.row_updates, updates),
        about(w, Vec::new()),
    ]
}

fn model(w: &Labels) -> [Step; 4] {
    let join = vec![
        field("table", w.joined_table, Pick(Offer::Tables)),
        field("via", w.via, List(Columns)),
        choice("type", w.join_type, ["left", "inner", "right"], w.join_types),
        choice("as_of", w.as_of, ["business_date", "fact_date", "latest"], w.as_ofs),
    ];
    let column = || field("column", w.column, Text(Columns));
    let time =
        vec![column(), field("format", w.day_format, Text(Offer::DayFormats)), day_type(w, "type")];
    let fields = |key, label| {
        let fields = vec![column(), plain("title", w.title)];
        group(label, fields).for_each_of(key, Some(w.name)).taking_columns()
    };
    let times = group(w.times, time).for_each_of("time", Some(w.name));
    let fact_date = group(w.fact_dating, vec![plain("fact_date", w.fact_date)]);
    [
        (
            StepId::Tables,
            vec![group(w.fact_table, vec![field("fact", w.fact, Pick(Offer::Tables))])],
        ),
        (StepId::Joins, vec![group(w.joins, join).for_each_of("joins", Some(w.alias))]),
        (StepId::Dimensions, vec![times, fact_date, fields("dimensions", w.dimensions)]),
        (StepId::Measures, vec![fields("measures", w.measures)]),
    ]
    .map(|(id, groups)| Step { id, groups })
}
