//! Joining and widening. Each unknown of the result has an image on each side, a form over that side's unknowns.
//!
//! A value whose two forms are a combination of earlier images gets that combination, which keeps all the equations that
//! both sides have (Karr, 1976). Any other gets a new unknown. Then each template is bounded on both sides.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use itertools::{Itertools, iproduct};
use rustc_hash::FxBuildHasher;

use super::echelon::{Echelon, Reduction};
use super::{Exclusion, Interval, Linear, Numbers, Ranges, Unknown};
use crate::kernel::program::scalar::gcd;
use crate::tuning::{FEW_VALUES, LARGEST_DIFFERENCE, LARGEST_FACTOR, MOST_CONSTRAINTS, MOST_PAIRED, MOST_TERMS};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Unknowns that both sides share may stay, although no variable has them as its value.
    Merge,
    /// Each unknown of the result is given by the value that it was made for, so a formula can name it.
    Name,
    /// As `Name`, and the bounds that the second side breaks move on to a threshold.
    Widen,
    /// Only finds out whether the first side covers the second.
    Cover,
}

/// What one variable or cell holds on each side.
pub(crate) struct Pair<'a> {
    pub forms: [Linear; 2],
    /// Those of its type, within which both forms lie.
    pub bounds: Interval,
    /// Values are related in pairs only within a pack, and one without a pack is related to nothing.
    pub pack: Option<usize>,
    pub thresholds: &'a BTreeSet<i128>,
    /// Whether it is an offset or a size. The stride of any other large value is a power of two, which is cheap to check.
    pub is_in_bytes: bool,
    /// Whether it is compared for equality with several constants.
    pub is_enumeration: bool,
}

/// What a template's bound may be.
#[derive(Clone, Copy)]
enum Template<'a> {
    /// A bound on a value of a type, given as the thresholds, the value's sign in the template, its constant and the limit.
    Value(&'a BTreeSet<i128>, i128, i128, i128),
    /// One side has it as a constraint.
    Known,
    /// A guess, which is kept only with a small bound.
    Difference,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Form,
    /// Where each side knows more of two values, a relation may hold on both that neither has as a constraint.
    Range,
    None,
}

pub(crate) struct Join<'a> {
    pub sides: [Numbers; 2],
    mode: Mode,
    /// Whether a named result may have constraints with any coefficients. Most of those are accidents, and all are slow to check.
    has_slopes: bool,
    result: Numbers,
    /// The unknowns that are their own images.
    shared: BTreeSet<Unknown>,
    images: BTreeMap<Unknown, [Linear; 2]>,
    basis: Echelon,
    /// Each value's pack, its form without its constant, and how the sides differ in it.
    members: Vec<(usize, Linear, Change)>,
    /// The forms of the members whose values differ between the sides.
    moved: Vec<Linear>,
    /// Forms that are zero on both sides, although none of their unknowns was a combination of earlier ones.
    equations: Vec<Linear>,
    templates: IndexMap<Linear, Template<'a>, FxBuildHasher>,
    /// Whether the result allows something that the first side does not.
    pub has_grown: bool,
}

impl<'a> Join<'a> {
    pub fn new(sides: [Numbers; 2], mode: Mode, has_slopes: bool) -> Self {
        let result = Numbers { next: sides[0].next.max(sides[1].next), ..Numbers::default() };
        let (shared, images, basis, members, moved, equations, templates) = Default::default();
        Self {
            sides,
            mode,
            has_slopes,
            result,
            shared,
            images,
            basis,
            members,
            moved,
            equations,
            templates,
            has_grown: false,
        }
    }

    /// Keeps a form that both sides have, if it can stay as it is. All of these must come before any other value.
    pub fn share(&mut self, form: &Linear, pack: Option<usize>) -> bool {
        let is_unsolved = |unknown| self.sides.iter().all(|side| side.ranges.contains_key(&unknown));
        if self.mode != Mode::Merge || !form.unknowns().all(is_unsolved) {
            return false;
        }
        for unknown in form.unknowns() {
            if !self.shared.insert(unknown) {
                continue;
            }
            let [a, b] = self.sides.each_ref().map(|side| &side.ranges[&unknown]);
            self.result.ranges.insert(unknown, a.union(b));
            // Where it has one value, a form does not show it.
            if let Some((_, vector)) =
                a.constant().and_then(|only| self.vector(&[only.into(), self.sides[1].resolve(&Linear::of(unknown))]))
            {
                self.basis.add(&vector, &Linear::of(unknown));
            }
        }
        let differs = form.unknowns().any(|unknown| self.sides[0].ranges[&unknown] != self.sides[1].ranges[&unknown]);
        self.members.extend(
            pack.filter(|_| !form.terms.is_empty())
                .map(|pack| (pack, form.without_constant(), if differs { Change::Range } else { Change::None })),
        );
        true
    }

    /// A value of which only the set matters, such as a pointer's object.
    pub fn add_set(&mut self, sets: [Ranges; 2]) -> Linear {
        self.has_grown |= !sets[1].is_subset(&sets[0]);
        self.result.fresh(sets[0].union(&sets[1]))
    }

    /// The form whose images these are, if there is one.
    pub fn express(&self, forms: &[Linear; 2]) -> Option<Linear> {
        let forms = [0, 1].map(|side| self.sides[side].resolve(&forms[side]));
        let (own, vector) = self.vector(&forms)?;
        let Reduction { scale, name, rest } = self.basis.reduce(&vector)?;
        let form = (rest.terms.is_empty() && name.stride() % scale == 0).then(|| &own + &name.over(scale))?;
        Some(&form + (forms[0].constant - self.image(&form, 0).constant))
    }

    pub fn add(&mut self, pair: Pair<'a>) -> Linear {
        let forms = [0, 1].map(|side| self.sides[side].resolve(&pair.forms[side]));
        if forms[0] == forms[1] && forms[0].terms.is_empty() {
            return forms[0].clone();
        }
        let sets = [0, 1].map(|side| self.sides[side].values(&forms[side]));
        let values = self.unite(&sets, pair.thresholds, pair.bounds);
        let Some(pack) = pair.pack else { return self.result.fresh(values) };
        // An enumeration that is a sum of unrelated unknowns is so by chance, and would lose its gaps.
        let is_in_pack =
            |unknown| self.members.iter().any(|member| member.0 == pack && member.1.coefficient(unknown) != 0);
        let is_plausible = |form: &Linear| match form.terms.len() {
            0 | 1 => form.largest_coefficient() <= 1 << 16,
            count => {
                count <= MOST_TERMS
                    && (!pair.is_enumeration || values.count() > FEW_VALUES || form.unknowns().all(is_in_pack))
            }
        };
        let expressed = self.express(&forms);
        let form = match expressed.clone().filter(is_plausible) {
            Some(form) => {
                self.bound(&form, &values, &pair);
                form
            }
            None => self.add_unknown(&forms, &values, &pair, expressed.is_none()),
        };
        if !form.terms.is_empty() {
            self.members.push((pack, form.without_constant(), Change::Form));
            self.moved.extend((sets[0] != sets[1]).then(|| form.without_constant()));
        }
        form
    }

    /// The union, which when widening goes on to the next threshold wherever it passes the first set.
    pub fn unite(
        &mut self,
        [old, new]: &[Ranges; 2],
        thresholds: &BTreeSet<i128>,
        (least, greatest): Interval,
    ) -> Ranges {
        let (all, (low, high)) = (old.union(new), new.hull());
        if new.is_subset(old) || old.is_empty() {
            return if all.is_empty() { (least, greatest).into() } else { all };
        }
        self.has_grown = true;
        let mut more = all.intervals().to_vec();
        if self.mode == Mode::Widen && high > old.hull().1 {
            more.push((high, thresholds.range(high..).next().map_or(greatest, |&next| next.min(greatest))));
        }
        if self.mode == Mode::Widen && low < old.hull().0 {
            more.push((thresholds.range(..=low).next_back().map_or(least, |&next| next.max(least)), low));
        }
        // A gap that a counter fills one by one must close at once.
        let fills_gap = !new.intersection(&old.hull().into()).is_subset(old);
        more.extend(
            (self.mode == Mode::Widen && fills_gap && all.count() > FEW_VALUES && all.hull().1 - all.hull().0 > 256)
                .then(|| all.hull()),
        );
        more.into_iter().collect()
    }

    pub fn finish(mut self) -> (Numbers, bool) {
        if self.mode == Mode::Cover && self.has_grown {
            return (self.result, true);
        }
        self.keep_links();
        let equations = self.equations.iter().map(|form| form + -self.image(form, 0).constant).collect_vec();
        let is_shared = |form: &&Linear| form.unknowns().all(|unknown| self.shared.contains(&unknown));
        // The commonest join is of sides that differ only in the ranges of unknowns that no constraint has.
        if self.images.is_empty()
            && self.sides[0].constraints == self.sides[1].constraints
            && self.sides[0].constraints.iter().all(|form| is_shared(&form))
        {
            self.result.constraints.clone_from(&self.sides[0].constraints);
        } else {
            self.take_constraints_of(0);
            if self.mode != Mode::Cover {
                self.take_constraints_of(1);
            }
        }
        if self.mode != Mode::Cover {
            self.guess_templates();
        }
        for (form, template) in std::mem::take(&mut self.templates) {
            self.keep(form, template);
        }
        self.result.constraints.sort_by_key(|form| (form.terms.len(), form.constant.abs()));
        self.result.constraints.truncate(MOST_CONSTRAINTS);
        equations.iter().for_each(|equation| drop(self.result.assume_zero(equation)));
        (self.result, self.has_grown)
    }

    /// What is known of the result so far.
    pub fn result(&self) -> &Numbers {
        &self.result
    }

    /// A form whose image on one side is this one, if there is such a form.
    pub fn name(&self, side: usize, form: &Linear) -> Option<Linear> {
        let form = self.sides[side].resolve(form);
        let name = match self.apart_from_shared(&form) {
            [own, rest] if rest.terms.is_empty() => own,
            [own, rest] => {
                let Reduction { scale, name, rest } = self.names(side).0.reduce(&rest)?;
                (rest.terms.is_empty() && name.stride() % scale == 0).then(|| &own + &name.over(scale))?
            }
        };
        Some(&name + (form.constant - self.image(&name, side).constant))
    }

    pub fn image(&self, form: &Linear, side: usize) -> Linear {
        let each = form.terms.iter().map(|&(unknown, factor)| {
            (
                factor.into(),
                self.images.get(&unknown).map_or_else(|| Linear::of(unknown), |images| images[side].clone()),
            )
        });
        self.sides[side]
            .resolve(&each.fold(form.constant.into(), |sum: Linear, (factor, image)| sum.plus_times(factor, &image)))
    }

    /// The part of a pair that the shared unknowns give, and the rest as one vector. Its first coordinate is the
    /// difference of the constants, and those of the two sides' unknowns alternate.
    fn vector(&self, [a, b]: &[Linear; 2]) -> Option<(Linear, Linear)> {
        let [own, _] = self.apart_from_shared(a);
        let (a, b) = (a - &own, b - &self.sides[1].resolve(&own));
        let step = Some(b.constant - a.constant).filter(|step| step.abs() <= LARGEST_FACTOR)?;
        let moved = |form: &Linear, side| form.terms.iter().map(move |term| (2 * term.0 + side, term.1)).collect_vec();
        let terms =
            (step != 0).then_some((0, step as i64)).into_iter().chain(moved(&a, 1).into_iter().merge(moved(&b, 2)));
        Some((own, Linear { terms: terms.collect(), constant: 0 }))
    }

    fn add_unknown(&mut self, [a, b]: &[Linear; 2], values: &Ranges, pair: &Pair, is_related: bool) -> Linear {
        let common = gcd(gcd(a.stride(), b.stride()), b.constant - a.constant).max(1);
        let is_cheap = pair.is_in_bytes || values.hull().0.abs().max(values.hull().1) < 1 << 16;
        let stride = if is_cheap && common <= 1 << 12 { common } else { 1 << common.trailing_zeros().min(12) };
        let residue = a.constant.rem_euclid(stride);
        let images = [a, b].map(|form| form.over(stride));
        // The first side knows more than the result if its value has a coarser stride.
        self.has_grown |= stride < a.single().map_or(0, |(_, own)| own.min(1 << 12));
        let unknown = self.result.fresh(
            Some(values.preimage(stride, residue)).filter(|left| !left.is_empty()).unwrap_or(pair.bounds.into()),
        );
        if let Some((name, _)) = unknown.single() {
            if let Some((own, vector)) = self.vector(&images) {
                let equation = self.basis.add(&vector, &(&unknown - &own));
                self.equations.extend(
                    equation.filter(|form| is_related && !pair.is_enumeration && form.terms.len() <= MOST_TERMS),
                );
            }
            self.images.insert(name, images);
        }
        Linear::from(residue).plus_times(stride, &unknown)
    }

    /// Keeps the bounds of a value that has no unknown of its own.
    fn bound(&mut self, form: &Linear, values: &Ranges, pair: &Pair<'a>) {
        if form.terms.len() > 1 {
            for (sign, limit) in [(1, pair.bounds.1), (-1, -pair.bounds.0)] {
                let template = Template::Value(pair.thresholds, sign, sign * form.constant, limit);
                self.templates.insert(&form.without_constant() * sign, template);
            }
        } else if let Some((unknown, factor)) = form.single() {
            let left = self.result.ranges[&unknown].intersection(&values.preimage(factor, form.constant));
            self.result.ranges.extend((!left.is_empty()).then_some((unknown, left)));
        }
    }

    /// Keeps the tables and exclusions that both sides have about shared unknowns.
    fn keep_links(&mut self) {
        let is_shared = |forms: [&Linear; 2]| {
            forms.iter().flat_map(|form| form.unknowns()).all(|unknown| self.shared.contains(&unknown))
        };
        let [a, b] = &self.sides;
        let tables = a.tables.iter().filter(|table| b.tables.iter().any(|other| other.is_same(table)));
        self.result.tables.extend(tables.filter(|table| is_shared([&table.source, &table.result])).cloned());
        let holds_in =
            |side: &Numbers, own: &Exclusion| side.exclusions.contains(own) || !side.may_be_zero(&own.distance);
        let exclusions = a.exclusions.iter().chain(b.exclusions.iter().filter(|own| !a.exclusions.contains(own)));
        let kept =
            exclusions.filter(|own| is_shared([&own.value, &own.distance]) && holds_in(a, own) && holds_in(b, own));
        self.result.exclusions.extend(kept.cloned());
    }

    /// The terms of the shared unknowns, and the others.
    fn apart_from_shared(&self, form: &Linear) -> [Linear; 2] {
        let (own, rest) = form.terms.iter().copied().partition(|term| self.shared.contains(&term.0));
        [own, rest].map(|terms| Linear { terms, constant: 0 })
    }

    /// The images on one side, named by their unknowns, and the forms that are constant on that side.
    fn names(&self, side: usize) -> (Echelon, Vec<Linear>) {
        let (mut names, mut equations) = (Echelon::default(), Vec::new());
        for (&unknown, images) in &self.images {
            let [own, rest] = self.apart_from_shared(&images[side]);
            equations.extend(names.add(&rest, &(&Linear::of(unknown) - &own)));
        }
        (names, equations)
    }

    /// Makes templates of the equations, constraints and bounds of one side, as far as the result's unknowns can say them.
    fn take_constraints_of(&mut self, side: usize) {
        let (names, equations) = self.names(side);
        let mut found = equations.into_iter().flat_map(|equation| [-&equation, equation]).collect_vec();
        let used: BTreeSet<Unknown> = self.images.values().flat_map(|images| images[side].unknowns()).collect();
        let constraints =
            self.sides[side].projected(|unknown| self.shared.contains(&unknown) || used.contains(&unknown));
        let hidden = used.iter().filter(|unknown| !self.shared.contains(unknown));
        for form in
            constraints.into_iter().chain(hidden.flat_map(|&unknown| [Linear::of(unknown), -&Linear::of(unknown)]))
        {
            let [own, rest] = self.apart_from_shared(&form);
            let reduced = names.reduce(&rest).filter(|reduced| reduced.rest.terms.is_empty());
            found.extend(reduced.map(|Reduction { scale, name, .. }| name.plus_times(scale, &own)));
        }
        let takes_all = self.has_slopes || matches!(self.mode, Mode::Merge | Mode::Cover);
        found.retain(|form| takes_all || form.largest_coefficient() == form.stride());
        for form in found.iter().filter(|form| (2..=MOST_TERMS).contains(&form.terms.len())) {
            self.templates.entry(form.over(form.stride())).or_insert(Template::Known);
        }
    }

    /// Differences within a pack, and for two values that have both moved by a constant, the line that they moved along.
    fn guess_templates(&mut self) {
        let members = self.members.iter().flat_map(|(pack, form, differs)| {
            [form.clone(), form.over(form.stride())].map(|form| (*pack, (form, *differs)))
        });
        let members = members.into_group_map();
        for (_, mut pack) in members.into_iter().sorted_by_key(|(pack, _)| *pack) {
            // Each member comes twice. Where some must be left out, a loop's counter and its bound should not be.
            if pack.len() > 2 * MOST_PAIRED {
                pack.sort_by_key(|member| !self.moved.contains(&member.0));
            }
            let pack = pack
                .into_iter()
                .sorted_by_key(|member| member.1)
                .unique_by(|member| member.0.clone())
                .take(MOST_PAIRED);
            let steps = pack.map(|(form, differs)| {
                let step = (&self.image(&form, 1) - &self.image(&form, 0)).value();
                (form, differs, step)
            });
            for [a, b] in steps
                .collect_vec()
                .iter()
                .array_combinations()
                .filter(|[a, b]| a.1 == Change::Form || b.1 == Change::Range)
            {
                let line = a.2.zip(b.2).filter(|&(x, y)| {
                    self.has_slopes
                        && self.mode != Mode::Merge
                        && x * y != 0
                        && x != y
                        && x.abs().max(y.abs()) <= 1 << 12
                });
                let line = line.map(|(x, y)| ((&a.0 * y).plus_times(-x, &b.0), Template::Known));
                for (form, template) in line.into_iter().chain([(&a.0 - &b.0, Template::Difference)]) {
                    for form in [-&form, form].into_iter().filter(|form| (2..=MOST_TERMS).contains(&form.terms.len())) {
                        self.templates.entry(form.over(form.stride())).or_insert(template);
                    }
                }
            }
        }
    }

    fn keep(&mut self, form: Linear, template: Template) {
        let (plain, images) = (self.result.plain_bounds(&form).1, [0, 1].map(|side| self.image(&form, side)));
        let limit = match template {
            Template::Value(..) => plain,
            Template::Known => plain.min(LARGEST_FACTOR),
            Template::Difference => plain.min(LARGEST_DIFFERENCE + 1),
        };
        // A constraint that both sides have as it is needs no solving.
        let stated =
            [0, 1].map(|side| self.sides[side].constraints.iter().find(|other| other.terms == images[side].terms));
        let stated = [0, 1].map(|side| stated[side].map(|other| images[side].constant - other.constant));
        let old = stated[0].filter(|_| self.mode == Mode::Merge && stated[0] == stated[1]);
        let old = old.unwrap_or_else(|| self.sides[0].maximum(&images[0], i128::MIN));
        if old >= limit {
            return;
        }
        let new = stated[1].filter(|&bound| bound <= old).unwrap_or_else(|| self.sides[1].maximum(&images[1], old));
        self.has_grown |= new > old;
        let bound = match template {
            _ if new <= old || self.mode != Mode::Widen => new.max(old),
            Template::Value(thresholds, sign, constant, limit) => {
                let next =
                    thresholds.iter().map(|threshold| sign * threshold).filter(|&next| next >= new + constant).min();
                next.unwrap_or(limit).min(limit).max(new + constant) - constant
            }
            Template::Known | Template::Difference if new <= 1 => new.max(-1),
            Template::Known | Template::Difference => return,
        };
        if bound < limit && bound > -LARGEST_FACTOR {
            self.result.constrain((&form + -bound).tightened());
        }
    }
}

impl Numbers {
    /// The constraints with the other unknowns eliminated, by the method of Fourier and Motzkin.
    fn projected(&self, is_kept: impl Fn(Unknown) -> bool) -> Vec<Linear> {
        let mut forms = self.constraints.iter().map(|form| self.resolve(form).without_constant()).collect_vec();
        let hidden: BTreeSet<Unknown> =
            forms.iter().flat_map(Linear::unknowns).filter(|&unknown| !is_kept(unknown)).collect();
        for unknown in hidden {
            let with = forms.extract_if(.., |form| form.coefficient(unknown) != 0).collect_vec();
            let (upper, lower): (Vec<_>, Vec<_>) = with.iter().partition(|form| form.coefficient(unknown) > 0);
            let sums = iproduct!(upper, lower)
                .map(|(a, b)| (a * -b.coefficient(unknown)).plus_times(a.coefficient(unknown), b));
            // The unknown's own range gives the rest of each constraint a bound too.
            let rests = with.iter().map(|form| form.plus_times(-form.coefficient(unknown), &Linear::of(unknown)));
            let useful = sums
                .chain(rests)
                .filter(|form| (2..=MOST_TERMS).contains(&form.terms.len()) && form.largest_coefficient() <= 1 << 16);
            forms = forms.into_iter().chain(useful.take(MOST_CONSTRAINTS)).unique().collect();
        }
        forms
    }
}
