//! Interned call stacks.

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;

use super::Encoding;
use crate::kernel::program::{EdgeId, FunctionId};

define_index_type! { pub(crate) struct ContextId = u32; }

#[derive(Clone, Copy)]
pub(super) struct Context {
    pub function: FunctionId,
    /// `None` for the start function, and for one that is analysed apart from its callers.
    pub caller: Option<(ContextId, EdgeId)>,
    /// How many activations of the same function are below this one.
    pub activation: u32,
}

#[derive(Default)]
pub(super) struct Contexts {
    all: IndexVec<ContextId, Context>,
    ids: FxHashMap<(FunctionId, Option<(ContextId, EdgeId)>), ContextId>,
}

impl Encoding<'_> {
    pub(super) fn context(&self, id: ContextId) -> Context {
        self.contexts.borrow().all[id]
    }

    pub(super) fn enter(&self, function: FunctionId, caller: Option<(ContextId, EdgeId)>) -> ContextId {
        let Contexts { all, ids } = &mut *self.contexts.borrow_mut();
        *ids.entry((function, caller)).or_insert_with(|| {
            let below = |caller: Option<(ContextId, EdgeId)>| caller.map(|(id, _)| all[id]);
            let nearest = below(caller).filter(|_| self.facts.calls.functions[function].is_recursive);
            let earlier = std::iter::successors(nearest, |context| below(context.caller))
                .find(|context| context.function == function);
            all.push(Context { function, caller, activation: earlier.map_or(0, |context| context.activation + 1) })
        })
    }
}
