//! Refinement of trace abstraction (Heizmann, Hoenicke and Podelski, 2009 and 2013).
//!
//! The graph is an automaton whose letters are blocks and which accepts at the sinks. Each infeasible trace gives a
//! Hoare automaton, which is built on demand and already deterministic: its state is the set of its predicates that hold.

use std::collections::VecDeque;

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Occasionally, disjunctions};
use crate::cpa::Arg;
use crate::formula::{BlockId, Graph, NodeId};
use crate::refine::{Entailment, Finding, PathProgram, Refinement, Refiner};
use crate::task::Stop;
use crate::term::Term;

/// Accepts a trace if it leads to the predicate false. It has an edge for each valid Hoare triple.
struct HoareAutomaton {
    /// Those that make sense at each node.
    predicates: IndexVec<NodeId, Vec<Term>>,
    /// Each state is a sorted set of predicates. The first is empty.
    states: indexmap::IndexSet<Vec<Term>, rustc_hash::FxBuildHasher>,
    /// `None` is the accepting state, which no letter leaves.
    transitions: FxHashMap<(usize, BlockId), Option<usize>>,
}

/// The state of each automaton after some trace.
type ProductState = Vec<usize>;

enum Emptiness {
    Accepts(Vec<BlockId>),
    /// The states of the difference, with the predicates that hold in each.
    Empty(Vec<(NodeId, Term)>),
}

pub(super) fn search(refiner: &mut Refiner) -> Result<Finding, Stop> {
    let graph = refiner.graph;
    let (program, mut automata, mut report) = (PathProgram::whole(graph), Vec::new(), Occasionally::default());
    loop {
        let trace = match check_difference(graph, &mut automata, &mut refiner.entailment)? {
            Emptiness::Accepts(trace) => trace,
            Emptiness::Empty(states) => {
                graph.record_reached(states.iter().map(|state| state.0));
                return Ok(Finding::Safe(disjunctions(graph, states)));
            }
        };
        match refiner.refine(&trace, &[])? {
            Refinement::Feasible(finding) => return Ok(finding),
            Refinement::Interpolants(interpolants) => {
                automata.push(HoareAutomaton::new(&program, &trace, &interpolants))
            }
        }
        if report.is_due() {
            let predicates = automata.iter().flat_map(|automaton| automaton.predicates.iter_enumerated());
            graph.record_formulas(
                predicates.flat_map(|(node, predicates)| predicates.iter().map(move |&predicate| (node, predicate))),
            );
        }
    }
}

/// Searches the program minus the automata for a shortest trace. A state is passed over if one with fewer predicates
/// has been seen, since that accepts at least as much.
fn check_difference(
    graph: &Graph,
    automata: &mut [HoareAutomaton],
    entailment: &mut Entailment,
) -> Result<Emptiness, Stop> {
    let root = Arg::<ProductState>::ROOT;
    let (mut tree, mut pending) = (Arg::new(vec![0; automata.len()]), VecDeque::from([root]));
    let mut seen: IndexVec<NodeId, Vec<Vec<Term>>> = index_vec![Vec::new(); graph.nodes().len()];
    while let Some(vertex) = pending.pop_front() {
        graph.record_visit(tree[vertex].node);
        'letters: for &block in &graph.nodes()[tree[vertex].node].outgoing {
            let (node, mut next) = (graph.blocks()[block].to, Vec::new());
            graph.encoding.meter.charge(1 + (automata.len() + seen[node].len()) as u64 / 8)?;
            for (automaton, &state) in automata.iter_mut().zip(&tree[vertex].state) {
                let Some(state) = automaton.step(state, block, node, entailment)? else { continue 'letters };
                next.push(state);
            }
            let holding = automata
                .iter()
                .zip(&next)
                .flat_map(|(automaton, &state)| &automaton.states[state])
                .copied()
                .sorted()
                .dedup()
                .collect_vec();
            if seen[node].iter().any(|other| other.iter().all(|predicate| holding.binary_search(predicate).is_ok())) {
                continue;
            }
            let child = tree.add(vertex, block, node, next);
            if Graph::is_sink(node) {
                return Ok(Emptiness::Accepts(tree.path(root, child).1));
            }
            seen[node].push(holding);
            pending.push_back(child);
        }
    }
    let states = seen
        .into_iter_enumerated()
        .flat_map(|(node, states)| states.into_iter().map(move |state| (node, Term::all(state))));
    Ok(Emptiness::Empty(states.chain([(Graph::ENTRY, Term::boolean(true))]).collect()))
}

impl HoareAutomaton {
    fn new(program: &PathProgram, trace: &[BlockId], interpolants: &[Term]) -> Self {
        let all = interpolants
            .iter()
            .flat_map(|interpolant| interpolant.conjuncts())
            .filter(|predicate| !predicate.is_false())
            .sorted()
            .dedup()
            .collect_vec();
        let at = |node| {
            all.iter()
                .copied()
                .filter(|&predicate| !Graph::is_sink(node) && program.speaks_of(node, predicate))
                .collect()
        };
        let mut predicates: IndexVec<NodeId, Vec<Term>> = program.symbols.indices().map(at).collect();
        for (&block, interpolant) in trace.iter().zip(&interpolants[1..]) {
            let own = &mut predicates[program.graph.blocks()[block].to];
            *own = own.drain(..).chain(interpolant.conjuncts()).sorted().dedup().collect();
        }
        Self { predicates, states: [Vec::new()].into_iter().collect(), transitions: FxHashMap::default() }
    }

    fn step(
        &mut self,
        state: usize,
        block: BlockId,
        to: NodeId,
        entailment: &mut Entailment,
    ) -> Result<Option<usize>, Stop> {
        if let Some(&next) = self.transitions.get(&(state, block)) {
            return Ok(next);
        }
        let holding =
            entailment.consequences(Term::all(self.states[state].iter().copied()), block, &self.predicates[to])?;
        let next = holding.map(|holding| self.states.insert_full(holding).0);
        self.transitions.insert((state, block), next);
        Ok(next)
    }
}
