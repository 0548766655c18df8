//! From a model of a formula to the inputs of a run.

use rustc_hash::FxHashMap;

use super::Encoding;
use super::layout::{SERIAL_BITS, object};
use crate::kernel::exec::{ObjectId, Oracle, Request};
use crate::kernel::facts::RegionId;
use crate::kernel::logic::{Model, Term};
use crate::kernel::program::EdgeId;

/// An input that a run takes at an edge if the guard holds. For a fill, it is a map of one region's cells.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub edge: EdgeId,
    pub region: Option<RegionId>,
    pub guard: Term,
    pub value: Term,
}

pub(crate) struct ModelOracle<'a> {
    encoding: &'a Encoding<'a>,
    model: &'a Model,
    /// For each edge and region, the inputs in the order of their occurrence.
    taken: FxHashMap<(EdgeId, Option<RegionId>), Vec<Term>>,
    /// What is added to each object's address.
    pub displacement: u128,
}

impl<'a> ModelOracle<'a> {
    /// The choices come in the order of execution.
    pub fn new(encoding: &'a Encoding<'a>, model: &'a Model, choices: &[Choice]) -> Self {
        let mut taken = FxHashMap::<_, Vec<Term>>::default();
        for choice in choices.iter().filter(|choice| model.holds(choice.guard)) {
            taken.entry((choice.edge, choice.region)).or_default().push(choice.value);
        }
        Self { encoding, model, taken, displacement: 0 }
    }

    fn input(&self, edge: EdgeId, region: Option<RegionId>, occurrence: u64) -> Option<Term> {
        self.taken.get(&(edge, region))?.get(occurrence as usize).copied()
    }

    fn object(&self, id: ObjectId) -> Term {
        object(self.encoding.program, id.site, Term::constant(id.serial.into(), SERIAL_BITS))
    }

    fn byte(&self, id: ObjectId, offset: u64, cells: impl Fn(RegionId) -> Option<Term>) -> Option<Term> {
        let regions = &self.encoding.facts.regions;
        let mut candidates = regions.in_class(regions.class_of_site(id.site)).iter();
        let (region, place) =
            candidates.find_map(|&region| Some((region, regions.all[region].place_in_cell(offset.into())?)))?;
        let start = Term::constant(offset.wrapping_sub(place).into(), self.encoding.program.machine.pointer_bits());
        Some(cells(region)?.select(self.object(id).concat(start)).extract(8 * place as u8, 8))
    }
}

impl Oracle for ModelOracle<'_> {
    /// What the formula does not speak of cannot matter to it.
    fn answer(&mut self, request: Request) -> Option<u128> {
        let term = match request {
            Request::Value { edge, occurrence } => self.input(edge, None, occurrence),
            Request::InitialByte { object, offset } => {
                self.byte(object, offset, |region| Some(self.encoding.first_contents(region)))
            }
            Request::FilledByte { edge, occurrence, object, offset } => {
                self.byte(object, offset, |region| self.input(edge, Some(region), occurrence))
            }
            Request::Address(object) => {
                let base = self.object(object).base(self.encoding.program.machine.pointer_bits());
                Some(base + base.with_value(self.displacement))
            }
        };
        Some(term.map_or(0, |term| self.model.value(term)))
    }

    fn interferes(&mut self, edge: EdgeId, occurrence: u64) -> Option<bool> {
        Some(self.input(edge, None, occurrence).is_some_and(|term| self.model.holds(term)))
    }
}
