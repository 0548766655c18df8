//! Where uninitialised values come from, and which variables and objects they may get to.

use rustc_hash::FxHashSet;

use crate::kernel::facts::{ClassId, Regions};
use crate::kernel::program::{Choice, EdgeId, Expr, ExprKind, Mark, Op, Program, VarId, flows};

#[derive(Default)]
pub(super) struct Reach {
    /// The edges that leave something uninitialised which may then be read.
    pub sources: FxHashSet<EdgeId>,
    pub variables: FxHashSet<VarId>,
    pub classes: FxHashSet<ClassId>,
}

pub(in crate::kernel::passes) fn may_be_read(program: &Program) -> bool {
    program.edges.indices().any(|edge| is_source(program, edge))
}

impl Reach {
    /// `is_checked` says that an operator's operands must be initialised, so that its result is.
    pub fn of(program: &Program, regions: &Regions, is_checked: impl Fn(&Expr) -> bool) -> Self {
        let mut this = Self::default();
        for (id, edge) in program.edges.iter_enumerated() {
            let class = match &edge.op {
                Op::Mark(Mark::Padding { address, gaps, is_new: true })
                    if gaps.iter().any(|gap| regions.is_accessed(address, gap.clone())) =>
                {
                    regions.class_of(address)
                }
                _ if !is_source(program, id) => continue,
                Op::Mark(Mark::Uninitialised { address, .. }) => regions.class_of(address),
                Op::Allocate { site, .. } => Some(regions.class_of_site(*site)),
                op => {
                    this.variables.extend(op.targets());
                    None
                }
            };
            this.classes.extend(class);
            this.sources.insert(id);
        }
        while program.edges.iter().filter(|edge| this.note(program, regions, &edge.op, &is_checked)).count() > 0 {}
        this
    }

    fn note(&mut self, program: &Program, regions: &Regions, op: &Op, is_checked: &impl Fn(&Expr) -> bool) -> bool {
        let mut changed = false;
        flows(program, op, |target, value| {
            changed |= self.carries(regions, value, is_checked) && self.variables.insert(target)
        });
        if let Op::Store { address, value } = op
            && self.carries(regions, value, is_checked)
        {
            changed |= regions.class_of(address).is_some_and(|class| self.classes.insert(class));
        }
        changed
    }

    pub fn holds(&self, regions: &Regions, address: &Expr) -> bool {
        regions.class_of(address).is_some_and(|class| self.classes.contains(&class))
    }

    fn carries(&self, regions: &Regions, value: &Expr, is_checked: &impl Fn(&Expr) -> bool) -> bool {
        match &value.kind {
            ExprKind::Var(variable) => self.variables.contains(variable),
            ExprKind::Load(address) => self.holds(regions, address),
            _ => !is_checked(value) && value.operands().any(|operand| self.carries(regions, operand, is_checked)),
        }
    }
}

fn is_source(program: &Program, edge: EdgeId) -> bool {
    match &program.edges[edge].op {
        Op::Havoc { target, choice: Choice::Uninitialised } => is_read_after(program, edge, *target),
        Op::Allocate { target, site, size, zeroed } => {
            let is_whole =
                |address: &Expr, bytes| address.kind == ExprKind::Var(*target) && size.integer() == Some(bytes);
            let is_written_at_once = program.outgoing(program.edges[edge].to).any(|(_, next)| match &next.op {
                Op::Store { address, value } => {
                    is_whole(address, value.ty.bytes(program.machine).into()) && !mentions(value, *target)
                }
                _ => false,
            });
            !(*zeroed || program.sites[*site].holds_inputs || is_written_at_once)
        }
        op => matches!(op, Op::Mark(Mark::Uninitialised { .. })),
    }
}

/// Whether some path from the edge reads the variable before it assigns it.
fn is_read_after(program: &Program, edge: EdgeId, variable: VarId) -> bool {
    let Some(function) = program.variables[variable].function.map(|function| &program.functions[function]) else {
        return true;
    };
    let (mut pending, mut seen) = (vec![program.edges[edge].to], FxHashSet::default());
    while let Some(location) = pending.pop() {
        if location == function.exit && function.results.contains(&variable) {
            return true;
        }
        for (_, edge) in program.outgoing(location) {
            let operands = if let Op::Mark(mark) = &edge.op { mark.expressions() } else { edge.op.expressions() };
            if operands.into_iter().any(|operand| mentions(operand, variable)) {
                return true;
            } else if !edge.op.targets().contains(&variable) && seen.insert(edge.to) {
                pending.push(edge.to);
            }
        }
    }
    false
}

fn mentions(expr: &Expr, variable: VarId) -> bool {
    expr.kind == ExprKind::Var(variable) || expr.operands().any(|operand| mentions(operand, variable))
}
