//! Sorted terms, our solver for them, and their SMT-LIB text for a second solver.

mod smtlib;
mod solver;
mod term;

pub(crate) use smtlib::{script, z3_refutes};
pub(crate) use solver::*;
pub(crate) use term::*;
