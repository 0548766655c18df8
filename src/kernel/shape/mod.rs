//! Shapes: sets of states whose heaps may be of any size, and what the program's edges do to them.
//!
//! A shape is a symbolic memory graph (Dudka, Peringer and Vojnar, 2013) whose summaries are the productions of a tree
//! grammar, as in forest automata (Habermehl et al., 2011). It stands for each state that comes from replacing every
//! pointer to a [`Target::Tree`] by one to a new object like that, and choosing one value for each cell.
//!
//! Two kinds of pointer go against the direction of the trees, so that doubly linked, cyclic and nested lists are trees:
//!
//! - A cell that holds [`Value::Back`] points to the one object whose pointer has that cell as its `link`.
//! - [`Target::Binder`] is the nearest object that is a binder of its rank, among the cell's own and those above it.
//!
//! Only the search generalises shapes. This module follows edges, folds without loss, and compares.

mod cover;
mod evaluate;
mod fold;
mod memory;
mod numbers;
mod references;
mod step;
mod unfold;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use fold::Folding;
pub(crate) use references::{Count, References};
pub(crate) use step::{Alarm, Semantics, Trouble};

use crate::kernel::logic::Range;
use crate::kernel::program::{Program, VarId};

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Shape {
    /// The edges of the calls under way, outermost first.
    pub calls: Vec<u32>,
    pub location: u32,
    /// By their numbers, plus the number of all variables for each later call of their function that is under way.
    /// One that is left out holds any value. None points to a tree or a binder, or has a link.
    pub variables: BTreeMap<u32, Value>,
    /// A static that is left out is as it began.
    #[serde(with = "as_pairs")]
    pub objects: BTreeMap<Target, Object>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Target {
    /// The object of this site.
    Static(u32),
    /// One object, other than all that have another number.
    Single(u32),
    /// An object of its own for each pointer that leads here.
    Tree(u32),
    Binder(u8),
    /// Some object that has died, and that is no single one.
    Dead,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Value {
    /// It may be a pointer to anything, so a write through it raises an alarm.
    Any,
    /// The bits of one of these integers. As a pointer, it is a plain address.
    Number(Range),
    Pointer(Pointer),
    /// A pointer to this offset of the object that links to the cell.
    Back(i128),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
pub(crate) struct Pointer {
    pub target: Target,
    pub offset: Range,
    /// The offset of the target's cell that points back.
    pub link: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Object {
    pub header: Header,
    /// By their offsets. They do not overlap, and other bytes hold anything. The shadow of a byte lies [`SHADOW`] further on.
    pub cells: BTreeMap<u64, Cell>,
}

pub(crate) const SHADOW: u64 = 1 << 62;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
pub(crate) struct Header {
    pub life: Life,
    pub size: Range,
    pub alignment: u64,
    /// It only keeps objects apart, if [`Folding::keeps_sites`] asks for that.
    pub site: Option<u64>,
    pub binder: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Life {
    Static,
    Local,
    /// It dies when fewer calls than this are under way.
    Alloca(usize),
    Heap,
    /// It has died, and nothing has been allocated since, so no other object has its address.
    JustOver,
    Over,
}

/// One that holds 0 or -1 may be of any size, and each part of it holds the same.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Cell {
    pub size: u64,
    pub values: Vec<Value>,
}

impl Value {
    pub fn exactly(number: i128) -> Self {
        Self::Number(Range::exactly(number))
    }

    fn at(target: Target, offset: i128) -> Self {
        Self::Pointer(Pointer { target, offset: Range::exactly(offset), link: None })
    }

    pub fn pointer(self) -> Option<Pointer> {
        if let Self::Pointer(pointer) = self { Some(pointer) } else { None }
    }

    pub fn constant(self) -> Option<i128> {
        if let Self::Number(range) = self { range.constant() } else { None }
    }
}

/// The variable that a key of [`Shape::variables`] stands for.
pub(crate) fn variable_of(program: &Program, key: u32) -> VarId {
    VarId::new(key as usize % program.variables.len())
}

impl Life {
    pub fn is_over(self) -> bool {
        matches!(self, Self::JustOver | Self::Over)
    }
}

impl Target {
    pub fn is_tree(self) -> bool {
        matches!(self, Self::Tree(_))
    }
}

impl Object {
    pub fn pointers(&self) -> impl Iterator<Item = Pointer> {
        self.cells.values().flat_map(|cell| &cell.values).filter_map(|value| value.pointer())
    }

    pub fn pointers_mut(&mut self) -> impl Iterator<Item = &mut Pointer> {
        pointers_among(self.cells.values_mut().flat_map(|cell| &mut cell.values))
    }
}

impl Shape {
    pub fn trees(&self) -> impl DoubleEndedIterator<Item = (Target, &Object)> {
        self.objects.range(Target::Tree(0)..).map(|(&target, object)| (target, object))
    }

    /// The statics and the single objects.
    pub fn roots(&self) -> impl Iterator<Item = (Target, &Object)> {
        self.objects.range(..Target::Tree(0)).map(|(&target, object)| (target, object))
    }

    pub fn pointers_mut(&mut self) -> impl Iterator<Item = &mut Pointer> {
        pointers_among(self.variables.values_mut()).chain(self.objects.values_mut().flat_map(Object::pointers_mut))
    }

    fn cells_mut(&mut self) -> impl Iterator<Item = &mut Cell> {
        self.objects.values_mut().flat_map(|object| object.cells.values_mut())
    }

    fn cell_mut(&mut self, target: Target, offset: u64) -> Option<&mut Cell> {
        self.objects.get_mut(&target)?.cells.get_mut(&offset)
    }

    /// Gives the object a number that no other of its kind has.
    fn add(&mut self, kind: fn(u32) -> Target, object: Object) -> Target {
        let target = match self.objects.range(kind(0)..=kind(u32::MAX)).next_back() {
            Some((Target::Single(last) | Target::Tree(last), _)) => kind(last + 1),
            _ => kind(0),
        };
        self.objects.insert(target, object);
        target
    }
}

fn pointers_among<'a>(values: impl Iterator<Item = &'a mut Value>) -> impl Iterator<Item = &'a mut Pointer> {
    values.filter_map(|value| if let Value::Pointer(pointer) = value { Some(pointer) } else { None })
}

/// The keys of a map in JSON are strings.
mod as_pairs {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Deserializer, Serializer};

    use crate::kernel::shape::{Object, Target};

    pub fn serialize<S: Serializer>(map: &BTreeMap<Target, Object>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(map)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<Target, Object>, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().collect())
    }
}
