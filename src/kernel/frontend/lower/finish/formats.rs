//! Finds the literals that reach a call of `printf` or its kin through variables, as they do in a function that logs.
//!
//! The program is then lowered again, with a test for each of them before the loop that reads any format. That changes
//! no run, and spares a proof the invariants of the loop.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::expressions::places::Lvalue;
use crate::kernel::frontend::tree::{Duration, ObjectId};
use crate::kernel::program::{Expr, ExprKind, VarId, flows};

/// The literals that may be the format of each call, keyed by where the call starts.
pub(crate) type LiteralFormats = FxHashMap<u32, Vec<ObjectId>>;

impl Lowering<'_> {
    pub fn find_literal_formats(&self) -> LiteralFormats {
        if self.variable_formats.is_empty() {
            return LiteralFormats::default();
        }
        let literals: FxHashMap<&Expr, ObjectId> = (self.homes.iter_enumerated())
            .filter(|&(object, _)| matches!(self.tree.objects[object].duration, Duration::Text(_)))
            .filter_map(
                |(object, home)| if let Some(Lvalue::Memory(address)) = home { Some((address, object)) } else { None },
            )
            .collect();
        let sources = self.sources_of_pointers();
        let mut found = LiteralFormats::default();
        for (call, format) in &self.variable_formats {
            let (mut pending, mut seen) = (vec![format], FxHashSet::default());
            while let Some(value) = pending.pop() {
                if let (true, ExprKind::Var(variable)) = (seen.insert(value), &value.kind) {
                    pending.extend(sources.get(variable).into_iter().flatten());
                }
            }
            let formats = seen.into_iter().filter_map(|value| literals.get(value).copied()).sorted().collect_vec();
            found.extend((!formats.is_empty()).then_some((*call, formats)));
        }
        found
    }

    /// For each variable, the variables and addresses that are copied to it.
    fn sources_of_pointers(&self) -> FxHashMap<VarId, Vec<Expr>> {
        let mut sources = FxHashMap::<_, Vec<_>>::default();
        for edge in &self.program.edges {
            flows(&self.program, &edge.op, |target, value| {
                if value.operands().next().is_none() {
                    sources.entry(target).or_default().push(value.clone());
                }
            });
        }
        sources
    }
}
