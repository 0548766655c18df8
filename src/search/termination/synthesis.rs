//! Fits a lexicographic rank to a cycle's examples, one component after another (Alias, Darte, Feautrier and Gonnord, 2010).
//!
//! Each component is the simplest small linear form that rises on none of the examples left, and falls on the most. The
//! limits of a signed type are never taken as bounds, so a rank also holds for unbounded integers.

use itertools::Itertools;

use super::cycles::{Cycle, Example, Form, sum};
use crate::kernel::passes::termination::{Component, Rank};
use crate::kernel::program::EdgeId;
use crate::tuning::MOST_COMPONENTS;

/// Constants beyond this come only from the tests of the cycle.
const LARGEST_GUESS: i128 = 1 << 24;

#[derive(Clone)]
struct Candidate {
    form: Form,
    modulus: Option<u8>,
    /// For a recursion, what is added in each function.
    offsets: Vec<i128>,
}

/// One for each check. `skipped` is how many of the best first components are passed over.
pub(super) fn ranks(cycle: &Cycle, mut skipped: usize) -> Option<Vec<Rank>> {
    let (candidates, mut left, mut chosen) = (candidates(cycle), cycle.examples.iter().collect_vec(), Vec::new());
    while !left.is_empty() {
        let fitted = candidates.iter().filter_map(|candidate| fit(candidate, cycle, &left));
        let (best, _) = fitted.sorted_by_key(|(_, cost)| *cost).take(1 + std::mem::take(&mut skipped)).next_back()?;
        left.retain(|example| !best.falls(example));
        chosen.push(best);
        (chosen.len() <= MOST_COMPONENTS).then_some(())?;
    }
    let rank = |(position, check): (usize, &EdgeId)| {
        let component = |own: &Candidate| {
            let terms =
                own.form.0.iter().filter_map(|&(factor, column)| {
                    Some((factor, cycle.columns[column].quantities[position].as_ref()?.0))
                });
            Component {
                terms: terms.collect(),
                constant: own.form.1 + own.offsets.get(position).unwrap_or(&0),
                modulus: own.modulus,
            }
        };
        Rank { check: check.raw(), components: chosen.iter().map(component).collect() }
    };
    Some(cycle.checks.iter().enumerate().map(rank).collect())
}

/// The simplest come first.
fn candidates(cycle: &Cycle) -> Vec<Candidate> {
    let columns = 0..cycle.columns.len();
    let both_signs = |form: Form| [sum(Form::default(), form.clone(), -1), form];
    let combinations = |factors: &'static [i8]| {
        let own = columns.clone().take(if factors.len() > 2 { 10 } else { usize::MAX });
        own.permutations(factors.len())
            .map(move |columns| sum(Form::default(), (factors.iter().copied().zip(columns).collect(), 0), 1))
    };
    let pairs_of_tests = cycle
        .tests
        .iter()
        .take(12)
        .array_combinations()
        .flat_map(|[a, b]| [1, -1].map(|sign| sum(a.clone(), b.clone(), sign)));
    let guesses = [&[1][..], &[1, -1], &[1, 1], &[2, -1], &[2, 1], &[1, 1, -1], &[1, 1, 1], &[3, -1]]
        .into_iter()
        .flat_map(combinations);
    let forms = cycle.tests.iter().cloned().chain(guesses).chain(pairs_of_tests).flat_map(both_signs).unique();
    let forms = forms.filter(|form| form.0.iter().any(|term| cycle.columns[term.1].varies)).collect_vec();
    let plain = |form: &Form| Candidate { form: form.clone(), modulus: None, offsets: Vec::new() };
    let wrapping = forms.iter().filter(|form| form.0.len() <= 2).filter_map(|form| {
        let modulus = form.0.iter().map(|term| cycle.columns[term.1].unsigned_bits).all_equal_value().ok()??;
        Some(Candidate { modulus: Some(modulus), ..plain(form) }).filter(|_| modulus > 1)
    });
    let functions = (0..cycle.checks.len() as i128).permutations(cycle.checks.len()).take(if cycle.checks.len() > 1 {
        120
    } else {
        0
    });
    let orders = functions.map(|offsets| Candidate { offsets, ..plain(&Form::default()) });
    forms.iter().map(plain).chain(orders).chain(wrapping).collect()
}

/// The candidate with the constant that makes it fall on the most examples, on how many it does not, and whether that
/// constant is a guess.
fn fit(candidate: &Candidate, cycle: &Cycle, examples: &[&Example]) -> Option<(Candidate, (usize, bool))> {
    // It may rise only while it is negative.
    let (mut most, mut falling) = (LARGEST_GUESS, Vec::new());
    for example in examples {
        let [before, after] = candidate.values(example)?;
        if after > before {
            most = most.min(-1 - after);
            (most >= -LARGEST_GUESS && candidate.modulus.is_none()).then_some(())?;
        }
        falling.extend((after < before).then_some(before));
    }
    let nearby = cycle
        .constants
        .iter()
        .flat_map(|&constant| [constant, -constant])
        .flat_map(|constant| [constant, constant.saturating_add(1)]);
    let shifts = [0, 1, -1, 1 << 4, 1 << 10, LARGEST_GUESS]
        .into_iter()
        .chain(nearby)
        .filter(|shift| (-LARGEST_GUESS..=most).contains(shift));
    let remaining = |shift: i128| examples.len() - falling.iter().filter(|&&before| before + shift >= 0).count();
    let shift = shifts
        .filter(|&shift| shift == 0 || candidate.modulus.is_none())
        .min_by_key(|&shift| (remaining(shift), shift.abs()))?;
    let form = (candidate.form.0.clone(), candidate.form.1 + shift);
    (remaining(shift) < examples.len())
        .then(|| (Candidate { form, ..candidate.clone() }, (remaining(shift), shift.abs() > 1)))
}

impl Candidate {
    /// `None` if a quantity had no value.
    fn values(&self, example: &Example) -> Option<[i128; 2]> {
        let [before, after] = example.each_ref().map(|(position, values)| {
            let start = self.form.1.checked_add(*self.offsets.get(*position).unwrap_or(&0))?;
            let value = self
                .form
                .0
                .iter()
                .try_fold(start, |sum, &(factor, column)| sum.checked_add(i128::from(factor) * values[column]?))?;
            Some(self.modulus.map_or(value, |bits| value.rem_euclid(1 << bits)))
        });
        Some([before?, after?])
    }

    fn falls(&self, example: &Example) -> bool {
        self.values(example).is_some_and(|[before, after]| before >= 0 && after < before)
    }
}
