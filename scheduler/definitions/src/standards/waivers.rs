//! `waive`: rules that do not apply to a project or a definition, and why.

use std::collections::BTreeMap;

use strum::{VariantArray, VariantNames};

use super::messages;
use super::rules::Rule;
use super::site::Site;
use crate::problem::Problems;
use crate::read::{Field, hint};
use crate::{Bundle, Section};

/// A definition, or with `None` the project.
type Owner<'a> = Option<(Section, &'a str)>;

/// Each waiver has its reason. A rule of `None` stands for `all`.
pub(super) struct Waivers<'a>(BTreeMap<(Owner<'a>, Option<Rule>), String>);

impl<'a> Waivers<'a> {
    pub fn read(bundle: &'a Bundle, problems: &'a Problems) -> Self {
        let mut waivers = Self(BTreeMap::new());
        waivers.add(None, &Field::new(&["settings"], &bundle.settings, problems));
        for &section in <Section as VariantArray>::VARIANTS {
            for (name, body) in bundle.section(section) {
                waivers.add(
                    Some((section, name)),
                    &Field::new(&[section.into(), name], body, problems),
                );
            }
        }
        waivers
    }

    fn add(&mut self, owner: Owner<'a>, definition: &Field<'a>) {
        let Some(value) = definition.value.get("waive") else { return };
        let field = definition.child("waive", value);
        if !value.is_object() && !value.is_null() {
            return field.report(messages::standard_waivers_not_a_map());
        }
        for (name, reason) in field.entries().into_iter().flatten() {
            let rule = name.parse().ok();
            if rule.is_none() && name != "all" {
                let hint = hint(name, Rule::VARIANTS);
                reason.report(messages::standard_rule_unknown(&hint));
            } else if reason.value.as_str().is_none_or(|text| text.trim().is_empty()) {
                reason.report(messages::standard_waiver_without_reason());
            } else if let Some(text) = reason.short_text() {
                self.0.insert((owner, rule), text.trim().to_owned());
            }
        }
    }

    pub fn reason(&self, rule: Rule, site: &Site) -> Option<String> {
        let owner = Some((site.section, site.name.as_str()));
        let keys = [(owner, Some(rule)), (owner, None), (None, Some(rule)), (None, None)];
        let reasons: &BTreeMap<(Owner, Option<Rule>), String> = &self.0;
        keys.iter().find_map(|key| reasons.get(key)).cloned()
    }
}
