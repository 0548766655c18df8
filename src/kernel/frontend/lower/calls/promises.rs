//! Checks of what the attributes of a function promise.

use super::{CallSite, Value};
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::expressions::places::Lvalue;
use crate::kernel::frontend::tree::{self, ExprKind, RoutineId};
use crate::kernel::frontend::types::{Promises, Type};
use crate::kernel::program::build;
use crate::kernel::program::{BinaryOp, Expr, Op, Role, Ty};
use crate::task::Label;

/// Whose code a call runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Code {
    Own,
    Model,
    Missing,
}

impl<'t> Lowering<'t> {
    /// Lowers a call of the routine between the checks of its promises.
    pub(super) fn keeping_promises(
        &mut self,
        called: RoutineId,
        site: &CallSite<'t>,
        call: impl FnOnce(&mut Self, &CallSite<'t>),
    ) {
        let (own, routine) = (&self.tree.routines[called], &self.tree.routines[self.tree.resolve(called)]);
        let code = match routine.body {
            _ if routine.is_model => Code::Model,
            Some(_) => Code::Own,
            None => Code::Missing,
        };
        let mut promises = own.promises.clone();
        promises.add(&routine.promises);
        self.checked_call(&promises, &format!("`{}`", own.name), code, site, call);
    }

    /// Lowers a call through the pointer between the checks of the promises that are part of its type.
    pub(super) fn keeping_promises_of(
        &mut self,
        pointer: &tree::Expr,
        site: &CallSite<'t>,
        call: impl FnOnce(&mut Self, &CallSite<'t>),
    ) {
        match pointer.ty.pointee().and_then(Type::signature) {
            Some(signature) => self.checked_call(&signature.promises, "a function", Code::Own, site, call),
            None => call(self, site),
        }
    }

    fn checked_call(
        &mut self,
        promises: &Promises,
        name: &str,
        code: Code,
        site: &CallSite<'t>,
        call: impl FnOnce(&mut Self, &CallSite<'t>),
    ) {
        if !self.is_strict() {
            return call(self, site);
        }
        let (at, mut later) = (site.at, Vec::new());
        for (index, is_null) in null_tests(promises, site) {
            let what = format!("a null pointer as argument {} of {name}, which is declared `nonnull`", index + 1);
            if code == Code::Model && !promises.never_returns {
                // If the model reads through the pointer, that is the fault to report.
                later.push((what, self.save(is_null, at)));
            } else {
                self.require(Label::ValidCall, what, is_null, at);
            }
        }
        let alignment = self.promised_alignment(promises, site).filter(|_| code != Code::Model);
        let returns_nonnull = promises.returns_nonnull && code != Code::Model;
        let returns_pointer = site.result.as_ref().is_none_or(|(_, ty)| ty.pointee().is_some());
        if (returns_nonnull || alignment.is_some()) && returns_pointer {
            let ty = Type::void().pointer();
            let place = self.temporaries(&ty);
            let result = Some((place.clone(), ty));
            call(self, &CallSite { arguments: site.arguments.clone(), result, role: Role::Plain, at });
            self.check_result(&place, returns_nonnull, alignment, name, code, site);
        } else {
            call(self, site);
        }
        for (what, is_null) in later {
            self.require(Label::ValidCall, what, is_null, at);
        }
        if promises.never_returns && code == Code::Own {
            self.emit(
                Op::Undefined(Label::UndefinedBehaviour, format!("a return from {name}, which is declared `noreturn`")),
                at,
            );
        }
    }

    /// The alignment of the result, and its offset from an address so aligned.
    fn promised_alignment(&mut self, promises: &Promises, site: &CallSite<'t>) -> Option<(Expr, u64)> {
        if let Some((alignment, offset)) = promises.result_alignment {
            return Some((self.target.size(alignment), offset));
        }
        let Value::Scalar(alignment) = &site.arguments.get(promises.alignment_argument?)?.value else { return None };
        Some((self.save(self.target.convert(alignment.clone(), self.target.size_type()), site.at), 0))
    }

    /// A function without a body is taken to keep its promises.
    fn check_result(
        &mut self,
        place: &Lvalue,
        is_nonnull: bool,
        alignment: Option<(Expr, u64)>,
        name: &str,
        code: Code,
        site: &CallSite<'t>,
    ) {
        let result = self.read(place, Ty::Pointer);
        let is_null = build::not(build::is_nonzero(result.clone()));
        let mut faults = Vec::new();
        if is_nonnull {
            faults.push((format!("a null pointer from {name}, which is declared `returns_nonnull`"), is_null.clone()));
        }
        if let Some((alignment, offset)) = alignment {
            let address = self.target.convert(result.clone(), self.target.size_type());
            let address = build::binary(BinaryOp::Subtract, address, self.target.size(offset));
            let excess = build::binary(BinaryOp::And, address, build::with(BinaryOp::Subtract, alignment, 1));
            let fails = build::binary(BinaryOp::And, build::not(is_null), build::is_nonzero(excess));
            faults.push((format!("a pointer from {name} that lacks the alignment that is declared"), fails));
        }
        for (what, fails) in faults {
            match code {
                Code::Missing => self.emit(Op::Assume { condition: fails, holds: false }, site.at),
                _ => self.require(Label::UndefinedBehaviour, what, fails, site.at),
            }
        }
        self.deliver(site, result);
    }
}

/// Gives the index and a null test of each argument that is promised not to be null, but may be.
fn null_tests(promises: &Promises, site: &CallSite) -> Vec<(usize, Expr)> {
    let mut tests = Vec::new();
    for (index, argument) in site.arguments.iter().enumerate() {
        let is_address = argument
            .source
            .is_some_and(|source| matches!(&source.uncast().kind, ExprKind::Address(place) if place.root().is_some()));
        if let Value::Scalar(pointer @ Expr { ty: Ty::Pointer, .. }) = &argument.value
            && (promises.all_nonnull || promises.nonnull.contains(&index))
            && !is_address
        {
            tests.push((index, build::not(build::is_nonzero(pointer.clone()))));
        }
    }
    tests
}
