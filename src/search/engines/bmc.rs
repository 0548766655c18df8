//! Bounded model checking (Biere, Cimatti, Clarke and Zhu, 1999) with ever larger bounds.

use std::cell::RefCell;

use super::{Evidence, Partial};
use crate::coverage::Recorder;
use crate::kernel::check::{Certificate, CheckedProof};
use crate::kernel::encode::{Encoding, Runs, Unrolling};
use crate::kernel::logic::{Meter, Solver, Term};
use crate::search::path::replay;
use crate::task::Stop;
use crate::tuning::{DEEP_BOUND, DEEP_ITERATIONS, LOOK_AHEAD_EFFORT, MILLISECOND, SHALLOW_EFFORT, SYMBOLIC_STEP};

/// Finds the loops and recursions that no run goes on with.
struct Pruner<'m> {
    meter: &'m Meter<'m>,
    solver: Solver<'m>,
    /// The effort that is left for queries that bring nothing.
    allowance: u64,
    asked: u64,
    pruned: Vec<u64>,
}

struct Round {
    unrolling: Unrolling,
    certificate: Certificate,
    /// Whether no run goes past the bound, so that this round decides.
    is_last: bool,
}

/// `is_decisive` is told once a round is sure to give a verdict, if it ends.
pub(crate) fn search(
    encoding: &Encoding,
    recorder: &Recorder,
    partial: Option<&Partial>,
    is_decisive: &dyn Fn(),
) -> Result<Evidence, Stop> {
    let (meter, mut bound) = (encoding.meter, SYMBOLIC_STEP);
    // The effort at which to look ahead, and how much that may take.
    let mut next_look = Some((meter.spent() + SHALLOW_EFFORT, LOOK_AHEAD_EFFORT));
    loop {
        let before = meter.spent();
        let mut round = Round::new(encoding, recorder, bound, u32::MAX)?;
        // When shallow rounds are costly, they are worth skipping if every loop soon ends.
        let mut model = None;
        if let Some((due, budget)) = next_look.filter(|_| !round.is_last) {
            model = meter.within(due.saturating_sub(meter.spent()), || meter.model_of(round.unrolling.error))?;
            if model.is_none() {
                let (end, deep) =
                    (meter.spent() + budget, || Round::new(encoding, recorder, bound.max(DEEP_BOUND), DEEP_ITERATIONS));
                round = meter.within(budget, deep)?.filter(|deep| deep.is_last).unwrap_or(round);
                next_look = (meter.spent() >= end && budget == LOOK_AHEAD_EFFORT).then_some((end + budget, 4 * budget));
            }
        }
        let Round { unrolling, certificate, is_last } = round;
        is_last.then(is_decisive);
        // At the last bound, the check would ask the hardest query again. So it is left to the check, and a model that
        // rejects the certificate is one of this unrolling too.
        let model = match model {
            Some(known) => known,
            None if is_last && encoding.runs == Runs::All => {
                match CheckedProof::new(encoding.program, certificate.clone(), meter) {
                    Ok(proof) => return Ok(Evidence::Proof(proof)),
                    Err(rejection) => Some(rejection.model.ok_or(rejection.reason)?),
                }
            }
            None => meter.model_of(unrolling.error)?,
        };
        if let Some(model) = model {
            return replay(encoding, &model, &unrolling.choices, u64::MAX).map(Evidence::Counterexample);
        } else if is_last {
            return Ok(Evidence::Certificate(certificate));
        }
        partial
            .filter(|_| encoding.runs == Runs::All)
            .inspect(|partial| partial.note_safe_up_to(bound / SYMBOLIC_STEP));
        tracing::debug!(bound, effort = meter.spent() - before, "no error within the bound");
        // Once rounds are costly, a step too far costs more than one more round.
        let growth = if meter.spent() - before < 50 * MILLISECOND { bound } else { bound / 2 };
        bound = bound.checked_add(growth.next_multiple_of(SYMBOLIC_STEP)).ok_or(Stop::Exhausted)?;
    }
}

impl Round {
    /// Gives up if the inputs may take a loop through more than `most_steps` iterations.
    fn new(encoding: &Encoding, recorder: &Recorder, bound: u32, most_steps: u32) -> Result<Self, Stop> {
        let (meter, allowance) = (encoding.meter, u64::from(bound) * 2 * MILLISECOND);
        let pruner =
            RefCell::new(Pruner { meter, solver: Solver::new(meter), allowance, asked: 0, pruned: Vec::new() });
        let prune = |guard, steps| {
            if steps > most_steps { Err(Stop::Exhausted) } else { pruner.borrow_mut().prunes(guard, steps) }
        };
        let unrolling = encoding.unroll(bound, &prune, &mut None, |edges| recorder.visit(edges))?;
        let budget = 100 * MILLISECOND + meter.spent() / 2;
        let is_last = meter.within(budget, || meter.refutes(unrolling.beyond))? == Some(true);
        tracing::debug!(bound, is_last, effort = meter.spent(), "unrolled");
        Ok(Self { unrolling, certificate: Certificate::Bound { bound, pruned: pruner.into_inner().pruned }, is_last })
    }
}

impl Pruner<'_> {
    /// Asks the solver, at ever longer intervals.
    fn prunes(&mut self, guard: Term, steps: u32) -> Result<bool, Stop> {
        self.asked += 1;
        if guard.is_true() || self.allowance == 0 || steps < 2 || steps >> steps.trailing_zeros() > 3 {
            return Ok(false);
        }
        let before = self.meter.spent();
        let is_refuted = self.meter.within(self.allowance, || self.solver.refutes(&[guard]))? == Some(true);
        if is_refuted {
            self.pruned.push(self.asked - 1);
        } else {
            self.allowance = self.allowance.saturating_sub(self.meter.spent() - before);
        }
        Ok(is_refuted)
    }
}
