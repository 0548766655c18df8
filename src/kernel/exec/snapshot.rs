//! Telling whether a run has come back to an earlier state.

use super::memory::Cell;
use super::state::Register;
use super::{ObjectId, State};
use crate::kernel::program::{EdgeId, VarId};

/// Equal snapshots at one location have the same future, given the same inputs.
#[derive(PartialEq, Eq)]
pub(crate) struct Snapshot {
    calls: Vec<EdgeId>,
    variables: Vec<(VarId, Option<u128>)>,
    objects: Vec<(ObjectId, Vec<(Cell, u64)>)>,
}

impl State<'_> {
    pub fn snapshot(&self) -> Snapshot {
        let contents = |id| (0..self.size_of(id).unwrap_or(0)).map(|offset| self.memory.peek(id, offset)).collect();
        let objects = self.memory.live_objects().map(|id| (id, contents(id))).collect();
        Snapshot { calls: self.calls().collect(), variables: self.variables(), objects }
    }

    pub fn is_as(&self, snapshot: &Snapshot) -> bool {
        self.calls().eq(snapshot.calls.iter().copied())
            && self.variables() == snapshot.variables
            && self.snapshot() == *snapshot
    }

    fn variables(&self) -> Vec<(VarId, Option<u128>)> {
        let mut variables = Vec::new();
        self.visit_variables(|variable, register, _| {
            variables.push((variable, if let Register::Holds(bits) = register { Some(bits) } else { None }));
        });
        variables
    }
}
