//! Summaries from interpolants, after Whale (Albarghouthi, Gurfinkel and Chechik, 2012).
//!
//! An engine searches an abstraction in which a call may do anything to its footprint, within its summary. If a path to
//! an error rests on what a call did there, something is claimed of the callee that rules it out, and the same engine
//! proves the claim on the callee alone. Its interpolants at the exit join the summary. If no claim can be proved, the
//! callees on the path are inlined, as in Corral (Lal, Qadeer and Lahiri, 2012).

mod abstraction;
mod claims;

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use abstraction::{Abstraction, Goal};
use claims::{Return, Run, defines};

use super::{Finding, Interpolating};
use crate::coverage::Recorder;
use crate::kernel::encode::{Encoding, Point, View};
use crate::kernel::facts::Facts;
use crate::kernel::logic::Term;
use crate::kernel::program::{EdgeId, FunctionId, Op, Program};
use crate::kernel::system::{Conjuncts, ENTRY, Procedures, System};
use crate::search::interpolate::Refiner;
use crate::search::invariants::Hints;
use crate::search::path::{Path, Trace};
use crate::task::Stop;
use crate::tuning::{CLAIM_EFFORT, LARGEST_INLINED, MOST_CLAIMS, MOST_NESTED_CLAIMS, TRIAL_STEPS};

struct Summariser<'a> {
    procedures: &'a Procedures<'a>,
    engine: Interpolating,
    recorder: &'a Recorder,
    hints: &'a Hints<'a>,
    /// They hold in every call of their procedure. Those at an exit are its summary.
    lemmas: Conjuncts,
    /// The claims that have been tried. One that was refuted has those that its counterexample suggests.
    tried: FxHashMap<(FunctionId, Term), Vec<Term>>,
    attempts: FxHashMap<FunctionId, usize>,
    /// The functions whose claims are under way.
    under_way: Vec<FunctionId>,
}

/// Gives the finding with the procedures that it is about.
pub(crate) fn search<'a>(
    encoding: &'a Encoding<'a>,
    recorder: &Recorder,
    hints: &Hints,
    engine: Interpolating,
) -> Result<(Procedures<'a>, Finding), Stop> {
    let (mut view, calls) = (first_view(encoding.program, encoding.facts), &encoding.facts.calls);
    loop {
        let procedures = Procedures::new(encoding, view.clone())?;
        let (lemmas, tried, attempts, under_way) = Default::default();
        let mut summariser =
            Summariser { procedures: &procedures, engine, recorder, hints, lemmas, tried, attempts, under_way };
        let trace = match summariser.solve(Goal::Safety)? {
            Finding::Feasible(trace) => trace,
            Finding::Invariants(invariants) => {
                let proof = summariser.with_lemmas(&invariants);
                return Ok((procedures, Finding::Invariants(proof)));
            }
            _ => unreachable!("an interpolating engine proves by invariants"),
        };
        let returns = Run::new(&procedures, &procedures, &trace, trace.blocks.len()).returns(0);
        if returns.is_empty() || trace.replay(&procedures, TRIAL_STEPS).is_ok() {
            return Ok((procedures, Finding::Feasible(trace)));
        }
        encoding.meter.charge(TRIAL_STEPS / 25)?;
        // The calls whose outputs the path reads are the likeliest to make it spurious.
        let inlinable = returns.iter().filter(|returned| !calls.functions[returned.call.callee].is_recursive);
        let chosen = inlinable.max_set_by_key(|returned| !returned.outputs.is_empty());
        if chosen.is_empty() {
            return Err(Stop::Incomplete("no summary was found for a recursive function".into()));
        }
        for callee in chosen.into_iter().map(|returned| returned.call.callee).unique() {
            tracing::debug!(function = encoding.program.functions[callee].name, "inlined");
            view.summarised.remove(&callee.raw());
        }
    }
}

/// For each function, what a call of it counts for. `weigh` makes that of the sum over its edges, callees first.
pub(crate) fn inlined_sizes(
    program: &Program,
    facts: &Facts,
    mut weigh: impl FnMut(FunctionId, u64) -> u64,
) -> IndexVec<FunctionId, u64> {
    let mut sizes = index_vec![1; program.functions.len()];
    for &function in &facts.calls.bottom_up {
        let size = |&edge: &EdgeId| if let Op::Call(call) = &program.edges[edge].op { sizes[call.callee] } else { 1 };
        sizes[function] =
            weigh(function, facts.calls.functions[function].edges.iter().map(size).fold(0, u64::saturating_add));
    }
    sizes
}

/// Summarises the recursive functions, and those with several calls that are large or have a loop. Two calls
/// through summaries make a function large.
fn first_view(program: &Program, facts: &Facts) -> View {
    let callees =
        program.edges.iter().filter_map(|edge| if let Op::Call(call) = &edge.op { Some(call.callee) } else { None });
    let (calls, mut view) = (callees.counts(), View::default());
    inlined_sizes(program, facts, |function, size| {
        let routine = &facts.calls.functions[function];
        let has_loop = routine.edges.iter().any(|&edge| facts.order.latch(program.edges[edge].to).is_some());
        let is_repeated = calls.get(&function).is_some_and(|&count| count > 1);
        let is_summarised = routine.is_recursive || (is_repeated && (has_loop || size > LARGEST_INLINED));
        view.summarised.extend(is_summarised.then_some(function.raw()));
        if is_summarised { LARGEST_INLINED / 2 + 1 } else { size }
    });
    view
}

impl Summariser<'_> {
    /// A trace that it gives may be spurious, but no claim rules it out.
    fn solve(&mut self, goal: Goal) -> Result<Finding, Stop> {
        let (meter, is_claim) = (self.procedures.encoding().meter, matches!(goal, Goal::Claim(..)));
        loop {
            let mut abstraction = Abstraction::new(self.procedures, self.lemmas.clone(), goal);
            let search = || (self.engine)(&mut Refiner::new(&abstraction, self.recorder, Some(self.hints)));
            let mut trace = match meter.within(if is_claim { CLAIM_EFFORT } else { u64::MAX }, search)? {
                Some(Finding::Feasible(trace)) => trace,
                finding => return finding.ok_or(Stop::Exhausted),
            };
            loop {
                if !self.learn(&mut Run::new(self.procedures, &abstraction, &trace, trace.blocks.len()), is_claim)? {
                    return Ok(Finding::Feasible(trace));
                }
                abstraction = Abstraction::new(self.procedures, self.lemmas.clone(), goal);
                match Path::new(&abstraction, Term::boolean(true), &trace.blocks).model(Term::boolean(true))? {
                    Some(model) => trace.model = model,
                    None => break,
                }
            }
        }
    }

    /// Says whether a summary has grown. Frames go first, since they are the most general claims.
    fn learn(&mut self, run: &mut Run, is_claim: bool) -> Result<bool, Stop> {
        let returns = run.returns(is_claim.into());
        let mut has_grown = false;
        for returned in &returns {
            for frame in run.frames(returned) {
                has_grown |= self.prove_or_guess(returned, frame, |_| true)?;
            }
        }
        for returned in returns.iter().filter(|_| !has_grown) {
            let summary = &self.lemmas[self.procedures.node_at(Point::Exit(returned.call.callee))];
            let is_open = |&output: &Term| !summary.iter().any(|&lemma| defines(lemma, output));
            // All that can be wrong with a call whose outputs are not read is that it returns.
            if returned.outputs.iter().any(is_open) || (returned.outputs.is_empty() && !is_claim) {
                for claim in run.needs(returned) {
                    if self.prove_or_guess(returned, claim, |claim| run.breaks(returned, claim))? {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(has_grown)
    }

    /// Proves the claim, or else one that its counterexample suggests.
    fn prove_or_guess(
        &mut self,
        returned: &Return,
        claim: Term,
        mut helps: impl FnMut(Term) -> bool,
    ) -> Result<bool, Stop> {
        if helps(claim) && self.prove(returned, claim)? {
            return Ok(true);
        }
        for guess in self.tried.get(&(returned.call.callee, claim)).cloned().unwrap_or_default() {
            if helps(guess) && self.prove(returned, guess)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the claim is new, and true of every call.
    fn prove(&mut self, returned: &Return, claim: Term) -> Result<bool, Stop> {
        let (function, encoding) = (returned.call.callee, self.procedures.encoding());
        let attempts = self.attempts.entry(function).or_default();
        if *attempts >= MOST_CLAIMS + encoding.footprint(function).len()
            || self.under_way.iter().filter(|&&other| other == function).count() >= MOST_NESTED_CLAIMS
            || self.tried.contains_key(&(function, claim))
            || claim.is_true()
        {
            return Ok(false);
        }
        *attempts += 1;
        self.tried.insert((function, claim), Vec::new());
        let (exit, goal) = (self.procedures.node_at(Point::Exit(function)), Goal::Claim(function, claim));
        // A recursive call may be assumed to keep the claim (Hoare, 1971). If that fails, so does all that was learnt.
        let earlier = encoding.facts.calls.functions[function].is_recursive.then(|| self.lemmas.clone());
        self.lemmas[exit].extend(earlier.is_some().then_some(claim));
        self.under_way.push(function);
        let finding = self.solve(goal);
        self.under_way.pop();
        tracing::debug!(
            function = encoding.program.functions[function].name,
            ?claim,
            is_proved = matches!(finding, Ok(Finding::Invariants(_)))
        );
        let guesses = match finding {
            Ok(Finding::Invariants(invariants)) => {
                self.keep(function, &invariants);
                // The interpolants at the exit imply the claim, and serve callers unless they speak of locals.
                if invariants[exit].iter().any(|&lemma| encoding.at_call(returned.call, lemma).is_none()) {
                    self.lemmas[exit].push(claim);
                }
                return Ok(true);
            }
            Ok(Finding::Feasible(trace)) => self.effects(goal, &trace, returned),
            Ok(_) | Err(Stop::Exhausted | Stop::Incomplete(_)) => encoding.meter.charge(0).map(|()| Vec::new())?,
            Err(stop) => return Err(stop),
        };
        self.tried.insert((function, claim), guesses);
        earlier.into_iter().for_each(|earlier| self.lemmas = earlier);
        Ok(false)
    }

    /// Claims that generalise a run through the callee.
    fn effects(&self, goal: Goal, trace: &Trace, returned: &Return) -> Vec<Term> {
        let abstraction = Abstraction::new(self.procedures, self.lemmas.clone(), goal);
        Run::new(self.procedures, &abstraction, trace, trace.blocks.len() - 1)
            .effects(returned.call.callee, &returned.outputs)
    }

    /// Adds the invariants of one procedure to the lemmas.
    fn keep(&mut self, function: FunctionId, invariants: &Conjuncts) {
        for (node, conjuncts) in invariants.iter() {
            if self.procedures.encoding().procedure_of(self.procedures.node(node).point) == Some(function) {
                self.lemmas[node] = self.lemmas[node].iter().chain(conjuncts).copied().unique().collect();
            }
        }
    }

    /// The search for an error has said nothing of exits, nor of the procedures that cannot fail.
    fn with_lemmas(mut self, invariants: &Conjuncts) -> Conjuncts {
        let encoding = self.procedures.encoding();
        for (node, conjuncts) in invariants.iter().filter(|&(node, _)| node != ENTRY) {
            let point = self.procedures.node(node).point;
            let is_searched = |function: FunctionId| {
                function == encoding.program.start || encoding.facts.calls.functions[function].may_fail_or_recurse
            };
            if !matches!(point, Point::Exit(_)) && encoding.procedure_of(point).is_some_and(is_searched) {
                self.lemmas[node].extend(conjuncts);
            }
        }
        self.lemmas
    }
}
