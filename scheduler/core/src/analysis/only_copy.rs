//! Finds the table that holds the only copy of rows which a script has taken from their place.

use super::access::{How, Kind, Region};
use super::restart::Progress;
use super::steps::{Analysis, Step};
use crate::sql::Moment;

/// Only this many copies are followed, and the oldest are forgotten first.
const MAX_COPIES: usize = 1000;

#[derive(Clone)]
struct RowCopy {
    holder: Region,
    origin: Region,
    /// The origin's rows are gone.
    is_only: bool,
    refill: Refill,
}

/// What the script has done to the origin since it took the rows away.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Refill {
    Nothing,
    /// The origin was filled from elsewhere or with only some of the rows, or the rows moved within
    /// its table.
    Refilled,
    PutBack,
}

impl Analysis {
    /// Returns the table that holds the only copy of some rows after a successful run, as when the
    /// script moves them out of a staging table.
    pub fn only_copy_after_success(&self, moment: Moment) -> Option<String> {
        let end = self.steps.len();
        let name = self.only_copy(moment, Progress { next: end, reached: end })?;
        // Any date in the name is left open, since this holds for every slot.
        let mut written = self.writes().map(|write| &write.access);
        Some(written.find(|access| access.at(moment).name == name)?.table.to_string())
    }

    /// Returns a table that holds the only copy of some rows, and that a start from the top would
    /// replace, clear or drop.
    pub(super) fn only_copy(&self, moment: Moment, progress: Progress) -> Option<String> {
        let mut copies: Vec<RowCopy> = Vec::new();
        for (index, step) in self.steps.iter().enumerate().take(progress.reached) {
            follow(step, moment, index < progress.next, &mut copies);
            copies.drain(..copies.len().saturating_sub(MAX_COPIES));
        }
        // A script that has finished meant to let the old rows go, as when it keeps one backup.
        let is_halfway = progress.next < self.steps.len();
        let enough = if is_halfway { Refill::PutBack } else { Refill::Refilled };
        let is_still_needed = |copy: &RowCopy| {
            let mut reads = self.steps[progress.next..].iter().flat_map(|step| &step.reads);
            let is_apart = !copy.holder.may_overlap(&copy.origin);
            copy.refill < enough
                || is_apart && reads.any(|read| read.at(moment).may_overlap(&copy.holder))
        };
        let would_go = |copy: &RowCopy| {
            let mut destroying =
                self.writes().filter(|write| write.how.destroys() && write.access.lasts());
            // A temporary table is gone already, and the user should not learn that from an empty
            // result.
            (is_halfway && copy.holder.kind == Kind::Temporary)
                || destroying.any(|write| write.access.at(moment).may_overlap(&copy.holder))
        };
        let found =
            copies.iter().find(|copy| copy.is_only && is_still_needed(copy) && would_go(copy));
        found.map(|copy| copy.holder.name.clone())
    }
}

fn follow(step: &Step, moment: Moment, is_certain: bool, copies: &mut Vec<RowCopy>) {
    let mut carried: Vec<RowCopy> = Vec::new();
    for read in step.reads.iter().filter(|_| step.feeds && !step.writes.is_empty()) {
        let region = read.at(moment);
        carried.extend(copies.iter().filter(|copy| copy.holder.may_overlap(&region)).cloned());
        if read.is_input {
            let (holder, mut origin) = (region.clone(), region);
            // A script that filters a table in place would filter the same partitions again.
            origin.rows.is_exact = true;
            carried.push(RowCopy { holder, origin, is_only: false, refill: Refill::Nothing });
        }
        carried.truncate(MAX_COPIES);
    }
    for write in &step.writes {
        let (region, how) = (write.access.at(moment), write.how);
        if how.destroys() {
            let taken = copies.iter_mut().chain(&mut carried);
            for copy in taken.filter(|copy| copy.origin.may_overlap(&region)) {
                (copy.is_only, copy.refill) = (true, Refill::Nothing);
            }
            copies.retain(|copy| !(is_certain && how.resets() && region.covers(&copy.holder)));
        }
        // A CREATE without a query makes an empty table.
        let is_empty = matches!(how, How::Create | How::CreateIfMissing)
            && (step.reads.is_empty() || !step.feeds);
        if how.fills() && !is_empty {
            copies.extend(
                carried.iter().map(|copy| RowCopy { holder: region.clone(), ..copy.clone() }),
            );
            for copy in copies.iter_mut().filter(|copy| copy.origin.may_overlap(&region)) {
                let source = carried.iter().find(|other| other.origin == copy.origin);
                let is_home = source.is_some() && copy.holder.may_overlap(&region);
                let is_in_place =
                    is_home && source.is_some_and(|source| source.holder.may_overlap(&region));
                let is_all_back = match is_in_place {
                    true => copy.origin.covers(&region) || !how.destroys(),
                    false => {
                        is_home
                            || step.reads.iter().any(|read| read.at(moment).covers(&copy.holder))
                    }
                };
                // An UPDATE brings no rows back. It may only set a flag that marks them as loaded.
                if is_in_place || (is_certain && how != How::Update) {
                    let refill = if is_all_back { Refill::PutBack } else { Refill::Refilled };
                    copy.refill = copy.refill.max(refill);
                }
            }
        }
    }
}
