//! Shape analysis, in rounds that keep more apart after each alarm.

use itertools::Itertools;

use crate::coverage::Recorder;
use crate::kernel::check::Certificate;
use crate::kernel::encode::Encoding;
use crate::kernel::program::{Op, Program, Storage, Ty};
use crate::kernel::shape::{Alarm, Folding, Semantics, Shape, Trouble, Value};
use crate::search::cpa::{Detail, Generaliser, Merges, Reachability, ShapeCpa};
use crate::task::Stop;

/// Whether the program may build a linked structure.
pub(crate) fn suits(program: &Program) -> bool {
    let ops = || program.edges.iter().map(|edge| &edge.op);
    ops().any(|op| matches!(op, Op::Allocate { site, .. } if program.sites[*site].storage == Storage::Heap))
        && ops().any(|op| matches!(op, Op::Store { value, .. } if value.ty == Ty::Pointer))
}

pub(crate) fn search(encoding: &Encoding, recorder: &Recorder) -> Result<Certificate, Stop> {
    let (Encoding { program, facts, meter, .. }, mut folding, mut detail) =
        (encoding, Folding::default(), Detail::Links);
    loop {
        let merges = &Merges { program, order: &facts.order, found: Default::default() };
        let (semantics, generaliser) =
            (Semantics::new(program, folding), Generaliser::new(program, &facts.order, detail));
        let mut reachability = Reachability::new(merges, semantics.start())?;
        let mut cpa = ShapeCpa { semantics, merges, generaliser, meter, recorder, alarm: None };
        let result = reachability.run(&mut cpa, &(), meter);
        let shapes = reachability.reached().into_iter().skip(1).map(|vertex| &reachability.arg[vertex].state);
        tracing::debug!(?detail, ?folding, shapes = shapes.len(), effort = meter.spent(), "a round ends");
        let Some(Alarm(location, trouble)) = cpa.alarm else {
            return result.map(|_| Certificate::Shapes { folding, shapes: shapes.cloned().collect() });
        };
        let place = program
            .outgoing(location)
            .next()
            .map(|(edge, _)| format!(" at {}", program.place(edge)))
            .unwrap_or_default();
        tracing::debug!(?trouble, place);
        match (trouble, detail) {
            (Trouble::Loss, _) if !folding.keeps_unread => folding.keeps_unread = true,
            _ if !folding.back_comes_first && shapes.clone().any(is_upside_down) => folding.back_comes_first = true,
            (Trouble::Sharing, _) if !folding.back_comes_first => folding.back_comes_first = true,
            (Trouble::Sharing, _) => {
                return Err(Stop::Incomplete(format!("the heap{place} is not made of lists and trees")));
            }
            (_, Detail::Links) => detail = Detail::Colours,
            (_, Detail::Colours) if !folding.keeps_sites => folding.keeps_sites = true,
            (_, Detail::Colours) => (detail, folding.keeps_sites) = (Detail::Counters, false),
            (_, Detail::Counters) => detail = Detail::Ends,
            (_, Detail::Ends) => detail = Detail::Lengths,
            (_, Detail::Lengths) => detail = Detail::Neighbours,
            (Trouble::Unsupported(what), _) => {
                return Err(Stop::Incomplete(format!("the shapes do not follow {what}{place}")));
            }
            (Trouble::Loss, _) => return Err(Stop::Incomplete(format!("the shapes do not rule out a leak{place}"))),
            (Trouble::Failure, _) => {
                return Err(Stop::Incomplete(format!("the shapes do not rule out a failure{place}")));
            }
        }
    }
}

/// Whether some object points back in the same way from two cells, as the children's links to their parent would make it.
fn is_upside_down(shape: &Shape) -> bool {
    shape.objects.values().any(|object| {
        !object
            .cells
            .values()
            .flat_map(|cell| &cell.values)
            .filter(|value| matches!(value, Value::Back(_)))
            .all_unique()
    })
}
