//! Checking a proof again from its certificate, with the second solver.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Options, Outcome, Subject, Task, run};
use crate::coverage::Recorder;
use crate::kernel::check::{self, Certificate, CheckedProof, Verdict};
use crate::kernel::logic::{self, Meter};
use crate::kernel::program::Program;
use crate::search::engines::Decision;
use crate::task::{Cancel, Diagnostic, Stop};

/// A file that a proof is about.
#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Source {
    pub path: String,
    sha256: String,
}

impl Source {
    /// The program's files and headers, other than the system's.
    pub fn all_of(program: &Program) -> Vec<Self> {
        let digest = |bytes: &[u8]| Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        let own = program.files.iter().filter(|file| !file.is_system);
        own.map(|file| Self { path: file.name.clone(), sha256: digest(&file.bytes) }).collect()
    }
}

/// It is an error if the task's files are not the sources.
pub(crate) fn recheck(
    task: &Task,
    sources: Vec<Source>,
    certificate: Certificate,
    options: &Options,
) -> Result<Outcome, Diagnostic> {
    let (settings, changed) = (options.clone(), Arc::new(OnceLock::new()));
    let found = Arc::clone(&changed);
    let outcome = run(task, options, &mut |_| {}, move |subject, cancel| {
        let actual = Source::all_of(&subject.program);
        if let Some(other) = sources
            .iter()
            .find(|source| !actual.contains(source))
            .or(actual.iter().find(|source| !sources.contains(source)))
        {
            found.set(other.path.clone()).ok();
            return Ok(());
        }
        keep_obligations(subject, &certificate, &settings, cancel)?;
        let proof =
            CheckedProof::of_certificate(&subject.program, certificate, &Meter::new(&subject.recorder, cancel))?;
        subject.settle(Decision { verdict: Verdict::True(proof), engine: "recheck" }, cancel)
    })?;
    match changed.get() {
        Some(path) => Err(Diagnostic::new(format!("the certificate is for another version of {path}"))
            .with_help("verify the program again")),
        None => Ok(outcome),
    }
}

/// Does for a proof what the options ask for.
pub(super) fn second_opinion(
    subject: &Subject,
    decision: Decision,
    options: &Options,
    cancel: &Cancel,
) -> Result<Decision, Stop> {
    let Verdict::True(mut proof) = decision.verdict else { return Ok(decision) };
    keep_obligations(subject, proof.certificate(), options, cancel)?;
    if options.recheck {
        proof = proof.confirmed_by_z3(&subject.program, &Meter::new(&Recorder::new(&subject.program), cancel))?;
    }
    Ok(Decision { verdict: Verdict::True(proof), engine: decision.engine })
}

fn keep_obligations(
    subject: &Subject,
    certificate: &Certificate,
    options: &Options,
    cancel: &Cancel,
) -> Result<(), Stop> {
    if !options.keeps_obligations {
        return Ok(());
    }
    let (recorder, mut scripts) = (Recorder::new(&subject.program), Vec::new());
    check::obligations(&subject.program, certificate, &Meter::new(&recorder, cancel), &mut |claim, formula| {
        scripts.push(logic::script(&format!("This is unsat if {claim}."), formula).0);
        Ok(())
    })?;
    subject.findings().obligations = scripts;
    Ok(())
}
