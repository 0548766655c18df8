//! The data structure as the C files define it: its types taken apart into scalars, and its functions.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use crate::kernel::program::scalar::truncate;
use crate::kernel::program::{FunctionId, Ty};

/// A struct, by its index in the frontend's catalog.
pub(crate) type StructId = usize;

pub(crate) struct Model {
    pub root: StructId,
    /// The root's type, and those that owning pointers lead to.
    pub layouts: BTreeMap<StructId, Layout>,
    /// They take the root.
    pub invariants: Vec<Duty>,
    pub operations: Vec<Operation>,
    /// Whether a block that an operation drops from the structure must be freed.
    pub forbids_leaks: bool,
    /// The functions and objects that other files can name.
    pub externals: BTreeSet<String>,
}

#[derive(Default)]
pub(crate) struct Layout {
    pub name: String,
    pub size: u64,
    pub fields: Vec<Field>,
    /// The structs within it, inner ones first and itself last.
    pub parts: Vec<Part>,
    /// Each with the index of the field that it computes, in the order of computation.
    pub ghosts: Vec<(usize, Duty)>,
    pub invariants: Vec<Duty>,
}

pub(crate) struct Part {
    pub offset: u64,
    pub ty: StructId,
    pub path: String,
}

pub(crate) struct Field {
    /// Such as `items[2].key`.
    pub path: String,
    pub offset: u64,
    /// A `_Bool` is a byte here.
    pub ty: Ty,
    pub role: Role,
    /// The same for all elements of an array, and for one member wherever its struct stands.
    pub member: usize,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Role {
    Number(RangeInclusive<i128>),
    Owner(StructId),
    Link(StructId),
    Ghost { is_bool: bool },
}

#[derive(Clone)]
pub(crate) struct Callee {
    pub name: String,
    pub id: FunctionId,
    /// `None` for `void`.
    pub result: Option<Ty>,
    pub is_static: bool,
}

/// An invariant or a ghost's function, and the offset of the part of a node that it takes.
#[derive(Clone)]
pub(crate) struct Duty {
    pub callee: Callee,
    pub offset: u64,
}

pub(crate) struct Operation {
    pub callee: Callee,
    /// Those after the root.
    pub parameters: Vec<Parameter>,
}

pub(crate) struct Parameter {
    pub name: String,
    pub ty: Ty,
    pub range: RangeInclusive<i128>,
}

impl Model {
    pub fn duties(&self) -> impl Iterator<Item = &Duty> {
        let ghosts = self.layouts.values().flat_map(|layout| &layout.ghosts).map(|(_, duty)| duty);
        ghosts.chain(self.layouts.values().flat_map(|layout| &layout.invariants)).chain(&self.invariants)
    }

    pub fn callees(&self) -> impl Iterator<Item = &Callee> {
        self.duties().map(|duty| &duty.callee).chain(self.operations.iter().map(|operation| &operation.callee))
    }

    pub fn has_nodes(&self) -> bool {
        self.layouts[&self.root].owners().next().is_some()
    }
}

impl Layout {
    /// The owning pointers, each with its index and its target's type.
    pub fn owners(&self) -> impl Iterator<Item = (usize, &Field, StructId)> {
        self.fields.iter().enumerate().filter_map(|(index, field)| match field.role {
            Role::Owner(target) => Some((index, field, target)),
            _ => None,
        })
    }

    pub fn has_part(&self, ty: StructId, offset: u64) -> bool {
        self.parts.iter().any(|part| (part.ty, part.offset) == (ty, offset))
    }
}

impl Field {
    /// The member's own name, as the options take it.
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().and_then(|last| last.split('[').next()).unwrap_or(&self.path)
    }
}

pub(super) fn count(range: &RangeInclusive<i128>) -> usize {
    usize::try_from(range.end().abs_diff(*range.start())).map_or(usize::MAX, |gap| gap.saturating_add(1))
}

/// The bits of the range's `index`-th value.
pub(super) fn nth(range: &RangeInclusive<i128>, ty: Ty, index: usize) -> u128 {
    let Ty::Int { bits, .. } = ty else { unreachable!("only integers have ranges") };
    truncate((range.start() + index as i128) as u128, bits)
}
