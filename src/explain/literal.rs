//! Values and types as C text that a compiler accepts.

use crate::kernel::exec::Value;
use crate::kernel::program::scalar::{is_nan, number};
use crate::kernel::program::{FloatKind, Ty, print};

/// A condition that holds when the expression has the value. Of a pointer to an object, it says that it is not null.
pub(crate) fn equation(expression: &str, value: Value) -> String {
    match value.ty {
        Ty::Float(kind) if is_nan(kind, value.bits) => format!("{expression} != {expression}"),
        Ty::Pointer if value.as_pointer().is_some_and(|pointer| pointer.object.is_some()) => {
            // CPAchecker reads a bare `p != 0` as `p == 0`.
            format!("({expression} != 0) == 1")
        }
        _ => format!("{expression} == {}", literal(value)),
    }
}

/// A constant expression with exactly this value, NaN's payload aside.
pub(crate) fn literal(value: Value) -> String {
    match value.ty {
        Ty::Int { bits, signed } => integer(number(value.bits, value.ty), bits, signed),
        Ty::Float(kind) => float(value.bits, kind),
        Ty::Pointer if value.bits == 0 => "0".to_owned(),
        Ty::Pointer => format!("(void *) {:#x}UL", value.bits as u64),
    }
}

fn integer(number: i128, bits: u8, signed: bool) -> String {
    match number {
        _ if bits > 64 => {
            let ty = if signed { "__int128" } else { "unsigned __int128" };
            format!("({ty}) ((unsigned __int128) {:#x}ULL << 64 | {:#x}ULL)", (number >> 64) as u64, number as u64)
        }
        // C has no literal for the least value: its negation does not fit.
        -0x8000_0000 => "(-2147483647 - 1)".to_owned(),
        -0x8000_0000_0000_0000 => "(-9223372036854775807LL - 1)".to_owned(),
        _ if i32::try_from(number).is_ok() => number.to_string(),
        _ => format!("{number}{}{}", if signed { "" } else { "U" }, if bits > 32 { "LL" } else { "" }),
    }
}

fn float(bits: u128, kind: FloatKind) -> String {
    let sign = if bits >> (kind.bits() - 1) == 1 { "-" } else { "" };
    let exponent = (bits >> 64) as i32 & 0x7fff;
    let is_finite = match kind {
        FloatKind::Single => f32::from_bits(bits as u32).is_finite(),
        FloatKind::Double => f64::from_bits(bits as u64).is_finite(),
        FloatKind::Extended => exponent != 0x7fff,
    };
    match kind {
        FloatKind::Extended if is_finite => format!("{sign}{:#x}p{}L", bits as u64, exponent.max(1) - 16383 - 63),
        _ if is_finite => print::constant(bits, Ty::Float(kind)),
        _ if is_nan(kind, bits) => format!("({sign}(0.0 / 0.0))"),
        _ => format!("({sign}1.0 / 0.0)"),
    }
}

/// A C type that is passed and returned as the program's own is.
pub(crate) fn type_name(ty: Ty) -> String {
    match ty {
        Ty::BOOL => "_Bool".to_owned(),
        Ty::Int { bits, signed } => {
            let name = match bits {
                ..=8 => "char",
                9..=16 => "short",
                17..=32 => "int",
                33..=64 => "long long",
                65.. => "__int128",
            };
            let sign = if !signed {
                "unsigned "
            } else if bits <= 8 {
                "signed "
            } else {
                ""
            };
            format!("{sign}{name}")
        }
        Ty::Float(FloatKind::Single) => "float".to_owned(),
        Ty::Float(FloatKind::Double) => "double".to_owned(),
        Ty::Float(FloatKind::Extended) => "long double".to_owned(),
        Ty::Pointer => "void *".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extreme_values_are_valid_c() {
        let int = |bits, signed, value| equation("x", Value { ty: Ty::Int { bits, signed }, bits: value });
        assert_eq!(int(32, true, 0x8000_0000), "x == (-2147483647 - 1)");
        assert_eq!(int(32, false, 0xffff_ffff), "x == 4294967295U");
        assert_eq!(int(8, true, 0xff), "x == -1");
        assert_eq!(int(64, true, 1 << 63), "x == (-9223372036854775807LL - 1)");
        assert_eq!(int(64, false, u64::MAX.into()), "x == 18446744073709551615ULL");
        let double = |x: f64| equation("x", Value { ty: Ty::Float(FloatKind::Double), bits: x.to_bits().into() });
        assert_eq!(double(f64::NAN), "x != x");
        assert_eq!(double(f64::NEG_INFINITY), "x == (-1.0 / 0.0)");
        assert_eq!(double(-0.0), "x == -0.0");
        assert_eq!(double(1e300), "x == 1e300");
        let one = Value { ty: Ty::Float(FloatKind::Extended), bits: 0x3fff_8000_0000_0000_0000 };
        assert_eq!(literal(one), "0x8000000000000000p-63L");
    }
}
