//! Bounds on the input, far above real use. Past one, the answer is a quick refusal.

use std::time::Duration;

use super::LoadError;
use crate::task::Stop;

/// Of a source file, and of what the preprocessor makes of it.
pub(super) const FILE_BYTES: u64 = 64 << 20;
/// Of brackets of any kind.
pub(super) const BRACKET_DEPTH: usize = 4_000;
/// Of the syntax tree, where each operator of a chain and each `else if` is a level.
pub(super) const TREE_DEPTH: usize = 20_000;
/// lang-c copies an expression once for each pair of parentheses around it. This bounds the copied tokens, on top of
/// [`COPIES_PER_TOKEN`].
pub(super) const COPIED_TOKENS: usize = 4_000_000;
pub(super) const COPIES_PER_TOKEN: usize = 32;
/// Of type names within type names, which lang-c reads in exponential time.
pub(super) const TYPE_NAME_DEPTH: usize = 8;
/// Of `++` and `--` between two operands. lang-c tries each as two signs too.
pub(super) const STEP_OPERATORS: usize = 10;
/// Of the functions in one file that the parser cannot read. It reads the file again for each.
pub(super) const UNREADABLE_FUNCTIONS: usize = 8;
/// Of the elements that range designators stand for in one initialiser.
pub(super) const RANGE_ELEMENTS: usize = 1 << 20;
/// Of the part of a static object that ends with its last explicit value.
pub(super) const INITIALISED_BYTES: u64 = 256 << 20;
pub(super) const PREPROCESSOR_TIME: Duration = Duration::from_secs(10);
pub(super) const PREPROCESSOR_KILOBYTES: u64 = 2 << 20;
/// Holds the deepest tree. Pages that are never touched cost nothing.
pub(super) const STACK_BYTES: usize = 512 << 20;

pub(super) fn exceeded(what: impl std::fmt::Display) -> LoadError {
    LoadError::Stopped(Stop::Incomplete(format!("input limit: {what}")))
}
