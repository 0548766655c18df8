//! What each edge other than a test or a call does to a state.

use std::rc::Rc;

use itertools::Itertools;

use super::Analysis;
use super::conditions::is_truth;
use super::object::{Object, Plane};
use super::state::{ANYWHERE, NULL, State, Value, code, site_of};
use crate::kernel::facts::{ClassId, Footprint};
use crate::kernel::program::build::base;
use crate::kernel::program::{Expr, ExprKind, Op, SiteId, Storage, Ty, UnaryOp};
use crate::search::numbers::{Linear, Ranges};
use crate::tuning::{MOST_OBJECTS_OF_A_SITE, MOST_SPLIT_OFFSETS};

impl Analysis<'_> {
    pub(super) fn perform(&self, mut state: State, op: &Op) -> Vec<State> {
        match op {
            // A truth value is kept apart from its opposite, since a test of it usually follows.
            Op::Assign { target, value } if is_truth(value) && value.operands().next().is_some() => {
                let outcomes = self.split(state, value).into_iter().zip(0..);
                let mut all =
                    outcomes.flat_map(|(states, bit)| states.into_iter().map(move |state| (state, bit))).collect_vec();
                all.iter_mut().for_each(|(state, bit)| self.assign(state, *target, Some(Linear::from(*bit).into())));
                return all.into_iter().map(|pair| pair.0).collect();
            }
            Op::Assign { target, value } => {
                let value = self.evaluate(&mut state, value);
                self.assign(&mut state, *target, Some(value));
            }
            Op::Havoc { target, .. } => state.set(*target, None),
            Op::Store { address, value } => self.store(&mut state, address, value),
            Op::Copy { destination, source, size } => self.copy(&mut state, destination, source, size),
            Op::Fill { destination, byte, size } => self.fill(&mut state, destination, byte.as_ref(), size),
            Op::SetShadow { address, bits, size } => self.set_shadow(&mut state, address, bits, size),
            Op::Allocate { target, site, size, zeroed } => {
                let start = self.allocate(&mut state, *site, size, *zeroed);
                self.assign(&mut state, *target, Some(start));
            }
            Op::Release { pointer } => {
                let codes = state.variables.get(pointer).map_or((NULL, ANYWHERE).into(), |value| state.codes(value));
                self.end_life(&mut state, &codes, Some(self.regions.class_of_variable(*pointer)), &Storage::Local);
            }
            Op::Free { pointer } => {
                let value = self.evaluate(&mut state, pointer);
                let codes = state.codes(&value);
                self.end_life(&mut state, &codes, self.regions.class_of(pointer), &Storage::Heap);
            }
            Op::Skip | Op::Mark(_) | Op::Undefined(..) => {}
            Op::Halt(_) | Op::Unsupported(_) | Op::Violation(_) => return Vec::new(),
            Op::Assume { .. } | Op::Call(_) | Op::Thread(_) => unreachable!("{op:?} is the flow's to follow"),
        }
        vec![state]
    }

    /// Splits the state until each pointer whose object the operation needs has only one, as far as those are known.
    pub(super) fn focus(&self, state: State, op: &Op) -> Vec<State> {
        let mut pointers: Vec<(&Expr, bool)> = Vec::new();
        for expr in op.expressions() {
            expr.walk(&mut |part| match &part.kind {
                ExprKind::Load(pointer) => pointers.push((pointer, false)),
                ExprKind::Unary(op, pointer) if pointer.ty == Ty::Pointer && *op != UnaryOp::ObjectOffset => {
                    pointers.push((pointer, false))
                }
                ExprKind::Offset { pointer, .. } => pointers.push((pointer, false)),
                ExprKind::Binary(_, left, right)
                    if left.ty == Ty::Pointer && !matches!(right.kind, ExprKind::Const(_)) =>
                {
                    pointers.extend([(&**left, false), (&**right, false)]);
                }
                _ => {}
            });
        }
        match op {
            Op::Store { address, .. } => pointers.push((address, self.precision.splits_offsets())),
            Op::Copy { destination, source, .. } => pointers.extend([(destination, false), (source, false)]),
            Op::Fill { destination: pointer, .. } | Op::SetShadow { address: pointer, .. } | Op::Free { pointer } => {
                pointers.push((pointer, false))
            }
            _ => {}
        }
        let mut states = vec![state];
        for (pointer, splits_offset) in pointers.into_iter().filter(|_| self.precision.slice.has_memory).dedup() {
            let by_object = |mut state: State| {
                let value = self.evaluate(&mut state, base(pointer));
                let codes = Some(state.codes(&value)).filter(|codes| !codes.contains(ANYWHERE));
                one_value_each(state, value.object.as_ref(), codes, Some(&value.bits))
            };
            let by_offset = |mut state: State| {
                let offset = self.evaluate(&mut state, pointer).bits;
                let unknown = state.numbers.resolve(&offset).single().map(|(unknown, _)| Linear::of(unknown));
                let values = unknown.as_ref().map(|unknown| state.numbers.values(unknown));
                one_value_each(
                    state,
                    unknown.as_ref(),
                    values.filter(|values| values.count() <= MOST_SPLIT_OFFSETS),
                    None,
                )
            };
            states = states.into_iter().flat_map(by_object).collect();
            if splits_offset {
                states = states.into_iter().flat_map(by_offset).collect();
            }
        }
        states
    }

    /// Forgets all that a summarised call may change.
    pub(super) fn forget(&self, state: &mut State, Footprint { globals, regions, lives, sites }: &Footprint) {
        state.retain_variables(|variable, _| !globals.contains(&variable));
        if self.precision.slice.has_memory {
            self.overwrite(state, &(NULL, ANYWHERE).into(), &regions.iter().copied().collect_vec());
            state.forget_objects(|code, _| lives.contains(&self.regions.class_of_site(site_of(code))));
            Rc::make_mut(&mut state.counts).extend(sites.iter().map(|&site| (site, None)));
        }
    }

    fn allocate(&self, state: &mut State, site: SiteId, size: &Expr, is_zeroed: bool) -> Value {
        if !self.precision.slice.has_memory {
            return Value::pointer(ANYWHERE, 0);
        }
        let (size, own) = (self.number(state, size), code(site, 0)..code(site, MOST_OBJECTS_OF_A_SITE));
        if state.objects.range(own.clone()).count() as i128 == MOST_OBJECTS_OF_A_SITE {
            let oldest = state
                .objects
                .range(own.clone())
                .max_by_key(|(_, object)| object.age.unwrap_or(u32::MAX))
                .map(|pair| *pair.0);
            state.forget_objects(|code, _| Some(code) == oldest);
        }
        // In the formulas an unknown count may have come round to any serial number.
        state.forget_objects(|code, object| own.contains(&code) && object.age.is_none());
        let serial = state.count(site).filter(|_| self.program.sites[site].storage == Storage::Heap);
        if self.program.sites[site].storage == Storage::Heap {
            Rc::make_mut(&mut state.counts).insert(site, serial.map(|count| count + 1));
        }
        let mut object = Object { age: Some(0), serial, size: size.clone(), is_plain: true, ..Object::default() };
        for &region in self.regions_of(site) {
            let planes = [Plane::shadow(region)].into_iter().chain(is_zeroed.then_some(Plane::cells(region)));
            planes.for_each(|plane| self.fill_segment(&mut object, plane, [&0.into(), &size], 0));
        }
        let objects = Rc::make_mut(&mut state.objects);
        for (_, older) in objects.range_mut(own.clone()) {
            Rc::make_mut(older).age = older.age.map(|age| age + 1);
        }
        let free = own.into_iter().find(|code| !objects.contains_key(code)).expect("the oldest has made room");
        objects.insert(free, Rc::new(object));
        self.consulted.borrow_mut().sites.insert(site);
        Value::pointer(free, 0)
    }

    fn end_life(&self, state: &mut State, codes: &Ranges, class: Option<ClassId>, storage: &Storage) {
        state.forget_objects(|code, _| {
            let may_be_hit = codes.contains(code)
                || (codes.contains(ANYWHERE) && Some(self.regions.class_of_site(site_of(code))) == class);
            may_be_hit && self.program.sites[site_of(code)].storage == *storage
        });
    }
}

/// A state for each value of the form. A pointer's `offset` is 0 where its object is null.
fn one_value_each(state: State, form: Option<&Linear>, values: Option<Ranges>, offset: Option<&Linear>) -> Vec<State> {
    let Some((form, values)) = form.zip(values).filter(|(_, values)| values.count() > 1) else { return vec![state] };
    let with = |value: i128| {
        let mut state = state.clone();
        state.numbers.assume_zero(&(form + -value)).ok()?;
        offset.filter(|_| value == NULL).map_or(Ok(()), |offset| state.numbers.assume_zero(offset)).ok()?;
        Some(state)
    };
    values.values().filter_map(with).collect()
}
