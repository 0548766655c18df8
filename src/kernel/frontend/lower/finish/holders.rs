//! Follows a value through the variables of the finished automata.

use rustc_hash::FxHashSet;

use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::tree::Entity;
use crate::kernel::program::{Expr, ExprKind, FunctionId, Op, Program, VarId, flows};

/// The variables that may hold a value, or one that is made from it in a way that the caller allows.
pub(super) struct Holders {
    variables: FxHashSet<VarId>,
    /// Gives the operand that an expression passes on.
    passes_on: fn(&Expr) -> Option<&Expr>,
}

impl Holders {
    pub fn of(first: VarId, passes_on: fn(&Expr) -> Option<&Expr>, program: &Program) -> Self {
        let mut holders = Self { variables: FxHashSet::from_iter([first]), passes_on };
        let mut known = 0;
        while known < holders.variables.len() {
            known = holders.variables.len();
            for edge in &program.edges {
                flows(program, &edge.op, |target, value| {
                    if holders.carries(value) {
                        holders.variables.insert(target);
                    }
                });
            }
        }
        holders
    }

    /// Whether the expression may have the value.
    pub fn carries(&self, expr: &Expr) -> bool {
        match expr.kind {
            ExprKind::Var(variable) => self.variables.contains(&variable),
            _ => (self.passes_on)(expr).is_some_and(|operand| self.carries(operand)),
        }
    }

    /// Whether the value gets anywhere but into a variable, or into an expression that `may_use` it as an operand.
    pub fn escape(&self, program: &Program, may_use: impl Fn(&Expr) -> bool) -> bool {
        let mut escapes = false;
        for edge in &program.edges {
            let keeps_track = matches!(edge.op, Op::Assign { .. } | Op::Call(_) | Op::Mark(_));
            for expr in edge.op.expressions() {
                escapes |= !keeps_track && self.carries(expr);
                expr.walk(&mut |part| {
                    let uses_it = !self.carries(part) && part.operands().any(|operand| self.carries(operand));
                    escapes |= uses_it && !may_use(part);
                });
            }
        }
        escapes
    }
}

impl Lowering<'_> {
    /// The function of a library model, or `None` if no run can call it.
    pub(super) fn model_function(&self, name: &str) -> Option<FunctionId> {
        let Entity::Routine(routine) = self.tree.models.get(name)? else { return None };
        self.functions.get(routine).copied()
    }
}
