//! Calls through pointers.

use super::CallSite;
use crate::kernel::frontend::library;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::tree::{self, RoutineId, Use};
use crate::kernel::frontend::types::Type;
use crate::kernel::program::build;
use crate::kernel::program::{BinaryOp, Choice, Expr, ExprKind, LocId, Op, Ty, UnaryOp};
use crate::task::Label;

const WRONG_TYPE: &str = "a call through a pointer of another type";
/// Fewer functions are tested one by one, which gives the searches plainer conditions.
const FEWEST_SEARCHED: usize = 64;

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
        let mut targets = Vec::new();
        for routine in fitting {
            let ExprKind::Address(own) = self.routine_address(routine).kind else { unreachable!("it is a static") };
            targets.push((own.raw(), routine));
        }
        targets.sort_by_key(|target| target.0);
        targets.dedup_by_key(|target| target.0);
        let runs = targets.chunk_by(|a, b| a.0 + 1 == b.0);
        let (long, short): (Vec<_>, Vec<_>) = runs.partition(|run| run.len() >= FEWEST_SEARCHED);
        for run in long {
            self.call_among(&pointer, run, site, after);
        }
        for (_, routine) in short.concat() {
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

    /// Calls one of some functions whose sites have consecutive numbers, if the pointer leads to one. A single test says
    /// whether it does, so a proof of that need not go through them all.
    fn call_among(&mut self, pointer: &Expr, targets: &[(u32, RoutineId)], site: &CallSite<'t>, after: LocId) {
        let number = build::unary(build::unsigned(32), UnaryOp::ObjectSite, pointer);
        let [first, last] = [0, targets.len() - 1].map(|index| targets[index].0.into());
        let is_among = [
            build::unary(Ty::BOOL, UnaryOp::IsReadOnly, pointer),
            build::equals(&build::unary(self.target.size_type(), UnaryOp::ObjectOffset, pointer), 0),
            build::with(BinaryOp::GreaterOrEqual, number.clone(), first),
        ];
        let is_among = is_among.into_iter().fold(build::with(BinaryOp::LessOrEqual, number.clone(), last), build::and);
        self.when(is_among, site.at, Some(after), |this| this.search_targets(&number, targets, site, after));
    }

    /// A binary search, by the highest bit in which the numbers differ.
    fn search_targets(&mut self, number: &Expr, targets: &[(u32, RoutineId)], site: &CallSite<'t>, after: LocId) {
        let Some(bit) = (targets[0].0 ^ targets[targets.len() - 1].0).checked_ilog2() else {
            return self.invoke(targets[0].1, site);
        };
        let (lower, upper) = targets.split_at(targets.partition_point(|target| target.0 >> bit & 1 == 0));
        let is_upper = build::is_nonzero(build::with(BinaryOp::And, number.clone(), 1 << bit));
        self.when(is_upper, site.at, Some(after), |this| this.search_targets(number, upper, site, after));
        self.search_targets(number, lower, site, after);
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
        // Programs often start a thread in a function that has no parameter, or no result.
        if self.program.functions[self.frame.function].name == library::START_THREAD {
            let takes_none = routine.body.as_ref().is_some_and(|body| body.parameters.is_empty());
            return (takes_arguments || takes_none) && (!self.is_strict() || agree(&routine.signature.result, result));
        }
        takes_arguments && agree(&routine.signature.result, result)
    }
}
