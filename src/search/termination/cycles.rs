//! The loops and recursions of a program, each with the quantities that its rank may be made of.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::kernel::facts::{Calls, Liveness, Order, edges_of_cycle, head_of, relevant_variables, variables};
use crate::kernel::passes::reachable_violations;
use crate::kernel::passes::termination::{Measure, Quantity};
use crate::kernel::program::scalar::number;
use crate::kernel::program::{BinaryOp, EdgeId, Expr, ExprKind, FunctionId, Op, Program, Ty, UnaryOp, VarId};
use crate::task::Label;
use crate::tuning::MOST_QUANTITIES;

/// A loop, or the functions of a recursion.
pub(super) struct Cycle {
    /// One for a loop, and one for each function.
    pub checks: Vec<EdgeId>,
    pub is_loop: bool,
    pub columns: Vec<Column>,
    /// The differences that its tests compare with zero, in terms of the columns.
    pub tests: Vec<Form>,
    /// The constants in its text.
    pub constants: BTreeSet<i128>,
    /// The iterations and calls that have been seen.
    pub examples: IndexSet<Example, FxBuildHasher>,
}

/// One quantity, as each check has it.
pub(super) struct Column {
    pub quantities: Vec<Option<(Quantity, Expr)>>,
    /// Its width, if it is an unsigned integer.
    pub unsigned_bits: Option<u8>,
    /// Whether the cycle may change it.
    pub varies: bool,
}

/// Coefficients of columns, and a constant.
pub(super) type Form = (Vec<(i8, usize)>, i128);

/// The position of a check and the values of the columns there, before and after.
pub(super) type Example = [(usize, Vec<Option<i128>>); 2];

/// What is the same quantity for the functions of a recursion: their parameters by position.
type Key = (Expr, Measure);

struct Survey<'p> {
    program: &'p Program,
    order: Order,
    calls: Calls,
}

pub(super) fn of(program: &Program) -> Vec<Cycle> {
    let survey = Survey { program, order: Order::of(program), calls: Calls::of(program) };
    let checks = reachable_violations(program)
        .into_iter()
        .filter(|&(_, label)| label == Label::Termination)
        .map(|check| check.0);
    let mut groups = Vec::<Vec<EdgeId>>::new();
    for check in checks.sorted() {
        let is_same = |group: &&mut Vec<EdgeId>| {
            !survey.is_loop(check)
                && !survey.is_loop(group[0])
                && survey.calls.are_mutually_recursive(survey.function(check), survey.function(group[0]))
        };
        match groups.iter_mut().find(is_same) {
            Some(group) => group.push(check),
            None => groups.push(vec![check]),
        }
    }
    groups.into_iter().map(|checks| survey.cycle(checks)).collect()
}

impl Survey<'_> {
    fn function(&self, edge: EdgeId) -> FunctionId {
        self.program.locations[self.program.edges[edge].from].function
    }

    fn is_loop(&self, check: EdgeId) -> bool {
        self.order.latch(head_of(self.program, &self.order, check)).is_some()
    }

    fn cycle(&self, checks: Vec<EdgeId>) -> Cycle {
        let (program, is_loop) = (self.program, self.is_loop(checks[0]));
        let (mut columns, mut tests, mut constants) = (IndexMap::<Key, Column>::new(), Vec::new(), BTreeSet::new());
        for (position, &check) in checks.iter().enumerate() {
            let (function, edges) = (self.function(check), edges_of_cycle(program, &self.order, &self.calls, check));
            let (liveness, relevant) =
                (Liveness::of(function, program, &self.calls), relevant_variables(program, &edges));
            let is_visible = |id: VarId| {
                relevant[id]
                    && (program.variables[id].function.is_none() || liveness.is_live(id, program.edges[check].from))
            };
            let ops = || edges.iter().map(|&edge| &program.edges[edge].op);
            let assigned: BTreeSet<VarId> = ops().flat_map(Op::targets).copied().collect();
            let writes = ops().any(|op| matches!(op, Op::Store { .. } | Op::Copy { .. } | Op::Fill { .. }));
            let parameters = if is_loop { &[][..] } else { &program.functions[function].parameters };
            // Tests come first, in case there are too many quantities.
            let is_test = |edge: EdgeId| program.locations[program.edges[edge].from].outgoing.len() == 2;
            for edge in edges.iter().copied().sorted_by_key(|&edge| !is_test(edge)) {
                let mut parts = Vec::new();
                program.edges[edge]
                    .op
                    .expressions()
                    .into_iter()
                    .for_each(|expr| expr.walk(&mut |part| parts.push(part)));
                for (part, &expr) in parts.iter().enumerate() {
                    constants.extend(expr.integer().map(|bits| number(bits, expr.ty)));
                    let (mut reads_memory, own) = (false, variables(expr));
                    expr.walk(&mut |part| reads_memory |= matches!(part.kind, ExprKind::Load(_)));
                    if !is_quantity(expr, is_test(edge)) || !own.iter().copied().all(is_visible) {
                        continue;
                    }
                    let is_stored = !matches!(expr.kind, ExprKind::Offset { .. });
                    for measure in is_stored.then_some(Measure::Value).into_iter().chain([Measure::Room]) {
                        let quantity = Quantity { edge: edge.raw(), part, measure };
                        let Some(value) = quantity.expr(program).filter(|_| columns.len() < MOST_QUANTITIES) else {
                            continue;
                        };
                        let unsigned_bits =
                            if let Ty::Int { bits, signed: false } = expr.ty { Some(bits) } else { None };
                        let varies = !is_loop || (reads_memory && writes) || own.iter().any(|id| assigned.contains(id));
                        let column = Column { quantities: vec![None; checks.len()], unsigned_bits, varies };
                        columns.entry((key(expr, parameters), measure)).or_insert(column).quantities[position]
                            .get_or_insert((quantity, value));
                    }
                }
                for part in parts.into_iter().filter(|_| is_test(edge)) {
                    if let ExprKind::Binary(op, left, right) = &part.kind
                        && op.is_comparison()
                    {
                        let column = |expr: &Expr| columns.get_index_of(&(key(expr, parameters), Measure::Value));
                        tests.extend(
                            linear(left, &column).zip(linear(right, &column)).map(|(left, right)| sum(left, right, -1)),
                        );
                    }
                }
            }
        }
        let (columns, tests) = (columns.into_values().collect(), tests.into_iter().unique().collect());
        Cycle { checks, is_loop, columns, tests, constants, examples: IndexSet::default() }
    }
}

/// Variables, loads and the addresses of elements, and in a test also what is not linear in them.
fn is_quantity(expr: &Expr, is_in_test: bool) -> bool {
    match &expr.kind {
        ExprKind::Var(_) | ExprKind::Load(_) => true,
        ExprKind::Offset { index, .. } => index.constant().is_none(),
        ExprKind::Const(_) => is_in_test && matches!(expr.ty, Ty::Float(_)),
        ExprKind::Binary(BinaryOp::Multiply, left, right) => {
            is_in_test && left.constant().or(right.constant()).is_none()
        }
        _ => false,
    }
}

fn key(expr: &Expr, parameters: &[VarId]) -> Expr {
    let mut key = expr.clone();
    key.rewrite(&mut |part| {
        if let ExprKind::Var(variable) = &mut part.kind
            && let Some(position) = parameters.iter().position(|own| own == variable)
        {
            *variable = VarId::new(u32::MAX as usize - 1 - position);
        }
    });
    key
}

/// The expression in terms of the columns, as if nothing wrapped.
fn linear(expr: &Expr, column: &impl Fn(&Expr) -> Option<usize>) -> Option<Form> {
    let scaled =
        |operand: &Expr, factor: i128| Some(sum(Form::default(), linear(operand, column)?, i8::try_from(factor).ok()?));
    let factor = |operand: &Expr| operand.integer().map(|bits| number(bits, operand.ty));
    match &expr.kind {
        _ if let Some(own) = column(expr) => Some((vec![(1, own)], 0)),
        _ if let Some(constant) = factor(expr) => Some((Vec::new(), constant)),
        ExprKind::Cast(operand) => linear(operand, column),
        ExprKind::Unary(UnaryOp::Negate, operand) => scaled(operand, -1),
        ExprKind::Binary(BinaryOp::Add, left, right) => Some(sum(linear(left, column)?, linear(right, column)?, 1)),
        ExprKind::Binary(BinaryOp::Subtract | BinaryOp::Distance, left, right) => {
            Some(sum(linear(left, column)?, linear(right, column)?, -1))
        }
        ExprKind::Binary(BinaryOp::Multiply, left, right) => {
            factor(left).map_or_else(|| scaled(left, factor(right)?), |own| scaled(right, own))
        }
        ExprKind::Offset { pointer, index, scale } => {
            Some(sum(linear(pointer, column)?, scaled(index, (*scale).into())?, 1))
        }
        _ => None,
    }
}

/// `left + factor * right`, with its terms in the order of the columns.
pub(super) fn sum(left: Form, right: Form, factor: i8) -> Form {
    let terms = left.0.into_iter().chain(right.0.into_iter().map(|(own, column)| (own.wrapping_mul(factor), column)));
    let merged = terms
        .sorted_by_key(|term| term.1)
        .coalesce(|a, b| if a.1 == b.1 { Ok((a.0.wrapping_add(b.0), a.1)) } else { Err((a, b)) });
    (merged.filter(|term| term.0 != 0).collect(), left.1.wrapping_add(right.1.wrapping_mul(factor.into())))
}
