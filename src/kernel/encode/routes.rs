//! Blocks that merge nothing: the executor runs once for each path to the next cut point.

use itertools::Itertools;
use smallvec::SmallVec;

use super::ContextId;
use super::executor::{Executor, Point};
use super::state::State;
use crate::kernel::logic::Term;
use crate::kernel::program::{EdgeId, LocId};
use crate::task::Stop;

const MOST_ROUTES: usize = 10_000;

/// Where some paths end, when they are taken, the state after them, and the edges if there is one path.
pub(super) type Exit = (Point, Term, State, Vec<EdgeId>);

/// The one path that the executor follows.
#[derive(Default)]
pub(super) struct Route {
    /// Which way it takes at each fork. Past their end, it takes the first.
    turns: Vec<usize>,
    forks: usize,
    pub edges: Vec<EdgeId>,
}

impl Route {
    /// Keeps one of the passable ways of a test.
    pub fn choose<T>(&mut self, ways: &mut SmallVec<[(EdgeId, T); 2]>) {
        if ways.len() == 2 {
            self.forks += 1;
            self.turns.resize(self.turns.len().max(self.forks), 0);
            ways.remove(1 - self.turns[self.forks - 1]);
        }
        self.edges.extend(ways.iter().map(|way| way.0));
    }
}

impl Executor<'_> {
    /// Routes number their inputs alike as far as they agree, so they exclude one another as merged blocks do.
    pub(super) fn run_routes(&mut self, context: ContextId, start: LocId, state: &State) -> Result<Vec<Exit>, Stop> {
        let (mut exits, mut turns) = (Vec::new(), Vec::new());
        for _ in 0..MOST_ROUTES {
            (self.route, self.inputs) = (Some(Route { turns, ..Route::default() }), 0);
            let ends = self.run(context, start, state.clone())?;
            let route = self.route.take().unwrap_or_default();
            exits.extend(ends.into_iter().map(|(point, guard, state)| (point, guard, state, route.edges.clone())));
            let Some(fork) = route.turns.iter().rposition(|&turn| turn == 0) else {
                let choices = self.choices.drain(..);
                self.choices = choices.unique_by(|own| (own.edge, own.region, own.guard, own.value)).collect();
                return Ok(exits);
            };
            turns = [&route.turns[..fork], &[1]].concat();
        }
        Err(Stop::Incomplete(format!("more than {MOST_ROUTES} paths lead from one loop head to the next")))
    }
}
