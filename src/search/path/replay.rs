//! From a model of a formula to the inputs of a run.

use rustc_hash::FxHashMap;

use crate::kernel::check::Counterexample;
use crate::kernel::encode::{Choice, Encoding, SERIAL_BITS, object};
use crate::kernel::exec::{ObjectId, Oracle, Request};
use crate::kernel::facts::RegionId;
use crate::kernel::logic::{Model, Term};
use crate::kernel::program::EdgeId;
use crate::kernel::system::{BEYOND, BlockId, ENTRY, System, Unfolding};
use crate::task::Stop;

/// A path from the entry, and inputs with which the system takes it. It ends at a sink, or its run goes on to one.
pub(crate) struct Trace {
    pub blocks: Vec<BlockId>,
    pub model: Model,
}

impl Trace {
    /// The path that a model takes through an unfolding from the entry.
    pub fn through(unfolding: &Unfolding, model: Model) -> Self {
        let taken = |step: &Vec<(BlockId, Term)>| Some(step.iter().find(|way| model.holds(way.1))?.0);
        Self { blocks: unfolding.steps().iter().map_while(taken).collect(), model }
    }

    /// Whether it recurses deeper than the system goes.
    pub fn is_too_deep(&self, system: &dyn System) -> bool {
        self.blocks.last().is_some_and(|&last| system.block(last).to == BEYOND)
    }

    pub fn unfold<'s>(&self, system: &'s dyn System) -> Unfolding<'s> {
        let mut unfolding = Unfolding::from(system, ENTRY);
        self.blocks.iter().for_each(|&block| _ = unfolding.extend(block));
        unfolding
    }

    pub fn replay(&self, system: &dyn System, max_steps: u64) -> Result<Counterexample, Stop> {
        replay(system.encoding(), &self.model, &self.unfold(system).choices(), max_steps)
    }
}

/// The inputs of the run that a model describes, if it really fails.
pub(crate) fn replay(
    encoding: &Encoding,
    model: &Model,
    choices: &[Choice],
    max_steps: u64,
) -> Result<Counterexample, Stop> {
    let (program, mut oracle) = (encoding.program, ModelOracle::new(encoding, model, choices));
    let mut run = |displacement| {
        oracle.displacement = displacement;
        Counterexample::find(program, &mut oracle, max_steps, encoding.meter.cancel)
    };
    match run(0) {
        // Formulas know less about addresses than the interpreter does. A model often has objects at the very ends of the
        // address space, where none can lie, and moving them all keeps their distances.
        Err(ending) if ending.is_safe() && encoding.facts.regions.looks_at_addresses(program) => {
            let moved = run(1 << (program.machine.pointer_bits() - 2));
            moved.map_err(|_| Stop::Undefined("a run that depends on where objects lie".into()))
        }
        result => result.map_err(|ending| ending.into_stop(program)),
    }
}

struct ModelOracle<'a> {
    encoding: &'a Encoding<'a>,
    model: &'a Model,
    /// For each edge and region, the inputs in the order of their occurrence.
    taken: FxHashMap<(EdgeId, Option<RegionId>), Vec<Term>>,
    /// What is added to each object's address.
    displacement: u128,
}

impl<'a> ModelOracle<'a> {
    /// The choices come in the order of execution.
    fn new(encoding: &'a Encoding<'a>, model: &'a Model, choices: &[Choice]) -> Self {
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
