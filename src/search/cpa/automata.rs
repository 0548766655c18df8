//! What analyses run on: the loop heads of the program, or the blocks of a system.

use std::hash::Hash;

use crate::coverage::Recorder;
use crate::kernel::encode::{Encoding, Point};
use crate::kernel::system::{BlockId, ENTRY, NodeId, System};
use crate::task::Stop;

/// Edges, each with the node that it leads to.
type Successors<A> = Vec<(<A as Automaton>::Edge, <A as Automaton>::Node)>;

pub(crate) trait Automaton {
    type Node: Copy + Eq + Hash;
    type Edge: Copy;
    type Rank: Ord;

    fn entry(&self) -> Self::Node;

    fn successors(&self, node: Self::Node) -> Result<Successors<Self>, Stop>;

    /// Whether the exploration stops there, for a refinement.
    fn is_target(&self, node: Self::Node) -> bool;

    /// Nodes of a lower rank are explored first.
    fn rank(&self, node: Self::Node) -> Self::Rank;

    /// Each cycle has such a step.
    fn may_close_cycle(&self, from: Self::Node, to: Self::Node) -> bool;
}

pub(crate) struct Blocks<'a> {
    pub system: &'a dyn System,
    pub recorder: &'a Recorder,
}

/// Each has one edge, for all that a run does up to the next loop head. The analysis finds out where that is.
pub(crate) struct LoopHeads<'a>(pub &'a Encoding<'a>);

impl Automaton for Blocks<'_> {
    type Node = NodeId;
    type Edge = BlockId;
    type Rank = ();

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

    fn rank(&self, _: NodeId) {}

    fn may_close_cycle(&self, _: NodeId, _: NodeId) -> bool {
        true
    }
}

impl Automaton for LoopHeads<'_> {
    type Node = Point;
    type Edge = ();
    type Rank = Vec<usize>;

    fn entry(&self) -> Point {
        Point::Entry(self.0.program.start)
    }

    fn successors(&self, point: Point) -> Result<Successors<Self>, Stop> {
        Ok(vec![((), point)])
    }

    fn is_target(&self, _: Point) -> bool {
        false
    }

    /// A loop settles before the one around it, and before those that follow it.
    fn rank(&self, point: Point) -> Vec<usize> {
        self.positions(point, true)
    }

    fn may_close_cycle(&self, from: Point, to: Point) -> bool {
        matches!(to, Point::Entry(_)) || self.positions(to, false) <= self.positions(from, false)
    }
}

impl LoopHeads<'_> {
    /// The procedure, the position of each call from there, and that of the loop's latch or else of its head.
    fn positions(&self, point: Point, of_latch: bool) -> Vec<usize> {
        let Encoding { program, facts, .. } = self.0;
        let procedure = self.0.procedure_of(point).filter(|&function| function != program.start);
        let mut positions = Vec::new();
        if let Point::At(stack, head) = point {
            positions.push(facts.order.latch(head).filter(|_| of_latch).unwrap_or(facts.order.position(head)));
            let calls = self.0.frames(stack).filter_map(|frame| frame.caller);
            positions.extend(calls.map(|(_, edge)| facts.order.position(program.edges[edge].from)));
        }
        positions.push(procedure.map_or(0, |function| 1 + function.index()));
        positions.reverse();
        positions
    }
}
