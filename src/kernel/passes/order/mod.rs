//! Makes a run of each order of evaluation that can matter.
//!
//! The frontend lays the operands of a group out one after the other. Where their effects conflict, those edges are
//! replaced by their interleavings, in which a call or an update is one step. A step that conflicts with no other
//! operand is taken at once, as in partial-order reduction (Godefroid, 1996).

mod effects;
mod unsequenced;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::kernel::program::build::read;
use crate::kernel::program::{Boundary, Choice, Edge, EdgeId, LocId, Mark, Op, Program, Ty};
use effects::{Effects, Summaries};

/// The most locations that the interleavings of one group may have.
const MOST_STATES: usize = 20_000;

struct Operand {
    entry: LocId,
    exit: LocId,
    edges: Vec<EdgeId>,
}

pub(super) fn instrument(program: &mut Program) {
    let mut groups = IndexMap::<_, Vec<EdgeId>, FxBuildHasher>::default();
    let mut complete = Vec::new();
    for (id, edge) in program.edges.iter_enumerated() {
        if let Op::Mark(Mark::Operands(group, boundary)) = edge.op {
            // The copies of a function have the same numbers.
            let group = (program.locations[edge.from].function, group);
            groups.entry(group).or_default().push(id);
            complete.extend((boundary == Boundary::End).then_some(group));
        }
    }
    let Some(mut summaries) = (!complete.is_empty()).then(|| Summaries::new(program)) else { return };
    // Groups are taken in the order of their ends, so a nested group is interleaved before the one around it.
    for boundaries in complete.iter().map(|group| &groups[group]) {
        let Op::Mark(Mark::Operands(_, Boundary::Begin { are_unsequenced })) = program.edges[boundaries[0]].op else {
            continue;
        };
        let Some(mut all) = operands(program, boundaries) else {
            unsupported(program, boundaries[0], "a jump out of an operand whose order of evaluation is open");
            continue;
        };
        if are_unsequenced && unsequenced::add_checks(program, &mut summaries, boundaries[0], &all) {
            all = operands(program, boundaries).unwrap_or(all);
        }
        interleave(program, &mut summaries, boundaries, &all);
    }
}

/// The operands between the boundaries of a group. `None` if a jump leaves one of them.
fn operands(program: &Program, boundaries: &[EdgeId]) -> Option<Vec<Operand>> {
    let operand = |(&before, &after): (&EdgeId, &EdgeId)| {
        let (entry, exit) = (program.edges[before].to, program.edges[after].from);
        let (mut locations, mut edges) = (IndexSet::<_, FxBuildHasher>::from_iter([exit, entry]), Vec::new());
        let mut next = 1;
        while let Some(&location) = locations.get_index(next) {
            for (id, edge) in program.outgoing(location) {
                if boundaries.contains(&id) || edge.to == program.functions[program.locations[exit].function].exit {
                    return None;
                }
                edges.push(id);
                locations.insert(edge.to);
            }
            next += 1;
        }
        Some(Operand { entry, exit, edges })
    };
    boundaries.iter().tuple_windows().map(operand).collect()
}

fn unsupported(program: &mut Program, begin: EdgeId, what: &str) {
    program.edges[begin].to = program.add_location(program.locations[program.edges[begin].from].function);
    program.edges[begin].op = Op::Unsupported(what.into());
}

/// Gives the first step of each update the effects of all its steps. Returns the locations within updates.
fn merge_updates(program: &Program, operands: &[Operand], steps: &mut FxHashMap<LocId, Effects>) -> FxHashSet<LocId> {
    let mut within = FxHashSet::default();
    let edges = operands.iter().flat_map(|operand| &operand.edges).map(|&edge| &program.edges[edge]);
    for first in edges.filter(|edge| matches!(edge.op, Op::Mark(Mark::Update { begins: true }))) {
        let (mut effects, mut pending, mut seen) = (Effects::default(), vec![first.to], FxHashSet::default());
        while let Some(location) = pending.pop() {
            if seen.insert(location) {
                steps.get(&location).into_iter().for_each(|step| effects.add(step));
                let edges = program.outgoing(location).map(|(_, edge)| edge);
                pending.extend(
                    edges
                        .filter(|edge| !matches!(edge.op, Op::Mark(Mark::Update { begins: false })))
                        .map(|edge| edge.to),
                );
            }
        }
        steps.insert(first.from, effects);
        within.extend(seen);
    }
    within
}

fn interleave(program: &mut Program, summaries: &mut Summaries, boundaries: &[EdgeId], operands: &[Operand]) {
    let mut steps = FxHashMap::<LocId, Effects>::default();
    let mut wholes = vec![Effects::default(); operands.len()];
    for (whole, operand) in wholes.iter_mut().zip(operands) {
        for &edge in &operand.edges {
            let effects = summaries.of_edge(program, edge);
            whole.add(&effects);
            steps.insert(program.edges[edge].from, effects);
        }
    }
    if !wholes.iter().array_combinations().any(|[first, second]| first.conflicts_with(second)) {
        return;
    }
    let within_updates = merge_updates(program, operands, &mut steps);
    let (begin, end) = (boundaries[0], program.edges[boundaries[boundaries.len() - 1]].to);
    let (function, origin) = (program.locations[end].function, program.edges[begin].origin.clone());
    let choice = program.add_temporary(Ty::BOOL, Some(function));
    let mut states = IndexMap::<Vec<LocId>, LocId, FxBuildHasher>::default();
    states.insert(operands.iter().map(|operand| operand.entry).collect(), program.add_location(function));
    let mut next = 0;
    while let Some((state, &start)) = states.get_index(next) {
        let (state, mut location) = (state.clone(), start);
        if next == MOST_STATES {
            return unsupported(program, begin, "this many operands whose order of evaluation matters");
        }
        next += 1;
        let open = (0..operands.len()).filter(|&index| state[index] != operands[index].exit).collect_vec();
        let is_independent = |&index: &usize| {
            steps
                .get(&state[index])
                .is_none_or(|step| open.iter().all(|&other| other == index || !step.conflicts_with(&wholes[other])))
        };
        let updating = open.iter().copied().find(|&index| within_updates.contains(&state[index]));
        let mover = updating.or_else(|| open.iter().copied().find(is_independent));
        let movers = mover.map_or(open.clone(), |index| vec![index]);
        if movers.is_empty() {
            program.add_edge(location, end, Op::Skip, None);
        }
        for (position, &index) in movers.iter().enumerate() {
            let mut from = location;
            if position + 1 < movers.len() {
                let [chosen, this, other] = [(); 3].map(|()| program.add_location(function));
                let havoc = Op::Havoc { target: choice, choice: Choice::Library("the order of evaluation".into()) };
                program.add_edge(location, chosen, havoc, origin.clone());
                for (to, holds) in [(this, false), (other, true)] {
                    program.add_edge(
                        chosen,
                        to,
                        Op::Assume { condition: read(program, choice), holds },
                        origin.clone(),
                    );
                }
                (from, location) = (this, other);
            }
            program.locations[from].loop_keyword = program.locations[state[index]].loop_keyword;
            for edge in program.locations[state[index]].outgoing.clone() {
                let Edge { to, op, origin, .. } = program.edges[edge].clone();
                let mut after = state.clone();
                after[index] = to;
                let to = *states.entry(after).or_insert_with(|| program.add_location(function));
                program.add_edge(from, to, op, origin);
            }
        }
    }
    program.edges[begin].to = states[0];
    // Nothing leads to the old edges any more.
    for &edge in operands.iter().flat_map(|operand| &operand.edges).chain(&boundaries[1..]) {
        let Edge { from, op, origin, .. } = &mut program.edges[edge];
        (*op, *origin) = (Op::Skip, None);
        program.locations[*from].outgoing.clear();
        program.locations[*from].loop_keyword = None;
    }
}
