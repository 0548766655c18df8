//! One search from its start to a checked verdict.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::threads::{Reductions, Visits};
use super::{Algorithm, Decision, Options, Turns, conclude, recursion, trimmed};
use crate::coverage::Recorder;
use crate::explain::loop_invariants_of_cases;
use crate::kernel::check::{Certificate, CheckedProof, Verdict};
use crate::kernel::encode::{Encoding, Runs};
use crate::kernel::facts::Facts;
use crate::kernel::logic::Meter;
use crate::kernel::program::Program;
use crate::kernel::system::System;
use crate::search::engines::{
    Evidence, Finding, Found, Fuzzer, Interpolating, bmc, impact, intervals, k_induction, paths, predicate, shape,
    summaries, trace_abstraction, value,
};
use crate::search::interpolate::{Continuation, Refiner};
use crate::search::invariants::{Hints, SharedCandidates};
use crate::task::Stop;
use crate::tuning::{
    ENUMERATION_EFFORT, FUZZING_SLICE, INTERVALS_EFFORT, LAST_ROUND_PRIORITY, LAST_SLICES, MOST_ENUMERATED_BITS,
    SEEDING_DELAY, SEEDING_PRIORITY,
};

#[derive(Clone, Copy)]
pub(super) enum Engine {
    Fuzz,
    Bmc,
    Paths,
    /// Runs the program on each input, if it reads few bits.
    Runs,
    /// Visits every state of a program with threads.
    Schedules,
    Intervals,
    Shape,
    /// Gives no verdict, but proves the easy checks for a result that has none.
    EasyChecks,
    KInduction,
    Predicate(Calls),
    Impact(Calls),
    TraceAbstraction(Calls),
    Value,
}

#[derive(Clone, Copy)]
pub(super) enum Calls {
    Inlined,
    Summarised,
}

/// What the searches of one race have in common.
pub(super) struct Problem<'a> {
    pub program: &'a Program,
    pub facts: &'a Facts,
    pub options: &'a Options,
    pub recorder: &'a Recorder,
    pub shared: SharedCandidates,
    pub reductions: Reductions,
    /// Whether the program is a reduction of one with threads.
    pub is_reduced: bool,
    /// How many of them have not ended.
    pub running: AtomicUsize,
}

pub(super) enum Conclusion {
    Decision(Decision),
    /// No run is a counterexample, and no formula shows that all runs are safe.
    Obstacle(Stop),
}

impl Engine {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fuzz => "fuzz",
            Self::Bmc => "bmc",
            Self::Paths => "paths",
            Self::Runs => "runs",
            Self::Schedules => "schedules",
            Self::Intervals | Self::EasyChecks => "intervals",
            Self::Shape => "shape",
            Self::KInduction => "k-induction",
            Self::Predicate(_) => "predicate",
            Self::Impact(_) => "impact",
            Self::TraceAbstraction(_) => "trace-abstraction",
            Self::Value => "value",
        }
    }

    /// If a run comes to an error in a way that no counterexample may, TRUE is out of reach. The search then starts
    /// again among the runs that may be counterexamples.
    pub fn run(self, problem: &Problem, meter: &Meter, turns: &Turns) -> Result<Conclusion, Stop> {
        meter.charge(0)?;
        let search = |runs| self.search(problem, &Encoding::new(problem.program, problem.facts, meter, runs), turns);
        let obstacle = match search(Runs::All) {
            Err(obstacle @ (Stop::Unsupported(_) | Stop::Undefined(_))) if !matches!(self, Self::Fuzz) => {
                // A visit to every state has been through all such runs.
                if let Self::Schedules = self {
                    return Ok(Conclusion::Obstacle(obstacle));
                }
                obstacle
            }
            result => return result?.map(Conclusion::Decision).ok_or(Stop::Exhausted),
        };
        Ok(search(Runs::Defined)?.map_or(Conclusion::Obstacle(obstacle), Conclusion::Decision))
    }

    /// As [`Self::run`], for a reduction of a program with threads. The inner error is what stands in its way.
    pub fn run_reduced(
        self,
        problem: &Problem,
        meter: &Meter,
        turns: &Turns,
        needs_runs: bool,
    ) -> Result<Result<Verdict, Stop>, Stop> {
        let conclusion = match needs_runs {
            true => self.run(problem, meter, turns),
            false => self
                .search(problem, &Encoding::new(problem.program, problem.facts, meter, Runs::All), turns)
                .map(|found| found.map_or(Conclusion::Obstacle(Stop::Exhausted), Conclusion::Decision)),
        };
        turns.relax(meter);
        match conclusion {
            Ok(Conclusion::Decision(decision)) => Ok(Ok(decision.verdict)),
            Ok(Conclusion::Obstacle(stop))
            | Err(stop @ (Stop::Unsupported(_) | Stop::Undefined(_) | Stop::Incomplete(_))) => Ok(Err(stop)),
            Err(stop) => Err(stop),
        }
    }

    /// `None` for a proof that is about only some runs.
    fn search(self, problem: &Problem, encoding: &Encoding, turns: &Turns) -> Result<Option<Decision>, Stop> {
        let (Problem { program, options, recorder, .. }, meter) = (problem, encoding.meter);
        let has_partner = options.algorithm == Algorithm::Auto && !matches!(self, Self::KInduction);
        let hints = &Hints { conditions: &options.candidates, shared: &problem.shared, has_partner };
        if options.algorithm != Algorithm::Auto
            && !matches!(self, Self::Bmc | Self::Value | Self::Intervals | Self::Shape)
        {
            meter.within(INTERVALS_EFFORT, || intervals::seed(encoding, hints))?;
        }
        let inlining = |search: &dyn Fn(&dyn System) -> _| recursion::deepening(encoding, hints, search);
        let interpolating = |engine: Interpolating, calls| match calls {
            Calls::Inlined => inlining(&|system| {
                let mut refiner = Refiner::new(system, recorder, Some(hints));
                // Under `auto`, long runs are left to fuzzing.
                refiner.continuation = (!has_partner).then(|| Continuation::new(options.shuns_overflow));
                engine(&mut refiner)
            }),
            Calls::Summarised => summaries::search(encoding, recorder, hints, engine),
        };
        let check = |evidence| {
            turns.hurry(meter);
            self.check(evidence, encoding, recorder)
        };
        let (system, mut finding) = match self {
            Self::Fuzz => return check(fuzz(problem, encoding, turns)?),
            Self::Bmc => {
                // Without loops it has most of the effort already. On a reduction, its last round may decide nothing.
                let is_contested =
                    (problem.facts.order.has_loops() || problem.facts.calls.has_recursion()) && !problem.is_reduced;
                let is_decisive = || turns.prefer(meter, if is_contested { LAST_ROUND_PRIORITY } else { 1 });
                return check(bmc::search(encoding, recorder, options.partial.as_deref(), &is_decisive)?);
            }
            Self::Paths => return check(paths::search(encoding, recorder)?),
            Self::Runs => {
                let run_all =
                    || Ok(CheckedProof::new(program, Certificate::Runs { bits: MOST_ENUMERATED_BITS }, meter).ok());
                return check(Evidence::Proof(
                    meter.within(ENUMERATION_EFFORT, run_all)?.flatten().ok_or(Stop::Exhausted)?,
                ));
            }
            Self::Schedules => {
                let found = CheckedProof::by_schedules(program, &mut Visits(recorder, program), meter)?;
                return check(found.map_or_else(Evidence::Counterexample, Evidence::Proof));
            }
            Self::Shape => return check(Evidence::Certificate(shape::search(encoding, recorder)?)),
            Self::EasyChecks => {
                let open = intervals::open_checks(encoding).map_err(|_| Stop::Exhausted)?;
                options.partial.as_ref().and_then(|partial| partial.open.set(open).ok());
                return Err(Stop::Exhausted);
            }
            Self::Intervals => {
                let (proof, view, cases) = intervals::search(encoding, recorder, hints, &|is_sure| {
                    if is_sure { turns.hurry(meter) } else { turns.relax(meter) }
                })?;
                let loop_invariants = Some(loop_invariants_of_cases(encoding, &view, &cases));
                return Ok(check(Evidence::Proof(proof))?.map(|decision| Decision { loop_invariants, ..decision }));
            }
            Self::KInduction => inlining(&|system| k_induction::search(system, recorder, hints))?,
            Self::Value => inlining(&|system| value::search(system, recorder))?,
            Self::Predicate(calls) => interpolating(predicate::search, calls)?,
            Self::Impact(calls) => interpolating(impact::search, calls)?,
            Self::TraceAbstraction(calls) => interpolating(trace_abstraction::search, calls)?,
        };
        if !matches!(finding, Finding::Feasible(_)) {
            if encoding.runs == Runs::Defined {
                return Ok(None);
            }
            turns.hurry(meter);
            // The invariants of k-induction are trimmed already.
            if !matches!(self, Self::KInduction) {
                finding = trimmed(&system, finding)?;
            }
        }
        conclude(&system, finding, recorder, self.name()).map(Some)
    }

    fn check(self, evidence: Evidence, encoding: &Encoding, recorder: &Recorder) -> Result<Option<Decision>, Stop> {
        let verdict = match evidence {
            Evidence::Counterexample(run) => Verdict::False(run.check(encoding.program, encoding.meter.cancel)?),
            _ if encoding.runs == Runs::Defined => return Ok(None),
            Evidence::Certificate(own) => Verdict::True(CheckedProof::new(encoding.program, own, encoding.meter)?),
            Evidence::Proof(proof) => Verdict::True(proof),
        };
        recorder.note_verdict();
        Ok(Some(Decision::new(verdict, self.name())))
    }
}

/// Fuzzes until a run fails. It is charged less while it comes to new edges, or may prove a program that reads no input.
fn fuzz(problem: &Problem, encoding: &Encoding, turns: &Turns) -> Result<Evidence, Stop> {
    let (meter, mut wants_seeds) = (encoding.meter, !problem.program.has_threads && problem.facts.order.has_loops());
    let mut fuzzer = Fuzzer::new(problem.program, problem.options.shuns_overflow);
    let mut slices_alone = 0;
    while slices_alone < LAST_SLICES {
        slices_alone += u32::from(problem.running.load(Ordering::Relaxed) == 1 && !fuzzer.is_on_only_run());
        if wants_seeds && meter.spent() > SEEDING_DELAY && !fuzzer.is_on_only_run() {
            wants_seeds = false;
            turns.prefer(meter, SEEDING_PRIORITY);
            fuzzer.seed(encoding);
            turns.relax(meter);
        }
        match fuzzer.advance(FUZZING_SLICE, problem.recorder, meter.cancel) {
            Ok(Found::Failure(counterexample)) => return Ok(Evidence::Counterexample(counterexample)),
            Ok(Found::OnlyRun) => return Ok(Evidence::Certificate(Certificate::Runs { bits: 0 })),
            Err(Stop::Exhausted) if fuzzer.is_on_only_run() => meter.charge(FUZZING_SLICE / 200)?,
            Err(Stop::Exhausted) if fuzzer.is_exploring() => meter.charge(FUZZING_SLICE / 100)?,
            Err(Stop::Exhausted) => meter.charge(FUZZING_SLICE / 25)?,
            Err(stop) => return Err(stop),
        }
    }
    Err(Stop::Exhausted)
}
