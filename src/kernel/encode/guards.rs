//! Path conditions as a tree of literals, so that paths that meet keep what they have in common.

use std::collections::{BTreeMap, VecDeque};

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;

use super::state::State;
use crate::kernel::logic::{Symbol, Term};
use crate::tuning::{MOST_JOINS, REMEMBERED_LITERALS};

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

/// Two states that were joined.
struct Join {
    /// What tells them apart.
    condition: Term,
    /// One of them, and the oldest term that the join made.
    side: State,
    oldest: Term,
}

pub(super) struct Guards {
    tree: IndexVec<GuardId, Guard>,
    /// The latest is last.
    joins: VecDeque<Join>,
}

impl Guards {
    pub const TRUE: GuardId = GuardId::from_raw_unchecked(0);

    pub fn new() -> Self {
        let always = Term::boolean(true);
        Self {
            tree: [Guard { parent: Self::TRUE, literal: always, whole: always }].into_iter().collect(),
            joins: VecDeque::new(),
        }
    }

    pub fn term(&self, guard: GuardId) -> Term {
        self.tree[guard].whole
    }

    /// `None` if no path is left.
    pub fn and(&mut self, parent: GuardId, literal: Term) -> Option<GuardId> {
        if let Some(value) = literal.value() {
            return (value == 1).then_some(parent);
        }
        let opposite = !literal;
        let latest = std::iter::successors(Some(&self.tree[parent]), |guard| Some(&self.tree[guard.parent]))
            .take(REMEMBERED_LITERALS);
        if let Some(known) = latest.map(|guard| guard.literal).find(|&known| known == literal || known == opposite) {
            return (known == literal).then_some(parent);
        }
        let whole = self.tree[parent].whole & literal;
        (!whole.is_false()).then(|| self.tree.push(Guard { parent, literal, whole }))
    }

    /// Joins flows that exclude one another. Each moves up the tree of guards, the newest first, and two are merged at
    /// their common ancestor. So the conditions of the merged values leave out all that the flows have in common.
    pub fn merge(&mut self, flows: impl IntoIterator<Item = Flow>) -> Option<Flow> {
        let mut climbing = BTreeMap::new();
        for flow in flows {
            self.meet(&mut climbing, flow.guard, Term::boolean(true), flow.state);
        }
        loop {
            let (guard, (below, state)) = climbing.pop_last()?;
            if climbing.is_empty() {
                return Some(Flow { guard: self.and(guard, below)?, state });
            }
            self.meet(&mut climbing, self.tree[guard].parent, self.tree[guard].literal & below, state);
        }
    }

    fn meet(&mut self, climbing: &mut BTreeMap<GuardId, (Term, State)>, guard: GuardId, below: Term, mut state: State) {
        let Some((other_below, other)) = climbing.remove(&guard) else {
            climbing.insert(guard, (below, state));
            return;
        };
        // Either condition tells the two apart; the older one is the simpler.
        let (is_own, mut oldest) = (if below <= other_below { below } else { !other_below }, None);
        for (slot, own, others) in state.differences(&other) {
            let Some(unchanged) = own.or(others).map(|term| term.symbol_like(Symbol::State(slot))) else { continue };
            let joined = is_own.ite(own.unwrap_or(unchanged), others.unwrap_or(unchanged));
            oldest = Some(oldest.map_or(joined, |oldest: Term| oldest.min(joined)));
            state.set(slot, joined);
        }
        self.joins.extend(oldest.map(|oldest| Join { condition: is_own, side: other, oldest }));
        self.joins.drain(..self.joins.len().saturating_sub(MOST_JOINS));
        climbing.insert(guard, (below | other_below, state));
    }

    /// Takes apart the recent joins whose condition the literal decides. After `p = malloc(n); if (p)`, the pointer is a
    /// constant again.
    pub fn separate(&self, state: &mut State, literal: Term) {
        let known = if self.joins.is_empty() || literal.value().is_some() { return } else { literal.conjuncts() };
        let follows = |condition: Term| condition.conjuncts().iter().all(|part| known.contains(part));
        for join in self.joins.iter().rev() {
            let Some(holds) = [join.condition, !join.condition].into_iter().find(|&side| follows(side)) else {
                continue;
            };
            let mut rewritten = FxHashMap::from_iter([(holds, Term::boolean(true)), (!holds, Term::boolean(false))]);
            for (slot, term, _) in state.differences(&join.side) {
                state.put(slot, term.map(|term| rewrite(term, join.oldest, &mut rewritten)));
            }
        }
    }
}

/// Terms that are older than `oldest` stay as they are, unless they are to be replaced themselves.
fn rewrite(term: Term, oldest: Term, rewritten: &mut FxHashMap<Term, Term>) -> Term {
    if let Some(&result) = rewritten.get(&term) {
        return result;
    } else if term < oldest {
        return term;
    }
    let result = term.rebuild(|operand| rewrite(operand, oldest, rewritten));
    rewritten.insert(term, result);
    result
}
