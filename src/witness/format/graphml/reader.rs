//! Reads GraphML as a stream of nodes and edges. Memory grows by a few words for each, whatever their data.
//!
//! Entities other than XML's five are refused, so nothing expands and no other file is opened.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, Read};
use std::ops::Range;
use std::path::Path;

use quick_xml::XmlVersion;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use rustc_hash::FxHashMap;

use super::Key;
use crate::task::{DataModel, Diagnostic, Excerpt};
use crate::witness::format::{Header, Kind, open};

/// The most bytes of a line that a diagnostic quotes.
const LONGEST_EXCERPT: u64 = 400;

pub(in crate::witness) enum Element<'a> {
    Node { id: &'a str, data: &'a Data },
    Edge { source: &'a str, target: &'a str, data: &'a Data },
}

/// The `data` children of one element, less those with a verifier's own keys.
#[derive(Default)]
pub(in crate::witness) struct Data {
    text: String,
    values: Vec<(Key, Range<usize>)>,
}

impl Data {
    pub fn iter(&self) -> impl Iterator<Item = (Key, &str)> {
        self.values.iter().map(|(key, range)| (*key, self.text[range.clone()].trim()))
    }

    pub fn get(&self, wanted: Key) -> Option<&str> {
        self.iter().find(|&(key, _)| key == wanted).map(|(_, value)| value)
    }

    pub fn is_true(&self, key: Key) -> bool {
        self.get(key) == Some("true")
    }

    fn clear(&mut self) {
        self.text.clear();
        self.values.clear();
    }
}

/// Hands each node and edge to `visit`, which may object to it, and checks that they form a witness.
pub(in crate::witness) fn read(
    path: &Path,
    mut visit: impl FnMut(Element) -> Result<(), String>,
) -> Result<Header, Diagnostic> {
    let mut shape = Shape::default();
    let header = stream(path, &mut |element| {
        shape.add(&element)?;
        visit(element)
    })?;
    if !shape.has_entry {
        let fault = Diagnostic::new("the witness has no entry node")
            .with_help("exactly one node needs <data key=\"entry\">true</data>");
        return Err(locate(fault, path, header.graph_offset));
    }
    if let Some(missing) = shape.missing_node() {
        // Only hashes were kept, so the edge has to be found again.
        stream(path, &mut |element| match element {
            Element::Edge { source, target, .. } => [source, target]
                .into_iter()
                .find(|id| fingerprint(id) == missing)
                .map_or(Ok(()), |id| Err(format!("the edge refers to node `{id}`, which does not exist"))),
            Element::Node { .. } => Ok(()),
        })?;
    }
    Ok(header.interpret())
}

/// What it takes to check the graph's form.
#[derive(Default)]
struct Shape {
    has_entry: bool,
    nodes: Vec<u64>,
    /// The ends of edges, less those that were just declared or just referred to.
    references: Vec<u64>,
}

impl Shape {
    fn add(&mut self, element: &Element) -> Result<(), String> {
        match element {
            Element::Node { id, data } => {
                self.nodes.push(fingerprint(id));
                if data.is_true(Key::Entry) && std::mem::replace(&mut self.has_entry, true) {
                    return Err(format!("`{id}` is a second entry node"));
                }
            }
            Element::Edge { source, target, .. } => {
                for end in [source, target].map(|id| fingerprint(id)) {
                    let is_recent = |ids: &[u64]| ids.iter().rev().take(4).any(|&id| id == end);
                    if !is_recent(&self.nodes) && !is_recent(&self.references) {
                        self.references.push(end);
                    }
                }
            }
        }
        Ok(())
    }

    fn missing_node(mut self) -> Option<u64> {
        self.nodes.sort_unstable();
        self.references.sort_unstable();
        self.references.into_iter().find(|id| self.nodes.binary_search(id).is_err())
    }
}

fn fingerprint(id: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    id.hash(&mut hasher);
    hasher.finish()
}

type Visit<'a> = dyn FnMut(Element) -> Result<(), String> + 'a;

#[derive(Default)]
struct GraphData {
    data: Data,
    graph_offset: u64,
}

impl GraphData {
    fn interpret(&self) -> Header {
        let all = |wanted| self.data.iter().filter(move |&(key, _)| key == wanted).map(|(_, value)| value.to_owned());
        Header {
            kind: match self.data.get(Key::WitnessType) {
                Some("correctness_witness") => Some(Kind::Correctness),
                Some("violation_witness") => Some(Kind::Violation),
                _ => None,
            },
            producer: all(Key::Producer).next(),
            specification: all(Key::Specification).reduce(|first, second| format!("{first}\n{second}")),
            hashes: all(Key::ProgramHash).collect(),
            data_model: match self.data.get(Key::Architecture) {
                Some("32bit") => Some(DataModel::Ilp32),
                Some("64bit") => Some(DataModel::Lp64),
                _ => None,
            },
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tag {
    Root,
    Node,
    Edge,
    /// With its key, if that is one of the format's, and where its text begins.
    Data(Option<(Key, usize)>),
    Other,
}

#[derive(Default)]
struct Parser {
    keys: FxHashMap<String, Option<Key>>,
    open: Vec<Tag>,
    has_root: bool,
    graph: GraphData,
    /// The offset of the open node or edge.
    element: Option<u64>,
    /// Its id, or its source and target.
    ids: [String; 2],
    data: Data,
}

fn stream(path: &Path, visit: &mut Visit) -> Result<GraphData, Diagnostic> {
    let mut reader = quick_xml::Reader::from_reader(open(path)?);
    reader.config_mut().expand_empty_elements = true;
    let (mut parser, mut buffer) = (Parser::default(), Vec::new());
    let fault = |message: String, offset| locate(Diagnostic::new(message), path, offset);
    loop {
        buffer.clear();
        let mut offset = reader.buffer_position();
        let step = match reader.read_event_into(&mut buffer) {
            Err(error) => return Err(fault(format!("malformed XML: {error}"), reader.error_position().max(offset))),
            Ok(Event::Start(tag)) => parser.start(&tag, offset),
            Ok(Event::End(_)) => {
                offset = parser.element.unwrap_or(offset);
                parser.end(visit)
            }
            Ok(Event::Text(text)) => parser.text(&text),
            Ok(Event::CData(text)) => parser.text(&text),
            Ok(Event::GeneralRef(reference)) => resolve(&reference).and_then(|text| parser.text(&text)),
            Ok(Event::Eof) if parser.has_root && parser.open.is_empty() => return Ok(parser.graph),
            Ok(Event::Eof) => Err("malformed XML: the file ends before `</graphml>`".to_owned()),
            Ok(_) => Ok(()),
        };
        step.map_err(|message| fault(message, offset))?;
    }
}

fn resolve(reference: &BytesRef) -> Result<Cow<'static, str>, String> {
    match reference.resolve_char_ref().map_err(|error| format!("malformed XML: {error}"))? {
        Some(character) => Ok(character.to_string().into()),
        None => resolve_xml_entity(reference)
            .map(Cow::from)
            .ok_or_else(|| format!("the entity `&{};` is not one of XML's own, and is not expanded", &**reference)),
    }
}

fn attribute<'a>(tag: &'a BytesStart, name: &str) -> Result<Cow<'a, str>, String> {
    let malformed = |error: &dyn std::fmt::Display| format!("malformed XML: {error}");
    let found = tag.try_get_attribute(name).map_err(|error| malformed(&error))?;
    let found = found.ok_or_else(|| format!("`<{}>` needs the attribute `{name}`", tag.name().0))?;
    found.normalized_value(XmlVersion::Implicit1_0).map_err(|error| malformed(&error))
}

impl Parser {
    fn start(&mut self, tag: &BytesStart, offset: u64) -> Result<(), String> {
        let kind = match tag.local_name().into_inner() {
            "graphml" if !std::mem::replace(&mut self.has_root, true) => Tag::Root,
            name if self.open.is_empty() => return Err(format!("expected one `<graphml>` element, found `<{name}>`")),
            "data" => {
                let id = attribute(tag, "key")?;
                let key = *self.keys.get(&*id).ok_or_else(|| format!("the key `{id}` is not declared"))?;
                Tag::Data(key.map(|key| (key, self.current_data().text.len())))
            }
            "node" => self.begin_element(tag, &["id"], offset).map(|()| Tag::Node)?,
            "edge" => self.begin_element(tag, &["source", "target"], offset).map(|()| Tag::Edge)?,
            "key" => {
                let id = attribute(tag, "id")?;
                let key = Key::named(&id).or_else(|| Key::named(&attribute(tag, "attr.name").ok()?));
                self.keys.insert(id.into_owned(), key);
                Tag::Other
            }
            "graph" => {
                self.graph.graph_offset = offset;
                Tag::Other
            }
            _ => Tag::Other,
        };
        self.open.push(kind);
        Ok(())
    }

    fn begin_element(&mut self, tag: &BytesStart, attributes: &[&str], offset: u64) -> Result<(), String> {
        if self.element.replace(offset).is_some() {
            return Err("nodes and edges cannot be nested".to_owned());
        }
        for (id, name) in self.ids.iter_mut().zip(attributes) {
            id.clear();
            id.push_str(&attribute(tag, name)?);
        }
        self.data.clear();
        Ok(())
    }

    fn end(&mut self, visit: &mut Visit) -> Result<(), String> {
        let [first, second] = &self.ids;
        let element = match self.open.pop() {
            Some(Tag::Node) => Element::Node { id: first, data: &self.data },
            Some(Tag::Edge) => Element::Edge { source: first, target: second, data: &self.data },
            Some(Tag::Data(Some((key, start)))) => {
                let data = self.current_data();
                data.values.push((key, start..data.text.len()));
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.element = None;
        visit(element)
    }

    fn text(&mut self, text: &str) -> Result<(), String> {
        match self.open.last() {
            Some(Tag::Data(Some(_))) => self.current_data().text.push_str(text),
            None if !text.trim().is_empty() => return Err("malformed XML: text outside `<graphml>`".to_owned()),
            _ => {}
        }
        Ok(())
    }

    fn current_data(&mut self) -> &mut Data {
        if self.element.is_some() { &mut self.data } else { &mut self.graph.data }
    }
}

fn locate(fault: Diagnostic, path: &Path, offset: u64) -> Diagnostic {
    Diagnostic { excerpt: excerpt(path, offset), ..fault }
}

/// Finds the place of a byte offset without holding the file in memory.
fn excerpt(path: &Path, offset: u64) -> Option<Excerpt> {
    let mut file = open(path).ok()?;
    // The XML reader's offsets begin after a byte-order mark.
    if file.fill_buf().ok()?.starts_with("\u{feff}".as_bytes()) {
        file.consume(3);
    }
    let (mut line, mut column, mut text) = (1, 1, Vec::new());
    for byte in file.by_ref().take(offset).bytes() {
        match byte.ok()? {
            b'\n' => (line, column, text) = (line + 1, 1, Vec::new()),
            byte => {
                column += u32::from(byte & 0xc0 != 0x80);
                text.extend((text.len() < LONGEST_EXCERPT as usize).then_some(byte));
            }
        }
    }
    file.take(LONGEST_EXCERPT - text.len() as u64).read_until(b'\n', &mut text).ok()?;
    let source_line = String::from_utf8_lossy(&text).trim_end().to_owned();
    Some(Excerpt { file: path.display().to_string(), line, column, source_line })
}
