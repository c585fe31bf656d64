//! The keys that say how a column holds a day.

use super::key::{Choice, Key, Shape};

pub const GROUP: &[&Key] = &[FORMAT, TYPE];

pub const FORMAT: &Key = &Key::new("format", Shape::Text).label("Date format", "日期格式").help(
    "Of a day kept as text. Empty for a date or a timestamp",
    "文本日期的格式；日期或时间戳类型请留空",
);

const TYPES: Shape = Shape::Choice(&[
    Choice::new("text", "Text", "文本"),
    Choice::new("integer", "Number, as 20270104", "整数，如 20270104"),
    Choice::new("date", "Date or timestamp", "日期或时间戳"),
]);

pub const TYPE: &Key = &Key::new("type", TYPES).label("Column type", "列类型");
