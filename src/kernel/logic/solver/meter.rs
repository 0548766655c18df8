//! Effort, counted in steps and never by the clock, so that runs repeat. One unit is roughly a microsecond.

use std::cell::Cell;

use crate::kernel::logic::work;
use crate::task::{Cancel, Stop};
use crate::tuning::MILLISECOND;

const TERMS_PER_UNIT: u64 = 10;

/// Decides when a search may go on.
pub(crate) trait Scheduler {
    /// Is called after about each millisecond of effort, and may let other searches run before it returns.
    fn pause(&self, meter: &Meter);
}

/// The effort that one search has spent, and how much more it may spend.
pub(crate) struct Meter<'a> {
    pub cancel: &'a Cancel,
    scheduler: Option<&'a dyn Scheduler>,
    charged: Cell<u64>,
    limit: Cell<u64>,
    next_pause: Cell<u64>,
    pub(super) queries: Cell<u64>,
    /// How long a query stays with the SAT solver before Z3 gets a turn.
    pub(super) patience: Cell<u64>,
    /// Whether linear arithmetic answered the last query that the methods vied for.
    pub(super) favours_linear: Cell<bool>,
}

impl<'a> Meter<'a> {
    pub fn new(cancel: &'a Cancel) -> Self {
        let (charged, next_pause, queries) = Default::default();
        let (limit, patience) = (Cell::new(u64::MAX), Cell::new(8 * MILLISECOND));
        Self { cancel, scheduler: None, charged, limit, next_pause, queries, patience, favours_linear: true.into() }
    }

    pub fn scheduled(cancel: &'a Cancel, scheduler: &'a dyn Scheduler) -> Self {
        Self { scheduler: Some(scheduler), ..Self::new(cancel) }
    }

    /// How many formulas have gone to a solver since the last call.
    pub fn take_queries(&self) -> u64 {
        self.queries.take()
    }

    pub fn spent(&self) -> u64 {
        self.charged.get() + work() / TERMS_PER_UNIT
    }

    pub fn remaining(&self) -> u64 {
        self.limit.get().saturating_sub(self.spent())
    }

    /// Counts effort where stopping is not possible.
    pub fn add(&self, effort: u64) {
        self.charged.set(self.charged.get() + effort);
    }

    pub fn charge(&self, effort: u64) -> Result<(), Stop> {
        self.add(effort);
        let spent = self.spent();
        if spent >= self.next_pause.get() {
            self.scheduler.inspect(|scheduler| scheduler.pause(self));
            self.next_pause.set(spent + MILLISECOND);
        }
        self.cancel.check()?;
        if spent > self.limit.get() { Err(Stop::Exhausted) } else { Ok(()) }
    }

    /// `None` if the work would take more than `budget`.
    pub fn within<T>(&self, budget: u64, work: impl FnOnce() -> Result<T, Stop>) -> Result<Option<T>, Stop> {
        let outer = self.limit.get();
        self.limit.set(outer.min(self.spent().saturating_add(budget)));
        let result = work();
        self.limit.set(outer);
        match result {
            Err(Stop::Exhausted) => self.charge(0).map(|()| None),
            result => result.map(Some),
        }
    }
}
