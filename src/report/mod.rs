//! An outcome as text for people and for programs. Nothing here prints or writes a file.

mod certificate;
pub(crate) mod compare;
mod coverage;
mod html;
mod json;
mod sarif;
mod show;
pub(crate) mod structure;
mod terminal;
pub(crate) mod witness;

pub(crate) use certificate::{CertificateFile, Invocation};
pub(crate) use coverage::progress;
pub(crate) use json::to_json;
pub(crate) use terminal::{diagnostic, result_line};

use crate::coverage::Coverage;
use crate::kernel::check::{Certificate, CheckedProof};
use crate::kernel::program::Program;
use crate::verify::{Outcome, Source, Verdict};
use crate::witness::{Score, Subject, Trace, Validation, Witnesses, harness, input_files};

/// The names of all the files that any command may leave in its output folder. The result comes last.
pub(crate) fn output_files() -> impl DoubleEndedIterator<Item = &'static str> {
    let own = [
        "witness.graphml",
        "witness.yml",
        "harness.c",
        "certificate.json",
        "coverage.info",
        "report.html",
        "result.json",
    ];
    compare::file_names().chain(own)
}

/// The forms that every command with a verdict gives it in.
pub(crate) trait Forms {
    fn verdict(&self) -> Verdict;
    /// Those of the [`output_files`] that the verdict has, with their contents.
    fn files(&self) -> Vec<(&'static str, String)>;
    /// Everything but the [`result_line`].
    fn terminal(&self) -> String;
    fn json(&self) -> String;
    fn sarif(&self) -> String;
}

/// An outcome, and what several of its renderings share.
pub(crate) struct Report<'a> {
    pub outcome: &'a Outcome,
    coverage: Option<Coverage>,
    /// The failing run.
    trace: Option<Trace>,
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
}

impl Checker {
    fn of(proof: &CheckedProof) -> Self {
        match proof.certificate() {
            Certificate::Runs { .. } => Self::Interpreter,
            _ if proof.is_confirmed_by_z3() => Self::Z3,
            _ => Self::Mc,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Mc => "mc's own solver",
            Self::Z3 => "Z3",
            Self::Interpreter => "the interpreter",
        }
    }
}

impl<'a> Report<'a> {
    pub fn new(outcome: &'a Outcome) -> Self {
        let subject = outcome.subject.as_deref();
        let coverage = subject.map(|subject| Coverage::measure(&subject.program, &subject.recorder));
        let trace = subject
            .zip(outcome.failure())
            .map(|(subject, failure)| Trace::record(&subject.program, &failure.counterexample));
        let mut report = Self { outcome, coverage, trace, witnesses: None, validation: None, invocation: None };
        report.witnesses = report.witness_subject().and_then(|subject| match (&report.trace, outcome.violation()) {
            (Some(trace), Some(violation)) => Some(subject.violation_witnesses(trace, violation.label)),
            _ => Some(subject.correctness_witnesses(outcome.loop_invariants()?)),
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
        self.outcome.subject.as_ref().map(|subject| &subject.program)
    }

    fn witness_subject(&self) -> Option<Subject<'a>> {
        let (program, task) = (self.program()?, &self.outcome.task);
        let (inputs, specification) = (input_files(program, &task.files), task.specification());
        Some(Subject { program, inputs, specification, time: jiff::Timestamp::now() })
    }

    fn harness(&self) -> Option<String> {
        let error_functions: Vec<_> = self.outcome.task.property.error_functions().collect();
        Some(harness(&self.witness_subject()?, self.trace.as_ref()?, self.outcome.violation()?.label, &error_functions))
    }

    fn score(&self) -> Option<&Score> {
        self.witnesses.as_ref()?.score.as_ref()
    }

    /// The inputs of the failing run that `harness.c` cannot force.
    fn unforced_inputs(&self) -> Vec<String> {
        self.trace.iter().zip(self.program()).flat_map(|(trace, program)| trace.unforced_inputs(program)).collect()
    }
}

impl Forms for Report<'_> {
    fn verdict(&self) -> Verdict {
        self.outcome.verdict()
    }

    fn files(&self) -> Vec<(&'static str, String)> {
        let witnesses =
            self.witnesses.iter().flat_map(|both| [("witness.graphml", both.graphml()), ("witness.yml", both.yaml())]);
        let harness = self.harness().map(|text| ("harness.c", text));
        let lcov = coverage::lcov(self.program().zip(self.coverage.as_ref()));
        let always = [("coverage.info", lcov), ("report.html", self.html()), ("result.json", self.json())];
        witnesses
            .chain(harness)
            .chain(self.certificate().map(|text| ("certificate.json", text)))
            .chain(always)
            .collect()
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
