//! The objects that a value may lead to, by inclusion (Andersen, 1994).
//!
//! Unification is too coarse for this: two buffers that `strlen` has seen would escape together.

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};

use crate::kernel::program::{Expr, ExprKind, Op, Program, SiteId, Ty, VarId, flows};

/// The sites that each variable and each object may lead to. An integer computed from an address leads to its object.
pub(crate) struct Escapes {
    variables: IndexVec<VarId, FixedBitSet>,
    /// What each site's objects hold as pointers, and as integers.
    contents: IndexVec<SiteId, [FixedBitSet; 2]>,
}

impl Escapes {
    pub fn of(program: &Program) -> Self {
        let mut this = Self {
            variables: index_vec![FixedBitSet::new(); program.variables.len()],
            contents: index_vec![Default::default(); program.sites.len()],
        };
        while program.edges.iter().filter(|edge| this.note(program, &edge.op)).count() > 0 {}
        this
    }

    /// The sites that the values lead to, directly or not.
    pub fn reachable_from<'e>(&self, values: impl IntoIterator<Item = &'e Expr>) -> Vec<SiteId> {
        let mut pending: Vec<_> = values.into_iter().flat_map(|value| self.targets(value).into_ones()).collect();
        let mut seen = FixedBitSet::with_capacity(self.contents.len());
        while let Some(site) = pending.pop() {
            if !seen.put(site) {
                pending.extend(self.contents[site].iter().flat_map(FixedBitSet::ones));
            }
        }
        seen.ones().map(SiteId::new).collect()
    }

    fn targets(&self, value: &Expr) -> FixedBitSet {
        let mut found = FixedBitSet::new();
        match &value.kind {
            _ if value.ty == Ty::BOOL => {}
            ExprKind::Var(variable) => found.union_with(&self.variables[*variable]),
            ExprKind::Address(site) => found.grow_and_insert(site.index()),
            ExprKind::Load(address) => {
                // A byte may be part of a stored pointer. A wider number is taken to read only what was stored as a
                // number.
                let is_number = matches!(value.ty, Ty::Int { bits: 9.., .. } | Ty::Float(_));
                for site in self.targets(address).ones() {
                    self.contents[site][usize::from(is_number)..].iter().for_each(|held| found.union_with(held));
                }
            }
            ExprKind::Offset { pointer, .. } => found = self.targets(pointer),
            ExprKind::Unary(_, operand) | ExprKind::Binary(_, operand, _) if operand.ty == Ty::Pointer => {}
            _ => value.operands().for_each(|operand| found.union_with(&self.targets(operand))),
        }
        found
    }

    /// Propagates across one operation, and says whether that added anything.
    fn note(&mut self, program: &Program, op: &Op) -> bool {
        let mut changed = false;
        flows(program, op, |target, value| {
            let targets = self.targets(value);
            changed |= include(&mut self.variables[target], &targets);
        });
        let mut stored = <[FixedBitSet; 2]>::default();
        let destination = match op {
            Op::Allocate { target, site, .. } => {
                return include(&mut self.variables[*target], &FixedBitSet::from_iter([site.index()]));
            }
            Op::Store { address, value } => {
                stored[usize::from(value.ty != Ty::Pointer)] = self.targets(value);
                address
            }
            Op::Copy { destination, source, .. } => {
                for site in self.targets(source).ones() {
                    stored.iter_mut().zip(&self.contents[site]).for_each(|(all, held)| all.union_with(held));
                }
                destination
            }
            _ => return changed,
        };
        for site in self.targets(destination).ones() {
            self.contents[site].iter_mut().zip(&stored).for_each(|(held, more)| changed |= include(held, more));
        }
        changed
    }
}

fn include(set: &mut FixedBitSet, more: &FixedBitSet) -> bool {
    let is_new = !more.is_subset(set);
    set.union_with(more);
    is_new
}
