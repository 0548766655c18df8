//! The operators on ranges of integers. A float or a 128-bit integer is a constant or any value.

use super::Value;
use crate::kernel::logic::Range;
use crate::kernel::program::{BinaryOp, Ty, scalar};

pub(super) const EITHER: Value = Value::Number(Range { low: 0, high: 1 });

pub(super) fn truth(holds: Option<bool>) -> Value {
    holds.map_or(EITHER, |holds| Value::exactly(holds.into()))
}

/// The numbers with the same lowest bits that lie within the type's bounds.
pub(super) fn wrapped(range: Range, bits: u8, signed: bool) -> Range {
    let all = Range::of_type(bits, signed);
    let low = scalar::number(scalar::truncate(range.low as u128, bits), Ty::Int { bits, signed });
    let high = range.high.checked_sub(range.low).and_then(|width| low.checked_add(width));
    high.map(|high| Range { low, high }).filter(|own| own.is_within(all)).unwrap_or(all)
}

/// Both operands are of the type.
pub(super) fn binary(op: BinaryOp, ty: Ty, left: Range, right: Range) -> Value {
    let negated = Range { low: -right.high, high: -right.low };
    let overflows = |exact: Option<Range>| {
        let Ty::Int { bits, .. } = ty else { return EITHER };
        truth(exact.is_some_and(|exact| exact.is_within(Range::full(bits))).then_some(false))
    };
    let are_natural = left.low >= 0 && right.low >= 0;
    let range = match op {
        _ if op.is_comparison() => return truth(compare(op, left, right)),
        BinaryOp::AddOverflows if ty.is_signed() => return overflows(left.plus(right)),
        BinaryOp::SubtractOverflows if ty.is_signed() => return overflows(left.plus(negated)),
        BinaryOp::MultiplyOverflows if ty.is_signed() => return overflows(left.times(right)),
        BinaryOp::Add => left.plus(right),
        BinaryOp::Subtract => left.plus(negated),
        BinaryOp::Multiply => left.times(right),
        BinaryOp::Divide if are_natural && right.low > 0 => {
            Some(Range { low: left.low / right.high, high: left.high / right.low })
        }
        BinaryOp::Remainder if right.low > 0 => {
            Some(Range { low: if left.low < 0 { 1 - right.high } else { 0 }, high: right.high - 1 })
        }
        BinaryOp::And => {
            [left, right].iter().filter(|own| own.low >= 0).map(|own| own.high).min().map(|high| Range { low: 0, high })
        }
        BinaryOp::Or | BinaryOp::Xor if are_natural => {
            let high = ((left.high.max(right.high) as u128 + 1).next_power_of_two() - 1) as i128;
            Some(Range { low: if op == BinaryOp::Or { left.low.max(right.low) } else { 0 }, high })
        }
        _ => None,
    };
    range.map_or(Value::Any, Value::Number)
}

pub(super) fn compare(op: BinaryOp, left: Range, right: Range) -> Option<bool> {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let orders = [
        (Less, left.low < right.high),
        (Equal, left.low <= right.high && right.low <= left.high),
        (Greater, left.high > right.low),
    ];
    let mut results = orders.into_iter().filter(|own| own.1).map(|own| scalar::compares(op, Some(own.0)));
    let first = results.next()?;
    results.all(|other| other == first).then_some(first)
}

/// The parts of `own` on which the comparison with `other` may come out differently.
pub(super) fn pieces(op: BinaryOp, own: Range, other: Range) -> Vec<Range> {
    let starts = match op {
        BinaryOp::Less | BinaryOp::GreaterOrEqual => [other.low, other.high],
        BinaryOp::LessOrEqual | BinaryOp::Greater => [other.low + 1, other.high + 1],
        _ => [other.low, other.high + 1],
    };
    let (mut pieces, mut rest) = (Vec::new(), own);
    for start in starts {
        if rest.low < start && start <= rest.high {
            pieces.push(Range { high: start - 1, ..rest });
            rest.low = start;
        }
    }
    pieces.push(rest);
    pieces
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    #[test]
    fn each_result_lies_in_the_range() {
        use BinaryOp::*;
        let ops = [
            Add,
            Subtract,
            Multiply,
            Divide,
            Remainder,
            And,
            Or,
            Xor,
            Equal,
            Less,
            GreaterOrEqual,
            AddOverflows,
            SubtractOverflows,
        ];
        for (op, signed) in iproduct!(ops, [false, true]) {
            let (ty, Range { low, high }) = (Ty::Int { bits: 3, signed }, Range::of_type(3, signed));
            let ranges = || (low..=high).flat_map(|low| (low..=high).map(move |high| Range { low, high }));
            for (left, right) in iproduct!(ranges(), ranges()) {
                let Value::Number(range) = binary(op, ty, left, right) else { continue };
                let range = wrapped(range, 3, signed);
                for (a, b) in iproduct!(left.low..=left.high, right.low..=right.high) {
                    let exact =
                        scalar::binary(op, ty, ty, a as u128 & 7, b as u128 & 7).expect("no divisor is 0 or -1");
                    assert!(Range::exactly(scalar::number(exact, ty)).is_within(range), "{op:?} {left:?} {right:?}");
                }
            }
        }
    }
}
