//! Trace abstraction's automata one by one, and all of them on an unwinding of the graph.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::automaton::{Edge, State};
use super::canonical::Canonical;
use super::language::Language;
use super::timeline::{MOST_STATES, Unrolling, last_action};
use super::{Alphabet, Automaton, Step, Timeline, Trace};
use crate::kernel::logic::Term;
use crate::kernel::system::{BlockId, ENTRY, NodeId};
use crate::search::engines::trace_abstraction::{HoareAutomaton, InterpolantAutomaton};
use crate::search::interpolate::Refiner;
use crate::tuning::MILLISECOND;

/// The effort for finding the edges of one Hoare automaton that the search did not ask for.
const COMPLETION_BUDGET: u64 = 100 * MILLISECOND;

pub(super) struct Iterations<A> {
    /// The traces that were examined. The last has no automaton unless it was refuted.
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

pub(super) fn timeline<A: Drawn>(
    refiner: &mut Refiner,
    mut log: Iterations<A>,
    alphabet: Alphabet,
    is_feasible: bool,
) -> Timeline {
    let (mut timeline, mut depth) = (Timeline::new(alphabet), 0);
    let language = |timeline: &Timeline, latest: &Automaton| {
        Language::of(&timeline.alphabet, timeline.steps.iter().map(|step| &step.automaton).chain([latest]))
    };
    timeline.add(Step::new("Start".into(), 0, Automaton::default(), Vec::new()), language);
    for (index, trace) in log.traces.iter().enumerate() {
        let (automaton, is_whole) =
            log.automata.get_mut(index).map_or((Automaton::default(), true), |own| own.draw(refiner));
        if !timeline.has_room(automaton.states.len()) {
            break;
        }
        let (spelled, refutations) = (timeline.alphabet.spell_blocks(trace), log.automata.len().min(index + 1));
        let action = if refutations > index { format!("Refute {spelled}") } else { last_action(&spelled, is_feasible) };
        timeline.add(Step::new(action, refutations, automaton, Vec::new()), language);
        if !is_whole && timeline.notice.is_none() {
            timeline.notice =
                Some(format!("From step {} on, automata may lack edges that the search did not ask for.", index + 1));
        }
        depth = depth.max(trace.len());
    }
    timeline.unrolling = unroll(&timeline, depth);
    timeline
}

/// Goes one letter past the longest trace examined, to show what the automata exclude beyond their own traces.
fn unroll(timeline: &Timeline, longest: usize) -> Option<Unrolling> {
    let languages: Vec<&Language> = timeline.steps.iter().map(|step| step.language.as_ref()).collect::<Option<_>>()?;
    let vertex = |place| State { place, label: String::new(), accepts: false };
    let (mut tree, mut level) = (Automaton { states: vec![vertex(ENTRY.index())], edges: Vec::new() }, 0..1);
    for _ in 0..=longest {
        let ways =
            level.flat_map(|from| timeline.alphabet.leaving(tree.states[from].place).map(move |way| (from, way)));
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
    let tree = tree.trimmed(|state| NodeId::new(state.place).is_sink());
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
            let state = State::new(refiner.system, position.node, position.interpolant);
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
        let (system, meter) = (refiner.system, refiner.system.meter());
        let (mut automaton, mut is_whole, end) = (Automaton::default(), true, meter.spent() + COMPLETION_BUDGET);
        let mut found = IndexSet::<_, FxBuildHasher>::from_iter([(ENTRY, Some(0))]);
        while let Some(&(node, state)) = found.get_index(automaton.states.len()) {
            let from = automaton.states.len();
            let label = state.map_or(Term::boolean(false), |state| Term::all(self.facts(state).iter().copied()));
            automaton.states.push(State::new(system, node, label));
            for (state, &block) in state.into_iter().cartesian_product(system.node(node).blocks()) {
                let to = system.block(block).to;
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
