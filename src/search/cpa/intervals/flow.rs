//! From one loop head to the next ones, in a weak topological order and with calls inlined, as the blocks go.

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;

use super::Analysis;
use super::first_checks::first_checks;
use super::object::Cell;
use super::state::{State, Value, site_of};
use crate::kernel::encode::{Point, StackId};
use crate::kernel::facts::{Element, Footprint, Liveness};
use crate::kernel::logic::count_work;
use crate::kernel::program::{Call, EdgeId, FunctionId, LocId, Op};
use crate::search::numbers::{Linear, Mode};
use crate::task::Stop;
use crate::tuning::MOST_UNKNOWNS;

/// Where the runs from one state come to.
#[derive(Default)]
pub(super) struct Flow {
    pub arrivals: Vec<(Point, State)>,
    /// The edges that are violations or are not supported.
    pub alarms: Vec<EdgeId>,
    /// A function that must be summarised, because it was called while it ran.
    pub recursion: Option<FunctionId>,
    pub visited: Vec<EdgeId>,
}

/// Gets the arrivals from a loop's body, and says whether to follow the runs that have left the loop.
type Gate<'g> = &'g dyn Fn(&[(Point, State)]) -> bool;

impl Analysis<'_> {
    pub(super) fn flow(&self, point: Point, state: State, gate: Gate) -> Result<Flow, Stop> {
        let (mut stack, start) = match point {
            Point::At(stack, head) => (stack, head),
            Point::Entry(function) => (self.encoding.enter(function, None), self.program.functions[function].entry),
            _ => unreachable!("no block begins at {point:?}"),
        };
        let mut flow = Flow::default();
        let mut returned = self.follow(&mut flow, stack, start, vec![state], Some(gate))?;
        while let Some((caller, edge)) = self.encoding.top(stack).caller.filter(|_| !returned.is_empty()) {
            returned.iter_mut().for_each(|state| self.leave(state, edge));
            returned = self.follow(&mut flow, caller, self.program.edges[edge].to, returned, None)?;
            stack = caller;
        }
        Ok(flow)
    }

    /// Gives the states at the function's exit. With a gate, a block begins at `start`.
    fn follow(
        &self,
        flow: &mut Flow,
        stack: StackId,
        start: LocId,
        states: Vec<State>,
        gate: Option<Gate>,
    ) -> Result<Vec<State>, Stop> {
        let (order, exit) =
            (&self.encoding.facts.order, self.program.functions[self.encoding.top(stack).function].exit);
        // At each position, the states and how many edges they have come by.
        let (mut pending, mut returned) = (BTreeMap::<usize, (Vec<State>, usize)>::new(), Vec::new());
        let mut gate = match gate {
            None if order.latch(start).is_some() => return Ok(self.arrive(flow, stack, start, states)),
            gate => gate.zip(order.latch(start)),
        };
        pending.insert(order.position(start), (states, 1));
        while let Some((position, (mut states, ways))) = pending.pop_first() {
            let Element::At(location) = order.element(position) else { unreachable!("back edges end at heads") };
            if gate.take_if(|(_, latch)| position > *latch).is_some_and(|(gate, _)| !gate(&flow.arrivals)) {
                return Ok(Vec::new());
            }
            self.encoding.meter.charge(states.len() as u64)?;
            if ways > 1 {
                states.iter_mut().for_each(|state| self.drop_dead_variables(state, location));
            }
            if ways > 1 || states.len() > 2 * self.precision.most_cases {
                states = self.merge(states);
            }
            for state in states
                .iter_mut()
                .filter(|state| state.numbers.unknown_count() > MOST_UNKNOWNS + 2 * state.variables.len())
            {
                *state = self.join([state.clone(), state.clone()], Mode::Merge, false).0;
            }
            if location == exit {
                returned = states;
                continue;
            }
            for (to, states) in
                self.step(flow, stack, location, states)?.into_iter().filter(|(_, states)| !states.is_empty())
            {
                if order.latch(to).is_some() {
                    self.arrive(flow, stack, to, states);
                } else {
                    let (waiting, ways) = pending.entry(order.position(to)).or_default();
                    waiting.extend(states);
                    *ways += 1;
                }
            }
        }
        Ok(if gate.is_some_and(|(gate, _)| !gate(&flow.arrivals)) { Vec::new() } else { returned })
    }

    fn step(
        &self,
        flow: &mut Flow,
        stack: StackId,
        location: LocId,
        states: Vec<State>,
    ) -> Result<Vec<(LocId, Vec<State>)>, Stop> {
        let Some((id, edge)) = self.program.outgoing(location).next() else { return Ok(Vec::new()) };
        flow.visited.extend(&self.program.locations[location].outgoing);
        count_work(
            states.iter().map(|state| 12 + state.variables.len() / 2 + state.numbers.unknown_count()).sum::<usize>()
                as u64,
        );
        let focused = states.into_iter().flat_map(|state| self.focus(state, &edge.op));
        let states = match &edge.op {
            Op::Assume { condition, .. } => {
                let mut outcomes = [Vec::new(), Vec::new()];
                for more in focused.map(|state| self.split(state, condition)) {
                    outcomes.iter_mut().zip(more).for_each(|(states, more)| states.extend(more));
                }
                let mut take =
                    |op: &Op| std::mem::take(&mut outcomes[usize::from(matches!(op, Op::Assume { holds: true, .. }))]);
                return Ok(self.program.outgoing(location).map(|(_, edge)| (edge.to, take(&edge.op))).collect());
            }
            Op::Call(call) => self.call(flow, stack, id, call, focused.collect())?,
            Op::Violation(_) | Op::Unsupported(_) => {
                flow.alarms.push(id);
                Vec::new()
            }
            op => focused.flat_map(|state| self.perform(state, op)).collect(),
        };
        Ok(vec![(edge.to, states)])
    }

    fn call(
        &self,
        flow: &mut Flow,
        stack: StackId,
        edge: EdgeId,
        call: &Call,
        mut states: Vec<State>,
    ) -> Result<Vec<State>, Stop> {
        let callee = &self.program.functions[call.callee];
        let mut arguments = Vec::new();
        for state in &mut states {
            arguments.push(call.arguments.iter().map(|argument| self.evaluate(state, argument)).collect_vec());
            self.drop_dead_variables(state, self.program.edges[edge].to);
        }
        let bind = |state: &mut State, arguments: Vec<Value>| {
            callee
                .parameters
                .iter()
                .zip(arguments)
                .for_each(|(&parameter, value)| self.assign(state, parameter, Some(value)));
        };
        if self.precision.slice.summarised.contains(&call.callee.raw()) {
            let footprint = self.footprint(call.callee);
            for (state, arguments) in states.iter_mut().zip(arguments) {
                if self.encoding.facts.calls.functions[call.callee].may_fail_or_recurse {
                    let mut at_entry = state.clone();
                    at_entry.retain_variables(|variable, _| self.program.variables[variable].function.is_none());
                    bind(&mut at_entry, arguments);
                    flow.arrivals.push((Point::Entry(call.callee), self.without_clutter(at_entry)));
                }
                self.forget(state, &footprint);
                call.results.iter().for_each(|&result| state.set(result, None));
            }
            return Ok(states);
        }
        let frame = self.encoding.enter(call.callee, Some((stack, edge)));
        if self.encoding.top(frame).activation > 0 {
            flow.recursion = Some(call.callee);
            return Ok(Vec::new());
        }
        states.iter_mut().zip(arguments).for_each(|(state, arguments)| bind(state, arguments));
        let mut returned = self.follow(flow, frame, callee.entry, states, None)?;
        returned.iter_mut().for_each(|state| self.leave(state, edge));
        Ok(returned)
    }

    fn leave(&self, state: &mut State, edge: EdgeId) {
        let Op::Call(call) = &self.program.edges[edge].op else { unreachable!("only a call makes a frame") };
        let results = self.program.functions[call.callee]
            .results
            .iter()
            .map(|result| state.variables.get(result).cloned())
            .collect_vec();
        state.retain_variables(|variable, _| self.program.variables[variable].function != Some(call.callee));
        call.results.iter().zip(results).for_each(|(&target, result)| self.assign(state, target, result));
        state.forget_objects(|code, _| {
            self.encoding.facts.calls.functions[call.callee].allocas.contains(&site_of(code))
        });
    }

    fn arrive(&self, flow: &mut Flow, stack: StackId, head: LocId, states: Vec<State>) -> Vec<State> {
        for mut state in self.pass_first_checks(head, states) {
            self.drop_dead_variables(&mut state, head);
            flow.arrivals.push((Point::At(stack, head), self.without_clutter(state)));
        }
        Vec::new()
    }

    /// In a safe program, the checks with which a loop begins hold at its head. A proof may take that as a guess, since
    /// the kernel follows the way there exactly.
    fn pass_first_checks(&self, head: LocId, mut states: Vec<State>) -> Vec<State> {
        for check in first_checks(self.program, head).into_iter().filter(|_| self.guesses) {
            let mut passing = Vec::new();
            for state in states {
                let mut parts = self.focus(state.clone(), &self.program.edges[check.test].op);
                let Some(part) = parts.pop().filter(|_| parts.is_empty()) else {
                    passing.push(state);
                    continue;
                };
                let mut outcomes = self.split(part, check.condition);
                outcomes.swap(0, usize::from(!check.holds));
                match outcomes {
                    [failing, mut rest] if !failing.is_empty() && rest.len() == 1 => passing.append(&mut rest),
                    _ => passing.push(state),
                }
            }
            states = passing;
        }
        states
    }

    /// A variable that gives the place of a terminator stays, although it is dead: a formula can name the place only by it.
    fn drop_dead_variables(&self, state: &mut State, location: LocId) {
        let function = self.program.locations[location].function;
        let liveness = self
            .liveness
            .borrow_mut()
            .entry(function)
            .or_insert_with(|| {
                let liveness = Liveness::of(function, self.program, &self.encoding.facts.calls);
                count_work(liveness.work);
                Rc::new(liveness)
            })
            .clone();
        let (numbers, moving) = (&state.numbers, state.objects.values().flat_map(|object| &object.moving));
        let sizes = state.objects.values().map(|object| numbers.resolve(&object.size).without_constant()).collect_vec();
        let terminators = moving
            .filter(|(_, cell)| numbers.value(&cell.value.bits) == Some(0))
            .map(|pair| numbers.resolve(&pair.0).without_constant());
        let mut unnamed: Vec<Linear> =
            terminators.filter(|offset| !offset.terms.is_empty() && !sizes.contains(offset)).collect();
        let mut dead = Vec::new();
        for (&variable, value) in state.variables.iter() {
            if self.program.variables[variable].function == Some(function) && !liveness.is_live(variable, location) {
                let named =
                    unnamed.iter().position(|offset| *offset == numbers.resolve(&value.bits).without_constant());
                dead.extend(named.map(|position| unnamed.swap_remove(position)).is_none().then_some(variable));
            }
        }
        dead.into_iter().for_each(|variable| state.set(variable, None));
    }

    /// Drops the cells that say nothing: bytes that were only read, and the entries of tables.
    fn without_clutter(&self, mut state: State) -> State {
        for code in state
            .objects
            .iter()
            .filter(|(_, object)| !object.is_plain || !object.is_static)
            .map(|pair| *pair.0)
            .collect_vec()
        {
            self.change(&mut state, code, |object, numbers| {
                let is_worth = |cell: &Cell, is_moving: bool| match &cell.value.object {
                    _ if self.table(site_of(code), cell.region).is_some() => !is_moving,
                    Some(_) => true,
                    None => {
                        (cell.size > 1 && !is_moving)
                            || numbers.plain_values(&cell.value.bits).count() <= cell.bounds.1 - cell.bounds.0
                    }
                };
                object.cells.retain(|_, cell| is_worth(cell, false));
                object.moving.retain(|pair| is_worth(&pair.1, true));
            });
        }
        state
    }

    fn footprint(&self, function: FunctionId) -> Rc<Footprint> {
        let of = || Rc::new(Footprint::of(function, self.program, self.encoding.facts));
        self.footprints.borrow_mut().entry(function).or_insert_with(of).clone()
    }
}
