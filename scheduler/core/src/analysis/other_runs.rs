//! How one run of a script bears on its runs for other slots.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::access::{Access, How, Write, bare_name};
use super::dates::{Probe, Probes};
use super::rows::{Condition, Range};
use super::steps::{Analysis, Step};
use super::value::Term;
use crate::Turn;
use crate::sql::Moment;

/// Beyond this many uses of one table, each further use is taken to touch any of its rows.
const MAX_COMPARED: usize = 32;

type Earlier = fn(&Probe) -> Moment;

const PREVIOUS: Earlier = |probe| probe.previous;
const PREVIOUS_DATE: Earlier = |probe| probe.previous_date;

/// What a script does with the tables of one bare name.
#[derive(Default)]
struct Uses {
    destroyed: Vec<Access>,
    appended: Vec<Access>,
    read: Vec<Access>,
}

impl Analysis {
    /// Returns a table in which the script reads what its run for an earlier slot wrote.
    pub fn reads_earlier_run(&self, probes: &Probes) -> Option<String> {
        let mut kept: HashMap<&str, Vec<Access>> = HashMap::new();
        let filled = self.lasting_writes().into_iter().filter(|write| write.how.fills());
        let filled = filled.filter(|write| {
            !matches!(write.how, How::Create | How::CreateIfMissing)
                || self.is_filled_by_create(write)
        });
        for access in filled.map(|write| &write.access).chain(&self.declared_writes) {
            add(kept.entry(bare_name(&access.table)).or_default(), access);
        }
        let declared =
            self.declared_reads.iter().filter(|_| self.steps.iter().any(Step::is_opaque));
        let mut tried = Vec::new();
        for read in self.live_inputs().into_iter().chain(declared) {
            let Some(written) = kept.get(bare_name(&read.table)).filter(|_| !tried.contains(&read))
            else {
                continue;
            };
            let is_one_too_many = tried.len() == MAX_COMPARED;
            let is_met = |written: &Access| {
                // A script may log its start and later mark that row as done, which reads no
                // earlier run.
                let placed = placed_by(written, read).filter(|_| read.is_target);
                meets(read, placed.as_ref().unwrap_or(written), probes, PREVIOUS)
            };
            if is_one_too_many || written.iter().any(is_met) {
                return Some(read.table.to_string());
            }
            tried.push(read);
        }
        None
    }

    /// A table that is made only if it is missing, or made empty, has no rows from that statement.
    fn is_filled_by_create(&self, write: &Write) -> bool {
        let made_by = |step: &&Step| step.writes.iter().any(|other| std::ptr::eq(other, write));
        write.how == How::Create
            && self
                .steps
                .iter()
                .find(made_by)
                .is_some_and(|step| step.feeds && !step.reads.is_empty())
    }

    /// Returns the writes whose rows no later statement removes along with their whole table, in
    /// order.
    pub(super) fn lasting_writes(&self) -> Vec<&Write> {
        let (mut emptied, mut lasting) = (HashSet::new(), Vec::new());
        let writes = self.steps.iter().rev().flat_map(|step| step.writes.iter().rev());
        for write in writes.filter(|write| write.access.lasts()) {
            let name = write.access.at(Moment::default()).name;
            if !emptied.contains(&name) {
                lasting.push(write);
            }
            if write.how.resets() && write.access.rows.is_whole_table() {
                emptied.insert(name);
            }
        }
        lasting.reverse();
        lasting
    }

    /// Returns the reads of what was there before, whose rows go into something that outlasts the
    /// script.
    fn live_inputs(&self) -> Vec<&Access> {
        let lasting: HashSet<*const Write> =
            self.lasting_writes().into_iter().map(std::ptr::from_ref).collect();
        let (mut read_later, mut inputs) = (HashSet::new(), Vec::new());
        for step in self.steps.iter().rev().filter(|step| step.feeds) {
            let is_live = |write: &Write| {
                !write.how.drops()
                    && (lasting.contains(&std::ptr::from_ref(write))
                        || read_later.contains(&write.access.table))
            };
            if step.is_opaque() || step.writes.iter().any(is_live) {
                read_later.extend(step.reads.iter().map(|read| read.table.clone()));
                inputs.extend(step.reads.iter().filter(|read| read.is_input));
            }
        }
        inputs
    }

    /// Returns the tables in which one run would replace, clear or drop what another is using.
    pub fn turns(&self, probes: &Probes) -> Vec<Turn> {
        let mut tables: BTreeMap<&str, Uses> = BTreeMap::new();
        for Write { access, how } in self.writes().filter(|write| write.access.lasts()) {
            let uses = tables.entry(bare_name(&access.table)).or_default();
            if how.destroys() || (*how == How::Create && access.kind == super::access::Kind::Table)
            {
                add(&mut uses.destroyed, access);
            } else if *how == How::Append {
                add(&mut uses.appended, access);
            }
        }
        for contested in self.steps.iter().filter_map(|step| step.contested.as_ref()) {
            if let Some(uses) = tables.get_mut(bare_name(&contested.table)) {
                add(&mut uses.destroyed, contested);
            }
        }
        let mut read_back = HashSet::new();
        for read in self.steps.iter().filter(|step| step.feeds).flat_map(|step| &step.reads) {
            if let Some(uses) = tables.get_mut(bare_name(&read.table)) {
                add(&mut uses.read, read);
                read_back.extend((!read.is_input).then_some(&read.table));
            }
        }
        let lasting = self.lasting_writes();
        let mut turns: Vec<Turn> = Vec::new();
        for uses in tables.values() {
            for destroyed in &uses.destroyed {
                let (table, is_whole) = (&destroyed.table, destroyed.rows.is_whole_table());
                let is_per_date = !uses.collide(destroyed, probes, PREVIOUS_DATE);
                // Another task may well give its scratch table the same name, date and all.
                let is_scratch = is_whole && read_back.contains(table);
                let is_shared = || {
                    uses.collide(destroyed, probes, PREVIOUS) || (is_scratch && probes.are_daily())
                };
                if is_per_date && !is_shared() {
                    continue;
                }
                let is_left = |write: &&Write| write.access.table == *table && write.how.fills();
                let is_output =
                    is_whole && !is_per_date && !is_scratch && lasting.iter().any(is_left);
                match turns.iter_mut().rev().take(MAX_COMPARED).find(|turn| turn.table == *table) {
                    Some(turn) => {
                        turn.is_per_date &= is_per_date;
                        turn.is_output |= is_output;
                    }
                    None => turns.push(Turn { table: table.clone(), is_per_date, is_output }),
                }
            }
        }
        for appended in tables.values().filter_map(|uses| uses.appends_under_reader(probes)) {
            if turns.iter().all(|turn| turn.table != appended.table) {
                turns.push(Turn { table: appended.table.clone(), ..Turn::default() });
            }
        }
        turns
    }

    /// Returns whether a statement may replace tables that the analysis cannot name.
    pub fn may_replace_unseen(&self) -> bool {
        self.steps.iter().any(|step| step.may_replace)
    }
}

impl Probes {
    fn are_daily(&self) -> bool {
        self.0.iter().all(|probe| probe.previous.bizdate != probe.now.bizdate)
    }
}

fn add(known: &mut Vec<Access>, access: &Access) {
    let access = if known.len() < MAX_COMPARED { access.clone() } else { access.widened() };
    if known.len() < 2 * MAX_COMPARED && !known.contains(&access) {
        known.push(access);
    }
}

impl Uses {
    fn collide(&self, destroyed: &Access, probes: &Probes, earlier: Earlier) -> bool {
        let meet = |other: &Access| {
            meets(destroyed, other, probes, earlier)
                || (other != destroyed && meets(other, destroyed, probes, earlier))
        };
        let is_in_the_way = |appended: &Access| match placed_by(appended, destroyed) {
            Some(placed) => appended.loose_dates != Some(Vec::new()) && meet(&placed),
            None => meet(appended),
        };
        self.destroyed.iter().chain(&self.read).any(meet) || self.appended.iter().any(is_in_the_way)
    }

    /// Returns a table to which a run appends rows of a date that an earlier run reads.
    fn appends_under_reader(&self, probes: &Probes) -> Option<&Access> {
        self.appended.iter().find(|appended| {
            self.read.iter().any(|read| {
                has_dated_pair(appended, read) && meets(appended, read, probes, PREVIOUS)
            })
        })
    }
}

/// Columns go in by position. An append that carries its run's own date is taken to put that in
/// the column by which the script's `other` access picks its rows.
fn placed_by(appended: &Access, other: &Access) -> Option<Access> {
    let loose = appended.loose_dates.as_ref().filter(|_| !has_dated_pair(other, appended))?;
    let mut placed = appended.clone();
    for known in other.rows.conditions.iter().filter(|known| known.is_dated()) {
        let same = loose.iter().find(|date| date.ranges == known.ranges).or(loose.first());
        let condition = same.map(|date| Condition { column: known.column.clone(), ..date.clone() });
        placed.rows.conditions.extend(condition);
    }
    Some(placed)
}

fn has_dated_pair(a: &Access, b: &Access) -> bool {
    a.rows.pairs(&b.rows).any(|(a, b)| a.is_dated() && b.is_dated())
}

/// Returns whether `later` can touch rows that `before` touches in a run up to `earlier`.
fn meets(later: &Access, before: &Access, probes: &Probes, earlier: Earlier) -> bool {
    let keeps_apart = |(ours, theirs): (&Condition<Term>, &Condition<Term>)| {
        let is_dated = ours.is_dated() || theirs.is_dated();
        probes.0.iter().take(if is_dated { usize::MAX } else { 1 }).all(|probe| {
            ours.at(probe.now).zip(theirs.at(earlier(probe))).is_some_and(|(ours, theirs)| {
                // Dates only grow, so rows that lie before ours for the nearest earlier run do so
                // for all.
                if is_dated { theirs.is_before(&ours) } else { ours.excludes(&theirs) }
            })
        })
    };
    later.may_be_same_table(before)
        && !later.rows.pairs(&before.rows).any(keeps_apart)
        && !has_own_rows(later, before, probes, earlier)
}

/// Returns whether both fix some columns to values that together name the slot, as a day and an
/// hour do.
fn has_own_rows(later: &Access, before: &Access, probes: &Probes, earlier: Earlier) -> bool {
    let shared =
        later.rows.pairs(&before.rows).filter_map(|(ours, theirs)| match &ours.ranges[..] {
            [Range::One(term)] if ours == theirs && term.is_dated() => Some(term),
            _ => None,
        });
    let shared: Vec<&Term> = shared.collect();
    let values =
        |moment| shared.iter().map(|term| Some(term.at(moment)?.text)).collect::<Option<Vec<_>>>();
    let mut seen = HashMap::new();
    !shared.is_empty()
        && probes.0.iter().all(|probe| {
            let (now, bizdate) = (values(probe.now), probe.now.bizdate);
            now.is_some()
                && now != values(earlier(probe))
                && *seen.entry(now).or_insert(bizdate) == bizdate
        })
}
