//! The keys of an entry of `depends_on`.

use super::key::{Choice, Key, KeySet, Shape};

pub const KEYS: &KeySet = &KeySet::new("edge", &[&[TASK, MATCH, WINDOW, BACK]]);

pub const TASK: &Key = &Key::new("task", Shape::Text)
    .label("Task", "任务")
    .help("task, project/task or tenant/project/task", "任务、项目/任务 或 租户/项目/任务")
    .example("load");

pub const MATCH: &Key = &Key::new(
    "match",
    Shape::Choice(&[
        Choice::new("all", "All in the period", "本周期全部"),
        Choice::new("last", "The last", "本周期最后一个"),
        Choice::new("past", "The latest before it", "此前最近一个"),
    ]),
)
.label("Its slots", "依赖的周期")
.by_default("all");

pub const WINDOW: &Key =
    &Key::new("window", Shape::Text).label("Or a window", "或依赖窗口").help("Such as 7d", "如 7d");

pub const BACK: &Key =
    &Key::new("back", Shape::Number { min: 0, max: 1000 }).label("Slots back", "向前偏移周期数");
