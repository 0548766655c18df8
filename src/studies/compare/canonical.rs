//! The canonical interpolant automaton (Heizmann, Hoenicke and Podelski, 2009), made deterministic on demand.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::kernel::logic::Term;
use crate::kernel::system::{BlockId, NodeId};
use crate::search::engines::trace_abstraction::InterpolantAutomaton;
use crate::search::interpolate::Entailment;
use crate::task::Stop;

/// Has a state for each position of its trace. The last one accepts.
pub(super) struct Canonical {
    pub trace: Vec<BlockId>,
    pub positions: Vec<Position>,
    /// The first holds position 0 alone.
    subsets: IndexSet<Vec<Fact>, FxBuildHasher>,
}

pub(super) struct Position {
    pub node: NodeId,
    pub interpolant: Term,
    /// The ε-edges: to each earlier position at the same node whose interpolant this one's implies.
    pub back_edges: Vec<usize>,
}

/// That a run of one automaton is at one position.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Fact {
    automaton: usize,
    position: usize,
    interpolant: Term,
}

impl Canonical {
    /// Each automaton of a search has its own number. There is a node and an interpolant for each position.
    pub fn new(
        number: usize,
        nodes: impl Iterator<Item = NodeId>,
        trace: &[BlockId],
        interpolants: &[Term],
        entailment: &mut Entailment,
    ) -> Result<Self, Stop> {
        let mut positions: Vec<Position> = Vec::new();
        for (node, &interpolant) in nodes.zip(interpolants) {
            let mut back_edges = Vec::new();
            for (index, earlier) in positions.iter().enumerate().filter(|(_, earlier)| earlier.node == node) {
                if entailment.implies(interpolant, earlier.interpolant)? {
                    back_edges.push(index);
                }
            }
            positions.push(Position { node, interpolant, back_edges });
        }
        let start = vec![Fact { automaton: number, position: 0, interpolant: interpolants[0] }];
        Ok(Self { trace: trace.to_vec(), positions, subsets: [start].into_iter().collect() })
    }

    /// `None` if a run accepts. Implication is transitive, so no run needs two back edges in a row.
    pub fn read(&mut self, subset: usize, block: BlockId) -> Option<usize> {
        let mut next = Vec::new();
        for fact in self.subsets[subset].iter().filter(|fact| self.trace[fact.position] == block) {
            let ahead = fact.position + 1;
            if ahead == self.trace.len() {
                return None;
            }
            let positions = self.positions[ahead].back_edges.iter().chain([&ahead]);
            next.extend(positions.map(|&position| Fact {
                position,
                interpolant: self.positions[position].interpolant,
                ..*fact
            }));
        }
        Some(self.subsets.insert_full(next.into_iter().sorted().dedup().collect()).0)
    }
}

impl InterpolantAutomaton for Canonical {
    type Fact = Fact;

    fn step(&mut self, state: usize, block: BlockId, _: NodeId, _: &mut Entailment) -> Result<Option<usize>, Stop> {
        Ok(self.read(state, block))
    }

    fn facts(&self, state: usize) -> &[Fact] {
        &self.subsets[state]
    }

    fn formula(fact: Fact) -> Term {
        fact.interpolant
    }

    fn predicates(&self) -> impl Iterator<Item = (NodeId, Term)> {
        self.positions.iter().map(|position| (position.node, position.interpolant))
    }
}
