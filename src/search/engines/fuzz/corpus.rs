//! The cases that did something new, and the choice of the one to mutate next.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::case::Case;
use super::feedback::{Comparison, Novelty};
use super::values::Constants;

#[derive(Default)]
pub(super) struct Corpus {
    entries: Vec<Entry>,
    /// For each tier, its entries by the steps spent on them. Among equals the newest comes first.
    queues: Vec<BinaryHeap<(Reverse<u64>, usize)>>,
    /// The entry that came closest to turning each comparison.
    record_holders: FxHashMap<usize, usize>,
}

#[derive(Default)]
struct Entry {
    case: Case,
    comparisons: Vec<Comparison>,
    tier: usize,
    spent: u64,
    /// The entry is dropped when this falls to 0. It counts the records that the entry holds, and 1 for new coverage.
    merits: usize,
}

impl Corpus {
    pub fn add(&mut self, case: Case, Novelty { has_new_coverage, records, comparisons }: Novelty, tier: usize) {
        let index = self.entries.len();
        for &record in &records {
            if let Some(beaten) = self.record_holders.insert(record, index) {
                self.entries[beaten].merits -= 1;
                if self.entries[beaten].merits == 0 {
                    self.entries[beaten] = Entry::default();
                }
            }
        }
        let merits = records.len() + usize::from(has_new_coverage);
        self.entries.push(Entry { case, comparisons, tier, spent: 0, merits });
        self.queues.resize_with(self.queues.len().max(tier + 1), BinaryHeap::new);
        self.put_back(index, 0);
    }

    pub fn take_least_tried(&mut self, tier: usize) -> Option<usize> {
        let queue = self.queues.get_mut(tier)?;
        std::iter::from_fn(|| queue.pop()).map(|(_, index)| index).find(|&index| self.entries[index].merits > 0)
    }

    pub fn put_back(&mut self, index: usize, cost: u64) {
        let entry = &mut self.entries[index];
        entry.spent += cost;
        self.queues[entry.tier].push((Reverse(entry.spent), index));
    }

    pub fn mutate(&self, index: usize, constants: &Constants, rng: &mut Rng) -> Case {
        let Entry { case, comparisons, .. } = &self.entries[index];
        let mut case = case.clone();
        for _ in 0..[1, 1, 1, 2, 2, 4][rng.usize(..6)] {
            case.mutate(comparisons, &self.entries[rng.usize(..self.entries.len())].case, constants, rng);
        }
        case
    }
}
