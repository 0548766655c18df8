//! Counterexamples, checked by running them.

use crate::kernel::exec::{Ending, Interpreter, Observer, Oracle, Outcome, Request, Threads};
use crate::kernel::program::{EdgeId, Program};
use crate::task::{Cancel, Label, Stop};

/// Each takes a run twice as far as the one before.
const MOST_FALSE_ALARMS: usize = 10;

/// The inputs of a failing run and its choices of threads, in the order in which the interpreter asks for them.
#[derive(Clone, Debug)]
pub(crate) struct Counterexample {
    pub inputs: Vec<u128>,
}

/// A run that reaches a violation without undefined behaviour and without reading an approximation.
#[derive(Debug)]
pub(crate) struct CheckedCounterexample {
    inputs: Vec<u128>,
    label: Label,
    edge: EdgeId,
    steps: u64,
}

impl Counterexample {
    /// Runs the program on the oracle's answers and keeps them if it fails. [`Ending::into_stop`] words the other case.
    pub fn find(program: &Program, oracle: &mut impl Oracle, max_steps: u64, cancel: &Cancel) -> Result<Self, Ending> {
        let mut recording = Recording { oracle, answers: Vec::new() };
        let mut alarms = FalseAlarms::default();
        match (Interpreter::new(program).run(&mut recording, &mut alarms, max_steps, cancel).ending, alarms.first) {
            (Ending::Violation { .. }, _) => Ok(Self { inputs: recording.answers }),
            (ending @ Ending::Cancelled(_), _) | (ending, None) => Err(ending),
            (_, Some(edge)) => {
                Err(Ending::Unsupported { edge, what: "a proof that blocks in use stay reachable".into() })
            }
        }
    }

    pub fn check(self, program: &Program, cancel: &Cancel) -> Result<CheckedCounterexample, Stop> {
        let Outcome { ending, steps, .. } = replay(program, &self.inputs, &mut (), cancel);
        let Ending::Violation { edge, label } = ending else { return Err(ending.into_stop(program)) };
        Ok(CheckedCounterexample { inputs: self.inputs, label, edge, steps })
    }
}

impl CheckedCounterexample {
    pub fn label(&self) -> Label {
        self.label
    }

    /// The `Violation` edge.
    pub fn edge(&self) -> EdgeId {
        self.edge
    }

    /// The length of the run, as [`Outcome::steps`] counts it.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Shows the run to an observer, up to its violation unless that has seen enough or `cancel` is set.
    pub fn replay(&self, program: &Program, observer: &mut impl Observer, cancel: &Cancel) -> Outcome {
        replay(program, &self.inputs, observer, cancel)
    }
}

fn replay(program: &Program, inputs: &[u128], observer: &mut impl Observer, cancel: &Cancel) -> Outcome {
    Interpreter::new(program).run(&mut InOrder(inputs.iter()), observer, u64::MAX, cancel)
}

/// A path to a check for lost blocks need not lose one, and the run may then go on for ever.
#[derive(Default)]
struct FalseAlarms {
    first: Option<EdgeId>,
    count: usize,
}

impl Observer for FalseAlarms {
    fn false_alarm(&mut self, check: EdgeId) {
        self.first.get_or_insert(check);
        self.count += 1;
    }

    fn has_seen_enough(&self) -> bool {
        self.count > MOST_FALSE_ALARMS
    }
}

struct InOrder<'a>(std::slice::Iter<'a, u128>);

impl Oracle for InOrder<'_> {
    fn answer(&mut self, _: Request) -> Option<u128> {
        self.0.next().copied()
    }

    fn next_thread(&mut self, _: &Threads) -> Option<usize> {
        self.0.next().map(|&position| position as usize)
    }
}

struct Recording<'a, O> {
    oracle: &'a mut O,
    answers: Vec<u128>,
}

impl<O: Oracle> Oracle for Recording<'_, O> {
    fn answer(&mut self, request: Request) -> Option<u128> {
        self.oracle.answer(request).inspect(|&answer| self.answers.push(answer))
    }

    fn next_thread(&mut self, threads: &Threads) -> Option<usize> {
        self.oracle.next_thread(threads).inspect(|&position| self.answers.push(position as u128))
    }

    fn interferes(&mut self, edge: EdgeId, occurrence: u64) -> Option<bool> {
        self.oracle.interferes(edge, occurrence)
    }
}
