//! This module predicts when open instances will start and end, and whether they meet their
//! deadlines.

mod predictions;
mod snapshot;
