//! Where each object lives: in variables, or in memory.

mod lengths;
mod padding;
pub(super) mod scopes;
pub(super) mod source_types;

use smallvec::smallvec;

use super::Lowering;
use super::expressions::places::Lvalue;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{Duration, Initializer, Local, ObjectId, Part, RoutineId, Use};
use crate::kernel::frontend::types::{Length, Type, TypeKind};
use crate::kernel::program::build;
use crate::kernel::program::{
    Choice, Declaration, DeclarationId, Expr, ExprKind, Mark, Op, Role, Site, SiteId, Storage, Ty, VarId, Variable,
};
use crate::task::Processor;

impl<'t> Lowering<'t> {
    pub(super) fn home(&mut self, id: ObjectId) -> Lvalue {
        if let Some(home) = &self.homes[id] {
            return home.clone();
        }
        let object = &self.tree.objects[id];
        let is_local = matches!(object.duration, Duration::Automatic);
        let (function, declaration) = (is_local.then_some(self.frame.function), self.declaration(id));
        let name =
            if object.name.is_empty() { format!("tmp#{}", self.program.variables.len()) } else { object.name.clone() };
        let is_thread_local = self.is_thread_local(id);
        let is_shared = self.program.has_threads && !is_local && !is_thread_local;
        let is_addressed = object.needs_memory || is_shared || self.uses.contains(&Use::ObjectAddress(id));
        let mut add = |name, ty| {
            let variable = self.program.variables.push(Variable { name, ty, function, declaration });
            self.program.thread_locals.extend(is_thread_local.then_some(variable));
            variable
        };
        let home = match self.tree.types.leaves(&object.ty).filter(|_| !is_addressed) {
            Some(leaves) => {
                Lvalue::Variables(leaves.iter().map(|leaf| add(format!("{name}{}", leaf.path), leaf.ty)).collect())
            }
            None if is_local || is_thread_local => {
                Lvalue::Memory(Expr { ty: Ty::Pointer, kind: ExprKind::Var(add(format!("&{name}"), Ty::Pointer)) })
            }
            None => {
                let storage =
                    Storage::Static { size: self.static_size(id).unwrap_or(0), bytes: Vec::new(), read_only: false };
                let site = self.program.sites.push(Site {
                    name,
                    storage,
                    alignment: self.alignment_of(id),
                    holds_inputs: false,
                    declaration,
                });
                Lvalue::Memory(build::address_of(site))
            }
        };
        self.statics.extend((!is_local).then_some(id));
        self.homes[id].insert(home).clone()
    }

    /// The x86-64 ABI aligns a named array of 16 bytes or more, or of variable length, to 16.
    fn alignment_of(&self, id: ObjectId) -> u64 {
        let (object, types) = (&self.tree.objects[id], &self.tree.types);
        let is_large_array = object.ty.element().is_some() && types.size(&object.ty).is_none_or(|size| size >= 16);
        let is_widened = is_large_array
            && object.naming.is_some()
            && types.is_lp64()
            && types.machine.processor == Processor::X86
            && self.is_strict();
        object.alignment.max(types.alignment(&object.ty)).max(if is_widened { 16 } else { 1 })
    }

    /// The size of a static, including the values of a flexible member. A tentative array of unknown length has one
    /// element.
    pub(super) fn static_size(&self, id: ObjectId) -> Option<u64> {
        let (object, types) = (&self.tree.objects[id], &self.tree.types);
        match (&object.duration, &object.ty.kind) {
            (Duration::Static { initializer: Some(initializer), .. }, _) => {
                let end = |part: &Part| {
                    part.offset + part.bits.map_or(types.size(&part.value.ty).unwrap_or(0), |bits| bits.bytes().into())
                };
                types.size(&object.ty).max(initializer.parts.last().map(end))
            }
            (Duration::Static { .. }, TypeKind::Array(element, Length::Unknown)) => types.size(element),
            _ => types.size(&object.ty).filter(|_| !object.ty.is_void()),
        }
    }

    fn declaration(&mut self, id: ObjectId) -> Option<DeclarationId> {
        let object = &self.tree.objects[id];
        let naming = object.naming?;
        let span = self.sources.span(naming.name)?;
        let block = naming.block.and_then(|block| self.sources.span(block)).filter(|block| block.file == span.file);
        let end = block.map_or(self.program.files[span.file].bytes.len() as u32, |block| block.end.offset + 1);
        let declaration = Declaration {
            name: object.name.clone(),
            function: None,
            span,
            scope: span.start.offset..end,
            is_external: self.externals.contains(&id),
            is_const: object.ty.is_const && !object.ty.is_volatile,
            ty: self.source_types.add(&object.ty, &self.tree.types),
        };
        Some(*self.declarations.entry(id).insert_entry(self.program.declarations.push(declaration)).get())
    }

    pub(super) fn declaring(&self, object: ObjectId) -> Role {
        self.declarations.get(&object).map_or(Role::Plain, |&declaration| Role::Declaration(declaration))
    }

    pub(super) fn routine_address(&mut self, routine: RoutineId) -> Expr {
        let routine = self.tree.resolve(routine);
        build::address_of(*self.routine_sites.entry(routine).or_insert_with(|| {
            let storage = Storage::Static { size: 0, bytes: Vec::new(), read_only: true };
            self.program.sites.push(Site {
                name: self.tree.routines[routine].name.clone(),
                storage,
                alignment: 1,
                holds_inputs: false,
                declaration: None,
            })
        }))
    }

    /// The variable that points to a local in memory.
    pub(super) fn handle(&mut self, object: ObjectId) -> Option<VarId> {
        if let Lvalue::Memory(Expr { kind: ExprKind::Var(handle), .. }) = self.home(object) {
            Some(handle)
        } else {
            None
        }
    }

    pub(super) fn anonymous_site(&mut self, name: &str, storage: Storage, at: Extent) -> SiteId {
        let place = self.sources.span(at).map(|span| format!("line {}", span.start.line));
        let name = format!("{name}@{}", place.as_ref().unwrap_or(&self.program.functions[self.frame.function].name));
        self.program.sites.push(Site { name, storage, alignment: 16, holds_inputs: false, declaration: None })
    }

    /// Starts a local's life, with no value unless it is zeroed. Unnamed variables are always assigned before a read.
    pub(super) fn create(&mut self, id: ObjectId, size: Option<Expr>, zeroed: bool, at: Extent, role: Role) {
        let object = &self.tree.objects[id];
        let Some(target) = self.handle(id) else {
            let home = self.home(id);
            if object.naming.is_some() {
                self.forget(&home, 0, &Choice::Uninitialised, at, role);
            }
            return;
        };
        let alignment = self.alignment_of(id);
        let site = *self.local_sites.entry(id).or_insert_with(|| {
            let declaration = self.declarations.get(&id).copied();
            self.program.sites.push(Site {
                name: object.name.clone(),
                storage: Storage::Local,
                alignment,
                holds_inputs: false,
                declaration,
            })
        });
        let size = size.unwrap_or_else(|| self.target.size(self.size_of(&object.ty)));
        self.emit_as(Op::Allocate { target, site, size, zeroed }, at, role);
    }

    /// Makes the value at a place arbitrary.
    pub(super) fn forget(&mut self, place: &Lvalue, size: u64, choice: &Choice, at: Extent, mut role: Role) {
        match place {
            Lvalue::Variables(variables) => {
                for &target in variables {
                    self.emit_as(
                        Op::Havoc { target, choice: choice.clone() },
                        at,
                        std::mem::replace(&mut role, Role::Plain),
                    );
                }
            }
            Lvalue::Memory(address) | Lvalue::Bits(address, _) => {
                self.emit_as(
                    Op::Fill { destination: address.clone(), byte: None, size: self.target.size(size) },
                    at,
                    role,
                );
                if *choice == Choice::Uninitialised {
                    self.mark(Mark::Uninitialised { address: address.clone(), size }, at);
                }
            }
        }
    }

    pub(super) fn declare(&mut self, local: &'t Local) {
        let object = &self.tree.objects[local.object];
        let at = object.naming.map_or(Extent::default(), |naming| naming.declarator);
        let size = local.size.as_ref().map(|size| self.scalar(size));
        let home = self.home(local.object);
        let is_variables = matches!(home, Lvalue::Variables(_));
        let has_scalar_value =
            object.ty.scalar().is_some() && local.initializer.as_ref().is_some_and(|value| !value.parts.is_empty());
        let declaring = self.declaring(local.object);
        let (first, last) = if has_scalar_value || (is_variables && local.initializer.is_some()) {
            (Role::Plain, declaring)
        } else {
            (declaring, Role::Plain)
        };
        let zeroes = local.initializer.as_ref().is_some_and(|initializer| initializer.zeroes);
        if !local.is_hoisted {
            if !is_variables || local.initializer.is_none() || local.is_circular {
                self.create(local.object, size, zeroes, at, first);
            }
            self.frame.scopes.add_object(local.object);
        } else if local.initializer.is_none() {
            self.forget(&home, self.size_of(&object.ty), &Choice::Uninitialised, at, first);
        }
        if let Some(initializer) = &local.initializer {
            self.initialize(local.object, initializer, zeroes && !local.is_hoisted, at, last);
        }
        if let Some(cleanup) = &local.cleanup {
            self.frame.scopes.add_cleanup(cleanup);
        }
    }

    /// `is_zeroed` says that the object's memory is all zero already. The role goes to the first edge that writes.
    pub(super) fn initialize(
        &mut self,
        id: ObjectId,
        initializer: &'t Initializer,
        is_zeroed: bool,
        at: Extent,
        mut role: Role,
    ) {
        let (home, ty) = (self.home(id), &self.tree.objects[id].ty);
        let places: Vec<Lvalue> = initializer
            .parts
            .iter()
            .map(|part| self.part_of(home.clone(), ty, part.offset, &part.value.ty, part.bits))
            .collect();
        match &home {
            Lvalue::Variables(variables) if initializer.zeroes => {
                let has_value = |variable| {
                    places.iter().any(|place| matches!(place, Lvalue::Variables(own) if own.contains(variable)))
                };
                for &target in variables.iter().filter(|variable| !has_value(variable)) {
                    let value = build::literal(self.program.variables[target].ty, 0);
                    self.emit_as(Op::Assign { target, value }, at, std::mem::replace(&mut role, Role::Plain));
                }
            }
            Lvalue::Memory(address) if initializer.zeroes && !is_zeroed => {
                let (byte, size) = (Some(build::literal(build::BYTE, 0)), self.target.size(self.size_of(ty)));
                self.emit(Op::Fill { destination: address.clone(), byte, size }, at);
            }
            _ => {}
        }
        let skips_zeros = initializer.zeroes
            && matches!(home, Lvalue::Memory(_))
            && !initializer.parts.iter().any(|part| part.value.ty.scalar().is_none());
        let values: Vec<_> = initializer.parts.iter().map(|part| &part.value).collect();
        let mut group = self.begin_operands(&values, false, at);
        for (index, (part, place)) in initializer.parts.iter().zip(places).enumerate() {
            if !(skips_zeros && role == Role::Plain && part.value.is_zero()) {
                self.evaluate_into(&part.value, &place, at, std::mem::replace(&mut role, Role::Plain));
            }
            group.iter_mut().for_each(|group| self.end_operand(group, index));
        }
        // Programs rely on `= {0}` to clear the padding too, and compilers oblige.
        if initializer.zeroes && !values.iter().all(|value| value.is_zero()) {
            self.mark_padding(&home, ty, true, at);
        }
    }

    /// Room for a copy of a struct, until the function returns.
    pub(super) fn scratch(&mut self, ty: &Type, at: Extent) -> Lvalue {
        if !self.travels_by_address(ty) {
            return self.temporaries(ty);
        }
        let (target, site) = (self.temporary(Ty::Pointer), self.anonymous_site("copy", Storage::Alloca, at));
        self.emit(Op::Allocate { target, site, size: self.target.size(self.size_of(ty)), zeroed: false }, at);
        Lvalue::Memory(self.variable(target))
    }

    /// New variables for a scalar, or for a struct that can live in some.
    pub(super) fn temporaries(&mut self, ty: &Type) -> Lvalue {
        let leaves = self.tree.types.leaves(ty);
        Lvalue::Variables(
            leaves.map_or(smallvec![], |leaves| leaves.iter().map(|leaf| self.temporary(leaf.ty)).collect()),
        )
    }
}
