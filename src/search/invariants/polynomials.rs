//! Polynomial equations that hold of samples (Möller and Buchberger, 1982; Sharma et al., 2013).
//!
//! Monomials are taken from the lowest degree up. One whose values depend linearly on those of the earlier ones gives
//! an equation, and its multiples are passed over. The algebra is done modulo a prime, and fractions are recovered.

use itertools::Itertools;

use crate::kernel::logic::{Meter, Monomial, Polynomial, Term};
use crate::task::Stop;
use crate::tuning::{HIGHEST_DEGREE, LARGEST_COEFFICIENT, MOST_FITTED_MONOMIALS, SPARE_SAMPLES};

const PRIME: u64 = (1 << 61) - 1;

/// The values of a combination of monomials, scaled so that the one at `pivot` is 1.
struct Row {
    pivot: usize,
    values: Vec<u64>,
    combination: Vec<u64>,
}

/// Each sample has an integer for each unknown. The equations have products, and hold among the unknowns, which have one width.
pub(super) fn equations(unknowns: &[Term], samples: &[Vec<i128>], meter: &Meter) -> Result<Vec<Term>, Stop> {
    let (mut rows, mut independent, mut dependent) =
        (Vec::<Row>::new(), Vec::<Vec<usize>>::new(), Vec::<Vec<usize>>::new());
    let (mut found, mut layer) = (Vec::new(), vec![Vec::new()]);
    for degree in 0..=HIGHEST_DEGREE {
        let first_of_layer = independent.len();
        for monomial in layer {
            if rows.len() + SPARE_SAMPLES > samples.len() || rows.len() >= MOST_FITTED_MONOMIALS {
                return Ok(found);
            }
            if dependent.iter().any(|divisor| divides(divisor, &monomial)) {
                continue;
            }
            meter.charge(1 + (rows.len() * samples.len()) as u64 / 200)?;
            let (values, combination) = reduce(&monomial, samples, &rows);
            match values.iter().position(|&value| value != 0) {
                Some(pivot) => {
                    let scale = inverse(values[pivot]);
                    let scaled = |numbers: Vec<u64>| numbers.into_iter().map(|number| times(number, scale)).collect();
                    rows.push(Row { pivot, values: scaled(values), combination: scaled(combination) });
                    independent.push(monomial);
                }
                None => {
                    found.extend(
                        equation(unknowns, independent.iter().chain([&monomial]).zip(combination))
                            .filter(|_| degree > 1),
                    );
                    dependent.push(monomial);
                }
            }
        }
        let multiples = |monomial: &Vec<usize>| {
            (monomial.last().copied().unwrap_or(0)..unknowns.len())
                .map(|next| [&monomial[..], &[next]].concat())
                .collect_vec()
        };
        layer = independent[first_of_layer..].iter().flat_map(multiples).collect();
    }
    Ok(found)
}

fn reduce(monomial: &[usize], samples: &[Vec<i128>], rows: &[Row]) -> (Vec<u64>, Vec<u64>) {
    let value = |sample: &Vec<i128>| {
        monomial.iter().fold(1, |product, &unknown| times(product, sample[unknown].rem_euclid(PRIME.into()) as u64))
    };
    let (mut values, mut combination) = (samples.iter().map(value).collect_vec(), vec![0; rows.len()]);
    combination.push(1);
    for row in rows {
        let factor = PRIME - values[row.pivot];
        for (own, &other) in values.iter_mut().zip(&row.values).chain(combination.iter_mut().zip(&row.combination)) {
            *own = (*own + times(other, factor)) % PRIME;
        }
    }
    (values, combination)
}

fn equation<'a>(unknowns: &[Term], terms: impl Iterator<Item = (&'a Vec<usize>, u64)>) -> Option<Term> {
    let terms = terms.collect_vec();
    let mut scale = 1;
    for &(_, coefficient) in &terms {
        scale = Some(scale * fraction(times(coefficient, scale as u64))?.1)
            .filter(|&scale| scale <= LARGEST_COEFFICIENT)?;
    }
    let mut sum = Polynomial::zero(unknowns[0].width());
    for (monomial, coefficient) in terms {
        sum.add(
            Monomial::of(monomial.iter().map(|&index| unknowns[index])),
            fraction(times(coefficient, scale as u64))?.0 as u128,
        );
    }
    let (left, right) = sum.sides();
    Some(left.equals(right))
}

/// The small numerator and positive denominator that a residue stands for (Wang, 1981).
fn fraction(residue: u64) -> Option<(i128, i128)> {
    let (mut previous, mut current) = ((i128::from(PRIME), 0), (i128::from(residue), 1_i128));
    while current.0 > LARGEST_COEFFICIENT {
        let quotient = previous.0 / current.0;
        (previous, current) = (current, (previous.0 - quotient * current.0, previous.1 - quotient * current.1));
    }
    (current.1.abs() <= LARGEST_COEFFICIENT).then(|| (current.0 * current.1.signum(), current.1.abs()))
}

fn divides(divisor: &[usize], monomial: &[usize]) -> bool {
    let mut rest = monomial.iter();
    divisor.iter().all(|factor| rest.any(|other| other == factor))
}

fn times(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    ((product as u64 & PRIME) + (product >> 61) as u64) % PRIME
}

/// By Fermat's little theorem.
fn inverse(value: u64) -> u64 {
    (0..61).rev().fold(1, |power, bit| times(times(power, power), if (PRIME - 2) >> bit & 1 == 1 { value } else { 1 }))
}
