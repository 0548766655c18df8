//! The concrete interpreter: the meaning of the automata, as runs.
//!
//! Inputs are asked of an [`Oracle`] only when a run needs them, so a run that asks for none is the program's only run.

mod access;
mod addresses;
mod checkpoint;
mod evaluate;
mod leap;
mod memory;
mod observer;
mod oracle;
mod outcome;
mod peek;
mod reachability;
mod recurrence;
mod run;
mod snapshot;
mod state;
#[cfg(test)]
mod tests;
mod threads;
mod value;

pub(crate) use checkpoint::{Checkpoint, Checkpoints};
pub(crate) use observer::{Access, Input, Observer};
pub(crate) use oracle::{ObjectId, Oracle, Request};
pub(crate) use outcome::{Ending, Outcome};
pub(crate) use reachability::holds_its_value;
pub(crate) use run::Interpreter;
pub(crate) use snapshot::Snapshot;
pub(crate) use state::State;
pub(crate) use threads::{OpenAccess, Thread, Threads};
pub(crate) use value::{Pointer, Value};
