//! `mc verify`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::arguments::{LimitArguments, OutputArguments, ProgramArguments};
use super::dump::Dump;
use super::output::Output;
use super::process;
use super::progress::Progress;
use crate::report::{Invocation, Report};
use crate::search::portfolio::Algorithm;
use crate::task::Diagnostic;
use crate::verify::{self, Options, Task};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// C files (.c, .i), or one SV-COMP task (.yml)
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The engine
    #[arg(long, value_enum, default_value_t)]
    algo: Algorithm,
    /// Report each check's own verdict, not only the first failure
    #[arg(long)]
    keep_going: bool,
    /// Leave out the runs that go round a loop, or recurse, more often than this
    #[arg(long, value_name = "N", conflicts_with = "keep_going")]
    pub unwind: Option<u32>,
    /// Warn of assertions that no run reaches
    #[arg(long)]
    vacuity: bool,
    /// Have Z3 confirm a proof before the verdict is TRUE
    #[arg(long, conflicts_with = "keep_going")]
    recheck: bool,
    /// Write a proof's obligations to this folder as SMT-LIB 2; each must be unsat
    #[arg(long, value_name = "FOLDER", conflicts_with = "keep_going")]
    dump_smt: Option<PathBuf>,
    /// The cores that `auto` may use [default: those available]
    #[arg(long, value_name = "COUNT")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    pub program: ProgramArguments,
    #[command(flatten)]
    limits: LimitArguments,
    #[command(flatten)]
    output: OutputArguments,
}

pub(super) fn run(arguments: Arguments, quiet: bool) -> Result<u8, Diagnostic> {
    let Arguments { files, algo, keep_going, unwind, vacuity, recheck, dump_smt, threads, program, limits, output } =
        arguments;
    let options = Options {
        algorithm: algo,
        threads: threads.map(usize::from),
        limits: limits.limits(),
        interrupt: process::catch_interrupts(),
        keep_going,
        vacuity,
        recheck,
        writes_witnesses: output.folder().is_some(),
        keeps_obligations: dump_smt.is_some(),
    };
    let output = Output::begin(&output, program.inputs(&files))?;
    let dump = dump_smt.map(|folder| Dump::begin(folder, program.inputs(&files))).transpose()?;
    let task = output.watching(Task { unwind, ..program.task(&files)? });
    let outcome = {
        let mut progress = Progress::new(quiet);
        verify::verify_watching(&task, &options, &mut |subject| progress.update(subject))?
    };
    if let Some(dump) = dump {
        dump.write(&outcome.obligations);
    }
    // With --keep-going, each proof is about some checks only.
    let report = Report::new(&outcome).with_certificate(invocation().filter(|_| !keep_going));
    Ok(output.conclude(&report, ""))
}

/// That of this process. JSON cannot hold an argument that is not UTF-8.
fn invocation() -> Option<Invocation> {
    let arguments = std::env::args_os().skip(1).map(|argument| argument.into_string().ok()).collect::<Option<_>>()?;
    Some(Invocation { directory: std::env::current_dir().unwrap_or_default().display().to_string(), arguments })
}
