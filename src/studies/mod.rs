//! The commands that study a method on a program, beyond verifying it.

pub(crate) mod compare;
pub(crate) mod contracts;
pub(crate) mod project;
pub(crate) mod structure;
