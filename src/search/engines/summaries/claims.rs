//! What to claim of a callee, so that a path through its call becomes infeasible.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::kernel::encode::{Encoding, SummaryUse, old};
use crate::kernel::logic::{Contents, Kind, Model, Substitution, Symbol, Term, subterms};
use crate::kernel::program::FunctionId;
use crate::kernel::system::{Procedures, System, Unfolding};
use crate::search::path::projection::eliminate_inputs;
use crate::search::path::{Trace, is_about_state};

/// A feasible path of an abstraction.
pub(super) struct Run<'a> {
    procedures: &'a Procedures<'a>,
    trace: &'a Trace,
    unfolding: Unfolding<'a>,
    /// They hold in the model, and are enough for the path to be taken.
    literals: Vec<Term>,
    /// The parts of the literals that depend on inputs.
    read: FxHashSet<Term>,
}

/// A call that has returned on a run.
pub(super) struct Return<'a> {
    position: usize,
    pub call: &'a SummaryUse,
    /// The results and the cells and globals of the footprint whose new values the run depends on.
    pub outputs: Vec<Term>,
}

impl<'a> Run<'a> {
    /// Of the trace's first so many blocks.
    pub fn new(procedures: &'a Procedures, abstraction: &'a dyn System, trace: &'a Trace, length: usize) -> Self {
        let mut unfolding = Unfolding::from(abstraction, abstraction.block(trace.blocks[0]).from);
        let literals = trace.model.implicant(Term::all(trace.blocks[..length].iter().map(|&id| unfolding.extend(id))));
        let read = subterms(literals.iter().copied(), |term| term.contains(Contents::INPUT)).into_iter().collect();
        Self { procedures, trace, unfolding, literals, read }
    }

    /// The last comes first. `skipped` blocks at the start are not the procedures' own.
    pub fn returns(&mut self, skipped: usize) -> Vec<Return<'a>> {
        let mut returns = Vec::new();
        for position in (skipped..self.unfolding.len()).rev() {
            for (call, _) in self.procedures.calls(self.unfolding.places(position)[0].0).iter().rev() {
                if self.trace.model.holds(self.unfolding.at(position, call.guard)) {
                    let mut returned = Return { position, call, outputs: Vec::new() };
                    for symbol in self.encoding().outputs_of(call.callee) {
                        let places = self.read_places(&returned, symbol);
                        returned.outputs.extend(places);
                    }
                    // What the call gives is likely to depend on what the place held before.
                    let earlier =
                        returned.outputs.iter().filter_map(|&place| self.value(&returned, before(place))).collect_vec();
                    self.read.extend(subterms(earlier, |term| term.contains(Contents::INPUT)));
                    returns.push(returned);
                }
            }
        }
        returns
    }

    /// Whether the claim is false of the call.
    pub fn breaks(&mut self, returned: &Return, claim: Term) -> bool {
        self.value(returned, claim).is_some_and(|instance| !self.trace.model.holds(instance))
    }

    /// For each output in the footprint, that the call leaves it as it is.
    pub fn frames(&self, returned: &Return) -> Vec<Term> {
        let footprint = self.encoding().footprint(returned.call.callee);
        let is_kept = |place: &&Term| footprint.contains(&place.symbols(Contents::STATE)[0]);
        returned.outputs.iter().filter(is_kept).map(|&place| place.equals(before(place))).collect()
    }

    /// That the call does not lead from what the run knows before it to what the run needs after it. The second claim
    /// excludes only the model's own values.
    pub fn needs(&mut self, returned: &Return) -> Vec<Term> {
        let scalars = self.encoding().inputs_of(returned.call.callee).into_iter().filter(|symbol| !symbol.is_map());
        let cells = returned.outputs.iter().copied().filter(|place| place.as_symbol().is_none());
        let places = scalars.chain(cells).map(before).chain(returned.outputs.iter().copied());
        let values = places.filter_map(|place| Some((place, self.value(returned, place)?))).collect_vec();
        let cube = Term::all(self.project(&values, unknown));
        let point = Term::all(values.iter().map(|&(place, value)| place.equals(self.trace.model.constant(value))));
        vec![!cube, !(cube & point)]
    }

    /// For a run through a function: that every call gives the outputs what this one does, or each on its conditions.
    pub fn effects(&mut self, function: FunctionId, outputs: &[Term]) -> Vec<Term> {
        let (inputs, layout) = (self.encoding().inputs_of(function), &self.encoding().layout);
        let values = outputs.iter().map(|&place| (place, self.unfolding.at(self.unfolding.len(), place))).collect_vec();
        let literals = self.project(&values, |symbol| match symbol.as_symbol() {
            _ if inputs.contains(&symbol) => old(symbol),
            Some(Symbol::State(slot)) if layout.is_shared(slot) => symbol,
            _ => unknown(symbol),
        });
        let is_effect = |literal: &Term| subterms([*literal], |_| true).iter().any(|part| outputs.contains(part));
        let (effects, conditions): (Vec<_>, Vec<_>) = literals.into_iter().partition(is_effect);
        let conditional = Term::all(conditions).implies(Term::all(effects.iter().copied()));
        effects.into_iter().chain([conditional]).collect()
    }

    fn encoding(&self) -> &'a Encoding<'a> {
        self.procedures.encoding()
    }

    /// A term about the callee's exit, as one about the run's inputs.
    fn value(&mut self, returned: &Return, term: Term) -> Option<Term> {
        Some(self.unfolding.at(returned.position, self.encoding().at_call(returned.call, term)?))
    }

    /// The output if the run reads it, or for a map the cells that it reads.
    fn read_places(&mut self, returned: &Return, symbol: Term) -> Vec<Term> {
        let Some(value) = self.value(returned, symbol).filter(|value| self.read.contains(value)) else {
            return Vec::new();
        };
        let cell = |read: &Term| match read.kind() {
            Kind::Select(map, index) if map == value => Some(symbol.select(self.trace.model.constant(index))),
            _ => None,
        };
        if symbol.is_map() { self.read.iter().filter_map(cell).sorted().dedup().collect() } else { vec![symbol] }
    }

    /// What the run implies about places that have these values. `rename` gets the symbols of the run's first state.
    fn project(&self, values: &[(Term, Term)], rename: impl Fn(Term) -> Term) -> Vec<Term> {
        let mut naming = Substitution::new(|kind, symbol| matches!(kind, Symbol::State(_)).then(|| rename(symbol)));
        let (mut model, mut definitions): (Model, _) = (self.trace.model.clone(), Term::boolean(true));
        for (index, &(place, value)) in values.iter().enumerate() {
            // The place's own symbols mean something else on the run, so a new input stands in for it there.
            let stand_in = Term::symbol(Symbol::Input { index: index as u32, step: u32::MAX - 1 }, place.width());
            model = model.with(stand_in, self.trace.model.value(value));
            definitions = definitions & stand_in.equals(value);
            naming = naming.with(stand_in, place);
            if matches!(value.kind(), Kind::Select(map, _) if map.contains(Contents::INPUT)) {
                naming = naming.with(value, place);
            }
        }
        let literals = model.implicant(definitions).into_iter().chain(self.literals.iter().copied());
        let (general, _) = eliminate_inputs(literals.flat_map(|literal| naming.apply(literal).conjuncts()).collect());
        general.into_iter().filter(|&literal| is_about_state(literal)).collect()
    }
}

/// The value that a place had when the function was called.
fn before(place: Term) -> Term {
    Substitution::new(|_, symbol| Some(old(symbol))).apply(place)
}

/// An input in the place of a state symbol, so that projection eliminates it.
fn unknown(symbol: Term) -> Term {
    let Some(Symbol::State(index)) = symbol.as_symbol() else { return symbol };
    symbol.symbol_like(Symbol::Input { index, step: u32::MAX })
}

/// Whether the lemma is an equation that speaks of the output, which then is unlikely to have another value.
pub(super) fn defines(lemma: Term, output: Term) -> bool {
    matches!(lemma.kind(), Kind::Eq(..)) && subterms([lemma], |_| true).contains(&output)
}
