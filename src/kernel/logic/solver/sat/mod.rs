//! Bit-blasting with lemmas on demand: each model is held against what the circuits leave out.
//!
//! Reads of memory and costly operations start as free bits, and the axioms are left out. That only adds models, and
//! each lemma is valid or an axiom, so a refutation holds of the query itself.

mod blast;
mod circuit;
mod theory;
mod words;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use self::blast::Blaster;
use self::theory::Step;
use super::{Answer, Meter, Model, algebra, products};
use crate::kernel::logic::{Axiom, Contents, Kind, Term, fold};
use crate::task::Stop;
use crate::tuning::PATIENT_ROUNDS;

/// An incremental SAT solver, with the circuits and lemmas that its queries have needed so far.
pub(super) struct LazySat<'m> {
    meter: &'m Meter<'m>,
    blaster: Blaster<'m>,
    pub facts: Vec<Term>,
    /// The facts that the SAT solver has not been given.
    unsent: Vec<Term>,
}

impl<'m> LazySat<'m> {
    /// If `is_linear`, sums and orderings go to linear arithmetic before they get circuits.
    pub fn new(meter: &'m Meter<'m>, is_linear: bool) -> Self {
        Self { meter, blaster: Blaster::new(meter, is_linear), facts: Vec::new(), unsent: Vec::new() }
    }

    pub fn size(&self) -> usize {
        self.blaster.circuit.size()
    }

    pub fn assert(&mut self, fact: Term) {
        self.facts.push(fact);
        self.unsent.extend(fact.conjuncts());
    }

    /// Builds the circuits of a query without solving it.
    pub fn prepare(&mut self, assumptions: &[Term]) -> Result<(), Stop> {
        while let Some(&fact) = self.unsent.last() {
            let clause: Vec<_> = (!fact).conjuncts().into_iter().map(|part| self.blaster.bit(!part)).try_collect()?;
            self.blaster.circuit.require_any(&clause);
            self.unsent.pop();
        }
        assumptions.iter().try_for_each(|&assumption| self.blaster.bit(assumption).map(drop))
    }

    /// What it has built and learnt stays if the budget runs out.
    pub fn run(&mut self, assumptions: &[Term]) -> Result<Answer, Stop> {
        self.prepare(&[])?;
        let bits: Vec<_> = assumptions.iter().map(|&assumption| self.blaster.bit(assumption)).try_collect()?;
        let mut fruitless_rounds = 0;
        loop {
            if !self.blaster.is_satisfiable(&bits)? {
                let used = assumptions.iter().zip(&bits).filter(|&(_, &bit)| self.blaster.circuit.is_in_core(bit));
                return Ok(Answer::Unsat(used.map(|(&assumption, _)| assumption).collect()));
            }
            let is_exact = self.blaster.deferred.is_empty() && !self.blaster.reads_memory;
            let (relevant, mut axioms) = if is_exact { Default::default() } else { self.relevant_terms(assumptions) };
            match self.consult_arithmetic(&relevant, assumptions)? {
                Step::Lemma => continue,
                Step::Model(model) => return Ok(Answer::Sat(model)),
                Step::None => {}
            }
            axioms.retain(|&axiom| self.blaster.value(axiom) == 0);
            let congruences = self.blaster.broken_congruences(&relevant);
            if !axioms.is_empty() || !congruences.is_empty() {
                axioms.into_iter().try_for_each(|axiom| self.blaster.require_lemma(axiom))?;
                congruences.iter().try_for_each(|congruence| self.blaster.require_congruence(congruence))?;
                continue;
            }
            let wrong: Vec<Term> = relevant.iter().copied().filter(|&term| self.is_wrong(term)).collect();
            let model = self.model(&relevant);
            if wrong.is_empty() || model.satisfies(&[&self.facts, assumptions].concat()) {
                return Ok(Answer::Sat(model));
            }
            let is_polynomial = !self.blaster.is_linear && wrong.iter().any(|term| term.contains(Contents::ARITHMETIC));
            if is_polynomial && fruitless_rounds < 4 * PATIENT_ROUNDS {
                let mut lemmas = products::lemmas(&relevant, |term| self.blaster.value(term));
                if lemmas.is_empty() {
                    lemmas = algebra::lemmas(&relevant, &mut |term| self.blaster.value(term), self.meter)?;
                }
                if !lemmas.is_empty() {
                    lemmas.into_iter().try_for_each(|lemma| self.blaster.require_lemma(lemma))?;
                    continue;
                }
            }
            fruitless_rounds += 1;
            self.connect(wrong, fruitless_rounds)?;
        }
    }

    /// Equations go first: they are cheap, and may make the rest needless.
    fn connect(&mut self, wrong: Vec<Term>, round: u32) -> Result<(), Stop> {
        let is_equation = |term: &Term| matches!(term.kind(), Kind::Eq(..));
        let chosen = match wrong.iter().copied().filter(is_equation).collect_vec() {
            none if none.is_empty() => wrong,
            _ if round > PATIENT_ROUNDS && !self.blaster.is_linear => {
                self.blaster.deferred.iter().copied().filter(is_equation).sorted().collect()
            }
            equations => equations,
        };
        chosen.into_iter().try_for_each(|term| self.blaster.connect(term))
    }

    fn is_wrong(&mut self, term: Term) -> bool {
        self.blaster.deferred.contains(&term)
            && fold(term.kind(), term.width(), |operand| self.blaster.value(operand)) != self.blaster.value(term)
    }

    /// The terms whose values make the query true in the last model, and their axioms, which count among those terms.
    fn relevant_terms(&mut self, assumptions: &[Term]) -> (Vec<Term>, Vec<Term>) {
        let (mut relevant, mut axioms, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        let mut pending = [&self.facts, assumptions].concat();
        while let Some(term) = pending.pop() {
            if term.is_map() || !seen.insert(term) {
                continue;
            }
            relevant.push(term);
            if let Some(Axiom { formula, .. }) = Axiom::of(term) {
                axioms.push(formula);
                pending.push(formula);
            }
            match term.kind() {
                Kind::And(a, b) if term.width() == 1 && self.blaster.value(term) == 0 => {
                    pending.push(if self.blaster.value(a) == 0 { a } else { b });
                }
                Kind::Ite(condition, a, b) => {
                    pending.extend([condition, if self.blaster.value(condition) == 1 { a } else { b }]);
                }
                _ if let Some(definition) = term.definition() => pending.push(definition),
                kind => pending.extend(kind.operands()),
            }
        }
        self.meter.add(relevant.len() as u64 / 3);
        relevant.sort_unstable();
        (relevant, axioms)
    }

    fn model(&mut self, relevant: &[Term]) -> Model {
        let symbols = self.blaster.symbols.clone();
        self.meter.add(symbols.len() as u64 / 2);
        let symbols = symbols.into_iter().map(|symbol| (symbol, self.blaster.value(symbol))).collect();
        let cells = relevant.iter().filter_map(|&term| match term.kind() {
            Kind::Select(map, index) => Some(((map, self.blaster.value(index)), self.blaster.value(term))),
            _ => None,
        });
        Model::new(symbols, cells.collect())
    }
}
