//! k-induction with auxiliary invariants that get more effort as k grows (Beyer, Dangl and Wendler, 2015).

use super::Finding;
use crate::coverage::Recorder;
use crate::kernel::logic::Contents;
use crate::kernel::system::{Conjuncts, System};
use crate::search::invariants::{Guessed, Hints, guess_invariants, prove};
use crate::search::path::{PathProgram, Trace};
use crate::task::Stop;
use crate::tuning::LEAST_GUESSING_EFFORT;

pub(crate) fn search(system: &dyn System, recorder: &Recorder, hints: &Hints) -> Result<Finding, Stop> {
    let (program, meter, mut invariants) = (PathProgram::whole(system)?, system.meter(), Conjuncts::default());
    let (mut steps, mut effort, mut guessing, began) = (1, LEAST_GUESSING_EFFORT, 0, meter.spent());
    let mut was_hurried = false;
    system.nodes().for_each(|node| recorder.visit_node(system, node));
    loop {
        let before = meter.spent();
        // Guessing gets half of the effort, and most of it while the facts about cells that it finds are short of time.
        let has_cells = invariants.iter().flat_map(|own| own.1).any(|invariant| invariant.contains(Contents::BOUND));
        let due = if was_hurried && has_cells { guessing + guessing / 8 } else { 2 * guessing };
        if steps > 1 && due <= before - began {
            Guessed { invariants, was_hurried } = guess_invariants(&program, hints, invariants, effort)?;
            if let Some(proof) = prove(&program, &invariants, effort)? {
                return Ok(Finding::Invariants(proof));
            }
            (guessing, effort) = (guessing + (meter.spent() - before).max(effort / 4), 4 * effort);
        }
        let (unfolding, error, beyond) = system.base_case(steps)?;
        for sink in [error, beyond] {
            if let Some(model) = meter.model_of(sink)? {
                return Ok(Finding::Feasible(Trace::through(&unfolding, model)));
            }
        }
        let is_inductive = || meter.refutes(system.step_case(steps, &invariants)?);
        if meter.within(effort / 4 + (meter.spent() - began) / 4, is_inductive)? == Some(true) {
            return Ok(Finding::KInduction { invariants, steps });
        }
        tracing::debug!(steps, "not inductive");
        steps += 1 + steps / 3;
    }
}
