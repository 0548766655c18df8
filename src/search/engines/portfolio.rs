//! Which searches `auto` runs, and with what shares of the effort.

use super::race::Pace;
use super::{Algorithm, Search};
use crate::kernel::facts::Facts;
use crate::kernel::logic::MILLISECOND;
use crate::kernel::program::Program;

/// A program with fewer edges than this is more often hard for its invariants than for its many states.
const SMALL: usize = 500;

pub(super) fn choose(algorithm: Algorithm, program: &Program, facts: &Facts) -> Vec<(Search, Pace)> {
    let pace = |delay, share| Pace { delay, share };
    let alone = |search| vec![(search, pace(0, 1))];
    match algorithm {
        Algorithm::Predicate => alone(Search::Predicate),
        Algorithm::Impact => alone(Search::Impact),
        Algorithm::TraceAbstraction => alone(Search::TraceAbstraction),
        Algorithm::Value => alone(Search::Value),
        Algorithm::Bmc => alone(Search::Bmc),
        Algorithm::KInduction => alone(Search::KInduction),
        // One formula says all there is to say, and every other engine would build the same.
        Algorithm::Auto if !facts.order.has_loops() && !facts.calls.has_recursion() => {
            vec![(Search::Fuzz, pace(0, 1)), (Search::Bmc, pace(MILLISECOND, 12))]
        }
        Algorithm::Auto => vec![
            (Search::Fuzz, pace(0, 3)),
            (Search::Bmc, pace(MILLISECOND, 6)),
            (Search::KInduction, pace(2 * MILLISECOND, if program.edges.len() < SMALL { 8 } else { 3 })),
            (Search::Impact, pace(4 * MILLISECOND, 4)),
            (Search::Value, pace(6 * MILLISECOND, 3)),
            // It soon gives up unless it is on its way to the end.
            (Search::Paths, pace(10 * MILLISECOND, 24)),
        ],
    }
}
