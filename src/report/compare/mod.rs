//! A comparison as a table, JSON, a page and DOT, beside the files of the row that stands for it.

mod dot;
mod terminal;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::html::{File, GRAPH_SCRIPTS, Page, SOURCE_SCRIPTS};
use super::{Forms, to_json};
use crate::studies::compare::{Comparison, Method, Record, Row, Timeline, WrongCovering};
use crate::task::Stop;
use crate::verify::Verdict;

const DOT_FILES: [(Method, &str); 6] = [
    (Method::Impact, "impact.dot"),
    (Method::Impact1, "impact-1.dot"),
    (Method::Impact2, "impact-2.dot"),
    (Method::Impact3, "impact-3.dot"),
    (Method::TraceAbstraction, "trace-abstraction.dot"),
    (Method::Canonical, "trace-abstraction-canonical.dot"),
];

pub(crate) struct Report<'a> {
    comparison: &'a Comparison,
    /// Whether the text lists each step.
    shows_steps: bool,
    chief: super::Report<'a>,
}

/// A row of `compare.json`. Scripts read it: fields may be added, but none changes its name or meaning.
#[derive(Serialize)]
struct Entry<'a> {
    algo: &'static str,
    sound: bool,
    verdict: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    refinements: u64,
    states: Option<usize>,
    coverings_made: Option<usize>,
    coverings_undone: Option<usize>,
    implication_checks: Option<u64>,
    solver_queries: u64,
    seconds: f64,
    cpu_seconds: Option<f64>,
    language: Option<&'a str>,
    /// For each row whose last language can be compared with this one's, a shortest trace that only this one has.
    separating_traces: BTreeMap<&'static str, Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wrong_covering: Option<&'a WrongCovering>,
}

#[derive(Serialize)]
struct PageData<'a> {
    names: Vec<String>,
    files: Vec<File<'a>>,
    verdict: String,
    facts: Vec<String>,
    assumptions: &'a [String],
    rows: Vec<Entry<'a>>,
    timelines: Vec<Option<&'a Timeline>>,
}

impl<'a> Report<'a> {
    pub fn new(comparison: &'a Comparison, shows_steps: bool) -> Self {
        Self { comparison, shows_steps, chief: super::Report::new(comparison.outcome()) }
    }

    fn entries(&self) -> Vec<Entry<'a>> {
        self.comparison.rows.iter().map(|row| Entry::of(row, self.comparison)).collect()
    }

    fn html(&self) -> String {
        let (outcome, settings) = (self.chief.outcome, &self.comparison.settings);
        let data = PageData {
            files: File::all_of(self.chief.program()),
            names: outcome.task.files.iter().map(|file| file.display().to_string()).collect(),
            verdict: self.verdict().to_string(),
            facts: vec![
                format!("property {}", outcome.task.property.name()),
                format!("encoding {}", spelled(&settings.encoding)),
                format!("{} interpolants", spelled(&settings.interpolants)),
                spelled(&settings.order),
                if settings.forced_covering { "forced covering" } else { "no forced covering" }.into(),
            ],
            assumptions: outcome.assumptions(),
            rows: self.entries(),
            timelines: self.comparison.rows.iter().map(Row::timeline).collect(),
        };
        let scripts =
            [&GRAPH_SCRIPTS[..], &SOURCE_SCRIPTS, &[include_str!("player.js"), include_str!("compare.js")]].concat();
        Page { body: include_str!("compare.html"), styles: &[include_str!("compare.css")], scripts: &scripts }
            .render(&data)
    }
}

pub(super) fn file_names() -> impl DoubleEndedIterator<Item = &'static str> {
    DOT_FILES.iter().map(|&(_, name)| name).chain(["compare.html", "compare.json"])
}

impl Forms for Report<'_> {
    fn verdict(&self) -> Verdict {
        self.chief.verdict()
    }

    fn files(&self, folder: &Path) -> Vec<(String, String)> {
        let drawings =
            DOT_FILES.iter().filter_map(|&(method, name)| Some((name, dot::of(self.comparison.row(method))?)));
        let own = drawings.chain([("compare.html", self.html()), ("compare.json", self.json())]);
        own.map(|(name, text)| (name.into(), text)).chain(self.chief.files(folder)).collect()
    }

    fn terminal(&self) -> String {
        self.text()
    }

    fn json(&self) -> String {
        to_json(&self.entries())
    }

    fn sarif(&self) -> String {
        self.chief.sarif()
    }
}

impl<'a> Entry<'a> {
    fn of(row: &'a Row, comparison: &Comparison) -> Self {
        let Row { method, outcome, record } = row;
        let (record, recorder) = (record.as_ref(), outcome.subject.as_ref().map(|subject| &subject.recorder));
        let coverings = |count: fn(&Record) -> usize| record.filter(|_| method.has_coverings()).map(count);
        let separation = |other: &Row| {
            let timeline = row.timeline().filter(|_| other.method != *method)?;
            let [own, _] = timeline.difference(other.timeline()?, Timeline::last)?.0;
            Some((other.method.name(), own.map(|trace| timeline.alphabet.spell(&trace))))
        };
        let seconds = |time: std::time::Duration| time.as_micros() as f64 / 1e6;
        Self {
            algo: method.name(),
            sound: method.is_sound(),
            verdict: outcome.verdict().word(),
            reason: outcome.finding.as_ref().err().map(Stop::to_string),
            refinements: recorder.map_or(0, |recorder| recorder.refinements()),
            states: record.map(|record| record.states),
            coverings_made: coverings(|record| record.coverings_made),
            coverings_undone: coverings(|record| record.coverings_undone),
            implication_checks: record.filter(|_| *method != Method::Predicate).map(|record| record.implication_checks),
            solver_queries: record
                .map(|record| record.solver_queries)
                .or(recorder.map(|own| own.solver_queries()))
                .unwrap_or(0),
            seconds: seconds(record.map_or(outcome.elapsed, |record| record.wall_time)),
            cpu_seconds: record.map(|record| seconds(record.cpu_time)),
            language: row.timeline().and_then(|timeline| timeline.last()?.regex.as_deref()),
            separating_traces: comparison.rows.iter().filter_map(separation).collect(),
            wrong_covering: record.and_then(|record| record.wrong_covering.as_ref()),
        }
    }
}

/// As on the command line.
fn spelled(value: &impl clap::ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
