//! The keys at the top of a project's YAML files. Loading resolves those that a bundle lacks.

use super::key::{Key, KeySet, Shape};
use super::{about, indicator, model, project, summary, table, task, zipper};

/// Only `rota.yaml` may have more than the sections.
pub const KEYS: &KeySet =
    &KeySet::new("file", &[project::GROUP, about::GROUP, &[ENVIRONMENTS], SECTIONS]);

pub const SECTIONS: &[&Key] = &[TASKS, TABLES, MODELS, INDICATORS, SUMMARIES];

pub const TASKS: &Key =
    &Key::new("tasks", Shape::Map(&Shape::Keys(task::KEYS))).label("Tasks", "任务");

pub const TABLES: &Key = &Key::new(
    "tables",
    Shape::Map(&Shape::Either(&[Shape::Keys(table::KEYS), Shape::Keys(zipper::KEYS)])),
)
.label("Tables", "表");

pub const MODELS: &Key =
    &Key::new("models", Shape::Map(&Shape::Keys(model::KEYS))).label("Models", "模型");

const INDICATOR: Shape = Shape::Either(&[
    Shape::Keys(indicator::ATOMIC_KEYS),
    Shape::Keys(indicator::DERIVED_KEYS),
    Shape::Keys(indicator::FORMULA_KEYS),
    Shape::Keys(indicator::COMPARISON_KEYS),
    Shape::Keys(indicator::EXTERNAL_KEYS),
]);

pub const INDICATORS: &Key =
    &Key::new("indicators", Shape::Map(&INDICATOR)).label("Indicators", "指标");

pub const SUMMARIES: &Key =
    &Key::new("summaries", Shape::Map(&Shape::Keys(summary::KEYS))).label("Summaries", "汇总表");

pub const ENVIRONMENTS: &Key =
    &Key::new("environments", Shape::Map(&Shape::Keys(ENVIRONMENT_KEYS)))
        .label("Environments", "环境")
        .help(
            "The settings that each overrides, when --env names it",
            "通过 --env 选用时，各环境覆盖的设置",
        );

pub const ENVIRONMENT_KEYS: &KeySet =
    &KeySet::new("environment", &[project::GROUP, about::GROUP, &[SOURCES]]);

pub const SOURCES: &Key =
    &Key::new("sources", Shape::Map(&Shape::Text)).label("Sources", "数据源映射").help(
        "The source that takes the place of each of these",
        "每个数据源在该环境下替换为哪个数据源",
    );
