//! One search from its start to a checked verdict.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::fuzz::{Found, Fuzzer};
use super::{Algorithm, Options, bmc, impact, k_induction, paths, predicate, recursion, trace_abstraction, value};
use crate::kernel::check::{self, Evidence, Proof, Verdict};
use crate::kernel::encode::{Encoding, Graph, Runs};
use crate::kernel::facts::Facts;
use crate::kernel::logic::Meter;
use crate::kernel::program::Program;
use crate::search::interpolate::{Board, Finding, Hints, Refiner};
use crate::task::Stop;

const FUZZING_SLICE: u64 = 20_000;
/// How many slices of runs with inputs are tried once every other search has given up.
const LAST_SLICES: u32 = 4000;

#[derive(Clone, Copy)]
pub(super) enum Search {
    Fuzz,
    Bmc,
    Paths,
    KInduction,
    Predicate,
    Impact,
    TraceAbstraction,
    Value,
}

/// What the searches of one race have in common.
pub(super) struct Problem<'a> {
    pub program: &'a Program,
    pub facts: Facts,
    pub options: &'a Options,
    pub board: Board,
    /// How many of them have not ended.
    pub running: AtomicUsize,
}

pub(super) enum Conclusion {
    Verdict(Verdict),
    /// No run is a counterexample, and no formula shows that all runs are safe.
    Obstacle(Stop),
}

/// What a search of one graph comes to.
pub(super) enum Step<'g> {
    Evidence(Evidence<'g>),
    TooDeep,
}

impl<'g> Step<'g> {
    pub fn of(graph: &'g Graph<'g>, finding: Finding) -> Self {
        match finding {
            Finding::Safe(invariants) => Self::Evidence(Evidence::Proof(Proof::Invariants(graph, invariants))),
            Finding::Failure(counterexample) => Self::Evidence(Evidence::Counterexample(counterexample)),
            Finding::TooDeep => Self::TooDeep,
        }
    }
}

impl Search {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fuzz => "fuzz",
            Self::Bmc => "bmc",
            Self::Paths => "paths",
            Self::KInduction => "k-induction",
            Self::Predicate => "predicate",
            Self::Impact => "impact",
            Self::TraceAbstraction => "trace-abstraction",
            Self::Value => "value",
        }
    }

    /// If a run comes to an error in a way that no counterexample may, TRUE is out of reach. The search then starts
    /// again among the runs that may be counterexamples.
    pub fn run(self, problem: &Problem, meter: &Meter) -> Result<Conclusion, Stop> {
        meter.charge(0)?;
        let encoding = |runs| Encoding::new(problem.program, &problem.facts, meter, runs);
        let check = |evidence: Evidence| {
            check::check(problem.program, evidence, meter.recorder, meter.cancel).map(Conclusion::Verdict)
        };
        let obstacle = match self.find(problem, &encoding(Runs::All), &check) {
            Err(obstacle @ (Stop::Unsupported(_) | Stop::Undefined(_))) if !matches!(self, Self::Fuzz) => obstacle,
            result => return result,
        };
        let check_failure = |evidence: Evidence| match evidence {
            Evidence::Counterexample(_) => check(evidence),
            Evidence::Proof(_) => Ok(Conclusion::Obstacle(obstacle.clone())),
        };
        self.find(problem, &encoding(Runs::Defined), &check_failure)
    }

    fn find(
        self,
        problem: &Problem,
        encoding: &Encoding,
        check: &dyn Fn(Evidence) -> Result<Conclusion, Stop>,
    ) -> Result<Conclusion, Stop> {
        let has_partner = problem.options.algorithm == Algorithm::Auto && !matches!(self, Self::KInduction);
        let hints = &Hints { conditions: &problem.options.candidates, board: &problem.board, has_partner };
        let refining = |search: fn(&mut Refiner) -> Result<Finding, Stop>| {
            recursion::deepening(
                encoding,
                hints,
                &|graph| Ok(Step::of(graph, search(&mut Refiner::new(graph, hints))?)),
                check,
            )
        };
        match self {
            Self::Fuzz => check(fuzz(problem, encoding.meter)?),
            Self::Bmc => check(bmc::search(encoding)?),
            Self::Paths => check(paths::search(encoding)?),
            Self::KInduction => {
                recursion::deepening(encoding, hints, &|graph| k_induction::search(graph, hints), check)
            }
            Self::Value => recursion::deepening(encoding, hints, &|graph| value::search(graph), check),
            Self::Predicate => refining(predicate::search),
            Self::Impact => refining(impact::search),
            Self::TraceAbstraction => refining(trace_abstraction::search),
        }
    }
}

/// A run that has read no input yet may prove the program, so its steps count for less.
fn fuzz(problem: &Problem, meter: &Meter) -> Result<Evidence<'static>, Stop> {
    let mut fuzzer = Fuzzer::new(problem.program, problem.options.shuns_overflow);
    let mut slices_alone = 0;
    while slices_alone < LAST_SLICES {
        slices_alone += u32::from(problem.running.load(Ordering::Relaxed) == 1 && !fuzzer.is_on_only_run());
        match fuzzer.advance(FUZZING_SLICE, meter.recorder, meter.cancel) {
            Ok(Found::Failure(counterexample)) => return Ok(Evidence::Counterexample(counterexample)),
            Ok(Found::OnlyRun) => return Ok(Evidence::Proof(Proof::OnlyRun)),
            Err(Stop::Exhausted) => meter.charge(FUZZING_SLICE / if fuzzer.is_on_only_run() { 200 } else { 25 })?,
            Err(stop) => return Err(stop),
        }
    }
    Err(Stop::Exhausted)
}
