//! Candidates, weakened until they are inductive (Flanagan and Leino, 2001).

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::affine::AffineSpace;
use crate::kernel::logic::{Answer, Contents, Kind, Model, Solver, Term};
use crate::kernel::system::{Block, Conjuncts, NodeId, NodeMap, Premise, by_cases};
use crate::search::path::PathProgram;
use crate::task::Stop;

/// What may hold at a node whenever the guard does.
pub(super) struct Case {
    pub guard: Term,
    pub guesses: Vec<Term>,
    pub spaces: Vec<AffineSpace>,
}

pub(super) struct Houdini<'p> {
    program: &'p PathProgram<'p>,
    /// Each block keeps these.
    pub proved: Conjuncts,
    effort: u64,
    /// Whether more effort might have proved more.
    pub was_hurried: Cell<bool>,
}

/// One run of the weakening, on one set of cases.
struct Round<'h, 'p> {
    houdini: &'h Houdini<'p>,
    cases: NodeMap<Vec<Case>>,
    /// The proved conjuncts, and then the claims of the cases.
    believed: Conjuncts,
    /// For a block's ends and guard and a claim after it: the premises from which the claim has followed.
    reasons: FxHashMap<(NodeId, NodeId, Term, Term), Rc<[Premise]>>,
    /// The effort at which the round is given up.
    end: u64,
}

impl Case {
    pub fn always(guesses: Vec<Term>) -> Self {
        Self { guard: Term::boolean(true), guesses, spaces: Vec::new() }
    }

    fn claims(&self) -> impl Iterator<Item = Term> {
        let equations = self.spaces.iter().flat_map(AffineSpace::equations);
        equations.chain(self.guesses.iter().copied()).map(|claim| self.guard.implies(claim))
    }

    /// Drops each constant bound on a term that a tighter one implies.
    fn keep_tightest_bounds(&mut self) {
        let bound = |guess: Term| match (guess.kind(), (!guess).kind()) {
            (Kind::Less { signed, left, right }, _) => Some(((left, signed, true), right.value().and(Some(right))?)),
            (_, Kind::Less { signed, left, right }) => Some(((left, signed, false), right.value().and(Some(right))?)),
            _ => None,
        };
        let bounds = self.guesses.iter().filter_map(|&guess| bound(guess)).collect_vec();
        let is_loose = |(key @ (_, signed, is_upper), limit): ((Term, bool, bool), Term)| {
            let is_tighter = |other: Term| if is_upper { other.less(limit, signed) } else { limit.less(other, signed) };
            bounds.iter().any(|other| other.0 == key && is_tighter(other.1).is_true())
        };
        self.guesses.retain(|&guess| !bound(guess).is_some_and(is_loose));
    }
}

impl<'p> Houdini<'p> {
    /// The effort is that for each call of [`Houdini::settle`].
    pub fn new(program: &'p PathProgram<'p>, proved: Conjuncts, effort: u64) -> Self {
        Self { program, proved, effort, was_hurried: Cell::new(false) }
    }

    /// Adds the inductive part of each node's cases to the proved conjuncts, unless that takes too long.
    pub fn settle(&mut self, mut cases_at: impl FnMut(NodeId) -> Result<Vec<Case>, Stop>) -> Result<bool, Stop> {
        let (meter, began) = (self.program.system.meter(), self.program.system.meter().spent());
        let work = || {
            let (cases, reasons) = Default::default();
            let mut round =
                Round { houdini: self, cases, believed: self.proved.clone(), reasons, end: began + self.effort };
            for node in self.program.inner_nodes() {
                self.program.system.meter().charge(0)?;
                let mut seen: FxHashSet<Term> = self.proved[node].iter().copied().collect();
                round.cases[node] = cases_at(node)?;
                for case in &mut round.cases[node] {
                    case.guesses.retain(|guess| !self.proved[node].contains(guess));
                    case.guesses.retain(|&guess| seen.insert(case.guard.implies(guess)));
                }
                round.believe(node);
                tracing::trace!(?node, guesses = ?round.claims(node));
            }
            round.run()
        };
        let proved = meter.within(self.effort, work)?;
        tracing::debug!(effort = meter.spent() - began, is_settled = proved.is_some(), "candidates");
        self.was_hurried.update(|own| own || proved.is_none());
        let Some(proved) = proved else { return Ok(false) };
        self.proved = proved;
        Ok(true)
    }

    pub fn excludes_sinks(&self) -> Result<bool, Stop> {
        let (system, meter) = (self.program.system, self.program.system.meter());
        for block in self.program.blocks().filter(|block| block.to.is_sink()) {
            let assumptions = with_goal(&system.premises(block.from, &self.proved, block.guard), block.guard);
            let is_excluded = meter.within(self.effort / 6, || Solver::new(meter).refutes(&assumptions))?;
            self.was_hurried.update(|own| own || is_excluded.is_none());
            if is_excluded != Some(true) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn is_ordering(claim: Term) -> bool {
    matches!((claim.kind(), (!claim).kind()), (Kind::Less { .. }, _) | (_, Kind::Less { .. }))
}

fn with_goal(premises: &[Premise], goal: Term) -> Vec<Term> {
    premises.iter().map(|premise| premise.formula).chain([goal]).collect()
}

impl<'p> Round<'_, 'p> {
    fn run(mut self) -> Result<Conjuncts, Stop> {
        let (program, system) = (self.houdini.program, self.houdini.program.system);
        let mut callers = NodeMap::<Vec<NodeId>>::default();
        program.calls().for_each(|(caller, &(_, exit))| callers[exit].push(caller));
        let mut pending: BTreeSet<NodeId> = program.blocks().map(|block| block.from).collect();
        while let Some(node) = pending.pop_first() {
            let mut solver = Solver::new(system.meter());
            for block in program.outgoing(node).filter(|block| !block.to.is_sink()) {
                if self.weaken(block, &mut solver)? {
                    pending.extend(callers[block.to].iter().chain([&block.to]));
                }
            }
        }
        for node in program.inner_nodes() {
            self.cases[node].iter_mut().filter(|case| !case.guard.is_true()).for_each(Case::keep_tightest_bounds);
            self.believe(node);
            tracing::trace!(?node, proved = ?self.claims(node));
        }
        Ok(self.believed)
    }

    /// Says whether any claim at the block's end had to go.
    fn weaken(&mut self, block: &Block, solver: &mut Solver<'p>) -> Result<bool, Stop> {
        let (mut backwards, mut has_changed, mut is_hard) = (block.backwards(), false, false);
        let (system, key) = (self.houdini.program.system, |claim| (block.from, block.to, block.guard, claim));
        let is_believed = |premise: &Premise| self.believed[premise.node].contains(&premise.conjunct);
        let still_follows =
            |claim: &Term| self.reasons.get(&key(*claim)).is_some_and(|own| own.iter().all(is_believed));
        let mut kept: FxHashSet<Term> = self.claims(block.to).iter().copied().filter(still_follows).collect();
        loop {
            let open = self.claims(block.to).iter().copied().filter(|claim| !kept.contains(claim));
            let (nonlinear, linear): (Vec<Term>, Vec<Term>) = open.partition(|claim| claim.contains(Contents::PRODUCT));
            let easiest = || nonlinear.iter().min_by_key(|&&claim| if is_ordering(claim) { claim.size() } else { !0 });
            let Some(&first) = linear.first().or_else(easiest) else { return Ok(has_changed) };
            let batch = if is_hard || linear.is_empty() { vec![first] } else { linear };
            let breach = by_cases(block.guard & !backwards.apply(Term::all(batch.iter().copied())));
            let (premises, meter) = (system.premises(block.from, &self.believed, breach), system.meter());
            // The less effort is left, the sooner a claim is given up, so that the others are not lost with it.
            let budget = self.end.saturating_sub(meter.spent()) / 5;
            let answer = match self.keeps_itself(first, &premises, breach, budget)? {
                None => meter.within(budget, || solver.check(&with_goal(&premises, breach)))?,
                refutation => refutation,
            };
            match answer {
                Some(Answer::Unsat(core)) => {
                    let used: Rc<[Premise]> = premises.into_iter().filter(|own| core.contains(&own.formula)).collect();
                    self.reasons.extend(batch.iter().map(|&claim| (key(claim), used.clone())));
                    kept.extend(batch);
                    continue;
                }
                None if batch.len() > 1 => {
                    is_hard = true;
                    continue;
                }
                Some(Answer::Sat(model)) => self.admit(block, &model, &batch, |term| backwards.apply(term)),
                None => {
                    self.houdini.was_hurried.set(true);
                    self.give_up(block.to, first);
                }
            }
            has_changed = true;
            self.believe(block.to);
        }
    }

    /// Tries a nonlinear inequality without the other nonlinear premises, whose products would swamp the solver.
    fn keeps_itself(
        &self,
        claim: Term,
        premises: &[Premise],
        breach: Term,
        budget: u64,
    ) -> Result<Option<Answer>, Stop> {
        if !is_ordering(claim) || !claim.contains(Contents::PRODUCT) {
            return Ok(None);
        }
        let few = premises.iter().filter(|own| own.conjunct == claim || !own.conjunct.contains(Contents::PRODUCT));
        let (meter, few) =
            (self.houdini.program.system.meter(), few.map(|own| own.formula).chain([breach]).collect_vec());
        Ok(meter.within(budget, || Solver::new(meter).check(&few))?.filter(|answer| matches!(answer, Answer::Unsat(_))))
    }

    /// Weakens the cases until they hold after a model's step. Quantified premises have instances only for the claims
    /// that were `asked` about, so the model says nothing of the cells that the others read.
    fn admit(&mut self, block: &Block, model: &Model, asked: &[Term], mut before: impl FnMut(Term) -> Term) {
        let (node, asked) = (block.to, asked.iter().copied().collect::<FxHashSet<Term>>());
        let is_partial = self.believed[block.from].iter().any(|premise| premise.contains(Contents::BOUND));
        for Case { guard, guesses, spaces } in &mut self.cases[node] {
            if !model.holds(before(*guard)) {
                continue;
            }
            let is_asked = |guess: Term| asked.contains(&guard.implies(guess));
            let is_open = |term: Term| term.contains(Contents::BOUND) || is_partial && term.contains(Contents::MEMORY);
            guesses.retain(|&guess| !is_asked(guess) && is_open(before(guess)) || model.holds(before(guess)));
            for space in spaces {
                let terms = space.terms.iter().map(|&term| before(term)).collect_vec();
                if !terms.iter().any(|&term| is_open(term)) || space.equations().into_iter().any(is_asked) {
                    space.include(&terms.into_iter().map(|term| model.value(term)).collect_vec());
                }
            }
        }
        if let Some(&claim) = asked.iter().exactly_one().ok().filter(|claim| self.is_claimed(node, **claim)) {
            self.give_up(node, claim);
        }
    }

    fn is_claimed(&self, node: NodeId, claim: Term) -> bool {
        self.cases[node].iter().flat_map(Case::claims).contains(&claim)
    }

    /// Drops a claim. If it is an equation of an affine space, the space's other equations become plain guesses.
    fn give_up(&mut self, node: NodeId, claim: Term) {
        for Case { guard, guesses, spaces } in &mut self.cases[node] {
            let is_claim = |guess: &Term| guard.implies(*guess) == claim;
            let broken = spaces.extract_if(.., |space| space.equations().iter().any(is_claim));
            guesses.extend(broken.flat_map(|space| space.equations()));
            guesses.retain(|guess| !is_claim(guess));
        }
    }

    fn believe(&mut self, node: NodeId) {
        let claims = self.cases[node].iter().flat_map(Case::claims).filter(|claim| !claim.is_true());
        self.believed[node] = self.houdini.proved[node].iter().copied().chain(claims).unique().collect();
    }

    fn claims(&self, node: NodeId) -> &[Term] {
        &self.believed[node][self.houdini.proved[node].len()..]
    }
}
