//! Which searches run, how they share the cores, and how their evidence gets to the kernel.

mod certify;
mod choice;
mod lane;
mod race;
mod recursion;
mod threads;
mod turns;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use cpu_time::ThreadTime;

pub(crate) use certify::{by_conditions, conclude, trimmed};
use lane::{Conclusion, Engine, Problem};
use threads::Subject;
use turns::Turns;

use crate::coverage::Recorder;
use crate::explain::{LoopInvariant, loop_invariants_of_cases};
use crate::kernel::check::{Certificate, CheckedProof, Verdict};
use crate::kernel::encode::{Encoding, Runs};
use crate::kernel::facts::Facts;
use crate::kernel::logic::Meter;
use crate::kernel::program::{EdgeId, Expr, LocId, Program};
use crate::search::engines::Partial;
use crate::search::engines::intervals;
use crate::search::invariants::SharedCandidates;
use crate::task::{Cancel, Stop};
use crate::tuning::{EASY_CHECKS_EFFORT, WITNESS_EFFORT};

/// The engine that does the search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Algorithm {
    /// A portfolio chosen from the program's structure
    #[default]
    Auto,
    /// Lazy CEGAR with Boolean predicate abstraction
    Predicate,
    /// Lazy abstraction with interpolants
    Impact,
    /// Refinement of trace abstraction with Hoare automata
    TraceAbstraction,
    /// Explicit values of the variables that refinement asks for
    Value,
    /// Bounded model checking
    Bmc,
    /// Induction over several steps, with generated invariants
    KInduction,
    /// Abstract interpretation with ranges and linear relations; it finds no failing run
    Intervals,
    /// Abstract interpretation of lists and trees of any size; it finds no failing run
    Shape,
}

/// How to search.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub algorithm: Algorithm,
    /// How many searches may run at once; 0 counts as 1.
    pub threads: usize,
    /// Conditions that may hold whenever a run comes to their location. Nothing trusts them.
    pub candidates: Vec<(LocId, Expr)>,
    /// The effort for each search. If one uses it up and none decides, the reason is [`Stop::Exhausted`].
    pub budget: Option<u64>,
    /// Whether fuzzing and continuations pass over failing runs that have a signed overflow, which SV-COMP's tasks are meant to lack.
    pub shuns_overflow: bool,
    /// Where to leave what is shown short of a verdict.
    pub partial: Option<Arc<Partial>>,
}

pub(crate) struct Decision {
    pub verdict: Verdict,
    /// The search that found the evidence: a value of `--algo`, `fuzz`, `paths`, `runs` or `schedules`.
    pub engine: &'static str,
    /// Those of a proof, for the loops that a run may reach. `None` if it says nothing of them.
    pub loop_invariants: Option<Vec<LoopInvariant>>,
}

impl Decision {
    pub fn new(verdict: Verdict, engine: &'static str) -> Self {
        Self { verdict, engine, loop_invariants: None }
    }
}

/// Searches and checks, on threads of its own. Each has its own terms, which are freed when it ends.
pub(crate) fn decide(
    program: &Program,
    options: &Options,
    recorder: &Recorder,
    cancel: &Cancel,
) -> Result<Decision, Stop> {
    let facts = Facts::of(program);
    let lanes = match program.has_threads {
        true => threads::choose(options.algorithm, program),
        false => choice::choose(options, program, &facts)
            .into_iter()
            .map(|(engine, pace)| (engine, Subject::Whole, pace))
            .collect(),
    };
    let (engines, subjects, paces): (Vec<_>, Vec<_>, Vec<_>) = lanes.into_iter().collect();
    let (shared, running) = (SharedCandidates::default(), engines.len().into());
    let problem = Problem {
        program,
        facts: &facts,
        options,
        recorder,
        shared,
        reductions: Default::default(),
        is_reduced: false,
        running,
    };
    let run = |lane: usize, cancel: &Cancel, give_way: &dyn Fn(u64)| {
        let turns = Turns::new(give_way, recorder, engines[lane].name());
        let meter = Meter::scheduled(cancel, &turns);
        let result = race::catching(|| {
            meter.within(options.budget.unwrap_or(u64::MAX), || match subjects[lane] {
                Subject::Whole => engines[lane].run(&problem, &meter, &turns),
                subject => threads::search_reduced(engines[lane], subject, &problem, &meter, &turns),
            })
        });
        problem.running.fetch_sub(1, Ordering::Relaxed);
        recorder.count_queries(meter.take_queries());
        let (engine, time) = (engines[lane].name(), ThreadTime::now().as_duration());
        tracing::info!(engine, effort = meter.spent(), ?time, reason = ?result.as_ref().err(), "ended");
        result?.ok_or(Stop::Exhausted)
    };
    let at_once = if options.algorithm == Algorithm::Auto { options.threads.max(1) } else { 1 };
    match race::race(&paces, at_once, cancel, &run) {
        Ok((_, Conclusion::Obstacle(obstacle))) if options.algorithm != Algorithm::Auto => Err(obstacle),
        Ok((_, Conclusion::Obstacle(obstacle))) => {
            // The interpreter knows more than the formulas, which settles a program that reads no input.
            let proof =
                CheckedProof::new(program, Certificate::Runs { bits: 0 }, &Meter::new(cancel)).map_err(|_| obstacle)?;
            recorder.note_verdict();
            Ok(Decision::new(Verdict::True(proof), Engine::Fuzz.name()))
        }
        Ok((_, Conclusion::Decision(decision))) => {
            recorder.start_engine(decision.engine);
            Ok(decision)
        }
        Err(reasons) => {
            let weight = |reason: &Stop| match reason {
                Stop::Internal(_) => 0,
                Stop::Exhausted if options.budget.is_some() => 1,
                Stop::Unsupported(_) | Stop::Undefined(_) => 2,
                Stop::Exhausted => 4,
                _ => 3,
            };
            Err(reasons.into_iter().min_by_key(weight).unwrap_or(Stop::Exhausted))
        }
    }
}

/// A guess at the violations that are not easy to rule out. `None` if even that takes long.
pub(crate) fn hard_checks(program: &Program, cancel: &Cancel) -> Option<BTreeSet<EdgeId>> {
    if program.has_threads {
        return None;
    }
    let (facts, meter) = (Facts::of(program), Meter::new(cancel));
    let guess = || intervals::hard_checks(&Encoding::new(program, &facts, &meter, Runs::All));
    race::catching(|| meter.within(EASY_CHECKS_EFFORT, guess)).ok().flatten()
}

/// Checked invariants for the loops of a program without violations. None if they are not cheap to find.
pub(crate) fn cheap_invariants(program: &Program, cancel: &Cancel) -> Vec<LoopInvariant> {
    let find = |_: usize, cancel: &Cancel, _: &dyn Fn(u64)| {
        let (facts, meter) = (Facts::of(program), Meter::new(cancel));
        let encoding = Encoding::new(program, &facts, &meter, Runs::All);
        let (view, cases) =
            meter.within(WITNESS_EFFORT, || intervals::invariants(&encoding))?.ok_or(Stop::Exhausted)?;
        Ok(loop_invariants_of_cases(&encoding, &view, &cases))
    };
    race::race(&[race::Pace { delay: 0, share: 1 }], 1, cancel, &find).map(|(_, found)| found).unwrap_or_default()
}
