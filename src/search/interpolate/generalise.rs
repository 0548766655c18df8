//! Attempts on a path program as a whole: guessed invariants, Spacer, and unrolling for a run that needs more turns.
//!
//! Failed attempts get a fixed share of the effort, so that neither they nor plain refinement can starve the other.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Refinement;
use crate::kernel::logic::Term;
use crate::kernel::system::{BlockId, Conjuncts, ENTRY, ERROR, System, Unfolding};
use crate::search::invariants::{Hints, guess_invariants, prove};
use crate::search::path::{PathProgram, Trace};
use crate::task::Stop;
use crate::tuning::LEAST_GUESSING_EFFORT;

pub(super) struct Generaliser<'g> {
    system: &'g dyn System,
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
    pub fn new(system: &'g dyn System, hints: &'g Hints<'g>) -> Self {
        Self { system, hints, programs: FxHashMap::default(), began: system.meter().spent(), wasted: 0 }
    }

    /// Conjuncts that hold all along the path.
    pub fn invariants(&self, path: &[BlockId]) -> Result<Option<&Conjuncts>, Stop> {
        let of = |blocks| Some(&self.programs.get(&blocks)?.invariants.as_ref()?.0);
        Ok(of(path.iter().copied().collect()).or(of(self.closure(path)?)))
    }

    /// The path's blocks, and all others between its nodes. One proof for these covers every combination of its loops.
    fn closure(&self, path: &[BlockId]) -> Result<BTreeSet<BlockId>, Stop> {
        let ends = path.iter().map(|&block| self.system.block(block)).flat_map(|block| [block.from, block.to]);
        let (passed, mut closure) = (ends.collect::<BTreeSet<_>>(), BTreeSet::new());
        for &node in &passed {
            closure
                .extend(self.system.outgoing(node)?.iter().filter(|&&id| passed.contains(&self.system.block(id).to)));
        }
        Ok(closure)
    }

    pub fn attempt(&mut self, path: &[BlockId]) -> Result<Option<Refinement>, Stop> {
        let (system, meter) = (self.system, self.system.meter());
        let (before, own, closure) = (meter.spent(), path.iter().copied().collect(), self.closure(path)?);
        let budget = |blocks| self.programs.get(blocks).map_or(0, |history| history.budget);
        let blocks = if self.hints.has_partner || budget(&closure) > budget(&own) { own } else { closure };
        let useful = before - self.began - self.wasted;
        let history = self.programs.entry(blocks.clone()).or_default();
        let credit = if history.budget == 0 { 4 * LEAST_GUESSING_EFFORT } else { 0 };
        if self.wasted > 2 * useful + credit {
            return Ok(None);
        }
        history.budget = (2 * history.budget).min(4 * before).max(LEAST_GUESSING_EFFORT).max(useful / 4);
        let found = history.attempt(&PathProgram::new(system, blocks), path, self.hints)?;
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
        let (system, meter, budget) = (program.system, program.system.meter(), self.budget);
        let interpolants = |proof: Conjuncts| {
            hints.share(program, &proof);
            let at_ends = path.iter().map(|&block| Term::all(proof[system.block(block).to].iter().copied()));
            Some(Refinement::Interpolants([Term::boolean(true)].into_iter().chain(at_ends).collect()))
        };
        let known = match self.invariants.take() {
            Some(known) if budget < 4 * known.1 => known,
            known => (guess_invariants(program, hints, known.unwrap_or_default().0, budget)?.invariants, budget),
        };
        if let Some(proof) = prove(program, &self.invariants.insert(known).0, budget)? {
            return Ok(interpolants(proof));
        }
        Ok(meter.within(budget / 2, || self.lengthen(program, path.len()))?.map(Refinement::Feasible))
    }

    /// Looks at ever longer runs until one fails or the budget ends.
    fn lengthen(&mut self, program: &PathProgram, length: usize) -> Result<Trace, Stop> {
        let (system, meter) = (program.system, program.system.meter());
        let mut unfolding = Unfolding::from(system, ENTRY);
        while !unfolding.places(unfolding.len()).is_empty() {
            let (mut error, goal) = (Term::boolean(false), (self.safe_length * 3 / 2 + 2).max(length + 2));
            while unfolding.len() < goal {
                meter.charge(1)?;
                unfolding.advance(|block| program.blocks.contains(&block))?;
                error = error | (unfolding.ends_at(ERROR) & Term::boolean(unfolding.len() > self.safe_length));
            }
            if let Some(model) = meter.model_of(error)? {
                return Ok(Trace::through(&unfolding, model));
            }
            self.safe_length = goal;
        }
        Err(Stop::Exhausted)
    }
}
