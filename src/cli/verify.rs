//! `mc verify`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::arguments::{LimitArguments, OutputArguments, ProgramArguments};
use super::output::Output;
use super::process;
use super::progress::Progress;
use crate::engine::Algorithm;
use crate::report::Report;
use crate::task::Diagnostic;
use crate::verify::{self, Options};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// C files (.c, .i), or one SV-COMP task (.yml)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The engine
    #[arg(long, value_enum, default_value_t)]
    algo: Algorithm,
    /// Report each check's own verdict, not only the first failure
    #[arg(long)]
    keep_going: bool,
    /// Warn of assertions that no run reaches
    #[arg(long)]
    vacuity: bool,
    /// The cores that `auto` may use [default: those available]
    #[arg(long, value_name = "COUNT")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    program: ProgramArguments,
    #[command(flatten)]
    limits: LimitArguments,
    #[command(flatten)]
    output: OutputArguments,
}

pub(super) fn run(arguments: Arguments, quiet: bool) -> Result<u8, Diagnostic> {
    let Arguments { files, algo, keep_going, vacuity, threads, program, limits, output } = arguments;
    let options = Options {
        algorithm: algo,
        threads: threads.map(usize::from),
        limits: limits.limits(),
        interrupt: process::catch_interrupts(),
        keep_going,
        vacuity,
    };
    let output = Output::begin(&output, program.inputs(&files))?;
    let task = output.watching(program.task(&files)?);
    let outcome = {
        let mut progress = Progress::new(quiet);
        verify::verify_watching(&task, &options, &mut |subject| progress.update(subject))?
    };
    Ok(output.conclude(&Report::new(&outcome), ""))
}
