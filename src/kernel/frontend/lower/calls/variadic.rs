//! Passing variable arguments, in the layout that `VariadicSlot` describes.

use super::{Argument, Value};
use crate::kernel::frontend::layout::VariadicSlot;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::expressions::places::Lvalue;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::program::{Op, Role, Storage, Ty, VarId};

impl<'t> Lowering<'t> {
    /// Lays the arguments out in a new object, and gives the variable that points to it.
    pub(super) fn pass_variable_arguments(&mut self, arguments: &[Argument<'t>], at: Extent) -> VarId {
        let slot = |argument: &Argument| {
            self.tree.types.variadic_slot(&argument.source.expect("the lowering makes up no variable argument").ty)
        };
        let slots: Vec<VariadicSlot> = arguments.iter().map(slot).collect();
        let (target, site) =
            (self.temporary(Ty::Pointer), self.anonymous_site("variable arguments", Storage::Local, at));
        let size = self.target.size(slots.iter().map(|slot| slot.size).sum());
        self.emit(Op::Allocate { target, site, size, zeroed: false }, at);
        let mut start = 0;
        for (argument, slot) in arguments.iter().zip(slots) {
            let [tag, place] = [start, start + slot.offset]
                .map(|offset| Lvalue::Memory(self.target.advance(self.variable(target), offset)));
            if self.is_strict() {
                self.write(&tag, self.target.size(slot.tag), at, Role::Plain);
            }
            match &argument.value {
                Value::Scalar(value) => self.write(&place, value.clone(), at, Role::Plain),
                Value::Record(source, ty) => self.copy(&place, source, ty, at, Role::Plain),
            }
            start += slot.size;
        }
        target
    }
}
