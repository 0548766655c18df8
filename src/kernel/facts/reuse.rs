//! Whether a program can see that a new object lies where a dead one lay.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{ClassId, Content, Regions};
use crate::kernel::program::{Expr, ExprKind, LocId, Mark, Op, Program, Storage, Ty, VarId, flows};

pub(crate) struct Reuse {
    /// The classes in which an object may die before another is made in the same kind of storage.
    followed: FxHashSet<ClassId>,
    /// Whether proofs must let two objects have one address.
    pub is_observable: bool,
}

/// The numbers that may be computed from the address of an object which another may follow.
struct Addresses<'a> {
    program: &'a Program,
    regions: &'a Regions,
    reuse: &'a Reuse,
    variables: FxHashSet<VarId>,
    stored: FxHashSet<ClassId>,
    /// The classes whose bytes are taken to be read as those of an array, and not of the pointers beside it.
    with_arrays: FxHashSet<ClassId>,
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

    /// It must keep an object's address as a number, and compute with that and another address.
    fn relates_addresses(&self, program: &Program, regions: &Regions, trusts_arrays: bool) -> bool {
        let (variables, stored) = Default::default();
        let with_arrays = program.edges.iter().filter_map(|edge| match &edge.op {
            Op::Mark(Mark::Index { array, .. }) => regions.class_of(array),
            Op::Mark(Mark::Bounds { pointer, size }) if size.integer() != Some(0) => {
                Some(regions.class_of_variable(*pointer))
            }
            _ => None,
        });
        let with_arrays = with_arrays.filter(|_| trusts_arrays).collect();
        let mut addresses = Addresses { program, regions, reuse: self, variables, stored, with_arrays };
        while program.edges.iter().filter(|edge| addresses.note(&edge.op)).count() > 0 {}
        let mut relates = false;
        for expression in program.edges.iter().flat_map(|edge| edge.op.expressions()) {
            expression.walk(&mut |part| {
                if let ExprKind::Binary(_, left, right) = &part.kind {
                    let is_related = |kept, other| addresses.is_in(kept, false) && addresses.is_in(other, true);
                    relates |= is_related(left, right) || is_related(right, left);
                }
            });
        }
        relates
    }
}

impl Addresses<'_> {
    /// Whether the value may come from one that was kept, or else from a conversion if those count.
    fn is_in(&self, value: &Expr, counts_conversions: bool) -> bool {
        let is_followed = |class: Option<ClassId>| class.is_some_and(|class| self.reuse.may_follow(class));
        match &value.kind {
            _ if value.ty == Ty::Pointer || value.ty == Ty::BOOL => false,
            ExprKind::Var(variable) => self.variables.contains(variable),
            ExprKind::Cast(pointer) if pointer.ty == Ty::Pointer => {
                counts_conversions && self.regions.class_of(pointer).is_some()
            }
            ExprKind::Load(address) => {
                let region = self
                    .regions
                    .accessed_by(address, value.ty.bytes(self.program.machine))
                    .map(|id| &self.regions.all[id]);
                region.is_some_and(|region| {
                    let is_pun = region.content == Content::Mixed && !self.with_arrays.contains(&region.class);
                    self.stored.contains(&region.class)
                        || (is_pun && is_followed(self.regions.class_of_content(address)))
                })
            }
            _ => value.operands().any(|operand| self.is_in(operand, counts_conversions)),
        }
    }

    fn is_kept(&self, value: &Expr) -> bool {
        let mut converts = false;
        value.walk(&mut |part| {
            if let ExprKind::Cast(pointer) = &part.kind {
                converts |= part.ty != Ty::Pointer
                    && self.regions.class_of(pointer).is_some_and(|class| self.reuse.may_follow(class));
            }
        });
        self.is_in(value, converts)
    }

    /// Says whether that changed anything.
    fn note(&mut self, op: &Op) -> bool {
        let mut changed = false;
        flows(self.program, op, |target, value| changed |= self.is_kept(value) && self.variables.insert(target));
        if let Op::Store { address, value } = op
            && let Some(class) = self.regions.class_of(address).filter(|_| self.is_kept(value))
        {
            changed |= self.stored.insert(class);
        }
        changed
    }
}

/// The locations from which a run may come to an allocation on the heap, or else on the stack.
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

/// Formulas take an address to be one object's alone wherever reuse is not known to be observable. That is an assumption
/// under the competition's rules, and where the bytes of a pointer cannot be told from those of an array beside it.
pub(crate) fn note_assumption_on_reuse(program: &mut Program) {
    let mut converts = program.is_strict();
    for expression in program.edges.iter().flat_map(|edge| edge.op.expressions()) {
        expression.walk(&mut |part| {
            converts |= matches!(&part.kind, ExprKind::Cast(from) if from.ty == Ty::Pointer && part.ty != Ty::Pointer);
        });
    }
    let is_assumed = |regions: Regions| {
        let reuse = regions.exposes_objects().then(|| Reuse::of(program, &regions));
        reuse.is_some_and(|reuse| !reuse.is_observable && reuse.relates_addresses(program, &regions, false))
    };
    if converts.then(|| Regions::of(program)).is_some_and(is_assumed) {
        let sentence = match program.is_strict() {
            true => "the bytes of pointers that lie beside an array are not compared with those of a dead object's",
            false => "no new object gets the address of a dead one",
        };
        program.assumptions.push(sentence.into());
    }
}
