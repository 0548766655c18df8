//! Why a path is infeasible, in formulas that are likely to hold of other paths too.
//!
//! A path that goes round a loop is first taken as a program of its own, for which invariants are guessed or searched
//! for. If that fails, or for any other path, interpolants come from projecting models backwards.

mod affine;
mod arrays;
mod candidates;
mod entailment;
mod facts;
mod generalise;
mod guess;
mod hints;
mod houdini;
mod interpolate;
mod path_program;
mod polynomials;
mod projection;
mod samples;
mod spacer;

use index_vec::index_vec;
use itertools::Itertools;

pub(crate) use entailment::Entailment;
pub(crate) use guess::guess_invariants;
pub(crate) use hints::{Board, Hints};
pub(crate) use path_program::{PathProgram, places_in};

use crate::kernel::check::{Counterexample, Invariants};
use crate::kernel::encode::{BlockId, Choice, Conjuncts, Encoding, Graph, ModelOracle};
use crate::kernel::logic::{Contents, Model, Term};
use crate::task::Stop;
use interpolate::Path;

/// What a search of a graph comes to.
pub(crate) enum Finding {
    Safe(Invariants),
    Failure(Counterexample),
    /// A run recurses deeper than the graph goes.
    TooDeep,
}

pub(crate) enum Refinement {
    Feasible(Finding),
    /// One for each position on the path. Together with the label there, each implies the next across the block.
    Interpolants(Vec<Term>),
}

pub(crate) struct Refiner<'g> {
    pub graph: &'g Graph<'g>,
    pub entailment: Entailment<'g>,
    /// The clauses that earlier interpolants had at each node, the latest last.
    lemmas: Conjuncts,
    /// `None` if paths are taken as they are.
    generaliser: Option<generalise::Generaliser<'g>>,
    /// Whether an equality is excluded by one of its two bounds, as a prover for linear arithmetic would do it.
    pub prefers_bounds: bool,
}

impl<'g> Refiner<'g> {
    pub fn new(graph: &'g Graph<'g>, hints: &'g Hints<'g>) -> Self {
        Self { generaliser: Some(generalise::Generaliser::new(graph, hints)), ..Self::path_by_path(graph) }
    }

    pub fn path_by_path(graph: &'g Graph<'g>) -> Self {
        Self {
            graph,
            entailment: Entailment::new(graph),
            lemmas: index_vec![Vec::new(); graph.nodes().len()],
            generaliser: None,
            prefers_bounds: false,
        }
    }

    /// Examines a path from the entry to a sink. `labels` is empty, or has a formula that holds at each position.
    pub fn refine(&mut self, blocks: &[BlockId], labels: &[Term]) -> Result<Refinement, Stop> {
        let graph = self.graph;
        let mut path = Path::new(graph, Term::boolean(true), blocks);
        if let Some(model) = path.model(Term::boolean(true))? {
            if path.node(blocks.len()) == Graph::BEYOND {
                return Ok(Refinement::Feasible(Finding::TooDeep));
            }
            return Ok(Refinement::Feasible(Finding::Failure(replay(
                graph.encoding,
                &model,
                &path.unfolding.choices(),
            )?)));
        }
        let recurring = blocks.iter().map(|&block| graph.blocks()[block].to).duplicates().collect_vec();
        graph.encoding.meter.recorder.count_refinement(recurring.iter().filter_map(|&node| graph.location(node)));
        let mut invariants = None;
        if let Some(generaliser) = self.generaliser.as_mut().filter(|_| !recurring.is_empty()) {
            if let Some(refinement) = generaliser.attempt(blocks)? {
                return Ok(refinement);
            }
            invariants = generaliser.invariants(blocks).cloned();
        }
        self.interpolate(&mut path, labels, invariants.as_ref(), Term::boolean(false)).map(Refinement::Interpolants)
    }

    /// Interpolants that lead from the first label along the blocks to `goal`, if it follows.
    pub fn derive(&mut self, blocks: &[BlockId], labels: &[Term], goal: Term) -> Result<Option<Vec<Term>>, Stop> {
        let mut path = Path::new(self.graph, labels[0], blocks);
        if path.model(!goal)?.is_some() {
            return Ok(None);
        }
        self.interpolate(&mut path, labels, None, goal).map(Some)
    }
}

/// A proof made of the known invariants, if need be with what Spacer adds to them.
pub(crate) fn prove(program: &PathProgram, known: &Conjuncts, effort: u64) -> Result<Option<Conjuncts>, Stop> {
    let meter = program.graph.encoding.meter;
    match meter.within(4 * effort, || program.proof_among(known))?.flatten() {
        None => Ok(meter.within(4 * effort, || spacer::solve_with_spacer(program, known, effort))?.flatten()),
        proof => Ok(proof),
    }
}

/// The inputs of the run that a model describes, if it really fails.
pub(crate) fn replay(encoding: &Encoding, model: &Model, choices: &[Choice]) -> Result<Counterexample, Stop> {
    let (program, mut oracle) = (encoding.program, ModelOracle::new(encoding, model, choices));
    let mut run = |displacement| {
        oracle.displacement = displacement;
        Counterexample::find(program, &mut oracle, u64::MAX, encoding.meter.cancel)
    };
    match run(0) {
        // Formulas know less about addresses than the interpreter does. A model often has objects at the very ends of the
        // address space, where none can lie, and moving them all keeps their distances.
        Err(ending) if ending.is_safe() && encoding.facts.regions.looks_at_addresses(program) => {
            let moved = run(1 << (program.machine.pointer_bits() - 2));
            moved.map_err(|_| Stop::Undefined("a run that depends on where objects lie".into()))
        }
        result => result.map_err(|ending| ending.into_stop(program)),
    }
}

fn is_about_state(formula: Term) -> bool {
    formula.contains(Contents::STATE) && !formula.contains(Contents::INPUT)
}
