//! The thoroughness of error traces (Mordan and Mutilin, 2025).

use std::fmt;
use std::ops::{Index, IndexMut};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize, Serializer};

use super::format::graphml::{self, Element, Key};
use super::format::yaml::{self, Item, Waypoint, WaypointType};
use super::format::{Format, Header, Kind};
use super::relevance::Relevance;
use crate::task::Diagnostic;

/// The types of element that an error trace can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ElementType {
    /// Calls and returns.
    #[serde(rename = "FC")]
    FunctionCall,
    /// Branches taken.
    #[serde(rename = "C")]
    Condition,
    /// Values of inputs and variables.
    #[serde(rename = "A")]
    Assumption,
    /// Thread identifiers and creations.
    #[serde(rename = "TS")]
    ThreadSpecific,
    /// Arrivals at the head of a loop.
    #[serde(rename = "LH")]
    LoopHead,
}

/// The groups of properties that need the same types of element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    /// A call or a label is reached.
    Unreach,
    /// Memory safety.
    Memory,
    /// Data races, and reachability in programs with threads.
    Concurrency,
    /// Every run ends.
    Termination,
    /// Signed overflow and other undefined arithmetic.
    Overflow,
}

/// How many elements of each type a witness holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts([u64; 5]);

/// The thoroughness of one witness.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// Where the witness is.
    pub file: String,
    /// What it claims.
    pub kind: Kind,
    /// The verifier that wrote it, if it says so.
    pub producer: Option<String>,
    /// The category that decided which types are relevant.
    pub property: Category,
    /// Its elements.
    pub counts: Counts,
    /// The percentage of the relevant types that it contains. A correctness witness has none.
    pub thoroughness: Option<f64>,
    /// The relevant types that it does not contain.
    pub missing: Vec<ElementType>,
}

/// Scores of several witnesses.
#[derive(Debug, Serialize)]
pub(crate) struct ScoreSet {
    /// The maximum, so that easy tasks do not lower it.
    pub thoroughness: Option<f64>,
    pub mean: Option<f64>,
    pub witnesses: Vec<Score>,
}

impl ElementType {
    pub(crate) const ALL: [Self; 5] =
        [Self::FunctionCall, Self::Condition, Self::Assumption, Self::ThreadSpecific, Self::LoopHead];

    pub(super) fn of_data(key: Key, value: &str) -> Option<Self> {
        match key {
            Key::EnterFunction | Key::ReturnFrom => Some(Self::FunctionCall),
            Key::Control => Some(Self::Condition),
            Key::Assumption => Some(Self::Assumption),
            Key::ThreadId | Key::CreateThread => Some(Self::ThreadSpecific),
            Key::EnterLoopHead if value == "true" => Some(Self::LoopHead),
            _ => None,
        }
    }

    fn of_waypoint(waypoint: &Waypoint) -> &'static [Self] {
        match waypoint.kind {
            WaypointType::FunctionReturn if waypoint.constraint.is_some() => &[Self::FunctionCall, Self::Assumption],
            WaypointType::FunctionEnter | WaypointType::FunctionReturn => &[Self::FunctionCall],
            WaypointType::Branching => &[Self::Condition],
            WaypointType::Assumption => &[Self::Assumption],
            WaypointType::Target => &[],
        }
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl Category {
    const ALL: [Self; 5] = [Self::Unreach, Self::Memory, Self::Concurrency, Self::Termination, Self::Overflow];

    /// Reads a category's name, a property's name, or the text of a specification.
    pub fn of(property: &str) -> Option<Self> {
        // Calls and labels come first, since their names can hold any of the other words.
        const WORDS: [(&str, Category); 12] = [
            ("call", Category::Unreach),
            ("label", Category::Unreach),
            ("assert", Category::Unreach),
            ("valid-shift", Category::Overflow),
            ("valid-", Category::Memory),
            ("overflow", Category::Overflow),
            ("division-by-zero", Category::Overflow),
            ("F end", Category::Termination),
            ("data-race", Category::Concurrency),
            ("deadlock", Category::Concurrency),
            ("memsafety", Category::Memory),
            ("memcleanup", Category::Memory),
        ];
        let text = property.split_whitespace().join(" ");
        // The entry function's name says nothing about the property.
        let formula = text.split_once("LTL").map_or(&*text, |(_, formula)| formula);
        let by_name = Self::ALL.into_iter().find(|category| category.to_string().eq_ignore_ascii_case(&text));
        by_name.or_else(|| WORDS.iter().find(|(word, _)| formula.contains(word)).map(|&(_, category)| category))
    }
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl Counts {
    /// One element proves nothing: even an empty trace may enter `main`.
    pub fn contains(&self, element: ElementType) -> bool {
        self[element] > 1
    }
}

impl Index<ElementType> for Counts {
    type Output = u64;

    fn index(&self, element: ElementType) -> &u64 {
        &self.0[element as usize]
    }
}

impl IndexMut<ElementType> for Counts {
    fn index_mut(&mut self, element: ElementType) -> &mut u64 {
        &mut self.0[element as usize]
    }
}

impl Serialize for Counts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(ElementType::ALL.map(|element| (element, self[element])))
    }
}

impl Score {
    pub(super) fn new(
        file: String,
        header: Header,
        property: Category,
        counts: Counts,
        relevant: &[ElementType],
    ) -> Self {
        let kind = header.kind.unwrap_or(Kind::Violation);
        let mut missing = relevant.iter().copied().filter(|&element| !counts.contains(element)).collect_vec();
        let share = if missing.is_empty() { 1.0 } else { 1.0 - missing.len() as f64 / relevant.len() as f64 };
        if kind == Kind::Correctness {
            missing.clear();
        }
        let thoroughness = (kind == Kind::Violation).then_some(100.0 * share);
        Self { file, kind, producer: header.producer, property, counts, thoroughness, missing }
    }
}

impl ScoreSet {
    pub fn new(witnesses: Vec<Score>) -> Self {
        let scores = witnesses.iter().filter_map(|score| score.thoroughness).collect_vec();
        let mean = (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64);
        Self { thoroughness: scores.into_iter().reduce(f64::max), mean, witnesses }
    }
}

/// Scores a GraphML or YAML witness for the given property, or else for the one that it names.
pub fn score_file(path: &Path, property: Option<Category>, relevance: &Relevance) -> Result<Score, Diagnostic> {
    let (header, counts, has_threads) = match Format::of(path)? {
        Format::Graphml => count_graphml(path)?,
        Format::Yaml => count_yaml(path)?,
    };
    let named = header.specification.as_deref().and_then(Category::of);
    let named =
        named.map(|named| if named == Category::Unreach && has_threads { Category::Concurrency } else { named });
    let property = property.or(named).ok_or_else(|| {
        Diagnostic::new(format!("{} names no property that can be scored", path.display()))
            .with_help("give one with --property")
    })?;
    Ok(Score::new(path.display().to_string(), header, property, counts, relevance.relevant(property)?))
}

/// Also tells whether there are two threads: CBMC gives sequential programs one.
fn count_graphml(path: &Path) -> Result<(Header, Counts, bool), Diagnostic> {
    let (mut counts, mut first_thread, mut has_threads) = (Counts::default(), None, false);
    let header = graphml::read(path, |element| {
        let Element::Edge { data, .. } = element else { return Ok(()) };
        for (key, value) in data.iter() {
            if let Some(element) = ElementType::of_data(key, value) {
                counts[element] += 1;
            }
            if matches!(key, Key::ThreadId | Key::CreateThread) {
                has_threads |= first_thread.get_or_insert_with(|| value.to_owned()) != value;
            }
        }
        Ok(())
    })?;
    Ok((header, counts, has_threads))
}

fn count_yaml(path: &Path) -> Result<(Header, Counts, bool), Diagnostic> {
    let (header, items) = yaml::read(path)?;
    let mut counts = Counts::default();
    for item in &items {
        let Item::Segment(segment) = item else { continue };
        counts[ElementType::ThreadSpecific] +=
            segment.waypoints().filter_map(|waypoint| waypoint.thread_id.map(|_| 1)).sum::<u64>();
        for &element in segment.waypoints().flat_map(ElementType::of_waypoint) {
            counts[element] += 1;
        }
    }
    Ok((header, counts, false))
}

/// The path itself, or the `.graphml`, `.yml` and `.yaml` files at any depth below it, packed or not, by name.
pub(crate) fn witness_files(path: &Path) -> Vec<Result<PathBuf, Diagnostic>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let is_witness = |path: &Path| {
        let is_packed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
        let unpacked = if is_packed { path.with_extension("") } else { path.to_owned() };
        let extension = unpacked.extension().unwrap_or_default();
        ["graphml", "yml", "yaml"].iter().any(|known| extension.eq_ignore_ascii_case(known)) && path.is_file()
    };
    let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter();
    let files = entries
        .map(|entry| entry.map(walkdir::DirEntry::into_path).map_err(|error| Diagnostic::new(error.to_string())))
        .filter_ok(|path| is_witness(path))
        .collect_vec();
    if files.is_empty() {
        return vec![Err(Diagnostic::new(format!("{} holds no .graphml, .yml or .yaml file", path.display())))];
    }
    files
}
