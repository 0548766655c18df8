//! Interned call stacks.

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;

use super::Encoding;
use crate::kernel::program::{EdgeId, FunctionId};

define_index_type! { pub(crate) struct StackId = u32; }

/// The top of a call stack.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub function: FunctionId,
    /// `None` for the start function, and for one that is encoded apart from its callers.
    pub caller: Option<(StackId, EdgeId)>,
    /// How many activations of the same function are below this one.
    pub activation: u32,
}

#[derive(Default)]
pub(super) struct Stacks {
    tops: IndexVec<StackId, Frame>,
    ids: FxHashMap<(FunctionId, Option<(StackId, EdgeId)>), StackId>,
}

impl Encoding<'_> {
    pub fn top(&self, stack: StackId) -> Frame {
        self.stacks.borrow().tops[stack]
    }

    /// From the top down.
    pub fn frames(&self, stack: StackId) -> impl Iterator<Item = Frame> {
        std::iter::successors(Some(self.top(stack)), |frame| Some(self.top(frame.caller?.0)))
    }

    pub fn enter(&self, function: FunctionId, caller: Option<(StackId, EdgeId)>) -> StackId {
        if let Some(&stack) = self.stacks.borrow().ids.get(&(function, caller)) {
            return stack;
        }
        let below = caller.filter(|_| self.facts.calls.functions[function].is_recursive);
        let earlier = below.and_then(|(stack, _)| self.frames(stack).find(|frame| frame.function == function));
        let activation = earlier.map_or(0, |frame| frame.activation + 1);
        let Stacks { tops, ids } = &mut *self.stacks.borrow_mut();
        *ids.entry((function, caller)).or_insert(tops.push(Frame { function, caller, activation }))
    }
}
