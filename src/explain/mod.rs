//! Runs and invariants in the source's terms.

mod fault;
mod formula;
mod inputs;
mod invariants;
pub(crate) mod literal;
mod loss;
mod shapes;
mod termination;
mod text;
mod threads;
mod values;
mod violation;

pub(crate) use formula::{CFormula, CVariable};
pub(crate) use invariants::{LoopInvariant, loop_invariants, loop_invariants_of_cases, trivial_invariants};
pub(crate) use shapes::ShapeGraph;
pub(crate) use termination::{RankingFunction, ranking_functions};
pub(crate) use text::{quoted, with_indices};
pub use threads::Turn;
pub(crate) use values::{Inspector, Shown};
pub(crate) use violation::Failure;
pub use violation::{Input, Note, Place, Violation};
