//! The GNU attributes that change what a program does.

use lang_c::ast::{Attribute, Expression, Extension};
use lang_c::span::Node;

use super::{Checked, Checker};
use crate::cfa::FloatKind;
use crate::frontend::Fault;
use crate::frontend::syntax::{Extent, literal, marker};
use crate::frontend::types::{Type, TypeKind};

const DEFAULT_PRIORITY: i128 = 65_535;
const LARGEST_ALIGNMENT: u64 = 1 << 28;

#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub aligned: Option<u64>,
    pub is_packed: bool,
    /// The `#pragma pack` in force.
    pub pack: Option<u64>,
    pub is_transparent: bool,
    pub never_returns: bool,
    pub is_weak: bool,
    pub alias: Option<String>,
    pub cleanup: Option<Node<Expression>>,
    pub constructor: Option<i128>,
    pub destructor: Option<i128>,
    pub unsupported: Option<String>,
    mode: Option<String>,
    vector_size: Option<u64>,
}

impl Checker {
    pub(super) fn read_attributes(&mut self, extensions: &[Node<Extension>], into: &mut Attributes) -> Checked<()> {
        for extension in extensions {
            match &extension.node {
                Extension::Attribute(attribute) => self.read_attribute(attribute, self.at(extension.span), into)?,
                Extension::AsmLabel(name) => into.alias = Some(literal::text(&name.node)),
                Extension::AvailabilityAttribute(_) => {}
            }
        }
        Ok(())
    }

    fn read_attribute(&mut self, attribute: &Attribute, at: Extent, into: &mut Attributes) -> Checked<()> {
        let argument = attribute.arguments.first();
        let mut number = |default| argument.map_or(Ok(default), |argument| self.integer_constant(argument));
        let mut align = |alignment: i128| match u64::try_from(alignment) {
            Ok(0) => Ok(()),
            Ok(bytes @ ..=LARGEST_ALIGNMENT) if bytes.is_power_of_two() => {
                into.aligned = into.aligned.max(Some(bytes));
                Ok(())
            }
            _ => Err(Fault::new("an alignment that is not a power of two", at)),
        };
        match (attribute.name.node.as_str(), argument.map(|argument| &argument.node)) {
            (marker::PACK, _) => into.pack = Some(number(1)?.clamp(1, 16) as u64),
            (marker::ALIGNAS, Some(Expression::SizeOfVal(operand))) => align(self.integer_constant(&operand.node.0)?)?,
            (marker::ALIGNAS, Some(Expression::SizeOfTy(name))) => {
                let ty = self.type_name(&name.node.0)?;
                align(self.types().alignment(&ty).into())?;
            }
            (name, given) => match (name.trim_matches('_'), given) {
                ("aligned", _) => align(number(16)?)?,
                ("packed", _) => into.is_packed = true,
                ("transparent_union", _) => into.is_transparent = true,
                ("noreturn", _) => into.never_returns = true,
                ("weak", _) | ("weakref", None) => into.is_weak = true,
                ("alias" | "weakref", Some(Expression::StringLiteral(name))) => {
                    into.alias = Some(literal::text(&name.node))
                }
                ("cleanup", _) => into.cleanup = argument.cloned(),
                ("constructor", _) => into.constructor = Some(number(DEFAULT_PRIORITY)?),
                ("destructor", _) => into.destructor = Some(number(DEFAULT_PRIORITY)?),
                ("mode", Some(Expression::Identifier(mode))) => {
                    into.mode = Some(mode.node.name.trim_matches('_').into())
                }
                ("vector_size", _) => into.vector_size = Some(number(16)?.clamp(1, 1 << 16) as u64),
                (name, _) => into.unsupported = Some(format!("the attribute `{name}`")),
            },
        }
        Ok(())
    }

    /// The type as `mode` and `vector_size` change it.
    pub(super) fn with_attributes(&self, ty: Type, attributes: &Attributes, at: Extent) -> Checked<Type> {
        if let Some(size) = attributes.vector_size.map(|size| size as u32) {
            return Ok(
                TypeKind::Opaque { name: "a vector type", size, alignment: size.next_power_of_two().min(16) }.into()
            );
        }
        let Some(mode) = &attributes.mode else { return Ok(ty) };
        let integer =
            |bits| TypeKind::Integer(self.types().integer_of_width(bits, ty.integer().is_some_and(|own| own.signed)));
        let kind = match (mode.as_str(), &ty.kind) {
            ("QI" | "byte", TypeKind::Integer(_)) => integer(8),
            ("HI", TypeKind::Integer(_)) => integer(16),
            ("SI", TypeKind::Integer(_)) => integer(32),
            ("DI", TypeKind::Integer(_)) => integer(64),
            ("TI", TypeKind::Integer(_)) => integer(128),
            ("word" | "pointer" | "unwind_word", TypeKind::Integer(_)) => integer(self.types().machine.pointer_bits()),
            ("SF", TypeKind::Float(_)) => TypeKind::Float(FloatKind::Single),
            ("DF", TypeKind::Float(_)) => TypeKind::Float(FloatKind::Double),
            ("XF", TypeKind::Float(_)) => TypeKind::Float(FloatKind::Extended),
            ("TF", _) => TypeKind::Opaque { name: "a 128-bit float", size: 16, alignment: 16 },
            ("TC", _) => TypeKind::Opaque { name: "a complex number", size: 32, alignment: 16 },
            _ => return Err(Fault::new(format!("the machine mode `{mode}`"), at)),
        };
        Ok(Type { kind, ..ty })
    }
}
