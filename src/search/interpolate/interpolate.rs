//! Sequence interpolants from the end of a path to its start (Chockler, Ivrii and Matsliah, 2012).
//!
//! At each position, the states that lead on to failure are found one cube at a time. The part of the path before the
//! position excludes each cube, and the negation of the few literals that it needs for that is a clause.

use super::{Refiner, facts, projection};
use crate::kernel::encode::{BlockId, Conjuncts, Graph, NodeId, Unfolding};
use crate::kernel::logic::{Contents, Model, Solver, Term};
use crate::task::Stop;

/// After this many clauses at one position, a weakest precondition or strongest postcondition is tried.
const PATIENCE: usize = 24;
const MOST_CLAUSES: usize = 3000;
/// How many earlier clauses are tried on one cube.
const MOST_REUSED: usize = 4;

pub(super) struct Path<'g> {
    blocks: Vec<BlockId>,
    pub unfolding: Unfolding<'g>,
    /// The start condition, and then each block's guard.
    conditions: Vec<Term>,
    solver: Solver<'g>,
}

impl<'g> Path<'g> {
    pub fn new(graph: &'g Graph<'g>, start: Term, blocks: &[BlockId]) -> Self {
        let mut unfolding = Unfolding::from(graph, graph.blocks()[blocks[0]].from);
        let conditions = [start].into_iter().chain(blocks.iter().map(|&block| unfolding.extend(block))).collect();
        Self { blocks: blocks.to_vec(), unfolding, conditions, solver: Solver::new(graph.encoding.meter) }
    }

    pub fn node(&self, position: usize) -> NodeId {
        self.unfolding.places(position)[0].0
    }

    /// A run along the whole path after which `ending` holds.
    pub fn model(&mut self, ending: Term) -> Result<Option<Model>, Stop> {
        let ending = self.unfolding.at(self.blocks.len(), ending);
        Ok(self.solver.check(&[&self.conditions[..], &[ending]].concat())?.model())
    }

    pub fn conditions(&self, position: usize) -> &[Term] {
        &self.conditions[..=position]
    }

    /// A clause of the negations of few of the literals, which holds at the position.
    fn exclude(&mut self, position: usize, literals: &[Term]) -> Result<Option<Term>, Stop> {
        let instances: Vec<Term> = literals.iter().map(|&literal| self.unfolding.at(position, literal)).collect();
        let core = match instances.iter().find(|instance| instance.is_false()) {
            Some(&constant) if !self.conditions[..=position].iter().any(|condition| condition.is_false()) => {
                Some(vec![constant])
            }
            _ => self.solver.small_core(&self.conditions[..=position], &instances)?,
        };
        let literal =
            |instance: Term| instances.iter().position(|&other| other == instance).map(|index| literals[index]);
        Ok(core.map(|core| !Term::all(core.into_iter().filter_map(literal).collect::<std::collections::BTreeSet<_>>())))
    }

    fn implies(&mut self, position: usize, formula: Term) -> Result<bool, Stop> {
        let breach = !self.unfolding.at(position, formula);
        Ok(!breach.is_true() && self.solver.refutes(&[&self.conditions[..=position], &[breach]].concat())?)
    }
}

impl Refiner<'_> {
    /// `invariants` hold all along the path, and are used where they help.
    pub(super) fn interpolate(
        &mut self,
        path: &mut Path,
        labels: &[Term],
        invariants: Option<&Conjuncts>,
        goal: Term,
    ) -> Result<Vec<Term>, Stop> {
        let length = path.blocks.len();
        let mut interpolants = vec![Term::boolean(true); length + 1];
        interpolants[length] = goal;
        for position in (1..length).rev() {
            let block = path.blocks[position];
            let failing = self.graph.blocks()[block].guard & !self.entailment.before(block, interpolants[position + 1]);
            let label = labels.get(position).map_or_else(Vec::new, |label| label.conjuncts());
            let helpers = invariants.map_or(&[][..], |invariants| &invariants[path.node(position)]);
            let helpers = helpers
                .iter()
                .copied()
                .filter(|helper| !helper.contains(Contents::BOUND) && !helper.contains(Contents::PRODUCT))
                .collect();
            interpolants[position] = self.separate(path, position, failing, label, helpers)?;
            if interpolants[position].is_true() {
                break;
            }
        }
        Ok(interpolants)
    }

    /// A formula that holds at the position and, with the label, contradicts `failing`. So do the `known` ones.
    fn separate(
        &mut self,
        path: &mut Path,
        position: usize,
        failing: Term,
        mut label: Vec<Term>,
        mut known: Vec<Term>,
    ) -> Result<Term, Stop> {
        let (block, mut has_tried_facts) = (path.blocks[position], false);
        label.push(failing);
        for round in 0..MOST_CLAUSES {
            let solver = self.entailment.solver(block);
            let Some(model) = solver.check(&[&label[..], &known].concat())?.model() else {
                return Ok(Term::all(solver.small_core(&label, &known)?.unwrap_or(known)));
            };
            if round == PATIENCE && !failing.contains(Contents::INPUT) {
                return Ok(!failing);
            }
            let mut cube = projection::project(failing, &model);
            if self.prefers_bounds {
                cube.split_equalities(self.graph);
            }
            let mut clause = self.reuse(path, position, &model)?;
            if clause.is_none() {
                clause = path.exclude(position, &cube.general)?;
            }
            if !has_tried_facts && (clause.is_none() || round >= PATIENCE) {
                has_tried_facts = true;
                let facts = facts::at(path, position, &failing.symbols(Contents::STATE), failing);
                if let Some(core) = self.entailment.solver(block).small_core(&label, &[&known[..], &facts].concat())? {
                    return Ok(Term::all(core));
                }
            }
            if clause.is_none() && !failing.contains(Contents::INPUT) {
                return Ok(!failing);
            }
            let clause = match clause {
                Some(clause) => clause,
                None => {
                    path.exclude(position, &[cube.general, cube.particular].concat())?.ok_or_else(no_interpolant)?
                }
            };
            if model.holds(clause) {
                break;
            }
            let lemmas = &mut self.lemmas[path.node(position)];
            lemmas.retain(|&lemma| lemma != clause);
            lemmas.push(clause);
            known.push(clause);
        }
        Err(no_interpolant())
    }

    /// A clause of an earlier interpolant that serves here too. Labels that share clauses cover one another sooner.
    fn reuse(&self, path: &mut Path, position: usize, model: &Model) -> Result<Option<Term>, Stop> {
        let mut tried = 0;
        for &lemma in self.lemmas[path.node(position)].iter().rev().filter(|&&lemma| !model.holds(lemma)) {
            if path.unfolding.at(position, lemma).is_false() {
                continue;
            }
            if path.implies(position, lemma)? {
                return Ok(Some(lemma));
            }
            tried += 1;
            if tried == MOST_REUSED {
                break;
            }
        }
        Ok(None)
    }
}

fn no_interpolant() -> Stop {
    Stop::Incomplete("no interpolant was found".into())
}
