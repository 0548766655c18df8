//! What a search has done so far. It lives outside the engine, so that the supervisor can read it at any moment.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cfa::{DeclarationId, EdgeId, LocId, Program};

#[derive(Debug)]
pub(crate) struct Recorder {
    edge_visits: IndexVec<EdgeId, AtomicU64>,
    solver_queries: AtomicU64,
    search: Mutex<Search>,
}

#[derive(Debug, Default)]
struct Search {
    engine: &'static str,
    refinements: u64,
    /// How many refuted paths went round the loop at each location.
    recurring_loops: FxHashMap<LocId, u64>,
    formulas: Option<Formulas>,
    reached: Option<FxHashSet<LocId>>,
}

/// The formulas that an engine holds, or that a checked proof needs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Formulas {
    pub predicates: usize,
    /// For each location at which blocks begin, the declared variables in the formulas there.
    pub variables: FxHashMap<LocId, FxHashSet<DeclarationId>>,
}

impl Recorder {
    pub fn new(program: &Program) -> Self {
        Self {
            edge_visits: program.edges.iter().map(|_| AtomicU64::new(0)).collect(),
            solver_queries: AtomicU64::new(0),
            search: Mutex::default(),
        }
    }

    pub fn start_engine(&self, name: &'static str) {
        self.search().engine = name;
    }

    /// The edges were handed to a transfer relation.
    pub fn visit(&self, edges: &[EdgeId]) {
        for &edge in edges {
            self.edge_visits[edge].fetch_add(1, Relaxed);
        }
    }

    pub fn count_query(&self) {
        self.solver_queries.fetch_add(1, Relaxed);
    }

    /// A path was refuted that went round the given loop heads.
    pub fn count_refinement(&self, loops: impl IntoIterator<Item = LocId>) {
        let mut search = self.search();
        search.refinements += 1;
        for head in loops {
            *search.recurring_loops.entry(head).or_default() += 1;
        }
    }

    /// Replaces the formulas. An engine that has none never calls this.
    pub fn hold_formulas(&self, formulas: Formulas) {
        self.search().formulas = Some(formulas);
    }

    /// Replaces the reached set. An engine that has none never calls this.
    pub fn hold_reached(&self, locations: FxHashSet<LocId>) {
        self.search().reached = Some(locations);
    }

    pub fn engine(&self) -> &'static str {
        self.search().engine
    }

    pub fn refinements(&self) -> u64 {
        self.search().refinements
    }

    pub fn solver_queries(&self) -> u64 {
        self.solver_queries.load(Relaxed)
    }

    /// A panic in an engine must not cost the supervisor what was recorded.
    fn search(&self) -> MutexGuard<'_, Search> {
        self.search.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
