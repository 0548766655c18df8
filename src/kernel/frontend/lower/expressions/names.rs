//! The target of an assignment as C text, with macros expanded.

use super::places::{Lvalue, mentions};
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::tree::{self, ExprKind as Kind};
use crate::kernel::program::build;
use crate::kernel::program::{BinaryOp, ExprKind, Role, scalar};

impl Lowering<'_> {
    /// The role of the edge that writes the target. The text must mean the same place after the write.
    pub(super) fn writing(&self, target: &tree::Expr, place: &Lvalue) -> Role {
        let ty = target.ty.scalar();
        let is_stable = match place {
            Lvalue::Variables(_) => true,
            Lvalue::Memory(address) => {
                !mentions(address, |part| matches!(part.kind, ExprKind::Load(_)) && Some(part.ty) == ty)
            }
            Lvalue::Bits(..) => false,
        };
        (is_stable && ty.is_some()).then(|| self.text(target)).flatten().map_or(Role::Plain, Role::Write)
    }

    /// A postfix expression, or one in parentheses.
    fn text(&self, expr: &tree::Expr) -> Option<String> {
        Some(match &expr.kind {
            Kind::Const(bits) => scalar::number(*bits, expr.ty.integer()?.ty()).to_string(),
            Kind::Object(object) => {
                self.tree.objects[*object].naming.map(|_| self.tree.objects[*object].name.clone())?
            }
            Kind::Read(place) => self.text(place)?,
            Kind::Address(array) if array.ty.element()?.matches(expr.ty.pointee()?) => self.text(array)?,
            Kind::Convert(operand) => self.converted_text(operand, expr)?,
            Kind::Deref(pointer) => match &pointer.kind {
                Kind::Offset { pointer, index, scale } if self.tree.types.size(&expr.ty) == Some(*scale) => {
                    format!("{}[{}]", self.text(pointer)?, self.text(index)?)
                }
                _ => format!("(*{})", self.text(pointer)?),
            },
            Kind::Member(whole, field) => match (&whole.kind, &field.name) {
                (_, None) => self.text(whole)?,
                (Kind::Deref(pointer), Some(name)) if !matches!(pointer.kind, Kind::Offset { .. }) => {
                    format!("{}->{name}", self.text(pointer)?)
                }
                (_, Some(name)) => format!("{}.{name}", self.text(whole)?),
            },
            Kind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply), left, right)
                if expr.ty.integer().is_some() =>
            {
                format!("({} {} {})", self.text(left)?, op.symbol(), self.text(right)?)
            }
            _ => return None,
        })
    }

    /// Only conversions that the text would bring about by itself can be left out.
    fn converted_text(&self, operand: &tree::Expr, result: &tree::Expr) -> Option<String> {
        let is_implied = match (&operand.kind, operand.ty.integer(), result.ty.integer()) {
            (_, Some(from), Some(to)) => from.bits == to.bits || build::is_widening(from.ty(), to.ty()),
            _ => operand.ty.pointee()?.element()?.matches(result.ty.pointee()?),
        };
        let text = self.text(operand).filter(|_| is_implied)?;
        Some(if operand.ty.pointee().is_some() { format!("(*{text})") } else { text })
    }
}
