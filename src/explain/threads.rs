//! The threads of a failing run: which runs when, the two sides of a race, and who waits for whom in a deadlock.
//!
//! People and witnesses count threads from 0, which is the first.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::fault::bytes;
use super::violation::{is_own, own_edges};
use super::{Note, Place};
use crate::kernel::exec::{Observer, OpenAccess, Pointer, State, Thread, Value};
use crate::kernel::program::{EdgeId, Op, Program, Storage, ThreadOp};
use crate::task::Label;

/// Beyond these, nobody reads the lists.
const MOST_TURNS: usize = 10_000;
const MOST_WAITING_THREADS: usize = 16;

/// A stretch of a run in which one thread runs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Turn {
    /// 0 for the first thread, and then in the order of their creation.
    pub thread: u64,
    /// The first place in the user's own code that it comes to.
    #[serde(flatten)]
    pub place: Place,
}

/// Watches a run to its violation.
pub(super) struct Account<'p> {
    program: &'p Program,
    last_edge: EdgeId,
    pub schedule: Vec<Turn>,
    /// For a race or a deadlock, what goes wrong.
    pub message: Option<String>,
    pub notes: Vec<Note>,
    /// The user's call that has created each thread.
    creations: FxHashMap<u64, EdgeId>,
    /// The locks that are held, each with its holder.
    locks: Vec<(Pointer, u64)>,
    /// The first argument of the latest execution of each call of the library, by each thread.
    arguments: FxHashMap<(u64, EdgeId), Value>,
}

impl<'p> Account<'p> {
    pub fn new(program: &'p Program, last_edge: EdgeId) -> Self {
        let (schedule, message, notes, creations, locks, arguments) = Default::default();
        Self { program, last_edge, schedule, message, notes, creations, locks, arguments }
    }

    fn describe_race(&mut self, [first, second]: &[OpenAccess; 2], state: &State) {
        let act = |access: &OpenAccess| {
            let locks = self
                .locks
                .iter()
                .filter(|lock| lock.1 == access.thread)
                .map(|lock| self.name(lock.0))
                .unique()
                .join(" and ");
            let (verb, size) =
                (if access.is_write { "writes" } else { "reads" }, bytes(access.bytes.end - access.bytes.start));
            let place = self.name(Pointer { object: Some(access.object), offset: access.bytes.start });
            format!(
                "thread {} {verb} {size} of {place}, holding {}",
                access.thread - 1,
                if locks.is_empty() { "no lock" } else { &locks }
            )
        };
        let calls = state
            .threads()
            .others()
            .filter(|thread| thread.number == first.thread)
            .flat_map(|thread| thread.calls().rev());
        let stack = [first.edge].into_iter().chain(calls).filter(|&edge| is_own(self.program, edge));
        let notes = stack.enumerate().map(|(depth, edge)| {
            let place = Place::of_edge(self.program, edge);
            let message = if depth == 0 {
                format!("at the same time, {}", act(first))
            } else {
                format!("called from {}", place.function)
            };
            Note { message, place }
        });
        let creations = [second, first].map(|access| self.creation(access.thread));
        (self.message, self.notes) =
            (Some(format!("data race: {}", act(second))), notes.chain(creations.into_iter().flatten()).collect());
    }

    fn describe_deadlock(&mut self, state: &State) {
        let own = self.wait(state.threads().current(), state.calls().rev());
        let others = state.threads().others().sorted_by_key(|thread| thread.number).take(MOST_WAITING_THREADS);
        let note = |thread: &Thread| {
            let call = thread.calls().rev().find(|&call| is_own(self.program, call))?;
            Some(Note {
                message: self.wait(thread.number, thread.calls().rev()),
                place: Place::of_edge(self.program, call),
            })
        };
        (self.message, self.notes) = (Some(format!("deadlock: {own}")), others.filter_map(note).collect());
    }

    /// What the thread waits for, by its innermost call of the library.
    fn wait(&self, thread: u64, mut calls: impl Iterator<Item = EdgeId>) -> String {
        let awaited = calls.find_map(|edge| {
            let Op::Call(call) = &self.program.edges[edge].op else { return None };
            Some((&self.program.functions[call.callee].name, *self.arguments.get(&(thread, edge))?))
        });
        let what = match awaited.map(|(function, value)| (function, value.as_pointer(), value.bits)) {
            Some((function, None, number)) if function.ends_with("_join") => {
                format!("thread {} to end", number.saturating_sub(1))
            }
            Some((_, Some(lock), _)) if let Some(&(_, holder)) = self.locks.iter().find(|held| held.0 == lock) => {
                let holder =
                    if holder == thread { "it holds itself".into() } else { format!("thread {} holds", holder - 1) };
                format!("{}, which {holder}", self.name(lock))
            }
            Some((function, Some(object), _)) if object.object.is_some() => {
                format!("{} in {function}()", self.name(object))
            }
            _ => "the other threads".into(),
        };
        format!("thread {} waits for {what}", thread - 1)
    }

    fn creation(&self, thread: u64) -> Option<Note> {
        let place = Place::of_edge(self.program, *self.creations.get(&thread)?);
        Some(Note { message: format!("thread {} is created here", thread - 1), place })
    }

    fn name(&self, Pointer { object, offset }: Pointer) -> String {
        let name = match object.map(|object| &self.program.sites[object.site]) {
            Some(site) if site.storage == Storage::Heap => "a heap block",
            Some(site) => &site.name,
            None => "no object",
        };
        if offset == 0 { name.into() } else { format!("{name} (at offset {offset})") }
    }
}

impl Observer for Account<'_> {
    fn edge(&mut self, id: EdgeId, _: Option<Value>, state: &State) {
        let (program, thread) = (self.program, state.threads().current());
        if is_own(program, id)
            && self.schedule.len() < MOST_TURNS
            && self.schedule.last().is_none_or(|turn| turn.thread + 1 != thread)
        {
            self.schedule.push(Turn { thread: thread - 1, place: Place::of_edge(program, id) });
        }
        let pointer = |address| state.peek(address).and_then(Value::as_pointer);
        match &program.edges[id].op {
            Op::Call(call) if call.is_spawn => {
                let number = state.peek(&call.arguments[0]).map(|number| number.bits as u64);
                self.creations.extend(number.zip(own_edges(program, id, state).next()));
            }
            Op::Call(call)
                if let callee = &program.functions[call.callee]
                    && callee.span.is_none()
                    && !callee.name.starts_with("__mc_") =>
            {
                self.arguments.extend(
                    callee.parameters.first().and_then(|&first| state.value(first)).map(|value| ((thread, id), value)),
                );
            }
            Op::Thread(ThreadOp::Lock { address, .. }) => {
                self.locks.extend(pointer(address).map(|lock| (lock, thread)))
            }
            Op::Thread(ThreadOp::Unlock { address }) => {
                let held =
                    self.locks.iter().rposition(|&(lock, holder)| Some(lock) == pointer(address) && holder == thread);
                held.into_iter().for_each(|held| _ = self.locks.remove(held));
            }
            Op::Violation(Label::NoDeadlock) if id == self.last_edge => self.describe_deadlock(state),
            Op::Violation(Label::NoDataRace)
                if id == self.last_edge
                    && let Some(race) = state.threads().race() =>
            {
                self.describe_race(race, state)
            }
            _ if id == self.last_edge => self.notes.extend(self.creation(thread)),
            _ => {}
        }
    }
}
