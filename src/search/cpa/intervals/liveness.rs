//! The local variables that may be read before they are assigned again.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::facts::Facts;
use crate::kernel::logic::count_work;
use crate::kernel::program::{ExprKind, FunctionId, LocId, Op, Program, VarId};

/// It knows of the locations where paths meet, and of those that a call returns to.
pub(super) struct Liveness(FxHashSet<(LocId, VarId)>);

impl Liveness {
    /// Walks back from each read, which takes as long as the variables live.
    pub fn of(function: FunctionId, program: &Program, facts: &Facts) -> Self {
        let edges = facts.calls.functions[function].edges.iter().map(|&edge| &program.edges[edge]);
        let (incoming, function) =
            (edges.clone().map(|edge| (edge.to, edge)).into_group_map(), &program.functions[function]);
        let mut reads = FxHashMap::<VarId, Vec<LocId>>::default();
        function.results.iter().for_each(|&result| reads.entry(result).or_default().push(function.exit));
        for edge in edges {
            let mut read = |variable: VarId| reads.entry(variable).or_default().push(edge.from);
            for expr in edge.op.expressions() {
                expr.walk(&mut |part| {
                    if let ExprKind::Var(variable) = part.kind {
                        read(variable);
                    }
                });
            }
            if let Op::Release { pointer } = edge.op {
                read(pointer);
            }
        }
        let mut live = FxHashSet::default();
        for (variable, mut pending) in reads.into_iter().filter(|(id, _)| program.variables[*id].function.is_some()) {
            let mut seen = FxHashSet::default();
            while let Some(location) = pending.pop() {
                let Some(edges) = incoming.get(&location).filter(|_| seen.insert(location)) else { continue };
                if edges.len() > 1 || matches!(edges[0].op, Op::Call(_)) {
                    live.insert((location, variable));
                }
                pending
                    .extend(edges.iter().filter(|edge| !edge.op.targets().contains(&variable)).map(|edge| edge.from));
            }
            count_work(seen.len() as u64);
        }
        live.extend(function.results.iter().map(|&result| (function.exit, result)));
        Self(live)
    }

    pub fn is_live(&self, variable: VarId, location: LocId) -> bool {
        self.0.contains(&(location, variable))
    }
}
