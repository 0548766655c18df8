//! The search for evidence. Nothing here is trusted: a mistake can cost time, but never a verdict.

pub(crate) mod cpa;
pub(crate) mod engines;
pub(crate) mod interpolate;
pub(crate) mod invariants;
pub(crate) mod numbers;
pub(crate) mod path;
pub(crate) mod portfolio;
pub(crate) mod termination;
