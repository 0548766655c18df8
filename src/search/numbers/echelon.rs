//! Gaussian elimination without fractions, which writes vectors as combinations of earlier ones.

use super::Linear;
use crate::kernel::logic::count_work;
use crate::kernel::program::scalar::gcd;
use crate::tuning::LARGEST_FACTOR;

/// Vectors, each with a name: a form that stands for it. A vector's constant is ignored.
#[derive(Default)]
pub(super) struct Echelon(Vec<(Linear, Linear)>);

/// `scale` times a vector is what `name` stands for, plus `rest`.
pub(super) struct Reduction {
    pub scale: i128,
    pub name: Linear,
    pub rest: Linear,
}

impl Echelon {
    /// `None` if the coefficients grow too large.
    pub fn reduce(&self, vector: &Linear) -> Option<Reduction> {
        let (mut scale, mut name, mut rest) = (1, Linear::default(), vector.without_constant());
        count_work(self.0.len() as u64 / 4);
        for (row, row_name) in &self.0 {
            let (pivot, leading) = row.terms[row.terms.len() - 1];
            let (own, leading) = (rest.coefficient(pivot), i128::from(leading));
            if own != 0 {
                let common = gcd(own, leading) * leading.signum();
                let (factor, times) = (leading / common, own / common);
                rest = (&rest * factor).plus_times(-times, row);
                name = (&name * factor).plus_times(times, row_name);
                scale *= factor;
                if scale.max(rest.largest_coefficient()).max(name.largest_coefficient()) > LARGEST_FACTOR {
                    return None;
                }
            }
        }
        Some(Reduction { scale, name, rest })
    }

    /// Adds a vector. If the others give it already, the result is a form that stands for the zero vector.
    pub fn add(&mut self, vector: &Linear, name: &Linear) -> Option<Linear> {
        let Reduction { scale, name: known, rest } = self.reduce(vector)?;
        let name = &(name * scale) - &known;
        if rest.terms.is_empty() {
            return Some(name);
        }
        self.0.push((rest, name));
        None
    }
}
