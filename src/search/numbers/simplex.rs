//! The greatest value of a linear form, by the simplex method without fractions.
//!
//! The first query starts at the best corner of the box, and satisfies one constraint after another (Lemke, 1954). Later
//! ones climb from the vertex that the last has left (Dantzig, 1951), which mostly takes a step or two.

use itertools::Itertools;
use smallvec::SmallVec;

use super::{Interval, Linear, Unknown};
use crate::kernel::logic::count_work;
use crate::kernel::program::scalar::gcd;

/// The points of a box at which each constraint is at most zero.
pub(super) struct Polyhedron {
    /// Those of the constraints, in order. Their positions are the dimensions.
    unknowns: Vec<Unknown>,
    hulls: Vec<Interval>,
    rows: Vec<Row>,
    /// One that satisfies all the rows, once that has been found.
    vertex: Option<Vertex>,
    is_empty: bool,
}

/// A point as `numerators / denominator`, and the direction in which each of its tight rows gets slack.
struct Vertex {
    numerators: Vec<i128>,
    denominator: i128,
    directions: Vec<i128>,
}

/// A form over dimensions.
struct Row {
    terms: SmallVec<[(usize, i64); 3]>,
    constant: i128,
}

impl Polyhedron {
    pub fn new(constraints: &[Linear], hull: impl Fn(Unknown) -> Interval) -> Self {
        let unknowns = constraints.iter().flat_map(Linear::unknowns).sorted_unstable().dedup().collect_vec();
        let hulls = unknowns.iter().map(|&unknown| hull(unknown)).collect_vec();
        let sides = hulls
            .iter()
            .enumerate()
            .flat_map(|(dimension, &(low, high))| [(dimension, 1, -high), (dimension, -1, low)]);
        let rows = sides
            .map(|(dimension, sign, constant)| Row { terms: [(dimension, sign)].into_iter().collect(), constant })
            .collect();
        let mut this = Self { unknowns, hulls, rows, vertex: None, is_empty: false };
        let more = constraints.iter().map(|form| this.row(form)).collect_vec();
        this.rows.extend(more);
        count_work(this.rows.len() as u64);
        this
    }

    /// An upper bound on the form, or `None` if there is no point. It may stop at a bound that is at most `enough`.
    pub fn maximum(&mut self, form: &Linear, hull: impl Fn(Unknown) -> Interval, enough: i128) -> Option<i128> {
        let mut objective = self.row(form);
        for &(unknown, factor) in form.terms.iter().filter(|term| self.unknowns.binary_search(&term.0).is_err()) {
            let best = if factor > 0 { hull(unknown).1 } else { hull(unknown).0 };
            objective.constant = objective.constant.saturating_add(best.saturating_mul(factor.into()));
        }
        if self.is_empty {
            return None;
        }
        self.climb(&objective).or_else(|| self.descend(&objective, enough))
    }

    /// Without the unknowns that no constraint has.
    fn row(&self, form: &Linear) -> Row {
        let terms = form
            .terms
            .iter()
            .filter_map(|&(unknown, factor)| Some((self.unknowns.binary_search(&unknown).ok()?, factor)));
        Row { terms: terms.collect(), constant: form.constant }
    }

    /// `None` if there is no vertex to start from, or the way is too long.
    fn climb(&mut self, objective: &Row) -> Option<i128> {
        let (mut vertex, size) = (self.vertex.take()?, self.unknowns.len());
        for _ in 0..4 * size + 8 {
            count_work(1 + size as u64 / 4);
            let Some(way) = (0..size).find(|&way| objective.times(vertex.direction(way)) > Some(0)) else {
                let value = vertex.value(objective)?.div_euclid(vertex.denominator);
                self.vertex = Some(vertex);
                return Some(value);
            };
            count_work(self.rows.len() as u64 / 8);
            let rising = self
                .rows
                .iter()
                .filter_map(|row| Some((row, row.times(vertex.direction(way)).filter(|&rate| rate > 0)?)));
            let slacks = rising.map(|(row, rate)| (row, vertex.value(row).unwrap_or(0), rate));
            let (row, excess, _) = slacks.max_by(|a, b| compare_ratios((a.1, a.2), (b.1, b.2)))?;
            vertex.directions[way * size..][..size].iter_mut().for_each(|entry| *entry = -*entry);
            vertex.pivot(way, row, excess)?;
        }
        None
    }

    /// Each vertex on the way gives an upper bound.
    fn descend(&mut self, objective: &Row, enough: i128) -> Option<i128> {
        let size = self.unknowns.len();
        let mut vertex = Vertex {
            numerators: self.hulls.iter().map(|hull| hull.0).collect(),
            denominator: 1,
            directions: vec![0; size * size],
        };
        (0..size).for_each(|dimension| vertex.directions[dimension * (size + 1)] = 1);
        for &(dimension, _) in objective.terms.iter().filter(|term| term.1 > 0) {
            (vertex.numerators[dimension], vertex.directions[dimension * (size + 1)]) = (self.hulls[dimension].1, -1);
        }
        let mut bound = i128::MAX;
        for _ in 0..4 * size + 8 {
            count_work((self.rows.len() / 6 + size / 2) as u64);
            let Some(value) = vertex.value(objective) else { break };
            bound = value.div_euclid(vertex.denominator);
            let excesses = self.rows.iter().map(|row| (vertex.value(row).unwrap_or(0), row));
            let Some((excess @ 1.., row)) = excesses.max_by_key(|pair| pair.0) else {
                self.vertex = Some(vertex);
                break;
            };
            let rates = (0..size)
                .map(|way| (way, -row.times(vertex.direction(way)).unwrap_or(0)))
                .filter(|&(_, gain)| gain > 0);
            let losses = rates.map(|(way, gain)| (way, (-objective.times(vertex.direction(way)).unwrap_or(0), gain)));
            let cheapest = losses.min_by(|a, b| compare_ratios(a.1, b.1));
            self.is_empty = cheapest.is_none();
            if vertex.pivot(cheapest?.0, row, excess).is_none() || bound <= enough {
                break;
            }
        }
        Some(bound)
    }
}

/// The denominators are positive.
fn compare_ratios(a: (i128, i128), b: (i128, i128)) -> std::cmp::Ordering {
    if a.1 == b.1 { a.0.cmp(&b.0) } else { a.0.saturating_mul(b.1).cmp(&b.0.saturating_mul(a.1)) }
}

/// `None` on an overflow, as for all that follows.
fn product(a: i128, b: i128) -> Option<i128> {
    match b {
        1 => Some(a),
        -1 => Some(-a),
        _ => a.checked_mul(b),
    }
}

impl Row {
    fn times(&self, vector: &[i128]) -> Option<i128> {
        self.terms
            .iter()
            .try_fold(0_i128, |sum, &(dimension, factor)| sum.checked_add(product(vector[dimension], factor.into())?))
    }
}

impl Vertex {
    fn direction(&self, way: usize) -> &[i128] {
        &self.directions[way * self.numerators.len()..][..self.numerators.len()]
    }

    /// The row's value, times the denominator.
    fn value(&self, row: &Row) -> Option<i128> {
        row.times(&self.numerators)?.checked_add(product(row.constant, self.denominator)?)
    }

    /// Moves along a direction that lowers the row until that is tight, and turns the others so that they keep it so.
    fn pivot(&mut self, leaving: usize, row: &Row, excess: i128) -> Option<()> {
        let way: SmallVec<[i128; 32]> = self.direction(leaving).into();
        let gain = -row.times(&way)?;
        let shift = |vector: &mut [i128], rate: i128| {
            for (entry, &step) in vector.iter_mut().zip(&way).filter(|(_, step)| gain != 1 || **step != 0) {
                *entry = product(*entry, gain)?.checked_add(product(rate, step)?)?;
            }
            Some(())
        };
        shift(&mut self.numerators, excess)?;
        self.denominator = product(self.denominator, gain)?;
        self.denominator /= reduce(&mut self.numerators, self.denominator);
        for (_, direction) in self.directions.chunks_mut(way.len()).enumerate().filter(|(index, _)| *index != leaving) {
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
    if number == 1 || vector.iter().any(|entry| entry.abs() == 1) {
        return 1;
    }
    let divisor =
        vector.iter().fold(number, |divisor, &entry| if divisor == 1 { 1 } else { gcd(divisor, entry) }).max(1);
    vector.iter_mut().filter(|_| divisor > 1).for_each(|entry| *entry /= divisor);
    divisor
}
