//! What a call may change. All else is as it was when the call returns, so a summary need not speak of it.

use std::collections::BTreeSet;

use super::{ClassId, Facts, RegionId};
use crate::kernel::program::{FunctionId, Op, Program, SiteId, VarId};

#[derive(Default)]
pub(crate) struct Footprint {
    pub globals: BTreeSet<VarId>,
    /// Those whose cells or shadows may be written.
    pub regions: BTreeSet<RegionId>,
    /// The classes in which objects may be made or ended.
    pub lives: BTreeSet<ClassId>,
    /// Those that may make an object.
    pub sites: BTreeSet<SiteId>,
}

impl Footprint {
    pub fn of(function: FunctionId, program: &Program, facts: &Facts) -> Self {
        let (mut footprint, regions) = (Self::default(), &facts.regions);
        let whole = |class: Option<ClassId>| class.into_iter().flat_map(|class| regions.in_class(class));
        let edges = facts.calls.reached_from(function).flat_map(|function| &facts.calls.functions[function].edges);
        for op in edges.map(|&edge| &program.edges[edge].op) {
            footprint.globals.extend(op.targets().iter().filter(|&&id| program.variables[id].function.is_none()));
            match op {
                Op::Store { address, value } => {
                    footprint.regions.extend(regions.accessed_by(address, value.ty.bytes(program.machine)));
                }
                Op::Copy { destination, .. }
                | Op::Fill { destination, .. }
                | Op::SetShadow { address: destination, .. } => {
                    footprint.regions.extend(whole(regions.class_of(destination)));
                }
                Op::Allocate { site, zeroed, .. } => {
                    footprint.sites.insert(*site);
                    footprint.lives.insert(regions.class_of_site(*site));
                    let own = whole(Some(regions.class_of_site(*site)));
                    footprint.regions.extend(own.filter(|&&region| *zeroed || regions.all[region].has_shadow));
                }
                Op::Release { pointer } => drop(footprint.lives.insert(regions.class_of_variable(*pointer))),
                Op::Free { pointer } => footprint.lives.extend(regions.class_of(pointer)),
                Op::Skip
                | Op::Assume { .. }
                | Op::Assign { .. }
                | Op::Havoc { .. }
                | Op::Call(_)
                | Op::Thread(_)
                | Op::Mark(_)
                | Op::Undefined(..)
                | Op::Halt(_)
                | Op::Unsupported(_)
                | Op::Violation(_) => {}
            }
        }
        footprint
    }
}
