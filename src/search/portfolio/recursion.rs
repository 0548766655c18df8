//! Inlining for programs with recursion: ever deeper, in turn with guessing summaries.

use crate::kernel::encode::{Encoding, View};
use crate::kernel::facts::Facts;
use crate::kernel::system::{Procedures, System};
use crate::search::engines::Finding;
use crate::search::invariants::{Hints, guess_invariants, prove};
use crate::search::path::PathProgram;
use crate::task::Stop;
use crate::tuning::MILLISECOND;

/// Runs a search with all calls inlined, deep enough for it to decide. Gives the finding with its system.
pub(super) fn deepening<'a>(
    encoding: &'a Encoding<'a>,
    hints: &Hints,
    search: &dyn Fn(&dyn System) -> Result<Finding, Stop>,
) -> Result<(Procedures<'a>, Finding), Stop> {
    let (meter, mut depth, mut budget) = (encoding.meter, 0, 100 * MILLISECOND);
    let mut deeper = || loop {
        let system = Procedures::new(encoding, View { depth, ..View::default() })?;
        match search(&system)? {
            Finding::Feasible(trace) if trace.is_too_deep(&system) => depth += 1 + depth / 3,
            finding => return Ok((system, finding)),
        }
    };
    if !encoding.facts.calls.has_recursion() {
        return deeper();
    }
    loop {
        if let Some(found) = meter.within(budget / 2, &mut deeper)? {
            return Ok(found);
        }
        if !hints.has_partner {
            let system = Procedures::new(encoding, summarising(encoding.facts))?;
            let program = PathProgram::whole(&system)?;
            if let Some(proof) =
                prove(&program, &guess_invariants(&program, hints, Default::default(), budget)?.invariants, budget)?
            {
                return Ok((system, Finding::Invariants(proof)));
            }
        }
        budget *= 3;
    }
}

/// The view in which only recursive functions go through summaries.
pub(super) fn summarising(facts: &Facts) -> View {
    let recursive = facts.calls.functions.iter_enumerated().filter(|(_, routine)| routine.is_recursive);
    View { summarised: recursive.map(|(function, _)| function.raw()).collect(), ..View::default() }
}
