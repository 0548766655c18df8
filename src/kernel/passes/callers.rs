//! Splits the checks in shared code, such as the library, so that each call in the user's code has checks of its own.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Faults;
use super::edit::{self, ghost};
use crate::kernel::program::build::{equals, literal, read};
use crate::kernel::program::{Edge, EdgeId, FunctionId, Op, Program, Ty};
use crate::task::Label;

const CALL_NUMBER: Ty = Ty::Int { bits: 32, signed: false };

/// Gives each violation in a library function or an assertion helper one copy for each of the user's calls that can
/// lead to it. Returns the call of each copy.
pub(crate) fn split_by_caller(program: &mut Program, faults: &mut Faults) -> FxHashMap<EdgeId, EdgeId> {
    let is_shared = |id: FunctionId| match program.functions[id].span {
        Some(span) => program.files[span.file].is_system || is_assertion_helper(program, id),
        None => id != program.start,
    };
    let shared: IndexVec<FunctionId, bool> = program.functions.indices().map(is_shared).collect();
    let mut callers = BTreeMap::<EdgeId, Vec<EdgeId>>::new();
    for (call, edge) in program.edges.iter_enumerated() {
        let Op::Call(op) = &edge.op else { continue };
        if !shared[program.locations[edge.from].function] && edge.origin.is_some() {
            let violations = violations_within(program, op.callee, |function| shared[function]);
            let local = violations
                .into_iter()
                .filter(|&(_, label)| !matches!(label, Label::ValidMemtrack | Label::Termination));
            local.for_each(|(violation, _)| callers.entry(violation).or_default().push(call));
        }
    }
    let current = edit::thread_local_ghost(program, "current_call", CALL_NUMBER);
    for call in callers.values().flatten().copied().collect::<FxHashSet<_>>() {
        // A library function may call back into code that makes calls of its own.
        let outer =
            ghost(program, "outer_call", CALL_NUMBER, Some(program.locations[program.edges[call].from].function));
        edit::insert(program, program.edges[call].from, Op::Assign { target: outer, value: read(program, current) });
        let value = literal(CALL_NUMBER, call.index() as i128);
        edit::insert(program, program.edges[call].from, Op::Assign { target: current, value });
        edit::append(program, call, [Op::Assign { target: current, value: read(program, outer) }]);
    }
    let mut calls = FxHashMap::default();
    for (violation, callers) in callers {
        let Edge { to, op, origin, .. } = program.edges[violation].clone();
        for &call in &callers {
            let is_call = equals(&read(program, current), call.index() as i128);
            let (_, reached) = edit::branch(program, program.edges[violation].from, is_call);
            let error = program.add_location(program.locations[to].function);
            let copy = program.add_edge(reached, error, op.clone(), origin.clone());
            faults.insert(copy, faults[&violation].clone());
            calls.insert(copy, call);
        }
        // Only a call without a source reaches the original edge now. It counts for the first caller, so that it is not
        // lost.
        calls.insert(violation, callers[0]);
    }
    calls
}

/// Whether the function, like `__VERIFIER_assert`, does nothing but test and fail.
pub(super) fn is_assertion_helper(program: &Program, function: FunctionId) -> bool {
    let only_tests =
        |edge: &Edge| matches!(edge.op, Op::Assume { .. } | Op::Skip | Op::Mark(_) | Op::Halt(_) | Op::Violation(_));
    let has_parameters = !program.functions[function].parameters.is_empty();
    let mut tests = edges_of(program, function).filter(|&edge| matches!(program.edges[edge].op, Op::Assume { .. }));
    tests.nth(2 * usize::from(has_parameters)).is_none()
        && edges_of(program, function).all(|edge| only_tests(&program.edges[edge]))
}

/// The violations that a path from the start leads to. That leaves out those behind another violation, such as a
/// failing `assert` in the body of `reach_error`.
pub(crate) fn reachable_violations(program: &Program) -> Vec<(EdgeId, Label)> {
    violations_within(program, program.start, |_| true)
}

fn violations_within(
    program: &Program,
    callee: FunctionId,
    enters: impl Fn(FunctionId) -> bool,
) -> Vec<(EdgeId, Label)> {
    let (mut pending, mut seen, mut violations) = (vec![callee], FxHashSet::default(), Vec::new());
    while let Some(function) = pending.pop() {
        if !enters(function) || !seen.insert(function) {
            continue;
        }
        for edge in edges_of(program, function) {
            match &program.edges[edge].op {
                Op::Call(call) => pending.push(call.callee),
                Op::Violation(label) => violations.push((edge, *label)),
                _ => {}
            }
        }
    }
    violations
}

/// The edges that can be reached from the function's entry, without entering its callees.
pub(super) fn edges_of(program: &Program, function: FunctionId) -> impl Iterator<Item = EdgeId> {
    let mut pending = program.locations[program.functions[function].entry].outgoing.to_vec();
    let mut seen = FxHashSet::default();
    std::iter::from_fn(move || {
        let edge = pending.pop()?;
        let next = program.edges[edge].to;
        pending.extend(seen.insert(next).then_some(&program.locations[next].outgoing).into_iter().flatten());
        Some(edge)
    })
}
