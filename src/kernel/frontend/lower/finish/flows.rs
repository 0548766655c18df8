//! Follows a value through the variables of the finished automata.

use rustc_hash::FxHashSet;

use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::tree::Entity;
use crate::kernel::program::{Expr, ExprKind, FunctionId, Op, Program, VarId};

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
                match &edge.op {
                    Op::Assign { target, value } => holders.note(*target, value),
                    Op::Call(call) => {
                        let callee = &program.functions[call.callee];
                        for (&parameter, argument) in callee.parameters.iter().zip(&call.arguments) {
                            holders.note(parameter, argument);
                        }
                        for (&target, result) in call.results.iter().zip(&callee.results) {
                            if holders.variables.contains(result) {
                                holders.variables.insert(target);
                            }
                        }
                    }
                    _ => {}
                }
            }
        }
        holders
    }

    fn note(&mut self, target: VarId, value: &Expr) {
        if self.carries(value) {
            self.variables.insert(target);
        }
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
    /// `None` if no run can call the model.
    pub(super) fn model_function(&self, name: &str) -> Option<FunctionId> {
        let Entity::Routine(routine) = self.tree.models.get(name)? else { return None };
        self.functions.get(routine).copied()
    }
}
