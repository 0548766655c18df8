//! Runs and invariants in the source's terms.

mod fault;
mod formula;
mod inputs;
mod invariants;
pub(crate) mod literal;
mod violation;

pub(crate) use formula::{CFormula, CVariable};
pub(crate) use invariants::{LoopInvariant, loop_invariants, loop_invariants_of_cases, trivial_invariants};
pub use violation::{Input, Note, Place, Violation};
