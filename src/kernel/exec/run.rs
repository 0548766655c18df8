//! Following the edges.

use std::convert::Infallible;

use index_vec::{IndexVec, index_vec};

use super::evaluate::Environment;
use super::leap;
use super::memory::Cell;
use super::recurrence::Recurrence;
use super::state::Register;
use super::value::Pointer;
use super::{Checkpoint, Checkpoints, Ending, Input, ObjectId, Observer, Oracle, Outcome, Request, State, Value};
use crate::kernel::program::scalar::truncate;
use crate::kernel::program::{
    BinaryOp, Call, Choice, EdgeId, Expr, LocId, Mark, Op, Program, SiteId, Storage, ThreadOp, Ty, VarId,
};
use crate::task::{Cancel, Label};

const STEPS_BETWEEN_CHECKS: u64 = 1 << 14;
const LARGEST_FOOTPRINT: usize = 2 << 30;

/// Runs one program any number of times.
pub(crate) struct Interpreter<'p> {
    program: &'p Program,
    exits: IndexVec<LocId, Exit<'p>>,
    state: State<'p>,
    recurrence: Recurrence,
    occurrences: IndexVec<EdgeId, u64>,
    /// The edges whose entry in `occurrences` is not 0.
    counted: Vec<EdgeId>,
    arguments: Vec<u128>,
    /// How far the latest run has come.
    location: LocId,
    steps: u64,
    inputs_read: u64,
}

/// The outgoing edges of a location, decoded in advance.
#[derive(Clone, Copy)]
enum Exit<'p> {
    Do { edge: EdgeId, to: LocId, op: &'p Op },
    Branch { condition: &'p Expr, ways: [(EdgeId, LocId); 2] },
    Thread { edge: EdgeId, op: &'p ThreadOp },
    Return,
    None,
}

/// An `Err` ends the run.
pub(super) type Flow<T> = Result<T, Box<Ending>>;

pub(super) struct Run<'r, 'p, O> {
    pub program: &'p Program,
    pub pointer_bits: u8,
    pub state: &'r mut State<'p>,
    pub observer: &'r mut O,
    /// The edge under way.
    pub edge: EdgeId,
    pub oracle: &'r mut dyn Oracle,
    recurrence: &'r mut Recurrence,
    occurrences: &'r mut IndexVec<EdgeId, u64>,
    counted: &'r mut Vec<EdgeId>,
    arguments: &'r mut Vec<u128>,
    pub cancel: &'r Cancel,
    pub steps: u64,
    next_check: u64,
    max_steps: u64,
    inputs_read: u64,
}

impl<'p> Interpreter<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self {
            program,
            exits: program.locations.indices().map(|location| Exit::of(program, location)).collect(),
            state: State::new(program),
            recurrence: Recurrence::new(program),
            occurrences: index_vec![0; program.edges.len()],
            counted: Vec::new(),
            arguments: Vec::new(),
            location: program.entry(),
            steps: 0,
            inputs_read: 0,
        }
    }

    pub fn program(&self) -> &'p Program {
        self.program
    }

    /// Runs the program from its start. Pass `&mut ()` to observe nothing.
    pub fn run(
        &mut self,
        oracle: &mut dyn Oracle,
        observer: &mut impl Observer,
        max_steps: u64,
        cancel: &Cancel,
    ) -> Outcome {
        self.state.reset();
        self.recurrence.reset();
        for edge in self.counted.drain(..) {
            self.occurrences[edge] = 0;
        }
        (self.location, self.steps, self.inputs_read) = (self.program.entry(), 0, 0);
        self.resume(oracle, observer, max_steps, cancel)
    }

    pub fn state(&self) -> &State<'p> {
        &self.state
    }

    /// Sets variables, and makes [`Interpreter::resume`] start afresh at a location, with the memory as it is.
    pub fn jump(&mut self, location: LocId, assignments: impl IntoIterator<Item = (VarId, u128)>) {
        for (variable, bits) in assignments {
            self.state.registers[variable] = Register::Holds(bits);
        }
        (self.location, self.steps, self.inputs_read) = (location, 0, 0);
    }

    /// For a run whose oracle did not choose the next thread: a checkpoint, unless `is_new` refuses its fingerprint.
    pub fn checkpoint(
        &mut self,
        checkpoints: &mut Checkpoints<'p>,
        is_new: impl FnOnce(u128) -> bool,
    ) -> Option<Checkpoint<'p>> {
        self.state.park();
        is_new(checkpoints.fingerprint(&self.state)).then(|| checkpoints.take(&self.state))
    }

    /// Makes [`Interpreter::resume`] go on from the checkpoint, with its steps counted from there.
    pub fn restore(&mut self, checkpoints: &Checkpoints<'p>, checkpoint: &Checkpoint<'p>) {
        checkpoints.restore(&mut self.state, checkpoint);
        self.steps = 0;
    }

    /// Continues a run whose observer had seen enough, or that ran out of steps. The steps count from the run's start.
    pub fn resume(
        &mut self,
        oracle: &mut dyn Oracle,
        observer: &mut impl Observer,
        max_steps: u64,
        cancel: &Cancel,
    ) -> Outcome {
        let mut run = Run {
            program: self.program,
            pointer_bits: self.program.machine.pointer_bits(),
            state: &mut self.state,
            observer,
            edge: EdgeId::new(0),
            oracle,
            recurrence: &mut self.recurrence,
            occurrences: &mut self.occurrences,
            counted: &mut self.counted,
            arguments: &mut self.arguments,
            cancel,
            steps: self.steps,
            next_check: self.steps,
            max_steps,
            inputs_read: self.inputs_read,
        };
        let Err(mut ending) = run.follow(&self.exits, &mut self.location);
        // A library model has no source, so an ending inside one is reported at the user's call.
        if let Ending::Unsupported { edge, .. } | Ending::Undefined { edge, .. } | Ending::Approximation { edge, .. } =
            &mut *ending
        {
            let mut outwards = std::iter::once(*edge).chain(run.state.calls().rev());
            *edge = outwards.find(|&edge| self.program.edges[edge].origin.is_some()).unwrap_or(*edge);
        }
        (self.steps, self.inputs_read) = (run.steps, run.inputs_read);
        Outcome { ending: *ending, steps: run.steps, inputs_read: run.inputs_read }
    }
}

impl<'p> Exit<'p> {
    fn of(program: &'p Program, location: LocId) -> Self {
        let way = |edge: EdgeId| (edge, program.edges[edge].to);
        let function = program.locations[location].function;
        match program.locations[location].outgoing[..] {
            [] if function != program.start && program.functions[function].exit == location => Self::Return,
            [] => Self::None,
            [edge] if let Op::Thread(op) = &program.edges[edge].op => Self::Thread { edge, op },
            [edge] => Self::Do { edge, to: program.edges[edge].to, op: &program.edges[edge].op },
            [first, second] if let Op::Assume { condition, holds } = &program.edges[first].op => {
                Self::Branch { condition, ways: if *holds { [second, first] } else { [first, second] }.map(way) }
            }
            _ => unreachable!("a location branches on something other than one condition"),
        }
    }
}

impl<O: Observer> Environment for Run<'_, '_, O> {
    type Error = Box<Ending>;

    #[inline(always)]
    fn state(&self) -> &State<'_> {
        self.state
    }

    #[inline(always)]
    fn pointer_bits(&self) -> u8 {
        self.pointer_bits
    }

    #[inline(always)]
    fn read(&mut self, variable: VarId) -> Flow<u128> {
        match self.state.registers[variable] {
            Register::Holds(bits) => Ok(bits),
            Register::Arbitrary { edge, occurrence } => self.choose(variable, edge, occurrence),
            Register::Unassigned => Err(self.undefined("a read of a variable that does not exist yet")),
        }
    }

    #[inline(always)]
    fn read_memory(&mut self, address: u128, ty: Ty) -> Flow<u128> {
        self.load(address, ty)
    }

    fn base(&mut self, object: ObjectId) -> Flow<u64> {
        self.state.addresses.base(object).map_or_else(|| self.place(object), Ok)
    }

    fn note_exposed(&mut self, object: ObjectId) {
        self.state.addresses.expose(object);
    }

    #[inline(always)]
    fn note_operands(&mut self, op: BinaryOp, left: Value, right: Value) {
        self.observer.operands(self.edge, op, left, right);
    }

    fn undefined_operation(&self, what: String) -> Box<Ending> {
        self.undefined(what)
    }
}

impl<'p, O: Observer> Run<'_, 'p, O> {
    fn follow(&mut self, exits: &IndexVec<LocId, Exit<'p>>, bookmark: &mut LocId) -> Flow<Infallible> {
        let mut location = if self.state.threads.is_due { self.schedule()? } else { *bookmark };
        while !self.observer.has_seen_enough() {
            location = match exits[location] {
                Exit::Do { edge, to, op } => {
                    self.count_edge(location).inspect_err(|_| *bookmark = location)?;
                    self.edge = edge;
                    let (next, written) = match op {
                        Op::Violation(Label::ValidMemtrack) if !self.has_lost_a_block(location)? => {
                            location = to;
                            continue;
                        }
                        Op::Violation(Label::Termination) if !self.recurs() => {
                            location = to;
                            continue;
                        }
                        Op::Call(call) => (self.call(call)?, None),
                        _ => (to, self.perform(op)?),
                    };
                    self.observer.edge(edge, written, self.state);
                    next
                }
                Exit::Branch { condition, ways } => {
                    self.count_edge(location).inspect_err(|_| *bookmark = location)?;
                    self.edge = ways[1].0;
                    let (edge, to) = if self.evaluate(condition)? == 0 { ways[0] } else { ways[1] };
                    self.observer.edge(edge, None, self.state);
                    to
                }
                Exit::Thread { edge, op } => {
                    self.count_edge(location).inspect_err(|_| *bookmark = location)?;
                    self.edge = edge;
                    self.perform_for_threads(op)?
                }
                Exit::Return => self.return_to_caller()?,
                Exit::None => return Err(Ending::Finished.into()),
            };
        }
        *bookmark = location;
        Err(Ending::Abandoned.into())
    }

    /// Gives the value that the operation wrote.
    #[inline(always)]
    fn perform(&mut self, op: &Op) -> Flow<Option<Value>> {
        match op {
            Op::Mark(Mark::LoopEntry(check)) => {
                self.recurrence.enter_loop(*check);
                Ok(None)
            }
            Op::Skip | Op::Mark(_) => Ok(None),
            Op::Assign { target, value } => {
                let bits = self.evaluate(value)?;
                self.state.registers[*target] = Register::Holds(bits);
                Ok(Some(Value { ty: value.ty, bits }))
            }
            Op::Store { address, value } => {
                let address = self.evaluate(address)?;
                let value = Value { ty: value.ty, bits: self.evaluate(value)? };
                self.store(address, value)?;
                Ok(Some(value))
            }
            _ => self.perform_rare(op),
        }
    }

    fn perform_rare(&mut self, op: &Op) -> Flow<Option<Value>> {
        let edge = self.edge;
        match op {
            Op::Assume { condition, holds } => {
                if (self.evaluate(condition)? != 0) != *holds {
                    return Err(Ending::AssumptionFailed(edge).into());
                }
            }
            Op::Havoc { target, choice } => return self.havoc(*target, choice),
            Op::Copy { destination, source, size } => {
                let (destination, source) = (self.evaluate(destination)?, self.evaluate(source)?);
                let size = self.evaluate(size)? as u64;
                self.copy(destination, source, size)?;
            }
            Op::Fill { destination, byte, size } => {
                let destination = self.evaluate(destination)?;
                let byte = byte.as_ref().map(|byte| self.evaluate(byte)).transpose()?;
                let size = self.evaluate(size)? as u64;
                self.fill(destination, byte.map(|byte| byte as u8), size)?;
            }
            Op::SetShadow { address, bits, size } => {
                let (address, bits) = (self.evaluate(address)?, Value { ty: bits.ty, bits: self.evaluate(bits)? });
                let size = self.evaluate(size)? as u64;
                self.set_shadow(address, bits, size);
            }
            Op::Allocate { target, site, size, zeroed } => {
                let size = self.evaluate(size)? as u64;
                return Ok(Some(self.allocate(*target, *site, size, *zeroed)));
            }
            Op::Release { pointer } => self.release(*pointer),
            Op::Free { pointer } => {
                let pointer = self.evaluate(pointer)?;
                self.free(pointer)?;
            }
            Op::Undefined(_, what) => return Err(self.undefined(what)),
            Op::Unsupported(what) => return Err(Ending::Unsupported { edge, what: what.clone() }.into()),
            Op::Halt(_) => return Err(self.end_here(Ending::Finished)),
            Op::Violation(label) => return Err(self.end_here(Ending::Violation { edge, label: *label })),
            Op::Skip | Op::Mark(_) | Op::Assign { .. } | Op::Store { .. } | Op::Call(_) | Op::Thread(_) => {
                unreachable!("{op:?} is not rare")
            }
        }
        Ok(None)
    }

    #[cold]
    fn has_lost_a_block(&mut self, location: LocId) -> Flow<bool> {
        let what = "whether a heap block can still be reached".into();
        let lost = self.state.lost_blocks(location).map_err(|_| Ending::Unsupported { edge: self.edge, what })?;
        if lost.is_empty() {
            self.observer.false_alarm(self.edge);
        }
        Ok(!lost.is_empty())
    }

    #[cold]
    fn recurs(&mut self) -> bool {
        let steps = self.steps - 1;
        let since = self.recurrence.visit(self.edge, self.state, steps);
        self.observer.iteration(self.edge, steps, since, self.state);
        self.steps -= u64::from(since.is_none());
        since.is_some()
    }

    fn havoc(&mut self, target: VarId, choice: &Choice) -> Flow<Option<Value>> {
        let occurrence = self.count_occurrence();
        if let Choice::Interference(what) = choice {
            if self.oracle.interferes(self.edge, occurrence).ok_or(Ending::Abandoned)? {
                return Err(Ending::Unsupported { edge: self.edge, what: what.clone() }.into());
            }
            self.state.registers[target] = Register::Holds(0);
        } else if let Choice::Result(_) | Choice::Library(_) = choice {
            self.choose(target, self.edge, occurrence)?;
        } else {
            self.state.registers[target] = Register::Arbitrary { edge: self.edge, occurrence };
        }
        Ok(self.state.value(target))
    }

    /// Asks the oracle for the value of a havoc.
    #[cold]
    fn choose(&mut self, variable: VarId, edge: EdgeId, occurrence: u64) -> Flow<u128> {
        let Op::Havoc { choice, .. } = &self.program.edges[edge].op else { unreachable!("only a havoc is arbitrary") };
        if let Choice::Approximation(function) = choice {
            return Err(Ending::Approximation { edge: self.edge, function: function.clone() }.into());
        }
        let ty = self.program.variables[variable].ty;
        let mut bits = self.input(Request::Value { edge, occurrence }, ty)?;
        if ty == Ty::Pointer && *choice != Choice::Uninitialised {
            bits = self.state.addresses.pointer_at(bits as u64).pack();
        }
        self.state.registers[variable] = Register::Holds(bits);
        Ok(bits)
    }

    fn allocate(&mut self, target: VarId, site: SiteId, size: u64, zeroed: bool) -> Value {
        let object = self.state.memory.allocate(site, size, if zeroed { Cell::Byte(0) } else { Cell::Input });
        if self.program.sites[site].storage == Storage::Alloca {
            self.state.release_on_return(object);
        }
        let bits = Pointer::to(object).pack();
        self.state.registers[target] = Register::Holds(bits);
        Value { ty: Ty::Pointer, bits }
    }

    /// After a jump past its declaration, the variable points to no object.
    fn release(&mut self, pointer: VarId) {
        if let Some(object) = self.state.value(pointer).and_then(|value| value.as_pointer()?.object)
            && self.program.sites[object.site].storage == Storage::Local
        {
            self.state.memory.release(object);
        }
    }

    fn call(&mut self, call: &Call) -> Flow<LocId> {
        self.arguments.clear();
        for argument in &call.arguments {
            let bits = self.evaluate(argument)?;
            self.arguments.push(bits);
        }
        if call.is_spawn {
            self.spawn(call, &self.arguments.clone());
            return Ok(self.program.edges[self.edge].to);
        }
        self.state.enter(self.edge, call.callee);
        let callee = &self.program.functions[call.callee];
        self.assign_arguments(&callee.parameters);
        Ok(callee.entry)
    }

    fn return_to_caller(&mut self) -> Flow<LocId> {
        let edge = self.state.calls().next_back().expect("only the start function runs uncalled");
        let Op::Call(call) = &self.program.edges[edge].op else { unreachable!("only a call makes a frame") };
        self.edge = edge;
        self.arguments.clear();
        for &result in self.program.functions[call.callee].results.iter().take(call.results.len()) {
            let bits = self.read(result)?;
            self.arguments.push(bits);
        }
        self.state.leave();
        if call.is_spawn {
            return self.end_thread();
        }
        self.assign_arguments(&call.results);
        self.observer.returned(edge, self.state);
        Ok(self.program.edges[edge].to)
    }

    fn assign_arguments(&mut self, targets: &[VarId]) {
        for (&target, &bits) in targets.iter().zip(self.arguments.iter()) {
            self.state.registers[target] = Register::Holds(bits);
        }
    }

    fn end_here(&mut self, ending: Ending) -> Box<Ending> {
        self.observer.edge(self.edge, None, self.state);
        ending.into()
    }

    #[cold]
    pub fn undefined(&self, what: impl Into<String>) -> Box<Ending> {
        Ending::Undefined { edge: self.edge, what: what.into() }.into()
    }

    pub fn input(&mut self, request: Request, ty: Ty) -> Flow<u128> {
        let bits = self.consult(request, ty)?;
        self.report(request, Value { ty, bits });
        Ok(bits)
    }

    pub fn consult(&mut self, request: Request, ty: Ty) -> Flow<u128> {
        let answer = self.oracle.answer(request).ok_or_else(|| Box::new(Ending::Abandoned))?;
        self.inputs_read += 1;
        Ok(truncate(answer, ty.bits(self.program.machine)))
    }

    pub fn report(&mut self, request: Request, value: Value) {
        self.observer.input(Input { request, edge: self.edge, value });
    }

    /// How often the current edge was counted before.
    pub fn count_occurrence(&mut self) -> u64 {
        let earlier = self.occurrences[self.edge];
        if earlier == 0 {
            self.counted.push(self.edge);
        }
        self.occurrences[self.edge] += 1;
        earlier
    }

    #[inline(always)]
    fn count_edge(&mut self, location: LocId) -> Flow<()> {
        if self.steps == self.next_check {
            self.check_limits()?;
            if let Some(skipped) = leap::is_due(self.steps).then(|| self.state.leap(location)).flatten() {
                self.observer.leap(skipped);
            }
        }
        self.steps += 1;
        Ok(())
    }

    pub fn count_step(&mut self) -> Flow<()> {
        if self.steps == self.next_check {
            self.check_limits()?;
        }
        self.steps += 1;
        Ok(())
    }

    #[cold]
    fn check_limits(&mut self) -> Flow<()> {
        self.cancel.check().map_err(Ending::Cancelled)?;
        if self.steps == self.max_steps {
            return Err(Ending::OutOfSteps.into());
        }
        if self.state.footprint() > LARGEST_FOOTPRINT {
            return Err(Ending::OutOfMemory.into());
        }
        self.next_check = self.max_steps.min((self.steps + 1).next_multiple_of(STEPS_BETWEEN_CHECKS));
        Ok(())
    }
}
