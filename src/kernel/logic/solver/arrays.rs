//! The theory of arrays, by lemmas on demand (Brummayer and Biere, 2009).
//!
//! [`Term::select`] has already expanded each read through the stores before it, so only reads of unknown maps are
//! left. All that is true of those is congruence: equal indices give equal values. That holds of any function, so the
//! costly operations that have no circuit yet get the same lemmas.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::logic::{Kind, Term};

/// The results are equal wherever each pair of operands is.
pub(super) struct Congruence {
    pub operands: Vec<(Term, Term)>,
    pub results: (Term, Term),
}

impl Congruence {
    pub fn formula(&self) -> Term {
        Term::all(self.operands.iter().map(|&(a, b)| a.equals(b))).implies(self.results.0.equals(self.results.1))
    }
}

/// The congruences among `terms` that a model breaks. `deferred` are the operations that have no circuit.
pub(super) fn broken_congruences(
    terms: &[Term],
    deferred: &FxHashSet<Term>,
    mut value: impl FnMut(Term) -> u128,
) -> Vec<Congruence> {
    let mut constant = |term: Term| term.with_value(value(term));
    let (mut broken, mut first_of) = (Vec::new(), FxHashMap::default());
    for &term in terms {
        let application = match term.kind() {
            Kind::Select(map, index) => Kind::Select(map, constant(index)),
            kind @ (Kind::Float(..) | Kind::Binary(..) | Kind::Mul(..)) if deferred.contains(&term) => {
                kind.map(&mut constant)
            }
            _ => continue,
        };
        let first: Term = *first_of.entry(application).or_insert(term);
        if constant(first) != constant(term) {
            let operands = first.kind().operands().into_iter().zip(term.kind().operands());
            broken.push(Congruence { operands: operands.filter(|(a, b)| a != b).collect(), results: (first, term) });
        }
    }
    broken
}
