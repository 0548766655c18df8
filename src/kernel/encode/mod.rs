//! The meaning of the automata as terms.
//!
//! One symbolic executor serves every engine. Stopped at loop heads it gives large blocks (Beyer et al., 2009); let
//! round the loops it gives an [`Unrolling`] (Clarke, Kroening and Lerda, 2004).

mod addresses;
mod blocks;
mod evaluate;
mod executor;
mod guards;
mod layout;
mod memory;
mod operations;
mod places;
mod stacks;
mod state;
mod summaries;
mod tables;
#[cfg(test)]
pub(crate) mod tests;
mod unrolling;
mod walk;

use std::cell::{Cell, RefCell};

use elsa::FrozenMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) use blocks::{Cuts, Exits, Point, PortablePoint, View};
pub(crate) use executor::Choice;
pub(crate) use layout::{SERIAL_BITS, object, old};
pub(crate) use stacks::StackId;
pub(crate) use state::State;
pub(crate) use summaries::SummaryUse;
pub(crate) use unrolling::Unrolling;
pub(crate) use walk::{Fork, Walk};

use crate::kernel::facts::Facts;
use crate::kernel::logic::{Meter, Term};
use crate::kernel::program::{FunctionId, Program};

/// The runs that formulas describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Runs {
    /// An undefined result is arbitrary, and what is not supported is an error. Proofs are about these.
    All,
    /// Only those that may be counterexamples.
    Defined,
}

pub(crate) struct Encoding<'a> {
    pub program: &'a Program,
    pub facts: &'a Facts,
    pub meter: &'a Meter<'a>,
    pub runs: Runs,
    pub layout: layout::Layout,
    stacks: RefCell<stacks::Stacks>,
    footprints: FrozenMap<FunctionId, Vec<Term>, FxBuildHasher>,
    /// The pointer that each number has been converted to.
    pointers: RefCell<FxHashMap<Term, evaluate::Value>>,
    /// Whether a case's equations are built into the state, so that a constant in a term need not be the program's own.
    is_in_case: Cell<bool>,
}

impl<'a> Encoding<'a> {
    pub fn new(program: &'a Program, facts: &'a Facts, meter: &'a Meter<'a>, runs: Runs) -> Self {
        let (stacks, footprints, pointers, is_in_case) = Default::default();
        Self {
            program,
            facts,
            meter,
            runs,
            layout: layout::Layout::of(program, facts),
            stacks,
            footprints,
            pointers,
            is_in_case,
        }
    }
}
