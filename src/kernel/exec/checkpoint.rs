//! The state of a run with threads while the next thread is being chosen, so that the run can go on from there again.

use std::hash::{Hash, Hasher};

use index_vec::IndexVec;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use sha2::{Digest, Sha256};

use super::addresses::Addresses;
use super::memory::Memory;
use super::state::Register;
use super::threads::Threads;
use super::{ObjectId, Pointer, State};
use crate::kernel::facts::{Calls, Liveness};
use crate::kernel::program::{FunctionId, LocId, Op, Program, Ty, VarId};
use crate::task::Label;

pub(crate) struct Checkpoint<'p> {
    /// None of them runs.
    threads: Threads,
    /// Of the variables that belong to no thread.
    registers: Vec<Register>,
    memory: Memory<'p>,
    addresses: Addresses,
}

/// Takes checkpoints of one program's runs.
pub(crate) struct Checkpoints<'p> {
    program: &'p Program,
    /// The globals that threads share, and the variables of the start function.
    shared: Vec<VarId>,
    /// `None` if even a variable that is never read again matters, because it keeps a block from being lost.
    liveness: Option<IndexVec<FunctionId, Liveness>>,
    live: FxHashMap<LocId, Vec<bool>>,
}

/// Writes a state down, with its objects numbered in the order in which they are met.
#[derive(Default)]
pub(super) struct Description {
    bytes: Vec<u8>,
    objects: IndexSet<ObjectId, FxBuildHasher>,
}

impl Checkpoint<'_> {
    pub fn footprint(&self) -> usize {
        2048 + self.memory.footprint()
            + self.threads.others.iter().map(|thread| thread.stack.footprint()).sum::<usize>()
    }

    pub fn threads(&self) -> &Threads {
        &self.threads
    }
}

impl<'p> Checkpoints<'p> {
    pub fn new(program: &'p Program) -> Self {
        let is_shared = |id: &VarId| {
            program.variables[*id].function.is_none_or(|own| own == program.start)
                && !program.thread_locals.contains(id)
        };
        let tracks_blocks = program.edges.iter().any(|edge| matches!(edge.op, Op::Violation(Label::ValidMemtrack)));
        let calls = Calls::of(program);
        let liveness =
            (!tracks_blocks).then(|| program.functions.indices().map(|id| Liveness::of(id, program, &calls)).collect());
        Self {
            program,
            shared: program.variables.indices().filter(is_shared).collect(),
            liveness,
            live: FxHashMap::default(),
        }
    }

    pub(super) fn take(&self, state: &State<'p>) -> Checkpoint<'p> {
        let registers = self.shared.iter().map(|&variable| state.registers[variable]).collect();
        Checkpoint {
            threads: state.threads.clone(),
            registers,
            memory: state.memory.clone(),
            addresses: state.addresses.clone(),
        }
    }

    pub(super) fn restore(&self, state: &mut State<'p>, checkpoint: &Checkpoint<'p>) {
        state.take_stack();
        self.shared
            .iter()
            .zip(&checkpoint.registers)
            .for_each(|(&variable, &register)| state.registers[variable] = register);
        (state.threads, state.memory, state.addresses) =
            (checkpoint.threads.clone(), checkpoint.memory.clone(), checkpoint.addresses.clone());
    }

    /// Half of the state's SHA-256. States that differ only in dead variables and in the serial numbers of objects have
    /// the same. No thread may be running.
    pub(super) fn fingerprint(&mut self, state: &State) -> u128 {
        let (program, mut text) = (self.program, Description::default());
        for &variable in &self.shared {
            text.register(program.variables[variable].ty, state.registers[variable]);
        }
        for thread in state.threads.others.iter().sorted_by_key(|thread| thread.number) {
            (thread.number, thread.location, thread.sections, thread.owes_yield, thread.calls().collect_vec())
                .hash(&mut text);
            for (location, variables, registers) in state.activations_of(thread) {
                let live = location.zip(self.liveness.as_ref()).map(|(location, liveness)| {
                    let own = &liveness[program.locations[location].function];
                    &*self
                        .live
                        .entry(location)
                        .or_insert_with(|| variables.iter().map(|&id| own.is_live(id, location)).collect())
                });
                for (index, (&variable, &register)) in variables.iter().zip(registers).enumerate() {
                    if live.is_none_or(|live| live[index]) {
                        text.register(program.variables[variable].ty, register);
                    }
                }
            }
            thread.stack.allocas().iter().for_each(|&object| text.object(object));
            for access in state.threads.open.iter().filter(|access| access.thread == thread.number) {
                (&access.bytes, access.is_write).hash(&mut text);
                text.object(access.object);
            }
            text.write_u8(u8::MAX);
        }
        state.threads.ended.iter().sorted().collect_vec().hash(&mut text);
        state.memory.describe(&mut text);
        u128::from_le_bytes(Sha256::digest(&text.bytes)[..16].try_into().expect("a digest has 32 bytes"))
    }
}

impl Description {
    /// That of the variables and of all memory. Once a run has looked at one more address, it is another.
    pub fn of(state: &State, variables: &[VarId]) -> Vec<u8> {
        let mut text = Self::default();
        variables
            .iter()
            .for_each(|&variable| text.register(state.program.variables[variable].ty, state.registers[variable]));
        state.memory.describe(&mut text);
        let places = text.objects().into_iter().map(|object| state.addresses.base(object)).collect_vec();
        (places, state.addresses.counts()).hash(&mut text);
        text.bytes
    }

    fn register(&mut self, ty: Ty, register: Register) {
        match register {
            Register::Unassigned => self.write_u8(0),
            Register::Arbitrary { edge, .. } => (1u8, edge).hash(self),
            Register::Holds(bits) if ty == Ty::Pointer => {
                let Pointer { object, offset } = Pointer::unpack(bits);
                (2 + u8::from(object.is_some()), offset).hash(self);
                object.into_iter().for_each(|object| self.object(object));
            }
            Register::Holds(bits) if let Ok(small) = u32::try_from(bits) => (4u8, small).hash(self),
            Register::Holds(bits) => (5u8, bits).hash(self),
        }
    }

    pub fn object(&mut self, object: ObjectId) {
        (object.site, self.objects.insert_full(object).0 as u32).hash(self);
    }

    pub fn objects(&self) -> Vec<ObjectId> {
        self.objects.iter().copied().collect()
    }
}

impl Hasher for Description {
    fn write(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("a description is not hashed this way")
    }
}
