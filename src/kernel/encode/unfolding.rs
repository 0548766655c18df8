//! Blocks one after another. The state after each step is a term over the inputs, made only when it is asked for.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{BlockId, Choice, Graph, NodeId};
use crate::kernel::logic::{Contents, Symbol, Term};

pub(crate) struct Unfolding<'g> {
    graph: &'g Graph<'g>,
    /// For each step, the blocks that it may take and when it does.
    steps: Vec<Vec<(BlockId, Term)>>,
    /// For each position, the nodes that a run may be at and when it is.
    places: Vec<Vec<(NodeId, Term)>>,
    instances: Vec<FxHashMap<Term, Term>>,
}

impl<'g> Unfolding<'g> {
    /// At position 0 the state is its own symbols.
    pub fn new(graph: &'g Graph<'g>, start: Vec<(NodeId, Term)>) -> Self {
        Self { graph, steps: Vec::new(), places: vec![start], instances: vec![FxHashMap::default()] }
    }

    pub fn from(graph: &'g Graph<'g>, node: NodeId) -> Self {
        Self::new(graph, vec![(node, Term::boolean(true))])
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn places(&self, position: usize) -> &[(NodeId, Term)] {
        &self.places[position]
    }

    /// When a run is at a node after the last step.
    pub fn ends_at(&self, node: NodeId) -> Term {
        Term::any(self.places[self.len()].iter().filter(|place| place.0 == node).map(|place| place.1))
    }

    /// Adds a step along one block, and gives its guard.
    pub fn extend(&mut self, block: BlockId) -> Term {
        let guard = self.at(self.len(), self.graph.blocks()[block].guard);
        self.push(vec![(block, Term::boolean(true))]);
        guard
    }

    /// Adds a step along any of the allowed blocks.
    pub fn advance(&mut self, is_allowed: impl Fn(BlockId) -> bool) {
        let (graph, position) = (self.graph, self.len());
        let mut step = Vec::new();
        for (node, is_there) in self.places[position].clone() {
            for &block in graph.nodes()[node].outgoing.iter().filter(|&&block| is_allowed(block)) {
                step.push((block, is_there & self.at(position, graph.blocks()[block].guard)));
            }
        }
        step.retain(|(_, is_taken)| !is_taken.is_false());
        self.push(step);
    }

    /// A term about the state at a position and the inputs of the step from it.
    pub fn at(&mut self, position: usize, term: Term) -> Term {
        if !term.contains(Contents::VARIABLES) {
            return term;
        }
        if let Some(&instance) = self.instances[position].get(&term) {
            return instance;
        }
        let instance = match term.as_symbol() {
            Some(Symbol::State(_)) if position > 0 => self.after_step(position - 1, term),
            Some(Symbol::Input { index, .. }) => term.symbol_like(Symbol::Input { index, step: position as u32 + 1 }),
            _ => term.rebuild(|operand| self.at(position, operand)),
        };
        self.instances[position].insert(term, instance);
        instance
    }

    /// The inputs of all the steps, in order.
    pub fn choices(&mut self) -> Vec<Choice> {
        let (graph, mut choices) = (self.graph, Vec::new());
        for position in 0..self.len() {
            for (node, is_there) in self.places[position].clone() {
                choices.extend(graph.nodes()[node].choices.iter().map(|choice| Choice {
                    guard: is_there & self.at(position, choice.guard),
                    value: self.at(position, choice.value),
                    ..*choice
                }));
            }
        }
        choices
    }

    fn push(&mut self, mut step: Vec<(BlockId, Term)>) {
        let mut places = IndexMap::<NodeId, Term, FxBuildHasher>::default();
        for &(block, is_taken) in &step {
            places
                .entry(self.graph.blocks()[block].to)
                .and_modify(|is_there| *is_there = *is_there | is_taken)
                .or_insert(is_taken);
        }
        step.retain(|&(block, _)| !Graph::is_sink(self.graph.blocks()[block].to));
        self.steps.push(step);
        self.places.push(places.into_iter().collect());
        self.instances.push(FxHashMap::default());
    }

    fn after_step(&mut self, position: usize, symbol: Term) -> Term {
        let mut value = None;
        for index in 0..self.steps[position].len() {
            let (block, is_taken) = self.steps[position][index];
            let update = self.at(position, self.graph.blocks()[block].update(symbol));
            value = Some(value.map_or(update, |otherwise| is_taken.ite(update, otherwise)));
        }
        value.unwrap_or(symbol)
    }
}
