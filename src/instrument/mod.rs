//! Properties as edges to error locations, so that every engine checks every property.

mod aborts;
mod anchors;
mod arithmetic;
pub(crate) mod build;
mod callers;
mod leaks;
mod loops;
mod memory;
mod variants;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub(crate) use callers::{reachable_violations, split_by_caller};
pub(crate) use variants::{assertions, with_only, with_probes};

use crate::cfa::{EdgeId, Expr, Halt, LocId, Mark, Op, Program};
use crate::task::{Label, Property, Requirement};

/// What a signed overflow means when the property is not about it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum SignedOverflow {
    /// The result wraps, as with gcc's -fwrapv
    #[default]
    Wrap,
    /// Runs that overflow are left out
    AssumeAbsent,
}

/// For each `Violation` edge, what goes wrong there.
pub(crate) type Faults = FxHashMap<EdgeId, Fault>;

/// What goes wrong at a `Violation` edge. Its expressions can be evaluated in the state that reaches the edge.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fault {
    Call(String),
    Label(String),
    Assertion,
    /// It needs no values to explain it.
    Described(String),
    Operation(Expr),
    Access {
        pointer: Expr,
        size: Expr,
        is_write: bool,
    },
    Free(Expr),
    Leak,
    Loss,
}

/// An operation is at fault if `fails` holds just before it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Guard {
    label: Label,
    fails: Expr,
    fault: Fault,
}

pub(crate) fn instrument(program: &mut Program, property: &Property, overflow: SignedOverflow) -> Faults {
    let mut faults = Faults::default();
    let assumes_no_overflow = overflow == SignedOverflow::AssumeAbsent && !property.forbids(Label::NoOverflow);
    if assumes_no_overflow {
        program.assumptions.push("no signed operation overflows".into());
    }
    let is_wanted = |label| property.forbids(label) || (assumes_no_overflow && label == Label::NoOverflow);
    let needs_guards = arithmetic::LABELS.into_iter().chain(memory::LABELS).any(is_wanted);
    let accesses = property.forbids(Label::ValidDeref).then(|| memory::Accesses::new(program));
    for mut location in program.locations.indices() {
        let Some(&edge) = program.locations[location].outgoing.first() else { continue };
        let guards = if needs_guards { guards(accesses.as_ref(), &program.edges[edge].op) } else { Vec::new() };
        for guard in guards.into_iter().filter(|guard| is_wanted(guard.label)).unique() {
            location = if property.forbids(guard.label) {
                add_check(program, location, guard, &mut faults)
            } else {
                build::insert(program, location, Op::Assume { condition: guard.fails, holds: false })
            };
        }
        if let Some((label, fault)) = forbidden(&program.edges[edge].op, property) {
            program.edges[edge].to = program.add_location(program.locations[location].function);
            program.edges[edge].op = Op::Violation(label);
            faults.insert(edge, fault);
        }
    }
    aborts::instrument(program, property, &mut faults);
    leaks::instrument(program, property, &mut faults);
    faults
}

/// In the order of evaluation, so that each guard is defined once those before it have passed.
fn guards(accesses: Option<&memory::Accesses>, op: &Op) -> Vec<Guard> {
    let mut guards = Vec::new();
    for expr in op.expressions() {
        expr.walk(&mut |part| {
            guards.extend(arithmetic::guards(part));
            guards.extend(accesses.and_then(|accesses| accesses.guard_load(part)));
        });
    }
    guards.extend(accesses.into_iter().flat_map(|accesses| accesses.guard_operation(op)));
    guards.extend(memory::guard_free(op));
    guards.retain(|guard| build::constant(&guard.fails) != Some(0));
    guards
}

/// Gives the location at which the guarded operation now starts.
fn add_check(program: &mut Program, location: LocId, guard: Guard, faults: &mut Faults) -> LocId {
    let origin = build::plain_origin(program, location);
    let (passed, failed) = build::branch(program, location, guard.fails);
    let error = program.add_location(program.locations[location].function);
    faults.insert(program.add_edge(failed, error, Op::Violation(guard.label), origin), guard.fault);
    passed
}

/// Whether merely coming to the operation violates the property.
fn forbidden(op: &Op, property: &Property) -> Option<(Label, Fault)> {
    property.requirements().iter().find_map(|requirement| match (op, requirement) {
        (Op::Mark(Mark::Call(name)), Requirement::NoCall(forbidden)) if name == forbidden => {
            Some((Label::UnreachCall, Fault::Call(name.clone())))
        }
        (Op::Mark(Mark::Label(name)), Requirement::NoLabel(forbidden)) if name == forbidden => {
            Some((Label::UnreachLabel, Fault::Label(name.clone())))
        }
        (Op::Halt(Halt::AssertionFailed), Requirement::No(Label::Assertion)) => {
            Some((Label::Assertion, Fault::Assertion))
        }
        (Op::Undefined(label, what), Requirement::No(forbidden)) if label == forbidden => {
            Some((*label, Fault::Described(what.clone())))
        }
        _ => None,
    })
}
