//! The pipeline: load, instrument, search and check, under a supervisor.

mod bounded;
mod invariants;
mod keep_going;
mod outcome;
mod recheck;
mod supervisor;
mod task;
mod vacuity;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use rustc_hash::FxHashMap;

pub(crate) use crate::explain::Failure;
pub use crate::explain::{Input, Note, Place, Turn, Violation};
pub(crate) use outcome::{Check, Finding};
pub use outcome::{Outcome, Verdict};
pub(crate) use recheck::{Source, recheck};
pub(crate) use supervisor::{peak_memory_bytes, supervise};
pub use task::Task;

use crate::coverage::Recorder;
use crate::kernel::facts;
use crate::kernel::frontend::LoadError;
use crate::kernel::passes::{self, Faults, Purpose};
use crate::kernel::program::{EdgeId, Program};
use crate::search::engines::Partial;
use crate::search::portfolio::{self, Algorithm, Decision};
use crate::search::termination;
use crate::task::{Cancel, Diagnostic, Label, Limits, Stop};

/// How to verify.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    pub algorithm: Algorithm,
    /// How many cores [`Algorithm::Auto`] may use; those available by default.
    pub threads: Option<usize>,
    pub limits: Limits,
    /// Ends the verification from another thread.
    pub interrupt: Cancel,
    pub(crate) keep_going: bool,
    pub(crate) vacuity: bool,
    /// Whether a proof counts only once Z3 has confirmed it.
    pub recheck: bool,
    /// Whether it is worth a little time to find invariants that a proof did not need.
    pub(crate) writes_witnesses: bool,
    /// Whether to keep a proof's obligations as SMT-LIB.
    pub(crate) keeps_obligations: bool,
}

/// An instrumented program, and what has been learnt of it. It outlives a search that is given up.
pub(crate) struct Subject {
    pub program: Arc<Program>,
    pub recorder: Recorder,
    /// Where the entry function is defined.
    entry: Place,
    faults: Faults,
    /// The call that a violation in shared code stands for.
    calls: FxHashMap<EdgeId, EdgeId>,
    /// The edges at which runs pass the bound of `--unwind`.
    cuts: Vec<EdgeId>,
    partial: Arc<Partial>,
    findings: Mutex<Findings>,
}

#[derive(Default)]
struct Findings {
    /// What settles the verdict, and the engine that found it.
    decisive: Option<(Finding, &'static str)>,
    checks: Vec<Check>,
    /// For each assertion, whether a run reaches it.
    assertions: Vec<(Place, Result<bool, Stop>)>,
    may_be_vacuous: bool,
    obligations: Vec<String>,
}

/// Verifies the task. An error is a mistake in it, such as invalid C; whatever else goes wrong is a verdict of UNKNOWN.
///
/// This returns as soon as a limit is reached. The search's threads wind down in the background.
pub fn verify(task: &Task, options: &Options) -> Result<Outcome, Diagnostic> {
    verify_watching(task, options, &mut |_| {})
}

/// Calls `watch` many times a second once the program is loaded.
pub(crate) fn verify_watching(
    task: &Task,
    options: &Options,
    watch: &mut dyn FnMut(&Subject),
) -> Result<Outcome, Diagnostic> {
    let shuns_overflow = task.property.entry().is_some() && !task.property.forbids(Label::NoOverflow);
    let (settings, unwind) = (options.clone(), task.unwind);
    run(task, options, watch, move |subject, cancel| {
        if settings.keep_going {
            keep_going::decide_each_check(subject, &settings, cancel)?;
        } else {
            let search =
                portfolio::Options { shuns_overflow, partial: Some(Arc::clone(&subject.partial)), ..settings.search() };
            let decision = match unwind {
                Some(iterations) => bounded::decide(subject, iterations, &search, cancel)?,
                None => termination::decide(&subject.program, &search, &subject.recorder, cancel)?,
            };
            subject.settle(recheck::second_opinion(subject, decision, &settings, cancel)?, cancel)?;
        }
        vacuity::check(subject, &settings, cancel)?;
        if settings.writes_witnesses {
            invariants::add_cheap_ones(subject, cancel);
        }
        Ok(())
    })
}

/// The pipeline around any search, which hands its result to [`Subject::settle`].
pub(crate) fn run(
    task: &Task,
    options: &Options,
    watch: &mut dyn FnMut(&Subject),
    search: impl FnOnce(&Arc<Subject>, &Cancel) -> Result<(), Stop> + Send + 'static,
) -> Result<Outcome, Diagnostic> {
    let start = Instant::now();
    let loaded = Arc::new(OnceLock::<Arc<Subject>>::new());
    let work = {
        let (task, keep_going, loaded) = (task.clone(), options.keep_going, Arc::clone(&loaded));
        move |cancel: &Cancel| -> Result<(), LoadError> {
            let subject = Arc::new(Subject::load(&task, keep_going, cancel)?);
            loaded.set(Arc::clone(&subject)).ok();
            if let Some(name) = task.property.unchecked() {
                return Err(LoadError::Stopped(Stop::Unsupported(format!("the property {name}"))));
            }
            search(&subject, cancel).map_err(LoadError::Stopped)
        }
    };
    let mut tick = || loaded.get().into_iter().for_each(|subject| watch(subject));
    let stop = match supervise(&options.limits, &options.interrupt, &mut tick, work) {
        Ok(Err(LoadError::Invalid(diagnostic))) => return Err(*diagnostic),
        Ok(Err(LoadError::Stopped(stop))) | Err(stop) => stop,
        Ok(Ok(())) => Stop::Internal("the search ended without a result".into()),
    };
    Ok(Outcome::new(task.clone(), options.algorithm, loaded.get().cloned(), stop, start.elapsed()))
}

impl Options {
    pub(crate) fn search(&self) -> portfolio::Options {
        let threads = self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        portfolio::Options { algorithm: self.algorithm, threads, ..portfolio::Options::default() }
    }
}

impl Subject {
    fn load(task: &Task, keep_going: bool, cancel: &Cancel) -> Result<Self, LoadError> {
        let mut program = task.load(cancel)?;
        facts::mark_jump_loops(&mut program);
        facts::note_assumptions_on_addresses(&mut program);
        let purpose = if keep_going { Purpose::EachCheck } else { Purpose::Verdict };
        let mut faults = passes::instrument_for(&mut program, &task.property, task.signed_overflow, purpose);
        let calls = if keep_going { passes::split_by_caller(&mut program, &mut faults) } else { FxHashMap::default() };
        let cuts = task.unwind.map_or_else(Vec::new, |most| passes::limit_iterations(&mut program, most));
        tracing::info!(functions = program.functions.len(), edges = program.edges.len(), "loaded");
        let entry = Place::of_function(&program, task.entry_function()).unwrap_or_default();
        let (partial, findings) = Default::default();
        Ok(Self {
            recorder: Recorder::new(&program),
            program: program.into(),
            entry,
            faults,
            calls,
            cuts,
            partial,
            findings,
        })
    }

    /// Makes the decision the verdict, whatever limit is reached later.
    pub fn settle(&self, decision: Decision, cancel: &Cancel) -> Result<(), Stop> {
        let finding = Finding::new(self, &self.program, decision, cancel)?;
        self.findings().decisive.get_or_insert(finding);
        Ok(())
    }

    fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
