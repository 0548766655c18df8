//! Counterexamples, checked by running them.

use crate::cfa::Program;
use crate::task::{Cancel, Stop};

/// The inputs of a failing run, in the order in which the interpreter asks for them.
#[derive(Clone, Debug)]
pub(crate) struct Counterexample {
    pub inputs: Vec<u128>,
}

pub(crate) struct CheckedCounterexample {}

impl Counterexample {
    pub(super) fn check(self, _program: &Program, _cancel: &Cancel) -> Result<CheckedCounterexample, Stop> {
        Err(Stop::Incomplete("counterexamples cannot be checked".into()))
    }
}
