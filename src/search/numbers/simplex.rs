//! The greatest value of a linear form, by the dual simplex method (Lemke, 1954) without fractions.
//!
//! It starts at the best corner of the box and moves to satisfy one constraint after another. Each vertex on the way
//! gives an upper bound, so it can stop at any time.

use itertools::Itertools;

use super::{Interval, Linear, Unknown, gcd};
use crate::kernel::logic::count_work;

/// A point as `numerators / denominator`, and the direction in which each of its tight constraints gets slack.
struct Vertex {
    numerators: Vec<i128>,
    denominator: i128,
    directions: Vec<Vec<i128>>,
}

/// A constraint whose unknowns are numbered by their dimensions.
struct Row {
    terms: Vec<(usize, i128)>,
    constant: i128,
}

/// An upper bound on the form where each constraint is at most zero, or `None` if no point is left. It stops at a bound
/// that is at most `enough`.
pub(super) fn maximum(
    form: &Linear,
    constraints: &[Linear],
    hull: impl Fn(Unknown) -> Interval,
    enough: i128,
) -> Option<i128> {
    let (unknowns, mut rows) = connected(form, constraints);
    let mut objective = vec![0; unknowns.len()];
    form.terms.iter().enumerate().for_each(|(dimension, term)| objective[dimension] = term.1.into());
    let mut vertex = Vertex { numerators: Vec::new(), denominator: 1, directions: Vec::new() };
    for (dimension, &unknown) in unknowns.iter().enumerate() {
        let ((low, high), mut direction) = (hull(unknown), vec![0; unknowns.len()]);
        direction[dimension] = if objective[dimension] > 0 { -1 } else { 1 };
        vertex.numerators.push(if objective[dimension] > 0 { high } else { low });
        vertex.directions.push(direction);
        rows.extend([(1, -high), (-1, low)].map(|(sign, constant)| Row { terms: vec![(dimension, sign)], constant }));
    }
    let objective =
        Row { terms: objective.into_iter().enumerate().take(form.terms.len()).collect(), constant: form.constant };
    let mut bound = i128::MAX;
    for _ in 0..4 * unknowns.len() + 8 {
        count_work((rows.len() / 2 + unknowns.len()) as u64);
        let Some(value) = vertex.value(&objective) else { break };
        bound = value.div_euclid(vertex.denominator);
        let excesses = rows.iter().map(|row| (vertex.value(row).unwrap_or(0), row));
        let Some((excess @ 1.., row)) = excesses.max_by_key(|pair| pair.0).filter(|_| bound > enough) else { break };
        let leaving = vertex.cheapest_way_to(row, &objective)?;
        if vertex.pivot(leaving, row, excess).is_none() {
            break;
        }
    }
    Some(bound)
}

/// The form's unknowns and then those that constraints relate to them, with those constraints.
fn connected(form: &Linear, constraints: &[Linear]) -> (Vec<Unknown>, Vec<Row>) {
    let (mut unknowns, mut rows, mut rest) =
        (form.unknowns().collect_vec(), Vec::new(), constraints.iter().collect_vec());
    while let Some(position) = rest.iter().position(|row| row.unknowns().any(|unknown| unknowns.contains(&unknown))) {
        let constraint = rest.swap_remove(position);
        let mut dimension = |unknown| {
            unknowns.iter().position(|&known| known == unknown).unwrap_or_else(|| {
                unknowns.push(unknown);
                unknowns.len() - 1
            })
        };
        let terms = constraint.terms.iter().map(|&(unknown, factor)| (dimension(unknown), factor.into())).collect();
        rows.push(Row { terms, constant: constraint.constant });
    }
    count_work(2 * (constraints.len() + unknowns.len()) as u64);
    (unknowns, rows)
}

impl Row {
    fn times(&self, vector: &[i128]) -> Option<i128> {
        let product = |&(dimension, factor): &(usize, i128)| match factor {
            1 => Some(vector[dimension]),
            _ => vector[dimension].checked_mul(factor),
        };
        self.terms.iter().try_fold(0_i128, |sum, term| sum.checked_add(product(term)?))
    }
}

/// An overflow gives `None`.
impl Vertex {
    /// The row's value, times the denominator.
    fn value(&self, row: &Row) -> Option<i128> {
        row.times(&self.numerators)?.checked_add(row.constant.checked_mul(self.denominator)?)
    }

    /// Of the directions that lower the row, the one that loses the least of the objective for it.
    fn cheapest_way_to(&self, row: &Row, objective: &Row) -> Option<usize> {
        let rates =
            self.directions.iter().map(|direction| [objective, row].map(|row| -row.times(direction).unwrap_or(0)));
        let useful = rates.enumerate().filter(|(_, [_, gain])| *gain > 0);
        useful.min_by(|(_, a), (_, b)| a[0].saturating_mul(b[1]).cmp(&b[0].saturating_mul(a[1]))).map(|way| way.0)
    }

    /// Moves in one direction until the row is tight, and turns the other directions so that they keep it so.
    fn pivot(&mut self, leaving: usize, row: &Row, excess: i128) -> Option<()> {
        let way = self.directions[leaving].clone();
        let gain = -row.times(&way)?;
        let shift = |vector: &mut [i128], rate: i128| {
            for (entry, &step) in vector.iter_mut().zip(&way).filter(|(_, step)| gain != 1 || **step != 0) {
                *entry = entry.checked_mul(gain)?.checked_add(step.checked_mul(rate)?)?;
            }
            Some(())
        };
        shift(&mut self.numerators, excess)?;
        self.denominator = self.denominator.checked_mul(gain)?;
        self.denominator /= reduce(&mut self.numerators, self.denominator);
        for (_, direction) in self.directions.iter_mut().enumerate().filter(|(index, _)| *index != leaving) {
            let rate = row.times(direction)?;
            if rate != 0 {
                shift(direction, rate)?;
                reduce(direction, 0);
            }
        }
        Some(())
    }
}

/// Divides the vector by the greatest divisor that it has in common with a number, and gives that divisor.
fn reduce(vector: &mut [i128], number: i128) -> i128 {
    let common = |divisor, &entry: &i128| if divisor == 1 || entry.abs() == 1 { 1 } else { gcd(divisor, entry) };
    let divisor = vector.iter().fold(number, common).max(1);
    vector.iter_mut().filter(|_| divisor > 1).for_each(|entry| *entry /= divisor);
    divisor
}
