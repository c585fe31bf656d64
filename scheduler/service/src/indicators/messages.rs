//! These messages say why a request for numbers is refused.

use std::fmt::Display;

rota_message::messages! {
    indicator_not_found(project: impl Display, name: impl Display) {
        en: "{project} has no indicator or summary {name}",
        zh: "{project} 中没有指标或汇总表 {name}",
    }
    explore_timeout_range(most: impl Display) {
        en: "must be 1 to {most} seconds",
        zh: "须为 1 至 {most} 秒",
    }
    results_range(days: impl Display) {
        en: "must be on or after `from`, and within {days} days of it",
        zh: "不能早于起始日期，且两者相差须在 {days} 天以内",
    }
    results_of_zipper(name: impl Display, table: impl Display) {
        en: "{name} is a zipper, which is not kept by date: read {table} with `rota exec`",
        zh: "{name} 是拉链表，不按日期存储：请用“rota exec”查询 {table}",
    }
    results_without_slots(name: impl Display) {
        en: "{name} has no slot on these dates: see its `schedule`, `start` and `end`",
        zh: "{name} 在这些日期没有周期：请查看其调度周期和起止日期",
    }
    results_not_found(name: impl Display) {
        en: "there is no derived or composite indicator, summary or stored model {name}",
        zh: "没有名为 {name} 的派生指标、复合指标、汇总表或物化模型",
    }
}
