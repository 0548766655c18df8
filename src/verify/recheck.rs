//! Checking a proof again from its certificate, with the second solver.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Options, Outcome, Subject, Task, run};
use crate::kernel::check::{self, Certificate, CheckedProof, Verdict};
use crate::kernel::logic::{self, Meter};
use crate::kernel::program::Program;
use crate::search::portfolio::Decision;
use crate::task::{Cancel, Diagnostic, Stop};

/// A file that a proof is about.
#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Source {
    path: String,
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

/// Checks the certificate with Z3. It is an error if the task's files are not the sources.
pub(crate) fn recheck(
    task: &Task,
    sources: Vec<Source>,
    certificate: Certificate,
    options: &Options,
) -> Result<Outcome, Diagnostic> {
    let (settings, mismatch) = (options.clone(), Arc::new(OnceLock::new()));
    let found = Arc::clone(&mismatch);
    let outcome = run(task, options, &mut |_| {}, move |subject, cancel| {
        if let Some(difference) = difference(&sources, &Source::all_of(&subject.program)) {
            found.set(difference).ok();
            return Ok(());
        }
        let check = || {
            keep_obligations(subject, &certificate, &settings, cancel)?;
            CheckedProof::by_z3(&subject.program, certificate, &Meter::new(cancel))
        };
        // A term may be well formed and still have other sorts than the program's state. Joining the two then panics.
        let proof = panic::catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|cause| {
            Err(Stop::Incomplete(format!("the certificate does not fit the program; {}", Stop::from_panic(&*cause))))
        })?;
        subject.settle(Decision::new(Verdict::True(proof), "recheck"), cancel)
    })?;
    match mismatch.get() {
        Some(difference) => Err(Diagnostic::new(difference).with_help("run mc verify again for a new certificate")),
        None => Ok(outcome),
    }
}

/// How the files that the program reads now differ from those that were proved.
fn difference(proved: &[Source], actual: &[Source]) -> Option<String> {
    if let Some(Source { path, .. }) = actual.iter().find(|source| !proved.contains(source)) {
        return Some(if proved.iter().any(|source| source.path == *path) {
            format!("the certificate is for another version of {path}")
        } else {
            format!("the certificate is for other files, and not for {path}")
        });
    }
    let unread = proved.iter().find(|source| !actual.contains(source))?;
    Some(format!("the certificate is for other files: the program does not read {}", unread.path))
}

/// Keeps a proof's obligations and has Z3 confirm them, as far as the options ask for either.
pub(super) fn second_opinion(
    subject: &Subject,
    mut decision: Decision,
    options: &Options,
    cancel: &Cancel,
) -> Result<Decision, Stop> {
    let Verdict::True(proof) = &mut decision.verdict else { return Ok(decision) };
    keep_obligations(subject, proof.certificate(), options, cancel)?;
    if options.recheck {
        *proof = CheckedProof::by_z3(&subject.program, proof.certificate().clone(), &Meter::new(cancel))?;
    }
    Ok(decision)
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
    let mut scripts = Vec::new();
    check::obligations(&subject.program, certificate, &Meter::new(cancel), &mut |claim, formula| {
        scripts.push(logic::script(&format!("This is unsat if {claim}."), formula));
        Ok(())
    })?;
    subject.findings().obligations = scripts;
    Ok(())
}
