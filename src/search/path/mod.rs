//! Paths through a system: their formulas, what holds along them, and the runs that take them.

pub(crate) mod facts;
mod implicant;
mod overflow;
mod program;
pub(crate) mod projection;
mod replay;

use std::collections::BTreeSet;

pub(crate) use overflow::Overflow;
pub(crate) use program::{PathProgram, places_in};
pub(crate) use replay::{Trace, replay};

use crate::kernel::logic::{Contents, Model, Solver, Term};
use crate::kernel::system::{BlockId, NodeId, System, Unfolding};
use crate::task::Stop;

pub(crate) struct Path<'g> {
    pub blocks: Vec<BlockId>,
    pub unfolding: Unfolding<'g>,
    /// The start condition, and then each block's guard.
    conditions: Vec<Term>,
    solver: Solver<'g>,
}

impl<'g> Path<'g> {
    pub fn new(system: &'g dyn System, start: Term, blocks: &[BlockId]) -> Self {
        let mut unfolding = Unfolding::from(system, system.block(blocks[0]).from);
        let conditions = [start].into_iter().chain(blocks.iter().map(|&block| unfolding.extend(block))).collect();
        Self { blocks: blocks.to_vec(), unfolding, conditions, solver: Solver::new(system.meter()) }
    }

    pub fn node(&self, position: usize) -> NodeId {
        self.unfolding.places(position)[0].0
    }

    /// A run along the whole path after which `ending` holds.
    pub fn model(&mut self, ending: Term) -> Result<Option<Model>, Stop> {
        let ending = self.unfolding.at(self.blocks.len(), ending);
        Ok(self.solver.check(&[&self.conditions[..], &[ending]].concat())?.model())
    }

    /// A run along as many of the first blocks as any run takes. The whole path must be infeasible.
    pub fn feasible_prefix(&mut self) -> Result<Option<Trace>, Stop> {
        let (mut feasible, mut infeasible, mut longest) = (0, self.blocks.len(), None);
        while feasible + 1 < infeasible {
            let middle = feasible.midpoint(infeasible);
            match self.solver.check(&self.conditions[..=middle])?.model() {
                Some(model) => (feasible, longest) = (middle, Some(model)),
                None => infeasible = middle,
            }
        }
        Ok(longest.map(|model| Trace { blocks: self.blocks[..feasible].to_vec(), model }))
    }

    pub fn conditions(&self, position: usize) -> &[Term] {
        &self.conditions[..=position]
    }

    /// A clause of the negations of few of the literals, which holds at the position.
    pub fn exclude(&mut self, position: usize, literals: &[Term]) -> Result<Option<Term>, Stop> {
        let instances: Vec<Term> = literals.iter().map(|&literal| self.unfolding.at(position, literal)).collect();
        let core = match instances.iter().find(|instance| instance.is_false()) {
            Some(&constant) if !self.conditions[..=position].iter().any(|condition| condition.is_false()) => {
                Some(vec![constant])
            }
            _ => self.solver.small_core(&self.conditions[..=position], &instances)?,
        };
        let literal =
            |instance: Term| instances.iter().position(|&other| other == instance).map(|index| literals[index]);
        Ok(core.map(|core| !Term::all(core.into_iter().filter_map(literal).collect::<BTreeSet<_>>())))
    }

    pub fn implies(&mut self, position: usize, formula: Term) -> Result<bool, Stop> {
        let breach = !self.unfolding.at(position, formula);
        Ok(!breach.is_true() && self.solver.refutes(&[&self.conditions[..=position], &[breach]].concat())?)
    }
}

pub(crate) fn is_about_state(formula: Term) -> bool {
    formula.contains(Contents::STATE) && !formula.contains(Contents::INPUT)
}
