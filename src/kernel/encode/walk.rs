//! One path at a time, depth first (King, 1976). Nothing is merged, so most pointers stay constants.
//!
//! Each path is executed from its start. The walk keeps only the forks of the latest one.

use smallvec::SmallVec;

use super::guards::{Flow, Guards};
use crate::kernel::logic::Term;
use crate::kernel::program::EdgeId;
use crate::task::Stop;

/// Gets the forks that lead to a new one and the guards of its two ways, and says which of them to follow.
pub(crate) type Selection<'a> = &'a dyn Fn(&[Fork], [Term; 2]) -> Result<[bool; 2], Stop>;

pub(crate) struct Walk<'a> {
    select: Selection<'a>,
    forks: Vec<Fork>,
    /// How many of the forks the path under way has come to.
    passed: usize,
    /// Those of the path under way.
    pub(super) edges: Vec<EdgeId>,
}

/// A test with two ways.
pub(crate) struct Fork {
    /// The one that the path takes.
    pub way: usize,
    /// Whether both are followed.
    pub divides: bool,
}

impl<'a> Walk<'a> {
    pub fn new(select: Selection<'a>) -> Self {
        Self { select, forks: Vec::new(), passed: 0, edges: Vec::new() }
    }

    pub fn forks(&self) -> &[Fork] {
        &self.forks
    }

    /// Makes ready for the next path. `None` after the last.
    pub(super) fn turn_back(mut self) -> Option<Self> {
        self.forks.truncate(self.forks.iter().rposition(|fork| fork.divides && fork.way == 0)? + 1);
        self.forks.last_mut()?.way = 1;
        Some(Self { passed: 0, edges: Vec::new(), ..self })
    }

    /// Keeps at most one of the ways of a test.
    pub(super) fn choose(&mut self, ways: &mut SmallVec<[(EdgeId, Flow); 2]>, guards: &Guards) -> Result<(), Stop> {
        if ways.len() == 2 && self.passed == self.forks.len() {
            match (self.select)(&self.forks, [0, 1].map(|way| guards.term(ways[way].1.guard)))? {
                [false, false] => ways.clear(),
                [first, second] => self.forks.push(Fork { way: usize::from(!first), divides: first && second }),
            }
        }
        if ways.len() == 2 {
            ways.remove(1 - self.forks[self.passed].way);
            self.passed += 1;
        }
        self.edges.extend(ways.iter().map(|way| way.0));
        Ok(())
    }
}
