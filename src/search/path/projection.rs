//! Model-based projection (Bjørner and Janota, 2015): from one way to satisfy a formula to literals without its inputs.

use itertools::Itertools;

use super::is_about_state;
use crate::kernel::logic::{Contents, Kind, Model, Polynomial, Substitution, Symbol, Term, subterms};
use crate::kernel::system::System;

/// All the literals hold in the model. Together they imply that some inputs satisfy the formula.
pub(crate) struct Cube {
    /// Those that do not depend on which inputs the model chose, the simplest first.
    pub general: Vec<Term>,
    pub particular: Vec<Term>,
}

impl Cube {
    /// Turns each general `a == b` into `a <= b` and `b <= a`.
    pub fn split_equalities(&mut self, system: &dyn System) {
        let bounds = |literal: Term| match literal.kind() {
            Kind::Eq(a, b) => {
                let signed = system.type_of(a).is_none_or(|ty| ty.is_signed());
                vec![a.at_most(b, signed), b.at_most(a, signed)]
            }
            _ => vec![literal],
        };
        self.general = self.general.drain(..).flat_map(bounds).unique().collect();
    }
}

pub(crate) fn project(formula: Term, model: &Model) -> Cube {
    let (general, open) = eliminate_inputs(model.implicant(formula));
    let mut chosen = Substitution::new(|_, symbol: Term| is_input(symbol).then(|| model.constant(symbol)));
    for read in subterms(open.iter().copied(), |term| term.contains(Contents::INPUT) && term.contains(Contents::MEMORY))
    {
        if matches!(read.kind(), Kind::Select(map, _) if map.contains(Contents::INPUT)) {
            chosen = chosen.with(read, model.constant(read));
        }
    }
    let particular = open.into_iter().flat_map(|literal| chosen.apply(literal).conjuncts()).unique().collect();
    Cube { general, particular }
}

/// The literals without inputs that follow from the given ones, the simplest first, and those whose inputs remain.
pub(crate) fn eliminate_inputs(mut literals: Vec<Term>) -> (Vec<Term>, Vec<Term>) {
    while let Some((input, value)) = literals.iter().find_map(|&literal| solved(literal, is_input)) {
        let mut substitution = Substitution::new(|_, _| None).with(input, value);
        literals = literals.into_iter().flat_map(|literal| substitution.apply(literal).conjuncts()).collect();
    }
    let (open, mut general): (Vec<Term>, Vec<Term>) =
        literals.into_iter().partition(|literal| literal.contains(Contents::INPUT));
    general.extend(transitive_bounds(&open).into_iter().filter(|&bound| is_about_state(bound)));
    (general.into_iter().unique().sorted_by_cached_key(|literal| literal.size().ilog2()).collect(), open)
}

fn is_input(term: Term) -> bool {
    matches!(term.kind(), Kind::Symbol(Symbol::Input { .. }))
}

/// An unknown and the value that the literal gives it.
pub(crate) fn solved(literal: Term, is_unknown: impl Fn(Term) -> bool) -> Option<(Term, Term)> {
    let Kind::Eq(a, b) = literal.kind() else { return None };
    let difference = Polynomial::linear(a - b)?;
    difference.terms().find_map(|(monomial, coefficient)| {
        let (&[unknown], factor) = (monomial.factors(), a.with_value(coefficient)) else { return None };
        let is_unit = [1, -1].contains(&factor.range().low);
        let value = (is_unit && is_unknown(unknown)).then(|| (a - b).replace(unknown, a.with_value(0)) * -factor)?;
        let occurs = |term: Term| subterms([term], |part| part >= unknown).contains(&unknown);
        (!difference.terms().any(|(other, _)| other != monomial && other.factors().iter().any(|&part| occurs(part))))
            .then_some((unknown, value))
    })
}

/// From `a < x` and `x <= b`, where `x` depends on inputs, follows `a < b`.
fn transitive_bounds(literals: &[Term]) -> Vec<Term> {
    let ordering = |literal: &Term| match (literal.kind(), (!*literal).kind()) {
        (Kind::Less { signed, left, right }, _) => Some((left, right, true, signed)),
        (_, Kind::Less { signed, left, right }) => Some((right, left, false, signed)),
        _ => None,
    };
    let orderings = literals.iter().filter_map(ordering).take(24).collect_vec();
    let chains = orderings.iter().cartesian_product(&orderings).filter(|(a, b)| a.1 == b.0 && a.3 == b.3);
    chains.map(|(a, b)| if a.2 || b.2 { a.0.less(b.1, a.3) } else { a.0.at_most(b.1, a.3) }).collect()
}
