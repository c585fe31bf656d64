//! The keys of a definition whose table Rota builds.

use rota_warehouse::DEFAULT_LIFECYCLE;

use super::key::{Key, Shape};
use super::{standards, storage};
use crate::limits::MAX_LOOKBACK_DAYS;

pub const GROUP: &[&Key] = &[INTO, standards::WAIVE];

/// These say how the table is kept.
pub const KEEPING: &[&Key] = &[LIFECYCLE, LOOKBACK, STORAGE];

pub const INTO: &Key = &Key::new("into", Shape::Text).label("Table name", "表名").help(
    "Its own name in the project's schema for results, if empty",
    "留空则在项目的结果 schema 下使用同名表",
);

pub const LIFECYCLE: &Key = &Key::new("lifecycle", Shape::Days { min: 1, max: DEFAULT_LIFECYCLE })
    .label("Lifecycle", "生命周期（天）")
    .help("Days that a partition is kept", "分区保留的天数")
    .in_defaults();

pub const LOOKBACK: &Key = &Key::new("lookback", Shape::Days { min: 0, max: MAX_LOOKBACK_DAYS })
    .label("Look back", "回刷天数")
    .help("Each run also rewrites this many earlier days", "每次运行同时重写之前的这些天")
    .in_defaults();

pub const STORAGE: &Key =
    &Key::new("storage", Shape::Keys(storage::KEYS)).label("Storage", "存储").in_defaults();
