//! Aligned columns, with one line for each row so that `grep` works on them.

use std::fmt;

use comfy_table::presets::NOTHING;

pub struct Table(comfy_table::Table);

impl Table {
    pub fn new<R: IntoIterator<Item = String>>(
        headings: &[impl AsRef<str>],
        rows: impl IntoIterator<Item = R>,
    ) -> Self {
        let mut table = comfy_table::Table::new();
        table.load_preset(NOTHING).set_header(headings.iter().map(|text| cell(text.as_ref())));
        table.add_rows(rows.into_iter().map(|row| row.into_iter().map(|text| cell(&text))));
        for column in table.column_iter_mut() {
            column.set_padding((0, 2));
        }
        Self(table)
    }
}

/// Escapes a cell, which must happen before its width is measured.
fn cell(text: &str) -> String {
    super::visible(text).replace('\n', "\\n").replace('\t', "\\t")
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.trim_fmt())
    }
}
