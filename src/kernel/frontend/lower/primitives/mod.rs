//! Calls of the library. A primitive, which `library/primitives.c` declares, becomes edges at the place of the call.

mod allocation;
mod blocks;
mod printing;
mod scanning;

use super::Lowering;
use super::calls::{CallSite, Value};
use super::expressions::places::Lvalue;
use super::finish::unspecified::Unspecified;
use crate::kernel::frontend::Dialect;
use crate::kernel::frontend::library;
use crate::kernel::frontend::tree::{self, Callee, Routine, RoutineId};
use crate::kernel::program::build::{self, BYTE, cast, literal};
use crate::kernel::program::{Choice, Expr, Halt, Mark, Op, Storage, Ty};
use crate::task::Label;

impl<'t> Lowering<'t> {
    /// Calls a model that has a body. A failure that the program cannot see is left out, since a run that makes no
    /// choice is far cheaper to prove.
    pub(super) fn call_model(&mut self, model: RoutineId, site: &CallSite<'t>) {
        let name = &self.tree.routines[model].name;
        let unchecked = format!("__mc_unchecked_{name}");
        if self.links(&unchecked) && !self.sees_failure(site) {
            self.call_helper(&unchecked, site);
        } else if name == "qsort" && self.sorts_integers(site) {
            self.call_helper(library::SORT_INTEGERS, site);
        } else if self.scan(name, site).is_none() {
            self.call_body(model, site);
        }
    }

    /// Whether the elements of a call of `qsort` are integers of 32 or 64 bits, which have no padding.
    fn sorts_integers(&self, site: &CallSite) -> bool {
        let [base, _, size, _] = &site.arguments[..] else { return false };
        let element = base.source.and_then(|base| base.uncast().ty.pointee()?.scalar());
        matches!((element, &size.value), (Some(Ty::Int { bits: bits @ (32 | 64), .. }), Value::Scalar(size))
            if build::bits_of(size) == Some((bits / 8).into()))
    }

    pub(super) fn links(&self, model: &str) -> bool {
        self.tree.models.contains_key(model)
    }

    /// Whether the program can tell that this call of a function on streams has failed.
    pub(super) fn sees_failure(&self, site: &CallSite) -> bool {
        site.result.is_some() || self.links(library::ERRNO_LOCATION) || self.links(library::INDICATORS)
    }

    /// The value of a call of `__mc_links`, `__mc_is_strict` or `__mc_is_cbmc`.
    pub(super) fn constant_for_models(&self, call: &tree::Call) -> Option<bool> {
        let Callee::Direct(routine) = call.callee else { return None };
        let routine = Some(&self.tree.routines[routine]).filter(|routine| routine.is_model)?;
        self.model_constant(&routine.name, call.arguments.first())
    }

    fn model_constant(&self, name: &str, argument: Option<&tree::Expr>) -> Option<bool> {
        match name {
            "__mc_links" => Some(self.links(&self.literal_text(argument))),
            "__mc_is_strict" => Some(self.is_strict()),
            "__mc_is_cbmc" => Some(self.options.dialect == Dialect::Cbmc),
            _ => None,
        }
    }

    fn literal_text(&self, argument: Option<&tree::Expr>) -> String {
        String::from_utf8_lossy(argument.and_then(|argument| self.tree.text(argument)).unwrap_or_default()).into_owned()
    }

    pub(super) fn primitive(&mut self, routine: &Routine, site: &CallSite<'t>) {
        let (name, at) = (routine.name.as_str(), site.at);
        let parameters = routine.signature.parameters.as_deref().unwrap_or_default();
        let converted =
            parameters.iter().enumerate().map(|(index, parameter)| match &site.arguments.get(index)?.value {
                Value::Scalar(value) if !matches!(value.ty, Ty::Float(_)) => {
                    Some(self.target.convert(value.clone(), parameter.scalar()?))
                }
                _ => None,
            });
        let Some(arguments) = converted.collect::<Option<Vec<_>>>() else {
            return self.unsupported(format!("a call of `{name}` with arguments of the wrong types"), at);
        };
        let last = site.arguments.last().and_then(|last| last.source);
        let caller = self.program.functions[self.frame.function].name.clone();
        let chooser = match caller.as_str() {
            own if own.starts_with("__mc_") => "the C library".into(),
            "__builtin_mc_unknown" => "a quantifier without bounds".into(),
            own if own.starts_with("__builtin_mc_") => "the contract".into(),
            _ => caller.clone(),
        };
        match (name, &arguments[..]) {
            ("malloc", [size]) => self.allocate_on_heap(name, size.clone(), site),
            ("calloc", [count, size]) => self.allocate_array(count.clone(), size.clone(), site),
            (library::ALLOCATE, [size]) => self.allocate("calloc", Storage::Heap, size.clone(), site),
            ("alloca", [size]) => self.allocate(name, Storage::Alloca, size.clone(), site),
            ("__mc_allocate", [size]) => self.allocate("block", Storage::Local, size.clone(), site),
            ("__mc_allocate_on_heap", [size]) => self.allocate("malloc", Storage::Heap, size.clone(), site),
            ("__mc_allocation_fails", [size]) => self.try_allocation(&caller, size.clone(), site),
            ("__mc_array_length", [length, element]) => self.array_length(length.clone(), element.clone(), site),
            ("memcpy" | "memmove" | "memset", [destination, other, size]) => {
                self.write_block(name, [destination, other, size].map(Expr::clone), site)
            }
            ("__mc_overlap", [first, first_size, second, second_size]) if self.is_strict() => {
                self.deliver(site, self.overlap([first, first_size, second, second_size]))
            }
            ("__mc_overlap", _) => self.deliver(site, literal(Ty::BOOL, 0)),
            ("__mc_any_of_sign", [value]) => self.deliver_unspecified(value.clone(), Unspecified::Magnitude, site),
            ("__mc_any_nonzero", [value]) => self.deliver_unspecified(value.clone(), Unspecified::Nonzero, site),
            (library::ASSEMBLY, [clobbers]) => self.run_instructions(build::bits_of(clobbers) != Some(0), site),
            (library::ASSEMBLY_OUTPUT, _) => self.forget_result(site, &Choice::Approximation("assembly".into())),
            _ if library::is_setjmp(name) => self.set_jump(site),
            _ if self.thread_primitive(name, &arguments, site).is_some() => {}
            ("__mc_choose" | "__mc_choose_bit" | "__mc_choose_wide", _) => {
                self.forget_result(site, &Choice::Library(chooser))
            }
            _ if name.starts_with("__mc_approximate") => self.forget_result(site, &Choice::Approximation(chooser)),
            _ if let Some(holds) = self.model_constant(name, last) => {
                self.deliver(site, literal(Ty::BOOL, holds.into()))
            }
            _ if let Some(printer) = library::printer(name) => {
                self.print(name, printer, arguments, site);
                self.end_library_call(site);
            }
            _ => {
                self.procedure(name, &arguments, self.literal_text(last), site);
                self.forget_result(site, &Choice::Uninitialised);
            }
        }
    }

    fn end_library_call(&mut self, site: &CallSite) {
        let result = match &site.result {
            Some((Lvalue::Variables(own), _)) => own.first().map(|&result| self.variable(result)),
            _ => None,
        };
        self.emit(Op::Mark(Mark::LibraryReturn(result)), site.at);
    }

    /// Lowers a primitive that has no result. `text` is the last argument, if that is a literal.
    fn procedure(&mut self, name: &str, arguments: &[Expr], text: String, site: &CallSite<'t>) {
        let at = site.at;
        let op = match (name, arguments) {
            ("free", [pointer]) => Op::Free { pointer: pointer.clone() },
            ("__mc_release", [object]) => {
                let pointer = self.temporary(Ty::Pointer);
                self.emit(Op::Assign { target: pointer, value: object.clone() }, at);
                Op::Release { pointer }
            }
            ("__mc_copy", [destination, source, size]) => {
                Op::Copy { destination: destination.clone(), source: source.clone(), size: size.clone() }
            }
            ("__mc_fill", [block, byte, size]) => {
                Op::Fill { destination: block.clone(), byte: Some(cast(BYTE, byte.clone())), size: size.clone() }
            }
            ("__VERIFIER_nondet_memory", [block, size]) => {
                Op::Fill { destination: block.clone(), byte: None, size: size.clone() }
            }
            (_, [condition]) if library::is_assumption(name) => {
                Op::Assume { condition: condition.clone(), holds: true }
            }
            (_, [condition]) if library::is_assertion(name) => {
                self.discard_arguments(&site.arguments[1..], at);
                let error = self
                    .options
                    .watched_functions
                    .first()
                    .filter(|_| name == "__VERIFIER_assert" || (name != "assert" && !self.is_strict()));
                return self.when(build::not(condition.clone()), at, None, |this| {
                    error.into_iter().for_each(|error| this.emit(Op::Mark(Mark::Call(error.clone())), at));
                    this.emit(Op::Halt(Halt::AssertionFailed), at);
                });
            }
            ("__mc_require", [holds, _]) => return self.require(Label::ValidCall, text, build::not(holds.clone()), at),
            ("__mc_output", _) => return self.output_arguments(site),
            ("__mc_output_bytes", [block, size]) => return self.output_bytes(block.clone(), size.clone(), at),
            ("__builtin_mc_contract", [holds, _]) => {
                return self.fail_if(Label::Contract, text, build::not(holds.clone()), at);
            }
            ("__mc_assuming" | "__builtin_mc_assuming", _) => return self.assume_that(text),
            ("__mc_unsupported", _) => Op::Unsupported(text),
            ("__mc_undefined", _) => Op::Undefined(Label::UndefinedBehaviour, text),
            ("__builtin_unreachable", _) => {
                self.emit(Op::Undefined(Label::UndefinedBehaviour, "a call of __builtin_unreachable".into()), at);
                Op::Halt(Halt::Abort)
            }
            ("exit", _) => {
                self.output_arguments(site);
                return self.exit(at);
            }
            ("_exit" | "_Exit", _) => {
                self.output_arguments(site);
                Op::Halt(Halt::Exit)
            }
            _ => {
                self.discard_arguments(&site.arguments, at);
                Op::Halt(match name {
                    "__builtin_trap" => Halt::Trap,
                    "abort" | "reach_error" | "__VERIFIER_error" => Halt::Abort,
                    _ if library::is_failed_assertion(name) => Halt::AssertionFailed,
                    _ => unreachable!("{name} is declared in the library and has no meaning"),
                })
            }
        };
        self.emit(op, at);
    }

    fn output_arguments(&mut self, site: &CallSite) {
        for argument in &site.arguments {
            if let Value::Scalar(value) = &argument.value {
                self.output(value.clone(), site.at);
            }
        }
    }
}
