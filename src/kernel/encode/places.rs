//! The terms by which a certificate names the parts of a state.

use super::evaluate::Value;
use super::layout::{SERIAL_BITS, Slot};
use super::memory::registry_index;
use super::{Encoding, Point, State, View};
use crate::kernel::facts::{Content, RegionId};
use crate::kernel::logic::{Contents, Kind, OBJECT_BITS, Symbol, Term};
use crate::kernel::program::{SiteId, Ty, VarId};
use crate::task::Stop;

/// The maps of one region. Only one that holds pointers has `objects`.
pub(crate) struct Maps {
    pub cells: Term,
    pub objects: Option<Term>,
    pub shadow: Option<Term>,
}

impl Encoding<'_> {
    /// The bits of a variable in its first activation, and its object if it is a pointer.
    pub fn variable_symbols(&self, variable: VarId) -> (Term, Option<Term>) {
        let ty = self.program.variables[variable].ty;
        let object = (ty == Ty::Pointer).then(|| self.symbol(Slot::Object(variable, 0), OBJECT_BITS));
        (self.symbol(Slot::Bits(variable, 0), ty.bits(self.program.machine)), object)
    }

    /// How many objects the site has made.
    pub fn count_symbol(&self, site: SiteId) -> Term {
        self.symbol(Slot::Count(site), SERIAL_BITS)
    }

    pub fn maps(&self, id: RegionId) -> Maps {
        let region = &self.facts.regions.all[id];
        Maps {
            cells: self.map_symbol(Slot::Cells(id)),
            objects: (region.content == Content::Pointers).then(|| self.map_symbol(Slot::CellObjects(id))),
            shadow: region.has_shadow.then(|| self.map_symbol(Slot::Shadow(id))),
        }
    }

    /// The size of one of the site's objects, and whether it is a live heap block.
    pub fn size_and_life(&self, site: SiteId, object: Term) -> [Term; 2] {
        let registry = self.registry_of_site(site);
        [Slot::Sizes(registry), Slot::Blocks(registry)].map(|slot| self.map_symbol(slot).select(registry_index(object)))
    }

    /// Whether the term is the symbol of a slot, with that slot's sort.
    pub fn is_slot(&self, symbol: Term) -> bool {
        let Some(Symbol::State(number)) = symbol.as_symbol() else { return false };
        match self.layout.variable(number) {
            Some((variable, ..)) => {
                let (bits, object) = self.variable_symbols(variable);
                symbol == bits || Some(symbol) == object
            }
            None => match self.layout.shared_slot(number) {
                Some(Slot::Count(site)) => symbol == self.count_symbol(site),
                slot => slot.is_some_and(|slot| symbol == self.map_symbol(slot)),
            },
        }
    }

    /// Takes for granted, until the next call, what these equations say of the pointers that numbers lead to.
    pub fn assume_conversions(&self, equations: &[(Term, Term)]) {
        let mut pointers = self.pointers.borrow_mut();
        pointers.clear();
        self.is_in_case.set(true);
        for &(place, value) in equations {
            let (Kind::ObjectAt(number) | Kind::OffsetAt(number)) = place.kind() else { continue };
            let pointer =
                pointers.entry(number).or_insert(Value { bits: number.offset_at(), object: Some(number.object_at()) });
            if let Kind::ObjectAt(_) = place.kind() { pointer.object = Some(value) } else { pointer.bits = value }
        }
    }

    /// The shared slots that have one closed value in every function but the start function, with those values.
    ///
    /// All those functions run within the start function's calls. A slot that is closed after such a call is outside the
    /// callee's footprint, so it had that value all the while.
    pub fn fixed_state(&self) -> Result<State, Stop> {
        let view =
            View { summarised: self.program.functions.indices().map(|id| id.raw()).collect(), ..View::default() };
        let exits = self.exits(&view, Point::Entry(self.program.start), &self.initial_state())?;
        let has_loop = exits.blocks.iter().any(|(point, ..)| matches!(point, Point::At(..)));
        let mut fixed = State::default();
        for (slot, value) in exits.calls.first().filter(|_| !has_loop).iter().flat_map(|call| call.after.slots()) {
            if self.layout.is_shared(slot)
                && !value.contains(Contents::VARIABLES)
                && exits.calls.iter().all(|call| call.after.get(slot) == Some(value))
            {
                fixed.set(slot, value);
            }
        }
        Ok(fixed)
    }
}
