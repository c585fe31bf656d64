//! What each guard checks, the fault that it finds, and the way out.

use chrono::NaiveDate;
use rota_message::{Message, messages};

use crate::{Name, TableName};

messages! {
    guard_load_it() {
        en: "Load it and rerun, or if it may be empty, set `allow_empty: true`",
        zh: "请加载后重跑；如果允许为空，请设置 `allow_empty: true`",
    }
    guard_latest_snapshot() {
        en: "latest snapshot",
        zh: "最新快照",
    }
    guard_snapshot_of_day(column: &Name, value: &str) {
        en: "snapshot {column} = {value}",
        zh: "快照（{column} = {value}）",
    }
    guard_table_empty(which: &Message, table: &TableName, way_out: &Message) {
        en: "The {which} of {table} is empty. {way_out}",
        zh: "{table} 的{which}为空。{way_out}",
    }
    guard_snapshot_empty_with_facts(table: &TableName) {
        en: "A snapshot of {table} is empty, on a day that has facts",
        zh: "{table} 在某个有事实的日期快照为空",
    }
    step_check_history_begins(table: &TableName) {
        en: "Check that {table} has history for each day with facts",
        zh: "检查 {table} 在每个有事实的日期是否都有历史",
    }
    guard_history_begins_late(table: &TableName) {
        en: "{table} has no history as early as some facts, which would match nothing",
        zh: "{table} 的历史晚于部分事实，这些事实将关联不到任何记录",
    }
    guard_load_earlier_history() {
        en: "Load its earlier history, or start later",
        zh: "请加载更早的历史，或推迟起始日期",
    }
    step_check_every_row_stored(table: &TableName) {
        en: "Check that the stored model has every row of {table}",
        zh: "检查物化模型是否包含 {table} 的每一行",
    }
    guard_rows_before_start(table: &TableName, start: NaiveDate) {
        en: "{table} has rows without a date since {start}, which its stored model lacks",
        zh: "{table} 中有些行的日期为空或早于 {start}，物化模型不含这些行",
    }
    guard_move_model_start() {
        en: "A total would leave them out: move the model's `start`, or give the indicator a \
             `period`",
        zh: "累计值会漏掉它们：请调整模型的 `start`，或为指标设置 `period`",
    }
    guard_write_each_key_once() {
        en: "Have the system that fills it write each key once",
        zh: "请让写入该表的系统对每个键只写一次",
    }
    step_check_unique_keys(table: &TableName) {
        en: "Check that no key is in {table} twice",
        zh: "检查 {table} 的主键是否重复",
    }
    guard_key_repeated(table: &TableName) {
        en: "{table} has a key more than once",
        zh: "{table} 存在重复的主键",
    }
    guard_remove_extra_rows() {
        en: "Its facts would count twice: remove the extra rows, or correct its `key`",
        zh: "事实会被重复计算：请删除多余的行，或修正其 `key`",
    }
    step_check_overlaps(table: &TableName) {
        en: "Check that no rows of {table} overlap",
        zh: "检查 {table} 各行的有效期是否重叠",
    }
    guard_rows_overlap(table: &TableName) {
        en: "{table} has two rows for a key on one day",
        zh: "{table} 的同一主键在同一天有两行",
    }
    guard_repair_overlaps() {
        en: "Its facts would count twice: repair the rows, or check `valid` and its `end`",
        zh: "事实会被重复计算：请修复这些行，或检查 `valid` 及其 `end`",
    }
    step_check_has_rows(which: &Message, table: &TableName) {
        en: "Check that the {which} of {table} has rows",
        zh: "检查 {table} 的{which}是否非空",
    }
    step_check_snapshots_for_facts(table: &TableName) {
        en: "Check that {table} has a snapshot for each day with facts",
        zh: "检查 {table} 在每个有事实的日期是否都有快照",
    }
    step_check_edited_keys(table: &TableName) {
        en: "Check that each edited row of {table} has a key of its own",
        zh: "检查 {table} 中被修改的每一行是否都有唯一的主键",
    }
    guard_key_null_or_repeated(table: &TableName) {
        en: "{table} has a key that is NULL or is there more than once",
        zh: "{table} 存在为 NULL 或重复的主键",
    }
    guard_keep_one_row() {
        en: "Nothing was written: keep one row for each key, and rerun",
        zh: "未写入任何数据：请为每个主键只保留一行后重跑",
    }
    restate_edited_table(table: &TableName, column: &Name, key: &str) {
        en: "{table} (such as {column} = {key})",
        zh: "{table}（例如 {column} = {key}）",
    }
    restate_rows_changed() {
        en: "its rows have changed",
        zh: "其数据已变化",
    }
    restate_rows_edited(tables: &Message) {
        en: "rows were edited in {tables}",
        zh: "以下表中有行被修改：{tables}",
    }
    guard_whole_content() {
        en: "content",
        zh: "内容",
    }
    step_check_source_keys(source: &TableName) {
        en: "Check that each row of {source} has a key of its own",
        zh: "检查 {source} 的每一行是否都有唯一的主键",
    }
    guard_repair_rows() {
        en: "Nothing was written: repair those rows and rerun",
        zh: "未写入任何数据：请修复这些行后重跑",
    }
    step_check_day_format(column: &Message) {
        en: "Check the format of {column}",
        zh: "检查日期格式：{column}",
    }
    sum_of_reals_rounded(of: &str) {
        en: "the sum of {of:.200} is of the type real, which keeps only 7 digits: write it as \
             CAST({of} AS double)",
        zh: "对 {of:.200} 求和的结果是 real 类型，只保留 7 位有效数字：\
             请写成 CAST({of} AS double)",
    }
}
