//! Boolean predicate abstraction at the ends of blocks (Graf and Saïdi, 1997; Lahiri, Nieuwenhuis and Oliveras, 2006).
//!
//! A predicate counts only where it holds; its negation is a predicate of its own if a proof needs it. So only the
//! least sets of predicates that can hold together are enumerated.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Blocks, Cpa};
use crate::kernel::logic::Term;
use crate::kernel::system::{BlockId, NodeMap, System};
use crate::search::interpolate::Entailment;
use crate::task::Stop;

pub(crate) struct PredicateCpa<'r, 'g> {
    pub system: &'g dyn System,
    pub entailment: &'r mut Entailment<'g>,
}

/// A disjunction of sets of the predicates at one node.
#[derive(Clone)]
pub(crate) struct Abstraction {
    pub formula: Term,
    pub cubes: Rc<[(FixedBitSet, Term)]>,
}

impl Abstraction {
    pub fn any_state() -> Self {
        Self { formula: Term::boolean(true), cubes: [(FixedBitSet::new(), Term::boolean(true))].into() }
    }
}

impl Cpa<Blocks<'_>> for PredicateCpa<'_, '_> {
    type State = Abstraction;
    /// The predicates at each node. They are only ever added to.
    type Precision = NodeMap<IndexSet<Term, FxBuildHasher>>;

    fn transfer(
        &mut self,
        state: &Abstraction,
        precision: &Self::Precision,
        block: BlockId,
    ) -> Result<Vec<Abstraction>, Stop> {
        let (predicates, entailment) = (&precision[self.system.block(block).to], &mut *self.entailment);
        let before: Vec<Term> = predicates.iter().map(|&predicate| entailment.before(block, predicate)).collect();
        let (mut cubes, mut uncovered) = (Vec::new(), Vec::new());
        while let Some(mut model) = entailment.find_step(state.formula, block, &uncovered)? {
            let holding = loop {
                let holding: FixedBitSet = (0..before.len()).filter(|&index| model.holds(before[index])).collect();
                let failing = (0..before.len()).filter(|&index| !holding.contains(index)).map(|index| !before[index]);
                let fewer: Vec<Term> = failing.chain([!Term::all(holding.ones().map(|index| before[index]))]).collect();
                match entailment.find_step(state.formula, block, &fewer)? {
                    Some(smaller) => model = smaller,
                    None => break holding,
                }
            };
            uncovered.push(!Term::all(holding.ones().map(|index| before[index])));
            let formula = Term::all(holding.ones().map(|index| predicates[index]));
            cubes.push((holding, formula));
        }
        let formula = Term::any(cubes.iter().map(|cube| cube.1));
        Ok(Vec::from_iter((!cubes.is_empty()).then(|| Abstraction { formula, cubes: cubes.into() })))
    }

    fn stop(&self, new: &Abstraction, reached: &[&Abstraction]) -> bool {
        new.cubes.iter().all(|(cube, _)| {
            reached.iter().flat_map(|state| state.cubes.iter()).any(|(other, _)| other.is_subset(cube))
        })
    }
}
