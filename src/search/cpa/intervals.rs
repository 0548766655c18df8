//! Intervals for integer variables (Cousot and Cousot, 1977), widened to the program's own constants.
//!
//! They need no solver. What they find at loop heads is offered as candidate invariants.

use std::collections::{BTreeMap, BTreeSet};

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap;

use super::automata::{Edges, Step};
use super::{Cpa, Reachability};
use crate::kernel::facts::{Facts, Footprint};
use crate::kernel::logic::Meter;
use crate::kernel::program::build::{binary, literal, read};
use crate::kernel::program::scalar::sign_extend;
use crate::kernel::program::{BinaryOp, Expr, ExprKind, FunctionId, LocId, Op, Program, Ty, VarId};
use crate::task::Stop;

/// The least and the greatest value.
type Interval = (i128, i128);
/// A variable that is left out may have any value of its type.
type Bounds = BTreeMap<VarId, Interval>;

struct IntervalCpa<'a> {
    program: &'a Program,
    facts: &'a Facts,
    footprints: FxHashMap<FunctionId, Footprint>,
}

struct Precision {
    /// The variables that the program compares, and those that flow into them.
    tracked: BTreeSet<VarId>,
    thresholds: BTreeSet<i128>,
}

/// Bounds on variables that hold whenever a run comes to a loop's head.
pub(crate) fn loop_bounds(program: &Program, facts: &Facts, meter: &Meter) -> Result<Vec<(LocId, Expr)>, Stop> {
    let mut reachability = Reachability::new(Edges { program, facts }, Bounds::new())?;
    let mut cpa = IntervalCpa { program, facts, footprints: FxHashMap::default() };
    reachability.run(&mut cpa, &Precision::of(program), meter)?;
    let vertices = reachability.reached().into_iter().map(|vertex| &reachability.arg[vertex]);
    let mut conditions = Vec::new();
    for head in vertices.filter(|vertex| facts.order.latch(vertex.node).is_some()) {
        for (&variable, &(low, high)) in &head.state {
            let ty = program.variables[variable].ty;
            let Some((least, greatest)) = whole(ty) else { continue };
            for (op, limit, extreme) in
                [(BinaryOp::GreaterOrEqual, low, least), (BinaryOp::LessOrEqual, high, greatest)]
            {
                let bound = binary(op, read(program, variable), literal(ty, limit));
                conditions.extend((limit != extreme).then_some((head.node, bound)));
            }
        }
    }
    Ok(conditions)
}

impl Precision {
    fn of(program: &Program) -> Self {
        let (mut pending, mut thresholds, mut sources) =
            (Vec::new(), BTreeSet::new(), FxHashMap::<_, Vec<_>>::default());
        for edge in &program.edges {
            match &edge.op {
                Op::Assume { condition, .. } => pending.push(condition),
                Op::Assign { target, value } => sources.entry(*target).or_default().push(value),
                Op::Call(call) => {
                    let passed = program.functions[call.callee].parameters.iter().zip(&call.arguments);
                    passed.for_each(|(&parameter, value)| sources.entry(parameter).or_default().push(value));
                }
                _ => {}
            }
        }
        let mut tracked = BTreeSet::new();
        while let Some(expr) = pending.pop() {
            pending.extend(expr.operands());
            match (&expr.kind, evaluate(&Bounds::new(), expr)) {
                (ExprKind::Var(variable), Some(_)) if tracked.insert(*variable) => {
                    pending.extend(sources.remove(variable).unwrap_or_default());
                }
                (ExprKind::Const(_), Some((value, _))) => thresholds.extend(value - 1..=value + 1),
                _ => {}
            }
        }
        Self { tracked, thresholds }
    }
}

impl Cpa<Edges<'_>> for IntervalCpa<'_> {
    type State = Bounds;
    type Precision = Precision;

    fn transfer(&mut self, state: &Bounds, _: &Precision, step: Step) -> Result<Vec<Bounds>, Stop> {
        let (Step::Along(edge) | Step::Into(edge), program) = (step, self.program);
        let (op, mut next) = (&program.edges[edge].op, state.clone());
        let mut assign = |target: VarId, value: Option<&Expr>| match value.and_then(|value| evaluate(state, value)) {
            Some(interval) => next.insert(target, interval),
            None => next.remove(&target),
        };
        match (op, step) {
            (Op::Assume { condition, holds }, _) => return Ok(Vec::from_iter(assume(next, condition, *holds))),
            (Op::Assign { target, value }, _) => drop(assign(*target, Some(value))),
            (Op::Call(call), Step::Into(_)) => {
                let passed = program.functions[call.callee].parameters.iter().zip(&call.arguments);
                passed.for_each(|(&parameter, value)| _ = assign(parameter, Some(value)));
            }
            (Op::Call(call), Step::Along(_)) => {
                let footprint = self
                    .footprints
                    .entry(call.callee)
                    .or_insert_with(|| Footprint::of(call.callee, program, self.facts));
                next.retain(|variable, _| !footprint.globals.contains(variable) && !call.results.contains(variable));
            }
            _ => op.targets().iter().for_each(|&target| _ = assign(target, None)),
        }
        Ok(vec![next])
    }

    fn adjust(&self, mut state: Bounds, precision: &Precision, location: LocId) -> Bounds {
        let here = self.program.locations[location].function;
        state.retain(|id, interval| {
            let variable = &self.program.variables[*id];
            precision.tracked.contains(id)
                && variable.function.is_none_or(|function| function == here)
                && Some(*interval) != whole(variable.ty)
        });
        state
    }

    fn merge(&self, new: &Bounds, reached: &Bounds) -> Option<Bounds> {
        let join = |(&variable, old): (&VarId, &Interval)| {
            new.get(&variable).map(|new| (variable, (old.0.min(new.0), old.1.max(new.1))))
        };
        Some(reached.iter().filter_map(join).collect())
    }

    fn widen(&self, mut merged: Bounds, reached: &Bounds, Precision { thresholds, .. }: &Precision) -> Bounds {
        for (variable, (low, high)) in &mut merged {
            let (old, all) = (reached[variable], whole(self.program.variables[*variable].ty).unwrap_or((*low, *high)));
            if *low < old.0 {
                *low = thresholds.range(all.0..=*low).next_back().copied().unwrap_or(all.0);
            }
            if *high > old.1 {
                *high = thresholds.range(*high..=all.1).next().copied().unwrap_or(all.1);
            }
        }
        merged
    }

    fn stop(&self, new: &Bounds, reached: &[&Bounds]) -> bool {
        let is_within = |(variable, old): (&VarId, &Interval)| {
            let new = new.get(variable).copied().or(whole(self.program.variables[*variable].ty));
            new.is_some_and(|new| old.0 <= new.0 && new.1 <= old.1)
        };
        reached.iter().any(|state| state.iter().all(is_within))
    }
}

/// `None` unless the type is an integer of up to 64 bits.
fn whole(ty: Ty) -> Option<Interval> {
    let Ty::Int { bits: bits @ ..=64, signed } = ty else { return None };
    let least = if signed { -(1 << (bits - 1)) } else { 0 };
    Some((least, least + (1 << bits) - 1))
}

fn evaluate(state: &Bounds, expr: &Expr) -> Option<Interval> {
    let (all @ (least, greatest), Ty::Int { bits, signed }) = (whole(expr.ty)?, expr.ty) else { return None };
    let exact = || match &expr.kind {
        ExprKind::Const(value) => {
            Some(if signed { sign_extend(*value, bits) } else { *value as i128 }).map(|it| (it, it))
        }
        ExprKind::Var(variable) => state.get(variable).copied(),
        ExprKind::Cast(operand) => evaluate(state, operand),
        ExprKind::Binary(op, left, right) => match (op, evaluate(state, left)?, evaluate(state, right)?) {
            (BinaryOp::Add, a, b) => Some((a.0 + b.0, a.1 + b.1)),
            (BinaryOp::Subtract, a, b) => Some((a.0 - b.1, a.1 - b.0)),
            (BinaryOp::Multiply, a, b) => {
                iproduct!([a.0, a.1], [b.0, b.1]).map(|(a, b)| a.saturating_mul(b)).minmax().into_option()
            }
            (BinaryOp::Remainder, (0.., _), (1.., high)) => Some((0, high - 1)),
            (BinaryOp::And, _, (0.., high)) => Some((0, high)),
            _ => None,
        },
        _ => None,
    };
    // What does not fit wraps around.
    Some(exact().filter(|&(low, high)| least <= low && high <= greatest).unwrap_or(all))
}

/// `None` if no value is left.
fn assume(mut state: Bounds, condition: &Expr, holds: bool) -> Option<Bounds> {
    let ExprKind::Binary(op, left, right) = &condition.kind else { return Some(state) };
    // Each entry says that its first operand, plus the gap, is at most its second.
    let orderings = match (op, holds) {
        (BinaryOp::Less, true) | (BinaryOp::GreaterOrEqual, false) => vec![(left, 1, right)],
        (BinaryOp::LessOrEqual, true) | (BinaryOp::Greater, false) => vec![(left, 0, right)],
        (BinaryOp::Greater, true) | (BinaryOp::LessOrEqual, false) => vec![(right, 1, left)],
        (BinaryOp::GreaterOrEqual, true) | (BinaryOp::Less, false) => vec![(right, 0, left)],
        (BinaryOp::Equal, true) | (BinaryOp::NotEqual, false) => vec![(left, 0, right), (right, 0, left)],
        _ => Vec::new(),
    };
    for (smaller, gap, larger) in orderings {
        let Some((a, b)) = evaluate(&state, smaller).zip(evaluate(&state, larger)) else { break };
        if a.0 + gap > b.1 {
            return None;
        }
        for (side, interval) in [(smaller, (a.0, a.1.min(b.1 - gap))), (larger, (b.0.max(a.0 + gap), b.1))] {
            if let ExprKind::Var(variable) = side.kind {
                state.insert(variable, interval);
            }
        }
    }
    Some(state)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::encode::tests::program;
    use crate::task::Cancel;

    fn bounds_of(name: &str, source: &str) -> Vec<(BinaryOp, u128)> {
        let program = program(source);
        let found = loop_bounds(&program, &Facts::of(&program), &Meter::new(&Cancel::default())).unwrap();
        let about_name = |(_, bound): (LocId, Expr)| {
            let ExprKind::Binary(op, left, right) = bound.kind else { return None };
            let (ExprKind::Var(variable), ExprKind::Const(limit)) = (left.kind, right.kind) else { return None };
            (program.variables[variable].name == name).then_some((op, limit))
        };
        found.into_iter().filter_map(about_name).collect()
    }

    #[test]
    fn a_counter_is_widened_to_its_limit() {
        let source = "int main(void) { int i = 3; while (i < 1000000) i++; }";
        assert_eq!(bounds_of("i", source), [(BinaryOp::GreaterOrEqual, 3), (BinaryOp::LessOrEqual, 1_000_000)]);
    }

    #[test]
    fn the_arguments_of_all_calls_are_joined() {
        let source =
            "void wait(int n) { while (__VERIFIER_nondet_int() != n) {} } int main(void) { wait(4); wait(9); }";
        assert_eq!(bounds_of("n", source), [(BinaryOp::GreaterOrEqual, 4), (BinaryOp::LessOrEqual, 9)]);
    }

    #[test]
    fn nothing_is_claimed_of_what_wraps_or_what_a_callee_writes() {
        assert_eq!(bounds_of("u", "int main(void) { unsigned u = 5; while (u != 4) u++; }"), []);
        let source = "int g; void set(void) { g = __VERIFIER_nondet_int(); } int main(void) { while (g != 7) set(); }";
        assert_eq!(bounds_of("g", source), []);
    }
}
