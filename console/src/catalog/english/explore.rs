//! The indicator catalog and the explorer.

use rota_protocol::{FreshnessState, IndicatorKind, Kind};
use rota_service::explore::{Basis, DateGrain, Status};

use super::frame::counted;
use crate::catalog::explore::{Explorer, Indicators};
use crate::params::{Chart, Condition};

pub const INDICATORS: Indicators = Indicators {
    group: "Data",
    title: "Indicators",
    search_hint: "Name, meaning or owner",
    all_projects: "All projects",
    all_kinds: "All kinds",
    project: "Project",
    indicator: "Indicator",
    kind: "Kind",
    kind_name: |kind| match kind {
        IndicatorKind::Atomic => "Atomic",
        IndicatorKind::Derived => "Derived",
        IndicatorKind::Composite => "Composite",
        IndicatorKind::External => "External",
        IndicatorKind::Summary => "Summary",
        IndicatorKind::Broken => "Broken",
    },
    section_name: |section| match section {
        Kind::Tables => "Table",
        Kind::Models => "Model",
        _ => "Task",
    },
    definition: "Definition",
    define: rota_service::define,
    freshness: "Freshness",
    freshness_name: |state| match state {
        FreshnessState::Fresh => "Up to date",
        FreshnessState::Behind => "Behind",
        FreshnessState::HasGaps => "Has gaps",
        FreshnessState::Stale => "Has stale dates",
        FreshnessState::NotComputed => "Not computed",
        FreshnessState::Broken => "Its definition is broken",
        FreshnessState::Untracked => "No task loads it",
    },
    through: |date| format!("Through {date}"),
    computed: "Computed",
    stale_dates: "Stale dates",
    gaps: "Dates not computed",
    table: "Result table",
    dimensions: "Explore by",
    no_dimensions: "It has no dimensions.",
    fields: "Fields of its models",
    lineage: "Lineage",
    lineage_hint: "From the tasks that load its tables to what is built on it",
    lineage_cut: "Only the nearest are shown",
    edit: "Edit",
    none: "No indicators yet",
    none_hint: "Those of every project that you may see are listed here once they are published.",
    no_match: "No indicator matches",
    no_match_hint: "Every word must be in its name, title, description, owner or definition.",
};
pub const EXPLORER: Explorer = Explorer {
    title: "Explorer",
    open: "Explore",
    switch: "Switch",
    indicators: "Indicators",
    narrow: "Find an indicator",
    more_indicators: |count| format!("{count} more in the catalog"),
    by: "Dimensions",
    filters: "Filters",
    dimension: "Dimension",
    condition: "Condition",
    value: "Value",
    test: |test| match test {
        Condition::Is => "is",
        Condition::IsNot => "is not",
        Condition::IsNull => "has no value",
        Condition::IsNotNull => "has a value",
    },
    no_filter: "No filter",
    only_this: "Show only this",
    time: "Count by",
    grain: "Grain",
    grain_name: |grain| match grain {
        DateGrain::Day => "Day",
        DateGrain::Week => "Week",
        DateGrain::Month => "Month",
    },
    chart: "Chart",
    chart_name: |chart| match chart {
        Chart::Line => "Lines",
        Chart::Bar => "Bars",
    },
    yoy: "Compare with a year before",
    run: "Show",
    start: "Choose an indicator",
    start_hint: "Then split it by dimensions, filter it, and read it by day, week or month.",

    widened: |from, grain| {
        format!("A {grain} is read from its first day, so the range begins on {from}.")
    },
    empty_filter: |dimension| {
        format!(
            "The filter on {dimension} has no value typed, so it is about empty text. Type one, or choose “has no value”."
        )
    },
    link: "Share",
    link_hint: "Whoever may see the project gets this view from this link.",
    download: "Download CSV",
    basis: |basis, grain| match (basis, grain) {
        (_, DateGrain::Day) => "",
        (Basis::AllDays, DateGrain::Week) => "Over all days of each week",
        (Basis::AllDays, DateGrain::Month) => "Over all days of each month",
        (Basis::LastDay, DateGrain::Week) => "As on each week's last day",
        (Basis::LastDay, DateGrain::Month) => "As on each month's last day",
    },
    from_table: |table| format!("Read from {table}"),
    from_model: "Computed from the model",
    is_comparison: "A comparison already, so it has no year-on-year",
    status: |status| match status {
        Status::Fresh => "Up to date",
        Status::Incomplete => "Incomplete",
        Status::Stale => "Stale",
        Status::Missing => "Not computed",
    },
    status_meaning: |status| match status {
        Status::Fresh => "",
        Status::Incomplete => "Some of its days have no data, or rows are still to arrive",
        Status::Stale => "The definition or the data has changed since, or it is being rebuilt",
        Status::Missing => "It has expired, or its task has not built or loaded it: backfill that",
    },
    partial: "Partial",
    prior: "A year before",
    growth: "Year on year",
    no_prior: "No data",
    null: "(no value)",
    no_rows: "No rows",
    more_keys: |count| format!("{count} more in the table"),
    table: "Table",
    rows: |count| counted(count, "row"),
    rows_cut: |shown| format!("These are the first {shown}. The CSV has them all."),
    sql: "SQL",
    checks: "Sent first, to set the session up and to check the data",
    nothing_sent: "No date has been computed, so nothing was sent.",
};
