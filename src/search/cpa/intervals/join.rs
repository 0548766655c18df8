//! Joining states: what both know of the same variables, objects and cells goes to the join of the numbers.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use itertools::{Itertools, iproduct};

use super::Analysis;
use super::object::{Cell, Object, Segment};
use super::packs::{Member, Packs};
use super::state::{ANYWHERE, Code, State, Value, codes, site_of};
use crate::kernel::logic::count_work;
use crate::kernel::program::{Ty, VarId};
use crate::search::numbers::{Interval, Join, Linear, Mode, Pair};
use crate::tuning::MOST_MOVING_CELLS;

#[derive(Clone, Copy)]
enum Place {
    Size(Code),
    Variable(VarId),
    Cell(Code, i128),
}

/// What both sides hold in one place.
struct Entry {
    values: [Value; 2],
    bounds: Interval,
    member: Member,
    is_in_bytes: bool,
}

/// What the two sides know of one object at offsets that may differ.
struct Loose {
    code: Code,
    cells: [Vec<(Linear, Cell)>; 2],
    segments: [Vec<Segment>; 2],
}

struct Joiner<'j> {
    join: Join<'j>,
    mode: Mode,
    packs: &'j Packs<'j>,
    thresholds: &'j BTreeMap<Member, BTreeSet<i128>>,
    /// The result for each pair of objects, so that pointers which had one object still have.
    objects: Vec<([Linear; 2], Linear)>,
}

static NO_THRESHOLDS: BTreeSet<i128> = BTreeSet::new();

impl Analysis<'_> {
    pub(super) fn join_all(&self, states: Vec<State>) -> Option<State> {
        states.into_iter().reduce(|a, b| self.join([a, b], Mode::Merge, false).0)
    }

    /// The same state, or a little less, with each unknown given by a place.
    pub(super) fn named(&self, state: &State) -> State {
        self.join([state.clone(), state.clone()], Mode::Name, false).0
    }

    /// `wider` must be named.
    pub(super) fn covers(&self, wider: &State, state: &State) -> bool {
        !self.join([wider.clone(), state.clone()], Mode::Cover, false).1
    }

    /// Also says whether the result allows something that the first state does not.
    pub(super) fn join(&self, mut sides: [State; 2], mode: Mode, has_thresholds: bool) -> (State, bool) {
        let mut has_grown = self.match_objects(&mut sides);
        let (mut result, mut entries, mut loose) = (sides[0].clone(), Vec::new(), Vec::new());
        for &code in sides[0].objects.keys() {
            let pair = sides.each_ref().map(|side| &side.objects[&code]);
            let values = pair.map(|object| object.size.clone().into());
            entries.push((
                Place::Size(code),
                Entry { values, bounds: self.size_bounds(), member: self.packs.size(site_of(code)), is_in_bytes: true },
            ));
            if !(pair[0].is_plain && Rc::ptr_eq(pair[0], pair[1])) {
                let (object, rest) = self.match_cells(&sides, code, &mut entries);
                Rc::make_mut(&mut result.objects).insert(code, Rc::new(object));
                loose.push(rest);
            }
        }
        for (&variable, own) in sides[0].variables.iter() {
            let (ty, member) = (self.program.variables[variable].ty, variable.index());
            match sides[1].variables.get(&variable).zip(self.bounds(ty)) {
                Some((other, _)) if own == other && own.is_constant() && mode != Mode::Widen => {}
                Some((other, bounds)) => {
                    let entry =
                        Entry { values: [own.clone(), other.clone()], bounds, member, is_in_bytes: ty == Ty::Pointer };
                    entries.push((Place::Variable(variable), entry));
                }
                None => {
                    result.set(variable, None);
                    has_grown = true;
                }
            }
        }
        count_work(100 + 8 * (sides[0].variables.len() + entries.len()) as u64);
        if mode == Mode::Cover && has_grown {
            return (result, true);
        }
        let thresholds = if mode == Mode::Widen { self.thresholds(&entries, has_thresholds) } else { BTreeMap::new() };
        let join = Join::new(sides.map(|side| side.numbers), mode, self.precision.is_fine());
        let mut joiner = Joiner { join, mode, packs: &self.packs, thresholds: &thresholds, objects: Vec::new() };
        entries.retain(|(_, entry)| !joiner.share(entry));
        for Loose { cells, segments, .. } in &loose {
            let forms = |side: usize| {
                let cells = cells[side].iter().flat_map(|(offset, cell)| [offset, &cell.value.bits]);
                cells.chain(segments[side].iter().flat_map(|segment| [&segment.start, &segment.end])).collect_vec()
            };
            let others = forms(1);
            forms(0)
                .into_iter()
                .filter(|form| others.contains(form))
                .for_each(|form| _ = joiner.join.share(form, None));
        }
        entries.iter_mut().for_each(|(_, entry)| joiner.wrap(entry));
        // A value that moves in small steps comes first, so that those which move in larger ones are its multiples.
        entries.sort_by_key(|(place, Entry { values: [a, b], .. })| {
            (!matches!(place, Place::Size(_)), (a.bits.constant - b.bits.constant).abs())
        });
        for (place, entry) in entries {
            set(&mut result, place, joiner.add(entry));
        }
        for rest in loose {
            let object = Rc::make_mut(Rc::make_mut(&mut result.objects).entry(rest.code).or_default());
            self.join_loose(&mut joiner, object, rest);
        }
        let (numbers, have_numbers_grown) = joiner.join.finish();
        (State { numbers, ..result }, has_grown || have_numbers_grown)
    }

    /// Gives both sides the same objects and counts. Says whether the first has lost anything.
    fn match_objects(&self, sides: &mut [State; 2]) -> bool {
        let mut has_grown = false;
        for (own, other) in [(0, 1), (1, 0)] {
            let (others, before) = (sides[other].objects.clone(), sides[own].objects.len());
            let is_named = |a: &Object, b: &Object| {
                (a.age.is_some() && a.age == b.age) || (a.serial.is_some() && a.serial == b.serial)
            };
            sides[own].forget_objects(|code, object| !others.get(&code).is_some_and(|other| is_named(object, other)));
            has_grown |= own == 0 && sides[0].objects.len() < before;
            for (&code, _) in others.iter().filter(|(_, object)| object.is_static) {
                if !sides[own].objects.contains_key(&code) {
                    self.change(&mut sides[own], code, |_, _| {});
                }
            }
        }
        let [a, b] = sides;
        for code in a.objects.keys().copied().collect_vec() {
            let [own, other] = [&*a, b].map(|side| (side.objects[&code].age, side.objects[&code].serial));
            let common = (own.0.filter(|_| own.0 == other.0), own.1.filter(|_| own.1 == other.1));
            if common != own {
                self.change(a, code, |object, _| (object.age, object.serial) = common);
                has_grown = true;
            }
        }
        for site in a
            .counts
            .keys()
            .chain(b.counts.keys())
            .copied()
            .filter(|&site| a.count(site).is_some() && a.count(site) != b.count(site))
            .collect_vec()
        {
            Rc::make_mut(&mut a.counts).insert(site, None);
            has_grown = true;
        }
        if !b.overwritten.is_subset(&a.overwritten) {
            Rc::make_mut(&mut a.overwritten).extend(b.overwritten.iter());
            has_grown = true;
        }
        has_grown
    }

    /// The object with the cells that both sides know at constant offsets, and the rest of what they know.
    fn match_cells(&self, sides: &[State; 2], code: Code, entries: &mut Vec<(Place, Entry)>) -> (Object, Loose) {
        let pair = sides.each_ref().map(|side| &*side.objects[&code]);
        let Object { is_static, age, serial, ref size, frontier, is_plain, .. } = *pair[0];
        let (frontier, is_plain) = (frontier.min(pair[1].frontier), is_plain && pair[1].is_plain);
        let mut object = Object { is_static, age, serial, size: size.clone(), frontier, is_plain, ..Object::default() };
        let mut loose = Loose {
            code,
            cells: pair.map(|object| object.moving.clone()),
            segments: pair.map(|object| object.segments.clone()),
        };
        for (side, other) in [(0, 1), (1, 0)] {
            count_work(2 * pair[side].cells.len() as u64);
            for (&offset, cell) in &pair[side].cells {
                if side == 1 && object.cells_over(offset, offset + cell.size).next().is_some() {
                    continue;
                }
                let Some(value) = self.peek(&sides[other].numbers, code, pair[other], cell, &offset.into()) else {
                    loose.cells[side].push((offset.into(), cell.clone()));
                    continue;
                };
                // A cell that began as bytes takes the type that the program gives it.
                let typed = pair[other]
                    .cells
                    .get(&offset)
                    .filter(|typed| typed.size == cell.size && typed.ty.is_signed())
                    .unwrap_or(cell);
                let mut values = [cell.value.clone(), value];
                values.swap(0, side);
                object.cells.insert(offset, Cell { value: values[0].clone(), ..typed.clone() });
                if values[0] != values[1] || !values[0].is_constant() || cell.size > 1 {
                    entries.push((Place::Cell(code, offset), self.entry_of(typed, values)));
                }
            }
        }
        (object, loose)
    }

    fn entry_of(&self, cell: &Cell, values: [Value; 2]) -> Entry {
        Entry {
            values,
            bounds: cell.bounds,
            member: self.packs.cells(cell.region),
            is_in_bytes: cell.ty == Ty::Pointer,
        }
    }

    /// For each member that has changed, the constants that it is compared with, and those that its pack holds now.
    fn thresholds(&self, entries: &[(Place, Entry)], has_all: bool) -> BTreeMap<Member, BTreeSet<i128>> {
        let is_held = |(place, Entry { values: [a, b], .. }): &&(Place, Entry)| {
            a.bits == b.bits && (has_all || matches!(place, Place::Size(_)))
        };
        let held = entries
            .iter()
            .filter(is_held)
            .filter_map(|(_, entry)| self.packs.pack(entry.member).zip(entry.values[0].bits.value()))
            .into_group_map();
        let of_member = |member: Member| {
            let held = self
                .packs
                .pack(member)
                .and_then(|pack| held.get(&pack))
                .into_iter()
                .flatten()
                .flat_map(|&value| value - 1..=value + 1);
            let compared = self.packs.thresholds(member, self.precision.splits_offsets()).filter(|_| has_all);
            (member, compared.chain(held).chain([-1, 0]).collect())
        };
        let changing = entries.iter().filter(|(_, Entry { values: [a, b], .. })| a != b || !a.is_constant());
        changing.map(|(_, entry)| entry.member).unique().map(of_member).collect()
    }

    fn join_loose(&self, joiner: &mut Joiner, object: &mut Object, Loose { cells, segments, .. }: Loose) {
        for (position, (offset, cell)) in cells[0].iter().enumerate() {
            let is_alike = |other: &&(Linear, Cell)| {
                other.1.region == cell.region
                    && other.1.size == cell.size
                    && (other.1.ty == Ty::Pointer) == (cell.ty == Ty::Pointer)
            };
            let others = cells[1].iter().filter(is_alike).take(if position < 2 * MOST_MOVING_CELLS {
                2 * MOST_MOVING_CELLS
            } else {
                0
            });
            let others = others.sorted_by_key(|other| (other.0 != *offset, other.1.value != cell.value));
            let partner = others
                .into_iter()
                .find_map(|(own, other)| Some((joiner.join.express(&[offset.clone(), own.clone()])?, other)));
            let Some((offset, other)) = partner else {
                joiner.join.has_grown = true;
                continue;
            };
            let mut entry = self.entry_of(cell, [cell.value.clone(), other.value.clone()]);
            joiner.wrap(&mut entry);
            let value = joiner.add(entry);
            object.learn(joiner.join.result(), &offset, Cell { value, ..cell.clone() });
        }
        let mut is_kept = [vec![false; segments[0].len()], vec![false; segments[1].len()]];
        for ((first, a), (second, b)) in iproduct!(segments[0].iter().enumerate(), segments[1].iter().enumerate()) {
            let is_same = a.start == b.start && a.end == b.end;
            let has_twin = |own: &Segment, side: usize| {
                segments[side]
                    .iter()
                    .any(|other| (own.plane, &own.start, &own.end) == (other.plane, &other.start, &other.end))
            };
            if a.plane == b.plane
                && (is_same || !(has_twin(a, 1) && has_twin(b, 0)))
                && let Some((segment, is_whole)) = self.join_segments(joiner, [a, b])
            {
                (is_kept[0][first], is_kept[1][second]) = (is_kept[0][first] || is_whole, true);
                if !object
                    .segments
                    .iter()
                    .any(|old| (old.plane, &old.start, &old.end) == (segment.plane, &segment.start, &segment.end))
                {
                    object.add_segment(segment);
                }
            }
        }
        // A segment that one side lacks is empty there.
        for (side, (position, own)) in
            (0..2).flat_map(|side| segments[side].iter().enumerate().map(move |own| (side, own)))
        {
            let ends = [&own.start, &own.end].into_iter().filter(|_| !is_kept[side][position]);
            let mut empty = ends.filter_map(|end| Some(joiner.join.image(&joiner.join.name(side, end)?, 1 - side)));
            let joined = empty.find_map(|end| {
                let mut forms = [[own.start.clone(), end.clone()], [own.end.clone(), end]];
                forms.iter_mut().for_each(|forms| forms.swap(0, side));
                Some(Segment {
                    start: joiner.join.express(&forms[0])?,
                    end: joiner.join.express(&forms[1])?,
                    ..own.clone()
                })
            });
            joiner.join.has_grown |= side == 0 && !is_kept[0][position] && joined.is_none();
            joined
                .into_iter()
                .filter(|joined| joined.start != joined.end)
                .for_each(|joined| object.add_segment(joined));
        }
        object.is_plain = object.is_plain && object.all_cells().all(|cell| cell.value.is_constant());
    }

    /// A segment that lies within both, and whether it says all that the first does.
    fn join_segments(&self, joiner: &mut Joiner, [a, b]: [&Segment; 2]) -> Option<(Segment, bool)> {
        let join = &mut joiner.join;
        let common = |forms: [Linear; 2], sign: i128| {
            let fits = |side: usize, form: &Linear| {
                join.sides[side].is_at_most(&(&join.image(form, side) * sign), &(&forms[side] * sign))
            };
            let exact = join.express(&forms).or_else(|| join.name(0, &forms[0]).filter(|form| fits(1, form)));
            exact
                .map(|form| (form, true))
                .or_else(|| Some((join.name(1, &forms[1]).filter(|form| fits(0, form))?, false)))
        };
        let (start, end) =
            (common([a.start.clone(), b.start.clone()], -1)?, common([a.end.clone(), b.end.clone()], 1)?);
        if start.0 == end.0
            || !(0..2).all(|side| join.sides[side].is_at_most(&join.image(&start.0, side), &join.image(&end.0, side)))
        {
            return None;
        }
        let all = (0, (1 << (8 * self.regions.all[a.plane.region].cell_size().min(8))) - 1);
        let thresholds = joiner.thresholds.get(&self.packs.cells(a.plane.region)).unwrap_or(&NO_THRESHOLDS);
        let has_grown = join.has_grown;
        let values = join.unite(&[a.values.clone(), b.values.clone()], thresholds, all);
        join.has_grown = has_grown;
        let is_whole = start.1 && end.1 && values == a.values;
        (values != all.into() && (values == a.values || self.precision.is_fine()))
            .then_some((Segment { plane: a.plane, start: start.0, end: end.0, values }, is_whole))
    }
}

impl<'j> Joiner<'j> {
    /// Whether the entry stays as the first side has it.
    fn share(&mut self, Entry { values: [a, b], member, .. }: &Entry) -> bool {
        a == b
            && (a.is_constant()
                || (a.object.iter().all(|object| self.join.share(object, None))
                    && self.join.share(&a.bits, self.packs.pack(*member))))
    }

    fn wrap(&mut self, entry: &mut Entry) {
        for (value, numbers) in entry.values.iter_mut().zip(&mut self.join.sides) {
            value.bits = numbers.wrap(&value.bits, entry.bounds);
        }
    }

    fn add(&mut self, Entry { values: [a, b], bounds, member, is_in_bytes }: Entry) -> Value {
        let (pack, thresholds) = (self.packs.pack(member), self.thresholds.get(&member).unwrap_or(&NO_THRESHOLDS));
        let is_enumeration = !is_in_bytes && self.packs.cases(member) > Some(1);
        let bits =
            self.join.add(Pair { forms: [a.bits, b.bits], bounds, pack, thresholds, is_in_bytes, is_enumeration });
        Value { bits, object: a.object.zip(b.object).map(|(a, b)| self.add_object([a, b])) }
    }

    fn add_object(&mut self, forms: [Linear; 2]) -> Linear {
        let forms = [0, 1].map(|side| self.join.sides[side].resolve(&forms[side]));
        if let Some((_, result)) = self.objects.iter().find(|known| known.0 == forms) {
            return result.clone();
        }
        let mut sets = [0, 1].map(|side| codes(&self.join.sides[side], &forms[side]));
        let is_anywhere = sets.each_ref().map(|set| set.contains(ANYWHERE));
        if is_anywhere[0] {
            sets[1] = sets[1].intersection(&(0, 0).into());
        }
        self.join.has_grown |= forms[0].value().is_none() && self.objects.iter().any(|known| known.0[0] == forms[0]);
        let result = self.join.add_set(sets);
        // No formula says that two pointers which may lead anywhere are null together.
        self.objects.extend((self.mode == Mode::Merge || is_anywhere == [false; 2]).then(|| (forms, result.clone())));
        result
    }
}

fn set(state: &mut State, place: Place, value: Value) {
    let code = match place {
        Place::Variable(variable) => return state.set(variable, Some(value)),
        Place::Size(code) | Place::Cell(code, _) => code,
    };
    let object = Rc::make_mut(Rc::make_mut(&mut state.objects).entry(code).or_default());
    match place {
        Place::Cell(_, offset) if let Some(cell) = object.cells.get_mut(&offset) => cell.value = value,
        _ => object.size = value.bits,
    }
}
