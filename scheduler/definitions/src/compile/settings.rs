//! The project's own settings: the top of `rota.yaml`.

use chrono_tz::Tz;
use rota_core::ProjectName;
use rota_core::sql::expand_fragment;
use rota_warehouse::MAX_FRAGMENT_BYTES;
use serde_json::Value;

use super::about::{ABOUT_KEYS, About};
use super::params::Params;
use super::run_settings::{RUN_KEYS, RunSettings};
use super::warehouse::{KEEPING_KEYS, Keeping};
use crate::problem::Problems;
use crate::read::{Field, Keys};

pub(crate) const SETTINGS_KEYS: &[&str] =
    &["tenant", "project", "timezone", "results", "params", "defaults", "standards", "waive"];

const KEYS: Keys = Keys::only(&[SETTINGS_KEYS, ABOUT_KEYS]);
const DEFAULTS_KEYS: Keys = Keys::only(&[RUN_KEYS, KEEPING_KEYS, &["owner"]]);

pub(crate) struct Settings<'a> {
    pub(super) project: ProjectName,
    pub(super) zone: Tz,
    pub(super) defaults: RunSettings<'a>,
    pub(super) default_owner: Option<String>,
    pub(super) default_keeping: Keeping,
    /// The schema of built tables, as written. Each task fills in its own parameters.
    pub(super) results: Option<Field<'a>>,
}

impl<'a> Settings<'a> {
    /// For settings that could not be read. Tasks are still checked, but for what rests on these.
    pub fn refused() -> Self {
        let defaults = RunSettings::refused();
        Self {
            project: project_name(None, None),
            zone: Tz::UTC,
            defaults,
            default_owner: None,
            default_keeping: Keeping::default(),
            results: None,
        }
    }

    pub fn read(field: &Field<'a>) -> Self {
        let Some(object) = field.object(&KEYS) else { return Self::refused() };
        About::read(&object);
        let tenant = object.require("tenant", "retail").and_then(|field| field.name());
        let project = object.require("project", "sales").and_then(|field| field.name());
        let project = project_name(tenant.as_deref(), project.as_deref());
        let zone = object.get("timezone").and_then(|field| field.time_zone()).unwrap_or(Tz::UTC);

        let params = Params::default().with_those_of(&object);
        let inherited = RunSettings { params, ..RunSettings::default() };
        let mut default_keeping = Keeping::default();
        let (defaults, default_owner) = match object.get("defaults") {
            None if object.is_misspelt("defaults") => (RunSettings::refused(), None),
            None => (inherited, None),
            Some(field) => {
                field.object(&DEFAULTS_KEYS).map_or((RunSettings::refused(), None), |own| {
                    default_keeping = default_keeping.with_those_of(&own);
                    (inherited.with_those_of(&own, &project), About::read(&own).owner)
                })
            }
        };
        let results = object.get("results").filter(|field| field.short_text().is_some());
        Self { project, zone, defaults, default_owner, default_keeping, results }
    }

    /// An expression of a definition with its parameters filled in, for the standards to judge.
    /// It reports nothing, since compiling the definition does.
    pub fn expand(&self, definition: &Value, expression: &str) -> Option<String> {
        let ignored = Problems::default();
        let object = Field::new(&[], definition, &ignored).object(&Keys::only(&[]))?;
        let params = self.defaults.params.with_those_of(&object);
        expand_fragment(expression, MAX_FRAGMENT_BYTES, |name| params.get(name)).ok()
    }
}

/// With a stand-in for a part that was refused.
fn project_name(tenant: Option<&str>, project: Option<&str>) -> ProjectName {
    let name = format!("{}/{}", tenant.unwrap_or("tenant"), project.unwrap_or("project"));
    name.parse().expect("both parts were checked")
}
