//! `standards: hologres`: the table standards, for generated tables and for users' SQL.
//!
//! A required rule is reported only where the definitions show that it is broken. Whatever is in
//! doubt is listed as not judged.

mod ddl;
mod facts;
mod generated;
mod judge;
mod lifecycle;
mod messages;
mod models;
mod money;
mod names;
mod nulls;
mod options;
mod parse;
mod partitions;
mod pattern;
mod queries;
mod reader;
mod relation;
mod rules;
mod scripts;
mod site;
mod tables;
mod types;
mod values;
mod waivers;
mod writes;

use self::facts::Facts;
use self::judge::Judge;
use self::options::Options;
use self::waivers::Waivers;
use crate::problem::{Finding, Problems};
use crate::read::Field;
use crate::{Bundle, Problem, Project, Remark};

/// Adds each breach of a required rule to `problems`. `locate` gives a finding its place.
pub(crate) fn judge(
    bundle: &Bundle,
    project: &Project,
    problems: &Problems,
    locate: impl Fn(Finding) -> Problem,
) -> Vec<Remark> {
    let waivers = Waivers::read(bundle, problems);
    let chosen = bundle.settings.get("standards").filter(|value| !value.is_null());
    let chosen = chosen.map(|value| Field::new(&["settings", "standards"], value, problems));
    let Some(options) = chosen.and_then(|field| Options::read(&field)) else { return Vec::new() };
    let judge = Judge::new(options, waivers, problems);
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
    judge.finish(locate)
}
