//! The whole program as one formula, with loops and recursion cut off at a bound.
//!
//! The bound is a budget for each entry into a loop and each descent. An iteration whose test is a constant costs 1.

use rustc_hash::FxHashMap;

use super::executor::{Executor, Policy};
use super::guards::{Flow, GuardId, Guards};
use super::{Choice, Encoding, Point, State, Walk};
use crate::kernel::facts::Order;
use crate::kernel::logic::Term;
use crate::kernel::program::{EdgeId, Expr, ExprKind, LocId};
use crate::task::Stop;
use crate::tuning::SYMBOLIC_STEP;

/// Gets the guard of the runs that are about to begin an iteration or a recursive call that inputs decide, and how many
/// of those they have then made. It says whether to leave them out, which is right only if the guard has no model.
pub(crate) type Pruning<'a> = &'a dyn Fn(Term, u32) -> Result<bool, Stop>;

pub(crate) struct Unrolling {
    /// Holds of the runs that come to an error within the bound.
    pub error: Term,
    /// Holds of the runs that go past the bound.
    pub beyond: Term,
    pub choices: Vec<Choice>,
}

pub(super) struct Limiter<'e> {
    bound: u32,
    /// For each recursive call under way, its guard and the cost of the descent to it.
    descent: Vec<(GuardId, u32)>,
    prune: Pruning<'e>,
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

impl Encoding<'_> {
    /// With a walk, this is its next path alone, and the walk is `None` after the last. `visit` gets the edges that were
    /// encoded, even if the search is stopped.
    pub fn unroll<'w>(
        &'w self,
        bound: u32,
        prune: Pruning<'w>,
        walk: &mut Option<Walk<'w>>,
        visit: impl FnOnce(&[EdgeId]),
    ) -> Result<Unrolling, Stop> {
        let mut executor = Executor::new(self, Policy::Unroll(Limiter { bound, descent: Vec::new(), prune }));
        executor.walk = walk.take();
        let exits = executor.run(self.enter(self.program.start, None), self.program.entry(), self.initial_state());
        visit(&executor.visited);
        *walk = executor.walk.and_then(Walk::turn_back);
        let exits = exits?;
        let guard = |wanted| Term::any(exits.iter().filter(|(point, ..)| *point == wanted).map(|&(_, guard, _)| guard));
        Ok(Unrolling { error: guard(Point::Error), beyond: guard(Point::Beyond), choices: executor.choices })
    }
}

impl Executor<'_> {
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
        // A long loop whose tests are constants may yet lie in code that no run comes to.
        let is_asked = cost > 1 || spent == 2 * SYMBOLIC_STEP;
        Ok(!is_asked || !(limiter.prune)(self.guards.term(guard), spent / SYMBOLIC_STEP)?)
    }
}

impl Limiter<'_> {
    /// Whether a call with this many activations below it is within the bound. [`Limiter::ascend`] follows either way.
    pub fn descend(&mut self, activation: u32, guard: GuardId, guards: &Guards) -> Result<bool, Stop> {
        if activation == 0 {
            return Ok(true);
        }
        let (earlier_guard, earlier) = self.descent.last().copied().unwrap_or((guard, 0));
        let spent = earlier + if earlier_guard == guard { 1 } else { SYMBOLIC_STEP };
        self.descent.push((guard, spent));
        Ok(spent <= self.bound && (earlier_guard == guard || !(self.prune)(guards.term(guard), spent / SYMBOLIC_STEP)?))
    }

    pub fn ascend(&mut self, activation: u32) {
        if activation > 0 {
            self.descent.pop();
        }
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

    /// Notes the loops whose test is a constant in this iteration. A test is a loop's own if it is the first in the
    /// iteration and may leave the loop, or if it may lead straight back to the head.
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
