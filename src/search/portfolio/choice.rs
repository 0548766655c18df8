//! Which searches run, and with what shares of the effort.

use super::lane::Calls;
use super::race::Pace;
use super::{Algorithm, Engine, Options};
use crate::kernel::facts::Facts;
use crate::kernel::program::{Op, Program};
use crate::search::engines::shape;
use crate::search::engines::summaries::inlined_sizes;
use crate::tuning::{HUGE_INLINING, LARGE_INLINING, MILLISECOND, SMALL_PROGRAM};

pub(super) fn choose(options: &Options, program: &Program, facts: &Facts) -> Vec<(Engine, Pace)> {
    let pace = |delay, share| Pace { delay, share };
    let size = inlined_sizes(program, facts, |_, size| size)[program.start];
    let gains_by_summaries = facts.calls.has_recursion() || size > LARGE_INLINING.max(4 * program.edges.len() as u64);
    let both_ways = |engine: fn(Calls) -> Engine| {
        let summarised = (engine(Calls::Summarised), pace(MILLISECOND, if size > HUGE_INLINING { 8 } else { 1 }));
        [(engine(Calls::Inlined), pace(0, 3))].into_iter().chain(gains_by_summaries.then_some(summarised)).collect()
    };
    let alone = |engine| vec![(engine, pace(0, 1))];
    let mut lanes = match options.algorithm {
        Algorithm::Predicate => return both_ways(Engine::Predicate),
        Algorithm::Impact => return both_ways(Engine::Impact),
        Algorithm::TraceAbstraction => return both_ways(Engine::TraceAbstraction),
        Algorithm::Value => return alone(Engine::Value),
        Algorithm::Bmc => return alone(Engine::Bmc),
        Algorithm::KInduction => return alone(Engine::KInduction),
        Algorithm::Intervals => return alone(Engine::Intervals),
        Algorithm::Shape => return alone(Engine::Shape),
        // One formula says all there is to say, but pointers that paths have merged can make it hard.
        Algorithm::Auto if !facts.order.has_loops() && !facts.calls.has_recursion() => {
            vec![
                (Engine::Fuzz, pace(0, 1)),
                (Engine::Bmc, pace(MILLISECOND, 12)),
                (Engine::Paths, pace(5 * MILLISECOND, 6)),
            ]
        }
        Algorithm::Auto => vec![
            (Engine::Fuzz, pace(0, 3)),
            (Engine::Bmc, pace(MILLISECOND, 6)),
            (Engine::KInduction, pace(2 * MILLISECOND, if program.edges.len() < SMALL_PROGRAM { 8 } else { 3 })),
            (Engine::Impact(Calls::Inlined), pace(4 * MILLISECOND, 4)),
            (Engine::Intervals, pace(2 * MILLISECOND, 6)),
            (Engine::Value, pace(6 * MILLISECOND, 3)),
            // These two prove little that the others prove soon, so they wait until those have had about a second.
            (Engine::Predicate(Calls::Inlined), pace(30 * MILLISECOND, 2)),
            (Engine::TraceAbstraction(Calls::Inlined), pace(30 * MILLISECOND, 2)),
            // It soon gives up unless it is on its way to the end.
            (Engine::Paths, pace(10 * MILLISECOND, 24)),
        ],
    };
    lanes.extend(
        (facts.order.has_loops() && shape::suits(program)).then_some((Engine::Shape, pace(2 * MILLISECOND, 20))),
    );
    // It gives up at once unless the program reads few bits.
    lanes.push((Engine::Runs, pace(12 * MILLISECOND, 24)));
    let has_several_checks = program.edges.iter().filter(|edge| matches!(edge.op, Op::Violation(_))).nth(1).is_some();
    lanes.extend(
        (options.partial.is_some() && has_several_checks).then_some((Engine::EasyChecks, pace(60 * MILLISECOND, 2))),
    );
    let pace = if size > HUGE_INLINING { pace(MILLISECOND, 24) } else { pace(5 * MILLISECOND, 2) };
    lanes.extend(gains_by_summaries.then_some((Engine::Impact(Calls::Summarised), pace)));
    lanes
}
