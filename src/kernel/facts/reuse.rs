//! Whether a program can see that a new object lies where a dead one lay.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{ClassId, Content, Regions};
use crate::kernel::program::scalar::sign_extend;
use crate::kernel::program::{Expr, ExprKind, LocId, Mark, Op, Program, Storage, Ty, VarId, flows};

pub(crate) struct Reuse {
    /// The classes with an object that may die before another is allocated, both on the heap or both on the stack.
    followed: FxHashSet<ClassId>,
    /// Whether proofs must let two objects have one address.
    pub is_observable: bool,
}

/// The variables and classes that may hold a number computed from the address of an object in `sources`.
struct Addresses<'a> {
    program: &'a Program,
    regions: &'a Regions,
    /// `None` stands for every class.
    sources: Option<&'a FxHashSet<ClassId>>,
    variables: FxHashSet<VarId>,
    stored: FxHashSet<ClassId>,
    /// The classes with a member array. A load of their bytes is assumed to read the array, and no pointer beside it.
    with_arrays: &'a FxHashSet<ClassId>,
}

impl Reuse {
    pub fn of(program: &Program, regions: &Regions) -> Self {
        let mut this = Self { followed: FxHashSet::default(), is_observable: false };
        if !program.is_strict() && !regions.exposes_objects() {
            return this;
        }
        let [before_heap, before_stack] = [true, false].map(|is_heap| before_allocation(program, is_heap));
        let followed = program.edges.iter().filter_map(|edge| match &edge.op {
            Op::Free { pointer } if before_heap.contains(&edge.to) => regions.class_of(pointer),
            Op::Release { pointer } if before_stack.contains(&edge.to) => Some(regions.class_of_variable(*pointer)),
            Op::Allocate { site, .. }
                if program.sites[*site].storage == Storage::Alloca && before_stack.contains(&edge.to) =>
            {
                Some(regions.class_of_site(*site))
            }
            _ => None,
        });
        this.followed = followed.collect();
        this.is_observable = regions.exposes_objects()
            && (program.is_strict() || !regions.converts_back())
            && this.relates_addresses(program, regions, true);
        this
    }

    /// Whether a new object may lie where one of the class lay.
    pub fn may_follow(&self, class: ClassId) -> bool {
        self.followed.contains(&class)
    }

    /// Whether an operator may combine two numbers: one that was saved from the address of an object which another may
    /// follow, and one from any address. A conversion after the object's death needs no care here, since the formulas
    /// give it a shared address anyway.
    fn relates_addresses(&self, program: &Program, regions: &Regions, trusts_arrays: bool) -> bool {
        let with_arrays = program.edges.iter().filter_map(|edge| match &edge.op {
            Op::Mark(Mark::Index { array, .. }) => regions.class_of(array),
            Op::Mark(Mark::Bounds { pointer, size }) if size.integer() != Some(0) => {
                Some(regions.class_of_variable(*pointer))
            }
            _ => None,
        });
        let with_arrays = with_arrays.filter(|_| trusts_arrays).collect();
        let [old, any] =
            [Some(&self.followed), None].map(|sources| Addresses::of(program, regions, sources, &with_arrays));
        let mut relates = false;
        for expression in program.edges.iter().flat_map(|edge| edge.op.expressions()) {
            expression.walk(&mut |part| {
                if let ExprKind::Binary(_, left, right) = &part.kind {
                    let is_related = |saved, other| old.is_in(saved, false) && any.is_in(other, true);
                    relates |= is_related(left, right) || is_related(right, left);
                }
            });
        }
        relates
    }
}

impl<'a> Addresses<'a> {
    fn of(
        program: &'a Program,
        regions: &'a Regions,
        sources: Option<&'a FxHashSet<ClassId>>,
        with_arrays: &'a FxHashSet<ClassId>,
    ) -> Self {
        let (variables, stored) = Default::default();
        let mut this = Self { program, regions, sources, variables, stored, with_arrays };
        while program.edges.iter().filter(|edge| this.note(&edge.op)).count() > 0 {}
        this
    }

    /// Whether the value may be computed from such an address that was saved in a variable or in memory. With
    /// `counts_conversions`, one that the expression itself converts counts too.
    fn is_in(&self, value: &Expr, counts_conversions: bool) -> bool {
        let is_source = |class: Option<ClassId>| {
            class.is_some_and(|class| self.sources.is_none_or(|sources| sources.contains(&class)))
        };
        match &value.kind {
            _ if value.ty == Ty::Pointer || value.ty == Ty::BOOL => false,
            ExprKind::Var(variable) => self.variables.contains(variable),
            ExprKind::Cast(pointer) if pointer.ty == Ty::Pointer => {
                counts_conversions && is_source(self.regions.class_of(pointer))
            }
            ExprKind::Load(address) => {
                let region = self
                    .regions
                    .accessed_by(address, value.ty.bytes(self.program.machine))
                    .map(|id| &self.regions.all[id]);
                region.is_some_and(|region| {
                    let is_pun = region.content == Content::Mixed && !self.with_arrays.contains(&region.class);
                    self.stored.contains(&region.class) || (is_pun && is_source(self.regions.class_of_content(address)))
                })
            }
            _ => value.operands().any(|operand| self.is_in(operand, counts_conversions)),
        }
    }

    /// Propagates across one operation, and says whether that added anything.
    fn note(&mut self, op: &Op) -> bool {
        let mut changed = false;
        flows(self.program, op, |target, value| changed |= self.is_in(value, true) && self.variables.insert(target));
        if let Op::Store { address, value } = op
            && let Some(class) = self.regions.class_of(address).filter(|_| self.is_in(value, true))
        {
            changed |= self.stored.insert(class);
        }
        changed
    }
}

/// The locations from which a run may reach an allocation: on the heap if `is_heap`, and otherwise on the stack.
fn before_allocation(program: &Program, is_heap: bool) -> FxHashSet<LocId> {
    let (mut steps, mut pending) = (Vec::new(), Vec::new());
    for edge in &program.edges {
        steps.push((edge.to, edge.from));
        match &edge.op {
            Op::Allocate { site, .. } if (program.sites[*site].storage == Storage::Heap) == is_heap => {
                pending.push(edge.from)
            }
            Op::Call(call) => {
                let callee = &program.functions[call.callee];
                steps.extend([(callee.entry, edge.from), (edge.to, callee.exit)]);
            }
            _ => {}
        }
    }
    let (earlier, mut seen) = (steps.into_iter().into_group_map(), FxHashSet::default());
    while let Some(location) = pending.pop() {
        if seen.insert(location) {
            pending.extend(earlier.get(&location).into_iter().flatten());
        }
    }
    seen
}

/// Lists what the formulas assume about addresses, where that can matter. They give no object a constant address. Unless
/// reuse is observable, they give no two objects the same address, which can matter under the competition's rules, or
/// where a load of an array may read a pointer beside it.
pub(crate) fn note_assumptions_on_addresses(program: &mut Program) {
    let (mut converts, mut names_address) = (program.is_strict(), false);
    for expression in program.edges.iter().flat_map(|edge| edge.op.expressions()) {
        expression.walk(&mut |part| {
            converts |= matches!(&part.kind, ExprKind::Cast(from) if from.ty == Ty::Pointer && part.ty != Ty::Pointer);
            if let (ExprKind::Const(bits), Ty::Pointer) = (&part.kind, part.ty) {
                names_address |= sign_extend(*bits, program.machine.pointer_bits()).abs() >= 4096;
            }
        });
    }
    let regions = converts.then(|| Regions::of(program)).filter(Regions::exposes_objects);
    let is_assumed = |regions: &Regions| {
        let reuse = Reuse::of(program, regions);
        !reuse.is_observable && reuse.relates_addresses(program, regions, false)
    };
    let assumes_no_reuse = regions.as_ref().is_some_and(is_assumed);
    if names_address || regions.as_ref().is_some_and(Regions::converts_back) {
        program.assumptions.push("no object lies at an address that the program gives as a constant".into());
    }
    if assumes_no_reuse {
        let sentence = match program.is_strict() {
            true => "the bytes of pointers that lie beside an array are not compared with those of a dead object's",
            false => "no new object gets the address of a dead one",
        };
        program.assumptions.push(sentence.into());
    }
}
