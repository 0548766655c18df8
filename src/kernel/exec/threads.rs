//! The threads of a run. The state holds the variables and calls of the running one, and the others are set aside.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::evaluate::Environment;
use super::run::{Flow, Run};
use super::state::{Register, Stack};
use super::{Ending, ObjectId, Observer, Pointer, State};
use crate::kernel::program::{Call, EdgeId, Event, LocId, Op, ThreadOp};

#[derive(Clone)]
pub(crate) struct Thread {
    pub number: u64,
    /// Where it goes on. That of the running thread is up to date only while the next is being chosen.
    pub location: LocId,
    pub(super) sections: u32,
    pub(super) owes_yield: bool,
    /// Empty while it runs.
    pub(super) stack: Stack,
}

/// A plain access after which its thread has done nothing yet.
#[derive(Clone)]
pub(crate) struct OpenAccess {
    pub thread: u64,
    pub edge: EdgeId,
    pub object: ObjectId,
    pub bytes: Range<u64>,
    pub is_write: bool,
}

#[derive(Clone)]
pub(crate) struct Threads {
    /// `None` once it has ended, until the next is chosen.
    pub(super) running: Option<Thread>,
    /// In the order in which they get their turns, unless an input says otherwise.
    pub(super) others: VecDeque<Thread>,
    pub(super) ended: FxHashSet<u64>,
    pub(super) open: Vec<OpenAccess>,
    /// Whether the next thread is still to be chosen.
    pub(super) is_due: bool,
    is_deadlocked: bool,
    /// The latest race: the access that was open, and the one that met it.
    race: Option<[OpenAccess; 2]>,
}

impl Thread {
    fn new(number: u64, location: LocId, stack: Stack) -> Self {
        Self { number, location, sections: 0, owes_yield: false, stack }
    }

    /// The `Call` edges that have not returned, outermost first.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = EdgeId> {
        self.stack.calls()
    }
}

impl Threads {
    pub(super) fn new(entry: LocId) -> Self {
        let (others, ended, open) = Default::default();
        let running = Some(Thread::new(1, entry, Stack::default()));
        Self { running, others, ended, open, is_due: false, is_deadlocked: false, race: None }
    }

    /// The number of the running thread. That of the first is 1.
    pub fn current(&self) -> u64 {
        self.running.as_ref().map_or(0, |thread| thread.number)
    }

    /// Where the running thread has yielded, while the next is being chosen.
    pub fn location(&self) -> Option<LocId> {
        self.running.as_ref().map(|thread| thread.location)
    }

    pub fn others(&self) -> impl Iterator<Item = &Thread> {
        self.others.iter()
    }

    pub fn race(&self) -> Option<&[OpenAccess; 2]> {
        self.race.as_ref()
    }

    /// How many threads there are to choose from.
    pub fn count(&self) -> usize {
        usize::from(self.running.is_some()) + self.others.len()
    }

    /// The numbers of those threads, in the order that a choice refers to. The running one is first.
    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        self.running.iter().chain(&self.others).map(|thread| thread.number)
    }

    fn running(&mut self) -> &mut Thread {
        self.running.as_mut().expect("an edge is taken by a thread")
    }
}

impl State<'_> {
    pub fn threads(&self) -> &Threads {
        &self.threads
    }

    /// Puts the running thread at the end of the queue.
    pub(super) fn park(&mut self) {
        if let Some(thread) = self.threads.running.take() {
            let stack = self.take_stack();
            self.threads.others.push_back(Thread { stack, ..thread });
        }
    }

    /// Runs the thread at this position of the queue. The first takes its place.
    pub(super) fn unpark(&mut self, position: usize) -> LocId {
        let mut thread = self.threads.others.swap_remove_front(position).expect("the first thread never ends");
        self.put_stack(std::mem::take(&mut thread.stack));
        self.threads.running.insert(thread).location
    }
}

impl<O: Observer> Run<'_, '_, O> {
    /// Gives the location at which the run goes on, which may be another thread's.
    pub(super) fn perform_for_threads(&mut self, op: &ThreadOp) -> Flow<LocId> {
        let (edge, own) = (self.edge, &self.program.edges[self.edge]);
        match op {
            ThreadOp::Begin(_) => self.state.threads.running().sections += 1,
            ThreadOp::End => {
                self.state.threads.running().sections = self.state.threads.running().sections.saturating_sub(1)
            }
            ThreadOp::Yield => self.state.threads.running().owes_yield = true,
            ThreadOp::Lock { .. } | ThreadOp::Unlock { .. } => {}
            ThreadOp::Await { event, is_stuck } => {
                let has_happened = self.has_happened(event)?;
                if !has_happened && self.state.threads.running().sections > 1 {
                    return Err(Ending::AssumptionFailed(edge).into());
                } else if !has_happened && !self.state.threads.is_deadlocked {
                    self.steps -= 1;
                    return self.stop_at(own.from);
                }
                self.state.registers[*is_stuck] = Register::Holds((!has_happened).into());
            }
            ThreadOp::Access { address, size, is_write, races } => {
                let (start, size) = (Pointer::unpack(self.evaluate(address)?), self.evaluate(size)? as u64);
                let (thread, bytes) = (self.state.threads.current(), start.offset..start.offset.saturating_add(size));
                let access = start.object.map(|object| OpenAccess { thread, edge, object, bytes, is_write: *is_write });
                let has_raced = access.is_some_and(|access| self.announce(access));
                self.state.registers[*races] = Register::Holds(has_raced.into());
            }
        }
        self.observer.edge(edge, None, self.state);
        let thread = self.state.threads.running();
        if thread.sections == 0 && std::mem::take(&mut thread.owes_yield) { self.stop_at(own.to) } else { Ok(own.to) }
    }

    fn announce(&mut self, own: OpenAccess) -> bool {
        let threads = &mut self.state.threads;
        let conflicts = |other: &&OpenAccess| {
            let overlaps = own.bytes.start.max(other.bytes.start) < own.bytes.end.min(other.bytes.end);
            other.thread != own.thread && other.object == own.object && overlaps && (own.is_write || other.is_write)
        };
        threads.race = threads.open.iter().find(conflicts).map(|other| [other.clone(), own.clone()]);
        if threads.running().sections == 0 {
            threads.open.push(own);
        }
        threads.race.is_some()
    }

    /// A condition on a dead object counts as met, so that the thread goes on to the access that is at fault.
    fn has_happened(&mut self, event: &Event) -> Flow<bool> {
        match event {
            Event::Holds(condition) => match self.evaluate(condition) {
                Err(ending) if matches!(*ending, Ending::Undefined { .. }) => Ok(true),
                result => Ok(result? != 0),
            },
            Event::Ended(number) => {
                self.evaluate(number).map(|number| self.state.threads.ended.contains(&(number as u64)))
            }
            Event::AllOthersEnded => Ok(self.state.threads.others.is_empty()),
        }
    }

    /// `arguments` are those of the call.
    pub(super) fn spawn(&mut self, call: &Call, arguments: &[u128]) {
        let stack = self.state.new_stack(self.edge, call.callee, arguments);
        let entry = self.program.functions[call.callee].entry;
        self.state.threads.others.push_back(Thread::new(arguments[0] as u64, entry, stack));
    }

    pub(super) fn end_thread(&mut self) -> Flow<LocId> {
        let threads = &mut self.state.threads;
        threads.ended.extend(threads.running.take().map(|thread| thread.number));
        self.schedule()
    }

    fn stop_at(&mut self, location: LocId) -> Flow<LocId> {
        self.state.threads.running().location = location;
        self.schedule()
    }

    /// Runs the thread that the oracle chooses or, if that has to wait, another that need not.
    pub(super) fn schedule(&mut self) -> Flow<LocId> {
        self.state.threads.is_due = true;
        let count = self.state.threads.count();
        let choice = self.oracle.next_thread(&self.state.threads).ok_or(Ending::Abandoned)? % count;
        self.state.threads.is_due = false;
        let mut location =
            match (choice.checked_sub(self.state.threads.running.iter().len()), &self.state.threads.running) {
                (None, Some(running)) => running.location,
                (position, _) => self.switch(position.unwrap_or(0)),
            };
        let mut tried = 0;
        while tried < count && self.must_wait(location)? {
            self.cancel.check().map_err(Ending::Cancelled)?;
            (location, tried) = (self.pass_over(), tried + 1);
        }
        let (current, threads) = (self.state.threads.current(), &mut self.state.threads);
        threads.is_deadlocked = tried == count;
        threads.open.retain(|access| access.thread != current);
        self.observer.scheduled(self.state);
        Ok(location)
    }

    fn switch(&mut self, position: usize) -> LocId {
        self.state.park();
        self.state.unpark(position)
    }

    /// Runs the thread that ran last, which is the likeliest to hold what this one waits for, and puts this one first.
    fn pass_over(&mut self) -> LocId {
        self.state.park();
        let others = &mut self.state.threads.others;
        others.rotate_right(2 % others.len());
        self.state.unpark(0)
    }

    fn must_wait(&mut self, location: LocId) -> Flow<bool> {
        let Some((id, edge)) = self.program.outgoing(location).next() else { return Ok(false) };
        let Op::Thread(ThreadOp::Await { event, .. }) = &edge.op else { return Ok(false) };
        self.edge = id;
        Ok(!self.has_happened(event)?)
    }
}
