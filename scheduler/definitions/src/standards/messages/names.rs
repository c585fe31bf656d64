//! The breaches of the rules on names, and their fixes.

use std::fmt::Display;

use rota_message::{Message, messages};

messages! {
    standard_name_lacks_suffix(table: impl Display, suffix: &str) {
        en: "{table} does not end in `{suffix}`",
        zh: "{table} 未以 {suffix} 结尾",
    }
    standard_fix_suffix(table: impl Display, suffix: &str) {
        en: "name it {table}{suffix}",
        zh: "请命名为 {table}{suffix}",
    }
    standard_task_name(table: impl Display) {
        en: "this task loads {table}",
        zh: "此任务写入 {table}",
    }
    standard_fix_task_name(table: &str) {
        en: "name it `holo_{table}`, or `<source>2holo_{table}` for an import",
        zh: "请命名为 holo_{table}，导入任务则命名为 <source>2holo_{table}",
    }
    standard_table_in_no_layer(table: impl Display) {
        en: "{table} is in no layer",
        zh: "{table} 不属于任何分层",
    }
    standard_fix_layer(layers: &str) {
        en: "use a schema `<bu>_<layer>`, with one of {layers}",
        zh: "请使用形如 <bu>_<layer> 的 schema，分层可选 {layers}",
    }
    standard_table_name(table: impl Display, layer: &str) {
        en: "{table} is not named as the {layer} layer's tables are",
        zh: "{table} 不符合 {layer} 层的表命名规范",
    }
    standard_fix_table_name(forms: &Message) {
        en: "name it {forms}",
        zh: "请命名为 {forms}",
    }
    standard_fix_table_name_with_key(forms: &Message, key: &str) {
        en: "name it {forms} with `{key}`",
        zh: "请用 {key} 将它命名为 {forms}",
    }
    standard_fix_with_domains(fix: &Message, domains: &str) {
        en: "{fix}, where the domain is one of {domains}",
        zh: "{fix}，其中数据域可选 {domains}",
    }
    standard_temporary_name(table: impl Display) {
        en: "{table} is a temporary table",
        zh: "{table} 是临时表",
    }
    standard_fix_temporary_name() {
        en: "name it `tmp_<name>_01`",
        zh: "请命名为 tmp_<name>_01",
    }
    standard_table_group_name(table: impl Display, group: &str) {
        en: "{table} is in the table group {group}",
        zh: "{table} 属于 Table Group {group}",
    }
    standard_fix_table_group_name() {
        en: "name it `<bu>_<layer>_<business>_tg`",
        zh: "请命名为 <bu>_<layer>_<business>_tg",
    }
}
