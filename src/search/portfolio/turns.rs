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
    /// The effort at which the lane got a larger share, and how many times its own that is.
    priority: Cell<Option<(u64, u64)>>,
    /// The effort of earlier checks that does not count.
    waived: Cell<u64>,
}

impl<'a> Turns<'a> {
    pub fn new(give_way: &'a dyn Fn(u64), recorder: &'a Recorder, engine: &'static str) -> Self {
        Self { give_way, recorder, engine, priority: Cell::new(None), waived: Cell::new(0) }
    }

    /// From now on the lane gets a larger share: all that is left is a check, which is almost sure to end the race.
    pub fn hurry(&self, meter: &Meter) {
        self.prefer(meter, CHECK_PRIORITY);
    }

    pub fn prefer(&self, meter: &Meter, factor: u64) {
        if self.priority.get().is_none_or(|(_, own)| own != factor) {
            self.relax(meter);
            self.priority.set(Some((meter.spent(), factor)));
        }
    }

    /// The check has failed, so the lane has its own share again.
    pub fn relax(&self, meter: &Meter) {
        self.waived.set(self.waived(meter));
        self.priority.set(None);
    }

    fn waived(&self, meter: &Meter) -> u64 {
        let Some((began, factor)) = self.priority.get() else { return self.waived.get() };
        let preferred = (meter.spent() - began).min(LONGEST_HURRY);
        self.waived.get() + preferred - preferred / factor
    }
}

impl Scheduler for Turns<'_> {
    fn pause(&self, meter: &Meter) {
        self.recorder.count_queries(meter.take_queries());
        (self.give_way)(meter.spent() - self.waived(meter));
        self.recorder.start_engine(self.engine);
    }
}
