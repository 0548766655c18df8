//! What every call of Z3 needs: a version that works, a budget and a way to be stopped.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use z3::{Context, Statistics, StatisticsValue};

use super::Meter;
use crate::task::Stop;
use crate::tuning::MILLISECOND;

const OLDEST_VERSION: (u32, u32) = (5, 3);
/// Z3's units of resource in one of ours.
const RESOURCES_PER_UNIT: u64 = 2;

pub(crate) fn z3_version() -> &'static str {
    z3::full_version().trim_start_matches("Z3 ")
}

/// Older libraries load without complaint and then crash.
pub(crate) fn check_version() -> Result<(), Stop> {
    let mut numbers = z3_version().split('.').map(|number| number.parse().unwrap_or(0));
    if (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) >= OLDEST_VERSION {
        return Ok(());
    }
    let (major, minor) = OLDEST_VERSION;
    Err(Stop::Incomplete(format!("Z3 {} was loaded, but {major}.{minor} or later is needed", z3_version())))
}

pub(crate) fn resource_limit(budget: u64, meter: &Meter) -> u32 {
    (budget.min(meter.remaining()) * RESOURCES_PER_UNIT).clamp(1, u32::MAX.into()) as u32
}

/// Runs a search of Z3's, interrupts it if the meter is cancelled, and charges for it.
pub(crate) fn supervised<T>(
    meter: &Meter,
    statistics: impl Fn() -> Statistics,
    search: impl FnOnce() -> T,
) -> Result<T, Stop> {
    let resources = || match statistics().value("rlimit count") {
        Some(StatisticsValue::UInt(count)) => count.into(),
        Some(StatisticsValue::Double(count)) => count as u64,
        None => 0,
    };
    let (context, cancel, before) = (Context::thread_local(), meter.cancel, resources());
    let handle = context.handle();
    let result = thread::scope(|scope| {
        let (_running, has_ended) = mpsc::channel::<()>();
        // An interrupt that comes before the search has begun is lost, so it is repeated.
        scope.spawn(move || {
            while has_ended.recv_timeout(Duration::from_millis(5)) == Err(RecvTimeoutError::Timeout) {
                if cancel.check().is_err() {
                    handle.interrupt();
                }
            }
        });
        search()
    });
    meter.charge(MILLISECOND + resources().saturating_sub(before) / RESOURCES_PER_UNIT)?;
    Ok(result)
}
