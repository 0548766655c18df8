//! Path conditions as a tree of literals, so that paths that meet keep what they have in common.

use std::collections::BTreeMap;

use index_vec::{IndexVec, define_index_type};

use super::state::State;
use crate::term::{Symbol, Term};

/// How many of the latest literals a new one is compared with.
const MEMORY: usize = 24;

define_index_type! { pub(super) struct GuardId = u32; }

/// Some paths that have come to one place, and the state after them.
#[derive(Clone)]
pub(super) struct Flow {
    pub guard: GuardId,
    pub state: State,
}

struct Guard {
    /// Smaller than the guard's own id, except at the root.
    parent: GuardId,
    literal: Term,
    whole: Term,
}

pub(super) struct Guards(IndexVec<GuardId, Guard>);

impl Guards {
    pub const TRUE: GuardId = GuardId::from_raw_unchecked(0);

    pub fn new() -> Self {
        let always = Term::boolean(true);
        Self([Guard { parent: Self::TRUE, literal: always, whole: always }].into_iter().collect())
    }

    pub fn term(&self, guard: GuardId) -> Term {
        self.0[guard].whole
    }

    /// `None` if no path is left.
    pub fn and(&mut self, parent: GuardId, literal: Term) -> Option<GuardId> {
        if let Some(value) = literal.value() {
            return (value == 1).then_some(parent);
        }
        let opposite = !literal;
        let latest = std::iter::successors(Some(&self.0[parent]), |guard| Some(&self.0[guard.parent])).take(MEMORY);
        if let Some(known) = latest.map(|guard| guard.literal).find(|&known| known == literal || known == opposite) {
            return (known == literal).then_some(parent);
        }
        let whole = self.0[parent].whole & literal;
        (!whole.is_false()).then(|| self.0.push(Guard { parent, literal, whole }))
    }

    /// Joins flows that exclude one another. They climb the tree, the latest first, and merge where they meet.
    pub fn merge(&mut self, flows: impl IntoIterator<Item = Flow>) -> Option<Flow> {
        let mut climbing = BTreeMap::new();
        for flow in flows {
            meet(&mut climbing, flow.guard, Term::boolean(true), flow.state);
        }
        loop {
            let (guard, (below, state)) = climbing.pop_last()?;
            if climbing.is_empty() {
                return Some(Flow { guard: self.and(guard, below)?, state });
            }
            meet(&mut climbing, self.0[guard].parent, self.0[guard].literal & below, state);
        }
    }
}

fn meet(climbing: &mut BTreeMap<GuardId, (Term, State)>, guard: GuardId, below: Term, mut state: State) {
    let Some((other_below, other)) = climbing.remove(&guard) else {
        climbing.insert(guard, (below, state));
        return;
    };
    // Either condition tells the two apart; the older one is the simpler.
    let is_own = if below <= other_below { below } else { !other_below };
    for (slot, own, others) in state.differences(&other) {
        let Some(unchanged) = own.or(others).map(|term| term.symbol_like(Symbol::State(slot))) else { continue };
        state.set(slot, is_own.ite(own.unwrap_or(unchanged), others.unwrap_or(unchanged)));
    }
    climbing.insert(guard, (below | other_below, state));
}
