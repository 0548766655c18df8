//! `report.html`. The page draws only what is in view, so its size hardly matters to it.

mod automata;
mod page;

use std::borrow::Cow;

use itertools::Itertools;
use serde::Serialize;

pub(super) use page::{GRAPH_SCRIPTS, Page, SOURCE_SCRIPTS};

use super::run::{Row, RowKind, Run};
use super::{Report, witness};
use crate::coverage::{Coverage, Domain, MEASURES, Measure, Ratio, Series};
use crate::explain::{ShapeGraph, Shown};
use crate::kernel::check::Certificate;
use crate::kernel::program::{FileId, Program, Span};
use crate::kernel::shape::Shape;
use crate::verify::Violation;
use automata::Automata;

const SCRIPTS: [&str; 7] = [
    include_str!("vendor/uplot.min.js"),
    include_str!("automata.js"),
    include_str!("shapes.js"),
    include_str!("values.js"),
    include_str!("stepper.js"),
    include_str!("chart.js"),
    include_str!("report.js"),
];
/// Once the runs have this many steps, the others come only with those that their failures depend on.
const MOST_STEPS: usize = 100_000;
const MOST_SHAPES: usize = 100;

#[derive(Serialize)]
struct Data<'a> {
    /// As in `result.json`.
    result: super::json::Document<'a>,
    thoroughness: Option<String>,
    files: Vec<File<'a>>,
    automata: Option<Automata>,
    coverage: Option<CoverageData<'a>>,
    /// For each loop, the first of the shapes that a proof has at its head.
    shapes: Vec<(Extent, Vec<ShapeGraph>)>,
    runs: Vec<RunData<'a>>,
    /// The position of the one that the verdict names.
    chief: usize,
}

#[derive(Serialize)]
pub(super) struct File<'a> {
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
struct RunData<'a> {
    violation: &'a Violation,
    harness: &'a str,
    unforced_inputs: Vec<String>,
    causes: Vec<StepData>,
    all: Option<Vec<StepData>>,
    values: &'a [Shown],
}

#[derive(Serialize)]
struct StepData {
    /// Orders the rows of both lists.
    position: usize,
    at: Extent,
    /// The locations that its edge joins.
    edge: (usize, usize),
    depth: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread: Option<u64>,
    text: String,
    kind: RowKind,
    values: Option<usize>,
}

/// The file, then the line and column of the first and of the last character.
type Extent = (usize, u32, u32, u32, u32);

fn extent(Span { file, start, end }: Span) -> Extent {
    (file.index(), start.line, start.column, end.line, end.column)
}

fn shapes(program: &Program, certificate: &Certificate) -> Vec<(Extent, Vec<ShapeGraph>)> {
    let Certificate::Shapes { shapes, .. } = certificate else { return Vec::new() };
    let at_heads = shapes
        .iter()
        .filter_map(|shape| Some((extent(program.locations[shape.location as usize].loop_keyword?), shape)));
    let graphs = |own: Vec<_>| {
        let unbounded_first = own.into_iter().sorted_by_key(|shape: &&Shape| shape.trees().next().is_none());
        unbounded_first.take(MOST_SHAPES).map(|shape| ShapeGraph::of(program, shape)).collect()
    };
    at_heads.into_group_map().into_iter().sorted_by_key(|own| own.0).map(|(head, own)| (head, graphs(own))).collect()
}

impl Report<'_> {
    pub(super) fn html(&self) -> String {
        let program = self.program();
        let mut room = MOST_STEPS;
        let data = Data {
            result: self.document(),
            thoroughness: self.score().map(witness::thoroughness),
            files: File::all_of(program),
            automata: program.map(Automata::of),
            coverage: program
                .zip(self.coverage.as_ref())
                .map(|(program, coverage)| CoverageData::of(program, coverage)),
            shapes: program
                .zip(self.outcome.proof())
                .map(|(program, proof)| shapes(program, proof.certificate()))
                .unwrap_or_default(),
            runs: self.runs.iter().map(|run| RunData::of(run, &mut room)).collect(),
            chief: self
                .chief_run()
                .and_then(|chief| self.runs.iter().position(|run| std::ptr::eq(run, chief)))
                .unwrap_or(0),
        };
        let (styles, scripts) =
            (&[include_str!("vendor/uplot.min.css")], &[&GRAPH_SCRIPTS[..], &SOURCE_SCRIPTS, &SCRIPTS].concat());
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

impl<'a> File<'a> {
    pub fn all_of(program: Option<&'a Program>) -> Vec<Self> {
        let files = program.into_iter().flat_map(|program| &program.files);
        files
            .map(|file| Self {
                name: &file.name,
                text: (!file.is_system).then(|| String::from_utf8_lossy(&file.bytes)),
            })
            .collect()
    }
}

impl<'a> RunData<'a> {
    fn of(run: &'a Run, room: &mut usize) -> Self {
        let step = |Row { step, span, edge, depth, thread, text, kind, values, .. }| {
            let edge = &run.program().edges[edge];
            StepData {
                position: step,
                at: extent(span),
                edge: (edge.from.index(), edge.to.index()),
                depth,
                thread,
                text,
                kind,
                values,
            }
        };
        let steps = |is_whole| run.rows(is_whole).into_iter().map(step).collect::<Vec<_>>();
        let all = (*room > 0).then(|| steps(true)).inspect(|all| *room = room.saturating_sub(all.len()));
        let (violation, unforced_inputs) = (&run.failure.violation, run.unforced_inputs());
        Self { violation, harness: &run.harness, unforced_inputs, causes: steps(false), all, values: &run.trace.values }
    }
}
