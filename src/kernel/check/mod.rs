//! Counterexamples and certificates, and the checkers that alone can make a verdict.

mod annotation;
mod cases;
mod certificate;
mod classes;
mod counterexample;
mod obligations;
mod proof;
mod runs;
mod schedules;
mod shapes;
mod states;
#[cfg(test)]
mod tests;
mod valuation;

pub(crate) use cases::{Case, Segment};
pub(crate) use certificate::{Certificate, ExplicitState};
pub(crate) use counterexample::{CheckedCounterexample, Counterexample};
pub(crate) use obligations::obligations;
pub(crate) use proof::CheckedProof;
pub(crate) use valuation::Valuation;

/// Evidence that has passed its check. Only the checkers can make the contents.
pub(crate) enum Verdict {
    True(CheckedProof),
    False(CheckedCounterexample),
}
