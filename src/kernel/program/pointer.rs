//! The operators of [`Expr`](super::Expr) on pointers, as far as they do not depend on where the objects lie.
//!
//! The upper half of a pointer's bits names its object, and is 0 if it has none. The lower half is its offset, or else
//! its plain address.

use super::BinaryOp;
use super::scalar::{compares, sign_extend, truncate};

/// Moves a pointer by `index * scale` bytes, wrapping.
#[inline]
pub(crate) fn advance(pointer: u128, index: u128, scale: u64, pointer_bits: u8) -> u128 {
    let offset = (pointer as u64).wrapping_add((index as u64).wrapping_mul(scale));
    pointer >> 64 << 64 | u128::from(offset & (u64::MAX >> (64 - pointer_bits)))
}

/// Compares or subtracts, with pointers into different objects unequal. `None` if that takes the objects' addresses.
#[inline]
pub(crate) fn relate(op: BinaryOp, left: u128, right: u128, pointer_bits: u8) -> Option<u128> {
    let position =
        |pointer: u128| if pointer >> 64 == 0 { pointer as i128 } else { sign_extend(pointer, pointer_bits) };
    let is_same_object = left >> 64 == right >> 64;
    match op {
        BinaryOp::Equal => Some((left == right).into()),
        BinaryOp::NotEqual => Some((left != right).into()),
        BinaryOp::SameObject => Some(is_same_object.into()),
        _ if !is_same_object => None,
        BinaryOp::Distance => Some(truncate((position(left) - position(right)) as u128, pointer_bits)),
        _ => Some(compares(op, Some(position(left).cmp(&position(right)))).into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_are_signed_and_plain_addresses_are_not() {
        let (start, other) = (1 << 64, 2 << 64);
        let before = advance(start, u32::MAX.into(), 4, 32);
        assert_eq!(before, start | 0xffff_fffc);
        assert_eq!(relate(BinaryOp::Less, before, start, 32), Some(1));
        assert_eq!(relate(BinaryOp::Distance, start, before, 32), Some(4));
        assert_eq!(relate(BinaryOp::Less, 0xffff_fffc, 0, 32), Some(0));
        assert_eq!(relate(BinaryOp::Less, start, other, 32), None);
        assert_eq!(relate(BinaryOp::Equal, start, other, 32), Some(0));
    }
}
