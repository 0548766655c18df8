//! `__builtin_classify_type`.

use lang_c::ast::Expression;
use lang_c::span::Node;

use crate::kernel::frontend::Fault;
use crate::kernel::frontend::check::{Checked, Checker};
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::Expr;
use crate::kernel::frontend::types::{Type, TypeKind};

impl Checker {
    /// The numbers are those of gcc's `typeclass.h`. That of a vector differs between its versions.
    pub(super) fn type_class(&mut self, arguments: &[Node<Expression>], at: Extent) -> Checked<Expr> {
        let gap = || Fault::gap("`__builtin_classify_type` of this operand", at);
        let [operand] = arguments else { return Err(gap()) };
        let ty = self.for_its_type(|this| this.value(operand))?.ty;
        let class = match ty.kind {
            TypeKind::Integer(_) => 1,
            TypeKind::Pointer(_) => 5,
            TypeKind::Float(_) => 8,
            _ if self.is_complex(&ty) => 9,
            _ if self.types().is_union(&ty) => 13,
            TypeKind::Record(_) if self.types().lanes(&ty).is_none() => 12,
            _ => return Err(gap()),
        };
        Ok(Expr::constant(class, Type::int(), at))
    }
}
