//! Sending one alert to one place, once.

mod destination;
mod email;
mod failure;
mod formats;
mod http;

pub(crate) use self::destination::{Destination, pace};
pub(crate) use self::failure::SendFailure;
