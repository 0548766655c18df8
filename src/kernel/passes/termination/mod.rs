//! Termination as checks at the heads of loops and of recursive functions.
//!
//! Each cycle of a function holds the head of a loop, and each cycle of calls a recursive function. So a run that never
//! ends passes some check for ever: without entering its loop anew, or in ever deeper calls. The interpreter notices some
//! such runs, and a rank rules them out.

mod ranks;

use itertools::Itertools;

pub(crate) use ranks::{Component, Measure, Quantity, Rank, with_ranks};

use super::{Fault, Faults, edit};
use crate::kernel::facts::{Calls, Order};
use crate::kernel::program::{LocId, Mark, Op, Origin, Program, Role};
use crate::task::Label;

pub(super) fn instrument(program: &mut Program, faults: &mut Faults) {
    if program.has_threads {
        let (start, end) = (program.entry(), program.add_location(program.start));
        program.detach(start);
        program.add_edge(start, end, Op::Unsupported("the termination of threads".into()), None);
        return;
    }
    let (order, calls) = (Order::of(program), Calls::of(program));
    let is_head = |&location: &LocId| {
        let function = program.locations[location].function;
        order.latch(location).is_some()
            || (calls.functions[function].is_recursive && program.functions[function].entry == location)
    };
    let entries = |head: LocId| {
        let edges = calls.functions[program.locations[head].function].edges.iter().copied();
        edges
            .filter(|&id| {
                order.is_in_loop(program.edges[id].to, head) && !order.is_in_loop(program.edges[id].from, head)
            })
            .collect_vec()
    };
    for (head, entries) in program.locations.indices().filter(is_head).map(|head| (head, entries(head))).collect_vec() {
        let function = &program.functions[program.locations[head].function];
        let own = program.locations[head].loop_keyword.or(function.span.filter(|_| function.entry == head));
        let origin =
            own.map(|span| Origin { span, statement: span, role: Role::Plain }).or(edit::plain_origin(program, head));
        let (check, is_loop) = (program.edges.next_idx(), order.latch(head).is_some());
        program.insert(head, Op::Violation(Label::Termination), origin);
        faults.insert(
            check,
            Fault::Described(if is_loop { "the loop never ends" } else { "the recursion never ends" }.into()),
        );
        entries.into_iter().for_each(|edge| edit::append(program, edge, [Op::Mark(Mark::LoopEntry(check))]));
    }
}

/// The program without its checks for termination, which formulas have no way to express.
pub(crate) fn without_checks(program: &Program) -> Program {
    let mut variant = program.clone();
    program.termination_checks().for_each(|check| variant.edges[check].op = Op::Skip);
    variant
}
