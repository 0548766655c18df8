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
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::UnreachCall => "unreach-call",
            Self::UnreachLabel => "unreach-label",
            Self::Assertion => "assertion",
        })
    }
}
