//! Bounded model checking (Biere, Cimatti, Clarke and Zhu, 1999) with ever larger bounds.

use crate::kernel::check::{Evidence, Proof};
use crate::kernel::encode::{Encoding, SYMBOLIC_STEP};
use crate::kernel::logic::MILLISECOND;
use crate::search::interpolate::replay;
use crate::task::Stop;

pub(super) fn search<'a>(encoding: &'a Encoding<'a>) -> Result<Evidence<'a>, Stop> {
    let (meter, mut bound) = (encoding.meter, SYMBOLIC_STEP);
    loop {
        let before = meter.spent();
        let unrolling = encoding.unroll(bound)?;
        let budget = 100 * MILLISECOND + meter.spent() / 2;
        let is_last = meter.within(budget, || meter.refutes(unrolling.beyond))? == Some(true);
        if let Some(model) = meter.model_of(unrolling.error)? {
            return replay(encoding, &model, &unrolling.choices).map(Evidence::Counterexample);
        }
        tracing::debug!(bound, is_last, effort = meter.spent() - before, "no error within the bound");
        if is_last {
            return Ok(Evidence::Proof(Proof::Bound(encoding, bound)));
        }
        // Once rounds are costly, a step too far costs more than one more round.
        let growth = if meter.spent() - before < 50 * MILLISECOND { bound } else { bound / 2 };
        bound = bound.checked_add(growth.next_multiple_of(SYMBOLIC_STEP)).ok_or(Stop::Exhausted)?;
    }
}
