//! Abstract interpretation with ever more precision, until the kernel accepts its states as a proof.
//!
//! The kernel follows each block exactly, so it may rule out a failure that the analysis could not.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::summaries::inlined_sizes;
use crate::coverage::Recorder;
use crate::kernel::check::{Certificate, CheckedProof};
use crate::kernel::encode::{Encoding, Point, View};
use crate::kernel::logic::{PortableTerm, Term};
use crate::kernel::passes;
use crate::kernel::program::{EdgeId, Op};
use crate::search::cpa::{Fixpoint, Intervals, Kind, Precision, Reached, Slice};
use crate::search::invariants::Hints;
use crate::task::{Label, Stop};
use crate::tuning::{ALARM_EFFORT, MOST_CASES, SMALL_PROGRAM};

/// Each case as one formula, with its point.
type Cases = Vec<(Point, Term)>;

/// Gives the proof with its cases. `hurry` is told whether only a check is left that is almost sure to pass.
pub(crate) fn search(
    encoding: &Encoding,
    recorder: &Recorder,
    hints: &Hints,
    hurry: &dyn Fn(bool),
) -> Result<(CheckedProof, View, Cases), Stop> {
    let (Encoding { program, meter, .. }, intervals) = (encoding, Intervals::new(encoding)?);
    let mut reason = Stop::Exhausted;
    for mut precision in precisions(encoding) {
        let began = meter.spent();
        let Fixpoint { cases, alarms } = match intervals.analyse(&mut precision, Some(recorder)) {
            Err(Stop::Incomplete(_)) => continue,
            fixpoint => fixpoint?,
        };
        let (effort, places) = (meter.spent() - began, alarms.iter().map(|&edge| program.place(edge)).unique());
        tracing::debug!(effort, cases = cases.len(), alarms = places.take(12).join(" "), "a fixpoint");
        for Reached { point, conjuncts, .. } in &cases {
            tracing::trace!(at = ?encoding.location_of(*point), ?conjuncts);
        }
        share(encoding, hints, &cases);
        let view = View { summarised: precision.slice.summarised, ..View::default() };
        let certificate = certificate(view.clone(), &cases);
        hurry(alarms.is_empty());
        let check = || match CheckedProof::new(program, certificate, meter) {
            Err(rejection) if rejection.model.is_some() => Ok(Err(rejection.reason)),
            result => Ok(Ok(result?)),
        };
        match meter.within(if alarms.is_empty() { u64::MAX } else { ALARM_EFFORT + effort }, check)? {
            Some(Ok(proof)) => return Ok((proof, view, formulas(cases))),
            rejected => {
                tracing::debug!(effort = meter.spent() - began - effort, reason = ?rejected.and_then(Result::err), "no proof")
            }
        }
        hurry(false);
        let alarm = alarms.first().map(|&edge| match &program.edges[edge].op {
            Op::Unsupported(what) => format!("{what} at {}", program.place(edge)),
            _ => format!("a failure at {}", program.place(edge)),
        });
        reason =
            Stop::Incomplete(format!("the ranges do not rule out {}", alarm.as_deref().unwrap_or("every failure")));
    }
    Err(reason)
}

/// Offers what the least precise analysis finds to a search that runs without this one.
pub(crate) fn seed(encoding: &Encoding, hints: &Hints) -> Result<(), Stop> {
    match coarse_fixpoint(encoding) {
        Err(Stop::Incomplete(_)) => Ok(()),
        result => result.map(|(fixpoint, _)| share(encoding, hints, &fixpoint.cases)),
    }
}

/// The violations that the least precise analysis does not rule out. Nothing has checked that.
pub(crate) fn hard_checks(encoding: &Encoding) -> Result<BTreeSet<EdgeId>, Stop> {
    Ok(coarse_fixpoint(encoding)?.0.alarms)
}

/// The same, once the kernel has checked that no run ends at any other.
pub(crate) fn open_checks(encoding: &Encoding) -> Result<BTreeSet<EdgeId>, Stop> {
    let (Fixpoint { cases, alarms }, view) = coarse_fixpoint(encoding)?;
    let rest = passes::with_only(encoding.program, |edge| !alarms.contains(&edge));
    CheckedProof::new(&rest, certificate(view, &cases), encoding.meter).map_err(|_| Stop::Exhausted)?;
    Ok(alarms)
}

/// The cases of that analysis, once the kernel has checked them. The program must have no violations.
pub(crate) fn invariants(encoding: &Encoding) -> Result<(View, Cases), Stop> {
    let (Fixpoint { cases, .. }, view) = coarse_fixpoint(encoding)?;
    CheckedProof::new(encoding.program, certificate(view.clone(), &cases), encoding.meter)
        .map_err(|_| Stop::Exhausted)?;
    Ok((view, formulas(cases)))
}

fn formulas(cases: Vec<Reached>) -> Cases {
    cases.into_iter().map(|own| (own.point, Term::all(own.conjuncts))).collect()
}

fn coarse_fixpoint(encoding: &Encoding) -> Result<(Fixpoint, View), Stop> {
    let mut precision = Precision { slice: Slice::whole(), finest: Kind::Target, most_cases: MOST_CASES[0] };
    let fixpoint = Intervals::new(encoding)?.analyse(&mut precision, None)?;
    Ok((fixpoint, View { summarised: precision.slice.summarised, ..View::default() }))
}

fn certificate(view: View, cases: &[Reached]) -> Certificate {
    Certificate::Cases { view, cases: cases.iter().map(|own| own.case.map(|&term| PortableTerm::of(term))).collect() }
}

fn precisions(Encoding { program, facts, .. }: &Encoding) -> Vec<Precision> {
    let sizes = inlined_sizes(program, facts, |_, size| size);
    let needs_memory =
        program.edges.iter().any(|edge| matches!(edge.op, Op::Violation(Label::ValidDeref | Label::ValidFree)));
    let slices = (sizes[program.start] > SMALL_PROGRAM as u64 && !needs_memory)
        .then(|| Slice::without_memory(program, facts, &sizes));
    let sliced = slices
        .into_iter()
        .flatten()
        .dedup()
        .flat_map(|slice| [(slice.clone(), Kind::Life, MOST_CASES[0]), (slice, Kind::Constant, MOST_CASES[0])]);
    let whole = [Kind::Target, Kind::Frontier, Kind::Constant]
        .into_iter()
        .zip(MOST_CASES)
        .map(|(finest, most)| (Slice::whole(), finest, most));
    sliced.chain(whole).map(|(slice, finest, most_cases)| Precision { slice, finest, most_cases }).collect()
}

/// Offers what all the cases at a point say.
fn share(encoding: &Encoding, hints: &Hints, cases: &[Reached]) {
    for first in cases.iter().unique_by(|own| own.point) {
        let all = cases.iter().filter(|other| other.point == first.point).collect_vec();
        let common = first.conjuncts.iter().copied().filter(|part| all.iter().all(|own| own.conjuncts.contains(part)));
        encoding.location_of(first.point).into_iter().for_each(|location| hints.share_at(location, common.clone()));
    }
}
