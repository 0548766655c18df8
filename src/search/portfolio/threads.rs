//! The searches of a program with threads. The interpreter runs it as it is, and the other engines get a reduction of it.

use std::collections::hash_map::Entry;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::lane::{Calls, Conclusion, Engine, Problem};
use super::race::{Pace, catching};
use super::{Algorithm, Decision, Options, Turns};
use crate::coverage::Recorder;
use crate::kernel::check::{Certificate, CheckedCounterexample, CheckedProof, Counterexample, Verdict};
use crate::kernel::exec::{Input, Observer, Oracle, Request, State, Threads, Value};
use crate::kernel::facts::Facts;
use crate::kernel::facts::threads::{Contexts, Targets};
use crate::kernel::logic::Meter;
use crate::kernel::passes::threads::{Correspondence, Reduced, Reduction, checks};
use crate::kernel::program::{EdgeId, Expr, Op, Program};
use crate::search::invariants::relies;
use crate::task::{Label, Stop};
use crate::tuning::{MILLISECOND, MOST_INSTANCES_OF_THREADS, RELY_REFUTATION_EFFORT};

/// What an engine is given of a program with threads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Whole,
    Interleaved,
    Isolated,
    /// Each thread alone, with guessed relies.
    Relying,
}

/// The reductions that the lanes share. One is `None` while the first lane that needs it makes it.
#[derive(Default)]
pub(super) struct Reductions(Mutex<FxHashMap<Reduction, Option<Made>>>);

type Made = Result<Arc<(Reduced, Facts)>, Stop>;

impl Reductions {
    fn get(&self, reduction: &Reduction, program: &Program, meter: &Meter) -> Made {
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            match all().entry(reduction.clone()) {
                Entry::Occupied(known) => {
                    if let Some(made) = known.get() {
                        return made.clone();
                    }
                }
                Entry::Vacant(place) => {
                    place.insert(None);
                    break;
                }
            }
            // A lane that waits gives way only by spending effort.
            meter.charge(MILLISECOND)?;
        }
        let made = catching(|| reduce(reduction, program, meter));
        all().insert(reduction.clone(), Some(made.clone()));
        made
    }
}

fn reduce(reduction: &Reduction, program: &Program, meter: &Meter) -> Made {
    let reduced = reduction.apply(program, &|effort| meter.charge(effort))?;
    meter.charge(reduced.program.edges.len() as u64)?;
    let facts = Facts::of(&reduced.program);
    Ok(Arc::new((reduced, facts)))
}

pub(super) fn choose(algorithm: Algorithm, program: &Program) -> Vec<(Engine, Subject, Pace)> {
    use Subject::{Interleaved, Isolated, Relying, Whole};
    let lane = |engine, subject, delay, share| (engine, subject, Pace { delay: delay * MILLISECOND, share });
    let engine = match algorithm {
        Algorithm::Predicate => Engine::Predicate(Calls::Inlined),
        Algorithm::Impact => Engine::Impact(Calls::Inlined),
        Algorithm::TraceAbstraction => Engine::TraceAbstraction(Calls::Inlined),
        Algorithm::Value => Engine::Value,
        Algorithm::Bmc => Engine::Bmc,
        Algorithm::KInduction => Engine::KInduction,
        Algorithm::Intervals => Engine::Intervals,
        Algorithm::Shape => Engine::Shape,
        Algorithm::Auto => {
            // No interleaving has room for the threads that a loop spawns, unless it is short.
            let repeated = Contexts::of(program, &Targets::of(program)).repeated;
            let is_crowd =
                repeated.iter().any(|&edge| matches!(&program.edges[edge].op, Op::Call(call) if call.is_spawn));
            return vec![
                lane(Engine::Fuzz, Whole, 0, 8),
                lane(Engine::Schedules, Whole, 1, 12),
                lane(Engine::KInduction, Isolated, 1, 2),
                lane(Engine::Intervals, Isolated, 2, 2),
                lane(Engine::Impact(Calls::Inlined), Isolated, 4, 1),
                lane(Engine::Bmc, Interleaved, 4, 6),
                lane(Engine::Intervals, Interleaved, 6, 4),
                lane(Engine::KInduction, Interleaved, 8, 4),
                lane(Engine::Impact(Calls::Inlined), Interleaved, 10, 3),
                lane(Engine::KInduction, Relying, 12, if is_crowd { 16 } else { 3 }),
            ];
        }
    };
    vec![lane(engine, Isolated, 0, 1), lane(engine, Interleaved, 0, 3), lane(engine, Relying, 12, 1)]
}

/// Runs the engine on a reduction, and has the kernel check what that shows of the program itself.
pub(super) fn search_reduced(
    engine: Engine,
    subject: Subject,
    whole: &Problem,
    meter: &Meter,
    turns: &Turns,
) -> Result<Conclusion, Stop> {
    let reductions = match subject {
        Subject::Interleaved => {
            (1..=MOST_INSTANCES_OF_THREADS).map(|instances| Reduction::Interleaved { instances }).collect()
        }
        Subject::Relying => return search_relying(engine, whole, meter, turns),
        _ => vec![Reduction::Isolated { relies: Vec::new() }],
    };
    let (mut size, mut obstacle) = (0, Stop::Exhausted);
    for reduction in reductions {
        let made = whole.reductions.get(&reduction, whole.program, meter)?;
        let Reduced { program, correspondence, .. } = &made.0;
        // More threads from each spawn change nothing if no spawn is repeated.
        if std::mem::replace(&mut size, program.edges.len()) == size {
            break;
        }
        let verdict = match run_on(&made, engine, whole, meter, turns)? {
            Ok(Verdict::True(proof)) => lifted(reduction, &proof, whole.program, meter)?,
            Ok(Verdict::False(run)) if let Some(correspondence) = correspondence => {
                Verdict::False(with_threads(whole.program, (program, correspondence), &run, meter)?)
            }
            Err(stop) if correspondence.is_some() => {
                obstacle = stop;
                continue;
            }
            _ => continue,
        };
        whole.recorder.note_verdict();
        return Ok(Conclusion::Decision(Decision::new(verdict, engine.name())));
    }
    Err(obstacle)
}

/// Drops the relies that some run breaks, as Houdini does, until the rest give a proof or cannot.
fn search_relying(engine: Engine, whole: &Problem, meter: &Meter, turns: &Turns) -> Result<Conclusion, Stop> {
    // No rely says that a thread which waits will be woken.
    if checks(whole.program, Label::NoDeadlock) {
        return Err(Stop::Exhausted);
    }
    let small = relies::small_scope(whole.program);
    let mut guesses = relies::guess(&small, meter)?;
    while let relies = guesses.strongest()
        && !relies.is_empty()
    {
        tracing::trace!(?relies);
        let reduction = Reduction::Isolated { relies: relies.clone() };
        let mut made = reduce(&reduction, &small, meter)?;
        let run = match meter.within(RELY_REFUTATION_EFFORT, || run_on(&made, Engine::Bmc, whole, meter, turns))? {
            Some(Ok(Verdict::False(run))) => run,
            _ => {
                made = reduce(&reduction, whole.program, meter)?;
                match run_on(&made, engine, whole, meter, turns)?.map_err(|_| Stop::Exhausted)? {
                    Verdict::False(run) => run,
                    Verdict::True(proof) => {
                        let verdict = lifted(reduction, &proof, whole.program, meter)?;
                        whole.recorder.note_verdict();
                        return Ok(Conclusion::Decision(Decision::new(verdict, engine.name())));
                    }
                }
            }
        };
        let mut broken = Broken { violation: run.edge(), guarantees: &made.0.guarantees, found: Vec::new() };
        run.replay(&made.0.program, &mut broken, meter.cancel);
        tracing::debug!(relies = relies.len(), broken = broken.found.len(), effort = meter.spent());
        if broken.found.is_empty() {
            break;
        }
        broken.found.iter().for_each(|&index| guesses.discard(&relies[index]));
    }
    Err(Stop::Exhausted)
}

/// The inner error is what stands in the engine's way.
fn run_on(
    (reduced, facts): &(Reduced, Facts),
    engine: Engine,
    whole: &Problem,
    meter: &Meter,
    turns: &Turns,
) -> Result<Result<Verdict, Stop>, Stop> {
    let program = &reduced.program;
    let heads = program.locations.indices().filter(|&head| facts.order.latch(head).is_some());
    let candidates = heads.flat_map(|head| reduced.hints.iter().map(move |hint| (head, hint.clone()))).collect();
    let options = Options { algorithm: whole.options.algorithm, candidates, ..Options::default() };
    let (recorder, (shared, reductions)) = (&Recorder::new(program), Default::default());
    let problem = Problem {
        program,
        facts,
        options: &options,
        recorder,
        shared,
        reductions,
        is_reduced: true,
        running: AtomicUsize::new(1),
    };
    engine.run_reduced(&problem, meter, turns, reduced.correspondence.is_some() || !reduced.guarantees.is_empty())
}

fn lifted(reduction: Reduction, proof: &CheckedProof, program: &Program, meter: &Meter) -> Result<Verdict, Stop> {
    let certificate = Certificate::Reduced { reduction, proof: Box::new(proof.certificate().clone()) };
    Ok(Verdict::True(CheckedProof::new(program, certificate, meter)?))
}

/// Finds the positions of the guarantees that are false at the end of a run.
struct Broken<'a> {
    violation: EdgeId,
    guarantees: &'a [Expr],
    found: Vec<usize>,
}

impl Observer for Broken<'_> {
    fn edge(&mut self, edge: EdgeId, _: Option<Value>, state: &State) {
        if edge == self.violation {
            let is_false = |own| state.peek(own).is_some_and(|value| value.bits == 0);
            self.found = self.guarantees.iter().positions(is_false).collect();
        }
    }
}

/// The run of the program that a run of its interleaving stands for.
fn with_threads(
    program: &Program,
    (reduced, correspondence): (&Program, &Correspondence),
    run: &CheckedCounterexample,
    meter: &Meter,
) -> Result<CheckedCounterexample, Stop> {
    let (counts, executions, answers, turns) = Default::default();
    let mut translation = Translation { correspondence, counts, executions, answers, turns };
    run.replay(reduced, &mut translation, meter.cancel);
    translation.turns.reverse();
    let found = Counterexample::find(program, &mut translation, u64::MAX, meter.cancel);
    found.map_err(|ending| ending.into_stop(program))?.check(program, meter.cancel)
}

/// Watches the one run, and then answers for the other.
struct Translation<'a> {
    correspondence: &'a Correspondence,
    /// How often the copies of each original edge have been taken.
    counts: FxHashMap<EdgeId, u64>,
    /// For each copy, which execution of the original each of its own is.
    executions: FxHashMap<EdgeId, Vec<u64>>,
    answers: FxHashMap<Request, u128>,
    turns: Vec<u64>,
}

impl Observer for Translation<'_> {
    fn input(&mut self, Input { mut request, value, .. }: Input) {
        if let Request::Value { edge, occurrence } | Request::FilledByte { edge, occurrence, .. } = &mut request {
            let Some(&original) = self.correspondence.originals.get(edge) else { return };
            // An input that is read at once comes before its edge is counted.
            let earlier = self.executions.get(edge).and_then(|own| own.get(*occurrence as usize));
            (*edge, *occurrence) = (original, earlier.or(self.counts.get(&original)).copied().unwrap_or(0));
        }
        self.answers.insert(request, value.bits);
    }

    fn edge(&mut self, edge: EdgeId, _: Option<Value>, state: &State) {
        if let Some(&original) = self.correspondence.originals.get(&edge) {
            let count = self.counts.entry(original).or_default();
            self.executions.entry(edge).or_default().push(*count);
            *count += 1;
        }
        self.turns.extend(
            self.correspondence.turns.get(&edge).and_then(|number| state.peek(number)).map(|number| number.bits as u64),
        );
    }
}

impl Oracle for Translation<'_> {
    fn answer(&mut self, request: Request) -> Option<u128> {
        Some(self.answers.get(&request).copied().unwrap_or(0))
    }

    fn next_thread(&mut self, threads: &Threads) -> Option<usize> {
        let chosen = self.turns.pop()?;
        threads.numbers().position(|number| number == chosen)
    }
}

/// Tells coverage of the edges that the search through all states takes.
pub(super) struct Visits<'a>(pub &'a Recorder, pub &'a Program);

impl Observer for Visits<'_> {
    fn edge(&mut self, edge: EdgeId, _: Option<Value>, _: &State) {
        if edge < self.1.edges.next_idx() && !self.0.has_visited(edge) {
            self.0.visit(&[edge]);
        }
    }
}
