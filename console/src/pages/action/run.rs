//! Asking the service to try an action out, or to carry it out.

use std::hash::{DefaultHasher, Hash, Hasher};

use rota_protocol::{ActionResult, InstanceView};

use crate::app::App;
use crate::pages::target::Target;
use crate::params::Action;
use crate::problem::Result;
use crate::visit::Visit;

impl Action {
    /// Returns the actions that would change the instance, as the scheduler itself judges.
    pub async fn possible(app: &App, visit: &Visit, instance: &InstanceView) -> Result<Vec<Self>> {
        let mut possible = Vec::new();
        for action in Self::ON_INSTANCES {
            if action.run(app, visit, &Target::instance(instance), true).await?.changed > 0 {
                possible.push(action);
            }
        }
        Ok(possible)
    }

    pub(super) async fn run(
        self,
        app: &App,
        visit: &Visit,
        target: &Target,
        dry_run: bool,
    ) -> rota_protocol::Result<ActionResult> {
        app.service
            .act_on_all(visit.caller(), self.kind(), target.requests(visit.t)?, dry_run)
            .await
    }

    /// Sums up what must not change between a preview and its confirmation, since a second run
    /// could double a write and a late mark could skip a run. A kill or a freeze still applies if
    /// instances have ended since the preview, but not if it would now change more of them.
    pub(super) async fn fingerprint(
        self,
        app: &App,
        visit: &Visit,
        plan: &ActionResult,
    ) -> Result<String> {
        let mut hasher = DefaultHasher::new();
        if matches!(self, Self::Rerun | Self::MarkSuccess | Self::Backfill) {
            app.service.last_action(visit.caller()).await?.hash(&mut hasher);
        }
        if matches!(self, Self::Rerun | Self::MarkSuccess) {
            plan.changed.hash(&mut hasher);
            for group in plan.touched.iter().filter(|group| group.effect.changes_anything()) {
                (&group.task, group.first, group.last, group.state).hash(&mut hasher);
            }
        }
        // A choice to start from the top holds only for the copies that the preview named.
        for caution in &plan.cautions {
            (&caution.task, caution.scheduled, &caution.only_copy).hash(&mut hasher);
        }
        Ok(format!("{:x}-{}", hasher.finish(), plan.changed))
    }
}

/// Tells whether a fingerprint has the hash that was seen, and no more instances than were seen.
pub fn is_within(now: &str, seen: &str) -> bool {
    let parts = |text: &str| {
        text.split_once('-')
            .and_then(|(hash, count)| Some((hash.to_owned(), count.parse::<usize>().ok()?)))
    };
    parts(now).zip(parts(seen)).is_some_and(|(now, seen)| now.0 == seen.0 && now.1 <= seen.1)
}

pub fn needs_choice(plan: &ActionResult) -> bool {
    plan.cautions.iter().any(|caution| caution.needs_choice)
}
