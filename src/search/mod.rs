//! The search for evidence. Nothing here is trusted: a mistake can cost time, but never a verdict.

pub(crate) mod cpa;
pub(crate) mod engines;
pub(crate) mod interpolate;
pub(crate) mod invariants;
pub(crate) mod numbers;
pub(crate) mod path;
pub(crate) mod portfolio;
mod termination;

use crate::coverage::Recorder;
use crate::kernel::program::Program;
use crate::task::{Cancel, Stop};

/// Searches for evidence on whatever checks the program has, and has the kernel check it.
pub(crate) fn decide(
    program: &Program,
    options: &portfolio::Options,
    recorder: &Recorder,
    cancel: &Cancel,
) -> Result<portfolio::Decision, Stop> {
    let decide = if program.termination_checks().next().is_some() { termination::decide } else { portfolio::decide };
    decide(program, options, recorder, cancel)
}
