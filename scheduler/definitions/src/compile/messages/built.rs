//! What can be wrong with a table that Rota builds, or with its task.

use chrono::NaiveDate;
use rota_core::CrossCycle;
use rota_message::{Message, messages};
use rota_warehouse::{Name, TableName};

use crate::Section;

messages! {
    storage_property_invalid(limit: usize) {
        en: "a table has up to {limit} properties, named in letters, digits, `.`, `_` and `-`",
        zh: "一张表最多有 {limit} 个属性，属性名只能用字母、数字、.、_ 和 -",
    }
    built_table_without_source() {
        en: "its table needs a `source`: give it one, here or under `defaults`",
        zh: "结果表需要数据源：请在此处或 defaults 中设置 source",
    }
    built_table_schedule_too_frequent() {
        en: "a table is built by the day: give it a schedule with at most one slot a day",
        zh: "结果表按天生成，调度周期不能小于一天",
    }
    wanted_schema() {
        en: "a `schema` or a `catalog.schema`",
        zh: " schema 或 catalog.schema",
    }
    built_task_name_taken(name: &str, section: Section) {
        en: "this becomes a task, and so does `{name}` under `{section}`: rename one",
        zh: "此定义会生成任务，而 {section} 中的 {name} 也是同名任务：请修改其中一个的名称",
    }
    built_table_has_two_owners(rival: &str, table: &TableName) {
        en: "`{rival}` builds {table} too, and a table has one owner: change an `into`",
        zh: "{rival} 也生成 {table}，而一张表只能由一个定义生成：请修改其中一个的表名",
    }
    built_table_starts_before_input(name: &str, start: NaiveDate) {
        en: "`{name}` has nothing to read before {start}: start no earlier",
        zh: "{name} 在 {start} 之前没有数据：起始业务日期不能更早",
    }
    built_input_lacks_dates(name: &str, date: NaiveDate) {
        en: (
            "this reads the result of `{name}` for each of its own dates, but that has no slot on \
             days such as {}: give both the same `schedule`",
            date.format("%a %-d %b %Y")
        ),
        zh: "它的每个业务日期都要读取 {name} 的结果，但后者在 {date} 等日期没有周期：请为两者设置相同的调度",
    }
    built_input_unbounded(name: &str) {
        en: "this reads the stored model `{name}` with no lower bound, so Rota must know where \
             its history begins: give `{name}` a `start`, or bound the window with `period` and, \
             off the partition, `late`",
        zh: "它读取物化模型 {name} 时没有日期下限，Rota 需要知道其历史从何时开始：请为 {name} 设置起始业务日期，或用 period 限定窗口（不按分区列统计时还需设置 late）",
    }
    built_input_expired(days: i64, name: &str, lifecycle: u16) {
        en: "this reads up to {days} days back, but `{name}` keeps {lifecycle}: raise its \
             `lifecycle`, or shorten the window",
        zh: "它最多会读取 {days} 天前的数据，但 {name} 只保留 {lifecycle} 天：请延长其生命周期，或缩短窗口",
    }
    built_lookback_past_lifecycle() {
        en: "this would write days that `lifecycle` drops: shorten it, or keep more",
        zh: "回刷会写入已超出生命周期的日期：请减少回刷天数，或延长生命周期",
    }
    storage_column_unknown(key: &str, column: &Name, known: &str) {
        en: "`{key}` names `{column}`, which the table lacks: use one of {known}",
        zh: "{key} 中的 {column} 不是该表的列，可选值有 {known}",
    }
    built_runs_must_take_turns(reason: &Message, mode: CrossCycle) {
        en: "{reason}, so its runs must take turns, which `cross_cycle: {mode}` does not ensure: \
             give it `cross_cycle: self_success`",
        zh: "{reason}，因此各次运行必须依次进行，而 cross_cycle: {mode} 无法保证：请设置 cross_cycle: self_success",
    }
    zipper_rests_on_previous_day() {
        en: "each day of a zipper rests on the one before",
        zh: "拉链表的每一天都基于前一天",
    }
    built_edits_rewrite_days() {
        en: "edited rows make a run rewrite earlier days",
        zh: "行更新会使一次运行重写之前的日期",
    }
    built_lookback_rewrites_days() {
        en: "`lookback` makes a run rewrite earlier days",
        zh: "回刷会使一次运行重写之前的日期",
    }
}
