//! Expressions: their values, the places that they designate, and the branches that they decide.

mod assignments;
mod checks;
mod conditions;
mod names;
mod optional;
pub(super) mod order;
pub(super) mod places;
mod pointers;
mod values;
pub(super) mod volatile;
