//! What the evaluator works out once for a program: the order of its locations, and where its variables are kept.

use index_vec::{IndexVec, index_vec};

use crate::kernel::facts::Order;
use crate::kernel::program::{Edge, FunctionId, Program, VarId};

pub(in crate::studies::structure) struct Plan {
    order: Order,
    /// Each variable's index among those of its function, or among the globals.
    pub(super) slots: IndexVec<VarId, usize>,
    pub(super) frame_sizes: IndexVec<FunctionId, usize>,
}

impl Plan {
    pub fn new(program: &Program) -> Self {
        let (mut frame_sizes, mut globals) = (index_vec![0; program.functions.len()], 0);
        let slots = program.variables.iter().map(|variable| {
            let count = variable.function.map_or(&mut globals, |function| &mut frame_sizes[function]);
            std::mem::replace(count, *count + 1)
        });
        Self { order: Order::of(program), slots: slots.collect(), frame_sizes }
    }

    /// When a path that has taken this edge goes on. Lower turns go first, so that paths meet before either goes on.
    /// After a back edge a path waits at the loop's latch, until the whole iteration is finished.
    pub(super) fn turn(&self, edge: &Edge) -> usize {
        let target = self.order.position(edge.to);
        if target > self.order.position(edge.from) {
            target
        } else {
            self.order.latch(edge.to).expect("a back edge leads to the head of a loop")
        }
    }
}
