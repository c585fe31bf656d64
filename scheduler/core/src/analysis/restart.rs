//! How a script that stopped halfway can go on, so that the end equals one clean run.

use std::collections::{HashMap, HashSet};
use std::hash::Hasher;
use std::sync::Arc;

use rota_message::Message;
use serde::{Deserialize, Serialize};

use super::access::{How, Kind, Region, Write};
use super::steps::{Analysis, Doubt, Step};
use crate::messages::{display_as_message, runs as messages};
use crate::runner::Outcome;
use crate::sql::{Moment, Statement, StatementKind};

const MAX_TRIED_FAILURES: usize = 100;

/// How far the attempts of one run have come, in statements from 0. This is a stored format.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// The statements before this one have taken effect. It is the one that failed, or the BEGIN
    /// before that.
    pub next: usize,
    /// The statements from `next` to just before this one may have taken effect too.
    pub reached: usize,
}

/// Why starting from the top is not the same as a first run. This is a stored format.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hazard {
    pub kind: HazardKind,
    /// Statements are numbered from 1.
    pub statement: usize,
    /// It is empty for `Unknown`.
    pub table: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HazardKind {
    /// The statement's write would take effect twice.
    Doubles,
    /// The statement would read what the script has since changed.
    ReadsChanged,
    /// The statement would fail, since the script has created, dropped or altered its table.
    Fails,
    /// What the statement does is not known.
    Unknown,
}

impl From<&Hazard> for Message {
    fn from(hazard: &Hazard) -> Self {
        let Hazard { kind, statement, table } = hazard;
        match kind {
            HazardKind::Doubles => messages::hazard_writes_twice(*statement, table),
            HazardKind::ReadsChanged => messages::hazard_reads_changed_table(*statement, table),
            HazardKind::Fails => messages::hazard_statement_fails(*statement, table),
            HazardKind::Unknown => messages::hazard_writes_unknown(*statement),
        }
    }
}

display_as_message!(Hazard);

/// What a script has left that a start from the top would not undo. This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Leftover {
    pub hazard: Hazard,
    pub progress: Progress,
    /// A table that holds the only copy of some rows, and that a start from the top would replace.
    pub only_copy: Option<String>,
    /// The script has left rows in a staging table, which the run for another slot would take for
    /// its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_staged_rows: bool,
    pub restart: Restart,
    /// Each hashes the source's name and some statements: first those before `progress.next` that
    /// are not settings, and then all.
    pub fingerprints: (u64, u64),
    /// Something that the finished statements read has been rewritten since.
    pub is_stale: bool,
}

/// Whether a script can go on from where it stopped. This is a stored format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Restart {
    /// Going on gives the same tables as one clean run.
    Safe,
    /// Only a person can tell: a statement may have written, or did what the analysis cannot see.
    InDoubt,
    /// A person has chosen to go on.
    Chosen,
    /// A temporary table is gone, or another instance has used the script's tables.
    Impossible,
}

impl Leftover {
    /// Returns how far the run has come in these statements, if those that took effect are still
    /// the same. A person may have mended the rest, and the settings.
    pub fn progress_in(&self, source: &str, statements: &[Statement]) -> Option<Progress> {
        let (done, all) = self.fingerprints;
        if fingerprint(source, statements.iter()) == all {
            return Some(self.progress);
        } else if self.restart == Restart::Safe {
            return None;
        }
        let mut hasher = hasher_for(source);
        let work = statements.iter().enumerate().filter(|(_, statement)| is_work(statement));
        let mut next = statements.len();
        for (index, statement) in work {
            if hasher.finish() == done {
                next = index;
                break;
            }
            hash(&mut hasher, statement);
        }
        let reached = (next + self.progress.reached - self.progress.next).min(statements.len());
        (hasher.finish() == done).then_some(Progress { next, reached })
    }
}

fn is_work(statement: &&Statement) -> bool {
    statement.kind != StatementKind::Session
}

fn hasher_for(source: &str) -> fnv::FnvHasher {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(source.as_bytes());
    hasher
}

fn hash(hasher: &mut fnv::FnvHasher, statement: &Statement) {
    hasher.write(statement.sql.as_bytes());
    hasher.write_u8(0);
}

fn fingerprint<'a>(source: &str, statements: impl Iterator<Item = &'a Statement>) -> u64 {
    let mut hasher = hasher_for(source);
    statements.for_each(|statement| hash(&mut hasher, statement));
    hasher.finish()
}

/// An earlier attempt wrote these rows, so they differ from what a first run would find.
struct EarlierWrite {
    region: Region,
    how: How,
    statement: usize,
}

impl Analysis {
    /// Returns the indexes of the statements that an attempt sends: the settings so far, and the
    /// rest.
    pub fn statements_from(&self, progress: Progress) -> Vec<usize> {
        let is_sent = |&index: &usize| index >= progress.next || self.steps[index].is_setting;
        (0..self.steps.len()).filter(is_sent).collect()
    }

    /// Returns the progress after an attempt that went on from `before`. Outcomes of checks may
    /// follow.
    pub fn progress(
        &self,
        before: Progress,
        outcomes: impl IntoIterator<Item = Outcome>,
    ) -> Progress {
        let (mut progress, mut is_in_transaction) = (before, false);
        for (index, outcome) in self.statements_from(before).into_iter().zip(outcomes) {
            let kind = self.steps[index].kind;
            is_in_transaction |= kind == StatementKind::Begin;
            is_in_transaction &= !matches!(kind, StatementKind::Commit | StatementKind::Rollback);
            if index >= before.next && !is_in_transaction && outcome.may_have_taken_effect() {
                progress.reached = progress.reached.max(index + 1);
                if outcome == Outcome::Done {
                    progress.next = index + 1;
                }
            }
            // `COMMIT AND CHAIN` begins the next transaction at once.
            is_in_transaction |= kind == StatementKind::Commit && self.steps[index].doubt.is_some();
        }
        progress
    }

    /// Returns `None` if starting from the top is the same as a first run.
    pub fn leftover(
        &self,
        moment: Moment,
        (source, statements): (&str, &[Statement]),
        progress: Progress,
    ) -> Option<Leftover> {
        let hazard = self.hazard(moment, 0, progress)?;
        Some(Leftover {
            hazard,
            progress,
            only_copy: self.only_copy(moment, progress),
            has_staged_rows: self.has_staged_rows(progress),
            restart: self.restart(moment, progress),
            fingerprints: (
                fingerprint(source, statements[..progress.next].iter().filter(is_work)),
                fingerprint(source, statements.iter()),
            ),
            is_stale: false,
        })
    }

    fn has_staged_rows(&self, progress: Progress) -> bool {
        let writes = |steps: &'_ [Step], is_wanted: fn(&Write) -> bool| -> HashSet<Arc<str>> {
            let wanted =
                steps.iter().flat_map(|step| &step.writes).filter(|write| is_wanted(write));
            wanted.map(|write| write.access.table.clone()).collect()
        };
        let filled = writes(&self.steps[..progress.reached], |write| write.how == How::Append);
        let emptied = writes(&self.steps[progress.next..], |write| {
            write.how.resets() && write.access.rows.is_whole_table()
        });
        let mut reads = self.steps.iter().filter(|step| step.feeds).flat_map(|step| &step.reads);
        reads.any(|read| {
            read.is_input && filled.contains(&read.table) && emptied.contains(&read.table)
        })
    }

    fn restart(&self, moment: Moment, progress: Progress) -> Restart {
        let (done, rest) = self.steps.split_at(progress.next);
        if needs_lost_table(done, rest) {
            Restart::Impossible
        } else if done.iter().any(Step::is_opaque)
            || self.hazard(moment, progress.next, progress).is_some()
        {
            Restart::InDoubt
        } else {
            Restart::Safe
        }
    }

    /// Returns the number of the first statement after whose failure no retry can follow, and why.
    pub fn withheld_retry(&self, moment: Moment) -> Option<(usize, Hazard)> {
        // A script without a doubt or a temporary table can go on from any statement that the
        // engine has refused.
        let is_in_the_way =
            |step: &Step| step.is_opaque() || step.writes.iter().any(|write| !write.access.lasts());
        let first = self.steps.iter().position(is_in_the_way)?;
        (first..self.steps.len()).take(MAX_TRIED_FAILURES).find_map(|index| {
            // A procedure commits as it goes, so it is in doubt when it fails.
            let is_hidden = self.steps[index].doubt == Some(Doubt::Hidden);
            let last = if is_hidden { Outcome::Lost } else { Outcome::Rejected };
            let outcomes = std::iter::repeat_n(Outcome::Done, index).chain([last]);
            let progress = self.progress(Progress::default(), outcomes);
            let hazard = self.hazard(moment, 0, progress)?;
            (self.restart(moment, progress) != Restart::Safe).then_some((index + 1, hazard))
        })
    }

    /// Plays the script from `from` on the tables as `progress` left them. Whatever the earlier
    /// attempts wrote must be replaced or cleared before anything reads it, and before the end.
    fn hazard(&self, moment: Moment, from: usize, progress: Progress) -> Option<Hazard> {
        let mut earlier: Vec<EarlierWrite> = Vec::new();
        // This says whether each table that was created or dropped exists, or `None` if that is in
        // doubt.
        let mut exists: HashMap<String, Option<bool>> = HashMap::new();
        let hazard = |kind, index: usize, table: &str| {
            Some(Hazard { kind, statement: index + 1, table: table.to_owned() })
        };
        for (index, step) in self.steps.iter().enumerate().take(progress.reached).skip(from) {
            if step.is_opaque() {
                return hazard(HazardKind::Unknown, index, "");
            }
            for write in step.writes.iter().filter(|write| write.access.lasts()) {
                let (region, how) = (write.access.at(moment), write.how);
                let is_remade = how == How::CreateIfMissing && exists.contains_key(&region.name);
                if how == How::Create || how.drops() || is_remade {
                    exists.insert(
                        region.name.clone(),
                        (index < progress.next).then_some(!how.drops()),
                    );
                }
                if !matches!(how, How::CreateIfMissing | How::Register) {
                    earlier.push(EarlierWrite { region, how, statement: index });
                }
            }
        }
        for (index, step) in self.steps.iter().enumerate().skip(from) {
            let Some(first) = earlier.first() else { break };
            if step.is_opaque() {
                return hazard(HazardKind::ReadsChanged, index, &first.region.name);
            }
            for read in step.reads.iter().map(|read| read.at(moment)) {
                let changes_it =
                    |old: &EarlierWrite| old.how != How::Alter && old.region.may_overlap(&read);
                if step.feeds && earlier.iter().any(changes_it) {
                    return hazard(HazardKind::ReadsChanged, index, &read.name);
                } else if exists.get(&read.name).is_some_and(|exists| *exists != Some(true)) {
                    return hazard(HazardKind::Fails, index, &read.name);
                }
            }
            for write in step.writes.iter().filter(|write| write.access.lasts()) {
                let (region, how) = (write.access.at(moment), write.how);
                let needed = match how {
                    How::CreateIfMissing | How::DropIfExists => None,
                    how => Some(how != How::Create),
                };
                let found = exists.get(&region.name).copied();
                if needed.is_some() && found.is_some_and(|found| found != needed) {
                    return hazard(HazardKind::Fails, index, &region.name);
                }
                let is_new = how == How::Create || how.drops();
                if is_new || how == How::CreateIfMissing {
                    exists.remove(&region.name);
                }
                earlier.retain(|old| {
                    let is_own = old.statement == index && old.how == how && old.region == region;
                    let is_undone = (is_new || old.how != How::Alter) && region.covers(&old.region);
                    !(how.resets() && (is_own || is_undone))
                });
                if how == How::Alter
                    && earlier.iter().any(|old| (old.statement, old.how) == (index, how))
                {
                    return hazard(HazardKind::Fails, index, &region.name);
                }
            }
        }
        earlier.first().and_then(|old| hazard(HazardKind::Doubles, old.statement, &old.region.name))
    }
}

/// Returns whether what is left of a script uses a temporary table that its first part wrote.
fn needs_lost_table(done: &[Step], rest: &[Step]) -> bool {
    let written = done.iter().flat_map(|step| &step.writes).map(|write| &write.access);
    let lost: HashSet<&str> = written
        .filter(|access| access.kind == Kind::Temporary)
        .map(|access| &*access.table)
        .collect();
    let is_used_by = |step: &Step| {
        let written = step.writes.iter().filter(|write| write.how != How::DropIfExists);
        let mut used = step.reads.iter().chain(written.map(|write| &write.access));
        step.doubt.is_some()
            || used.any(|access| access.kind == Kind::Temporary && lost.contains(&*access.table))
    };
    !lost.is_empty() && rest.iter().any(is_used_by)
}
