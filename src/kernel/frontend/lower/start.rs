//! The start function: it initialises the statics, and calls the entry function.

use itertools::Itertools;
use smallvec::SmallVec;

use super::calls::{Argument, CallSite, Value};
use super::expressions::places::Lvalue;
use super::graph::Graph;
use super::{Frame, Lowering};
use crate::kernel::frontend::layout::Leaf;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{Duration, Initializer, ObjectId, Part, RoutineId, Use};
use crate::kernel::frontend::types::Type;
use crate::kernel::frontend::{LoadError, constant, library, limits};
use crate::kernel::program::build;
use crate::kernel::program::{BinaryOp, Choice, Expr, ExprKind, Halt, Op, Role, SiteId, Storage, Ty, VarId, Variable};
use crate::task::{Cancel, Diagnostic};

/// A bound on `argc`, which is above what any process can get.
const MOST_ARGUMENTS: u128 = 1 << 20;

impl<'t> Lowering<'t> {
    /// The statics are known only once all else is lowered, so the edges that initialise them are made last, though
    /// they run first.
    pub(super) fn start(&mut self, entry: Option<RoutineId>, cancel: &Cancel) -> Result<(), LoadError> {
        let (first, [initialised]) = (self.graph.here, self.locations());
        self.graph.here = initialised;
        let nowhere = Extent::default();
        let result = entry.and_then(|entry| self.entry_result(entry));
        let arguments = entry.map(|entry| self.entry_arguments(entry)).transpose()?;
        if let Some((what, at)) = self.tree.unsupported.first() {
            self.unsupported(what, *at);
        }
        for &(_, constructor) in &self.tree.constructors {
            self.invoke(constructor, &CallSite::new([], None, nowhere));
        }
        if let Some((entry, arguments)) = entry.zip(arguments) {
            self.invoke(entry, &CallSite { arguments, result: result.clone(), role: Role::Plain, at: nowhere });
            if let Some((place, Some(ty))) = result.map(|(place, ty)| (place, ty.scalar())) {
                self.output(self.read(&place, ty), self.body(entry).at.last());
            }
            self.exit(nowhere);
        }

        let start = std::mem::replace(&mut self.graph, Graph::new());
        for routine in start.callees() {
            self.function_of(RoutineId::from_raw(routine.raw()));
        }
        self.lower_called_functions(cancel)?;
        (self.graph, self.frame) = (start, Frame::new(self.program.start));
        self.graph.here = first;
        let mut done = 0;
        while done < self.statics.len() {
            for object in self.statics[done..].iter().copied().sorted() {
                self.initialize_static(object)?;
                done += 1;
            }
        }
        self.graph.jump(initialised);
        self.commit();
        Ok(())
    }

    pub(super) fn exit(&mut self, at: Extent) {
        for &(_, destructor) in self.tree.destructors.iter().rev() {
            self.invoke(destructor, &CallSite::new([], None, at));
        }
        self.emit(Op::Halt(Halt::Exit), at);
    }

    /// Room for what the entry function returns. It is global, since the caller holds on to the blocks in it.
    fn entry_result(&mut self, entry: RoutineId) -> Option<(Lvalue, Type)> {
        let ty = &self.tree.routines[entry].signature.result;
        if !self.travels_by_address(ty) {
            let leaves = self.tree.types.leaves(ty).filter(|_| self.is_strict())?;
            let global = |leaf: &Leaf| Variable {
                name: format!("result{}", leaf.path),
                ty: leaf.ty,
                function: None,
                declaration: None,
            };
            let variables: SmallVec<_> = leaves.iter().map(|leaf| self.program.variables.push(global(leaf))).collect();
            for (&target, leaf) in variables.iter().zip(&*leaves) {
                self.emit(Op::Assign { target, value: build::literal(leaf.ty, 0) }, Extent::default());
            }
            return Some((Lvalue::Variables(variables), ty.clone()));
        }
        let (target, site) =
            (self.temporary(Ty::Pointer), self.anonymous_site("result", Storage::Local, Extent::default()));
        self.emit(
            Op::Allocate { target, site, size: self.target.size(self.size_of(ty)), zeroed: false },
            Extent::default(),
        );
        Some((Lvalue::Memory(self.variable(target)), ty.clone()))
    }

    fn entry_arguments(&mut self, entry: RoutineId) -> Result<Vec<Argument<'t>>, Diagnostic> {
        let (body, routine) = (self.body(entry), &self.tree.routines[entry]);
        let is_main = routine.name == "main";
        let is_used = |index: usize| {
            body.parameters.get(index).is_some_and(|&parameter| body.uses.contains(&Use::Object(parameter)))
        };
        let mut arguments: Vec<Argument> = Vec::new();
        for (index, &parameter) in body.parameters.iter().enumerate() {
            let object = &self.tree.objects[parameter];
            let leaves = self.tree.types.leaves(&object.ty);
            let value = match (object.ty.scalar(), arguments.first().map(|first| &first.value)) {
                (Some(ty), _) if !(is_used(index) || (is_main && index == 0 && is_used(1))) => {
                    Value::Scalar(build::literal(ty, 0))
                }
                (Some(Ty::Pointer), Some(Value::Scalar(count))) if is_main && index == 1 => {
                    Value::Scalar(self.command_line(count.clone()))
                }
                _ if leaves.as_ref().is_none_or(|leaves| leaves.iter().any(|leaf| leaf.ty == Ty::Pointer)) => {
                    return Err(self.ask_for_harness(entry, parameter));
                }
                (ty, _) => {
                    let leaves = leaves.unwrap_or_default();
                    let variables =
                        leaves.iter().map(|leaf| self.input(format!("{}{}", object.name, leaf.path), leaf.ty));
                    let place = Lvalue::Variables(variables.collect());
                    ty.map_or(Value::Record(place.clone(), object.ty.clone()), |ty| {
                        Value::Scalar(self.read(&place, ty))
                    })
                }
            };
            if let Value::Scalar(count @ Expr { ty: Ty::Int { bits: 32.., .. }, kind: ExprKind::Var(_) }) = &value
                && is_main
                && index == 0
            {
                self.assume_that(format!("main gets from 1 to {MOST_ARGUMENTS} arguments, which are any strings"));
                let bound = |op, bound| build::with(op, count.clone(), bound);
                let condition = build::binary(
                    BinaryOp::And,
                    bound(BinaryOp::Greater, 0),
                    bound(BinaryOp::LessOrEqual, MOST_ARGUMENTS),
                );
                self.emit(Op::Assume { condition, holds: true }, Extent::default());
            }
            arguments.push(Argument { value, source: None });
        }
        Ok(arguments)
    }

    fn input(&mut self, name: String, ty: Ty) -> VarId {
        let target =
            self.program.variables.push(Variable { name, ty, function: Some(self.program.start), declaration: None });
        self.emit(Op::Havoc { target, choice: Choice::Parameter }, Extent::default());
        target
    }

    fn command_line(&mut self, count: Expr) -> Expr {
        let ty = Type::void().pointer();
        let result = self.temporaries(&ty);
        self.call_helper(library::ARGUMENTS, &CallSite::new([count], Some((result.clone(), ty)), Extent::default()));
        self.read(&result, Ty::Pointer)
    }

    fn ask_for_harness(&self, entry: RoutineId, parameter: ObjectId) -> Diagnostic {
        let (function, object) = (&self.tree.routines[entry].name, &self.tree.objects[parameter]);
        let message = format!(
            "the entry function `{function}` takes `{}`, and it is not known what that may point to or hold",
            object.name
        );
        let help = "give the parameter up, or call the function from a harness of your own";
        self.sources
            .diagnostic(&message, object.naming.map_or(self.body(entry).at, |naming| naming.name))
            .with_help(help)
    }

    fn initialize_static(&mut self, id: ObjectId) -> Result<(), LoadError> {
        let (object, home) = (&self.tree.objects[id], self.home(id));
        let at = object.naming.map_or(Extent::default(), |naming| naming.declarator);
        self.frame.statement = object.naming.and_then(|naming| self.sources.span(naming.declaration));
        let role = self.declaring(id);
        match (&object.duration, &home) {
            _ if self.is_thread_local(id) => self.make_thread_local(id, at, role),
            (Duration::External, _) => {
                // The value that a quantifier is checked for is no part of the program.
                if object.naming.is_none_or(|naming| self.sources.span(naming.name).is_some()) {
                    self.assume_that(format!("`{}`, which is declared and not defined, holds any value", object.name));
                }
                self.forget(&home, self.size_of(&object.ty), &Choice::External, at, role);
            }
            (Duration::Text(text), Lvalue::Memory(Expr { kind: ExprKind::Address(site), .. })) => {
                self.fill_site(*site, text.clone(), true)
            }
            (Duration::Static { initializer, .. }, Lvalue::Memory(Expr { kind: ExprKind::Address(site), .. })) => {
                self.initialize_memory(
                    id,
                    *site,
                    initializer.as_ref().map_or(&[], |initializer| &initializer.parts),
                    at,
                )?;
            }
            (Duration::Static { initializer, .. }, _) => self.initialize_variables(id, initializer.as_ref(), at, role),
            _ => unreachable!("a static lives in variables or at a site"),
        }
        Ok(())
    }

    /// The compiler computes these, so an overflow wraps and is no fault of a run.
    fn static_value(&mut self, part: &'t Part) -> Option<Expr> {
        let ty = part.value.ty.scalar()?;
        Some(
            constant::evaluate(&part.value, self.program.machine)
                .map_or_else(|| self.scalar(&part.value), |bits| build::from_bits(ty, bits)),
        )
    }

    pub(super) fn initialize_variables(
        &mut self,
        id: ObjectId,
        initializer: Option<&'t Initializer>,
        at: Extent,
        mut role: Role,
    ) {
        let (home, ty) = (self.home(id), &self.tree.objects[id].ty);
        let leaves = self.tree.types.leaves(ty).unwrap_or_default();
        for (leaf, (place, ty)) in leaves.iter().zip(self.leaves(&home, ty)) {
            let part =
                initializer.and_then(|initializer| initializer.parts.iter().find(|part| part.offset == leaf.offset));
            let value = part.and_then(|part| self.static_value(part)).unwrap_or(build::literal(ty, 0));
            self.write(&place, value, at, std::mem::replace(&mut role, Role::Plain));
        }
    }

    /// Constants become the site's bytes. Addresses are stored, which a read-only site does not allow.
    fn initialize_memory(
        &mut self,
        id: ObjectId,
        site: SiteId,
        parts: &'t [Part],
        at: Extent,
    ) -> Result<(), LoadError> {
        let object = &self.tree.objects[id];
        let (mut bytes, mut read_only) = (Vec::new(), object.ty.is_const && !object.ty.is_volatile);
        for part in parts {
            let (value, size) = (self.static_value(part), self.size_of(&part.value.ty));
            if part.offset + size > limits::INITIALISED_BYTES {
                return Err(limits::exceeded(format!(
                    "`{}` has values beyond its first {} MiB",
                    object.name,
                    limits::INITIALISED_BYTES >> 20
                )));
            }
            let start = part.offset as usize;
            bytes.resize(bytes.len().max(start + part.bits.map_or(size, |bits| bits.bytes().into()) as usize), 0);
            match (value, part.value.root().map(|root| &self.tree.objects[root].duration)) {
                (Some(value), _) if let Some(bits) = build::bits_of(&value) => {
                    let (shift, width) =
                        part.bits.map_or((0, 8 * value.ty.bytes(self.program.machine) as u8), |field| {
                            (field.shift, field.width)
                        });
                    write_bits(&mut bytes[start..], shift, width, bits);
                }
                (Some(value), _) => {
                    let home = self.home(id);
                    self.write(
                        &self.part_of(home, &object.ty, part.offset, &part.value.ty, part.bits),
                        value,
                        at,
                        Role::Plain,
                    );
                    read_only = false;
                }
                (None, Some(Duration::Text(text))) => {
                    bytes[start..][..size as usize].iter_mut().zip(text).for_each(|(byte, unit)| *byte = *unit)
                }
                (None, _) => self.unsupported("an initialiser that is not constant", at),
            }
        }
        self.fill_site(site, bytes, read_only);
        Ok(())
    }

    fn fill_site(&mut self, site: SiteId, mut contents: Vec<u8>, is_read_only: bool) {
        if let Storage::Static { bytes, read_only, .. } = &mut self.program.sites[site].storage {
            contents.truncate(contents.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
            (*bytes, *read_only) = (contents, is_read_only);
        }
    }
}

fn write_bits(bytes: &mut [u8], shift: u8, width: u8, value: u128) {
    for bit in 0..usize::from(width) {
        let (byte, position) = ((bit + usize::from(shift)) / 8, (bit + usize::from(shift)) % 8);
        bytes[byte] = bytes[byte] & !(1 << position) | ((value >> bit & 1) as u8) << position;
    }
}
