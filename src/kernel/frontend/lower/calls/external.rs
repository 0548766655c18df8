//! Calls of functions that have neither a body nor a model.

use std::rc::Rc;

use super::{Argument, CallSite, Value};
use crate::kernel::frontend::layout::Field;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::expressions::places::Lvalue;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{self, Entity, ExprKind, Routine, Use};
use crate::kernel::frontend::types::{Length, Type, TypeKind};
use crate::kernel::frontend::{UndefinedFunctions, library};
use crate::kernel::program::build;
use crate::kernel::program::{BinaryOp, Choice, Expr, Halt, Mark, Op, Ty, UnaryOp};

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

    /// Assembly that clobbers memory is like a call, except that no counterexample may rest on what it writes.
    pub fn run_instructions(&mut self, clobbers_memory: bool, site: &CallSite<'t>) {
        if !clobbers_memory || self.options.undefined_functions == UndefinedFunctions::Pure {
            self.emit(Op::Skip, site.at);
            return self.assume_that("assembly gives its outputs any values, and has no other effect".into());
        }
        self.assume_that("assembly that clobbers memory writes no more than a function without a body".into());
        let mut arguments = self.other_escapes(site);
        for argument in &site.arguments {
            if let (Value::Scalar(pointer), true) = (&argument.value, self.lets_callee_write(argument)) {
                arguments.push(pointer.clone());
                let target = self.temporary(Ty::BOOL);
                self.emit(Op::Havoc { target, choice: Choice::Approximation("assembly".into()) }, site.at);
                self.emit(Op::Assign { target, value: self.variable(target) }, site.at);
            }
        }
        self.emit(Op::Mark(Mark::Escape { function: "asm".into(), arguments }), site.at);
    }

    /// Lowers what the user's policy says that the call does, or says why it is not modelled.
    fn undefined_effects(&mut self, routine: &Routine, site: &CallSite<'t>) -> Result<(), String> {
        let name = &routine.name;
        if routine.is_in_system_header || library::has_known_effects(name) {
            return Err(format!("a call of the library function `{name}`"));
        }
        for argument in &site.arguments {
            if let (Value::Scalar(value), true) = (&argument.value, self.is_strict()) {
                self.output(value.clone(), site.at);
            }
        }
        let writable: Vec<_> = site.arguments.iter().filter(|argument| self.lets_callee_write(argument)).collect();
        let effects = match self.options.undefined_functions {
            UndefinedFunctions::Strict => return Err(format!("a call of `{name}`, which has no body")),
            _ if routine.never_returns => "ends the run",
            UndefinedFunctions::Harmless if !writable.is_empty() => {
                return Err(format!(
                    "a call of `{name}`, which has no body and gets a writable pointer (see --undefined-functions)"
                ));
            }
            UndefinedFunctions::Havoc if !writable.is_empty() => {
                self.overwrite_arguments(&writable, site.at);
                "returns any value and overwrites only what its arguments lead to"
            }
            UndefinedFunctions::Any => {
                let mut arguments = self.overwrite_arguments(&writable, site.at);
                arguments.extend(self.other_escapes(site));
                self.emit(Op::Mark(Mark::Escape { function: name.clone(), arguments }), site.at);
                "frees nothing, and calls only the functions that it is given"
            }
            _ => "returns any value and has no other effect",
        };
        self.assume_that(format!("`{name}`, which has no body, {effects}"));
        Ok(())
    }

    /// Overwrites what the arguments lead to, and gives the pointers that the callee gets.
    fn overwrite_arguments(&mut self, arguments: &[&Argument], at: Extent) -> Vec<Expr> {
        let mut pointers = Vec::new();
        for (argument, source) in arguments.iter().filter_map(|argument| Some((argument, argument.source?))) {
            match &argument.value {
                Value::Scalar(pointer) => pointers.push((pointer.clone(), widest_pointee(source), self.extent(source))),
                Value::Record(place, ty) => {
                    for (offset, field) in self.writable_pointers(ty) {
                        let pointer = self.read(&self.part_of(place.clone(), ty, offset, &field, None), Ty::Pointer);
                        pointers.extend(field.pointee().map(|pointee| (pointer, pointee.clone(), None)));
                    }
                }
            }
        }
        self.frame.is_assumed = true;
        pointers.iter_mut().for_each(|(pointer, ..)| *pointer = self.save(pointer.clone(), at));
        for (pointer, pointee, extent) in &pointers {
            self.overwrite(pointer, &mut vec![pointee.clone()], *extent, at);
        }
        self.frame.is_assumed = false;
        pointers.into_iter().map(|(pointer, ..)| pointer).collect()
    }

    /// Overwrites what the pointer leads to, up to the end of its object or else `extent` bytes. `types` are the
    /// pointees on the way here, ending with its own. No type is followed twice.
    fn overwrite(&mut self, pointer: &Expr, types: &mut Vec<Type>, extent: Option<u64>, at: Extent) {
        let Some(pointee) = types.last().cloned().filter(|pointee| pointee.signature().is_none()) else { return };
        let inspect = |op| build::unary(self.target.size_type(), op, pointer.clone());
        let (size, offset) = (inspect(UnaryOp::ObjectSize), inspect(UnaryOp::ObjectOffset));
        let room = build::binary(BinaryOp::Subtract, size.clone(), offset.clone());
        let has_room = |bytes: u64| build::with(BinaryOp::GreaterOrEqual, room.clone(), bytes.into());
        let fields = if types.len() <= POINTER_DEPTH { self.writable_pointers(&pointee) } else { Vec::new() };
        self.when(build::binary(BinaryOp::Less, offset, size), at, None, |this| {
            for (offset, field) in fields {
                let Some(next) = field.pointee().filter(|next| !types.iter().any(|earlier| earlier.matches(next)))
                else {
                    continue;
                };
                types.push(next.clone());
                this.when(has_room(offset + this.size_of(&field)), at, None, |this| {
                    let next = this.save(build::load(Ty::Pointer, this.target.advance(pointer.clone(), offset)), at);
                    this.overwrite(&next, types, None, at);
                });
                types.pop();
            }
            let is_writable = build::not(build::unary(Ty::BOOL, UnaryOp::IsReadOnly, pointer.clone()));
            let (may_write, size) = match extent {
                _ if pointee.is_const => return,
                Some(extent) => (build::binary(BinaryOp::And, is_writable, has_room(extent)), this.target.size(extent)),
                None => (is_writable, room.clone()),
            };
            this.when(may_write, at, None, |this| {
                this.emit(Op::Fill { destination: pointer.clone(), byte: None, size }, at)
            });
        });
    }

    /// The size of the object or member whose address the argument is, unless that may run on.
    fn extent(&self, argument: &tree::Expr) -> Option<u64> {
        let ExprKind::Address(place) = &argument.uncast().kind else { return None };
        let is_open = matches!(place.kind, ExprKind::Member(..))
            && matches!(place.ty.kind, TypeKind::Array(_, Length::Fixed(..=1)));
        self.tree.types.size(&place.ty).filter(|_| !is_open)
    }

    /// The pointers in a value of this type that lead to something writable, with their offsets. Those in arrays and
    /// unions are left to proofs.
    fn writable_pointers(&self, ty: &Type) -> Vec<(u64, Type)> {
        let Some(layout) = self.tree.types.layout(ty).filter(|_| !self.tree.types.is_union(ty)) else {
            return Vec::from_iter((ty.pointee().is_some() && self.leads_to_writable(ty, 0)).then(|| (0, ty.clone())));
        };
        let within = |field: &Rc<Field>| {
            self.writable_pointers(&field.ty)
                .into_iter()
                .map(|(offset, ty)| (field.offset + offset, ty))
                .collect::<Vec<_>>()
        };
        layout.fields.iter().flat_map(within).collect()
    }

    /// What else the callee can reach: `errno`, integers that may be addresses, and structs that are passed in memory.
    fn other_escapes(&mut self, site: &CallSite<'t>) -> Vec<Expr> {
        let mut values = Vec::new();
        for argument in &site.arguments {
            match &argument.value {
                Value::Scalar(value) if matches!(value.ty, Ty::Int { bits, .. } if bits >= self.program.machine.pointer_bits()) =>
                {
                    values.push(value.clone());
                }
                Value::Record(Lvalue::Memory(address), _) if self.lets_callee_write(argument) => {
                    values.push(build::load(Ty::Pointer, address.clone()));
                }
                _ => {}
            }
        }
        if let Some(&Entity::Object(errno)) = self.tree.models.get(library::ERRNO)
            && self.uses.contains(&Use::ObjectAddress(errno))
            && let Lvalue::Memory(address) = self.home(errno)
        {
            values.push(address);
        }
        values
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

/// What an argument points to. A `void *` says less than what was converted to it, except whether it is `const`.
fn widest_pointee(argument: &tree::Expr) -> Type {
    let [declared, own] =
        [argument, argument.uncast()].map(|value| value.ty.pointee().cloned().unwrap_or(Type::void()));
    if declared.is_void() { Type { is_const: declared.is_const, ..own } } else { declared }
}
