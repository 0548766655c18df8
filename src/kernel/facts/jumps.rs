//! Loops that are made of `goto`s.

use super::Order;
use crate::kernel::program::{Mark, Op, Program};

/// Records each label that heads a loop as that loop's keyword, so that witnesses and reports treat it as any other
/// loop.
pub(crate) fn mark_jump_loops(program: &mut Program) {
    let labels = program.edges.iter().filter(|edge| matches!(edge.op, Op::Mark(Mark::Label(_))));
    let labels: Vec<_> = labels.filter_map(|edge| Some((edge.from, edge.origin.as_ref()?.span))).collect();
    if labels.is_empty() {
        return;
    }
    let order = Order::of(program);
    for (head, label) in labels.into_iter().filter(|&(location, _)| order.latch(location).is_some()) {
        program.locations[head].loop_keyword.get_or_insert(label);
    }
}
