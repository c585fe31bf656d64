//! A script as it runs for some slot, for checks that point back at what was written.

use super::expand::Expansion;
use super::kind::StatementKind;
use super::split::StatementSpan;

pub struct Sample<'a> {
    pub(super) expansion: Expansion<'a>,
    pub(super) spans: &'a [StatementSpan],
}

impl Sample<'_> {
    /// Each statement comes with the offset at which it starts.
    pub fn statements(&self) -> impl Iterator<Item = (usize, &str, StatementKind)> {
        let text = &self.expansion.text;
        self.spans.iter().map(|span| (span.bytes.start, &text[span.bytes.clone()], span.kind))
    }

    /// Returns where an offset of the sample lies in the script as written.
    pub fn written_offset(&self, offset: usize) -> usize {
        self.expansion.written_offset(offset)
    }
}
