//! When a lane gives way to the others.

use std::cell::Cell;

use crate::coverage::Recorder;
use crate::kernel::logic::{Meter, Scheduler};
use crate::tuning::CHECK_PRIORITY;

pub(super) struct Turns<'a> {
    /// Gets the effort that counts against the lane's share.
    give_way: &'a dyn Fn(u64),
    recorder: &'a Recorder,
    engine: &'static str,
    /// The effort at which the lane had found a proof.
    proved_at: Cell<Option<u64>>,
}

impl<'a> Turns<'a> {
    pub fn new(give_way: &'a dyn Fn(u64), recorder: &'a Recorder, engine: &'static str) -> Self {
        Self { give_way, recorder, engine, proved_at: Cell::new(None) }
    }

    /// From now on the lane gets a larger share: all that is left is a check, which is almost sure to end the race.
    pub fn hurry(&self, meter: &Meter) {
        self.proved_at.set(Some(meter.spent()));
    }
}

impl Scheduler for Turns<'_> {
    fn pause(&self, meter: &Meter) {
        self.recorder.count_queries(meter.take_queries());
        let searching = self.proved_at.get().unwrap_or(meter.spent());
        (self.give_way)(searching + (meter.spent() - searching) / CHECK_PRIORITY);
        self.recorder.start_engine(self.engine);
    }
}
