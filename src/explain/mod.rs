//! Runs and invariants in the source's terms.

mod fault;
mod formula;
pub(crate) mod literal;
mod violation;

pub(crate) use formula::{CFormula, CVariable};
pub use violation::{Input, Note, Place, Violation};
