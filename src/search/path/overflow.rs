//! Whether a run wraps a signed number, which SV-COMP's tasks are meant never to do.

use crate::kernel::exec::{Observer, Value};
use crate::kernel::program::{BinaryOp, EdgeId, scalar};

/// Notices a signed sum, difference or product that wraps.
#[derive(Default)]
pub(crate) struct Overflow {
    pub has_happened: bool,
}

impl Observer for Overflow {
    fn operands(&mut self, _: EdgeId, op: BinaryOp, left: Value, right: Value) {
        let test = match op {
            BinaryOp::Add => BinaryOp::AddOverflows,
            BinaryOp::Subtract => BinaryOp::SubtractOverflows,
            BinaryOp::Multiply => BinaryOp::MultiplyOverflows,
            _ => return,
        };
        self.has_happened |=
            left.ty.is_signed() && scalar::binary(test, left.ty, right.ty, left.bits, right.bits) == Some(1);
    }
}
