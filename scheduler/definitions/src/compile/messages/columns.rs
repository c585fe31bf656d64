//! What can be wrong with a name that a warehouse definition uses, or with a column.

use rota_message::{Message, messages};
use rota_warehouse::Name;

use crate::Section;

messages! {
    definition_reference_unknown(name: &str, section: Section, hint: &Message) {
        en: "there is no `{name}` under `{section}`: {hint}",
        zh: "{section} 中没有 {name}：{hint}",
    }
    hint_declare_it() {
        en: "declare it there, or correct the name",
        zh: "请先创建它，或修改名称",
    }
    definition_broken_for_unknown_cause() {
        en: "the project has too many problems to tell why",
        zh: "项目的问题过多，无法确定原因",
    }
    column_name_reserved(prefix: &str) {
        en: "names that begin with `{prefix}` are Rota's own: choose another",
        zh: "以 {prefix} 开头的名称由 Rota 保留，请换一个",
    }
    column_list_too_long(limit: usize) {
        en: "a list has at most {limit} columns: use fewer",
        zh: "一个列表最多有 {limit} 列，请减少",
    }
    column_listed_twice(column: &Name) {
        en: "`{column}` is listed twice: remove one",
        zh: "{column} 重复了，请去掉一个",
    }
    wanted_day_format() {
        en: "a format that begins with year, month and day, such as yyyyMMdd or yyyy-MM-dd \
             HH:mm:ss",
        zh: "以年月日开头的格式，如 yyyyMMdd 或 yyyy-MM-dd HH:mm:ss",
    }
    column_type_and_format_disagree() {
        en: "text needs a `format`, an integer is yyyyMMdd, and a date has none: correct one",
        zh: "文本类型需要日期格式，整数类型只能是 yyyyMMdd，日期类型不需要格式：请修改其中一项",
    }
}
