//! Whether a program can see that a new object lies where a dead one lay.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{ClassId, Regions};
use crate::cfa::{Expr, ExprKind, LocId, Op, Program, Storage, Ty};

/// It must keep an object's address as a number, end that object and then make another.
pub(super) fn is_observable(program: &Program, regions: &Regions) -> bool {
    let mut kept = FxHashSet::default();
    for expression in program.edges.iter().flat_map(|edge| edge.op.expressions()) {
        note_kept(expression, regions, &mut kept);
    }
    let deaths = program.edges.iter().filter(|edge| {
        let class = match &edge.op {
            Op::Free { pointer } => regions.class_of(pointer),
            Op::Release { pointer } => Some(regions.class_of_variable(*pointer)),
            Op::Allocate { site, .. } if program.sites[*site].storage == Storage::Alloca => {
                Some(regions.class_of_site(*site))
            }
            _ => None,
        };
        class.is_some_and(|class| kept.contains(&class))
    });
    allocates_after(program, deaths.map(|edge| edge.to).collect())
}

/// A number that goes straight into a test is not kept.
fn note_kept(expression: &Expr, regions: &Regions, kept: &mut FxHashSet<ClassId>) {
    match &expression.kind {
        _ if expression.ty == Ty::BOOL => {}
        ExprKind::Cast(pointer) if pointer.ty == Ty::Pointer && expression.ty != Ty::Pointer => {
            kept.extend(regions.class_of(pointer));
        }
        _ => expression.operands().for_each(|operand| note_kept(operand, regions, kept)),
    }
}

fn allocates_after(program: &Program, mut pending: Vec<LocId>) -> bool {
    let calls = program.edges.iter().filter_map(|edge| match &edge.op {
        Op::Call(call) => Some((program.functions[call.callee].exit, edge.to)),
        _ => None,
    });
    let (mut returns, mut seen) = (calls.into_group_map(), FxHashSet::default());
    while let Some(location) = pending.pop() {
        pending.extend(returns.remove(&location).into_iter().flatten());
        for (_, edge) in program.outgoing(location).filter(|&(id, _)| seen.insert(id)) {
            match &edge.op {
                Op::Allocate { .. } => return true,
                Op::Call(call) => pending.extend([program.functions[call.callee].entry, edge.to]),
                _ => pending.push(edge.to),
            }
        }
    }
    false
}

/// Formulas follow an address back to its object only if no two objects share one, so the result has to say so.
pub(crate) fn note_assumption_on_reuse(program: &mut Program) {
    let mut converts = false;
    for expression in program.edges.iter().flat_map(|edge| edge.op.expressions()) {
        expression.walk(&mut |part| {
            converts |= matches!(&part.kind, ExprKind::Cast(from) if from.ty == Ty::Pointer && part.ty != Ty::Pointer);
        });
    }
    if converts.then(|| Regions::of(program)).is_some_and(|all| all.converts_back() && is_observable(program, &all)) {
        program.assumptions.push("no new object gets the address of a dead one".into());
    }
}
