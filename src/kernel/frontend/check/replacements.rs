//! Functions whose bodies give way: to a stub, to a contract, or to nothing.

use std::path::Path;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Checked, Checker};
use crate::kernel::frontend::syntax::{BODY_OF, CONTRACT_OF, ENFORCE};
use crate::kernel::frontend::tree::{
    Binding, Duration, Entity, ObjectId, Routine, RoutineId, Statement, StatementKind, Use,
};
use crate::kernel::frontend::{Dialect, FrontendOptions};
use crate::task::Diagnostic;

const FILE_LOCAL: &str = "__CPROVER_file_local_";

/// A function that has a contract.
pub(crate) struct Contracted {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub has_body: bool,
}

impl Checker {
    /// Lets the files that are read from now on define again what is defined.
    pub fn expect_stubs(&mut self) {
        self.bodies.clear();
        for routine in self.tree.routines.iter_mut().filter(|routine| !routine.is_model) {
            routine.binding = routine.binding.map(|_| Binding::Inline);
        }
        for object in &mut self.tree.objects {
            if let Duration::Static { is_weak, .. } = &mut object.duration {
                *is_weak = true;
            }
        }
    }

    /// Carries out what the options ask for, once all files are read. The stubs are the last.
    pub fn replace_functions(&mut self, options: &FrontendOptions) -> Result<(), Diagnostic> {
        if options.dialect == Dialect::Cbmc {
            self.link_error = None;
        }
        let first_stub = self.units.len() - options.stubs.len();
        let is_stub = |this: &Self, id: RoutineId| {
            this.tree.routines[id].body.as_ref().is_some_and(|body| this.unit_of(body) >= first_stub)
        };
        for (name, id) in self.external_routines() {
            let own = &self.tree.routines[id];
            if is_stub(self, id) && own.binding > Some(Binding::Inline) {
                self.defined_as(&name)
                    .into_iter()
                    .filter(|&other| other != id)
                    .for_each(|other| self.replace(other, Some(id)));
            } else if name.starts_with(FILE_LOCAL) && own.binding.is_none() {
                self.tree.routines[id].substitute = self.defined_as(&name).first().copied();
            }
        }
        for name in &options.bodiless {
            let found = self.defined_as(name);
            if found.is_empty() && options.dialect != Dialect::Cbmc {
                return Err(Diagnostic::new(format!("--no-body names `{name}`, which no file defines")));
            }
            let found = found.into_iter().filter(|&id| !is_stub(self, id)).collect_vec();
            found.into_iter().for_each(|id| self.replace(id, None));
        }
        // What stands for a function that has been replaced goes on to the replacement.
        for id in self.tree.routines.indices() {
            self.tree.routines[id].substitute =
                self.tree.routines[id].substitute.map(|target| self.tree.resolve(target));
        }
        self.apply_contracts(options)
    }

    pub fn contracted(&self) -> Vec<Contracted> {
        let names =
            self.tree.routines.iter().filter_map(|routine| Some((routine.name.strip_prefix(ENFORCE)?, routine)));
        let describe = |(name, check): (&str, &Routine)| {
            let own = self.defined_as(name).first().and_then(|&id| self.tree.routines[id].body.as_ref());
            let span = self.sources.span(own.or(check.body.as_ref())?.at)?;
            let file = self.sources.files[span.file].name.clone();
            Some(Contracted { name: name.into(), file, line: span.start.line, has_body: own.is_some() })
        };
        names.unique_by(|(name, _)| *name).filter_map(describe).collect()
    }

    fn external_routines(&self) -> Vec<(String, RoutineId)> {
        let routines = self.externals.iter().filter_map(|(name, entity)| match entity {
            Entity::Routine(id) => Some((name.clone(), *id)),
            Entity::Object(_) => None,
        });
        routines.sorted().collect()
    }

    /// The functions with bodies that have the name, or that CBMC exports under it.
    fn defined_as(&self, name: &str) -> Vec<RoutineId> {
        let is_exported = |routine: &Routine| {
            let stem = name.strip_prefix(FILE_LOCAL)?.strip_suffix(&routine.name)?.strip_suffix('_')?;
            let file = &self.sources.files[self.sources.span(routine.body.as_ref()?.at)?.file].name;
            Some(Path::new(file).file_name()?.to_str()?.replace(['.', '-'], "_") == stem)
        };
        let is_named = |routine: &Routine| routine.name == name || is_exported(routine) == Some(true);
        let routines = self.tree.routines.iter_enumerated();
        routines.filter(|(_, own)| own.body.is_some() && !own.is_model && is_named(own)).map(|(id, _)| id).collect()
    }

    fn replace(&mut self, id: RoutineId, substitute: Option<RoutineId>) {
        let routine = &mut self.tree.routines[id];
        (routine.body, routine.substitute, routine.binding) = (None, substitute, substitute.map(|_| Binding::Strong));
    }

    /// The function that `syntax/cprover` has made from the contract.
    fn made_for(&self, prefix: &str, name: &str) -> Result<RoutineId, Diagnostic> {
        let texts = self.defined_as(name).into_iter().flat_map(|id| self.bodies.get(&id)?.first().map(|text| text.0));
        if !texts.into_iter().all_equal() {
            return Err(Diagnostic::new(format!("several functions are named `{name}`, and one has a contract")));
        }
        self.defined_as(&format!("{prefix}{name}"))
            .first()
            .copied()
            .ok_or_else(|| Diagnostic::new(format!("`{name}` has no contract")))
    }

    fn apply_contracts(&mut self, options: &FrontendOptions) -> Result<(), Diagnostic> {
        let named = |this: &Self, name: &str| {
            this.tree
                .routines
                .indices()
                .filter(|&id| this.tree.routines[id].name == name && !this.tree.routines[id].is_model)
                .collect_vec()
        };
        let mut used = Vec::new();
        for name in options.used_contracts.iter().unique() {
            let stand_in = self.made_for(CONTRACT_OF, name)?;
            used.push((stand_in, named(self, name)));
            named(self, name).into_iter().for_each(|id| self.tree.routines[id].substitute = Some(stand_in));
        }
        // A block is fresh only if the function has no other way to it.
        let statics = self
            .tree
            .objects
            .iter()
            .flat_map(|object| if let Duration::Static { uses, .. } = &object.duration { &uses[..] } else { &[] });
        let uses = self.tree.routines.iter().flat_map(|routine| &routine.body).flat_map(|body| &body.uses);
        let is_used: FxHashSet<Use> = uses.chain(statics).copied().collect();
        let reached = used.iter().map(|(_, own)| self.statics_reached_from(own)).collect_vec();
        for ((stand_in, _), mut objects) in used.iter().zip(reached) {
            objects.retain(|&object| is_used.contains(&Use::ObjectAddress(object)));
            self.begin_with(*stand_in, &objects, false);
        }
        if let Some(name) = &options.enforced_contract {
            let check = self.made_for(ENFORCE, name)?;
            let own = *self.defined_as(name).first().ok_or_else(|| Diagnostic::new(format!("`{name}` has no body")))?;
            self.begin_with(check, &self.statics_reached_from(&[check, own]), true);
            // Calls within the body are still those of the function, and so may be replaced by its contract.
            if let Some(&moved) = named(self, &format!("{BODY_OF}{name}")).first() {
                self.tree.routines.swap(own, moved);
                self.tree.routines[own].name = name.clone();
                let substitute = self.tree.routines[moved].substitute.take();
                self.replace(own, substitute.or(Some(moved)));
                let namings = self.tree.objects.iter_mut().filter_map(|object| object.naming.as_mut());
                namings.filter(|naming| naming.routine == Some(own)).for_each(|naming| naming.routine = Some(moved));
            }
        }
        for (stand_in, own) in used {
            own.into_iter().for_each(|id| self.replace(id, Some(stand_in)));
        }
        Ok(())
    }

    /// Those of the program that can be written, through both the bodies and the contracts.
    fn statics_reached_from(&self, routines: &[RoutineId]) -> Vec<ObjectId> {
        let mut uses: IndexSet<_, FxBuildHasher> = routines.iter().copied().map(Use::Call).collect();
        let (mut next, mut found) = (0, Vec::new());
        while let Some(&used) = uses.get_index(next) {
            match used {
                Use::Call(id) | Use::RoutineAddress(id) if !self.tree.routines[id].is_model => {
                    let routine = &self.tree.routines[id];
                    uses.extend(
                        routine
                            .body
                            .iter()
                            .flat_map(|body| &body.uses)
                            .copied()
                            .chain(routine.substitute.map(Use::Call)),
                    );
                }
                Use::Object(id) => {
                    let object = &self.tree.objects[id];
                    if let Duration::Static { uses: own, .. } = &object.duration {
                        uses.extend(own);
                    }
                    let is_static = matches!(object.duration, Duration::Static { .. } | Duration::External);
                    let is_own = object.naming.is_some_and(|naming| {
                        self.sources.span(naming.name).is_some() && !self.sources.is_system(naming.name)
                    });
                    let is_const = std::iter::successors(Some(&object.ty), |ty| ty.element()).any(|ty| ty.is_const);
                    found.extend((is_static && is_own && !is_const).then_some(id));
                }
                _ => {}
            }
            next += 1;
        }
        found
    }

    /// Has the function first tell the models of the statics, which may then get any values.
    fn begin_with(&mut self, id: RoutineId, objects: &[ObjectId], makes_arbitrary: bool) {
        let Some(mut body) = self.tree.routines[id].body.take() else { return };
        let at = body.at;
        let mut calls = |object: ObjectId| -> Checked<Vec<_>> {
            self.unit.uses.push(Use::Object(object));
            let address = self.address(self.object_place(object, at))?;
            let size = self.size_constant(self.types().size(&self.tree.objects[object].ty).unwrap_or(0), at);
            let mut calls = vec![self.call_model("__builtin_mc_note_static", vec![address.clone()], at)?];
            if makes_arbitrary {
                calls.push(self.call_model("__builtin_mc_make_arbitrary", vec![address, size], at)?);
            }
            Ok(calls)
        };
        let calls = objects.iter().flat_map(|&object| calls(object).expect("a static has an address")).collect_vec();
        body.block
            .statements
            .splice(..0, calls.into_iter().map(|call| Statement { kind: StatementKind::Expr(call), at }));
        body.uses.append(&mut self.unit.uses);
        self.tree.routines[id].body = Some(body);
    }
}
