//! Float operations in the theory of floats.
//!
//! For us a float is its bits, while the theory has numbers and a single NaN. So an operation is defined on numbers, and
//! its result gets bits only where the formula looks at them. The bits of a NaN follow the rules of SSE.

use smallvec::{SmallVec, smallvec};

use super::{Node, Script, extract, from_vector, name, vector};
use crate::kernel::logic::{FloatOp, Kind, Term, ones};
use crate::kernel::program::Rounding;

#[derive(Clone, Copy)]
struct Format {
    width: u8,
    exponent_bits: u8,
    fraction_bits: u8,
}

/// What [`Script::define_float`] names.
pub(super) fn operands_of_number(term: Term) -> SmallVec<[Node; 5]> {
    match term.kind() {
        Kind::Float(FloatOp::FromInteger { .. }, a, _) => smallvec![Node::Bits(a)],
        Kind::Float(op, a, b) if gives_float(op) => smallvec![Node::Float(a), Node::Float(b)],
        Kind::Ite(condition, a, b) => smallvec![Node::Bits(condition), Node::Float(a), Node::Float(b)],
        _ => smallvec![Node::Bits(term)],
    }
}

/// What [`Script::float_operation`] names.
pub(super) fn operands_of_bits(term: Term, op: FloatOp, a: Term, b: Term) -> SmallVec<[Node; 5]> {
    if gives_float(op) {
        smallvec![Node::Float(term), Node::Bits(a), Node::Bits(b)]
    } else {
        smallvec![Node::Float(a), Node::Float(b)]
    }
}

impl Script {
    /// Defines the number that the term's bits stand for.
    pub(super) fn define_float(&mut self, term: Term) {
        let format = Format::of(term);
        let value = match term.kind() {
            Kind::Float(op, a, b) if gives_float(op) => arithmetic(op, a, b, format),
            Kind::Ite(condition, a, b) => format!("(ite {} {} {})", name(condition), number(a), number(b)),
            _ => format.unpack(&name(term)),
        };
        self.has_floats = true;
        self.define(&number(term), &format.indexed("FloatingPoint"), &value);
    }

    /// The bits of an operation's result.
    pub(super) fn float_operation(&mut self, term: Term, op: FloatOp, a: Term, b: Term) -> String {
        let (x, y, width) = (number(a), number(b), term.width());
        match op {
            FloatOp::Equal => format!("(fp.eq {x} {y})"),
            FloatOp::Less => format!("(fp.lt {x} {y})"),
            FloatOp::LessOrEqual => format!("(fp.leq {x} {y})"),
            FloatOp::FitsInteger { bits, signed } => fits_integer(a, bits, signed),
            FloatOp::ToInteger { signed } => {
                let (fits, conversion) = (fits_integer(a, width, signed), if signed { "to_sbv" } else { "to_ubv" });
                from_vector(format!("(ite {fits} ((_ fp.{conversion} {width}) RTZ {x}) (_ bv0 {width}))"), width)
            }
            FloatOp::FromInteger { .. } => self.pack(term),
            FloatOp::Convert => {
                let nan = Format::of(term).converted_nan(a);
                format!("(ite (fp.isNaN {x}) {nan} {})", self.pack(term))
            }
            _ => {
                // A NaN operand is passed on, made quiet. Any other NaN result is negative and has no payload.
                let format = Format::of(term);
                let [first, second] = [a, b].map(|operand| format.quieted(&name(operand)));
                let invalid = format.quieted(&format!("(_ bv{} {width})", 1_u128 << (width - 1)));
                let own = format!("(ite (fp.isNaN {}) {invalid} {})", number(term), self.pack(term));
                format!("(ite (fp.isNaN {x}) {first} (ite (fp.isNaN {y}) {second} {own}))")
            }
        }
    }

    /// The bits of a result that is no NaN. The theory converts only from bits, so they are a new constant. Every number
    /// has some bits, so the assertion about that constant rules out no model.
    fn pack(&mut self, term: Term) -> String {
        let (format, fields) = (Format::of(term), format!("{}_fields", name(term)));
        let Format { exponent_bits, fraction_bits, .. } = format;
        self.declare(&fields, &format!("(_ BitVec {})", 1 + exponent_bits + fraction_bits));
        self.commands += &format!("(assert (= ({} {fields}) {}))\n", format.indexed("to_fp"), number(term));
        if !format.stores_leading_bit() {
            return fields;
        }
        let (high, low) = (extract(&fields, fraction_bits, 1 + exponent_bits), extract(&fields, 0, fraction_bits));
        let exponent = extract(&fields, fraction_bits, exponent_bits);
        format!("(concat {high} (concat (ite (= {exponent} (_ bv0 {exponent_bits})) #b0 #b1) {low}))")
    }
}

impl Format {
    fn of(term: Term) -> Self {
        let (exponent_bits, fraction_bits) = match term.width() {
            32 => (8, 23),
            64 => (11, 52),
            _ => (15, 63),
        };
        Self { width: term.width(), exponent_bits, fraction_bits }
    }

    /// The x87 stores the bit before the point, which the theory's formats leave out.
    fn stores_leading_bit(self) -> bool {
        self.width == 80
    }

    /// A sort or a function of the theory, at this format.
    fn indexed(self, symbol: &str) -> String {
        format!("(_ {symbol} {} {})", self.exponent_bits, self.fraction_bits + 1)
    }

    /// The number that bits stand for. On the x87, a leading zero with an exponent other than 0 makes a NaN, and a leading
    /// one with the exponent 0 counts as having the exponent 1.
    fn unpack(self, bits: &str) -> String {
        if !self.stores_leading_bit() {
            return format!("({} {bits})", self.indexed("to_fp"));
        }
        let [sign, exponent, leading, fraction] =
            [(79, 1), (64, 15), (63, 1), (0, 63)].map(|(lowest, width)| extract(bits, lowest, width));
        let subnormal = format!("(fp {sign} ((_ zero_extend 14) {leading}) {fraction})");
        let normal = format!("(ite (= {leading} #b1) (fp {sign} {exponent} {fraction}) {})", self.indexed("NaN"));
        format!("(ite (= {exponent} (_ bv0 15)) {subnormal} {normal})")
    }

    /// Sets all bits from the exponent's highest to the fraction's highest.
    fn quieted(self, bits: &str) -> String {
        let quiet_nan = ones(self.width - 1) & !ones(self.fraction_bits - 1);
        format!("(bvor {bits} (_ bv{quiet_nan} {}))", self.width)
    }

    /// A NaN of another format keeps its sign and the highest bits of its fraction.
    fn converted_nan(self, nan: Term) -> String {
        let (from, bits) = (Self::of(nan), name(nan));
        let kept = from.fraction_bits.min(self.fraction_bits);
        let mut fraction = extract(&bits, from.fraction_bits - kept, kept);
        if kept < self.fraction_bits {
            fraction = format!("(concat {fraction} (_ bv0 {}))", self.fraction_bits - kept);
        }
        let (sign, between) = (extract(&bits, from.width - 1, 1), self.width - 1 - self.fraction_bits);
        self.quieted(&format!("(concat {sign} ((_ zero_extend {between}) {fraction}))"))
    }
}

fn gives_float(op: FloatOp) -> bool {
    use FloatOp::{Equal, FitsInteger, Less, LessOrEqual, ToInteger};
    !matches!(op, Equal | Less | LessOrEqual | FitsInteger { .. } | ToInteger { .. })
}

fn number(term: Term) -> String {
    format!("float{}", term.number())
}

/// For an operation that [`gives_float`].
fn arithmetic(op: FloatOp, a: Term, b: Term, result: Format) -> String {
    let (x, y) = (number(a), number(b));
    match op {
        FloatOp::Add => format!("(fp.add RNE {x} {y})"),
        FloatOp::Subtract => format!("(fp.sub RNE {x} {y})"),
        FloatOp::Multiply => format!("(fp.mul RNE {x} {y})"),
        FloatOp::Divide => format!("(fp.div RNE {x} {y})"),
        FloatOp::Sqrt => format!("(fp.sqrt RNE {x})"),
        FloatOp::Round(rounding) => format!("(fp.roundToIntegral {} {x})", rounding_name(rounding)),
        FloatOp::Convert => format!("({} RNE {x})", result.indexed("to_fp")),
        FloatOp::FromInteger { signed } => {
            format!("({} RNE {})", result.indexed(if signed { "to_fp" } else { "to_fp_unsigned" }), vector(a))
        }
        _ => unreachable!("{op:?} gives no float"),
    }
}

/// Whether the integer type holds the float's integral part.
fn fits_integer(float: Term, bits: u8, signed: bool) -> String {
    let (Format { exponent_bits, fraction_bits, .. }, x) = (Format::of(float), number(float));
    // The least power of two that is too large. For 128 bits and a `float` this is the exponent of infinity, as it should be.
    let exponent = ones(exponent_bits - 1) + u128::from(bits - u8::from(signed));
    let power = |sign: u8, exponent| format!("(fp #b{sign} (_ bv{exponent} {exponent_bits}) (_ bv0 {fraction_bits}))");
    let least = power(1, if signed { exponent } else { 0 });
    format!("(and (fp.leq {least} (fp.roundToIntegral RTZ {x})) (fp.lt {x} {}))", power(0, exponent))
}

fn rounding_name(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::NearestEven => "RNE",
        Rounding::NearestAway => "RNA",
        Rounding::Up => "RTP",
        Rounding::Down => "RTN",
        Rounding::TowardZero => "RTZ",
    }
}
