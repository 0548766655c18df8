//! The use of a call's value when the function has returned none.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::edit::{self, ghost};
use crate::kernel::program::build::{literal, read};
use crate::kernel::program::{Mark, Op, Program, Ty};
use crate::task::Label;

/// A ghost flag is set when a function ends without a value. Its caller tests the flag if it uses the result, and
/// clears it.
pub(super) fn instrument(program: &mut Program) {
    let ends = program
        .edges
        .indices()
        .filter(|&edge| matches!(program.edges[edge].op, Op::Mark(Mark::NoResult)))
        .collect_vec();
    let functions: FxHashSet<_> =
        ends.iter().map(|&edge| program.locations[program.edges[edge].from].function).collect();
    let Some(target) = (!ends.is_empty()).then(|| ghost(program, "lacks_result", Ty::BOOL, None)) else { return };
    for edge in ends {
        edit::append(program, edge, [Op::Assign { target, value: literal(Ty::BOOL, 1) }]);
    }
    for edge in program.edges.indices() {
        let Op::Call(call) = &program.edges[edge].op else { continue };
        if functions.contains(&call.callee) {
            let what =
                format!("the value of {}() is used, but it has returned none", program.functions[call.callee].name);
            let is_used = !call.results.is_empty();
            edit::append(program, edge, [Op::Assign { target, value: literal(Ty::BOOL, 0) }]);
            if is_used {
                edit::undefined_if(
                    program,
                    program.edges[edge].to,
                    read(program, target),
                    Label::UndefinedBehaviour,
                    &what,
                );
            }
        }
    }
}
