//! YAML witnesses, from format 2.0 to 2.2. Each is written in the oldest format that can hold it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Header, Kind, open, refuse_if_large, unreadable};
use crate::task::{DataModel, Diagnostic, Excerpt};

#[derive(Debug, Deserialize, Serialize)]
pub(in crate::witness) struct Entry {
    pub entry_type: EntryType,
    #[serde(default)]
    pub metadata: Metadata,
    pub content: Content,
}

/// That of an entry for ghost variables is a map, and is not kept.
#[derive(Debug, Serialize)]
pub(in crate::witness) struct Content(pub Vec<Item>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::witness) enum EntryType {
    ViolationSequence,
    InvariantSet,
    GhostInstrumentation,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(in crate::witness) struct Metadata {
    pub format_version: String,
    pub uuid: String,
    pub creation_time: String,
    pub producer: Producer,
    pub task: Task,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(in crate::witness) struct Producer {
    pub name: String,
    pub version: String,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(in crate::witness) struct Task {
    pub input_files: Vec<String>,
    pub input_file_hashes: BTreeMap<String, String>,
    pub specification: String,
    pub data_model: String,
    pub language: String,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::witness) enum Item {
    Segment(Segment),
    #[serde(alias = "contract")]
    Invariant(Invariant),
}

/// Some waypoints to avoid, and then one to follow. A race ends in two targets.
#[derive(Debug, Deserialize, Serialize)]
#[serde(try_from = "Vec<SegmentItem>")]
pub(in crate::witness) struct Segment(pub Vec<SegmentItem>);

#[derive(Debug, Deserialize, Serialize)]
pub(in crate::witness) struct SegmentItem {
    pub waypoint: Waypoint,
}

#[derive(Debug, Deserialize, Serialize)]
pub(in crate::witness) struct Waypoint {
    #[serde(rename = "type")]
    pub kind: WaypointType,
    pub action: Action,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub constraint: Option<Constraint>,
    pub location: Location,
    /// 0 is the first thread, and the others follow in the order of their creation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thread_id: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::witness) enum WaypointType {
    Assumption,
    Branching,
    FunctionEnter,
    FunctionReturn,
    Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::witness) enum Action {
    Follow,
    Avoid,
    /// Format 2.1 has these in the loop of a run that never ends.
    Cycle,
}

#[derive(Debug, Deserialize, Serialize)]
pub(in crate::witness) struct Constraint {
    pub value: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(in crate::witness) struct Location {
    #[serde(default)]
    pub file_name: String,
    pub line: u32,
    #[serde(default)]
    pub column: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(in crate::witness) struct Invariant {
    #[serde(rename = "type")]
    pub kind: InvariantType,
    pub location: Location,
    /// A contract has its two clauses in its place.
    #[serde(default)]
    pub value: Option<String>,
    #[serde(default)]
    pub format: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub requires: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ensures: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::witness) enum InvariantType {
    LoopInvariant,
    LocationInvariant,
    FunctionContract,
    LoopTransitionInvariant,
    LocationTransitionInvariant,
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Items;
        impl<'de> Visitor<'de> for Items {
            type Value = Vec<Item>;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a list of segments or of invariants")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Vec<Item>, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(items))
            }

            fn visit_map<A: MapAccess<'de>>(self, ghosts: A) -> Result<Vec<Item>, A::Error> {
                IgnoredAny.visit_map(ghosts).map(|_| Vec::new())
            }
        }
        deserializer.deserialize_any(Items).map(Self)
    }
}

impl TryFrom<Vec<SegmentItem>> for Segment {
    type Error = &'static str;

    fn try_from(items: Vec<SegmentItem>) -> Result<Self, Self::Error> {
        let waypoints = || items.iter().map(|item| &item.waypoint);
        let followed = waypoints().filter(|waypoint| waypoint.action != Action::Avoid).count();
        let is_race =
            followed == 2 && waypoints().filter(|waypoint| waypoint.kind == WaypointType::Target).count() == 2;
        if followed != 1 && !is_race {
            return Err("a segment needs exactly one waypoint to follow");
        }
        let needs_constraint = |kind| matches!(kind, WaypointType::Assumption | WaypointType::Branching);
        if waypoints().any(|waypoint| needs_constraint(waypoint.kind) && waypoint.constraint.is_none()) {
            return Err("an `assumption` or `branching` waypoint needs a constraint");
        }
        Ok(Self(items))
    }
}

impl Segment {
    pub fn waypoints(&self) -> impl Iterator<Item = &Waypoint> {
        self.0.iter().map(|item| &item.waypoint)
    }
}

/// The header, and the content of all entries.
pub(in crate::witness) fn read(path: &Path) -> Result<(Header, Vec<Item>), Diagnostic> {
    refuse_if_large(path)?;
    let text = std::io::read_to_string(open(path)?).map_err(|error| unreadable(path, &error))?;
    // A document may be as large as its text; only what aliases add to it is limited.
    let options = serde_saphyr::options! {
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_events: 2 * text.len() + 1_000_000,
            max_nodes: text.len() + 250_000,
            max_total_scalar_bytes: text.len() + (64 << 20),
        },
    };
    let entries: Vec<Entry> =
        serde_saphyr::from_str_with_options(&text, options).map_err(|error| malformed(path, &text, &error))?;
    let first = entries.first().ok_or_else(|| Diagnostic::new(format!("{} holds no entry", path.display())))?;
    if entries.iter().any(|entry| entry.kind() != first.kind()) {
        return Err(Diagnostic::new(format!("{} holds both a violation sequence and invariants", path.display())));
    }
    let header = first.header();
    let items: Vec<_> = entries.into_iter().flat_map(|entry| entry.content.0).collect();
    let lacks_value = |item: &Item| matches!(item, Item::Invariant(own) if own.value.is_none() && own.kind != InvariantType::FunctionContract);
    if items.iter().any(lacks_value) {
        return Err(Diagnostic::new(format!("{} holds an invariant without a value", path.display())));
    }
    Ok((header, items))
}

fn malformed(path: &Path, text: &str, error: &serde_saphyr::Error) -> Diagnostic {
    let mut fault = Diagnostic::new(format!("{} is not a YAML witness of format 2.0 to 2.2: {error}", path.display()));
    fault.excerpt = error.location().map(|at| Excerpt {
        file: path.display().to_string(),
        line: at.line() as u32,
        column: at.column() as u32,
        source_line: text.lines().nth((at.line() as usize).saturating_sub(1)).unwrap_or_default().to_owned(),
    });
    fault
}

impl Entry {
    pub fn to_yaml(&self) -> String {
        serde_saphyr::to_string(&vec![self]).expect("an entry holds only strings, numbers, lists and maps")
    }

    fn kind(&self) -> Kind {
        if self.entry_type == EntryType::ViolationSequence { Kind::Violation } else { Kind::Correctness }
    }

    fn header(&self) -> Header {
        let Metadata { producer, task, .. } = &self.metadata;
        let given = |text: &String| (!text.is_empty()).then(|| text.clone());
        Header {
            kind: Some(self.kind()),
            producer: given(&format!("{} {}", producer.name, producer.version).trim().to_owned()),
            specification: given(&task.specification),
            hashes: task.input_file_hashes.values().cloned().collect(),
            data_model: match task.data_model.as_str() {
                "ILP32" => Some(DataModel::Ilp32),
                "LP64" => Some(DataModel::Lp64),
                _ => None,
            },
        }
    }
}
