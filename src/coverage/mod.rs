//! Counters that engines feed, and the measures over them (Hailer, 2022).

mod advice;
mod history;
mod items;
mod measures;
mod nodes;
mod recorder;
mod summary;

pub(crate) use items::{Domain, Items};
pub(crate) use measures::{MEASURES, Measure};
pub(crate) use recorder::{Formulas, Recorder};
pub(crate) use summary::{Coverage, Ratio, Series, current_ratios};
