//! Ranking functions as assertions, so that the safety engines prove that they fall (Cook, Podelski and Rybalchenko, 2006).
//!
//! A rank is a tuple of integers, in which all negative ones count as -1. It *falls* if it gets less in the lexicographic
//! order, which it cannot do for ever. That covers multiphase functions too (Leike and Heizmann, 2014).

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::kernel::facts::{Calls, Order, head_of, variables};
use crate::kernel::passes::{edit, with_only};
use crate::kernel::program::build::{self, and, binary, cast, literal, not, or, read, with};
use crate::kernel::program::{BinaryOp, EdgeId, Expr, ExprKind, LocId, Mark, Op, Program, Ty, UnaryOp, VarId};
use crate::task::Label;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Rank {
    /// The number of the check's edge.
    pub check: u32,
    pub components: Vec<Component>,
}

/// A linear form.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Component {
    pub terms: Vec<(i8, Quantity)>,
    pub constant: i128,
    /// If it is taken modulo a power of 2, the exponent.
    pub modulus: Option<u8>,
}

/// A number that is derived from a subexpression of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Quantity {
    pub edge: u32,
    /// The position among the edge's subexpressions, operands first.
    pub part: usize,
    pub measure: Measure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Measure {
    /// An integer's value, a pointer's offset, or how many floats lie between a float and zero, with its sign.
    Value,
    /// The bytes from a pointer to the end of its object.
    Room,
}

impl Quantity {
    pub fn source(self, program: &Program) -> Option<&Expr> {
        let mut parts = Vec::new();
        for expr in program.edges.get(EdgeId::from_raw_unchecked(self.edge))?.op.expressions() {
            expr.walk(&mut |part| parts.push(part));
        }
        parts.get(self.part).copied()
    }

    /// An integer of at most 64 bits.
    pub fn expr(self, program: &Program) -> Option<Expr> {
        let (source, size) = (self.source(program)?, build::size_type(program));
        match (self.measure, source.ty) {
            (Measure::Room, Ty::Pointer) => {
                let [end, own] = [UnaryOp::ObjectSize, UnaryOp::ObjectOffset].map(|op| build::unary(size, op, source));
                Some(binary(BinaryOp::Subtract, end, own))
            }
            (Measure::Value, Ty::Pointer) => Some(cast(
                build::Target(program.machine).index_type(),
                build::unary(size, UnaryOp::ObjectOffset, source),
            )),
            (Measure::Value, Ty::Int { bits: ..=64, .. }) => Some(source.clone()),
            (Measure::Value, Ty::Float(kind)) if let bits @ ..=64 = kind.bits() => {
                let own = cast(
                    Ty::Int { bits, signed: true },
                    build::unary(build::unsigned(bits), UnaryOp::Reinterpret, source),
                );
                let magnitude_mask = with(
                    BinaryOp::And,
                    with(BinaryOp::ShiftRight, own.clone(), (bits - 1).into()),
                    (1 << (bits - 1)) - 1,
                );
                Some(binary(BinaryOp::Xor, own, magnitude_mask))
            }
            _ => None,
        }
    }
}

/// The program whose only violation is that one of the ranks does not fall, with each rank's edges of that kind. `None`
/// if they do not fit it. The functions of one recursion must all have ranks, of one length.
pub(crate) fn with_ranks(program: &Program, ranks: &[Rank]) -> Option<(Program, Vec<Vec<EdgeId>>)> {
    let (order, calls) = (Order::of(program), Calls::of(program));
    let checks = ranks.iter().map(|rank| program.termination_checks().find(|check| check.raw() == rank.check));
    let heads: Vec<LocId> = checks.map(|check| Some(head_of(program, &order, check?))).collect::<Option<_>>()?;
    let mut ranked = with_only(program, |_| false);
    let mut violations = Vec::new();
    for (rank, &head) in ranks.iter().zip(&heads) {
        let (function, is_loop) = (program.locations[head].function, order.latch(head).is_some());
        let now = quantities(program, rank, head, is_loop)?;
        let copies = now.iter().map(|value| ranked.add_temporary(value.ty, Some(function))).collect_vec();
        let saving = || {
            copies.iter().zip(&now).map(|(&target, value)| Op::Assign { target, value: value.clone() }).collect_vec()
        };
        let before = copies.iter().map(|&copy| read(&ranked, copy)).collect_vec();
        let mut own = Vec::new();
        for (id, edge) in calls.functions[function].edges.iter().map(|&id| (id, &program.edges[id])) {
            match &edge.op {
                // A jump into the middle of a loop does not pass its head.
                Op::Mark(Mark::LoopEntry(check)) if check.raw() == rank.check => {
                    edit::append(&mut ranked, id, saving())
                }
                _ if is_loop && edge.to == head && order.is_in_loop(edge.from, head) => {
                    edit::append(&mut ranked, id, [Op::Skip]);
                    let after = ranked.edges[id].to;
                    own.push(require(&mut ranked, after, falls((rank, &before), (rank, &now))?));
                }
                Op::Call(call) if !is_loop && calls.are_mutually_recursive(function, call.callee) => {
                    let callee = &program.functions[call.callee];
                    let next = &ranks[heads.iter().position(|&head| head == callee.entry)?];
                    let mut then = quantities(program, next, callee.entry, false)?;
                    then.iter_mut().for_each(|value| substitute(value, &callee.parameters, &call.arguments));
                    let at_call = ranked.edges[id].from;
                    own.push(require(&mut ranked, at_call, falls((rank, &before), (next, &then))?));
                }
                _ => {}
            }
        }
        saving().into_iter().for_each(|op| _ = ranked.insert(head, op, None));
        violations.push(own);
    }
    Some((ranked, violations))
}

/// Those of all components in turn. At a function's entry, only its parameters have values of its own.
fn quantities(program: &Program, rank: &Rank, head: LocId, is_loop: bool) -> Option<Vec<Expr>> {
    let function = program.locations[head].function;
    let is_visible = |variable: VarId| match program.variables[variable].function {
        Some(own) if is_loop => own == function,
        own => own.is_none() || program.functions[function].parameters.contains(&variable),
    };
    let terms = rank.components.iter().flat_map(|component| &component.terms);
    terms
        .map(|(_, quantity)| quantity.expr(program).filter(|value| variables(value).into_iter().all(is_visible)))
        .collect()
}

/// Replaces all parameters at once, since an argument may mention one.
fn substitute(value: &mut Expr, parameters: &[VarId], arguments: &[Expr]) {
    match value.kind {
        ExprKind::Var(variable) if let Some(position) = parameters.iter().position(|&own| own == variable) => {
            *value = arguments[position].clone()
        }
        _ => value.operands_mut().for_each(|operand| substitute(operand, parameters, arguments)),
    }
}

/// Each side is a rank and the values of its quantities.
fn falls(before: (&Rank, &[Expr]), after: (&Rank, &[Expr])) -> Option<Expr> {
    let pairs = components(before)?.into_iter().zip(components(after)?).collect_vec();
    let condition = pairs.into_iter().rfold(literal(Ty::BOOL, 0), |rest_falls, (old, new)| {
        let ty = [old.ty, new.ty]
            .into_iter()
            .max_by_key(|ty| if let Ty::Int { bits, .. } = ty { *bits } else { 0 })
            .unwrap_or(old.ty);
        let (old, new) = (cast(ty, old), cast(ty, new));
        let is_negative = |value: &Expr| with(BinaryOp::Less, value.clone(), 0);
        let gets_less = and(not(is_negative(&old)), binary(BinaryOp::Less, &new, &old));
        or(gets_less, and(or(binary(BinaryOp::LessOrEqual, &new, &old), is_negative(&new)), rest_falls))
    });
    (before.0.components.len() == after.0.components.len()).then_some(condition)
}

/// Signed integers. Each is wide enough for its sum not to wrap, though a rank that wrapped would do as well.
fn components((rank, values): (&Rank, &[Expr])) -> Option<Vec<Expr>> {
    let mut values = values.iter();
    let component = |Component { terms, constant, modulus }: &Component| {
        let terms = terms.iter().map(|term| term.0).zip(values.by_ref()).collect_vec();
        let widest = terms
            .iter()
            .map(|(_, value)| if let Ty::Int { bits, .. } = value.ty { bits } else { 0 })
            .max()
            .unwrap_or(0);
        let bits = widest.max((128 - constant.unsigned_abs().leading_zeros()) as u8).min(64) + 4;
        let own = build::unsigned(modulus.unwrap_or(bits));
        let scaled = |(factor, value): (i8, &Expr)| {
            binary(BinaryOp::Multiply, cast(own, value.clone()), literal(own, factor.into()))
        };
        let is_valid = modulus.is_none_or(|modulus| (1..=64).contains(&modulus));
        let sum = is_valid.then(|| {
            terms.into_iter().map(scaled).fold(literal(own, *constant), |sum, term| binary(BinaryOp::Add, sum, term))
        })?;
        Some(cast(Ty::Int { bits: modulus.map_or(bits, |modulus| modulus + 1), signed: true }, sum))
    };
    rank.components.iter().map(component).collect()
}

fn require(program: &mut Program, location: LocId, holds: Expr) -> EdgeId {
    let (_, fails) = edit::branch(program, location, not(holds));
    let end = program.add_location(program.locations[location].function);
    program.add_edge(fails, end, Op::Violation(Label::Assertion), None)
}
