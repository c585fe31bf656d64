//! The breaches of the rules on queries and writes, and their fixes.

use std::fmt::Display;

use rota_message::{Message, messages};

messages! {
    standard_subject_cast() {
        en: "the type of this cast",
        zh: "此处 CAST 的类型",
    }
    standard_money_rounded(name: &str) {
        en: "{name} is money, and once it is rounded its totals drift",
        zh: "{name} 是金额，舍入后汇总会产生偏差",
    }
    standard_fix_money_rounding() {
        en: "keep every digit, and round where it is shown",
        zh: "请保留全部位数，只在展示时舍入",
    }
    standard_column_compared_with_null(column: &str) {
        en: "`{column}` is compared with NULL, which is never true",
        zh: "{column} 与 NULL 比较，结果永远不成立",
    }
    standard_value_compared_with_null() {
        en: "this value is compared with NULL, which is never true",
        zh: "此值与 NULL 比较，结果永远不成立",
    }
    standard_fix_null_comparison() {
        en: "use `coalesce` or `IS NULL`",
        zh: "请使用 coalesce 或 IS NULL",
    }
    standard_empty_test_misses_null(column: &str) {
        en: "`{column} = ''` misses the rows in which it is NULL",
        zh: "`{column} = ''` 会漏掉它为 NULL 的行",
    }
    standard_fix_empty_test(column: &str) {
        en: "write `coalesce({column}, '') = ''`",
        zh: "请写成 `coalesce({column}, '') = ''`",
    }
    standard_exclusion_drops_null(column: &str) {
        en: "leaving out values of `{column}` also drops its NULLs",
        zh: "排除 {column} 的某些值时，它为 NULL 的行也会被排除",
    }
    standard_fix_exclusion(column: &str) {
        en: "compare `coalesce({column}, ..)`, or add `{column} IS NOT NULL`",
        zh: "请比较 `coalesce({column}, ..)`，或加上 `{column} IS NOT NULL`",
    }
    standard_select_star() {
        en: "`*` selects whatever columns there are",
        zh: "* 会选出当时存在的所有列",
    }
    standard_fix_select_star() {
        en: "name the columns",
        zh: "请写明列名",
    }
    standard_select_into() {
        en: "SELECT INTO makes a table with no distribution key",
        zh: "SELECT INTO 创建的表没有分布键",
    }
    standard_fix_select_into() {
        en: "use CREATE TABLE, and then INSERT",
        zh: "请先 CREATE TABLE，再 INSERT",
    }
    standard_many_distinct_counts(count: usize) {
        en: "this query has {count} distinct counts, and each shuffles its rows",
        zh: "此查询有 {count} 个去重计数，每个都要重分布一次数据",
    }
    standard_fix_distinct_counts() {
        en: "group by the counted column in a subquery, and count that one's rows",
        zh: "请在子查询中按被计数的列分组，再统计其行数",
    }
    standard_not_analyzed(table: impl Display) {
        en: "{table} is loaded, and its statistics are not renewed",
        zh: "写入 {table} 后没有更新其统计信息",
    }
    standard_fix_analyze() {
        en: "end the script with `ANALYZE` of that table",
        zh: "请在脚本末尾对该表执行 ANALYZE",
    }
    standard_join_across_table_groups(
        table: impl Display,
        group: &str,
        other_table: impl Display,
        other_group: &str,
    ) {
        en: "{table}, in the table group {group}, is joined to {other_table}, in {other_group}",
        zh: "Table Group {group} 中的 {table} 与 {other_group} 中的 {other_table} 关联",
    }
    standard_fix_table_groups() {
        en: "give both one `table_group`",
        zh: "请为两者设置同一个 table_group",
    }
    standard_foreign_join(table: impl Display, other: impl Display) {
        en: "the foreign table {table} is joined to the internal {other}",
        zh: "外部表 {table} 与内部表 {other} 关联",
    }
    standard_fix_foreign_join() {
        en: "import it into an internal table first",
        zh: "请先把它导入内部表",
    }
    standard_partition_days_back(table: impl Display, days: impl Display) {
        en: "the partition of {table} at D-{days}",
        zh: "{table} 在 D-{days} 的分区",
    }
    standard_partitions_past(table: impl Display) {
        en: "the past partitions of {table}",
        zh: "{table} 的历史分区",
    }
    standard_partitions_up_to(table: impl Display, days: impl Display) {
        en: "the partitions of {table} up to D-{days}",
        zh: "{table} 在 D-{days} 及以前的分区",
    }
    standard_partition_of_date(table: impl Display, date: impl Display) {
        en: "the partition of {table} for {date}",
        zh: "{table} 在 {date} 的分区",
    }
    standard_writes_expired_partition(partition: &Message, kept: i64) {
        en: "this writes {partition}, past the {kept} days that are kept",
        zh: "此处写入 {partition}，超出了保留的 {kept} 天",
    }
    standard_fix_expired_partition() {
        en: "write later dates only, or lengthen the lifecycle",
        zh: "请只写入更近的日期，或延长生命周期",
    }
    standard_unknown_partition_expiry(partition: &Message) {
        en: "[expired_partition] whether {partition} has expired",
        zh: "[expired_partition] {partition}是否已过期",
    }
    standard_changes_partition_in_place(partition: &Message) {
        en: "this changes {partition} in place",
        zh: "此处原地修改 {partition}",
    }
    standard_fix_attach_partition() {
        en: "load a new table and swap it in with ATTACH PARTITION, or to remove a partition, \
             DETACH or drop it",
        zh: "请写入新表，再用 ATTACH PARTITION 换入；如需移除分区，请 DETACH 或删除它",
    }
}
