//! Calls whose declaration, or lack of one, disagrees with the definition.
//!
//! The caller and the callee then read the same register differently, so converting the value would be wrong.

use super::{CallSite, Value};
use crate::kernel::frontend::library;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::tree::Routine;
use crate::kernel::program::build;
use crate::kernel::program::{BinaryOp, Expr, FloatKind, Op, Ty};
use crate::task::Label;

impl<'t> Lowering<'t> {
    /// Ends the runs in which the call passes or gets a value that is not modelled.
    pub(super) fn refuse_mismatch(&mut self, routine: &Routine, site: &CallSite<'t>) {
        // The verifiers' functions have no fixed types, and the lowering's own calls have no source.
        if (routine.is_model
            && (library::is_for_verification(&routine.name) || routine.name == library::ASSEMBLY_OUTPUT))
            || site.arguments.iter().any(|argument| argument.source.is_none())
        {
            return;
        }
        let what = format!(
            "a call of `{}` that does not fit its {}",
            routine.name,
            if routine.body.is_some() || routine.is_model { "definition" } else { "other declaration" }
        );
        let parameters: Vec<Option<Ty>> = match (&routine.body, &routine.signature.parameters) {
            (_, Some(types)) if routine.body.is_some() || routine.is_model => {
                types.iter().map(|ty| ty.scalar()).collect()
            }
            (Some(body), None) => {
                body.parameters.iter().map(|&id| self.tree.objects[id].ty.scalar().map(promoted)).collect()
            }
            _ => Vec::new(),
        };
        let passed = site.arguments.iter().zip(&parameters).filter_map(|(argument, parameter)| match &argument.value {
            Value::Scalar(value) => Some((value, (*parameter)?)),
            Value::Record(..) => None,
        });
        let passed: Vec<(&Expr, Ty)> = passed.collect();
        let returned = routine.signature.result.scalar().zip(site.result.as_ref().and_then(|(_, ty)| ty.scalar()));
        let pairs = || passed.iter().map(|(value, ty)| (value.ty, *ty)).chain(returned);
        let floats_differ =
            pairs().any(|(from, to)| from != to && [from, to].iter().any(|ty| matches!(ty, Ty::Float(_))));
        if self.is_strict() && routine.body.is_some() && !routine.is_model {
            let has_extra = site.arguments.len() > parameters.len() && !routine.signature.is_variadic;
            let lacks_result = site.result.is_some() && routine.signature.result.is_void();
            if has_extra
                || lacks_result
                || site.arguments.len() < parameters.len()
                || !pairs().all(|(from, to)| self.is_passed_alike(from, to))
            {
                self.emit(Op::Undefined(Label::ValidCall, what.clone()), site.at);
                self.unsupported(what, site.at);
            }
        } else if floats_differ || (self.is_strict() && returned.is_some_and(|(from, to)| self.widens(from, to))) {
            self.unsupported(what, site.at);
        } else if self.is_strict() {
            // An `int` where the library takes a `size_t` arrives without its sign.
            for (value, ty) in passed {
                if value.ty.is_signed() && self.widens(value.ty, ty) {
                    let is_negative = build::with(BinaryOp::Less, value.clone(), 0);
                    self.when(is_negative, site.at, None, |this| this.unsupported(&what, site.at));
                }
            }
        }
    }

    /// Whether the bits mean the same to both sides. Values narrower than `int` travel extended by their own sign.
    fn is_passed_alike(&self, from: Ty, to: Ty) -> bool {
        let bits =
            |ty: Ty| (!matches!(ty, Ty::Float(_))).then(|| ty.bits(self.program.machine)).filter(|&bits| bits >= 32);
        from == to || (bits(from).is_some() && bits(from) == bits(to))
    }

    /// Whether the receiver reads bits that the sender does not set.
    fn widens(&self, from: Ty, to: Ty) -> bool {
        from.bits(self.program.machine) < to.bits(self.program.machine)
    }
}

/// What a parameter of an old-style definition arrives as.
fn promoted(ty: Ty) -> Ty {
    match ty {
        Ty::Int { bits: ..32, .. } => Ty::Int { bits: 32, signed: true },
        Ty::Float(FloatKind::Single) => Ty::Float(FloatKind::Double),
        _ => ty,
    }
}
