//! Each thread alone, whatever their number: thread-modular reasoning (Flanagan and Qadeer, 2003).
//!
//! At a spawn, the run goes on as either thread, and never as the other. Where it would yield, each cell of a static that
//! another thread may write becomes arbitrary, as far as the relies allow, unless a lock keeps that thread out. Other
//! memory that such a thread may write is arbitrary at each load. A pointer cannot be made arbitrary, so reading one
//! from there is not supported.
//!
//! A thread that would wait ends the run, unless deadlocks are checked. As in `interleave`, it could have yielded longer.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Reduced;
use super::rely::{Cell, Monitor, Rely};
use crate::kernel::facts::threads::{Bytes, Sharing, Touch};
use crate::kernel::passes::edit;
use crate::kernel::program::build::{self, read};
use crate::kernel::program::{
    BinaryOp, Choice, EdgeId, Event, Expr, ExprKind, Halt, LocId, Op, Program, SiteId, Storage, ThreadOp, Ty, UnaryOp,
    VarId,
};
use crate::task::Label;

const WHAT: &str = "what other threads write";
/// The elements of an array that are followed one by one.
const MOST_CELLS: usize = 12;

struct Isolation<'p> {
    program: &'p Program,
    sharing: Sharing,
    /// What some thread may write while another is at a yield, and whether that ends the object's life.
    disturbed: BTreeSet<(SiteId, Bytes, bool)>,
    /// The ghosts that threads share, and assign.
    ghosts: FxHashSet<VarId>,
}

/// `None` if a rely is about a cell that is not among [`shared_cells`].
pub(super) fn isolate(program: &Program, relies: &[Rely]) -> Option<Reduced> {
    let (isolation, mut alone) = (Isolation::new(program), program.clone());
    let (cells, checks_deadlock) = (isolation.shared_cells(), super::checks(program, Label::NoDeadlock));
    if !relies.iter().flat_map(Rely::cells).all(|cell| cells.contains(&cell)) {
        return None;
    }
    let relevant = relies.is_empty().then(|| may_lead_to_errors(program));
    let monitor = (!relies.is_empty()).then(|| Monitor::new(&mut alone, relies));
    let monitor = monitor.as_ref();
    for location in program.locations.indices() {
        let Some((edge, own)) = program.outgoing(location).next() else { continue };
        if relevant.as_ref().is_some_and(|relevant| !relevant.contains(&location)) {
            end(&mut alone, edge, Op::Halt(Halt::Exit));
            continue;
        }
        match &own.op {
            Op::Thread(ThreadOp::Await { event, is_stuck: target }) if !checks_deadlock => {
                edit::append(&mut alone, edge, [Op::Assign { target: *target, value: build::literal(Ty::BOOL, 0) }]);
                let Event::Holds(condition) = event else {
                    alone.edges[edge].op = Op::Skip;
                    continue;
                };
                if isolation
                    .blur_reads(&mut alone, edge, Op::Assume { condition: condition.clone(), holds: true })
                    .is_none()
                {
                    alone.edges[edge].op = Op::Skip;
                }
            }
            Op::Thread(op) => {
                alone.edges[edge].op = own.op.targets().first().copied().map_or(Op::Skip, arbitrary);
                for update in monitor.map(|monitor| monitor.follow(&alone, op)).unwrap_or_default() {
                    edit::append(&mut alone, edge, [update]);
                }
            }
            op if isolation.blur_reads(&mut alone, edge, op.clone()).is_none() => {
                end(&mut alone, edge, Op::Unsupported(WHAT.into()))
            }
            Op::Call(call) if call.is_spawn => fork(&mut alone, edge, monitor),
            _ => {}
        }
        if isolation.may_yield(edge) {
            isolation.disturb(&mut alone, edge, own.to, monitor);
        }
    }
    let (guarantees, hints) = monitor.map(|own| (own.guarantees.clone(), own.hints.clone())).unwrap_or_default();
    Some(Reduced { program: alone, correspondence: None, guarantees, hints })
}

/// The cells that relies can be about: other threads may write them, and only whole.
pub(crate) fn shared_cells(program: &Program) -> BTreeSet<Cell> {
    Isolation::new(program).shared_cells()
}

fn arbitrary(target: VarId) -> Op {
    Op::Havoc { target, choice: Choice::Library(WHAT.into()) }
}

/// Lets the run go on as either thread. A spawn ends the parent's step, and so does the child's return end its last.
fn fork(alone: &mut Program, edge: EdgeId, monitor: Option<&Monitor>) {
    let (mut from, Op::Call(call)) = (alone.edges[edge].from, std::mem::replace(&mut alone.edges[edge].op, Op::Skip))
    else {
        return;
    };
    let is_child = alone.add_temporary(Ty::BOOL, Some(alone.locations[from].function));
    let guarantee = monitor.map(|monitor| Op::call(monitor.guarantee, Vec::new(), Vec::new()));
    let company = monitor.map(|monitor| Op::Assign { target: monitor.has_company, value: build::literal(Ty::BOOL, 1) });
    let is_not_first =
        Op::Assume { condition: build::with(BinaryOp::Greater, call.arguments[0].clone(), 1), holds: true };
    for op in guarantee.clone().into_iter().chain(company).chain([is_not_first, arbitrary(is_child)]) {
        from = edit::insert(alone, from, op);
    }
    let (_, mut child) = edit::branch(alone, from, read(alone, is_child));
    let run = Op::call(call.callee, call.arguments, Vec::new());
    for op in monitor.into_iter().flat_map(Monitor::begin_thread).chain([run]).chain(guarantee) {
        child = alone.add_step(child, op);
    }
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

    fn disturb(&self, alone: &mut Program, edge: EdgeId, location: LocId, monitor: Option<&Monitor>) {
        let call = |function| Op::call(function, Vec::new(), Vec::new());
        let mut ops = Vec::from_iter(monitor.map(|monitor| call(monitor.guarantee)));
        let cells: BTreeSet<_> =
            self.writes_at(location).flat_map(|(site, touch)| self.cells(site, touch.bytes)).collect();
        for cell in cells {
            let value = alone.add_temporary(cell.ty(), Some(alone.locations[location].function));
            ops.extend([
                arbitrary(value),
                Op::Store { address: cell.address(alone.machine), value: read(alone, value) },
            ]);
        }
        ops.extend(monitor.map(|monitor| call(monitor.rely)));
        edit::append(alone, edge, ops);
    }

    /// The cells that the bytes may be. None unless they are a few, of a static.
    fn cells(&self, site: SiteId, bytes: Bytes) -> Vec<Cell> {
        let Storage::Static { size: whole, read_only: false, .. } = self.program.sites[site].storage else {
            return Vec::new();
        };
        let cells = bytes.within(whole).filter(|(_, size)| matches!(size, 1 | 2 | 4 | 8)).take(MOST_CELLS + 1);
        let cells = cells.map(|(offset, size)| Cell { site: site.raw(), offset, size: size as u8 }).collect_vec();
        if cells.len() > MOST_CELLS { Vec::new() } else { cells }
    }

    fn shared_cells(&self) -> BTreeSet<Cell> {
        let cells = self.disturbed.iter().flat_map(|&(site, bytes, _)| self.cells(site, bytes));
        let is_blurred = |cell: &Cell| {
            let own = self.sharing.targets.touched(&cell.address(self.program.machine), Some(cell.size.into()));
            self.disturbed.iter().any(|&(site, bytes, _)| {
                own.iter().any(|own| own.0 == site && own.1.overlaps(bytes)) && self.cells(site, bytes).is_empty()
            })
        };
        cells.filter(|cell| !is_blurred(cell)).collect()
    }

    /// Gives the edge this operation, with arbitrary values for what it reads of disturbed memory. `None` if that cannot
    /// be done.
    fn blur_reads(&self, alone: &mut Program, edge: EdgeId, mut op: Op) -> Option<()> {
        let hit = |address: &Expr, size: Option<u64>| {
            let touched = self.sharing.targets.touched(address, size);
            let overlaps = |&&(site, bytes, _): &&(SiteId, Bytes, bool)| {
                touched.iter().any(|own| own.0 == site && own.1.overlaps(bytes))
            };
            self.disturbed.iter().filter(overlaps).collect_vec()
        };
        let mut is_possible = true;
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
                        .any(|&(site, bytes, _)| part.ty == Ty::Pointer || self.cells(site, bytes).is_empty())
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
                edit::insert(alone, from, arbitrary(target));
                *part = read(alone, target);
            } else {
                pending.extend(part.operands_mut());
            }
        }
        edit::replace(alone, edge, op);
        is_possible.then_some(())
    }
}
