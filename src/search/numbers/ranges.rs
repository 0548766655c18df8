//! Sets of integers as unions of intervals, so that a test such as `c != 0` leaves a trace.

use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use crate::tuning::MOST_RANGES;

/// The least and the greatest value.
pub(crate) type Interval = (i128, i128);

/// The intervals are sorted, and have gaps between them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ranges(SmallVec<[Interval; 1]>);

impl From<Interval> for Ranges {
    fn from((low, high): Interval) -> Self {
        Self(if low <= high { smallvec![(low, high)] } else { SmallVec::new() })
    }
}

/// If there are too many intervals, the narrowest gaps are filled.
impl FromIterator<Interval> for Ranges {
    fn from_iter<T: IntoIterator<Item = Interval>>(intervals: T) -> Self {
        let mut all: SmallVec<[Interval; 1]> = intervals.into_iter().filter(|(low, high)| low <= high).collect();
        all.sort_unstable();
        let mut widest_filled = 0;
        loop {
            let merge = |a: Interval, b: Interval| match b.0 - a.1 - 1 <= widest_filled {
                true => Ok((a.0, a.1.max(b.1))),
                false => Err((a, b)),
            };
            all = all.into_iter().coalesce(merge).collect();
            if all.len() <= MOST_RANGES {
                return Self(all);
            }
            widest_filled = all.windows(2).map(|pair| pair[1].0 - pair[0].1 - 1).min().unwrap_or(0);
        }
    }
}

impl Ranges {
    pub fn of(values: impl IntoIterator<Item = i128>) -> Self {
        values.into_iter().map(|value| (value, value)).collect()
    }

    pub fn intervals(&self) -> &[Interval] {
        &self.0
    }

    pub fn values(&self) -> impl Iterator<Item = i128> {
        self.0.iter().flat_map(|&(low, high)| low..=high)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self) -> i128 {
        self.0.iter().map(|(low, high)| high - low + 1).sum()
    }

    pub fn hull(&self) -> Interval {
        self.0.first().zip(self.0.last()).map_or((0, -1), |(first, last)| (first.0, last.1))
    }

    pub fn constant(&self) -> Option<i128> {
        if let [(low, high)] = self.0[..] { (low == high).then_some(low) } else { None }
    }

    pub fn contains(&self, value: i128) -> bool {
        self.0.iter().any(|&(low, high)| (low..=high).contains(&value))
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        self.0.iter().all(|own| other.0.iter().any(|wider| wider.0 <= own.0 && own.1 <= wider.1))
    }

    pub fn union(&self, other: &Self) -> Self {
        if self == other { self.clone() } else { self.0.iter().chain(&other.0).copied().collect() }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let pairs = self.0.iter().cartesian_product(&other.0);
        Self(pairs.map(|(a, b)| (a.0.max(b.0), a.1.min(b.1))).filter(|(low, high)| low <= high).collect())
    }

    pub fn without(&self, value: i128) -> Self {
        let (low, high) = self.hull();
        self.intersection(&Self(smallvec![(low, value - 1), (value + 1, high)]))
    }

    /// At least the values `factor * x + summand`.
    pub fn image(&self, factor: i128, summand: i128) -> Self {
        let at = |value: i128| factor * value + summand;
        match factor {
            1 if summand == 0 => self.clone(),
            _ if factor.abs() > 1 && self.count() <= MOST_RANGES as i128 => Self::of(self.values().map(at)),
            _ => self.0.iter().map(|&(low, high)| (at(low).min(at(high)), at(low).max(at(high)))).collect(),
        }
    }

    /// The values `x` for which `factor * x + summand` is among these.
    pub fn preimage(&self, factor: i128, summand: i128) -> Self {
        let (sign, step) = (factor.signum(), factor.abs());
        let each = self.0.iter().map(|&(low, high)| (sign * (low - summand), sign * (high - summand)));
        each.map(|(a, b)| if sign > 0 { (a, b) } else { (b, a) })
            .map(|(low, high)| (-(-low).div_euclid(step), high.div_euclid(step)))
            .collect()
    }

    /// The congruent values within the bounds of a type.
    pub fn wrapped(&self, (least, greatest): Interval) -> Self {
        let modulus = greatest - least + 1;
        let pieces = |&(low, high): &Interval| {
            let start = (low - least).rem_euclid(modulus) + least;
            let end = start + (high - low).min(modulus);
            [(start, end.min(greatest)), (least, end - modulus)]
        };
        self.0.iter().flat_map(pieces).collect()
    }
}
