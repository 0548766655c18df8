//! What an operation can give when its operands lie in intervals. Rounding is monotone, so the ends bound the rest.

mod bisection;

pub(super) use self::bisection::Bisection;
use crate::kernel::logic::{FloatOp, Kind, Range};
use crate::kernel::program::scalar::sign_extend;

#[derive(Clone, Copy, Debug)]
pub(super) enum Interval {
    Bits(Range),
    /// The floats between two values, zeros of either sign included, and no NaN.
    Floats(f64, f64),
}

/// An interval and its width.
pub(super) type Operand = (Interval, u8);

impl Interval {
    pub fn any(width: u8) -> Self {
        Self::Bits(Range::full(width))
    }

    pub fn exactly(value: u128, width: u8) -> Self {
        Self::Bits(Range::exactly(sign_extend(value, width)))
    }

    pub fn point(self, width: u8) -> Option<u128> {
        let Range { low, high } = bits((self, width));
        (low == high).then_some(low as u128 & crate::kernel::logic::ones(width))
    }

    pub fn of(kind: Kind<Operand>, width: u8) -> Self {
        let sign = Some(1 << (width - 1));
        let known = match kind {
            Kind::Eq(a, b) => (bits(a).high < bits(b).low || bits(b).high < bits(a).low).then(|| truth(false)),
            Kind::Less { signed, left, right } => less(bits(left), bits(right), signed).map(truth),
            Kind::Float(op, a, b) => float(op, a, b, width),
            Kind::Ite(_, a, b) if matches!((a.0, b.0), (Self::Floats(..), _) | (_, Self::Floats(..))) => {
                floats(a).zip(floats(b)).map(|(a, b)| Self::Floats(a.0.min(b.0), a.1.max(b.1)))
            }
            Kind::Xor((Self::Floats(low, high), _), mask) if mask.0.point(width) == sign => {
                Some(Self::Floats(-high, -low))
            }
            Kind::Extract((Self::Floats(low, high), whole), 0) if width == whole - 1 => {
                let (least, greatest) = (low.max(-high).max(0.0).abs(), low.abs().max(high.abs()));
                wrapped(Range { low: encode(least, whole), high: encode(greatest, whole) }, width)
            }
            Kind::Concat(high, low) if low.1 < 127 => {
                let (scale, rest) = (1 << low.1, bits(low));
                let rest = if rest.high < 0 { Range { low: rest.low + scale, high: rest.high + scale } } else { rest };
                let rest = if rest.low < 0 { Range { low: 0, high: scale - 1 } } else { rest };
                bits(high).times(Range::exactly(scale)).and_then(|range| range.plus(rest)).map(Self::Bits)
            }
            _ => Range::unwrapped(kind.map(|operand| (bits(operand), operand.1)), width)
                .and_then(|range| wrapped(range, width)),
        };
        known.unwrap_or(Self::any(width))
    }
}

fn truth(holds: bool) -> Interval {
    Interval::exactly(holds.into(), 1)
}

/// `None` unless all the values wrap alike.
fn wrapped(range: Range, width: u8) -> Option<Interval> {
    let (low, high) = (sign_extend(range.low as u128, width), sign_extend(range.high as u128, width));
    (high.checked_sub(low)? == range.high.checked_sub(range.low)?).then_some(Interval::Bits(Range { low, high }))
}

fn less(a: Range, b: Range, signed: bool) -> Option<bool> {
    let ends = |range: Range| match (range.low as u128, range.high as u128) {
        (low, high) if signed => (low ^ 1 << 127, high ^ 1 << 127),
        (low, high) if low > high => (0, u128::MAX),
        ends => ends,
    };
    let (a, b) = (ends(a), ends(b));
    (a.1 < b.0 || a.0 >= b.1).then_some(a.1 < b.0)
}

fn encode(value: f64, width: u8) -> i128 {
    if width == 32 { ((value as f32).to_bits() as i32).into() } else { (value.to_bits() as i64).into() }
}

fn bits((interval, width): Operand) -> Range {
    match interval {
        Interval::Bits(range) => range,
        Interval::Floats(low, high) if low > 0.0 => Range { low: encode(low, width), high: encode(high, width) },
        Interval::Floats(low, high) if high < 0.0 => Range { low: encode(high, width), high: encode(low, width) },
        Interval::Floats(..) => Range::full(width),
    }
}

/// `None` if the value may be a NaN, or has a format that the host lacks.
fn floats((interval, width): Operand) -> Option<(f64, f64)> {
    let decode =
        |bits: i128| if width == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) };
    let (low, high) = match interval {
        _ if width > 64 => return None,
        Interval::Floats(low, high) => (low, high),
        Interval::Bits(range) if range.low >= 0 => (decode(range.low), decode(range.high)),
        Interval::Bits(range) if range.high < 0 => (decode(range.high), decode(range.low)),
        Interval::Bits(_) => return None,
    };
    (low <= high).then_some((low, high))
}

/// A double has over twice the digits of a single, so rounding one's result again is as good as rounding once.
fn float(op: FloatOp, left: Operand, right: Operand, width: u8) -> Option<Interval> {
    let round = |value: f64| if width == 32 { (value as f32).into() } else { value };
    let between = |low: f64, high: f64| (low <= high && width <= 64).then(|| Interval::Floats(round(low), round(high)));
    if let FloatOp::FromInteger { signed } = op {
        let range = Some(bits(left)).filter(|range| (signed || range.low >= 0) && range.signed_bits() <= 53)?;
        return between(range.low as f64, range.high as f64);
    }
    let Some((a, b)) = floats(left).zip(floats(right)) else {
        return fails_anyway(op, left, right).then(|| truth(false));
    };
    let corners = |operation: fn(f64, f64) -> f64| {
        let results = [operation(a.0, b.0), operation(a.0, b.1), operation(a.1, b.0), operation(a.1, b.1)];
        let is_finite = [a.0, a.1, b.0, b.1].iter().all(|end| end.is_finite());
        between(results.into_iter().reduce(f64::min)?, results.into_iter().reduce(f64::max)?).filter(|_| is_finite)
    };
    let truncated = |bits: u8, signed: bool| {
        let (range, limits) = (Range { low: a.0 as i128, high: a.1 as i128 }, Range::full(bits.min(100)));
        range.is_within(Range { low: if signed { limits.low } else { 0 }, ..limits }).then_some(Interval::Bits(range))
    };
    match op {
        FloatOp::Add => corners(|a, b| a + b),
        FloatOp::Subtract => corners(|a, b| a - b),
        FloatOp::Multiply => corners(|a, b| a * b),
        FloatOp::Divide if b.0 > 0.0 || b.1 < 0.0 => corners(|a, b| a / b),
        FloatOp::Sqrt => between(a.0.sqrt(), a.1.sqrt()),
        FloatOp::Convert => between(a.0, a.1),
        FloatOp::Round(_) => between(a.0.floor(), a.1.ceil()),
        FloatOp::Less => (a.1 < b.0 || a.0 >= b.1).then(|| truth(a.1 < b.0)),
        FloatOp::LessOrEqual => (a.1 <= b.0 || a.0 > b.1).then(|| truth(a.1 <= b.0)),
        FloatOp::Equal if a.1 < b.0 || b.1 < a.0 => Some(truth(false)),
        FloatOp::Equal => (a.0 == b.1 && a.1 == b.0).then(|| truth(true)),
        FloatOp::ToInteger { signed } => truncated(width, signed),
        FloatOp::FitsInteger { bits, signed } => truncated(bits, signed).map(|_| truth(true)),
        FloatOp::Divide | FloatOp::FromInteger { .. } => None,
    }
}

/// No comparison holds of a NaN, so one that fails for all the numbers among its operands always fails.
fn fails_anyway(op: FloatOp, left: Operand, right: Operand) -> bool {
    let numbers = |(interval, width): Operand| match interval {
        Interval::Bits(range) if range.low >= 0 || range.high < 0 => {
            let infinity = encode(if range.low >= 0 { f64::INFINITY } else { f64::NEG_INFINITY }, width);
            (range.low <= infinity)
                .then_some((Interval::Bits(Range { high: range.high.min(infinity), ..range }), width))
        }
        Interval::Bits(_) => Some((Interval::Floats(f64::NEG_INFINITY, f64::INFINITY), width)),
        floats => Some((floats, width)),
    };
    matches!(op, FloatOp::Less | FloatOp::LessOrEqual | FloatOp::Equal)
        && left.1 <= 64
        && numbers(left)
            .zip(numbers(right))
            .is_none_or(|(a, b)| float(op, a, b, 1).and_then(|it| it.point(1)) == Some(0))
}
