//! The turns of a run's threads, in terms that a compiled program can count: calls that synchronise, and accesses.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::explain::Failure;
use crate::kernel::exec::{Access, ObjectId, Observer, State, Value};
use crate::kernel::program::{EdgeId, Op, Program, Storage, ThreadOp};
use crate::task::{Cancel, Label};
use crate::witness::landmarks::{is_call_of, library_function};

/// The calls that the harness counts. A wait for a condition counts twice, as an unlock and a lock.
pub(in crate::witness) const SYNCHRONISING: [&str; 22] = [
    "pthread_create",
    "pthread_join",
    "pthread_mutex_lock",
    "pthread_mutex_trylock",
    "pthread_mutex_unlock",
    "pthread_cond_wait",
    "pthread_cond_signal",
    "pthread_cond_broadcast",
    "pthread_rwlock_rdlock",
    "pthread_rwlock_wrlock",
    "pthread_rwlock_unlock",
    "pthread_spin_lock",
    "pthread_spin_unlock",
    "pthread_barrier_wait",
    "sem_wait",
    "sem_trywait",
    "sem_post",
    "thrd_create",
    "thrd_join",
    "mtx_lock",
    "mtx_unlock",
    "cnd_wait",
];

/// How far a thread has come.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::witness) struct Progress {
    /// The synchronising calls that it has made, and the atomic sections that it has ended.
    pub calls: u64,
    /// Its accesses since then, to objects that are not on a stack.
    pub reads: u64,
    pub writes: u64,
}

struct Recording<'p> {
    program: &'p Program,
    /// Each turn's thread, and its progress at the end. `None` if it ends there, or the run does.
    turns: Vec<(u64, Option<Progress>)>,
    progress: FxHashMap<u64, Progress>,
    /// For each thread in a synchronising call, how much of that it has done.
    within: FxHashMap<u64, u64>,
    /// The reads and the writes of the edge under way.
    accesses: (u64, u64),
}

/// The threads count from 0.
pub(in crate::witness) fn turns(failure: &Failure) -> Vec<(u64, Option<Progress>)> {
    let (progress, within, accesses) = Default::default();
    let mut recording = Recording { program: &failure.program, turns: vec![(0, None)], progress, within, accesses };
    failure.counterexample.replay(&failure.program, &mut recording, &Cancel::default());
    // In a deadlock the last thread stops as the others have, so that its wait is left to the real library.
    if failure.violation.label == Label::NoDeadlock {
        let end = recording.stopped_at(true);
        recording.turns.last_mut().into_iter().for_each(|turn| turn.1 = Some(end));
    }
    recording.turns
}

impl Recording<'_> {
    fn thread(&self) -> u64 {
        self.turns.last().map_or(0, |turn| turn.0)
    }

    fn count_calls(&mut self, count: u64) {
        let own = self.progress.entry(self.thread()).or_default();
        *own = Progress { calls: own.calls + count, reads: 0, writes: 0 };
    }

    /// A thread that stops within a call has done its work there, unless it waits.
    fn stopped_at(&self, waits: bool) -> Progress {
        let own = self.progress.get(&self.thread()).copied().unwrap_or_default();
        match self.within.get(&self.thread()).map(|&done| done.max((!waits).into())) {
            Some(done @ 1..) => Progress { calls: own.calls + done, reads: 0, writes: 0 },
            _ => own,
        }
    }

    fn synchronising(&self, edge: EdgeId) -> Option<&str> {
        library_function(self.program, edge).filter(|function| SYNCHRONISING.contains(function))
    }
}

impl Observer for Recording<'_> {
    fn access(&mut self, access: Access, object: ObjectId, _: Range<u64>) {
        if matches!(self.program.sites[object.site].storage, Storage::Heap | Storage::Static { read_only: false, .. }) {
            *(if access == Access::Read { &mut self.accesses.0 } else { &mut self.accesses.1 }) += 1;
        }
    }

    fn edge(&mut self, id: EdgeId, _: Option<Value>, _: &State) {
        let (edge, thread, (reads, writes)) =
            (&self.program.edges[id], self.thread(), std::mem::take(&mut self.accesses));
        let is_check =
            matches!(edge.op, Op::Thread(_)) || self.program.locations[edge.from].function == self.program.start;
        if edge.origin.is_some() && !is_check {
            let own = self.progress.entry(thread).or_default();
            (own.reads, own.writes) = (own.reads + reads, own.writes + writes);
        }
        match (&edge.op, &edge.origin) {
            (Op::Call(_), _) if self.synchronising(id).is_some() => drop(self.within.insert(thread, 0)),
            (Op::Thread(ThreadOp::End), Some(origin))
                if is_call_of(self.program, origin.span, "__VERIFIER_atomic_end") =>
            {
                self.count_calls(1)
            }
            (Op::Thread(ThreadOp::Lock { .. } | ThreadOp::Unlock { .. }), _) => {
                self.within.get_mut(&thread).into_iter().for_each(|done| *done += 1)
            }
            _ => {}
        }
    }

    fn returned(&mut self, call: EdgeId, _: &State) {
        if let Some(is_wait) =
            self.synchronising(call).map(|function| matches!(function, "pthread_cond_wait" | "cnd_wait"))
        {
            self.within.remove(&self.thread());
            self.count_calls(1 + u64::from(is_wait));
        }
    }

    fn scheduled(&mut self, state: &State) {
        let (last, next) = (self.thread(), state.threads().current() - 1);
        let stopped = state.threads().others().find(|thread| next != last && thread.number == last + 1).map(|thread| {
            let waits = self
                .program
                .outgoing(thread.location)
                .any(|(_, edge)| matches!(edge.op, Op::Thread(ThreadOp::Await { .. })));
            self.stopped_at(waits)
        });
        if next != last {
            self.turns.last_mut().into_iter().for_each(|turn| turn.1 = stopped);
            self.turns.push((next, None));
        }
    }
}
