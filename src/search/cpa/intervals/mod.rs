//! Abstract interpretation (Cousot and Cousot, 1977) of integers, pointers and memory, from loop head to loop head.
//!
//! It needs no solver. The states that it reaches become the cases of a certificate, and candidates for the other searches.

mod cases;
mod conditions;
mod evaluate;
mod first_checks;
mod flow;
mod join;
mod loads;
mod object;
mod operations;
mod packs;
mod partition;
mod slice;
mod state;
mod stores;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

pub(crate) use partition::Kind;
pub(crate) use slice::Slice;
use state::State;

use super::automata::LoopHeads;
use super::{Cpa, Reachability};
use crate::coverage::Recorder;
use crate::kernel::check::Case;
use crate::kernel::encode::{self, Encoding, Point};
use crate::kernel::facts::{Footprint, Liveness, Regions};
use crate::kernel::logic::Term;
use crate::kernel::program::{EdgeId, FunctionId, Program, SiteId};
use crate::search::numbers::Mode;
use crate::task::Stop;
use crate::tuning::{MOST_UPDATES, TURNS_BEFORE_WIDENING, TURNS_WITH_THRESHOLDS};

#[derive(Clone)]
pub(crate) struct Precision {
    pub slice: Slice,
    /// States at a loop's head are kept apart by features up to this kind.
    pub finest: Kind,
    /// How many of them at one point.
    pub most_cases: usize,
}

/// What holds whenever a run comes to a loop's head or a summarised function, if the analysis has made no mistake.
pub(crate) struct Fixpoint {
    pub cases: Vec<Reached>,
    /// The violations and unsupported edges that it could not rule out.
    pub alarms: BTreeSet<EdgeId>,
}

/// One of the states at a point.
pub(crate) struct Reached {
    pub point: Point,
    pub case: Case<Term>,
    /// What it says other than its segments, in the form for people and for other searches.
    pub conjuncts: Vec<Term>,
}

/// What all analyses of one program share.
pub(crate) struct Intervals<'a> {
    encoding: &'a Encoding<'a>,
    packs: packs::Packs<'a>,
    fixed: encode::State,
    /// The regions that only the start function writes.
    is_fixed: FixedBitSet,
    liveness: RefCell<FxHashMap<FunctionId, Rc<Liveness>>>,
    footprints: RefCell<FxHashMap<FunctionId, Rc<Footprint>>>,
}

/// One analysis, with one precision.
struct Analysis<'a> {
    shared: &'a Intervals<'a>,
    program: &'a Program,
    regions: &'a Regions,
    precision: &'a Precision,
    recorder: Option<&'a Recorder>,
    /// Whether it may take for granted that the first checks of a loop pass. Its states are then of use only for a
    /// proof of the whole program, and its alarms may be too few, so the last precision does without.
    guesses: bool,
    partitions: RefCell<partition::Partitions>,
    initial_objects: RefCell<FxHashMap<SiteId, Rc<object::Object>>>,
    consulted: RefCell<Consulted>,
    alarms: BTreeSet<EdgeId>,
    recursion: Option<FunctionId>,
}

/// What the analysis has looked at. The cases need not state the rest of memory.
#[derive(Default)]
struct Consulted {
    sites: BTreeSet<SiteId>,
    planes: BTreeSet<(SiteId, object::Plane)>,
    /// The offsets of the pointers that were loaded. `None` stands for any.
    pointers: BTreeSet<(SiteId, Option<i128>)>,
}

/// A state at a point.
#[derive(Clone)]
struct Arrival {
    point: Point,
    key: u64,
    state: State,
    /// Whether it comes from a state with the same key, so that it may be one more turn of a loop.
    is_turn: bool,
    /// How often the state has grown, and how often by a turn. One that has grown is named.
    updates: u32,
    turns: u32,
}

impl Precision {
    /// Whether it keeps what most proofs do not need: inequalities with any slope, and segments that stores make.
    fn is_fine(&self) -> bool {
        self.finest >= Kind::Frontier
    }

    /// Whether a store into a small array is followed for each index by itself.
    fn splits_offsets(&self) -> bool {
        self.finest == Kind::Constant
    }
}

impl<'a> std::ops::Deref for Analysis<'a> {
    type Target = Intervals<'a>;

    fn deref(&self) -> &Intervals<'a> {
        self.shared
    }
}

impl<'a> Intervals<'a> {
    pub fn new(encoding: &'a Encoding<'a>) -> Result<Self, Stop> {
        let (fixed, regions) = (encoding.fixed_state()?, &encoding.facts.regions);
        let is_fixed = |region| fixed.value_of(encoding.maps(region).cells) != encoding.maps(region).cells;
        let mut fixed_regions: FixedBitSet = regions.all.indices().positions(is_fixed).collect();
        fixed_regions.grow(regions.all.len());
        encoding.meter.charge(encoding.program.edges.len() as u64 / 2)?;
        let (packs, (liveness, footprints)) = (packs::Packs::of(encoding.program, regions), Default::default());
        Ok(Self { encoding, packs, fixed, is_fixed: fixed_regions, liveness, footprints })
    }

    /// Adds the functions that recurse to those that the precision summarises. Only the search for a proof of the whole
    /// program has a recorder.
    pub fn analyse(&'a self, precision: &mut Precision, recorder: Option<&Recorder>) -> Result<Fixpoint, Stop> {
        loop {
            let (program, regions, own) = (self.encoding.program, &self.encoding.facts.regions, precision.clone());
            let (partitions, initial_objects, consulted, alarms, recursion) = Default::default();
            let mut analysis = Analysis {
                shared: self,
                program,
                regions,
                precision: &own,
                recorder,
                guesses: recorder.is_some() && own.finest != Kind::Constant,
                partitions,
                initial_objects,
                consulted,
                alarms,
                recursion,
            };
            let initial = Arrival {
                point: Point::Entry(program.start),
                key: 0,
                state: State::default(),
                is_turn: false,
                updates: 0,
                turns: 0,
            };
            let mut reachability = Reachability::new(LoopHeads(self.encoding), initial)?;
            let run = reachability.run(&mut analysis, &(), self.encoding.meter);
            if let Some(function) = analysis.recursion {
                precision.slice.summarised.insert(function.raw());
                continue;
            }
            run?;
            let mut reached = reachability
                .reached()
                .into_iter()
                .skip(1)
                .sorted()
                .map(|vertex| &reachability.arg[vertex].state)
                .map(|arrival| (arrival.point, analysis.state_of(arrival)))
                .collect_vec();
            // A case from before a feature was given up is often within a later one.
            for index in 0..reached.len() {
                let (point, state) = &reached[index];
                if reached[index + 1..].iter().any(|(other, wider)| other == point && analysis.covers(wider, state)) {
                    reached[index].0 = Point::Error;
                }
                self.encoding.meter.charge(0)?;
            }
            let cases = reached
                .iter()
                .filter(|(point, _)| *point != Point::Error)
                .map(|(point, state)| analysis.case(*point, state));
            return Ok(Fixpoint { cases: cases.collect(), alarms: analysis.alarms.clone() });
        }
    }
}

impl Analysis<'_> {
    /// The first state at a point keeps the unknowns that it came with, which tell a join how the values have moved.
    fn state_of(&self, arrival: &Arrival) -> State {
        if arrival.updates == 0 { self.named(&arrival.state) } else { arrival.state.clone() }
    }
}

impl Cpa<LoopHeads<'_>> for Analysis<'_> {
    type State = Arrival;
    type Precision = ();

    fn transfer(&mut self, from: &Arrival, _: &(), _: ()) -> Result<Vec<Arrival>, Stop> {
        if from.updates > MOST_UPDATES {
            return Err(Stop::Incomplete("the ranges at a loop do not settle".into()));
        }
        let state = self.state_of(from);
        // While the loop's own state grows, this transfer will be made again, so what follows the loop can wait.
        let is_settled = |arrivals: &[(Point, State)]| {
            let mut own =
                arrivals.iter().filter(|(point, next)| *point == from.point && self.key(*point, next) == from.key);
            own.all(|(_, next)| self.covers(&state, next))
        };
        let flow = self.flow(from.point, state.clone(), &is_settled)?;
        self.recorder.inspect(|recorder| recorder.visit(&flow.visited));
        tracing::trace!(at = ?self.encoding.location_of(from.point), from.key, from.updates, edges = flow.visited.len(), effort = self.encoding.meter.spent(), conjuncts = ?self.case(from.point, &state).conjuncts);
        self.alarms.extend(flow.alarms);
        self.recursion = flow.recursion;
        if self.recursion.is_some() {
            return Err(Stop::Exhausted);
        }
        let mut arrivals = indexmap::IndexMap::<_, Vec<State>>::new();
        flow.arrivals
            .into_iter()
            .for_each(|(point, state)| arrivals.entry((point, self.key(point, &state))).or_default().push(state));
        let arrival = |((point, key), states)| {
            Some(Arrival { point, key, state: self.join_all(states)?, is_turn: key == from.key, updates: 0, turns: 0 })
        };
        Ok(arrivals.into_iter().filter_map(arrival).collect())
    }

    fn node_of(&self, arrival: &Arrival) -> Option<Point> {
        Some(arrival.point)
    }

    fn partition(&self, arrival: &Arrival) -> u64 {
        arrival.key
    }

    fn merge(&self, new: &Arrival, reached: &Arrival) -> Option<Arrival> {
        let state = self.join([self.state_of(reached), new.state.clone()], Mode::Name, false).0;
        Some(Arrival { state, updates: reached.updates + 1, turns: reached.turns, ..*new })
    }

    fn widen(&self, mut merged: Arrival, reached: &Arrival, _: &()) -> Arrival {
        merged.turns += u32::from(merged.is_turn || merged.updates > MOST_UPDATES / 4);
        if merged.turns > reached.turns.max(TURNS_BEFORE_WIDENING) {
            merged.state =
                self.join([self.state_of(reached), merged.state], Mode::Widen, merged.turns <= TURNS_WITH_THRESHOLDS).0;
        }
        merged
    }

    fn stop(&self, new: &Arrival, reached: &[&Arrival]) -> bool {
        reached.iter().any(|wider| self.covers(&self.state_of(wider), &new.state))
    }
}
