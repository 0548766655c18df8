//! What analyses run on: the edges of the program, or the blocks of a system.

use std::hash::Hash;

use crate::coverage::Recorder;
use crate::kernel::facts::Facts;
use crate::kernel::program::{EdgeId, LocId, Op, Program};
use crate::kernel::system::{BlockId, ENTRY, NodeId, System};
use crate::task::Stop;

/// Edges, each with the node that it leads to.
type Successors<A> = Vec<(<A as Automaton>::Edge, <A as Automaton>::Node)>;

pub(crate) trait Automaton {
    type Node: Copy + Eq + Hash;
    type Edge: Copy;

    fn entry(&self) -> Self::Node;

    fn successors(&self, node: Self::Node) -> Result<Successors<Self>, Stop>;

    /// Whether the exploration stops there, for a refinement.
    fn is_target(&self, node: Self::Node) -> bool;

    /// Each cycle has such a node.
    fn is_widening_point(&self, node: Self::Node) -> bool;
}

pub(crate) struct Blocks<'a> {
    pub system: &'a dyn System,
    pub recorder: &'a Recorder,
}

/// All calls of a function share its locations.
pub(crate) struct Edges<'a> {
    pub program: &'a Program,
    pub facts: &'a Facts,
}

#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// To the edge's target. For a call, that is over the whole of it.
    Along(EdgeId),
    /// From a call to the callee's entry.
    Into(EdgeId),
}

impl Automaton for Blocks<'_> {
    type Node = NodeId;
    type Edge = BlockId;

    fn entry(&self) -> NodeId {
        ENTRY
    }

    fn successors(&self, node: NodeId) -> Result<Successors<Self>, Stop> {
        let outgoing = self.system.outgoing(node)?;
        self.recorder.visit_node(self.system, node);
        Ok(outgoing.iter().map(|&block| (block, self.system.block(block).to)).collect())
    }

    fn is_target(&self, node: NodeId) -> bool {
        node.is_sink()
    }

    fn is_widening_point(&self, _: NodeId) -> bool {
        true
    }
}

impl Automaton for Edges<'_> {
    type Node = LocId;
    type Edge = Step;

    fn entry(&self) -> LocId {
        self.program.entry()
    }

    fn successors(&self, location: LocId) -> Result<Successors<Self>, Stop> {
        let mut steps = Vec::new();
        for (id, edge) in self.program.outgoing(location) {
            steps.push((Step::Along(id), edge.to));
            if let Op::Call(call) = &edge.op {
                steps.push((Step::Into(id), self.program.functions[call.callee].entry));
            }
        }
        Ok(steps)
    }

    fn is_target(&self, _: LocId) -> bool {
        false
    }

    fn is_widening_point(&self, location: LocId) -> bool {
        let function = self.program.locations[location].function;
        let recurs = self.facts.calls.functions[function].is_recursive;
        self.facts.order.latch(location).is_some() || (recurs && location == self.program.functions[function].entry)
    }
}
