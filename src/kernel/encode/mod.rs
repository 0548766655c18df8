//! The meaning of the automata as terms.
//!
//! One symbolic executor serves every engine. Stopped at loop heads it gives a [`Graph`] of large blocks (Beyer et al.,
//! 2009); let round the loops it gives an [`Unrolling`] (Clarke, Kroening and Lerda, 2004).

mod addresses;
mod choices;
mod contexts;
mod coverage;
mod evaluate;
mod executor;
mod graph;
mod guards;
mod induction;
mod layout;
mod memory;
mod operations;
mod routes;
mod state;
mod summaries;
#[cfg(test)]
pub(crate) mod tests;
mod unfolding;
mod unrolling;
mod valuation;
mod walk;

use std::cell::RefCell;
use std::rc::Rc;

pub(crate) use choices::{Choice, ModelOracle};
pub(crate) use contexts::ContextId;
pub(crate) use executor::{Cuts, Point, Recursion};
pub(crate) use graph::{Block, BlockId, Graph, Node, NodeId};
pub(crate) use induction::{Conjuncts, Premise, instances};
pub(crate) use unfolding::Unfolding;
pub(crate) use unrolling::{SYMBOLIC_STEP, Unrolling};
pub(crate) use valuation::Valuation;
pub(crate) use walk::Walk;

use crate::kernel::facts::Facts;
use crate::kernel::logic::Meter;
use crate::kernel::program::Program;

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
    layout: layout::Layout,
    contexts: RefCell<contexts::Contexts>,
    /// Kept so that checking a bound does not unroll a second time.
    last_unrolling: RefCell<Option<Rc<Unrolling>>>,
}

impl<'a> Encoding<'a> {
    pub fn new(program: &'a Program, facts: &'a Facts, meter: &'a Meter<'a>, runs: Runs) -> Self {
        let (contexts, last_unrolling) = Default::default();
        Self { program, facts, meter, runs, layout: layout::Layout::of(program, facts), contexts, last_unrolling }
    }
}
