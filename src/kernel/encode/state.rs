//! A persistent map from slots to terms. Copies share nodes, so comparing two costs only as much as they differ.

use std::rc::Rc;

use crate::kernel::logic::{Symbol, Term};

const BRANCHES: u32 = 8;

/// A slot without a term has the value that it had where the block began: its own symbol.
#[derive(Clone, Default)]
pub(crate) struct State(Option<Rc<Node>>);

/// The path to a slot is its digits, the lowest first.
#[derive(Clone, Default)]
struct Node {
    term: Option<Term>,
    children: [State; BRANCHES as usize],
}

/// A slot with its terms in two states.
pub(crate) type Difference = (u32, Option<Term>, Option<Term>);

impl State {
    pub fn get(&self, slot: u32) -> Option<Term> {
        let node = self.0.as_ref()?;
        if slot == 0 { node.term } else { node.children[(slot % BRANCHES) as usize].get(slot / BRANCHES) }
    }

    /// The term for the slot of a state symbol.
    pub fn value_of(&self, symbol: Term) -> Term {
        match symbol.as_symbol() {
            Some(Symbol::State(slot)) => self.get(slot).unwrap_or(symbol),
            _ => symbol,
        }
    }

    /// Gives the slot of a state symbol a term.
    pub fn assign(&mut self, symbol: Term, term: Term) {
        let Some(Symbol::State(slot)) = symbol.as_symbol() else { unreachable!("{symbol:?} has no slot") };
        self.set(slot, term);
    }

    /// The slots that have a term, in order.
    pub fn slots(&self) -> impl Iterator<Item = (u32, Term)> + use<> {
        self.differences(&Self::default()).into_iter().filter_map(|(slot, term, _)| Some((slot, term?)))
    }

    pub(super) fn set(&mut self, slot: u32, term: Term) {
        self.put(slot, Some(term));
    }

    pub fn put(&mut self, slot: u32, term: Option<Term>) {
        if self.get(slot) == term {
            return;
        }
        let (mut node, mut digits) = (Rc::make_mut(self.0.get_or_insert_default()), slot);
        while digits > 0 {
            node = Rc::make_mut(node.children[(digits % BRANCHES) as usize].0.get_or_insert_default());
            digits /= BRANCHES;
        }
        node.term = term;
    }

    pub fn differences(&self, other: &Self) -> Vec<Difference> {
        let mut found = Vec::new();
        self.compare(other, 0, 1, &mut found);
        found.sort_unstable();
        found
    }

    fn compare(&self, other: &Self, slot: u32, weight: u32, found: &mut Vec<Difference>) {
        let (own, other) = (self.0.as_deref(), other.0.as_deref());
        if own.map(std::ptr::from_ref) == other.map(std::ptr::from_ref) {
            return;
        }
        crate::kernel::logic::count_work(1);
        let terms = (own.and_then(|node| node.term), other.and_then(|node| node.term));
        if terms.0 != terms.1 {
            found.push((slot, terms.0, terms.1));
        }
        let empty = Self::default();
        for digit in 0..BRANCHES {
            let [a, b] = [own, other].map(|node| node.map_or(&empty, |node| &node.children[digit as usize]));
            a.compare(b, slot.wrapping_add(digit.wrapping_mul(weight)), weight.wrapping_mul(BRANCHES), found);
        }
    }
}
