//! From what an engine has found on its own system to a certificate, and from that to a verdict.

use indexmap::IndexSet;
use itertools::Itertools;

use super::Decision;
use crate::coverage::Recorder;
use crate::explain::loop_invariants;
use crate::kernel::check::{Certificate, CheckedProof, ExplicitState, Valuation, Verdict};
use crate::kernel::encode::{Encoding, Runs};
use crate::kernel::facts::Facts;
use crate::kernel::logic::{Meter, PortableTerm, Term, axioms};
use crate::kernel::program::{Expr, LocId, Program};
use crate::kernel::system::{Conjuncts, NodeId, Procedures, System};
use crate::search::engines::Finding;
use crate::search::invariants::{conditions_at, proof_among};
use crate::search::path::PathProgram;
use crate::task::{Cancel, Stop};
use crate::tuning::{MOST_PRINTED_STATES, TRIMMING_EFFORT};

/// Has the kernel check a finding.
pub(crate) fn conclude(
    procedures: &Procedures,
    finding: Finding,
    recorder: &Recorder,
    engine: &'static str,
) -> Result<Decision, Stop> {
    let (system, view): (&dyn System, _) = (procedures, procedures.view.clone());
    let Encoding { program, meter, .. } = system.encoding();
    let annotation = |invariants: &Conjuncts| {
        let formulas = invariants.iter().map(|(node, conjuncts)| (node, Term::all(conjuncts.iter().copied())));
        let formulas = formulas.filter(|(node, formula)| !node.is_sink() && !formula.is_true());
        formulas
            .map(|(node, formula)| (system.encoding().portable(system.node(node).point), PortableTerm::of(formula)))
            .collect()
    };
    let has_formulas = !matches!(finding, Finding::States(_));
    let (certificate, invariants) = match finding {
        Finding::Feasible(trace) => {
            let run = trace.replay(system, u64::MAX)?.check(program, meter.cancel)?;
            recorder.note_verdict();
            return Ok(Decision::new(Verdict::False(run), engine));
        }
        Finding::Invariants(own) => (Certificate::Invariants { view, invariants: annotation(&own) }, own),
        Finding::KInduction { invariants: own, steps } => {
            (Certificate::KInduction { view, invariants: annotation(&own), steps }, own)
        }
        Finding::States(states) => (of_states(procedures, &states), any_of(system, &states)),
    };
    let verdict = Verdict::True(CheckedProof::new(program, certificate, meter).map_err(|rejection| {
        // The search's solver grants the axiom of an address that only an invariant names, and the kernel does not.
        match rejection.model.is_some() && invariants.iter().any(|(_, conjuncts)| !axioms(conjuncts).is_empty()) {
            true => Stop::Incomplete("the invariants rest on where objects lie".into()),
            false => rejection.reason,
        }
    })?);
    if has_formulas {
        recorder
            .hold_labels(system, invariants.iter().flat_map(|(node, own)| own.iter().map(move |&part| (node, part))));
    }
    recorder.note_verdict();
    Ok(Decision { verdict, engine, loop_invariants: Some(loop_invariants(system, &invariants)) })
}

/// Drops the conjuncts that a proof does not need, unless that takes long. The rest is easier to read and to check.
pub(crate) fn trimmed(system: &dyn System, finding: Finding) -> Result<Finding, Stop> {
    let Finding::Invariants(invariants) = finding else { return Ok(finding) };
    let (meter, blocks) = (system.meter(), system.nodes().flat_map(|node| system.node(node).blocks()));
    let program = PathProgram::new(system, blocks.copied().collect());
    let needed = meter.within(TRIMMING_EFFORT + meter.spent(), || proof_among(&program, &invariants))?;
    Ok(Finding::Invariants(needed.flatten().unwrap_or(invariants)))
}

/// A proof from the conditions alone, if they are one.
pub(crate) fn by_conditions(
    program: &Program,
    conditions: &[(LocId, Expr)],
    recorder: &Recorder,
    cancel: &Cancel,
    engine: &'static str,
) -> Result<Option<Decision>, Stop> {
    let (facts, meter) = (Facts::of(program), Meter::new(cancel));
    let encoding = Encoding::new(program, &facts, &meter, Runs::All);
    let procedures = Procedures::new(&encoding, super::recursion::summarising(&facts))?;
    let (whole, system): (_, &dyn System) = (PathProgram::whole(&procedures)?, &procedures);
    let invariants = system.nodes().map(|node| (node, conditions_at(system, node, conditions))).collect();
    let proof = proof_among(&whole, &invariants)?;
    proof.map(|proof| conclude(&procedures, Finding::Invariants(proof), recorder, engine)).transpose()
}

fn of_states(system: &Procedures, states: &[(NodeId, Valuation, Vec<usize>)]) -> Certificate {
    let (mut nodes, mut places) = (IndexSet::new(), IndexSet::new());
    let numbered = |(node, valuation, successors): &(NodeId, Valuation, Vec<usize>)| ExplicitState {
        point: nodes.insert_full(*node).0,
        values: valuation
            .0
            .iter()
            .map(|&(place, value)| (places.insert_full(place).0, value.value().unwrap_or(0)))
            .collect(),
        successors: successors.clone(),
    };
    let states = states.iter().map(numbered).collect();
    let points = nodes.into_iter().map(|node| system.encoding().portable(system.node(node).point)).collect();
    Certificate::States {
        view: system.view.clone(),
        points,
        places: places.into_iter().map(PortableTerm::of).collect(),
        states,
    }
}

/// At each node with few states, that one of them holds.
fn any_of(system: &dyn System, states: &[(NodeId, Valuation, Vec<usize>)]) -> Conjuncts {
    let at_node = states.iter().map(|(node, valuation, _)| (*node, valuation)).into_group_map();
    let own = system.nodes().map(|node| (node, at_node.get(&node).map_or(&[][..], Vec::as_slice)));
    let few = own.filter(|(_, own)| own.len() <= MOST_PRINTED_STATES);
    few.map(|(node, own)| (node, vec![Term::any(own.iter().map(|state| state.formula()))])).collect()
}
