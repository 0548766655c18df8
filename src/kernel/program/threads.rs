//! What threads do beyond sharing memory.
//!
//! One thread runs at a time. Another takes over only at a [`ThreadOp::Yield`], or when the running one waits or ends,
//! and which one is an input. All statics of a program with threads are in memory, so variables are not shared, apart
//! from the ghosts that passes add.

use smallvec::{SmallVec, smallvec};

use super::{Expr, VarId};

#[derive(Clone, Debug)]
pub(crate) enum ThreadOp {
    /// Begins an atomic section, which may lie within another.
    Begin(Section),
    End,
    /// Lets other threads run until the event has happened. If every thread waits, one of them goes on with `is_stuck`
    /// set. It stands in an atomic section, before all writes of that. Waiting within a second section ends the run.
    Await {
        event: Event,
        is_stuck: VarId,
    },
    /// Says that the thread now holds the lock at the address: alone, or along with other readers.
    Lock {
        address: Expr,
        is_shared: bool,
    },
    Unlock {
        address: Expr,
    },
    /// Announces an access, and sets `races` if it conflicts with an open access of another thread. Outside an atomic
    /// section, the access is open until its thread runs again after a yield. Only a pass makes these.
    Access {
        address: Expr,
        size: Expr,
        is_write: bool,
        races: VarId,
    },
    /// Lets any thread run next. In an atomic section, that is put off to the end. Only a pass makes these.
    Yield,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Section {
    Plain,
    /// It takes a lock, and no other thread can tell that but by waiting.
    Acquiring,
    /// The library's bookkeeping, which commutes with all that other threads do.
    Commuting,
    /// An atomic operation whose memory order is not sequentially consistent.
    Weak,
}

#[derive(Clone, Debug)]
pub(crate) enum Event {
    Holds(Expr),
    /// The thread with this number has ended. The first thread has number 1, and the others follow as they are spawned.
    Ended(Expr),
    AllOthersEnded,
}

/// Serves for both shared and mutable references.
macro_rules! operands {
    ($op:expr) => {
        match $op {
            ThreadOp::Await { event: Event::Holds(operand) | Event::Ended(operand), .. }
            | ThreadOp::Lock { address: operand, .. }
            | ThreadOp::Unlock { address: operand } => smallvec![operand],
            ThreadOp::Access { address, size, .. } => smallvec![address, size],
            ThreadOp::Await { .. } | ThreadOp::Begin(_) | ThreadOp::End | ThreadOp::Yield => SmallVec::new(),
        }
    };
}

impl ThreadOp {
    pub fn expressions(&self) -> SmallVec<[&Expr; 3]> {
        operands!(self)
    }

    pub fn expressions_mut(&mut self) -> SmallVec<[&mut Expr; 3]> {
        operands!(self)
    }
}
