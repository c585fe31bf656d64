//! Which advice goes with each reason to wait. A language only words it.

use rota_core::{Gap, State};
use rota_service::{MissingSlots, Reason, Role};

use super::{Text, Why};

#[derive(Clone, Copy)]
pub enum WayOut {
    TryNow,
    Unfreeze,
    ResumeBackfill,
    ResumeDispatch,
    MarkUnreported,
    AwaitRoom,
    AwaitSource,
    OpenOther,
    UnfreezeOther,
    RepairOther,
    AskToRepair,
    AskToSupply,
    BackfillMissing,
    MarkMissing,
    MoveEnd,
    SetStart,
}

/// Something to do, with the command that does it.
pub struct Advice {
    pub text: Text,
    pub command: Option<String>,
}

impl Why {
    /// The role is the visitor's on the task that is in the way.
    pub fn ways_out(&self, reason: &Reason, role: Option<Role>) -> Vec<Advice> {
        let may_operate = role >= Some(Role::Operator);
        let way = match reason {
            Reason::Time | Reason::Overlap { .. } => return Vec::new(),
            Reason::Retry { .. } | Reason::NextTry { .. } => WayOut::TryNow,
            Reason::Frozen => WayOut::Unfreeze,
            Reason::BackfillPaused { .. } => WayOut::ResumeBackfill,
            Reason::Paused => WayOut::ResumeDispatch,
            Reason::Report => WayOut::MarkUnreported,
            Reason::SourceFull { .. } => WayOut::AwaitRoom,
            Reason::SourceDown { .. } => WayOut::AwaitSource,
            Reason::Instance { state, .. } | Reason::Turn { state, .. } => match state {
                State::Queued | State::Running | State::Retrying | State::Success => {
                    return Vec::new();
                }
                State::Waiting | State::Blocked if role.is_some() => WayOut::OpenOther,
                State::Waiting => return Vec::new(),
                State::Frozen if may_operate => WayOut::UnfreezeOther,
                _ if may_operate => WayOut::RepairOther,
                _ => WayOut::AskToRepair,
            },
            Reason::Missing(slots) if slots.gap == Gap::Future => return Vec::new(),
            Reason::Missing(slots) if may_operate => return self.supply(slots),
            Reason::Missing(_) => WayOut::AskToSupply,
        };
        vec![self.say(way)]
    }

    fn say(&self, way: WayOut) -> Advice {
        Advice { text: (self.way_out)(way), command: None }
    }

    fn supply(&self, slots: &MissingSlots) -> Vec<Advice> {
        let run = |way, verb| Advice {
            command: Some(format!("rota {verb} {}", slots.arguments())),
            ..self.say(way)
        };
        let mark = run(WayOut::MarkMissing, "mark-success");
        let backfill = run(WayOut::BackfillMissing, "backfill");
        match slots.gap {
            Gap::Ended => vec![self.say(WayOut::MoveEnd), mark],
            _ if slots.is_built => vec![backfill],
            Gap::Unpublished => vec![backfill, mark, self.say(WayOut::SetStart)],
            Gap::Manual | Gap::Future => vec![backfill, mark],
        }
    }
}
