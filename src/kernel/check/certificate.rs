//! Proofs that own their data, so that another thread or process can check them.

use serde::{Deserialize, Serialize};

use super::Case;
use crate::kernel::encode::{PortablePoint, View};
use crate::kernel::logic::PortableTerm;
use crate::kernel::passes::termination::Rank;
use crate::kernel::passes::threads::Reduction;
use crate::kernel::shape::{Folding, Shape};

/// A point that is left out has the invariant `true`.
pub(crate) type Annotation = Vec<(PortablePoint, PortableTerm)>;

/// The kind of argument, and what it needs beyond the program.
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Certificate {
    /// Each block keeps them, and none leads to an error. The one at a function's exit is its summary.
    Invariants { view: View, invariants: Annotation },
    /// Each block keeps them. No run errs within so many blocks, nor after so many that keep to them.
    KInduction { view: View, invariants: Annotation, steps: usize },
    /// No block leads out of the states. The first is the one at the entry.
    States { view: View, points: Vec<PortablePoint>, places: Vec<PortableTerm>, states: Vec<ExplicitState> },
    /// Each block leads from a case into one. No run comes to a point that has none.
    Cases { view: View, cases: Vec<Case> },
    /// No run errs within the bound, and none goes past it. Of the iterations and calls that inputs decide, counted in
    /// the order of their encoding, no run takes the pruned ones.
    Bound { bound: u32, pruned: Vec<u64> },
    /// Each path ends safely within the path bound. A digit for each fork, depth first, has a bit for each way that a run may take.
    Paths { forks: String },
    /// Each run ends safely, and the inputs that make a difference to it have no more than so many bits.
    Runs { bits: u32 },
    /// Every check for termination has a rank in some group, which is proved to fall. `safety` is about the other checks.
    Ranked { groups: Vec<(Vec<Rank>, Certificate)>, safety: Option<Box<Certificate>> },
    /// The threads can come to finitely many states, and none fails.
    Schedules,
    /// The edges lead from the start and from each shape into one of them, and to no failure.
    Shapes { folding: Folding, shapes: Vec<Shape> },
    /// The program without threads that the reduction makes has this proof.
    Reduced { reduction: Reduction, proof: Box<Certificate> },
}

/// Its numbers are positions in the lists of [`Certificate::States`].
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct ExplicitState {
    pub point: usize,
    /// Some of the places, each with its value.
    pub values: Vec<(usize, u128)>,
    pub successors: Vec<usize>,
}

impl Certificate {
    /// The kind of argument, in a few words.
    pub fn method(&self) -> String {
        match self {
            Self::Invariants { view, .. } if view.summarised.is_empty() => "inductive invariants".into(),
            Self::Invariants { .. } => "function summaries and inductive invariants".into(),
            Self::KInduction { steps, .. } => format!("k-induction with k = {steps}"),
            Self::States { states, .. } => format!("a closed set of {} explicit states", states.len()),
            Self::Cases { .. } => "inductive ranges and relations".into(),
            Self::Bound { .. } => "an exhausted bound".into(),
            Self::Paths { forks } => format!("all {} paths", 1 + forks.matches('3').count()),
            Self::Runs { bits: 0 } => "a finished run that read no input".into(),
            Self::Runs { .. } => "a finished run on each input".into(),
            Self::Ranked { .. } => "ranking functions".into(),
            Self::Shapes { shapes, .. } => format!("a closed set of {} shapes", shapes.len()),
            Self::Schedules => "a visit to every state of the threads".into(),
            Self::Reduced { reduction: Reduction::Isolated { .. }, proof } => {
                format!("{}, for each thread alone", proof.method())
            }
            Self::Reduced { proof, .. } => format!("{}, over all interleavings", proof.method()),
        }
    }
}
