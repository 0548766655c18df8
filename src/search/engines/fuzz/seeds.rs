//! Inputs from the solver that take a run past assumptions which mutation seldom meets (Stephens et al., "Driller", 2016).

use std::cell::RefCell;

use itertools::Itertools;

use super::case::Case;
use crate::kernel::encode::Encoding;
use crate::kernel::program::Op;
use crate::task::Stop;
use crate::tuning::{MOST_SEEDS, SEED_EFFORT, SYMBOLIC_STEP};

/// For each loop, a run that goes round it. One more fails, if a run can without repeating a test of the inputs.
pub(super) fn solve(encoding: &Encoding) -> Result<Vec<Case>, Stop> {
    let (meter, goals) = (encoding.meter, RefCell::new(Vec::new()));
    let stop_there = |guard, _| {
        goals.borrow_mut().push(guard);
        Ok(true)
    };
    let unroll = || encoding.unroll(2 * SYMBOLIC_STEP, &stop_there, &mut None, |_| {});
    let Some(unrolling) = meter.within(SEED_EFFORT, unroll)? else { return Ok(Vec::new()) };
    let (end, mut seeds) = (meter.spent() + 2 * SEED_EFFORT, Vec::new());
    for goal in goals.into_inner().into_iter().unique().take(MOST_SEEDS).chain([unrolling.error]) {
        let budget = end.saturating_sub(meter.spent());
        let Some(model) = meter.within(budget, || meter.model_of(goal))?.flatten() else { continue };
        let taken = unrolling.choices.iter().filter(|choice| choice.region.is_none() && model.holds(choice.guard));
        seeds.push(Case::listing(taken.filter_map(|choice| match encoding.program.edges[choice.edge].op {
            Op::Havoc { target, .. } => {
                Some((choice.edge, encoding.program.variables[target].ty, model.value(choice.value)))
            }
            _ => None,
        })));
    }
    Ok(seeds)
}
