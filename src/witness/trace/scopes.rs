//! The values of the variables in scope, at each step of a run.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::explain::{Inspector, Shown};
use crate::kernel::exec::State;
use crate::kernel::program::{DeclarationId, FunctionId, Program, Span, VarId};

/// How many parts of its values a step shows: at least, at most, and where the run ends.
const LEAST_ROOM: usize = 24;
const MOST_ROOM: usize = 400;
const LAST_ROOM: usize = 2_000;

pub(super) struct Scopes<'p> {
    program: &'p Program,
    inspector: Inspector<'p>,
    /// The locals that have come to be in each call that began since steps are kept. The others hold stale values.
    born: Vec<FxHashSet<DeclarationId>>,
    /// The same for each thread that does not run.
    suspended: FxHashMap<u64, Vec<FxHashSet<DeclarationId>>>,
    room: usize,
}

impl<'p> Scopes<'p> {
    /// Each step gets `room` parts, within limits.
    pub fn new(program: &'p Program, room: usize) -> Self {
        Self {
            program,
            inspector: Inspector::new(program),
            born: Vec::new(),
            suspended: FxHashMap::default(),
            room: room.clamp(LEAST_ROOM, MOST_ROOM),
        }
    }

    pub fn enter(&mut self, callee: FunctionId) {
        self.born.push(FxHashSet::default());
        self.assign(&self.program.functions[callee].parameters);
    }

    pub fn leave(&mut self) {
        self.born.pop();
    }

    pub fn switch(&mut self, from: u64, to: u64) {
        let born = self.suspended.remove(&to).unwrap_or_default();
        self.suspended.insert(from, std::mem::replace(&mut self.born, born));
    }

    pub fn assign(&mut self, targets: &[VarId]) {
        if let Some(born) = self.born.last_mut() {
            born.extend(targets.iter().filter_map(|&target| self.program.variables[target].declaration));
        }
    }

    /// The position of the scope among the values. `calls` is the number of calls that began within the function.
    pub fn look(&mut self, state: &State, at: (FunctionId, Span), calls: usize, is_last: bool) -> usize {
        let born = self.born.iter().nth_back(calls);
        let exists = |declaration| born.is_none_or(|born| born.contains(&declaration));
        self.inspector.scope(state, at, exists, if is_last { LAST_ROOM } else { self.room })
    }

    pub fn finish(self) -> Vec<Shown> {
        self.inspector.finish()
    }
}
