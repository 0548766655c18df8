//! Partitioning (Rival and Mauborgne, 2007): states that differ in a feature are kept apart, as long as they are few.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Analysis;
use super::state::{ANYWHERE, Code, State, Value};
use crate::kernel::encode::Point;
use crate::kernel::logic::count_work;
use crate::kernel::program::VarId;
use crate::tuning::MOST_STATES_AT_A_MERGE;

/// The kinds of features, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// That an object lives.
    Life,
    /// The one object of a pointer.
    Target,
    /// How much of an array has been written.
    Frontier,
    /// The one value of an integer that is compared with constants, such as a parser's state.
    Constant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Holder {
    Variable(VarId),
    Object(Code),
    Cell(Code, i128),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Feature {
    kind: Kind,
    /// With how many constants it is compared for equality.
    cases: Reverse<usize>,
    holder: Holder,
}

type Features = BTreeMap<Feature, i128>;

/// The partitions at loop heads.
#[derive(Default)]
pub(super) struct Partitions {
    /// The features that made too many.
    ignored: BTreeSet<Feature>,
    seen: FxHashMap<Point, Vec<Features>>,
}

impl Analysis<'_> {
    /// The key of the state's partition at a point.
    pub(super) fn key(&self, point: Point, state: &State) -> u64 {
        let Partitions { ignored, seen } = &mut *self.partitions.borrow_mut();
        let (mut own, seen) = (self.features(state), seen.entry(point).or_default());
        own.retain(|feature, _| feature.kind <= self.precision.finest && !ignored.contains(feature));
        if !seen.contains(&own) {
            seen.push(own.clone());
        }
        if seen.len() > self.precision.most_cases {
            // Half of the room stays free, so that the next new state does not cost another feature.
            ignored.extend(classify(seen, self.precision.most_cases / 2, |_| false).1);
            tracing::debug!(?ignored, "too many cases");
            seen.iter_mut()
                .chain([&mut own])
                .for_each(|features| features.retain(|feature, _| !ignored.contains(feature)));
            *seen = std::mem::take(seen).into_iter().unique().collect();
        }
        FxBuildHasher.hash_one(own)
    }

    /// Joins the states that meet at a location, other than those that are worth keeping apart.
    pub(super) fn merge(&self, states: Vec<State>) -> Vec<State> {
        let features = states.iter().map(|state| self.features(state)).collect_vec();
        let partitions = self.partitions.borrow();
        let is_kept_at_heads = |feature: &Feature| {
            feature.kind <= self.precision.finest
                && feature.kind == Kind::Frontier
                && !partitions.ignored.contains(feature)
        };
        let (classes, _) = classify(&features, self.precision.most_cases.min(MOST_STATES_AT_A_MERGE), is_kept_at_heads);
        let groups = classes.into_iter().zip(states).into_group_map().into_iter().sorted_by_key(|group| group.0);
        groups.filter_map(|(_, states)| self.join_all(states)).collect()
    }

    fn features(&self, state: &State) -> Features {
        let mut features = Features::new();
        let mut add =
            |kind, cases, holder, value| _ = features.insert(Feature { kind, cases: Reverse(cases), holder }, value);
        let mut values: Vec<(Holder, &Value, usize)> = Vec::new();
        values.extend(state.variables.iter().map(|(&id, value)| (Holder::Variable(id), value, id.index())));
        for (&code, object) in state.objects.iter() {
            if !object.is_static {
                add(Kind::Life, 0, Holder::Object(code), 0);
            }
            if object.frontier > 0 && self.precision.finest >= Kind::Frontier {
                add(Kind::Frontier, 0, Holder::Object(code), object.frontier);
            }
            let cells = object.cells.iter().take(64).filter(|(_, cell)| !self.is_fixed[cell.region.index()]);
            values.extend(
                cells.map(|(&offset, cell)| (Holder::Cell(code, offset), &cell.value, self.packs.cells(cell.region))),
            );
        }
        count_work(2 * values.len() as u64);
        for (holder, value, member) in values {
            match &value.object {
                Some(object) if let Some(code) = state.numbers.value(object).filter(|&code| code != ANYWHERE) => {
                    add(Kind::Target, 0, holder, code)
                }
                None if let Some((cases, bits)) = self.packs.cases(member).zip(state.numbers.value(&value.bits)) => {
                    add(Kind::Constant, cases, holder, bits)
                }
                _ => {}
            }
        }
        features
    }
}

/// Numbers the classes of the rows, by each feature in turn that makes no more than `most` or is required. Also gives
/// the features that are left out.
fn classify(rows: &[Features], most: usize, is_required: impl Fn(&Feature) -> bool) -> (Vec<usize>, Vec<Feature>) {
    let differs = |feature: &&Feature| !rows.iter().map(|row| row.get(feature)).all_equal();
    let differing = rows.iter().flat_map(Features::keys).collect::<BTreeSet<_>>().into_iter().filter(differs);
    let (mut classes, mut left_out) = (vec![0; rows.len()], Vec::new());
    for feature in differing.sorted_by_key(|feature| !is_required(feature)) {
        let (finer, count) = numbered(classes.iter().zip(rows).map(|(class, row)| (*class, row.get(feature))));
        if count <= most || is_required(feature) || count == classes.iter().max().map_or(0, |last| last + 1) {
            classes = finer;
        } else {
            left_out.push(*feature);
        }
    }
    (classes, left_out)
}

fn numbered<T: Eq + Hash>(items: impl Iterator<Item = T>) -> (Vec<usize>, usize) {
    let mut seen = indexmap::IndexSet::<T, FxBuildHasher>::default();
    (items.map(|item| seen.insert_full(item).0).collect(), seen.len())
}
