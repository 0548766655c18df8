//! What follows from polynomial equations modulo a power of two: substitution, then a few rounds of Buchberger (1965).
//!
//! The only step that changes a polynomial is [`Derived::add_multiple`], which adds a multiple of an equation's
//! polynomial and records that equation's premises. Where the premises hold, what is added is zero. So an equation stays
//! zero and a goal keeps its value, whichever rule and factor are chosen, and although the ring has zero divisors.

use std::collections::{BTreeSet, VecDeque};

use crate::kernel::logic::{Meter, Monomial, Polynomial};
use crate::task::Stop;
use crate::tuning::{LONGEST_PAIR, MOST_RULES};

/// A polynomial, and the indices of the premises that went into it.
#[derive(Clone)]
struct Derived {
    polynomial: Polynomial,
    premises: BTreeSet<usize>,
}

/// An equation that replaces multiples of one of its monomials.
struct Rule {
    equation: Derived,
    monomial: Monomial,
    coefficient: u128,
}

/// The goal that is zero, or none if the premises alone are contradictory, and the premises that show it.
type Contradiction = (Option<usize>, BTreeSet<usize>);

pub(super) struct Ideal<'m> {
    meter: &'m Meter<'m>,
    equations: Vec<Derived>,
}

impl<'m> Ideal<'m> {
    pub fn new(meter: &'m Meter<'m>) -> Self {
        Self { meter, equations: Vec::new() }
    }

    pub fn add(&mut self, polynomial: Polynomial, premise: usize) {
        self.equations.push(Derived { polynomial, premises: [premise].into() });
    }

    pub fn contradictions(mut self, goals: Vec<Option<Polynomial>>) -> Result<Vec<Contradiction>, Stop> {
        let mut goals: Vec<(usize, Derived)> = (goals.into_iter().enumerate())
            .filter_map(|(index, goal)| Some((index, Derived { polynomial: goal?, premises: BTreeSet::new() })))
            .collect();
        self.equations.sort_by_key(|equation| equation.polynomial.len());
        while settled(&goals).is_empty()
            && let Some((index, rule)) =
                self.equations.iter().enumerate().find_map(|(i, found)| Some((i, Rule::solving(found)?)))
        {
            self.equations.remove(index);
            for derived in self.equations.iter_mut().chain(goals.iter_mut().map(|(_, goal)| goal)) {
                derived.reduce(std::slice::from_ref(&rule), self.meter)?;
            }
        }
        let (mut rules, mut pending) = (Vec::<Rule>::new(), VecDeque::from(self.equations));
        while settled(&goals).is_empty()
            && rules.len() < MOST_RULES
            && let Some(mut equation) = pending.pop_front()
        {
            equation.reduce(&rules, self.meter)?;
            if !equation.polynomial.has_root() {
                return Ok(vec![(None, equation.premises)]);
            }
            let Some(rule) = Rule::leading(equation) else { continue };
            pending.extend(rules.iter().filter_map(|other| rule.pair_with(other)));
            rules.push(rule);
            goals.iter_mut().try_for_each(|(_, goal)| goal.reduce(&rules, self.meter))?;
        }
        Ok(settled(&goals))
    }
}

fn settled(goals: &[(usize, Derived)]) -> Vec<Contradiction> {
    let zeros = goals.iter().filter(|(_, goal)| goal.polynomial.is_empty());
    zeros.map(|(index, goal)| (Some(*index), goal.premises.clone())).collect()
}

impl Derived {
    fn reduce(&mut self, rules: &[Rule], meter: &Meter) -> Result<(), Stop> {
        loop {
            meter.charge(1 + (self.polynomial.len() * rules.len()) as u64 / 32)?;
            let mut terms = self.polynomial.terms().rev();
            let step = terms.find_map(|(monomial, coefficient)| {
                rules
                    .iter()
                    .find_map(|rule| Some((rule, monomial.divided_by(&rule.monomial)?, rule.factor_for(coefficient)?)))
            });
            drop(terms);
            let Some((rule, rest, factor)) = step else { return Ok(()) };
            meter.add(rule.equation.polynomial.len() as u64 / 4);
            self.add_multiple(&rule.equation, &rest, factor.wrapping_neg());
        }
    }

    fn add_multiple(&mut self, other: &Self, monomial: &Monomial, factor: u128) {
        self.polynomial.add_multiple(&other.polynomial, monomial, factor);
        self.premises.extend(&other.premises);
    }
}

impl Rule {
    /// For a variable that occurs once, with an odd coefficient.
    fn solving(equation: &Derived) -> Option<Self> {
        let terms = || equation.polynomial.terms();
        let (monomial, coefficient) = terms().rev().find(|&(monomial, coefficient)| match monomial.factors() {
            [variable] => {
                coefficient & 1 == 1 && terms().filter(|(other, _)| other.factors().contains(variable)).count() == 1
            }
            _ => false,
        })?;
        Some(Self { equation: equation.clone(), monomial: monomial.clone(), coefficient })
    }

    fn leading(equation: Derived) -> Option<Self> {
        let (monomial, coefficient) = equation.polynomial.terms().next_back()?;
        Some(Self { monomial: monomial.clone(), coefficient, equation })
    }

    /// What the rule's coefficient must be multiplied by to give this one.
    fn factor_for(&self, coefficient: u128) -> Option<u128> {
        let twos = self.coefficient.trailing_zeros();
        let signed = |value| crate::kernel::program::scalar::sign_extend(value, self.equation.polynomial.width());
        // Of the several factors, the one that also works in the integers is the one that cancels the other terms.
        (coefficient.trailing_zeros() >= twos).then(|| {
            ((signed(coefficient) >> twos) as u128).wrapping_mul(inverse((signed(self.coefficient) >> twos) as u128))
        })
    }

    /// The combination in which the two rules' monomials cancel.
    fn pair_with(&self, other: &Self) -> Option<Derived> {
        let (own_rest, other_rest) = (other.monomial.without(&self.monomial), self.monomial.without(&other.monomial));
        if own_rest == other.monomial || self.equation.polynomial.len() + other.equation.polynomial.len() > LONGEST_PAIR
        {
            return None;
        }
        let common = 1 << self.coefficient.trailing_zeros().max(other.coefficient.trailing_zeros());
        let mut pair =
            Derived { polynomial: Polynomial::zero(self.equation.polynomial.width()), premises: BTreeSet::new() };
        pair.add_multiple(&self.equation, &own_rest, self.factor_for(common)?);
        pair.add_multiple(&other.equation, &other_rest, other.factor_for(common)?.wrapping_neg());
        Some(pair)
    }
}

/// Of an odd number, by Newton's iteration, which doubles the right bits each time.
fn inverse(odd: u128) -> u128 {
    (0..6).fold(odd, |guess, _| guess.wrapping_mul(2_u128.wrapping_sub(odd.wrapping_mul(guess))))
}
