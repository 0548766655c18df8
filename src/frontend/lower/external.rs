//! Calls of functions that have neither a body nor a model.

use super::calls::{Argument, CallSite, Value};
use super::{Lowering, build};
use crate::cfa::{Choice, Halt, Op, Ty};
use crate::frontend::tree::Routine;
use crate::frontend::types::{Type, TypeKind};
use crate::frontend::{UndefinedFunctions, library};

/// How many pointers deep to look for a writable one. Past that, there is taken to be one.
const POINTER_DEPTH: usize = 3;

impl<'t> Lowering<'t> {
    pub(super) fn call_undefined(&mut self, routine: &Routine, site: &CallSite<'t>) {
        let name = &routine.name;
        if !library::is_nondet(name) {
            if let Err(what) = self.undefined_effects(routine, site) {
                return self.unsupported(what, site.at);
            } else if routine.never_returns {
                self.discard_arguments(&site.arguments, site.at);
                return self.emit(Op::Halt(Halt::Trap), site.at);
            }
        }
        self.discard_arguments(&site.arguments, site.at);
        let choice = Choice::Result(name.clone());
        match routine.signature.result.scalar() {
            // A harness counts calls, so each one takes a value even if nothing uses it.
            Some(ty) => self.produce(site, ty, |target| Op::Havoc { target, choice }),
            None if site.result.is_some() => self.forget_result(site, &choice),
            None => self.emit(Op::Skip, site.at),
        }
    }

    /// Lowers what the user's policy says that the call does, or says why it is not modelled.
    fn undefined_effects(&mut self, routine: &Routine, site: &CallSite<'t>) -> Result<(), String> {
        let name = &routine.name;
        if routine.is_in_system_header || library::has_known_effects(name) {
            return Err(format!("a call of the library function `{name}`"));
        }
        let writable: Vec<_> = site.arguments.iter().filter(|argument| self.lets_callee_write(argument)).collect();
        let effects = match self.options.undefined_functions {
            UndefinedFunctions::Strict => return Err(format!("a call of `{name}`, which has no body")),
            _ if routine.never_returns => "ends the run",
            UndefinedFunctions::Any | UndefinedFunctions::Harmless if !writable.is_empty() => {
                return Err(format!(
                    "a call of `{name}`, which has no body and gets a writable pointer (see --undefined-functions)"
                ));
            }
            UndefinedFunctions::Havoc if !writable.is_empty() => {
                for argument in writable {
                    if let Value::Scalar(pointer) = &argument.value {
                        self.call_helper(library::OVERWRITE, &CallSite::new([pointer.clone()], None, site.at));
                    }
                }
                "returns any value and overwrites only what its arguments point to"
            }
            _ => "returns any value and has no other effect",
        };
        self.assume_that(format!("`{name}`, which has no body, {effects}"));
        Ok(())
    }

    fn lets_callee_write(&self, argument: &Argument) -> bool {
        let is_null = matches!(&argument.value, Value::Scalar(value) if value.ty == Ty::Pointer && build::bits_of(value) == Some(0));
        argument
            .source
            .is_some_and(|source| !is_null && self.tree.text(source).is_none() && self.leads_to_writable(&source.ty, 0))
    }

    /// A function counts as writable, since the callee may call it.
    fn leads_to_writable(&self, ty: &Type, depth: usize) -> bool {
        match &ty.kind {
            TypeKind::Pointer(pointee) => {
                !pointee.is_const || depth == POINTER_DEPTH || self.leads_to_writable(pointee, depth + 1)
            }
            TypeKind::Array(element, _) => self.leads_to_writable(element, depth),
            _ => self
                .tree
                .types
                .layout(ty)
                .is_some_and(|layout| layout.fields.iter().any(|field| self.leads_to_writable(&field.ty, depth))),
        }
    }
}
