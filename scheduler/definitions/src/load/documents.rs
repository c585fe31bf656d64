//! Gathers the settings and the definitions from all of a project's files.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rota_message::Message;
use strum::VariantNames;

use super::files::Files;
use super::messages;
use super::node::{Entries, Mark, Node, YamlFile};
use super::walk::YamlFiles;
use super::yaml::{self, ExpandedSize, insert_once, refusal};
use crate::Section;
use crate::compile::SETTINGS_KEYS;
use crate::limits::MAX_YAML_FILE_BYTES;
use crate::problem::{Problem, Problems};
use crate::read::closest;

pub(super) type Sections = BTreeMap<Section, Entries>;

pub(super) struct Documents {
    /// The settings include their environments, and are `None` if `rota.yaml` could not be read.
    pub settings: Option<Node>,
    pub sections: Sections,
}

impl Documents {
    pub fn read(paths: &YamlFiles, files: &mut Files, problems: &Problems) -> Self {
        let mut reader =
            Reader { files, problems, size: ExpandedSize::default(), sections: Sections::new() };
        let settings = reader.read_file(&paths.settings).map(|(start, rest)| {
            let mut settings = Entries::new();
            for (key, node) in rest {
                // The bundle has neither key, so compiling it would not suggest them.
                match closest(&key, sections().chain(["environments"]))
                    .filter(|meant| *meant != key)
                {
                    Some(meant) => {
                        report(problems, &key, &node, messages::project_file_key_mistyped(meant))
                    }
                    None => insert_once(&mut settings, &key, node, problems),
                }
            }
            Node::map(start, settings)
        });
        for path in &paths.others {
            if reader.files.is_exhausted() || reader.size.is_excessive() || problems.is_full() {
                break;
            }
            for (key, node) in reader.read_file(path).into_iter().flat_map(|(_, rest)| rest) {
                if key == "environments" || SETTINGS_KEYS.contains(&key.as_str()) {
                    report(problems, &key, &node, messages::project_setting_misplaced(&key));
                } else if let Some(meant) = closest(&key, sections()) {
                    report(problems, &key, &node, messages::project_file_key_mistyped(meant));
                } else {
                    let message = messages::project_file_key_unknown();
                    report(problems, &key, &node, message);
                }
            }
        }
        Self { settings, sections: reader.sections }
    }
}

fn report(problems: &Problems, key: &str, node: &Node, message: Message) {
    problems.add(Problem { place: Some(node.mark.place()), ..Problem::new([key], message) });
}

struct Reader<'a> {
    files: &'a mut Files,
    problems: &'a Problems,
    size: ExpandedSize,
    sections: Sections,
}

impl Reader<'_> {
    /// Takes the file's definitions, and returns its start and its other top-level keys.
    fn read_file(&mut self, path: &Path) -> Option<(Mark, Vec<(String, Node)>)> {
        self.try_read_file(path).map_err(|problem| self.problems.add(problem)).ok()
    }

    fn try_read_file(&mut self, path: &Path) -> Result<(Mark, Vec<(String, Node)>), Problem> {
        let text = self.files.read(path, MAX_YAML_FILE_BYTES)?;
        let file = Arc::new(YamlFile { path: path.to_owned(), text });
        let mut rest = Vec::new();
        for document in yaml::parse(&file, &mut self.size, self.problems)? {
            let wrong = || refusal(&document.mark, messages::project_file_not_a_map());
            for (key, node) in document.entries().ok_or_else(wrong)? {
                match key.parse() {
                    Ok(section) => self.take(section, node),
                    // A key that begins with `x-` is ignored, so that it can hold anchors.
                    Err(_) if key.starts_with("x-") => {}
                    Err(_) => rest.push((key.clone(), node.clone())),
                }
            }
        }
        Ok((Mark { file, line: 1, column: 1 }, rest))
    }

    fn take(&mut self, section: Section, node: &Node) {
        let Some(definitions) = node.entries() else {
            let message = match section {
                Section::Tasks => messages::project_tasks_not_a_map(),
                _ => messages::project_section_not_a_map(),
            };
            return report(self.problems, section.into(), node, message);
        };
        for (name, definition) in definitions {
            insert_once(
                self.sections.entry(section).or_default(),
                name,
                definition.clone(),
                self.problems,
            );
        }
    }
}

fn sections() -> impl Iterator<Item = &'static str> {
    Section::VARIANTS.iter().copied()
}
