//! Makes each string of `argv` just before the program first reads its entry.
//!
//! A loop that makes them all would need an invariant about every entry, and no bounded search could get past it. The
//! runs are the same as long as every access to the array is found and reads a whole entry, so the loop stays if the
//! array is written, or if its address is stored, converted or given to an operation on blocks.

use super::holders::Holders;
use crate::kernel::frontend::library;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::program::build::{self, binary, cast, with};
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Op, Origin, Role, Ty, UnaryOp};

impl Lowering<'_> {
    pub fn make_arguments_on_demand(&mut self) {
        let names = [library::ARGUMENTS, library::MAKE_ARGUMENT, library::MAKE_ALL_ARGUMENTS];
        let [Some(arguments), Some(make), Some(make_all)] = names.map(|name| self.model_function(name)) else { return };
        let holders = Holders::of(self.program.functions[arguments].results[0], base, &self.program);
        let is_harmless = |expr: &Expr| match &expr.kind {
            ExprKind::Load(_) => expr.ty == Ty::Pointer,
            kind => matches!(kind, ExprKind::Unary(..) | ExprKind::Binary(..)),
        };
        if holders.escape(&self.program, is_harmless) {
            return;
        }
        for edge in &mut self.program.edges {
            if matches!(&edge.op, Op::Call(call) if call.callee == make_all) {
                edge.op = Op::Skip;
            }
        }
        for mut location in self.program.locations.indices() {
            let Some((_, edge)) = self.program.outgoing(location).next() else { continue };
            let mut indices = Vec::new();
            for expr in edge.op.expressions() {
                expr.walk(&mut |part| match &part.kind {
                    ExprKind::Load(address) if holders.carries(address) => indices.push(self.entry_index(address)),
                    _ => {}
                });
            }
            let origin = edge.origin.clone().map(|origin| Origin { role: Role::Plain, ..origin });
            for index in indices {
                location = self.program.insert(location, Op::call(make, vec![index], Vec::new()), origin.clone());
            }
        }
    }

    /// The index of the entry at this address. It is computed on integers, so that an entry past the end is reported at
    /// the access, and not as pointer arithmetic.
    fn entry_index(&self, address: &Expr) -> Expr {
        let size = Ty::Pointer.bytes(self.program.machine);
        match &address.kind {
            ExprKind::Offset { pointer, index, scale } if *scale == size => {
                binary(BinaryOp::Add, self.entry_index(pointer), cast(self.target.size_type(), (**index).clone()))
            }
            _ => with(BinaryOp::Divide, self.offset_of(address), size.into()),
        }
    }

    fn offset_of(&self, address: &Expr) -> Expr {
        let ty = self.target.size_type();
        match &address.kind {
            ExprKind::Offset { pointer, index, scale } => {
                let step = with(BinaryOp::Multiply, cast(ty, (**index).clone()), (*scale).into());
                binary(BinaryOp::Add, self.offset_of(pointer), step)
            }
            _ => build::unary(ty, UnaryOp::ObjectOffset, address.clone()),
        }
    }
}

fn base(pointer: &Expr) -> Option<&Expr> {
    if let ExprKind::Offset { pointer, .. } = &pointer.kind { Some(pointer) } else { None }
}
