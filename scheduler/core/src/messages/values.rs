//! Why a name, a period or a pasted character is refused.

use chrono::NaiveDate;
use rota_message::{Message, messages};

messages! {
    path_name_empty() {
        en: "a name cannot be empty",
        zh: "名称不能为空",
    }
    path_name_too_long(most: usize) {
        en: "a name has at most {most} characters",
        zh: "名称最多 {most} 个字符",
    }
    path_name_characters(name: &str) {
        en: "{name:?} is not a valid name: use letters, digits, `_`, `-` and `.`, and do not \
             begin with `-` or `.`",
        zh: "{name:?} 不是有效的名称：只能用字母、数字、_、- 和 .，且不能以 - 或 . 开头",
    }
    path_name_form(name: &str, form: &str) {
        en: "{name:?} is not of the form {form}",
        zh: "{name:?} 不符合 {form} 的格式",
    }
    period_not_understood(text: &str, most_days: u16) {
        en: "{text:?} is not a period: use 1d to {most_days}d, wtd, mtd, qtd, ytd, cw, cm, cq, cy \
             or td",
        zh: "{text:?} 不是统计周期，请填 1d 至 {most_days}d，或 wtd, mtd, qtd, ytd, cw, cm, cq, cy, td",
    }
    shift_not_understood(text: &str, most_years: u16) {
        en: "{text:?} is not a span of up to {most_years} years, such as 1 day, 2 weeks, 1 month, \
             1 quarter or 1 year",
        zh: "{text:?} 不是 {most_years} 年以内的时间跨度，请填如 1 day, 2 weeks, 1 month, 1 quarter, 1 year",
    }
    day_set_range(first: NaiveDate, last: NaiveDate) {
        en: "{first} to {last}",
        zh: "{first} 至 {last}",
    }
    /// The name is the one that Unicode's charts use, so it is not translated.
    lookalike_invisible(code_point: &str, name: &str) {
        en: "an invisible {code_point} ({name})",
        zh: "不可见字符 {code_point}（{name}）",
    }
    lookalike_visible(character: char, code_point: &str, name: &str) {
        en: "`{character}`, {code_point} ({name})",
        zh: "字符“{character}”（{code_point}）",
    }
    lookalike_advice_remove() {
        en: "remove it",
        zh: "请删除",
    }
    lookalike_advice_space() {
        en: "write an ordinary space, or remove it",
        zh: "请改为普通空格或删除",
    }
    lookalike_advice_replace(plain: &str) {
        en: "write `{plain}`",
        zh: "请改为半角的 {plain}",
    }
    lookalike_found(character: &Message, advice: &Message) {
        en: "there is {character} here: {advice}",
        zh: "此处有{character}，{advice}",
    }
}
