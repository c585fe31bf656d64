//! Reads a map by the names of its keys. Only `standards` does, for its own options.

use rota_message::Message;

use super::field::Field;

pub(crate) struct Keys(&'static [&'static [&'static str]]);

impl Keys {
    pub const fn only(known: &'static [&'static [&'static str]]) -> Self {
        Self(known)
    }
}

pub(crate) struct ObjectByName<'a>(Field<'a>);

impl<'a> Field<'a> {
    /// Reports each key that is not one of `keys`.
    pub fn object(&self, keys: &Keys) -> Option<ObjectByName<'a>> {
        self.report_unknown_keys(keys.0.iter().copied().flatten().copied())?;
        Some(ObjectByName(self.clone()))
    }

    /// As [`Field::parse_as`], with a message that is already made.
    pub fn parse<T>(
        &self,
        wanted: impl Into<Message>,
        read: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        self.parse_as(|| wanted.into(), read)
    }
}

impl<'a> ObjectByName<'a> {
    /// The key's value, even if it is empty.
    pub fn written(&self, key: &'static str) -> Option<Field<'a>> {
        self.0.value.get(key).map(|value| self.0.child(key, value))
    }

    /// The key's value, unless it is empty.
    pub fn get(&self, key: &'static str) -> Option<Field<'a>> {
        self.written(key).filter(|field| !field.value.is_null())
    }
}
