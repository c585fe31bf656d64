//! The faults that a probe finds, and the words that name where each one is.

use rota_message::{Message, messages};

use crate::{Agg, Name, TableName};

messages! {
    probe_column_missing(table: &TableName, column: &Name, columns: &str) {
        en: "{table} has no column `{column}`: it has {columns}",
        zh: "{table} 没有列 `{column}`，它的列有 {columns}",
    }
    probe_field_unreadable(field: &Message, cause: &Message) {
        en: "{field} cannot be read, since {cause}",
        zh: "{field} 无法读取，因为 {cause}",
    }
    probe_declared_types_differ(table: &TableName, error: &Message) {
        en: "the columns of {table} are not of the types that its `partition`, `valid` or \
             `deleted` declare: {error}",
        zh: "{table} 的列类型与其 `partition`、`valid` 或 `deleted` 的声明不符：{error}",
    }
    probe_join_fails(join: &Name, model: &Name, error: &Message) {
        en: "the join `{join}` of `{model}` fails: {error}. Cast its `via` to the types of the key",
        zh: "`{model}` 的关联 `{join}` 执行失败：{error}。请把其 `via` 转换为主键的类型",
    }
    probe_part_fails(part: &Message, error: &Message) {
        en: "{part} fails: {error}",
        zh: "{part} 执行失败：{error}",
    }
    probe_type_not_comparable(subject: &Message, found: &str, cast: &str) {
        en: "{subject} is of the type {found}, which cannot be compared: write it as {cast}",
        zh: "{subject} 的类型是 {found}，无法比较：请写成 {cast}",
    }
    probe_kept_column(written: &str, model: &Name) {
        en: "the column {written:.200}, which `{model}` keeps for its joins,",
        zh: "`{model}` 为关联而保留的列 {written:.200}",
    }
    probe_field(field: &Name, model: &Name, written: &str) {
        en: "the field `{field}` of `{model}` ({written:.200})",
        zh: "`{model}` 的字段 `{field}` ({written:.200})",
    }
    probe_formula(indicator: &Name) {
        en: "the formula of `{indicator}`",
        zh: "`{indicator}` 的公式",
    }
    probe_window(time: &Name) {
        en: "the window on `{time}`, by its `format` or `type`,",
        zh: "`{time}` 上的统计周期（按其 `format` 或 `type`）",
    }
    probe_condition(condition: &str, indicator: &Name) {
        en: "the condition {condition:.200} of `{indicator}`",
        zh: "`{indicator}` 的条件 {condition:.200}",
    }
    probe_type_aside(found: &str) {
        en: ", which is of the type {found},",
        zh: "（类型为 {found}）",
    }
    probe_aggregate(agg: Agg, of: &str, hint: &Message, indicator: &Name) {
        en: "the {agg} of {of:.200}{hint} in `{indicator}`",
        zh: "`{indicator}` 中对 {of:.200}{hint} 的 {agg}",
    }
    probe_needs_plain_number(part: &Message, number: &str) {
        en: "{part} needs a plain number: write it as {number}",
        zh: "{part} 需要普通的数值：请写成 {number}",
    }
    probe_sum_would_round(indicator: &Name, fault: &Message) {
        en: "in `{indicator}`, {fault}",
        zh: "在 `{indicator}` 中，{fault}",
    }
    probe_value(indicator: &Name) {
        en: "the value of `{indicator}`",
        zh: "指标 `{indicator}`",
    }
}
