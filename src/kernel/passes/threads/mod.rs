//! Threads: where another may take over, and the two ways in which a program with threads becomes one without.

mod interleave;
mod isolate;
mod promote;
mod specialise;
mod yields;

use serde::{Deserialize, Serialize};

pub(crate) use interleave::Correspondence;
pub(crate) use promote::promote;
pub(super) use specialise::specialise;
pub(super) use yields::instrument;

use crate::kernel::program::{Op, Program};
use crate::task::{Label, Stop};

/// A program without threads that is safe only if the one with threads is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reduction {
    /// All interleavings, with at most so many threads from each spawn.
    Interleaved { instances: usize },
    /// Each thread alone, while what others may write holds any value.
    Isolated,
}

impl Reduction {
    /// Only an interleaving has runs that correspond to the program's.
    /// `charge` is told of the effort, and may stop the work.
    pub fn apply(
        self,
        program: &Program,
        charge: &dyn Fn(u64) -> Result<(), Stop>,
    ) -> Result<(Program, Option<Correspondence>), Stop> {
        // The argument in `leaks` is about runs that cannot block.
        if checks(program, Label::ValidMemtrack) {
            return Err(Stop::Exhausted);
        }
        let (mut reduced, correspondence) = match self {
            Self::Interleaved { instances } => {
                interleave::interleave(program, instances, charge).map(|(own, map)| (own, Some(map)))?
            }
            Self::Isolated => (isolate::isolate(program), None),
        };
        (reduced.has_threads, reduced.thread_locals) = (false, Vec::new());
        promote(&mut reduced);
        Ok((reduced, correspondence))
    }
}

pub(crate) fn checks(program: &Program, label: Label) -> bool {
    program.edges.iter().any(|edge| matches!(edge.op, Op::Violation(own) if own == label))
}
