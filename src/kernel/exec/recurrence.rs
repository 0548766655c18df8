//! Notices that a run has come back to a state from which it can do the same again, by Brent's method (1980).
//!
//! The states that agree in memory, and in the live variables that can bear on the cycle, make a recurrent set: the inputs
//! that led from one of them to another do so from each. The call that was under way at the first must not have returned.

use rustc_hash::FxHashMap;

use super::checkpoint::Description;
use super::state::Register;
use super::{Pointer, State};
use crate::kernel::facts::{Calls, Liveness, Order, edges_of_cycle, relevant_variables};
use crate::kernel::program::{EdgeId, FunctionId, Program, Ty, VarId};

/// Comparisons of memory may look at so many bytes at the start of a run, and at so many more for each of its steps.
const FIRST_ALLOWANCE: u64 = 1 << 20;
const ALLOWANCE_PER_STEP: u64 = 64;

#[derive(Default)]
pub(super) struct Recurrence {
    watches: FxHashMap<EdgeId, Watch>,
    compared: u64,
}

/// For one check.
struct Watch {
    variables: Vec<VarId>,
    /// How often the run has come here since `earlier`, and after how many times that is replaced.
    visits: u64,
    patience: u64,
    earlier: Option<Earlier>,
}

struct Earlier {
    /// The variables' values, or offsets for pointers.
    numbers: Vec<Option<u128>>,
    call: (usize, u64),
    /// Since the numbers first came back: all of the state at that time, and the steps of the run until then.
    whole: Option<(Vec<u8>, u64)>,
}

impl Recurrence {
    pub fn new(program: &Program) -> Self {
        if program.termination_checks().next().is_none() {
            return Self::default();
        }
        let (calls, order, mut liveness) =
            (Calls::of(program), Order::of(program), FxHashMap::<FunctionId, Liveness>::default());
        let watch = |check: EdgeId| {
            let location = program.edges[check].from;
            let function = program.locations[location].function;
            let liveness = liveness.entry(function).or_insert_with(|| Liveness::of(function, program, &calls));
            let relevant = relevant_variables(program, &edges_of_cycle(program, &order, &calls, check));
            let matters = |&id: &VarId| {
                relevant[id] && (program.variables[id].function.is_none() || liveness.is_live(id, location))
            };
            (
                check,
                Watch {
                    variables: program.variables.indices().filter(matters).collect(),
                    visits: 0,
                    patience: 1,
                    earlier: None,
                },
            )
        };
        Self { watches: program.termination_checks().map(watch).collect(), compared: 0 }
    }

    pub fn reset(&mut self) {
        self.watches.values_mut().for_each(Watch::reset);
        self.compared = 0;
    }

    pub fn enter_loop(&mut self, check: EdgeId) {
        self.watches.get_mut(&check).into_iter().for_each(Watch::reset);
    }

    /// If the state recurs, how many steps the run had taken when it was last in it.
    pub fn visit(&mut self, check: EdgeId, state: &State, steps: u64) -> Option<u64> {
        let watch = self.watches.get_mut(&check)?;
        let numbers = watch.variables.iter().map(|&id| match state.registers[id] {
            Register::Holds(bits) if state.program.variables[id].ty == Ty::Pointer => {
                Some(Pointer::unpack(bits).offset.into())
            }
            Register::Holds(bits) => Some(bits),
            _ => None,
        });
        let cost = self.compared + state.memory.footprint() as u64;
        watch.visits += 1;
        match watch.earlier.as_mut().filter(|earlier| state.is_under_way(earlier.call)) {
            Some(earlier)
                if earlier.numbers.iter().copied().eq(numbers.clone())
                    && cost < FIRST_ALLOWANCE + ALLOWANCE_PER_STEP * steps =>
            {
                self.compared = cost;
                let whole = Description::of(state, &watch.variables);
                match &earlier.whole {
                    Some((known, since)) if *known == whole => return Some(*since),
                    Some(_) => {}
                    None => {
                        (earlier.whole, earlier.call, watch.visits) = (Some((whole, steps)), state.innermost_call(), 0)
                    }
                }
            }
            Some(_) => {}
            None => (watch.visits, watch.patience) = (1, 1),
        }
        if watch.visits >= watch.patience {
            watch.earlier = Some(Earlier { numbers: numbers.collect(), call: state.innermost_call(), whole: None });
            (watch.visits, watch.patience) = (0, watch.patience.saturating_mul(2));
        }
        None
    }
}

impl Watch {
    fn reset(&mut self) {
        (self.patience, self.earlier) = (1, None);
    }
}
