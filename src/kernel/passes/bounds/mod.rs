//! The bounds of member arrays and rows, for the pointers that they decay to.
//!
//! Two companions of a pointer variable hold the array's offset and its size, which is 0 for no bounds. For pointers in
//! memory, see [`Watches`].

mod watches;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::companions::Companions;
use super::edit;
use super::{Fault, Guard};
use crate::kernel::facts::{RegionId, Regions};
use crate::kernel::program::build::{self, and, base, binary, differs, or, read, size_type, unary};
use crate::kernel::program::{BinaryOp, EdgeId, Expr, ExprKind, Mark, Op, Program, Ty, UnaryOp, VarId, flows};
use crate::task::Label;
use watches::Watches;

pub(super) struct Bounds {
    starts: Companions,
    lengths: Companions,
    watches: Watches,
}

/// Where a pointer with bounds may get to.
#[derive(Default)]
struct Holders {
    variables: FxHashSet<VarId>,
    regions: BTreeSet<RegionId>,
}

impl Holders {
    fn of(program: &Program, regions: &Regions, includes_memory: bool) -> Self {
        let region = |address: &Expr| regions.accessed_by(address, Ty::Pointer.bytes(program.machine));
        let is_bounded = |this: &Self, value: &Expr| match &base(value).kind {
            ExprKind::Var(variable) => this.variables.contains(variable),
            ExprKind::Load(address) => {
                value.ty == Ty::Pointer && region(address).is_some_and(|id| this.regions.contains(&id))
            }
            _ => false,
        };
        let mut this = Self::default();
        loop {
            let known = this.variables.len() + this.regions.len();
            for edge in &program.edges {
                match &edge.op {
                    Op::Mark(Mark::Bounds { pointer, size }) if size.integer() != Some(0) => {
                        this.variables.insert(*pointer);
                    }
                    Op::Store { address, value } if includes_memory && is_bounded(&this, value) => {
                        this.regions.extend(region(address));
                    }
                    op => flows(program, op, |target, value| {
                        if is_bounded(&this, value) {
                            this.variables.insert(target);
                        }
                    }),
                }
            }
            if this.variables.len() + this.regions.len() == known {
                return this;
            }
        }
    }
}

impl Bounds {
    /// Without `includes_memory`, a pointer that is stored keeps only the bounds of its object.
    pub fn new(program: &mut Program, regions: &Regions, includes_memory: bool) -> Self {
        let (holders, ty) = (Holders::of(program, regions, includes_memory), size_type(program));
        let [starts, lengths] = [(); 2].map(|()| Companions::new(program, holders.variables.iter().copied(), |_| ty));
        Self { starts, lengths, watches: Watches::new(program, holders.regions) }
    }

    /// The offset and the size of the pointer's array. `None` if it never has one.
    fn of(&self, program: &Program, regions: &Regions, pointer: &Expr) -> Option<[Expr; 2]> {
        match &base(pointer).kind {
            ExprKind::Var(variable) => {
                Some([self.starts.get(*variable)?, self.lengths.get(*variable)?].map(|ghost| read(program, ghost)))
            }
            ExprKind::Load(address) if pointer.ty == Ty::Pointer => self.watches.bounds_at(program, regions, address),
            _ => None,
        }
    }

    pub fn guard(&self, program: &Program, regions: &Regions, pointer: &Expr, size: &Expr) -> Option<Guard> {
        let [start, length] = self.of(program, regions, pointer)?;
        let offset = binary(BinaryOp::Subtract, unary(start.ty, UnaryOp::ObjectOffset, pointer), &start);
        let outside = or(
            binary(BinaryOp::Less, &length, size),
            binary(BinaryOp::Greater, &offset, binary(BinaryOp::Subtract, &length, size)),
        );
        let fails = and(and(differs(&length, 0), differs(size, 0)), outside);
        Some(Guard {
            label: Label::ValidDeref,
            fails,
            fault: Fault::Overrun { pointer: pointer.clone(), size: size.clone(), start, length },
        })
    }

    /// An array that is reached through a pointer with bounds must lie within them, or start at their end.
    pub fn guard_nesting(&self, program: &Program, regions: &Regions, op: &Op) -> Option<Guard> {
        let Op::Mark(Mark::Bounds { pointer, size }) = op else { return None };
        let guard = self.guard(program, regions, &read(program, *pointer), size)?;
        let Fault::Overrun { pointer, start, length, .. } = &guard.fault else { return None };
        let is_at_end = binary(
            BinaryOp::Equal,
            unary(start.ty, UnaryOp::ObjectOffset, pointer),
            binary(BinaryOp::Add, start, length),
        );
        Some(Guard { fails: and(guard.fails, build::not(&is_at_end)), ..guard })
    }

    pub fn follow(&self, program: &mut Program, regions: &Regions, edge: EdgeId) {
        if let Op::Mark(Mark::Bounds { pointer, size }) = &program.edges[edge].op
            && let Some((start, length)) = self.starts.get(*pointer).zip(self.lengths.get(*pointer))
        {
            let offset = unary(size.ty, UnaryOp::ObjectOffset, read(program, *pointer));
            return edit::append(
                program,
                edge,
                [Op::Assign { target: start, value: offset }, Op::Assign { target: length, value: size.clone() }],
            );
        }
        let of = |program: &Program, pointer: &Expr| self.of(program, regions, pointer);
        self.starts.follow(program, edge, |program, pointer| of(program, pointer).map(|[start, _]| start));
        self.lengths.follow(program, edge, |program, pointer| of(program, pointer).map(|[_, length]| length));
        self.watches.follow(program, regions, edge, of);
    }
}
