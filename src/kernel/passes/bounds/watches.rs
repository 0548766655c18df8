//! The bounds of pointers that are stored in memory.
//!
//! Memory has no room for bounds, so ghost variables keep those of one stored pointer in each region. When another
//! pointer with bounds is stored or copied there, the run chooses which of the two to watch. That misses no fault: the
//! pointer of a bad access came there by a single chain of stores, copies and loads, and some run watches each link of
//! that chain in turn. A pointer that is taken apart into numbers loses its bounds.

use std::collections::BTreeMap;

use crate::kernel::facts::{RegionId, Regions};
use crate::kernel::passes::edit::{self, ghost};
use crate::kernel::program::build::{
    self, and, binary, cast, differs, literal, not, read, same_object, size_type, unary,
};
use crate::kernel::program::{BinaryOp, Choice, EdgeId, Expr, Op, Program, Ty, UnaryOp, VarId};

pub(super) struct Watches(BTreeMap<RegionId, Watch>);

/// Unless `length` is 0, the pointer that is stored at `cell` belongs to the array at offset `start` of its object.
struct Watch {
    cell: VarId,
    start: VarId,
    length: VarId,
}

impl Watches {
    pub fn new(program: &mut Program, regions: impl IntoIterator<Item = RegionId>) -> Self {
        Self(regions.into_iter().map(|region| (region, Watch::new(program))).collect())
    }

    /// The start and the length of the array of the pointer that is stored at the address.
    pub fn bounds_at(&self, program: &Program, regions: &Regions, address: &Expr) -> Option<[Expr; 2]> {
        let bytes = Ty::Pointer.bytes(program.machine);
        let watch = self.0.get(&regions.accessed_by(address, bytes)?)?;
        let is_watched = watch.lies_within(program, address, &literal(size_type(program), bytes.into()));
        Some([read(program, watch.start), zero_unless(is_watched, &read(program, watch.length))])
    }

    /// Keeps the watches up to date across the edge. `bounds_of` gives the start and the length for a pointer.
    pub fn follow(
        &self,
        program: &mut Program,
        regions: &Regions,
        edge: EdgeId,
        bounds_of: impl Fn(&Program, &Expr) -> Option<[Expr; 2]>,
    ) {
        if self.0.is_empty() {
            return;
        }
        let in_class = |pointer: &Expr| {
            let all = regions.class_of(pointer).map_or(&[][..], |class| regions.in_class(class));
            all.iter().filter_map(|region| self.0.get(region))
        };
        match program.edges[edge].op.clone() {
            Op::Store { address, value } => {
                let bytes = value.ty.bytes(program.machine);
                let Some(watch) = regions.accessed_by(&address, bytes).and_then(|id| self.0.get(&id)) else { return };
                let arrival = bounds_of(program, &value).map(|bounds| (address.clone(), bounds));
                watch.write(program, edge, &address, &literal(size_type(program), bytes.into()), arrival);
            }
            Op::Copy { destination, source, size } => {
                for watch in in_class(&destination) {
                    let cell = build::advance(&destination, &watch.distance_from(program, &source));
                    let length = zero_unless(watch.lies_within(program, &source, &size), &read(program, watch.length));
                    watch.write(program, edge, &destination, &size, Some((cell, [read(program, watch.start), length])));
                }
            }
            Op::Fill { destination, size, .. } => {
                in_class(&destination).for_each(|watch| watch.write(program, edge, &destination, &size, None));
            }
            _ => {}
        }
    }
}

impl Watch {
    fn new(program: &mut Program) -> Self {
        let cell = ghost(program, "watched_cell", Ty::Pointer, None);
        program.weak_pointers.push(cell);
        let ty = size_type(program);
        Self {
            cell,
            start: ghost(program, "watched_start", ty, None),
            length: ghost(program, "watched_length", ty, None),
        }
    }

    /// The bytes from the address to the cell. It wraps if the cell comes first.
    fn distance_from(&self, program: &Program, address: &Expr) -> Expr {
        let offset = |pointer: &Expr| unary(size_type(program), UnaryOp::ObjectOffset, pointer);
        binary(BinaryOp::Subtract, offset(&read(program, self.cell)), offset(address))
    }

    /// Whether the whole cell is among the `size` bytes at the address.
    fn lies_within(&self, program: &Program, address: &Expr, size: &Expr) -> Expr {
        let width = literal(size.ty, Ty::Pointer.bytes(program.machine).into());
        let last = binary(BinaryOp::Subtract, size, &width);
        let fits = and(
            binary(BinaryOp::LessOrEqual, &width, size),
            binary(BinaryOp::LessOrEqual, self.distance_from(program, address), &last),
        );
        and(same_object(read(program, self.cell), address), fits)
    }

    /// Whether any byte of the cell is among the `size` bytes at the address.
    fn overlaps(&self, program: &Program, address: &Expr, size: &Expr) -> Expr {
        let rest = literal(size.ty, (Ty::Pointer.bytes(program.machine) - 1).into());
        let to_last_byte = binary(BinaryOp::Add, self.distance_from(program, address), &rest);
        let meets = and(differs(size, 0), binary(BinaryOp::Less, &to_last_byte, binary(BinaryOp::Add, size, &rest)));
        and(same_object(read(program, self.cell), address), meets)
    }

    /// The edge writes `size` bytes at the address. With an `arrival`, they include a cell whose pointer has these
    /// bounds.
    fn write(
        &self,
        program: &mut Program,
        edge: EdgeId,
        address: &Expr,
        size: &Expr,
        arrival: Option<(Expr, [Expr; 2])>,
    ) {
        let function = program.locations[program.edges[edge].from].function;
        // The new bounds may depend on the watch, so they are saved before it changes.
        let arrival =
            arrival.map(|(cell, bounds)| (cell, bounds.map(|value| edit::value_before(program, edge, value))));
        let value = zero_unless(not(self.overlaps(program, address, size)), &read(program, self.length));
        let location = edit::insert(program, program.edges[edge].from, Op::Assign { target: self.length, value });
        let Some((cell, [start, length])) = arrival else { return };

        let origin = edit::plain_origin(program, location);
        let (done, arrives) = edit::branch(program, location, differs(&length, 0));
        let takes = program.add_location(function);
        program.add_edge(takes, done, Op::Assign { target: self.cell, value: cell }, origin.clone());
        edit::insert(program, takes, Op::Assign { target: self.start, value: start });
        edit::insert(program, takes, Op::Assign { target: self.length, value: length });
        program.add_edge(arrives, takes, Op::Skip, origin.clone());

        // A free watch is taken without a choice, so that most programs get no further input.
        let lives = differs(&unary(size.ty, UnaryOp::ObjectSize, read(program, self.cell)), 0);
        let (_, is_busy) = edit::branch(program, arrives, and(differs(&read(program, self.length), 0), lives));
        let (target, chosen) = (program.add_temporary(Ty::BOOL, Some(function)), program.add_location(function));
        let choice = Choice::Library("the stored pointer whose bounds are checked".into());
        program.add_edge(is_busy, chosen, Op::Havoc { target, choice }, origin.clone());
        for (to, holds) in [(takes, false), (done, true)] {
            program.add_edge(chosen, to, Op::Assume { condition: read(program, target), holds }, origin.clone());
        }
    }
}

fn zero_unless(condition: Expr, value: &Expr) -> Expr {
    binary(BinaryOp::And, value, unary(value.ty, UnaryOp::Negate, cast(value.ty, condition)))
}
