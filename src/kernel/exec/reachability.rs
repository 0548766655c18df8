//! Which heap blocks a run can still reach.

use rustc_hash::FxHashSet;

use super::state::Register;
use super::{ObjectId, Pointer, State};
use crate::kernel::program::{Edge, EdgeId, ExprKind, LocId, Program, Role, Storage, Ty, VarId};

/// Whether a block is lost hangs on the scope of a variable at a place that has no source.
pub(crate) struct Unsure;

impl State<'_> {
    /// The live heap blocks that no pointer leads to from a static, a local object or a variable, when the run is at
    /// `location`. As in a conservative collector, an address that is kept as an integer counts as a pointer.
    pub fn lost_blocks(&self, location: LocId) -> Result<Vec<ObjectId>, Unsure> {
        let is_heap = |object: &ObjectId| self.program.sites[object.site].storage == Storage::Heap;
        let mut roots: Vec<_> = self.memory.live_objects().filter(|object| !is_heap(object)).collect();
        let mut doubtful = Vec::new();
        let mut visit = |variable, register, location, call: Option<EdgeId>| {
            let Some(block) = self.pointee(variable, register).filter(is_heap) else { return };
            match holds_its_value(self.program, variable, location, call.map(|call| &self.program.edges[call])) {
                Some(true) => roots.push(block),
                Some(false) => {}
                None => doubtful.push(block),
            }
        };
        self.visit_variables(|variable, register, call| visit(variable, register, location, call));
        for thread in self.threads.others() {
            let calls = [None, None].into_iter().chain(thread.calls().rev().map(Some));
            for ((_, variables, registers), call) in self.activations_of(thread).zip(calls) {
                variables
                    .iter()
                    .zip(registers)
                    .for_each(|(&variable, &register)| visit(variable, register, thread.location, call));
            }
        }
        let mut reached = FxHashSet::default();
        self.mark(roots, &mut reached);
        let has_orphans = self.heap_blocks().any(|block| !reached.contains(&block));
        self.mark(doubtful, &mut reached);
        let lost: Vec<_> = self.heap_blocks().filter(|block| !reached.contains(block)).collect();
        if lost.is_empty() && has_orphans { Err(Unsure) } else { Ok(lost) }
    }

    fn pointee(&self, variable: VarId, register: Register) -> Option<ObjectId> {
        match (register, self.program.variables[variable].ty) {
            (Register::Holds(bits), Ty::Pointer) => Pointer::unpack(bits).object,
            (Register::Holds(bits), Ty::Int { .. }) => self.addresses.pointer_at(bits as u64).object,
            _ => None,
        }
    }

    fn mark(&self, mut pending: Vec<ObjectId>, reached: &mut FxHashSet<ObjectId>) {
        while let Some(object) = pending.pop() {
            if reached.insert(object) {
                pending.extend(self.memory.pointees(object));
                if self.addresses.has_exposed() {
                    pending.extend(self.memory.words(object).filter_map(|word| self.addresses.pointer_at(word).object));
                }
            }
        }
    }
}

/// A register keeps its last value for ever. That counts while it may still be read, or the variable is in scope.
pub(crate) fn holds_its_value(
    program: &Program,
    variable: VarId,
    innermost: LocId,
    call: Option<&Edge>,
) -> Option<bool> {
    let location = call.map_or(innermost, |call| call.from);
    let Some(function) = program.variables[variable].function else {
        return Some(!program.weak_pointers.contains(&variable));
    };
    let is_read = |edge: &Edge| {
        let mut is_read = edge.to == program.functions[function].exit
            && program.functions[function].results.contains(&variable)
            && !edge.op.targets().contains(&variable);
        for expr in edge.op.expressions() {
            expr.walk(&mut |part| is_read |= part.kind == ExprKind::Var(variable));
        }
        is_read
    };
    let keeps = |edge: &Edge| !edge.op.targets().contains(&variable);
    // A call under way has read its arguments already.
    let next = call.map_or(Some(location), |call| keeps(call).then_some(call.to));
    let is_returned =
        location == program.functions[function].exit && program.functions[function].results.contains(&variable);
    if is_returned || next.is_some_and(|next| leads_to(program, next, keeps, is_read)) {
        return Some(true);
    }
    let Some(declaration) = program.variables[variable].declaration else { return Some(false) };
    // Within its own initialiser a variable is in scope, but what it holds is left over from an earlier life.
    let name = program.declarations[declaration].span;
    let is_its_statement = |edge: &Edge| {
        edge.origin.as_ref().is_some_and(|at| (at.statement.start..=at.statement.end).contains(&name.start))
    };
    let declares = |edge: &Edge| edge.origin.as_ref().is_some_and(|at| at.role == Role::Declaration(declaration));
    let is_unborn = leads_to(program, location, is_its_statement, |edge| declares(edge) && !keeps(edge));
    if is_unborn { Some(false) } else { program.is_in_scope(declaration, location) }
}

/// Whether an edge that `is_goal` can be come to over edges that are `passable`, within one function.
fn leads_to(
    program: &Program,
    start: LocId,
    passable: impl Fn(&Edge) -> bool,
    is_goal: impl Fn(&Edge) -> bool,
) -> bool {
    let (mut pending, mut seen) = (vec![start], FxHashSet::default());
    while let Some(location) = pending.pop() {
        for (_, edge) in program.outgoing(location) {
            if is_goal(edge) {
                return true;
            }
            pending.extend((passable(edge) && seen.insert(edge.to)).then_some(edge.to));
        }
    }
    false
}
