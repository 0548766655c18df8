//! One row: a real engine with its observer, the check of its evidence, and only then the views.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use super::canonical::Canonical;
use super::iterations::{self, Iterations};
use super::unwinding::{self, WrongCovering};
use super::variations::{AnySlot, FilledSlots, SameSlot};
use super::{Alphabet, Interpolants, Letters, Method, Settings, Timeline};
use crate::kernel::encode::{Cuts, Encoding, Runs, View};
use crate::kernel::facts::Facts;
use crate::kernel::logic::Meter;
use crate::kernel::system::{BlockId, ENTRY, Procedures};
use crate::search::engines::covering::Conjunction;
use crate::search::engines::impact::{self, Event};
use crate::search::engines::trace_abstraction::{self, HoareAutomaton};
use crate::search::engines::{Finding, predicate};
use crate::search::interpolate::{Entailment, Refiner};
use crate::search::invariants::{Hints, SharedCandidates};
use crate::search::path::PathProgram;
use crate::search::portfolio::{conclude, trimmed};
use crate::task::{Cancel, Diagnostic, Stop};
use crate::verify::Subject;

/// What a search did. The costs include the check of its evidence, but not the making of its views.
#[derive(Default)]
pub(crate) struct Record {
    /// Vertices, or the states of all interpolant automata.
    pub states: usize,
    pub coverings_made: usize,
    pub coverings_undone: usize,
    pub implication_checks: u64,
    pub solver_queries: u64,
    pub wall_time: Duration,
    pub cpu_time: Duration,
    pub wrong_covering: Option<WrongCovering>,
    pub timeline: Option<Timeline>,
}

/// What the observer of one search was told.
enum Log {
    Vertices(usize),
    Unwinding(Vec<Event>),
    Hoare(Iterations<HoareAutomaton>),
    Canonical(Iterations<Canonical>),
}

/// Recursion is inlined ever deeper; summaries would be the work of none of the methods. As in a verification, an error
/// that no counterexample may reach rules out TRUE, and the search starts again among the other runs.
pub(super) fn search(
    method: Method,
    settings: &Settings,
    subject: &Subject,
    cancel: &Cancel,
    hand_over: &dyn Fn(Result<Record, Diagnostic>),
) -> Result<(), Stop> {
    let (start, cpu_start, program) = (Instant::now(), ThreadTime::now(), &subject.program);
    let (facts, meter) = (Facts::of(program), Meter::new(cancel));
    let hints = Hints { conditions: &[], shared: &SharedCandidates::default(), has_partner: false };
    let (mut record, mut depth, mut obstacle) = (Record::default(), 0, None);
    subject.recorder.start_engine(method.name());
    loop {
        let encoding =
            Encoding::new(program, &facts, &meter, if obstacle.is_some() { Runs::Defined } else { Runs::All });
        let system = Procedures::new(&encoding, View { cuts: settings.cuts(), depth, ..View::default() })?;
        let generalises = settings.interpolants == Interpolants::Generalised;
        let mut refiner = Refiner::new(&system, &subject.recorder, generalises.then_some(&hints));
        refiner.prefers_bounds = !generalises;
        let alphabet = Alphabet::of(&system);
        let first = match settings.refute_first.iter().map(|trace| alphabet.read(trace)).collect::<Result<Vec<_>, _>>()
        {
            Ok(first) => first,
            Err(mistake) => {
                hand_over(Err(mistake));
                return Err(Stop::Exhausted);
            }
        };
        let (finding, log) = observed_search(method, settings, &first, &mut refiner);
        log.count(&mut record);
        record.implication_checks += refiner.entailment.checks;
        let claims_proof = matches!(finding, Ok(Finding::Invariants(_)));
        let decision = match (finding, obstacle.clone()) {
            (Ok(Finding::Feasible(trace)), _) if trace.is_too_deep(&system) => {
                depth += 1 + depth / 3;
                continue;
            }
            (Ok(_), Some(obstacle)) if claims_proof => Err(obstacle),
            (finding, _) => finding
                .and_then(|finding| conclude(&system, trimmed(&system, finding)?, &subject.recorder, method.name())),
        };
        if let (Err(stop @ (Stop::Unsupported(_) | Stop::Undefined(_))), None) = (&decision, &obstacle) {
            obstacle = Some(stop.clone());
            continue;
        }
        (record.wall_time, record.cpu_time) = (start.elapsed(), cpu_start.elapsed());
        record.solver_queries = meter.take_queries();
        subject.recorder.count_queries(record.solver_queries);
        let is_feasible = !claims_proof && decision.is_ok();
        let mut result = decision.and_then(|decision| subject.settle(decision, cancel));
        if let (Err(Stop::Internal(_)), Log::Unwinding(events)) = (&result, &log)
            && claims_proof
            && !method.is_sound()
            && let Some(wrong) = unwinding::wrong_covering(&mut refiner, events, &alphabet)?
        {
            record.wrong_covering = Some(wrong);
            result = Err(Stop::Incomplete("unsound covering".into()));
        }
        record.timeline = log.timeline(&mut refiner, alphabet, is_feasible);
        hand_over(Ok(record));
        return result;
    }
}

fn observed_search(
    method: Method,
    settings: &Settings,
    first: &[Vec<BlockId>],
    refiner: &mut Refiner,
) -> (Result<Finding, Stop>, Log) {
    let (system, order, mut events) = (refiner.system, settings.order, Vec::new());
    let observe = |event| events.push(event);
    let options = impact::Options {
        order,
        first,
        // A forced covering belongs to no refutation, so variations 1 and 3 have no slot to compare it in.
        forces_coverings: settings.forced_covering && matches!(method, Method::Impact | Method::Impact2),
        builds_on_labels: method == Method::Impact && settings.interpolants == Interpolants::Generalised,
    };
    let finding = match method {
        Method::Impact => impact::search_with(refiner, options, Conjunction, observe),
        Method::Impact1 => impact::search_with(refiner, options, SameSlot::default(), observe),
        Method::Impact2 => impact::search_with(refiner, options, AnySlot::default(), observe),
        Method::Impact3 => impact::search_with(refiner, options, FilledSlots::default(), observe),
        Method::Predicate => {
            let mut vertices = 0;
            return (predicate::search_with(refiner, |made| vertices = made), Log::Vertices(vertices));
        }
        Method::TraceAbstraction => {
            let (program, mut log) = (PathProgram::whole(system), Iterations::default());
            let construct = |trace: &[_], interpolants: &[_], _: &mut Entailment| {
                Ok(HoareAutomaton::new(program.as_ref().map_err(Stop::clone)?, trace, interpolants))
            };
            let observe = |trace: &[_]| log.traces.push(trace.to_vec());
            return (
                trace_abstraction::search_with(refiner, order, &mut log.automata, construct, observe),
                Log::Hoare(log),
            );
        }
        Method::Canonical => {
            let (mut number, mut log) = (0, Iterations::default());
            let construct = |trace: &[BlockId], interpolants: &[_], entailment: &mut Entailment| {
                number += 1;
                let nodes = [ENTRY].into_iter().chain(trace.iter().map(|&block| system.block(block).to));
                Canonical::new(number, nodes, trace, interpolants, entailment)
            };
            let observe = |trace: &[_]| log.traces.push(trace.to_vec());
            return (
                trace_abstraction::search_with(refiner, order, &mut log.automata, construct, observe),
                Log::Canonical(log),
            );
        }
    };
    (finding, Log::Unwinding(events))
}

impl Settings {
    fn cuts(&self) -> Cuts {
        match self.encoding {
            Letters::Blocks => Cuts::LoopHeads,
            Letters::Paths => Cuts::Paths,
            Letters::Edges => Cuts::EveryLocation,
        }
    }
}

impl Log {
    fn count(&self, record: &mut Record) {
        match self {
            Self::Vertices(vertices) => record.states += vertices,
            Self::Hoare(log) => record.states += log.states(),
            Self::Canonical(log) => record.states += log.states(),
            Self::Unwinding(events) => {
                let count = |is_counted: fn(&&Event) -> bool| events.iter().filter(is_counted).count();
                record.states += 1 + count(|event| matches!(event, Event::Added { .. }));
                record.coverings_made += count(|event| matches!(event, Event::Covered { .. }));
                record.coverings_undone += count(|event| matches!(event, Event::Uncovered(_)));
            }
        }
    }

    fn timeline(self, refiner: &mut Refiner, alphabet: Alphabet, is_feasible: bool) -> Option<Timeline> {
        match self {
            Self::Vertices(_) => None,
            Self::Unwinding(events) => Some(unwinding::timeline(refiner.system, &events, alphabet, is_feasible)),
            Self::Hoare(log) => Some(iterations::timeline(refiner, log, alphabet, is_feasible)),
            Self::Canonical(log) => Some(iterations::timeline(refiner, log, alphabet, is_feasible)),
        }
    }
}
