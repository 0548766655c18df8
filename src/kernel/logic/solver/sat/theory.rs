//! Holds a model of the circuits against linear arithmetic, as in DPLL(T) (Nieuwenhuis, Oliveras and Tinelli, 2006).

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::LazySat;
use crate::kernel::logic::solver::linear::{self, Finding};
use crate::kernel::logic::solver::{Model, arrays};
use crate::kernel::logic::{Kind, Term};
use crate::task::Stop;

pub(super) enum Step {
    /// A lemma now rules the model out.
    Lemma,
    /// One of the query itself.
    Model(Model),
    None,
}

impl LazySat<'_> {
    pub(super) fn consult_arithmetic(&mut self, relevant: &[Term], assumptions: &[Term]) -> Result<Step, Stop> {
        let is_comparison = |term: Term| matches!(term.kind(), Kind::Eq(..) | Kind::Less { .. });
        if !self.blaster.is_linear || !relevant.iter().any(|&term| is_comparison(term) && self.is_wrong(term)) {
            return Ok(Step::None);
        }
        match linear::solve(relevant, &mut |term| self.blaster.value(term)) {
            Finding::Conflict(premises) => {
                let clause: Vec<_> = premises.into_iter().map(|premise| self.blaster.bit(!premise)).try_collect()?;
                self.blaster.circuit.require_any(&clause);
                Ok(Step::Lemma)
            }
            Finding::Values(values) => self.try_values(&values, relevant, assumptions),
            Finding::Nothing => Ok(Step::None),
        }
    }

    /// The values may give one cell two contents. The lemma against that is a fact, so arithmetic sees its indices too.
    fn try_values(
        &mut self,
        values: &FxHashMap<Term, u128>,
        relevant: &[Term],
        assumptions: &[Term],
    ) -> Result<Step, Stop> {
        let leaves = relevant.iter().filter(|term| matches!(term.kind(), Kind::Symbol(_) | Kind::Select(..)));
        let leaves: FxHashMap<Term, u128> = leaves
            .map(|&leaf| (leaf, values.get(&leaf).copied().unwrap_or_else(|| self.blaster.value(leaf))))
            .collect();
        let loose = Model::new(leaves.clone(), FxHashMap::default());
        let broken = arrays::broken_congruences(relevant, &FxHashSet::default(), |term| loose.value(term));
        let lemmas = broken.iter().map(arrays::Congruence::formula).filter(|lemma| !self.facts.contains(lemma));
        let lemmas = lemmas.collect_vec();
        if !lemmas.is_empty() {
            lemmas.into_iter().for_each(|lemma| self.assert(lemma));
            return self.prepare(&[]).map(|()| Step::Lemma);
        }
        let model = Model::of_leaves(leaves);
        Ok(if model.satisfies(&[&self.facts, assumptions].concat()) { Step::Model(model) } else { Step::None })
    }
}
