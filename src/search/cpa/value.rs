//! Explicit values for the tracked variables and cells (Beyer and Löwe, 2013).
//!
//! Where inputs decide a tracked value and can give it only a few, the successors are enumerated.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Blocks, Cpa};
use crate::kernel::check::Valuation;
use crate::kernel::logic::{Solver, Term};
use crate::kernel::system::{BlockId, NodeMap, System};
use crate::task::Stop;
use crate::tuning::{FAR_VALUE, MOST_FAR_VALUES, MOST_VALUES};

pub(crate) struct ValueCpa<'g> {
    system: &'g dyn System,
    updates: FxHashMap<(BlockId, Term), Term>,
    /// Whether each place that inputs decide has few enough values after a block, as first seen.
    is_enumerable: FxHashMap<(BlockId, Term), bool>,
}

impl<'g> ValueCpa<'g> {
    pub fn new(system: &'g dyn System) -> Self {
        Self { system, updates: FxHashMap::default(), is_enumerable: FxHashMap::default() }
    }

    fn has_few_values(&self, guard: Term, value: Term) -> Result<bool, Stop> {
        let is_far = if value.width() > 16 {
            !(value + value.with_value(FAR_VALUE)).less(value.with_value(2 * FAR_VALUE), false)
        } else {
            Term::boolean(false)
        };
        let mut solver = Solver::with(self.system.meter(), guard);
        for (kind, most) in [(is_far, MOST_FAR_VALUES), (!is_far, MOST_VALUES)] {
            let mut count = 0;
            while let Some(model) = solver.check(&[kind])?.model() {
                count += 1;
                if count > most {
                    return Ok(false);
                }
                solver.assert(!value.equals(model.constant(value)));
            }
        }
        Ok(true)
    }
}

impl Cpa<Blocks<'_>> for ValueCpa<'_> {
    type State = Valuation;
    /// The places that are tracked at each node.
    type Precision = NodeMap<BTreeSet<Term>>;

    fn transfer(
        &mut self,
        state: &Valuation,
        precision: &Self::Precision,
        id: BlockId,
    ) -> Result<Vec<Valuation>, Stop> {
        let (block, mut known) = (self.system.block(id), state.substitution());
        let guard = known.apply(block.guard);
        if guard.is_false() {
            return Ok(Vec::new());
        }
        let mut values = Vec::new();
        for &place in &precision[block.to] {
            let value = known.apply(*self.updates.entry((id, place)).or_insert_with(|| block.backwards().apply(place)));
            if value.value().is_none() && !self.is_enumerable.contains_key(&(id, place)) {
                let is_enumerable = self.has_few_values(guard, value)?;
                self.is_enumerable.insert((id, place), is_enumerable);
            }
            if value.value().is_some() || (value != place && self.is_enumerable[&(id, place)]) {
                values.push((place, value));
            }
        }
        let open = values.iter().map(|pair| pair.1).filter(|value| value.value().is_none()).unique().collect_vec();
        if open.is_empty() && guard.is_true() {
            return Ok(vec![Valuation(values)]);
        }
        let (mut solver, mut successors, mut seen) =
            (Solver::with(self.system.meter(), guard), Vec::new(), FxHashSet::default());
        while let Some(model) = solver.check(&[])?.model() {
            successors.push(Valuation(values.iter().map(|&(place, value)| (place, model.constant(value))).collect()));
            seen.extend(open.iter().map(|&value| (value, model.value(value))));
            if seen.len() > 2 * MOST_VALUES * open.len() {
                values
                    .iter()
                    .filter(|pair| open.contains(&pair.1))
                    .for_each(|pair| _ = self.is_enumerable.insert((id, pair.0), false));
                return self.transfer(state, precision, id);
            }
            solver.assert(!Term::all(open.iter().map(|&value| value.equals(model.constant(value)))));
        }
        Ok(successors)
    }

    fn partition(&self, state: &Valuation) -> u64 {
        FxBuildHasher.hash_one(state)
    }

    fn stop(&self, new: &Valuation, reached: &[&Valuation]) -> bool {
        reached.contains(&new)
    }
}
