//! `--keep-going`: answers many questions about one program, so that a hard one does not hide the others.
//!
//! The checks that look easy are asked together, and so are the rest. A counterexample answers one of a group and a proof
//! answers all. A group that uses up its budget of effort is halved, and the budgets grow. A pending answer is [`Stop::Exhausted`].

use std::collections::{BTreeMap, VecDeque};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Check, Finding, Options, Place, Subject};
use crate::kernel::check::Verdict;
use crate::kernel::passes::{self, termination::without_checks};
use crate::kernel::program::{EdgeId, Op, SiteId, Storage};
use crate::search::portfolio::{self, Decision};
use crate::search::termination;
use crate::task::{Cancel, Label, Stop};
use crate::tuning::FIRST_GROUP_EFFORT;

/// A decision on a group, and for a counterexample the question that it answers.
type Reply = Result<(Decision, Option<usize>), Stop>;

/// The violations that make a check, and for a leak the site whose blocks count.
struct Question {
    edges: Vec<EdgeId>,
    site: Option<SiteId>,
}

/// Gives each check its own verdict. A run ends at the first check that it fails.
pub(super) fn decide_each_check(subject: &Subject, options: &Options, cancel: &Cancel) -> Result<(), Stop> {
    let (checks, questions): (Vec<_>, Vec<_>) = questions(subject).into_iter().unzip();
    subject.findings().checks = checks;
    let variant = |group: &[usize]| {
        let chosen: FxHashSet<_> = group.iter().flat_map(|&check| &questions[check].edges).collect();
        let program = passes::with_only(&subject.program, |edge| chosen.contains(&edge));
        match group.first().and_then(|&check| questions[check].site) {
            Some(site) => passes::with_leaks_of(program, site),
            None => program,
        }
    };
    let ask = |group: &[usize], search: &portfolio::Options| {
        let decision = termination::decide(&variant(group), search, &subject.recorder, cancel)?;
        let fails = |edge| group.iter().copied().find(|&check| questions[check].edges.contains(&edge));
        let failed = failing_edge(&decision).and_then(fails);
        Ok((decision, failed))
    };
    let (mut proof, mut first_stop) = (None, None);
    let mut hard = portfolio::hard_checks(&without_checks(&subject.program), cancel).unwrap_or_default();
    hard.extend(subject.program.termination_checks());
    let (leaks, others): (Vec<_>, Vec<_>) = (0..questions.len()).partition(|&check| questions[check].site.is_some());
    let (easy, rest): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|&check| questions[check].edges.iter().all(|edge| !hard.contains(edge)));
    let mut groups = [easy, rest].into_iter().chain(leaks.iter().map(|&leak| vec![leak])).collect_vec();
    groups.retain(|group| !group.is_empty());
    // With no check at all, a proof must still show that no run comes to what is not modelled.
    groups.resize(groups.len().max(1), Vec::new());
    ask_in_groups(groups, options, cancel, ask, |answered, result| {
        let result = result.and_then(|found| {
            // A run goes on past a leak or a recurrence that is not asked about, where the whole program would end.
            let may_go_on = !leaks.is_empty() || subject.program.termination_checks().next().is_some();
            let has_own_program = may_go_on && failing_edge(&found).is_some();
            let program = if has_own_program { variant(answered).into() } else { subject.program.clone() };
            Finding::new(subject, &program, found, cancel)
        });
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

/// One check for each label at each place. The place of a leak is where its block is allocated.
fn questions(subject: &Subject) -> Vec<(Check, Question)> {
    let program = &subject.program;
    let allocations = program.edges.iter_enumerated().filter_map(|(id, edge)| match edge.op {
        Op::Allocate { site, .. } if program.sites[site].storage == Storage::Heap => Some((id, Some(site))),
        _ => None,
    });
    let (allocations, mut all) = (allocations.collect_vec(), BTreeMap::<_, (_, Vec<EdgeId>)>::new());
    for (edge, label) in passes::reachable_violations(program) {
        let own = [(*subject.calls.get(&edge).unwrap_or(&edge), None)];
        let is_leak = matches!(label, Label::ValidMemtrack | Label::ValidMemcleanup);
        for &(at, site) in if is_leak { &allocations[..] } else { &own } {
            let key = (Place::of_edge(program, at), label.to_string(), site);
            all.entry(key).or_insert((label, Vec::new())).1.push(edge);
        }
    }
    let question = |((place, _, site), (label, edges))| {
        (Check { label, place, finding: Err(Stop::Exhausted) }, Question { edges, site })
    };
    all.into_iter().map(question).collect()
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
