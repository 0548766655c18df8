//! Proof by a set of shapes that is closed under the program's edges.

use itertools::Itertools;

use crate::kernel::logic::Meter;
use crate::kernel::program::Program;
use crate::kernel::shape::{Folding, Semantics, Shape};
use crate::task::Stop;

pub(super) fn are_closed(program: &Program, folding: Folding, shapes: &[Shape], meter: &Meter) -> Result<bool, Stop> {
    let (semantics, by_place) =
        (Semantics::new(program, folding), shapes.iter().into_group_map_by(|own| (own.location, &own.calls)));
    for shape in [&semantics.start()].into_iter().chain(shapes) {
        let Ok(successors) = semantics.successors(shape, meter, &|_| ())? else { return Ok(false) };
        for successor in successors {
            let listed = by_place.get(&(successor.location, &successor.calls)).map_or(&[][..], Vec::as_slice);
            meter.charge(2 * successor.objects.len() as u64 + listed.len() as u64 / 16)?;
            if !listed.iter().any(|own| own.covers(&successor)) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
