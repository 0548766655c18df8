//! Our solver. Terms become circuits for CaDiCaL in `sat`, and a query that stays hard goes on to `linear` for sums
//! and orderings, to `algebra` for polynomial equations, to `intervals` for hard arithmetic on few unknowns, and to Z3's
//! `integers`.
//!
//! A wrong "unsat" can make a wrong TRUE, so each of these says why its refutations are sound.

mod algebra;
mod arrays;
mod cubes;
mod domains;
mod float;
mod integers;
mod intervals;
mod linear;
mod meter;
mod model;
mod products;
mod query;
mod sat;
mod sweep;
#[cfg(test)]
pub(super) mod tests;
pub(crate) mod z3_calls;

pub(crate) use integers::Translation;
pub(crate) use meter::{Meter, Scheduler};
pub(crate) use model::Model;
pub(crate) use query::{Answer, Solver};
pub(crate) use z3_calls::z3_version;
