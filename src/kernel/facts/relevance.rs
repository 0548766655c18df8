//! The variables that can bear on the course of a run. Two runs that differ only in others take the same edges.

use index_vec::{IndexVec, index_vec};

use crate::kernel::program::{BinaryOp, Expr, ExprKind, Op, Program, Ty, VarId, flows};

/// Whatever is stored in memory counts, and so do the operands of each operation that may be undefined.
pub(crate) fn relevant_variables(program: &Program) -> IndexVec<VarId, bool> {
    let (mut sources, mut pending) = (index_vec![Vec::new(); program.variables.len()], Vec::new());
    for op in program.edges.iter().map(|edge| &edge.op) {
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
