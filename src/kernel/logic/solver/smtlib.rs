//! Formulas as SMT-LIB 2, in the standard theories of bit-vectors, arrays and floats.
//!
//! A term of one bit is a `Bool`. What our solver knows of addresses by its lemmas is written out as axioms.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::float;
use crate::kernel::logic::{FloatOp, Kind, Operator, Symbol, Term, ones};
use crate::kernel::program::Rounding;

#[derive(Default)]
struct Script {
    text: String,
    written: FxHashSet<Term>,
    /// Those of the conversions that have been written.
    axioms: Vec<Term>,
    has_arrays: bool,
    has_floats: bool,
}

/// A script that is `unsat` exactly if the formula has no model, and its logic.
pub(crate) fn script(title: &str, formula: Term) -> (String, &'static str) {
    let mut script = Script::default();
    script.assert(formula);
    while let Some(axiom) = script.axioms.pop() {
        script.text += "; An address leads back to its object.\n";
        script.assert(axiom);
    }
    let logic =
        ["QF_BV", "QF_ABV", "QF_BVFP", "QF_ABVFP"][usize::from(script.has_arrays) + 2 * usize::from(script.has_floats)];
    let title = title.replace(char::is_control, " ");
    (format!("; {title}\n(set-logic {logic})\n(set-info :status unsat)\n{}(check-sat)\n", script.text), logic)
}

impl Script {
    fn assert(&mut self, formula: Term) {
        self.define(formula);
        writeln!(self.text, "(assert {})", name(formula)).expect("a string takes any text");
    }

    /// Defines the term after all that it needs. It keeps its own stack, since terms can be very deep.
    fn define(&mut self, root: Term) {
        let mut pending = vec![(root, false)];
        while let Some((term, is_ready)) = pending.pop() {
            if is_ready {
                self.write(term);
            } else if term.value().is_none() && !term.is_map() && self.written.insert(term) {
                pending.push((term, true));
                let operands =
                    spelt_out(term).map_or_else(|| term.kind().operands(), |other| [other].into_iter().collect());
                pending.extend(operands.into_iter().map(|operand| (operand, false)));
            }
        }
    }

    fn write(&mut self, term: Term) {
        let (own, width) = (name(term), term.width());
        let sort = if width == 1 { "Bool".into() } else { format!("(_ BitVec {width})") };
        let binary = |operator: &str, a, b| format!("({operator} {} {})", vector(a), vector(b));
        let from_vector = |text: String| if width == 1 { format!("(= {text} #b1)") } else { text };
        let value = match term.kind() {
            _ if let Some(other) = spelt_out(term) => name(other),
            Kind::Symbol(_) => return self.text += &format!("(declare-const {own} {sort})\n"),
            Kind::Not(a) if width == 1 => format!("(not {})", name(a)),
            Kind::And(a, b) if width == 1 => format!("(and {} {})", name(a), name(b)),
            Kind::Xor(a, b) if width == 1 => format!("(xor {} {})", name(a), name(b)),
            Kind::Not(a) => format!("(bvnot {})", name(a)),
            Kind::And(a, b) => binary("bvand", a, b),
            Kind::Xor(a, b) => binary("bvxor", a, b),
            Kind::Add(a, b) => from_vector(binary("bvadd", a, b)),
            Kind::Mul(a, b) => from_vector(binary("bvmul", a, b)),
            Kind::Binary(operator, a, b) => from_vector(binary(operator_name(operator), a, b)),
            Kind::Eq(a, b) => format!("(= {} {})", name(a), name(b)),
            Kind::Less { signed, left, right } => binary(if signed { "bvslt" } else { "bvult" }, left, right),
            Kind::Ite(condition, a, b) => format!("(ite {} {} {})", name(condition), name(a), name(b)),
            Kind::Concat(high, low) => binary("concat", high, low),
            Kind::Extract(a, lowest) => {
                from_vector(format!("((_ extract {} {lowest}) {})", lowest + (width - 1), vector(a)))
            }
            Kind::SignExtend(a) => format!("((_ sign_extend {}) {})", width - a.width(), vector(a)),
            Kind::Float(op, a, b) => self.float(term, op, a, b),
            Kind::Select(map, index) => {
                if self.written.insert(map) {
                    self.text += &format!(
                        "(declare-const {} (Array (_ BitVec {}) (_ BitVec {width})))\n",
                        name(map),
                        index.width()
                    );
                }
                self.has_arrays = true;
                from_vector(format!("(select {} {})", name(map), vector(index)))
            }
            kind => unreachable!("{kind:?} is a constant or a map"),
        };
        self.text += &format!("(define-fun {own} () {sort} {value})\n");
        if let (Kind::Address(..), Some((address, object, is_shared))) = (term.kind(), term.conversion()) {
            let address = address.definition().unwrap_or(address);
            let found = address.any_pointer_at().0;
            self.axioms.push(if is_shared {
                address.is_zero().implies(object.is_zero())
            } else {
                found.equals(object)
            });
        }
    }

    /// The theory has one NaN and no bits, so a result's bits are a constant of their own, and NaNs follow SSE's rules.
    fn float(&mut self, term: Term, op: FloatOp, a: Term, b: Term) -> String {
        self.has_floats = true;
        let [x, y] = [a, b].map(|operand| format!("((_ to_fp {}) {})", format(operand.width()), name(operand)));
        let width = term.width();
        let fits = |bits: u8, signed: bool| {
            let past = format!(
                "((_ to_fp_unsigned {}) RNE (bvshl (_ bv1 130) (_ bv{} 130)))",
                format(a.width()),
                bits - u8::from(signed)
            );
            let least = if signed { format!("(fp.neg {past})") } else { format!("(_ +zero {})", format(a.width())) };
            format!("(and (fp.leq {least} (fp.roundToIntegral RTZ {x})) (fp.lt {x} {past}))")
        };
        let result = match op {
            FloatOp::Equal => return format!("(fp.eq {x} {y})"),
            FloatOp::Less => return format!("(fp.lt {x} {y})"),
            FloatOp::LessOrEqual => return format!("(fp.leq {x} {y})"),
            FloatOp::FitsInteger { bits, signed } => return fits(bits, signed),
            FloatOp::ToInteger { signed } => {
                let integer = format!(
                    "(ite {} ((_ fp.to_{}bv {width}) RTZ {x}) (_ bv0 {width}))",
                    fits(width, signed),
                    if signed { 's' } else { 'u' }
                );
                return if width == 1 { format!("(= {integer} #b1)") } else { integer };
            }
            FloatOp::Add => format!("(fp.add RNE {x} {y})"),
            FloatOp::Subtract => format!("(fp.sub RNE {x} {y})"),
            FloatOp::Multiply => format!("(fp.mul RNE {x} {y})"),
            FloatOp::Divide => format!("(fp.div RNE {x} {y})"),
            FloatOp::Sqrt => format!("(fp.sqrt RNE {x})"),
            FloatOp::Round(rounding) => format!("(fp.roundToIntegral {} {x})", rounding_name(rounding)),
            FloatOp::Convert => format!("((_ to_fp {}) RNE {x})", format(width)),
            FloatOp::FromInteger { signed } => {
                format!("((_ to_fp{} {}) RNE {})", if signed { "" } else { "_unsigned" }, format(width), vector(a))
            }
        };
        let bits = format!("{}_bits", name(term));
        self.text += &format!(
            "(declare-const {bits} (_ BitVec {width}))\n(assert (= ((_ to_fp {}) {bits}) {result}))\n",
            format(width)
        );
        let quiet_nan = if width == 32 { 0x7fc0_0000 } else { 0x7ff8_u128 << 48 };
        let quieted = |payload: String| format!("(bvor {payload} (_ bv{quiet_nan} {width}))");
        let own =
            format!("(ite (fp.isNaN {result}) (_ bv{} {width}) {bits})", quiet_nan | !ones(width - 1) & ones(width));
        let part = |high: u8, low: u8| format!("((_ extract {high} {low}) {})", name(a));
        let payload = match (op, a.width(), width) {
            (FloatOp::FromInteger { .. }, ..) => return bits,
            (_, 32, 64) => format!("(concat {} (concat (_ bv0 11) (concat {} (_ bv0 29))))", part(31, 31), part(22, 0)),
            (_, 64, 32) => format!("(concat {} (concat (_ bv0 8) {}))", part(63, 63), part(51, 29)),
            _ => {
                return format!(
                    "(ite (fp.isNaN {x}) {} (ite (fp.isNaN {y}) {} {own}))",
                    quieted(name(a)),
                    quieted(name(b))
                );
            }
        };
        format!("(ite (fp.isNaN {x}) {} {own})", quieted(payload))
    }
}

/// The same value in operations that the theories have. They lack conversions of addresses, and the x87's format.
fn spelt_out(term: Term) -> Option<Term> {
    match term.kind() {
        Kind::Float(op @ FloatOp::FromInteger { .. }, a, b) => {
            (term.width() == 80).then(|| float::expand(op, a, b, 80))
        }
        Kind::Float(op, a, b) if a.width() == 80 || (op == FloatOp::Convert && term.width() == 80) => {
            Some(float::expand(op, a, b, term.width()))
        }
        _ => term.definition(),
    }
}

fn name(term: Term) -> String {
    let width = term.width();
    match (term.value(), term.as_symbol()) {
        (Some(value), _) if width == 1 => (value == 1).to_string(),
        (Some(value), _) => format!("(_ bv{value} {width})"),
        (_, Some(Symbol::State(_))) => format!("state{}", term.number()),
        (_, Some(Symbol::Input { .. })) => format!("input{}", term.number()),
        (_, Some(Symbol::Rigid(_))) => format!("rigid{}", term.number()),
        _ => format!("t{}", term.number()),
    }
}

fn vector(term: Term) -> String {
    if term.width() == 1 { format!("(ite {} #b1 #b0)", name(term)) } else { name(term) }
}

/// The widths of a float's exponent and significand.
fn format(width: u8) -> &'static str {
    if width == 32 { "8 24" } else { "11 53" }
}

fn operator_name(operator: Operator) -> &'static str {
    match operator {
        Operator::Divide { signed: true } => "bvsdiv",
        Operator::Divide { signed: false } => "bvudiv",
        Operator::Remainder { signed: true } => "bvsrem",
        Operator::Remainder { signed: false } => "bvurem",
        Operator::ShiftLeft => "bvshl",
        Operator::ShiftRight { signed: true } => "bvashr",
        Operator::ShiftRight { signed: false } => "bvlshr",
    }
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
