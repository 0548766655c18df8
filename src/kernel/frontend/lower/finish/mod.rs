//! The steps that need the automata of the whole program, and so run after every function is lowered.

mod command_line;
mod comparators;
mod flows;
pub(super) mod formats;
pub(super) mod unspecified;
