//! Variables, the call stack and memory.

use index_vec::{IndexVec, index_vec};

use super::addresses::Addresses;
use super::memory::Memory;
use super::threads::{Thread, Threads};
use super::{ObjectId, Value};
use crate::kernel::program::{EdgeId, FunctionId, LocId, Program, VarId};

/// Everything that a run changes.
///
/// Each variable has one register, which belongs to its function's innermost activation. Only a recursive call has
/// to set the registers aside.
pub(crate) struct State<'p> {
    pub(super) program: &'p Program,
    pub(super) registers: IndexVec<VarId, Register>,
    pub(super) memory: Memory<'p>,
    pub(super) addresses: Addresses,
    pub(super) threads: Threads,
    locals: IndexVec<FunctionId, Vec<VarId>>,
    activations: IndexVec<FunctionId, u32>,
    frames: Vec<Frame>,
    calls_made: u64,
    set_aside: Vec<Register>,
    allocas: Vec<ObjectId>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Register {
    Unassigned,
    Holds(u128),
    /// Given a havoc whose value nothing has read yet.
    Arbitrary {
        edge: EdgeId,
        occurrence: u64,
    },
}

/// The calls and the variables of a thread that does not run.
#[derive(Clone, Default)]
pub(super) struct Stack {
    frames: Vec<Frame>,
    /// The thread-local globals, and then the variables of each call, the innermost first.
    registers: Vec<Register>,
    allocas: Vec<ObjectId>,
}

impl Stack {
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = EdgeId> {
        self.frames.iter().map(|frame| frame.call)
    }

    pub fn allocas(&self) -> &[ObjectId] {
        &self.allocas
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&*self.frames) + size_of_val(&*self.registers)
    }
}

#[derive(Clone, Copy)]
struct Frame {
    call: EdgeId,
    callee: FunctionId,
    earlier_allocas: usize,
    /// How many calls the interpreter had made.
    serial: u64,
}

impl<'p> State<'p> {
    pub(super) fn new(program: &'p Program) -> Self {
        let mut locals = index_vec![Vec::new(); program.functions.len()];
        for (id, variable) in program.variables.iter_enumerated() {
            if let Some(function) = variable.function {
                locals[function].push(id);
            }
        }
        Self {
            program,
            registers: index_vec![Register::Unassigned; program.variables.len()],
            memory: Memory::new(program),
            addresses: Addresses::new(program.machine),
            threads: Threads::new(program.entry()),
            locals,
            activations: index_vec![0; program.functions.len()],
            frames: Vec::new(),
            calls_made: 0,
            set_aside: Vec::new(),
            allocas: Vec::new(),
        }
    }

    /// `None` if the variable is arbitrary and unread. One that the current activation has not yet assigned may show
    /// the value of an earlier one.
    pub fn value(&self, variable: VarId) -> Option<Value> {
        match self.registers[variable] {
            Register::Holds(bits) => Some(Value { ty: self.program.variables[variable].ty, bits }),
            Register::Unassigned | Register::Arbitrary { .. } => None,
        }
    }

    /// The `Call` edges that have not returned, outermost first.
    pub fn calls(&self) -> impl ExactSizeIterator<Item = EdgeId> + DoubleEndedIterator {
        self.frames.iter().map(|frame| frame.call)
    }

    /// What tells the innermost call from all others.
    pub(super) fn innermost_call(&self) -> (usize, u64) {
        (self.frames.len(), self.frames.last().map_or(0, |frame| frame.serial))
    }

    pub(super) fn is_under_way(&self, (depth, serial): (usize, u64)) -> bool {
        depth == 0 || self.frames.get(depth - 1).is_some_and(|frame| frame.serial == serial)
    }

    /// Visits the globals and each activation's variables. All but the innermost activation wait in a call.
    pub(super) fn visit_variables(&self, mut visit: impl FnMut(VarId, Register, Option<EdgeId>)) {
        let globals = self.program.variables.iter_enumerated().filter(|(_, variable)| variable.function.is_none());
        globals.for_each(|(global, _)| visit(global, self.registers[global], None));
        let (mut registers, mut activations) = (self.registers.clone(), self.activations.clone());
        let (mut set_aside, mut call) = (&self.set_aside[..], None);
        for frame in self.frames.iter().rev() {
            let locals = &self.locals[frame.callee];
            locals.iter().for_each(|&local| visit(local, registers[local], call));
            activations[frame.callee] -= 1;
            if activations[frame.callee] > 0 {
                let outer;
                (set_aside, outer) = set_aside.split_at(set_aside.len() - locals.len());
                locals.iter().zip(outer).for_each(|(&local, &register)| registers[local] = register);
            }
            call = Some(frame.call);
        }
    }

    pub(super) fn reset(&mut self) {
        self.registers.raw.fill(Register::Unassigned);
        self.memory.reset();
        self.addresses = Addresses::new(self.program.machine);
        self.threads = Threads::new(self.program.entry());
        self.activations.raw.fill(0);
        self.frames.clear();
        self.set_aside.clear();
        self.allocas.clear();
    }

    pub(super) fn enter(&mut self, call: EdgeId, callee: FunctionId) {
        if self.activations[callee] > 0 {
            self.set_aside.extend(self.locals[callee].iter().map(|&local| self.registers[local]));
        }
        self.activations[callee] += 1;
        self.calls_made += 1;
        self.frames.push(Frame { call, callee, earlier_allocas: self.allocas.len(), serial: self.calls_made });
    }

    /// Ends the innermost activation.
    pub(super) fn leave(&mut self) {
        let Some(frame) = self.frames.pop() else { return };
        for object in self.allocas.drain(frame.earlier_allocas..) {
            self.memory.release(object);
        }
        self.deactivate(frame.callee);
    }

    /// Takes the calls and the variables of the running thread out of the state.
    pub(super) fn take_stack(&mut self) -> Stack {
        let mut registers: Vec<_> =
            self.program.thread_locals.iter().map(|&variable| self.registers[variable]).collect();
        let frames = std::mem::take(&mut self.frames);
        for frame in frames.iter().rev() {
            registers.extend(self.locals[frame.callee].iter().map(|&local| self.registers[local]));
            self.deactivate(frame.callee);
        }
        Stack { frames, registers, allocas: std::mem::take(&mut self.allocas) }
    }

    pub(super) fn put_stack(&mut self, Stack { frames, mut registers, allocas }: Stack) {
        for frame in &frames {
            self.enter(frame.call, frame.callee);
            let locals = &self.locals[frame.callee];
            for (&local, register) in locals.iter().zip(registers.drain(registers.len() - locals.len()..)) {
                self.registers[local] = register;
            }
        }
        self.program
            .thread_locals
            .iter()
            .zip(registers)
            .for_each(|(&variable, register)| self.registers[variable] = register);
        (self.frames, self.allocas) = (frames, allocas);
    }

    /// That of a thread which is about to begin the call.
    pub(super) fn new_stack(&self, call: EdgeId, callee: FunctionId, arguments: &[u128]) -> Stack {
        let parameters = &self.program.functions[callee].parameters;
        let local = |local| {
            parameters
                .iter()
                .position(|own| own == local)
                .map_or(Register::Unassigned, |index| Register::Holds(arguments[index]))
        };
        let inherited = self.program.thread_locals.iter().map(|&variable| self.registers[variable]);
        let registers = inherited.chain(self.locals[callee].iter().map(local)).collect();
        Stack { frames: vec![Frame { call, callee, earlier_allocas: 0, serial: 0 }], registers, allocas: Vec::new() }
    }

    /// The variables of a thread that does not run: its globals, and then those of each call with where that goes on.
    pub(super) fn activations_of<'s>(
        &'s self,
        thread: &'s Thread,
    ) -> impl Iterator<Item = (Option<LocId>, &'s [VarId], &'s [Register])> {
        let (globals, mut rest) = thread.stack.registers.split_at(self.program.thread_locals.len());
        let mut location = thread.location;
        let calls = thread.stack.frames.iter().rev().map(move |frame| {
            let (variables, own) =
                (&self.locals[frame.callee][..], std::mem::replace(&mut location, self.program.edges[frame.call].to));
            (Some(own), variables, rest.split_off(..variables.len()).unwrap_or_default())
        });
        [(None, &self.program.thread_locals[..], globals)].into_iter().chain(calls)
    }

    fn deactivate(&mut self, function: FunctionId) {
        self.activations[function] -= 1;
        if self.activations[function] > 0 {
            let locals = &self.locals[function];
            for (&local, register) in locals.iter().zip(self.set_aside.drain(self.set_aside.len() - locals.len()..)) {
                self.registers[local] = register;
            }
        }
    }

    pub(super) fn release_on_return(&mut self, object: ObjectId) {
        self.allocas.push(object);
    }

    /// Roughly how many bytes of the host's memory the run holds.
    pub(super) fn footprint(&self) -> usize {
        self.memory.footprint()
            + size_of_val(&*self.frames)
            + size_of_val(&*self.set_aside)
            + self.threads.others.len() * 1024
    }
}
