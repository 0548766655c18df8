//! The searches. Each returns evidence, which becomes a verdict only through its check.

mod bmc;
pub(crate) mod covering;
mod fuzz;
pub(crate) mod impact;
mod k_induction;
mod paths;
mod portfolio;
pub(crate) mod predicate;
mod race;
mod recursion;
mod search;
pub(crate) mod trace_abstraction;
mod value;
mod waitlist;

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering;

use index_vec::index_vec;
use itertools::Itertools;

use crate::coverage::Recorder;
use crate::kernel::check::{self, Evidence, Invariants, Proof, Verdict};
use crate::kernel::encode::{Graph, NodeId};
use crate::kernel::facts::Facts;
use crate::kernel::logic::{Meter, Term};
use crate::kernel::program::{Expr, LocId, Program};
use crate::search::interpolate::Board;
use crate::task::{Cancel, Stop};
pub(crate) use fuzz::{Found, Fuzzer};
use search::{Conclusion, Problem};
use search::{Search, Step};
pub(crate) use waitlist::Order;

/// The engine that does the search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Algorithm {
    /// A portfolio chosen from the program's structure
    #[default]
    Auto,
    /// Lazy CEGAR with Boolean predicate abstraction
    Predicate,
    /// Lazy abstraction with interpolants
    Impact,
    /// Refinement of trace abstraction with Hoare automata
    TraceAbstraction,
    /// Explicit values of the variables that refinement asks for
    Value,
    /// Bounded model checking
    Bmc,
    /// Induction over several steps, with generated invariants
    KInduction,
}

/// How to search.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub algorithm: Algorithm,
    /// How many searches may run at once; 0 counts as 1.
    pub threads: usize,
    /// Conditions that may hold whenever a run comes to their location. Nothing trusts them.
    pub candidates: Vec<(LocId, Expr)>,
    /// The effort for each search. If one uses it up and none decides, the reason is [`Stop::Exhausted`].
    pub budget: Option<u64>,
    /// Whether fuzzing passes over failing runs that have a signed overflow, which SV-COMP's tasks are meant to lack.
    pub shuns_overflow: bool,
}

pub(crate) struct Decision {
    pub verdict: Verdict,
    /// The search that found the evidence: a value of `--algo`, `fuzz` or `paths`.
    pub engine: &'static str,
}

/// Searches and checks, on threads of its own.
pub(crate) fn decide(
    program: &Program,
    options: &Options,
    recorder: &Recorder,
    cancel: &Cancel,
) -> Result<Decision, Stop> {
    let facts = Facts::of(program);
    let (searches, paces): (Vec<_>, Vec<_>) = portfolio::choose(options.algorithm, program, &facts).into_iter().unzip();
    let problem = Problem { program, facts, options, board: Board::default(), running: searches.len().into() };
    let run = |lane: usize, cancel: &Cancel, pause: &dyn Fn(u64)| {
        let pause = |effort| {
            pause(effort);
            recorder.start_engine(searches[lane].name());
        };
        let meter = Meter::with_pauses(recorder, cancel, &pause);
        let search = || searches[lane].run(&problem, &meter);
        // A search that panics must be counted out too.
        let result = panic::catch_unwind(AssertUnwindSafe(|| meter.within(options.budget.unwrap_or(u64::MAX), search)))
            .unwrap_or_else(|cause| Err(Stop::from_panic(&*cause)));
        let result = result.and_then(|verdict| verdict.ok_or(Stop::Exhausted));
        problem.running.fetch_sub(1, Ordering::Relaxed);
        tracing::info!(engine = searches[lane].name(), effort = meter.spent(), reason = ?result.as_ref().err(), "ended");
        result
    };
    match race::race(&paces, options.threads.max(1), cancel, &run) {
        Ok((_, Conclusion::Obstacle(obstacle))) if options.algorithm != Algorithm::Auto => Err(obstacle),
        Ok((_, Conclusion::Obstacle(obstacle))) => {
            // The interpreter knows more than the formulas, which settles a program that reads no input.
            let only_run = check::check(program, Evidence::Proof(Proof::OnlyRun), recorder, cancel);
            only_run.map(|verdict| Decision { verdict, engine: Search::Fuzz.name() }).map_err(|_| obstacle)
        }
        Ok((lane, Conclusion::Verdict(verdict))) => {
            recorder.start_engine(searches[lane].name());
            Ok(Decision { verdict, engine: searches[lane].name() })
        }
        Err(reasons) => {
            let weight = |reason: &Stop| match reason {
                Stop::Internal(_) => 0,
                Stop::Exhausted if options.budget.is_some() => 1,
                Stop::Unsupported(_) | Stop::Undefined(_) => 2,
                Stop::Exhausted => 4,
                _ => 3,
            };
            Err(reasons.into_iter().min_by_key(weight).unwrap_or(Stop::Exhausted))
        }
    }
}

/// At each node, that one of the states there holds. What they all share stands outside the disjunction.
fn disjunctions(graph: &Graph, states: impl IntoIterator<Item = (NodeId, Term)>) -> Invariants {
    let mut at_node = index_vec![Vec::new(); graph.nodes().len()];
    states.into_iter().unique().for_each(|(node, state)| at_node[node].push(state.conjuncts()));
    let factored = |states: Vec<Vec<Term>>| {
        let shared = states
            .iter()
            .flatten()
            .copied()
            .filter(|part| states.iter().all(|state| state.contains(part)))
            .unique()
            .collect_vec();
        let rests = states.iter().map(|state| Term::all(state.iter().copied().filter(|part| !shared.contains(part))));
        Term::all(shared.iter().copied()) & Term::any(rests)
    };
    at_node.into_iter().map(factored).collect()
}

/// Picks the refinements after which coverage is told of the formulas: all at first, and then ever fewer.
#[derive(Default)]
struct Occasionally {
    count: u64,
    next: u64,
}

impl Occasionally {
    fn is_due(&mut self) -> bool {
        self.count += 1;
        let is_due = self.count >= self.next;
        if is_due {
            self.next = self.count + 1 + self.count / 8;
        }
        is_due
    }
}
