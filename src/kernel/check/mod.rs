//! Counterexamples and proofs, and the checkers that alone can make a verdict.

mod certificate;
mod counterexample;
mod inputs;
mod invariants;
mod loop_invariants;
mod obligations;
mod proof;
mod states;
#[cfg(test)]
mod tests;

pub(crate) use certificate::Certificate;
pub(crate) use counterexample::{CheckedCounterexample, Counterexample};
pub(crate) use invariants::{Invariants, needed_conjuncts};
pub(crate) use loop_invariants::LoopInvariant;
pub(crate) use obligations::obligations;
pub(crate) use proof::{CheckedProof, Proof};

use crate::coverage::Recorder;
use crate::kernel::program::Program;
use crate::task::{Cancel, Stop};

/// What a search claims. Nothing trusts it.
pub(crate) enum Evidence<'a> {
    Counterexample(Counterexample),
    Proof(Proof<'a>),
}

/// Evidence that has passed its check. Only the checkers can make the contents.
pub(crate) enum Verdict {
    True(CheckedProof),
    False(CheckedCounterexample),
}

pub(crate) fn check(
    program: &Program,
    evidence: Evidence,
    recorder: &Recorder,
    cancel: &Cancel,
) -> Result<Verdict, Stop> {
    let verdict = match evidence {
        Evidence::Counterexample(counterexample) => Verdict::False(counterexample.check(program, cancel)?),
        Evidence::Proof(proof) => Verdict::True(proof.check(program, recorder, cancel)?),
    };
    recorder.note_verdict();
    Ok(verdict)
}
