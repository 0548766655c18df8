//! Values that depend on the instance: for each outcome, the set of instances that give it.
//!
//! An operator is applied to each outcome by the functions that the interpreter uses, so it has no second definition.

use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::kernel::program::{BinaryOp, Ty, UnaryOp, pointer, scalar};
use crate::studies::structure::sets::{Set, Sets};

/// A value is exact for the instances that reach the location where it is used. For the others it may be anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::studies::structure) enum Value {
    Known(u128),
    /// Uninitialised, undefined or not modelled.
    Unknown,
    Cases(u32),
    /// One of several values. Most are never read, so their cases are worked out on demand.
    Choice(u32),
}

/// `None` is [`Value::Unknown`]. The cases of a value are disjoint, and sorted by outcome.
pub(in crate::studies::structure) type Case = (Option<u128>, Set);

/// The unary ones ignore their second operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::studies::structure) enum Operator {
    Cast(Ty, Ty),
    Unary(UnaryOp, Ty),
    Binary(BinaryOp, Ty, Ty),
    Offset {
        scale: u64,
    },
    IsNonZero,
    /// The byte with this index, of a value of this type.
    Byte(Ty, u64),
    /// Shifts the first operand up by a byte, and puts the second below it.
    Append,
}

pub(in crate::studies::structure) struct Values {
    pub sets: Sets,
    pointer_bits: u8,
    tables: IndexSet<Rc<[Case]>, FxBuildHasher>,
    choices: IndexSet<Rc<[(Set, Value)]>, FxBuildHasher>,
    settled: FxHashMap<u32, Value>,
    results: FxHashMap<(Operator, Value, Value), Value>,
}

/// The upper half of a pointer's bits is its object's index plus one, since 0 stands for no object.
pub(in crate::studies::structure) fn pointer(object: usize, offset: u64) -> u128 {
    (object as u128 + 1) << 64 | u128::from(offset)
}

pub(in crate::studies::structure) fn target(pointer: u128) -> Option<(usize, u64)> {
    Some((((pointer >> 64) as usize).checked_sub(1)?, pointer as u64))
}

impl Operator {
    fn apply(self, left: u128, right: u128, pointer_bits: u8) -> Option<u128> {
        match self {
            Self::Cast(Ty::Pointer, Ty::Pointer) => Some(left),
            Self::Cast(Ty::Pointer, _) | Self::Byte(Ty::Pointer, _) if target(left).is_some() => None,
            // This evaluator gives no object an address, so only plain addresses convert, and they keep their bits.
            Self::Cast(Ty::Pointer, _) | Self::Cast(_, Ty::Pointer) => Some(left),
            Self::Cast(from, to) => scalar::cast(from, to, left),
            Self::Unary(op, ty) => Some(scalar::unary(op, ty, left)),
            Self::Binary(op, Ty::Pointer, _) => pointer::relate(op, left, right, pointer_bits),
            Self::Binary(op, left_ty, right_ty) => scalar::binary(op, left_ty, right_ty, left, right),
            Self::Offset { scale } => Some(pointer::advance(left, right, scale, pointer_bits)),
            Self::IsNonZero => Some((left != 0).into()),
            Self::Byte(_, index) => Some(left >> (8 * index) & 0xff),
            Self::Append => Some(left << 8 | right),
        }
    }
}

impl Values {
    pub fn new(sets: Sets, pointer_bits: u8) -> Self {
        let (tables, choices, settled, results) = Default::default();
        Self { sets, pointer_bits, tables, choices, settled, results }
    }

    /// The cases must be disjoint. An outcome may come several times.
    pub fn of_cases(&mut self, cases: impl IntoIterator<Item = Case>) -> Value {
        let cases = cases.into_iter().filter(|&(_, set)| set != Set::EMPTY).sorted_by_key(|case| case.0).collect_vec();
        let groups = cases.chunk_by(|first, second| first.0 == second.0).collect_vec();
        match groups[..] {
            [] => return Value::Unknown,
            [only] => return only[0].0.map_or(Value::Unknown, Value::Known),
            _ => {}
        }
        let join = |group: &&[Case]| (group[0].0, self.sets.union(&group.iter().map(|case| case.1).collect_vec()));
        let table = groups.iter().map(join).collect();
        Value::Cases(self.tables.insert_full(table).0 as u32)
    }

    /// The sets must be disjoint.
    pub fn choose(&mut self, options: &[(Set, Value)]) -> Value {
        match options.iter().map(|&(_, value)| value).all_equal_value() {
            Ok(value) => value,
            Err(_) => Value::Choice(self.choices.insert_full(options.into()).0 as u32),
        }
    }

    /// The same value, but never a choice.
    pub fn settle(&mut self, value: Value) -> Value {
        let Value::Choice(choice) = value else { return value };
        if let Some(&settled) = self.settled.get(&choice) {
            return settled;
        }
        let mut cases = Vec::new();
        for &(chosen, option) in self.choices[choice as usize].clone().iter() {
            cases.extend(self.cases(option).iter().map(|&(outcome, set)| (outcome, self.sets.and(chosen, set))));
        }
        let settled = self.of_cases(cases);
        self.settled.insert(choice, settled);
        settled
    }

    pub fn cases(&mut self, value: Value) -> Rc<[Case]> {
        match self.settle(value) {
            Value::Known(bits) => Rc::new([(Some(bits), Set::ALL)]),
            Value::Cases(table) => Rc::clone(&self.tables[table as usize]),
            Value::Unknown | Value::Choice(_) => Rc::new([(None, Set::ALL)]),
        }
    }

    /// The instances for which the value has this outcome.
    pub fn where_is(&mut self, value: Value, outcome: Option<u128>) -> Set {
        match self.settle(value) {
            Value::Known(bits) if outcome == Some(bits) => Set::ALL,
            Value::Unknown if outcome.is_none() => Set::ALL,
            Value::Cases(table) => {
                let cases = &self.tables[table as usize];
                cases.binary_search_by_key(&outcome, |case| case.0).map_or(Set::EMPTY, |index| cases[index].1)
            }
            _ => Set::EMPTY,
        }
    }

    pub fn map(&mut self, operator: Operator, operand: Value) -> Value {
        self.apply(operator, operand, Value::Known(0))
    }

    pub fn apply(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        let (left, right, pointer_bits) = (self.settle(left), self.settle(right), self.pointer_bits);
        if let (Value::Known(left), Value::Known(right)) = (left, right) {
            return operator.apply(left, right, pointer_bits).map_or(Value::Unknown, Value::Known);
        }
        if let Some(&result) = self.results.get(&(operator, left, right)) {
            return result;
        }
        let (lefts, rights) = (self.cases(left), self.cases(right));
        let mut cases = Vec::new();
        for &(left, left_set) in lefts.iter() {
            let outcomes = rights.iter().map(|&(right, _)| operator.apply(left?, right?, pointer_bits));
            for (outcome, indices) in outcomes.zip(0..).into_group_map().into_iter().sorted() {
                let right_set = self.union_of(&rights, 0, &indices);
                cases.push((outcome, self.sets.and(left_set, right_set)));
            }
        }
        let result = self.of_cases(cases);
        self.results.insert((operator, left, right), result);
        result
    }

    /// Joins the cases with these ascending indices by fixed halves, so that like selections share most of the work.
    fn union_of(&mut self, cases: &[Case], first: usize, indices: &[usize]) -> Set {
        match *indices {
            [] => Set::EMPTY,
            [only] => cases[only - first].1,
            _ => {
                let middle = cases.len() / 2;
                let (low, high) = indices.split_at(indices.partition_point(|&index| index < first + middle));
                let low = self.union_of(&cases[..middle], first, low);
                let high = self.union_of(&cases[middle..], first + middle, high);
                self.sets.or(low, high)
            }
        }
    }
}
