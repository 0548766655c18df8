//! `--unwind`: whether a run fails within the bound, and then whether the bound has left any run out.

use super::Subject;
use crate::kernel::check::Verdict;
use crate::kernel::program::{Halt, Op};
use crate::search::portfolio::{self, Decision};
use crate::search::termination;
use crate::task::{Cancel, Label, Stop};

pub(super) fn decide(
    subject: &Subject,
    iterations: u32,
    search: &portfolio::Options,
    cancel: &Cancel,
) -> Result<Decision, Stop> {
    let with_cuts = |op: Op, search| {
        let mut program = (*subject.program).clone();
        subject.cuts.iter().for_each(|&edge| program.edges[edge].op = op.clone());
        termination::decide(&program, search, &subject.recorder, cancel)
    };
    let within = with_cuts(Op::Halt(Halt::Abort), search)?;
    if subject.cuts.is_empty() || matches!(within.verdict, Verdict::False(_)) {
        return Ok(within);
    }
    subject.partial.note_safe_up_to(iterations);
    // The formulas of a violation are those of an unsupported edge, so a proof of this program is one of the subject.
    let whole = with_cuts(Op::Violation(Label::Assertion), &portfolio::Options { partial: None, ..search.clone() })?;
    if let Verdict::False(_) = whole.verdict { Err(Stop::SafeUpTo(iterations)) } else { Ok(whole) }
}
