//! A weak topological order (Bourdoncle, 1993): each edge leads forwards, or back to the head of a loop that holds it.

use index_vec::{IndexVec, index_vec};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use crate::kernel::program::{LocId, Program};

/// What stands at one position of the order.
#[derive(Clone, Copy)]
pub(crate) enum Element {
    At(LocId),
    /// The position just after the body of the loop with this head, where its back edges meet.
    Latch(LocId),
}

pub(crate) struct Order {
    elements: Vec<Element>,
    positions: IndexVec<LocId, usize>,
    latches: IndexVec<LocId, Option<usize>>,
}

impl Order {
    pub fn of(program: &Program) -> Self {
        let count = program.locations.len();
        let mut order =
            Self { elements: Vec::new(), positions: index_vec![0; count], latches: index_vec![None; count] };
        let mut is_found = index_vec![false; count];
        for function in &program.functions {
            let (mut found, mut pending) = (Vec::new(), vec![function.entry]);
            while let Some(location) = pending.pop() {
                if !std::mem::replace(&mut is_found[location], true) {
                    found.push(location);
                    pending.extend(program.outgoing(location).map(|(_, edge)| edge.to));
                }
            }
            order.arrange(program, &found);
        }
        order
    }

    pub fn element(&self, position: usize) -> Element {
        self.elements[position]
    }

    pub fn position(&self, location: LocId) -> usize {
        self.positions[location]
    }

    /// The position of the latch, if the location is a loop's head.
    pub fn latch(&self, location: LocId) -> Option<usize> {
        self.latches[location]
    }

    /// Whether the location lies in the loop with this head.
    pub fn is_in_loop(&self, location: LocId, head: LocId) -> bool {
        self.latches[head].is_some_and(|latch| (self.positions[head]..latch).contains(&self.positions[location]))
    }

    pub fn has_loops(&self) -> bool {
        self.latches.iter().any(Option::is_some)
    }

    /// Appends the strongly connected components in topological order, each as its head and then the rest, arranged
    /// likewise. The locations come in the order of their discovery, so a component's first is where runs enter it.
    fn arrange(&mut self, program: &Program, locations: &[LocId]) {
        let mut graph = DiGraph::<(), ()>::new();
        let nodes: FxHashMap<LocId, NodeIndex> =
            locations.iter().map(|&location| (location, graph.add_node(()))).collect();
        for &location in locations {
            for &target in program.outgoing(location).filter_map(|(_, edge)| nodes.get(&edge.to)) {
                graph.add_edge(nodes[&location], target, ());
            }
        }
        for mut component in kosaraju_scc(&graph).into_iter().rev() {
            component.sort_unstable();
            let head = locations[component[0].index()];
            self.positions[head] = self.elements.len();
            self.elements.push(Element::At(head));
            if component.len() > 1 || graph.contains_edge(component[0], component[0]) {
                self.arrange(program, &component[1..].iter().map(|node| locations[node.index()]).collect::<Vec<_>>());
                self.latches[head] = Some(self.elements.len());
                self.elements.push(Element::Latch(head));
            }
        }
    }
}
