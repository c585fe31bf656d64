//! Names of tenants, projects, tasks and sources.

use std::borrow::Borrow;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use rota_message::Message;
use serde::{Deserialize, Serialize};

use crate::messages::{display_as_message, values as messages};

pub const MAX_NAME_CHARS: usize = 128;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NameError {
    Empty,
    TooLong,
    Characters(String),
    Form { found: String, form: &'static str },
}

impl From<&NameError> for Message {
    fn from(error: &NameError) -> Self {
        match error {
            NameError::Empty => messages::path_name_empty(),
            NameError::TooLong => messages::path_name_too_long(MAX_NAME_CHARS),
            NameError::Characters(name) => messages::path_name_characters(name),
            NameError::Form { found, form } => messages::path_name_form(found, form),
        }
    }
}

display_as_message!(NameError);

impl std::error::Error for NameError {}

/// Checks one part of a name. A valid part is safe in a path, a URL and a shell word.
pub fn check_name(name: &str) -> Result<(), NameError> {
    let allowed = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.');
    if name.is_empty() {
        Err(NameError::Empty)
    } else if name.chars().count() > MAX_NAME_CHARS {
        Err(NameError::TooLong)
    } else if name.starts_with(['-', '.']) || !name.chars().all(allowed) {
        Err(NameError::Characters(name.to_owned()))
    } else {
        Ok(())
    }
}

macro_rules! path_name {
    ($name:ident, $form:literal) => {
        #[doc = concat!("`", $form, "`.")]
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(Arc<str>);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }

            pub fn tenant(&self) -> &str {
                self.0.split_once('/').map_or("", |(tenant, _)| tenant)
            }

            /// Returns the last part of the name.
            pub fn short(&self) -> &str {
                self.0.rsplit_once('/').map_or("", |(_, short)| short)
            }
        }

        impl FromStr for $name {
            type Err = NameError;

            fn from_str(text: &str) -> Result<Self, NameError> {
                if text.split('/').count() != $form.split('/').count() {
                    return Err(NameError::Form { found: text.to_owned(), form: $form });
                }
                text.split('/').try_for_each(check_name)?;
                Ok(Self(text.into()))
            }
        }

        impl TryFrom<String> for $name {
            type Error = NameError;

            fn try_from(text: String) -> Result<Self, NameError> {
                text.parse()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

path_name!(ProjectName, "tenant/project");
path_name!(SourceName, "tenant/source");
path_name!(TaskName, "tenant/project/task");

impl Borrow<str> for TaskName {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl TaskName {
    pub fn project(&self) -> ProjectName {
        ProjectName(self.0.rsplit_once('/').map_or("", |(project, _)| project).into())
    }

    pub fn is_in(&self, project: &ProjectName) -> bool {
        self.0.rsplit_once('/').is_some_and(|(prefix, _)| prefix == project.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_name_has_three_parts_in_any_script() {
        let name: TaskName = "零售/sales/订单_1.v2".parse().unwrap();
        assert_eq!(name.tenant(), "零售");
        assert_eq!(name.project().as_str(), "零售/sales");
        assert_eq!(name.short(), "订单_1.v2");
    }

    #[test]
    fn names_that_could_escape_are_refused() {
        for bad in ["a/b", "a/b/c/d", "a/../c", "a//c", "a/b/c d", "a/b/-c", "a/b/c\n", "a/b/*"] {
            assert!(bad.parse::<TaskName>().is_err(), "{bad:?}");
        }
        assert_eq!(check_name(&"长".repeat(129)), Err(NameError::TooLong));
    }
}
