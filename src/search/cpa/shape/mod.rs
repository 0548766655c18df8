//! Shape analysis. Trees that look alike from their roots are merged, as in abstract regular tree model checking
//! (Bouajjani, Habermehl, Rogalewicz and Vojnar, 2006), and so are shapes whose roots look alike.

mod generalise;

use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

pub(crate) use generalise::{Detail, Generaliser};

use super::{Automaton, Cpa};
use crate::coverage::Recorder;
use crate::explain::ShapeGraph;
use crate::kernel::facts::Order;
use crate::kernel::logic::Meter;
use crate::kernel::program::{EdgeId, LocId, Program};
use crate::kernel::shape::{Alarm, Semantics, Shape, Trouble};
use crate::task::Stop;
use crate::tuning::{MOST_SHAPE_CELLS, MOST_SHAPE_ROOTS};

/// The locations at which paths meet, each with the calls under way. They are numbered as they are found.
pub(crate) struct Merges<'a> {
    pub program: &'a Program,
    pub order: &'a Order,
    pub found: RefCell<IndexSet<(u32, Vec<u32>), FxBuildHasher>>,
}

pub(crate) struct ShapeCpa<'a> {
    pub semantics: Semantics<'a>,
    pub merges: &'a Merges<'a>,
    pub generaliser: Generaliser<'a>,
    pub meter: &'a Meter<'a>,
    pub recorder: &'a Recorder,
    /// What has ended the analysis.
    pub alarm: Option<Alarm>,
}

impl Merges<'_> {
    fn number(&self, shape: &Shape) -> usize {
        self.found.borrow_mut().insert_full((shape.location, shape.calls.clone())).0
    }
}

impl Automaton for &Merges<'_> {
    type Node = usize;
    type Edge = ();
    type Rank = Vec<usize>;

    fn entry(&self) -> usize {
        self.found.borrow_mut().insert_full((self.program.entry().raw(), Vec::new())).0
    }

    fn successors(&self, node: usize) -> Result<Vec<((), usize)>, Stop> {
        Ok(vec![((), node)])
    }

    fn is_target(&self, _: usize) -> bool {
        false
    }

    /// A loop's body settles before its head is taken up again, and the loop before what follows it.
    fn rank(&self, node: usize) -> Vec<usize> {
        let (location, calls) = &self.found.borrow()[node];
        let (location, calls) =
            (LocId::from_raw(*location), calls.iter().map(|&call| self.program.edges[call as usize].from));
        let own = self.order.latch(location).unwrap_or(self.order.position(location));
        calls.map(|call| self.order.position(call)).chain([own]).collect()
    }

    fn may_close_cycle(&self, _: usize, to: usize) -> bool {
        self.order.latch(LocId::from_raw(self.found.borrow()[to].0)).is_some()
    }
}

impl Cpa<&Merges<'_>> for ShapeCpa<'_> {
    type State = Shape;
    type Precision = ();

    fn transfer(&mut self, shape: &Shape, (): &(), (): ()) -> Result<Vec<Shape>, Stop> {
        let place = || {
            self.merges
                .program
                .outgoing(LocId::from_raw(shape.location))
                .next()
                .map(|own| self.merges.program.place(own.0))
        };
        tracing::trace!("at {} {:?}:{}", shape.location, place(), ShapeGraph::of(self.merges.program, shape));
        let visit = |edge: EdgeId| {
            if !self.recorder.has_visited(edge) {
                self.recorder.visit(&[edge]);
            }
        };
        if shape.objects.values().any(|object| object.cells.len() > MOST_SHAPE_CELLS) {
            return Err(Stop::Incomplete("the shapes do not summarise the cells of a large array".into()));
        }
        let found = match shape.roots().count() > MOST_SHAPE_ROOTS + shape.variables.len() {
            true => Err(Alarm(LocId::from_raw(shape.location), Trouble::Sharing)),
            false => self.semantics.successors(shape, self.meter, &visit)?,
        };
        found.map_err(|alarm| {
            self.alarm = Some(alarm);
            Stop::Exhausted
        })
    }

    fn node_of(&self, shape: &Shape) -> Option<usize> {
        Some(self.merges.number(shape))
    }

    fn adjust(&self, shape: Shape, (): &(), _: usize) -> Shape {
        self.meter.add(4 * shape.objects.len() as u64);
        self.generaliser.generalised(shape)
    }

    fn partition(&self, shape: &Shape) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(self.generaliser.key(shape))
    }

    /// Should two keys have one hash, the proof fails its check.
    fn merge(&self, new: &Shape, reached: &Shape) -> Option<Shape> {
        self.meter.add(8 * reached.objects.len() as u64);
        Some(self.generaliser.joined(new, reached))
    }

    fn widen(&self, merged: Shape, reached: &Shape, (): &()) -> Shape {
        self.generaliser.widened(merged, reached)
    }

    fn stop(&self, new: &Shape, reached: &[&Shape]) -> bool {
        reached.iter().any(|own| own.covers(new))
    }
}
