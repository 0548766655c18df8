//! SAT search with lemmas on demand (Brummayer and Biere, 2009): each model is held against what the circuit left out.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blast::Blaster;
use super::{Answer, Meter, Model, algebra};
use crate::kernel::logic::{Contents, Kind, OBJECT_BITS, Term, fold};
use crate::task::Stop;

/// After this many rounds in which algebra found nothing, a query's equations all get their circuits.
const PATIENT_ROUNDS: u32 = 2;

pub(super) struct Search<'m> {
    meter: &'m Meter<'m>,
    blaster: Blaster<'m>,
    pub facts: Vec<Term>,
    /// The facts that the SAT solver has not been given.
    unsent: Vec<Term>,
}

impl<'m> Search<'m> {
    pub fn new(meter: &'m Meter<'m>) -> Self {
        Self { meter, blaster: Blaster::new(meter), facts: Vec::new(), unsent: Vec::new() }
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
            let relevant = if is_exact { Vec::new() } else { self.relevant_terms(assumptions) };
            let lemmas = [self.congruence_lemmas(&relevant), self.address_lemmas(&relevant)].concat();
            if !lemmas.is_empty() {
                lemmas.iter().try_for_each(|pairs| self.blaster.require_congruence(pairs))?;
                continue;
            }
            let wrong: Vec<Term> = relevant.iter().copied().filter(|&term| self.is_wrong(term)).collect();
            let model = self.model(&relevant);
            if wrong.is_empty() || model.satisfies(&[&self.facts, assumptions].concat()) {
                return Ok(Answer::Sat(model));
            }
            let is_polynomial = wrong.iter().any(|term| term.contains(Contents::ARITHMETIC));
            if is_polynomial && fruitless_rounds < 4 * PATIENT_ROUNDS {
                let lemmas = algebra::lemmas(&relevant, &mut |term| self.blaster.value(term), self.meter)?;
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
            _ if round > PATIENT_ROUNDS => self.blaster.deferred.iter().copied().filter(is_equation).sorted().collect(),
            equations => equations,
        };
        chosen.into_iter().try_for_each(|term| self.blaster.connect(term))
    }

    fn is_wrong(&mut self, term: Term) -> bool {
        self.blaster.deferred.contains(&term)
            && fold(term.kind(), term.width(), |operand| self.blaster.value(operand)) != self.blaster.value(term)
    }

    /// The terms whose values make the query true in the last model.
    fn relevant_terms(&mut self, assumptions: &[Term]) -> Vec<Term> {
        let (mut relevant, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = [&self.facts, assumptions].concat();
        while let Some(term) = pending.pop() {
            if term.is_map() || !seen.insert(term) {
                continue;
            }
            relevant.push(term);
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
        relevant
    }

    /// Equal operands give equal results.
    fn congruence_lemmas(&mut self, relevant: &[Term]) -> Vec<Vec<(Term, Term)>> {
        let (mut lemmas, mut first_of) = (Vec::new(), FxHashMap::default());
        for &term in relevant {
            let is_deferred = self.blaster.deferred.contains(&term);
            let mut constant = |operand: Term| operand.with_value(self.blaster.value(operand));
            let application = match term.kind() {
                Kind::Select(map, index) => Kind::Select(map, constant(index)),
                Kind::Float(op, a, b) if is_deferred => Kind::Float(op, constant(a), constant(b)),
                Kind::Binary(operator, a, b) if is_deferred => Kind::Binary(operator, constant(a), constant(b)),
                Kind::Mul(a, b) if is_deferred => Kind::Mul(constant(a), constant(b)),
                _ => continue,
            };
            let first: Term = *first_of.entry(application).or_insert(term);
            if constant(first) != constant(term) {
                let operands = first.kind().operands().into_iter().zip(term.kind().operands());
                lemmas.push(operands.filter(|(a, b)| a != b).chain([(first, term)]).collect());
            }
        }
        lemmas
    }

    /// Different pointers have different addresses. A shared address only differs from null.
    fn address_lemmas(&mut self, relevant: &[Term]) -> Vec<Vec<(Term, Term)>> {
        let (mut lemmas, mut first_at) = (Vec::new(), FxHashMap::default());
        for (address, object, is_shared) in relevant.iter().filter_map(|term| term.conversion()) {
            if is_shared && self.blaster.value(address) != 0 {
                continue;
            }
            first_at.entry(0).or_insert((address.with_value(0), Term::zero(OBJECT_BITS)));
            let (other_address, other) = *first_at.entry(self.blaster.value(address)).or_insert((address, object));
            if self.blaster.value(other) != self.blaster.value(object) {
                lemmas.push(vec![(address, other_address), (object, other)]);
            }
        }
        lemmas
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
