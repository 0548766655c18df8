//! The kinds of violation.

use std::fmt;

/// What a failing run violates: the `LABEL` of `FALSE(LABEL)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Label {
    /// An error function is called.
    UnreachCall,
    /// An error label is reached.
    UnreachLabel,
    /// An `assert` fails.
    Assertion,
    /// The result of a signed operation does not fit its type.
    NoOverflow,
    /// An integer is divided by zero.
    DivisionByZero,
    /// A shift's count is negative, or not below the width of its operand.
    ValidShift,
    /// An access lies outside every live object, or writes to a read-only one.
    ValidDeref,
    /// Something other than the start of a live heap block is freed.
    ValidFree,
    /// No pointer to a live heap block can be reached any more.
    ValidMemtrack,
    /// A heap block is still allocated when the program ends.
    ValidMemcleanup,
    /// An operation leaves a data structure invalid.
    Invariant,
    /// An operation on a data structure never returns.
    Termination,
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::UnreachCall => "unreach-call",
            Self::UnreachLabel => "unreach-label",
            Self::Assertion => "assertion",
            Self::NoOverflow => "no-overflow",
            Self::DivisionByZero => "division-by-zero",
            Self::ValidShift => "valid-shift",
            Self::ValidDeref => "valid-deref",
            Self::ValidFree => "valid-free",
            Self::ValidMemtrack => "valid-memtrack",
            Self::ValidMemcleanup => "valid-memcleanup",
            Self::Invariant => "invariant",
            Self::Termination => "termination",
        })
    }
}
