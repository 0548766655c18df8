//! Threads: where another may take over, and the two ways in which a program with threads becomes one without.

mod interleave;
mod isolate;
mod promote;
mod rely;
mod specialise;
mod yields;

use serde::{Deserialize, Serialize};

pub(crate) use interleave::Correspondence;
pub(crate) use isolate::shared_cells;
pub(crate) use promote::promote;
pub(crate) use rely::{Cell, Comparison, Operand, Rely};
pub(super) use specialise::specialise;
pub(super) use yields::instrument;

use crate::kernel::program::{Expr, Op, Program};
use crate::task::{Label, Stop};

/// A program without threads that is safe only if the one with threads is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reduction {
    /// All interleavings, with at most so many threads from each spawn.
    Interleaved { instances: usize },
    /// Each thread alone, while others may write anything that keeps to the relies.
    Isolated { relies: Vec<Rely> },
}

pub(crate) struct Reduced {
    pub program: Program,
    /// Only an interleaving has runs that correspond to the program's.
    pub correspondence: Option<Correspondence>,
    /// For each rely, a condition that is false at the end of a run that breaks it.
    pub guarantees: Vec<Expr>,
    /// Conditions that are likely to be invariants.
    pub hints: Vec<Expr>,
}

impl Reduction {
    /// `charge` is told of the effort, and may stop the work.
    pub fn apply(&self, program: &Program, charge: &dyn Fn(u64) -> Result<(), Stop>) -> Result<Reduced, Stop> {
        // The argument in `leaks` is about runs that cannot block.
        if checks(program, Label::ValidMemtrack) {
            return Err(Stop::Exhausted);
        }
        let mut reduced = match self {
            Self::Interleaved { instances } => {
                let (program, correspondence) = interleave::interleave(program, *instances, charge)?;
                Reduced { program, correspondence: Some(correspondence), guarantees: Vec::new(), hints: Vec::new() }
            }
            Self::Isolated { relies } => isolate::isolate(program, relies)
                .ok_or_else(|| Stop::Incomplete("a rely is about a cell that the threads do not share".into()))?,
        };
        (reduced.program.has_threads, reduced.program.thread_locals) = (false, Vec::new());
        promote(&mut reduced.program);
        Ok(reduced)
    }
}

pub(crate) fn checks(program: &Program, label: Label) -> bool {
    program.edges.iter().any(|edge| matches!(edge.op, Op::Violation(own) if own == label))
}
