//! Graphs for programs with recursion: ever deeper inlining, in turn with a search for summaries.

use super::Step;
use crate::cfa::{Expr, LocId};
use crate::evidence::{Evidence, Proof};
use crate::formula::{Cuts, Encoding, Graph, Recursion};
use crate::refine::{PathProgram, guess_invariants, solve_with_spacer};
use crate::smt::MILLISECOND;
use crate::task::Stop;
use crate::term::Term;

/// Runs a search on graphs that go deep enough, and hands its evidence to `conclude` while the graph is alive.
pub(super) fn deepening<T>(
    encoding: &Encoding,
    candidates: &[(LocId, Expr)],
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
        if let Some(conclusion) = meter.within(budget, deeper)? {
            return Ok(conclusion);
        }
        if let Some(conclusion) =
            meter.within(2 * budget, || by_summaries(encoding, candidates, budget / 2, conclude))?.flatten()
        {
            return Ok(conclusion);
        }
        budget *= 3;
    }
}

fn by_summaries<T>(
    encoding: &Encoding,
    candidates: &[(LocId, Expr)],
    effort: u64,
    conclude: &dyn Fn(Evidence) -> Result<T, Stop>,
) -> Result<Option<T>, Stop> {
    let graph = Graph::new(encoding, Cuts::LoopHeads, Recursion::Summarised)?;
    let program = PathProgram::whole(&graph);
    let guessed = guess_invariants(&program, candidates, 2 * effort)?;
    let proof = match program.proof_among(&guessed)? {
        None => solve_with_spacer(&program, &guessed, effort)?,
        proof => proof,
    };
    let invariants = proof.map(|proof| proof.iter().map(|conjuncts| Term::all(conjuncts.iter().copied())).collect());
    invariants.map(|invariants| conclude(Evidence::Proof(Proof::Invariants(&graph, invariants)))).transpose()
}
