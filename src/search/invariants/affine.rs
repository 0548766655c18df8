//! Affine equations modulo a power of two (King and Søndergaard, 2008), which include congruences such as `x % 4 == 1`.

use itertools::Itertools;

use crate::kernel::logic::{Monomial, Polynomial, Term};
use crate::kernel::program::scalar::sign_extend;

/// The strongest such equations that hold of the points seen so far.
pub(super) struct AffineSpace {
    /// The constant 1 and then the unknowns, all of one width.
    pub terms: Vec<Term>,
    /// The coefficients of each equation's sum, which is zero.
    rows: Vec<Vec<i128>>,
}

impl AffineSpace {
    pub fn empty(unknowns: Vec<Term>) -> Self {
        let terms = [unknowns[0].with_value(1)].into_iter().chain(unknowns).collect_vec();
        let rows =
            (0..terms.len()).map(|row| (0..terms.len()).map(|column| (row == column).into()).collect()).collect();
        Self { terms, rows }
    }

    /// Weakens the equations until they hold where the terms have these values.
    pub fn include(&mut self, point: &[u128]) {
        let width = self.terms[0].width();
        let reduced = |value: i128| sign_extend(value as u128, width);
        let residue = |row: &[i128]| {
            reduced(row.iter().zip(point).fold(0, |sum, (&c, &x)| c.wrapping_mul(x as i128).wrapping_add(sum)))
        };
        let mut residues = self.rows.iter().map(|row| residue(row)).collect_vec();
        // Euclid's algorithm on the residues leaves one broken row, and keeps the coefficients small.
        while let Some(pivot) =
            (0..residues.len()).filter(|&row| residues[row] != 0).min_by_key(|&row| residues[row].unsigned_abs())
        {
            let (pivot_row, mut is_alone) = (self.rows[pivot].clone(), true);
            for row in (0..residues.len()).filter(|&row| row != pivot) {
                let factor = residues[row].wrapping_div(residues[pivot]);
                self.rows[row]
                    .iter_mut()
                    .zip(&pivot_row)
                    .for_each(|(c, &p)| *c = reduced(c.wrapping_sub(p.wrapping_mul(factor))));
                residues[row] = residues[row].wrapping_rem(residues[pivot]);
                is_alone &= residues[row] == 0;
            }
            if is_alone {
                let shift = u32::from(width) - residues[pivot].trailing_zeros();
                self.rows[pivot].iter_mut().for_each(|c| *c = reduced(c.unbounded_shl(shift)));
                residues[pivot] = 0;
            }
        }
        self.rows.retain(|row| row.iter().any(|&c| c != 0));
    }

    pub fn equations(&self) -> Vec<Term> {
        self.rows.iter().flat_map(|row| self.equation(row).conjuncts()).collect()
    }

    /// A row whose coefficients are all even speaks only of the low bits.
    fn equation(&self, row: &[i128]) -> Term {
        let zeros = row.iter().map(|c| c.trailing_zeros()).min().unwrap_or(0);
        let width = self.terms[0].width() - zeros as u8;
        let mut sum = Polynomial::zero(width);
        for (&term, &coefficient) in self.terms.iter().zip(row) {
            sum.add(
                Monomial::of(Some(term.extract(0, width)).filter(|_| term.value().is_none())),
                (coefficient >> zeros) as u128,
            );
        }
        let (left, right) = sum.sides();
        left.equals(right)
    }
}
