//! An outcome as text for people and for programs. Nothing here prints or writes a file.

mod certificate;
pub(crate) mod compare;
mod coverage;
mod html;
mod json;
pub(crate) mod project;
mod run;
mod sarif;
mod show;
pub(crate) mod structure;
mod terminal;
pub(crate) mod witness;

pub(crate) use certificate::{CertificateFile, Invocation};
pub(crate) use coverage::progress;
pub(crate) use json::to_json;
pub(crate) use terminal::{diagnostic, result_line};

use std::path::Path;

use itertools::Itertools;

use crate::coverage::Coverage;
use crate::kernel::check::{Certificate, CheckedProof};
use crate::kernel::frontend::{HEADER, HEADER_NAME};
use crate::kernel::program::Program;
use crate::verify::{Outcome, Source, Verdict};
use crate::witness::{
    Build, ENTRY_NAME, Score, Subject, Trace, Validation, Witnesses, entry_file, harness, includes_header, input_files,
};
use run::Run;

/// The names of the files that any command may leave in its output folder, other than those that
/// [`is_for_programs`] knows. The result comes last.
pub(crate) fn output_files() -> impl DoubleEndedIterator<Item = &'static str> {
    let own = ["witness.graphml", "witness.yml", "certificate.json", "coverage.info", "report.html", "result.json"];
    compare::file_names().chain(own)
}

/// Whether the name is that of a harness or of `mc.h`, which a program may include.
pub(crate) fn is_for_programs(name: &str) -> bool {
    let number = name.strip_prefix("harness-").and_then(|rest| rest.strip_suffix(".c"));
    ["harness.c", ENTRY_NAME, HEADER_NAME].contains(&name)
        || number.is_some_and(|number| number.parse::<usize>().is_ok())
}

/// A harness's command finds `mc.h` beside it.
fn header_for(program: &Program) -> Option<(String, String)> {
    includes_header(program).then(|| (HEADER_NAME.into(), HEADER.into()))
}

/// The forms that every command with a verdict gives it in.
pub(crate) trait Forms {
    fn verdict(&self) -> Verdict;
    /// The files for this output folder, with their contents. The result comes last.
    fn files(&self, folder: &Path) -> Vec<(String, String)>;
    /// Everything but the [`result_line`].
    fn terminal(&self) -> String;
    fn json(&self) -> String;
    fn sarif(&self) -> String;
}

/// An outcome, and what several of its renderings share.
pub(crate) struct Report<'a> {
    pub outcome: &'a Outcome,
    coverage: Option<Coverage>,
    /// That of each failing check, or else the only one.
    runs: Vec<Run<'a>>,
    witnesses: Option<Witnesses>,
    validation: Option<&'a Validation>,
    /// What asks the same question again, if the proof is about the whole program and so makes a certificate.
    invocation: Option<Invocation>,
}

/// What has checked a proof.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Checker {
    Mc,
    Z3,
    /// Running every input leaves nothing for a solver to decide.
    Interpreter,
    /// Nor does a closed set of shapes.
    Shapes,
}

impl Checker {
    fn of(proof: &CheckedProof) -> Self {
        match proof.certificate() {
            Certificate::Shapes { .. } => Self::Shapes,
            Certificate::Runs { .. } | Certificate::Schedules => Self::Interpreter,
            _ if proof.is_confirmed_by_z3() => Self::Z3,
            _ => Self::Mc,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Mc => "mc's own solver",
            Self::Z3 => "Z3",
            Self::Interpreter => "the interpreter",
            Self::Shapes => "the checker of shapes",
        }
    }
}

impl<'a> Report<'a> {
    pub fn new(outcome: &'a Outcome) -> Self {
        let subject = outcome.subject.as_deref();
        let coverage = subject.map(|subject| Coverage::measure(&subject.program, &subject.recorder));
        let of_checks = outcome.checks.iter().filter_map(|check| check.finding.as_ref().ok()?.failure());
        let failures = of_checks.chain(outcome.failure().filter(|_| outcome.checks.is_empty())).collect_vec();
        let runs = Run::all(&failures, !outcome.checks.is_empty());
        let mut report = Self { outcome, coverage, runs, witnesses: None, validation: None, invocation: None };
        report.witnesses = report.witness_subject().and_then(|subject| match report.chief_run() {
            Some(Run { failure, trace, .. }) => {
                let whole = (failure.loss.is_some() || trace.tail.is_some()).then(|| Trace::whole(failure));
                let subject = Subject { program: &failure.program, ..subject };
                Some(subject.violation_witnesses(whole.as_ref().unwrap_or(trace), failure.violation.label))
            }
            None => Some(subject.correctness_witnesses(outcome.loop_invariants()?, &outcome.ranking_functions())),
        });
        report
    }

    /// For the outcome of validating a witness.
    pub fn with_validation(self, validation: &'a Validation) -> Self {
        Self { validation: Some(validation), ..self }
    }

    /// For an outcome whose proof is about the whole program that this run of `mc verify` names.
    pub fn with_certificate(self, invocation: Option<Invocation>) -> Self {
        Self { invocation, ..self }
    }

    fn certificate(&self) -> Option<String> {
        let (invocation, proof) = (self.invocation.clone()?, self.outcome.proof()?.certificate().clone());
        Some(CertificateFile::new(invocation, Source::all_of(self.program()?), proof).text())
    }

    fn program(&self) -> Option<&'a Program> {
        self.outcome.subject.as_ref().map(|subject| &*subject.program)
    }

    fn witness_subject(&self) -> Option<Subject<'a>> {
        let (program, task) = (self.program()?, &self.outcome.task);
        let (inputs, specification) = (input_files(program, &task.files), task.specification());
        Some(Subject { program, inputs, specification, time: jiff::Timestamp::now() })
    }

    /// The one that the verdict names.
    fn chief_run(&self) -> Option<&Run<'a>> {
        let chief = self.outcome.failure()?;
        self.runs.iter().find(|run| std::ptr::eq(run.failure, chief)).or(self.runs.first())
    }

    /// The chief run has `harness.c`, whether or not it has a numbered one too.
    fn harnesses(&self, folder: &Path) -> Vec<(String, String)> {
        let task = &self.outcome.task;
        // No compiler can build the program as it was checked.
        if task.frontend.replaces_functions() {
            return Vec::new();
        }
        let error_functions = task.property.error_functions().collect_vec();
        let named =
            self.runs.iter().map(|run| (&*run.harness, run)).chain(self.chief_run().map(|run| ("harness", run)));
        let harnesses = named.unique_by(|&(name, _)| name).map(|(name, run)| {
            let (files, build) =
                (input_files(run.program(), &task.files), Build { options: &task.frontend, folder, name });
            (format!("{name}.c"), harness(run.failure, &run.choices, &files, build, &error_functions))
        });
        let program = self.runs.first().map(Run::program);
        let entry = program.and_then(|program| {
            let (harness, continued) = program.entry_harness()?;
            Some((ENTRY_NAME.into(), entry_file(continued, &String::from_utf8_lossy(&program.files[harness].bytes))))
        });
        harnesses.chain(entry).chain(program.and_then(header_for)).collect()
    }

    fn score(&self) -> Option<&Score> {
        self.witnesses.as_ref()?.score.as_ref()
    }

    /// The inputs of the failing run that `harness.c` cannot force.
    fn unforced_inputs(&self) -> Vec<String> {
        self.chief_run()
            .filter(|_| !self.outcome.task.frontend.replaces_functions())
            .map(Run::unforced_inputs)
            .unwrap_or_default()
    }
}

impl Forms for Report<'_> {
    fn verdict(&self) -> Verdict {
        self.outcome.verdict()
    }

    fn files(&self, folder: &Path) -> Vec<(String, String)> {
        let witnesses =
            self.witnesses.iter().flat_map(|both| [("witness.graphml", both.graphml()), ("witness.yml", both.yaml())]);
        let lcov = coverage::lcov(self.program().zip(self.coverage.as_ref()));
        let always = [("coverage.info", lcov), ("report.html", self.html()), ("result.json", self.json())];
        let own = witnesses.chain(self.certificate().map(|text| ("certificate.json", text))).chain(always);
        self.harnesses(folder).into_iter().chain(own.map(|(name, text)| (name.into(), text))).collect()
    }

    fn terminal(&self) -> String {
        self.text()
    }

    fn json(&self) -> String {
        to_json(&self.document())
    }

    fn sarif(&self) -> String {
        sarif::log(self.sarif_results(), &self.verdict(), &self.outcome.task.property, self.outcome.assumptions())
    }
}
