//! Finds the table that holds the only copy of rows which a script has taken from their place.

use super::access::{How, Region};
use super::restart::Progress;
use super::{Analysis, Step};
use crate::sql::Moment;

/// Of more copies than this, the oldest are forgotten.
const MAX_COPIES: usize = 1000;

#[derive(Clone)]
struct Copy {
    holder: Region,
    origin: Region,
    /// The origin's rows are gone.
    is_only: bool,
    /// The script has since filled the origin again.
    is_put_back: bool,
    /// One statement replaced more of the origin's table than it read, so the rows may have moved.
    is_moved: bool,
}

impl Analysis {
    /// The same for a run that has succeeded, as when it moves rows out of a staging table.
    pub fn only_copy_after_success(&self, moment: Moment) -> Option<String> {
        let end = self.steps.len();
        let name = self.only_copy(moment, Progress { next: end, reached: end })?;
        // Any date in the name is left open, since this holds for every slot.
        let mut written = self.writes().map(|write| &write.access);
        Some(written.find(|access| access.at(moment).name == name)?.table.to_string())
    }

    /// One that running the script again from the top would replace, clear or drop.
    pub(super) fn only_copy(&self, moment: Moment, progress: Progress) -> Option<String> {
        let mut copies: Vec<Copy> = Vec::new();
        for (index, step) in self.steps.iter().enumerate().take(progress.reached) {
            follow(step, moment, index < progress.next, &mut copies);
            copies.drain(..copies.len().saturating_sub(MAX_COPIES));
        }
        let is_still_needed = |copy: &Copy| {
            let mut reads = self.steps[progress.next..].iter().flat_map(|step| &step.reads);
            !copy.is_put_back || reads.any(|read| read.at(moment).may_overlap(&copy.holder))
        };
        let would_go = |copy: &Copy| {
            let mut destroying =
                self.writes().filter(|write| write.how.destroys() && write.access.lasts());
            destroying.any(|write| write.access.at(moment).may_overlap(&copy.holder))
        };
        // A script that rewrites a table from a part of itself is meant to run again once it is through.
        let is_halfway = progress.next < self.steps.len();
        let is_at_risk = |copy: &Copy| match copy.holder.may_overlap(&copy.origin) {
            true => copy.is_moved && is_halfway,
            false => is_still_needed(copy),
        };
        let found = copies.iter().find(|copy| copy.is_only && is_at_risk(copy) && would_go(copy));
        found.map(|copy| copy.holder.name.clone())
    }
}

fn follow(step: &Step, moment: Moment, is_certain: bool, copies: &mut Vec<Copy>) {
    let mut carried: Vec<Copy> = Vec::new();
    for read in step.reads.iter().filter(|_| step.feeds && !step.writes.is_empty()) {
        let region = read.at(moment);
        carried.extend(copies.iter().filter(|copy| copy.holder.may_overlap(&region)).cloned());
        if read.is_input {
            let (holder, origin) = (region.clone(), region);
            carried.push(Copy {
                holder,
                origin,
                is_only: false,
                is_put_back: false,
                is_moved: false,
            });
        }
        carried.truncate(MAX_COPIES);
    }
    for write in &step.writes {
        let (region, how) = (write.access.at(moment), write.how);
        if how.destroys() {
            let taken = copies.iter_mut().chain(&mut carried);
            for copy in taken.filter(|copy| copy.origin.may_overlap(&region)) {
                (copy.is_only, copy.is_put_back) = (true, false);
            }
            for copy in carried.iter_mut().filter(|copy| copy.holder.may_overlap(&region)) {
                copy.is_moved |= !copy.origin.covers(&region);
            }
            copies.retain(|copy| !(is_certain && how.resets() && region.covers(&copy.holder)));
        }
        // A CREATE without a query makes an empty table.
        let is_empty = matches!(how, How::Create | How::CreateIfMissing)
            && (step.reads.is_empty() || !step.feeds);
        if how.fills() && !is_empty {
            copies
                .extend(carried.iter().map(|copy| Copy { holder: region.clone(), ..copy.clone() }));
            for copy in copies.iter_mut().filter(|copy| copy.origin.may_overlap(&region)) {
                copy.is_put_back |= is_certain;
            }
        }
    }
}
