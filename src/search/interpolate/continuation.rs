//! Runs on from where a spurious path stops being feasible (Gulavani et al., "Synergy", 2006).
//!
//! A failure after thousands of iterations would otherwise take a refinement for each.

use crate::kernel::system::System;
use crate::search::path::{Overflow, Path, Trace};
use crate::task::Stop;
use crate::tuning::{CONTINUATION_DELAY, CONTINUATION_DIVISOR, STEPS_PER_EFFORT};

pub(crate) struct Continuation {
    shuns_overflow: bool,
    /// The effort of the search at which the next run is made.
    due: u64,
}

impl Continuation {
    pub fn new(shuns_overflow: bool) -> Self {
        Self { shuns_overflow, due: CONTINUATION_DELAY }
    }

    /// The start of a run that fails. It tries each time that the search's effort has doubled.
    pub(super) fn attempt(&mut self, system: &dyn System, path: &mut Path) -> Result<Option<Trace>, Stop> {
        let (meter, spent) = (system.meter(), system.meter().spent());
        if spent < self.due {
            return Ok(None);
        }
        self.due = 2 * spent;
        let effort = spent / CONTINUATION_DIVISOR;
        let program = system.encoding().program;
        let fails = |trace: &Trace| {
            let run = trace.replay(system, effort * STEPS_PER_EFFORT).and_then(|run| run.check(program, meter.cancel));
            run.is_ok_and(|run| {
                let mut overflow = Overflow::default();
                if self.shuns_overflow {
                    run.replay(program, &mut overflow, meter.cancel);
                }
                !overflow.has_happened
            })
        };
        Ok(meter.within(effort, || path.feasible_prefix())?.flatten().filter(fails))
    }
}
