//! The library functions that become edges at the place of the call. `library/primitives.c` declares them.

use super::Lowering;
use super::build::{self, BYTE, binary, cast, literal, with};
use super::calls::{CallSite, Value};
use crate::cfa::{BinaryOp, Choice, Expr, Halt, Mark, Op, Storage, Ty};
use crate::frontend::constant;
use crate::frontend::library::{self, Conversion};
use crate::frontend::tree::Routine;
use crate::task::Label;

impl<'t> Lowering<'t> {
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
        let text = || {
            site.arguments
                .first()
                .and_then(|first| self.tree.text(first.source?))
                .map(String::from_utf8_lossy)
                .unwrap_or_default()
                .into_owned()
        };
        let caller = || self.program.functions[self.frame.function].name.clone();
        match (name, &arguments[..]) {
            ("malloc", [size]) => self.allocate(name, Storage::Heap, size.clone(), site),
            ("calloc", [count, size]) => self.allocate_array(count.clone(), size.clone(), site),
            ("alloca", [size]) => self.allocate(name, Storage::Alloca, size.clone(), site),
            ("__mc_allocate", [size]) => self.allocate("block", Storage::Local, size.clone(), site),
            ("memcpy" | "memmove", [destination, source, size]) => {
                self.write_block(destination.clone(), site, |destination| Op::Copy {
                    destination,
                    source: source.clone(),
                    size: size.clone(),
                });
            }
            ("memset", [destination, byte, size]) => {
                let byte = Some(cast(byte.clone(), BYTE));
                self.write_block(destination.clone(), site, |destination| Op::Fill {
                    destination,
                    byte,
                    size: size.clone(),
                });
            }
            ("__mc_array_length", [length, element]) => self.array_length(length.clone(), element.clone(), site),
            ("__mc_choose", _) => self.forget_result(site, &Choice::Library(caller())),
            _ if name.starts_with("__mc_approximate") => self.forget_result(site, &Choice::Approximation(caller())),
            ("__mc_unsupported", _) => self.unsupported(text(), at),
            ("__mc_assuming", _) => self.assume_that(text()),
            _ => {
                self.procedure(name, &arguments, text(), site);
                let choice = if library::printer(name).is_some() {
                    Choice::Approximation(name.into())
                } else {
                    Choice::Uninitialised
                };
                self.forget_result(site, &choice);
            }
        }
    }

    /// Those whose result, if they have one, is not modelled.
    fn procedure(&mut self, name: &str, arguments: &[Expr], text: String, site: &CallSite<'t>) {
        let at = site.at;
        let op = match (name, arguments) {
            ("free", [pointer]) => Op::Free { pointer: pointer.clone() },
            ("__VERIFIER_nondet_memory", [block, size]) => {
                Op::Fill { destination: block.clone(), byte: None, size: size.clone() }
            }
            ("__VERIFIER_assume", [condition]) => Op::Assume { condition: condition.clone(), holds: true },
            ("assert" | "__VERIFIER_assert", [condition]) => {
                let error = self.options.watched_functions.first().filter(|_| name != "assert");
                return self.when(build::not(condition.clone()), at, None, |this| {
                    error.into_iter().for_each(|error| this.emit(Op::Mark(Mark::Call(error.clone())), at));
                    this.emit(Op::Halt(Halt::AssertionFailed), at);
                });
            }
            ("__mc_undefined", _) => Op::Undefined(Label::UndefinedBehaviour, text),
            ("__builtin_unreachable", _) => {
                self.emit(Op::Undefined(Label::UndefinedBehaviour, "a call of __builtin_unreachable".into()), at);
                Op::Halt(Halt::Abort)
            }
            _ if let Some(printer) = library::printer(name) => return self.print(name, printer, site),
            _ => {
                self.discard_arguments(&site.arguments, at);
                match name {
                    "exit" => return self.exit(at),
                    "_exit" | "_Exit" => Op::Halt(Halt::Exit),
                    "__builtin_trap" => Op::Halt(Halt::Trap),
                    "abort" | "reach_error" | "__VERIFIER_error" => Op::Halt(Halt::Abort),
                    "__assert_fail" | "__assert_perror_fail" | "__assert" | "__assert_func" => {
                        Op::Halt(Halt::AssertionFailed)
                    }
                    _ => unreachable!("{name} is declared in the library and has no meaning"),
                }
            }
        };
        self.emit(op, at);
    }

    fn allocate(&mut self, name: &str, storage: Storage, size: Expr, call: &CallSite<'t>) {
        let [after] = self.locations();
        if storage == Storage::Heap && self.options.malloc_may_fail {
            let fails = self.temporary(Ty::BOOL);
            self.emit(Op::Havoc { target: fails, choice: Choice::Library(name.into()) }, call.at);
            self.when(self.variable(fails), call.at, Some(after), |this| {
                this.discard(size.clone(), call.at);
                this.emit(Op::Mark(Mark::AllocationFailure), call.at);
                this.call_helper(library::OUT_OF_MEMORY, &CallSite::new([], None, call.at));
                this.deliver(call, literal(0, Ty::Pointer));
            });
        } else if storage == Storage::Heap {
            self.assume_that("malloc never fails".into());
        }
        let site = self.anonymous_site(name, storage, call.at);
        self.program.sites[site].holds_inputs = name == "block";
        self.produce(call, Ty::Pointer, |target| Op::Allocate { target, site, size, zeroed: name == "calloc" });
        self.graph.enter(after);
    }

    /// A size that does not fit is a failure like any other: it gives null, or else is assumed not to happen.
    fn allocate_array(&mut self, count: Expr, size: Expr, site: &CallSite<'t>) {
        let (count, size) = (self.simple(count, site.at), self.simple(size, site.at));
        let bits = self.program.machine.pointer_bits();
        let fits = match [(&count, &size), (&size, &count)]
            .into_iter()
            .find_map(|(one, other)| Some((one, build::bits_of(other)?)))
        {
            Some((_, ..=1)) => literal(1, Ty::BOOL),
            Some((factor, known)) => with(BinaryOp::LessOrEqual, factor.clone(), constant::mask(bits) / known),
            None => {
                let [count, size] = [&count, &size].map(|factor| cast(factor.clone(), build::unsigned(2 * bits)));
                with(BinaryOp::LessOrEqual, binary(BinaryOp::Multiply, count, size), constant::mask(bits))
            }
        };
        let [after] = self.locations();
        if self.options.malloc_may_fail || build::bits_of(&fits).is_some() {
            self.when(build::not(fits), site.at, Some(after), |this| this.deliver(site, literal(0, Ty::Pointer)));
        } else {
            self.emit(Op::Assume { condition: fits, holds: true }, site.at);
        }
        self.allocate("calloc", Storage::Heap, binary(BinaryOp::Multiply, count, size), site);
        self.graph.enter(after);
    }

    /// The result is the destination.
    fn write_block(&mut self, mut destination: Expr, site: &CallSite<'t>, op: impl FnOnce(Expr) -> Op) {
        if site.result.is_none() {
            return self.emit(op(destination), site.at);
        }
        destination = self.pinned(destination, site.at);
        self.emit(op(destination.clone()), site.at);
        self.deliver(site, destination);
    }

    /// Output changes nothing that the program can see, but it reads the strings that it prints.
    fn print(&mut self, name: &str, printer: library::Printer, site: &CallSite<'t>) {
        let format = site.arguments[printer.format].source.and_then(|format| self.tree.text(format));
        let mut strings = vec![(printer.format, None)];
        match format.filter(|_| printer.converts).map(library::conversions) {
            Some(conversions) if conversions.contains(&Conversion::Count) => {
                return self.unsupported(format!("`%n` in the format of `{name}`"), site.at);
            }
            Some(conversions) if !name.starts_with('v') => {
                let positions = (printer.format + 1..site.arguments.len()).zip(conversions);
                strings.extend(positions.filter_map(|(index, conversion)| {
                    if let Conversion::String(most) = conversion { Some((index, most)) } else { None }
                }));
            }
            None if printer.converts => {
                self.assume_that("formats that are not literals hold no %n, and their strings are valid".into())
            }
            _ => {}
        }
        self.discard_arguments(&site.arguments, site.at);
        self.emit(Op::Skip, site.at);
        for (index, most) in strings {
            let argument = &site.arguments[index];
            if let Value::Scalar(string @ Expr { ty: Ty::Pointer, .. }) = &argument.value
                && argument.source.is_none_or(|source| self.tree.text(source).is_none())
            {
                let most = match (most, &site.arguments[index.saturating_sub(1)].value) {
                    (Some(library::Precision::Fixed(most)), _) => self.target.size(most.into()),
                    (Some(library::Precision::Argument), Value::Scalar(most)) => {
                        self.target.convert(most.clone(), self.target.size_type())
                    }
                    _ => literal(constant::mask(self.program.machine.pointer_bits()), self.target.size_type()),
                };
                self.call_helper(library::READ_STRING, &CallSite::new([string.clone(), most], None, site.at));
            }
        }
    }
}
