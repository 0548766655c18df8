//! The second solver: Z3's own theories, on the text that `--dump-smt` writes.

use z3::SatResult;

use super::Script;
use crate::kernel::logic::{Meter, Term, z3_calls};
use crate::task::Stop;

/// Whether Z3 finds that the formula and its axioms have no model. It gets all the time there is.
pub(crate) fn z3_refutes(formula: Term, meter: &Meter) -> Result<bool, Stop> {
    if let Some(value) = formula.value() {
        return Ok(value == 0);
    }
    z3_calls::check_version()?;
    let script = Script::of(formula);
    let solver = z3::Solver::new_for_logic(script.logic()).unwrap_or_default();
    solver.from_string(script.commands);
    match z3_calls::supervised(meter, || solver.get_statistics(), || solver.check())? {
        SatResult::Unknown => Err(Stop::Incomplete("Z3 cannot decide an obligation of the proof".into())),
        answer => Ok(answer == SatResult::Unsat),
    }
}
