//! What abstract interpretation knows of some unknown integers: ranges, linear inequalities, and tables.
//!
//! Variables and cells hold linear forms over the unknowns, so assignments cost nothing and equations and congruences
//! need no constraints. The inequalities are a polyhedron (Cousot and Halbwachs, 1978), which is joined along
//! templates (Sankaranarayanan, Sipma and Manna, 2005).

mod arithmetic;
mod echelon;
mod join;
mod linear;
mod ranges;
mod simplex;
mod tables;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;

pub(crate) use arithmetic::bounds_of;
pub(crate) use join::{Join, Mode, Pair};
pub(crate) use linear::{Linear, Unknown};
pub(crate) use ranges::{Interval, Ranges};
use simplex::Polyhedron;

use crate::kernel::logic::count_work;
use crate::tuning::{MOST_CONSTRAINTS, MOST_LINKS, PROPAGATION_ROUNDS};

#[derive(Clone, Default)]
pub(crate) struct Numbers {
    ranges: BTreeMap<Unknown, Ranges>,
    /// The unknowns that an equation has eliminated. Forms outside may still have them.
    solved: BTreeMap<Unknown, Linear>,
    /// Each is at most zero.
    constraints: Vec<Linear>,
    /// Made of the constraints at the first query. Copies share it until their constraints or those ranges change.
    polyhedron: Rc<OnceCell<RefCell<Polyhedron>>>,
    /// Whether the constraints have narrowed the ranges since they last changed.
    is_propagated: bool,
    tables: Vec<tables::Table>,
    exclusions: Vec<Exclusion>,
    /// The results of operations that are not linear, so that the same operation gives the same unknown.
    results: Vec<(arithmetic::Operation, Linear)>,
    next: Unknown,
}

/// If `value` is not `constant`, then `distance` is not zero. A byte that is not 0 is not a string's terminator.
#[derive(Clone, PartialEq)]
struct Exclusion {
    value: Linear,
    constant: i128,
    distance: Linear,
}

/// No values are left.
pub(crate) struct Infeasible;

impl Numbers {
    /// A new unknown with these values, or the only one of them.
    pub fn fresh(&mut self, values: impl Into<Ranges>) -> Linear {
        let values = values.into();
        if let Some(only) = values.constant() {
            return only.into();
        }
        self.next += 1;
        self.ranges.insert(self.next, values);
        Linear::of(self.next)
    }

    pub fn unknown_count(&self) -> usize {
        self.ranges.len() + self.solved.len()
    }

    /// The same value, without the unknowns that are solved or have only one value.
    pub fn resolve(&self, form: &Linear) -> Linear {
        form.substitute(|unknown| match self.solved.get(&unknown) {
            Some(solution) => Some(self.resolve(solution)),
            None => self.ranges[&unknown].constant().map(Linear::from),
        })
    }

    pub fn value(&self, form: &Linear) -> Option<i128> {
        form.value().or_else(|| self.resolve(form).value())
    }

    /// The least and the greatest value. With no values left, the first is the greater.
    pub fn bounds(&self, form: &Linear) -> Interval {
        let form = self.resolve(form);
        (-self.maximum(&-&form, i128::MIN), self.maximum(&form, i128::MIN))
    }

    pub fn values(&self, form: &Linear) -> Ranges {
        let (form, plain) = (self.resolve(form), self.plain_values(form));
        if self.is_constrained(&form) { plain.intersection(&self.bounds(&form).into()) } else { plain }
    }

    /// Whether `smaller <= larger` always holds.
    pub fn is_at_most(&self, smaller: &Linear, larger: &Linear) -> bool {
        self.maximum(&self.resolve(&(smaller - larger)), 0) <= 0
    }

    pub fn are_equal(&self, a: &Linear, b: &Linear) -> bool {
        a == b || (self.is_at_most(a, b) && self.is_at_most(b, a))
    }

    /// Keeps the values for which the form is at most zero.
    pub fn assume_at_most_zero(&mut self, form: &Linear) -> Result<(), Infeasible> {
        let form = self.resolve(form).tightened();
        match -self.maximum(&-&form, -1) {
            1.. => Err(Infeasible),
            0 => self.assume_zero(&form),
            _ => {
                self.constrain(form);
                self.propagate()
            }
        }
    }

    pub fn assume_zero(&mut self, form: &Linear) -> Result<(), Infeasible> {
        let form = self.resolve(form);
        if !self.may_be_zero(&form) {
            return Err(Infeasible);
        }
        let form = form.over(form.stride().max(1));
        match form.terms.iter().rfind(|term| term.1.abs() == 1).filter(|_| form.terms.len() > 1) {
            Some(&(unknown, _)) => self.solve(&form, unknown)?,
            None => drop(self.narrow(&form, &(0, 0).into())?),
        }
        self.propagate()
    }

    /// The same value as a multiple of one unknown, if one of its own can make way for that.
    pub fn isolate(&mut self, form: &Linear) -> Linear {
        let form = self.resolve(form);
        let direction = form.without_constant().over(form.stride().max(1));
        let Some(&(unknown, _)) =
            direction.terms.iter().rfind(|term| term.1.abs() == 1).filter(|_| form.terms.len() > 1)
        else {
            return form;
        };
        let whole =
            self.fresh(Some(self.values(&direction)).filter(|values| !values.is_empty()).unwrap_or((0, 0).into()));
        drop(self.solve(&(&direction - &whole), unknown));
        self.resolve(&form)
    }

    /// Eliminates an unknown whose coefficient is 1 or -1, by the equation that the form is zero.
    fn solve(&mut self, form: &Linear, unknown: Unknown) -> Result<(), Infeasible> {
        let solution = Linear::of(unknown).plus_times(-form.coefficient(unknown), form);
        let values = self.ranges.remove(&unknown).unwrap_or_default();
        self.solved.insert(unknown, solution.clone());
        self.constraints = self.constraints.iter().map(|form| self.resolve(form)).collect();
        self.note_change();
        self.narrow(&solution, &values).map(drop)
    }

    pub fn assume_nonzero(&mut self, form: &Linear) -> Result<(), Infeasible> {
        let form = self.resolve(form);
        match self.bounds(&form) {
            (0, 0) => Err(Infeasible),
            (0, _) => self.assume_at_most_zero(&(&-&form + 1)),
            (_, 0) => self.assume_at_most_zero(&(&form + 1)),
            (low, high) if form.single().is_some() => self.restrict(&form, &Ranges::from((low, high)).without(0)),
            _ => Ok(()),
        }
    }

    pub fn may_be_zero(&self, form: &Linear) -> bool {
        let form = self.resolve(form);
        form.constant % form.stride().max(1) == 0
            && self.plain_values(&form).contains(0)
            && self.maximum(&form, -1) >= 0
            && self.maximum(&-&form, -1) >= 0
    }

    /// Keeps the values for which the form is among these.
    pub fn restrict(&mut self, form: &Linear, values: &Ranges) -> Result<(), Infeasible> {
        if self.narrow(form, values)? { self.propagate() } else { Ok(()) }
    }

    /// Adds that `smaller <= larger`, which is known to leave some values.
    pub fn relate(&mut self, smaller: &Linear, larger: &Linear) {
        self.constrain(self.resolve(&(smaller - larger)).tightened());
    }

    /// Notes that `distance` is zero only if `value` is `constant`.
    pub fn exclude(&mut self, value: &Linear, constant: i128, distance: Linear) {
        let exclusion = Exclusion { value: value.clone(), constant, distance };
        if !self.exclusions.contains(&exclusion) {
            push_recent(&mut self.exclusions, exclusion, MOST_LINKS);
        }
    }

    /// Few of the constraints that, with the ranges, imply them all.
    pub fn needed_constraints(&self) -> Vec<Linear> {
        let mut needed = self.constraints.iter().cloned().sorted_by_key(|form| form.terms.len()).collect_vec();
        let hull = |unknown| self.ranges[&unknown].hull();
        for index in (0..needed.len()).rev() {
            let form = needed.remove(index);
            if Polyhedron::new(&needed, hull).maximum(&form, hull, 0).is_some_and(|most| most > 0) {
                needed.insert(index, form);
            }
        }
        needed
    }

    /// The values that the ranges alone allow.
    pub fn plain_values(&self, form: &Linear) -> Ranges {
        let form = self.resolve(form);
        match form.single() {
            Some((unknown, factor)) => self.ranges[&unknown].image(factor, form.constant),
            None => self.plain_bounds(&form).into(),
        }
    }

    /// The form must have no solved unknown, as for the next two.
    fn plain_bounds(&self, form: &Linear) -> Interval {
        form.terms.iter().fold((form.constant, form.constant), |(low, high), &(unknown, factor)| {
            let (a, b) = self.ranges[&unknown].hull();
            let (a, b) = (a.saturating_mul(factor.into()), b.saturating_mul(factor.into()));
            (low.saturating_add(a.min(b)), high.saturating_add(a.max(b)))
        })
    }

    fn is_constrained(&self, form: &Linear) -> bool {
        form.unknowns().any(|unknown| self.constraints.iter().any(|other| other.coefficient(unknown) != 0))
    }

    /// An upper bound, which is the least one unless it is at most `enough`.
    fn maximum(&self, form: &Linear, enough: i128) -> i128 {
        count_work(2);
        let plain = self.plain_bounds(form).1;
        if plain <= enough || !self.is_constrained(form) {
            return plain;
        }
        let hull = |unknown| self.ranges[&unknown].hull();
        let polyhedron = self.polyhedron.get_or_init(|| Polyhedron::new(&self.constraints, hull).into());
        let bound = polyhedron.borrow_mut().maximum(form, hull, enough);
        let stride = form.stride();
        bound.map_or(i128::MIN / 4, |bound| bound.min(plain) - (bound.min(plain) - form.constant).rem_euclid(stride))
    }

    fn note_change(&mut self) {
        self.is_propagated = false;
        if Rc::get_mut(&mut self.polyhedron).map(OnceCell::take).is_none() {
            self.polyhedron = Rc::default();
        }
    }

    fn constrain(&mut self, form: Linear) {
        self.note_change();
        match self.constraints.iter_mut().find(|other| other.terms == form.terms) {
            Some(other) => other.constant = other.constant.max(form.constant),
            None => push_recent(&mut self.constraints, form, 2 * MOST_CONSTRAINTS),
        }
    }

    /// Restricts without propagating, and says whether that changed anything.
    fn narrow(&mut self, form: &Linear, values: &Ranges) -> Result<bool, Infeasible> {
        let (form, (low, high)) = (self.resolve(form), values.hull());
        if let Some((unknown, factor)) = form.single() {
            let narrowed = self.ranges[&unknown].intersection(&values.preimage(factor, form.constant));
            if narrowed.is_empty() {
                return Err(Infeasible);
            } else if narrowed == self.ranges[&unknown] {
                return Ok(false);
            } else if self.is_constrained(&form) {
                self.note_change();
            }
            self.ranges.insert(unknown, narrowed);
            return Ok(true);
        } else if let Some(value) = form.value() {
            return if values.contains(value) { Ok(false) } else { Err(Infeasible) };
        }
        let bounds =
            [&form + -high, &-&form + low].into_iter().filter(|bound| self.maximum(bound, 0) > 0).collect_vec();
        bounds.iter().for_each(|bound| self.constrain(bound.clone().tightened()));
        Ok(!bounds.is_empty())
    }

    /// Lets the ranges, the constraints, the tables and the exclusions narrow one another.
    fn propagate(&mut self) -> Result<(), Infeasible> {
        for _ in 0..PROPAGATION_ROUNDS {
            if !(self.narrow_by_constraints()? | self.narrow_by_tables()?) {
                break;
            }
        }
        let is_due = |exclusion: &Exclusion| !self.plain_values(&exclusion.value).contains(exclusion.constant);
        match self.exclusions.iter().position(is_due) {
            Some(due) => {
                let distance = self.exclusions.remove(due).distance;
                self.assume_nonzero(&distance).and_then(|()| self.propagate())
            }
            None => Ok(()),
        }
    }

    /// Drops the constraints that the ranges imply.
    fn narrow_by_constraints(&mut self) -> Result<bool, Infeasible> {
        if self.is_propagated {
            return Ok(false);
        }
        let mut has_changed = false;
        self.note_change();
        count_work(4 * self.constraints.len() as u64);
        for form in std::mem::take(&mut self.constraints) {
            let form = self.resolve(&form).tightened();
            let (low, high) = self.plain_bounds(&form);
            if low > 0 {
                return Err(Infeasible);
            }
            for &(unknown, factor) in form.terms.iter().filter(|_| high > 0) {
                let ((least, greatest), room) = (self.ranges[&unknown].hull(), -low / i128::from(factor).abs());
                if room < greatest - least {
                    let kept = if factor > 0 { (least, least + room) } else { (greatest - room, greatest) };
                    self.ranges.insert(unknown, self.ranges[&unknown].intersection(&kept.into()));
                    has_changed = true;
                }
            }
            if high > 0 && form.terms.len() > 1 {
                self.constrain(form);
            }
        }
        self.is_propagated = !has_changed;
        Ok(has_changed)
    }
}

/// The oldest entry makes room.
fn push_recent<T>(list: &mut Vec<T>, entry: T, most: usize) {
    if list.len() >= most {
        list.remove(0);
    }
    list.push(entry);
}
