//! IEEE 754 operations spelt out in bit-vector terms.

use crate::kernel::logic::{FloatOp, Operator, Term, ones};
use crate::kernel::program::Rounding;

/// Holds any sum or difference of two exponents, with its sign.
const EXPONENT_BITS: u8 = 18;

#[derive(Clone, Copy)]
struct Format {
    width: u8,
    precision: u8,
    exponent_bits: u8,
}

/// A finite number is `significand * 2^(exponent - bias)`, with the point after the significand's top bit.
#[derive(Clone, Copy)]
struct Number {
    sign: Term,
    exponent: Term,
    significand: Term,
}

#[derive(Clone, Copy)]
struct Operand {
    bits: Term,
    number: Number,
    is_nan: Term,
    is_infinite: Term,
    is_zero: Term,
}

pub(super) fn expand(op: FloatOp, left: Term, right: Term, width: u8) -> Term {
    if let FloatOp::FromInteger { signed } = op {
        return Format::of(width).round_integer(left, signed);
    }
    let format = Format::of(left.width());
    let (a, b) = (format.unpack(left), format.unpack(right));
    let (is_ordered, are_zeros) = (!a.is_nan & !b.is_nan, a.is_zero & b.is_zero);
    let result = match op {
        FloatOp::Add => format.add(a, b),
        FloatOp::Subtract => format.add(a, Operand { number: Number { sign: !b.number.sign, ..b.number }, ..b }),
        FloatOp::Multiply => format.multiply(a, b),
        FloatOp::Divide => format.divide(a, b),
        FloatOp::Sqrt => format.square_root(a),
        FloatOp::Round(rounding) => format.round_to_integral(a, rounding),
        FloatOp::Equal => return is_ordered & (are_zeros | a.rank().equals(b.rank())),
        FloatOp::Less => return is_ordered & !are_zeros & a.rank().less(b.rank(), false),
        FloatOp::LessOrEqual => return is_ordered & (are_zeros | a.rank().at_most(b.rank(), false)),
        FloatOp::Convert => return format.convert(a, Format::of(width)),
        FloatOp::FitsInteger { bits, signed } => return format.truncate(a, bits, signed).0,
        FloatOp::ToInteger { signed } => {
            let (fits, integer) = format.truncate(a, width, signed);
            return fits.ite(integer, Term::zero(width));
        }
        FloatOp::FromInteger { .. } => unreachable!("its operand is no float"),
    };
    a.is_nan.ite(a.bits | format.nan(false), b.is_nan.ite(b.bits | format.nan(false), result))
}

fn exponent(value: i32) -> Term {
    Term::constant(value as u128, EXPONENT_BITS)
}

fn top(term: Term, bits: u8) -> Term {
    term.extract(term.width() - bits, bits)
}

fn padded(term: Term, width: u8) -> Term {
    if term.width() >= width { term } else { term.concat(Term::zero(width - term.width())) }
}

/// Shifts right, and sets the lowest bit if a one is lost.
fn sticky_shift(term: Term, count: Term) -> Term {
    let count = count.resize(term.width(), false);
    let lost = term & !term.with_value(u128::MAX).binary(Operator::ShiftLeft, count);
    term.binary(Operator::ShiftRight { signed: false }, count) | (!lost.is_zero()).zero_extend(term.width())
}

impl Operand {
    fn magnitude(self) -> Term {
        self.number.exponent.concat(self.number.significand)
    }

    /// Orders as the numbers do, but for the two zeros.
    fn rank(self) -> Term {
        (!self.number.sign).concat(self.number.sign.ite(!self.magnitude(), self.magnitude()))
    }
}

impl Number {
    /// Moves the highest one to the top.
    fn normalised(self) -> Self {
        let (mut significand, width) = (self.significand, self.significand.width());
        let mut count = Term::zero(1);
        for stage in (0..=(width - 1).ilog2()).rev() {
            let moves = top(significand, 1 << stage).is_zero();
            significand = moves.ite(padded(significand.extract(0, width - (1 << stage)), width), significand);
            count = count.concat(moves);
        }
        Self { significand, exponent: self.exponent - count.zero_extend(EXPONENT_BITS), ..self }
    }
}

impl Format {
    fn of(width: u8) -> Self {
        let (precision, exponent_bits) = match width {
            32 => (24, 8),
            64 => (53, 11),
            _ => (64, 15),
        };
        Self { width, precision, exponent_bits }
    }

    fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The x87 stores the bit before the point.
    fn stores_leading_bit(self) -> bool {
        self.width == 80
    }

    fn unpack(self, bits: Term) -> Operand {
        let field = bits.extract(self.width - 1 - self.exponent_bits, self.exponent_bits);
        let (fraction, is_subnormal) = (bits.extract(0, self.precision - 1), field.is_zero());
        let leading = if self.stores_leading_bit() { bits.extract(self.precision - 1, 1) } else { !is_subnormal };
        let is_special = (!field).is_zero();
        let biased = (field | is_subnormal.zero_extend(self.exponent_bits)).zero_extend(EXPONENT_BITS);
        Operand {
            bits,
            number: Number { sign: top(bits, 1), exponent: biased, significand: leading.concat(fraction) },
            is_nan: (is_special & !fraction.is_zero()) | (!is_subnormal & !leading),
            is_infinite: is_special & leading & fraction.is_zero(),
            is_zero: is_subnormal & !leading & fraction.is_zero(),
        }
    }

    /// `magnitude` is the exponent's field and then the fraction.
    fn pack(self, sign: Term, magnitude: Term) -> Term {
        if !self.stores_leading_bit() {
            return sign.concat(magnitude);
        }
        let field = top(magnitude, self.exponent_bits);
        sign.concat(field).concat(!field.is_zero()).concat(magnitude.extract(0, self.precision - 1))
    }

    fn special(self, sign: Term, fraction: Term) -> Term {
        self.pack(sign, Term::constant(u128::MAX, self.exponent_bits).concat(fraction))
    }

    fn infinity(self, sign: Term) -> Term {
        self.special(sign, Term::zero(self.precision - 1))
    }

    fn nan(self, is_negative: bool) -> Term {
        self.special(Term::boolean(is_negative), padded(Term::boolean(true), self.precision - 1))
    }

    fn zero(self, sign: Term) -> Term {
        padded(sign, self.width)
    }

    /// To nearest, ties to even.
    fn round(self, number: Number) -> Term {
        let is_zero = number.significand.is_zero();
        let Number { sign, exponent: biased, significand } = number.normalised();
        let significand = padded(significand, self.precision + 2);
        let rest = significand.width() - self.precision - 1;
        let short = top(significand, self.precision + 1).concat(!significand.extract(0, rest).is_zero());
        let is_subnormal = biased.less(exponent(1), true);
        let short = is_subnormal.ite(sticky_shift(short, exponent(1) - biased), short);
        let goes_up = short.extract(1, 1) & (short.extract(0, 1) | short.extract(2, 1));
        let field = is_subnormal.ite(exponent(0), biased).extract(0, self.exponent_bits);
        // A carry out of the fraction raises the exponent, up to infinity.
        let magnitude = field.concat(short.extract(2, self.precision - 1));
        let rounded = self.pack(sign, magnitude + goes_up.zero_extend(magnitude.width()));
        is_zero.ite(self.zero(sign), exponent(2 * self.bias()).less(biased, true).ite(self.infinity(sign), rounded))
    }

    fn round_integer(self, integer: Term, signed: bool) -> Term {
        let integer = integer.resize(integer.width().max(2), signed);
        let sign = Term::boolean(signed) & top(integer, 1);
        self.round_magnitude(sign, sign.ite(-integer, integer))
    }

    fn round_magnitude(self, sign: Term, significand: Term) -> Term {
        self.round(Number { sign, exponent: exponent(self.bias() + i32::from(significand.width()) - 1), significand })
    }

    fn add(self, a: Operand, b: Operand) -> Term {
        let (x, y, swaps) = (a.number, b.number, a.magnitude().less(b.magnitude(), false));
        let sorted = |x: Term, y: Term| (swaps.ite(y, x), swaps.ite(x, y));
        let widened = |number: Number| padded(Term::zero(1).concat(number.significand), self.precision + 4);
        let ((large, small), (high, low)) = (sorted(widened(x), widened(y)), sorted(x.exponent, y.exponent));
        let (small, subtracts) = (sticky_shift(small, high - low), x.sign ^ y.sign);
        let significand = large + subtracts.ite(-small, small);
        let sign = significand.is_zero().ite(x.sign & y.sign, swaps.ite(y.sign, x.sign));
        let finite = self.round(Number { sign, exponent: high + exponent(1), significand });
        let infinite =
            (a.is_infinite & b.is_infinite & subtracts).ite(self.nan(true), self.infinity(swaps.ite(y.sign, x.sign)));
        (a.is_infinite | b.is_infinite).ite(infinite, finite)
    }

    fn multiply(self, a: Operand, b: Operand) -> Term {
        let (x, y, width) = (a.number, b.number, 2 * self.precision);
        let (sign, significand) =
            (x.sign ^ y.sign, x.significand.zero_extend(width) * y.significand.zero_extend(width));
        let finite =
            self.round(Number { sign, exponent: x.exponent + y.exponent + exponent(1 - self.bias()), significand });
        (a.is_infinite | b.is_infinite).ite((a.is_zero | b.is_zero).ite(self.nan(true), self.infinity(sign)), finite)
    }

    fn divide(self, a: Operand, b: Operand) -> Term {
        let (x, y, width) = (a.number.normalised(), b.number.normalised(), self.precision + 1);
        let (mut remainder, divisor) = (x.significand.zero_extend(width), y.significand.zero_extend(width));
        let mut quotient = Term::zero(1);
        for _ in 0..self.precision + 2 {
            let fits = divisor.at_most(remainder, false);
            remainder = padded(fits.ite(remainder - divisor, remainder).extract(0, self.precision), width);
            quotient = quotient.concat(fits);
        }
        let (sign, significand) = (x.sign ^ y.sign, quotient.concat(!remainder.is_zero()));
        let finite =
            self.round(Number { sign, exponent: x.exponent - y.exponent + exponent(self.bias() + 1), significand });
        let is_invalid = (a.is_infinite & b.is_infinite) | (a.is_zero & b.is_zero);
        let valid = (a.is_infinite | b.is_zero).ite(self.infinity(sign), b.is_infinite.ite(self.zero(sign), finite));
        is_invalid.ite(self.nan(true), valid)
    }

    /// Digit by digit, taking down two bits of the radicand for each.
    fn square_root(self, a: Operand) -> Term {
        let (x, width) = (a.number.normalised(), self.precision + 5);
        let power = x.exponent - exponent(self.bias());
        let radicand =
            power.extract(0, 1).ite(x.significand.concat(Term::zero(1)), Term::zero(1).concat(x.significand));
        let (mut radicand, mut remainder, mut root) = (radicand, Term::zero(width), Term::zero(1));
        for _ in 0..=self.precision {
            remainder = remainder.extract(0, width - 2).concat(top(radicand, 2));
            radicand = padded(radicand.extract(0, radicand.width() - 2), radicand.width());
            let trial = root.concat(Term::constant(1, 2)).zero_extend(width);
            let fits = trial.at_most(remainder, false);
            (remainder, root) = (fits.ite(remainder - trial, remainder), root.concat(fits));
        }
        let half = power.binary(Operator::ShiftRight { signed: true }, exponent(1));
        let significand = root.concat(!remainder.is_zero());
        let finite = self.round(Number { sign: x.sign, exponent: half + exponent(self.bias() + 1), significand });
        a.is_zero.ite(a.bits, x.sign.ite(self.nan(true), a.is_infinite.ite(a.bits, finite)))
    }

    fn round_to_integral(self, a: Operand, rounding: Rounding) -> Term {
        let Number { sign, exponent: biased, significand } = a.number;
        let fraction_bits = exponent(self.bias() + i32::from(self.precision) - 1) - biased;
        let shifted = sticky_shift(padded(significand, self.precision + 2), fraction_bits);
        let (is_odd, half, rest) = (shifted.extract(2, 1), shifted.extract(1, 1), shifted.extract(0, 1));
        let grows = match rounding {
            Rounding::NearestEven => half & (rest | is_odd),
            Rounding::NearestAway => half,
            Rounding::Up => !sign & (half | rest),
            Rounding::Down => sign & (half | rest),
            Rounding::TowardZero => Term::boolean(false),
        };
        let integer = top(shifted, self.precision) + grows.zero_extend(self.precision);
        fraction_bits.less(exponent(1), true).ite(a.bits, self.round_magnitude(sign, integer))
    }

    fn convert(self, a: Operand, to: Self) -> Term {
        let sign = a.number.sign;
        let payload = top(padded(a.bits.extract(0, self.precision - 1), to.precision - 1), to.precision - 1);
        let finite = to.round(Number { exponent: a.number.exponent + exponent(to.bias() - self.bias()), ..a.number });
        a.is_nan.ite(to.special(sign, payload) | to.nan(false), a.is_infinite.ite(to.infinity(sign), finite))
    }

    /// Whether the integer type holds the number's integral part, and that part.
    fn truncate(self, a: Operand, bits: u8, signed: bool) -> (Term, Term) {
        let Number { sign, exponent: biased, significand } = a.number;
        let width = bits.max(self.precision);
        let count = exponent(self.bias() + i32::from(width) - 1) - biased;
        let size =
            padded(significand, width).binary(Operator::ShiftRight { signed: false }, count.resize(width, false));
        let (below, above) = if signed { (1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, ones(bits)) };
        let is_small = size.at_most(sign.ite(size.with_value(below), size.with_value(above)), false);
        let size = size.extract(0, bits);
        (!a.is_nan & !a.is_infinite & !count.is_negative() & is_small, sign.ite(-size, size))
    }
}
