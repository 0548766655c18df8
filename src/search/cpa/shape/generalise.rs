//! Which trees and which shapes are merged, and how. Each result covers what it is made from.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::kernel::logic::Range;
use crate::kernel::program::{ExprKind, Op, Program, Ty, build, scalar};
use crate::kernel::shape::{Cell, Count, Header, Object, References, SHADOW, Shape, Target, Value};
use crate::tuning::{MOST_CELL_NUMBERS, MOST_COLOURS};

/// What keeps two objects apart, beyond their layout and the roots that they lead to. Each adds to the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    Links,
    /// The constants in their cells.
    Colours,
    /// Which of their pointers are null.
    Ends,
    /// All that of the objects that they point to.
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
    counters: BTreeSet<u32>,
}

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
    points_back: bool,
    values: Vec<Value>,
    below: Vec<ObjectKey>,
}

impl<'a> Generaliser<'a> {
    pub fn new(program: &'a Program, detail: Detail) -> Self {
        let (mut colours, mut thresholds, mut counters) =
            (BTreeSet::from([0, 1]), BTreeSet::from([-1, 0, 1]), BTreeSet::new());
        let constant = |expr: &_| {
            let (bits, Ty::Int { bits: width @ ..=64, .. }) = (build::bits_of(expr)?, expr.ty) else { return None };
            Some([scalar::number(bits, expr.ty), scalar::sign_extend(bits, width)])
        };
        for edge in &program.edges {
            if let Op::Assign { target, value } = &edge.op
                && matches!(value.kind, ExprKind::Binary(op, ..) if !op.is_predicate())
            {
                counters.insert(target.raw());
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
        Self { program, detail, colours, thresholds, counters }
    }

    /// Shapes with one key are joined.
    pub(super) fn key(&self, shape: &Shape) -> (Vec<(u32, Value)>, Vec<(Target, ObjectKey)>) {
        let is_telling = |(variable, value): &(u32, Value)| match value {
            Value::Number(_) if self.program.variables[*variable as usize].ty != Ty::Pointer => {
                self.is_colour(*value) && !self.counters.contains(variable)
            }
            _ => true,
        };
        let (variables, references) =
            (shape.variables.iter().map(|(&variable, &value)| (variable, value)), References::of(shape));
        let roots = shape.roots().map(|(root, object)| (root, self.object_key(shape, &references, object, true)));
        (variables.filter(is_telling).collect(), roots.collect())
    }

    fn is_colour(&self, value: Value) -> bool {
        value.constant().is_some_and(|constant| self.colours.contains(&constant))
    }

    fn object_key(&self, shape: &Shape, references: &References, object: &Object, is_top: bool) -> ObjectKey {
        let cell_key = |(&offset, cell): (&u64, &Cell)| {
            let may_be_null = cell.size == u64::from(self.program.machine.pointer_bits() / 8);
            let values = cell.values.iter().filter_map(|&value| match value {
                _ if offset >= SHADOW => value.constant().map(|_| value),
                // Null looks like the colour 0, and would keep the last node of each list apart.
                Value::Number(_) if self.detail == Detail::Colours && may_be_null && value.constant() == Some(0) => {
                    None
                }
                Value::Number(_) if self.detail >= Detail::Colours && self.is_colour(value) => Some(value),
                _ => None,
            });
            let trees = cell.values.iter().filter_map(|value| value.pointer()).filter(|own| own.target.is_tree());
            let trees = trees.filter(|_| is_top && self.detail == Detail::Neighbours);
            let below = trees.map(|own| self.object_key(shape, references, &shape.objects[&own.target], false));
            CellKey {
                offset,
                size: cell.size,
                references: references.in_cell(cell),
                points_back: cell.may_point_back(),
                values: values.collect(),
                below: below.sorted().dedup().collect(),
            }
        };
        ObjectKey { header: object.header, cells: object.cells.iter().map(cell_key).collect() }
    }

    /// Merges the trees that have one key.
    pub(super) fn generalised(&self, mut shape: Shape) -> Shape {
        let (references, mut numbers) = (References::of(&shape), BTreeMap::new());
        let rename = |(tree, object)| {
            let next = numbers.len() as u32;
            (tree, Target::Tree(*numbers.entry(self.object_key(&shape, &references, object, true)).or_insert(next)))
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
                let Range { low, high } =
                    self.rounded(*range, self.program.variables[*variable as usize].ty.bits(self.program.machine));
                *range = Range {
                    low: if range.low < before.low { low } else { range.low },
                    high: if range.high > before.high { high } else { range.high },
                };
            }
        }
        merged
    }
}

/// Adds the object, or its values to those of one with the same layout.
fn include(shape: &mut Shape, target: Target, object: Object) {
    let Some(known) = shape.objects.get_mut(&target) else { return drop(shape.objects.insert(target, object)) };
    known.cells.values_mut().zip(object.cells.into_values()).for_each(|(known, cell)| known.values.extend(cell.values));
}
