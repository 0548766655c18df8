//! The macros of glibc's `<ctype.h>`, which index tables that are larger than the arguments that C allows.

use super::operators::dereference;
use crate::kernel::frontend::check::{Checked, Checker};
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{Callee, Expr, ExprKind};
use crate::kernel::program::BinaryOp;

pub(super) enum Table {
    Classes,
    /// The function whose results it holds.
    Mapping(&'static str),
}

impl Checker {
    /// Which table the pointer is, if it is `*__ctype_b_loc()` or the like.
    pub(super) fn character_table(&self, pointer: &Expr) -> Option<Table> {
        let ExprKind::Read(place) = &pointer.kind else { return None };
        let ExprKind::Deref(location) = &place.kind else { return None };
        let ExprKind::Call(call) = &location.kind else { return None };
        let Callee::Direct(routine) = call.callee else { return None };
        match &*self.tree.routines[routine].name {
            _ if self.tree.routines[routine].body.is_some() => None,
            "__ctype_b_loc" => Some(Table::Classes),
            "__ctype_tolower_loc" => Some(Table::Mapping("tolower")),
            "__ctype_toupper_loc" => Some(Table::Mapping("toupper")),
            _ => None,
        }
    }

    pub(super) fn look_up(&mut self, table: Table, pointer: Expr, index: Expr, at: Extent) -> Checked<Expr> {
        match table {
            Table::Mapping(function) => self.call_model(function, vec![index], at),
            Table::Classes => {
                let index = self.call_model("__mc_character", vec![index], at)?;
                dereference(self.operation(BinaryOp::Add, pointer, index, at)?, at)
            }
        }
    }
}
