//! The operators of [`Expr`](super::Expr) on integers and floats, as pure functions of raw bits.
//!
//! Operands and results are zero-extended. `None` means that the operation is undefined. Nothing here takes a pointer.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended as Extended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::{BinaryOp, FloatKind, Rounding, Ty, UnaryOp};

/// Evaluates `$body` with `$float` naming the software float of `$kind`.
macro_rules! with_float {
    ($kind:expr, $float:ident => $body:expr) => {
        match $kind {
            FloatKind::Single => {
                type $float = Single;
                $body
            }
            FloatKind::Double => {
                type $float = Double;
                $body
            }
            FloatKind::Extended => {
                type $float = Extended;
                $body
            }
        }
    };
}

#[inline]
pub(crate) fn truncate(value: u128, bits: u8) -> u128 {
    value & (u128::MAX >> (128 - bits))
}

#[inline]
pub(crate) fn sign_extend(value: u128, bits: u8) -> i128 {
    ((value << (128 - bits)) as i128) >> (128 - bits)
}

/// The number that an integer's bits stand for. The top half of `unsigned __int128` comes out negative.
pub(crate) fn number(bits: u128, ty: Ty) -> i128 {
    match ty {
        Ty::Int { bits: width, signed: true } => sign_extend(bits, width),
        _ => bits as i128,
    }
}

/// `ty` is the operand's type.
pub(crate) fn unary(op: UnaryOp, ty: Ty, value: u128) -> u128 {
    match (op, ty) {
        (UnaryOp::Negate, Ty::Int { bits, .. }) => truncate(value.wrapping_neg(), bits),
        (UnaryOp::Negate, Ty::Float(kind)) => value ^ sign_bit(kind),
        (UnaryOp::Complement, Ty::Int { bits, .. }) => truncate(!value, bits),
        (UnaryOp::Reinterpret, _) => value,
        (UnaryOp::Sqrt, Ty::Float(kind)) => with_nan_rule(kind, square_root(kind, value), &[value]),
        (UnaryOp::Round(rounding), Ty::Float(kind)) => {
            let rounded = with_float!(kind, F => F::from_bits(value).round_to_integral(mode(rounding)).value.to_bits());
            with_nan_rule(kind, rounded, &[value])
        }
        _ => unreachable!("{op:?} of {ty:?} is no scalar operation"),
    }
}

/// The types are the operands'; they differ only for a shift.
#[inline(always)]
pub(crate) fn binary(op: BinaryOp, left_ty: Ty, right_ty: Ty, left: u128, right: u128) -> Option<u128> {
    let (bits, signed) = match left_ty {
        Ty::Int { bits, signed } => (bits, signed),
        Ty::Float(kind) => return Some(float_binary(op, kind, left, right)),
        Ty::Pointer => unreachable!("{op:?} of pointers is no scalar operation"),
    };
    // Flipping the sign bits turns the signed order into the unsigned one.
    let order = || {
        let bias = u128::from(signed) << (bits - 1);
        (left ^ bias).cmp(&(right ^ bias))
    };
    let overflows = |exact: fn(i128, i128) -> Option<i128>| {
        let result = exact(sign_extend(left, bits), sign_extend(right, bits));
        result.is_none_or(|result| sign_extend(result as u128, bits) != result)
    };
    Some(match op {
        BinaryOp::Add => truncate(left.wrapping_add(right), bits),
        BinaryOp::Subtract => truncate(left.wrapping_sub(right), bits),
        BinaryOp::Multiply => truncate(left.wrapping_mul(right), bits),
        BinaryOp::Divide => divide(bits, signed, left, right)?.0,
        BinaryOp::Remainder => divide(bits, signed, left, right)?.1,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::ShiftLeft => truncate(left << shift_count(right_ty, right, bits)?, bits),
        BinaryOp::ShiftRight if signed => {
            truncate((sign_extend(left, bits) >> shift_count(right_ty, right, bits)?) as u128, bits)
        }
        BinaryOp::ShiftRight => left >> shift_count(right_ty, right, bits)?,
        BinaryOp::Equal => (left == right).into(),
        BinaryOp::NotEqual => (left != right).into(),
        BinaryOp::Less => order().is_lt().into(),
        BinaryOp::LessOrEqual => order().is_le().into(),
        BinaryOp::Greater => order().is_gt().into(),
        BinaryOp::GreaterOrEqual => order().is_ge().into(),
        BinaryOp::AddOverflows => overflows(i128::checked_add).into(),
        BinaryOp::SubtractOverflows => overflows(i128::checked_sub).into(),
        BinaryOp::MultiplyOverflows => overflows(i128::checked_mul).into(),
        _ => unreachable!("{op:?} is no scalar operation"),
    })
}

#[inline]
pub(crate) fn cast(from: Ty, to: Ty, value: u128) -> Option<u128> {
    match (from, to) {
        (Ty::Int { bits: from, signed }, Ty::Int { bits, .. }) => {
            Some(truncate(if signed { sign_extend(value, from) as u128 } else { value }, bits))
        }
        (Ty::Int { bits, signed }, Ty::Float(kind)) => Some(integer_to_float(bits, signed, kind, value)),
        (Ty::Float(kind), Ty::Int { bits, signed }) => float_to_integer(kind, bits, signed, value),
        (Ty::Float(from), Ty::Float(to)) => Some(float_to_float(from, to, value)),
        _ => unreachable!("converting {from:?} to {to:?} is no scalar operation"),
    }
}

/// Whether a comparison holds of operands in this order; `None` stands for unordered floats.
pub(crate) fn compares(op: BinaryOp, order: Option<Ordering>) -> bool {
    match op {
        BinaryOp::Equal => order.is_some_and(Ordering::is_eq),
        BinaryOp::NotEqual => order.is_none_or(Ordering::is_ne),
        BinaryOp::Less => order.is_some_and(Ordering::is_lt),
        BinaryOp::LessOrEqual => order.is_some_and(Ordering::is_le),
        BinaryOp::Greater => order.is_some_and(Ordering::is_gt),
        BinaryOp::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        _ => unreachable!("{op:?} is no comparison"),
    }
}

pub(crate) fn is_nan(kind: FloatKind, value: u128) -> bool {
    match kind {
        FloatKind::Single => single(value).is_nan(),
        FloatKind::Double => double(value).is_nan(),
        FloatKind::Extended => Extended::from_bits(value).is_nan(),
    }
}

/// The quotient and the remainder.
#[inline]
fn divide(bits: u8, signed: bool, left: u128, right: u128) -> Option<(u128, u128)> {
    if !signed {
        return Some((left.checked_div(right)?, left % right));
    }
    let (left, right) = (sign_extend(left, bits), sign_extend(right, bits));
    let quotient = left.checked_div(right).filter(|&quotient| sign_extend(quotient as u128, bits) == quotient)?;
    Some((truncate(quotient as u128, bits), truncate((left - quotient * right) as u128, bits)))
}

#[inline]
fn shift_count(ty: Ty, count: u128, width: u8) -> Option<u32> {
    let is_negative = matches!(ty, Ty::Int { bits, signed: true } if count >> (bits - 1) != 0);
    (!is_negative && count < u128::from(width)).then_some(count as u32)
}

fn float_binary(op: BinaryOp, kind: FloatKind, left: u128, right: u128) -> u128 {
    macro_rules! arithmetic {
        ($operator:tt) => {{
            let result = match kind {
                FloatKind::Single => (single(left) $operator single(right)).to_bits().into(),
                FloatKind::Double => (double(left) $operator double(right)).to_bits().into(),
                FloatKind::Extended => (Extended::from_bits(left) $operator Extended::from_bits(right)).value.to_bits(),
            };
            with_nan_rule(kind, result, &[left, right])
        }};
    }
    let order = || match kind {
        FloatKind::Single => single(left).partial_cmp(&single(right)),
        FloatKind::Double => double(left).partial_cmp(&double(right)),
        FloatKind::Extended => Extended::from_bits(left).partial_cmp(&Extended::from_bits(right)),
    };
    match op {
        BinaryOp::Add => arithmetic!(+),
        BinaryOp::Subtract => arithmetic!(-),
        BinaryOp::Multiply => arithmetic!(*),
        BinaryOp::Divide => arithmetic!(/),
        _ => compares(op, order()).into(),
    }
}

/// Replaces a NaN result by the one that SSE gives, whatever the host does.
fn with_nan_rule(kind: FloatKind, result: u128, operands: &[u128]) -> u128 {
    if !is_nan(kind, result) {
        return result;
    }
    let quiet_nan = with_float!(kind, F => F::NAN.to_bits());
    quiet_nan | operands.iter().copied().find(|&operand| is_nan(kind, operand)).unwrap_or(sign_bit(kind))
}

fn square_root(kind: FloatKind, value: u128) -> u128 {
    match kind {
        FloatKind::Single => single(value).sqrt().to_bits().into(),
        FloatKind::Double => double(value).sqrt().to_bits().into(),
        FloatKind::Extended => extended_square_root(Extended::from_bits(value)).to_bits(),
    }
}

fn extended_square_root(value: Extended) -> Extended {
    if value.is_negative() && !value.is_zero() {
        return Extended::NAN;
    }
    if !value.is_finite_non_zero() {
        return value;
    }
    // Scaled by an even power of two into [2^126, 2^128), its integer root has exactly 64 bits.
    let half_scale = 63 - value.ilogb().div_euclid(2);
    let scaled = value.scalbn(2 * half_scale).to_u128(128).value;
    let root = scaled.isqrt();
    let rounded = root + u128::from(scaled - root * root > root);
    Extended::from_u128(rounded).value.scalbn(-half_scale)
}

fn integer_to_float(bits: u8, signed: bool, kind: FloatKind, value: u128) -> u128 {
    let is_negative = signed && sign_extend(value, bits) < 0;
    let magnitude = if is_negative { sign_extend(value, bits).unsigned_abs() } else { value };
    let converted = match kind {
        FloatKind::Single => (magnitude as f32).to_bits().into(),
        FloatKind::Double => (magnitude as f64).to_bits().into(),
        FloatKind::Extended => Extended::from_u128(magnitude).value.to_bits(),
    };
    if is_negative { converted | sign_bit(kind) } else { converted }
}

fn float_to_integer(kind: FloatKind, bits: u8, signed: bool, value: u128) -> Option<u128> {
    let is_negative = value & sign_bit(kind) != 0;
    let magnitude = with_float!(kind, F => F::from_bits(value).abs().to_u128(128));
    let largest = match (signed, is_negative) {
        (false, false) => truncate(u128::MAX, bits),
        (false, true) => 0,
        (true, _) => (1 << (bits - 1)) - u128::from(!is_negative),
    };
    let fits = !magnitude.status.contains(Status::INVALID_OP) && magnitude.value <= largest;
    fits.then(|| truncate(if is_negative { magnitude.value.wrapping_neg() } else { magnitude.value }, bits))
}

fn float_to_float(from: FloatKind, to: FloatKind, value: u128) -> u128 {
    if from == to {
        return value;
    }
    if is_nan(from, value) {
        let fraction_bits = |kind| with_float!(kind, F => F::PRECISION - 1);
        let payload = value << (128 - fraction_bits(from)) >> (128 - fraction_bits(to));
        let sign = if value & sign_bit(from) == 0 { 0 } else { sign_bit(to) };
        return sign | with_float!(to, F => F::NAN.to_bits()) | payload;
    }
    match (from, to) {
        (FloatKind::Single, FloatKind::Double) => f64::from(single(value)).to_bits().into(),
        (FloatKind::Double, FloatKind::Single) => (double(value) as f32).to_bits().into(),
        _ => {
            let exact: Quad = with_float!(from, F => F::from_bits(value).convert(&mut false).value);
            with_float!(to, F => FloatConvert::<F>::convert(exact, &mut false).value.to_bits())
        }
    }
}

fn mode(rounding: Rounding) -> Round {
    match rounding {
        Rounding::NearestEven => Round::NearestTiesToEven,
        Rounding::NearestAway => Round::NearestTiesToAway,
        Rounding::Up => Round::TowardPositive,
        Rounding::Down => Round::TowardNegative,
        Rounding::TowardZero => Round::TowardZero,
    }
}

fn sign_bit(kind: FloatKind) -> u128 {
    1 << (kind.bits() - 1)
}

fn single(bits: u128) -> f32 {
    f32::from_bits(bits as u32)
}

fn double(bits: u128) -> f64 {
    f64::from_bits(bits as u64)
}

pub(crate) fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const I8: Ty = Ty::Int { bits: 8, signed: true };
    const U8: Ty = Ty::Int { bits: 8, signed: false };
    const SINGLE: Ty = Ty::Float(FloatKind::Single);
    const DOUBLE: Ty = Ty::Float(FloatKind::Double);
    const EXTENDED: Ty = Ty::Float(FloatKind::Extended);

    fn bits(value: f64) -> u128 {
        value.to_bits().into()
    }

    #[test]
    fn signed_bytes_agree_with_rust() {
        for (left, right) in itertools::iproduct!(i8::MIN..=i8::MAX, i8::MIN..=i8::MAX) {
            let run = |op| binary(op, I8, I8, (left as u8).into(), (right as u8).into()).map(|bits| bits as i8);
            assert_eq!(run(BinaryOp::Multiply), Some(left.wrapping_mul(right)));
            assert_eq!(run(BinaryOp::Divide), left.checked_div(right));
            assert_eq!(run(BinaryOp::Remainder), left.checked_rem(right));
            assert_eq!(run(BinaryOp::ShiftRight), left.checked_shr(right as u32));
            assert_eq!(run(BinaryOp::ShiftLeft), left.checked_shl(right as u32));
            assert_eq!(run(BinaryOp::Less), Some((left < right).into()));
            assert_eq!(run(BinaryOp::SubtractOverflows), Some(left.checked_sub(right).is_none().into()));
            assert_eq!(run(BinaryOp::MultiplyOverflows), Some(left.checked_mul(right).is_none().into()));
        }
    }

    #[test]
    fn floats_convert_to_integers_only_in_range() {
        let convert = |to, value| cast(DOUBLE, to, bits(value));
        assert_eq!([convert(I8, -128.9), convert(I8, 127.9), convert(U8, -0.9)], [Some(128), Some(127), Some(0)]);
        for value in [-129.0, 128.0, f64::NAN, f64::INFINITY, 1e300] {
            assert_eq!(convert(I8, value), None);
        }
        assert_eq!([convert(U8, -1.0), convert(U8, 256.0)], [None, None]);
    }

    #[test]
    fn nans_follow_sse() {
        let signalling = 0x7f80_0001;
        assert_eq!(binary(BinaryOp::Divide, SINGLE, SINGLE, 0, 0), Some(0xffc0_0000));
        assert_eq!(binary(BinaryOp::Subtract, SINGLE, SINGLE, 0, signalling), Some(0x7fc0_0001));
        assert_eq!(binary(BinaryOp::NotEqual, SINGLE, SINGLE, signalling, signalling), Some(1));
        assert_eq!(cast(SINGLE, DOUBLE, signalling), Some(0x7ff8_0000_2000_0000));
        assert_eq!(binary(BinaryOp::Divide, EXTENDED, EXTENDED, 0, 0), Some(0xffff_c000_0000_0000_0000));
    }

    #[test]
    fn extended_square_roots_round_to_nearest() {
        let root = |value| unary(UnaryOp::Sqrt, EXTENDED, cast(DOUBLE, EXTENDED, bits(value)).unwrap());
        assert_eq!(root(2.0), 0x3fff_b504_f333_f9de_6484);
        assert_eq!(root(3.0), 0x3fff_ddb3_d742_c265_539e);
        assert_eq!(cast(EXTENDED, DOUBLE, root(0.0625)), Some(bits(0.25)));
    }
}
