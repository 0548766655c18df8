//! What searches have shown short of a verdict. It outlives them, so that a result at a limit can tell of it.

use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::kernel::program::EdgeId;

#[derive(Debug, Default)]
pub(crate) struct Partial {
    /// One more than the iterations within which no run fails, so 0 if none are known.
    iterations: AtomicU32,
    /// A checked proof shows that no run ends at any violation but these.
    pub open: OnceLock<BTreeSet<EdgeId>>,
}

impl Partial {
    pub fn note_safe_up_to(&self, iterations: u32) {
        self.iterations.fetch_max(iterations.saturating_add(1), Relaxed);
    }

    pub fn safe_up_to(&self) -> Option<u32> {
        self.iterations.load(Relaxed).checked_sub(1)
    }
}
