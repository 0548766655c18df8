//! Trace abstraction's automata one by one, and all of them on an unwinding of the graph.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::automaton::{Edge, State};
use super::canonical::Canonical;
use super::film::{MOST_STATES, Unrolling, last_action};
use super::language::Language;
use super::{Alphabet, Automaton, Film, Step, Trace};
use crate::kernel::encode::{BlockId, Graph, NodeId};
use crate::kernel::logic::{MILLISECOND, Term};
use crate::search::engines::trace_abstraction::{HoareAutomaton, InterpolantAutomaton};
use crate::search::interpolate::Refiner;

/// The effort for finding the edges of one Hoare automaton that the search did not ask for.
const COMPLETION_BUDGET: u64 = 100 * MILLISECOND;

pub(super) struct Iterations<A> {
    /// Those examined. The last has no automaton unless it was refuted.
    pub traces: Vec<Vec<BlockId>>,
    pub automata: Vec<A>,
}

pub(super) trait Drawn: InterpolantAutomaton {
    /// How many states it has as its paper defines it.
    fn size(&self) -> usize;

    /// Also says whether that is the whole automaton.
    fn draw(&mut self, refiner: &mut Refiner) -> (Automaton, bool);
}

impl<A> Default for Iterations<A> {
    fn default() -> Self {
        Self { traces: Vec::new(), automata: Vec::new() }
    }
}

impl<A: Drawn> Iterations<A> {
    pub fn states(&self) -> usize {
        self.automata.iter().map(A::size).sum()
    }
}

pub(super) fn film<A: Drawn>(
    refiner: &mut Refiner,
    mut log: Iterations<A>,
    alphabet: Alphabet,
    is_feasible: bool,
) -> Film {
    let (mut film, mut depth) = (Film::new(alphabet), 0);
    let language = |film: &Film, latest: &Automaton| {
        Language::of(&film.alphabet, film.steps.iter().map(|step| &step.automaton).chain([latest]))
    };
    film.add(Step::new("Start".into(), 0, Automaton::default(), Vec::new()), language);
    for (index, trace) in log.traces.iter().enumerate() {
        let (automaton, is_whole) =
            log.automata.get_mut(index).map_or((Automaton::default(), true), |own| own.draw(refiner));
        if !film.has_room(automaton.states.len()) {
            break;
        }
        let (spelled, refutations) = (film.alphabet.spell_blocks(trace), log.automata.len().min(index + 1));
        let action = if refutations > index { format!("Refute {spelled}") } else { last_action(&spelled, is_feasible) };
        film.add(Step::new(action, refutations, automaton, Vec::new()), language);
        if !is_whole && film.notice.is_none() {
            film.notice =
                Some(format!("From step {} on, automata may lack edges that the search did not ask for.", index + 1));
        }
        depth = depth.max(trace.len());
    }
    film.unrolling = unroll(&film, depth);
    film
}

/// Goes one letter past the longest trace examined, to show what the automata exclude beyond their own traces.
fn unroll(film: &Film, longest: usize) -> Option<Unrolling> {
    let languages: Vec<&Language> = film.steps.iter().map(|step| step.language.as_ref()).collect::<Option<_>>()?;
    let vertex = |place| State { place, label: String::new(), accepts: false };
    let (mut tree, mut level) = (Automaton { states: vec![vertex(Graph::ENTRY.index())], edges: Vec::new() }, 0..1);
    for _ in 0..=longest {
        let ways = level.flat_map(|from| film.alphabet.leaving(tree.states[from].place).map(move |way| (from, way)));
        let (ways, start) = (ways.collect_vec(), tree.states.len());
        if start + ways.len() > MOST_STATES {
            break;
        }
        for (from, (number, letter)) in ways {
            tree.edges.push(Edge { from, letter: Some(number), to: tree.states.len() });
            tree.states.push(vertex(letter.to));
        }
        level = start..tree.states.len();
    }
    let tree = tree.trimmed(|state| Graph::is_sink(NodeId::new(state.place)));
    let mut paths = vec![Trace::new(); tree.states.len()];
    for edge in &tree.edges {
        paths[edge.to] = paths[edge.from].iter().copied().chain(edge.letter).collect();
    }
    let excluded_in = paths.iter().map(|path| languages.iter().position(|language| language.contains(path))).collect();
    (!tree.states.is_empty()).then_some(Unrolling { tree, excluded_in })
}

impl Drawn for Canonical {
    fn size(&self) -> usize {
        self.positions.len()
    }

    fn draw(&mut self, refiner: &mut Refiner) -> (Automaton, bool) {
        let mut automaton = Automaton::default();
        for (from, position) in self.positions.iter().enumerate() {
            let next = self.trace.get(from).map(|block| Edge { from, letter: Some(block.index()), to: from + 1 });
            let state = State::new(refiner.graph, position.node, position.interpolant);
            automaton.states.push(State { accepts: next.is_none(), ..state });
            automaton.edges.extend(position.back_edges.iter().map(|&to| Edge { from, letter: None, to }).chain(next));
        }
        (automaton, true)
    }
}

impl Drawn for HoareAutomaton {
    fn size(&self) -> usize {
        self.predicates().map(|(_, predicate)| predicate).chain([true, false].map(Term::boolean)).unique().count()
    }

    /// Its product with the graph, so that only the triples about a node's own blocks are asked for.
    fn draw(&mut self, refiner: &mut Refiner) -> (Automaton, bool) {
        let (graph, meter) = (refiner.graph, refiner.graph.encoding.meter);
        let (mut automaton, mut is_whole, end) = (Automaton::default(), true, meter.spent() + COMPLETION_BUDGET);
        let mut found = IndexSet::<_, FxBuildHasher>::from_iter([(Graph::ENTRY, Some(0))]);
        while let Some(&(node, state)) = found.get_index(automaton.states.len()) {
            let from = automaton.states.len();
            let label = state.map_or(Term::boolean(false), |state| Term::all(self.facts(state).iter().copied()));
            automaton.states.push(State::new(graph, node, label));
            for (state, &block) in state.into_iter().cartesian_product(&graph.nodes()[node].outgoing) {
                let to = graph.blocks()[block].to;
                let step = || self.step(state, block, to, &mut refiner.entailment);
                match meter.within(end.saturating_sub(meter.spent()), step) {
                    Ok(Some(next)) => automaton.edges.push(Edge {
                        from,
                        letter: Some(block.index()),
                        to: found.insert_full((to, next)).0,
                    }),
                    _ => is_whole = false,
                }
            }
        }
        (automaton.trimmed(|state| state.accepts), is_whole)
    }
}
