//! Graphs for programs with recursion: ever deeper inlining, in turn with a search for summaries.

use super::Step;
use crate::kernel::check::{Evidence, Proof};
use crate::kernel::encode::{Cuts, Encoding, Graph, Recursion};
use crate::kernel::logic::{MILLISECOND, Term};
use crate::search::interpolate::{Hints, PathProgram, guess_invariants, prove};
use crate::task::Stop;

/// Runs a search on graphs that go deep enough, and hands its evidence to `conclude` while the graph is alive.
pub(super) fn deepening<T>(
    encoding: &Encoding,
    hints: &Hints,
    search: &dyn for<'g> Fn(&'g Graph<'g>) -> Result<Step<'g>, Stop>,
    conclude: &dyn Fn(Evidence) -> Result<T, Stop>,
) -> Result<T, Stop> {
    let attempt = |depth| {
        let graph = Graph::new(encoding, Cuts::LoopHeads, Recursion::Inlined(depth))?;
        match search(&graph)? {
            Step::Evidence(evidence) => conclude(evidence).map(Some),
            Step::TooDeep => Ok(None),
        }
    };
    if !encoding.facts.calls.has_recursion() {
        return attempt(0)?.ok_or_else(|| Stop::Internal("a program without recursion recurses".into()));
    }
    let (meter, mut depth, mut budget) = (encoding.meter, 0, 100 * MILLISECOND);
    loop {
        let deeper = || loop {
            if let Some(conclusion) = attempt(depth)? {
                return Ok(conclusion);
            }
            depth += 1 + depth / 3;
        };
        if let Some(conclusion) = meter.within(budget / 2, deeper)? {
            return Ok(conclusion);
        }
        if !hints.has_partner
            && let Some(conclusion) = by_summaries(encoding, hints, budget, conclude)?
        {
            return Ok(conclusion);
        }
        budget *= 3;
    }
}

fn by_summaries<T>(
    encoding: &Encoding,
    hints: &Hints,
    effort: u64,
    conclude: &dyn Fn(Evidence) -> Result<T, Stop>,
) -> Result<Option<T>, Stop> {
    let graph = Graph::new(encoding, Cuts::LoopHeads, Recursion::Summarised)?;
    let program = PathProgram::whole(&graph);
    let proof = prove(&program, &guess_invariants(&program, hints, effort)?, effort)?;
    let invariants = proof.map(|proof| proof.iter().map(|conjuncts| Term::all(conjuncts.iter().copied())).collect());
    invariants.map(|invariants| conclude(Evidence::Proof(Proof::Invariants(&graph, invariants)))).transpose()
}
