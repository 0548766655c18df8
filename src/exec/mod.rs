//! The concrete interpreter.

mod oracle;
pub(crate) mod scalar;

pub(crate) use oracle::{ObjectId, Oracle, Request};
