//! One row: a real engine with its observer, the check of its evidence, and only then the views.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use super::canonical::Canonical;
use super::iterations::{self, Iterations};
use super::unwinding::{self, WrongCovering};
use super::variations::{AnySlot, FilledSlots, SameSlot};
use super::{Alphabet, Film, Interpolants, Letters, Method, Settings};
use crate::kernel::check::{self, Evidence, Proof};
use crate::kernel::encode::{BlockId, Cuts, Encoding, Graph, Recursion, Runs};
use crate::kernel::facts::Facts;
use crate::kernel::logic::Meter;
use crate::search::engines::covering::Conjunction;
use crate::search::engines::impact::{self, Event};
use crate::search::engines::trace_abstraction::{self, HoareAutomaton};
use crate::search::engines::{Decision, predicate};
use crate::search::interpolate::{Board, Entailment, Finding, Hints, PathProgram, Refiner};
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
    pub film: Option<Film>,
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
    let (facts, meter) = (Facts::of(program), Meter::new(&subject.recorder, cancel));
    let hints = Hints { conditions: &[], board: &Board::default(), has_partner: false };
    let (mut record, mut depth, mut obstacle) = (Record::default(), 0, None);
    subject.recorder.start_engine(method.name());
    loop {
        let encoding =
            Encoding::new(program, &facts, &meter, if obstacle.is_some() { Runs::Defined } else { Runs::All });
        let graph = Graph::new(&encoding, settings.cuts(), Recursion::Inlined(depth))?;
        let (alphabet, mut refiner) = (Alphabet::of(&graph), settings.refiner(&graph, &hints));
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
        let (claims_proof, is_feasible) =
            (matches!(finding, Ok(Finding::Safe(_))), matches!(finding, Ok(Finding::Failure(_))));
        let evidence = match finding {
            Ok(Finding::TooDeep) => {
                depth += 1 + depth / 3;
                continue;
            }
            Err(stop @ (Stop::Unsupported(_) | Stop::Undefined(_))) if obstacle.is_none() => {
                obstacle = Some(stop);
                continue;
            }
            Ok(Finding::Safe(invariants)) => {
                obstacle.map_or(Ok(Evidence::Proof(Proof::Invariants(&graph, invariants))), Err)
            }
            Ok(Finding::Failure(counterexample)) => Ok(Evidence::Counterexample(counterexample)),
            Err(stop) => Err(stop),
        };
        let verdict = evidence.and_then(|evidence| check::check(program, evidence, &subject.recorder, cancel));
        (record.wall_time, record.cpu_time) = (start.elapsed(), cpu_start.elapsed());
        record.solver_queries = subject.recorder.solver_queries();
        let mut result =
            verdict.and_then(|verdict| subject.settle(Decision { verdict, engine: method.name() }, cancel));
        if let (Err(Stop::Internal(_)), Log::Unwinding(events)) = (&result, &log)
            && claims_proof
            && !method.is_sound()
            && let Some(wrong) = unwinding::wrong_covering(&mut refiner, events, &alphabet)?
        {
            record.wrong_covering = Some(wrong);
            result = Err(Stop::Incomplete("unsound covering".into()));
        }
        record.film = log.develop(&mut refiner, alphabet, is_feasible);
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
    let (graph, order, mut events) = (refiner.graph, settings.order, Vec::new());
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
            let (program, mut log) = (PathProgram::whole(graph), Iterations::default());
            let construct = |trace: &[_], interpolants: &[_], _: &mut Entailment| {
                Ok(HoareAutomaton::new(&program, trace, interpolants))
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
                let nodes = [Graph::ENTRY].into_iter().chain(trace.iter().map(|&block| graph.blocks()[block].to));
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

    fn refiner<'g>(&self, graph: &'g Graph<'g>, hints: &'g Hints<'g>) -> Refiner<'g> {
        if self.interpolants == Interpolants::Generalised {
            return Refiner::new(graph, hints);
        }
        let mut refiner = Refiner::path_by_path(graph);
        refiner.prefers_bounds = true;
        refiner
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

    fn develop(self, refiner: &mut Refiner, alphabet: Alphabet, is_feasible: bool) -> Option<Film> {
        match self {
            Self::Vertices(_) => None,
            Self::Unwinding(events) => Some(unwinding::film(refiner.graph, &events, alphabet, is_feasible)),
            Self::Hoare(log) => Some(iterations::film(refiner, log, alphabet, is_feasible)),
            Self::Canonical(log) => Some(iterations::film(refiner, log, alphabet, is_feasible)),
        }
    }
}
