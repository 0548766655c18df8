//! Vectors as linear forms over integers.
//!
//! Give each unknown its term's value. By induction each form is then congruent to its vector modulo 2ⁿ, wherever its
//! premises hold. What needs the value itself, such as a comparison or an extension, first wraps the form into the range
//! of its type. So each model of the vectors gives one of the integers, and a conflict among those is one of the vectors.
//!
//! `None` means that a number has grown too large.

use super::simplex::{LOWER, Reason, Sum, UPPER, Variable, combine};
use super::{ALWAYS, Problem, Split, WIDEST};
use crate::kernel::logic::{Kind, Operator, Range, Term};
use crate::kernel::program::scalar::gcd;

/// A larger factor is likely to make a later one overflow.
const LARGEST_FACTOR: i128 = 1 << 32;

#[derive(Clone, Default)]
pub(super) struct Form {
    sum: Sum,
    constant: i128,
    /// Formulas that hold in the model.
    premises: Vec<Term>,
}

impl Form {
    fn of(variable: Variable) -> Self {
        Self { sum: vec![(variable, 1)], ..Self::default() }
    }

    fn plus_times(mut self, factor: i128, other: &Self) -> Option<Self> {
        self.sum = combine(1, &self.sum, factor, &other.sum)?;
        self.plus(other.constant.checked_mul(factor)?).map(|sum| sum.given(&other.premises))
    }

    fn times(&self, factor: i128) -> Option<Self> {
        Self::default().plus_times(factor, self)
    }

    fn plus(self, summand: i128) -> Option<Self> {
        let constant = self.constant.checked_add(summand).filter(|constant| constant.unsigned_abs() < 1 << 120)?;
        Some(Self { constant, ..self })
    }

    fn given(mut self, premises: &[Term]) -> Self {
        if !premises.is_empty() {
            self.premises.extend(premises);
            self.premises.sort_unstable();
            self.premises.dedup();
        }
        self
    }
}

impl Problem<'_> {
    /// Adds a comparison, with the truth that the model gives it. Any other term adds nothing.
    pub(super) fn assume(&mut self, atom: Term) -> Option<()> {
        let (Kind::Eq(left, right) | Kind::Less { left, right, .. }) = atom.kind() else { return None };
        let (holds, literal) = (2..=WIDEST).contains(&left.width()).then(|| self.literal(atom))?;
        if let Kind::Less { signed, .. } = atom.kind() {
            let difference = self.exact(left, signed)?.plus_times(-1, &self.exact(right, signed)?)?.given(&[literal]);
            return self.at_most_zero(if holds { difference.plus(1)? } else { difference.times(-1)? });
        }
        let difference = self.form(left, false).plus_times(-1, &self.form(right, false))?;
        let modulus = 1 << left.width();
        let difference = match self.range(&difference) {
            Some((range, premises)) if -modulus < range.low && range.high < modulus => difference.given(&premises),
            _ => self.wrapped(difference, Range::full(left.width()))?,
        };
        let difference = difference.given(&[literal]);
        if holds {
            self.at_most_zero(difference.times(-1)?)?;
            return self.at_most_zero(difference);
        }
        let (variable, factor, reason) = self.name(&difference);
        let excluded = (difference.constant % factor == 0).then(|| Split::Differs(-difference.constant / factor))?;
        self.splits.push((variable, excluded, reason));
        Some(())
    }

    /// Whether the formula holds in the model, and the one of it and its negation that does.
    fn literal(&mut self, formula: Term) -> (bool, Term) {
        let holds = (self.value)(formula) == 1;
        (holds, formula.negated_unless(holds))
    }

    fn at_most_zero(&mut self, form: Form) -> Option<()> {
        let (variable, factor, reason) = self.name(&form);
        let limit = (-form.constant).div_euclid(factor.abs());
        self.simplex.bound(variable, if factor > 0 { UPPER } else { LOWER }, factor.signum() * limit, reason);
        Some(())
    }

    /// The form's sum as a multiple of one variable, and the reason for its premises.
    fn name(&mut self, form: &Form) -> (Variable, i128, Reason) {
        let common = form.sum.iter().fold(0, |common, term| gcd(common, term.1));
        let factor = form.sum.first().map_or(1, |first| common * first.1.signum());
        let sum: Sum = form.sum.iter().map(|&(variable, times)| (variable, times / factor)).collect();
        let variable = match sum[..] {
            [(only, _)] => only,
            _ => *self.sums.entry(sum).or_insert_with_key(|sum| self.simplex.add_sum(sum.clone())),
        };
        self.reasons.push(form.premises.clone());
        (variable, factor, self.reasons.len() - 1)
    }

    /// The bounds of the form that those of its variables give, and what these rest on.
    fn range(&self, form: &Form) -> Option<(Range, Vec<Term>)> {
        let (mut range, mut premises) = (Range::exactly(form.constant), Vec::new());
        for &(variable, factor) in &form.sum {
            let [Some(low), Some(high)] = self.simplex.bounds[variable] else { return None };
            range = range.plus(Range { low: low.0, high: high.0 }.times(Range::exactly(factor))?)?;
            premises.extend([low.1, high.1].iter().flat_map(|&reason| &self.reasons[reason]));
        }
        Some((range, premises))
    }

    fn variable(&mut self, range: Range, value: i128) -> Variable {
        let variable = self.simplex.add_variable(value);
        self.simplex.bound(variable, LOWER, range.low, ALWAYS);
        self.simplex.bound(variable, UPPER, range.high, ALWAYS);
        self.splits.push((variable, Split::Whole, ALWAYS));
        variable
    }

    /// The congruent value within the range of a type.
    fn wrapped(&mut self, form: Form, target: Range) -> Option<Form> {
        let modulus = target.high - target.low + 1;
        let period = |value: i128| Some(value.checked_sub(target.low)?.div_euclid(modulus));
        if let Some((range, premises)) = self.range(&form)
            && period(range.low)? == period(range.high)?
        {
            return form.given(&premises).plus(period(range.low)?.checked_mul(-modulus)?);
        }
        let value = self.value_of(&form)?;
        let result = Form::of(self.variable(target, value - period(value)?.checked_mul(modulus)?));
        // The new variable has the factor -1, so the name is the sum or its negation.
        let excess = form.plus_times(-1, &result)?;
        let (variable, sign, reason) = self.name(&excess);
        self.splits.push((variable, Split::Congruent { residue: -sign * excess.constant, modulus }, reason));
        Some(result)
    }

    /// Rounds down. The divisor is positive.
    fn quotient(&mut self, form: Form, divisor: i128, target: Range) -> Option<Form> {
        let range = Range { low: target.low.div_euclid(divisor), high: target.high.div_euclid(divisor) };
        let value = self.value_of(&form)?.div_euclid(divisor);
        let quotient = Form::of(self.variable(range, value));
        let remainder = form.plus_times(-divisor, &quotient)?;
        self.at_most_zero(remainder.times(-1)?)?;
        self.at_most_zero(remainder.plus(1 - divisor)?)?;
        Some(quotient)
    }

    fn value_of(&self, form: &Form) -> Option<i128> {
        self.simplex.value_of_sum(&form.sum)?.checked_add(form.constant)
    }

    fn exact(&mut self, term: Term, signed: bool) -> Option<Form> {
        if let Some(form) = self.forms.get(&(term, Some(signed))) {
            return Some(form.clone());
        }
        let form = (term.width() <= WIDEST).then(|| self.form(term, signed))?;
        let form = self.wrapped(form, Range::of_type(term.width(), signed))?;
        self.forms.insert((term, Some(signed)), form.clone());
        Some(form)
    }

    /// A form that is congruent to the term. A new unknown is read as `signed` says.
    fn form(&mut self, term: Term, signed: bool) -> Form {
        if let Some(form) = self.forms.get(&(term, None)) {
            return form.clone();
        }
        let form = self.interpret(term, signed).unwrap_or_else(|| self.unknown(term, signed));
        self.forms.insert((term, None), form.clone());
        form
    }

    fn unknown(&mut self, term: Term, signed: bool) -> Form {
        let is_narrow = term.range() != Range::full(term.width());
        let range = if is_narrow { term.range() } else { Range::of_type(term.width(), signed) };
        let bits = (self.value)(term) as i128;
        let variable = self.variable(range, if bits > range.high { bits - (1 << term.width()) } else { bits });
        self.unknowns.push((term, variable));
        Form::of(variable)
    }

    /// `None` also if the term is not linear.
    fn interpret(&mut self, term: Term, signed: bool) -> Option<Form> {
        let constant = |term: Term| term.value().map(|_| term.range().low);
        let factor = |term: Term| constant(term).filter(|factor| factor.abs() <= LARGEST_FACTOR);
        let power = |bits: u8| 2_i128.checked_pow(bits.into()).filter(|&power| power <= LARGEST_FACTOR);
        match term.kind() {
            Kind::Const(_) => Form::default().plus(constant(term)?),
            _ if term.width() == 1 => {
                let (holds, literal) = self.literal(term);
                Form::default().given(&[literal]).plus(holds.into())
            }
            Kind::Ite(condition, a, b) => {
                let (holds, literal) = self.literal(condition);
                Some(self.form(if holds { a } else { b }, signed).given(&[literal]))
            }
            Kind::Not(a) => self.form(a, signed).times(-1)?.plus(-1),
            Kind::Add(a, b) => self.form(a, signed).plus_times(1, &self.form(b, signed)),
            Kind::Mul(a, b) => factor(b).and_then(|factor| self.form(a, signed).times(factor)),
            Kind::SignExtend(a) => self.exact(a, true),
            Kind::Concat(high, low) => match constant(high) {
                Some(high) => self.exact(low, false)?.plus(high << low.width()),
                None => self.exact(low, false)?.plus_times(power(low.width())?, &self.form(high, signed)),
            },
            Kind::Extract(a, 0) => match a.kind() {
                Kind::Ite(condition, x, y) => {
                    let (holds, literal) = self.literal(condition);
                    Some(self.form(if holds { x } else { y }.extract(0, term.width()), signed).given(&[literal]))
                }
                // Branching would go through each period of a wide unknown, so its low bits are an unknown of their own.
                Kind::Symbol(_) | Kind::Select(..) if !self.forms.contains_key(&(a, None)) => None,
                _ => (a.width() <= WIDEST).then(|| self.form(a, signed)),
            },
            Kind::Extract(a, lowest) => self.divide(a, power(lowest)?, signed),
            // Such a mask rounds down to a multiple.
            Kind::And(a, mask) => {
                let step = factor(mask).map(|mask| -mask).filter(|&step| step > 0 && step.count_ones() == 1)?;
                self.divide(a, step, signed)?.times(step)
            }
            Kind::Binary(operator @ (Operator::Divide { signed } | Operator::Remainder { signed }), a, b) => {
                let divisor = factor(b).filter(|&divisor| divisor > 0)?;
                // A signed quotient is rounded towards zero, so it goes by the sign of the dividend.
                let sign = Term::boolean(signed) & a.is_negative();
                let ((is_negative, literal), _) = (self.literal(sign), self.assume(sign));
                let (dividend, range) = (self.exact(a, signed)?, Range::of_type(a.width(), signed));
                let raised = dividend.clone().plus(if is_negative { divisor - 1 } else { 0 })?;
                let range = Range { high: range.high + divisor, ..range };
                let quotient = self.quotient(raised, divisor, range)?.given(&[literal]);
                if let Operator::Divide { .. } = operator {
                    Some(quotient)
                } else {
                    dividend.plus_times(-divisor, &quotient)
                }
            }
            _ => Some(self.form(term.definition()?, signed)),
        }
    }

    fn divide(&mut self, term: Term, divisor: i128, signed: bool) -> Option<Form> {
        let exact = self.exact(term, signed)?;
        self.quotient(exact, divisor, Range::of_type(term.width(), signed))
    }
}
