//! Whether a failure is the function's own fault, or one that its callers may have to avoid.

use super::taint::Taint;
use crate::coverage::Recorder;
use crate::kernel::check::Verdict;
use crate::kernel::exec::{ObjectId, Observer, State, Value};
use crate::kernel::passes::Fault;
use crate::kernel::program::{Edge, EdgeId, FileId, Halt, LocId, Op, Program, Storage, Ty, build};
use crate::search::portfolio;
use crate::task::{Cancel, Label};
use crate::verify::{self, Failure, Options};

/// It is if no value of the caller's goes into the check, or if no run that comes to the place ends well.
pub(crate) fn is_at_fault(failure: &Failure, options: &Options) -> bool {
    let program = &*failure.program;
    let harness = program.entry_harness().map(|(file, _)| file);
    let taint_from = |harness| {
        let mut taint = Taint::new(program, harness);
        failure.counterexample.replay(program, &mut taint, &Cancel::default());
        taint
    };
    let taint = taint_from(harness);
    match (failure.violation.label, &failure.fault) {
        // To end the run is what some functions are for.
        (Label::Abort, _) => taint.last_test.is_some() && !taint.has_tainted_test,
        (Label::Assertion | Label::UnreachCall | Label::UnreachLabel, _) => taint.last_test != Some(true),
        // Which way a run takes decides these, and so the caller may.
        (_, Fault::Uninitialised { .. }) if taint.last_test == Some(true) => always_fails(failure, options),
        _ if !taint.is_check_tainted => true,
        // The harness may have paired the pointers wrongly.
        (Label::ValidPointer, _) => false,
        // A null that comes from a global may only mean that the project has not been initialised.
        (_, Fault::Access { .. }) if failure.object.is_none() => {
            taint.has_found_null && !taint_from(None).is_check_tainted && always_fails(failure, options)
        }
        _ => concerns_known_object(failure, harness) && always_fails(failure, options),
    }
}

/// Otherwise the harness may be wrong of what a pointer leads to.
fn concerns_known_object(failure: &Failure, harness: Option<FileId>) -> bool {
    let Failure { program, object, fault, .. } = failure;
    let Some(object) = object else { return matches!(fault, Fault::Index { .. } | Fault::Operation(_)) };
    let is_guessed = |edge: &Edge| {
        let is_made_there = edge.origin.as_ref().is_some_and(|origin| Some(origin.span.file) == harness);
        is_made_there
            && matches!(&edge.op, Op::Allocate { site, size, .. } if *site == object.site && build::bits_of(size).is_some())
    };
    let is_freed_twice = matches!(fault, Fault::Free(_)) && program.sites[object.site].storage == Storage::Heap;
    is_freed_twice || !program.edges.iter().any(is_guessed) || is_dead_at_end(failure, *object)
}

fn is_dead_at_end(failure: &Failure, object: ObjectId) -> bool {
    struct Life(ObjectId, bool);
    impl Observer for Life {
        fn edge(&mut self, _: EdgeId, _: Option<Value>, state: &State) {
            self.1 = state.size_of(self.0).is_some();
        }
    }
    let mut life = Life(object, true);
    failure.counterexample.replay(&failure.program, &mut life, &Cancel::default());
    !life.1
}

/// Asks whether a run can come to the place of the failure, and then end in any other way.
fn always_fails(failure: &Failure, options: &Options) -> bool {
    let (mut program, place) = ((*failure.program).clone(), &failure.violation.place);
    let is_there = |program: &Program, edge: EdgeId| {
        program.edges[edge].origin.as_ref().is_some_and(|origin| {
            let start = origin.span.start;
            (start.line, start.column) == (place.line, place.column)
                && program.files[origin.span.file].name == place.file
        })
    };
    let (has_come, edges) = (program.add_temporary(Ty::BOOL, None), program.edges.indices().collect::<Vec<_>>());
    let arrivals: std::collections::BTreeSet<_> =
        edges.iter().filter(|&&edge| is_there(&program, edge)).map(|&edge| program.edges[edge].from).collect();
    for edge in edges {
        let Edge { from, op, .. } = program.edges[edge].clone();
        if matches!(op, Op::Violation(Label::ValidMemtrack)) {
            program.edges[edge].op = Op::Skip;
        } else if edge == failure.counterexample.edge() || (matches!(op, Op::Violation(_)) && is_there(&program, edge))
        {
            program.edges[edge].op = Op::Halt(Halt::Abort);
        } else if matches!(op, Op::Violation(_) | Op::Halt(_)) {
            program.edges[edge].op = Op::Violation(Label::Assertion);
            let (rest, other) = (program.detach(from), fresh(&mut program, from));
            for (to, holds) in [(rest, true), (other, false)] {
                program.add_edge(from, to, Op::Assume { condition: build::read(&program, has_come), holds }, None);
            }
            let end = fresh(&mut program, from);
            program.add_edge(other, end, Op::Halt(Halt::Exit), None);
        }
    }
    if arrivals.is_empty() {
        return false;
    }
    for (location, value) in arrivals.into_iter().map(|location| (location, 1)).chain([(program.entry(), 0)]) {
        let rest = program.detach(location);
        program.add_edge(location, rest, Op::Assign { target: has_come, value: build::literal(Ty::BOOL, value) }, None);
    }
    let search = options.search();
    let decide = move |cancel: &Cancel| {
        portfolio::decide(&program, &search, &Recorder::new(&program), cancel)
            .is_ok_and(|decision| matches!(decision.verdict, Verdict::True(_)))
    };
    verify::supervise(&options.limits, &options.interrupt, &mut || {}, decide) == Ok(true)
}

fn fresh(program: &mut Program, beside: LocId) -> LocId {
    program.add_location(program.locations[beside].function)
}
