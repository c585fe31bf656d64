//! An operator's action on one instance, a selection or whole tasks: its preview, and then the action.

mod cautions;
mod preview;
mod target;

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::extract::{Path, RawQuery, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use rota_service::{ActionKind, ActionResult, Error, InstanceView};
use serde::Deserialize;
use strum::VariantArray;

use self::preview::Preview;
pub use self::target::Target;
use super::backfills;
use crate::problem::{Problem, Result};
use crate::visit::{Submitted, Visit};
use crate::{App, paths};

#[derive(Debug, Clone, Copy, PartialEq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Action {
    Rerun,
    Unfreeze,
    MarkSuccess,
    Freeze,
    Kill,
    Backfill,
}

impl Action {
    pub const ON_INSTANCES: [Self; 5] =
        [Self::Rerun, Self::Unfreeze, Self::MarkSuccess, Self::Freeze, Self::Kill];

    pub fn path(self) -> String {
        format!("/act/{self}")
    }

    /// Those that would change the instance, as the scheduler itself judges.
    pub async fn possible(app: &App, visit: &Visit, instance: &InstanceView) -> Result<Vec<Self>> {
        let mut possible = Vec::new();
        for action in Self::ON_INSTANCES {
            if action.run(app, visit, &Target::instance(instance), true).await?.changed > 0 {
                possible.push(action);
            }
        }
        Ok(possible)
    }

    pub fn of(kind: ActionKind) -> Self {
        *Self::VARIANTS.iter().find(|action| action.kind() == kind).expect("each kind is an action")
    }

    fn kind(self) -> ActionKind {
        match self {
            Self::Rerun => ActionKind::Rerun,
            Self::Unfreeze => ActionKind::Unfreeze,
            Self::MarkSuccess => ActionKind::MarkSuccess,
            Self::Freeze => ActionKind::Freeze,
            Self::Kill => ActionKind::Kill,
            Self::Backfill => ActionKind::Backfill,
        }
    }

    async fn run(
        self,
        app: &App,
        visit: &Visit,
        target: &Target,
        dry_run: bool,
    ) -> rota_service::Result<ActionResult> {
        app.service.act_on_all(visit.caller(), self.kind(), target.requests()?, dry_run).await
    }

    /// What must be the same at the confirmation as in the preview. A second run could double a
    /// write, and a late mark could skip a run. Stopping is never late, but may not take in more.
    async fn standing(self, app: &App, visit: &Visit, plan: &ActionResult) -> Result<String> {
        let mut hasher = DefaultHasher::new();
        if matches!(self, Self::Rerun | Self::MarkSuccess | Self::Backfill) {
            app.service.last_action(visit.caller()).await?.hash(&mut hasher);
        }
        if matches!(self, Self::Rerun | Self::MarkSuccess) {
            plan.changed.hash(&mut hasher);
            for own in plan.touched.iter().filter(|group| group.effect.changes_anything()) {
                (&own.task, own.first, own.last, own.state).hash(&mut hasher);
            }
        }
        // A choice to start from the top holds only for the copies that the preview named.
        for caution in &plan.cautions {
            (&caution.task, caution.scheduled, &caution.only_copy).hash(&mut hasher);
        }
        Ok(format!("{:x}-{}", hasher.finish(), plan.changed))
    }
}

#[derive(Deserialize)]
pub struct Confirmation {
    /// The preview's query.
    target: String,
    /// The preview's [`Action::standing`].
    seen: Option<String>,
}

/// Whether a standing has the hash that was seen, and no more instances.
fn is_within(now: &str, seen: &str) -> bool {
    let parts = |text: &str| {
        text.split_once('-')
            .and_then(|(hash, count)| Some((hash.to_owned(), count.parse::<usize>().ok()?)))
    };
    parts(now).zip(parts(seen)).is_some_and(|(now, seen)| now.0 == seen.0 && now.1 <= seen.1)
}

fn needs_choice(plan: &ActionResult) -> bool {
    plan.cautions.iter().any(|caution| caution.needs_choice)
}

fn read(action: &str, query: &str) -> Result<(Action, Target)> {
    Ok((action.parse().map_err(|_| Problem::NoPage)?, Target::read(query)?))
}

pub async fn preview(
    State(app): State<App>,
    visit: Visit,
    Path(action): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let (action, target) = read(&action, &query.unwrap_or_default())?;
    if action == Action::Backfill && !target.has_dates() {
        return Ok(backfills::form::page(&visit, &target, ()).into_response());
    }
    if target.is_empty() {
        return Ok(preview::nothing_chosen(&visit, action, &target).into_response());
    }
    match action.run(&app, &visit, &target, true).await {
        Ok(plan) => Ok(Preview::new(&app, &visit, action, target, plan)
            .await?
            .page(&visit, false)
            .into_response()),
        Err(error @ (Error::Invalid(_) | Error::NotFound(_))) if action == Action::Backfill => {
            let said =
                crate::ui::errors(error.to_string().lines().take(20).map(visit.t.frame.refusal));
            Ok((Problem::from(error).status(), backfills::form::page(&visit, &target, said))
                .into_response())
        }
        Err(error) => Err(error.into()),
    }
}

pub async fn carry_out(
    State(app): State<App>,
    Path(action): Path<String>,
    Submitted(visit, form): Submitted<Confirmation>,
) -> Result<Response> {
    let (action, target) = read(&action, &form.target)?;
    let _turn = app.acting.lock().await;
    let plan = action.run(&app, &visit, &target, true).await?;
    let standing = action.standing(&app, &visit, &plan).await?;
    let changes_anything = plan.changed > 0 || !plan.whole_tasks.is_empty();
    let is_as_seen = changes_anything && form.seen.is_none_or(|seen| is_within(&standing, &seen));
    if is_as_seen && !needs_choice(&plan) {
        let id = action.run(&app, &visit, &target, false).await?.id.unwrap_or_default();
        let back = target.back.as_deref().filter(|_| action != Action::Backfill);
        let next = back.map_or_else(|| paths::action(id), |back| paths::local(back).to_owned());
        return Ok(Redirect::to(&next).into_response());
    }
    let preview = Preview::new(&app, &visit, action, target, plan).await?;
    Ok((StatusCode::CONFLICT, preview.page(&visit, !is_as_seen)).into_response())
}
