//! Implications and Hoare triples: by cache, then by shape, and only then by a solver.

use rustc_hash::FxHashMap;

use crate::kernel::logic::{Contents, Model, Solver, Term};
use crate::kernel::system::{BlockId, NodeId, System, instances};
use crate::task::Stop;
use crate::tuning::KEPT_MODELS;

pub(crate) struct Entailment<'g> {
    system: &'g dyn System,
    /// For the blocks that begin at each node.
    solvers: FxHashMap<NodeId, Solver<'g>>,
    /// For formulas about one state.
    plain: Solver<'g>,
    implications: FxHashMap<(Term, Term), bool>,
    models: FxHashMap<Term, Vec<Model>>,
    backwards: FxHashMap<(BlockId, Term), Term>,
    /// How many implications and triples were asked about, however they were answered.
    pub checks: u64,
}

impl<'g> Entailment<'g> {
    pub(super) fn new(system: &'g dyn System) -> Self {
        let (meter, (solvers, implications, models, backwards)) = (system.meter(), Default::default());
        Self { system, solvers, plain: Solver::new(meter), implications, models, backwards, checks: 0 }
    }

    pub fn implies(&mut self, premise: Term, conclusion: Term) -> Result<bool, Stop> {
        self.checks += 1;
        if let Some(&known) = self.implications.get(&(premise, conclusion)) {
            return self.system.meter().charge(0).map(|()| known);
        }
        let models = self.models.entry(premise).or_default();
        let holds = models.iter().all(|model| model.holds(conclusion)) && {
            let given = premise.conjuncts();
            let rest = Term::all(conclusion.conjuncts().into_iter().filter(|part| !given.contains(part)));
            let model = self.plain.check(&[given, vec![!rest]].concat())?.model();
            let holds = model.is_none();
            models.extend(model.filter(|_| models.len() < KEPT_MODELS));
            holds
        };
        self.implications.insert((premise, conclusion), holds);
        Ok(holds)
    }

    /// A formula about the end of a block, as one about its beginning.
    pub fn before(&mut self, block: BlockId, formula: Term) -> Term {
        *self.backwards.entry((block, formula)).or_insert_with(|| self.system.block(block).backwards().apply(formula))
    }

    /// A way through the block from `start` on which the `wanted` formulas about its beginning hold.
    pub fn find_step(&mut self, start: Term, block: BlockId, wanted: &[Term]) -> Result<Option<Model>, Stop> {
        let mut assumptions = [&[self.system.block(block).guard], wanted].concat();
        let start = if start.contains(Contents::BOUND) {
            instances(start, Term::all(assumptions.iter().copied()))
        } else {
            start
        };
        assumptions.extend(start.conjuncts());
        Ok(self.solver(block).check(&assumptions)?.model())
    }

    /// Those of the formulas that hold after the block whenever `start` holds before it. `None` if it is impassable.
    pub fn consequences(&mut self, start: Term, block: BlockId, formulas: &[Term]) -> Result<Option<Vec<Term>>, Stop> {
        self.checks += 1 + formulas.iter().filter(|formula| !formula.is_false()).count() as u64;
        let mut kept: Vec<(Term, Term)> =
            formulas.iter().map(|&formula| (formula, self.before(block, formula))).collect();
        let Some(mut model) = self.find_step(start, block, &[])? else { return Ok(None) };
        let given = start.conjuncts();
        loop {
            kept.retain(|&(_, before)| model.holds(before));
            let open = Term::all(kept.iter().map(|&(_, before)| before).filter(|before| !given.contains(before)));
            match self.find_step(start, block, &[!open])? {
                Some(next) => model = next,
                None => return Ok(Some(kept.into_iter().map(|(formula, _)| formula).collect())),
            }
        }
    }

    pub(super) fn solver(&mut self, block: BlockId) -> &mut Solver<'g> {
        self.solvers.entry(self.system.block(block).from).or_insert_with(|| Solver::new(self.system.meter()))
    }
}
