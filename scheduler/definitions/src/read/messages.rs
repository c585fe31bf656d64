//! What can be wrong with a single key or value.

use humantime::FormattedDuration;
use rota_message::{Message, messages, plural};

messages! {
    definition_key_unknown(hint: &Message) {
        en: "unknown key: {hint}",
        zh: "无法识别此配置项：{hint}",
    }
    definition_key_missing(key: &str, example: &str) {
        en: "`{key}` is missing: add it, as in `{key}: {example}`",
        zh: "缺少 {key}，例如 {key}: {example}",
    }
    definition_value_unknown(text: &str, hint: &Message) {
        en: "unknown value {text:?}: {hint}",
        zh: "无法识别 {text:?}：{hint}",
    }
    definition_value_unexpected(wanted: &Message, found: &Message) {
        en: "expected {wanted}, but found {found}",
        zh: "应为{wanted}，实际是 {found}",
    }
    definition_text_too_long(kib: usize) {
        en: "this is over {kib} KiB: shorten it",
        zh: "内容超过 {kib} KiB，请缩短",
    }
    definition_text_has_nul() {
        en: "this holds a NUL character: remove it",
        zh: "其中含有 NUL 字符，请删除",
    }
    definition_time_zone_unknown(name: &str, hint: &Message) {
        en: "unknown time zone {name:?}: {hint}",
        zh: "无法识别时区 {name:?}：{hint}",
    }
    definition_key_has_lookalike(position: usize, character: &Message, advice: &Message) {
        en: "character {position} of the key is {character}: if that is a slip, {advice}",
        zh: "配置项名称的第 {position} 个字符是 {character}：如果是误输入，{advice}",
    }
    definition_value_has_lookalike(position: usize, character: &Message, advice: &Message) {
        en: "character {position} of the value is {character}: if that is a slip, {advice}",
        zh: "值的第 {position} 个字符是 {character}：如果是误输入，{advice}",
    }

    hint_closest_word(meant: &str) {
        en: "did you mean `{meant}`?",
        zh: "是否想填 {meant}？",
    }
    hint_known_words(known: &str) {
        en: "use one of {known}",
        zh: "可选值有 {known}",
    }
    hint_iana_time_zone() {
        en: "use an IANA name, such as Asia/Shanghai or UTC",
        zh: "请使用 IANA 时区名，如 Asia/Shanghai 或 UTC",
    }

    found_nothing() {
        en: "nothing",
        zh: "空值",
    }
    found_list() {
        en: "a list",
        zh: "列表",
    }
    found_map() {
        en: "a map",
        zh: "键值对",
    }
    found_long_text() {
        en: "a long text",
        zh: "一段长文本",
    }

    // These follow 应为, so the Chinese has a space before a Latin letter or a digit.
    wanted_map() {
        en: "a map of `key: value`",
        zh: "键值对",
    }
    wanted_text() {
        en: "text",
        zh: "文本",
    }
    wanted_quoted_text() {
        en: "text, in quotes",
        zh: "带引号的文本",
    }
    wanted_flag() {
        en: "true or false",
        zh: " true 或 false",
    }
    wanted_number(min: f64, max: f64) {
        en: "a number from {min} to {max}",
        zh: " {min} 至 {max} 之间的数字",
    }
    wanted_days(min: u16, max: u16) {
        en: "a number of days from {min} to {max}",
        zh: " {min} 至 {max} 之间的天数",
    }
    wanted_duration(min: FormattedDuration, max: FormattedDuration) {
        en: "a duration from {min} to {max}, such as 90s, 2m or 1h30m",
        zh: " {min} 至 {max} 之间的时长，如 90s、2m 或 1h30m",
    }
    wanted_duration_of_days(min: FormattedDuration, days: u32) {
        en: ("a duration from {min} to {days}day{}, such as 90s, 2m or 1h30m", plural(*days as usize)),
        zh: " {min} 至 {days} 天之间的时长，如 90s、2m 或 1h30m",
    }
    wanted_date() {
        en: "a date from 1970 to 2199, as 2027-01-04 or 20270104",
        zh: " 1970 至 2199 年的日期，如 2027-01-04 或 20270104",
    }
    wanted_time_of_day() {
        en: "a time from \"00:00\" to \"23:59\", in whole minutes",
        zh: " \"00:00\" 至 \"23:59\" 之间的时间，精确到分钟",
    }
}
