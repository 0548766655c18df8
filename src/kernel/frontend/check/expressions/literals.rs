//! The types and values of constants and string literals.

use lang_c::ast::{self, FloatFormat, IntegerBase, IntegerSize};

use crate::kernel::frontend::check::declarations::declarators::interchange_float;
use crate::kernel::frontend::check::{Checked, Checker};
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::syntax::literal::{self, Encoding};
use crate::kernel::frontend::tree::{Duration, Expr};
use crate::kernel::frontend::types::{Integer, Length, Rank, Type, TypeKind};
use crate::kernel::frontend::{Fault, constant};
use crate::kernel::program::FloatKind;
use crate::kernel::program::scalar;
use crate::task::Processor;

impl Checker {
    pub fn constant(&mut self, constant: &ast::Constant, at: Extent) -> Checked<Expr> {
        match constant {
            ast::Constant::Integer(integer) if integer.suffix.imaginary => {
                self.imaginary(self.integer_literal(integer, at))
            }
            ast::Constant::Integer(integer) => Ok(self.integer_literal(integer, at)),
            ast::Constant::Float(float) => {
                self.unit.has_interchange_floats |= matches!(float.suffix.format, FloatFormat::TS18661Format(_));
                let value = float_literal(float, &self.long_double(), at)?;
                if float.suffix.imaginary { self.imaginary(value) } else { Ok(value) }
            }
            ast::Constant::Character(text) => self.character(text, at),
        }
    }

    fn integer_literal(&self, literal: &ast::Integer, at: Extent) -> Expr {
        let radix = match literal.base {
            IntegerBase::Binary => 2,
            IntegerBase::Octal => 8,
            IntegerBase::Decimal => 10,
            IntegerBase::Hexadecimal => 16,
        };
        // gcc keeps the low 64 bits of a longer one.
        let digits = literal.number.chars().filter_map(|digit| digit.to_digit(radix));
        let value = digits.fold(0u64, |value, digit| value.wrapping_mul(radix.into()).wrapping_add(digit.into()));
        let least = match literal.suffix.size {
            IntegerSize::Int => Rank::Int,
            IntegerSize::Long => Rank::Long,
            IntegerSize::LongLong => Rank::LongLong,
        };
        let widest = if self.types().is_lp64() { Rank::Int128 } else { Rank::LongLong };
        let ranks = [Rank::Int, Rank::Long, Rank::LongLong, widest].into_iter().filter(|&rank| rank >= least);
        let ty = itertools::iproduct!(ranks, [true, false])
            .filter(|&(_, signed)| if literal.suffix.unsigned { !signed } else { signed || radix != 10 })
            .map(|(rank, signed)| self.types().integer(rank, signed))
            .find(|integer| integer.holds(value.into()));
        Expr::constant(value.into(), ty.unwrap_or(self.types().integer(Rank::LongLong, true)), at)
    }

    fn element_type(&self, encoding: Encoding) -> Integer {
        match encoding {
            Encoding::Narrow => self.types().char(),
            Encoding::Utf16 => self.types().integer(Rank::Short, false),
            Encoding::Utf32 => self.types().integer(Rank::Int, false),
            Encoding::Wide if self.types().machine.processor != Processor::X86 => {
                self.types().integer(Rank::Int, self.types().machine.processor == Processor::RiscV)
            }
            Encoding::Wide => self.types().integer(if self.types().is_lp64() { Rank::Int } else { Rank::Long }, true),
        }
    }

    fn character(&self, text: &String, at: Extent) -> Checked<Expr> {
        let (encoding, units) = literal::decode(std::slice::from_ref(text));
        let element = self.element_type(encoding);
        let (value, ty) = match (encoding, &units[..]) {
            (_, []) => return Err(Fault::new("an empty character constant", at)),
            (Encoding::Narrow, &[unit]) => (scalar::number((unit & 0xff).into(), element.ty()) as u128, Integer::INT),
            (Encoding::Narrow, _) => {
                (units.iter().fold(0, |value, &unit| value << 8 | u128::from(unit as u8)), Integer::INT)
            }
            (_, &[.., last]) => (last.into(), element),
        };
        Ok(Expr::constant(value & constant::mask(ty.bits), ty, at))
    }

    pub fn string(&mut self, parts: &[String], at: Extent) -> Expr {
        let (encoding, units) = literal::decode(parts);
        let element = self.element_type(encoding);
        let bytes = units.iter().flat_map(|unit| unit.to_le_bytes().into_iter().take(usize::from(element.bits / 8)));
        self.text_object(bytes.collect(), element, at)
    }

    pub(super) fn text_object(&mut self, bytes: Vec<u8>, element: Integer, at: Extent) -> Expr {
        let width = u64::from(element.bits / 8);
        let ty = Type::from(element).array(Length::Fixed(bytes.len() as u64 / width + 1));
        let key = (bytes, width);
        let object = self.texts.get(&key).copied().unwrap_or_else(|| {
            let shown = key.0[..key.0.len().min(24)].escape_ascii();
            let name = format!("\"{shown}{}\"", if key.0.len() > 24 { "..." } else { "" });
            self.add_object(name, ty.clone(), Duration::Text(key.0.clone()))
        });
        self.texts.insert(key, object);
        Expr { ty, ..self.object_place(object, at) }
    }
}

fn float_literal(float: &ast::Float, long_double: &Type, at: Extent) -> Checked<Expr> {
    let kind = match &float.suffix.format {
        FloatFormat::Float => FloatKind::Single,
        FloatFormat::Double => FloatKind::Double,
        FloatFormat::LongDouble if let TypeKind::Float(kind) = long_double.kind => kind,
        FloatFormat::LongDouble => return Err(Fault::gap("a 128-bit float", at)),
        FloatFormat::TS18661Format(format) => match interchange_float(format).kind {
            TypeKind::Float(kind) => kind,
            _ => return Err(Fault::gap("a constant of an unusual floating type", at)),
        },
    };
    let prefix = if float.base == ast::FloatBase::Hexadecimal { "0x" } else { "" };
    let bits = constant::parse_float(&format!("{prefix}{}", float.number), kind);
    Ok(Expr::constant(bits.ok_or_else(|| Fault::new("a malformed floating constant", at))?, TypeKind::Float(kind), at))
}
