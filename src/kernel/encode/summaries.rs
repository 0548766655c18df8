//! Recursive calls through summaries (Sharir and Pnueli, 1981).
//!
//! A recursive function is analysed once, apart from its callers. The invariant at its exit is its summary: it relates
//! the results and the globals to copies of the parameters and globals that were taken at the entry.

use super::evaluate::Value;
use super::executor::{Executor, Point};
use super::guards::Flow;
use super::state::State;
use crate::kernel::logic::{Contents, OBJECT_BITS, Substitution, Symbol, Term};
use crate::kernel::program::{Call, Ty, VarId};

/// No function is inlined into itself here, so the slots of second activations are free for the copies.
const COPIES: u32 = 1;

/// Wherever `guard` holds, a call has returned, and so the invariant at `exit` holds of the values that it had.
#[derive(Clone)]
pub(crate) struct SummaryUse {
    pub guard: Term,
    pub exit: Point,
    /// The caller's state after the call.
    values: State,
    /// The copies, the results and the assigned globals.
    own_slots: State,
}

impl SummaryUse {
    /// The symbols that a summary of this call is about: the copies, the results and the assigned globals.
    pub fn own_symbols(&self) -> Vec<Term> {
        let slots = self.own_slots.differences(&State::default()).into_iter();
        slots.filter_map(|(slot, term, _)| Some(term?.symbol_like(Symbol::State(slot)))).collect()
    }
}

impl super::Encoding<'_> {
    /// What a summary says about one call.
    pub fn apply_summary(&self, call: &SummaryUse, summary: Term) -> Term {
        let is_known = |part: &Term| {
            part.symbols(Contents::STATE).into_iter().all(|symbol| self.after_call(call, symbol).is_some())
        };
        Substitution::new(|_, symbol| self.after_call(call, symbol))
            .apply(Term::all(summary.conjuncts().into_iter().filter(is_known)))
    }

    /// The call's value for a symbol at the callee's exit. `None` for a local, which is not the caller's to know.
    pub fn after_call(&self, call: &SummaryUse, symbol: Term) -> Option<Term> {
        let Some(Symbol::State(slot)) = symbol.as_symbol() else { return None };
        let is_shared = match self.layout.variable(slot) {
            Some((variable, activation, _)) => activation == 0 && self.program.variables[variable].function.is_none(),
            None => self.layout.is_memory(slot),
        };
        call.own_slots.get(slot).or_else(|| is_shared.then(|| call.values.value_of(symbol)))
    }
}

impl Executor<'_> {
    /// One flow enters the callee and stays there; another passes over it. A fresh input decides between them.
    pub(super) fn call_by_summary(&mut self, call: &Call, arguments: &[Value], flow: Flow) -> Option<Flow> {
        let (function, callee) = (&self.program.functions[call.callee], self.encoding.enter(call.callee, None));
        let (globals, changes_memory) = self.encoding.facts.calls.effects(call.callee);
        let (mut inside, mut own_slots, mut state) = (flow.state.clone(), State::default(), flow.state);
        let copies = globals.iter().map(|&global| (global, self.read(&state, global, 0)));
        for (variable, value) in copies.chain(function.parameters.iter().copied().zip(arguments.iter().copied())) {
            self.write(&mut inside, variable, COPIES, value);
            self.write(&mut own_slots, variable, COPIES, value);
        }
        self.bind(&mut inside, callee, arguments);
        let returns = Term::symbol(self.fresh(), 1);
        let guard = self.guards.and(flow.guard, !returns)?;
        self.end(Point::At(callee, function.entry), Flow { guard, state: inside });

        for global in globals {
            let value = self.arbitrary(global);
            self.write(&mut state, global, 0, value);
            self.write(&mut own_slots, global, 0, value);
        }
        for (slot, old) in self.memory_slots(&state).into_iter().filter(|_| changes_memory) {
            state.set(self.encoding.layout.number(slot), old.symbol_like(self.fresh()));
        }
        let values = state.clone();
        for (index, &result) in function.results.iter().enumerate() {
            let value = self.arbitrary(result);
            self.write(&mut own_slots, result, 0, value);
            if let Some(&target) = call.results.get(index) {
                self.assign(&mut state, target, value);
            }
        }
        let guard = self.guards.and(flow.guard, returns)?;
        self.summary_uses.push(SummaryUse {
            guard: self.guards.term(guard),
            exit: Point::At(callee, function.exit),
            values,
            own_slots,
        });
        Some(Flow { guard, state })
    }

    fn arbitrary(&mut self, variable: VarId) -> Value {
        let ty = self.program.variables[variable].ty;
        let object = (ty == Ty::Pointer).then(|| Term::symbol(self.fresh(), OBJECT_BITS));
        Value { bits: Term::symbol(self.fresh(), self.width(ty)), object }
    }
}
