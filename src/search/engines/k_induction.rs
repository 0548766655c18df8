//! k-induction with auxiliary invariants that get more effort as k grows (Beyer, Dangl and Wendler, 2015).

use index_vec::index_vec;

use super::Step;
use crate::kernel::check::{Evidence, Proof};
use crate::kernel::encode::{Conjuncts, Graph};
use crate::kernel::logic::{MILLISECOND, Term};
use crate::search::interpolate::{Finding, Hints, PathProgram, guess_invariants, prove, replay};
use crate::task::Stop;

pub(super) fn search<'g>(graph: &'g Graph<'g>, hints: &Hints) -> Result<Step<'g>, Stop> {
    let (program, meter) = (PathProgram::whole(graph), graph.encoding.meter);
    let mut invariants: Conjuncts = index_vec![Vec::new(); graph.nodes().len()];
    let (mut steps, mut effort, mut guessing, began) = (1, 250 * MILLISECOND, 0, meter.spent());
    graph.nodes().indices().for_each(|node| graph.record_visit(node));
    loop {
        let before = meter.spent();
        if steps > 1 && 2 * guessing <= before - began {
            invariants = guess_invariants(&program, hints, effort)?;
            if let Some(proof) = prove(&program, &invariants, effort)? {
                let proof = proof.iter().map(|conjuncts| Term::all(conjuncts.iter().copied())).collect();
                return Ok(Step::of(graph, Finding::Safe(proof)));
            }
            (guessing, effort) = (guessing + (meter.spent() - before).max(effort / 4), 4 * effort);
        }
        let (mut unfolding, error, beyond) = graph.base_case(steps);
        if let Some(model) = meter.model_of(error)? {
            return Ok(Step::of(graph, Finding::Failure(replay(graph.encoding, &model, &unfolding.choices())?)));
        }
        if !meter.refutes(beyond)? {
            return Ok(Step::TooDeep);
        }
        if meter
            .within(effort / 4 + (meter.spent() - began) / 4, || meter.refutes(graph.step_case(steps, &invariants)))?
            == Some(true)
        {
            return Ok(Step::Evidence(Evidence::Proof(Proof::KInduction { graph, invariants, steps })));
        }
        tracing::debug!(steps, "not inductive");
        steps += 1 + steps / 3;
    }
}
