//! Symbolic execution in a weak topological order, merging the paths that meet.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::guards::{Flow, GuardId, Guards};
use super::stacks::StackId;
use super::unrolling::{Limiter, Loops};
use super::{Cuts, Encoding, Point, Runs, State, SummaryUse, View, Walk};
use crate::kernel::facts::{Element, RegionId};
use crate::kernel::logic::{Symbol, Term};
use crate::kernel::program::{EdgeId, LocId, Op, Program};
use crate::task::Stop;

/// An input that a run takes at an edge if the guard holds. For a fill, it is a map of one region's cells.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Choice {
    pub edge: EdgeId,
    pub region: Option<RegionId>,
    pub guard: Term,
    pub value: Term,
}

pub(super) enum Policy<'e> {
    Cut(&'e View),
    Unroll(Limiter<'e>),
}

pub(super) struct Executor<'e> {
    pub encoding: &'e Encoding<'e>,
    pub program: &'e Program,
    pub policy: Policy<'e>,
    pub guards: Guards,
    /// Of the function whose edge is under way.
    pub activation: u32,
    /// What must hold for the edge under way to be defined, if only such runs count.
    pub requirements: Vec<Term>,
    pub choices: Vec<Choice>,
    pub calls: Vec<SummaryUse>,
    pub visited: Vec<EdgeId>,
    exits: IndexMap<Point, Vec<Flow>, FxBuildHasher>,
    pub inputs: u32,
    /// Without one, all paths are followed at once.
    pub walk: Option<Walk<'e>>,
}

/// The flows that wait at each position of one activation.
type Pending = BTreeMap<usize, SmallVec<[Flow; 2]>>;

impl<'e> Executor<'e> {
    pub fn new(encoding: &'e Encoding<'e>, policy: Policy<'e>) -> Self {
        let (requirements, choices, calls, visited, exits) = Default::default();
        let (program, guards) = (encoding.program, Guards::new());
        Self {
            encoding,
            program,
            policy,
            guards,
            activation: 0,
            requirements,
            choices,
            calls,
            visited,
            exits,
            inputs: 0,
            walk: None,
        }
    }

    /// Follows every path from a location, and gives the guard and the state for each point where some end.
    pub fn run(
        &mut self,
        mut stack: StackId,
        location: LocId,
        state: State,
    ) -> Result<Vec<(Point, Term, State)>, Stop> {
        let mut returned = self.follow(stack, location, Flow { guard: Guards::TRUE, state }, true)?;
        while let Some(mut flow) = returned.take() {
            let frame = self.encoding.top(stack);
            match frame.caller {
                Some((caller, edge)) => {
                    self.leave(&mut flow.state, stack);
                    returned = self.follow(caller, self.program.edges[edge].to, flow, false)?;
                    stack = caller;
                }
                None if frame.function != self.program.start => {
                    self.leave_objects(&mut flow.state, stack);
                    self.end(Point::Exit(frame.function), flow);
                }
                None => {}
            }
        }
        let exits = std::mem::take(&mut self.exits).into_iter();
        Ok(exits
            .filter_map(|(point, flows)| {
                self.guards.merge(flows).map(|flow| (point, self.guards.term(flow.guard), flow.state))
            })
            .collect())
    }

    /// Gives the flow that comes to the function's exit. `begins` says that a block begins at `start`, so that it does not
    /// end there at once if that is a cut point.
    pub fn follow(&mut self, stack: StackId, start: LocId, flow: Flow, begins: bool) -> Result<Option<Flow>, Stop> {
        let (order, frame) = (&self.encoding.facts.order, self.encoding.top(stack));
        let (mut pending, mut loops, mut returned) = (Pending::new(), Loops::default(), None);
        if begins || !self.is_cut(start) {
            pending.entry(order.position(start)).or_default().push(flow);
        } else {
            self.end(Point::At(stack, start), flow);
        }
        while let Some((position, mut flows)) = pending.pop_first() {
            let Some(flow) = (if flows.len() == 1 { flows.pop() } else { self.guards.merge(flows) }) else { continue };
            self.encoding.meter.charge(self.visited.len().is_multiple_of(4).into())?;
            let location = match order.element(position) {
                Element::Latch(head) if self.repeats(&mut loops, head, flow.guard)? => head,
                Element::Latch(_) => continue,
                Element::At(exit) if exit == self.program.functions[frame.function].exit => {
                    returned = Some(flow);
                    continue;
                }
                Element::At(location) => loops.enter(order, location),
            };
            for (to, flow) in self.step(stack, location, flow, &mut loops)? {
                let is_back = order.position(to) <= order.position(location);
                match order.latch(to).filter(|_| is_back) {
                    _ if self.is_cut(to) => self.end(Point::At(stack, to), flow),
                    latch => pending.entry(latch.unwrap_or(order.position(to))).or_default().push(flow),
                }
            }
        }
        Ok(returned)
    }

    fn step(
        &mut self,
        stack: StackId,
        location: LocId,
        flow: Flow,
        loops: &mut Loops,
    ) -> Result<SmallVec<[(LocId, Flow); 2]>, Stop> {
        let outgoing = &self.program.locations[location].outgoing;
        self.activation = self.encoding.top(stack).activation;
        self.visited.extend(outgoing);
        let Some(&first) = outgoing.first() else { return Ok(SmallVec::new()) };
        let Op::Assume { condition, .. } = &self.program.edges[first].op else {
            self.walk.iter_mut().for_each(|walk| walk.edges.push(first));
            return Ok(self
                .perform(stack, first, flow)?
                .map(|flow| (self.program.edges[first].to, flow))
                .into_iter()
                .collect());
        };
        let value = self.evaluate(&flow.state, condition).bits;
        loops.note_test(self.encoding, location, condition, value);
        let Some(flow) = self.defined_part(flow) else { return Ok(SmallVec::new()) };
        let ways = self.program.outgoing(location).filter_map(|(id, edge)| {
            let literal = value.negated_unless(matches!(edge.op, Op::Assume { holds: true, .. }));
            let (guard, mut state) = (self.guards.and(flow.guard, literal)?, flow.state.clone());
            if self.program.is_strict() {
                self.guards.separate(&mut state, literal);
            }
            Some((id, Flow { guard, state }))
        });
        let mut ways = ways.collect();
        self.walk.iter_mut().try_for_each(|walk| walk.choose(&mut ways, &self.guards))?;
        Ok(ways.into_iter().map(|(edge, flow)| (self.program.edges[edge].to, flow)).collect())
    }

    fn is_cut(&self, location: LocId) -> bool {
        match self.policy {
            Policy::Cut(View { cuts: Cuts::EveryLocation, .. }) => {
                !self.program.locations[location].outgoing.is_empty()
            }
            Policy::Cut(_) => self.encoding.facts.order.latch(location).is_some(),
            Policy::Unroll(_) => false,
        }
    }

    pub fn end(&mut self, point: Point, mut flow: Flow) {
        if let Point::Error | Point::Beyond = point {
            flow.state = State::default();
        }
        self.exits.entry(point).or_default().push(flow);
    }

    /// Notes that the edge under way is undefined unless the condition holds. Says whether it can be taken for granted.
    pub fn require(&mut self, condition: Term) -> bool {
        if self.encoding.runs == Runs::Defined {
            self.requirements.push(condition);
        }
        self.encoding.runs == Runs::Defined || condition.is_true()
    }

    pub fn defined_part(&mut self, flow: Flow) -> Option<Flow> {
        let guard =
            self.requirements.drain(..).try_fold(flow.guard, |guard, condition| self.guards.and(guard, condition))?;
        Some(Flow { guard, ..flow })
    }

    pub fn fresh(&mut self) -> Symbol {
        self.inputs += 1;
        Symbol::Input { index: self.inputs, step: 0 }
    }

    /// Records that a run which takes the edge here asks for this input.
    pub fn choose(&mut self, guard: GuardId, edge: EdgeId, region: Option<RegionId>, value: Term) -> Term {
        self.choices.push(Choice { edge, region, guard: self.guards.term(guard), value });
        value
    }
}
