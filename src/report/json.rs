//! `result.json`. Scripts read it: fields may be added, but none changes its name or meaning.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::{Checker, Report};
use crate::coverage::{Ratio, Series};
use crate::task::{DataModel, Stop};
use crate::verify::{self, Finding, Outcome, Place, Verdict, Violation};
use crate::witness::{Score, Validation};

pub(super) const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
pub(super) struct Document<'a> {
    format_version: u32,
    version: &'static str,
    #[serde(flatten)]
    answer: Answer<'a>,
    property: String,
    files: Vec<String>,
    data_model: DataModel,
    algo: &'a str,
    /// The labels, each with its number of checks.
    checked: BTreeMap<String, usize>,
    not_checked: BTreeMap<String, usize>,
    assumptions: &'a [String],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    may_be_vacuous: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<Proof<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    checks: Vec<Check<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    assertions: Vec<Assertion<'a>>,
    statistics: Statistics,
    coverage: BTreeMap<&'static str, Ratio>,
    /// For each measure and for `predicates`, pairs of seconds and the value from then on.
    coverage_over_time: BTreeMap<&'static str, &'a Series>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    advice: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    safe_up_to: Option<u32>,
    /// All other checks are proved.
    #[serde(skip_serializing_if = "Option::is_none")]
    open_checks: Option<Vec<OpenCheck>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<&'a Score>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unforced_inputs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    validation: Option<&'a Validation>,
}

#[derive(Serialize)]
struct Answer<'a> {
    verdict: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    violation: Option<&'a Violation>,
}

#[derive(Serialize)]
struct Proof<'a> {
    method: String,
    checked_with: Checker,
    has_certificate: bool,
    invariants: Vec<Invariant<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ranking_functions: Vec<Ranking>,
}

#[derive(Serialize)]
struct Ranking {
    #[serde(flatten)]
    place: Place,
    rank: String,
}

#[derive(Serialize)]
struct Invariant<'a> {
    #[serde(flatten)]
    place: Place,
    invariant: &'a str,
}

#[derive(Serialize)]
struct Check<'a> {
    label: String,
    #[serde(flatten)]
    place: &'a Place,
    #[serde(flatten)]
    answer: Answer<'a>,
    /// The file in the output folder that shows its failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    harness: Option<String>,
}

#[derive(Serialize)]
struct OpenCheck {
    label: String,
    #[serde(flatten)]
    place: Place,
}

#[derive(Serialize)]
struct Assertion<'a> {
    #[serde(flatten)]
    place: &'a Place,
    /// `None` if that is not known.
    reachable: Option<bool>,
}

#[derive(Serialize)]
struct Statistics {
    refinements: u64,
    solver_queries: u64,
    seconds: f64,
    peak_memory_bytes: Option<u64>,
}

pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is a string") + "\n"
}

impl Report<'_> {
    pub(super) fn document(&self) -> Document<'_> {
        let outcome = self.outcome;
        let mut harnesses = self.runs.iter().map(|run| format!("{}.c", run.harness));
        let checks = outcome.checks.iter().map(|check| Check {
            harness: check.finding.as_ref().ok().and_then(Finding::failure).and_then(|_| harnesses.next()),
            label: check.label.to_string(),
            place: &check.place,
            answer: Answer::of(&check.finding),
        });
        let assertions =
            outcome.assertions.iter().map(|(place, reached)| Assertion { place, reachable: reached.clone().ok() });
        let invariants = self.invariants().map(|(place, invariant)| Invariant { place, invariant }).collect();
        let readings = self.coverage.iter().flat_map(|coverage| &coverage.readings);
        let courses = readings.clone().map(|reading| (reading.measure.key, &reading.series));
        let predicates = self.coverage.iter().flat_map(|coverage| &coverage.predicates);
        Document {
            format_version: FORMAT_VERSION,
            version: env!("CARGO_PKG_VERSION"),
            answer: Answer::of(&outcome.finding),
            property: outcome.task.property.name(),
            files: outcome.task.files.iter().map(|file| file.display().to_string()).collect(),
            data_model: outcome.task.frontend.machine.data_model,
            algo: &outcome.engine,
            checked: outcome.checked().into_iter().map(|(label, count)| (label.to_string(), count)).collect(),
            not_checked: outcome.not_checked().into_iter().map(|label| (label.to_string(), 0)).collect(),
            assumptions: outcome.assumptions(),
            may_be_vacuous: outcome.may_be_vacuous,
            proof: outcome.proof().map(|proof| Proof {
                method: proof.certificate().method(),
                checked_with: Checker::of(proof),
                has_certificate: self.invocation.is_some(),
                invariants,
                ranking_functions: self
                    .ranking_functions()
                    .into_iter()
                    .map(|(place, rank)| Ranking { place, rank })
                    .collect(),
            }),
            checks: checks.collect(),
            assertions: assertions.collect(),
            statistics: Statistics::of(outcome),
            coverage: readings.map(|reading| (reading.measure.key, reading.ratio())).collect(),
            coverage_over_time: courses.chain(predicates.map(|series| ("predicates", series))).collect(),
            advice: self.advice(),
            safe_up_to: outcome.safe_up_to(),
            open_checks: outcome.open_checks().map(|(_, open)| {
                open.into_iter().map(|(label, place)| OpenCheck { label: label.to_string(), place }).collect()
            }),
            witness: self.score(),
            unforced_inputs: self.unforced_inputs(),
            validation: self.validation,
        }
    }

    /// Those of the user's own loops and functions.
    pub(super) fn ranking_functions(&self) -> Vec<(Place, String)> {
        let placed = self
            .outcome
            .ranking_functions()
            .into_iter()
            .filter_map(|own| Some((Place::of_edge(self.program()?, own.check), own.text)));
        placed.filter(|(place, _)| place.line > 0).sorted().dedup().collect()
    }

    /// The proof's invariants, each with its loop.
    pub(super) fn invariants(&self) -> impl Iterator<Item = (Place, &str)> {
        let invariants = self.outcome.loop_invariants().into_iter().flatten();
        invariants.filter_map(|invariant| {
            let program = &self.outcome.subject.as_ref()?.program;
            let head = &program.locations[invariant.head];
            Some((Place::new(program, head.loop_keyword?, Some(head.function)), invariant.text.as_str()))
        })
    }
}

impl<'a> Answer<'a> {
    fn of(finding: &'a Result<Finding, Stop>) -> Self {
        Self {
            verdict: Verdict::of(finding).word(),
            reason: finding.as_ref().err().map(Stop::to_string),
            violation: finding.as_ref().ok().and_then(Finding::failure).map(|failure| &failure.violation),
        }
    }
}

impl Statistics {
    fn of(outcome: &Outcome) -> Self {
        let recorder = outcome.subject.as_ref().map(|subject| &subject.recorder);
        Self {
            refinements: recorder.map_or(0, |recorder| recorder.refinements()),
            solver_queries: recorder.map_or(0, |recorder| recorder.solver_queries()),
            seconds: outcome.elapsed.as_micros() as f64 / 1e6,
            peak_memory_bytes: verify::peak_memory_bytes(),
        }
    }
}
