//! The models of `qsort` and `bsearch` compare every pair, but in one order and a fixed number of times. That covers
//! every library only if a comparison leaves no trace.

use rustc_hash::FxHashSet;

use crate::kernel::frontend::lower::Lowering;
use crate::kernel::program::{Choice, EdgeId, Expr, ExprKind, FunctionId, Op, Ty, VarId};

impl Lowering<'_> {
    /// Lets a run stop as unsupported before each call of a comparator that writes. It may also go on to a failure.
    pub fn refuse_comparators_that_write(&mut self) {
        for (name, caller) in [("qsort", "__mc_sort"), ("bsearch", "bsearch")] {
            let Some(model) = self.model_function(caller).filter(|_| self.is_strict()) else { continue };
            let calls_writer = |&edge: &EdgeId| matches!(&self.program.edges[edge].op, Op::Call(call) if self.writes(call.callee, &mut FxHashSet::default()));
            for call in self.edges_of(model).filter(calls_writer).collect::<Vec<_>>() {
                self.frame.function = model;
                let target = self.temporary(Ty::BOOL);
                let havoc = Op::Havoc { target, choice: Choice::Library(name.into()) };
                let branch = self.program.insert(self.program.edges[call].from, havoc, None);
                self.program.insert(branch, Op::Assume { condition: self.variable(target), holds: false }, None);
                let [refusal, end] = [(); 2].map(|()| self.program.add_location(model));
                self.program.add_edge(
                    branch,
                    refusal,
                    Op::Assume { condition: self.variable(target), holds: true },
                    None,
                );
                let what = format!("a comparison function for `{name}` that writes to more than its own variables");
                self.program.add_edge(refusal, end, Op::Unsupported(what), None);
            }
        }
    }

    fn edges_of(&self, function: FunctionId) -> impl Iterator<Item = EdgeId> {
        let edges = self.program.edges.iter_enumerated();
        edges.filter(move |(_, edge)| self.program.locations[edge.from].function == function).map(|(id, _)| id)
    }

    /// Whether the user's function, or one of the user's that it calls, may write a global or through a pointer.
    fn writes(&self, function: FunctionId, seen: &mut FxHashSet<FunctionId>) -> bool {
        if self.program.functions[function].span.is_none() || !seen.insert(function) {
            return false;
        }
        let ops: Vec<&Op> = self.edges_of(function).map(|edge| &self.program.edges[edge].op).collect();
        let is_own = |address: &Expr| {
            ops.iter().any(|op| matches!(op, Op::Allocate { target, .. } if Some(*target) == base_variable(address)))
        };
        ops.iter().any(|op| {
            op.targets().iter().any(|&target| self.program.variables[target].function.is_none())
                || match op {
                    Op::Store { address, .. } => !is_own(address),
                    Op::Copy { destination, .. } | Op::Fill { destination, .. } => !is_own(destination),
                    Op::Call(call) => self.writes(call.callee, seen),
                    _ => false,
                }
        })
    }
}

fn base_variable(address: &Expr) -> Option<VarId> {
    match &address.kind {
        ExprKind::Var(variable) => Some(*variable),
        ExprKind::Offset { pointer, .. } => base_variable(pointer),
        _ => None,
    }
}
