//! Assumptions about an input that has just been read, as a stub makes them.
//!
//! Nothing but the assumption has seen that input. So if another value would pass, the same run goes on with it, and has
//! lost the same blocks.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::kernel::program::build::{binary, cast, equals, literal, or, unary};
use crate::kernel::program::{BinaryOp, Choice, Edge, Expr, ExprKind, LocId, Op, Program, Ty, UnaryOp, VarId};

const MOST_TRIED_VALUES: usize = 8;

/// For the location of each such assumption, a condition under which some input passes it.
pub(super) fn passable(program: &Program) -> FxHashMap<LocId, Expr> {
    let entering = program.edges.iter().into_group_map_by(|edge| edge.to);
    let before = |location| entering.get(&location)?.iter().copied().exactly_one().ok();
    let condition_at = |edge: &Edge| {
        let Op::Assume { condition, holds } = &edge.op else { return None };
        let (mut condition, mut previous) = (equals(condition, (*holds).into()), before(edge.from)?);
        if let Op::Assign { target, value: value @ Expr { kind: ExprKind::Cast(operand), .. } } = &previous.op
            && let ExprKind::Var(source) = operand.kind
        {
            condition = replaced(&condition, *target, value)?;
            previous = before(previous.from).filter(|earlier| earlier.op.targets() == [source])?;
        }
        let Op::Havoc { target, choice: Choice::Result(_) } = previous.op else { return None };
        let ty @ Ty::Int { bits: 2.., .. } = program.variables[target].ty else { return None };
        let values = values_to_try(&condition, target, ty);
        values.iter().filter_map(|value| replaced(&condition, target, value)).reduce(or)
    };
    let assumptions = program.edges.iter().filter(|edge| program.locations[edge.from].outgoing.len() == 1);
    assumptions.filter_map(|edge| Some((edge.from, condition_at(edge)?))).collect()
}

/// Zero, the other variables of the condition, and its constants with their neighbours.
fn values_to_try(condition: &Expr, input: VarId, ty: Ty) -> Vec<Expr> {
    let mut values = vec![literal(ty, 0)];
    condition.walk(&mut |part| match (&part.kind, part.ty) {
        (&ExprKind::Const(bits), Ty::Int { .. }) => {
            values.extend([0, 1, -1].map(|step| literal(ty, (bits as i128).wrapping_add(step))));
        }
        (&ExprKind::Var(other), Ty::Int { .. }) if other != input => values.push(cast(ty, part.clone())),
        _ => {}
    });
    values.into_iter().unique().take(MOST_TRIED_VALUES).collect()
}

/// `None` unless the expression is defined for all values: comparisons and logic on integers.
fn replaced(expr: &Expr, variable: VarId, value: &Expr) -> Option<Expr> {
    let part = |operand| replaced(operand, variable, value);
    match &expr.kind {
        _ if !matches!(expr.ty, Ty::Int { .. }) => None,
        ExprKind::Var(read) if *read == variable => Some(value.clone()),
        ExprKind::Var(_) | ExprKind::Const(_) => Some(expr.clone()),
        ExprKind::Cast(operand) => Some(cast(expr.ty, part(operand)?)),
        ExprKind::Unary(op @ UnaryOp::Complement, operand) => Some(unary(expr.ty, *op, part(operand)?)),
        ExprKind::Binary(op, left, right) if op.is_comparison() || matches!(op, BinaryOp::And | BinaryOp::Or) => {
            Some(binary(*op, part(left)?, part(right)?))
        }
        _ => None,
    }
}
