//! All that a verdict trusts, and nothing else. Only [`check`] can make a verdict.

pub(crate) mod check;
pub(crate) mod encode;
pub(crate) mod exec;
pub(crate) mod facts;
pub(crate) mod frontend;
pub(crate) mod logic;
pub(crate) mod passes;
pub(crate) mod program;
pub(crate) mod shape;
pub(crate) mod system;
