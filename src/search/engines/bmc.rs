//! Bounded model checking (Biere, Cimatti, Clarke and Zhu, 1999) with ever larger bounds.

use std::cell::RefCell;

use super::{Evidence, Partial};
use crate::coverage::Recorder;
use crate::kernel::check::{Certificate, CheckedProof};
use crate::kernel::encode::{Encoding, Runs};
use crate::kernel::logic::{Meter, Solver, Term};
use crate::search::path::replay;
use crate::task::Stop;
use crate::tuning::{MILLISECOND, SYMBOLIC_STEP};

/// Finds the loops and recursions that no run goes on with.
struct Pruner<'m> {
    meter: &'m Meter<'m>,
    solver: Solver<'m>,
    /// The effort that is left for queries that bring nothing.
    allowance: u64,
    asked: u64,
    pruned: Vec<u64>,
}

pub(crate) fn search(encoding: &Encoding, recorder: &Recorder, partial: Option<&Partial>) -> Result<Evidence, Stop> {
    let (meter, mut bound) = (encoding.meter, SYMBOLIC_STEP);
    loop {
        let (before, allowance) = (meter.spent(), u64::from(bound) * 2 * MILLISECOND);
        let pruner =
            RefCell::new(Pruner { meter, solver: Solver::new(meter), allowance, asked: 0, pruned: Vec::new() });
        let prune = |guard, steps| pruner.borrow_mut().prunes(guard, steps);
        let unrolling = encoding.unroll(bound, &prune, &mut None, |edges| recorder.visit(edges))?;
        let certificate = Certificate::Bound { bound, pruned: pruner.into_inner().pruned };
        let budget = 100 * MILLISECOND + meter.spent() / 2;
        let is_last = meter.within(budget, || meter.refutes(unrolling.beyond))? == Some(true);
        // At the last bound, the check would ask the hardest query again. So it is left to the check, and a model that
        // rejects the certificate is one of this unrolling too.
        let model = if is_last && encoding.runs == Runs::All {
            match CheckedProof::new(encoding.program, certificate.clone(), meter) {
                Ok(proof) => return Ok(Evidence::Proof(proof)),
                Err(rejection) => Some(rejection.model.ok_or(rejection.reason)?),
            }
        } else {
            meter.model_of(unrolling.error)?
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
