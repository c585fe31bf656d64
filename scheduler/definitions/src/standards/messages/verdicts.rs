//! How a breach is reported, what was not judged, and what is wrong with the settings.

use std::fmt::Display;

use rota_message::{Message, messages};

messages! {
    standard_required(rule: impl Display, fault: &Message, fix: &Message) {
        en: "[{rule}] {fault}: {fix}, or `waive: {{{rule}: <reason>}}`",
        zh: "[{rule}] {fault}：{fix}，或用 `waive: {{{rule}: <理由>}}` 豁免",
    }
    standard_recommended(rule: impl Display, fault: &Message, fix: &Message) {
        en: "[{rule}] {fault}: {fix}",
        zh: "[{rule}] {fault}：{fix}",
    }
    standard_waived(rule: impl Display, fault: &Message, reason: &str) {
        en: "[{rule}] {fault} ({reason})",
        zh: "[{rule}] {fault}（{reason}）",
    }
    standard_not_judged(rule: impl Display, what: &Message) {
        en: "[{rule}] {what}",
        zh: "[{rule}] {what}",
    }
    standard_unknown_entity_ids() {
        en: "whether ids with different names are one entity's",
        zh: "名称不同的 ID 是否属于同一实体",
    }
    standard_unknown_table_groups() {
        en: "joins of tables whose group this project does not name",
        zh: "本项目未指定 Table Group 的表之间的关联",
    }
    standard_unknown_nullable_columns() {
        en: "which columns hold NULL, in tables that this project does not create",
        zh: "在非本项目创建的表中，哪些列含有 NULL",
    }
    standard_unknown_cardinality() {
        en: "how many values a column has, unless it is the key",
        zh: "主键以外的列有多少个不同的值",
    }
    standard_unknown_money_names() {
        en: "money whose name does not say so: list its words under `money`",
        zh: "从名称看不出的金额：请在 money 下列出相应的词",
    }
    standard_expected_choice() {
        en: "`hologres`, or `{{hologres: {{domains: [..]}}}}`",
        zh: " hologres 或 {{hologres: {{domains: [..]}}}}",
    }
    standard_list_length(limit: usize) {
        en: "give 1 to {limit} values, or leave this key out",
        zh: "请填写 1 至 {limit} 个值，或去掉此项",
    }
    standard_expected_word() {
        en: "a word of letters and digits, or several joined by `_`",
        zh: "由字母和数字组成的词，或用 _ 连接的多个词",
    }
    standard_expected_pattern() {
        en: "a pattern in quotes, such as \"{{domain}}_{{name}}\"",
        zh: "带引号的模式，如 \"{{domain}}_{{name}}\"",
    }
    standard_pattern_invalid() {
        en: "this is not a pattern: use lower-case letters, digits and `_`, with `{{domain}}` \
             for a domain, `{{a|b}}` for a choice and any other `{{name}}` for any words",
        zh: "这不是有效的模式：只能用小写字母、数字和 _，用 {{domain}} 表示数据域，{{a|b}} 表示多选一，其他 {{name}} 表示任意词",
    }
    standard_waivers_not_a_map() {
        en: "give each rule its reason, as in `{{select_star: copies every column}}`",
        zh: "请为每条规则写明理由，如 {{select_star: 需要复制所有列}}",
    }
    standard_rule_unknown(hint: &Message) {
        en: "unknown rule: {hint}",
        zh: "无法识别此规则：{hint}",
    }
    standard_waiver_without_reason() {
        en: "a waiver needs its reason: say in words why the rule does not apply",
        zh: "豁免须有理由：请用文字说明此规则为何不适用",
    }
    standard_sql_too_complex(max_tokens: usize, max_depth: i32) {
        en: "has over {max_tokens} tokens or {max_depth} levels of parentheses",
        zh: "超过 {max_tokens} 个词或 {max_depth} 层括号",
    }
    standard_sql_unparsable() {
        en: "cannot be parsed",
        zh: "无法解析",
    }
    standard_statement_unread(reason: &Message) {
        en: "this statement {reason}, and runs as it is",
        zh: "这条语句{reason}，将照常运行",
    }
    standard_script_unsplittable() {
        en: "Hologres would not split this SQL into statements",
        zh: "Hologres 无法把这段 SQL 拆分为语句",
    }
    standard_unknown_copied_table(table: impl Display) {
        en: "{table} copies what it has from another table",
        zh: "{table} 的结构复制自另一张表",
    }
    standard_unknown_query_columns(table: impl Display) {
        en: "[column_comment] a query names the columns of {table}",
        zh: "[column_comment] {table} 的列由查询决定",
    }
    standard_sql_query_unparsable() {
        en: "has a query that cannot be parsed",
        zh: "含有无法解析的查询",
    }
    standard_sql_calls_procedure() {
        en: "calls a procedure whose effect is not known",
        zh: "调用了效果未知的存储过程",
    }
    standard_expression_unread(reason: &Message) {
        en: "this expression {reason}",
        zh: "此表达式{reason}",
    }
    standard_unknown_table_properties(table: impl Display) {
        en: "the comments and properties of {table}, which a statement that was not judged may \
             set",
        zh: "{table} 的注释和属性，它们可能由未检查的语句设置",
    }
}
