//! The valid instances, and the regions into which the search cuts them.
//!
//! The valid instances are one large BDD, and a region is a few small ones. Their intersection is never built: it is
//! searched, and first in a projection onto the few kinds of variable that the question is about.

use std::borrow::Cow;

use biodivine_lib_bdd::{Bdd, BddPointer, BddVariable};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::sets::{ARGUMENTS, Kinds, Point, Set, Sets};

/// An intersection. Sets of different kinds stay apart, so that a question can leave some out.
#[derive(Clone, Default)]
pub(super) struct Region(SmallVec<[Set; 6]>);

impl Region {
    pub fn with(&self, sets: &mut Sets, set: Set) -> Self {
        let mut parts = self.0.clone();
        match parts.iter_mut().find(|part| sets.kinds(**part) == sets.kinds(set)) {
            Some(part) => *part = sets.and(*part, set),
            None => parts.push(set),
        }
        Self(parts)
    }

    pub fn parts(&self) -> &[Set] {
        &self.0
    }

    /// Whether one of the parts is empty. If none is, the region may still be empty.
    pub fn is_plainly_empty(&self) -> bool {
        self.0.contains(&Set::EMPTY)
    }

    pub fn contains(&self, sets: &Sets, point: &Point) -> bool {
        self.0.iter().all(|&part| sets.contains(part, point))
    }

    /// A superset that depends on these kinds alone.
    fn within(&self, sets: &Sets, kinds: Kinds) -> SmallVec<[Set; 6]> {
        self.0.iter().copied().filter(|&part| sets.kinds(part) & !kinds == 0).collect()
    }
}

pub(super) struct Space {
    pub valid: Set,
    /// The kind that most of the BDD is about, such as the keys of a search tree.
    heaviest: Kinds,
    answers: FxHashMap<SmallVec<[Set; 6]>, bool>,
}

impl Space {
    pub fn new(sets: &Sets, valid: Set) -> Self {
        let diagram = sets.diagram(valid);
        let sizes = diagram.pointers().skip(2).map(|node| sets.kind_of(diagram.var_of(node))).counts();
        let heaviest = sizes.into_iter().max_by_key(|&(kind, size)| (size, kind)).map_or(0, |(kind, _)| kind);
        Self { valid, heaviest, answers: FxHashMap::default() }
    }

    /// Whether a look at these kinds alone shows that the region holds no valid instance. `false` means
    /// that this is not known.
    pub fn rules_out(&mut self, sets: &mut Sets, region: &Region, kinds: Kinds) -> bool {
        let parts = region.within(sets, kinds);
        if let Some(&answer) = self.answers.get(&parts) {
            return answer;
        }
        let valid = self.projection(sets, parts.iter().fold(0, |all, &part| all | sets.kinds(part)));
        let answer = search(sets, valid, &parts, None).is_none();
        self.answers.insert(parts, answer);
        answer
    }

    /// A valid instance in the region, with few nodes and low values; `None` only if there is none.
    pub fn pick(&mut self, sets: &mut Sets, region: &Region) -> Option<Point> {
        let light = !(self.heaviest | ARGUMENTS);
        let outline = self.projection(sets, light);
        let sketch = search(sets, outline, &region.within(sets, light), None)?;
        search(sets, self.valid, region.parts(), Some((&sketch, light)))
            .or_else(|| search(sets, self.valid, region.parts(), None))
    }

    fn projection(&self, sets: &mut Sets, kinds: Kinds) -> Set {
        let source = if kinds & self.heaviest == 0 { sets.project(self.valid, !self.heaviest) } else { self.valid };
        sets.project(source, kinds)
    }
}

/// The least point in all the sets. With a sketch, the shape and the given kinds must be as they are in that.
fn search(sets: &Sets, large: Set, small: &[Set], sketch: Option<(&Point, Kinds)>) -> Option<Point> {
    let diagrams = small.iter().map(|&set| Cow::Borrowed(sets.diagram(set)));
    let small = diagrams.reduce(|all, next| Cow::Owned(all.and(&next)));
    let diagrams = [sets.diagram(large), small.as_deref().unwrap_or(sets.diagram(Set::ALL))];
    let point = sketch.map_or_else(|| Point::all_false(sets.variables() as u16), |(point, _)| point.clone());
    let fixed = sketch.map(|(_, kinds)| kinds);
    let mut search = PointSearch { sets, diagrams, fixed, point, dead_ends: FxHashSet::default() };
    search.descend(diagrams.map(Bdd::root_pointer)).then_some(search.point)
}

/// A depth-first search for a point in two BDDs at once, which never builds their intersection.
struct PointSearch<'a> {
    sets: &'a Sets,
    diagrams: [&'a Bdd; 2],
    fixed: Option<Kinds>,
    point: Point,
    dead_ends: FxHashSet<[BddPointer; 2]>,
}

impl PointSearch<'_> {
    fn descend(&mut self, nodes @ [first, second]: [BddPointer; 2]) -> bool {
        if first.is_zero() || second.is_zero() || (first.is_one() && second.is_one()) {
            return first.is_one() && second.is_one();
        }
        if !self.dead_ends.insert(nodes) {
            return false;
        }
        let [large, small] = self.diagrams;
        let variable = large.var_of(first).min(small.var_of(second));
        let is_fixed = self.fixed.is_some_and(|kinds| self.sets.kind_of(variable) & !kinds == 0);
        for value in [false, true] {
            if (!is_fixed || self.point.value(variable) == value)
                && self.descend([follow(large, first, variable, value), follow(small, second, variable, value)])
            {
                self.point.set_value(variable, value);
                return true;
            }
        }
        false
    }
}

fn follow(diagram: &Bdd, node: BddPointer, variable: BddVariable, value: bool) -> BddPointer {
    match (diagram.var_of(node) == variable, value) {
        (false, _) => node,
        (true, false) => diagram.low_link_of(node),
        (true, true) => diagram.high_link_of(node),
    }
}

/// Draws members of a set that is not empty, each as likely as any other.
pub(super) fn sample(diagram: &Bdd, count: usize, random: &mut fastrand::Rng) -> Vec<Point> {
    // The logarithm of the share of all points that each node accepts. Children come before their parents.
    let mut shares = vec![f64::NEG_INFINITY, 0.0];
    let of_children = |shares: &[f64], node| {
        [diagram.low_link_of(node), diagram.high_link_of(node)].map(|child| shares[child.to_index()])
    };
    for node in diagram.pointers().skip(2) {
        let [low, high] = of_children(&shares, node);
        shares.push(low.max(high) + (1.0 + (-(low - high).abs()).exp2()).log2() - 1.0);
    }
    let mut draw = || {
        let mut point = Point::new((0..diagram.num_vars()).map(|_| random.bool()).collect());
        let mut node = diagram.root_pointer();
        while !node.is_terminal() {
            let ([low, high], variable) = (of_children(&shares, node), diagram.var_of(node));
            let value = random.f64() < 1.0 / (1.0 + (low - high).exp2());
            point.set_value(variable, value);
            node = follow(diagram, node, variable, value);
        }
        point
    };
    (0..count).map(|_| draw()).collect()
}
