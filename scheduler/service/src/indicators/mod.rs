//! The indicator catalog and the explorer.

mod catalogs;
mod columns;
mod entries;
mod explore;
mod flat;
mod freshness;
mod lineage;
mod messages;
mod reading;
mod results;
mod spreadsheet;
mod wording;

pub use self::entries::{Define, IndicatorSearch};
pub use self::explore::{Exploration, ExploreChoices};
pub use self::spreadsheet::{CSV_TYPE, to_csv};
pub use self::wording::define;
