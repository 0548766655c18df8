//! Which of the models for formats a call needs. Reading them all takes longer than verifying a small program.

use crate::kernel::frontend::check::Checker;
use crate::kernel::frontend::library::{self, Printer, Rest, Sink};
use crate::kernel::frontend::tree::{Callee, Expr, ExprKind, RoutineId, Use};

impl Checker {
    /// Notes what the expression needs if it is a call of `printf` or its kin whose result is used.
    pub fn note_formats(&mut self, expr: &Expr) {
        let formats = self.printing(expr).map(|(_, is_literal)| Use::Formats { is_literal });
        self.unit.uses.extend(formats);
    }

    /// Undoes `note_formats` for a statement that discards the result and stores no text, since its literal format is
    /// only checked.
    pub fn spare_formats(&mut self, statement: &Expr) {
        if self.printing(statement).is_some_and(|(printer, _)| printer.sink != Sink::Buffer) {
            self.unit.uses.pop_if(|last| *last == Use::Formats { is_literal: true });
        }
    }

    /// The function, if its name is that of one that takes a format.
    pub fn formatter(&self, routine: RoutineId) -> Option<Printer> {
        let name = library::canonical(&self.tree.routines[routine].name);
        library::printer(name).filter(|printer| printer.rest != Rest::Nothing)
    }

    /// What the expression calls, and whether the lowering reads its format.
    fn printing(&self, expr: &Expr) -> Option<(Printer, bool)> {
        let ExprKind::Call(call) = &expr.kind else { return None };
        let Callee::Direct(routine) = call.callee else { return None };
        let printer = self.formatter(routine)?;
        let is_literal = self.tree.text(call.arguments.get(printer.text)?).is_some();
        Some((printer, is_literal && printer.rest == Rest::Arguments))
    }
}
