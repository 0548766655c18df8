//! Branch and bound (Moore, 1966) for hard arithmetic on few unknowns: boxes are halved until intervals refute each.
//!
//! The open boxes always cover every model. They start as the whole space, halving loses no point, and a box is dropped
//! only if the query is false throughout it: its interval is exactly false, or each unknown that it read has one value
//! and the query is false there. That is sound as long as [`Interval::of`] holds every result that its operands allow.
//! A model is evaluated exactly before it is returned.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Interval;
use crate::kernel::logic::{Contents, FloatOp, Kind, Meter, Model, Range, Term, fold, subterms};
use crate::task::Stop;
use crate::tuning::MOST_BISECTED_UNKNOWNS;

const NODES_PER_UNIT: u64 = 16;

struct Node {
    term: Term,
    kind: Kind<usize>,
    width: u8,
    /// The value in the box with this number.
    known: (u64, Interval),
}

pub(in crate::kernel::logic::solver) struct Bisection<'m> {
    meter: &'m Meter<'m>,
    /// Operands come first, and the whole query is last.
    nodes: Vec<Node>,
    unknowns: Vec<usize>,
    /// The boxes that are not refuted yet. Each has a range for each unknown.
    open: Vec<Vec<Range>>,
    boxes_seen: u64,
    nodes_seen: u64,
    /// The unknowns that the last box's result may depend on.
    is_read: Vec<bool>,
}

impl<'m> Bisection<'m> {
    pub fn new(query: Term, meter: &'m Meter<'m>) -> Option<Self> {
        if query.contains(Contents::MEMORY) || !query.contains(Contents::ARITHMETIC) && !query.contains(Contents::FLOAT)
        {
            return None;
        }
        let terms = subterms([query], |_| true);
        let node = |&term: &Term| Node {
            term,
            kind: term.kind().map(|operand| terms.partition_point(|&other| other < operand)),
            width: term.width(),
            known: (0, Interval::Bits(term.range())),
        };
        let nodes = terms.iter().map(node).collect_vec();
        let unknowns = nodes.iter().positions(|node| matches!(node.kind, Kind::Symbol(_))).collect_vec();
        let is_hard = |node: &Node| match node.kind {
            Kind::Float(op, ..) => !matches!(op, FloatOp::Less | FloatOp::LessOrEqual | FloatOp::Equal),
            _ => node.term.contains(Contents::PRODUCT) || unknowns.len() <= 3,
        };
        let suits = unknowns.iter().filter(|&&unknown| nodes[unknown].width > 1).count() <= MOST_BISECTED_UNKNOWNS;
        let whole = unknowns.iter().map(|&unknown| Range::full(nodes[unknown].width)).collect();
        (suits && nodes.iter().any(is_hard)).then(|| {
            let is_read = vec![false; nodes.len()];
            Self { meter, nodes, unknowns, open: vec![whole], boxes_seen: 0, nodes_seen: 0, is_read }
        })
    }

    /// A model, or `None` if there is none. It goes on where it was if the budget ran out.
    pub fn run(&mut self) -> Result<Option<Model>, Stop> {
        if self.boxes_seen == 0 {
            self.shave();
        }
        loop {
            self.meter.charge(1 + std::mem::take(&mut self.nodes_seen) / NODES_PER_UNIT)?;
            let Some(mut ranges) = self.open.pop() else { return Ok(None) };
            if self.is_refuted(&ranges) {
                continue;
            }
            let read = (0..ranges.len()).filter(|&index| self.is_read[self.unknowns[index]]);
            let size = |index: usize| ranges[index].high.abs_diff(ranges[index].low);
            let widest = read.filter(|&index| size(index) > 0).max_by_key(|&index| (size(index) == 1, size(index)));
            match widest.filter(|_| self.result().is_none()) {
                Some(index) => {
                    let (lower, upper) = halves(ranges[index]);
                    ranges[index] = lower;
                    self.open.push(ranges.clone());
                    ranges[index] = upper;
                    self.open.push(ranges);
                }
                None => {
                    let model = self.corner(&ranges);
                    if model.holds(self.nodes[self.nodes.len() - 1].term) {
                        return Ok(Some(model));
                    }
                }
            }
        }
    }

    /// Cuts refuted slices off each end of the first box, so that halving does not find each bound again and again.
    fn shave(&mut self) {
        let mut ranges = self.open.remove(0);
        for (index, from_above) in (0..ranges.len()).cartesian_product([false, true]) {
            let mut step = ranges[index].high.abs_diff(ranges[index].low).div_ceil(2).min(1 << 126) as i128;
            while step > 0 && self.meter.remaining() > self.nodes_seen / NODES_PER_UNIT {
                let Range { low, high } = ranges[index];
                let cut = if from_above { high - step } else { low + step - 1 };
                let (lower, upper) = (Range { low, high: cut }, Range { low: cut + 1, high });
                let (slice, rest) = if from_above { (upper, lower) } else { (lower, upper) };
                ranges[index] = slice;
                let is_cut = self.is_refuted(&ranges);
                ranges[index] = if is_cut { rest } else { Range { low, high } };
                let room = ranges[index].high.abs_diff(ranges[index].low).min(1 << 126) as i128;
                step = room.min(if is_cut { step } else { step / 2 });
                if is_cut && slice.high.abs_diff(slice.low) < room as u128 >> 8 {
                    step /= 2;
                }
            }
        }
        self.open.push(ranges);
    }

    fn is_refuted(&mut self, ranges: &[Range]) -> bool {
        self.boxes_seen += 1;
        for (&unknown, &range) in self.unknowns.iter().zip(ranges) {
            (self.nodes[unknown].known, self.is_read[unknown]) = ((self.boxes_seen, Interval::Bits(range)), false);
        }
        self.evaluate(self.nodes.len() - 1);
        self.result() == Some(0)
    }

    fn result(&self) -> Option<u128> {
        self.nodes[self.nodes.len() - 1].known.1.point(1)
    }

    fn evaluate(&mut self, index: usize) -> Interval {
        let Node { term, kind, width, known } = self.nodes[index];
        self.is_read[index] = true;
        if known.0 == self.boxes_seen || matches!(kind, Kind::Const(_)) {
            return known.1;
        }
        self.nodes_seen += 1;
        let value = match kind {
            Kind::And(a, _) if self.evaluate(a).point(width) == Some(0) => Interval::exactly(0, width),
            Kind::Ite(condition, a, b) if let Some(holds) = self.evaluate(condition).point(1) => {
                self.evaluate(if holds == 1 { a } else { b })
            }
            _ => {
                let mut points = smallvec::SmallVec::<[_; 4]>::new();
                let operands = kind.map(|operand| {
                    let (value, node) = (self.evaluate(operand), &self.nodes[operand]);
                    points.extend(value.point(node.width).map(|point| (node.term, point)));
                    (value, node.width)
                });
                let mut count = 0;
                kind.map(|_| count += 1);
                let exact = |operand| points.iter().find(|point| point.0 == operand).map_or(0, |point| point.1);
                match Interval::of(operands, width) {
                    value if points.len() < count || value.point(width).is_some() => value,
                    _ => Interval::exactly(fold(term.kind(), width, exact), width),
                }
            }
        };
        self.nodes[index].known = (self.boxes_seen, value);
        value
    }

    fn corner(&self, ranges: &[Range]) -> Model {
        let values = self.unknowns.iter().zip(ranges).map(|(&unknown, range)| {
            let node = &self.nodes[unknown];
            (node.term, 0.clamp(range.low, range.high) as u128 & crate::kernel::logic::ones(node.width))
        });
        Model::new(values.collect(), FxHashMap::default())
    }
}

fn halves(Range { low, high }: Range) -> (Range, Range) {
    let middle = (low >> 1) + (high >> 1) + (low & high & 1);
    (Range { low, high: middle }, Range { low: middle + 1, high })
}
