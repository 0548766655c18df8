//! Deciding terms: circuits for CaDiCaL, algebra for polynomial equations, intervals for hard arithmetic on few
//! unknowns, and Z3 for linear arithmetic.
//!
//! This is the only module that names a solver's crate.

mod algebra;
mod bisection;
mod blast;
mod circuit;
mod float;
mod horn;
mod ideal;
mod integers;
mod intervals;
mod meter;
mod model;
mod search;
mod second;
mod smtlib;
mod solver;
#[cfg(test)]
mod tests;
mod words;
pub(crate) mod z3_calls;

pub(crate) use horn::{Application, Clause, Relation, solve_horn};
pub(crate) use integers::Translation;
pub(crate) use meter::{MILLISECOND, Meter};
pub(crate) use model::Model;
pub(crate) use second::z3_refutes;
pub(crate) use smtlib::script;
pub(crate) use solver::{Answer, Solver};
pub(crate) use z3_calls::z3_version;
