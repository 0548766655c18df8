//! The moment at which a run loses a block, which may be long before a check notices.

use super::violation::{is_own, replay};
use crate::kernel::check::CheckedCounterexample;
use crate::kernel::exec::{ObjectId, Observer, State, Value};
use crate::kernel::program::{EdgeId, LocId, Op, Program};
use crate::task::{Cancel, Stop};

/// Finding the moment takes a few dozen replays.
const LONGEST_SEARCHED_RUN: u64 = 2_000_000;

#[derive(Clone, Debug)]
pub(crate) struct Loss {
    /// The block is lost after so many edges and returns.
    pub moment: u64,
    /// The user's edge that lets go of it, and the calls that are open there, innermost first.
    pub stack: Vec<EdgeId>,
}

/// Looks at whether a block is lost after so many edges and returns.
struct Probe<'a> {
    program: &'a Program,
    block: ObjectId,
    events_left: u64,
    /// The user's last edge in each call that is open.
    stack: Vec<Option<EdgeId>>,
    is_lost: bool,
}

impl Loss {
    /// By bisection: a lost block stays lost.
    pub(super) fn find(
        program: &Program,
        run: &CheckedCounterexample,
        block: ObjectId,
        cancel: &Cancel,
    ) -> Result<Option<Self>, Stop> {
        let (mut held, mut lost, mut found) = (0, 2 * run.steps(), None);
        while held + 1 < lost && run.steps() <= LONGEST_SEARCHED_RUN {
            let moment = held.midpoint(lost);
            let mut probe = Probe { program, block, events_left: moment, stack: vec![None], is_lost: false };
            replay(program, run, &mut probe, cancel)?;
            if probe.is_lost {
                (lost, found) =
                    (moment, Some(Self { moment, stack: probe.stack.into_iter().rev().flatten().collect() }));
            } else if probe.events_left == 0 {
                held = moment;
            } else {
                lost = moment;
            }
        }
        Ok(found.filter(|loss| !loss.stack.is_empty()))
    }
}

impl Probe<'_> {
    fn count(&mut self, location: LocId, state: &State) {
        self.events_left -= 1;
        if self.events_left == 0 {
            self.is_lost = state.lost_blocks(location).is_ok_and(|lost| lost.contains(&self.block));
        }
    }
}

impl Observer for Probe<'_> {
    fn edge(&mut self, id: EdgeId, _: Option<Value>, state: &State) {
        let edge = &self.program.edges[id];
        if let Some(last) = self.stack.last_mut().filter(|_| is_own(self.program, id)) {
            *last = Some(id);
        }
        if let Op::Call(call) = &edge.op {
            self.stack.push(None);
            return self.count(self.program.functions[call.callee].entry, state);
        }
        self.count(edge.to, state);
    }

    /// What the return itself loses was held by the callee.
    fn returned(&mut self, call: EdgeId, state: &State) {
        self.count(self.program.edges[call].to, state);
        self.stack.pop_if(|_| self.events_left > 0);
    }

    fn has_seen_enough(&self) -> bool {
        self.events_left == 0
    }
}
