//! What an operation reads and writes, and whether it may end the run.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::facts::{ClassId, RegionId, Regions};
use crate::kernel::passes::callers::edges_of;
use crate::kernel::program::build::base;
use crate::kernel::program::{EdgeId, Expr, ExprKind, FunctionId, Halt, Mark, Op, Program, Ty, VarId, flows};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    Variable(VarId),
    Region(RegionId),
    /// Whether the objects of the class live.
    Life(ClassId),
    /// What other threads have done, which any atomic step may show or change.
    Threads,
}

#[derive(Clone, Default)]
pub(super) struct Effects {
    pub reads: FxHashSet<Cell>,
    pub writes: FxHashSet<Cell>,
    /// Whether the run may end here without a violation, or loop for ever. That would hide another operand's failure.
    may_stop: bool,
    may_fail: bool,
}

pub(super) struct Summaries {
    pub regions: Regions,
    /// The pointers that may lead to an object which their function has not made itself.
    outward: FxHashSet<VarId>,
    /// The cells that some operation reads. The order of writes to anything else cannot matter.
    pub read: FxHashSet<Cell>,
    functions: FxHashMap<FunctionId, Effects>,
}

impl Effects {
    pub fn add(&mut self, other: &Self) {
        self.reads.extend(&other.reads);
        self.writes.extend(&other.writes);
        self.may_stop |= other.may_stop;
        self.may_fail |= other.may_fail;
    }

    pub fn conflicts_with(&self, other: &Self) -> bool {
        let affects = |first: &Self, second: &Self| {
            !first.writes.is_disjoint(&second.reads) || (first.may_stop && second.may_fail)
        };
        affects(self, other) || affects(other, self) || !self.writes.is_disjoint(&other.writes)
    }
}

impl Summaries {
    pub fn new(program: &Program) -> Self {
        let is_shared = |variable: &VarId| program.variables[*variable].function.is_none();
        let mut outward: FxHashSet<_> = program.variables.indices().filter(is_shared).collect();
        outward.extend(program.functions.iter().flat_map(|function| &function.parameters));
        let mut note = |op: &Op| {
            let earlier = outward.len();
            match op {
                Op::Assign { .. } => flows(program, op, |target, value| {
                    outward.extend((!is_own(&outward, value)).then_some(target));
                }),
                Op::Allocate { .. } => {}
                _ => outward.extend(op.targets()),
            }
            outward.len() > earlier
        };
        while program.edges.iter().filter(|edge| note(&edge.op)).count() > 0 {}
        let mut this = Self {
            regions: Regions::of(program),
            outward,
            read: FxHashSet::default(),
            functions: FxHashMap::default(),
        };
        this.read = program.edges.iter().flat_map(|edge| this.own(program, &edge.op, false).reads).collect();
        this.read.extend(
            program.functions.iter().flat_map(|function| &function.results).map(|&result| Cell::Variable(result)),
        );
        this
    }

    /// The effects of the edge, including those of its callee.
    pub fn of_edge(&mut self, program: &Program, edge: EdgeId) -> Effects {
        let op = &program.edges[edge].op;
        let mut effects = self.own(program, op, false);
        if let Op::Call(call) = op {
            if !self.functions.contains_key(&call.callee) {
                self.functions.insert(call.callee, self.summarise(program, call.callee));
            }
            effects.add(&self.functions[&call.callee]);
        }
        effects.writes.retain(|cell| self.read.contains(cell));
        effects
    }

    /// With `is_seen_by_caller`, the function's own variables and objects are left out.
    pub fn own(&self, program: &Program, op: &Op, is_seen_by_caller: bool) -> Effects {
        let mut effects = Effects::default();
        let variable = |variable: VarId| {
            (!is_seen_by_caller || program.variables[variable].function.is_none()).then_some(Cell::Variable(variable))
        };
        let class = |pointer: &Expr| {
            self.regions.class_of(pointer).filter(|_| !(is_seen_by_caller && is_own(&self.outward, pointer)))
        };
        let cells = |pointer: &Expr, ty: Option<Ty>| match (class(pointer), ty) {
            (None, _) => Vec::new(),
            (_, Some(ty)) => {
                self.regions.accessed_by(pointer, ty.bytes(program.machine)).map(Cell::Region).into_iter().collect()
            }
            (Some(class), None) => self.regions.in_class(class).iter().copied().map(Cell::Region).collect_vec(),
        };
        let operands = if let Op::Mark(mark) = op { mark.expressions() } else { op.expressions() };
        for expr in &operands {
            expr.walk(&mut |part| match &part.kind {
                ExprKind::Var(read) => effects.reads.extend(variable(*read)),
                ExprKind::Load(address) => effects
                    .reads
                    .extend(cells(address, Some(part.ty)).into_iter().chain(class(address).map(Cell::Life))),
                _ => {}
            });
        }
        effects.writes.extend(op.targets().iter().filter_map(|&target| variable(target)));
        match op {
            Op::Store { address, value } => effects.writes.extend(cells(address, Some(value.ty))),
            Op::Copy { destination, source, .. } => {
                effects.reads.extend(cells(source, None));
                effects.writes.extend(cells(destination, None));
            }
            Op::Fill { destination, .. } => effects.writes.extend(cells(destination, None)),
            Op::Thread(_) => {
                [&mut effects.reads, &mut effects.writes].into_iter().for_each(|cells| _ = cells.insert(Cell::Threads))
            }
            Op::Free { pointer } => effects.writes.extend(class(pointer).map(Cell::Life)),
            _ => {}
        }
        if let Op::Store { address: pointer, .. }
        | Op::Copy { destination: pointer, .. }
        | Op::Fill { destination: pointer, .. }
        | Op::Free { pointer } = op
        {
            effects.reads.extend(class(pointer).map(Cell::Life));
        }
        effects.may_stop = !is_seen_by_caller && matches!(op, Op::Halt(Halt::Exit | Halt::Abort));
        effects.may_fail = match op {
            Op::Assign { value, .. } => value.operands().next().is_some(),
            Op::Mark(mark) => is_failure(op) || !mark.expressions().is_empty(),
            _ => !matches!(op, Op::Skip | Op::Havoc { .. } | Op::Release { .. } | Op::Allocate { .. }),
        };
        effects
    }

    fn summarise(&self, program: &Program, callee: FunctionId) -> Effects {
        let (mut effects, mut pending, mut seen) = (Effects::default(), vec![callee], FxHashSet::default());
        while let Some(function) = pending.pop() {
            if !seen.insert(function) {
                continue;
            }
            effects.may_stop |= may_stop(program, function);
            for op in edges_of(program, function).map(|edge| &program.edges[edge].op) {
                effects.add(&self.own(program, op, true));
                pending.extend(if let Op::Call(call) = op { Some(call.callee) } else { None });
            }
        }
        effects
    }
}

fn is_own(outward: &FxHashSet<VarId>, pointer: &Expr) -> bool {
    match &base(pointer).kind {
        ExprKind::Var(variable) => !outward.contains(variable),
        kind => matches!(kind, ExprKind::Const(_)),
    }
}

fn is_failure(op: &Op) -> bool {
    matches!(op, Op::Mark(Mark::Call(_)) | Op::Halt(Halt::AssertionFailed | Halt::Trap) | Op::Unsupported(_))
}

/// Whether the function has a place from which it neither returns nor fails.
fn may_stop(program: &Program, function: FunctionId) -> bool {
    let edges = edges_of(program, function).map(|edge| &program.edges[edge]).collect_vec();
    let earlier = edges.iter().map(|edge| (edge.to, edge.from)).into_group_map();
    let failures = edges.iter().filter(|edge| is_failure(&edge.op)).map(|edge| edge.from);
    let (mut pending, mut gets_on) =
        (failures.chain([program.functions[function].exit]).collect_vec(), FxHashSet::default());
    while let Some(location) = pending.pop() {
        pending.extend(earlier.get(&location).filter(|_| !gets_on.contains(&location)).into_iter().flatten());
        gets_on.insert(location);
    }
    !gets_on.contains(&program.functions[function].entry)
        || edges.iter().any(|edge| gets_on.contains(&edge.from) && !gets_on.contains(&edge.to) && !is_failure(&edge.op))
}
