//! The second solver: Z3's own theories, on the text that `--dump-smt` writes.
//!
//! Bit-blasting, Z3's default, takes exponential time on identities between products. So other methods of Z3's get a
//! bounded turn first. The order and the budgets change only the time, and never the answer.

use z3::{Params, Probe, SatResult, Solver, Tactic};

use super::{Detail, Script};
use crate::kernel::logic::{Contents, Meter, Term, z3_calls};
use crate::task::Stop;

/// The budget of a bounded turn, in Z3's units of resource. It is about a second.
const TURN: u32 = 1_000_000;
/// Z3 reads a budget of 0 as no limit.
const UNLIMITED: u32 = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// The only method whose models count.
    BitBlasting,
    /// Splits cases, eliminates variables, and compares sums of monomials.
    Polynomials,
    /// Translates vectors to integers modulo 2ⁿ.
    Integers,
}

/// Whether Z3 finds that the formula and its axioms have no model. It gets all the time there is.
pub(crate) fn z3_refutes(formula: Term, meter: &Meter) -> Result<bool, Stop> {
    if let Some(value) = formula.value() {
        return Ok(value == 0);
    }
    z3_calls::check_version()?;
    let has_arithmetic = formula.contains(Contents::ARITHMETIC) && !formula.contains(Contents::FLOAT);
    let turns = [
        (has_arithmetic && formula.contains(Contents::PRODUCT), Method::Polynomials, TURN / 4),
        (has_arithmetic, Method::BitBlasting, TURN),
        (has_arithmetic, Method::Integers, 2 * TURN),
        (true, Method::BitBlasting, UNLIMITED),
    ];
    for (_, method, budget) in turns.into_iter().filter(|&(suits, ..)| suits) {
        match method.check(formula, budget, meter)? {
            SatResult::Unsat => return Ok(true),
            SatResult::Sat if method == Method::BitBlasting => return Ok(false),
            SatResult::Sat | SatResult::Unknown => {}
        }
    }
    Err(Stop::Incomplete("Z3 cannot decide an obligation of the proof".into()))
}

impl Method {
    pub(super) fn check(self, formula: Term, budget: u32, meter: &Meter) -> Result<SatResult, Stop> {
        let script = Script::of(formula, if self == Self::Polynomials { Detail::Ring } else { Detail::Exact });
        let solver = match self {
            Self::BitBlasting if script.has_floats => float_tactic().solver(),
            Self::BitBlasting => Solver::new_for_logic(script.logic()).unwrap_or_default(),
            Self::Polynomials => polynomial_tactic().solver(),
            Self::Integers => integer_tactic().solver(),
        };
        let mut params = Params::new();
        params.set_u32("rlimit", budget);
        solver.set_params(&params);
        solver.from_string(script.commands);
        // Z3 asserts nothing of a text that it cannot read, and would then find a model.
        if solver.get_assertions().is_empty() {
            return Err(Stop::Internal("Z3 cannot read an obligation of the proof".into()));
        }
        let answer = z3_calls::supervised(meter, || solver.get_statistics(), || solver.check())?;
        tracing::debug!(method = ?self, ?answer, "Z3 has had a turn");
        Ok(answer)
    }
}

fn sequence(names: &[&str]) -> Tactic {
    names.iter().fold(Tactic::create_skip(), |before, name| before.and_then(&Tactic::new(name)))
}

/// Hands the circuits to the SAT solver, which is several times faster on them than Z3's default for floats.
fn float_tactic() -> Tactic {
    let to_vectors = sequence(&["simplify", "propagate-values", "solve-eqs", "fpa2bv", "simplify"]);
    let without_arrays = sequence(&["bvarray2uf", "ackermannize_bv"]);
    let to_bits = sequence(&["propagate-values", "solve-eqs", "simplify", "max-bv-sharing", "bit-blast", "aig"]);
    let decide = Tactic::cond(&Probe::new("is-propositional"), &Tactic::new("sat"), &Tactic::new("smt"));
    to_vectors.and_then(&without_arrays).and_then(&to_bits).and_then(&decide)
}

fn polynomial_tactic() -> Tactic {
    let mut params = Params::new();
    params.set_bool("som", true);
    params.set_u32("som_blowup", 100_000);
    let expand = Tactic::new("simplify").with(&params);
    let split = sequence(&["simplify", "propagate-values", "solve-eqs", "cofactor-term-ite"]);
    let eliminate = expand.and_then(&Tactic::new("solve-eqs")).and_then(&expand);
    split.and_then(&eliminate).and_then(&sequence(&["bv-canonical-sums", "propagate-values", "smt"]))
}

fn integer_tactic() -> Tactic {
    const INT_BLASTING: u32 = 2;
    let mut params = Params::new();
    params.set_u32("bv.solver", INT_BLASTING);
    sequence(&["simplify", "propagate-values", "solve-eqs"]).and_then(&Tactic::new("smt").with(&params))
}
