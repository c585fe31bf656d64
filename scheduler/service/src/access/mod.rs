//! This module handles authentication, roles, accounts, tenants and the audit log.

mod audit;
mod authenticate;
mod caller;
mod grants;
mod idempotency;
mod messages;
mod tenants;
mod tokens;
mod users;

pub use self::authenticate::{Session, SignIn};
pub use self::caller::Caller;
pub use self::idempotency::{Claim, Ticket};
