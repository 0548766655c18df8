//! Checks, for tests and fuzzing, the invariants that the `program` module states. A broken one is a panic.

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};

use super::constant;
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Function, LocId, Op, Program, Ty, UnaryOp, VarId, build};

pub(super) fn audit(program: &Program) {
    for location in program.locations.indices() {
        match program.outgoing(location).map(|(_, edge)| &edge.op).collect::<Vec<_>>()[..] {
            [] | [_] => {}
            [Op::Assume { condition, holds }, Op::Assume { condition: same, holds: other }] => {
                assert!(condition == same && holds != other)
            }
            ref ops => panic!("a location branches on {ops:?}"),
        }
    }
    for edge in &program.edges {
        let id = program.locations[edge.from].function;
        let function = &program.functions[id];
        assert!(program.locations[edge.to].function == id && edge.to != function.entry && edge.from != function.exit);
        assert!(!matches!(edge.op, Op::Halt(_) | Op::Unsupported(_)) || program.locations[edge.to].outgoing.is_empty());
        assert!(is_well_typed(&edge.op, program), "ill typed: {}", program.show_op(&edge.op));
        for expr in edge.op.expressions() {
            expr.walk(&mut |part| assert!(has_its_type(part, program), "ill typed: {}", program.show(part)));
        }
    }
    for (id, function) in program.functions.iter_enumerated() {
        assigned_before_read(function, id == program.start, program);
    }
}

fn is_well_typed(op: &Op, program: &Program) -> bool {
    let size_type = build::size_type(program);
    let ty = |variable: &VarId| program.variables[*variable].ty;
    match op {
        Op::Assume { condition, .. } => condition.ty == Ty::BOOL,
        Op::Assign { target, value } => ty(target) == value.ty,
        Op::Store { address, value } => address.ty == Ty::Pointer && value.ty != Ty::BOOL,
        Op::Copy { destination, source, size } => {
            [destination.ty, source.ty, size.ty] == [Ty::Pointer, Ty::Pointer, size_type]
        }
        Op::Fill { destination, byte, size } => {
            [destination.ty, size.ty] == [Ty::Pointer, size_type] && byte.iter().all(|byte| byte.ty == build::BYTE)
        }
        Op::Allocate { target, size, .. } => [ty(target), size.ty] == [Ty::Pointer, size_type],
        Op::Free { pointer } => pointer.ty == Ty::Pointer,
        Op::Call(call) => {
            let callee = &program.functions[call.callee];
            call.arguments.iter().map(|argument| argument.ty).eq(callee.parameters.iter().map(ty))
                && (call.results.is_empty() || call.results.iter().map(ty).eq(callee.results.iter().map(ty)))
        }
        _ => true,
    }
}

fn has_its_type(expr: &Expr, program: &Program) -> bool {
    let word = |signed| Ty::Int { bits: program.machine.pointer_bits(), signed };
    let is_integer = |ty| matches!(ty, Ty::Int { .. });
    match &expr.kind {
        ExprKind::Const(bits) => *bits <= constant::mask(expr.ty.bits(program.machine)),
        ExprKind::Var(variable) => program.variables[*variable].ty == expr.ty,
        ExprKind::Address(_) => expr.ty == Ty::Pointer,
        ExprKind::Load(address) => address.ty == Ty::Pointer && expr.ty != Ty::BOOL,
        ExprKind::Cast(operand) => {
            ![operand.ty, expr.ty].contains(&Ty::Pointer) || [operand.ty, expr.ty].contains(&word(false))
        }
        ExprKind::Unary(UnaryOp::Negate | UnaryOp::Complement, operand) => {
            operand.ty == expr.ty && expr.ty != Ty::Pointer
        }
        ExprKind::Unary(..) => true,
        ExprKind::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight, left, right) => {
            left.ty == expr.ty && is_integer(left.ty) && is_integer(right.ty)
        }
        ExprKind::Binary(BinaryOp::Distance, left, right) => {
            [left.ty, right.ty, expr.ty] == [Ty::Pointer, Ty::Pointer, word(true)]
        }
        ExprKind::Binary(op, left, right) if op.is_comparison() || *op == BinaryOp::SameObject => {
            left.ty == right.ty && expr.ty == Ty::BOOL
        }
        ExprKind::Binary(_, left, right) => left.ty == right.ty && left.ty == expr.ty && expr.ty != Ty::Pointer,
        ExprKind::Offset { pointer, index, .. } => {
            [pointer.ty, index.ty, expr.ty] == [Ty::Pointer, word(true), Ty::Pointer]
        }
    }
}

/// Outside the start function the globals count as assigned. Within it they must be by the first call.
fn assigned_before_read(function: &Function, is_start: bool, program: &Program) {
    let globals = || program.variables.indices().filter(|&variable| program.variables[variable].function.is_none());
    let mut first = FixedBitSet::with_capacity(program.variables.len());
    first.extend(function.parameters.iter().copied().chain(globals().filter(|_| !is_start)).map(VarId::index));
    let mut assigned: IndexVec<LocId, Option<FixedBitSet>> = index_vec![None; program.locations.len()];
    let mut pending = vec![(function.entry, first)];
    while let Some((location, mut known)) = pending.pop() {
        match &assigned[location] {
            Some(earlier) if earlier.is_subset(&known) => continue,
            Some(earlier) => known.intersect_with(earlier),
            None => {}
        }
        let require = |variable: VarId| {
            assert!(
                known[variable.index()],
                "{} is read unassigned in {}",
                program.variables[variable].name,
                function.name
            )
        };
        if location == function.exit {
            function.results.iter().copied().for_each(require);
        }
        for (_, edge) in program.outgoing(location) {
            for expr in edge.op.expressions() {
                expr.walk(&mut |part| {
                    if let ExprKind::Var(variable) = part.kind {
                        require(variable)
                    }
                });
            }
            match edge.op {
                Op::Release { pointer } => require(pointer),
                Op::Call(_) if is_start => globals().for_each(require),
                _ => {}
            }
            let mut after = known.clone();
            after.extend(edge.op.targets().iter().map(|target| target.index()));
            pending.push((edge.to, after));
        }
        assigned[location] = Some(known);
    }
}
