//! Configurable program analyses (Beyer, Henzinger and Théoduloz, 2007 and 2008).
//!
//! An analysis works on one kind of edge: a cheap one on the program from loop head to loop head, and one that needs a
//! solver on blocks.

mod arg;
mod automata;
mod intervals;
mod predicate;
mod reach;
mod shape;
mod value;

pub(crate) use arg::{Arg, ROOT, VertexId};
pub(crate) use automata::{Automaton, Blocks};
pub(crate) use intervals::{Fixpoint, Intervals, Kind, Precision, Reached, Slice};
pub(crate) use predicate::{Abstraction, PredicateCpa};
pub(crate) use reach::Reachability;
pub(crate) use shape::{Detail, Generaliser, Merges, ShapeCpa};
pub(crate) use value::ValueCpa;

use crate::task::Stop;

pub(crate) trait Cpa<A: Automaton> {
    type State;
    type Precision;

    /// Covers each state that the edge leads to from `state`.
    fn transfer(
        &mut self,
        state: &Self::State,
        precision: &Self::Precision,
        edge: A::Edge,
    ) -> Result<Vec<Self::State>, Stop>;

    /// Where the state is, if that is for the transfer to find out and not the edge's target.
    fn node_of(&self, _: &Self::State) -> Option<A::Node> {
        None
    }

    /// Precision adjustment: forgets what is not worth keeping at the node. The result covers the state.
    fn adjust(&self, state: Self::State, _: &Self::Precision, _: A::Node) -> Self::State {
        state
    }

    /// States with different keys are neither merged nor compared.
    fn partition(&self, _: &Self::State) -> u64 {
        0
    }

    /// A state that covers both and replaces `reached`, or `None` to keep them apart.
    fn merge(&self, _new: &Self::State, _reached: &Self::State) -> Option<Self::State> {
        None
    }

    /// Follows a merge on a cycle. The result covers `merged`, and a state can be widened only finitely often.
    fn widen(&self, merged: Self::State, _reached: &Self::State, _: &Self::Precision) -> Self::State {
        merged
    }

    /// Whether the reached states together cover the new one.
    fn stop(&self, new: &Self::State, reached: &[&Self::State]) -> bool;
}
