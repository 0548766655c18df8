//! The steps that need the automata of the whole program, and so run after every function is lowered.

mod command_line;
mod comparators;
pub(super) mod formats;
mod frames;
mod holders;
pub(super) mod unspecified;
