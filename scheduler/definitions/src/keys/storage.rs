//! The keys of `storage`.

use super::key::{Choice, Key, KeySet, Shape};

pub const KEYS: &KeySet = &KeySet::new(
    "storage",
    &[&[
        FORMAT,
        PROPERTIES,
        DISTRIBUTION_KEY,
        CLUSTERING_KEY,
        BITMAP_COLUMNS,
        EVENT_TIME_COLUMN,
        ORIENTATION,
        TABLE_GROUP,
    ]],
);

const FORMATS: Shape = Shape::Choice(&[
    Choice::new("orc", "ORC", "ORC"),
    Choice::new("parquet", "Parquet", "Parquet"),
    Choice::new("avro", "Avro", "Avro"),
    Choice::new("hudi", "Hudi", "Hudi"),
]);

pub const FORMAT: &Key = &Key::new("format", FORMATS)
    .label("File format", "文件格式")
    .help("On Trino, Hive and Spark", "适用于 Trino、Hive 和 Spark");

pub const PROPERTIES: &Key = &Key::new("properties", Shape::Map(&Shape::Scalar))
    .label("Table properties", "表属性")
    .help("They are passed to the engine as they are", "原样传给引擎");

pub const DISTRIBUTION_KEY: &Key = &Key::new("distribution_key", Shape::List(&Shape::Text))
    .label("Distribution key", "分布键")
    .help("On Hologres", "适用于 Hologres");

pub const CLUSTERING_KEY: &Key = &Key::new("clustering_key", Shape::List(&Shape::Text))
    .label("Clustering key", "聚簇键")
    .help("On Hologres", "适用于 Hologres");

pub const BITMAP_COLUMNS: &Key = &Key::new("bitmap_columns", Shape::List(&Shape::Text))
    .label("Bitmap columns", "位图索引列")
    .help("On Hologres", "适用于 Hologres");

pub const EVENT_TIME_COLUMN: &Key = &Key::new("event_time_column", Shape::List(&Shape::Text))
    .label("Event time column", "分段键")
    .help("On Hologres", "适用于 Hologres");

const ORIENTATIONS: Shape = Shape::Choice(&[
    Choice::new("column", "By column", "列存"),
    Choice::new("row", "By row", "行存"),
    Choice::new("row,column", "Both", "行列共存"),
]);

pub const ORIENTATION: &Key = &Key::new("orientation", ORIENTATIONS)
    .label("Orientation", "存储方式")
    .help("On Hologres", "适用于 Hologres");

pub const TABLE_GROUP: &Key = &Key::new("table_group", Shape::Text)
    .label("Table group", "Table Group")
    .help("On Hologres", "适用于 Hologres");
