//! Proofs, and their checker.

use index_vec::IndexVec;

use super::invariants::{Invariants, needed_conjuncts};
use super::loop_invariants::{self, LoopInvariant};
use super::{Certificate, obligations, states};
use crate::coverage::Recorder;
use crate::kernel::encode::{Conjuncts, Cuts, Encoding, Graph, NodeId, Recursion, Runs, Valuation, Walk};
use crate::kernel::exec::{Interpreter, Oracle, Request};
use crate::kernel::facts::Facts;
use crate::kernel::logic::{Meter, Model, Term, z3_refutes};
use crate::kernel::program::{EdgeId, Expr, LocId, Program};
use crate::task::{Cancel, Stop};

/// More states than this at one node make no invariant worth printing.
const MOST_PRINTED_STATES: usize = 200;

pub(crate) enum Proof<'a> {
    /// Each block keeps them, and none leads from them to a sink. At the exit of a recursive function, a summary.
    Invariants(&'a Graph<'a>, Invariants),
    /// The same, as conditions on the program's variables.
    Conditions(&'a [(LocId, Expr)]),
    /// Each block keeps the invariants. No run errs within so many blocks, nor after so many that keep to them.
    KInduction { graph: &'a Graph<'a>, invariants: Conjuncts, steps: usize },
    /// No block leads out of these states.
    States(&'a Graph<'a>, IndexVec<NodeId, Vec<Valuation>>),
    /// No run errs within this bound, and none goes past it.
    Bound(&'a Encoding<'a>, u32),
    /// Each path ends safely, or takes a branch that no run takes.
    Paths(&'a Encoding<'a>),
    /// The program reads no input, and its run ends safely.
    OnlyRun,
}

pub(crate) struct CheckedProof {
    loop_invariants: Vec<LoopInvariant>,
    method: String,
    certificate: Certificate,
    is_confirmed_by_z3: bool,
}

impl CheckedProof {
    /// Checks a certificate with Z3 alone.
    pub fn of_certificate(program: &Program, certificate: Certificate, meter: &Meter) -> Result<Self, Stop> {
        let (loop_invariants, method) = (loop_invariants::trivial(program), certificate.method());
        Self { loop_invariants, method, certificate, is_confirmed_by_z3: false }.confirmed_by_z3(program, meter)
    }

    /// Derives the proof's obligations anew, and has Z3 decide them.
    pub fn confirmed_by_z3(self, program: &Program, meter: &Meter) -> Result<Self, Stop> {
        obligations(program, &self.certificate, meter, &mut |claim, formula| match z3_refutes(formula, meter)? {
            true => Ok(()),
            false => Err(Stop::Incomplete(format!("the certificate does not show that {claim}"))),
        })?;
        Ok(Self { is_confirmed_by_z3: true, ..self })
    }

    pub fn is_confirmed_by_z3(&self) -> bool {
        self.is_confirmed_by_z3
    }

    pub fn certificate(&self) -> &Certificate {
        &self.certificate
    }

    /// One for each loop of the source that a run may reach.
    pub fn loop_invariants(&self) -> &[LoopInvariant] {
        &self.loop_invariants
    }

    /// The kind of argument, in a few words: "inductive invariants".
    pub fn method(&self) -> &str {
        &self.method
    }
}

impl Proof<'_> {
    pub(super) fn check(self, program: &Program, recorder: &Recorder, cancel: &Cancel) -> Result<CheckedProof, Stop> {
        let encoding = match self {
            Self::Invariants(graph, _) | Self::KInduction { graph, .. } | Self::States(graph, _) => {
                Some(graph.encoding)
            }
            Self::Bound(encoding, _) | Self::Paths(encoding) => Some(encoding),
            Self::Conditions(_) | Self::OnlyRun => None,
        };
        let is_of_all_runs =
            encoding.is_none_or(|encoding| encoding.runs == Runs::All && std::ptr::eq(encoding.program, program));
        require(is_of_all_runs, "the proof is about other runs")?;
        let plain = |method: String, certificate| CheckedProof {
            loop_invariants: loop_invariants::trivial(program),
            method,
            certificate,
            is_confirmed_by_z3: false,
        };
        match self {
            Self::Invariants(graph, invariants) => check_invariants(graph, &invariants),
            Self::Conditions(conditions) => check_conditions(program, conditions, &Meter::new(recorder, cancel)),
            Self::KInduction { graph, invariants, steps } => check_induction(graph, &invariants, steps),
            Self::States(graph, states) => {
                require(states::are_closed(graph, &states)?, "the explicit states are not closed")?;
                let any_of = |states: &Vec<Valuation>| match states.len() {
                    0..=MOST_PRINTED_STATES => Term::any(states.iter().map(Valuation::formula)),
                    _ => Term::boolean(true),
                };
                let count: usize = states.iter().map(Vec::len).sum();
                Ok(checked(
                    graph,
                    &states.iter().map(any_of).collect(),
                    format!("a closed set of {count} explicit states"),
                    Certificate::of_states(graph, &states),
                ))
            }
            Self::Bound(encoding, bound) => {
                let unrolling = encoding.unroll(bound)?;
                require(encoding.meter.refutes(unrolling.error)?, "a run errs within the bound")?;
                require(encoding.meter.refutes(unrolling.beyond)?, "a run goes past the bound")?;
                Ok(plain(Certificate::Bound(bound).method(), Certificate::Bound(bound)))
            }
            Self::Paths(encoding) => {
                check_paths(encoding).map(|count| plain(format!("all {count} paths"), Certificate::Paths))
            }
            Self::OnlyRun => {
                require(only_run_is_safe(program, cancel)?, "the only run does not end safely")?;
                Ok(plain(Certificate::OnlyRun.method(), Certificate::OnlyRun))
            }
        }
    }
}

/// Whether the program reads no input, and ends without a failure.
pub(super) fn only_run_is_safe(program: &Program, cancel: &Cancel) -> Result<bool, Stop> {
    let outcome = Interpreter::new(program).run(&mut NoInputs, &mut (), u64::MAX, cancel);
    cancel.check()?;
    Ok(outcome.ending.is_safe())
}

fn check_invariants(graph: &Graph, invariants: &Invariants) -> Result<CheckedProof, Stop> {
    let conjuncts = invariants.iter().map(|invariant| invariant.conjuncts()).collect();
    let goals = [Graph::ERROR, Graph::BEYOND].map(|sink| (sink, Term::boolean(false)));
    let needed = needed_conjuncts(graph, &conjuncts, &goals, &|_| true)?
        .ok_or_else(|| failure("the invariants are not inductive"))?;
    let has_summaries = graph.nodes().iter().any(|node| !node.summary_uses.is_empty());
    let method = if has_summaries { "function summaries and inductive invariants" } else { "inductive invariants" };
    Ok(checked_with_formulas(graph, &needed, method.into(), None))
}

fn check_conditions(program: &Program, conditions: &[(LocId, Expr)], meter: &Meter) -> Result<CheckedProof, Stop> {
    let facts = Facts::of(program);
    let encoding = Encoding::new(program, &facts, meter, Runs::All);
    let graph = Graph::new(&encoding, Cuts::LoopHeads, Recursion::Summarised)?;
    check_invariants(
        &graph,
        &graph.nodes().indices().map(|node| Term::all(graph.conditions(node, conditions))).collect(),
    )
}

/// Gives their number. Only the branches that the solver has refuted are left out.
fn check_paths<'a>(encoding: &'a Encoding<'a>) -> Result<usize, Stop> {
    let meter = encoding.meter;
    let judge = |guard| Ok((!meter.has_refuted(guard)).then(Model::default));
    let (mut rest, mut count) = (Some(Walk::new(&judge)), 0);
    while let Some(walk) = rest {
        let path;
        (path, rest) = walk.advance(encoding)?;
        require(meter.refutes(path.error)? && meter.refutes(path.beyond)?, "a path does not end safely")?;
        count += 1;
    }
    Ok(count)
}

fn check_induction(graph: &Graph, invariants: &Conjuncts, steps: usize) -> Result<CheckedProof, Stop> {
    let goals = invariants
        .iter_enumerated()
        .flat_map(|(node, conjuncts)| conjuncts.iter().map(move |&conjunct| (node, conjunct)));
    let goals: Vec<_> = goals.filter(|&(node, _)| node != Graph::ENTRY).collect();
    require(needed_conjuncts(graph, invariants, &goals, &|_| true)?.is_some(), "the invariants are not inductive")?;
    let (meter, (_, error, beyond)) = (graph.encoding.meter, graph.base_case(steps));
    require(steps > 0 && meter.refutes(error)? && meter.refutes(beyond)?, "the base case fails")?;
    require(meter.refutes(graph.step_case(steps, invariants))?, "the step case fails")?;
    Ok(checked_with_formulas(graph, invariants, format!("k-induction with k = {steps}"), Some(steps)))
}

fn checked_with_formulas(graph: &Graph, conjuncts: &Conjuncts, method: String, steps: Option<usize>) -> CheckedProof {
    let invariants: Invariants = conjuncts.iter().map(|conjuncts| Term::all(conjuncts.iter().copied())).collect();
    graph.record_formulas(invariants.iter_enumerated().map(|(node, &invariant)| (node, invariant)));
    checked(graph, &invariants, method, Certificate::of_invariants(graph, conjuncts, steps))
}

fn checked(graph: &Graph, invariants: &Invariants, method: String, certificate: Certificate) -> CheckedProof {
    CheckedProof {
        loop_invariants: loop_invariants::as_c(graph, invariants),
        method,
        certificate,
        is_confirmed_by_z3: false,
    }
}

fn require(holds: bool, fault: &str) -> Result<(), Stop> {
    if holds { Ok(()) } else { Err(failure(fault)) }
}

fn failure(fault: &str) -> Stop {
    Stop::Internal(format!("the proof fails its check: {fault}"))
}

struct NoInputs;

impl Oracle for NoInputs {
    fn answer(&mut self, _: Request) -> Option<u128> {
        None
    }

    fn interferes(&mut self, _: EdgeId, _: u64) -> Option<bool> {
        None
    }
}
