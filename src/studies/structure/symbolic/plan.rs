//! The order in which locations are visited, so that paths meet before either goes on.
//!
//! It is a weak topological order (Bourdoncle, 1993): a loop's iteration is finished before the next begins, and the
//! whole loop before what follows it.

use index_vec::{IndexVec, index_vec};
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use crate::kernel::program::{Edge, FunctionId, LocId, Program, VarId};

pub(in crate::studies::structure) struct Plan {
    /// The turn of a path that comes to a location from before it, and of one that comes back to it.
    turns: IndexVec<LocId, [u32; 2]>,
    next_turn: u32,
    /// Each variable's index among those of its function, or among the globals.
    pub(super) slots: IndexVec<VarId, usize>,
    pub(super) frame_sizes: IndexVec<FunctionId, usize>,
}

impl Plan {
    pub fn new(program: &Program) -> Self {
        let (mut frame_sizes, mut globals) = (index_vec![0; program.functions.len()], 0);
        let slots = program.variables.iter().map(|variable| {
            let count = variable.function.map_or(&mut globals, |function| &mut frame_sizes[function]);
            std::mem::replace(count, *count + 1)
        });
        let slots = slots.collect();
        let mut plan = Self { turns: index_vec![[0; 2]; program.locations.len()], next_turn: 0, slots, frame_sizes };
        plan.arrange(&DiGraphMap::from_edges(program.edges.iter().map(|edge| (edge.from, edge.to))));
        plan
    }

    pub(super) fn turn(&self, edge: &Edge) -> u32 {
        let [onward, back] = self.turns[edge.to];
        if onward > self.turns[edge.from][0] { onward } else { back }
    }

    fn arrange(&mut self, graph: &DiGraphMap<LocId, ()>) {
        for mut component in tarjan_scc(graph).into_iter().rev() {
            component.sort();
            let is_inside = |location: &LocId| component.binary_search(location).is_ok();
            let is_entered = |&location: &LocId| {
                !graph.neighbors_directed(location, petgraph::Incoming).all(|source| is_inside(&source))
            };
            let head = component.iter().copied().find(is_entered).unwrap_or(component[0]);
            self.turns[head][0] = self.take_turn();
            if component.len() > 1 {
                let inner = component.iter().flat_map(|&from| graph.neighbors(from).map(move |to| (from, to)));
                let mut body = DiGraphMap::from_edges(inner.filter(|(_, to)| *to != head && is_inside(to)));
                body.remove_node(head);
                self.arrange(&body);
            }
            self.turns[head][1] = self.take_turn();
        }
    }

    fn take_turn(&mut self) -> u32 {
        self.next_turn += 1;
        self.next_turn
    }
}
