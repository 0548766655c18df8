//! Configurable program analyses (Beyer, Henzinger and Théoduloz, 2007) over the blocks of a graph.

mod arg;
mod control;
mod predicate;
mod product;
mod reach;
mod value;

pub(crate) use arg::{Arg, VertexId};
pub(crate) use control::{CallStack, Location};
pub(crate) use predicate::PredicateCpa;
pub(crate) use product::Product;
pub(crate) use reach::Reachability;
pub(crate) use value::ValueCpa;

use crate::kernel::encode::{BlockId, Graph};
use crate::task::Stop;

pub(crate) trait Cpa {
    type State: Clone;
    type Precision;

    /// Stands for the state at the entry.
    fn initial(&self) -> Self::State;

    /// Over-approximates the states that `block` leads to from `state`, as finely as the precision asks.
    fn transfer(
        &mut self,
        state: &Self::State,
        precision: &Self::Precision,
        block: BlockId,
    ) -> Result<Vec<Self::State>, Stop>;

    /// States with different keys are neither merged nor compared.
    fn partition(&self, state: &Self::State) -> u64;

    /// A state that covers both and replaces `reached`, or `None` to keep them apart.
    fn merge(&mut self, _new: &Self::State, _reached: &Self::State) -> Option<Self::State> {
        None
    }

    /// Whether the reached states together cover the new one.
    fn stop(&self, new: &Self::State, reached: &[&Self::State]) -> bool;
}

/// An analysis of data, at each location and in each call context apart.
pub(crate) type InContext<'g, Data> = Product<Product<Location<'g>, CallStack<'g>>, Data>;

pub(crate) fn in_context<'g, Data>(graph: &'g Graph<'g>, data: Data) -> InContext<'g, Data> {
    Product(Product(Location(graph), CallStack(graph)), data)
}
