//! Calls through summaries (Sharir and Pnueli, 1981).
//!
//! A summarised function is encoded once, apart from its callers. The invariant at its exit is its summary: it relates
//! the results and the footprint to the old values that the parameters and the footprint had at the entry.

use super::evaluate::Value;
use super::executor::Executor;
use super::guards::Flow;
use super::layout::{Slot, old};
use super::stacks::StackId;
use super::{Encoding, Point, State};
use crate::kernel::facts::Footprint;
use crate::kernel::logic::{Contents, OBJECT_BITS, Substitution, Symbol, Term};
use crate::kernel::program::{Call, FunctionId, Ty, VarId};

/// Wherever `guard` holds, a call has returned, and so the callee's summary holds of the values that it had.
#[derive(Clone)]
pub(crate) struct SummaryUse {
    pub guard: Term,
    pub callee: FunctionId,
    /// The caller's state after the call.
    pub after: State,
    /// The old values and the results.
    own: State,
}

impl Encoding<'_> {
    /// The state symbols that a call of the function may change.
    pub fn footprint(&self, function: FunctionId) -> &[Term] {
        self.footprints.get(&function).unwrap_or_else(|| {
            let Footprint { globals, regions, lives, sites } = Footprint::of(function, self.program, self.facts);
            let registries = lives.iter().filter_map(|class| self.layout.classes.get_index_of(class));
            let maps = regions.into_iter().flat_map(|region| self.maps_of_region(region));
            let maps = maps.chain(registries.flat_map(|index| [Slot::Sizes(index), Slot::Blocks(index)]));
            let mut symbols = self.symbols_of(globals);
            symbols.extend(maps.map(|slot| self.map_symbol(slot)));
            symbols.extend(sites.into_iter().map(|site| self.count_symbol(site)));
            self.footprints.insert(function, symbols)
        })
    }

    /// The symbols whose old values a summary may speak of.
    pub fn inputs_of(&self, function: FunctionId) -> Vec<Term> {
        [&self.symbols_of(self.program.functions[function].parameters.iter().copied()), self.footprint(function)]
            .concat()
    }

    /// The symbols to which a call gives new values.
    pub fn outputs_of(&self, function: FunctionId) -> Vec<Term> {
        [&self.symbols_of(self.program.functions[function].results.iter().copied()), self.footprint(function)].concat()
    }

    /// What a formula at the callee's exit says about one call. `None` if it speaks of the callee's locals.
    pub fn at_call(&self, call: &SummaryUse, formula: Term) -> Option<Term> {
        let value = |symbol: Term| {
            let Some(Symbol::State(slot)) = symbol.as_symbol() else { return None };
            call.own.get(slot).or_else(|| self.layout.is_shared(slot).then(|| call.after.value_of(symbol)))
        };
        let is_known = formula.symbols(Contents::STATE).into_iter().all(|symbol| value(symbol).is_some());
        is_known.then(|| Substitution::new(|_, symbol| value(symbol)).apply(formula))
    }

    pub(super) fn symbol(&self, slot: Slot, width: u8) -> Term {
        Term::symbol(Symbol::State(self.layout.number(slot)), width)
    }

    fn symbols_of(&self, variables: impl IntoIterator<Item = VarId>) -> Vec<Term> {
        let symbols = variables.into_iter().map(|variable| self.variable_symbols(variable));
        symbols.flat_map(|(bits, object)| [bits].into_iter().chain(object)).collect()
    }
}

impl Executor<'_> {
    /// Begins a procedure. One that has callers keeps the old values for its summary.
    pub(super) fn begin(&mut self, state: &mut State, function: FunctionId) -> StackId {
        let stack = self.encoding.enter(function, None);
        if function != self.program.start {
            for symbol in self.encoding.inputs_of(function) {
                state.assign(old(symbol), state.value_of(symbol));
            }
            self.bind(state, stack, &[]);
        }
        stack
    }

    /// Gives the flow after the call. If the callee may fail, another flow ends at its entry, and a fresh input decides
    /// between the two.
    pub(super) fn call_by_summary(&mut self, call: &Call, arguments: &[Value], mut flow: Flow) -> Option<Flow> {
        let (encoding, callee) = (self.encoding, call.callee);
        let (mut at_entry, mut own) = (flow.state.clone(), State::default());
        self.bind(&mut at_entry, encoding.enter(callee, None), arguments);
        encoding.inputs_of(callee).into_iter().for_each(|symbol| own.assign(old(symbol), at_entry.value_of(symbol)));
        if encoding.facts.calls.functions[callee].may_fail_or_recurse {
            let returns = Term::symbol(self.fresh(), 1);
            let guard = self.guards.and(flow.guard, !returns)?;
            self.end(Point::Entry(callee), Flow { guard, state: at_entry });
            flow.guard = self.guards.and(flow.guard, returns)?;
        }
        for &symbol in encoding.footprint(callee) {
            flow.state.assign(symbol, symbol.symbol_like(self.fresh()));
        }
        let after = flow.state.clone();
        for (index, &result) in self.program.functions[callee].results.iter().enumerate() {
            let ty = self.program.variables[result].ty;
            let object = (ty == Ty::Pointer).then(|| Term::symbol(self.fresh(), OBJECT_BITS));
            let value = Value { bits: Term::symbol(self.fresh(), self.width(ty)), object };
            self.write(&mut own, result, 0, value);
            if let Some(&target) = call.results.get(index) {
                self.assign(&mut flow.state, target, value);
            }
        }
        self.calls.push(SummaryUse { guard: self.guards.term(flow.guard), callee, after, own });
        Some(flow)
    }
}
