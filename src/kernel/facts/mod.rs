//! Facts about the automata that hold on every run: the order of locations, the call graph and the shape of memory.

mod calls;
mod escapes;
mod footprints;
mod jumps;
mod liveness;
mod offsets;
mod order;
mod points_to;
mod regions;
mod relevance;
mod reuse;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod threads;

pub(crate) use calls::Calls;
pub(crate) use escapes::Escapes;
pub(crate) use footprints::Footprint;
pub(crate) use jumps::mark_jump_loops;
pub(crate) use liveness::Liveness;
pub(crate) use order::{Element, Order};
pub(crate) use points_to::ClassId;
pub(crate) use regions::{Content, RegionId, Regions};
pub(crate) use relevance::{edges_of_cycle, head_of, relevant_variables, variables};
pub(crate) use reuse::{Reuse, note_assumptions_on_addresses};

use crate::kernel::program::Program;

pub(crate) struct Facts {
    pub order: Order,
    pub calls: Calls,
    pub regions: Regions,
    pub reuse: Reuse,
}

impl Facts {
    pub fn of(program: &Program) -> Self {
        let regions = Regions::of(program);
        let reuse = Reuse::of(program, &regions);
        Self { order: Order::of(program), calls: Calls::of(program), regions, reuse }
    }
}
