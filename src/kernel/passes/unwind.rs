//! `--unwind`: a run that goes round a loop too often, or recurses too deep, comes to an edge that is not supported.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::edit::{self, ghost};
use crate::kernel::facts::{Calls, Order};
use crate::kernel::program::build::{literal, read, unsigned, with};
use crate::kernel::program::{BinaryOp, EdgeId, LocId, Op, Program, VarId};

/// Gives those edges. A loop's count begins again each time that a run enters it.
pub(crate) fn limit_iterations(program: &mut Program, most: u32) -> Vec<EdgeId> {
    let (order, calls, mut cuts) = (Order::of(program), Calls::of(program), Vec::new());
    let heads = program.locations.indices().filter(|&location| order.latch(location).is_some());
    let heads = heads.sorted_by_key(|&head| order.position(head)).collect_vec();
    let edges =
        program.edges.iter_enumerated().map(|(id, edge)| (id, order.position(edge.from), edge.to)).collect_vec();
    let counter = |program: &mut Program, function| ghost(program, "iterations", unsigned(64), function);
    let counts: FxHashMap<LocId, VarId> =
        heads.iter().map(|&head| (head, counter(program, Some(program.locations[head].function)))).collect();
    let step = |program: &Program, op, target| Op::Assign { target, value: with(op, read(program, target), 1) };
    let mut cut = |program: &mut Program, location, count, limit: u128| {
        let origin = edit::plain_origin(program, location);
        let (_, beyond) = edit::branch(program, location, with(BinaryOp::Greater, read(program, count), limit));
        let end = program.add_location(program.locations[location].function);
        cuts.push(program.add_edge(beyond, end, Op::Unsupported(format!("more than {most} iterations")), origin));
    };
    for (edge, from, to) in edges {
        if let Some(&count) = counts.get(&to).filter(|_| order.position(to) <= from) {
            edit::append(program, edge, [step(program, BinaryOp::Add, count)]);
        }
        let later = heads[heads.partition_point(|&head| order.position(head) <= from)..].iter();
        let entered = later
            .take_while(|&&head| order.position(head) <= order.position(to))
            .filter(|&&head| order.latch(head) > Some(order.position(to)));
        edit::append(
            program,
            edge,
            entered.map(|head| Op::Assign { target: counts[head], value: literal(unsigned(64), 0) }).collect_vec(),
        );
    }
    heads.iter().for_each(|head| cut(program, *head, counts[head], most.into()));
    for (function, _) in calls.functions.iter_enumerated().filter(|(_, routine)| routine.is_recursive) {
        let (depth, (entry, exit)) =
            (counter(program, None), (program.functions[function].entry, program.functions[function].exit));
        let returns = program.edges.indices().filter(|&edge| program.edges[edge].to == exit).collect_vec();
        returns.into_iter().for_each(|edge| edit::append(program, edge, [step(program, BinaryOp::Subtract, depth)]));
        let counted = edit::insert(program, entry, step(program, BinaryOp::Add, depth));
        cut(program, counted, depth, u128::from(most) + 1);
    }
    cuts
}
