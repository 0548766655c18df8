//! Termination, by ranks that are learnt from runs (Urban, Gurfinkel and Kahsai, 2016) and by runs whose state recurs.
//!
//! A rank is fitted to the iterations seen so far, and the portfolio is asked whether it always falls. A run on which it
//! does not is one more example, and is also followed further, in case it never ends. The budgets grow round by round.

mod cycles;
mod lasso;
mod runs;
mod synthesis;

use std::collections::VecDeque;

use itertools::Itertools;

use runs::{Script, Trials};

use crate::coverage::Recorder;
use crate::kernel::check::{Certificate, CheckedProof, Counterexample, Verdict};
use crate::kernel::logic::Meter;
use crate::kernel::passes::reachable_violations;
use crate::kernel::passes::termination::{Rank, with_ranks, without_checks};
use crate::kernel::program::{EdgeId, Program};
use crate::search::engines::{Found, Fuzzer};
use crate::search::portfolio::{self, Algorithm, Decision, Options};
use crate::task::{Cancel, Label, Stop};
use crate::tuning::{FIRST_TERMINATION_EFFORT, RANKS_PER_ROUND, STEPS_PER_EFFORT};

/// Cycles whose ranks are proved together, and whether the latest try ran out of effort.
type Group = (Vec<usize>, bool);

struct Search<'a> {
    program: &'a Program,
    options: &'a Options,
    recorder: &'a Recorder,
    cancel: &'a Cancel,
    trials: Trials<'a>,
    open: Vec<Group>,
    proved: Vec<(Vec<Rank>, Certificate)>,
    /// The best reason so far for having no verdict.
    obstacle: Option<Stop>,
}

/// As [`portfolio::decide`], for a program that may have checks for termination too.
pub(crate) fn decide(
    program: &Program,
    options: &Options,
    recorder: &Recorder,
    cancel: &Cancel,
) -> Result<Decision, Stop> {
    if program.termination_checks().next().is_none() {
        return portfolio::decide(program, options, recorder, cancel);
    }
    let has_other_checks = reachable_violations(program).iter().any(|&(_, label)| label != Label::Termination);
    let (plain, cycles) = (without_checks(program), cycles::of(program));
    let mut safety = None;
    if has_other_checks || cycles.is_empty() {
        let decision = portfolio::decide(&plain, options, recorder, cancel)?;
        match decision.verdict {
            Verdict::True(proof) => safety = Some(Box::new(proof.certificate().clone())),
            Verdict::False(run) => {
                return failure(
                    program,
                    Script::of(&plain, &run, &[], cancel).run(program, cancel)?,
                    decision.engine,
                    cancel,
                );
            }
        }
    }
    let open = Vec::from_iter((!cycles.is_empty()).then(|| ((0..cycles.len()).collect(), false)));
    let trials = Trials::new(program, cycles, cancel);
    let mut search = Search { program, options, recorder, cancel, trials, open, proved: Vec::new(), obstacle: None };
    let (mut fuzzer, mut effort) = (Fuzzer::new(program, false), FIRST_TERMINATION_EFFORT);
    let mut fuzzes = true;
    while !search.open.is_empty() {
        if options.budget.is_some_and(|budget| effort > budget.max(FIRST_TERMINATION_EFFORT)) {
            return Err(Stop::Exhausted);
        }
        match if fuzzes {
            fuzzer.advance(effort * STEPS_PER_EFFORT / 4, recorder, cancel)
        } else {
            Err(Stop::Exhausted)
        } {
            Ok(Found::Failure(run)) => return failure(program, run, "fuzz", cancel),
            Ok(Found::OnlyRun) if effort > FIRST_TERMINATION_EFFORT => {
                return proof(program, Certificate::Runs { bits: 0 }, "fuzz", cancel);
            }
            Err(Stop::Exhausted) => {}
            // A rank says more than a run does, so it gets a first try.
            Ok(Found::OnlyRun) => fuzzer = Fuzzer::new(program, false),
            Err(_) => fuzzes = false,
        }
        if let Some(decision) = search.round(&plain, effort)? {
            return Ok(decision);
        }
        effort = effort.saturating_mul(3);
    }
    proof(program, Certificate::Ranked { groups: search.proved, safety }, "ranking", cancel)
}

fn failure(program: &Program, run: Counterexample, engine: &'static str, cancel: &Cancel) -> Result<Decision, Stop> {
    Ok(Decision::new(Verdict::False(run.check(program, cancel)?), engine))
}

fn proof(program: &Program, certificate: Certificate, engine: &'static str, cancel: &Cancel) -> Result<Decision, Stop> {
    Ok(Decision::new(Verdict::True(CheckedProof::new(program, certificate, &Meter::new(cancel))?), engine))
}

impl Search<'_> {
    /// Tries each method with this much effort. Gives an error once none of them can help.
    fn round(&mut self, plain: &Program, effort: u64) -> Result<Option<Decision>, Stop> {
        self.obstacle = None;
        if let Some(run) = self.trials.run_at_random(effort).or(self.rank_open_cycles(effort)?) {
            return failure(self.program, run, "ranking", self.cancel).map(Some);
        } else if self.open.is_empty() {
            return Ok(None);
        }
        let mut may_go_on = self.obstacle.is_none() && self.open.iter().any(|&(_, is_cut_short)| is_cut_short);
        match self.ask(plain, Algorithm::Bmc, effort)? {
            Ok(Verdict::True(bound)) => {
                return proof(self.program, bound.certificate().clone(), "bmc", self.cancel).map(Some);
            }
            Err(Stop::Exhausted) => may_go_on |= self.obstacle.is_none(),
            _ => {}
        }
        let open = self.open.iter().flat_map(|(group, _)| group).map(|&cycle| &self.trials.cycles[cycle]).collect_vec();
        let (variant, saves) = lasso::with_repeats(self.program, &open);
        match self.ask(&variant, Algorithm::Auto, effort)? {
            Ok(Verdict::False(run))
                if let Some(run) = self.trials.follow(Script::of(&variant, &run, &saves, self.cancel), effort) =>
            {
                return failure(self.program, run, "lasso", self.cancel).map(Some);
            }
            Err(Stop::Exhausted) => may_go_on = true,
            _ => {}
        }
        if may_go_on { Ok(None) } else { Err(self.obstacle.take().unwrap_or_else(|| self.no_rank())) }
    }

    /// Gives a run that never ends, if it comes across one.
    fn rank_open_cycles(&mut self, effort: u64) -> Result<Option<Counterexample>, Stop> {
        let mut pending: VecDeque<_> =
            std::mem::take(&mut self.open).into_iter().map(|(group, was_hard)| (group, was_hard, 0)).collect();
        while let Some((mut group, was_hard, tries)) = pending.pop_front() {
            let mut ranks = Vec::new();
            // Every other try at a hard group takes the second best ranks.
            let skipped = usize::from(was_hard && effort.ilog(3) % 2 == 1);
            group.retain(|&cycle| match synthesis::ranks(&self.trials.cycles[cycle], skipped) {
                Some(own) => {
                    ranks.extend(own);
                    true
                }
                None => {
                    self.open.push((vec![cycle], false));
                    false
                }
            });
            if group.is_empty() {
                continue;
            }
            let (variant, _) = with_ranks(self.program, &ranks)
                .ok_or(Stop::Incomplete("the functions of a recursion end or go on together".into()))?;
            let checks = ranks.iter().map(|rank| EdgeId::from_raw(rank.check)).collect_vec();
            tracing::debug!(?ranks, effort);
            match self.ask(&variant, self.options.algorithm, effort)? {
                Ok(Verdict::True(proof)) => self.proved.push((ranks, proof.certificate().clone())),
                Ok(Verdict::False(run)) => {
                    let known = self.trials.examples();
                    if let Some(endless) = self.trials.follow(Script::of(&variant, &run, &checks, self.cancel), effort)
                    {
                        return Ok(Some(endless));
                    }
                    match self.trials.examples() > known {
                        true if tries < RANKS_PER_ROUND * group.len() => pending.push_front((group, false, tries + 1)),
                        has_learnt => self.split(group, has_learnt, &mut pending),
                    }
                }
                Err(stop) => {
                    let is_cut_short = stop == Stop::Exhausted;
                    if let Stop::Unsupported(_) = stop {
                        self.obstacle = Some(stop);
                    }
                    self.split(group, is_cut_short, &mut pending);
                }
            }
        }
        Ok(None)
    }

    fn split(&mut self, mut group: Vec<usize>, is_cut_short: bool, pending: &mut VecDeque<(Vec<usize>, bool, usize)>) {
        if group.len() == 1 || self.obstacle.is_some() {
            return self.open.push((group, is_cut_short));
        }
        let second_half = group.split_off(group.len() / 2);
        pending.extend([group, second_half].map(|half| (half, false, 0)));
    }

    /// The outer error is a request to stop.
    fn ask(&self, variant: &Program, algorithm: Algorithm, effort: u64) -> Result<Result<Verdict, Stop>, Stop> {
        let options = Options { algorithm, threads: self.options.threads, budget: Some(effort), ..Options::default() };
        let decision = portfolio::decide(variant, &options, self.recorder, self.cancel);
        self.cancel.check().map(|()| decision.map(|decision| decision.verdict))
    }

    fn no_rank(&self) -> Stop {
        let cycle = &self.trials.cycles[self.open[0].0[0]];
        let advice = if self.trials.has_overflowed { ", which a signed overflow may keep going" } else { "" };
        Stop::Incomplete(format!("no ranking function was found for {}{advice}", self.program.place(cycle.checks[0])))
    }
}
