//! The keys that describe any definition to people.

use crate::keys::about::{DESCRIPTION, OWNER, TITLE};
use crate::limits::{MAX_DESCRIPTION_BYTES, MAX_SHORT_TEXT_BYTES};
use crate::read::Object;

pub(super) struct About {
    pub title: Option<String>,
    pub description: Option<String>,
    pub owner: Option<String>,
}

impl About {
    pub fn read(object: &Object) -> Self {
        let text = |key, max_bytes| Some(object.get(key)?.text(max_bytes)?.into_owned());
        Self {
            title: text(TITLE, MAX_SHORT_TEXT_BYTES),
            description: text(DESCRIPTION, MAX_DESCRIPTION_BYTES),
            owner: text(OWNER, MAX_SHORT_TEXT_BYTES),
        }
    }
}
