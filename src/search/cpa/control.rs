//! The analyses of control: where a run is, and by which calls it came there. At a sink, both are `None`.

use super::Cpa;
use crate::kernel::encode::{BlockId, ContextId, Graph, NodeId, Point};
use crate::kernel::program::LocId;
use crate::task::Stop;

pub(crate) struct Location<'g>(pub &'g Graph<'g>);

pub(crate) struct CallStack<'g>(pub &'g Graph<'g>);

impl Cpa for Location<'_> {
    type State = Option<LocId>;
    type Precision = ();

    fn initial(&self) -> Self::State {
        self.0.location(Graph::ENTRY)
    }

    fn transfer(&mut self, state: &Self::State, (): &(), block: BlockId) -> Result<Vec<Self::State>, Stop> {
        let block = &self.0.blocks()[block];
        Ok(Vec::from_iter((*state == self.0.location(block.from)).then(|| self.0.location(block.to))))
    }

    fn partition(&self, state: &Self::State) -> u64 {
        state.map_or(u64::MAX, |location| location.raw().into())
    }

    fn stop(&self, new: &Self::State, reached: &[&Self::State]) -> bool {
        reached.contains(&new)
    }
}

impl CallStack<'_> {
    fn at(&self, node: NodeId) -> Option<ContextId> {
        if let Point::At(context, _) = self.0.nodes()[node].point { Some(context) } else { None }
    }
}

impl Cpa for CallStack<'_> {
    type State = Option<ContextId>;
    type Precision = ();

    fn initial(&self) -> Self::State {
        self.at(Graph::ENTRY)
    }

    fn transfer(&mut self, state: &Self::State, (): &(), block: BlockId) -> Result<Vec<Self::State>, Stop> {
        let block = &self.0.blocks()[block];
        Ok(Vec::from_iter((*state == self.at(block.from)).then(|| self.at(block.to))))
    }

    fn partition(&self, state: &Self::State) -> u64 {
        state.map_or(u64::MAX, |context| context.raw().into())
    }

    fn stop(&self, new: &Self::State, reached: &[&Self::State]) -> bool {
        reached.contains(&new)
    }
}
