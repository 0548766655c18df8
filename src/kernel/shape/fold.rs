//! The normal form of a shape: what nothing refers to is dropped, and what one pointer leads to becomes a tree.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::references::{MOST_ROOTS, RANKS};
use super::step::{Semantics, Trouble};
use super::{Count, Life, Pointer, References, Shape, Target, Value, variable_of};
use crate::kernel::program::{EdgeId, FunctionId, LocId, Ty};

/// The choices of a normal form. Each is sound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Folding {
    /// Whether a pointer that is never read again is kept while it is in scope, since its block is not lost then.
    pub keeps_unread: bool,
    /// Of two cells that point to each other, whether the earlier in its struct is the one that points back.
    pub back_comes_first: bool,
    /// Whether objects of different sites, or of different calls of an allocator, are kept apart, as they may be of different types.
    pub keeps_sites: bool,
}

impl Semantics<'_> {
    pub(super) fn normalise(&self, mut shape: Shape) -> Result<Shape, Trouble> {
        let variables = std::mem::take(&mut shape.variables).into_iter().filter(|&(variable, value)| {
            let is_held = || self.folding.keeps_unread && value.pointer().is_some() && self.holds(&shape, variable);
            self.is_live(&shape, variable) || is_held()
        });
        shape.variables = variables.collect();
        if self.checks_leaks {
            self.require_no_loss(&shape)?;
        } else {
            shape.drop_garbage()?;
        }
        let held = shape.variables.values().filter_map(|value| Some(value.pointer()?.target)).collect_vec();
        let dead =
            shape.objects.extract_if(.., |target, object| object.header.life.is_over() && !held.contains(target));
        let dead = dead.map(|own| own.0).collect_vec();
        shape.pointers_mut().filter(|own| dead.contains(&own.target)).for_each(|own| own.target = Target::Dead);
        shape.link(self.folding.back_comes_first, Ty::Pointer.bytes(self.program.machine));
        while shape.fold_one(&held) {}
        shape.renumber();
        Ok(shape)
    }

    fn is_live(&self, shape: &Shape, key: u32) -> bool {
        let (variable, location) = (variable_of(self.program, key), LocId::from_raw(shape.location));
        let Some(function) = self.program.variables[variable].function else { return true };
        let location = self.call_in(shape, key).map_or(location, |call| self.program.edges[call].to);
        self.liveness(function).is_live(variable, location)
    }

    /// The call at which the variable's activation waits, unless that is the innermost.
    pub(super) fn call_in(&self, shape: &Shape, key: u32) -> Option<EdgeId> {
        let function = self.program.variables[variable_of(self.program, key)].function?;
        self.activations(shape, function).nth(key as usize / self.program.variables.len()).flatten()
    }

    /// For each activation of the function, from the latest on, the call at which it waits.
    pub(super) fn activations(&self, shape: &Shape, function: FunctionId) -> impl Iterator<Item = Option<EdgeId>> {
        let calls = shape.calls.iter().rev().map(|&call| Some(EdgeId::from_raw(call)));
        [None].into_iter().chain(calls).filter(move |call| {
            let location = call.map_or(LocId::from_raw(shape.location), |call| self.program.edges[call].from);
            self.program.locations[location].function == function
        })
    }

    /// Each heap block must be reachable in every state: forwards, or backwards along a chain of links.
    pub(super) fn require_no_loss(&self, shape: &Shape) -> Result<(), Trouble> {
        shape.require_few_roots()?;
        let (forwards, links) = (References::of(shape), References::filtered(shape, |pointer| pointer.link.is_some()));
        let held = shape
            .variables
            .iter()
            .filter_map(|(&variable, value)| value.pointer().filter(|_| self.holds(shape, variable)));
        let others = shape.roots().filter(|(_, object)| object.header.life != Life::Heap).map(|own| own.0);
        let reached =
            shape.closure(held.map(|own| own.target).chain(others), [&forwards, &links], |count| count.surely);
        if shape.roots().all(|(root, _)| reached & forwards.bit(root) != 0) { Ok(()) } else { Err(Trouble::Loss) }
    }
}

impl Shape {
    pub(super) fn require_few_roots(&self) -> Result<(), Trouble> {
        if self.roots().count() >= MOST_ROOTS { Err(Trouble::Sharing) } else { Ok(()) }
    }

    /// The bits of the roots that these lead to, and of those that have a link to one of them.
    fn closure(
        &self,
        start: impl Iterator<Item = Target>,
        [forwards, links]: [&References; 2],
        part: fn(Count) -> u64,
    ) -> u64 {
        let roots = self.roots().map(|(root, object)| {
            (forwards.bit(root), part(forwards.in_object(object)), part(links.in_object(object)))
        });
        let (roots, mut reached) = (roots.collect_vec(), start.fold(0, |bits, target| bits | forwards.bit(target)));
        loop {
            let found = roots.iter().filter(|(bit, _, linked)| reached & (bit | linked) != 0);
            let more = found.fold(reached, |bits, (bit, ahead, _)| bits | bit | ahead);
            if std::mem::replace(&mut reached, more) == more {
                return reached;
            }
        }
    }

    fn drop_garbage(&mut self) -> Result<(), Trouble> {
        self.require_few_roots()?;
        let forwards = References::of(self);
        let links = References::filtered(self, |pointer| pointer.target.is_tree() || pointer.link.is_some());
        let held = self.variables.values().filter_map(|value| Some(value.pointer()?.target));
        let statics = self.roots().map(|own| own.0).filter(|root| matches!(root, Target::Static(_)));
        let reached = self.closure(held.chain(statics), [&forwards, &links], |count| count.possibly);
        self.objects.retain(|&target, _| target.is_tree() || reached & forwards.bit(target) != 0);
        Ok(())
    }

    /// Turns each pair of roots' cells that point to each other's objects into a link and its way back, if they
    /// are of one type, or the two words of a struct. Other such pointers are left for binders.
    fn link(&mut self, back_comes_first: bool, word: u64) {
        let plain = |shape: &Self, (root, offset): (Target, u64)| match shape.objects[&root].cells[&offset].values[..] {
            [Value::Pointer(own @ Pointer { link: None, .. })] if own.target != root => {
                own.offset.constant().map(|at| (own, at))
            }
            _ => None,
        };
        let cells = self.roots().flat_map(|(root, object)| object.cells.keys().map(move |&offset| (root, offset)));
        let cells = cells.filter(|&cell| plain(self, cell).is_some()).collect_vec();
        let by_root = cells.iter().copied().into_group_map_by(|cell| cell.0);
        let opposite = |cell| by_root.get(&plain(self, cell)?.0.target);
        let pairs = cells.iter().flat_map(|&cell| opposite(cell).into_iter().flatten().map(move |&own| (cell, own)));
        for (first, second) in pairs.collect_vec() {
            let Some(((forward, ahead), (backward, behind))) = plain(self, first).zip(plain(self, second)) else {
                continue;
            };
            // Where pointers lead to a member, that member is the struct in which the cells lie.
            let [own, other] = [i128::from(first.1) - behind, i128::from(second.1) - ahead];
            let sizes = [first.0, second.0].map(|root| self.objects[&root].header.size);
            let are_alike = (sizes[0] == sizes[1] && ahead == behind) || own.abs() + other.abs() == word.into();
            if (forward.target, backward.target) == (second.0, first.0)
                && are_alike
                && own != other
                && (other < own) == back_comes_first
            {
                self.set(first.0, first.1, Value::Pointer(Pointer { link: Some(second.1), ..forward }));
                self.set(second.0, second.1, Value::Back(behind));
            }
        }
    }

    /// Makes a tree of some heap block that no variable holds, and to which exactly one pointer leads from elsewhere.
    fn fold_one(&mut self, held: &[Target]) -> bool {
        let references = References::of(self);
        let counts = self.roots().map(|(root, object)| (root, references.in_object(object))).collect_vec();
        for &(root, inside) in &counts {
            let outside =
                counts.iter().filter(|other| other.0 != root).map(|other| other.1).fold(Count::default(), Count::and);
            let bit = references.bit(root);
            if outside.surely & !outside.twice & bit == 0
                || self.objects[&root].header.life != Life::Heap
                || held.contains(&root)
            {
                continue;
            }
            let scope = references.leading_to(self, &self.objects[&root], root);
            let is_free = |&rank: &u8| scope.iter().all(|tree| self.objects[tree].header.binder != Some(rank));
            let Some(rank) = (0..RANKS).find(is_free) else { continue };
            self.redirect(root, scope, root, Target::Binder(rank));
            let Some(mut object) = self.objects.remove(&root) else { continue };
            object.header.binder = (inside.possibly & bit != 0).then_some(rank);
            let tree = self.add(Target::Tree, object);
            // Trees that no root has any more may still point to it. They are dropped when the objects are numbered.
            self.pointers_mut().filter(|own| own.target == root).for_each(|own| own.target = tree);
            return true;
        }
        false
    }

    /// Numbers the objects in the order in which the variables lead to them, and drops the trees that no root has.
    fn renumber(&mut self) {
        let held = self.variables.values().filter_map(|value| Some(value.pointer()?.target));
        let statics = self.roots().map(|own| own.0).filter(|root| matches!(root, Target::Static(_)));
        let (mut order, mut next): (IndexSet<_, FxBuildHasher>, _) = (held.chain(statics).collect(), 0);
        loop {
            if next == order.len() {
                let Some((root, _)) = self.roots().find(|own| !order.contains(&own.0)) else { break };
                order.insert(root);
            }
            order.extend(
                self.objects.get(&order[next]).into_iter().flat_map(|object| object.pointers()).map(|own| own.target),
            );
            next += 1;
        }
        let [singles, trees] = [false, true].map(|is_tree| {
            order
                .iter()
                .filter(|own| matches!(own, Target::Single(_) | Target::Tree(_)) && own.is_tree() == is_tree)
                .collect_vec()
        });
        let renamed = |target: Target| match target {
            Target::Single(_) => {
                singles.iter().position(|own| **own == target).map(|index| Target::Single(index as u32))
            }
            Target::Tree(_) => trees.iter().position(|own| **own == target).map(|index| Target::Tree(index as u32)),
            _ => Some(target),
        };
        self.objects = std::mem::take(&mut self.objects)
            .into_iter()
            .filter_map(|(target, object)| Some((renamed(target)?, object)))
            .collect();
        self.pointers_mut()
            .for_each(|own| own.target = renamed(own.target).expect("what is kept leads to what is kept"));
    }
}
