//! Builds nodes from the YAML parser's events.
//!
//! Serde would guess each scalar's type and lose its place, so this works below it.

mod lookalikes;

use std::collections::HashMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, ScanError, Span, StrInput};
use rota_message::Message;

use super::messages;
use super::node::{Content, Entries, Mark, Node, Scalar, YamlFile};
use crate::limits::{MAX_NESTING, MAX_PROJECT_BYTES, MAX_VALUES};
use crate::problem::{Problem, Problems};

/// How much has been read, counting what an alias stands for each time that it is used.
#[derive(Clone, Copy, Default)]
pub(super) struct ExpandedSize {
    values: usize,
    bytes: usize,
}

impl ExpandedSize {
    pub fn is_excessive(self) -> bool {
        self.values > MAX_VALUES || self.bytes > MAX_PROJECT_BYTES
    }
}

/// A node, and how many levels it has.
type Nested = (Node, usize);

/// The file's documents. A problem that does not stop the reading goes to `problems`.
pub(super) fn parse(
    file: &Arc<YamlFile>,
    size: &mut ExpandedSize,
    problems: &Problems,
) -> Result<Vec<Node>, Problem> {
    let parser = Parser::new_from_str(&file.text);
    let mut builder = Builder { file, parser, anchors: HashMap::new(), size, problems };
    let mut documents = Vec::new();
    loop {
        match builder.next()? {
            (Event::StreamEnd { .. }, _) => return Ok(documents),
            (event, span) if event.is_node() => {
                let (document, _) = builder.node(event, span, 1)?;
                lookalikes::check_not_meant_as_map(&document)?;
                documents.push(document);
            }
            _ => {}
        }
    }
}

struct Builder<'a> {
    file: &'a Arc<YamlFile>,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, (Nested, ExpandedSize)>,
    size: &'a mut ExpandedSize,
    problems: &'a Problems,
}

impl<'a> Builder<'a> {
    fn mark(&self, at: &Marker) -> Mark {
        Mark { file: self.file.clone(), line: at.line(), column: at.col() + 1 }
    }

    fn next(&mut self) -> Result<(Event<'a>, Span), Problem> {
        let next = self.parser.next().expect("reading stops at an error or the stream's end");
        next.map_err(|error| {
            lookalikes::cause_of_error(self.file, error.marker().line())
                .unwrap_or_else(|| refusal(&self.mark(error.marker()), explain(&error)))
        })
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Nested, Problem> {
        let (mark, before) = (self.mark(&span.start), *self.size);
        let anchor = event.anchor_id();
        let tag = event.tag().map(|tag| (tag.is_yaml_core_schema_tag("str"), tag.is_custom()));
        if tag.is_some_and(|(_, is_custom)| is_custom) {
            return Err(refusal(&mark, messages::yaml_tag_unsupported()));
        }
        if depth > MAX_NESTING {
            return Err(too_deep(&mark));
        }
        let (content, levels) = match event {
            Event::Alias { anchor_id, .. } => return self.alias(anchor_id, mark, depth),
            Event::SequenceStart { .. } => self.list(depth)?,
            Event::MappingStart { .. } => self.map(depth)?,
            _ => {
                let (text, style) = event.scalar().expect("every other node is a scalar");
                let is_bare = matches!(style, ScalarStyle::Plain { .. });
                let mut scalar = Scalar {
                    text: if style.is_omitted() { String::new() } else { text.to_owned() },
                    is_plain: is_bare && !tag.is_some_and(|(is_str, _)| is_str),
                    is_folded: is_bare || matches!(style, ScalarStyle::Folded { .. }),
                    bytes: span.byte_range().unwrap_or_default(),
                };
                if is_bare {
                    lookalikes::trim_edges(&mut scalar, self.file, self.problems);
                }
                self.size.bytes += scalar.text.len();
                (Content::Scalar(scalar), 0)
            }
        };
        self.spend(ExpandedSize { values: 1, bytes: 0 }, &mark)?;
        let nested = (Node { mark, content: Arc::new(content) }, levels + 1);
        if let Some(anchor) = anchor {
            let ExpandedSize { values, bytes } = *self.size;
            let anchored =
                ExpandedSize { values: values - before.values, bytes: bytes - before.bytes };
            self.anchors.insert(anchor, (nested.clone(), anchored));
        }
        Ok(nested)
    }

    /// An alias is counted but not copied, so a file that would expand without bound is refused
    /// cheaply.
    fn alias(&mut self, anchor: usize, mark: Mark, depth: usize) -> Result<Nested, Problem> {
        let Some(((node, levels), size)) = self.anchors.get(&anchor).cloned() else {
            return Err(refusal(&mark, messages::yaml_alias_in_own_anchor()));
        };
        if depth - 1 + levels > MAX_NESTING {
            return Err(too_deep(&mark));
        }
        self.spend(size, &mark)?;
        Ok((Node { mark, content: node.content }, levels))
    }

    fn spend(&mut self, more: ExpandedSize, mark: &Mark) -> Result<(), Problem> {
        self.size.values += more.values;
        self.size.bytes += more.bytes;
        if self.size.is_excessive() {
            let mib = MAX_PROJECT_BYTES >> 20;
            let message = messages::yaml_too_large(MAX_VALUES, mib);
            return Err(refusal(mark, message));
        }
        Ok(())
    }

    /// The next node of the open list or map, or `None` at its end.
    fn child(&mut self, depth: usize) -> Result<Option<Nested>, Problem> {
        let (event, span) = self.next()?;
        event.is_node().then(|| self.node(event, span, depth + 1)).transpose()
    }

    fn list(&mut self, depth: usize) -> Result<(Content, usize), Problem> {
        let (mut items, mut deepest) = (Vec::new(), 0);
        while let Some((item, levels)) = self.child(depth)? {
            items.push(item);
            deepest = deepest.max(levels);
        }
        Ok((Content::List(items), deepest))
    }

    fn map(&mut self, depth: usize) -> Result<(Content, usize), Problem> {
        let (mut entries, mut merged, mut deepest) = (Entries::new(), Vec::new(), 0);
        while let Some((key, _)) = self.child(depth)? {
            lookalikes::check_key(&key)?;
            let (value, levels) = self.child(depth)?.expect("the parser gives each key a value");
            let is_prose =
                key.scalar().is_some_and(|key| ["title", "description"].contains(&&*key.text));
            if value.mark.line > key.mark.line && !is_prose {
                lookalikes::check_not_meant_as_map(&value)?;
            }
            deepest = deepest.max(levels);
            let value = Node { mark: key.mark.clone(), content: value.content };
            match key.scalar() {
                Some(key) if key.is_plain && key.text == "<<" => merged.push(value),
                Some(key) => insert_once(&mut entries, &key.text, value, self.problems),
                None => {
                    let message = messages::yaml_key_not_text();
                    return Err(refusal(&key.mark, message));
                }
            }
        }
        for merge in &merged {
            let maps = match &*merge.content {
                Content::List(maps) => maps.as_slice(),
                _ => std::slice::from_ref(merge),
            };
            for map in maps {
                let wrong = || refusal(&merge.mark, messages::yaml_merge_not_a_map());
                for (key, value) in map.entries().ok_or_else(wrong)? {
                    entries.entry(key.clone()).or_insert_with(|| value.clone());
                }
            }
        }
        Ok((Content::Map(entries), deepest))
    }
}

/// Keeps the first of two equal keys, and reports where both are.
pub(super) fn insert_once(entries: &mut Entries, key: &str, node: Node, problems: &Problems) {
    match entries.entry(key.to_owned()) {
        Entry::Vacant(entry) => drop(entry.insert(node)),
        Entry::Occupied(first) => {
            let first = first.get().mark.place();
            let message = messages::yaml_key_twice(key, first);
            problems.add(refusal(&node.mark, message));
        }
    }
}

pub(super) fn refusal(mark: &Mark, message: Message) -> Problem {
    Problem::at(Some(mark.place()), message)
}

fn too_deep(mark: &Mark) -> Problem {
    refusal(mark, messages::yaml_too_deep(MAX_NESTING))
}

fn explain(error: &ScanError) -> Message {
    let advice = match error.kind() {
        ErrorKind::TabNotAllowed
        | ErrorKind::TabInBlockIndentation
        | ErrorKind::TabInIndentation
        | ErrorKind::TabInPlainScalar
        | ErrorKind::TabAtBlockScalarStart => messages::yaml_advice_spaces(),
        ErrorKind::UnknownAnchor | ErrorKind::MissingAnchorOrAliasName => {
            messages::yaml_advice_anchor()
        }
        ErrorKind::RecursionLimitExceeded => messages::yaml_advice_flatten(),
        _ => messages::yaml_advice_quote(),
    };
    messages::yaml_invalid(error.info(), &advice)
}
