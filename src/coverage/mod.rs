//! Counters that engines feed, and the measures over them.

mod recorder;

pub(crate) use recorder::{Formulas, Recorder};
