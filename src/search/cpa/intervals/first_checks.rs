//! The checks that each run makes just after a loop's head, on values that are the same as at the head.

use itertools::Itertools;

use crate::kernel::program::{EdgeId, Expr, ExprKind, LocId, Op, Program, Ty};

/// How many edges from the head are looked at.
const MOST_EDGES: usize = 40;

pub(super) struct Check<'p> {
    /// The edge on which the check passes, with its condition and that condition's value.
    pub test: EdgeId,
    pub condition: &'p Expr,
    pub holds: bool,
}

/// Only those on pointers, which the loop's own test seldom bounds.
pub(super) fn first_checks(program: &Program, head: LocId) -> Vec<Check<'_>> {
    let fails = |location| program.outgoing(location).any(|(_, edge)| matches!(edge.op, Op::Violation(_)));
    let (mut checks, mut assigned, mut location) = (Vec::new(), Vec::new(), head);
    for _ in 0..MOST_EDGES {
        let Ok((test, edge)) = program.outgoing(location).filter(|own| !fails(own.1.to)).exactly_one() else {
            break;
        };
        if let Op::Assume { condition, holds } = &edge.op
            && program.outgoing(location).any(|(_, other)| fails(other.to))
        {
            let (mut is_as_at_head, mut has_pointer) = (true, false);
            condition.walk(&mut |part| {
                has_pointer |= part.ty == Ty::Pointer;
                is_as_at_head &= match part.kind {
                    ExprKind::Var(own) => program.variables[own].function.is_some() && !assigned.contains(&own),
                    ExprKind::Load(_) => false,
                    _ => true,
                }
            });
            checks.extend((is_as_at_head && has_pointer).then_some(Check { test, condition, holds: *holds }));
        }
        assigned.extend_from_slice(edge.op.targets());
        location = edge.to;
    }
    checks
}
