//! Slices (Weiser, 1981): a check of a few globals needs neither memory nor the functions that leave those alone.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};

use crate::kernel::facts::Facts;
use crate::kernel::program::{ExprKind, FunctionId, Op, Program, VarId};
use crate::tuning::{LARGEST_INLINED, SLICE_DEPTH};

/// What an analysis follows. The local variables of the functions that it enters are always among that.
#[derive(Clone, PartialEq)]
pub(crate) struct Slice {
    /// `None` stands for all.
    globals: Option<FixedBitSet>,
    pub has_memory: bool,
    /// The numbers of the functions whose calls may do anything within their footprints.
    pub summarised: BTreeSet<u32>,
}

impl Slice {
    pub fn whole() -> Self {
        Self { globals: None, has_memory: true, summarised: BTreeSet::new() }
    }

    /// First the globals that are read near a violation, and then all that the functions of that slice read.
    pub fn without_memory(program: &Program, facts: &Facts, sizes: &IndexVec<FunctionId, u64>) -> [Self; 2] {
        let ops =
            |function: FunctionId| facts.calls.functions[function].edges.iter().map(|&edge| &program.edges[edge].op);
        let bottom_up = |own: &dyn Fn(&Op) -> bool| {
            let mut distances = index_vec![u32::MAX; program.functions.len()];
            // Twice, so that a recursion gets what its last function has.
            for &function in facts.calls.bottom_up.iter().chain(&facts.calls.bottom_up) {
                let distance = |op: &Op| match op {
                    _ if own(op) => 0,
                    Op::Call(call) => u32::saturating_add(distances[call.callee], 1),
                    _ => u32::MAX,
                };
                distances[function] = ops(function).map(distance).min().unwrap_or(u32::MAX);
            }
            distances
        };
        let read_by = |is_chosen: &dyn Fn(FunctionId) -> bool| {
            let mut read = FixedBitSet::with_capacity(program.variables.len());
            for expr in program.functions.indices().filter(|&id| is_chosen(id)).flat_map(ops).flat_map(Op::expressions)
            {
                expr.walk(&mut |part| match part.kind {
                    ExprKind::Var(variable) if program.variables[variable].function.is_none() => {
                        read.insert(variable.index())
                    }
                    _ => {}
                });
            }
            read
        };
        let has_loop = |id: FunctionId| {
            facts.calls.functions[id].edges.iter().any(|&edge| facts.order.latch(program.edges[edge].to).is_some())
        };
        let following = |globals: FixedBitSet| {
            let distances = bottom_up(&|op| {
                matches!(op, Op::Violation(_) | Op::Unsupported(_)) || op.targets().iter().any(|id| globals[id.index()])
            });
            let skipped = program.functions.indices().filter(|&id| {
                distances[id] == u32::MAX && (sizes[id] > LARGEST_INLINED || has_loop(id)) && id != program.start
            });
            Self { summarised: skipped.map(FunctionId::raw).collect(), globals: Some(globals), has_memory: false }
        };
        let distances = bottom_up(&|op| matches!(op, Op::Violation(_)));
        let near = following(read_by(&|function| distances[function] <= SLICE_DEPTH));
        let wide = following(read_by(&|function| !near.summarised.contains(&function.raw())));
        [near, wide]
    }

    pub fn tracks(&self, global: VarId) -> bool {
        self.globals.as_ref().is_none_or(|globals| globals[global.index()])
    }
}
