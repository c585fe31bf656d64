//! A task's SQL with its parameters, checked once so that every slot renders.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::MAX_SCRIPT_BYTES;
use super::date_expression::Moment;
use super::error::{Located, ScriptError, ScriptFault};
use super::expand::{Expansion, references, unknown};
use super::lexer::{Syntax, Token, tokenize};
use super::param::{Param, built_in, leading_pasted_date};
use super::sample::Sample;
use super::split::{Span, Statement, separators, spans};

/// References that are wrong beyond this many in one script go unreported.
const MAX_ERRORS: usize = 20;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written")]
pub struct Script {
    #[serde(flatten)]
    written: Written,
    #[serde(skip)]
    syntax: Syntax,
    /// A value has the same length for every slot, so these hold for every rendering.
    #[serde(skip)]
    spans: Vec<Span>,
    #[serde(skip)]
    rendered_bytes: usize,
}

/// This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Written {
    text: String,
    /// Only those that the text uses, so a change to any other leaves the script equal.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    params: BTreeMap<String, Param>,
}

impl Script {
    /// A declared parameter hides a built-in one of the same name.
    ///
    /// A project's files do not name engines, so this takes what any engine could split. Use
    /// [`Self::read_as`] once the engine is known.
    pub fn new<'p>(
        text: &str,
        declared: impl Fn(&str) -> Option<&'p Param>,
    ) -> Result<Self, Vec<ScriptError>> {
        let (mut params, mut seen, mut errors) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
        if text.len() > MAX_SCRIPT_BYTES {
            return Err(vec![ScriptError::new(text, (0, ScriptFault::TooLarge))]);
        }
        let mut value_bytes = 0;
        for reference in references(text) {
            match reference.map(|reference| (reference.bytes.start, reference.name)) {
                Ok((at, Some(name))) if seen.insert(name) => match declared(name) {
                    Some(param) => {
                        value_bytes += param.written_bytes();
                        params.insert(name.to_owned(), param.clone());
                    }
                    None if built_in(name).is_some() => {}
                    None => errors.push(ScriptError::new(text, (at, unknown(name)))),
                },
                Ok(_) => {}
                Err(found) => errors.push(ScriptError::new(text, found)),
            }
            if value_bytes > MAX_SCRIPT_BYTES {
                return Err(vec![ScriptError::new(text, (0, ScriptFault::TooLarge))]);
            }
            if errors.len() == MAX_ERRORS {
                break;
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        Self::try_from(Written { text: text.to_owned(), params }).map_err(|error| vec![error])
    }

    pub fn read_as(&self, syntax: Syntax) -> Result<Cow<'_, Self>, ScriptError> {
        if syntax == self.syntax {
            return Ok(Cow::Borrowed(self));
        }
        self.written.read(syntax).map(Cow::Owned)
    }

    /// As written.
    pub fn kinds(&self) -> impl Iterator<Item = super::StatementKind> {
        self.spans.iter().map(|span| span.kind)
    }

    /// The engine's rules by which it was split.
    pub fn syntax(&self) -> Syntax {
        self.syntax
    }

    pub(super) fn param(&self, name: &str) -> Option<&Param> {
        self.written.params.get(name).or(built_in(name))
    }

    pub fn text(&self) -> &str {
        &self.written.text
    }

    /// The size of the text with its parameters filled in, or as stored if that is more.
    pub fn size_bytes(&self) -> usize {
        let values: usize = self.written.params.values().map(Param::written_bytes).sum();
        self.rendered_bytes.max(self.text().len() + values)
    }

    pub fn sample(&self) -> Sample<'_> {
        let expansion = self.written.expand(Moment::default());
        Sample { expansion: expansion.expect("it was checked with this slot"), spans: &self.spans }
    }

    /// The statements for one slot.
    pub fn render(&self, moment: Moment) -> Vec<Statement> {
        let expansion = self.written.expand(moment);
        let text = expansion.expect("a script that expands for one slot does for all").text;
        self.spans.iter().map(|span| span.cut(&text)).collect()
    }
}

impl TryFrom<Written> for Script {
    type Error = ScriptError;

    fn try_from(written: Written) -> Result<Self, ScriptError> {
        written.read(Syntax::Standard).or_else(|error| {
            let other = written.read(Syntax::Hive).or_else(|_| written.read(Syntax::Postgres));
            other.map_err(|_| error)
        })
    }
}

impl Written {
    fn read(&self, syntax: Syntax) -> Result<Script, ScriptError> {
        let (spans, rendered_bytes) =
            self.check(syntax).map_err(|found| ScriptError::new(&self.text, found))?;
        Ok(Script { written: self.clone(), syntax, spans, rendered_bytes })
    }

    fn expand(&self, moment: Moment) -> Result<Expansion<'_>, Located> {
        Expansion::new(&self.text, |name, out| {
            self.params
                .get(name)
                .or(built_in(name))
                .ok_or_else(|| unknown(name))?
                .write(moment, out);
            if out.len() > MAX_SCRIPT_BYTES { Err(ScriptFault::TooLarge) } else { Ok(()) }
        })
    }

    fn check(&self, syntax: Syntax) -> Result<(Vec<Span>, usize), Located> {
        let sample = self.expand(Moment::default())?;
        if sample.text.len() > MAX_SCRIPT_BYTES {
            return Err((0, ScriptFault::TooLarge));
        }
        let layout = Layout::of(&sample, syntax);
        if !sample.filled.is_empty() {
            self.check_values_keep_the_split(&sample, layout.as_ref().ok(), syntax)?;
        }
        let Layout { tokens, separators, .. } = layout?;
        let spans = check_no_pasted_date(&sample.text, &tokens)
            .and_then(|()| spans(&sample.text, &tokens, &separators, syntax))
            .map_err(|(offset, fault)| (sample.written_offset(offset), fault))?;
        if spans.is_empty() {
            return Err((0, ScriptFault::Empty));
        }
        Ok((spans, sample.text.len()))
    }

    /// Compares the split with the one that a reader sees, who takes each reference for a word.
    fn check_values_keep_the_split(
        &self,
        sample: &Expansion,
        actual: Option<&Layout>,
        syntax: Syntax,
    ) -> Result<(), Located> {
        let neutral = Expansion::new(&self.text, |_, out| {
            out.push('z');
            Ok(())
        })?;
        let expected = Layout::of(&neutral, syntax)?.written_ends;
        let actual = actual.map(|layout| &layout.written_ends);
        if actual == Some(&expected) {
            return Ok(());
        }
        // Blame the first of the likeliest values after the last end on which both agree.
        let ends = expected.iter().zip(actual.into_iter().flatten());
        let from = ends.take_while(|(a, b)| a == b).last().map_or(0, |(&end, _)| end);
        let suspicion = |value: &str| {
            let unpaired = ['\'', '"', '`'].iter().any(|&q| value.matches(q).count() % 2 == 1);
            let marks = [";", "--", "/*", "*/", "$$", "\\"].iter().any(|mark| value.contains(mark));
            (unpaired || marks, value.contains(['\'', '"', '\n']))
        };
        let culprit = (sample.filled.iter().rev())
            .filter_map(|(reference, value)| Some((reference.bytes.start, reference.name?, value)))
            .max_by_key(|&(at, _, value)| (at >= from, suspicion(&sample.text[value.clone()])));
        culprit.map_or(Ok(()), |(at, name, _)| Err((at, ScriptFault::ParamMovesSplit(name.into()))))
    }
}

struct Layout<'a> {
    tokens: Vec<Token<'a>>,
    separators: Vec<usize>,
    /// The offset of each separator in the script as written.
    written_ends: Vec<usize>,
}

impl<'a> Layout<'a> {
    fn of(expansion: &'a Expansion, syntax: Syntax) -> Result<Self, Located> {
        let as_written = |(offset, fault)| (expansion.written_offset(offset), fault);
        let tokens = tokenize(&expansion.text, syntax).map_err(as_written)?;
        let separators = separators(&tokens).map_err(as_written)?;
        let written_ends = separators
            .iter()
            .map(|&index| expansion.written_offset(tokens[index].offset))
            .collect();
        Ok(Self { tokens, separators, written_ends })
    }
}

/// Only Airflow's own names, since `{{1,2},{3,4}}` is an array and `{{name}}` may be data.
fn airflow_name(text: &str) -> Option<&str> {
    const NAMES: &[&str] = &[
        "data_interval_end",
        "data_interval_start",
        "ds",
        "ds_nodash",
        "execution_date",
        "logical_date",
        "macros",
        "next_ds",
        "next_ds_nodash",
        "params",
        "prev_ds",
        "prev_ds_nodash",
        "ts",
        "ts_nodash",
        "yesterday_ds",
        "yesterday_ds_nodash",
    ];
    let inside = text.strip_prefix("{{")?.trim_start_matches([' ', '-']);
    let name = inside.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
    NAMES.contains(&name).then_some(name)
}

/// `ds = '$[yyyymmdd]'` is valid SQL that would quietly match nothing. Comments may say it.
fn check_no_pasted_date(text: &str, tokens: &[Token]) -> Result<(), Located> {
    let braces = tokens
        .iter()
        .flat_map(|token| token.text.match_indices('{').map(|(at, _)| token.offset + at));
    if let Some((at, name)) =
        braces.into_iter().find_map(|at| Some((at, airflow_name(&text[at..])?)))
    {
        return Err((at, ScriptFault::AirflowTemplate(name.to_owned())));
    }
    let pasted = tokens
        .iter()
        .flat_map(|token| token.text.match_indices('$').map(|(at, _)| token.offset + at))
        .find_map(|at| Some((at, leading_pasted_date(&text[at..])?)));
    pasted.map_or(Ok(()), |(at, date)| Err((at, ScriptFault::InlineDate(date.to_owned()))))
}
