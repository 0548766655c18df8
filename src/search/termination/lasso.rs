//! Liveness as safety (Biere, Artho and Schuppan, 2002): a run may note a loop's quantities once, and fails if they come back.
//!
//! They need not be all of the state, so such a run only suggests the inputs of one that never ends.

use itertools::Itertools;

use super::cycles::Cycle;
use crate::kernel::passes::with_only;
use crate::kernel::program::build::{and, binary, literal, not, read};
use crate::kernel::program::{BinaryOp, Choice, EdgeId, Mark, Op, Program, Ty};
use crate::task::Label;

/// Gives the edges at which the quantities are noted, too.
pub(super) fn with_repeats(program: &Program, cycles: &[&Cycle]) -> (Program, Vec<EdgeId>) {
    let (mut variant, mut saves) = (with_only(program, |_| false), Vec::new());
    for edge in variant.edges.iter_mut().filter(|edge| matches!(edge.op, Op::Undefined(..) | Op::Unsupported(_))) {
        edge.op = Op::Assume { condition: literal(Ty::BOOL, 0), holds: true };
    }
    for cycle in cycles {
        let (check, next) = (cycle.checks[0], program.edges[cycle.checks[0]].to);
        let values = cycle
            .columns
            .iter()
            .filter(|column| column.varies)
            .filter_map(|column| Some(&column.quantities[0].as_ref()?.1))
            .collect_vec();
        let mut global = |ty| {
            let target = variant.add_temporary(ty, None);
            variant.insert(variant.entry(), Op::Assign { target, value: literal(ty, 0) }, None);
            target
        };
        let (copies, [is_noted, notes]) =
            (values.iter().map(|value| global(value.ty)).collect_vec(), [Ty::BOOL; 2].map(&mut global));
        for edge in
            variant.edges.iter_mut().filter(|edge| matches!(edge.op, Op::Mark(Mark::LoopEntry(own)) if own == check))
        {
            edge.op = Op::Assign { target: is_noted, value: literal(Ty::BOOL, 0) };
        }
        let equalities =
            values.iter().zip(&copies).map(|(&value, &copy)| binary(BinaryOp::Equal, value, read(&variant, copy)));
        let (has_come_back, rest) = (equalities.fold(read(&variant, is_noted), and), variant.detach(next));
        let [differs, same] = variant.add_test(next, has_come_back);
        variant.add_step(same, Op::Violation(Label::Assertion));
        let chosen =
            variant.add_step(differs, Op::Havoc { target: notes, choice: Choice::Library("the lasso".into()) });
        let is_due = and(not(read(&variant, is_noted)), read(&variant, notes));
        let [passes, mut noting] = variant.add_test(chosen, is_due);
        for (&target, &value) in copies.iter().zip(&values) {
            noting = variant.add_step(noting, Op::Assign { target, value: value.clone() });
        }
        saves.push(variant.add_edge(noting, rest, Op::Assign { target: is_noted, value: literal(Ty::BOOL, 1) }, None));
        variant.add_edge(passes, rest, Op::Skip, None);
    }
    (variant, saves)
}
