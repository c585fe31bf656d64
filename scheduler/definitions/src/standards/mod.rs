//! `standards: hologres`: the table standards, for generated tables and for users' SQL.
//!
//! A required rule is reported only where the definitions show that it is broken. Whatever is in
//! doubt is listed as not judged.

mod ddl;
mod facts;
mod generated;
mod lifecycle;
mod models;
mod money;
mod names;
mod nulls;
mod options;
mod parse;
mod partitions;
mod pattern;
mod queries;
mod rules;
mod scripts;
mod tables;
mod types;
mod values;
mod waivers;

use serde::{Deserialize, Serialize};

use self::facts::{Facts, Site};
use self::options::Options;
use self::rules::{NOT_JUDGED, Rule};
use self::waivers::Waivers;
use crate::problem::{Finding, Problems};
use crate::read::Field;
use crate::{Bundle, Problem, Project};

/// What the standards say of a project without stopping it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    pub level: Level,
    #[serde(flatten)]
    pub problem: Problem,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Level {
    Warning,
    Waived,
    NotJudged,
}

struct Judge<'a> {
    options: Options,
    waivers: Waivers<'a>,
    problems: &'a Problems,
    /// By level.
    remarks: [Problems; 3],
}

/// Adds each breach of a required rule to `problems`. `word` gives a finding its place.
pub(crate) fn judge(
    bundle: &Bundle,
    project: &Project,
    problems: &Problems,
    word: impl Fn(Finding) -> Problem,
) -> Vec<Remark> {
    let waivers = Waivers::read(bundle, problems);
    let chosen = bundle.settings.get("standards").filter(|value| !value.is_null());
    let chosen = chosen.map(|value| Field::new(&["settings", "standards"], value, problems));
    let Some(options) = chosen.and_then(|field| Options::read(&field)) else { return Vec::new() };
    let judge = Judge { options, waivers, problems, remarks: <_>::default() };
    let mut facts = Facts::default();
    project.tables.iter().for_each(|declared| facts.declare(&declared.table));
    let fields = models::read(bundle, project, &mut facts, &judge);
    for task in &project.tasks {
        scripts::read(task, &mut facts, &judge);
        generated::read(task, bundle, &fields, &mut facts, &judge);
    }
    tables::judge(&facts, &judge);
    names::judge(&facts, &judge);
    nulls::judge(&facts, &judge);
    queries::judge(&facts, &judge);
    partitions::judge(&facts, &judge);
    for (rule, what) in NOT_JUDGED {
        let problem = Problem::new(["settings", "standards"], format!("[{rule}] {what}"));
        judge.remarks[Level::NotJudged as usize].add(problem);
    }
    let levels = [Level::Warning, Level::Waived, Level::NotJudged].into_iter().zip(judge.remarks);
    let worded = levels.flat_map(|(level, found)| {
        found.finish(&word).into_iter().map(move |problem| Remark { level, problem })
    });
    worded.collect()
}

impl Judge<'_> {
    fn breach(&self, rule: Rule, site: &Site, fault: String, fix: &str) {
        let (list, message) = match self.waivers.reason(rule, site) {
            Some(reason) => (&self.remarks[Level::Waived as usize], format!("{fault} ({reason})")),
            None if rule.is_required() => {
                (self.problems, format!("{fault}: {fix}, or `waive: {{{rule}: <reason>}}`"))
            }
            None => (&self.remarks[Level::Warning as usize], format!("{fault}: {fix}")),
        };
        list.add_finding(site.finding(format!("[{rule}] {message}")));
    }

    fn not_judged(&self, site: &Site, what: String) {
        self.remarks[Level::NotJudged as usize].add_finding(site.finding(what));
    }
}
