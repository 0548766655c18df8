//! Which operands fit an operation.
//!
//! Every new term is checked, in release builds too: a solver might give an ill-sorted term some meaning, and the
//! check of a proof would then rest on it.

use super::{FloatOp, Kind, OBJECT_BITS, Term};

/// Panics unless the operands have the sorts that the operation needs to give `width` bits.
#[track_caller]
pub(super) fn check(kind: Kind, width: u8) {
    let sorts = || kind.map(|operand| format!("{}{}", if operand.is_map() { "map to " } else { "" }, operand.width()));
    assert!(fits(kind, width), "a term of {width} bits is made as {:?}", sorts());
}

fn fits(kind: Kind, width: u8) -> bool {
    let bits = |term: Term| (!term.is_map()).then(|| term.width());
    let is_result = |term: Term| bits(term) == Some(width);
    let is_map = |term: Term| term.is_map() && term.width() == width;
    let are_alike = |a: Term, b: Term| bits(a).is_some() && bits(a) == bits(b);
    let is_index = |term: Term| bits(term).is_some_and(|bits| bits > OBJECT_BITS);
    let is_float = |bits: Option<u8>| matches!(bits, Some(32 | 64 | 80));
    let operands_fit = match kind {
        Kind::Const(_) | Kind::Symbol(_) | Kind::MapSymbol(_) => true,
        Kind::Not(a) | Kind::Uniform(a) | Kind::OffsetAt(a) => is_result(a),
        Kind::And(a, b) | Kind::Xor(a, b) | Kind::Add(a, b) | Kind::Mul(a, b) | Kind::Binary(_, a, b) => {
            is_result(a) && is_result(b)
        }
        Kind::Eq(a, b) | Kind::Less { left: a, right: b, .. } => width == 1 && are_alike(a, b),
        Kind::Ite(condition, a, b) => {
            bits(condition) == Some(1) && ((is_result(a) && is_result(b)) || (is_map(a) && is_map(b)))
        }
        Kind::Concat(high, low) => bits(high).zip(bits(low)).and_then(|(a, b)| a.checked_add(b)) == Some(width),
        Kind::Extract(a, lowest) => bits(a).and_then(|all| all.checked_sub(lowest)).is_some_and(|rest| width <= rest),
        Kind::SignExtend(a) => bits(a).is_some_and(|narrow| narrow <= width),
        Kind::Float(op, a, b) => {
            are_alike(a, b)
                && match op {
                    FloatOp::Equal | FloatOp::Less | FloatOp::LessOrEqual | FloatOp::FitsInteger { .. } => {
                        is_float(bits(a)) && width == 1
                    }
                    FloatOp::Convert => is_float(bits(a)) && is_float(Some(width)),
                    FloatOp::FromInteger { .. } => is_float(Some(width)),
                    FloatOp::ToInteger { .. } => is_float(bits(a)),
                    _ => is_float(bits(a)) && is_result(a),
                }
        }
        Kind::Select(map, index) => is_map(map) && bits(index).is_some(),
        Kind::Store(map, index, value) => is_map(map) && bits(index).is_some() && is_result(value),
        Kind::Overlay { base, top, start, size } => {
            is_map(base) && is_map(top) && is_index(start) && bits(size) == Some(start.width() - OBJECT_BITS)
        }
        Kind::Shifted { map, from, to } => is_map(map) && is_index(from) && are_alike(from, to),
        Kind::Address(object, offset) => bits(object) == Some(OBJECT_BITS) && is_result(offset),
        Kind::ObjectAt(address) => bits(address).is_some() && width == OBJECT_BITS,
    };
    operands_fit && (1..=128).contains(&width)
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;

    use super::super::{Operator, Symbol};
    use super::*;

    fn vector(width: u8) -> Term {
        Term::symbol(Symbol::State(0), width)
    }

    fn map(width: u8) -> Term {
        Term::map_symbol(Symbol::State(1), width)
    }

    #[test]
    fn ill_sorted_terms_cannot_be_made_even_if_they_would_simplify() {
        let mistakes: [fn() -> Term; 11] = [
            || vector(8) + Term::zero(16),
            || vector(8).equals(vector(16)),
            || vector(8).less(Term::zero(16), false),
            || vector(8).binary(Operator::ShiftLeft, Term::zero(16)),
            || Term::boolean(true).ite(vector(8), vector(16)),
            || vector(1).ite(vector(8), map(8)),
            || Term::zero(8).extract(4, 8),
            || vector(16).sign_extend(8),
            || !map(8),
            || map(8).store(vector(96), vector(16)),
            || Term::float(FloatOp::Add, vector(32), vector(64), 32),
        ];
        for (index, mistake) in mistakes.into_iter().enumerate() {
            assert!(catch_unwind(mistake).is_err(), "mistake {index} went unnoticed");
        }
    }
}
