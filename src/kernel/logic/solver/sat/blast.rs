//! Terms as circuits. A costly operation starts as free bits, and gets its circuit only if a model gets it wrong.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::{Bit, Circuit};
use super::words::complement;
use crate::kernel::logic::solver::arrays::{self, Congruence};
use crate::kernel::logic::solver::{float, linear};
use crate::kernel::logic::{Contents, FloatOp, Kind, Meter, Operator, Term, fold};
use crate::task::Stop;
use crate::tuning::NARROW_BITS;

pub(super) struct Blaster<'m> {
    pub circuit: Circuit<'m>,
    words: FxHashMap<Term, Rc<[Bit]>>,
    pub symbols: Vec<Term>,
    /// The operations whose bits are still free.
    pub deferred: FxHashSet<Term>,
    pub reads_memory: bool,
    defers: bool,
    /// Whether it also defers the comparisons that linear arithmetic wants.
    pub is_linear: bool,
    /// Values under the last model.
    values: FxHashMap<Term, u128>,
}

impl<'m> Blaster<'m> {
    pub fn new(meter: &'m Meter<'m>, is_linear: bool) -> Self {
        Self {
            circuit: Circuit::new(meter),
            words: FxHashMap::default(),
            symbols: Vec::new(),
            deferred: FxHashSet::default(),
            reads_memory: false,
            defers: true,
            is_linear,
            values: FxHashMap::default(),
        }
    }

    pub fn bit(&mut self, formula: Term) -> Result<Bit, Stop> {
        Ok(self.word(formula)?[0])
    }

    pub fn is_satisfiable(&mut self, assumptions: &[Bit]) -> Result<bool, Stop> {
        self.values.clear();
        self.circuit.is_satisfiable(assumptions)
    }

    /// The value that the last model gives the term's bits, right or wrong.
    pub fn value(&mut self, term: Term) -> u128 {
        if let Some(value) = term.value().or_else(|| self.values.get(&term).copied()) {
            return value;
        }
        let value = match (self.words.get(&term), term.kind()) {
            (Some(word), _) => word.iter().rfold(0, |high, &bit| high << 1 | u128::from(self.circuit.value(bit))),
            (None, Kind::Symbol(_) | Kind::Select(..)) => 0,
            (None, _) if let Some(definition) = term.definition() => self.value(definition),
            (None, kind) => fold(kind, term.width(), |operand| self.value(operand)),
        };
        self.values.insert(term, value);
        value
    }

    /// Gives a deferred operation its meaning.
    pub fn connect(&mut self, term: Term) -> Result<(), Stop> {
        let exact = self.exact_word(term)?;
        for (&free, exact) in self.word(term)?.iter().zip(exact) {
            self.circuit.require_equal(free, exact);
        }
        self.deferred.remove(&term);
        Ok(())
    }

    /// Those among the terms that the last model breaks.
    pub fn broken_congruences(&mut self, terms: &[Term]) -> Vec<Congruence> {
        // `value` does not look at the set, but borrows all of `self`.
        let deferred = std::mem::take(&mut self.deferred);
        let broken = arrays::broken_congruences(terms, &deferred, |term| self.value(term));
        self.deferred = deferred;
        broken
    }

    pub fn require_congruence(&mut self, Congruence { operands, results }: &Congruence) -> Result<(), Stop> {
        let mut clause = Vec::new();
        for (index, &(a, b)) in operands.iter().chain([results]).enumerate() {
            let (a, b) = (self.word(a)?, self.word(b)?);
            clause.push(self.circuit.equal(&a, &b).flipped_if(index < operands.len()));
        }
        self.circuit.require_any(&clause);
        Ok(())
    }

    /// Nothing that is new in a lemma is deferred, because no model is held against it.
    pub fn require_lemma(&mut self, lemma: Term) -> Result<(), Stop> {
        // A new read whose value the lemma fixes needs no free bits, which keeps its congruences small.
        for conjunct in lemma.conjuncts() {
            if let Kind::Eq(read, constant) = conjunct.kind()
                && let (Kind::Select(_, index), Some(_)) = (read.kind(), constant.value())
                && !self.words.contains_key(&read)
            {
                self.undeferred_word(index)?;
                let bits = self.word(constant)?;
                self.words.insert(read, bits);
                self.reads_memory = true;
            }
        }
        let word = self.undeferred_word(lemma)?;
        self.circuit.require_any(&word);
        Ok(())
    }

    fn undeferred_word(&mut self, term: Term) -> Result<Rc<[Bit]>, Stop> {
        let deferred = std::mem::replace(&mut self.defers, false);
        let word = self.word(term);
        self.defers = deferred;
        word
    }

    fn word(&mut self, term: Term) -> Result<Rc<[Bit]>, Stop> {
        if let Some(word) = self.words.get(&term) {
            return Ok(word.clone());
        }
        let mut word = if self.is_free(term)? {
            (0..significant_bits(term)).map(|_| self.circuit.input()).collect()
        } else {
            self.exact_word(term)?
        };
        word.truncate(significant_bits(term));
        let sign = match word.last() {
            Some(&top) if term.range().low < 0 => top,
            _ => Bit::FALSE,
        };
        word.resize(term.width().into(), sign);
        let word: Rc<[Bit]> = word.into();
        self.words.insert(term, word.clone());
        Ok(word)
    }

    fn is_free(&mut self, term: Term) -> Result<bool, Stop> {
        let is_wide = |operand: Term| operand.range().signed_bits() > NARROW_BITS;
        let is_costly = match term.kind() {
            Kind::Symbol(_) => {
                self.symbols.push(term);
                return Ok(true);
            }
            Kind::Select(_, index) => {
                self.reads_memory = true;
                return self.word(index).map(|_| true);
            }
            // Their operands get no circuits, so a value is computed from the leaves.
            _ if self.is_linear && self.defers && linear::is_wanted(term) => {
                self.deferred.insert(term);
                return Ok(true);
            }
            Kind::Eq(..) => !self.is_linear && term.contains(Contents::ARITHMETIC),
            Kind::Mul(_, factor) => factor.value().is_none() && is_wide(term),
            Kind::Binary(Operator::Divide { .. } | Operator::Remainder { .. }, a, b) => is_wide(a) && is_wide(b),
            Kind::Float(op, ..) => {
                matches!(op, FloatOp::Add | FloatOp::Subtract | FloatOp::Multiply | FloatOp::Divide | FloatOp::Sqrt)
            }
            _ => false,
        };
        if !(is_costly && self.defers) {
            return Ok(false);
        }
        for operand in term.kind().operands() {
            self.word(operand)?;
        }
        self.deferred.insert(term);
        Ok(true)
    }

    /// At least the significant bits of the operation's result.
    fn exact_word(&mut self, term: Term) -> Result<Vec<Bit>, Stop> {
        self.circuit.charge()?;
        let (width, needed) = (usize::from(term.width()), significant_bits(term));
        Ok(match term.kind() {
            Kind::Const(value) => (0..width).map(|index| Bit::constant(value >> index & 1 == 1)).collect(),
            Kind::Not(a) => complement(&self.word(a)?),
            Kind::Concat(high, low) => [self.word(low)?, self.word(high)?].concat(),
            Kind::Extract(a, lowest) => self.word(a)?[lowest.into()..][..width].to_vec(),
            Kind::SignExtend(a) => {
                let narrow = self.word(a)?;
                (0..width).map(|index| narrow[index.min(narrow.len() - 1)]).collect()
            }
            Kind::Ite(condition, a, b) => {
                let (condition, a, b) = (self.bit(condition)?, self.word(a)?, self.word(b)?);
                self.circuit.choose(condition, &a[..needed], &b)
            }
            Kind::Add(a, b) => {
                let (a, b) = if b.scaled().1 == 1 { (b, a) } else { (a, b) };
                let (total, (base, factor)) = (self.word(a)?[..needed].to_vec(), b.scaled());
                let base = self.word(base)?;
                self.circuit.add_multiple(total, &base[..needed], factor)
            }
            Kind::Mul(a, b) if let Some(factor) = b.value() => {
                let a = self.word(a)?;
                self.circuit.add_multiple(vec![Bit::FALSE; needed], &a[..needed], factor)
            }
            Kind::Float(op, a, b) => {
                self.word(a)?;
                self.word(b)?;
                self.undeferred_word(float::expand(op, a, b, term.width()))?.to_vec()
            }
            _ if let Some(definition) = term.definition() => self.word(definition)?.to_vec(),
            kind => {
                let operands = kind.operands();
                let (a, b) = (self.word(operands[0])?, self.word(operands[1])?);
                self.binary(kind, &a, &b, needed)
            }
        })
    }

    fn binary(&mut self, kind: Kind, a: &[Bit], b: &[Bit], needed: usize) -> Vec<Bit> {
        let circuit = &mut self.circuit;
        match kind {
            Kind::And(..) => a.iter().zip(b).map(|(&a, &b)| circuit.and(a, b)).collect(),
            Kind::Xor(..) => a.iter().zip(b).map(|(&a, &b)| circuit.xor(a, b)).collect(),
            Kind::Mul(..) => circuit.product(&a[..needed], &b[..needed]),
            Kind::Eq(..) => vec![circuit.equal(a, b)],
            Kind::Less { signed, left, right } => {
                let bits = usize::from(left.range().hull(right.range()).signed_bits());
                vec![circuit.less(&a[..bits], &b[..bits], signed)]
            }
            Kind::Binary(Operator::Divide { signed }, ..) => circuit.divide(a, b, signed).0,
            Kind::Binary(Operator::Remainder { signed }, ..) => circuit.divide(a, b, signed).1,
            Kind::Binary(Operator::ShiftLeft, ..) => circuit.shift_left(a, b),
            Kind::Binary(Operator::ShiftRight { signed }, ..) => {
                circuit.shift_right(a, b, if signed { a[a.len() - 1] } else { Bit::FALSE })
            }
            _ => unreachable!("{kind:?} is not a vector"),
        }
    }
}

/// The higher bits are zeros or copies of the sign.
fn significant_bits(term: Term) -> usize {
    let range = term.range();
    usize::from(range.signed_bits()) - usize::from(range.low >= 0)
}
