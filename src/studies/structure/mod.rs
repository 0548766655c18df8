//! Checks a data structure's operations on every valid instance within bounds, with one run for each class of them.
//!
//! After Darga and Boyapati, "Efficient software model checking of data structure properties" (2006), and Buryakova
//! and Chernov's reduced verification. The instances are a BDD, which evaluating the invariant over the [`skeleton`]
//! gives. The [`search`] runs one instance on the interpreter, follows that run symbolically to find its class, and
//! then evaluates the invariant on the result for the whole class.

mod driver;
mod failure;
mod instance;
mod model;
mod request;
mod resolve;
mod search;
mod sets;
mod skeleton;
mod space;
mod symbolic;
mod trial;
mod validity;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub(crate) use failure::Failure;
pub(crate) use instance::{Content, Instance, node_name};
pub(crate) use model::{Callee, Duty, Field, Layout, Model, Role, StructId};
pub(crate) use request::Request;

use crate::coverage::Recorder;
use crate::kernel::frontend::{self, LoadError};
use crate::kernel::passes::{self, Faults};
use crate::kernel::program::{EdgeId, Program, Storage};
use crate::task::{Cancel, Diagnostic, Label, Limits, Property, Requirement, Stop};
use crate::verify::{self, Task, Verdict, Violation};
use search::ClassSearch;
use sets::{ARGUMENTS, Set, Sets};
use skeleton::Skeleton;
use space::Space;
use symbolic::{Evaluator, Plan, Values};
use trial::Bench;
use validity::Start;

/// What a run finds in memory that was never written. AddressSanitizer fills new blocks with it too.
pub(crate) const UNINITIALISED_BYTE: u8 = 0xbe;

/// A loaded data structure.
pub(crate) struct Subject {
    /// Memory errors and undefined arithmetic end a run by themselves, so it has no checks for them.
    pub program: Program,
    pub model: Model,
    /// The edges that the runs have taken.
    pub recorder: Recorder,
    /// The program with every check, on which a failure is replayed to describe it.
    with_all_checks: (Program, Faults),
    stubs: driver::Stubs,
    /// The calls of error functions.
    errors: Vec<EdgeId>,
    step_limit: u64,
}

/// What is known so far. It outlives a search that is given up.
#[derive(Default)]
pub(crate) struct Findings {
    pub subject: Option<Arc<Subject>>,
    /// How many valid instances there are, in decimal.
    pub instances: Option<String>,
    /// One tally for each operation.
    pub tallies: Vec<Tally>,
    /// The smallest one so far.
    pub failure: Option<(Failure, Violation)>,
    /// Signs that less is checked than the user may think.
    pub warnings: Vec<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Tally {
    pub runs: u64,
    /// The runs in which the operation returned.
    pub returns: u64,
    /// The share of the instances and arguments that is done, from 0 to 1.
    pub share: f64,
}

/// The search writes them, and the supervisor reads them from another thread.
#[derive(Default)]
struct SharedFindings(Mutex<Findings>);

pub(crate) struct Outcome {
    pub task: Task,
    pub request: Request,
    pub verdict: Verdict,
    pub findings: Findings,
    pub elapsed: Duration,
}

/// Calls `watch` many times a second. An error is a mistake in the files or in the request.
pub(crate) fn check(
    task: Task,
    request: Request,
    limits: &Limits,
    interrupt: &Cancel,
    watch: &mut dyn FnMut(&Findings),
) -> Result<Outcome, Diagnostic> {
    let (start, shared) = (Instant::now(), Arc::new(SharedFindings::default()));
    let work = {
        let (task, request, shared) = (task.clone(), request.clone(), Arc::clone(&shared));
        move |cancel: &Cancel| decide(&task, &request, &shared, cancel)
    };
    let result = match verify::supervise(limits, interrupt, &mut || watch(&shared.lock()), work) {
        Ok(Err(LoadError::Invalid(diagnostic))) => return Err(*diagnostic),
        Ok(Err(LoadError::Stopped(stop))) | Err(stop) => Err(stop),
        Ok(Ok(())) => Ok(()),
    };
    let mut findings = std::mem::take(&mut *shared.lock());
    let verdict = match (&findings.failure, result) {
        (Some((_, violation)), result) => {
            findings.warnings.extend(result.err().map(|stop| format!("a smaller instance may fail too ({stop})")));
            Verdict::False(violation.label)
        }
        (None, Ok(())) => Verdict::True,
        (None, Err(stop)) => Verdict::Unknown(stop),
    };
    Ok(Outcome { task, request, verdict, findings, elapsed: start.elapsed() })
}

fn decide(task: &Task, request: &Request, shared: &SharedFindings, cancel: &Cancel) -> Result<(), LoadError> {
    let subject = Arc::new(Subject::load(task, request, cancel)?);
    let Subject { program, model, .. } = &*subject;
    let tallies = vec![Tally::default(); model.operations.len()];
    *shared.lock() = Findings { subject: Some(Arc::clone(&subject)), tallies, ..Findings::default() };
    let (skeleton, plan) = (Skeleton::new(model, request)?, Plan::new(program));
    let mut sets = Sets::new(skeleton.kinds.clone());
    let candidates = skeleton.candidates(&mut sets);
    let space = Space::new(&sets, candidates);
    let mut evaluator =
        Evaluator::new(program, &plan, Values::new(sets, program.machine.pointer_bits()), space, cancel);
    let start = Start::new(&subject, &skeleton, &mut evaluator)?;
    if evaluator.space.valid == Set::EMPTY {
        let crash = start.crash.map(|place| format!("; for some it does not return, but fails at {place}"));
        let message = format!("no instance within the bounds satisfies the invariant{}", crash.unwrap_or_default());
        let help = "check the invariant, widen --values, --height or --objects, and name each pointer to an existing node with --link";
        return Err(Diagnostic::new(message).with_help(help).into());
    }
    let diagram = evaluator.values.sets.diagram(evaluator.space.valid);
    tracing::info!(variables = skeleton.kinds.len(), nodes = diagram.size(), "built the search space");
    let instances = diagram.exact_cardinality() >> skeleton.kinds.iter().filter(|&&kind| kind == ARGUMENTS).count();
    let crash = start
        .crash
        .iter()
        .map(|place| format!("the invariant fails at {place} for some instances, which count as invalid"));
    let warnings = crash.chain(unreached_height(&skeleton, &mut evaluator)).collect();
    {
        let mut findings = shared.lock();
        (findings.instances, findings.warnings) = (Some(instances.to_string()), warnings);
    }
    let (bench, prunes) = (Bench::new(&subject, cancel), !request.no_prune);
    ClassSearch { subject: &subject, skeleton: &skeleton, start, evaluator, bench, shared, prunes, undecided: None }
        .decide()?;
    let findings = &mut *shared.lock();
    let idle = model
        .operations
        .iter()
        .zip(&findings.tallies)
        .filter(|(_, tally)| tally.returns == 0 && findings.failure.is_none());
    findings.warnings.extend(idle.map(|(operation, _)| format!("{} returns for no instance", operation.callee.name)));
    Ok(())
}

/// A range of values that is too narrow for a size or for distinct keys quietly lowers the height.
fn unreached_height(skeleton: &Skeleton, evaluator: &mut Evaluator) -> Option<String> {
    let allowed = skeleton.positions.iter().map(|position| position.depth).max()?;
    let is_reached = |&index: &usize| {
        let present = skeleton.presence(&mut evaluator.values.sets, index);
        !evaluator.rules_out(present)
    };
    let reached =
        (0..skeleton.positions.len()).filter(is_reached).map(|index| skeleton.positions[index].depth).max()?;
    (reached < allowed)
        .then(|| format!("no valid instance is higher than {reached}, though the bounds allow {allowed}"))
}

impl Subject {
    fn load(task: &Task, request: &Request, cancel: &Cancel) -> Result<Self, LoadError> {
        if let Some(name) = task.property.unchecked() {
            return Err(Stop::Unsupported(format!("the property {name}")).into());
        }
        let undefined = [Label::ValidFree, Label::DivisionByZero, Label::ValidShift];
        let leaks = [Label::ValidMemtrack, Label::ValidMemcleanup];
        let is_explicit = |requirement: &&Requirement| match requirement {
            Requirement::No(label) => {
                !undefined.contains(label) && !leaks.contains(label) && *label != Label::Termination
            }
            Requirement::NoCall(function) => !request.error_functions.contains(function),
            _ => true,
        };
        let default = Property::named("assertions").expect("it is one of the names");
        let explicit = default
            .requirements()
            .iter()
            .chain(task.property.requirements())
            .filter(is_explicit)
            .cloned()
            .chain([Requirement::No(Label::ValidDeref)]);
        let (some, all) =
            (task.property.with(explicit.clone()), task.property.with(explicit.chain(undefined.map(Requirement::No))));
        let mut options = task.frontend.clone();
        options.malloc_may_fail = false;
        options.exported = request.functions();
        options.watched_functions =
            some.error_functions().map(str::to_owned).chain(request.error_functions.clone()).collect();
        let (mut program, catalog) = frontend::load_library(&task.files, &options, cancel)?;
        if program.has_threads {
            return Err(Stop::Unsupported("threads".into()).into());
        }
        let model =
            resolve::resolve(request, &catalog, &program, leaks.iter().any(|&label| task.property.forbids(label)))?;
        let errors = driver::end_at_errors(&mut program, &request.error_functions);
        let is_state = |storage: &Storage| matches!(storage, Storage::Static { read_only: false, .. });
        if program.variables.iter().any(|variable| variable.function.is_none())
            || program.sites.iter().any(|site| is_state(&site.storage))
        {
            program.assumptions.push("each operation starts with the global variables at their initial values".into());
        }
        driver::add_callers(&mut program, &model);
        let mut checked = program.clone();
        let faults = passes::instrument(&mut checked, &all, task.signed_overflow);
        passes::instrument_for(&mut program, &some, task.signed_overflow, passes::Purpose::OwnMemory);
        let stubs = driver::add_stubs(&mut program, &model);
        Ok(Self {
            recorder: Recorder::new(&program),
            program,
            model,
            with_all_checks: (checked, faults),
            stubs,
            errors,
            step_limit: request.step_limit.into(),
        })
    }
}

impl SharedFindings {
    fn lock(&self) -> MutexGuard<'_, Findings> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn count_run(&self, operation: usize, has_returned: bool) {
        if let Some(tally) = self.lock().tallies.get_mut(operation) {
            tally.runs += 1;
            tally.returns += u64::from(has_returned);
        }
    }

    fn advance(&self, operation: usize, share: f64) {
        let mut findings = self.lock();
        if findings.failure.is_none()
            && let Some(tally) = findings.tallies.get_mut(operation)
        {
            tally.share = share;
        }
    }

    fn record_failure(&self, subject: &Subject, failure: Failure, cancel: &Cancel) -> Result<(), Stop> {
        let violation = failure.explain(subject, cancel)?;
        self.lock().failure = Some((failure, violation));
        Ok(())
    }
}

impl Findings {
    pub fn runs(&self) -> u64 {
        self.tallies.iter().map(|tally| tally.runs).sum()
    }

    /// The share of the work that is done, with equal weight for each operation.
    pub fn share(&self) -> f64 {
        self.tallies.iter().map(|tally| tally.share).sum::<f64>() / self.tallies.len().max(1) as f64
    }
}
