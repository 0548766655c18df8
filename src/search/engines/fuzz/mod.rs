//! Cheap tries: the interpreter on inputs that evolve under coverage feedback, as in AFL, with the operands of
//! comparisons fed back into the inputs (Aschermann et al., "Redqueen", 2019).
//!
//! Runs are sorted into tiers by the steps that they may take, and the tiers share the effort. So a loop of a million
//! iterations is seen to its end, and an endless one does not starve the short runs.

mod case;
mod corpus;
mod feedback;
mod schedule;
mod seeds;
mod values;

use fastrand::Rng;
use itertools::iproduct;

use case::{Case, Player};
use corpus::Corpus;
use feedback::Feedback;
use values::Constants;

use crate::coverage::Recorder;
use crate::kernel::check::Counterexample;
use crate::kernel::encode::Encoding;
use crate::kernel::exec::{Ending, Interpreter, Outcome};
use crate::kernel::program::Program;
use crate::search::path::Overflow;
use crate::task::{Cancel, Stop};
use crate::tuning::{
    EXPLORING_PATIENCE, FIRST_LONG_TIER, FIRST_TIER_STEPS, FRUITLESS_WEIGHT, MOST_TIERS, RUN_OVERHEAD, SHRINKING_STEPS,
    TIER_GROWTH,
};

pub(crate) enum Found {
    Failure(Counterexample),
    /// The program reads no input, and its only run ends safely.
    OnlyRun,
}

/// A search that can be taken up again. What it does depends on nothing but the program.
pub(crate) struct Fuzzer<'p> {
    interpreter: Interpreter<'p>,
    player: Player<'p>,
    feedback: Feedback,
    corpus: Corpus,
    /// Empty until a run has asked for an input.
    tiers: Vec<Tier>,
    paused: Option<Attempt>,
    /// Cases from the solver that have not run yet, each with a tier.
    seeds: Vec<(Case, usize)>,
    rng: Rng,
    shuns_overflow: bool,
}

#[derive(Default)]
struct Tier {
    max_steps: u64,
    runs: u64,
    spent: u64,
    has_finished_a_run: bool,
    /// What it had spent when it last came to an edge that no run had.
    spent_at_discovery: u64,
    /// The latest case that the tier below had to cut off.
    promoted: Option<Case>,
}

/// A run under way.
#[derive(Clone, Copy, Default)]
struct Attempt {
    tier: usize,
    /// The corpus entry that it stems from.
    parent: Option<usize>,
    steps: u64,
}

impl Tier {
    fn is_exploring(&self) -> bool {
        self.spent < EXPLORING_PATIENCE * self.spent_at_discovery
    }
}

impl<'p> Fuzzer<'p> {
    pub fn new(program: &'p Program, shuns_overflow: bool) -> Self {
        Self {
            interpreter: Interpreter::new(program),
            player: Player::new(program, Constants::of(program)),
            feedback: Feedback::new(program),
            corpus: Corpus::default(),
            tiers: Vec::new(),
            paused: None,
            seeds: Vec::new(),
            rng: Rng::with_seed(0),
            shuns_overflow,
        }
    }

    /// Goes on for about this many interpreter steps. After [`Stop::Exhausted`] more may help; after any other error,
    /// or a result, it must not be called again.
    pub fn advance(&mut self, mut budget: u64, recorder: &Recorder, cancel: &Cancel) -> Result<Found, Stop> {
        let program = self.interpreter.program();
        let overhead = RUN_OVERHEAD + (program.variables.len() + program.sites.len()) as u64 / 8;
        while budget > 0 {
            self.feedback.pause_after(budget);
            let (attempt, outcome) = self.run_or_resume(cancel);
            budget = budget.saturating_sub(outcome.steps - attempt.steps + overhead);
            let discovered = self.feedback.take_first_visits();
            recorder.visit(&discovered);
            if let Some(tier) = self.tiers.get_mut(attempt.tier).filter(|_| !discovered.is_empty()) {
                tier.spent_at_discovery = tier.spent;
            }
            tracing::trace!(tier = attempt.tier, ?outcome);
            match outcome.ending {
                Ending::Abandoned if !self.player.has_refused() => {
                    self.paused = Some(Attempt { steps: outcome.steps, ..attempt });
                }
                Ending::Violation { .. } if self.is_shunned(outcome.steps, cancel) => {
                    self.learn(attempt, 2 * outcome.steps + overhead, false);
                }
                Ending::Violation { .. } => return Ok(Found::Failure(self.shrink(outcome, cancel))),
                Ending::Cancelled(stop) => return Err(stop),
                Ending::Abandoned if self.tiers.is_empty() => {
                    self.tiers.push(Tier { max_steps: outcome.steps + FIRST_TIER_STEPS, ..Tier::default() });
                }
                ending if self.tiers.is_empty() && ending.is_safe() => return Ok(Found::OnlyRun),
                ending if self.tiers.is_empty() => return Err(ending.into_stop(program)),
                ending => self.learn(attempt, outcome.steps + overhead, ending == Ending::OutOfSteps),
            }
        }
        Err(Stop::Exhausted)
    }

    /// Has the solver find cases to run next. What stops it is left for the other searches to report.
    pub fn seed(&mut self, encoding: &Encoding) {
        // A short run makes a seed cheap to mutate, and a long one shows where it leads.
        self.seeds = iproduct!(seeds::solve(encoding).unwrap_or_default(), [FIRST_LONG_TIER - 1, 0]).collect();
    }

    /// Whether no run has asked for an input yet, so that going on may end in [`Found::OnlyRun`].
    pub fn is_on_only_run(&self) -> bool {
        self.tiers.is_empty()
    }

    /// Whether its runs still come to new edges.
    pub fn is_exploring(&self) -> bool {
        self.tiers.iter().any(Tier::is_exploring)
    }

    fn run_or_resume(&mut self, cancel: &Cancel) -> (Attempt, Outcome) {
        let paused = self.paused.take();
        let attempt = paused.unwrap_or_else(|| self.prepare());
        let max_steps = self.tiers.get(attempt.tier).map_or(u64::MAX, |tier| tier.max_steps);
        let run = if paused.is_some() { Interpreter::resume } else { Interpreter::run };
        (attempt, run(&mut self.interpreter, &mut self.player, &mut self.feedback, max_steps, cancel))
    }

    /// Chooses the next case. The very first run gets no input at all.
    fn prepare(&mut self) -> Attempt {
        // While short runs find new edges, a tier that has long found none waits.
        let is_exploring = self.is_exploring();
        let runs_end = self.tiers.iter().any(|tier| tier.has_finished_a_run);
        let due = |tier: &Tier| {
            let is_too_short = runs_end && !tier.has_finished_a_run;
            let is_fruitful = if is_exploring { tier.is_exploring() && !is_too_short } else { tier.has_finished_a_run };
            tier.max_steps + tier.spent * if is_fruitful { 1 } else { FRUITLESS_WEIGHT }
        };
        self.feedback.begin_run(!self.tiers.is_empty());
        let Some(tier) = (0..self.tiers.len()).min_by_key(|&tier| due(&self.tiers[tier])) else {
            return Attempt::default();
        };
        if let Some((seed, tier)) = self.seeds.pop() {
            self.player.load(&seed);
            self.open_tier(tier);
            return Attempt { tier, ..Attempt::default() };
        }
        let runs = self.tiers[tier].runs;
        // Where runs are long, a random case must not wait for all the plain ones.
        let is_early = tier >= FIRST_LONG_TIER && runs < 2 * Case::PLAIN_CASES;
        let runs = if is_early { runs / 2 + runs % 2 * Case::PLAIN_CASES } else { runs };
        let is_fresh = is_early || runs < Case::PLAIN_CASES || self.rng.u8(..8) == 0;
        let parent = if is_fresh { None } else { self.corpus.take_least_tried(tier) };
        let case = match parent {
            Some(parent) => self.corpus.mutate(parent, self.player.constants(), &mut self.rng),
            None if is_early || runs < Case::PLAIN_CASES || self.rng.bool() => Case::fresh(runs, &mut self.rng),
            None => self.tiers[tier].promoted.take().unwrap_or_else(|| Case::fresh(runs, &mut self.rng)),
        };
        self.player.load(&case);
        self.tiers[tier].runs += 1;
        Attempt { tier, parent, steps: 0 }
    }

    fn learn(&mut self, Attempt { tier, parent, .. }: Attempt, cost: u64, was_cut_off: bool) {
        self.tiers[tier].spent += cost;
        self.tiers[tier].has_finished_a_run |= !was_cut_off;
        if let Some(parent) = parent {
            self.corpus.put_back(parent, cost);
        }
        if let Some(novelty) = self.feedback.novelty() {
            let home = self.tiers[..tier].iter().position(|lower| cost < lower.max_steps).unwrap_or(tier);
            self.corpus.add(self.player.played(), novelty, home);
        }
        if was_cut_off && tier + 1 < MOST_TIERS {
            self.open_tier(tier + 1);
            self.tiers[tier + 1].promoted = Some(self.player.played());
        }
    }

    fn open_tier(&mut self, tier: usize) {
        for below in self.tiers.len() - 1..tier {
            self.tiers.push(Tier { max_steps: self.tiers[below].max_steps * TIER_GROWTH, ..Tier::default() });
        }
    }

    /// Whether the latest run, which took so many steps, is to be passed over because it has a signed overflow.
    fn is_shunned(&mut self, steps: u64, cancel: &Cancel) -> bool {
        let mut overflow = Overflow::default();
        if self.shuns_overflow && !self.is_on_only_run() {
            self.player.load(&self.player.played());
            self.interpreter.run(&mut self.player, &mut overflow, steps, cancel);
        }
        overflow.has_happened
    }

    /// People read the inputs, so each becomes 0 or 1 if the same check then still fails.
    fn shrink(&mut self, failure: Outcome, cancel: &Cancel) -> Counterexample {
        let (mut case, mut inputs) = (self.player.played(), self.player.take_answers());
        let (mut position, mut spent) = (0, 0);
        while position < case.len() && spent + failure.steps < SHRINKING_STEPS {
            for simpler in case.simpler_at(position) {
                self.player.load(&simpler);
                let outcome = self.interpreter.run(&mut self.player, &mut (), failure.steps, cancel);
                spent += outcome.steps + RUN_OVERHEAD;
                if outcome.ending == failure.ending {
                    (case, inputs) = (self.player.played(), self.player.take_answers());
                    break;
                }
            }
            position += 1;
        }
        Counterexample { inputs }
    }
}
