//! Values that are likely to matter.

use fastrand::Rng;
use indexmap::IndexSet;

use crate::kernel::program::scalar::{self, sign_extend, truncate};
use crate::kernel::program::{ExprKind, FloatKind, Program, Ty};

const WIDEST: Ty = Ty::Int { bits: 128, signed: true };
const DOUBLE: Ty = Ty::Float(FloatKind::Double);
const FLOAT_BOUNDARIES: [f64; 10] =
    [-0.0, 0.5, f64::INFINITY, f64::NAN, f64::MAX, f64::MIN_POSITIVE, f64::EPSILON, 3.4e38, 1e-45, 16_777_216.0];

/// The literals of a program.
pub(super) struct Constants {
    integers: IndexSet<i128>,
    floats: IndexSet<(Ty, u128)>,
}

/// How a source's values go on where a case does not list them.
#[derive(Clone, Copy)]
pub(super) enum Style {
    Same(u128),
    /// From 0 up to this.
    Small(u32),
    /// 0 once in so many times, and otherwise 1.
    RarelyZero(u32),
    Counting {
        start: i128,
        step: i128,
    },
    Literals,
    Mixed,
}

impl Constants {
    pub fn of(program: &Program) -> Self {
        let (mut integers, mut floats) = (IndexSet::from([0, 1]), IndexSet::new());
        for expr in program.edges.iter().flat_map(|edge| edge.op.expressions()) {
            expr.walk(&mut |part| match (&part.kind, part.ty) {
                (&ExprKind::Const(value), Ty::Int { .. }) => _ = integers.insert(number(part.ty, value)),
                (&ExprKind::Const(value), Ty::Float(_)) => _ = floats.insert((part.ty, value)),
                _ => {}
            });
        }
        Self { integers, floats }
    }

    /// A small, boundary, literal or random value.
    pub fn any(&self, ty: Ty, rng: &mut Rng) -> u128 {
        match (rng.u8(..16), ty) {
            (0..=2, _) | (..12, Ty::Pointer) => from_number(ty, rng.i128(0..=1)),
            (3..=4, _) => from_number(ty, rng.i128(-4..=16)),
            (5..=6, _) => self.literal(ty, rng),
            (7..=8, _) => self.literal(ty, rng).wrapping_add_signed(if rng.bool() { 1 } else { -1 }),
            (9..=10, Ty::Int { bits, .. }) => {
                let power = if rng.bool() { bits - rng.u8(0..=1) } else { rng.u8(..bits) };
                1u128.unbounded_shl(power.into()).wrapping_add_signed(rng.i128(-2..=1))
            }
            (11..=14, Ty::Int { bits, .. }) => {
                let magnitude = truncate(rng.u128(..), rng.u8(1..=bits));
                if rng.u8(..4) == 0 { magnitude.wrapping_neg() } else { magnitude }
            }
            (kind @ 9..=14, Ty::Float(_)) => {
                let magnitude = match kind {
                    9 => FLOAT_BOUNDARIES[rng.usize(..FLOAT_BOUNDARIES.len())],
                    10..=12 => rng.f64() * 2.0,
                    _ => rng.f64() * 2f64.powi(rng.i32(-24..40)),
                };
                convert(DOUBLE, ty, (if rng.u8(..3) == 0 { -magnitude } else { magnitude }).to_bits().into())
            }
            (_, Ty::Float(_)) => convert(DOUBLE, ty, rng.u64(..).into()),
            _ => rng.u128(..),
        }
    }

    fn literal(&self, ty: Ty, rng: &mut Rng) -> u128 {
        if matches!(ty, Ty::Float(_)) && !self.floats.is_empty() && rng.u8(..4) > 0 {
            let (own, value) = self.floats[rng.usize(..self.floats.len())];
            return convert(own, ty, value);
        }
        from_number(ty, self.integers[rng.usize(..self.integers.len())])
    }
}

impl Style {
    pub fn choose(ty: Ty, constants: &Constants, rng: &mut Rng) -> Self {
        match rng.u8(..12) {
            0..=1 => Self::Same(constants.any(ty, rng)),
            2..=4 => Self::Small([1, 1, 2, 3, 7, 15, 127][rng.usize(..7)]),
            5..=6 => Self::RarelyZero(2 << rng.u8(..12).min(rng.u8(..20))),
            7 => Self::Counting { start: rng.i128(0..=1) << rng.u8(..20), step: if rng.bool() { 1 } else { -1 } },
            8 => Self::Literals,
            _ => Self::Mixed,
        }
    }

    /// The `index`-th value of a source.
    pub fn value(self, ty: Ty, index: usize, constants: &Constants, rng: &mut Rng) -> u128 {
        match self {
            Self::Same(value) => value,
            Self::Small(most) => from_number(ty, rng.u32(..=most).into()),
            Self::RarelyZero(period) => from_number(ty, (rng.u32(..period) > 0).into()),
            Self::Counting { start, step } => from_number(ty, start + step * index as i128),
            Self::Literals => constants.literal(ty, rng),
            Self::Mixed => constants.any(ty, rng),
        }
    }
}

/// The bits of the number in the type; the interpreter drops those that do not fit.
pub(super) fn from_number(ty: Ty, number: i128) -> u128 {
    if let Ty::Float(_) = ty { convert(WIDEST, ty, number as u128) } else { number as u128 }
}

/// An integer's value, or a number that orders floats as they are ordered.
#[inline]
pub(super) fn number(ty: Ty, value: u128) -> i128 {
    match ty {
        Ty::Int { bits, signed: true } => sign_extend(value, bits),
        Ty::Int { bits, signed: false } => truncate(value, bits) as i128,
        Ty::Float(kind) => truncate(value, kind.bits() - 1) as i128 * (sign_extend(value, kind.bits()) >> 127 | 1),
        Ty::Pointer => (value as u64).into(),
    }
}

/// A value of one type as one of another, or 0 if it does not fit.
pub(super) fn convert(from: Ty, to: Ty, value: u128) -> u128 {
    if from == to || from == Ty::Pointer || to == Ty::Pointer {
        value
    } else {
        scalar::cast(from, to, value).unwrap_or(0)
    }
}
