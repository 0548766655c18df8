//! The whole program as one formula, with loops and recursion cut off at a bound.
//!
//! The bound is a budget for each entry into a loop and each descent. An iteration whose test is a constant costs 1.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::executor::{Executor, Point, Policy};
use super::guards::{Flow, GuardId, Guards};
use super::state::State;
use super::{Choice, Encoding};
use crate::kernel::facts::Order;
use crate::kernel::logic::{MILLISECOND, Meter, Solver, Term};
use crate::kernel::program::{Expr, ExprKind, LocId};
use crate::task::Stop;

/// What an iteration or a recursive call costs if the inputs decide whether it happens.
pub(crate) const SYMBOLIC_STEP: u32 = 8;

pub(crate) struct Unrolling {
    bound: u32,
    /// Holds of the runs that come to an error within the bound.
    pub error: Term,
    /// Holds of the runs that go past the bound.
    pub beyond: Term,
    /// The conditions of the runs that were left out, because the solver found that there are none.
    pub refuted: Vec<Term>,
    pub choices: Vec<Choice>,
}

pub(super) struct Limiter<'e> {
    bound: u32,
    /// For each recursive call under way, its guard and the cost of the descent to it.
    descent: Vec<(GuardId, u32)>,
    meter: &'e Meter<'e>,
    solver: Solver<'e>,
    /// The effort that is left for finding out that no run goes on.
    allowance: u64,
    refuted: Vec<Term>,
}

/// The loops of one activation.
#[derive(Default)]
pub(super) struct Loops {
    spent: FxHashMap<LocId, u32>,
    /// The loop whose iteration has begun and has not yet come to a test.
    untested: Option<LocId>,
    /// The loops whose test was a constant in this iteration.
    counted: Vec<LocId>,
}

impl<'a> Encoding<'a> {
    pub fn unroll(&'a self, bound: u32) -> Result<Rc<Unrolling>, Stop> {
        if let Some(last) = self.last_unrolling.take().filter(|last| last.bound == bound) {
            return Ok(last);
        }
        let limiter = Limiter::new(self.meter, bound, u64::from(bound) * 2 * MILLISECOND);
        let unrolling = Rc::new(Executor::new(self, Policy::Unroll(limiter.into())).unroll(bound)?);
        self.last_unrolling.replace(Some(unrolling.clone()));
        Ok(unrolling)
    }
}

impl Executor<'_> {
    pub(super) fn unroll(&mut self, bound: u32) -> Result<Unrolling, Stop> {
        let (encoding, program) = (self.encoding, self.program);
        let exits = self.run(encoding.enter(program.start, None), program.entry(), encoding.initial_state());
        encoding.meter.recorder.visit(&self.visited);
        let (exits, choices) = (exits?, std::mem::take(&mut self.choices));
        let guard = |wanted| Term::any(exits.iter().filter(|(point, ..)| *point == wanted).map(|&(_, guard, _)| guard));
        let refuted = if let Policy::Unroll(limiter) = &mut self.policy {
            std::mem::take(&mut limiter.refuted)
        } else {
            Vec::new()
        };
        Ok(Unrolling { bound, error: guard(Point::Error), beyond: guard(Point::Beyond), refuted, choices })
    }

    /// Whether the flow at a latch goes round again.
    pub(super) fn repeats(&mut self, loops: &mut Loops, head: LocId, guard: GuardId) -> Result<bool, Stop> {
        let Policy::Unroll(limiter) = &mut self.policy else { unreachable!("blocks end at loop heads") };
        let cost = if loops.counted.contains(&head) { 1 } else { SYMBOLIC_STEP };
        let spent = loops.spent.entry(head).or_default();
        *spent += cost;
        let spent = *spent;
        loops.begin_iteration(head);
        if spent > limiter.bound {
            self.end(Point::Beyond, Flow { guard, state: State::default() });
            return Ok(false);
        }
        Ok(cost == 1 || !limiter.rules_out(self.guards.term(guard), spent)?)
    }
}

impl<'e> Limiter<'e> {
    pub fn new(meter: &'e Meter<'e>, bound: u32, allowance: u64) -> Self {
        Self { bound, descent: Vec::new(), meter, solver: Solver::new(meter), allowance, refuted: Vec::new() }
    }

    /// Whether a call with this many activations below it is within the bound. [`Limiter::ascend`] follows either way.
    pub fn descend(&mut self, activation: u32, guard: GuardId, guards: &Guards) -> Result<bool, Stop> {
        if activation == 0 {
            return Ok(true);
        }
        let (earlier_guard, earlier) = self.descent.last().copied().unwrap_or((guard, 0));
        let spent = earlier + if earlier_guard == guard { 1 } else { SYMBOLIC_STEP };
        self.descent.push((guard, spent));
        Ok(spent <= self.bound && (earlier_guard == guard || !self.rules_out(guards.term(guard), spent)?))
    }

    pub fn ascend(&mut self, activation: u32) {
        if activation > 0 {
            self.descent.pop();
        }
    }

    /// Asks the solver, at ever longer intervals.
    fn rules_out(&mut self, guard: Term, spent: u32) -> Result<bool, Stop> {
        let steps = spent / SYMBOLIC_STEP;
        if guard.is_true() || self.allowance == 0 || steps < 2 || steps >> steps.trailing_zeros() > 3 {
            return Ok(false);
        }
        let before = self.meter.spent();
        let is_refuted = self.meter.within(self.allowance, || self.solver.refutes(&[guard]))? == Some(true);
        self.allowance = self.allowance.saturating_sub(if is_refuted { 0 } else { self.meter.spent() - before });
        self.refuted.extend(is_refuted.then_some(guard));
        Ok(is_refuted)
    }
}

impl Loops {
    pub fn enter(&mut self, order: &Order, location: LocId) -> LocId {
        if order.latch(location).is_some() {
            self.spent.remove(&location);
            self.begin_iteration(location);
        }
        location
    }

    /// A loop's test is its first one if that may leave it, or one that may lead straight back to its head.
    pub fn note_test(&mut self, encoding: &Encoding, location: LocId, condition: &Expr, value: Term) {
        if matches!(condition.kind, ExprKind::Const(_)) {
            return;
        }
        let (order, untested) = (&encoding.facts.order, self.untested.take());
        for (_, edge) in encoding.program.outgoing(location).filter(|_| value.value().is_some()) {
            let left = untested.filter(|&head| Some(order.position(edge.to)) > order.latch(head));
            self.counted.extend(left.or((order.position(edge.to) <= order.position(location)).then_some(edge.to)));
        }
    }

    fn begin_iteration(&mut self, head: LocId) {
        self.untested = Some(head);
        self.counted.retain(|&other| other != head);
    }
}
