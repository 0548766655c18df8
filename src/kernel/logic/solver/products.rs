//! Lemmas that order products and quotients. Their circuits imply the same, but a SAT solver cannot see that in time.
//!
//! All numbers are read as unsigned. If `x <= a / b`, then `x * b <= a`, so the product does not wrap. If it does not wrap
//! for another reason, the converse holds too. And a product that does not wrap grows by `b` with each step of `x`.

use itertools::{Itertools, iproduct};

use crate::kernel::logic::{Kind, Operator, Term};
use crate::tuning::MOST_ORDERED_PRODUCTS;

/// `whole` is `x * factor`.
#[derive(Clone, Copy)]
struct Product {
    whole: Term,
    x: Term,
    factor: Term,
}

/// Those about the terms that a model breaks.
pub(super) fn lemmas(terms: &[Term], mut value: impl FnMut(Term) -> u128) -> Vec<Term> {
    let both_ways = |&whole: &Term| match whole.kind() {
        Kind::Mul(a, b) if b.value().is_none() => {
            Some([(a, b), (b, a)].map(|(x, factor)| Product { whole, x, factor }))
        }
        _ => None,
    };
    let products = terms.iter().filter_map(both_ways).flatten().take(2 * MOST_ORDERED_PRODUCTS).collect_vec();
    let is_quotient =
        |term: &&Term| matches!(term.kind(), Kind::Binary(Operator::Divide { .. }, _, b) if b.value().is_none());
    let mut lemmas = Vec::new();
    for (&quotient, product) in iproduct!(terms.iter().filter(is_quotient).take(MOST_ORDERED_PRODUCTS), &products) {
        let Kind::Binary(Operator::Divide { signed }, a, b) = quotient.kind() else { continue };
        if product.whole.width() < quotient.width() || value(b) != value(product.factor) {
            continue;
        }
        let wide = |term: Term| term.zero_extend(product.whole.width());
        let is_unsigned = Term::boolean(!signed) | (!a.is_negative() & !b.is_negative());
        let applies = is_unsigned & !b.is_zero() & product.factor.equals(wide(b));
        let (is_within, fits) = (product.x.at_most(wide(quotient), false), product.whole.at_most(wide(a), false));
        lemmas.push((applies & is_within).implies(fits));
        lemmas.extend(product.never_wraps().then(|| (applies & fits).implies(is_within)));
        let smaller = products.iter().filter(|other| other.factor == product.factor && other.whole != product.whole);
        lemmas.extend(smaller.map(|other| (applies & is_within).implies(product.exceeds(other))));
    }
    lemmas.retain(|&lemma| value(lemma) == 0);
    lemmas
}

impl Product {
    fn never_wraps(&self) -> bool {
        let bits = |term: Term| if term.range().low < 0 { term.width() } else { term.range().signed_bits() - 1 };
        u32::from(bits(self.x)) + u32::from(bits(self.factor)) <= self.whole.width().into()
    }

    /// What holds if this one does not wrap, and the other has the same factor.
    fn exceeds(&self, other: &Self) -> Term {
        let has_room = other.whole.at_most(self.whole, false) & self.factor.at_most(self.whole - other.whole, false);
        other.x.less(self.x, false).implies(has_room)
    }
}
