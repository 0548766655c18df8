//! The witnesses and the harness of a checked verdict.

mod graphml;
mod harness;
mod structure;
mod yaml;

use itertools::Itertools;
use sha2::{Digest, Sha256};

pub(crate) use harness::{Build, ENTRY_NAME, entry_file, harness, includes_header};
pub(crate) use structure::structure_harness;

use super::format::graphml::{Graph, Key};
use super::format::yaml::Entry;
use super::format::{Header, Kind};
use super::relevance::Relevance;
use super::score::{Category, Counts, ElementType, Score};
use super::trace::Trace;
use crate::explain::{LoopInvariant, RankingFunction};
use crate::kernel::program::{FileId, Program};
use crate::task::Label;

const PRODUCER: &str = env!("CARGO_PKG_NAME");
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What a witness is about.
pub(crate) struct Subject<'a> {
    pub program: &'a Program,
    /// The files that the user named. GraphML has room for the first alone.
    pub inputs: Vec<FileId>,
    /// The property, as the lines of a `.prp` file.
    pub specification: String,
    pub time: jiff::Timestamp,
}

pub(crate) struct Witnesses {
    graph: Graph,
    entry: Entry,
    /// The thoroughness of the GraphML, for a violation.
    pub score: Option<Score>,
}

impl Subject<'_> {
    pub fn violation_witnesses(&self, trace: &Trace, label: Label) -> Witnesses {
        let graph = graphml::violation(self, trace);
        Witnesses { score: score(&graph, label), graph, entry: yaml::violation(self, trace) }
    }

    pub fn correctness_witnesses(&self, invariants: &[LoopInvariant], ranks: &[RankingFunction]) -> Witnesses {
        Witnesses {
            graph: graphml::correctness(self, invariants),
            entry: yaml::correctness(self, invariants, ranks),
            score: None,
        }
    }

    fn creation_time(&self) -> String {
        self.time.strftime("%Y-%m-%dT%H:%M:%S+00:00").to_string()
    }
}

impl Witnesses {
    pub fn graphml(&self) -> String {
        self.graph.to_xml()
    }

    pub fn yaml(&self) -> String {
        self.entry.to_yaml()
    }
}

pub(super) fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn score(graph: &Graph, label: Label) -> Option<Score> {
    let mut counts = Counts::default();
    let data = graph.edges.iter().flat_map(|(_, _, values)| values);
    data.filter_map(|(key, value)| ElementType::of_data(*key, value)).for_each(|element| counts[element] += 1);
    let threads = graph.edges.iter().flat_map(|(_, _, values)| values).filter(|(key, _)| *key == Key::ThreadId);
    let category = match Category::of(&label.to_string())? {
        Category::Unreach if !threads.map(|(_, id)| id).all_equal() => Category::Concurrency,
        category => category,
    };
    let producer = Some(format!("{PRODUCER} {VERSION}"));
    let header = Header { kind: Some(Kind::Violation), producer, ..Header::default() };
    Some(Score::new("witness.graphml".into(), header, category, counts, Relevance::default().relevant(category).ok()?))
}
