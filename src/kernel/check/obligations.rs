//! The formulas that must have no model for a certificate to prove a program.
//!
//! They are derived from the program alone, with nothing of the search's. Nothing in the certificate is trusted.

use std::cell::RefCell;

use itertools::Itertools;

use super::certificate::{Certificate, View};
use super::proof::only_run_is_safe;
use crate::kernel::encode::{Conjuncts, Encoding, Graph, NodeId, Runs, Unrolling, Walk};
use crate::kernel::facts::Facts;
use crate::kernel::logic::{Contents, Meter, PortableTerm, Term};
use crate::kernel::program::Program;
use crate::task::Stop;

/// Takes what an obligation says, and its formula.
pub(crate) type Discharge<'a> = &'a mut dyn FnMut(&str, Term) -> Result<(), Stop>;

pub(crate) fn obligations(
    program: &Program,
    certificate: &Certificate,
    meter: &Meter,
    discharge: Discharge,
) -> Result<(), Stop> {
    let facts = Facts::of(program);
    let encoding = Encoding::new(program, &facts, meter, Runs::All);
    let graph = |view: &View| Graph::new(&encoding, view.cuts, view.recursion);
    match certificate {
        Certificate::Invariants { view, invariants } => {
            let graph = graph(view)?;
            of_blocks(&graph, &admitted(&graph, invariants.iter().map(PortableTerm::term))?, true, discharge)
        }
        Certificate::States { view, places, states } => {
            let (graph, places) = (graph(view)?, places.iter().map(PortableTerm::term).collect_vec());
            let has = |&(place, value): &(usize, u128)| {
                places.get(place).map_or(Term::boolean(false), |place| place.equals(place.with_value(value)))
            };
            let invariants =
                states.iter().map(|states| Term::any(states.iter().map(|state| Term::all(state.iter().map(has)))));
            of_blocks(&graph, &admitted(&graph, invariants)?, true, discharge)
        }
        Certificate::KInduction { view, invariants, steps } => {
            let graph = graph(view)?;
            let invariants = admitted(&graph, invariants.iter().map(PortableTerm::term))?;
            of_blocks(&graph, &invariants, false, discharge)?;
            let (steps, (_, error, beyond)) = (*steps, graph.base_case(*steps));
            discharge(&format!("no run fails within {steps} blocks"), error | beyond | Term::boolean(steps == 0))?;
            discharge(
                &format!("no run fails after {steps} blocks that keep to the invariants"),
                graph.step_case(steps, &invariants),
            )
        }
        Certificate::Bound(bound) => of_unrolling(&*encoding.unroll(*bound)?, discharge),
        Certificate::Paths => of_paths(&encoding, discharge),
        Certificate::OnlyRun => {
            discharge("the only run ends safely", Term::boolean(!only_run_is_safe(program, meter.cancel)?))
        }
    }
}

/// The invariants' conjuncts. An input is new in each block, so none may speak of one. Conversions of addresses are spelt
/// out, since each would bring an axiom with it.
fn admitted(graph: &Graph, invariants: impl Iterator<Item = Term>) -> Result<Conjuncts, Stop> {
    let invariants = invariants.map(Term::without_conversions).collect_vec();
    let is_formula =
        |invariant: &Term| invariant.width() == 1 && !invariant.is_map() && !invariant.contains(Contents::INPUT);
    if invariants.len() != graph.nodes().len() || !invariants.iter().all(is_formula) {
        return Err(misfit());
    }
    let symbols = invariants.iter().flat_map(|invariant| invariant.symbols(Contents::STATE)).unique().collect_vec();
    let keeps_sort = |symbol: Term, value: Term| (value.width(), value.is_map()) == (symbol.width(), symbol.is_map());
    if !graph.blocks().iter().all(|block| symbols.iter().all(|&symbol| keeps_sort(symbol, block.update(symbol)))) {
        return Err(misfit());
    }
    Ok(invariants.into_iter().map(Term::conjuncts).collect())
}

/// Each block keeps the invariants. With `excludes_sinks`, none leads to an error.
fn of_blocks(graph: &Graph, invariants: &Conjuncts, excludes_sinks: bool, discharge: Discharge) -> Result<(), Stop> {
    for block in graph.blocks() {
        let (from, to) = (describe(graph, block.from), describe(graph, block.to));
        let (title, claims) = match Graph::is_sink(block.to) {
            true if excludes_sinks => (format!("no run goes from {from} to {to}"), vec![Term::boolean(false)]),
            true => continue,
            false => {
                // Quantified and nonlinear claims are much easier one at a time.
                let is_hard = |claim: &Term| claim.contains(Contents::BOUND) || claim.contains(Contents::PRODUCT);
                let (mut hard, plain): (Vec<_>, Vec<_>) = invariants[block.to].iter().copied().partition(is_hard);
                hard.push(Term::all(plain));
                (format!("the invariant at {to} holds after the block from {from}"), hard)
            }
        };
        for claim in claims.into_iter().filter(|claim| !claim.is_true()) {
            let breach = block.guard & !block.backwards().apply(claim);
            let premises = graph.premises(block.from, invariants, breach).into_iter().map(|premise| premise.formula);
            discharge(&title, Term::all(premises) & breach)?;
        }
    }
    Ok(())
}

fn of_unrolling(unrolling: &Unrolling, discharge: Discharge) -> Result<(), Stop> {
    unrolling
        .refuted
        .iter()
        .try_for_each(|&guard| discharge("no run goes on where the unrolling stops early", guard))?;
    discharge("no run goes past the bound", unrolling.beyond)?;
    discharge("no run fails within the bound", unrolling.error)
}

/// Our solver proposes the branches that no run takes, and each becomes an obligation.
fn of_paths<'a>(encoding: &'a Encoding<'a>, discharge: Discharge) -> Result<(), Stop> {
    let refuted = RefCell::new(Vec::new());
    let judge = |guard| {
        let model = encoding.meter.model_of(guard)?;
        refuted.borrow_mut().extend(model.is_none().then_some(guard));
        Ok(model)
    };
    let mut rest = Some(Walk::new(&judge));
    while let Some(walk) = rest {
        let path;
        (path, rest) = walk.advance(encoding)?;
        refuted.take().into_iter().try_for_each(|guard| discharge("no run takes a branch that is left out", guard))?;
        of_unrolling(&path, discharge)?;
    }
    Ok(())
}

fn describe(graph: &Graph, node: NodeId) -> String {
    let program = graph.encoding.program;
    let Some(location) = graph.location(node).map(|location| &program.locations[location]) else {
        return if node == Graph::ERROR { "a failure" } else { "a deeper recursion" }.into();
    };
    match location.loop_keyword {
        Some(span) => format!("the loop at {}:{}", program.files[span.file].name, span.start.line),
        None if node == Graph::ENTRY => "the start".into(),
        None => format!("node {} in {}", node.index(), program.functions[location.function].name),
    }
}

fn misfit() -> Stop {
    Stop::Incomplete("the certificate does not fit the program".into())
}
