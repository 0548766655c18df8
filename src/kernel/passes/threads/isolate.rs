//! Each thread alone, whatever their number: thread-modular reasoning (Flanagan and Qadeer, 2003) in which other threads
//! may leave any value in what they write.
//!
//! At a spawn, the run goes on as either thread, and never as the other. Where it would yield, each cell of a static that
//! another thread may write becomes arbitrary, unless a lock keeps that thread out. Other memory that such a thread may
//! write is arbitrary at each load. A pointer cannot be made arbitrary, so reading one from there is not supported.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::kernel::facts::threads::{Bytes, Sharing, Touch};
use crate::kernel::passes::edit;
use crate::kernel::program::build::{self, Target, read};
use crate::kernel::program::{
    Choice, EdgeId, Expr, ExprKind, Halt, LocId, Op, Program, SiteId, Storage, ThreadOp, Ty, UnaryOp, VarId,
};
use crate::task::Label;

const WHAT: &str = "what other threads write";

struct Isolation<'p> {
    program: &'p Program,
    sharing: Sharing,
    /// What some thread may write while another is at a yield, and whether that ends the object's life.
    disturbed: BTreeSet<(SiteId, Bytes, bool)>,
    /// The ghosts that threads share, and assign.
    ghosts: FxHashSet<VarId>,
}

pub(super) fn isolate(program: &Program) -> Program {
    let (isolation, relevant) = (Isolation::new(program), may_lead_to_errors(program));
    let (mut alone, checks_deadlock) = (program.clone(), super::checks(program, Label::NoDeadlock));
    for location in program.locations.indices() {
        let Some((edge, own)) = program.outgoing(location).next() else { continue };
        if !relevant.contains(&location) {
            end(&mut alone, edge, Op::Halt(Halt::Exit));
            continue;
        }
        let arbitrary = |target| Op::Havoc { target, choice: Choice::Approximation(WHAT.into()) };
        match &own.op {
            Op::Thread(ThreadOp::Await { is_stuck: target, .. }) if !checks_deadlock => {
                alone.edges[edge].op = Op::Assign { target: *target, value: build::literal(Ty::BOOL, 0) };
            }
            Op::Thread(_) => alone.edges[edge].op = own.op.targets().first().copied().map_or(Op::Skip, arbitrary),
            _ if isolation.blur_reads(&mut alone, edge).is_none() => {
                end(&mut alone, edge, Op::Unsupported(WHAT.into()))
            }
            Op::Call(call) if call.is_spawn => {
                let function = program.locations[location].function;
                let (is_child, stop) = (alone.add_temporary(Ty::BOOL, Some(function)), alone.add_location(function));
                let (from, Op::Call(call)) =
                    (alone.edges[edge].from, std::mem::replace(&mut alone.edges[edge].op, Op::Skip))
                else {
                    continue;
                };
                let (chosen, condition) = (edit::insert(&mut alone, from, arbitrary(is_child)), read(&alone, is_child));
                let (_, child) = edit::branch(&mut alone, chosen, condition);
                alone.add_edge(child, stop, Op::call(call.callee, call.arguments, Vec::new()), None);
            }
            _ => {}
        }
        if isolation.may_yield(edge) {
            isolation.disturb(&mut alone, edge, own.to);
        }
    }
    alone
}

/// Makes the operation the last of its run, in place of the edge and its sibling.
fn end(program: &mut Program, edge: EdgeId, op: Op) {
    let from = program.edges[edge].from;
    for sibling in std::mem::replace(&mut program.locations[from].outgoing, [edge][..].into()) {
        program.edges[sibling].op = Op::Skip;
    }
    (program.edges[edge].to, program.edges[edge].op) = (program.add_location(program.locations[from].function), op);
}

/// The locations from which the thread, or one that it spawns, may come to an error.
fn may_lead_to_errors(program: &Program) -> FxHashSet<LocId> {
    let steps = program.edges.iter().flat_map(|edge| match &edge.op {
        Op::Call(call) => {
            let callee = &program.functions[call.callee];
            vec![(callee.entry, edge.from), (edge.to, if call.is_spawn { edge.from } else { callee.exit })]
        }
        _ => vec![(edge.to, edge.from)],
    });
    let errors = program.edges.iter().filter(|edge| matches!(edge.op, Op::Violation(_) | Op::Unsupported(_)));
    let (earlier, mut pending, mut found) =
        (steps.into_group_map(), errors.map(|edge| edge.from).collect_vec(), FxHashSet::default());
    while let Some(location) = pending.pop() {
        pending.extend(found.insert(location).then(|| earlier.get(&location)).flatten().into_iter().flatten());
    }
    found
}

impl<'p> Isolation<'p> {
    fn new(program: &'p Program) -> Self {
        let is_ghost = |variable: &VarId| {
            program.variables[*variable].function.is_none() && !program.thread_locals.contains(variable)
        };
        let inner = program.edges.iter().filter(|edge| program.locations[edge.from].function != program.start);
        let ghosts = inner.flat_map(|edge| edge.op.targets()).copied().filter(is_ghost).collect();
        let mut this = Self { program, sharing: Sharing::of(program), disturbed: BTreeSet::new(), ghosts };
        let yields = program.edges.indices().filter(|&edge| this.may_yield(edge));
        let writes = yields.flat_map(|edge| this.writes_at(program.edges[edge].to));
        this.disturbed = writes.map(|(site, touch)| (site, touch.bytes, touch.ends_life)).collect();
        this
    }

    /// Whether other threads may run right after the edge. A thread's first edge reads nothing shared, so it counts too.
    fn may_yield(&self, id: EdgeId) -> bool {
        let edge = &self.program.edges[id];
        let is_open = self.sharing.contexts.at(edge.to).iter().any(|context| context.sections.is_empty());
        (is_open && matches!(edge.op, Op::Thread(ThreadOp::Yield | ThreadOp::End))) || self.begins_a_thread(edge.from)
    }

    fn begins_a_thread(&self, location: LocId) -> bool {
        let id = self.program.locations[location].function;
        self.program.functions[id].entry == location
            && self
                .program
                .edges
                .iter()
                .any(|edge| matches!(&edge.op, Op::Call(call) if call.is_spawn && call.callee == id))
    }

    /// What other threads may write while one is at the location.
    fn writes_at(&self, location: LocId) -> impl Iterator<Item = (SiteId, &Touch)> {
        let touches =
            self.sharing.touches.iter().flat_map(|(&site, touches)| touches.iter().map(move |touch| (site, touch)));
        let contexts = self.sharing.contexts.at(location);
        touches.filter(|(_, touch)| touch.is_write && contexts.iter().any(|own| self.sharing.may_intervene(touch, own)))
    }

    fn disturb(&self, alone: &mut Program, edge: EdgeId, location: LocId) {
        let (target, function) = (Target(alone.machine), alone.locations[location].function);
        let mut ops = Vec::new();
        for (site, bytes) in self.writes_at(location).map(|(site, touch)| (site, touch.bytes)).sorted().dedup() {
            if let Some((offset, size)) = self.cell(site, bytes) {
                let value = alone.add_temporary(build::unsigned(8 * size as u8), Some(function));
                ops.push(Op::Havoc { target: value, choice: Choice::Approximation(WHAT.into()) });
                ops.push(Op::Store {
                    address: target.advance(build::address_of(site), offset),
                    value: read(alone, value),
                });
            }
        }
        edit::append(alone, edge, ops);
    }

    /// The offset and the size, if the bytes are a cell of a static.
    fn cell(&self, site: SiteId, bytes: Bytes) -> Option<(u64, u64)> {
        let Storage::Static { size: whole, read_only: false, .. } = self.program.sites[site].storage else {
            return None;
        };
        bytes.exact().filter(|&(offset, size)| matches!(size, 1 | 2 | 4 | 8) && offset + size <= whole)
    }

    /// Replaces what the edge reads of disturbed memory by arbitrary values. `None` if that cannot be done.
    fn blur_reads(&self, alone: &mut Program, edge: EdgeId) -> Option<()> {
        let hit = |address: &Expr, size: Option<u64>| {
            let touched = self.sharing.targets.touched(address, size);
            let overlaps = |&&(site, bytes, _): &&(SiteId, Bytes, bool)| {
                touched.iter().any(|own| own.0 == site && own.1.overlaps(bytes))
            };
            self.disturbed.iter().filter(overlaps).collect_vec()
        };
        let (mut op, mut is_possible) = (self.program.edges[edge].op.clone(), true);
        match &op {
            Op::Mark(_) => return Some(()),
            Op::Copy { source, .. } if !hit(source, None).is_empty() => return None,
            _ => {}
        }
        // A whole expression is judged before its operands are replaced, as the facts know nothing of new variables.
        let mut pending: Vec<&mut Expr> = op.expressions_mut().into_vec();
        while let Some(part) = pending.pop() {
            let is_arbitrary = match &part.kind {
                ExprKind::Var(variable) => self.ghosts.contains(variable),
                ExprKind::Load(address) => {
                    let writes = hit(address, Some(part.ty.bytes(alone.machine)));
                    writes
                        .into_iter()
                        .any(|&(site, bytes, _)| part.ty == Ty::Pointer || self.cell(site, bytes).is_none())
                }
                ExprKind::Unary(UnaryOp::Shadow, address) => {
                    !hit(address, Some(part.ty.bytes(alone.machine))).is_empty()
                }
                ExprKind::Unary(UnaryOp::ObjectSize | UnaryOp::IsHeapBlock, pointer) => {
                    hit(pointer, None).iter().any(|write| write.2)
                }
                _ => false,
            };
            if is_arbitrary {
                is_possible &= part.ty != Ty::Pointer;
                let from = alone.edges[edge].from;
                let target = alone.add_temporary(part.ty, Some(alone.locations[from].function));
                edit::insert(alone, from, Op::Havoc { target, choice: Choice::Approximation(WHAT.into()) });
                *part = read(alone, target);
            } else {
                pending.extend(part.operands_mut());
            }
        }
        edit::replace(alone, edge, op);
        is_possible.then_some(())
    }
}
