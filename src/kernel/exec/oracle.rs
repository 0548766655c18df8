//! Where a run's inputs come from.

use super::Threads;
use crate::kernel::program::{EdgeId, Program, SiteId, Ty};

/// The object that the `serial`-th allocation at a site made, counting from 0. A static object has serial 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ObjectId {
    pub site: SiteId,
    pub serial: u32,
}

/// An arbitrary choice. `occurrence` counts the earlier executions of the edge in this run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Request {
    /// The value of a havoc: asked for at once if it is a function's result or a library's choice, and otherwise at
    /// its first read. For a pointer, an address.
    Value { edge: EdgeId, occurrence: u64 },
    /// A byte that a new object began with, asked for at its first read.
    InitialByte { object: ObjectId, offset: u64 },
    /// A byte that an arbitrary fill left at this place, asked for at its first read.
    FilledByte { edge: EdgeId, occurrence: u64, object: ObjectId, offset: u64 },
    /// Where an object lies, asked for when the run first looks at a pointer's bits. The interpreter chooses a free
    /// address itself when the answer is 0, is not aligned, or overlaps another object.
    Address(ObjectId),
}

impl Request {
    /// How many bits the answer has. `None` for an address, which the interpreter may refuse.
    pub fn width(self, program: &Program) -> Option<u8> {
        match self {
            Self::Value { edge, .. } => {
                Some(program.variables[program.edges[edge].op.targets()[0]].ty.bits(program.machine))
            }
            Self::InitialByte { .. } | Self::FilledByte { .. } => Some(8),
            Self::Address(_) => None,
        }
    }
}

pub(crate) trait Oracle {
    /// The bits of the choice; the interpreter drops those that do not fit. `None` ends the run.
    fn answer(&mut self, request: Request) -> Option<u128>;

    /// Whether the interference at the edge takes place. No run is followed through one. `None` ends the run.
    fn interferes(&mut self, _edge: EdgeId, _occurrence: u64) -> Option<bool> {
        Some(false)
    }

    /// The position among [`Threads::numbers`] of the thread to run next. It wraps around. `None` ends the run.
    fn next_thread(&mut self, _threads: &Threads) -> Option<usize> {
        Some(0)
    }

    /// The bytes that are asked for next make up one value of this type, lowest first.
    fn expect_load(&mut self, _ty: Ty) {}
}
