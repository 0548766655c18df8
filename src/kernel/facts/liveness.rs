//! The local variables that may be read before they are assigned again.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Calls;
use crate::kernel::program::{ExprKind, FunctionId, LocId, Op, Program, VarId};
use crate::task::Label;

/// It knows of the locations where paths meet, that a call returns to, or that check for termination. With threads it knows of all.
pub(crate) struct Liveness {
    live: FxHashSet<(LocId, VarId)>,
    /// How many locations were visited to find that.
    pub work: u64,
}

impl Liveness {
    /// Walks back from each read, which takes as long as the variables live.
    pub fn of(function: FunctionId, program: &Program, calls: &Calls) -> Self {
        let edges = calls.functions[function].edges.iter().map(|&edge| &program.edges[edge]);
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
        let (mut live, mut work) = (FxHashSet::default(), 0);
        for (variable, mut pending) in reads.into_iter().filter(|(id, _)| program.variables[*id].function.is_some()) {
            let mut seen = FxHashSet::default();
            while let Some(location) = pending.pop() {
                let Some(edges) = seen.insert(location).then(|| incoming.get(&location).map_or(&[][..], Vec::as_slice))
                else {
                    continue;
                };
                let is_check =
                    program.outgoing(location).any(|(_, edge)| matches!(edge.op, Op::Violation(Label::Termination)));
                if program.has_threads
                    || is_check
                    || edges.len() > 1
                    || edges.iter().any(|edge| matches!(edge.op, Op::Call(_)))
                {
                    live.insert((location, variable));
                }
                pending
                    .extend(edges.iter().filter(|edge| !edge.op.targets().contains(&variable)).map(|edge| edge.from));
            }
            work += seen.len() as u64;
        }
        live.extend(function.results.iter().map(|&result| (function.exit, result)));
        Self { live, work }
    }

    pub fn is_live(&self, variable: VarId, location: LocId) -> bool {
        self.live.contains(&(location, variable))
    }
}
