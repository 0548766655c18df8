//! `mc prove`: each function against its contract, with the contracts of its callees standing in for them.

use std::time::Instant;

use itertools::Itertools;

use crate::explain::LoopInvariant;
use crate::kernel::exec::{Observer, State, Value};
use crate::kernel::frontend::{CONTRACT_OF, Contracted};
use crate::kernel::program::{EdgeId, Op, Program};
use crate::task::{Diagnostic, Limits, Stop};
use crate::verify::{self, Failure, Options, Outcome, Task};

/// A failure counts only if it also happens with the callees' bodies. Otherwise a remark names their contracts.
pub(crate) fn prove(
    task: &Task,
    name: &str,
    all: &[Contracted],
    options: &Options,
) -> Result<(Outcome, Option<String>), Diagnostic> {
    let start = Instant::now();
    let using = |is_used: fn(&&Contracted) -> bool| {
        let task = task
            .clone()
            .with_contracts(Some(name), all.iter().filter(is_used).map(|own| own.name.clone()).collect())?;
        let wall_time = options.limits.wall_time.saturating_sub(start.elapsed());
        // Checks are often easier to prove apart than together.
        verify::verify(
            &task,
            &Options { limits: Limits { wall_time, ..options.limits }, keep_going: true, ..options.clone() },
        )
    };
    let modular = using(|_| true)?;
    let relied_on = modular.failure().map(|failure| contracts_on(failure, options)).unwrap_or_default();
    let callees = all.iter().filter(|own| own.has_body && relied_on.contains(&own.name));
    let callees = callees.map(|own| format!("`{}`", own.name)).join(" or ");
    let Some(violation) = modular.violation().filter(|_| !callees.is_empty()) else { return Ok((modular, None)) };
    let mut exact = using(|own| !own.has_body)?;
    let (place, what) = (&violation.place, &violation.message);
    let remark = format!("the contract of {callees} is too weak: with it, {what} at {}:{}", place.file, place.line);
    if exact.finding.is_err() {
        exact.finding = Err(Stop::Incomplete(remark.clone()));
    }
    let is_real = exact.violation().is_some();
    Ok((exact, (!is_real).then_some(remark)))
}

/// What the proof has found of the loops, as clauses to paste in, each after its place.
pub(crate) fn invariants(outcome: &Outcome) -> Vec<String> {
    let Some(program) = outcome.subject.as_ref().map(|subject| &subject.program) else { return Vec::new() };
    let clause = |invariant: &LoopInvariant| {
        let head = program.locations[invariant.head].loop_keyword?;
        // The variables that stand for quantified and old values have no names in the source.
        let is_in_source = !invariant.is_trivial() && !invariant.text.contains("mc_");
        let place = format!("{}:{}", program.files[head.file].name, head.start.line);
        is_in_source.then(|| format!("{place}: MC_INVARIANT({})", invariant.text))
    };
    outcome.loop_invariants().into_iter().flatten().filter_map(clause).collect()
}

/// Notes the functions whose contracts have stood in for them and returned.
struct StandIns<'a> {
    program: &'a Program,
    called: Vec<String>,
    is_in_last: bool,
}

fn contracts_on(failure: &Failure, options: &Options) -> Vec<String> {
    let mut stand_ins = StandIns { program: &failure.program, called: Vec::new(), is_in_last: false };
    failure.counterexample.replay(&failure.program, &mut stand_ins, &options.interrupt);
    stand_ins.called.pop_if(|_| stand_ins.is_in_last);
    stand_ins.called
}

impl Observer for StandIns<'_> {
    fn edge(&mut self, _: EdgeId, _: Option<Value>, state: &State) {
        let callee = |edge: EdgeId| match &self.program.edges[edge].op {
            Op::Call(call) => self.program.functions[call.callee].name.strip_prefix(CONTRACT_OF),
            _ => None,
        };
        let is_within = state.calls().filter_map(callee).next();
        self.called.extend(is_within.filter(|_| !self.is_in_last).map(str::to_owned));
        self.is_in_last = is_within.is_some();
    }
}
