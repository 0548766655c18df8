//! Explicit values for some of the state.

use rustc_hash::FxHashMap;

use crate::kernel::logic::{Kind, Substitution, Symbol, Term};

/// Pairs of a scalar symbol, or of a map symbol's cell at a constant index, and its constant. They are sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Valuation(pub Vec<(Term, Term)>);

impl Valuation {
    pub fn formula(&self) -> Term {
        Term::all(self.0.iter().map(|&(place, value)| place.equals(value)))
    }

    /// Keeps the value of each term in the states where the valuation holds.
    pub fn substitution(&self) -> Substitution<impl FnMut(Symbol, Term) -> Option<Term>> {
        let mut maps = FxHashMap::default();
        for &(place, value) in &self.0 {
            if let Kind::Select(map, index) = place.kind() {
                let known: &mut Term = maps.entry(map).or_insert(map);
                *known = known.store(index, value);
            }
        }
        Substitution::new(move |_, symbol| match self.0.binary_search_by_key(&symbol, |pair| pair.0) {
            Ok(found) => Some(self.0[found].1),
            Err(_) => maps.get(&symbol).copied(),
        })
    }
}
