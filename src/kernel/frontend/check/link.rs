//! Finds what the entry function can reach, and the library's models for what has no definition.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Checker, Scope, TypedCondition};
use crate::kernel::frontend::syntax::{self, SourceMap};
use crate::kernel::frontend::tree::{Duration, Entity, Object, ObjectId, RoutineId, Tree, Use};
use crate::kernel::frontend::{Condition, FrontendOptions, LoadError, library};
use crate::kernel::program::Undefined;
use crate::task::{Diagnostic, Rules};

pub(in crate::kernel::frontend) struct Linked {
    pub tree: Tree,
    pub sources: SourceMap,
    /// `None` for a library, which has the exported routines instead.
    pub entry: Option<RoutineId>,
    pub exported: Vec<RoutineId>,
    /// What the entry function's harness takes for granted.
    pub precondition: Vec<String>,
    /// What the entry function refers to, directly or not.
    pub uses: IndexSet<Use, FxBuildHasher>,
    pub undefined: Vec<Undefined>,
    /// The objects that other files can name.
    pub externals: FxHashSet<ObjectId>,
    pub conditions: Vec<Result<TypedCondition, String>>,
}

impl Checker {
    pub fn link(mut self, options: &FrontendOptions, conditions: &[Condition]) -> Result<Linked, LoadError> {
        if let Some(error) = self.link_error {
            return Err(error.into());
        }
        self.finish_symbols();
        let exported: Vec<_> = options.exported.iter().filter_map(|name| self.entry(name, false).ok()).collect();
        let name = options.entry.as_deref().unwrap_or("main");
        let mut entry =
            options.exported.is_empty().then(|| self.entry(name, options.prefers_first_file)).transpose()?;
        let mut precondition = Vec::new();
        if entry.is_some_and(|entry| self.needs_harness(entry)) {
            let (harness, unit) = self.harness_of(name, options.prefers_first_file)?;
            (entry, precondition) = (Some(self.add_harness(&harness, unit)?), harness.precondition);
        }
        // The attribute acts where the function is defined.
        for list in [&mut self.tree.constructors, &mut self.tree.destructors] {
            let defined_at = |routine: RoutineId| self.tree.routines[routine].body.as_ref().map(|body| body.at.start);
            list.sort_by_key(|&(priority, routine)| (priority, defined_at(routine)));
        }
        let constructors = self.tree.constructors.iter().map(|&(_, routine)| routine);
        let mut uses: IndexSet<_, _> =
            constructors.chain(entry).chain(exported.iter().copied()).map(Use::Call).collect();
        let takes_arguments = entry
            .and_then(|entry| self.tree.routines[entry].body.as_ref())
            .is_some_and(|body| body.parameters.len() > 1);
        uses.extend(takes_arguments.then(|| self.helper(library::ARGUMENTS)).flatten());
        let mut next = 0;
        while let Some(&used) = uses.get_index(next) {
            match used {
                Use::Object(object) | Use::ObjectAddress(object) => uses.extend(self.link_object(object)),
                Use::Call(routine) => uses.extend(self.link_routine(routine)),
                Use::RoutineAddress(routine) => {
                    uses.extend([Use::Call(routine)]);
                    uses.extend(self.formatter(routine).map(|_| Use::Formats { is_literal: false }));
                }
                Use::Formats { is_literal } => {
                    uses.extend(library::format_helpers(is_literal).iter().filter_map(|helper| self.helper(helper)));
                }
                Use::FunctionCast | Use::VolatileWrite(_) => {}
            }
            next += 1;
            if next == uses.len() {
                // A model may have brought a destructor.
                uses.extend(self.tree.destructors.iter().map(|&(_, routine)| Use::Call(routine)));
            }
        }
        for used in uses.iter().filter(|_| options.rules != Rules::Competition) {
            if let Use::Call(routine) = *used {
                self.refuse_if_impure(routine);
            }
        }
        let (undefined, conditions) = (self.undefined(), self.conditions(conditions));
        let object = |entity: &Entity| if let Entity::Object(object) = entity { Some(*object) } else { None };
        let externals = self.externals.values().filter_map(object).collect();
        Ok(Linked {
            tree: self.tree,
            sources: self.sources,
            entry,
            exported,
            precondition,
            uses,
            undefined,
            externals,
            conditions,
        })
    }

    /// What the files use, even where no run goes, and neither they nor the C library define.
    fn undefined(&self) -> Vec<Undefined> {
        let bodies = self.tree.routines.iter().filter(|routine| !routine.is_model).flat_map(|routine| &routine.body);
        let initializers = self.tree.objects.iter().flat_map(|object| match &object.duration {
            Duration::Static { uses, .. } => &uses[..],
            _ => &[],
        });
        let missing = |used: &Use| match *used {
            Use::Object(object) => {
                let object = &self.tree.objects[object];
                let is_ours = !object.naming.is_some_and(|naming| self.sources.is_system(naming.name));
                (matches!(object.duration, Duration::External) && is_ours).then_some((&object.name, false))
            }
            Use::Call(routine) | Use::RoutineAddress(routine) => {
                let routine = &self.tree.routines[routine];
                let is_supplied = routine.is_model || routine.binding.is_some();
                let is_wanted = !routine.is_in_system_header || library::is_for_verification(&routine.name);
                (is_wanted && !is_supplied).then_some((&routine.name, true))
            }
            Use::ObjectAddress(_) | Use::FunctionCast | Use::VolatileWrite(_) | Use::Formats { .. } => None,
        };
        let names: IndexSet<_, FxBuildHasher> =
            bodies.flat_map(|body| &body.uses).chain(initializers).filter_map(missing).collect();
        let names =
            names.into_iter().filter(|(name, _)| library::is_for_verification(name) || !library::supplies(name));
        names.map(|(name, is_function)| Undefined { name: name.clone(), is_function }).collect()
    }

    /// A static function will do if no external one has the name.
    pub(super) fn entry(&self, name: &str, prefers_first_file: bool) -> Result<RoutineId, Diagnostic> {
        let defined = self
            .tree
            .routines
            .iter_enumerated()
            .filter(|(_, routine)| routine.name == name && routine.body.is_some() && !routine.is_model)
            .filter(|(id, _)| !self.nested_routines.contains(id));
        let rank = |&id: &RoutineId| match self.tree.routines[id].body.as_ref().filter(|_| prefers_first_file) {
            Some(body) => self.unit_of(body),
            None => usize::from(self.externals.get(name) != Some(&Entity::Routine(id))),
        };
        let found = defined.map(|(id, _)| id).min_by_key(rank);
        found.ok_or_else(|| {
            let diagnostic = Diagnostic::new(format!("the entry function `{name}` is not defined"));
            let diagnostic =
                diagnostic.with_help("name the function to start in with --entry, or write a harness with a `main`");
            match self.sources.files.first() {
                Some(file) => diagnostic.at(&file.name, &file.bytes, 0),
                None => diagnostic,
            }
        })
    }

    /// The library's definition of the name, which is read when it is first asked for.
    pub fn model(&mut self, name: &str) -> Option<Entity> {
        let name = library::canonical(name);
        if !self.tree.models.contains_key(name) {
            let unit = syntax::parse_model(&library::source(name)?, &mut self.sources);
            let checked = unit.and_then(|unit| self.check_unit(&unit, true, Scope::default()));
            checked.unwrap_or_else(|fault| panic!("the model of {name} has {}", fault.message));
        }
        self.tree.models.get(name).copied()
    }

    fn helper(&mut self, name: &str) -> Option<Use> {
        if let Entity::Routine(routine) = self.model(name)? { Some(Use::Call(routine)) } else { None }
    }

    fn link_object(&mut self, id: ObjectId) -> Vec<Use> {
        let Object { name, duration, .. } = &self.tree.objects[id];
        if matches!(duration, Duration::External) && is_defined_by_linker(name) {
            self.refuse(Entity::Object(id), format!("`{name}`, which the linker defines"));
        }
        if let Duration::External = self.tree.objects[id].duration
            && (self.tree.objects[id].ty.pointee().is_some() || library::is_shared(&self.tree.objects[id].name))
            && let Some(Entity::Object(model)) = self.model(&self.tree.objects[id].name.clone())
            && let Duration::Static { initializer, uses, .. } = &self.tree.objects[model].duration
        {
            self.tree.objects[id].duration =
                Duration::Static { initializer: initializer.clone(), uses: uses.clone(), is_weak: false };
        }
        if let Duration::Static { uses, .. } = &self.tree.objects[id].duration { uses.clone() } else { Vec::new() }
    }

    fn link_routine(&mut self, id: RoutineId) -> Vec<Use> {
        let routine = &self.tree.routines[id];
        let name = routine.name.clone();
        if let Some(body) = &routine.body {
            let mut uses = body.uses.clone();
            uses.extend((routine.is_model && name == "qsort").then(|| self.helper(library::SORT_INTEGERS)).flatten());
            // glibc's inline definitions read a stream's indicators, which the models keep only if they are asked for.
            if matches!(&*name, "feof_unlocked" | "ferror_unlocked") {
                self.model(&name);
            }
            return uses;
        } else if routine.is_model {
            return library::helpers(&name).iter().filter_map(|helper| self.helper(helper)).collect();
        }
        let other_name = Some(library::canonical(&name)).filter(|&other| other != name);
        let defined = other_name.and_then(|name| self.externals.get(name)).and_then(|&entity| match entity {
            Entity::Routine(target) => self.tree.routines[target].body.as_ref().map(|_| target),
            Entity::Object(_) => None,
        });
        let substitute = routine.substitute.or(defined).or_else(|| match self.model(&name) {
            Some(Entity::Routine(model)) if !library::is_nondet(&name) => Some(model),
            _ => None,
        });
        self.tree.routines[id].substitute = substitute;
        if substitute.is_none() && self.tree.routines[id].is_weak {
            self.refuse(Entity::Routine(id), format!("a call of `{name}`, which is weak and not defined"));
        }
        let is_alias_of_formatter =
            self.formatter(id).is_none() && substitute.and_then(|own| self.formatter(own)).is_some();
        let formats = is_alias_of_formatter.then_some(Use::Formats { is_literal: false });
        substitute.map(Use::Call).into_iter().chain(formats).collect()
    }
}

/// These mark the ends of sections, and so lie within other objects.
fn is_defined_by_linker(name: &str) -> bool {
    ["__start_", "__stop_", "__init_array_", "__fini_array_", "__preinit_array_"]
        .iter()
        .any(|stem| name.starts_with(stem))
        || matches!(name, "etext" | "_etext" | "edata" | "_edata" | "_end" | "__bss_start" | "__executable_start")
}
