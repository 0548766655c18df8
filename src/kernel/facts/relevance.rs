//! The variables that can bear on a run while it keeps to some edges. Two runs that differ only in others go one way.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;

use super::{Calls, Order};
use crate::kernel::program::{BinaryOp, EdgeId, Expr, ExprKind, LocId, Op, Program, Ty, VarId, flows};

/// Whatever is stored in memory counts, and so do the operands of each operation that may be undefined.
pub(crate) fn relevant_variables(program: &Program, edges: &[EdgeId]) -> IndexVec<VarId, bool> {
    let (mut sources, mut pending) = (index_vec![Vec::new(); program.variables.len()], Vec::new());
    for op in edges.iter().map(|&edge| &program.edges[edge].op) {
        flows(program, op, |target, value| sources[target].extend(variables(value)));
        let only_passes_values = matches!(op, Op::Assign { .. } | Op::Call(_));
        for expr in op.expressions() {
            expr.walk(&mut |part| {
                if (std::ptr::eq(part, expr) && !only_passes_values) || may_be_undefined(part) {
                    pending.extend(variables(part));
                }
            });
        }
        if let Op::Release { pointer } = op {
            pending.push(*pointer);
        }
    }
    let mut is_relevant = index_vec![false; program.variables.len()];
    while let Some(variable) = pending.pop() {
        is_relevant[variable] = true;
        pending.append(&mut sources[variable]);
    }
    is_relevant
}

pub(crate) fn variables(expr: &Expr) -> Vec<VarId> {
    let mut found = Vec::new();
    expr.walk(&mut |part| found.extend(if let ExprKind::Var(variable) = part.kind { Some(variable) } else { None }));
    found
}

fn may_be_undefined(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Binary(
            BinaryOp::Divide | BinaryOp::Remainder | BinaryOp::ShiftLeft | BinaryOp::ShiftRight,
            _,
            right,
        ) => right.integer().is_none_or(|operand| !(1..32).contains(&operand)),
        ExprKind::Cast(operand) if matches!(operand.ty, Ty::Float(_)) => true,
        _ => expr.operands().chain([expr]).any(|part| part.ty == Ty::Pointer) && expr.operands().next().is_some(),
    }
}

/// The head of the loop that a check for termination belongs to, or else the entry of its function.
pub(crate) fn head_of(program: &Program, order: &Order, check: EdgeId) -> LocId {
    let own = program.edges[check].from;
    let heads = program.locations.indices().filter(|&head| order.is_in_loop(own, head));
    heads.max_by_key(|&head| order.position(head)).unwrap_or(program.functions[program.locations[own].function].entry)
}

/// The edges of that loop or function, and then those of all that it calls.
pub(crate) fn edges_of_cycle(program: &Program, order: &Order, calls: &Calls, check: EdgeId) -> Vec<EdgeId> {
    let head = head_of(program, order, check);
    let is_within = |edge: &EdgeId| order.latch(head).is_none() || order.is_in_loop(program.edges[*edge].from, head);
    let own = calls.functions[program.locations[head].function].edges.iter().copied().filter(is_within).collect_vec();
    let callees = own
        .iter()
        .filter_map(|&edge| if let Op::Call(call) = &program.edges[edge].op { Some(call.callee) } else { None });
    let reached = callees.unique().flat_map(|callee| calls.reached_from(callee)).unique();
    own.iter().chain(reached.flat_map(|callee| &calls.functions[callee].edges)).copied().unique().collect()
}
