//! Blocks one after another. The state after each step is a term over the inputs, made only when it is asked for.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{BlockId, NodeId, System};
use crate::kernel::encode::Choice;
use crate::kernel::logic::{Contents, Symbol, Term};
use crate::task::Stop;

pub(crate) struct Unfolding<'g> {
    system: &'g dyn System,
    steps: Vec<Vec<(BlockId, Term)>>,
    /// For each position, the nodes that a run may be at and when it is.
    places: Vec<Vec<(NodeId, Term)>>,
    instances: Vec<FxHashMap<Term, Term>>,
}

impl<'g> Unfolding<'g> {
    /// At position 0 the state is its own symbols.
    pub fn new(system: &'g dyn System, start: Vec<(NodeId, Term)>) -> Self {
        Self { system, steps: Vec::new(), places: vec![start], instances: vec![FxHashMap::default()] }
    }

    pub fn from(system: &'g dyn System, node: NodeId) -> Self {
        Self::new(system, vec![(node, Term::boolean(true))])
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn places(&self, position: usize) -> &[(NodeId, Term)] {
        &self.places[position]
    }

    /// For each step, the blocks that it may take and when it does.
    pub fn steps(&self) -> &[Vec<(BlockId, Term)>] {
        &self.steps
    }

    /// When a run is at a node after the last step.
    pub fn ends_at(&self, node: NodeId) -> Term {
        Term::any(self.places[self.len()].iter().filter(|place| place.0 == node).map(|place| place.1))
    }

    /// Adds a step along one block, and gives its guard.
    pub fn extend(&mut self, block: BlockId) -> Term {
        let guard = self.at(self.len(), self.system.block(block).guard);
        self.push(vec![(block, Term::boolean(true))]);
        guard
    }

    /// Adds a step along any of the allowed blocks.
    pub fn advance(&mut self, is_allowed: impl Fn(BlockId) -> bool) -> Result<(), Stop> {
        let (system, position) = (self.system, self.len());
        let mut step = Vec::new();
        for (node, is_there) in self.places[position].clone() {
            for &block in system.outgoing(node)?.iter().filter(|&&block| is_allowed(block)) {
                step.push((block, is_there & self.at(position, system.block(block).guard)));
            }
        }
        step.retain(|(_, is_taken)| !is_taken.is_false());
        self.push(step);
        Ok(())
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
        let (system, mut choices) = (self.system, Vec::new());
        for position in 0..self.len() {
            for (node, is_there) in self.places[position].clone() {
                choices.extend(system.node(node).choices().iter().map(|choice| Choice {
                    guard: is_there & self.at(position, choice.guard),
                    value: self.at(position, choice.value),
                    ..*choice
                }));
            }
        }
        choices
    }

    fn push(&mut self, step: Vec<(BlockId, Term)>) {
        let mut places = IndexMap::<NodeId, Term, FxBuildHasher>::default();
        for &(block, is_taken) in &step {
            places
                .entry(self.system.block(block).to)
                .and_modify(|is_there| *is_there = *is_there | is_taken)
                .or_insert(is_taken);
        }
        self.steps.push(step);
        self.places.push(places.into_iter().collect());
        self.instances.push(FxHashMap::default());
    }

    fn after_step(&mut self, position: usize, symbol: Term) -> Term {
        let mut value = None;
        for index in 0..self.steps[position].len() {
            let (block, is_taken) = self.steps[position][index];
            if self.system.block(block).to.is_sink() {
                continue;
            }
            let update = self.at(position, self.system.block(block).update(symbol));
            value = Some(value.map_or(update, |otherwise| is_taken.ite(update, otherwise)));
        }
        value.unwrap_or(symbol)
    }
}
