//! Adds edges and ghost variables to a finished program.

use crate::kernel::program::build::{literal, read};
use crate::kernel::program::{
    EdgeId, Expr, ExprKind, FunctionId, LocId, Op, Origin, Program, Role, Ty, VarId, Variable,
};
use crate::task::Label;

/// A new variable that is 0 when its function, or else the program, begins.
pub(super) fn ghost(program: &mut Program, name: &str, ty: Ty, function: Option<FunctionId>) -> VarId {
    let target = program.variables.push(Variable { name: name.into(), ty, function, declaration: None });
    let entry = program.functions[function.unwrap_or(program.start)].entry;
    insert(program, entry, Op::Assign { target, value: literal(ty, 0) });
    target
}

/// A ghost that is global, but of which each thread has its own.
pub(super) fn thread_local_ghost(program: &mut Program, name: &str, ty: Ty) -> VarId {
    let variable = ghost(program, name, ty, None);
    program.thread_locals.push(variable);
    variable
}

/// Runs `op` before the location's own edges, and gives the location that those now leave from.
pub(super) fn insert(program: &mut Program, location: LocId, op: Op) -> LocId {
    program.insert(location, op, plain_origin(program, location))
}

/// Runs the operations right after the edge.
pub(super) fn append(
    program: &mut Program,
    edge: EdgeId,
    ops: impl IntoIterator<Item = Op, IntoIter: DoubleEndedIterator>,
) {
    let origin = plain_origin(program, program.edges[edge].from);
    for op in ops.into_iter().rev() {
        let between = program.add_location(program.locations[program.edges[edge].from].function);
        let next = std::mem::replace(&mut program.edges[edge].to, between);
        program.add_edge(between, next, op, origin.clone());
    }
}

/// Changes the edge's operation. A test's other way gets the new condition too.
pub(super) fn replace(program: &mut Program, edge: EdgeId, op: Op) {
    for sibling in program.locations[program.edges[edge].from].outgoing.clone() {
        program.edges[sibling].op = match (&program.edges[sibling].op, &op) {
            (&Op::Assume { holds, .. }, Op::Assume { condition, .. }) => {
                Op::Assume { condition: condition.clone(), holds }
            }
            _ => op.clone(),
        };
    }
}

/// Tests the condition first. Gives the location that the old edges now leave from, and a new one for when it holds.
pub(super) fn branch(program: &mut Program, location: LocId, condition: Expr) -> (LocId, LocId) {
    let origin = plain_origin(program, location);
    let rest = insert(program, location, Op::Assume { condition: condition.clone(), holds: false });
    let taken = program.add_location(program.locations[location].function);
    program.add_edge(location, taken, Op::Assume { condition, holds: true }, origin);
    (rest, taken)
}

/// Passes an [`Op::Undefined`] first if the condition holds.
pub(super) fn undefined_if(program: &mut Program, location: LocId, condition: Expr, label: Label, what: &str) {
    let origin = plain_origin(program, location);
    let (rest, taken) = branch(program, location, condition);
    program.add_edge(taken, rest, Op::Undefined(label, what.into()), origin);
}

/// The origin of the location's own edges, with a plain role.
pub(super) fn plain_origin(program: &Program, location: LocId) -> Option<Origin> {
    let origin = program.outgoing(location).next()?.1.origin.as_ref()?;
    Some(Origin { role: Role::Plain, ..origin.clone() })
}

/// Saves the value just before the edge, so that it can be used after it.
pub(super) fn value_before(program: &mut Program, edge: EdgeId, value: Expr) -> Expr {
    if let ExprKind::Const(_) = value.kind {
        return value;
    }
    let location = program.edges[edge].from;
    let target = program.add_temporary(value.ty, Some(program.locations[location].function));
    insert(program, location, Op::Assign { target, value });
    read(program, target)
}
