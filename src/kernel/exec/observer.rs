//! Watching a run.

use std::ops::Range;

use super::{ObjectId, Request, State, Value};
use crate::kernel::program::{BinaryOp, EdgeId};

/// An input as the run took it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Input {
    pub request: Request,
    /// The edge that needed it.
    pub edge: EdgeId,
    /// The answer, cut to size. A byte is an unsigned 8-bit integer. An address is a pointer without an object: the
    /// one that the interpreter settled on.
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// Each hook does nothing by default. `()` watches nothing and costs nothing.
pub(crate) trait Observer {
    /// Comes before [`Observer::edge`] for the edge that needed the input.
    fn input(&mut self, _input: Input) {}

    /// A binary operator is about to be applied, in the course of `edge`.
    fn operands(&mut self, _edge: EdgeId, _op: BinaryOp, _left: Value, _right: Value) {}

    /// The edge under way is about to touch these bytes, and may do so.
    fn access(&mut self, _access: Access, _object: ObjectId, _bytes: Range<u64>) {}

    /// The run has passed an edge, or ended at a `Halt` or `Violation` edge. After a `Call` the state is the callee's,
    /// with its parameters bound. `written` is what an `Assign`, `Store`, `Allocate` or eager `Havoc` wrote.
    fn edge(&mut self, _edge: EdgeId, _written: Option<Value>, _state: &State) {}

    /// The run has come to a check for lost blocks and has lost none. [`Observer::edge`] does not hear of that edge.
    fn false_alarm(&mut self, _check: EdgeId) {}

    /// The run is at a check for termination, after so many steps. If the state recurs, `since` is when it last was the
    /// same, and [`Observer::edge`] hears of the edge. Otherwise the edge is no step.
    fn iteration(&mut self, _check: EdgeId, _steps: u64, _since: Option<u64>, _state: &State) {}

    /// The run has skipped so many edges of a loop that only counts. They are no steps, and at least 2,048 steps of the
    /// same loop follow.
    fn leap(&mut self, _edges: u64) {}

    /// The call has returned: the state is the caller's again, with the results assigned.
    fn returned(&mut self, _call: EdgeId, _state: &State) {}

    /// The next thread has been chosen, and may be the same. A spawn is an edge, after which the parent goes on.
    fn scheduled(&mut self, _state: &State) {}

    /// Asked after each edge. Yes ends the run as [`Ending::Abandoned`](super::Ending::Abandoned).
    fn has_seen_enough(&self) -> bool {
        false
    }
}

impl Observer for () {}
