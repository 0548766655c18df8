//! Terms as Z3's integers, with wrap-around spelt out. What linear arithmetic cannot say becomes a free variable, so
//! a refutation carries over and a model must be checked.
//!
//! Refutations are sound because each model of the vectors gives one of the integers. Give each free variable its term's
//! value. By induction each [`Number`] is then congruent to its vector modulo 2ⁿ, since sums, multiples and truncation
//! respect congruence. Whatever needs the value itself, such as a comparison, a division or an extension, first wraps
//! the number into its type's range. The axioms are left out, which only adds models. None of this holds without
//! [`Translation::wraps`], which only an untrusted search turns off.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use z3::ast::{Bool, Int};
use z3::{Params, SatResult, Tactic};

use super::{Answer, Meter, Model, z3_calls};
use crate::kernel::logic::{Contents, Kind, Operator, Range, Term, subterms};
use crate::task::Stop;
use crate::tuning::MOST_INTEGER_TERMS;

/// Wider vectors would take their bounds out of `i128`.
const WIDEST: u8 = 120;

/// An integer that is congruent to a vector, and its bounds if they are known.
#[derive(Clone)]
struct Number {
    value: Int,
    range: Option<Range>,
}

pub(crate) struct Translation<'a> {
    /// Whether a free variable stands for the term read as signed.
    is_signed: &'a dyn Fn(Term) -> bool,
    /// Without it, formulas only resemble the terms.
    pub wraps: bool,
    numbers: FxHashMap<Term, Number>,
    formulas: FxHashMap<Term, Bool>,
    pub variables: IndexMap<Term, Int, FxBuildHasher>,
    pub constraints: Vec<Bool>,
}

/// Whether the query adds and compares more than it works on bits.
pub(super) fn suits(facts: &[Term], assumptions: &[Term]) -> bool {
    let terms = subterms(facts.iter().chain(assumptions).copied(), |_| true);
    let count =
        |is_counted: fn(Kind) -> bool| terms.iter().filter(|term| term.width() > 1 && is_counted(term.kind())).count();
    let sums = count(|kind| matches!(kind, Kind::Add(..)));
    let others = count(|kind| matches!(kind, Kind::And(..) | Kind::Xor(..) | Kind::Float(..)));
    let orders = terms.iter().filter(|term| matches!(term.kind(), Kind::Less { right, .. } if right.value().is_none()));
    terms.len() <= MOST_INTEGER_TERMS && sums + orders.count() > 4 * others
}

/// `None` if the budget runs out or the model is none of the vectors'.
pub(super) fn check(facts: &[Term], assumptions: &[Term], budget: u64, meter: &Meter) -> Result<Option<Answer>, Stop> {
    z3_calls::check_version()?;
    let roots = || facts.iter().chain(assumptions).copied();
    let votes = subterms(roots(), |_| true).into_iter().map(|term| match term.kind() {
        Kind::Less { signed: false, .. } => -1,
        Kind::Less { .. } | Kind::SignExtend(_) => 1,
        _ => 0,
    });
    let is_signed = votes.sum::<i64>() >= 0;
    let is_signed = |_| is_signed;
    let mut translation = Translation::new(&is_signed);
    let solver = Tactic::new("smt").solver();
    facts.iter().for_each(|&fact| solver.assert(translation.formula(fact)));
    let names: Vec<Bool> = assumptions.iter().map(|_| Bool::fresh_const("assumption")).collect();
    for (name, &assumption) in names.iter().zip(assumptions) {
        solver.assert(name.implies(translation.formula(assumption)));
    }
    translation.relate_reads();
    translation.constraints.iter().for_each(|constraint| solver.assert(constraint));
    let mut params = Params::new();
    params.set_u32("rlimit", z3_calls::resource_limit(budget, meter));
    params.set_bool("unsat_core", true);
    // These cuts take long with factors such as 2⁶⁴, and Z3 does not count that towards its limit.
    params.set_bool("arith.enable_hnf", false);
    solver.set_params(&params);
    meter.add(5 * (translation.numbers.len() + translation.formulas.len()) as u64);
    Ok(match z3_calls::supervised(meter, || solver.get_statistics(), || solver.check_assumptions(&names))? {
        SatResult::Unsat => {
            let core = solver.get_unsat_core();
            let used = assumptions.iter().zip(&names).filter(|(_, name)| core.contains(name));
            Some(Answer::Unsat(used.map(|(&assumption, _)| assumption).collect()))
        }
        SatResult::Sat => (solver.get_model().map(|model| translation.read_back(&model)))
            .filter(|model| model.satisfies(&[facts, assumptions].concat()))
            .map(Answer::Sat),
        SatResult::Unknown => None,
    })
}

fn constant(value: i128) -> Number {
    Number { value: Int::from_i128(value), range: Some(Range { low: value, high: value }) }
}

impl Number {
    fn plus(self, other: Self) -> Self {
        Self { value: self.value + other.value, range: self.range.zip(other.range).and_then(|(a, b)| a.plus(b)) }
    }

    fn times(self, factor: i128) -> Self {
        let range = self.range.and_then(|range| range.times(Range { low: factor, high: factor }));
        Self { value: Int::from_i128(factor) * self.value, range }
    }

    /// Rounds down; the divisor is positive.
    fn over(self, divisor: i128) -> Self {
        let range =
            self.range.map(|range| Range { low: range.low.div_euclid(divisor), high: range.high.div_euclid(divisor) });
        Self { value: self.value.div(Int::from_i128(divisor)), range }
    }

    /// The congruent number within the bounds of a type.
    fn wrapped(self, target: Range) -> Self {
        let modulus = target.high - target.low + 1;
        let [low, high, step] = [target.low, target.high, modulus].map(Int::from_i128);
        let near = Range { low: target.low - modulus, high: target.high + modulus };
        let value = match self.range {
            Some(range) if range.is_within(target) => return self,
            Some(range) if range.low == range.high => {
                return constant((range.low - target.low).rem_euclid(modulus) + target.low);
            }
            Some(range) if range.is_within(near) => {
                let mut value = self.value.clone();
                if range.high > target.high {
                    value = self.value.gt(&high).ite(&(&self.value - &step), &value);
                }
                if range.low < target.low { self.value.lt(&low).ite(&(&self.value + &step), &value) } else { value }
            }
            _ => (self.value - &low).modulo(&step) + &low,
        };
        Self { value, range: Some(target) }
    }
}

impl<'a> Translation<'a> {
    pub fn new(is_signed: &'a dyn Fn(Term) -> bool) -> Self {
        let (numbers, formulas, variables) = Default::default();
        Self { is_signed, wraps: true, numbers, formulas, variables, constraints: Vec::new() }
    }

    pub fn formula(&mut self, term: Term) -> Bool {
        if let Some(formula) = self.formulas.get(&term) {
            return formula.clone();
        }
        let formula = match term.kind() {
            Kind::Const(value) => Bool::from_bool(value == 1),
            Kind::Not(a) => !self.formula(a),
            Kind::And(a, b) => self.formula(a) & self.formula(b),
            Kind::Xor(a, b) => self.formula(a) ^ self.formula(b),
            Kind::Ite(condition, a, b) => self.formula(condition).ite(&self.formula(a), &self.formula(b)),
            Kind::Eq(a, b) if a.width() <= WIDEST => {
                let signed = self.leans_signed(a);
                self.exact(a, signed).value.eq(self.exact(b, signed).value)
            }
            Kind::Less { signed, left, right } if left.width() <= WIDEST => {
                self.exact(left, signed).value.lt(self.exact(right, signed).value)
            }
            Kind::Extract(a, lowest) if a.width() <= WIDEST => {
                self.number(a).over(1 << lowest).value.modulo(Int::from_u64(2)).eq(Int::from_u64(1))
            }
            _ => self.variable(term, false).value.eq(Int::from_u64(1)),
        };
        self.formulas.insert(term, formula.clone());
        formula
    }

    pub fn integer(&mut self, term: Term, signed: bool) -> Int {
        self.exact(term, signed).value
    }

    fn exact(&mut self, term: Term, signed: bool) -> Number {
        let number = self.number(term);
        if self.wraps || term.value().is_some() { number.wrapped(Range::of_type(term.width(), signed)) } else { number }
    }

    fn leans_signed(&mut self, term: Term) -> bool {
        self.number(term).range.is_none_or(|range| range.low + range.high / 2 < 0)
    }

    fn number(&mut self, term: Term) -> Number {
        if let Some(number) = self.numbers.get(&term) {
            return number.clone();
        }
        let number = self.interpret(term).unwrap_or_else(|| self.variable(term, (self.is_signed)(term)));
        self.numbers.insert(term, number.clone());
        number
    }

    fn interpret(&mut self, term: Term) -> Option<Number> {
        Some(match term.kind() {
            Kind::Const(_) => constant(term.range().low),
            _ if term.width() == 1 => Number {
                value: self.formula(term).ite(&Int::from_u64(1), &Int::from_u64(0)),
                range: Some(Range::of_type(1, false)),
            },
            Kind::Not(a) => self.number(a).times(-1).plus(constant(-1)),
            Kind::Add(a, b) => self.number(a).plus(self.number(b)),
            Kind::Mul(a, b) if b.value().is_some() => self.number(a).times(b.range().low),
            Kind::Ite(condition, a, b) => {
                let (a, b) = (self.number(a), self.number(b));
                let range = a.range.zip(b.range).map(|(a, b)| a.hull(b));
                Number { value: self.formula(condition).ite(&a.value, &b.value), range }
            }
            Kind::SignExtend(a) => self.exact(a, true),
            Kind::Concat(high, low) => self.number(high).times(1 << low.width()).plus(self.exact(low, false)),
            Kind::Extract(a, 0) if a.width() <= WIDEST => self.number(a),
            Kind::Extract(a, lowest) if a.width() <= WIDEST => self.number(a).over(1 << lowest),
            Kind::Binary(Operator::Divide { signed }, a, b) if b.value().is_some() && b.range().low > 0 => {
                let (a, divisor) = (self.exact(a, signed), b.range().low);
                let (upward, downward) = (a.clone().times(-1).over(divisor).times(-1), a.clone().over(divisor));
                if a.range?.low >= 0 || !self.wraps {
                    return Some(downward);
                }
                let value = a.value.lt(Int::from_u64(0)).ite(&upward.value, &downward.value);
                Number { value, range: Some(upward.range?.hull(downward.range?)) }
            }
            Kind::Binary(Operator::Remainder { signed }, a, b) if b.value().is_some() && b.range().low > 0 => {
                let (a, divisor) = (self.exact(a, signed), Int::from_i128(b.range().low));
                let negative = -(-&a.value).modulo(&divisor);
                let value = a.value.lt(Int::from_u64(0)).ite(&negative, &a.value.modulo(&divisor));
                Number { value, range: Some(term.range()) }
            }
            _ => return None,
        })
    }

    fn variable(&mut self, term: Term, signed: bool) -> Number {
        let is_narrow = term.width() > 1 && term.range() != Range::full(term.width());
        let (value, range) =
            (Int::fresh_const("v"), if is_narrow { term.range() } else { Range::of_type(term.width(), signed) });
        let (low, high) = (value.ge(Int::from_i128(range.low)), value.le(Int::from_i128(range.high)));
        let is_near = |limit: i128| self.wraps || limit.unsigned_abs() < 1 << 30;
        self.constraints
            .extend(is_near(range.low).then_some(low).into_iter().chain(is_near(range.high).then_some(high)));
        self.variables.insert(term, value.clone());
        Number { value, range: Some(range) }
    }

    /// Says that a map has one value at each index, unless there are too many pairs of reads.
    pub fn relate_reads(&mut self) {
        let reads = subterms(self.variables.keys().copied(), |term| term.contains(Contents::MEMORY));
        let reads = reads.into_iter().filter_map(|read| match read.kind() {
            Kind::Select(map, index) => Some((read, map, index)),
            _ => None,
        });
        let reads: Vec<_> = reads.take(60).collect();
        for (position, &(read, map, index)) in reads.iter().enumerate() {
            for &(other, _, other_index) in reads[..position].iter().filter(|earlier| earlier.1 == map) {
                let lemma = self.formula(index.equals(other_index).implies(read.equals(other)));
                self.constraints.push(lemma);
            }
        }
    }

    fn read_back(&self, found: &z3::Model) -> Model {
        let value = |term: Term, variable: &Int| {
            let number = found.eval(variable, true).and_then(|number| number.as_i128());
            (term, term.with_value(number.unwrap_or(0) as u128).value().unwrap_or(0))
        };
        Model::of_leaves(self.variables.iter().map(|(&term, variable)| value(term, variable)).collect())
    }
}
