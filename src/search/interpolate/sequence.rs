//! Sequence interpolants from the end of a path to its start (Chockler, Ivrii and Matsliah, 2012).
//!
//! At each position, the states that lead on to failure are found one cube at a time. The part of the path before the
//! position excludes each cube, and the negation of the few literals that it needs for that is a clause.

use super::Refiner;
use crate::kernel::logic::{Contents, Model, Term};
use crate::kernel::system::Conjuncts;
use crate::search::path::{Path, facts, projection};
use crate::task::Stop;
use crate::tuning::{CLAUSES_BEFORE_FALLBACK, MOST_CLAUSES, MOST_REUSED_CLAUSES};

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
            let failing = self.system.block(block).guard & !self.entailment.before(block, interpolants[position + 1]);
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

    /// A formula that holds at the position and, with the label, contradicts `failing`. The `known` formulas hold at the
    /// position too, and are used first.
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
            if round == CLAUSES_BEFORE_FALLBACK && !failing.contains(Contents::INPUT) {
                return Ok(!failing);
            }
            let mut cube = projection::project(failing, &model);
            if self.prefers_bounds {
                cube.split_equalities(self.system);
            }
            let mut clause = self.reuse(path, position, &model)?;
            if clause.is_none() {
                clause = path.exclude(position, &cube.general)?;
            }
            if !has_tried_facts && (clause.is_none() || round >= CLAUSES_BEFORE_FALLBACK) {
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
            if tried == MOST_REUSED_CLAUSES {
                break;
            }
        }
        Ok(None)
    }
}

fn no_interpolant() -> Stop {
    Stop::Incomplete("no interpolant was found".into())
}
