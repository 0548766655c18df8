//! Making room in the automata for a witness's own edges. The program's edges keep their ids.

use super::sites::Anchor;
use crate::kernel::program::{Expr, LocId, Op, Program};

/// Cuts every run at the anchor, and gives the two ends. Of two cuts at one anchor, the later is passed first.
pub(super) fn cut(program: &mut Program, anchor: Anchor) -> (LocId, LocId) {
    match anchor {
        Anchor::After(edge) => {
            let rest = program.edges[edge].to;
            program.edges[edge].to = fresh(program, rest);
            (program.edges[edge].to, rest)
        }
        Anchor::Before(location) => {
            let rest = program.detach(location);
            let function = &mut program.functions[program.locations[location].function];
            if function.exit == location {
                function.exit = rest;
            }
            (location, rest)
        }
    }
}

/// A new location in the same function.
pub(super) fn fresh(program: &mut Program, beside: LocId) -> LocId {
    program.add_location(program.locations[beside].function)
}

pub(super) fn step(program: &mut Program, from: LocId, op: Op) -> LocId {
    let to = fresh(program, from);
    program.add_edge(from, to, op, None);
    to
}

/// Gives the locations for when the condition holds, and for when it does not.
pub(super) fn branch(program: &mut Program, from: LocId, condition: &Expr) -> (LocId, LocId) {
    [true, false].map(|holds| step(program, from, Op::Assume { condition: condition.clone(), holds })).into()
}
