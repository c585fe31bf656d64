//! When open instances will start and end, and how they stand to their deadlines.

mod predictions;
mod snapshot;
