//! The API, over HTTP.

mod audit;
mod bad_input;
mod cross_tenant;
mod external;
mod idempotency;
mod listener;
mod manual;
mod paging;
mod passwords;
mod secrets;
mod tables;
mod tokens;
mod versions;
mod walk;
