//! The breaches of the rules on tables and columns, and their fixes.

use std::fmt::Display;

use rota_message::{Message, messages};

messages! {
    standard_id_types_differ(column: &str, here: &str, there: &str, other: impl Display) {
        en: "{column} is {here} here, but {there} in {other}",
        zh: "{column} 在此处是 {here}，而在 {other} 中是 {there}",
    }
    standard_fix_id_types() {
        en: "give it one type in every table",
        zh: "请在所有表中使用同一类型",
    }
    standard_column_without_comment(column: &str) {
        en: "{column} has no comment",
        zh: "{column} 没有注释",
    }
    standard_fix_column_comment(table: impl Display, column: &str) {
        en: "add `COMMENT ON COLUMN {table}.{column} IS '..'`",
        zh: "请加上 `COMMENT ON COLUMN {table}.{column} IS '..'`",
    }
    standard_table_without_comment(table: impl Display) {
        en: "{table} has no comment",
        zh: "{table} 没有注释",
    }
    standard_table_without_lifecycle(table: impl Display) {
        en: "{table} has no lifecycle",
        zh: "{table} 没有生命周期",
    }
    standard_table_without_distribution_key(table: impl Display) {
        en: "{table} has no distribution key",
        zh: "{table} 没有分布键",
    }
    standard_table_without_index(table: impl Display) {
        en: "{table} has no index",
        zh: "{table} 没有索引",
    }
    standard_fix_table_comment(table: impl Display) {
        en: "add `COMMENT ON TABLE {table} IS '..'`",
        zh: "请加上 `COMMENT ON TABLE {table} IS '..'`",
    }
    standard_fix_lifecycle() {
        en: "set `time_to_live_in_seconds`, or have its old partitions dropped",
        zh: "请设置 time_to_live_in_seconds，或定期删除旧分区",
    }
    standard_fix_distribution_key() {
        en: "add `WITH (distribution_key = '..')`, naming what it is joined or grouped by",
        zh: "请加上 `WITH (distribution_key = '..')`，填入常用于关联或分组的列",
    }
    standard_fix_generated_index() {
        en: "set `clustering_key`, `event_time_column` or `bitmap_columns` under `storage`",
        zh: "请在 storage 下设置 clustering_key、event_time_column 或 bitmap_columns",
    }
    standard_fix_index() {
        en: "set `clustering_key`, `event_time_column` or `bitmap_columns` in `WITH (..)`",
        zh: "请在 `WITH (..)` 中设置 clustering_key、event_time_column 或 bitmap_columns",
    }
    standard_partition_column(table: impl Display, columns: &str) {
        en: "{table} is partitioned by {columns}",
        zh: "{table} 按 {columns} 分区",
    }
    standard_fix_fact_partition_column() {
        en: "name the fact's partition column `ds`",
        zh: "请把事实表的分区列命名为 ds",
    }
    standard_fix_partition_column() {
        en: "name the partition column `ds`",
        zh: "请把分区列命名为 ds",
    }
    standard_stored_by_row(table: impl Display) {
        en: "{table} is stored by row",
        zh: "{table} 是行存表",
    }
    standard_fix_orientation() {
        en: "set `orientation` to `column`, or to `row,column` for lookups by key",
        zh: "请把 orientation 设为 column；如需按主键点查，则设为 row,column",
    }
    standard_bitmap_on_key(key: &str, table: impl Display) {
        en: "{key} is the key of {table}, and has too many values for a bitmap",
        zh: "{key} 是 {table} 的主键，取值太多，不适合位图索引",
    }
    standard_fix_bitmap() {
        en: "remove it from `bitmap_columns`",
        zh: "请从 bitmap_columns 中去掉它",
    }
    standard_kept_for_ever(table: impl Display) {
        en: "{table} is kept for ever",
        zh: "{table} 会永久保留",
    }
    standard_fix_generated_lifecycle() {
        en: "give it a `lifecycle` in days, here or under `defaults`",
        zh: "请在此处或 defaults 下设置 lifecycle（天数）",
    }
    standard_generated_without_key(table: impl Display) {
        en: "{table} has no key to be spread by",
        zh: "{table} 没有可用作分布键的列",
    }
    standard_fix_generated_key() {
        en: "set `storage: {{distribution_key: [..]}}`, or make the fact's `key` a dimension",
        zh: "请设置 `storage: {{distribution_key: [..]}}`，或把事实表的主键设为维度",
    }
    standard_lookback_past_expiry(days: impl Display, table: impl Display, kept: i64) {
        en: "`lookback` rewrites {days} days of {table}, whose properties keep {kept}",
        zh: "lookback 会重写 {table} 最近 {days} 天的数据，而表属性只保留 {kept} 天",
    }
    standard_fix_lookback() {
        en: "shorten it, or keep more",
        zh: "请缩短它，或延长保留时间",
    }
    standard_column_type(subject: &Message, data_type: &str) {
        en: "{subject} is {data_type}",
        zh: "{subject} 是 {data_type}",
    }
    standard_fix_text_type() {
        en: "use TEXT, which no value outgrows",
        zh: "请使用 TEXT，它不限长度",
    }
    standard_fix_decimal_precision() {
        en: "give it a precision and a scale, as in DECIMAL(38, 10)",
        zh: "请指定精度和小数位数，如 DECIMAL(38, 10)",
    }
    standard_money_as_float(name: &str, data_type: &str) {
        en: "{name} is money, which {data_type} does not hold exactly",
        zh: "{name} 是金额，而 {data_type} 无法精确保存",
    }
    standard_fix_money_type() {
        en: "use DECIMAL(p, s), or BIGINT in the smallest unit",
        zh: "请使用 DECIMAL(p, s)，或以最小单位用 BIGINT 保存",
    }
}
