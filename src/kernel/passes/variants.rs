//! Programs that ask a narrower question than the instrumented one.

use std::collections::BTreeMap;

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::callers::is_assertion_helper;
use super::edit;
use crate::kernel::program::build::literal;
use crate::kernel::program::{EdgeId, FunctionId, Halt, LocId, Op, Program, Span, Ty};
use crate::task::Label;

/// The same edges, but only the chosen violations count. Any other one ends its run quietly.
pub(crate) fn with_only(program: &Program, is_chosen: impl Fn(EdgeId) -> bool) -> Program {
    let mut variant = program.clone();
    for (id, edge) in variant.edges.iter_mut_enumerated() {
        match edge.op {
            Op::Violation(_) if is_chosen(id) => {}
            // A run goes on after these checks, so it must go on here too.
            Op::Violation(Label::ValidMemtrack | Label::Termination) => edge.op = Op::Skip,
            Op::Violation(_) => edge.op = Op::Halt(Halt::Abort),
            _ => {}
        }
    }
    variant
}

/// A variant of the program in which the only violation is to reach one of the locations.
pub(crate) fn with_probes(program: &Program, locations: impl Iterator<Item = LocId>) -> Program {
    let mut variant = with_only(program, |_| false);
    for location in locations {
        variant.detach(location);
        let error = variant.add_location(variant.locations[location].function);
        variant.add_edge(location, error, Op::Violation(Label::Assertion), None);
    }
    variant
}

/// A variant with the same runs and no checks, in which each location heads a loop that no run goes round. A proof then
/// has an invariant there.
pub(crate) fn with_heads_at(program: &Program, heads: impl Iterator<Item = (LocId, Span)>) -> Program {
    let mut variant = with_only(program, |_| false);
    for edge in variant.edges.iter_mut().filter(|edge| matches!(edge.op, Op::Unsupported(_))) {
        edge.op = Op::Halt(Halt::Abort);
    }
    for (location, keyword) in heads {
        let (_, never) = edit::branch(&mut variant, location, literal(Ty::BOOL, 0));
        variant.add_edge(never, location, Op::Skip, None);
        variant.locations[location].loop_keyword = Some(keyword);
    }
    variant
}

/// The assertions, in the order of the source, each with the locations at which its evaluation begins.
///
/// An assertion is the statement whose test decides on a failing `assert` or an error call. In a helper such as
/// `__VERIFIER_assert`, each call of the helper is one instead.
pub(crate) fn assertions(program: &Program) -> Vec<(Span, Vec<LocId>)> {
    let mut incoming: IndexVec<LocId, Vec<EdgeId>> = index_vec![Vec::new(); program.locations.len()];
    let mut calls = FxHashMap::<FunctionId, Vec<EdgeId>>::default();
    let mut pending = Vec::new();
    for (id, edge) in program.edges.iter_enumerated() {
        incoming[edge.to].push(id);
        match &edge.op {
            Op::Call(call) => calls.entry(call.callee).or_default().push(id),
            Op::Violation(Label::Assertion | Label::UnreachCall | Label::UnreachLabel) => pending.push((id, false)),
            _ => {}
        }
    }
    let statement = |edge: EdgeId| program.edges[edge].origin.as_ref().map(|origin| origin.statement);
    let mut assertions = BTreeMap::new();
    let mut seen = FxHashSet::default();
    // Each entry is an edge on the way to a failure, and whether the test that decides on it lies after that edge.
    while let Some((edge, is_decided)) = pending.pop() {
        let from = program.edges[edge].from;
        let function = program.locations[from].function;
        let callers = calls.get(&function).into_iter().flatten().filter(|&&call| statement(call).is_some());
        if !seen.insert((edge, is_decided)) {
            continue;
        }
        if !is_decided && program.locations[from].outgoing.len() == 1 {
            let callers = callers.filter(|_| from == program.functions[function].entry);
            pending.extend(incoming[from].iter().chain(callers).map(|&earlier| (earlier, false)));
        } else if let Some(span) = statement(edge) {
            if !is_decided && is_assertion_helper(program, function) && callers.clone().next().is_some() {
                pending.extend(callers.map(|&call| (call, true)));
            } else {
                let (_, starts) = assertions.entry((span.file, span.start)).or_insert((span, Vec::new()));
                starts.extend(earliest(program, &incoming, from, span));
            }
        }
    }
    assertions.into_values().collect()
}

/// The locations before `start` at which runs enter the statement.
fn earliest(program: &Program, incoming: &IndexVec<LocId, Vec<EdgeId>>, start: LocId, statement: Span) -> Vec<LocId> {
    let is_within = |edge: EdgeId| program.edges[edge].origin.as_ref().is_some_and(|at| at.statement == statement);
    let (mut pending, mut seen, mut entries) = (vec![start], FxHashSet::default(), Vec::new());
    while let Some(location) = pending.pop() {
        if seen.insert(location) {
            let within = incoming[location].iter().filter(|&&edge| is_within(edge));
            pending.extend(within.map(|&edge| program.edges[edge].from));
            if incoming[location].is_empty() || incoming[location].iter().any(|&edge| !is_within(edge)) {
                entries.push(location);
            }
        }
    }
    entries
}
