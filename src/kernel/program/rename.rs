//! Changing the operands of an operation in place, for the passes that copy code.

use smallvec::{SmallVec, smallvec};

use super::{Expr, ExprKind, Mark, Op, ThreadOp, VarId};

impl Expr {
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let (first, second) = match &mut self.kind {
            ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::Address(_) => (None, None),
            ExprKind::Load(operand) | ExprKind::Cast(operand) | ExprKind::Unary(_, operand) => (Some(operand), None),
            ExprKind::Binary(_, left, right) | ExprKind::Offset { pointer: left, index: right, .. } => {
                (Some(left), Some(right))
            }
        };
        first.into_iter().chain(second).map(|operand| &mut **operand)
    }

    /// Lets each subexpression be changed, operands first.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Self)) {
        self.operands_mut().for_each(|operand| operand.rewrite(change));
        change(self);
    }
}

impl Op {
    /// All its expressions, including those of a mark.
    pub fn expressions_mut(&mut self) -> SmallVec<[&mut Expr; 3]> {
        match self {
            Self::Assume { condition: operand, .. }
            | Self::Assign { value: operand, .. }
            | Self::Allocate { size: operand, .. }
            | Self::Free { pointer: operand } => smallvec![operand],
            Self::Store { address, value } => smallvec![address, value],
            Self::Copy { destination, source, size } => smallvec![destination, source, size],
            Self::Fill { destination, byte, size } => [destination, size].into_iter().chain(byte).collect(),
            Self::SetShadow { address, bits, size } => smallvec![address, bits, size],
            Self::Call(call) => call.arguments.iter_mut().collect(),
            Self::Mark(mark) => mark.expressions_mut(),
            Self::Thread(op) => op.expressions_mut(),
            Self::Skip
            | Self::Havoc { .. }
            | Self::Release { .. }
            | Self::Undefined(..)
            | Self::Halt(_)
            | Self::Unsupported(_)
            | Self::Violation(_) => SmallVec::new(),
        }
    }

    /// Replaces each variable, whether it is read or assigned.
    pub fn rename(&mut self, mut renamed: impl FnMut(VarId) -> VarId) {
        for expr in self.expressions_mut() {
            expr.rewrite(&mut |part| {
                if let ExprKind::Var(variable) = &mut part.kind {
                    *variable = renamed(*variable);
                }
            });
        }
        match self {
            Self::Assign { target: variable, .. }
            | Self::Havoc { target: variable, .. }
            | Self::Allocate { target: variable, .. }
            | Self::Release { pointer: variable }
            | Self::Mark(Mark::Bounds { pointer: variable, .. })
            | Self::Thread(ThreadOp::Await { is_stuck: variable, .. } | ThreadOp::Access { races: variable, .. }) => {
                *variable = renamed(*variable);
            }
            Self::Call(call) => call.results.iter_mut().for_each(|result| *result = renamed(*result)),
            _ => {}
        }
    }
}

impl Mark {
    fn expressions_mut(&mut self) -> SmallVec<[&mut Expr; 3]> {
        match self {
            Self::Output(operand)
            | Self::Arithmetic(operand)
            | Self::Uninitialised { address: operand, .. }
            | Self::Padding { address: operand, .. }
            | Self::Access { address: operand, .. }
            | Self::Aligned { pointer: operand, .. }
            | Self::Boolean { address: operand, .. }
            | Self::Bounds { size: operand, .. } => smallvec![operand],
            Self::OutputBytes { block, size } => smallvec![block, size],
            Self::Index { array, index, length } => smallvec![array, index, length],
            Self::LibraryCall { arguments, .. } | Self::Escape { arguments, .. } => arguments.iter_mut().collect(),
            Self::LibraryReturn(result) => result.iter_mut().collect(),
            Self::Call(_)
            | Self::Label(_)
            | Self::Fault(..)
            | Self::LoopEntry(_)
            | Self::AllocationFailure
            | Self::NoResult
            | Self::Operands(..)
            | Self::Update { .. } => SmallVec::new(),
        }
    }
}
