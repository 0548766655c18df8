//! The concrete interpreter.

mod oracle;

pub(crate) use oracle::{ObjectId, Oracle, Request};
