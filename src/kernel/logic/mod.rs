//! Sorted terms, and the solvers that decide them.

mod solver;
mod term;

pub(crate) use solver::*;
pub(crate) use term::*;
