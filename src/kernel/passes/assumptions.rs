//! What a verdict takes for granted about the undefined behaviour that its property leaves out.

use super::{SignedOverflow, arithmetic, uninitialised};
use crate::kernel::facts::Calls;
use crate::kernel::program::{Op, Program, Storage};
use crate::task::{Label, Property};

pub(super) fn note(program: &mut Program, property: &Property, overflow: SignedOverflow) {
    let any = |test: &dyn Fn(&Op) -> bool| program.edges.iter().any(|edge| test(&edge.op));
    let may_overflow = |op: &Op| {
        let mut found = false;
        for expr in op.expressions() {
            expr.walk(&mut |part| {
                found = found
                    || arithmetic::guards(part)
                        .iter()
                        .any(|guard| guard.label == Label::NoOverflow && guard.fails.integer() != Some(0));
            });
        }
        found
    };
    let writes = |op: &Op| matches!(op, Op::Store { .. } | Op::Copy { .. } | Op::Fill { .. });
    let grows_stack = |op: &Op| {
        matches!(op, Op::Allocate { site, size, .. }
            if program.sites[*site].storage != Storage::Heap && !program.sites[*site].holds_inputs && size.integer().is_none())
    };
    let (is_unchecked, must_end) = (|label| !property.forbids(label), property.forbids(Label::Termination));
    let sentences = [
        ("no signed operation overflows", is_unchecked(Label::NoOverflow) && overflow == SignedOverflow::AssumeAbsent),
        (
            "signed overflow wraps",
            is_unchecked(Label::NoOverflow) && overflow == SignedOverflow::Wrap && any(&may_overflow),
        ),
        ("uninitialised values are arbitrary", is_unchecked(Label::Initialised) && uninitialised::may_be_read(program)),
        ("a bad write harms no other object", is_unchecked(Label::ValidDeref) && !must_end && any(&writes)),
        ("each access is valid", is_unchecked(Label::ValidDeref) && must_end && !program.sites.is_empty()),
        ("the stack is large enough", any(&grows_stack) || Calls::of(program).has_recursion()),
    ];
    program
        .assumptions
        .extend(sentences.into_iter().filter(|&(_, is_used)| is_used).map(|(sentence, _)| sentence.into()));
}
