//! Where in a definition a rule is broken.

use rota_message::Message;

use crate::problem::{Finding, ScriptSpot};
use crate::{Problem, Section};

#[derive(Clone)]
pub(super) struct Site {
    pub section: Section,
    pub name: String,
    /// The keys below the definition.
    pub below: Vec<String>,
    pub spot: Option<ScriptSpot>,
}

impl Site {
    pub fn new(section: Section, name: &str, below: &[&str]) -> Self {
        let below = below.iter().map(|&key| key.to_owned()).collect();
        Self { section, name: name.to_owned(), below, spot: None }
    }

    pub fn finding(&self, message: Message) -> Finding {
        let path = [self.section.into(), self.name.as_str()].into_iter();
        let problem = Problem::new(path.chain(self.below.iter().map(String::as_str)), message);
        Finding { problem, in_script: self.spot }
    }
}
