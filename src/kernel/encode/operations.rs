//! What each edge other than a test does to a symbolic state.

use super::evaluate::Value;
use super::executor::{Executor, Policy};
use super::guards::Flow;
use super::layout::{SERIAL_BITS, Slot};
use super::stacks::StackId;
use super::{Point, Runs, State};
use crate::kernel::logic::Term;
use crate::kernel::program::{Call, Choice, EdgeId, Op, Ty, VarId};
use crate::task::Stop;

impl Executor<'_> {
    /// Gives the flow that goes on to the edge's target.
    pub(super) fn perform(&mut self, stack: StackId, edge: EdgeId, mut flow: Flow) -> Result<Option<Flow>, Stop> {
        let state = &mut flow.state;
        match &self.program.edges[edge].op {
            Op::Skip | Op::Mark(_) => {}
            Op::Assign { target, value } => {
                let value = self.evaluate(state, value);
                self.assign(state, *target, value);
            }
            Op::Havoc { target, choice: Choice::Interference(_) } if self.encoding.runs == Runs::Defined => {
                self.assign(state, *target, Term::boolean(false).into());
            }
            Op::Havoc { target, choice } => {
                let ty = self.program.variables[*target].ty;
                let input = Term::symbol(self.fresh(), self.width(ty));
                let input = self.choose(flow.guard, edge, None, input);
                let value = if ty == Ty::Pointer && *choice != Choice::Uninitialised {
                    self.pointer_at(input)
                } else {
                    input.into()
                };
                // No run can be steered to an object that it has not shown the address of.
                self.require(value.object().is_zero() & Term::boolean(!matches!(choice, Choice::Approximation(_))));
                self.assign(state, *target, value);
            }
            Op::Store { address, value } => self.store(state, address, value),
            Op::Copy { destination, source, size } => self.copy(state, destination, source, size),
            Op::Fill { destination, byte, size } => self.fill(&mut flow, edge, destination, byte.as_ref(), size),
            Op::SetShadow { address, bits, size } => self.set_shadow(state, address, bits, size),
            Op::Allocate { target, site, size, zeroed } => {
                let size = self.evaluate(state, size).bits;
                let start = self.allocate(state, *site, size, *zeroed);
                self.assign(state, *target, start);
            }
            Op::Release { pointer } => self.release(state, *pointer),
            Op::Free { pointer } => self.free(state, pointer),
            Op::Thread(_) => return Err(Stop::Unsupported("threads".into())),
            Op::Call(call) if call.is_spawn => return Err(Stop::Unsupported("threads".into())),
            Op::Call(call) => return self.call(stack, edge, call, flow),
            Op::Undefined(..) => drop(self.require(Term::boolean(false))),
            Op::Halt(_) => return Ok(None),
            Op::Unsupported(_) if self.encoding.runs == Runs::Defined => return Ok(None),
            Op::Unsupported(_) | Op::Violation(_) => {
                self.end(Point::Error, flow);
                return Ok(None);
            }
            Op::Assume { .. } => unreachable!("tests come in groups"),
        }
        Ok(self.defined_part(flow))
    }

    pub(super) fn assign(&self, state: &mut State, target: VarId, value: Value) {
        self.write(state, target, self.activation_of(target), value);
    }

    fn call(&mut self, stack: StackId, edge: EdgeId, call: &Call, flow: Flow) -> Result<Option<Flow>, Stop> {
        let arguments: Vec<Value> =
            call.arguments.iter().map(|argument| self.evaluate(&flow.state, argument)).collect();
        let Some(mut flow) = self.defined_part(flow) else { return Ok(None) };
        if matches!(self.policy, Policy::Cut(view) if view.summarised.contains(&call.callee.raw())) {
            return Ok(self.call_by_summary(call, &arguments, flow));
        }
        let callee = self.encoding.enter(call.callee, Some((stack, edge)));
        let activation = self.encoding.top(callee).activation;
        let is_allowed = match &mut self.policy {
            Policy::Cut(view) => activation <= view.depth,
            Policy::Unroll(limiter) => limiter.descend(activation, flow.guard, &self.guards)?,
        };
        let mut returned = None;
        if is_allowed && activation <= self.encoding.layout.last_activation() {
            self.bind(&mut flow.state, callee, &arguments);
            returned = self.follow(callee, self.program.functions[call.callee].entry, flow, false)?;
        } else {
            self.end(Point::Beyond, flow);
        }
        if let Policy::Unroll(limiter) = &mut self.policy {
            limiter.ascend(activation);
        }
        if let Some(flow) = &mut returned {
            self.leave(&mut flow.state, callee);
        }
        Ok(returned)
    }

    pub(super) fn bind(&self, state: &mut State, callee: StackId, arguments: &[Value]) {
        let frame = self.encoding.top(callee);
        for (&parameter, &argument) in self.program.functions[frame.function].parameters.iter().zip(arguments) {
            self.write(state, parameter, frame.activation, argument);
        }
        for &site in &self.encoding.facts.calls.functions[frame.function].allocas {
            let count = self.scalar(state, Slot::Count(site), SERIAL_BITS);
            state.set(self.encoding.layout.number(Slot::Mark(site, frame.activation)), count);
        }
    }

    pub(super) fn leave_objects(&self, state: &mut State, callee: StackId) {
        let frame = self.encoding.top(callee);
        for &site in &self.encoding.facts.calls.functions[frame.function].allocas {
            self.release_since(state, site, self.scalar(state, Slot::Mark(site, frame.activation), SERIAL_BITS));
        }
    }

    /// Hands the results to the caller. The callee's slots are cleared, so that later merges pass over them.
    pub(super) fn leave(&mut self, state: &mut State, callee: StackId) {
        let frame = self.encoding.top(callee);
        let (routine, activation) = (&self.encoding.facts.calls.functions[frame.function], frame.activation);
        let results = self.program.functions[frame.function].results.iter();
        let results: Vec<Value> = results.map(|&result| self.read(state, result, activation)).collect();
        self.leave_objects(state, callee);
        for &local in &routine.locals {
            state.put(self.encoding.layout.number(Slot::Bits(local, activation)), None);
            state.put(self.encoding.layout.number(Slot::Object(local, activation)), None);
        }
        if let Some((caller, edge)) = frame.caller {
            self.activation = self.encoding.top(caller).activation;
            let targets = self.program.edges[edge].op.targets();
            targets.iter().zip(results).for_each(|(&target, result)| self.assign(state, target, result));
        }
    }
}
