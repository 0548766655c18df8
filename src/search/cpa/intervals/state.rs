//! Abstract states: a linear form for each variable and each known cell, and what is known of the forms' unknowns.
//!
//! An object is named by its site and by how many that site has made since, as in the recency abstraction (Balakrishnan
//! and Reps, 2006). One that has no such name is forgotten, so a formula can say all that a state does.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::object::Object;
use crate::kernel::facts::RegionId;
use crate::kernel::program::{SiteId, VarId};
use crate::search::numbers::{Linear, Numbers, Ranges};
use crate::tuning::{MOST_OBJECTS_OF_A_SITE, MOST_RANGES};

/// The number of an object, or one of the next two.
pub(super) type Code = i128;
/// The null pointer, whose offset is 0.
pub(super) const NULL: Code = 0;
/// Any pointer but null. It may lead to any object.
pub(super) const ANYWHERE: Code = 1;

/// A pointer's `bits` are its offset. Other values have no `object`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Value {
    pub bits: Linear,
    pub object: Option<Linear>,
}

/// A variable that is left out may have any value, and so may a cell.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub(super) variables: Rc<BTreeMap<VarId, Value>>,
    /// A static that is left out holds what it began with, except in the `overwritten` regions.
    pub(super) objects: Rc<BTreeMap<Code, Rc<Object>>>,
    pub(super) overwritten: Rc<BTreeSet<RegionId>>,
    /// How many blocks a site of the heap has made, if that is known. One that is left out has made none.
    pub(super) counts: Rc<BTreeMap<SiteId, Option<u32>>>,
    pub(super) numbers: Numbers,
}

pub(super) fn code(site: SiteId, index: i128) -> Code {
    2 + site.index() as i128 * MOST_OBJECTS_OF_A_SITE + index
}

pub(super) fn site_of(code: Code) -> SiteId {
    SiteId::new(((code - 2) / MOST_OBJECTS_OF_A_SITE) as usize)
}

impl From<Linear> for Value {
    fn from(bits: Linear) -> Self {
        Self { bits, object: None }
    }
}

impl Value {
    pub fn pointer(object: Code, offset: i128) -> Self {
        Self { bits: offset.into(), object: Some(object.into()) }
    }

    pub fn is_constant(&self) -> bool {
        self.bits.terms.is_empty() && self.object.as_ref().is_none_or(|object| object.terms.is_empty())
    }
}

/// The codes that a pointer's object may have. Too many say nothing.
pub(super) fn codes(numbers: &Numbers, object: &Linear) -> Ranges {
    let codes = numbers.plain_values(object);
    match codes.contains(ANYWHERE) || codes.count() >= MOST_RANGES as i128 {
        true => (if codes.contains(NULL) { NULL } else { ANYWHERE }, ANYWHERE).into(),
        false => codes,
    }
}

impl State {
    pub(super) fn codes(&self, pointer: &Value) -> Ranges {
        pointer.object.as_ref().map_or((NULL, ANYWHERE).into(), |object| codes(&self.numbers, object))
    }

    /// The object, if the pointer always has the same one.
    pub(super) fn only_object(&self, pointer: &Value) -> Option<Code> {
        self.numbers.value(pointer.object.as_ref()?).filter(|&code| code > ANYWHERE)
    }

    pub(super) fn set(&mut self, variable: VarId, value: Option<Value>) {
        match value {
            Some(value) => drop(Rc::make_mut(&mut self.variables).insert(variable, value)),
            None if self.variables.contains_key(&variable) => drop(Rc::make_mut(&mut self.variables).remove(&variable)),
            None => {}
        }
    }

    pub(super) fn retain_variables(&mut self, mut is_kept: impl FnMut(VarId, &Value) -> bool) {
        let dropped: Vec<_> =
            self.variables.iter().filter(|(id, value)| !is_kept(**id, value)).map(|pair| *pair.0).collect();
        dropped.into_iter().for_each(|variable| self.set(variable, None));
    }

    pub(super) fn count(&self, site: SiteId) -> Option<u32> {
        self.counts.get(&site).copied().unwrap_or(Some(0))
    }

    /// Forgets objects other than statics. The pointers to them may then lead anywhere.
    pub(super) fn forget_objects(&mut self, mut is_forgotten: impl FnMut(Code, &Object) -> bool) {
        let forgotten = self.objects.iter().filter(|(code, object)| !object.is_static && is_forgotten(**code, object));
        let forgotten: Vec<Code> = forgotten.map(|pair| *pair.0).collect();
        if forgotten.is_empty() {
            return;
        }
        let Self { variables, objects, numbers, .. } = self;
        Rc::make_mut(objects).retain(|code, _| !forgotten.contains(code));
        let dangles = |numbers: &Numbers, value: &Value| {
            value
                .object
                .as_ref()
                .is_some_and(|object| codes(numbers, object).values().any(|code| forgotten.contains(&code)))
        };
        let redirect = |numbers: &mut Numbers, value: &mut Value| {
            if dangles(numbers, value) {
                let may_be_null = value.object.as_ref().is_some_and(|object| codes(numbers, object).contains(NULL));
                value.object = Some(numbers.fresh((if may_be_null { NULL } else { ANYWHERE }, ANYWHERE)));
            }
        };
        Rc::make_mut(variables).values_mut().for_each(|value| redirect(numbers, value));
        for object in Rc::make_mut(objects).values_mut() {
            if !object.is_plain && object.all_cells().any(|cell| dangles(numbers, &cell.value)) {
                let Object { cells, moving, .. } = Rc::make_mut(object);
                let all = cells.values_mut().chain(moving.iter_mut().map(|pair| &mut pair.1));
                all.for_each(|cell| redirect(numbers, &mut cell.value));
            }
        }
    }
}
