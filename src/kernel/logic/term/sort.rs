//! Which operands fit an operation.
//!
//! Every new term is checked, in release builds too: a solver might give an ill-sorted term some meaning, and the
//! check of a proof would then rest on it.

use super::{FloatOp, Kind, OBJECT_BITS, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sort {
    /// For a map, that of its values.
    pub width: u8,
    pub is_map: bool,
}

impl Sort {
    /// That of an operation's result.
    pub fn of(kind: Kind<Self>, width: u8) -> Self {
        let is_map = match kind {
            Kind::MapSymbol(_) | Kind::Uniform(_) | Kind::Store(..) => true,
            Kind::Overlay { .. } | Kind::Shifted { .. } => true,
            Kind::Ite(_, branch, _) => branch.is_map,
            _ => false,
        };
        Self { width, is_map }
    }
}

impl Term {
    pub(super) fn sort(self) -> Sort {
        self.read(|&(_, width), facts| Sort { width, is_map: facts.is_map })
    }
}

/// Panics unless the operands have the sorts that the operation needs to give `width` bits.
#[track_caller]
pub(super) fn check(kind: Kind, width: u8) -> Sort {
    let kind = kind.map(Term::sort);
    assert!(fits(kind, width), "a term of {width} bits is made as {kind:?}");
    Sort::of(kind, width)
}

pub(super) fn fits(kind: Kind<Sort>, width: u8) -> bool {
    let bits = |sort: Sort| (!sort.is_map).then_some(sort.width);
    let is_result = |sort: Sort| bits(sort) == Some(width);
    let is_map = |sort: Sort| sort.is_map && sort.width == width;
    let are_alike = |a: Sort, b: Sort| bits(a).is_some() && bits(a) == bits(b);
    let is_index = |sort: Sort| bits(sort).is_some_and(|bits| bits > OBJECT_BITS);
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
                    FloatOp::FitsInteger { bits: 0 | 129.., .. } => false,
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
            is_map(base) && is_map(top) && is_index(start) && bits(size) == Some(start.width - OBJECT_BITS)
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
