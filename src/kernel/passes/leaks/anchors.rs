//! The *anchor* of a heap block is the declared variable that first receives it.
//!
//! A block is reachable while it is in its anchor and that is in scope, or while temporaries and returns carry it there
//! in a straight line. It *strays* if it is still live when its anchor is assigned or leaves its scope, or if it may
//! never get an anchor. So a block cannot be lost before it has strayed. In each doubtful case it counts as straying.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::is_live_block;
use crate::kernel::passes::edit::{self, ghost};
use crate::kernel::program::build::{binary, literal, read};
use crate::kernel::program::{BinaryOp, EdgeId, ExprKind, LocId, Op, Program, Storage, Ty, VarId};

#[derive(Default)]
pub(super) struct Anchors {
    /// For each declared variable, the edges that may write a new block to it.
    landings: BTreeMap<VarId, BTreeSet<EdgeId>>,
    /// The edges after which a new block may be in no declared variable.
    strays: BTreeSet<EdgeId>,
}

/// Follows each new block through temporaries and returns, up to its anchor.
pub(super) fn find(program: &Program) -> Anchors {
    let allocations = program.edges.iter_enumerated().filter_map(|(id, edge)| match edge.op {
        Op::Allocate { target, site, .. } if program.sites[site].storage == Storage::Heap => Some((id, target)),
        _ => None,
    });
    let (mut anchors, mut seen) = (Anchors::default(), FxHashSet::default());
    let mut pending: Vec<_> = allocations.collect();
    while let Some((edge, holder)) = pending.pop() {
        if program.variables[holder].declaration.is_some() {
            anchors.landings.entry(holder).or_default().insert(edge);
        } else if seen.insert((edge, holder))
            && let Some(moves) = next_moves(program, program.edges[edge].to, holder)
        {
            pending.extend(moves);
        } else {
            anchors.strays.insert(edge);
        }
    }
    anchors
}

/// The edges that come next while the temporary `holder` has a new block, each with the variable that has the block
/// afterwards. `None` if the block may be dropped.
fn next_moves(program: &Program, location: LocId, holder: VarId) -> Option<Vec<(EdgeId, VarId)>> {
    let function = program.locations[location].function;
    if location == program.functions[function].exit {
        let index = program.functions[function].results.iter().position(|&result| result == holder)?;
        let calls = program.edges.iter_enumerated().filter_map(|(id, edge)| match &edge.op {
            Op::Call(call) if call.callee == function => Some(call.results.get(index).map(|&result| (id, result))),
            _ => None,
        });
        return calls.collect();
    }
    let [edge] = program.locations[location].outgoing[..] else { return None };
    match &program.edges[edge].op {
        Op::Assign { target, value } if value.kind == ExprKind::Var(holder) => Some(vec![(edge, *target)]),
        Op::Assign { target, .. } if *target != holder => Some(vec![(edge, holder)]),
        Op::Skip | Op::Mark(_) => Some(vec![(edge, holder)]),
        _ => None,
    }
}

impl Anchors {
    /// Sets the flag whenever a live block leaves its anchor, or gets none.
    pub fn watch(self, program: &mut Program, has_strayed: VarId) {
        for edge in self.strays {
            edit::append(program, edge, [Op::Assign { target: has_strayed, value: literal(Ty::BOOL, 1) }]);
        }
        for (anchor, landings) in self.landings {
            let name = format!("block_of_{}", program.variables[anchor].name);
            let block = ghost(program, &name, Ty::Pointer, program.variables[anchor].function);
            let is_live = is_live_block(program, &read(program, block));
            let let_go =
                Op::Assign { target: has_strayed, value: binary(BinaryOp::Or, read(program, has_strayed), &is_live) };
            let hold = |value| [let_go.clone(), Op::Assign { target: block, value }];
            for edge in scope_exits(program, anchor, &landings) {
                edit::append(program, edge, hold(literal(Ty::Pointer, 0)));
            }
            for edge in program.edges.indices() {
                if program.edges[edge].op.targets().contains(&anchor) {
                    let value = if landings.contains(&edge) { read(program, anchor) } else { literal(Ty::Pointer, 0) };
                    edit::append(program, edge, hold(value));
                }
            }
        }
    }
}

/// The edges by which a run may leave the variable's scope or its function.
fn scope_exits(program: &Program, variable: VarId, starts: &BTreeSet<EdgeId>) -> Vec<EdgeId> {
    let (Some(function), Some(declaration)) =
        (program.variables[variable].function, program.variables[variable].declaration)
    else {
        return Vec::new();
    };
    let (mut pending, mut seen, mut exits) = (Vec::from_iter(starts.iter().copied()), starts.clone(), Vec::new());
    while let Some(edge) = pending.pop() {
        let next = program.edges[edge].to;
        if next != program.functions[function].exit && program.is_in_scope(declaration, next) == Some(true) {
            pending.extend(program.locations[next].outgoing.iter().filter(|&&edge| seen.insert(edge)));
        } else if next == program.functions[function].exit || !program.locations[next].outgoing.is_empty() {
            exits.push(edge);
        }
    }
    exits
}
