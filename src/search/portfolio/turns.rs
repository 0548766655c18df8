//! When a lane gives way to the others.

use std::cell::Cell;

use crate::coverage::Recorder;
use crate::kernel::logic::{Meter, Scheduler};
use crate::tuning::{CHECK_PRIORITY, LONGEST_HURRY};

pub(super) struct Turns<'a> {
    /// Gets the effort that counts against the lane's share.
    give_way: &'a dyn Fn(u64),
    recorder: &'a Recorder,
    engine: &'static str,
    /// The effort at which the lane had found a proof.
    proved_at: Cell<Option<u64>>,
    /// The effort of earlier checks that does not count.
    waived: Cell<u64>,
}

impl<'a> Turns<'a> {
    pub fn new(give_way: &'a dyn Fn(u64), recorder: &'a Recorder, engine: &'static str) -> Self {
        Self { give_way, recorder, engine, proved_at: Cell::new(None), waived: Cell::new(0) }
    }

    /// From now on the lane gets a larger share: all that is left is a check, which is almost sure to end the race.
    pub fn hurry(&self, meter: &Meter) {
        self.proved_at.set(self.proved_at.get().or(Some(meter.spent())));
    }

    /// The check has failed, so the lane has its own share again.
    pub fn relax(&self, meter: &Meter) {
        self.waived.set(self.waived(meter));
        self.proved_at.set(None);
    }

    fn waived(&self, meter: &Meter) -> u64 {
        let checking = self.proved_at.get().map_or(0, |began| (meter.spent() - began).min(LONGEST_HURRY));
        self.waived.get() + checking - checking / CHECK_PRIORITY
    }
}

impl Scheduler for Turns<'_> {
    fn pause(&self, meter: &Meter) {
        self.recorder.count_queries(meter.take_queries());
        (self.give_way)(meter.spent() - self.waived(meter));
        self.recorder.start_engine(self.engine);
    }
}
