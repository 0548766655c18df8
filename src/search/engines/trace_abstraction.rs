//! Refinement of trace abstraction (Heizmann, Hoenicke and Podelski, 2009 and 2013).
//!
//! The system is an automaton whose letters are blocks and which accepts at the sinks. Each infeasible trace gives an
//! interpolant automaton, which is subtracted from it.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Finding, Occasionally, Order, disjunctions};
use crate::kernel::logic::Term;
use crate::kernel::system::{BlockId, ENTRY, NodeId, NodeMap};
use crate::search::cpa::{Arg, ROOT};
use crate::search::interpolate::{Entailment, Refinement, Refiner};
use crate::search::path::PathProgram;
use crate::task::Stop;

/// A deterministic automaton, built on demand, that accepts only infeasible traces. It starts in state 0.
pub(crate) trait InterpolantAutomaton {
    /// A state is a set of these. With more of them, it accepts at least as much.
    type Fact: Copy + Ord;

    /// `None` is the accepting state, which no letter leaves.
    fn step(
        &mut self,
        state: usize,
        block: BlockId,
        to: NodeId,
        entailment: &mut Entailment,
    ) -> Result<Option<usize>, Stop>;

    fn facts(&self, state: usize) -> &[Self::Fact];

    /// What holds after each trace that leads to a state with the fact.
    fn formula(fact: Self::Fact) -> Term;

    /// Each formula that a state may have at a node.
    fn predicates(&self) -> impl Iterator<Item = (NodeId, Term)>;
}

/// Has an edge for each valid Hoare triple. Its state is the set of its predicates that hold.
pub(crate) struct HoareAutomaton {
    /// Those that make sense at each node.
    predicates: NodeMap<Vec<Term>>,
    /// Each state is a sorted set of predicates. The first is empty.
    states: indexmap::IndexSet<Vec<Term>, rustc_hash::FxBuildHasher>,
    transitions: FxHashMap<(usize, BlockId), Option<usize>>,
}

/// The state of each automaton after some trace.
type ProductState = Vec<usize>;

enum Emptiness {
    Accepts(Vec<BlockId>),
    /// The states of the difference, with the predicates that hold in each.
    Empty(Vec<(NodeId, Term)>),
}

pub(crate) fn search(refiner: &mut Refiner) -> Result<Finding, Stop> {
    let program = PathProgram::whole(refiner.system)?;
    let construct =
        |trace: &[_], interpolants: &[_], _: &mut Entailment| Ok(HoareAutomaton::new(&program, trace, interpolants));
    search_with(refiner, Order::BreadthFirst, &mut Vec::new(), construct, |_| ())
}

/// Tells `observe` of each trace that it examines, and adds an automaton for each that is infeasible.
pub(crate) fn search_with<A: InterpolantAutomaton>(
    refiner: &mut Refiner,
    order: Order,
    automata: &mut Vec<A>,
    mut construct: impl FnMut(&[BlockId], &[Term], &mut Entailment) -> Result<A, Stop>,
    mut observe: impl FnMut(&[BlockId]),
) -> Result<Finding, Stop> {
    let (system, recorder, mut report) = (refiner.system, refiner.recorder, Occasionally::default());
    loop {
        let trace = match check_difference(refiner, order, automata)? {
            Emptiness::Accepts(trace) => trace,
            Emptiness::Empty(states) => {
                recorder.hold_nodes(system, states.iter().map(|state| state.0));
                return Ok(disjunctions(system, states));
            }
        };
        observe(&trace);
        match refiner.refine(&trace, &[])? {
            Refinement::Feasible(trace) => return Ok(Finding::Feasible(trace)),
            Refinement::Interpolants(interpolants) => {
                automata.push(construct(&trace, &interpolants, &mut refiner.entailment)?)
            }
        }
        if report.is_due() {
            recorder.hold_labels(system, automata.iter().flat_map(A::predicates));
        }
    }
}

/// Searches the program minus the automata for a trace: a shortest one, unless it goes depth first. A state is passed
/// over if one with fewer facts has been seen, since that accepts at least as much.
fn check_difference<A: InterpolantAutomaton>(
    Refiner { system, recorder, entailment, .. }: &mut Refiner,
    order: Order,
    automata: &mut [A],
) -> Result<Emptiness, Stop> {
    let (mut tree, mut pending) = (Arg::<ProductState>::new(ENTRY, vec![0; automata.len()]), VecDeque::from([ROOT]));
    let mut seen = NodeMap::<Vec<Vec<A::Fact>>>::default();
    while let Some(vertex) = if order == Order::DepthFirst { pending.pop_back() } else { pending.pop_front() } {
        let letters = system.outgoing(tree[vertex].node)?;
        recorder.visit_node(*system, tree[vertex].node);
        'letters: for &block in letters {
            let (node, mut next) = (system.block(block).to, Vec::new());
            system.meter().charge(1 + (automata.len() + seen[node].len()) as u64 / 8)?;
            for (automaton, &state) in automata.iter_mut().zip(&tree[vertex].state) {
                let Some(state) = automaton.step(state, block, node, entailment)? else { continue 'letters };
                next.push(state);
            }
            let holding = automata
                .iter()
                .zip(&next)
                .flat_map(|(automaton, &state)| automaton.facts(state))
                .copied()
                .sorted()
                .dedup()
                .collect_vec();
            if seen[node].iter().any(|other| other.iter().all(|fact| holding.binary_search(fact).is_ok())) {
                continue;
            }
            let child = tree.add(vertex, block, node, next);
            if node.is_sink() {
                return Ok(Emptiness::Accepts(tree.path(ROOT, child).1));
            }
            seen[node].push(holding);
            pending.push_back(child);
        }
    }
    let formula = |facts: &[A::Fact]| Term::all(facts.iter().copied().map(A::formula).unique());
    let states = seen.iter().flat_map(|(node, states)| states.iter().map(move |state| (node, formula(state))));
    Ok(Emptiness::Empty(states.chain([(ENTRY, Term::boolean(true))]).collect()))
}

impl HoareAutomaton {
    pub fn new(program: &PathProgram, trace: &[BlockId], interpolants: &[Term]) -> Self {
        let all = interpolants
            .iter()
            .flat_map(|interpolant| interpolant.conjuncts())
            .filter(|predicate| !predicate.is_false())
            .sorted()
            .dedup()
            .collect_vec();
        let at = |node: NodeId| {
            all.iter().copied().filter(|&predicate| !node.is_sink() && program.speaks_of(node, predicate)).collect()
        };
        let mut predicates: NodeMap<Vec<Term>> = program.system.nodes().map(|node| (node, at(node))).collect();
        for (&block, interpolant) in trace.iter().zip(&interpolants[1..]) {
            let own = &mut predicates[program.system.block(block).to];
            *own = own.drain(..).chain(interpolant.conjuncts()).sorted().dedup().collect();
        }
        Self { predicates, states: [Vec::new()].into_iter().collect(), transitions: FxHashMap::default() }
    }
}

impl InterpolantAutomaton for HoareAutomaton {
    type Fact = Term;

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

    fn facts(&self, state: usize) -> &[Term] {
        &self.states[state]
    }

    fn formula(predicate: Term) -> Term {
        predicate
    }

    fn predicates(&self) -> impl Iterator<Item = (NodeId, Term)> {
        self.predicates.iter().flat_map(|(node, own)| own.iter().map(move |&predicate| (node, predicate)))
    }
}
