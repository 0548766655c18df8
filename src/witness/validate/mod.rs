//! Witness validation (Beyer, Dangl, Dietsch, Heizmann, Lemberger and Tautschnig, 2022).
//!
//! A witness becomes edges of the program, and the ordinary search runs on the result. Nothing here is trusted for the
//! verdict: FALSE is replayed on the program as it was, and assertions added to a program cannot make it safe.

mod claims;
mod guided;
mod invariants;
mod moves;
mod product;
mod sites;
mod splice;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use itertools::Itertools;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;

use super::automaton::Automaton;
use super::format::Kind;
use super::landmarks::input_files;
use super::write::sha256;
use crate::coverage::Ratio;
use crate::kernel::check::{CheckedCounterexample, Counterexample, Verdict};
use crate::kernel::frontend::{self, Condition, LoadError, Truth};
use crate::kernel::program::{Expr, FileId, LocId, Op, Program};
use crate::search::portfolio::{self, Decision};
use crate::search::termination;
use crate::task::{Cancel, Diagnostic, Label, Limits, Stop};
use crate::verify::{self, Options, Outcome, Subject, Task};
use guided::Answers;
use product::Product;
use sites::{Event, Sites};

/// The check of the invariants alone gets this part of the time limit, and the search the rest.
const SUFFICIENCY_SHARES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Judgement {
    Confirmed,
    Rejected,
    Undecided,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Validation {
    pub kind: Kind,
    pub result: Judgement,
    /// What does not fit the program, and what was left out.
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strength: Option<Strength>,
}

/// The measure of a correctness witness.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Strength {
    /// The reachable loop heads that carry an invariant other than true.
    pub loop_heads: Ratio,
    /// Whether the invariants prove the property without a search; `None` if that was not found out.
    pub suffices: Option<bool>,
}

impl fmt::Display for Judgement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

pub(crate) fn validate(
    witness: Arc<Automaton>,
    task: &Task,
    options: &Options,
    watch: &mut dyn FnMut(&Subject),
) -> Result<(Outcome, Validation), Diagnostic> {
    let validation =
        Validation { kind: witness.kind(), result: Judgement::Undecided, warnings: Vec::new(), strength: None };
    let validator =
        Arc::new(Validator { witness, task: task.clone(), options: options.clone(), validation: validation.into() });
    let worker = Arc::clone(&validator);
    let outcome = verify::run(task, options, watch, move |subject, cancel| worker.run(subject, cancel))?;
    let mut validation = validator.validation().clone();
    validation.result = match (validation.kind, &outcome.verdict()) {
        (Kind::Violation, verify::Verdict::False(_)) | (Kind::Correctness, verify::Verdict::True) => {
            Judgement::Confirmed
        }
        (Kind::Correctness, verify::Verdict::False(_)) => Judgement::Rejected,
        _ => validation.result,
    };
    Ok((outcome, validation))
}

struct Validator {
    witness: Arc<Automaton>,
    task: Task,
    options: Options,
    /// Outlives a search that is given up.
    validation: Mutex<Validation>,
}

impl Validator {
    fn run(&self, subject: &Arc<Subject>, cancel: &Cancel) -> Result<(), Stop> {
        let inputs = input_files(&subject.program, &self.task.files);
        self.compare_header(&subject.program, &inputs);
        let sites = Sites::of(&subject.program, inputs.first().copied().unwrap_or(FileId::new(0)));
        let decision = match self.witness.kind() {
            Kind::Violation => self.follow(subject, &sites, cancel),
            Kind::Correctness => self.prove(subject, &sites, cancel),
        };
        subject.settle(decision?, cancel)
    }

    fn compare_header(&self, program: &Program, inputs: &[FileId]) {
        let (header, warnings) = (&self.witness.header, &mut self.validation().warnings);
        let own = inputs.iter().map(|&file| sha256(&program.files[file].bytes)).collect_vec();
        for hash in header.hashes.iter().filter(|hash| !own.contains(&hash.to_lowercase())) {
            warnings.push(format!("the witness's program hash {hash} does not match the program's SHA-256"));
        }
        if header.data_model.is_some_and(|model| model != program.machine.data_model) {
            warnings.push("the witness is for another data model".into());
        }
    }

    fn follow(&self, subject: &Subject, sites: &Sites, cancel: &Cancel) -> Result<Decision, Stop> {
        let mut moves = moves::place(&self.witness, sites, &|conditions| self.read(conditions, cancel))?;
        self.validation().warnings.append(&mut moves.notes);
        let product = Product::new(sites, &moves);
        if let Some(answers) = guided::run(&product, sites, &moves, &subject.recorder, cancel) {
            return Ok(Decision::new(replay(subject, answers, cancel)?, "witness"));
        }
        match termination::decide(&product.program, &self.options.search(), &subject.recorder, cancel)? {
            Decision { verdict: Verdict::False(run), engine, .. } => {
                Ok(Decision::new(replay(subject, answers(&product.program, &run, cancel), cancel)?, engine))
            }
            // The search changes threads only where that can matter to the program, and the witness may do so anywhere.
            _ if subject.program.has_threads => {
                Err(Stop::Incomplete("no failing run was found in the order of the witness".into()))
            }
            _ => Err(self.reject("no run that the witness describes violates the property".into())),
        }
    }

    fn prove(&self, subject: &Arc<Subject>, sites: &Sites, cancel: &Cancel) -> Result<Decision, Stop> {
        let invariants = invariants::place(&self.witness, sites, &|conditions| self.read(conditions, cancel))?;
        self.validation().warnings.extend(invariants.notes.iter().chain(&invariants.unchecked).cloned());
        let mut program = (*subject.program).clone();
        let (mut assertions, mut candidates, mut heads) = (FxHashMap::default(), Vec::new(), Vec::new());
        for (&site, invariant) in invariants.at.iter().rev() {
            let (from, to) = splice::cut(&mut program, sites.all[site].anchor);
            let (holds, fails) = splice::branch(&mut program, from, invariant);
            program.add_edge(holds, to, Op::Skip, None);
            let error = splice::fresh(&mut program, from);
            assertions.insert(program.add_edge(fails, error, Op::Violation(Label::Assertion), None), site);
            candidates.push((from, invariant.clone()));
            heads.extend(
                sites.all[site].span.filter(|_| matches!(sites.all[site].event, Event::LoopHead | Event::DoTest)),
            );
        }
        let reachable = reachable_loop_heads(&subject.program);
        let covered = reachable
            .iter()
            .filter(|&&head| {
                subject.program.locations[head].loop_keyword.is_some_and(|keyword| heads.contains(&keyword))
            })
            .count();
        let strength = Strength { loop_heads: Ratio { covered, total: reachable.len() }, suffices: None };
        self.validation().strength = Some(strength);
        let program = Arc::new(program);
        let checked = self.check_alone(subject, &program, &candidates, cancel);
        self.validation().strength =
            Some(Strength { suffices: checked.as_ref().ok().map(Option::is_some), ..strength });
        let decision = match checked {
            Ok(Some(decision)) => decision,
            _ => termination::decide(
                &program,
                &portfolio::Options { candidates, ..self.options.search() },
                &subject.recorder,
                cancel,
            )?,
        };
        match &decision.verdict {
            Verdict::True(_) if invariants.unchecked.is_empty() => Ok(decision),
            Verdict::True(_) => {
                Err(Stop::Incomplete("the program is correct, but some invariants could not be checked".into()))
            }
            Verdict::False(run) => match assertions.get(&run.edge()) {
                Some(&site) => Err(self.reject(format!("the invariant {} does not hold", sites.describe(site)))),
                None => Ok(Decision { verdict: replay(subject, answers(&program, run, cancel), cancel)?, ..decision }),
            },
        }
    }

    /// The checked proof, if the conditions make one as they stand.
    fn check_alone(
        &self,
        subject: &Arc<Subject>,
        program: &Arc<Program>,
        conditions: &[(LocId, Expr)],
        cancel: &Cancel,
    ) -> Result<Option<Decision>, Stop> {
        let limits = Limits { wall_time: self.options.limits.wall_time / SUFFICIENCY_SHARES, ..self.options.limits };
        let (subject, program, conditions) = (Arc::clone(subject), Arc::clone(program), conditions.to_vec());
        let check = move |cancel: &Cancel| {
            portfolio::by_conditions(&program, &conditions, &subject.recorder, cancel, "witness")
        };
        match verify::supervise(&limits, cancel, &mut || {}, check)? {
            Err(Stop::Internal(_) | Stop::Unsupported(_)) => Ok(None),
            checked => checked,
        }
    }

    fn read(&self, conditions: &[Condition], cancel: &Cancel) -> Result<Vec<Truth>, Stop> {
        match frontend::load_with_conditions(&self.task.files, &self.task.frontend, conditions, cancel) {
            Ok((_, meanings)) => Ok(meanings),
            Err(LoadError::Stopped(stop)) => Err(stop),
            Err(LoadError::Invalid(fault)) => Err(Stop::Incomplete(fault.message)),
        }
    }

    fn reject(&self, reason: String) -> Stop {
        self.validation().result = Judgement::Rejected;
        Stop::Incomplete(reason)
    }

    fn validation(&self) -> MutexGuard<'_, Validation> {
        self.validation.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn answers(program: &Program, run: &CheckedCounterexample, cancel: &Cancel) -> Answers {
    let mut answers = Answers::default();
    run.replay(program, &mut answers, cancel);
    answers
}

/// Checks a run that was found with the witness's edges on the program without them.
fn replay(subject: &Subject, mut answers: Answers, cancel: &Cancel) -> Result<Verdict, Stop> {
    let program = &subject.program;
    let run =
        Counterexample::find(program, &mut answers, u64::MAX, cancel).map_err(|ending| ending.into_stop(program))?;
    let run = run.check(program, cancel)?;
    subject.recorder.note_verdict();
    Ok(Verdict::False(run))
}

/// Those to which edges and calls lead, whatever their conditions.
fn reachable_loop_heads(program: &Program) -> Vec<LocId> {
    let calls = program.edges.iter().filter_map(|edge| match &edge.op {
        Op::Call(call) => Some((edge.from, program.functions[call.callee].entry)),
        _ => None,
    });
    let graph: DiGraphMap<_, (), FxBuildHasher> =
        program.edges.iter().map(|edge| (edge.from, edge.to)).chain(calls).collect();
    Dfs::new(&graph, program.entry())
        .iter(&graph)
        .filter(|&head| program.locations[head].loop_keyword.is_some())
        .collect()
}
