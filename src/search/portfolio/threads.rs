//! The searches of a program with threads. The interpreter runs it as it is, and the other engines get a reduction of it.

use std::collections::hash_map::Entry;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::lane::{Calls, Conclusion, Engine, Problem};
use super::race::{Pace, catching};
use super::{Algorithm, Decision, Options, Turns};
use crate::coverage::Recorder;
use crate::kernel::check::{Certificate, CheckedCounterexample, CheckedProof, Counterexample, Verdict};
use crate::kernel::exec::{Input, Observer, Oracle, Request, State, Threads, Value};
use crate::kernel::facts::Facts;
use crate::kernel::logic::Meter;
use crate::kernel::passes::threads::{Correspondence, Reduction};
use crate::kernel::program::{EdgeId, Program};
use crate::task::Stop;
use crate::tuning::{MILLISECOND, MOST_INSTANCES_OF_THREADS};

/// What an engine is given of a program with threads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Whole,
    Interleaved,
    Isolated,
}

/// The reductions that the lanes share. One is `None` while the first lane that needs it makes it.
#[derive(Default)]
pub(super) struct Reductions(Mutex<FxHashMap<Reduction, Option<Made>>>);

type Made = Result<Arc<Reduced>, Stop>;

struct Reduced {
    program: Program,
    facts: Facts,
    correspondence: Option<Correspondence>,
}

impl Reductions {
    fn get(&self, reduction: Reduction, program: &Program, meter: &Meter) -> Made {
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            match all().entry(reduction) {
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
        let made = catching(|| {
            let (program, correspondence) = reduction.apply(program, &|effort| meter.charge(effort))?;
            meter.charge(program.edges.len() as u64)?;
            Ok(Arc::new(Reduced { facts: Facts::of(&program), program, correspondence }))
        });
        all().insert(reduction, Some(made.clone()));
        made
    }
}

pub(super) fn choose(algorithm: Algorithm) -> Vec<(Engine, Subject, Pace)> {
    use Subject::{Interleaved, Isolated, Whole};
    let lane = |engine, subject, delay, share| (engine, subject, Pace { delay: delay * MILLISECOND, share });
    let engine = match algorithm {
        Algorithm::Predicate => Engine::Predicate(Calls::Inlined),
        Algorithm::Impact => Engine::Impact(Calls::Inlined),
        Algorithm::TraceAbstraction => Engine::TraceAbstraction(Calls::Inlined),
        Algorithm::Value => Engine::Value,
        Algorithm::Bmc => Engine::Bmc,
        Algorithm::KInduction => Engine::KInduction,
        Algorithm::Intervals => Engine::Intervals,
        Algorithm::Auto => {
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
            ];
        }
    };
    vec![lane(engine, Isolated, 0, 1), lane(engine, Interleaved, 0, 3)]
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
        _ => vec![Reduction::Isolated],
    };
    let (mut size, mut obstacle) = (0, Stop::Exhausted);
    for reduction in reductions {
        let reduced = whole.reductions.get(reduction, whole.program, meter)?;
        let Reduced { program, facts, correspondence } = &*reduced;
        // More threads from each spawn change nothing if no spawn is repeated.
        if std::mem::replace(&mut size, program.edges.len()) == size {
            break;
        }
        let options = Options { algorithm: whole.options.algorithm, ..Options::default() };
        let (recorder, (shared, reductions)) = (&Recorder::new(program), Default::default());
        let problem =
            Problem { program, facts, options: &options, recorder, shared, reductions, running: AtomicUsize::new(1) };
        let verdict = match engine.run_reduced(&problem, meter, turns, correspondence.is_some())? {
            Ok(Verdict::True(proof)) => {
                let certificate = Certificate::Reduced { reduction, proof: Box::new(proof.certificate().clone()) };
                Verdict::True(CheckedProof::new(whole.program, certificate, meter)?)
            }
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
