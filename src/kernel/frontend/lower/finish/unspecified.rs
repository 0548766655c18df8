//! Results of which the standard gives only the sign, as for `strcmp`, or only whether they are zero, as for `signbit`.
//!
//! Such a result is arbitrary. Nearly every program only compares it with zero, and then any one value stands for all.

use super::holders::Holders;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::calls::CallSite;
use crate::kernel::program::build::{self, binary, cast, literal, with};
use crate::kernel::program::{BinaryOp, Choice, Expr, ExprKind, Op, Ty, UnaryOp, VarId};

const UNSIGNED: Ty = build::unsigned(32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unspecified {
    /// A magnitude from 1 to 2^16. That covers the difference of two bytes and a bit of `<ctype.h>`'s table, and its
    /// negation does not overflow.
    Magnitude,
    /// Any `int` but 0.
    Nonzero,
}

impl<'t> Lowering<'t> {
    pub fn deliver_unspecified(&mut self, value: Expr, open: Unspecified, site: &CallSite<'t>) {
        let target = self.temporary(value.ty);
        self.emit(Op::Assign { target, value }, site.at);
        self.unspecified.extend(self.is_strict().then_some((target, open)));
        self.deliver(site, self.variable(target));
    }

    /// Adds the choice to each result of which the program may see more than is specified.
    pub fn open_unspecified_results(&mut self) {
        for (result, open) in std::mem::take(&mut self.unspecified) {
            let holders = Holders::of(result, keeps_sign_known, &self.program);
            let is_test = |expr: &Expr| match &expr.kind {
                ExprKind::Binary(op, left, right)
                    if [left, right].iter().any(|side| build::bits_of(side) == Some(0)) =>
                {
                    matches!(op, BinaryOp::Equal | BinaryOp::NotEqual)
                        || (open == Unspecified::Magnitude && op.is_comparison())
                }
                _ => false,
            };
            if holders.escape(&self.program, is_test) {
                self.choose_after_assignment(result, open);
            }
        }
    }

    fn choose_after_assignment(&mut self, result: VarId, open: Unspecified) {
        let Some(edge) = self.program.edges.position(|edge| edge.op.targets() == [result]) else { return };
        let (end, origin) = (self.program.edges[edge].to, self.program.edges[edge].origin.clone());
        let function = self.program.locations[end].function;
        self.frame.function = function;
        let (target, value) = (self.temporary(UNSIGNED), self.variable(result));
        let mask = |op| binary(BinaryOp::Subtract, literal(UNSIGNED, 0), cast(UNSIGNED, with(op, value.clone(), 0)));
        let any = self.variable(target);
        let nonzero = match open {
            Unspecified::Magnitude => {
                let magnitude = with(BinaryOp::Add, with(BinaryOp::And, any, 0xffff), 1);
                binary(BinaryOp::Subtract, binary(BinaryOp::Xor, magnitude, mask(BinaryOp::Less)), mask(BinaryOp::Less))
            }
            Unspecified::Nonzero => binary(BinaryOp::Or, any.clone(), cast(UNSIGNED, with(BinaryOp::Equal, any, 0))),
        };
        let value = cast(value.ty, binary(BinaryOp::And, nonzero, mask(BinaryOp::NotEqual)));
        let choice = Choice::Library(self.program.functions[function].name.trim_start_matches("__mc_").into());
        let [first, second] = [(); 2].map(|()| self.program.add_location(function));
        self.program.edges[edge].to = first;
        self.program.add_edge(first, second, Op::Havoc { target, choice }, origin.clone());
        self.program.add_edge(second, end, Op::Assign { target: result, value }, origin);
    }
}

/// The operand of an operation whose result's sign depends on nothing but the operand's.
fn keeps_sign_known(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Unary(UnaryOp::Negate, operand) => Some(operand),
        ExprKind::Cast(operand) if build::is_widening(operand.ty, expr.ty) => Some(operand),
        _ => None,
    }
}
