//! The obligations of cases: a run that comes to a point is in one of the cases there.
//!
//! The code that follows a case is encoded for that case alone, with its equations built into the state. So pointers and
//! a parser's state are constants, and what the case rules out is never encoded. Doing so changes no state of the case,
//! except between the cells of a segment. No access reads there, so the run goes on as it would have.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::obligations::{Discharge, describe, misfit};
use crate::kernel::encode::{Encoding, Point, PortablePoint, State, View};
use crate::kernel::facts::RegionId;
use crate::kernel::logic::{Contents, Kind, OBJECT_BITS, Operator, PortableTerm, Substitution, Symbol, Term, subterms};
use crate::kernel::system::instances;
use crate::task::Stop;

/// The states at a point of which all this holds.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Case<T = PortableTerm> {
    pub point: PortablePoint,
    /// A place and its value: a scalar slot, a cell of a map, or the object or the offset that a number leads to.
    pub equations: Vec<(T, T)>,
    pub segments: Vec<Segment<T>>,
    pub conditions: Vec<T>,
}

/// In one of a region's maps, each cell that begins within `size` bytes from the index `start` has the value.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Segment<T> {
    pub region: u32,
    pub map: T,
    pub start: T,
    pub size: T,
    pub value: T,
}

pub(super) fn are_closed(encoding: &Encoding, view: &View, cases: &[Case], discharge: Discharge) -> Result<(), Stop> {
    let cases = cases.iter().map(|case| case.map(PortableTerm::term)).collect_vec();
    if !cases.iter().all(|case| case.fits(encoding)) {
        return Err(misfit());
    }
    let at_point = cases.iter().enumerate().map(|(index, case)| (&case.point, index)).into_group_map();
    let (fixed, mut seen, mut steps) = (encoding.fixed_state()?, FxHashSet::default(), Vec::new());
    let mut pending = VecDeque::from([(Point::Entry(encoding.program.start), None::<&Case<Term>>)]);
    while let Some((from, case)) = pending.pop_front() {
        let known = case.map_or_else(|| encoding.initial_state(), |case| case.state(fixed.clone()));
        encoding.assume_conversions(case.map_or(&[], |case| &case.equations));
        for (to, mut breach, after, _) in encoding.exits(view, from, &known)?.blocks {
            // Nothing is assumed of a summarised call, so nothing is claimed where it returns.
            if let Point::Exit(_) = to {
                continue;
            }
            let mut backwards = Substitution::new(|_, symbol| Some(after.value_of(symbol)));
            for &index in at_point.get(&encoding.portable(to)).into_iter().flatten() {
                let claim = cases[index].claim(encoding, index, |term| backwards.apply(term));
                breach = breach & !claim;
                pending.extend((!claim.is_false() && seen.insert(index)).then_some((to, Some(&cases[index]))));
            }
            let formula = case.map_or(breach, |case| case.premise(breach) & breach);
            let (from, target) = (describe(encoding.program, from), describe(encoding.program, to));
            match to {
                Point::Error | Point::Beyond => discharge(&format!("no run goes from {from} to {target}"), formula)?,
                _ => steps.push((format!("a case at {target} holds after the block from {from}"), formula)),
            }
        }
    }
    // These come last, because cases that are too weak are rejected by the others.
    steps.into_iter().try_for_each(|(claim, formula)| discharge(&claim, formula))
}

impl<T> Case<T> {
    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> Case<U> {
        let segment = |Segment { region, map, start, size, value }: &Segment<T>| {
            let [map, start, size, value] = [map, start, size, value].map(&mut convert);
            Segment { region: *region, map, start, size, value }
        };
        Case {
            point: self.point.clone(),
            segments: self.segments.iter().map(segment).collect(),
            equations: self.equations.iter().map(|(place, value)| (convert(place), convert(value))).collect(),
            conditions: self.conditions.iter().map(convert).collect(),
        }
    }
}

impl Case<Term> {
    /// Whether it is about the program's state alone, with the right sorts.
    fn fits(&self, encoding: &Encoding) -> bool {
        let mut terms = Vec::new();
        self.map(|&term| terms.push(term));
        let is_about_state = |term: Term| match term.as_symbol() {
            // The address of a pointer would bring an axiom with it, which holds only if a run makes that conversion.
            _ if matches!(term.kind(), Kind::Address(..)) => false,
            Some(Symbol::State(_)) => encoding.is_slot(term),
            symbol => !matches!(symbol, Some(Symbol::Input { .. })),
        };
        let is_scalar = |term: Term, width| !term.is_map() && term.width() == width && !term.contains(Contents::BOUND);
        let is_equation = |&(place, value): &(Term, Term)| {
            let is_place = match place.kind() {
                Kind::Select(map, _) => encoding.is_slot(map),
                Kind::ObjectAt(_) | Kind::OffsetAt(_) => true,
                _ => encoding.is_slot(place),
            };
            is_place && is_scalar(place, value.width()) && is_scalar(value, place.width())
        };
        let is_segment = |&Segment { region, map, start, size, value }: &Segment<Term>| {
            let width = encoding.program.machine.pointer_bits();
            let maps =
                encoding.facts.regions.all.get(region as usize).map(|_| encoding.maps(RegionId::from_raw(region)));
            maps.is_some_and(|maps| [Some(maps.cells), maps.objects, maps.shadow].contains(&Some(map)))
                && is_scalar(start, OBJECT_BITS + width)
                && is_scalar(size, width)
                && is_scalar(value, map.width())
        };
        self.point != PortablePoint::Sink
            && subterms(terms, |_| true).into_iter().all(is_about_state)
            && self.equations.iter().all(is_equation)
            && self.segments.iter().all(is_segment)
            && self.conditions.iter().all(|condition| condition.width() == 1 && !condition.is_map())
    }

    /// Builds the equations and the segments into a state.
    fn state(&self, mut state: State) -> State {
        for &Segment { map, start, size, value, .. } in &self.segments {
            state.assign(map, state.value_of(map).overlay(Term::uniform(value), start, size));
        }
        for &(place, value) in &self.equations {
            match place.kind() {
                Kind::Select(map, index) => state.assign(map, state.value_of(map).store(index, value)),
                Kind::Symbol(_) => state.assign(place, value),
                _ => {}
            }
        }
        state
    }

    /// What the state does not say already. `goal` guides the choice of instances.
    fn premise(&self, goal: Term) -> Term {
        // An equation still matters if a condition is about the cell that it has replaced, perhaps under another name.
        let named = |terms: Vec<Term>| subterms(terms, |term| term.contains(Contents::MEMORY));
        let (tested, set) =
            (named(self.conditions.clone()), named(self.equations.iter().map(|equation| equation.0).collect()));
        let moving: FxHashSet<Term> = tested.iter().chain(&set).copied().filter_map(moving_map).collect();
        let is_needed = |place: Term| match place.kind() {
            Kind::Select(map, _) => moving.contains(&map) || tested.binary_search(&place).is_ok(),
            kind => !matches!(kind, Kind::Symbol(_)),
        };
        let equations =
            self.equations.iter().filter(|equation| is_needed(equation.0)).map(|&(place, value)| place.equals(value));
        let plain = Term::all(equations.chain(self.conditions.iter().copied()));
        if plain.contains(Contents::BOUND) { instances(plain, goal) } else { plain }
    }

    /// That the case holds at a block's end. Each case has its own arbitrary offset for what it says of all cells.
    fn claim(&self, encoding: &Encoding, number: usize, mut backwards: impl FnMut(Term) -> Term) -> Term {
        let mut instance = Substitution::new(|symbol, term: Term| match symbol {
            Symbol::Bound(own) => {
                Some(term.symbol_like(Symbol::Input { index: number as u32, step: 1 + u32::from(own) }))
            }
            _ => None,
        });
        let equations = self.equations.iter().map(|&(place, value)| place.equals(value));
        let segments = self.segments.iter().map(|segment| {
            let (is_inside, cell) = segment.any_cell(encoding);
            is_inside.implies(cell.equals(segment.value))
        });
        let mut claim = Term::boolean(true);
        for part in equations.chain(self.conditions.iter().copied()).chain(segments) {
            claim = claim & backwards(instance.apply(part));
            if claim.is_false() {
                break;
            }
        }
        claim
    }
}

/// The map, if the term reads it at an offset that is no constant.
fn moving_map(term: Term) -> Option<Term> {
    let Kind::Select(map, index) = term.kind() else { return None };
    (index.width() > OBJECT_BITS && index.offset_part().value().is_none()).then_some(map)
}

impl Segment<Term> {
    /// That the bound variable is the offset of one of its cells, and that cell.
    pub fn any_cell(&self, encoding: &Encoding) -> (Term, Term) {
        let region = &encoding.facts.regions.all[RegionId::from_raw(self.region)];
        let offset = Term::symbol(Symbol::Bound(0), self.size.width());
        let number = |value: i128| offset.with_value(value as u128);
        let remainder = |term: Term, divisor| term.binary(Operator::Remainder { signed: false }, number(divisor));
        let (first, length) = (region.first_bytes().start, region.first_bytes().end - region.first_bytes().start);
        let (distance, is_in_region) = match region.period() {
            0 => (offset - number(first), (offset - number(first)).less(number(length), false)),
            period => {
                let distance = remainder(remainder(offset, period) + number((-first).rem_euclid(period)), period);
                (distance, Term::boolean(length == period) | distance.less(number(length), false))
            }
        };
        let begins_cell = is_in_region & remainder(distance, region.cell_size().into()).is_zero();
        let is_inside = (offset - self.start.offset_part()).less(self.size, false);
        (is_inside & begins_cell, self.map.select(self.start.object_part().concat(offset)))
    }
}
