//! Columns that a step names, and its tables lack. They do not stop a publication, since a table
//! may be altered before the first run.

use rota_protocol::{Kind, Sample};
use rota_service::Fragment;

use super::offers::Fetched;
use super::state::Editor;
use crate::form_kind::FormKind;

impl Editor<'_> {
    pub(super) fn check_columns(&mut self, fetched: &Fetched) {
        let aliases = self.aliases();
        for (path, written) in self.step().column_texts(&self.document) {
            for (alias, column) in self.columns_in(&written, &aliases[0].0) {
                let is_named = |name: &str| name.eq_ignore_ascii_case(&alias);
                let table = aliases.iter().find(|(name, _)| is_named(name)).map(|(_, table)| table);
                // Only some columns of a zipper that Rota builds are known.
                let table = table.filter(|table| {
                    self.workspace.document(Kind::Tables, table).get("build").is_none()
                });
                let sample = fetched.tables.iter().find(|(name, _)| is_named(name));
                if let (Some(table), Some((_, Ok(sample)))) = (table, sample)
                    && lacks(sample, &column)
                {
                    let message = (self.visit.t.author.no_such_column)(table, &column);
                    self.add_own_finding(&path, message);
                }
            }
        }
    }

    /// Returns the columns in a text, each with its table's alias. In a model, a column without an
    /// alias belongs to the fact table.
    fn columns_in(&self, written: &str, first_alias: &str) -> Vec<(String, String)> {
        if written.contains("${") {
            return Vec::new();
        } else if self.shape != FormKind::Model {
            return vec![(first_alias.into(), written.into())];
        }
        let Ok(fragment) = Fragment::parse(written) else { return Vec::new() };
        let columns = fragment.references().filter_map(|reference| match reference.0.as_slice() {
            [column] => Some((first_alias.into(), column.to_string())),
            [alias, column, ..] => Some((alias.to_string(), column.to_string())),
            [] => None,
        });
        columns.collect()
    }
}

/// Most engines ignore case.
fn lacks(sample: &Sample, column: &str) -> bool {
    let bare = |name: &str| name.trim_matches(['"', '`']).to_lowercase();
    !sample.columns.is_empty()
        && sample.columns.iter().all(|known| bare(&known.name) != bare(column))
}
