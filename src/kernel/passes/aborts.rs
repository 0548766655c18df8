//! The checks of `abort` and of traps.

use super::edit::{self, ghost};
use super::waivers::Waivers;
use super::{Fault, Faults, Guard, add_check, forbid};
use crate::kernel::program::build::{equals, literal, read};
use crate::kernel::program::{Halt, Mark, Op, Program, Ty};
use crate::task::{Label, Property};

/// `abort` is no violation once an allocation has failed. Nor is it in a program that calls an error function, because
/// such programs use it to state assumptions.
pub(super) fn instrument(program: &mut Program, property: &Property, waivers: &Waivers, faults: &mut Faults) {
    if !property.forbids(Label::Abort) {
        return;
    }
    let edges_with = |program: &Program, test: fn(&Op) -> bool| {
        program.edges.indices().filter(|&edge| test(&program.edges[edge].op)).collect::<Vec<_>>()
    };
    for edge in edges_with(program, |op| matches!(op, Op::Halt(Halt::Trap))) {
        let fault = Fault::Described("the run ends in a trap, or in a function that never returns".into());
        forbid(program, edge, Label::Abort, fault, waivers, faults);
    }
    let violations = super::reachable_violations(program);
    let aborts = edges_with(program, |op| matches!(op, Op::Halt(Halt::Abort)));
    if aborts.is_empty() {
        return;
    } else if violations.iter().any(|&(_, label)| label == Label::UnreachCall) {
        return program.assumptions.push("abort states an assumption, since the program calls reach_error".into());
    }
    let failures = edges_with(program, |op| matches!(op, Op::Mark(Mark::AllocationFailure)));
    let mut is_improper = literal(Ty::BOOL, 1);
    if !failures.is_empty() {
        let target = ghost(program, "allocation_has_failed", Ty::BOOL, None);
        for edge in failures {
            edit::append(program, edge, [Op::Assign { target, value: literal(Ty::BOOL, 1) }]);
        }
        is_improper = equals(&read(program, target), 0);
    }
    for edge in aborts {
        let fault = Fault::Described("abort() is called".into());
        if let Some(guard) =
            waivers.apply(program, edge, Guard { label: Label::Abort, fails: is_improper.clone(), fault })
        {
            add_check(program, program.edges[edge].from, guard, faults);
        }
    }
}
