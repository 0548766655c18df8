//! The conversions that C makes, implicitly or by a cast.

use crate::kernel::frontend::check::{Checked, Checker};
use crate::kernel::frontend::layout::BitField;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{Duration, Expr, ExprKind, Initializer, Part, Use};
use crate::kernel::frontend::types::{Integer, Rank, Type, TypeKind};
use crate::kernel::frontend::{Fault, constant};
use crate::kernel::program::FloatKind;
use crate::kernel::program::scalar;

impl Checker {
    /// Reads an object, and turns an array or a function into a pointer.
    pub fn rvalue(&mut self, expr: Expr) -> Checked<Expr> {
        let at = expr.at;
        match &expr.ty.kind {
            TypeKind::Array(element, _) => {
                let ty = TypeKind::Pointer(element.clone()).into();
                self.address_as(expr, ty)
            }
            TypeKind::Function(_) => self.address(expr),
            TypeKind::Opaque { name, .. } => Err(Fault::gap(*name, at)),
            _ if !expr.is_place() => Ok(expr),
            _ if (self.unit.is_static || self.unit.needs_constant)
                && let Some(value) = self.constant_object(&expr) =>
            {
                Ok(Expr { at, ..value.clone() })
            }
            TypeKind::Void => Ok(converted(self.address(expr)?, &Type::void())),
            TypeKind::Record(_) if self.types().layout(&expr.ty).is_none() => {
                Err(Fault::new("a value of an incomplete type", at))
            }
            _ => {
                self.note_access(&expr, false);
                let (ty, bits) = (expr.ty.unqualified(), expr.bit_field());
                Ok(bit_field_value(Expr::new(ExprKind::Read(Box::new(expr)), ty, at), bits))
            }
        }
    }

    /// gcc lets a static's initialiser read a `const` scalar, and C23 lets a constant read a `constexpr` one.
    fn constant_object(&self, place: &Expr) -> Option<&Expr> {
        let ExprKind::Object(object) = place.kind else { return None };
        let Duration::Static { initializer: Some(initializer), .. } = &self.tree.objects[object].duration else {
            return None;
        };
        Some(&initializer.parts.first().filter(|_| place.ty.is_const && place.ty.scalar().is_some())?.value)
    }

    pub fn address(&mut self, place: Expr) -> Checked<Expr> {
        let ty = place.ty.clone().pointer();
        self.address_as(place, ty)
    }

    fn address_as(&mut self, place: Expr, ty: Type) -> Checked<Expr> {
        match place.kind {
            // A row of a matrix keeps its bounds when it decays.
            ExprKind::Deref(_)
                if place.ty.element().zip(ty.pointee()).is_some_and(|(own, wanted)| own.matches(wanted)) => {}
            ExprKind::Deref(pointer) => return Ok(converted(*pointer, &ty)),
            ExprKind::Routine(routine) => self.unit.uses.push(Use::RoutineAddress(routine)),
            _ if place.is_place() && place.bit_field().is_none() => {
                self.unit.uses.extend(place.root().map(Use::ObjectAddress))
            }
            _ => return Err(Fault::new("the address of something that has none", place.at)),
        }
        let at = place.at;
        Ok(Expr::new(ExprKind::Address(Box::new(place)), ty, at))
    }

    /// Converts a value as a cast does. Assignment allows less, but gcc only warns of the difference.
    pub fn convert(&mut self, value: Expr, ty: &Type) -> Checked<Expr> {
        match (&value.ty.kind, &ty.kind) {
            (_, TypeKind::Opaque { name, .. }) => return Err(Fault::gap(*name, value.at)),
            (_, TypeKind::Void) => {}
            (TypeKind::Pointer(from), TypeKind::Pointer(to)) => {
                if from.signature().is_some_and(|from| to.signature().is_none_or(|to| !from.is_like(to))) {
                    self.unit.uses.push(Use::FunctionCast);
                }
            }
            (TypeKind::Pointer(from), TypeKind::Integer(to)) => {
                if from.signature().is_some() && to.rank != Rank::Bool {
                    self.unit.uses.push(Use::FunctionCast);
                }
            }
            (TypeKind::Integer(_), TypeKind::Pointer(_)) => {}
            (TypeKind::Record(from), TypeKind::Record(to)) if from == to => {}
            _ if value.ty.is_arithmetic() && ty.is_arithmetic() => {}
            _ if self.has_lanes(&value) || self.types().lanes(ty).is_some() => return self.convert_lanes(value, ty),
            _ => return Err(Fault::new("a conversion between incompatible types", value.at)),
        }
        Ok(converted(value, ty))
    }

    /// A union that holds the value, for a cast or a transparent parameter.
    pub(super) fn wrap_in_union(&mut self, value: Expr, ty: &Type) -> Checked<Expr> {
        let fields = self.types().layout(ty).map(|layout| layout.fields.clone()).unwrap_or_default();
        let exact = fields.iter().find(|field| field.ty.matches(&value.ty));
        let at = value.at;
        let field = exact.or(fields.first()).ok_or_else(|| Fault::new("a cast to an empty union", at))?;
        let part = Part { offset: 0, bits: field.bits, value: self.convert(value, &field.ty)? };
        let object = self.hidden_object("(union)", ty.clone());
        self.rvalue(Expr::new(
            ExprKind::Literal(object, Initializer { parts: vec![part], zeroes: true }),
            ty.clone(),
            at,
        ))
    }

    /// The default promotions of an argument without a prototype.
    pub fn promote_argument(&self, value: Expr) -> Expr {
        match value.ty.kind {
            TypeKind::Integer(own) => {
                converted(value, &self.types().integer(own.promoted().rank, own.promoted().signed).into())
            }
            TypeKind::Float(FloatKind::Single) => converted(value, &TypeKind::Float(FloatKind::Double).into()),
            _ => value,
        }
    }

    /// The value of a constant integer expression.
    pub fn number(&self, value: &Expr) -> Option<i128> {
        Some(scalar::number(constant::evaluate(value, self.types().machine)?, value.ty.integer()?.ty()))
    }

    pub(super) fn is_null_constant(&self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Convert(inner) if value.ty.matches(&Type::void().pointer()) => self.number(inner) == Some(0),
            _ => self.number(value) == Some(0),
        }
    }
}

/// A conversion that is known to be allowed.
pub(crate) fn converted(value: Expr, ty: &Type) -> Expr {
    let at = value.at;
    if value.ty.matches(ty) { value } else { Expr::new(ExprKind::Convert(Box::new(value)), ty.unqualified(), at) }
}

pub(super) fn promoted(value: Expr) -> Expr {
    match value.ty.integer() {
        Some(integer) => converted(value, &integer.promoted().into()),
        None => value,
    }
}

/// As in gcc, a bit-field's value has a type of exactly its width, whatever it was declared with.
pub(super) fn bit_field_value(value: Expr, bits: Option<BitField>) -> Expr {
    let Some((declared, BitField { width, .. })) = value.ty.integer().zip(bits) else { return value };
    let rank = match width {
        _ if width == declared.bits => return value,
        ..=8 => Rank::Char,
        9..=16 => Rank::Short,
        17..=32 => Rank::Int,
        33..=64 if declared.rank == Rank::Int128 => Rank::Long,
        _ => declared.rank,
    };
    converted(value, &Integer { rank, bits: width, signed: declared.signed, enumeration: None }.into())
}

/// The type of the usual arithmetic conversions.
pub(super) fn common_type(left: &Type, right: &Type, at: Extent) -> Checked<Type> {
    Ok(match (&left.kind, &right.kind) {
        (TypeKind::Integer(left), TypeKind::Integer(right)) => left.common(*right).into(),
        (TypeKind::Float(left), TypeKind::Float(right)) => TypeKind::Float(*left.max(right)).into(),
        (TypeKind::Float(_), TypeKind::Integer(_)) => left.unqualified(),
        (TypeKind::Integer(_), TypeKind::Float(_)) => right.unqualified(),
        _ => return Err(Fault::new("operands of the wrong types", at)),
    })
}
