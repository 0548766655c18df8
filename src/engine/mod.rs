//! The searches. Each returns evidence, which becomes a verdict only through its check.

mod fuzz;

use crate::cfa::{Expr, LocId, Program};
use crate::coverage::Recorder;
use crate::evidence::Verdict;
use crate::task::{Cancel, Stop};

/// The engine that does the search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Algorithm {
    /// A portfolio chosen from the program's structure
    #[default]
    Auto,
    /// Lazy CEGAR with Boolean predicate abstraction
    Predicate,
    /// Lazy abstraction with interpolants
    Impact,
    /// Refinement of trace abstraction with Hoare automata
    TraceAbstraction,
    /// Explicit values of the variables that refinement asks for
    Value,
    /// Bounded model checking
    Bmc,
    /// Induction over several steps, with generated invariants
    KInduction,
}

/// How to search.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub algorithm: Algorithm,
    /// How many searches may run at once; 0 counts as 1.
    pub threads: usize,
    /// Conditions that may hold whenever a run comes to their location. Nothing trusts them.
    pub candidates: Vec<(LocId, Expr)>,
}

pub(crate) struct Decision {
    pub verdict: Verdict,
    /// The search that found the evidence: a value of `--algo`, or `fuzz`.
    pub engine: &'static str,
}

/// Searches and checks, on threads of its own.
pub(crate) fn decide(_: &Program, _: &Options, _: &Recorder, _: &Cancel) -> Result<Decision, Stop> {
    Err(Stop::Incomplete("no engine".into()))
}
