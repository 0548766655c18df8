//! A path program as Horn clauses. A cell of memory that can be named at a node counts as one more variable there.

use itertools::Itertools;

use super::horn::{Application, Clause, Relation, solve_horn};
use super::houdini::{Case, Houdini};
use super::proof_among;
use crate::kernel::logic::{Contents, Kind, Term, subterms};
use crate::kernel::system::{Conjuncts, NodeId};
use crate::search::path::PathProgram;
use crate::task::Stop;
use crate::tuning::MOST_HORN_TERMS;

/// The known invariants with what Spacer adds to make them a proof, if it finds one.
pub(super) fn solve_with_spacer(
    program: &PathProgram,
    known: &Conjuncts,
    budget: u64,
) -> Result<Option<Conjuncts>, Stop> {
    let (system, nodes) = (program.system, program.inner_nodes());
    let terms = subterms(nodes.iter().flat_map(|&node| program.terms_from(node)), |_| true);
    if terms.len() > MOST_HORN_TERMS || terms.iter().any(|term| term.contains(Contents::FLOAT)) {
        return Ok(None);
    }
    let mut places = program.places();
    nodes.iter().for_each(|&node| places[node].retain(|place| place.width() <= 64));
    let relations = nodes.iter().map(|&node| Relation { parameters: places[node].clone() }).collect_vec();
    let apply = |node: NodeId, argument: &mut dyn FnMut(Term) -> Term| {
        let relation = nodes.binary_search(&node).ok()?;
        Some(Application { relation, arguments: places[node].iter().map(|&place| argument(place)).collect() })
    };
    // Long lists of bounds slow Spacer down, but it is poor at finding equations by itself.
    let is_helpful = |conjunct: &Term| {
        matches!(conjunct.kind(), Kind::Eq(..)) && !conjunct.contains(Contents::PRODUCT) && conjunct.size() < 16
    };
    let clauses = program.blocks().map(|block| {
        let calls = system.calls(block.from).iter().filter_map(|(call, exit)| {
            Some((call.guard, apply(*exit, &mut |place| system.encoding().at_call(call, place).unwrap_or(place))?))
        });
        let premises = apply(block.from, &mut |place| place)
            .map(|own| (Term::boolean(true), own))
            .into_iter()
            .chain(calls)
            .collect();
        let mut backwards = block.backwards();
        let condition = block.guard & Term::all(known[block.from].iter().copied().filter(is_helpful));
        Clause { premises, condition, conclusion: apply(block.to, &mut |place| backwards.apply(place)) }
    });
    let (clauses, mut houdini) = (clauses.collect_vec(), Houdini::new(program, known.clone(), 2 * budget));
    for wraps in [false, true] {
        let is_signed = |place| program.is_signed(place);
        let solutions = solve_horn(&relations, &clauses, &is_signed, wraps, budget / 2, system.meter())?;
        tracing::debug!(wraps, ?solutions, "Spacer");
        let Some(solutions) = solutions else { continue };
        let lemmas = |node| solutions[nodes.partition_point(|&other| other < node)].conjuncts();
        if houdini.settle(|node| Ok(vec![Case::always(lemmas(node))]))? && houdini.excludes_sinks()? {
            return proof_among(program, &houdini.proved);
        }
    }
    Ok(None)
}
