//! Symbolic execution one path at a time (King, 1976). Nothing is merged, so most pointers stay constants.
//!
//! Each path is executed from the start. The walk keeps only the forks of the latest one.

use std::rc::Rc;

use smallvec::SmallVec;

use super::executor::{Executor, Policy};
use super::guards::{Flow, Guards};
use super::unrolling::Limiter;
use super::{Encoding, Unrolling};
use crate::kernel::logic::{Model, Term};
use crate::kernel::program::EdgeId;
use crate::task::Stop;

/// For each loop and each descent on a path, as in an unrolling.
const BOUND: u32 = 2048;
/// With more open forks than this on one path, there are too many paths.
const MOST_OPEN_FORKS: usize = 40;

/// Gives `None` only if the formula has no model, and otherwise values that may be one.
pub(crate) type Judge<'a> = &'a dyn Fn(Term) -> Result<Option<Model>, Stop>;

/// Every path that the judge does not rule out, depth first.
pub(crate) struct Walk<'a> {
    judge: Judge<'a>,
    forks: Vec<Fork>,
    passed: usize,
    /// It is likely to satisfy the guard of the path so far.
    model: Rc<Model>,
}

struct Fork {
    way: usize,
    /// Whether the judge let both ways pass.
    divides: bool,
    /// For the second way, while that has not been taken.
    waiting: Option<Rc<Model>>,
}

impl<'a> Walk<'a> {
    pub fn new(judge: Judge<'a>) -> Self {
        Self { judge, forks: Vec::new(), passed: 0, model: Rc::default() }
    }

    /// Gives the next path, and the rest of the walk unless it was the last.
    pub fn advance(self, encoding: &'a Encoding<'a>) -> Result<(Unrolling, Option<Self>), Stop> {
        let mut executor = Executor::new(encoding, Policy::Unroll(Limiter::new(encoding.meter, BOUND, 0).into()));
        executor.walk = Some(self);
        let path = executor.unroll(BOUND)?;
        Ok((path, executor.walk.and_then(Self::turn_back)))
    }

    /// The share of the paths that is done, if each fork halves them.
    pub fn share_done(&self) -> f64 {
        let dividing = self.forks.iter().filter(|fork| fork.divides);
        dividing.rev().fold(0.0, |below, fork| (fork.way as f64 + below) / 2.0)
    }

    fn turn_back(mut self) -> Option<Self> {
        self.forks.truncate(self.forks.iter().rposition(|fork| fork.waiting.is_some())? + 1);
        let last = self.forks.last_mut()?;
        (self.model, last.way, self.passed) = (last.waiting.take()?, 1, 0);
        Some(self)
    }

    /// Keeps at most one of the ways of a test.
    pub(super) fn choose(&mut self, ways: &mut SmallVec<[(EdgeId, Flow); 2]>, guards: &Guards) -> Result<(), Stop> {
        if ways.len() < 2 {
            return Ok(());
        }
        if self.passed == self.forks.len() {
            let [first, second] = [0, 1].map(|way| self.model_of(guards.term(ways[way].1.guard)));
            let (way, model, waiting) = match (first?, second?) {
                (Some(first), second) => (0, first, second),
                (None, Some(second)) => (1, second, None),
                (None, None) => {
                    ways.clear();
                    return Ok(());
                }
            };
            self.forks.push(Fork { way, divides: waiting.is_some(), waiting });
            self.model = model;
            if self.forks.iter().filter(|fork| fork.divides).count() > MOST_OPEN_FORKS {
                return Err(Stop::Exhausted);
            }
        }
        ways.remove(1 - self.forks[self.passed].way);
        self.passed += 1;
        Ok(())
    }

    fn model_of(&self, guard: Term) -> Result<Option<Rc<Model>>, Stop> {
        if self.model.holds(guard) { Ok(Some(self.model.clone())) } else { Ok((self.judge)(guard)?.map(Rc::new)) }
    }
}
