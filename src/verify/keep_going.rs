//! `--keep-going`: answers many questions about one program, so that a hard one does not hide the others.
//!
//! The checks that look easy are asked together, and so are the rest. A counterexample answers one of a group and a proof
//! answers all. A group that uses up its budget of effort is halved, and the budgets grow. A pending answer is [`Stop::Exhausted`].

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;

use super::{Check, Finding, Options, Place, Subject};
use crate::kernel::check::Verdict;
use crate::kernel::passes;
use crate::kernel::program::EdgeId;
use crate::search::portfolio::{self, Decision};
use crate::task::{Cancel, Label, Stop};
use crate::tuning::FIRST_GROUP_EFFORT;

/// A decision on a group, and for a counterexample the question that it answers.
type Reply = Result<(Decision, Option<usize>), Stop>;

/// Gives each check its own verdict. A run ends at the first check that it fails.
pub(super) fn decide_each_check(subject: &Subject, options: &Options, cancel: &Cancel) -> Result<(), Stop> {
    let mut places = BTreeMap::<_, (_, Vec<EdgeId>)>::new();
    for (edge, label) in passes::reachable_violations(&subject.program) {
        let place = match label {
            Label::ValidMemtrack | Label::ValidMemcleanup => Place::default(),
            _ => Place::of_edge(&subject.program, *subject.calls.get(&edge).unwrap_or(&edge)),
        };
        places.entry((place, label.to_string())).or_insert((label, Vec::new())).1.push(edge);
    }
    let (checks, edges): (Vec<_>, Vec<_>) = places
        .into_iter()
        .map(|((place, _), (label, edges))| (Check { label, place, finding: Err(Stop::Exhausted) }, edges))
        .unzip();
    subject.findings().checks = checks;
    let ask = |group: &[usize], search: &portfolio::Options| {
        let chosen: FxHashSet<_> = group.iter().flat_map(|&check| &edges[check]).collect();
        let program = passes::with_only(&subject.program, |edge| chosen.contains(&edge));
        let decision = portfolio::decide(&program, search, &subject.recorder, cancel)?;
        let failed = failing_edge(&decision).and_then(|edge| edges.iter().position(|own| own.contains(&edge)));
        Ok((decision, failed))
    };
    let (mut proof, mut first_stop) = (None, None);
    let hard = portfolio::hard_checks(&subject.program, cancel).unwrap_or_default();
    let (easy, rest): (Vec<_>, Vec<_>) =
        (0..edges.len()).partition(|&check| edges[check].iter().all(|edge| !hard.contains(edge)));
    let groups = if easy.is_empty() || rest.is_empty() { vec![(0..edges.len()).collect()] } else { vec![easy, rest] };
    ask_in_groups(groups, options, cancel, ask, |answered, result| {
        let result = result.and_then(|found| Finding::new(subject, found, cancel));
        let mut findings = subject.findings();
        for check in answered {
            if let Some(check) = findings.checks.get_mut(*check) {
                check.finding = result.clone().map(|(finding, _)| finding);
            }
        }
        match result {
            Ok(found @ (Finding::Failure(_), _)) => _ = findings.decisive.get_or_insert(found),
            Ok(found) => proof = Some(found),
            Err(stop) => _ = first_stop.get_or_insert(stop),
        }
    })?;
    let mut findings = subject.findings();
    if findings.decisive.is_none() {
        first_stop.map_or(Ok(()), Err)?;
        findings.decisive = proof;
    }
    Ok(())
}

pub(super) fn failing_edge(decision: &Decision) -> Option<EdgeId> {
    if let Verdict::False(counterexample) = &decision.verdict { Some(counterexample.edge()) } else { None }
}

/// Asks until each question of the groups has been handed to `answer`.
pub(super) fn ask_in_groups(
    groups: Vec<Vec<usize>>,
    options: &Options,
    cancel: &Cancel,
    ask: impl Fn(&[usize], &portfolio::Options) -> Reply,
    mut answer: impl FnMut(&[usize], Result<Decision, Stop>),
) -> Result<(), Stop> {
    let mut groups = groups.into_iter().map(|group| (group, FIRST_GROUP_EFFORT)).collect::<VecDeque<_>>();
    while let Some((mut group, budget)) = groups.pop_front() {
        let is_last = (groups.is_empty() && group.len() <= 1) || budget == u64::MAX;
        let reply = ask(&group, &portfolio::Options { budget: (!is_last).then_some(budget), ..options.search() });
        cancel.check()?;
        match reply {
            Ok((decision, Some(failed))) => {
                answer(&[failed], Ok(decision));
                group.retain(|&question| question != failed);
                groups.extend((!group.is_empty()).then_some((group, budget)));
            }
            Ok((decision, None)) => answer(&group, Ok(decision)),
            Err(Stop::Exhausted | Stop::Incomplete(_) | Stop::Undefined(_)) if group.len() > 1 => {
                let second_half = group.split_off(group.len() / 2);
                groups.extend([group, second_half].map(|half| (half, budget.saturating_add(budget / 2))));
            }
            Err(Stop::Exhausted) if !is_last => groups.push_back((group, budget.saturating_mul(2))),
            Err(stop) => answer(&group, Err(stop)),
        }
    }
    Ok(())
}
