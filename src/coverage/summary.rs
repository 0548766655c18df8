//! Every measure's final value, and its course over time.

use std::fmt;
use std::time::Duration;

use itertools::Itertools;
use serde::Serialize;

use super::advice;
use super::history::History;
use super::items::Items;
use super::measures::{MEASURES, Measure, Moment};
use super::recorder::{Record, Recorder};
use crate::kernel::program::Program;

/// Changes that lie closer together than this share of the whole search are drawn as one.
const FINEST_STEP: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Ratio {
    pub covered: usize,
    pub total: usize,
}

/// Seconds since the search began and the value from then on. The last point is the end of the search.
pub(crate) type Series = Vec<(f64, usize)>;

#[derive(Debug)]
pub(crate) struct Reading {
    pub measure: &'static Measure,
    /// One for each item of the measure's domain, in the order of [`Items`].
    pub weights: Vec<u64>,
    pub series: Series,
}

#[derive(Debug)]
pub(crate) struct Coverage {
    pub items: Items,
    /// The measures that have a meaning for the engine.
    pub readings: Vec<Reading>,
    pub predicates: Option<Series>,
    /// Sentences on where the time went, for a search that gave no verdict.
    pub advice: Vec<String>,
}

impl Ratio {
    fn of(weights: &[u64]) -> Self {
        Self { covered: weights.iter().filter(|&&weight| weight > 0).count(), total: weights.len() }
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.covered, self.total)
    }
}

impl Reading {
    pub fn ratio(&self) -> Ratio {
        Ratio::of(&self.weights)
    }
}

impl Coverage {
    /// Reads the recorder, which an engine may still be feeding.
    pub fn measure(program: &Program, recorder: &Recorder) -> Self {
        let (items, record) = (Items::of(program), recorder.record());
        let at = |time| Moment { program, items: &items, record: &record, time };
        let times = sample_times(&record);
        let course = |value: &dyn Fn(&Moment) -> Option<usize>| {
            series(times.iter().map(|&time| (time, value(&at(time)).unwrap_or(0))))
        };
        let read = |measure: &'static Measure| {
            let weights = (measure.weigh)(&at(Duration::MAX))?;
            let series = course(&|moment| (measure.weigh)(moment).map(|weights| Ratio::of(&weights).covered));
            Some(Reading { measure, weights, series })
        };
        let readings = MEASURES.iter().filter_map(read).collect_vec();
        let predicates = at(Duration::MAX).formulas().map(|_| course(&|moment| Some(moment.formulas()?.predicates)));
        let advice = advice::explain(program, &items, &record);
        Self { items, readings, predicates, advice }
    }
}

/// The present value of each measure, without the cost of its history.
pub(crate) fn current_ratios(program: &Program, items: &Items, recorder: &Recorder) -> Vec<(&'static Measure, Ratio)> {
    let now = Moment { program, items, record: &recorder.record(), time: Duration::MAX };
    MEASURES.iter().filter_map(|measure| Some((measure, Ratio::of(&(measure.weigh)(&now)?)))).collect()
}

/// The end of each burst of changes, and the end of the search.
fn sample_times(record: &Record) -> Vec<Duration> {
    let first_visits = record.edges.iter().filter(|(count, _)| *count > 0).map(|&(_, first)| first);
    let changes = first_visits.chain(record.formulas.times()).chain(record.reached.times()).sorted_unstable();
    let step = record.elapsed.mul_f64(FINEST_STEP).as_nanos().max(1);
    let mut times = History::default();
    for (_, burst) in &changes.chunk_by(|time| time.as_nanos() / step) {
        times.push(burst.last().unwrap_or_default(), ());
    }
    times.times().chain([record.elapsed]).collect()
}

/// Keeps the points at which the value changes, and the last.
fn series(points: impl ExactSizeIterator<Item = (Duration, usize)>) -> Series {
    let mut series = vec![(0.0, 0)];
    let last = points.len() - 1;
    for (index, (time, value)) in points.enumerate() {
        if index == last || series.last().is_some_and(|&(_, previous)| previous != value) {
            series.push((time.as_micros() as f64 / 1e6, value));
        }
    }
    series
}
