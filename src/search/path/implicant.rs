//! The literals that make a formula true in one model.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::kernel::logic::{Kind, Model, Term};

impl Model {
    /// The formula or its negation, whichever holds.
    fn literal(&self, formula: Term) -> Term {
        formula.negated_unless(self.holds(formula))
    }

    /// Literals without `Ite`s that hold here, and together imply that the formula has the value that it has here.
    pub fn implicant(&self, formula: Term) -> Vec<Term> {
        let mut implicant = Implicant { model: self, literals: IndexSet::default(), resolved: FxHashMap::default() };
        implicant.justify(formula);
        implicant.literals.into_iter().collect()
    }
}

struct Implicant<'a> {
    model: &'a Model,
    literals: IndexSet<Term, FxBuildHasher>,
    resolved: FxHashMap<Term, Term>,
}

impl Implicant<'_> {
    fn justify(&mut self, formula: Term) {
        if self.resolved.insert(formula, self.model.constant(formula)).is_some() {
            return;
        }
        match formula.kind() {
            Kind::Const(_) => {}
            Kind::And(a, b) if !self.model.holds(formula) => {
                let is_free = |part: Term| self.resolved.contains_key(&part);
                let takes_first = !self.model.holds(a) && (self.model.holds(b) || is_free(a) || !is_free(b));
                self.justify(if takes_first { a } else { b });
            }
            Kind::Ite(condition, a, b) => {
                self.justify(condition);
                self.justify(if self.model.holds(condition) { a } else { b });
            }
            kind @ (Kind::Not(_) | Kind::And(..) | Kind::Xor(..)) => {
                kind.operands().into_iter().for_each(|operand| self.justify(operand));
            }
            _ => match formula.rebuild(|operand| self.resolve(operand)) {
                simpler if simpler != formula => self.justify(simpler),
                _ => drop(self.literals.insert(self.model.literal(formula))),
            },
        }
    }

    fn resolve(&mut self, term: Term) -> Term {
        if let Some(&resolved) = self.resolved.get(&term) {
            return resolved;
        }
        let resolved = match term.kind() {
            Kind::Const(_) | Kind::MapSymbol(_) => return term,
            _ if term.width() == 1 => {
                self.justify(term);
                self.model.constant(term)
            }
            Kind::Ite(condition, a, b) => {
                self.justify(condition);
                self.resolve(if self.model.holds(condition) { a } else { b })
            }
            _ => term.rebuild(|operand| self.resolve(operand)),
        };
        self.resolved.insert(term, resolved);
        resolved
    }
}
