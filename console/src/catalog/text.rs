//! The kinds of text that every part of a catalog is made of.

pub type Text = &'static str;

/// A notice names a situation in its title, and explains it in its text.
pub struct Notice {
    pub title: Text,
    pub text: Text,
}
