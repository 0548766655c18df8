//! What one file defines and refers to, for checking a project function by function.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::Checker;
use crate::kernel::frontend::tree::{Duration, Entity, Use};
use crate::kernel::frontend::waivers;

/// A function or a static object.
pub(crate) struct Definition {
    pub name: String,
    pub is_external: bool,
    /// For a function, the file, line and column of its body.
    pub place: Option<(String, u32, u32)>,
    /// Whether it is called other than by its name.
    pub is_addressed: bool,
    /// Of all the text that its meaning depends on, other than what it refers to.
    pub digest: [u8; 32],
    /// Of where that text stands, and how it is laid out.
    pub layout: [u8; 32],
    pub references: BTreeSet<Reference>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reference {
    /// By its position among the file's definitions.
    Own(usize),
    Elsewhere(String),
}

impl Checker {
    /// For a checker that has read one file.
    pub fn survey(&self) -> Vec<Definition> {
        let (tree, (base, text)) = (&self.tree, &self.units[0]);
        let routines = tree.routines.iter_enumerated().filter(|(_, own)| !own.is_model && own.binding.is_some());
        let objects = tree.objects.iter_enumerated().filter(|(_, own)| matches!(own.duration, Duration::Static { .. }));
        let entities =
            routines.map(|(id, _)| Entity::Routine(id)).chain(objects.map(|(id, _)| Entity::Object(id))).collect_vec();
        let positions: FxHashMap<_, _> = entities.iter().copied().zip(0..).collect();
        let reference = |used: &Use| {
            let (entity, name) = match *used {
                Use::Call(id) | Use::RoutineAddress(id) => (Entity::Routine(id), &tree.routines[id].name),
                Use::Object(id) | Use::ObjectAddress(id) => (Entity::Object(id), &tree.objects[id].name),
                _ => return None,
            };
            let elsewhere = || (self.externals.get(name) == Some(&entity)).then(|| Reference::Elsewhere(name.clone()));
            positions.get(&entity).map(|&position| Reference::Own(position)).or_else(elsewhere)
        };
        let uses_of = |entity| match entity {
            Entity::Routine(id) => {
                let routine = &tree.routines[id];
                routine
                    .body
                    .iter()
                    .flat_map(|body| body.uses.clone())
                    .chain(routine.substitute.map(Use::Call))
                    .collect()
            }
            Entity::Object(id) => {
                if let Duration::Static { uses, .. } = &tree.objects[id].duration {
                    uses.clone()
                } else {
                    Vec::new()
                }
            }
        };
        let all_uses = entities.iter().flat_map(|&entity| uses_of(entity)).collect_vec();
        let addressed: BTreeSet<_> =
            all_uses.iter().filter(|used| matches!(used, Use::RoutineAddress(_))).filter_map(reference).collect();
        let unasked =
            tree.constructors.iter().chain(&tree.destructors).map(|&(_, routine)| Use::Call(routine)).collect_vec();
        let shared = self.digest_outside_bodies(&all_uses).chain_update(self.pointer_uses(0).describe_casts());
        let definition = |(position, &entity): (usize, &Entity)| {
            let (mut digest, mut layout, mut place) = (shared.clone(), Sha256::new(), None);
            let name = match entity {
                Entity::Routine(id) => &tree.routines[id].name,
                Entity::Object(id) => &tree.objects[id].name,
            };
            if let Entity::Routine(id) = entity
                && let Some(body) = &tree.routines[id].body
            {
                digest.update(&text[(body.at.start - base) as usize..(body.at.end - base) as usize]);
                let is_own = !self.nested_routines.contains(&id);
                let span = self.sources.span(body.at).filter(|span| is_own && !self.sources.files[span.file].is_system);
                span.into_iter().for_each(|span| {
                    layout.update(format!("{} {}", span.start.line, self.sources.files[span.file].text(span)))
                });
                place =
                    span.map(|span| (self.sources.files[span.file].name.clone(), span.start.line, span.start.column));
            }
            Definition {
                name: name.clone(),
                is_external: self.externals.get(name) == Some(&entity),
                place,
                is_addressed: addressed.contains(&Reference::Own(position)),
                digest: digest.chain_update(name).finalize().into(),
                layout: layout.finalize().into(),
                references: uses_of(entity).iter().chain(&unasked).filter_map(reference).collect(),
            }
        };
        entities.iter().enumerate().map(definition).collect()
    }

    /// Waivers, pragmas and writes to volatile objects act beyond the function that they stand in.
    fn digest_outside_bodies(&self, uses: &[Use]) -> Sha256 {
        let ((base, text), mut digest, mut end) = (&self.units[0], Sha256::new(), 0);
        let routines = self.tree.routines.iter_enumerated();
        let outermost = routines.filter(|(id, routine)| !routine.is_model && !self.nested_routines.contains(id));
        let bodies = outermost.flat_map(|(_, routine)| &routine.body);
        for at in bodies.map(|body| body.at).sorted_by_key(|at| at.start) {
            digest.update(&text[end..(at.start - base) as usize]);
            end = (at.end - base) as usize;
        }
        digest.update(&text[end..]);
        let written = uses.iter().filter_map(|used| {
            if let Use::VolatileWrite(object) = used {
                Some(object.map(|id| &self.tree.objects[id].name))
            } else {
                None
            }
        });
        digest.update(format!("{:?} {:?}", written.collect_vec(), waivers::read(&self.sources.files).ok()));
        let lines = self
            .sources
            .files
            .iter()
            .filter(|file| !file.is_system)
            .flat_map(|file| file.bytes.split(|&byte| byte == b'\n'));
        lines.filter(|line| line.windows(5).any(|word| word == b"ragma")).for_each(|line| digest.update(line));
        digest
    }
}
