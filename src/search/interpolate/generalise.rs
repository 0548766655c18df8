//! Attempts on a path program as a whole: guessed invariants, Spacer, and unrolling for a run that needs more turns.
//!
//! Failed attempts get a fixed share of the effort, so that neither they nor plain refinement can starve the other.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Finding, Hints, PathProgram, Refinement, guess_invariants, prove, replay};
use crate::kernel::encode::{BlockId, Conjuncts, Graph, Unfolding};
use crate::kernel::logic::{MILLISECOND, Term};
use crate::task::Stop;

const LEAST_BUDGET: u64 = 250 * MILLISECOND;

pub(super) struct Generaliser<'g> {
    graph: &'g Graph<'g>,
    hints: &'g Hints<'g>,
    programs: FxHashMap<BTreeSet<BlockId>, History>,
    began: u64,
    wasted: u64,
}

#[derive(Default)]
struct History {
    budget: u64,
    /// What guessing found, and with which budget.
    invariants: Option<(Conjuncts, u64)>,
    /// No run of up to so many blocks reaches the error.
    safe_length: usize,
}

impl<'g> Generaliser<'g> {
    pub fn new(graph: &'g Graph<'g>, hints: &'g Hints<'g>) -> Self {
        Self { graph, hints, programs: FxHashMap::default(), began: graph.encoding.meter.spent(), wasted: 0 }
    }

    /// Conjuncts that hold all along the path.
    pub fn invariants(&self, path: &[BlockId]) -> Option<&Conjuncts> {
        let of = |blocks| Some(&self.programs.get(&blocks)?.invariants.as_ref()?.0);
        of(path.iter().copied().collect()).or_else(|| of(self.closure(path)))
    }

    /// The path's blocks, and all others between its nodes. A proof for those saves one for each set of its loops.
    fn closure(&self, path: &[BlockId]) -> BTreeSet<BlockId> {
        let (nodes, blocks) = (self.graph.nodes(), self.graph.blocks());
        let passed: BTreeSet<_> = path.iter().flat_map(|&block| [blocks[block].from, blocks[block].to]).collect();
        let outgoing = passed.iter().flat_map(|&node| &nodes[node].outgoing).copied();
        outgoing.filter(|&block| passed.contains(&blocks[block].to)).collect()
    }

    pub fn attempt(&mut self, path: &[BlockId]) -> Result<Option<Refinement>, Stop> {
        let (graph, meter) = (self.graph, self.graph.encoding.meter);
        let (before, own, closure) = (meter.spent(), path.iter().copied().collect(), self.closure(path));
        let budget = |blocks| self.programs.get(blocks).map_or(0, |history| history.budget);
        let blocks = if self.hints.has_partner || budget(&closure) > budget(&own) { own } else { closure };
        let useful = before - self.began - self.wasted;
        let history = self.programs.entry(blocks.clone()).or_default();
        let credit = if history.budget == 0 { 4 * LEAST_BUDGET } else { 0 };
        if self.wasted > 2 * useful + credit {
            return Ok(None);
        }
        history.budget = (2 * history.budget).min(4 * before).max(LEAST_BUDGET).max(useful / 4);
        let found = history.attempt(&PathProgram::new(graph, blocks), path, self.hints)?;
        tracing::debug!(
            length = path.len(),
            history.budget,
            effort = meter.spent() - before,
            succeeded = found.is_some(),
            "path program"
        );
        if found.is_none() {
            self.wasted += meter.spent() - before;
        }
        Ok(found)
    }
}

impl History {
    fn attempt(&mut self, program: &PathProgram, path: &[BlockId], hints: &Hints) -> Result<Option<Refinement>, Stop> {
        let (graph, meter, budget) = (program.graph, program.graph.encoding.meter, self.budget);
        let interpolants = |proof: Conjuncts| {
            hints.share(program, &proof);
            let at_ends = path.iter().map(|&block| Term::all(proof[graph.blocks()[block].to].iter().copied()));
            Some(Refinement::Interpolants([Term::boolean(true)].into_iter().chain(at_ends).collect()))
        };
        let known = match self.invariants.take() {
            Some(known) if budget < 4 * known.1 => known,
            _ => (guess_invariants(program, hints, budget)?, budget),
        };
        if let Some(proof) = prove(program, &self.invariants.insert(known).0, budget)? {
            return Ok(interpolants(proof));
        }
        Ok(meter.within(budget / 2, || self.lengthen(program, path.len()))?.map(Refinement::Feasible))
    }

    /// Looks at ever longer runs until one fails or the budget ends.
    fn lengthen(&mut self, program: &PathProgram, length: usize) -> Result<Finding, Stop> {
        let (graph, meter) = (program.graph, program.graph.encoding.meter);
        let mut unfolding = Unfolding::from(graph, Graph::ENTRY);
        while !unfolding.places(unfolding.len()).is_empty() {
            let (mut error, goal) = (Term::boolean(false), (self.safe_length * 3 / 2 + 2).max(length + 2));
            while unfolding.len() < goal {
                meter.charge(1)?;
                unfolding.advance(|block| program.blocks.contains(&block));
                error = error | (unfolding.ends_at(Graph::ERROR) & Term::boolean(unfolding.len() > self.safe_length));
            }
            if let Some(model) = meter.model_of(error)? {
                return replay(graph.encoding, &model, &unfolding.choices()).map(Finding::Failure);
            }
            self.safe_length = goal;
        }
        Err(Stop::Exhausted)
    }
}
