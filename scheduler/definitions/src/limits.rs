//! The bounds on a project. Those on a script are in `rota_core::sql`.

/// Holds for the files together, for the bundle, and for all SQL with its parameters filled in.
pub const MAX_PROJECT_BYTES: usize = 128 << 20;
pub const MAX_YAML_FILE_BYTES: usize = 64 << 20;
pub const MAX_YAML_FILES: usize = 500_000;
/// Files and folders of any kind.
pub const MAX_FOLDER_ENTRIES: usize = 2_000_000;
/// In all YAML files together, counting what an alias stands for each time that it is used.
pub const MAX_VALUES: usize = 10_000_000;
pub const MAX_NESTING: usize = 32;
pub const MAX_ENVIRONMENTS: usize = 100;

pub const MAX_TASKS: usize = 500_000;
pub const MAX_EDGES: usize = 2_000_000;
/// Tables, models, indicators and summaries together.
pub const MAX_DECLARATIONS: usize = 20_000;
pub const MAX_JOINS: usize = 50;
pub const MAX_TIME_DIMENSIONS: usize = 20;
/// A model's fields, or any list of columns.
pub const MAX_COLUMNS: usize = 1_000;
/// In one formula or summary, or below one comparison.
pub const MAX_OPERANDS: usize = 200;
/// Composites that rest on composites.
pub const MAX_COMPOSITE_DEPTH: usize = 32;
pub const MAX_LOOKBACK_DAYS: u16 = 366;
/// In one `params` map.
pub const MAX_PARAMS: usize = 1_000;
/// Of one task.
pub const MAX_CHECKS: usize = 100;
/// Any value but SQL, a parameter or a description.
pub const MAX_SHORT_TEXT_BYTES: usize = 2 << 10;
pub const MAX_DESCRIPTION_BYTES: usize = 64 << 10;

/// One more says that the list was cut short.
pub const MAX_PROBLEMS: usize = 100;
/// Under one task's `reads`, and under its `writes`.
pub const MAX_DECLARED_TABLES: usize = 1000;
/// A formula that holds its operands' definitions is stored as JSON, which nests at most 128 deep.
pub const MAX_UNFOLDED_DEPTH: usize = 24;
