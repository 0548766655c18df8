//! Which trees and which shapes are merged, and how. Each result covers what it is made from.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::kernel::facts::Order;
use crate::kernel::logic::Range;
use crate::kernel::program::{Expr, ExprKind, LocId, Op, Program, Ty, VarId, build, scalar};
use crate::kernel::shape::{Cell, Count, Header, Object, References, SHADOW, Shape, Target, Value, variable_of};
use crate::tuning::{LARGEST_SHAPE_COUNT, MOST_CELL_NUMBERS, MOST_COLOURS};

/// What keeps two objects apart, beyond their layout and the roots that they lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    Links,
    /// The constants in their cells, and the roots that they lie under. All that follow include this.
    Colours,
    /// Shapes also differ by the small values of counters.
    Counters,
    /// Which of their pointers are null.
    Ends,
    /// Both of those, and the lengths of short lists.
    Lengths,
    /// Which of their pointers are null, and how the objects look that they point to.
    Neighbours,
}

pub(crate) struct Generaliser<'a> {
    program: &'a Program,
    detail: Detail,
    /// The constants that the program assigns, stores or passes.
    colours: BTreeSet<i128>,
    /// Those that it compares with, and their neighbours.
    thresholds: BTreeSet<i128>,
    /// The variables that are assigned a sum or a difference.
    counters: BTreeSet<VarId>,
    /// Counters and lengths are exact up to this.
    largest_count: i128,
    /// The offsets of members that are integers.
    integers: BTreeSet<u64>,
    order: &'a Order,
}

/// What tells two shapes apart among their variables.
type VariablesKey = Vec<(u32, Value)>;

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct ObjectKey {
    header: Header,
    cells: Vec<CellKey>,
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct CellKey {
    offset: u64,
    size: u64,
    references: Count,
    values: Vec<Value>,
    length: i128,
    below: Vec<ObjectKey>,
}

/// What the keys need to know of all the trees of a shape.
struct Survey<'s> {
    shape: &'s Shape,
    references: References,
    /// For each cell of a tree, how many objects at least follow in its list.
    lengths: BTreeMap<(Target, u64), i128>,
}

impl Survey<'_> {
    /// Where the next object is of another type, its longest list goes on.
    fn length(&self, object: &Object, offset: u64) -> i128 {
        let of_value = |value: &Value| match value.pointer().map(|own| own.target).filter(|target| target.is_tree()) {
            Some(tree) => {
                let is_alike = self.shape.objects[&tree].header.size == object.header.size;
                let lists = self.lengths.range(if is_alike {
                    (tree, offset)..=(tree, offset)
                } else {
                    (tree, 0)..=(tree, SHADOW)
                });
                1 + lists.map(|own| *own.1).max().unwrap_or(0)
            }
            None => 0,
        };
        object.cells[&offset].values.iter().map(of_value).min().unwrap_or(0)
    }
}

impl<'a> Generaliser<'a> {
    pub fn new(program: &'a Program, order: &'a Order, detail: Detail) -> Self {
        let (mut colours, mut thresholds, mut counters) =
            (BTreeSet::from([0, 1]), BTreeSet::from([-1, 0, 1]), BTreeSet::new());
        let constant = |expr: &_| {
            let (bits, Ty::Int { bits: width @ ..=64, .. }) = (build::bits_of(expr)?, expr.ty) else { return None };
            Some([scalar::number(bits, expr.ty), scalar::sign_extend(bits, width)])
        };
        let mut integers = BTreeSet::new();
        for edge in &program.edges {
            if let Op::Store { address, value: Expr { ty: Ty::Int { .. }, .. } } = &edge.op {
                let ExprKind::Offset { index, scale, .. } = &address.kind else {
                    integers.insert(0);
                    continue;
                };
                integers.extend(index.integer().map(|index| (index as u64).wrapping_mul(*scale)));
            }
        }
        for edge in &program.edges {
            if let Op::Assign { target, value } = &edge.op
                && matches!(value.kind, ExprKind::Binary(op, ..) if !op.is_predicate())
            {
                counters.insert(*target);
            }
            for expr in edge.op.expressions() {
                colours.extend(constant(expr).filter(|_| colours.len() < MOST_COLOURS).into_iter().flatten());
                expr.walk(&mut |part| {
                    if matches!(&part.kind, ExprKind::Binary(op, left, _) if op.is_comparison() && !matches!(left.kind, ExprKind::Unary(..))) {
                        thresholds.extend(part.operands().filter_map(constant).flat_map(|[own, _]| [own - 1, own, own + 1]));
                    }
                });
            }
        }
        let largest_count = thresholds.range(..=LARGEST_SHAPE_COUNT).next_back().map_or(1, |&count| count);
        Self { program, detail, colours, thresholds, counters, largest_count, integers, order }
    }

    fn survey<'s>(&self, shape: &'s Shape) -> Survey<'s> {
        let cells = shape.trees().flat_map(|(tree, object)| object.cells.keys().map(move |&offset| (tree, offset)));
        let cells = cells.filter(|_| self.detail == Detail::Lengths).collect_vec();
        let lengths = cells.iter().map(|&cell| (cell, self.largest_count)).collect();
        let (mut survey, mut has_changed) = (Survey { shape, references: References::of(shape), lengths }, true);
        while std::mem::take(&mut has_changed) {
            for &(tree, offset) in cells.iter().rev() {
                let length = survey.length(&shape.objects[&tree], offset).min(self.largest_count);
                has_changed |= survey.lengths.insert((tree, offset), length) != Some(length);
            }
        }
        survey
    }

    /// Shapes with one key are joined.
    pub(super) fn key(&self, shape: &Shape) -> (VariablesKey, Vec<(Target, ObjectKey)>) {
        // Within an iteration, what the tests have shown is kept.
        let is_head = self.order.latch(LocId::from_raw(shape.location)).is_some();
        let telling = |(&key, &value): (&u32, &Value)| {
            let variable = variable_of(self.program, key);
            let Value::Number(range) = value else { return Some((key, value)) };
            let is_exact = match self.detail {
                _ if self.program.variables[variable].ty == Ty::Pointer => true,
                Detail::Counters | Detail::Lengths
                    if range.constant().is_some_and(|own| own.abs() <= self.largest_count) =>
                {
                    true
                }
                _ => self.is_colour(value) && !self.counters.contains(&variable),
            };
            let signs = Value::Number(Range { low: range.low.signum(), high: range.high.signum() + 2 });
            if is_exact {
                Some((key, value))
            } else {
                (!is_head && self.detail > Detail::Links).then_some((key, signs))
            }
        };
        let (survey, detail) = (self.survey(shape), if is_head { self.detail } else { self.detail.max(Detail::Ends) });
        let roots = shape.roots().map(|(root, object)| (root, self.object_key(&survey, object, detail)));
        (shape.variables.iter().filter_map(telling).collect(), roots.collect())
    }

    fn is_colour(&self, value: Value) -> bool {
        value.constant().is_some_and(|constant| self.colours.contains(&constant))
    }

    fn object_key(&self, survey: &Survey, object: &Object, detail: Detail) -> ObjectKey {
        // Where each node of a list points to its owner, it does not matter how many more of them follow.
        let direct = object.cells.values().filter_map(|cell| cell.values.iter().exactly_one().ok()?.pointer());
        let direct =
            direct.filter(|own| own.link.is_none()).fold(0, |bits, own| bits | survey.references.bit(own.target));
        let cell_key = |(&offset, cell): (&u64, &Cell)| {
            let is_telling = |value: &Value| match value.constant() {
                _ if matches!(value, Value::Back(_)) => true,
                Some(_) if offset >= SHADOW => true,
                Some(0) if !self.integers.contains(&offset) => detail >= Detail::Ends,
                _ => detail >= Detail::Colours && self.is_colour(*value),
            };
            // A cell that may hold several values tells nothing, or joins would never end.
            let values = cell.values.iter().copied().filter(is_telling).filter(|_| cell.values.len() == 1);
            let trees = cell.values.iter().filter_map(|value| value.pointer()).filter(|own| own.target.is_tree());
            let trees = trees.filter(|_| detail == Detail::Neighbours);
            let below = trees.map(|own| self.object_key(survey, &survey.shape.objects[&own.target], Detail::Ends));
            let Count { surely, possibly, twice } = survey.references.in_cell(cell);
            let is_direct = cell.values.iter().all(|value| value.pointer().is_some_and(|own| !own.target.is_tree()));
            let kept = if is_direct { u64::MAX } else { !direct };
            CellKey {
                offset,
                size: cell.size,
                references: Count { surely: surely & kept, possibly: possibly & kept, twice: twice & kept },
                values: values.collect(),
                length: if detail == Detail::Lengths {
                    survey.length(object, offset).min(self.largest_count)
                } else {
                    0
                },
                below: below.sorted().dedup().collect(),
            }
        };
        ObjectKey { header: object.header, cells: object.cells.iter().map(cell_key).collect() }
    }

    /// Merges the trees that have one key.
    pub(super) fn generalised(&self, mut shape: Shape) -> Shape {
        let (survey, mut numbers) = (self.survey(&shape), BTreeMap::new());
        let owners = if self.detail > Detail::Links { owners(&shape) } else { BTreeMap::new() };
        let rename = |(tree, object)| {
            let (key, next) =
                ((owners.get(&tree), self.object_key(&survey, object, self.detail)), numbers.len() as u32);
            (tree, Target::Tree(*numbers.entry(key).or_insert(next)))
        };
        let renamed: BTreeMap<_, _> = shape.trees().map(rename).collect();
        let rename = |target| *renamed.get(&target).unwrap_or(&target);
        shape.pointers_mut().for_each(|own| own.target = rename(own.target));
        for (target, object) in std::mem::take(&mut shape.objects) {
            include(&mut shape, rename(target), object);
        }
        shape.objects.values_mut().flat_map(|object| object.cells.values_mut()).for_each(|cell| self.tidy(cell));
        shape
    }

    /// Keeps the numbers of a cell few, and from a finite set of ranges.
    fn tidy(&self, cell: &mut Cell) {
        cell.values.sort_unstable();
        cell.values.dedup();
        let range = |value: &Value| if let Value::Number(range) = value { Some(*range) } else { None };
        let mut ranges = cell.values.iter().filter_map(range).collect_vec();
        if cell.size > 8 || ranges.iter().all(|own| own.constant().is_some()) && ranges.len() <= MOST_CELL_NUMBERS {
            return;
        }
        let bits = 8 * cell.size as u8;
        for own in &mut ranges {
            *own = if self.is_colour(Value::Number(*own)) { *own } else { self.rounded(*own, bits) };
        }
        ranges.sort_unstable();
        let touching = |low: Range, high: Range| {
            let is_constant = low.constant().and(high.constant()).is_some() && low != high;
            if high.low <= low.high + 1 && !is_constant { Ok(low.hull(high)) } else { Err((low, high)) }
        };
        ranges = ranges.into_iter().coalesce(touching).collect();
        if ranges.len() > MOST_CELL_NUMBERS {
            ranges = ranges.into_iter().reduce(Range::hull).into_iter().collect();
        }
        cell.values.retain(|value| range(value).is_none());
        cell.values.splice(..0, ranges.into_iter().map(Value::Number));
    }

    /// Moves both bounds out to the next thresholds, or else to those of the integers of this width.
    fn rounded(&self, range: Range, bits: u8) -> Range {
        let (signed, unsigned) = (Range::of_type(bits, true), Range::of_type(bits, false));
        let all = if range.high > signed.high { unsigned } else { signed };
        let low = self.thresholds.range(..=range.low).next_back().map_or(all.low, |&low| low.max(all.low));
        let high = self.thresholds.range(range.high..).next().map_or(all.high, |&high| high.min(all.high));
        range.hull(Range { low, high })
    }

    /// Both have one key.
    pub(super) fn joined(&self, new: &Shape, reached: &Shape) -> Shape {
        let (mut joined, mut new, shift) = (reached.clone(), new.clone(), reached.objects.len() as u32);
        joined.variables.retain(|variable, own| match (*own, new.variables.get(variable)) {
            (Value::Number(range), Some(Value::Number(other))) => {
                *own = Value::Number(range.hull(*other));
                true
            }
            (_, other) => other.is_some(),
        });
        let shifted = |target| if let Target::Tree(number) = target { Target::Tree(number + shift) } else { target };
        new.pointers_mut().for_each(|own| own.target = shifted(own.target));
        new.objects.into_iter().for_each(|(target, object)| include(&mut joined, shifted(target), object));
        self.generalised(joined)
    }

    pub(super) fn widened(&self, mut merged: Shape, reached: &Shape) -> Shape {
        for (variable, value) in &mut merged.variables {
            if let (Value::Number(range), Some(Value::Number(before))) = (&mut *value, reached.variables.get(variable))
            {
                let Range { low, high } = self.rounded(
                    *range,
                    self.program.variables[variable_of(self.program, *variable)].ty.bits(self.program.machine),
                );
                *range = Range {
                    low: if range.low < before.low { low } else { range.low },
                    high: if range.high > before.high { high } else { range.high },
                };
            }
        }
        merged
    }
}

/// For each tree, a bit for each root that it may lie under.
fn owners(shape: &Shape) -> BTreeMap<Target, u64> {
    let mut owners = BTreeMap::new();
    for (index, (_, root)) in shape.roots().enumerate() {
        let mut pending = root.pointers().collect_vec();
        while let Some(pointer) = pending.pop() {
            let bits: &mut u64 = owners.entry(pointer.target).or_default();
            if pointer.target.is_tree() && std::mem::replace(bits, *bits | 1 << index) != *bits {
                pending.extend(shape.objects[&pointer.target].pointers());
            }
        }
    }
    owners
}

/// Adds the object, or its values to those of one with the same layout.
fn include(shape: &mut Shape, target: Target, object: Object) {
    let Some(known) = shape.objects.get_mut(&target) else { return drop(shape.objects.insert(target, object)) };
    known.cells.values_mut().zip(object.cells.into_values()).for_each(|(known, cell)| known.values.extend(cell.values));
}
