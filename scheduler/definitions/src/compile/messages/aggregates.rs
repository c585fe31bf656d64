//! What can be wrong with an atomic or a derived indicator.

use rota_core::Period;
use rota_message::{Message, messages};
use rota_warehouse::{Name, TableKind, TableName};

messages! {
    atomic_with_derived_key(key: &str) {
        en: "an atomic indicator has no `{key}`: derive one from it, as in `{{atomic: gmv, \
             period: 7d, by: [city]}}`",
        zh: "原子指标没有 {key}：请基于它创建派生指标，如 {{atomic: gmv, period: 7d, by: [city]}}",
    }
    derived_from_non_atomic(name: &str) {
        en: "`{name}` is not atomic, and results cannot be added up again: name one that has a \
             `model`",
        zh: "{name} 不是原子指标，而结果不能再次汇总：请选择一个原子指标",
    }
    indicator_without_fact_date(model: &Name, example: &str) {
        en: "`{model}` joins a table as of each fact's date, and has several time dimensions, of \
             which this indicator's is none that can serve: give the model a `fact_date`, such \
             as `fact_date: {example}`",
        zh: "{model} 按事实发生日期关联表，且有多个时间维度，而此指标的时间维度不能用作该日期：请为模型指定事实发生日期，如 fact_date: {example}",
    }
    indicator_filter_drops_unjoined(name: &Name) {
        en: "`{name}` is NULL for a fact that its left join finds no row for, and this condition \
             then drops the fact. To keep it, write `(... OR {name} IS NULL)`. To drop it, add \
             `AND {name} IS NOT NULL`",
        zh: "左关联找不到对应行的事实，其 {name} 为 NULL，会被此条件过滤掉。如需保留，请写成 (... OR {name} IS NULL)；如确需过滤，请加上 AND {name} IS NOT NULL",
    }
    indicator_adds_joined_value(table: &TableName) {
        en: "this takes a value of the joined table {table} once for every fact, so an order's \
             freight would count once for each line. If that is meant, add `per: fact`. \
             Otherwise sum that table as the fact of a model of its own",
        zh: "关联表 {table} 的值会按每条事实各计一次，例如订单运费会按订单明细的行数重复计算。如确需如此，请选择“每条事实各计一次”；否则请以该表为事实表另建模型",
    }
    indicator_sums_joined_table(table: &TableName) {
        en: "this comes only from the joined table {table}, so each of its rows would count once \
             for every fact that it is joined to. Make that table the fact of a model of its \
             own, or if once for each fact is meant, add `per: fact`. If it has at most one fact \
             for each row, join it by the fact's whole `key`",
        zh: "该值只来自关联表 {table}，它的每一行会按关联到的事实条数重复计算。请以该表为事实表另建模型；如确需每条事实各计一次，请选择“每条事实各计一次”",
    }
    indicator_field_misspelt(model: &Name, name: &str, meant: &str) {
        en: "the model `{model}` has no dimension or measure `{name}`: did you mean `{meant}`. \
             Text goes in 'single quotes'",
        zh: "模型 {model} 没有维度或度量 {name}，是否想填 {meant}？文本请加单引号",
    }
    indicator_field_unknown(model: &Name, name: &str, known: &str) {
        en: "the model `{model}` has no dimension or measure `{name}`: use one of {known}. Text \
             goes in 'single quotes'",
        zh: "模型 {model} 没有维度或度量 {name}，可选值有 {known}。文本请加单引号",
    }
    indicator_by_measure(name: &Name) {
        en: "`{name}` is a measure: to group by it, declare it under `dimensions` with another \
             name",
        zh: "{name} 是度量：如需按它分组，请用另一个名称把它声明为业务维度",
    }
    indicator_model_without_dimensions(model: &Name, name: &Name) {
        en: "the model `{model}` has no dimensions: declare `{name}` there",
        zh: "模型 {model} 没有维度：请先在其中声明 {name}",
    }
    indicator_dimension_unknown(model: &Name, name: &Name, hint: &Message) {
        en: "the model `{model}` has no dimension `{name}`: {hint}",
        zh: "模型 {model} 没有维度 {name}：{hint}",
    }
    indicator_time_without_period() {
        en: "without a `period` nothing is filtered by time: add one, or remove this",
        zh: "没有统计周期就不会按时间过滤：请设置统计周期，或删除此项",
    }
    indicator_model_without_time(model: &Name) {
        en: "the model `{model}` has no time dimension: declare one under `time`",
        zh: "模型 {model} 没有时间维度：请先声明一个",
    }
    indicator_time_unknown(name: &Name, hint: &Message) {
        en: "the model has no time dimension `{name}`: {hint}",
        zh: "模型没有时间维度 {name}：{hint}",
    }
    indicator_period_without_time(model: &Name) {
        en: "the model `{model}` has no time dimension for a period: declare one under `time`",
        zh: "模型 {model} 没有可用于统计周期的时间维度：请先声明一个",
    }
    indicator_time_ambiguous(known: &str) {
        en: "the model has several time dimensions: add `time`, with one of {known}",
        zh: "模型有多个时间维度：请从 {known} 中选择一个",
    }
    indicator_period_over_snapshots(kind: &TableKind, table: &TableName, period: Period) {
        en: "each day of the {kind} table {table} is a snapshot of everything, so `{period}` \
             would count a row once for each: use `1d` or no period, a time dimension such as \
             the day of creation, or an incremental fact",
        zh: "{kind} 表 {table} 的每一天都是完整快照，{period} 会把同一行按天重复计算：请使用 1d 或不设统计周期，或改用创建日期等时间维度，或改用增量事实表",
    }
}
