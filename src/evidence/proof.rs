//! Proofs, and their checker.

use crate::cfa::{LocId, Program};
use crate::coverage::Recorder;
use crate::task::{Cancel, Stop};

pub(crate) enum Proof {}

pub(crate) struct CheckedProof {
    loop_invariants: Vec<LoopInvariant>,
    method: String,
}

/// What holds whenever a run comes to a loop's head.
#[derive(Clone, Debug)]
pub(crate) struct LoopInvariant {
    /// It has a `loop_keyword`.
    pub head: LocId,
    /// A C expression without undefined behaviour over the variables in scope there; `1` if the proof says no more.
    pub text: String,
}

impl Proof {
    pub(super) fn check(self, _: &Program, _: &Recorder, _: &Cancel) -> Result<CheckedProof, Stop> {
        match self {}
    }
}

impl CheckedProof {
    /// One for each loop of the source that a run may reach.
    pub fn loop_invariants(&self) -> &[LoopInvariant] {
        &self.loop_invariants
    }

    /// The kind of argument, in a few words: "inductive invariants".
    pub fn method(&self) -> &str {
        &self.method
    }
}
