//! `report.html`. The page draws only what is in view, so its size hardly matters to it.

mod automata;
mod page;

use std::borrow::Cow;

use serde::Serialize;

pub(super) use page::{GRAPH_SCRIPTS, Page};

use super::{Report, witness};
use crate::coverage::{Coverage, Domain, MEASURES, Measure, Ratio, Series};
use crate::kernel::program::{FileId, Program, Span};
use crate::witness::{Action, Names, Point, Step, Trace};
use automata::Automata;

const SCRIPTS: [&str; 8] = [
    "window.Prism = { manual: true };",
    include_str!("vendor/prism-c.min.js"),
    include_str!("vendor/uplot.min.js"),
    include_str!("source.js"),
    include_str!("automata.js"),
    include_str!("stepper.js"),
    include_str!("chart.js"),
    include_str!("report.js"),
];

#[derive(Serialize)]
struct Data<'a> {
    /// As in `result.json`.
    result: super::json::Document<'a>,
    thoroughness: Option<String>,
    files: Vec<File<'a>>,
    automata: Option<Automata>,
    coverage: Option<CoverageData<'a>>,
    steps: Vec<StepData>,
    /// For a long run, the first step after the part of which only inputs were kept.
    tail: Option<usize>,
}

#[derive(Serialize)]
struct File<'a> {
    name: &'a str,
    /// `None` for a system header.
    text: Option<Cow<'a, str>>,
}

#[derive(Serialize)]
struct CoverageData<'a> {
    /// The file and the line.
    lines: Vec<(usize, u32)>,
    variables: Vec<(Extent, &'a str)>,
    locations: Vec<usize>,
    measures: Vec<MeasureData<'a>>,
    /// The titles of those that have no meaning for the engine.
    absent: Vec<&'a str>,
    predicates: &'a Option<Series>,
}

#[derive(Serialize)]
struct MeasureData<'a> {
    key: &'a str,
    title: &'a str,
    meaning: &'a str,
    domain: Domain,
    counts_visits: bool,
    #[serde(flatten)]
    ratio: Ratio,
    weights: &'a [u64],
    series: &'a Series,
}

#[derive(Serialize)]
struct StepData {
    at: Extent,
    /// The locations that its edge joins.
    edge: (usize, usize),
    depth: usize,
    text: String,
    is_relevant: bool,
    /// Whether the step begins an activation.
    is_call: bool,
    /// Each name, its new value, and whether it is global.
    writes: Vec<(String, String, bool)>,
}

/// The file, then the line and column of the first and of the last character.
type Extent = (usize, u32, u32, u32, u32);

fn extent(Span { file, start, end }: Span) -> Extent {
    (file.index(), start.line, start.column, end.line, end.column)
}

impl Report<'_> {
    pub(super) fn html(&self) -> String {
        let program = self.program();
        let files = program.iter().flat_map(|program| &program.files);
        let run = program.zip(self.trace.as_ref());
        let data = Data {
            result: self.document(),
            thoroughness: self.score().map(witness::thoroughness),
            files: files
                .map(|file| File {
                    name: &file.name,
                    text: (!file.is_system).then(|| String::from_utf8_lossy(&file.bytes)),
                })
                .collect(),
            automata: program.map(Automata::of),
            coverage: program
                .zip(self.coverage.as_ref())
                .map(|(program, coverage)| CoverageData::of(program, coverage)),
            steps: run.map(|(program, trace)| steps(program, trace)).unwrap_or_default(),
            tail: run.and_then(|(_, trace)| {
                Some(trace.steps[..trace.tail?].iter().filter(|step| step.is_described()).count())
            }),
        };
        let (styles, scripts) = (&[include_str!("vendor/uplot.min.css")], &[&GRAPH_SCRIPTS[..], &SCRIPTS].concat());
        Page { body: include_str!("report.html"), styles, scripts }.render(&data)
    }
}

impl<'a> CoverageData<'a> {
    fn of(program: &'a Program, coverage: &'a Coverage) -> Self {
        let variables = coverage.items.variables.iter().map(|&(id, _)| &program.declarations[id]);
        let measures = coverage.readings.iter().map(|reading| MeasureData {
            key: reading.measure.key,
            title: reading.measure.title,
            meaning: reading.measure.meaning,
            domain: reading.measure.domain,
            counts_visits: reading.measure.counts_visits,
            ratio: reading.ratio(),
            weights: &reading.weights,
            series: &reading.series,
        });
        let is_absent = |measure: &&Measure| coverage.readings.iter().all(|read| read.measure.key != measure.key);
        Self {
            lines: coverage.items.lines.iter().map(|(line, _)| (FileId::index(line.file), line.number)).collect(),
            variables: variables.map(|variable| (extent(variable.span), &*variable.name)).collect(),
            locations: coverage.items.locations.iter().map(|(location, _)| location.index()).collect(),
            measures: measures.collect(),
            absent: MEASURES.iter().filter(is_absent).map(|measure| measure.title).collect(),
            predicates: &coverage.predicates,
        }
    }
}

fn steps(program: &Program, trace: &Trace) -> Vec<StepData> {
    let names = Names::of(program);
    let step = |step: &Step| {
        let writes = match &step.action {
            Action::Write { target, value: Some(value), .. } => {
                vec![(target.clone(), value.describe(program), names.is_global(target, Point::at_end(step.span)))]
            }
            Action::Enter { arguments, .. } => {
                arguments.iter().map(|(name, value)| (name.clone(), value.describe(program), false)).collect()
            }
            _ => Vec::new(),
        };
        let (text, is_call) = (step.describe(program)?, matches!(step.action, Action::Enter { .. }));
        Some(StepData {
            at: extent(step.span),
            edge: (program.edges[step.edge].from.index(), program.edges[step.edge].to.index()),
            depth: step.depth,
            text,
            is_relevant: step.is_relevant,
            is_call,
            writes,
        })
    };
    trace.steps.iter().filter_map(step).collect()
}
