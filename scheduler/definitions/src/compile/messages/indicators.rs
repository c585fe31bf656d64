//! What can be wrong with any indicator, a composite one or a summary.

use rota_core::{Period, Shift};
use rota_message::{Message, messages};
use rota_warehouse::{Name, TableName};

messages! {
    indicator_cycle(ring: &str, name: &str) {
        en: "these indicators rest on each other in a circle: {ring} -> {name}. Change one of them",
        zh: "这些指标循环依赖：{ring} -> {name}。请修改其中一个",
    }
    composite_too_deep(limit: usize) {
        en: "composites rest on at most {limit} levels of others: write one formula",
        zh: "复合指标最多嵌套 {limit} 层：请合并为一个公式",
    }
    indicator_kind_unclear() {
        en: "an indicator has exactly one of `model` (atomic), `atomic` (derived), `expr` and \
             `compare`",
        zh: "指标必须且只能设置 model（原子指标）、atomic（派生指标）、expr 和 compare 中的一个",
    }
    indicator_is_external(name: &str) {
        en: "another system works out `{name}`",
        zh: "{name} 由其他系统计算",
    }
    indicator_column_named_twice(name: &Name) {
        en: "its table would have two columns named `{name}`, among its dimensions, its values \
             and the partition `ds`: rename one",
        zh: "结果表的维度、指标值和分区列 ds 中会有两列都叫 {name}：请修改其中一个",
    }
    indicator_without_definition() {
        en: "Rota would not know how to work this out: add `atomic`, `expr` or `compare`",
        zh: "Rota 不知道如何计算此指标：请添加 atomic、expr 或 compare",
    }
    formula_too_many_leaves(limit: usize) {
        en: "it rests on over {limit} indicators",
        zh: "它依赖的指标超过 {limit} 个",
    }
    formula_too_many_levels(limit: usize) {
        en: "it rests on over {limit} levels of formulas",
        zh: "它嵌套的公式超过 {limit} 层",
    }
    formula_cannot_be_unfolded(name: &str, why: &Message) {
        en: "`{name}` is worked out again for the keys of the others, and {why}: write it as one \
             formula",
        zh: "{name} 需要按其他指标的维度值重新计算，但{why}：请写成一个公式",
    }
    composite_operand_count(limit: usize) {
        en: "this takes 1 to {limit} derived or composite indicators",
        zh: "此处需要 1 至 {limit} 个派生指标或复合指标",
    }
    composite_dimensions_differ(first: &str, first_by: &str, other: &str, other_by: &str) {
        en: "`{first}` is by [{first_by}] and `{other}` by [{other_by}], so their rows cannot be \
             matched: give both the same `by`",
        zh: "{first} 的统计粒度是 [{first_by}]，而 {other} 是 [{other_by}]，两者的行无法对应：请使用相同的统计粒度",
    }
    composite_operand_is_atomic(name: &str) {
        en: "`{name}` is atomic, so it has no results: derive one from it, as in `{{atomic: \
             {name}, period: 1d}}`",
        zh: "{name} 是原子指标，没有结果：请先基于它创建派生指标，如 {{atomic: {name}, period: 1d}}",
    }
    comparison_not_from_models(why: &Message) {
        en: "both windows are worked out from the models, and {why}: compare a derived \
             indicator, or a formula of such",
        zh: "对比的两个窗口都要从模型计算，但{why}：请对比派生指标，或由派生指标组成的公式",
    }
    comparison_shift_splits_period(name: &Name, period: Period, back: Shift) {
        en: "`{name}` is over `{period}`, and {back} back is not another such period: go back by \
             whole ones",
        zh: "{name} 的统计周期是 {period}，向前 {back} 不是另一个完整的此类周期：请按整周期对比",
    }
    comparison_by_its_time(indicator: &Name, time: &Name) {
        en: "`{indicator}` is by `{time}`, on which no row of one window matches the other: \
             leave that out of its `by`",
        zh: "{indicator} 按 {time} 统计，两个窗口的行在该维度上无法对应：请从其统计粒度中去掉它",
    }
    comparison_without_period(indicator: &Name) {
        en: "`{indicator}` has no period and a plain fact, so it has no earlier value: give it a \
             `period`",
        zh: "{indicator} 没有统计周期，且事实表是普通表，因此没有对比期的值：请为它设置统计周期",
    }
    comparison_on_stored_join(indicator: &Name, table: &TableName) {
        en: "`{indicator}` is on a stored model, whose earlier day was joined to {table} as it \
             was then: set `as_of: fact_date` on that join, or make the model logical",
        zh: "{indicator} 基于物化模型，其对比期关联的是当时的 {table}：请把该关联的取数时点改为“事实发生日期”，或改用逻辑模型",
    }
    indicator_is_comparison(name: &str) {
        en: "`{name}` is a comparison itself",
        zh: "{name} 本身就是对比指标",
    }
}
