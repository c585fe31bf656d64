//! Sorts the breaches of rules into problems, warnings and waived ones.

use rota_message::Message;

use super::messages;
use super::options::Options;
use super::rules::{Rule, never_judged};
use super::site::Site;
use super::waivers::Waivers;
use crate::problem::{Finding, Problem, Problems};
use crate::{Level, Remark};

pub(super) struct Judge<'a> {
    pub options: Options,
    waivers: Waivers<'a>,
    problems: &'a Problems,
    /// There is one list for each [`Level`].
    remarks: [Problems; 3],
}

impl<'a> Judge<'a> {
    pub fn new(options: Options, waivers: Waivers<'a>, problems: &'a Problems) -> Self {
        Self { options, waivers, problems, remarks: <_>::default() }
    }

    pub fn breach(&self, rule: Rule, site: &Site, fault: Message, fix: Message) {
        let (list, message) = match self.waivers.reason(rule, site) {
            Some(reason) => {
                (self.list(Level::Waived), messages::standard_waived(rule, &fault, &reason))
            }
            None if rule.is_required() => {
                (self.problems, messages::standard_required(rule, &fault, &fix))
            }
            None => (self.list(Level::Warning), messages::standard_recommended(rule, &fault, &fix)),
        };
        list.add_finding(site.finding(message));
    }

    pub fn not_judged(&self, site: &Site, what: Message) {
        self.list(Level::NotJudged).add_finding(site.finding(what));
    }

    /// Gives the remarks in order of level. `locate` gives each finding its place.
    pub fn finish(self, locate: impl Fn(Finding) -> Problem) -> Vec<Remark> {
        for (rule, what) in never_judged() {
            let message = messages::standard_not_judged(rule, &what);
            self.list(Level::NotJudged).add(Problem::new(["settings", "standards"], message));
        }
        let levels =
            [Level::Warning, Level::Waived, Level::NotJudged].into_iter().zip(self.remarks);
        let remarks = levels.flat_map(|(level, found)| {
            found.finish(&locate).into_iter().map(move |problem| Remark { level, problem })
        });
        remarks.collect()
    }

    fn list(&self, level: Level) -> &Problems {
        &self.remarks[level as usize]
    }
}
