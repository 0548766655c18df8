//! A named state as a case of a certificate.

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;

use super::object::{self, Cell, Object, Plane};
use super::state::{ANYWHERE, Code, NULL, State, Value, code, codes, site_of};
use super::{Analysis, Reached};
use crate::kernel::check::{Case, Segment};
use crate::kernel::encode::{Point, SERIAL_BITS, object};
use crate::kernel::logic::{Kind, OBJECT_BITS, Operator, Substitution, Term};
use crate::kernel::program::Storage;
use crate::kernel::program::scalar::gcd;
use crate::search::numbers::{Interval, Linear, Ranges, Unknown};
use crate::tuning::{FEW_VALUES, MOST_RANGES};

/// A place in the formulas, and what the state has in it.
struct Held {
    /// Its slot, or its cells from the lowest up.
    parts: Vec<Term>,
    object: Option<Term>,
    bounds: Interval,
    value: Value,
}

/// The value of a term is `stride` times an unknown, plus `residue`.
struct Name {
    term: Term,
    is_signed: bool,
    stride: i128,
    residue: i128,
    hull: Interval,
}

struct Writer<'w> {
    analysis: &'w Analysis<'w>,
    state: &'w State,
    names: BTreeMap<Unknown, Name>,
    /// The first term with each unknown object.
    objects: BTreeMap<Linear, Term>,
    case: Case<Term>,
    narrowings: Vec<(Term, Term)>,
}

impl Analysis<'_> {
    pub(super) fn case(&self, point: Point, state: &State) -> Reached {
        let case = Case {
            point: self.encoding.portable(point),
            equations: Vec::new(),
            segments: Vec::new(),
            conditions: Vec::new(),
        };
        let mut writer = Writer {
            analysis: self,
            state,
            names: BTreeMap::new(),
            objects: BTreeMap::new(),
            case,
            narrowings: Vec::new(),
        };
        let sites = self.consulted.borrow().sites.clone();
        let codes = sites
            .iter()
            .map(|&site| code(site, 0))
            .filter(|&code| self.is_static(code))
            .merge(state.objects.keys().copied())
            .dedup();
        let objects = codes.filter_map(|code| Some((code, self.object(state, code)?))).collect_vec();
        for &site in sites.iter().filter(|&&site| self.program.sites[site].storage == Storage::Heap) {
            let count = state.count(site).map(|count| Term::constant(count.into(), SERIAL_BITS));
            count.into_iter().for_each(|count| writer.equate(self.encoding.count_symbol(site), count));
        }
        writer.write_places(&objects);
        for (code, object) in &objects {
            for (offset, cell) in &object.moving {
                let held = writer.cell(*code, offset, cell);
                held.into_iter().for_each(|held| writer.write(held));
            }
            object.segments.iter().for_each(|segment| _ = writer.write_segment(*code, segment));
        }
        let constraints =
            state.numbers.needed_constraints().into_iter().filter_map(|form| writer.at_most_zero(&form)).collect_vec();
        writer.case.conditions.extend(constraints);
        let Writer { case, narrowings, .. } = writer;
        let equations = case.equations.iter().map(|&(place, value)| place.equals(value));
        let conjuncts = Term::all(case.conditions.iter().copied().chain(equations)).conjuncts();
        Reached { point, conjuncts, case: narrowed(case, narrowings) }
    }
}

impl Writer<'_> {
    fn write_places(&mut self, objects: &[(Code, Rc<Object>)]) {
        let (analysis, mut places) = (self.analysis, Vec::new());
        for (code, object) in objects {
            let [size, life] = analysis.encoding.size_and_life(site_of(*code), self.object(*code));
            places.push(Held {
                parts: vec![size],
                object: None,
                bounds: analysis.size_bounds(),
                value: object.size.clone().into(),
            });
            if analysis.program.sites[site_of(*code)].storage == Storage::Heap {
                self.equate(life, Term::boolean(true));
            }
        }
        for (&variable, value) in self.state.variables.iter() {
            let ((bits, object), bounds) = (
                analysis.encoding.variable_symbols(variable),
                analysis.bounds(analysis.program.variables[variable].ty),
            );
            places.extend(bounds.map(|bounds| Held { parts: vec![bits], object, bounds, value: value.clone() }));
        }
        for (code, object) in objects {
            places.extend(object.cells.iter().filter_map(|(&offset, cell)| self.cell(*code, &offset.into(), cell)));
        }
        // The place that an unknown was made for comes before those that are computed from it.
        places.iter_mut().for_each(|held| held.value.bits = self.state.numbers.resolve(&held.value.bits));
        places.sort_by_key(|held| {
            held.value
                .bits
                .single()
                .filter(|&(_, stride)| (0..stride).contains(&held.value.bits.constant))
                .map_or(i128::MAX, |(_, stride)| stride)
        });
        places.into_iter().for_each(|held| self.write(held));
    }

    /// `None` for what the analysis has never looked at, and for a constant that the kernel knows by itself.
    fn cell(&self, code: Code, offset: &Linear, cell: &Cell) -> Option<Held> {
        if (cell.value.is_constant() && self.analysis.is_fixed[cell.region.index()])
            || !self.is_consulted(code, Plane::cells(cell.region))
        {
            return None;
        }
        let (maps, step) =
            (self.analysis.encoding.maps(cell.region), self.analysis.regions.all[cell.region].cell_size());
        // A pointer among bytes makes large formulas, and its plane has the other members of its struct too.
        let is_loaded = |at| self.analysis.consulted.borrow().pointers.contains(&(site_of(code), at));
        if maps.objects.is_none()
            && cell.value.object.is_some()
            && offset.value().is_some_and(|at| !is_loaded(Some(at)) && !is_loaded(None))
        {
            return None;
        }
        let index =
            |distance: i128| Some(self.object(code).concat(self.value(&(offset + distance), self.pointer_bits())?));
        let parts: Vec<Term> = (0..cell.size)
            .step_by(step as usize)
            .map(|distance| Some(maps.cells.select(index(distance)?)))
            .collect::<Option<_>>()?;
        let (parts, object) = match maps.objects {
            None if cell.value.object.is_some() && cell.value != Value::pointer(NULL, 0) => {
                let address = whole(&parts);
                (vec![address.offset_at()], Some(address.object_at()))
            }
            objects => (parts, objects.zip(index(0)).map(|(map, index)| map.select(index))),
        };
        Some(Held { parts, object, bounds: cell.bounds, value: cell.value.clone() })
    }

    fn write(&mut self, Held { parts, object, bounds, value }: Held) {
        let term = whole(&parts);
        let value = Value { bits: self.state.numbers.resolve(&value.bits), ..value };
        match value.bits.single().filter(|(unknown, _)| !self.names.contains_key(unknown)) {
            Some((unknown, stride)) => {
                let (values, is_signed) = (self.state.numbers.plain_values(&value.bits), bounds.0 < 0);
                let name = Name { term, is_signed, stride, residue: value.bits.constant, hull: values.hull() };
                if stride > 1 && self.state.numbers.plain_values(&Linear::of(unknown)).count() > MOST_RANGES as i128 {
                    let rest = match stride.count_ones() {
                        1 => name.multiple().extract(0, stride.ilog2() as u8),
                        _ => name
                            .multiple()
                            .binary(Operator::Remainder { signed: name.hull.0 < 0 }, number(term, stride)),
                    };
                    self.case.conditions.push(rest.is_zero());
                }
                self.case.conditions.extend(is_among(term, &values, bounds).conjuncts());
                let (low, high) = name.hull;
                let bits = (128 - high.max(!low).leading_zeros()) as u8 + u8::from(low < 0);
                if parts.len() == 1 && bits + 8 <= term.width() {
                    self.narrowings.push((term, term.extract(0, bits).resize(term.width(), low < 0)));
                }
                self.names.insert(unknown, name);
            }
            None => {
                let (whole, width) = (self.value(&value.bits, term.width()), parts[0].width());
                let pieces =
                    whole.into_iter().flat_map(|whole| (0..).map(move |index| whole.extract(index * width, width)));
                parts.into_iter().zip(pieces).for_each(|(part, piece)| self.equate(part, piece));
            }
        }
        if let Some((place, form)) = object.zip(value.object) {
            self.write_object(place, term, &form);
        }
    }

    fn write_object(&mut self, place: Term, offset: Term, form: &Linear) {
        let (codes, is_null) = (codes(&self.state.numbers, form), place.is_zero() & offset.is_zero());
        let is = |code| if code == NULL { is_null } else { place.equals(self.object(code)) };
        match (codes.constant(), self.objects.get(form)) {
            _ if codes.contains(ANYWHERE) => self.case.conditions.extend((!codes.contains(NULL)).then(|| !is_null)),
            (Some(code), _) => self.equate(place, self.object(code)),
            (None, Some(&first)) => {
                self.equate(place, first);
                self.case.conditions.extend(codes.contains(NULL).then(|| first.is_zero().implies(offset.is_zero())));
            }
            (None, None) => {
                self.case.conditions.push(Term::any(codes.values().map(is)));
                self.objects.insert(form.clone(), place);
            }
        }
    }

    fn write_segment(
        &mut self,
        code: Code,
        object::Segment { plane, start, end, values }: &object::Segment,
    ) -> Option<()> {
        let (maps, region) = (self.analysis.encoding.maps(plane.region), &self.analysis.regions.all[plane.region]);
        let maps = if plane.is_shadow { [maps.shadow, None] } else { [Some(maps.cells), maps.objects] };
        let [first, size] = [start.clone(), end - start].map(|form| self.value(&form, self.pointer_bits()));
        let (first, size, object) = (first?, size.filter(|_| self.is_consulted(code, *plane))?, self.object(code));
        let few = start
            .value()
            .zip(end.value())
            .filter(|(from, to)| to - from <= FEW_VALUES * i128::from(region.cell_size()));
        for map in maps.into_iter().flatten().filter(|&map| self.analysis.fixed.value_of(map) == map) {
            let segment = Segment {
                region: plane.region.raw(),
                map,
                start: object.concat(first),
                size,
                value: number(map, values.hull().0),
            };
            let cells = few.map(|(from, to)| {
                (from..to)
                    .filter(|&at| region.place_in_cell(at) == Some(0))
                    .map(|at| map.select(object.concat(number(first, at))))
            });
            let is_allowed = |cell| is_among(cell, values, (0, (1 << map.width().min(64)) - 1));
            match (cells, values.constant()) {
                (Some(cells), Some(_)) => cells.for_each(|cell| self.equate(cell, segment.value)),
                (Some(cells), None) => self.case.conditions.extend(cells.map(is_allowed)),
                (None, Some(_)) => self.case.segments.push(segment),
                (None, None) => {
                    let (is_inside, cell) = segment.any_cell(self.analysis.encoding);
                    self.case.conditions.push(is_inside.implies(is_allowed(cell)));
                }
            }
        }
        Some(())
    }

    /// The kernel knows the fixed slots by itself.
    fn equate(&mut self, place: Term, value: Term) {
        let slot = if let Kind::Select(map, _) = place.kind() { map } else { place };
        if self.analysis.fixed.value_of(slot) == slot && place != value {
            self.case.equations.push((place, value));
        }
    }

    fn is_consulted(&self, code: Code, plane: Plane) -> bool {
        self.analysis.consulted.borrow().planes.contains(&(site_of(code), plane))
    }

    fn pointer_bits(&self) -> u8 {
        self.analysis.program.machine.pointer_bits()
    }

    fn object(&self, code: Code) -> Term {
        if code == NULL {
            return Term::zero(OBJECT_BITS);
        }
        let (site, own) = (site_of(code), self.state.objects.get(&code));
        let count = self.analysis.encoding.count_symbol(site);
        let serial = match own.map_or((Some(0), None), |own| (own.serial, own.age)) {
            (Some(serial), _) => number(count, serial.into()),
            (None, age) => count - number(count, 1 + i128::from(age.unwrap_or(0))),
        };
        object(self.analysis.program, site, serial)
    }

    /// The form, wrapped to this width. `None` if an unknown has no name.
    fn value(&self, form: &Linear, width: u8) -> Option<Term> {
        let form = self.state.numbers.resolve(form);
        let mut sum = Term::constant(form.constant as u128, width);
        for &(unknown, factor) in &form.terms {
            let (name, factor) = (self.names.get(&unknown)?, i128::from(factor));
            sum = sum
                + match factor % name.stride {
                    0 => {
                        (name.term.resize(width, name.is_signed) - number(sum, name.residue))
                            * number(sum, factor / name.stride)
                    }
                    _ => {
                        let signed = name.hull.0 < 0;
                        let quotient =
                            name.multiple().binary(Operator::Divide { signed }, number(name.term, name.stride));
                        quotient.resize(width, signed) * number(sum, factor)
                    }
                };
        }
        Some(sum)
    }

    /// A comparison of two sums, at a width at which neither wraps.
    fn at_most_zero(&self, form: &Linear) -> Option<Term> {
        let names: Vec<(&Name, i128)> = form
            .terms
            .iter()
            .map(|&(unknown, factor)| Some((self.names.get(&unknown)?, factor.into())))
            .collect::<Option<_>>()?;
        let scale =
            names.iter().fold(1, |scale, (name, factor)| scale * (name.stride / gcd(name.stride, scale * factor)));
        let summands = names.iter().map(|&(name, factor)| (name, factor * scale / name.stride)).collect_vec();
        let constant =
            form.constant * scale - summands.iter().map(|(name, factor)| factor * name.residue).sum::<i128>();
        // `a + 1 <= b` is `a < b`.
        let (is_strict, constant) = (constant > 0, constant - i128::from(constant > 0));
        let sides = [1, -1].map(|sign| {
            (
                (sign * constant).max(0),
                summands
                    .iter()
                    .filter(|own| sign * own.1 > 0)
                    .map(|&(name, factor)| (name, sign * factor))
                    .collect_vec(),
            )
        });
        let extreme = |end: fn(Interval) -> i128| {
            sides.iter().map(move |(constant, summands)| {
                constant + summands.iter().map(|(name, factor)| factor * end(name.hull)).sum::<i128>()
            })
        };
        let (least, greatest) = (extreme(|hull| hull.0).min()?, extreme(|hull| hull.1).max()?);
        let needed = (128 - greatest.max(!least).leading_zeros()) as u8 + u8::from(least < 0);
        let own = summands.iter().map(|(name, _)| name.term.width()).max()?;
        let width = [own, 32, 64, 72, 96, 128].into_iter().find(|&width| width >= own.max(needed))?;
        let [left, right] = sides.map(|(constant, summands)| {
            let summands = summands
                .into_iter()
                .map(|(name, factor)| name.term.resize(width, name.is_signed) * Term::constant(factor as u128, width));
            summands.fold(Term::constant(constant as u128, width), |sum, summand| sum + summand)
        });
        // Where both readings are right, that of the values' own types is the likelier to be the program's.
        let signed =
            least < 0 || (needed < width && names.iter().all(|(name, _)| name.is_signed && name.term.width() < 64));
        Some(if is_strict { left.less(right, signed) } else { left.at_most(right, signed) })
    }
}

impl Name {
    fn multiple(&self) -> Term {
        self.term - number(self.term, self.residue)
    }
}

/// The same case, in which each of these places is an extension of its low bits. The circuits that check it are then narrow
/// too, and many comparisons are decided by their operands' widths.
fn narrowed(case: Case<Term>, narrowings: Vec<(Term, Term)>) -> Case<Term> {
    let mut narrow = narrowings.iter().fold(Substitution::new(|_, _| None), |all, &(place, low)| all.with(place, low));
    let mut case = case.map(|&term| narrow.apply(term));
    case.equations.extend(narrowings);
    case.conditions.retain(|condition| !condition.is_true());
    case
}

fn whole(parts: &[Term]) -> Term {
    parts.iter().copied().reduce(|low, high| high.concat(low)).expect("a place has a part")
}

fn number(like: Term, value: i128) -> Term {
    like.with_value(value as u128)
}

fn is_among(term: Term, values: &Ranges, (least, greatest): Interval) -> Term {
    let at_most = |a: Term, b: Term| a.at_most(b, least < 0);
    Term::any(values.intersection(&(least, greatest).into()).intervals().iter().map(|&(low, high)| match low == high {
        true => term.equals(number(term, low)),
        false => at_most(number(term, low), term) & at_most(term, number(term, high)),
    }))
}
