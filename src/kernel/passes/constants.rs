//! Writes to `const` objects that are not read-only, because the program itself gives them their values: locals, and
//! statics that hold addresses.

use rustc_hash::FxHashMap;

use super::edit::{self, ghost};
use crate::kernel::facts::{ClassId, Regions};
use crate::kernel::program::build::{self, binary, literal, or, read};
use crate::kernel::program::{BinaryOp, EdgeId, Expr, Op, Program, Span, Storage, Ty};

/// The `const` objects of each class: a pointer to each, and the name in its declaration.
pub(super) struct Constants(FxHashMap<ClassId, Vec<(Expr, Span)>>);

impl Constants {
    /// Leaves out the objects that only their own declarations may write. For a local, only its latest object is
    /// checked.
    pub fn new(program: &mut Program, regions: &Regions) -> Self {
        let mut writes = FxHashMap::<ClassId, Vec<EdgeId>>::default();
        let mut allocations = FxHashMap::<_, Vec<_>>::default();
        for (id, edge) in program.edges.iter_enumerated() {
            match &edge.op {
                Op::Store { address, .. }
                | Op::Copy { destination: address, .. }
                | Op::Fill { destination: address, .. } => {
                    regions.class_of(address).into_iter().for_each(|class| writes.entry(class).or_default().push(id));
                }
                Op::Allocate { target, site, .. } => allocations.entry(*site).or_default().push((id, *target)),
                _ => {}
            }
        }
        let mut constants = FxHashMap::<_, Vec<_>>::default();
        for site in program.sites.indices() {
            let declaration = program.sites[site].declaration.map(|id| &program.declarations[id]);
            let Some(name) = declaration.filter(|declaration| declaration.is_const).map(|declaration| declaration.span)
            else {
                continue;
            };
            let class = regions.class_of_site(site);
            let start = match program.sites[site].storage {
                _ if writes.get(&class).into_iter().flatten().all(|&edge| initialises(program, edge, name)) => continue,
                Storage::Static { read_only: true, .. } => continue,
                Storage::Static { .. } => build::address_of(site),
                _ => {
                    let latest = ghost(program, "latest_constant", Ty::Pointer, None);
                    for &(edge, object) in allocations.get(&site).into_iter().flatten() {
                        edit::append(program, edge, [Op::Assign { target: latest, value: read(program, object) }]);
                    }
                    read(program, latest)
                }
            };
            constants.entry(class).or_default().push((start, name));
        }
        Self(constants)
    }

    /// Whether the edge's write through the pointer is to a constant.
    pub fn is_hit(&self, program: &Program, regions: &Regions, edge: EdgeId, pointer: &Expr) -> Expr {
        let constants = regions.class_of(pointer).and_then(|class| self.0.get(&class)).into_iter().flatten();
        let others = constants.filter(|(_, name)| !initialises(program, edge, *name));
        others.map(|(start, _)| binary(BinaryOp::SameObject, pointer, start)).fold(literal(Ty::BOOL, 0), or)
    }
}

/// Whether the edge is part of the declaration of this name, or of the start function.
fn initialises(program: &Program, edge: EdgeId, name: Span) -> bool {
    let edge = &program.edges[edge];
    let holds_name = |span: Span| span.file == name.file && (span.start..=span.end).contains(&name.start);
    program.locations[edge.from].function == program.start
        || edge.origin.as_ref().is_some_and(|origin| holds_name(origin.statement))
}
