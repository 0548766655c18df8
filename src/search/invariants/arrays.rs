//! Guesses at invariants about every cell of an array (Flanagan and Qadeer, 2002), for one loop nest after another.
//!
//! A nest may give a property to the cells that it has passed, and leaves those ahead as it found them. What is proved of
//! it is offered to the next one, with each counter at its end.

use itertools::{Itertools, iproduct};

use super::cells::{Accesses, Write};
use super::nests::{Counter, Nest, mentions};
use super::samples::Samples;
use crate::kernel::logic::{Contents, Kind, Operator, Polynomial, Term};
use crate::kernel::program::scalar::sign_extend;
use crate::kernel::system::quantifiers::{instance, match_reads, reads_in};
use crate::kernel::system::{Block, Conjuncts, NodeId};
use crate::search::path::projection::solved;
use crate::search::path::{PathProgram, places_in};
use crate::tuning::{LARGEST_CELL_PROPERTY, MOST_CELL_CANDIDATES, MOST_CELL_PROPERTIES, MOST_RANGES_OF_A_PROPERTY};

pub(super) struct Arrays<'p> {
    program: &'p PathProgram<'p>,
    pub nests: Vec<Nest<'p>>,
    accesses: Vec<Accesses>,
    /// The properties that would rule out the sinks.
    goals: Vec<Term>,
    /// Each of those on all the cells that its loop visits.
    wholes: Vec<Term>,
}

/// How a nest moves through the values of a binder.
#[derive(Clone, Copy)]
struct Sweep<'n> {
    binder: Term,
    /// The binder's value at the cell that an iteration touches.
    index: Term,
    counter: &'n Counter,
    stride: i128,
    /// From one index that is touched to the next. It is 1 if several accesses of an iteration fill a stride.
    gap: u128,
}

/// Some values of a binder.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Extent {
    Where(Term),
    Only(Term, Term),
}

impl<'p> Arrays<'p> {
    /// `None` if no counter moves an access.
    pub fn of(program: &'p PathProgram<'p>) -> Option<Self> {
        let nests = Nest::all(program);
        let accesses = nests.iter().map(|nest| Accesses::of(program, nest)).collect_vec();
        nests.iter().zip(&accesses).find(|(nest, own)| own.cells.iter().any(|&cell| nest.property(cell).is_some()))?;
        let (mut goals, mut wholes, mut latest) = (Vec::new(), Vec::new(), Vec::<Term>::new());
        for (nest, own) in nests.iter().zip(&accesses).rev() {
            // If `a[i] = b[i]` must give `a` a property, `b` must have it too.
            for write in own.writes.iter().filter_map(|&write| nest.any_write(write)).unique_by(|write| write.cell) {
                for goal in &mut latest {
                    let before = write.apply(*goal);
                    if write.value.contains(Contents::MEMORY) && before.size() < LARGEST_CELL_PROPERTY {
                        goals.push(std::mem::replace(goal, before));
                    }
                }
            }
            for goal in own.goals.iter().filter_map(|&goal| nest.property(goal)).flat_map(in_either_order) {
                wholes.extend(on_extents(goal, &sweeps(nest, &own.cells, goal), |sweep, _| sweep.wholes()));
                wholes.push(goal);
                latest.push(goal);
            }
        }
        let goals =
            goals.into_iter().chain(latest).filter(|goal| goal.contains(Contents::BOUND)).unique().collect_vec();
        Some(Self { program, nests, accesses, goals, wholes })
    }

    /// For the nest at this position, once the earlier ones have their invariants.
    pub fn candidates(&self, position: usize, proved: &Conjuncts) -> Vec<Term> {
        let (nest, own) = (&self.nests[position], &self.accesses[position]);
        let entries = nest.entries(self.program).into_iter();
        let carried =
            strongest(entries.flat_map(|block| self.carried(nest, block, &proved[block.from])).unique().collect());
        let written = own.writes.iter().map(|write| write.cell).unique().collect_vec();
        let mut found = carried.clone();
        for &claim in carried.iter().chain(&self.wholes) {
            found.extend(sweeps(nest, &written, claim).into_iter().map(|sweep| sweep.is_ahead().implies(claim)));
        }
        let known = carried.iter().copied().filter_map(Write::claimed_by).unique().collect_vec();
        let mut properties = Vec::new();
        for &Write { cell, value } in &own.writes {
            let alone = known.iter().map(|equation| equation.apply(value));
            let together = known.iter().fold(value, |value, equation| equation.apply(value));
            let values = [together, value].into_iter().chain(alone).unique();
            properties.extend(values.filter_map(|value| nest.property(cell.equals(value))));
        }
        // A loop that only checks a goal need not say that the cells behind it have passed.
        let is_changed = |goal: &&Term| goal.symbols(Contents::STATE).iter().any(|&symbol| nest.changes(symbol));
        properties.extend(self.goals.iter().filter(|goal| own.goals.is_empty() || is_changed(goal)));
        let differences =
            own.writes.iter().filter(|write| write.value.value().is_some()).map(|own| own.cell.equals(own.value));
        let tests = own.tests.iter().flat_map(|&test| [test, !test]).chain(differences.map(|equation| !equation));
        properties.extend(tests.filter_map(|test| nest.property(test)));
        for property in properties.into_iter().unique().take(MOST_CELL_PROPERTIES) {
            let is_nested = nest.nodes.len() > 1 || property.symbols(Contents::BOUND).len() > 1;
            let sweeps = sweeps(nest, &own.cells, property);
            found.extend(on_extents(property, &sweeps, |sweep, others| sweep.extents(others, is_nested)));
        }
        found.extend(&self.wholes);
        found.into_iter().filter(|claim| claim.contains(Contents::BOUND)).unique().collect()
    }

    /// Those of the candidates that can be said at the node, and that its samples do not refute.
    pub fn likely_at(&self, node: NodeId, candidates: &[Term], samples: &Samples) -> Vec<Term> {
        let mut kept = candidates.iter().copied().filter(|&claim| self.program.speaks_of(node, claim)).collect_vec();
        let binders = Term::all(kept.iter().copied()).symbols(Contents::BOUND);
        for sample in samples.some(node, Term::boolean(true), 6) {
            for numbers in [[0, 0], [1, 0], [0, 1], [2, 4], [4, 1]] {
                let values =
                    binders.iter().zip(numbers.iter().cycle()).map(|(&own, &number)| (own, own.with_value(number)));
                let values = values.collect_vec();
                let instances = kept.iter().map(|&claim| instance(claim, &values)).collect_vec();
                let mut outcomes = samples.values(node, sample, &instances).into_iter();
                kept.retain(|_| outcomes.next() == Some(1));
            }
        }
        kept.truncate(MOST_CELL_CANDIDATES);
        kept
    }

    /// What the quantified invariants before a block may say within the nest that it enters.
    fn carried(&self, nest: &Nest, block: &Block, invariants: &[Term]) -> Vec<Term> {
        let (after, mut found) = (&self.program.symbols[block.to], Vec::new());
        let is_kept = |symbol: &Term| after.contains(symbol) && (symbol.is_map() || block.update(*symbol) == *symbol);
        let earlier =
            self.nests.iter().filter(|other| other.nodes.contains(&block.from)).flat_map(|other| &other.counters);
        for &invariant in invariants.iter().filter(|invariant| invariant.contains(Contents::BOUND)) {
            let mut forms = vec![invariant];
            for counter in earlier.clone() {
                let ended = iproduct!(&forms, &counter.ends).map(|(form, &end)| form.replace(counter.symbol, end));
                forms = forms.iter().copied().chain(ended).unique().collect();
            }
            // A place that is about to change is named by a copy of it, or by what it equals.
            let places = places_in(forms.clone()).into_iter().filter(|place| !place.contains(Contents::BOUND));
            for place in places {
                if place.symbols(Contents::STATE).iter().any(|symbol| !is_kept(symbol) || nest.changes(*symbol)) {
                    let copy = after.iter().copied().find(|&other| other != place && block.update(other) == place);
                    let equals = invariants.iter().filter_map(|&own| Some(solved(own, |unknown| unknown == place)?.1));
                    let names =
                        equals.filter(|name| name.symbols(Contents::STATE).iter().all(is_kept)).take(1).chain(copy);
                    let renamed = iproduct!(&forms, names.collect_vec()).map(|(form, name)| form.replace(place, name));
                    forms = forms.iter().copied().chain(renamed).unique().take(MOST_RANGES_OF_A_PROPERTY).collect();
                }
            }
            let is_copy = |symbol: &Term| after.contains(symbol) && !mentions(invariant, *symbol);
            forms.retain(|form| form.symbols(Contents::STATE).iter().all(|symbol| is_kept(symbol) || is_copy(symbol)));
            found.extend(forms);
        }
        found
    }
}

/// The claims that say something, and that no other implies by its form.
fn strongest(claims: Vec<Term>) -> Vec<Term> {
    let is_implied = |part: Term, by: Term| match ((!part).kind(), (!by).kind()) {
        (Kind::Less { left, right, .. }, Kind::Less { left: same, right: higher, .. }) if left == same => {
            right.at_most(higher, true).is_true() || right == higher
        }
        _ => part == by,
    };
    let breaches = claims.iter().map(|&claim| (!claim).conjuncts()).collect_vec();
    let covers =
        |wide: &[Term], narrow: &[Term]| wide.iter().all(|&part| narrow.iter().any(|&by| is_implied(part, by)));
    let is_kept = |own: &[Term]| {
        own.iter().all(|&part| !own.contains(&!part))
            && breaches.iter().all(|other| !covers(other, own) || covers(own, other))
    };
    claims.iter().zip(&breaches).filter(|(_, own)| is_kept(own)).map(|(&claim, _)| claim).collect()
}

/// A property of two cells may need to know which comes first.
fn in_either_order(property: Term) -> Vec<Term> {
    match property.symbols(Contents::BOUND)[..] {
        [a, b]
            if a.width() == b.width()
                && reads_in(property).iter().all(|read| !mentions(*read, a) || !mentions(*read, b)) =>
        {
            vec![a.less(b, true).implies(property), b.less(a, true).implies(property), property]
        }
        _ => vec![property],
    }
}

/// The ways in which accesses to these cells move through the property's binders.
fn sweeps<'n>(nest: &'n Nest, cells: &[Term], property: Term) -> Vec<Sweep<'n>> {
    let matches = iproduct!(reads_in(property), cells).flat_map(|(pattern, &cell)| match_reads(pattern, cell));
    let matches = matches.unique().collect_vec();
    let sweep = |((binder, index), counter): ((Term, Term), &'n Counter)| {
        let stepped = counter.symbol + counter.symbol.with_value(counter.step as u128);
        let stride = Polynomial::linear(index.replace(counter.symbol, stepped) - index).and_then(|change| {
            change.terms().exactly_one().ok().filter(|own| own.0.factors().is_empty()).map(|own| own.1)
        });
        let stride = stride.map_or(counter.step.signum(), |stride| sign_extend(stride, index.width()));
        let alike = matches.iter().filter(|other| (other.0, other.1.shifted().0) == (binder, index.shifted().0));
        let gap = Some(stride.unsigned_abs()).filter(|&gap| gap > alike.count() as u128).unwrap_or(1);
        (mentions(index, counter.symbol) && !index.contains(Contents::MEMORY)).then_some(Sweep {
            binder,
            index,
            counter,
            stride,
            gap,
        })
    };
    iproduct!(matches.iter().copied(), &nest.counters).filter_map(sweep).collect()
}

/// The property on each combination of one extent for each binder. `extents` gets a sweep and all those of its binder.
fn on_extents(property: Term, sweeps: &[Sweep], extents: impl Fn(&Sweep, &[Sweep]) -> Vec<Extent>) -> Vec<Term> {
    let choices = property.symbols(Contents::BOUND).into_iter().map(|binder| {
        let own = sweeps.iter().copied().filter(|sweep| sweep.binder == binder).collect_vec();
        own.iter().flat_map(|sweep| extents(sweep, &own)).unique().collect_vec()
    });
    let restricted = |claim: Term, extent| match extent {
        Extent::Where(is_within) => is_within.implies(claim),
        Extent::Only(binder, value) => claim.replace(binder, value),
    };
    let combinations = choices.multi_cartesian_product().take(MOST_RANGES_OF_A_PROPERTY);
    combinations.map(|chosen| chosen.into_iter().fold(property, restricted)).collect()
}

impl Sweep<'_> {
    /// The border between the indices that are passed and those ahead, when the counter has this value.
    fn edge(&self, value: Term) -> Term {
        self.index.replace(self.counter.symbol, value) + self.binder.with_value((self.stride < 0).into())
    }

    fn between(&self, from: Term, to: Term) -> Term {
        let (low, high) = if self.stride > 0 { (from, to) } else { (to, from) };
        low.at_most(self.binder, self.counter.is_signed) & self.binder.less(high, self.counter.is_signed)
    }

    fn is_ahead(&self) -> Term {
        self.binder.less(self.edge(self.counter.symbol), self.counter.is_signed).negated_unless(self.stride < 0)
    }

    /// From each place where it may have begun to each of these edges: all the indices, and those that a stride meets.
    fn up_to(&self, edges: &[Term]) -> Vec<Extent> {
        let starts = self.counter.starts.iter().map(|&start| self.edge(start));
        let (zero, stride) = (self.binder.with_value(0), self.binder.with_value(self.gap));
        let extents = |(from, &to): (Term, &Term)| {
            let distance = if self.stride > 0 { self.binder - from } else { from - self.binder - zero.with_value(1) };
            let is_met = distance.binary(Operator::Remainder { signed: false }, stride).is_zero();
            [self.between(from, to), self.between(from, to) & is_met].map(Extent::Where)
        };
        iproduct!((self.stride > 0).then_some(zero).into_iter().chain(starts), edges).flat_map(extents).collect()
    }

    fn wholes(&self) -> Vec<Extent> {
        self.up_to(&self.counter.ends.iter().map(|&end| self.edge(end)).collect_vec())
    }

    /// What it has passed. With several loops or binders also all of it, its present index, and what it has passed since
    /// another counter's.
    fn extents(&self, others: &[Self], is_nested: bool) -> Vec<Extent> {
        let here = self.edge(self.counter.symbol);
        let since = others.iter().filter(|other| other.counter.symbol != self.counter.symbol);
        let mut found = self.up_to(&[here]);
        if is_nested {
            found.extend(self.wholes());
            found.push(Extent::Only(self.binder, self.index));
            found.extend(since.map(|other| Extent::Where(self.between(other.edge(other.counter.symbol), here))));
        }
        found
    }
}
