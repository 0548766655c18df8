//! Turns statics that are only accessed at constant addresses back into variables, which invariants can speak of.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::kernel::passes::edit;
use crate::kernel::program::build::{self, base};
use crate::kernel::program::{Expr, ExprKind, Op, Program, SiteId, Storage, Ty, UnaryOp, Variable};

/// How the program uses its statics.
#[derive(Default)]
struct Usage {
    /// The type of the first access at each constant address.
    cells: BTreeMap<(SiteId, u64), Ty>,
    /// Those that must stay in memory.
    kept: FxHashSet<SiteId>,
    /// Those that may be read.
    read: FxHashSet<SiteId>,
}

/// With threads, the runs read the same inputs as before, in the same order.
pub(crate) fn promote(program: &mut Program) {
    let mut usage = Usage::default();
    for edge in &mut program.edges {
        if let Op::Mark(_) = edge.op {
            edge.op = Op::Skip;
        }
    }
    program.edges.iter().for_each(|edge| usage.note(program, &edge.op));
    let (mut variables, mut end) = (BTreeMap::new(), None);
    for (&(site, offset), ty) in &usage.cells {
        let Storage::Static { size, .. } = program.sites[site].storage else { continue };
        let own_end = offset.saturating_add(ty.bytes(program.machine));
        if own_end > size || end.replace((site, own_end)) > Some((site, offset)) {
            usage.kept.insert(site);
        }
    }
    for (&(site, offset), &ty) in usage.cells.iter().filter(|((site, _), _)| !usage.kept.contains(site)) {
        let Storage::Static { bytes, .. } = &program.sites[site].storage else { continue };
        let own = bytes.iter().skip(offset as usize).take(ty.bytes(program.machine) as usize);
        let value = build::from_bits(ty, own.rfold(0, |high, &byte| high << 8 | u128::from(byte)));
        let name = format!("{}+{offset}", program.sites[site].name);
        let target = program.variables.push(Variable { name, ty, function: None, declaration: None });
        edit::insert(program, program.entry(), Op::Assign { target, value });
        variables.insert((site, offset), (target, ty));
    }
    let variable = |address: &Expr| variables.get(&cell(address)?).copied();
    for edge in &mut program.edges {
        for expr in edge.op.expressions_mut() {
            expr.rewrite(&mut |part| {
                if let ExprKind::Load(address) = &part.kind
                    && let Some((variable, ty)) = variable(address)
                {
                    *part = build::cast(part.ty, Expr { ty, kind: ExprKind::Var(variable) });
                }
            });
        }
        let Op::Store { address, value } = &edge.op else { continue };
        if let Some((target, ty)) = variable(address) {
            edge.op = Op::Assign { target, value: build::cast(ty, value.clone()) };
        } else if !program.has_threads
            && matches!(base(address).kind, ExprKind::Address(site) if !usage.read.contains(&site))
        {
            edge.op = Op::Skip;
        }
    }
}

/// The static and the offset of a constant address.
pub(super) fn cell(address: &Expr) -> Option<(SiteId, u64)> {
    match &address.kind {
        ExprKind::Address(site) => Some((*site, 0)),
        ExprKind::Offset { pointer, index, scale } => {
            let ((site, offset), index) = (cell(pointer)?, index.integer().filter(|&index| index < 1 << 31)?);
            Some((site, (index as u64).checked_mul(*scale)?.checked_add(offset)?))
        }
        _ => None,
    }
}

impl Usage {
    fn note(&mut self, program: &Program, op: &Op) {
        let Op::Store { address, value } = op else {
            return op.expressions().into_iter().for_each(|expr| self.value(program, expr));
        };
        if let ExprKind::Address(site) = base(address).kind
            && matches!(program.sites[site].storage, Storage::Static { read_only: true, .. })
        {
            self.kept.insert(site);
        }
        self.access(program, address, value.ty);
        self.value(program, value);
    }

    fn access(&mut self, program: &Program, address: &Expr, ty: Ty) {
        let is_alike = |known: Ty| {
            known == ty || matches!((known, ty), (Ty::Int { bits, .. }, Ty::Int { bits: own, .. }) if bits == own)
        };
        let fits = cell(address).is_some_and(|cell| is_alike(*self.cells.entry(cell).or_insert(ty)));
        if let ExprKind::Address(site) = base(address).kind {
            self.kept.extend((!fits).then_some(site));
        }
        self.inspected(program, address);
    }

    /// A pointer that goes nowhere from here.
    fn inspected(&mut self, program: &Program, pointer: &Expr) {
        match &pointer.kind {
            ExprKind::Address(_) => {}
            ExprKind::Offset { pointer, index, .. } => {
                self.inspected(program, pointer);
                self.value(program, index);
            }
            _ => self.value(program, pointer),
        }
    }

    fn value(&mut self, program: &Program, value: &Expr) {
        match &value.kind {
            ExprKind::Address(site) => {
                [&mut self.kept, &mut self.read].into_iter().for_each(|sites| _ = sites.insert(*site))
            }
            ExprKind::Load(address) => {
                if let ExprKind::Address(site) = base(address).kind {
                    self.read.insert(site);
                }
                self.access(program, address, value.ty);
            }
            ExprKind::Unary(op, _) if *op != UnaryOp::Shadow => {
                value.operands().for_each(|operand| self.inspected(program, operand))
            }
            ExprKind::Binary(..) => value.operands().for_each(|operand| self.inspected(program, operand)),
            _ => value.operands().for_each(|operand| self.value(program, operand)),
        }
    }
}
