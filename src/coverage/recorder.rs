//! What a search has done so far. It lives outside the engine, so that the supervisor can read it at any moment.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use fixedbitset::FixedBitSet;
use index_vec::IndexVec;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::history::History;
use crate::kernel::program::{DeclarationId, EdgeId, LocId, Program};

#[derive(Debug)]
pub(crate) struct Recorder {
    start: Instant,
    edges: IndexVec<EdgeId, Visits>,
    solver_queries: AtomicU64,
    progress: Mutex<Progress>,
}

#[derive(Debug, Default)]
struct Visits {
    count: AtomicU64,
    /// Microseconds from the start to the first one.
    first: AtomicU64,
}

#[derive(Debug, Default)]
struct Progress {
    engine: &'static str,
    refinements: u64,
    /// How many refuted paths went round the loop at each location.
    recurring_loops: FxHashMap<LocId, u64>,
    /// Searches run side by side, each on a thread of its own, and their abstractions must not be mixed.
    abstractions: IndexMap<ThreadId, Abstraction>,
    /// The search whose evidence last passed its check.
    decisive: Option<ThreadId>,
}

#[derive(Clone, Debug, Default)]
struct Abstraction {
    formulas: History<Arc<Formulas>>,
    reached: History<Arc<FixedBitSet>>,
}

impl Progress {
    fn own_abstraction(&mut self) -> &mut Abstraction {
        self.abstractions.entry(thread::current().id()).or_default()
    }

    /// That of the search which decided; until one has, that of the latest search with formulas, or else with states.
    fn telling_abstraction(&self) -> Option<&Abstraction> {
        match self.decisive {
            Some(search) => self.abstractions.get(&search),
            None => self.abstractions.values().max_by_key(|held| held.formulas.at(Duration::MAX).is_some()),
        }
    }
}

/// The formulas that an engine holds, or that a checked proof needs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Formulas {
    pub predicates: usize,
    /// For each location at which blocks begin, the declared variables in the formulas at their ends.
    pub variables: FxHashMap<LocId, FxHashSet<DeclarationId>>,
}

/// A copy of a recorder, from which the state at any earlier moment can be read.
pub(super) struct Record {
    /// How often each edge was visited, and when first.
    pub edges: IndexVec<EdgeId, (u64, Duration)>,
    pub formulas: History<Arc<Formulas>>,
    pub reached: History<Arc<FixedBitSet>>,
    /// The loop that the most refuted paths went round, and how many did.
    pub recurring_loop: Option<(u64, LocId)>,
    pub elapsed: Duration,
}

#[cfg(test)]
impl Default for Recorder {
    fn default() -> Self {
        let (edges, solver_queries, progress) = Default::default();
        Self { start: Instant::now(), edges, solver_queries, progress }
    }
}

impl Recorder {
    pub fn new(program: &Program) -> Self {
        Self {
            start: Instant::now(),
            edges: program.edges.iter().map(|_| Visits::default()).collect(),
            solver_queries: AtomicU64::new(0),
            progress: Mutex::default(),
        }
    }

    pub fn start_engine(&self, name: &'static str) {
        self.progress().engine = name;
    }

    /// The edges were handed to a transfer relation. Those that a search added to the program do not count.
    pub fn visit(&self, edges: &[EdgeId]) {
        let mut now = None;
        for visits in edges.iter().filter_map(|&edge| self.edges.get(edge)) {
            if visits.count.fetch_add(1, Relaxed) == 0 {
                visits.first.store(*now.get_or_insert_with(|| self.start.elapsed().as_micros() as u64), Relaxed);
            }
        }
    }

    pub fn has_visited(&self, edge: EdgeId) -> bool {
        self.edges[edge].count.load(Relaxed) > 0
    }

    pub fn count_queries(&self, count: u64) {
        self.solver_queries.fetch_add(count, Relaxed);
    }

    /// A path was refuted that went round the given loop heads.
    pub fn count_refinement(&self, loops: impl IntoIterator<Item = LocId>) {
        let mut progress = self.progress();
        progress.refinements += 1;
        for head in loops {
            *progress.recurring_loops.entry(head).or_default() += 1;
        }
    }

    /// Replaces the formulas. An engine that has none never calls this.
    pub fn hold_formulas(&self, formulas: Formulas) {
        self.progress().own_abstraction().formulas.push(self.start.elapsed(), Arc::new(formulas));
    }

    /// Replaces the reached set. An engine that has none never calls this.
    pub fn hold_reached(&self, locations: impl IntoIterator<Item = LocId>) {
        let reached = locations.into_iter().map(LocId::index).collect();
        self.progress().own_abstraction().reached.push(self.start.elapsed(), Arc::new(reached));
    }

    /// The calling thread's search has given a verdict, so the measures are to read its abstraction, if it has one.
    pub fn note_verdict(&self) {
        let (own, mut progress) = (thread::current().id(), self.progress());
        progress.abstractions.retain(|&other, _| other == own);
        progress.decisive = Some(own);
    }

    pub fn engine(&self) -> &'static str {
        self.progress().engine
    }

    pub fn refinements(&self) -> u64 {
        self.progress().refinements
    }

    pub fn solver_queries(&self) -> u64 {
        self.solver_queries.load(Relaxed)
    }

    pub(super) fn record(&self) -> Record {
        let visits = |edge: &Visits| (edge.count.load(Relaxed), Duration::from_micros(edge.first.load(Relaxed)));
        let edges = self.edges.iter().map(visits).collect();
        let progress = self.progress();
        let Abstraction { formulas, reached } = progress.telling_abstraction().cloned().unwrap_or_default();
        Record {
            edges,
            formulas,
            reached,
            recurring_loop: progress.recurring_loops.iter().map(|(&head, &count)| (count, head)).max(),
            elapsed: self.start.elapsed(),
        }
    }

    /// A panic in an engine must not cost the supervisor what was recorded.
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
