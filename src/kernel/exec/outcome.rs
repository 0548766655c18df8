//! How a run ends.

use crate::kernel::program::{EdgeId, Program};
use crate::task::{Label, Stop};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Outcome {
    pub ending: Ending,
    /// One for each edge, and one for every eight bytes that are copied or filled one by one.
    pub steps: u64,
    /// How many answers the oracle gave.
    pub inputs_read: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Violation {
        edge: EdgeId,
        label: Label,
    },
    /// At a `Halt`, or at a location without outgoing edges.
    Finished,
    /// At a lone `Assume` that does not hold.
    AssumptionFailed(EdgeId),
    Unsupported {
        edge: EdgeId,
        what: String,
    },
    Undefined {
        edge: EdgeId,
        what: String,
    },
    /// The edge read the stand-in for this function's result.
    Approximation {
        edge: EdgeId,
        function: String,
    },
    OutOfSteps,
    /// The run touched more memory, or called deeper, than the interpreter allows.
    OutOfMemory,
    /// The oracle gave no answer, or the observer had seen enough.
    Abandoned,
    Cancelled(Stop),
}

impl Ending {
    /// Whether the program itself has nothing more to do on these inputs, and has violated nothing.
    pub fn is_safe(&self) -> bool {
        matches!(self, Self::Finished | Self::AssumptionFailed(_))
    }

    /// Why a run that should have failed gives no verdict. An ending that contradicts that claim is an internal error.
    pub fn into_stop(self, program: &Program) -> Stop {
        match self {
            Self::Unsupported { edge, what } => Stop::Unsupported(format!("{what} at {}", program.place(edge))),
            Self::Undefined { edge, what } => Stop::Undefined(format!("{what} at {}", program.place(edge))),
            Self::Approximation { edge, function } => {
                Stop::Unsupported(format!("the exact result of {function} at {}", program.place(edge)))
            }
            Self::OutOfSteps => Stop::Exhausted,
            Self::OutOfMemory => Stop::Incomplete("the failing run needs too much memory to replay".into()),
            Self::Cancelled(stop) => stop,
            Self::AssumptionFailed(edge) => {
                Stop::Internal(format!("the counterexample breaks the assumption at {}", program.place(edge)))
            }
            Self::Abandoned => Stop::Internal("the counterexample has too few inputs".into()),
            Self::Finished | Self::Violation { .. } => Stop::Internal("the counterexample does not fail".into()),
        }
    }
}
