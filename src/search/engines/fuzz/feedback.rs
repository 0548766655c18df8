//! Whether a run did something new: an edge, a number of passes over one, or a comparison that came closer to turning.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::values;
use crate::kernel::exec::{Input, Observer, Request, State, Value};
use crate::kernel::program::{BinaryOp, EdgeId, Program, Ty};
use crate::tuning::{COMPARISONS_PER_EDGE, RECENT_COMPARISONS};

#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub ty: Ty,
    pub left: u128,
    pub right: u128,
    /// About how many values the run had drawn.
    pub inputs_before: usize,
}

/// Why a case is worth keeping.
pub(super) struct Novelty {
    pub has_new_coverage: bool,
    /// The comparisons that no run has come closer to turning.
    pub records: Vec<usize>,
    /// Those, and the last ones of the run.
    pub comparisons: Vec<Comparison>,
}

pub(super) struct Feedback {
    passes: IndexVec<EdgeId, u64>,
    passed: Vec<EdgeId>,
    /// For each edge, a bit for each class of pass counts that some run had.
    seen_counts: IndexVec<EdgeId, u64>,
    is_reported: IndexVec<EdgeId, bool>,
    reported: usize,
    /// The least gap between the operands of each comparison, with the left one below and above.
    closest: Vec<u64>,
    records: FxHashMap<usize, Comparison>,
    recent: [Option<Comparison>; RECENT_COMPARISONS],
    comparisons_made: usize,
    comparisons_on_edge: usize,
    watches_comparisons: bool,
    inputs: usize,
    /// Whether the edge under way has read an arbitrary byte. The bytes of one load are one value.
    has_read_bytes: bool,
    edges_left: u64,
}

impl Feedback {
    pub fn new(program: &Program) -> Self {
        let edges = program.edges.len();
        Self {
            passes: index_vec![0; edges],
            passed: Vec::new(),
            seen_counts: index_vec![0; edges],
            is_reported: index_vec![false; edges],
            reported: 0,
            closest: vec![u64::MAX; edges * COMPARISONS_PER_EDGE * 2],
            records: FxHashMap::default(),
            recent: [None; RECENT_COMPARISONS],
            comparisons_made: 0,
            comparisons_on_edge: 0,
            watches_comparisons: false,
            inputs: 0,
            has_read_bytes: false,
            edges_left: 0,
        }
    }

    pub fn begin_run(&mut self, watches_comparisons: bool) {
        for edge in self.passed.drain(..) {
            self.passes[edge] = 0;
        }
        self.records.clear();
        self.recent = [None; RECENT_COMPARISONS];
        (self.reported, self.inputs, self.comparisons_on_edge) = (0, 0, 0);
        self.watches_comparisons = watches_comparisons;
    }

    pub fn pause_after(&mut self, edges: u64) {
        self.edges_left = edges;
    }

    /// The edges that no earlier call has given.
    pub fn take_first_visits(&mut self) -> Vec<EdgeId> {
        let unreported = &self.passed[std::mem::replace(&mut self.reported, self.passed.len())..];
        unreported.iter().copied().filter(|&edge| !std::mem::replace(&mut self.is_reported[edge], true)).collect()
    }

    /// What the run that has just ended did for the first time.
    pub fn novelty(&mut self) -> Option<Novelty> {
        let mut has_new_coverage = false;
        for &edge in &self.passed {
            let class = 1 << count_class(self.passes[edge]);
            has_new_coverage |= self.seen_counts[edge] & class == 0;
            self.seen_counts[edge] |= class;
        }
        (has_new_coverage || !self.records.is_empty()).then(|| Novelty {
            has_new_coverage,
            records: self.records.keys().copied().collect(),
            comparisons: self.records.values().chain(self.recent.iter().flatten()).copied().collect(),
        })
    }

    fn compare(&mut self, edge: EdgeId, left: Value, right: Value) {
        let comparison = Comparison { ty: left.ty, left: left.bits, right: right.bits, inputs_before: self.inputs };
        self.comparisons_made += 1;
        self.recent[self.comparisons_made % RECENT_COMPARISONS] = Some(comparison);
        let (left, right) = (values::number(left.ty, left.bits), values::number(right.ty, right.bits));
        let nth = self.comparisons_on_edge.min(COMPARISONS_PER_EDGE - 1);
        let slot = (edge.index() * COMPARISONS_PER_EDGE + nth) * 2 + usize::from(left < right);
        self.comparisons_on_edge += 1;
        let gap = u64::try_from(left.abs_diff(right)).unwrap_or(u64::MAX).min(u64::MAX - 1);
        // Only a gap that is an eighth smaller is a record, or tiny steps towards a distant value would fill the corpus.
        if gap < self.closest[slot] - self.closest[slot] / 8 {
            self.closest[slot] = gap;
            self.records.insert(slot, comparison);
        }
    }
}

/// Small counts are told apart exactly, and larger ones by their magnitude.
fn count_class(count: u64) -> u32 {
    if count < 8 { count as u32 } else { (count.ilog2() + 5).min(63) }
}

impl Observer for Feedback {
    fn input(&mut self, input: Input) {
        self.inputs += usize::from(match input.request {
            Request::Value { .. } => true,
            Request::Address(_) => false,
            _ => !std::mem::replace(&mut self.has_read_bytes, true),
        });
    }

    #[inline(always)]
    fn operands(&mut self, edge: EdgeId, op: BinaryOp, left: Value, right: Value) {
        use BinaryOp::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        if self.watches_comparisons
            && matches!(op, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
            && left.ty != Ty::Pointer
        {
            self.compare(edge, left, right);
        }
    }

    #[inline(always)]
    fn edge(&mut self, edge: EdgeId, _: Option<Value>, _: &State) {
        let passes = &mut self.passes[edge];
        if *passes == 0 {
            self.passed.push(edge);
        }
        *passes += 1;
        self.edges_left -= 1;
        (self.comparisons_on_edge, self.has_read_bytes) = (0, false);
    }

    #[inline(always)]
    fn has_seen_enough(&self) -> bool {
        self.edges_left == 0
    }
}
