//! Which types of element make a witness likely to be confirmed.
//!
//! Bayesian regression with automatic relevance determination (MacKay, 1992; Tipping, 2001) of the validation rate on
//! the five types, without an intercept, as Mordan and Mutilin (2025) apply it.

use std::array::from_fn;
use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::format::unreadable;
use super::score::{Category, ElementType};
use super::table::{Row, Table};
use crate::task::Diagnostic;

/// Verifiers with fewer traces are left out of a fit.
pub(crate) const FEWEST_TRACES: u64 = 10;
/// A type is relevant when its normalised coefficient exceeds this.
const THRESHOLD: f64 = 0.3;
/// Shape and rate of the Gamma hyperpriors.
const PRIOR: f64 = 1e-6;
/// A weight whose precision exceeds this is zero.
const PRUNING_PRECISION: f64 = 1e4;
const TOLERANCE: f64 = 1e-3;
const MOST_ITERATIONS: usize = 300;

const TYPES: usize = ElementType::ALL.len();
type Vector = [f64; TYPES];
type Matrix = [Vector; TYPES];

/// The relevant types for each category of property. The default is the published result for SV-COMP 2023.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Relevance(pub(crate) BTreeMap<Category, Fit>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fit {
    #[serde(default)]
    pub coefficients: BTreeMap<ElementType, f64>,
    pub relevant: Vec<ElementType>,
}

impl Default for Relevance {
    fn default() -> Self {
        use ElementType::{Assumption, Condition, FunctionCall, LoopHead, ThreadSpecific};
        let published = [
            (Category::Unreach, vec![FunctionCall, Condition, Assumption, LoopHead]),
            (Category::Memory, vec![Assumption]),
            (Category::Concurrency, vec![Assumption, ThreadSpecific]),
            (Category::Termination, vec![Condition, Assumption]),
            (Category::Overflow, vec![Assumption]),
        ];
        Self(published.map(|(category, relevant)| (category, Fit { coefficients: BTreeMap::new(), relevant })).into())
    }
}

impl Relevance {
    /// Reads what `mc witness relevance --json` printed.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let text = std::fs::read_to_string(path).map_err(|error| unreadable(path, &error))?;
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            Diagnostic::new(format!("{} is not a fit: {error}", path.display()))
                .with_help("`mc witness relevance TABLE.csv --json` prints one")
        })
    }

    pub(super) fn relevant(&self, category: Category) -> Result<&[ElementType], Diagnostic> {
        let relevant = self.0.get(&category).map(|fit| &fit.relevant[..]).filter(|relevant| !relevant.is_empty());
        relevant.ok_or_else(|| Diagnostic::new(format!("the fit has no relevant types for `{category}`")))
    }
}

/// Fits each property of a table, and tells how many rows had too few traces to count.
pub(crate) fn fit_table(path: &Path, fewest_traces: u64) -> Result<(Relevance, usize), Diagnostic> {
    let table = Table::read(path, &["property", "FC", "TS", "A", "C", "LH", "validation_rate"])?;
    let (mut samples, mut left_out) = (BTreeMap::<_, Vec<_>>::new(), 0);
    for row in table.rows() {
        let (category, sample) = sample(&row)?;
        let traces = row.optional("traces").map(str::parse::<u64>).transpose();
        match traces.map_err(|_| row.fault("`traces` must be a whole number".to_owned()))? {
            Some(traces) if traces < fewest_traces => left_out += 1,
            _ => samples.entry(category).or_default().push(sample),
        }
    }
    match (samples.is_empty(), left_out) {
        (true, 0) => Err(Diagnostic::new(format!("{} has no rows", path.display()))),
        (true, _) => Err(Diagnostic::new(format!("no verifier in {} has {fewest_traces} traces", path.display()))
            .with_help("lower the bar with --min-traces")),
        _ => {
            Ok((Relevance(samples.into_iter().map(|(category, rows)| (category, Fit::of(&rows))).collect()), left_out))
        }
    }
}

fn sample(row: &Row) -> Result<(Category, (Vector, f64)), Diagnostic> {
    let name = row.text("property")?;
    let category = Category::of(name).ok_or_else(|| {
        row.fault(format!("`{name}` is not a property"))
            .with_help("the properties are unreach, memory, concurrency, termination and overflow")
    })?;
    let mut contains = Vector::default();
    for (cell, element) in contains.iter_mut().zip(ElementType::ALL) {
        *cell = f64::from(row.flag(&element.to_string())?);
    }
    Ok((category, (contains, row.percentage("validation_rate")?)))
}

impl Fit {
    fn of(samples: &[(Vector, f64)]) -> Self {
        let weights = regress(samples);
        let (least, greatest) = weights.into_iter().minmax().into_option().unwrap_or_default();
        // Five equal weights have no spread to divide by.
        let spread = if greatest - least > TOLERANCE { greatest - least } else { greatest.max(1.0) };
        let coefficients: BTreeMap<_, _> = ElementType::ALL.into_iter().zip(weights.map(|w| w / spread)).collect();
        let relevant = ElementType::ALL.into_iter().filter(|element| coefficients[element] > THRESHOLD).collect();
        Self { coefficients, relevant }
    }
}

/// Maximises the evidence by turns: the weights' posterior, then the precisions of each weight and of the noise.
fn regress(samples: &[(Vector, f64)]) -> Vector {
    let count = samples.len() as f64;
    let mean = samples.iter().map(|(_, y)| y).sum::<f64>() / count;
    let variance = samples.iter().map(|(_, y)| (y - mean).powi(2)).sum::<f64>() / count;
    let mut noise = 1.0 / variance.max(PRIOR);
    let mut precisions = [1.0; TYPES];
    let mut previous = [f64::INFINITY; TYPES];
    for _ in 0..MOST_ITERATIONS {
        let (weights, covariance) = posterior(samples, noise, &precisions);
        let error: f64 = samples.iter().map(|(x, y)| (y - dot(x, &weights)).powi(2)).sum();
        let mut determined = 0.0;
        for i in 0..TYPES {
            if precisions[i] < PRUNING_PRECISION {
                let share = 1.0 - precisions[i] * covariance[i][i];
                precisions[i] = (share + 2.0 * PRIOR) / (weights[i].powi(2) + 2.0 * PRIOR);
                determined += share;
            }
        }
        noise = (count - determined + 2.0 * PRIOR) / (error + 2.0 * PRIOR);
        if (0..TYPES).map(|i| (weights[i] - previous[i]).abs()).sum::<f64>() < TOLERANCE {
            break;
        }
        previous = weights;
    }
    posterior(samples, noise, &precisions).0
}

/// The mean and covariance of the weights.
fn posterior(samples: &[(Vector, f64)], noise: f64, precisions: &Vector) -> (Vector, Matrix) {
    let feature = |x: &Vector, i: usize| if precisions[i] < PRUNING_PRECISION { x[i] } else { 0.0 };
    let gram = |i, j| samples.iter().map(|(x, _)| feature(x, i) * feature(x, j)).sum::<f64>();
    let covariance = invert(from_fn(|i| from_fn(|j| noise * gram(i, j) + if i == j { precisions[i] } else { 0.0 })));
    let moments = from_fn(|i| samples.iter().map(|(x, y)| feature(x, i) * y).sum());
    (covariance.map(|row| noise * dot(&row, &moments)), covariance)
}

fn dot(left: &Vector, right: &Vector) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// Gauss-Jordan elimination in place. The matrix is positive definite, so it needs no pivoting.
fn invert(mut matrix: Matrix) -> Matrix {
    for i in 0..TYPES {
        let pivot = std::mem::replace(&mut matrix[i][i], 1.0);
        matrix[i] = matrix[i].map(|value| value / pivot);
        for j in (0..TYPES).filter(|&j| j != i) {
            let factor = std::mem::take(&mut matrix[j][i]);
            matrix[j] = from_fn(|k| matrix[j][k] - factor * matrix[i][k]);
        }
    }
    matrix
}
