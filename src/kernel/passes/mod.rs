//! Properties as edges to error locations, so that every engine checks every property.

mod aborts;
mod arithmetic;
mod assumptions;
mod bounds;
mod callers;
mod checks;
mod companions;
mod constants;
mod edit;
mod escapes;
mod leaks;
mod marks;
mod memory;
mod order;
mod results;
pub(crate) mod termination;
#[cfg(test)]
mod tests;
pub(crate) mod threads;
mod uninitialised;
mod unwind;
mod variants;
mod waivers;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub(crate) use callers::{reachable_violations, split_by_caller};
use checks::Checks;
pub(crate) use leaks::with_leaks_of;
pub(crate) use unwind::limit_iterations;
pub(crate) use variants::{assertions, with_heads_at, with_only, with_probes};
use waivers::Waivers;

use crate::kernel::program::{EdgeId, Expr, Halt, LocId, Mark, Op, Program, Role, Ty, build};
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
    /// A fault that this text explains in full.
    Described(String),
    Operation(Expr),
    Access {
        pointer: Expr,
        size: Expr,
        is_write: bool,
    },
    /// An access outside the inner array that starts at this offset and has so many bytes.
    Overrun {
        pointer: Expr,
        size: Expr,
        start: Expr,
        length: Expr,
    },
    Index {
        index: Expr,
        length: Expr,
    },
    Arithmetic(Expr),
    /// An ordering or a subtraction of pointers into different objects.
    Unrelated(Expr),
    Misaligned {
        pointer: Expr,
        alignment: u64,
    },
    Boolean(Expr),
    /// What the value is used for, and the variables and loads that it comes from, each with its shadow.
    Uninitialised {
        purpose: &'static str,
        sources: Vec<(Expr, Expr)>,
    },
    Free(Expr),
    Leak,
    Loss,
    /// A data race or a deadlock, which the state of the threads explains.
    Threads,
}

/// An operation is at fault if `fails` holds just before it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Guard {
    label: Label,
    fails: Expr,
    fault: Fault,
}

pub(crate) fn instrument(program: &mut Program, property: &Property, overflow: SignedOverflow) -> Faults {
    instrument_for(program, property, overflow, Purpose::Verdict)
}

/// What the checks are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Verdict,
    /// The leaks of each site are a question of their own.
    EachCheck,
    /// The caller checks for itself that each access lies within a live object.
    OwnMemory,
}

pub(crate) fn instrument_for(
    program: &mut Program,
    property: &Property,
    overflow: SignedOverflow,
    purpose: Purpose,
) -> Faults {
    let mut faults = Faults::default();
    if program.has_threads {
        threads::specialise(program);
    }
    escapes::instrument(program);
    order::instrument(program);
    if program.has_threads {
        threads::instrument(program, property);
    }
    if property.forbids(Label::UndefinedBehaviour) {
        results::instrument(program);
    }
    assumptions::note(program, property, overflow);
    let (locations, waivers) = (
        program.locations.indices().map(|at| program.locations[at].outgoing.first().copied()).collect_vec(),
        Waivers::new(program),
    );
    let assumes_no_overflow = overflow == SignedOverflow::AssumeAbsent && !property.forbids(Label::NoOverflow);
    // No endless run may rest on an overflow, and a loop that walks through an object ends where the object does.
    let must_end = property.forbids(Label::Termination);
    let is_wanted = |label| match label {
        Label::NoOverflow if assumes_no_overflow || must_end => true,
        Label::ValidDeref if must_end => true,
        _ => property.forbids(label),
    };
    let needs_guards = program.is_strict() || arithmetic::LABELS.into_iter().chain(memory::LABELS).any(is_wanted);
    let checks = Checks::new(program, property, purpose != Purpose::OwnMemory);
    for edge in locations.into_iter().flatten() {
        let is_assumed = program.edges[edge].origin.as_ref().is_some_and(|origin| origin.role == Role::Assumed);
        let guards = if needs_guards && !is_assumed { checks.guards(program, edge) } else { Vec::new() };
        for guard in guards.into_iter().filter(|guard| is_wanted(guard.label)).unique() {
            let location = program.edges[edge].from;
            let Some(guard) = waivers.apply(program, edge, guard) else { continue };
            if property.forbids(guard.label) {
                add_check(program, location, guard, &mut faults);
            } else if guard.label == Label::NoOverflow && !assumes_no_overflow {
                edit::undefined_if(program, location, guard.fails, guard.label, "a signed overflow");
            } else {
                edit::insert(program, location, Op::Assume { condition: guard.fails, holds: false });
            }
        }
        checks.follow(program, edge, property, &mut faults);
        if let Some((label, fault)) = forbidden(&program.edges[edge].op, property) {
            forbid(program, edge, label, fault, &waivers, &mut faults);
        }
    }
    aborts::instrument(program, property, &waivers, &mut faults);
    leaks::instrument(program, property, purpose == Purpose::EachCheck, &mut faults);
    if must_end {
        termination::instrument(program, &mut faults);
    }
    faults
}

/// Makes the edge itself a violation.
fn forbid(program: &mut Program, edge: EdgeId, label: Label, fault: Fault, waivers: &Waivers, faults: &mut Faults) {
    let guard = Guard { label, fails: build::literal(Ty::BOOL, 1), fault };
    match waivers.apply(program, edge, guard) {
        Some(Guard { fails, fault, .. }) if fails.integer().is_some() => {
            program.edges[edge].to = program.add_location(program.locations[program.edges[edge].from].function);
            program.edges[edge].op = Op::Violation(label);
            faults.insert(edge, fault);
        }
        Some(guard) => drop(add_check(program, program.edges[edge].from, guard, faults)),
        None => {}
    }
}

/// Puts the guard in front of the location's edges, and returns the location that they now leave from.
fn add_check(program: &mut Program, location: LocId, guard: Guard, faults: &mut Faults) -> LocId {
    let origin = edit::plain_origin(program, location);
    let (passed, failed) = edit::branch(program, location, guard.fails);
    let error = program.add_location(program.locations[location].function);
    faults.insert(program.add_edge(failed, error, Op::Violation(guard.label), origin), guard.fault);
    passed
}

/// The violation, if the property forbids a run to reach the operation at all.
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
        (Op::Mark(Mark::Fault(label, what)), Requirement::No(forbidden)) if label == forbidden => {
            Some((*label, what.clone().map_or(Fault::Threads, Fault::Described)))
        }
        (Op::Undefined(label, what), Requirement::No(forbidden)) if label == forbidden => {
            Some((*label, Fault::Described(what.clone())))
        }
        _ => None,
    })
}
