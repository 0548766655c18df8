//! Facts about the automata that hold on every run: the order of locations, the call graph and the shape of memory.

mod calls;
mod jumps;
mod offsets;
mod order;
mod points_to;
mod regions;

pub(crate) use calls::Calls;
pub(crate) use jumps::mark_jump_loops;
pub(crate) use order::{Order, Place};
pub(crate) use points_to::ClassId;
pub(crate) use regions::{Content, Region, RegionId, Regions};

use crate::cfa::Program;

pub(crate) struct Facts {
    pub order: Order,
    pub calls: Calls,
    pub regions: Regions,
}

impl Facts {
    pub fn of(program: &Program) -> Self {
        Self { order: Order::of(program), calls: Calls::of(program), regions: Regions::of(program) }
    }
}
