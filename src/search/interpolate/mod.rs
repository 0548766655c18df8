//! Why a path is infeasible, in formulas that are likely to hold of other paths too.
//!
//! A path that goes round a loop is first taken as a program of its own, for which invariants are guessed or searched
//! for. If that fails, or for any other path, interpolants come from projecting models backwards.

mod continuation;
mod entailment;
mod generalise;
mod sequence;

use itertools::Itertools;

pub(crate) use continuation::Continuation;
pub(crate) use entailment::Entailment;

use crate::coverage::Recorder;
use crate::kernel::logic::Term;
use crate::kernel::system::{BlockId, Conjuncts, System};
use crate::search::invariants::Hints;
use crate::search::path::{Path, Trace};
use crate::task::Stop;

pub(crate) enum Refinement {
    /// The path, another through the same blocks, or a prefix whose run fails later.
    Feasible(Trace),
    /// One for each position on the path. Together with the label there, each implies the next across the block.
    Interpolants(Vec<Term>),
}

pub(crate) struct Refiner<'g> {
    pub system: &'g dyn System,
    pub recorder: &'g Recorder,
    pub entailment: Entailment<'g>,
    /// The clauses that earlier interpolants had at each node, the latest last.
    lemmas: Conjuncts,
    /// `None` if paths are taken as they are.
    generaliser: Option<generalise::Generaliser<'g>>,
    /// Whether an equality is excluded by one of its two bounds, as a prover for linear arithmetic would do it.
    pub prefers_bounds: bool,
    /// Only for a system whose entry is that of the program.
    pub continuation: Option<Continuation>,
}

impl<'g> Refiner<'g> {
    /// Without hints, it takes each path as it is.
    pub fn new(system: &'g dyn System, recorder: &'g Recorder, hints: Option<&'g Hints<'g>>) -> Self {
        let (entailment, generaliser) =
            (Entailment::new(system), hints.map(|hints| generalise::Generaliser::new(system, hints)));
        Self {
            system,
            recorder,
            entailment,
            lemmas: Conjuncts::default(),
            generaliser,
            prefers_bounds: false,
            continuation: None,
        }
    }

    /// Examines a path from the entry to a sink. `labels` is empty, or has a formula that holds at each position.
    pub fn refine(&mut self, blocks: &[BlockId], labels: &[Term]) -> Result<Refinement, Stop> {
        let system = self.system;
        let mut path = Path::new(system, Term::boolean(true), blocks);
        if let Some(model) = path.model(Term::boolean(true))? {
            return Ok(Refinement::Feasible(Trace { blocks: path.blocks, model }));
        }
        if let Some(continuation) = &mut self.continuation
            && let Some(trace) = continuation.attempt(system, &mut path)?
        {
            return Ok(Refinement::Feasible(trace));
        }
        let recurring = blocks.iter().map(|&block| system.block(block).to).duplicates().collect_vec();
        self.recorder.count_refinement(recurring.iter().filter_map(|&node| system.location(node)));
        let mut invariants = None;
        if let Some(generaliser) = self.generaliser.as_mut().filter(|_| !recurring.is_empty()) {
            if let Some(refinement) = generaliser.attempt(blocks)? {
                return Ok(refinement);
            }
            invariants = generaliser.invariants(blocks)?.cloned();
        }
        self.interpolate(&mut path, labels, invariants.as_ref(), Term::boolean(false)).map(Refinement::Interpolants)
    }

    /// Interpolants that lead from the first label along the blocks to `goal`, if it follows.
    pub fn derive(&mut self, blocks: &[BlockId], labels: &[Term], goal: Term) -> Result<Option<Vec<Term>>, Stop> {
        let mut path = Path::new(self.system, labels[0], blocks);
        if path.model(!goal)?.is_some() {
            return Ok(None);
        }
        self.interpolate(&mut path, labels, None, goal).map(Some)
    }
}
