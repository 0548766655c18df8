//! Effort, counted in steps and never by the clock, so that runs repeat. One unit is roughly a microsecond.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;

use crate::coverage::Recorder;
use crate::kernel::logic::{self, Term};
use crate::task::{Cancel, Stop};

pub(crate) const MILLISECOND: u64 = 1000;
const TERMS_PER_UNIT: u64 = 10;

/// What one search has spent, and what its solvers have learnt.
pub(crate) struct Meter<'a> {
    pub recorder: &'a Recorder,
    pub cancel: &'a Cancel,
    /// Gets the effort so far about once a millisecond, and may let other searches run before it returns.
    pause: &'a dyn Fn(u64),
    charged: Cell<u64>,
    limit: Cell<u64>,
    next_pause: Cell<u64>,
    /// Formulas that are known to have no model.
    pub(super) refuted: RefCell<FxHashSet<Term>>,
    /// How long a query stays with the SAT solver before Z3 gets a turn.
    pub(super) patience: Cell<u64>,
}

impl<'a> Meter<'a> {
    pub fn new(recorder: &'a Recorder, cancel: &'a Cancel) -> Self {
        Self::with_pauses(recorder, cancel, &|_| ())
    }

    pub fn with_pauses(recorder: &'a Recorder, cancel: &'a Cancel, pause: &'a dyn Fn(u64)) -> Self {
        Self {
            recorder,
            cancel,
            pause,
            charged: Cell::new(0),
            limit: Cell::new(u64::MAX),
            next_pause: Cell::new(0),
            refuted: RefCell::default(),
            patience: Cell::new(8 * MILLISECOND),
        }
    }

    pub fn spent(&self) -> u64 {
        self.charged.get() + logic::work() / TERMS_PER_UNIT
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
            (self.pause)(spent);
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
