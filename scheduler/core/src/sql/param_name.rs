//! What a parameter may be called.

use crate::MAX_NAME_CHARS;

/// Returns whether `${name}` can refer to it.
pub fn is_param_name(name: &str) -> bool {
    (1..=MAX_NAME_CHARS).contains(&name.chars().count()) && name.chars().all(is_name_char)
}

pub(super) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}
