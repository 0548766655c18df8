//! The harness for an entry function that takes pointers. It is C, and is read as the end of the function's file.

mod callbacks;
mod roles;
mod uses;
mod writer;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

pub(super) use uses::PointerUses;

use super::{Checker, Symbol};
use crate::kernel::frontend::tree::{Body, Duration, RoutineId, Use};
use crate::kernel::frontend::types::TypeKind;
use crate::kernel::frontend::{ENTRY_FUNCTION, LoadError, syntax};
use crate::kernel::program::SourceFile;
use crate::task::Stop;
use roles::Slot;
use uses::{Holder, Usage};
use writer::{DEPTH, Writer};

pub(crate) struct Harness {
    /// It defines [`ENTRY_FUNCTION`].
    pub text: String,
    /// What it takes for granted of the arguments.
    pub precondition: Vec<String>,
}

impl Checker {
    /// The position of the unit that holds the function's body.
    pub(super) fn unit_of(&self, body: &Body) -> usize {
        self.units.partition_point(|(base, _)| *base <= body.at.start) - 1
    }

    pub(super) fn pointer_uses(&self, unit: usize) -> PointerUses {
        let bodies = self.tree.routines.iter().filter(|routine| !routine.is_model).flat_map(|routine| &routine.body);
        PointerUses::of(&self.tree, bodies.filter(|body| self.unit_of(body) == unit))
    }

    /// The bodies of the function and of all that it may call, other than the library's.
    fn reachable_bodies(&self, entry: RoutineId) -> Vec<&Body> {
        let (mut uses, mut bodies) = (IndexSet::<_, FxBuildHasher>::from_iter([Use::Call(entry)]), Vec::new());
        let mut next = 0;
        while let Some(&used) = uses.get_index(next) {
            match used {
                Use::RoutineAddress(routine) => uses.extend([Use::Call(routine)]),
                Use::Call(routine) => {
                    let routine = &self.tree.routines[self.tree.resolve(routine)];
                    let body = routine.body.as_ref().filter(|_| !routine.is_model);
                    uses.extend(body.iter().flat_map(|body| &body.uses));
                    bodies.extend(body);
                }
                Use::Object(object) | Use::ObjectAddress(object)
                    if let Duration::Static { uses: more, .. } = &self.tree.objects[object].duration =>
                {
                    uses.extend(more)
                }
                _ => {}
            }
            next += 1;
        }
        bodies
    }

    pub(super) fn needs_harness(&self, entry: RoutineId) -> bool {
        let routine = &self.tree.routines[entry];
        let mut types =
            routine.body.iter().flat_map(|body| &body.parameters).map(|&parameter| &self.tree.objects[parameter].ty);
        routine.name != "main"
            && types.any(|ty| self.types().leaves(ty).is_none() || roles::has_pointers(self.types(), ty))
    }

    fn harness(&self, entry: RoutineId, body: &Body) -> Result<Harness, Stop> {
        let (routine, unit) = (&self.tree.routines[entry], self.unit_of(body));
        let uses = PointerUses::of(&self.tree, self.reachable_bodies(entry).into_iter());
        let (uses, scope) = (&uses.with_casts_of(self.pointer_uses(unit)), &self.file_scopes[unit]);
        let slots = body.parameters.iter().map(|id| Slot {
            name: self.tree.objects[*id].name.clone(),
            ty: self.tree.objects[*id].ty.clone(),
            usage: Usage { is_read: true, ..uses.usage(&Holder::Variable(*id)) },
            declared_length: self.declared_lengths.get(id).copied(),
        });
        let holders = body.parameters.iter().copied().map(Holder::Variable).collect_vec();
        let slots = roles::with_real_types(self.types(), uses, slots.collect(), &holders);
        let typedefs = scope.names.iter().filter_map(|(name, symbol)| {
            if let Symbol::Typedef(ty) = symbol { Some((name.clone(), ty)) } else { None }
        });
        let tags = scope
            .tags
            .iter()
            .map(|(tag, ty)| (format!("{} {tag}", if self.types().is_union(ty) { "union" } else { "struct" }), ty));
        let named = typedefs.filter(|(_, ty)| !ty.is_const && !ty.is_volatile).chain(tags);
        let records =
            named.filter_map(|(name, ty)| if let TypeKind::Record(id) = ty.kind { Some((id, name)) } else { None });
        // The shortest name comes last, and so stays.
        let records = records.sorted_by_key(|(_, name)| std::cmp::Reverse((name.len(), name.clone()))).collect();
        let (taken, callbacks, lines) = (scope.names.keys().cloned().collect(), Vec::new(), Vec::new());
        let mut writer = Writer { types: self.types(), uses, records, taken, callbacks, lines, indent: 1, objects: 0 };
        let refusal = |position: usize| {
            Stop::Unsupported(format!("`{}` as a parameter of the entry function", slots[position].name))
        };
        let is_list = |slot: &Slot| {
            slot.ty
                .pointee()
                .zip(self.va_list.as_ref().and_then(|list| list.element()))
                .is_some_and(|(own, list)| own.matches(list))
        };
        slots.iter().position(is_list).map_or(Ok(()), |position| Err(refusal(position)))?;
        let (names, mut precondition) = writer.arguments(&slots).map_err(refusal)?;
        let is_routine = |symbol: &Symbol| matches!(symbol, Symbol::Routine(id, _) if *id == entry);
        let name = scope
            .names
            .iter()
            .filter(|(_, symbol)| is_routine(symbol))
            .map(|(name, _)| name)
            .min()
            .unwrap_or(&routine.name);
        let arguments = names
            .iter()
            .zip(&slots)
            .map(|(name, slot)| if slot.ty.pointee().is_some() { format!("(void *) {name}") } else { name.clone() });
        let (call, result) = (format!("{name}({})", arguments.collect_vec().join(", ")), &routine.signature.result);
        let (result, last) = match writer.spell(result).filter(|_| result.is_arithmetic()) {
            Some(spelling) => (spelling, format!("return {call};")),
            None if result.pointee().is_some() => ("void *".into(), format!("return (void *) {call};")),
            None if result.is_void() => ("void ".into(), format!("{call};")),
            None => ("void ".into(), format!("static __typeof__({call}) mc_result;\n  mc_result = {call};")),
        };
        if slots.iter().any(|slot| roles::has_pointers(self.types(), slot.ty.pointee().unwrap_or(&slot.ty))) {
            precondition.push(format!("the pointers within the arguments lead to objects of their own, up to {DEPTH} structs deep, as `mc harness` shows"));
        }
        if slots.iter().filter(|slot| slot.ty.pointee().is_some()).count() > 1 {
            precondition.push("no two arguments overlap".into());
        }
        let lines: String = writer.lines.iter().map(|line| format!("{line}\n")).collect();
        Ok(Harness {
            text: format!("{}{result}{ENTRY_FUNCTION}(void) {{\n{lines}  {last}\n}}\n", writer.callbacks.concat()),
            precondition,
        })
    }

    /// The harness of the function with this name, and the position of its file among those given.
    pub fn harness_of(&self, name: &str, prefers_first_file: bool) -> Result<(Harness, usize), LoadError> {
        let entry = self.entry(name, prefers_first_file)?;
        let body = self.tree.routines[entry].body.as_ref().expect("an entry function has a body");
        Ok((self.harness(entry, body)?, self.unit_of(body)))
    }

    /// Reads the harness in the scope of its function's file. Gives the function that it defines.
    pub(super) fn add_harness(&mut self, harness: &Harness, unit: usize) -> Result<RoutineId, LoadError> {
        let file = self.sources.add_file(
            self.paths[unit].clone() + SourceFile::HARNESS_SUFFIX,
            harness.text.as_bytes().into(),
            false,
        );
        let scope = std::mem::take(&mut self.file_scopes[unit]);
        let is_type = |name: &String| matches!(scope.names.get(name), Some(Symbol::Typedef(_)));
        let types = syntax::names(&harness.text).filter(is_type).unique().collect_vec();
        let checked = syntax::parse_continuation(file, &types, &mut self.sources)
            .and_then(|unit| self.check_unit(&unit, false, scope));
        match checked.err().or(self.take_faults().into_iter().next()) {
            Some(fault) => {
                Err(Stop::Unsupported(format!("{} in the harness of the entry function", fault.message)).into())
            }
            None => Ok(self.entry(ENTRY_FUNCTION, false)?),
        }
    }
}
