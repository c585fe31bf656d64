//! Errors and notices as data, with their words in each language.
//!
//! Each crate declares what it can say with [`messages!`], and passes a [`Message`] on. Only a front
//! end turns one into text, by choosing its [`Wording`].

mod declare;
mod message;
#[cfg(test)]
mod tests;

pub use declare::{Argument, plural};
pub use message::{Message, StoredMessage, Wording};
