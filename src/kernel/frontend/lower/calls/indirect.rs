//! Calls through pointers.

use super::CallSite;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::tree::{self, RoutineId, Use};
use crate::kernel::frontend::types::Type;
use crate::kernel::program::build;
use crate::kernel::program::{BinaryOp, Choice, Expr, Op, Ty, UnaryOp};
use crate::task::Label;

const WRONG_TYPE: &str = "a call through a pointer of another type";

impl<'t> Lowering<'t> {
    /// Tests the pointer against each function of a fitting type whose address is taken.
    pub(super) fn call_through(
        &mut self,
        pointer: Expr,
        has_prototype: bool,
        result: &Type,
        arguments: &[tree::Expr],
        site: &CallSite<'t>,
    ) {
        let (fitting, others): (Vec<_>, Vec<_>) =
            self.callable.iter().partition(|&&routine| self.fits(routine, result, arguments));
        let ([after], at) = (self.locations(), site.at);
        for routine in fitting {
            let is_callee = build::binary(BinaryOp::Equal, pointer.clone(), self.routine_address(routine));
            self.when(is_callee, at, Some(after), |this| this.invoke(routine, site));
        }
        // The competition's tasks make up pointers at will, and show their casts.
        if !others.is_empty() && (self.is_strict() || !has_prototype || self.uses.contains(&Use::FunctionCast)) {
            self.when(build::unary(Ty::BOOL, UnaryOp::IsReadOnly, pointer.clone()), at, None, |this| {
                this.require(Label::ValidCall, WRONG_TYPE, build::literal(Ty::BOOL, 1), at);
                this.unsupported(WRONG_TYPE, at);
            });
        }
        if self.is_strict() {
            let is_plain = build::same_object(pointer.clone(), build::literal(Ty::Pointer, 0));
            self.when(build::binary(BinaryOp::And, is_plain, build::is_nonzero(pointer.clone())), at, None, |this| {
                this.unsupported("a call through a pointer to an unknown function", at);
            });
        } else {
            self.discard(build::load(build::BYTE, pointer), at);
        }
        self.emit(Op::Undefined(Label::ValidDeref, "a call through a null or invalid pointer".into()), at);
        self.forget_result(site, &Choice::Uninitialised);
        self.graph.enter(after);
    }

    /// Values must be of the same kinds and, outside the competition's rules, fill the same registers.
    fn fits(&self, routine: RoutineId, result: &Type, arguments: &[tree::Expr]) -> bool {
        let (routine, types) = (&self.tree.routines[routine], &self.tree.types);
        let agree = |own: &Type, passed: &Type| {
            let width = |ty: &Type| types.size(ty).map(|size| if ty.integer().is_some() { size.max(4) } else { size });
            own.is_like(passed) && (!self.is_strict() || width(own) == width(passed))
        };
        let declared = routine
            .body
            .as_ref()
            .map(|body| body.parameters.iter().map(|&object| self.tree.objects[object].ty.clone()).collect());
        let takes_arguments =
            declared.or_else(|| routine.signature.parameters.clone()).is_none_or(|parameters: Vec<Type>| {
                (parameters.len() == arguments.len()
                    || (routine.signature.is_variadic && parameters.len() < arguments.len()))
                    && parameters.iter().zip(arguments).all(|(parameter, argument)| agree(parameter, &argument.ty))
            });
        takes_arguments && agree(&routine.signature.result, result)
    }
}
