//! All interleavings as one automaton, whose locations are tuples of the threads' own. Calls are inlined.
//!
//! Threads change only where the interpreter would change them, so the runs of the two correspond. One exception saves
//! locations: unless deadlocks are checked, a thread that would wait ends the run. Since its last yield it has done
//! nothing that others can see, so the run in which it is chosen later does as well.

use index_vec::IndexVec;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::promote::cell;
use crate::kernel::facts::threads::Sharing;
use crate::kernel::facts::{Calls, Liveness};
use crate::kernel::program::build::{self, and, binary, literal, or, read};
use crate::kernel::program::{
    BinaryOp, Call, Choice, EdgeId, Event, Expr, ExprKind, FunctionId, LocId, Op, Program, SiteId, Storage, ThreadOp,
    Ty, UnaryOp, VarId, Variable,
};
use crate::task::{Label, Stop};

const MOST_EDGES: usize = 200_000;
/// After so many steps that need no edge, one is made, so that an empty loop stays a loop.
const MOST_SILENT_STEPS: usize = 64;

/// How a run of the interleaving is one of the program with threads.
#[derive(Default)]
pub(crate) struct Correspondence {
    /// The edge that each edge which takes inputs is a copy of.
    pub originals: FxHashMap<EdgeId, EdgeId>,
    /// For each edge at which a thread takes over, that thread's number.
    pub turns: FxHashMap<EdgeId, Expr>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    calls: Vec<EdgeId>,
    location: LocId,
    sections: u32,
    owes_yield: bool,
    /// The announcements of its open accesses.
    open: Vec<EdgeId>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Status {
    Running,
    At(Position),
    Ended,
}

/// The status of each thread that has been spawned. A thread is known by its position among the instances.
type Threads = Vec<(usize, Status)>;

/// A location of the interleaving: all threads, and where the running one is. Without one, the next is to be chosen.
type Key = (usize, Option<Position>);

/// One of the values that each thread keeps for itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Own {
    Variable(VarId),
    Number,
    AddressOf(EdgeId),
    SizeOf(EdgeId),
    /// The object that `alloca` has made.
    ObjectOf(SiteId),
}

struct Interleaver<'p> {
    old: &'p Program,
    new: Program,
    sharing: Sharing,
    calls: Calls,
    liveness: FxHashMap<FunctionId, Liveness>,
    checks_deadlock: bool,
    most_instances: usize,
    /// For each thread but the first: its parent, its spawn, and how many the parent has spawned there before.
    instances: IndexSet<Option<(usize, EdgeId, usize)>, FxBuildHasher>,
    variables: FxHashMap<(usize, Own), VarId>,
    threads: IndexSet<Threads, FxBuildHasher>,
    locations: IndexMap<Key, LocId, FxBuildHasher>,
    correspondence: Correspondence,
}

pub(super) fn interleave(
    old: &Program,
    most_instances: usize,
    charge: &dyn Fn(u64) -> Result<(), Stop>,
) -> Result<(Program, Correspondence), Stop> {
    let mut new =
        Program { functions: IndexVec::new(), locations: IndexVec::new(), edges: IndexVec::new(), ..old.clone() };
    new.start = new.add_function(old.functions[old.start].name.clone(), None);
    new.variables.iter_mut().for_each(|variable| variable.function = None);
    new.declarations.iter_mut().for_each(|declaration| declaration.function = None);
    new.sites.iter_mut().filter(|site| site.storage == Storage::Alloca).for_each(|site| site.storage = Storage::Local);
    let (liveness, variables, threads, locations, correspondence) = Default::default();
    let mut this = Interleaver {
        old,
        new,
        sharing: Sharing::of(old),
        calls: Calls::of(old),
        liveness,
        checks_deadlock: super::checks(old, Label::NoDeadlock),
        most_instances,
        instances: IndexSet::from_iter([None]),
        variables,
        threads,
        locations,
        correspondence,
    };
    let (number, first) = (
        this.own(0, Own::Number, build::size_type(old)),
        this.running(vec![(0, Status::Running)], Position::at(old.entry())),
    );
    this.new.add_edge(
        this.new.entry(),
        first,
        Op::Assign { target: number, value: literal(build::size_type(old), 1) },
        None,
    );
    let mut next = 0;
    while let Some(((threads, position), &from)) = this.locations.get_index(next) {
        match (this.threads[*threads].clone(), position.clone()) {
            _ if this.new.edges.len() > MOST_EDGES => return Err(Stop::Exhausted),
            (threads, Some(position)) => this.step(from, threads, position),
            (threads, None) => this.choose(from, &threads),
        }
        next += 1;
        charge(2)?;
    }
    Ok((this.new, this.correspondence))
}

impl Position {
    fn at(location: LocId) -> Self {
        Self { calls: Vec::new(), location, sections: 0, owes_yield: false, open: Vec::new() }
    }
}

fn running_one(threads: &Threads) -> usize {
    threads.iter().position(|(_, status)| *status == Status::Running).expect("a thread runs")
}

impl Interleaver<'_> {
    fn location(&mut self, threads: Threads, position: Option<Position>) -> LocId {
        let key = (self.threads.insert_full(threads).0, position);
        *self.locations.entry(key).or_insert_with(|| self.new.add_location(self.new.start))
    }

    fn stopped(&mut self, mut threads: Threads, status: Status) -> LocId {
        let own = running_one(&threads);
        threads[own].1 = status;
        self.location(threads, None)
    }

    /// The location at which the running thread next needs an edge, or lets another take over.
    fn running(&mut self, threads: Threads, mut at: Position) -> LocId {
        for _ in 0..MOST_SILENT_STEPS {
            let Some((_, edge)) = self.old.outgoing(at.location).next() else { break };
            match edge.op {
                Op::Thread(ThreadOp::Begin(_)) => at.sections += 1,
                Op::Thread(ThreadOp::End) => at.sections = at.sections.saturating_sub(1),
                Op::Thread(ThreadOp::Yield) => at.owes_yield = true,
                Op::Skip | Op::Mark(_) | Op::Thread(ThreadOp::Lock { .. } | ThreadOp::Unlock { .. }) => {}
                _ => break,
            }
            at.location = edge.to;
            if at.owes_yield && at.sections == 0 {
                return self.stopped(threads, Status::At(Position { owes_yield: false, ..at }));
            }
        }
        self.location(threads, Some(at))
    }

    fn choose(&mut self, mut from: LocId, threads: &Threads) {
        let ready = threads.iter().enumerate().filter_map(|(index, (instance, status))| match status {
            Status::At(position) => Some((index, *instance, position)),
            _ => None,
        });
        let mut ready = ready.peekable();
        while let Some((index, instance, position)) = ready.next() {
            let mut chosen = from;
            if ready.peek().is_some() {
                let target = self.own(usize::MAX, Own::Number, Ty::BOOL);
                let asked =
                    self.new.add_step(from, Op::Havoc { target, choice: Choice::Library("the scheduler".into()) });
                [from, chosen] = self.new.add_test(asked, read(&self.new, target));
            }
            let (mut others, number) = (threads.clone(), self.number(instance));
            others[index].1 = Status::Running;
            let position = Position { open: Vec::new(), ..position.clone() };
            let (turn, begun) = (self.new.edges.next_idx(), self.new.add_step(chosen, Op::Skip));
            self.correspondence.turns.insert(turn, number);
            match self.awaited(&position) {
                Some(edge) => self.wait(begun, others, position, edge, true),
                None => self.go_on(begun, others, position),
            }
        }
    }

    fn step(&mut self, mut from: LocId, mut threads: Threads, mut at: Position) {
        let (old, thread) = (self.old, threads[running_one(&threads)].0);
        let Some((id, edge)) = old.outgoing(at.location).next() else { return self.leave(from, threads, at) };
        match self.renamed(thread, &edge.op) {
            Op::Call(call) if call.is_spawn => {
                let mut instances =
                    (0..self.most_instances).map(|earlier| self.instances.insert_full(Some((thread, id, earlier))).0);
                let Some(child) = instances.find(|&child| threads.iter().all(|own| own.0 != child)) else {
                    return self.give_up(from, id, "this many threads");
                };
                let number = self.own(child, Own::Number, call.arguments[0].ty);
                from = self.new.add_step(from, Op::Assign { target: number, value: call.arguments[0].clone() });
                for &variable in &old.thread_locals {
                    let [own, target] = [thread, child].map(|instance| self.variable(instance, variable));
                    from = self.new.add_step(from, Op::Assign { target, value: read(&self.new, own) });
                }
                from = self.enter(from, child, &call);
                threads.push((child, Status::At(Position::at(old.functions[call.callee].entry))));
                threads.sort_by_key(|own| own.0);
            }
            Op::Call(call)
                if at
                    .calls
                    .iter()
                    .any(|&outer| matches!(&old.edges[outer].op, Op::Call(own) if own.callee == call.callee)) =>
            {
                return self.give_up(from, id, "recursion in a program with threads");
            }
            Op::Call(call) => {
                from = self.enter(from, thread, &call);
                at.calls.push(id);
                return self.go_on(from, threads, Position { location: old.functions[call.callee].entry, ..at });
            }
            Op::Thread(ThreadOp::Await { .. }) => return self.wait(from, threads, at, id, false),
            Op::Thread(ThreadOp::Access { address, size, is_write, races }) => {
                let value = self.races(&threads, &address, &size, is_write);
                if at.sections == 0 {
                    at.open.push(id);
                    for (own, value) in [(Own::AddressOf(id), address), (Own::SizeOf(id), size)] {
                        if value.integer().is_none() && cell(&value).is_none() {
                            let target = self.own(thread, own, value.ty);
                            from = self.new.add_step(from, Op::Assign { target, value });
                        }
                    }
                }
                return self.decided(from, threads, at, id, (races, value));
            }
            Op::Allocate { target, site, size, zeroed } if old.sites[site].storage == Storage::Alloca => {
                let object = self.own(thread, Own::ObjectOf(site), Ty::Pointer);
                let [is_first, is_second] = self.new.add_test(from, build::is_nonzero(read(&self.new, object)));
                self.give_up(is_second, id, "alloca in a loop of a program with threads");
                from = self.new.add_step(is_first, Op::Allocate { target, site, size, zeroed });
                from = self.new.add_step(from, Op::Assign { target: object, value: read(&self.new, target) });
            }
            Op::Thread(_) | Op::Mark(_) | Op::Skip => return self.go_on(from, threads, at),
            Op::Assign { value, .. } if self.is_dead(edge.op.targets()[0], edge.to) && cell(&value).is_some() => {}
            _ => {
                for (id, edge) in old.outgoing(at.location) {
                    let (op, to) = (
                        self.renamed(thread, &edge.op),
                        self.running(threads.clone(), Position { location: edge.to, ..at.clone() }),
                    );
                    let takes_inputs = matches!(op, Op::Havoc { .. } | Op::Fill { .. });
                    let copy = self.new.add_edge(from, to, op, edge.origin.clone());
                    self.correspondence.originals.extend(takes_inputs.then_some((copy, id)));
                }
                return;
            }
        }
        self.go_on(from, threads, Position { location: edge.to, ..at });
    }

    fn go_on(&mut self, from: LocId, threads: Threads, at: Position) {
        let to = self.running(threads, at);
        self.link(from, to);
    }

    fn link(&mut self, from: LocId, to: LocId) {
        self.new.add_edge(from, to, Op::Skip, None);
    }

    /// Goes on after the edge, which gives a flag its value. A test of a constant flag is left out.
    fn decided(&mut self, from: LocId, threads: Threads, at: Position, edge: EdgeId, (target, value): (VarId, Expr)) {
        let (edge, known) = (&self.old.edges[edge], value.integer().map(|bits| bits != 0));
        let taken = self.old.outgoing(edge.to).find(|(_, test)| {
            matches!(&test.op, Op::Assume { condition, holds } if condition.kind == ExprKind::Var(edge.op.targets()[0]) && known == Some(*holds))
        });
        let from = if taken.is_some() { from } else { self.new.add_step(from, Op::Assign { target, value }) };
        self.go_on(from, threads, Position { location: taken.map_or(edge.to, |(_, test)| test.to), ..at });
    }

    fn enter(&mut self, mut from: LocId, thread: usize, call: &Call) -> LocId {
        let callee = &self.old.functions[call.callee];
        for (&parameter, argument) in callee.parameters.iter().zip(&call.arguments) {
            if !self.is_dead(parameter, callee.entry) {
                let target = self.variable(thread, parameter);
                from = self.new.add_step(from, Op::Assign { target, value: argument.clone() });
            }
        }
        for site in self.calls.functions[call.callee].allocas.clone() {
            let target = self.own(thread, Own::ObjectOf(site), Ty::Pointer);
            from = self.new.add_step(from, Op::Assign { target, value: literal(Ty::Pointer, 0) });
        }
        from
    }

    /// Returns from a call or ends the thread, if the location is a function's exit.
    fn leave(&mut self, mut from: LocId, threads: Threads, mut at: Position) {
        let (id, thread) = (self.old.locations[at.location].function, threads[running_one(&threads)].0);
        if at.location != self.old.functions[id].exit || id == self.old.start {
            return;
        }
        for site in self.calls.functions[id].allocas.clone() {
            let pointer = self.own(thread, Own::ObjectOf(site), Ty::Pointer);
            from = self.new.add_step(from, Op::Release { pointer });
        }
        let Some(call) = at.calls.pop().map(|call| &self.old.edges[call]) else {
            let to = self.stopped(threads, Status::Ended);
            return self.link(from, to);
        };
        for (&target, &result) in call.op.targets().iter().zip(&self.old.functions[id].results) {
            let [target, result] = [target, result].map(|variable| self.variable(thread, variable));
            from = self.new.add_step(from, Op::Assign { target, value: read(&self.new, result) });
        }
        self.go_on(from, threads, Position { location: call.to, ..at });
    }

    fn awaited(&self, at: &Position) -> Option<EdgeId> {
        let (id, edge) = self.old.outgoing(at.location).next()?;
        matches!(edge.op, Op::Thread(ThreadOp::Await { .. })).then_some(id)
    }

    /// `has_waited` says that the thread has been chosen while it stood at this edge.
    fn wait(&mut self, from: LocId, threads: Threads, at: Position, edge: EdgeId, has_waited: bool) {
        let thread = threads[running_one(&threads)].0;
        let (happened, is_stuck) =
            (self.has_happened(&threads, thread, edge), self.variable(thread, self.old.edges[edge].op.targets()[0]));
        let [waits, passes] = match happened.integer() {
            Some(0) => [Some(from), None],
            Some(_) => [None, Some(from)],
            None => self.new.add_test(from, happened).map(Some),
        };
        if let Some(passes) = passes {
            self.decided(passes, threads.clone(), at.clone(), edge, (is_stuck, literal(Ty::BOOL, 0)));
        }
        let Some(waits) = waits.filter(|_| self.checks_deadlock && at.sections <= 1) else { return };
        if !has_waited {
            let to = self.stopped(threads, Status::At(at));
            return self.link(waits, to);
        }
        let mut any_goes_on = literal(Ty::BOOL, 0);
        for (other, status) in &threads {
            let Status::At(position) = status else { continue };
            let Some(edge) = self.awaited(position) else { return };
            any_goes_on = or(any_goes_on, self.has_happened(&threads, *other, edge));
        }
        let stuck = self.new.add_step(waits, Op::Assume { condition: any_goes_on, holds: false });
        self.decided(stuck, threads, at, edge, (is_stuck, literal(Ty::BOOL, 1)));
    }

    fn has_happened(&mut self, threads: &Threads, thread: usize, edge: EdgeId) -> Expr {
        let own = &self.old.edges[edge].op;
        let Op::Thread(ThreadOp::Await { event, .. }) = self.renamed(thread, own) else {
            unreachable!("the thread waits")
        };
        let ended = threads.iter().filter(|(_, status)| *status == Status::Ended).map(|own| own.0).collect_vec();
        match event {
            Event::Holds(condition) => condition,
            Event::AllOthersEnded => literal(Ty::BOOL, (ended.len() + 1 == threads.len()).into()),
            Event::Ended(number) => match self.sharing.targets.spawn_of(own.expressions()[0]) {
                Some(spawn) if !self.sharing.contexts.repeated.contains(&spawn) => literal(
                    Ty::BOOL,
                    ended.iter().any(|&other| self.instances[other].is_some_and(|own| own.1 == spawn)).into(),
                ),
                _ => ended
                    .into_iter()
                    .map(|other| binary(BinaryOp::Equal, self.number(other), &number))
                    .fold(literal(Ty::BOOL, 0), or),
            },
        }
    }

    /// Whether the access conflicts with an open one of another thread.
    fn races(&mut self, threads: &Threads, address: &Expr, size: &Expr, is_write: bool) -> Expr {
        let mut races = literal(Ty::BOOL, 0);
        for (other, status) in threads {
            let Status::At(Position { open, .. }) = status else { continue };
            for &edge in open {
                let Op::Thread(ThreadOp::Access { address: start, size: length, is_write: writes, .. }) =
                    &self.old.edges[edge].op
                else {
                    continue;
                };
                let mut kept = |own, value: &Expr| match value.integer().is_some() || cell(value).is_some() {
                    true => value.clone(),
                    false => Expr { ty: value.ty, kind: ExprKind::Var(self.own(*other, own, value.ty)) },
                };
                let (start, length) = (kept(Own::AddressOf(edge), start), kept(Own::SizeOf(edge), length));
                races = or(
                    races,
                    and(literal(Ty::BOOL, (is_write || *writes).into()), overlap([(address, size), (&start, &length)])),
                );
            }
        }
        races
    }

    fn give_up(&mut self, from: LocId, edge: EdgeId, what: &str) {
        let end = self.new.add_location(self.new.start);
        self.new.add_edge(from, end, Op::Unsupported(what.into()), self.old.edges[edge].origin.clone());
    }

    fn is_dead(&mut self, variable: VarId, location: LocId) -> bool {
        self.old.variables[variable].function.is_some_and(|function| {
            !self
                .liveness
                .entry(function)
                .or_insert_with(|| Liveness::of(function, self.old, &self.calls))
                .is_live(variable, location)
        })
    }

    fn renamed(&mut self, thread: usize, op: &Op) -> Op {
        let mut op = op.clone();
        op.rename(|variable| self.variable(thread, variable));
        op
    }

    fn variable(&mut self, thread: usize, variable: VarId) -> VarId {
        let own = &self.old.variables[variable];
        let is_shared = own.function.is_none() && !self.old.thread_locals.contains(&variable);
        if is_shared { variable } else { self.own(thread, Own::Variable(variable), own.ty) }
    }

    fn number(&mut self, thread: usize) -> Expr {
        let number = self.own(thread, Own::Number, build::size_type(self.old));
        read(&self.new, number)
    }

    fn own(&mut self, thread: usize, own: Own, ty: Ty) -> VarId {
        *self.variables.entry((thread, own)).or_insert_with(|| {
            let name = if let Own::Variable(variable) = own { &self.old.variables[variable].name } else { "ghost" };
            self.new.variables.push(Variable {
                name: format!("{name}@{thread}"),
                ty,
                function: Some(self.new.start),
                declaration: None,
            })
        })
    }
}

/// Whether two blocks, each an address and a size, share a byte.
fn overlap([(first, first_size), (second, second_size)]: [(&Expr, &Expr); 2]) -> Expr {
    let offset = |address: &Expr| match cell(address) {
        Some((_, offset)) => literal(first_size.ty, offset.into()),
        None => build::unary(first_size.ty, UnaryOp::ObjectOffset, address),
    };
    let holds = |start: &Expr, size: &Expr, other: &Expr, other_size: &Expr| {
        and(
            binary(BinaryOp::Less, binary(BinaryOp::Subtract, offset(other), offset(start)), size),
            build::differs(other_size, 0),
        )
    };
    let is_same_object = match cell(first).zip(cell(second)) {
        Some((first, second)) => literal(Ty::BOOL, (first.0 == second.0).into()),
        None => build::same_object(first, second),
    };
    and(
        is_same_object,
        or(holds(first, first_size, second, second_size), holds(second, second_size, first, first_size)),
    )
}
