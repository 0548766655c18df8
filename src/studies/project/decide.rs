//! The searches for one function, within its time.

use std::time::{Duration, Instant};

use super::Standing;
use super::blame::is_at_fault;
use crate::task::{Diagnostic, Limits};
use crate::verify::{self, Options, Outcome, Task};

/// The part of a function's time for the failures after the first.
const FURTHER_SHARE: f64 = 0.15;

/// For FALSE, the outcome's failure is one that the function is to blame for.
pub(crate) fn decide(task: &Task, options: &Options) -> Result<(Standing, Outcome), Diagnostic> {
    let (start, whole) = (Instant::now(), options.limits.wall_time);
    let within = |most: Duration| {
        let wall_time = most.min(whole.saturating_sub(start.elapsed()));
        Options { limits: Limits { wall_time, ..options.limits }, ..options.clone() }
    };
    let mut loading = None;
    let first = verify::verify_watching(task, options, &mut |_| _ = loading.get_or_insert(start.elapsed()))?;
    let loading = loading.unwrap_or(start.elapsed());
    let Some(failure) = first.failure() else {
        return Ok((if first.proof().is_some() { Standing::True } else { Standing::Unknown }, first));
    };
    if is_at_fault(failure, &within(whole / 2)) {
        return Ok((Standing::False, first));
    }
    // What a caller may avoid must not hide a bug of the function's own.
    let mut each =
        verify::verify(task, &Options { keep_going: true, ..within(loading + whole.mul_f64(FURTHER_SHARE)) })?;
    let mut findings = std::mem::take(&mut each.checks).into_iter().filter_map(|check| check.finding.ok());
    let bug = findings.find(|finding| {
        let other = finding.failure().filter(|other| other.violation.place != failure.violation.place);
        other.is_some_and(|other| is_at_fault(other, &within(whole.mul_f64(FURTHER_SHARE / 2.0))))
    });
    let Some(bug) = bug else { return Ok((Standing::Conditional, first)) };
    each.finding = Ok(bug);
    Ok((Standing::False, each))
}
