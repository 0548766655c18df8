//! Facts about the automata that hold on every run: the order of locations, the call graph and the shape of memory.

mod calls;
mod jumps;
mod offsets;
mod order;
mod points_to;
mod regions;
mod reuse;

pub(crate) use calls::Calls;
pub(crate) use jumps::mark_jump_loops;
pub(crate) use order::{Order, Place};
pub(crate) use points_to::ClassId;
pub(crate) use regions::{Content, RegionId, Regions};
pub(crate) use reuse::note_assumption_on_reuse;

use crate::cfa::Program;

pub(crate) struct Facts {
    pub order: Order,
    pub calls: Calls,
    pub regions: Regions,
    /// Whether proofs must let two objects have one address.
    pub reuses_addresses: bool,
}

impl Facts {
    pub fn of(program: &Program) -> Self {
        let regions = Regions::of(program);
        let reuses_addresses = !regions.converts_back() && reuse::is_observable(program, &regions);
        Self { order: Order::of(program), calls: Calls::of(program), regions, reuses_addresses }
    }
}
