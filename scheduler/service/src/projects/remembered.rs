//! Rota remembers the environment with which a project was last applied.

use rota_core::ProjectName;
use rota_definitions::Environment;
use rota_protocol::{EnvironmentChange, Error, Result};
use rota_store::{Json, rows};

use super::messages;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum RememberedEnvironment {
    /// The project is new, or has not been applied since Rota began to remember environments.
    #[default]
    Nothing,
    Applied(Option<Environment>),
}

impl RememberedEnvironment {
    pub fn read(row: &rows::Project) -> Result<Self> {
        let stored = row.environment.as_ref().map(Json::read).transpose()?;
        Ok(stored.map_or(Self::Nothing, Self::Applied))
    }

    pub fn stored(&self) -> Option<Json<Option<Environment>>> {
        if let Self::Applied(environment) = self { Some(Json::of(environment)) } else { None }
    }

    pub fn environment(&self) -> Option<&Environment> {
        if let Self::Applied(environment) = self { environment.as_ref() } else { None }
    }

    pub fn name(&self) -> Option<&str> {
        self.environment().map(|environment| environment.name.as_str())
    }

    /// Refuses to go from one environment to another unless that `is_meant`.
    pub(super) fn change_to(
        &self,
        new: &Self,
        project: &ProjectName,
        is_meant: bool,
    ) -> Result<Option<EnvironmentChange>> {
        let replaces = *self != Self::Nothing && self.name() != new.name();
        if replaces && !is_meant {
            let [old, new] = [self, new].map(|remembered| {
                remembered.name().map_or(messages::no_environment(), messages::named_environment)
            });
            let as_before =
                self.name().map_or(messages::leave_out_environment(), messages::add_environment);
            return Err(Error::Conflict(messages::environment_changed(
                project, &old, &new, &as_before,
            )));
        }
        Ok((self != new).then(|| EnvironmentChange { to: new.name().map(String::from), replaces }))
    }
}
