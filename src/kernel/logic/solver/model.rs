//! Values for symbols, and for any term over them.

use std::cell::RefCell;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::kernel::logic::{Kind, Term, axioms, fold, ones};

/// What the model does not mention is zero.
#[derive(Clone, Default)]
pub(crate) struct Model {
    values: RefCell<FxHashMap<Term, u128>>,
    cells: FxHashMap<(Term, u128), u128>,
    is_noisy: bool,
}

impl Model {
    /// `cells` has the value of a map symbol at an index.
    pub fn new(symbols: FxHashMap<Term, u128>, cells: FxHashMap<(Term, u128), u128>) -> Self {
        Self { values: symbols.into(), cells, is_noisy: false }
    }

    /// From values for symbols and reads. Those for other terms only help to find the cells that are read.
    pub fn of_leaves(values: FxHashMap<Term, u128>) -> Self {
        let loose = Self::new(values.clone(), FxHashMap::default());
        let cells = values.iter().filter_map(|(term, &value)| match term.kind() {
            Kind::Select(map, index) => Some(((map, loose.value(index)), value)),
            _ => None,
        });
        let cells = cells.collect();
        Self::new(values.into_iter().filter(|(term, _)| term.as_symbol().is_some()).collect(), cells)
    }

    /// Each cell has a small value of its own, so that memory which was never written agrees with no guess.
    pub fn noisy(symbols: FxHashMap<Term, u128>) -> Self {
        Self { values: symbols.into(), cells: FxHashMap::default(), is_noisy: true }
    }

    /// Gives a value to a symbol that has not been asked about.
    pub fn with(self, symbol: Term, value: u128) -> Self {
        self.values.borrow_mut().insert(symbol, value);
        self
    }

    pub fn value(&self, term: Term) -> u128 {
        let kind = term.kind();
        if let Kind::Const(value) = kind {
            return value;
        }
        if let Some(&value) = self.values.borrow().get(&term) {
            return value;
        }
        let value = match kind {
            Kind::Symbol(_) => 0,
            Kind::And(a, _) if self.value(a) == 0 => 0,
            Kind::Select(map, index) if self.is_noisy => {
                u128::from(FxBuildHasher.hash_one((map, self.value(index))) % 61) & ones(term.width())
            }
            Kind::Select(map, index) => self.cells.get(&(map, self.value(index))).copied().unwrap_or(0),
            _ if let Some(definition) = term.definition() => self.value(definition),
            _ => fold(kind, term.width(), |operand| self.value(operand)),
        };
        crate::kernel::logic::count_work(1);
        self.values.borrow_mut().insert(term, value);
        value
    }

    pub fn holds(&self, formula: Term) -> bool {
        self.value(formula) == 1
    }

    /// Whether the formulas hold, and their axioms too.
    pub fn satisfies(&self, formulas: &[Term]) -> bool {
        formulas.iter().all(|&formula| self.holds(formula))
            && axioms(formulas).iter().all(|axiom| self.holds(axiom.formula))
    }

    pub fn constant(&self, term: Term) -> Term {
        term.with_value(self.value(term))
    }
}
