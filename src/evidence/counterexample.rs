//! Counterexamples, checked by running them.

use super::inputs::{DescribedInput, Describer};
use crate::cfa::{EdgeId, Program};
use crate::exec::{Ending, Interpreter, Observer, Oracle, Outcome, Request};
use crate::task::{Cancel, Label, Stop};

/// The inputs of a failing run, in the order in which the interpreter asks for them.
#[derive(Clone, Debug)]
pub(crate) struct Counterexample {
    pub inputs: Vec<u128>,
}

/// A run that reaches a violation without undefined behaviour and without reading an approximation.
#[derive(Debug)]
pub(crate) struct CheckedCounterexample {
    inputs: Vec<u128>,
    described_inputs: Vec<DescribedInput>,
    label: Label,
    edge: EdgeId,
    steps: u64,
}

impl Counterexample {
    /// Runs the program on the oracle's answers and keeps them if it fails. [`Ending::into_stop`] words the other case.
    pub fn find(program: &Program, oracle: &mut impl Oracle, max_steps: u64, cancel: &Cancel) -> Result<Self, Ending> {
        let mut recording = Recording { oracle, answers: Vec::new() };
        match Interpreter::new(program).run(&mut recording, &mut (), max_steps, cancel).ending {
            Ending::Violation { .. } => Ok(Self { inputs: recording.answers }),
            ending => Err(ending),
        }
    }

    pub(super) fn check(self, program: &Program, cancel: &Cancel) -> Result<CheckedCounterexample, Stop> {
        let mut describer = Describer::new(program);
        let Outcome { ending, steps, .. } = replay(program, &self.inputs, &mut describer, cancel);
        let Ending::Violation { edge, label } = ending else { return Err(ending.into_stop(program)) };
        Ok(CheckedCounterexample { inputs: self.inputs, described_inputs: describer.finish(), label, edge, steps })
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

    /// The inputs in the order of their use, up to [`MOST_DESCRIBED_INPUTS`](super::inputs::MOST_DESCRIBED_INPUTS).
    pub fn inputs(&self) -> &[DescribedInput] {
        &self.described_inputs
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

struct InOrder<'a>(std::slice::Iter<'a, u128>);

impl Oracle for InOrder<'_> {
    fn answer(&mut self, _: Request) -> Option<u128> {
        self.0.next().copied()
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
}
