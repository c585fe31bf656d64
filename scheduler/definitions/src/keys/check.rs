//! The keys of an entry of `checks`.

use super::key::{Key, KeySet, Shape};

pub const KEYS: &KeySet = &KeySet::new("check", &[&[SQL, WARN]]);

pub const SQL: &Key = &Key::new("sql", Shape::LongText)
    .label("Query for bad rows", "查询异常行的 SQL")
    .example("select id from dwd.orders where amount < 0");

pub const WARN: &Key = &Key::new("warn", Shape::Flag).label("Only warn", "仅告警");
