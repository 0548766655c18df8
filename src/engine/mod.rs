//! The searches. Each returns evidence, never a verdict.

use crate::cfa::Program;
use crate::coverage::Recorder;
use crate::evidence::Evidence;
use crate::task::{Cancel, Stop};

/// The engine that does the search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Algorithm {
    /// Choose from the program's structure
    #[default]
    Auto,
    /// Lazy CEGAR with Boolean predicate abstraction
    Predicate,
    /// Lazy abstraction with interpolants
    Impact,
    /// Refinement of trace abstraction with Hoare automata
    TraceAbstraction,
}

/// How to search.
#[derive(Clone, Debug, Default)]
pub struct SearchOptions {
    pub algorithm: Algorithm,
}

pub(crate) fn search(
    _program: &Program,
    _options: &SearchOptions,
    _recorder: &Recorder,
    _cancel: &Cancel,
) -> Result<Evidence, Stop> {
    Err(Stop::Incomplete("no engine".into()))
}
