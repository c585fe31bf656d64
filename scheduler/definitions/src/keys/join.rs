//! The keys of an entry of a model's `joins`.

use super::about;
use super::key::{Choice, Key, KeySet, Shape};

pub const KEYS: &KeySet = &KeySet::new("join", &[&[TABLE, VIA, TYPE, AS_OF], about::GROUP]);

pub const TABLE: &Key = &Key::new("table", Shape::Text).label("Table", "维表").example("goods");

pub const VIA: &Key = &Key::new("via", Shape::List(&Shape::Text))
    .label("Join on", "关联字段")
    .help("A value for each column of its key", "维表主键的每一列对应一个值")
    .example("[order_line.goods_id]");

const TYPES: Shape = Shape::Choice(&[
    Choice::new("left", "All facts", "左关联"),
    Choice::new("inner", "Matching facts", "内关联"),
    Choice::new("right", "All members", "右关联"),
]);

pub const TYPE: &Key = &Key::new("type", TYPES).label("Keep", "关联方式").by_default("left");

const MOMENTS: Shape = Shape::Choice(&[
    Choice::new("business_date", "Business date", "业务日期"),
    Choice::new("fact_date", "Fact's date", "事实发生日期"),
    Choice::new("latest", "Latest", "最新"),
]);

pub const AS_OF: &Key = &Key::new("as_of", MOMENTS)
    .label("As of", "取数时点")
    .help("For snapshots and zippers", "用于全量表和拉链表")
    .by_default("business_date");
