//! Whether functions that are declared `pure` or `const` keep that promise.
//!
//! gcc drops and merges their calls even without optimisation, so one that may have effects is unsupported.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Checker;
use crate::kernel::frontend::library;
use crate::kernel::frontend::tree::{Duration, Effects, Entity, Expr, ExprKind, ObjectId, RoutineId, Use};

impl Checker {
    /// Takes note of a read or a write in the function under way.
    pub(super) fn note_access(&mut self, place: &Expr, writes: bool) {
        let Some(function) = &mut self.unit.function else { return };
        match base(place).map(|object| &self.tree.objects[object]) {
            Some(object)
                if matches!(object.duration, Duration::Automatic | Duration::Text(_)) || object.ty.is_const => {}
            Some(_) if writes => function.effects.writes_static = true,
            None if writes => function.effects.writes_through_pointer = true,
            _ => function.effects.reads_outside = true,
        }
    }

    pub(super) fn refuse_if_impure(&mut self, id: RoutineId) {
        let (routine, resolved) = (&self.tree.routines[id], &self.tree.routines[self.tree.resolve(id)]);
        let Some(body) = resolved.body.as_ref().filter(|_| routine.promises.writes_nothing && !resolved.is_model)
        else {
            return;
        };
        let (effects, uses_writable_static) = self.effects_of(self.tree.resolve(id));
        let is_writable = |&parameter: &ObjectId| {
            let ty = &self.tree.objects[parameter].ty;
            ty.is_record() || ty.pointee().is_some_and(|pointee| !pointee.is_const)
        };
        // Otherwise a pointer that may be written through leads to a local of the call.
        let reaches_outside = uses_writable_static || body.parameters.iter().any(is_writable);
        let what = if effects.writes_static || (effects.writes_through_pointer && reaches_outside) {
            "is declared `pure` or `const` and may write to memory"
        } else if routine.promises.reads_nothing && effects.reads_outside {
            "is declared `const` and may read memory"
        } else {
            return;
        };
        self.refuse(Entity::Routine(id), format!("`{}`, which {what}", routine.name));
    }

    /// The effects of the function and of all that it may call, and whether any of these uses a static that is not
    /// `const`.
    fn effects_of(&self, id: RoutineId) -> (Effects, bool) {
        let (mut all, mut uses_writable_static) = (Effects::default(), false);
        let mut routines = IndexSet::<_, FxBuildHasher>::from_iter([id]);
        let mut next = 0;
        while let Some(&called) = routines.get_index(next) {
            next += 1;
            let (own, routine) = (&self.tree.routines[called], &self.tree.routines[self.tree.resolve(called)]);
            let Some(body) = routine.body.as_ref().filter(|_| !routine.is_model) else {
                let is_harmless =
                    own.promises.writes_nothing || own.never_returns || library::is_for_verification(&own.name);
                all.writes_through_pointer |= !is_harmless;
                continue;
            };
            all.writes_static |= body.effects.writes_static;
            all.writes_through_pointer |= body.effects.writes_through_pointer;
            all.reads_outside |= body.effects.reads_outside;
            for used in &body.uses {
                match *used {
                    Use::Call(callee) | Use::RoutineAddress(callee) => drop(routines.insert(callee)),
                    Use::Object(object) => {
                        let object = &self.tree.objects[object];
                        let is_static = matches!(object.duration, Duration::Static { .. } | Duration::External);
                        uses_writable_static |= is_static && !object.ty.is_const;
                    }
                    _ => {}
                }
            }
        }
        (all, uses_writable_static)
    }
}

/// The object that a place lies in, if its expression shows that.
fn base(place: &Expr) -> Option<ObjectId> {
    match &place.uncast().kind {
        ExprKind::Object(object) | ExprKind::Literal(object, _) => Some(*object),
        ExprKind::Member(inner, _) | ExprKind::Deref(inner) | ExprKind::Address(inner) => base(inner),
        ExprKind::Offset { pointer, .. } => base(pointer),
        _ => None,
    }
}
