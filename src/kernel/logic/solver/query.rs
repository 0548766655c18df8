//! The solver that the rest of the program sees. A query that stays hard goes round SAT with and without linear
//! arithmetic, bisection and Z3.

use itertools::Itertools;

use super::intervals::Bisection;
use super::sat::LazySat;
use super::{Meter, Model, cubes, domains, integers, linear, sweep};
use crate::kernel::logic::{Term, subterms};
use crate::task::Stop;
use crate::tuning::{EFFORT_BEFORE_CUBES, EFFORT_BEFORE_TABLES, MILLISECOND};

pub(crate) enum Answer {
    Sat(Model),
    /// Those of the assumptions that are enough to contradict the facts.
    Unsat(Vec<Term>),
}

pub(crate) struct Solver<'m> {
    meter: &'m Meter<'m>,
    /// Made at the first query that needs it.
    sat: Option<LazySat<'m>>,
    /// Those that `sat` has not been given.
    facts: Vec<Term>,
    queries: u32,
    /// The size of its circuits after its first few queries.
    working_size: usize,
}

impl Answer {
    pub fn model(self) -> Option<Model> {
        match self {
            Self::Sat(model) => Some(model),
            Self::Unsat(_) => None,
        }
    }

    pub fn core(self) -> Option<Vec<Term>> {
        match self {
            Self::Sat(_) => None,
            Self::Unsat(core) => Some(core),
        }
    }
}

impl<'m> Meter<'m> {
    /// Answers a query that has nothing in common with others.
    pub fn model_of(&'m self, formula: Term) -> Result<Option<Model>, Stop> {
        let formula = sweep::swept(formula, self)?;
        if formula.is_false() {
            return Ok(None);
        }
        let mut solver = Solver::with(self, formula);
        if domains::suits(formula) {
            if let Some(answer) = self.within(EFFORT_BEFORE_TABLES, || solver.check(&[]))? {
                return Ok(answer.model());
            }
            if let Some(facts) = domains::tabulated(formula, self)? {
                return Ok(Solver { facts, ..Solver::new(self) }.check(&[])?.model());
            }
        }
        let Some(cubes::Split { unknown, count, is_factor }) = cubes::best_split(formula) else {
            return Ok(solver.check(&[])?.model());
        };
        if let Some(answer) = self.within(EFFORT_BEFORE_CUBES, || solver.check(&[]))? {
            return Ok(answer.model());
        }
        let cubes =
            (0..count).map(|value| cubes::cube(formula, unknown, value)).filter(|own| !own.is_false()).collect_vec();
        // Unless products become linear or most values drop out, a split may only multiply the work.
        let is_promising = is_factor || 2 * cubes.len() as u128 <= count;
        if !is_promising && let Some(answer) = self.within(20 * EFFORT_BEFORE_CUBES, || solver.check(&[]))? {
            return Ok(answer.model());
        }
        drop(solver);
        for cube in cubes {
            if let Some(model) = self.model_of(cube)? {
                return Ok(Some(model));
            }
        }
        Ok(None)
    }

    pub fn refutes(&'m self, formula: Term) -> Result<bool, Stop> {
        Ok(self.model_of(formula)?.is_none())
    }
}

impl<'m> Solver<'m> {
    pub fn new(meter: &'m Meter<'m>) -> Self {
        Self { meter, sat: None, facts: Vec::new(), queries: 0, working_size: 0 }
    }

    pub fn with(meter: &'m Meter<'m>, fact: Term) -> Self {
        Self { facts: vec![fact], ..Self::new(meter) }
    }

    pub fn assert(&mut self, fact: Term) {
        self.facts.push(fact);
    }

    pub fn check(&mut self, assumptions: &[Term]) -> Result<Answer, Stop> {
        let meter = self.meter;
        meter.queries.set(meter.queries.get() + 1);
        if let Some(&contradiction) = assumptions.iter().find(|assumption| assumption.is_false()) {
            return meter.charge(1).map(|()| Answer::Unsat(vec![contradiction]));
        }
        self.forget_old_queries();
        // A query by itself goes first to the method that won last. In a series, circuits that are built serve again.
        let is_alone = self.sat.is_none() && assumptions.is_empty();
        let mut linear =
            (is_alone && meter.favours_linear.get()).then(|| with_arithmetic(meter, &self.facts, &[])).flatten();
        if let Some(linear) = &mut linear
            && let Some(answer) = meter.within(4 * meter.patience.get(), || linear.run(assumptions))?
        {
            return Ok(answer);
        }
        let sat = self.sat.get_or_insert_with(|| LazySat::new(meter, false));
        self.facts.drain(..).for_each(|fact| sat.assert(fact));
        let before = meter.spent();
        sat.prepare(assumptions)?;
        let mut budget = meter.patience.get() + 4 * (meter.spent() - before);
        if let Some(answer) = meter.within(budget, || sat.run(assumptions))? {
            meter.favours_linear.set(meter.favours_linear.get() && linear.is_none());
            return Ok(answer);
        }
        let mut linear = linear.or_else(|| with_arithmetic(meter, &sat.facts, assumptions));
        let mut bisection = Bisection::new(Term::all(sat.facts.iter().chain(assumptions).copied()), meter);
        let suits_integers = integers::suits(&sat.facts, assumptions);
        while suits_integers || bisection.is_some() || linear.is_some() {
            let share = if meter.favours_linear.get() { 8 * budget } else { budget };
            if let Some(linear) = &mut linear
                && let Some(answer) = meter.within(share, || linear.run(assumptions))?
            {
                meter.favours_linear.set(true);
                return Ok(answer);
            }
            if let Some(bisection) = &mut bisection
                && let Some(model) = meter.within(budget / 2, || bisection.run())?
            {
                meter.favours_linear.set(false);
                return Ok(model.map_or_else(|| Answer::Unsat(assumptions.to_vec()), Answer::Sat));
            }
            if suits_integers {
                let answer = integers::check(&sat.facts, assumptions, budget.max(40 * MILLISECOND) / 2, meter)?;
                let patience = if answer.is_some() { meter.patience.get() / 2 } else { meter.patience.get() * 3 / 2 };
                meter.patience.set(patience.clamp(2 * MILLISECOND, 500 * MILLISECOND));
                if let Some(answer) = answer {
                    return Ok(answer);
                }
            }
            budget *= 4;
            if let Some(answer) = meter.within(budget, || sat.run(assumptions))? {
                meter.favours_linear.set(false);
                return Ok(answer);
            }
        }
        sat.run(assumptions)
    }

    /// Each model must assign the circuits of all earlier queries, so the SAT solver starts afresh once those dominate.
    fn forget_old_queries(&mut self) {
        let size = self.sat.as_ref().map_or(0, LazySat::size);
        self.queries += 1;
        if self.queries <= 12 {
            self.working_size = size;
        } else if let Some(sat) = self.sat.take_if(|_| size > 3 * self.working_size + 6000) {
            self.facts.extend(sat.facts);
            self.queries = 0;
        }
    }

    pub fn refutes(&mut self, assumptions: &[Term]) -> Result<bool, Stop> {
        Ok(self.check(assumptions)?.core().is_some())
    }

    /// Few of `optional` that contradict `required`, or `None` if all of them do not. Earlier ones are preferred.
    pub fn small_core(&mut self, required: &[Term], optional: &[Term]) -> Result<Option<Vec<Term>>, Stop> {
        let before = self.meter.spent();
        let Some(core) = self.check(&[required, optional].concat())?.core() else { return Ok(None) };
        let first = self.meter.spent() - before;
        let (budget, end) = (3 * MILLISECOND + 2 * first, self.meter.spent() + 25 * MILLISECOND + first);
        let mut kept: Vec<Term> = optional.iter().copied().filter(|part| core.contains(part)).unique().collect();
        for candidate in kept.clone().into_iter().rev().take_while(|_| self.meter.spent() < end) {
            let Some(position) = kept.iter().position(|&part| part == candidate) else { continue };
            let rest = [required, &kept[..position], &kept[position + 1..]].concat();
            if let Some(Answer::Unsat(core)) = self.meter.within(budget, || self.check(&rest))? {
                kept.retain(|part| *part != candidate && core.contains(part));
            }
        }
        Ok(Some(kept))
    }
}

/// `None` if the query has nothing for linear arithmetic.
fn with_arithmetic<'m>(meter: &'m Meter<'m>, facts: &[Term], assumptions: &[Term]) -> Option<LazySat<'m>> {
    subterms(facts.iter().chain(assumptions).copied(), |_| true).into_iter().find(|&term| linear::is_wanted(term))?;
    let mut sat = LazySat::new(meter, true);
    facts.iter().for_each(|&fact| sat.assert(fact));
    Some(sat)
}
