//! Invariants of a path program or a whole one: guessed and pruned, or found by Spacer.

mod affine;
mod arrays;
mod candidates;
mod cells;
mod guess;
mod hints;
mod horn;
mod houdini;
mod nests;
mod polynomials;
pub(crate) mod relies;
mod samples;
mod spacer;
mod trim;

pub(crate) use guess::{Guessed, guess_invariants};
pub(crate) use hints::{Hints, SharedCandidates, conditions_at};
pub(crate) use trim::proof_among;

use crate::kernel::logic::Term;
use crate::kernel::system::Conjuncts;
use crate::search::path::PathProgram;
use crate::task::Stop;

/// A proof made of the known invariants, if need be with what Spacer adds to them.
pub(crate) fn prove(program: &PathProgram, known: &Conjuncts, effort: u64) -> Result<Option<Conjuncts>, Stop> {
    let meter = program.system.meter();
    match meter.within(4 * effort, || proof_among(program, known))?.flatten() {
        None => Ok(meter.within(4 * effort, || spacer::solve_with_spacer(program, known, effort))?.flatten()),
        proof => Ok(proof),
    }
}

/// Zero, or for a map the one that is zero everywhere.
fn zero_like(term: Term) -> Term {
    if term.is_map() { Term::uniform(term.with_value(0)) } else { term.with_value(0) }
}
