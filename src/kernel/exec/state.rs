//! Variables, the call stack and memory.

use index_vec::{IndexVec, index_vec};

use super::addresses::Addresses;
use super::memory::Memory;
use super::{ObjectId, Value};
use crate::kernel::program::{EdgeId, FunctionId, Program, VarId};

/// Everything that a run changes.
///
/// Each variable has one register, which belongs to its function's innermost activation. Only a recursive call has
/// to set the registers aside.
pub(crate) struct State<'p> {
    pub(super) program: &'p Program,
    pub(super) registers: IndexVec<VarId, Register>,
    pub(super) memory: Memory<'p>,
    pub(super) addresses: Addresses,
    locals: IndexVec<FunctionId, Vec<VarId>>,
    activations: IndexVec<FunctionId, u32>,
    frames: Vec<Frame>,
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

struct Frame {
    call: EdgeId,
    callee: FunctionId,
    earlier_allocas: usize,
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
            locals,
            activations: index_vec![0; program.functions.len()],
            frames: Vec::new(),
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
        self.frames.push(Frame { call, callee, earlier_allocas: self.allocas.len() });
    }

    /// Ends the innermost activation.
    pub(super) fn leave(&mut self) {
        let Some(frame) = self.frames.pop() else { return };
        for object in self.allocas.drain(frame.earlier_allocas..) {
            self.memory.release(object);
        }
        self.activations[frame.callee] -= 1;
        if self.activations[frame.callee] > 0 {
            let locals = &self.locals[frame.callee];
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
        self.memory.footprint() + size_of_val(&*self.frames) + size_of_val(&*self.set_aside)
    }
}
