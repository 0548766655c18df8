//! Making conditions, and putting edges in front of a location's own.

use crate::kernel::program::scalar;
use crate::kernel::program::{
    BinaryOp, EdgeId, Expr, ExprKind, FunctionId, LocId, Op, Origin, Program, Role, Ty, UnaryOp, VarId, Variable,
};
use crate::task::Label;

pub(crate) fn literal(ty: Ty, value: i128) -> Expr {
    let bits = if let Ty::Int { bits, .. } = ty { scalar::truncate(value as u128, bits) } else { value as u128 };
    Expr { ty, kind: ExprKind::Const(bits) }
}

/// A new variable that is 0 when its function, or else the program, begins.
pub(super) fn ghost(program: &mut Program, name: &str, ty: Ty, function: Option<FunctionId>) -> VarId {
    let target = program.variables.push(Variable { name: name.into(), ty, function, declaration: None });
    let entry = program.functions[function.unwrap_or(program.start)].entry;
    insert(program, entry, Op::Assign { target, value: literal(ty, 0) });
    target
}

/// A new variable that the caller assigns before it is read.
pub(super) fn temporary(program: &mut Program, ty: Ty, function: Option<FunctionId>) -> VarId {
    let name = format!("tmp#{}", program.variables.len());
    program.variables.push(Variable { name, ty, function, declaration: None })
}

pub(super) fn size_type(program: &Program) -> Ty {
    Ty::Int { bits: program.machine.pointer_bits(), signed: false }
}

/// The pointer, moved on by a number of bytes.
pub(super) fn advance(pointer: &Expr, bytes: &Expr) -> Expr {
    let Ty::Int { bits, .. } = bytes.ty else { unreachable!("a count is an integer") };
    let index = Box::new(cast(Ty::Int { bits, signed: true }, bytes.clone()));
    Expr { ty: Ty::Pointer, kind: ExprKind::Offset { pointer: Box::new(pointer.clone()), index, scale: 1 } }
}

/// The pointer that the arithmetic starts from.
pub(super) fn base(pointer: &Expr) -> &Expr {
    if let ExprKind::Offset { pointer, .. } = &pointer.kind { base(pointer) } else { pointer }
}

pub(super) fn not(condition: &Expr) -> Expr {
    equals(condition, 0)
}

pub(crate) fn read(program: &Program, variable: VarId) -> Expr {
    Expr { ty: program.variables[variable].ty, kind: ExprKind::Var(variable) }
}

pub(super) fn cast(ty: Ty, operand: Expr) -> Expr {
    Expr { ty, kind: ExprKind::Cast(Box::new(operand)) }
}

pub(super) fn unary(ty: Ty, op: UnaryOp, operand: &Expr) -> Expr {
    Expr { ty, kind: ExprKind::Unary(op, Box::new(operand.clone())) }
}

/// An operation whose result has the left operand's type.
pub(super) fn binary(op: BinaryOp, left: &Expr, right: &Expr) -> Expr {
    Expr { ty: left.ty, kind: ExprKind::Binary(op, Box::new(left.clone()), Box::new(right.clone())) }
}

pub(crate) fn test(op: BinaryOp, left: &Expr, right: &Expr) -> Expr {
    Expr { ty: Ty::BOOL, ..binary(op, left, right) }
}

pub(crate) fn equals(operand: &Expr, value: i128) -> Expr {
    test(BinaryOp::Equal, operand, &literal(operand.ty, value))
}

pub(super) fn differs(operand: &Expr, value: i128) -> Expr {
    test(BinaryOp::NotEqual, operand, &literal(operand.ty, value))
}

pub(crate) fn and(left: Expr, right: Expr) -> Expr {
    connect(BinaryOp::And, 0, left, right)
}

pub(crate) fn or(left: Expr, right: Expr) -> Expr {
    connect(BinaryOp::Or, 1, left, right)
}

fn connect(op: BinaryOp, absorbing: u128, left: Expr, right: Expr) -> Expr {
    match (constant(&left), constant(&right)) {
        (Some(value), _) if value == absorbing => left,
        (_, Some(value)) if value != absorbing => left,
        (None, None) => test(op, &left, &right),
        _ => right,
    }
}

/// The value of an expression that is made of integer literals alone.
pub(crate) fn constant(expr: &Expr) -> Option<u128> {
    match &expr.kind {
        _ if !matches!(expr.ty, Ty::Int { .. }) => None,
        ExprKind::Const(bits) => Some(*bits),
        ExprKind::Cast(operand) => scalar::cast(operand.ty, expr.ty, constant(operand)?),
        ExprKind::Unary(op, operand) => Some(scalar::unary(*op, operand.ty, constant(operand)?)),
        ExprKind::Binary(op, left, right) => scalar::binary(*op, left.ty, right.ty, constant(left)?, constant(right)?),
        _ => None,
    }
}

/// Runs `op` before the location's own edges, and gives the location that those now leave from.
pub(super) fn insert(program: &mut Program, location: LocId, op: Op) -> LocId {
    let origin = plain_origin(program, location);
    let rest = detach(program, location);
    program.add_edge(location, rest, op, origin);
    rest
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

/// Moves the location's outgoing edges to a new one. It stays the entry or loop head that it was.
pub(crate) fn detach(program: &mut Program, location: LocId) -> LocId {
    let rest = program.add_location(program.locations[location].function);
    let edges = std::mem::take(&mut program.locations[location].outgoing);
    for &edge in &edges {
        program.edges[edge].from = rest;
    }
    program.locations[rest].outgoing = edges;
    rest
}

/// The place of the location's own edges, without their part in the source.
pub(super) fn plain_origin(program: &Program, location: LocId) -> Option<Origin> {
    let origin = program.outgoing(location).next()?.1.origin.as_ref()?;
    Some(Origin { role: Role::Plain, ..origin.clone() })
}
