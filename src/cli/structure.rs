//! `mc structure`.

use std::path::PathBuf;

use super::arguments::{LimitArguments, OutputArguments, ProgramArguments};
use super::output::Output;
use super::process;
use super::progress::Progress;
use crate::report::structure::{Report, progress};
use crate::studies::structure::{self, Request};
use crate::task::Diagnostic;

#[derive(clap::Args)]
#[command(mut_arg("entry", |entry| entry.hide(true).conflicts_with("operations")))]
pub(super) struct Arguments {
    /// C files (.c, .i)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    request: Request,
    #[command(flatten)]
    program: ProgramArguments,
    #[command(flatten)]
    limits: LimitArguments,
    #[command(flatten)]
    output: OutputArguments,
}

pub(super) fn run(arguments: Arguments, quiet: bool) -> Result<u8, Diagnostic> {
    let Arguments { files, request, program, limits, output } = arguments;
    let interrupt = process::catch_interrupts();
    let output = Output::begin(&output, program.inputs(&files))?;
    let task = output.watching(program.task(&files)?);
    let outcome = {
        let mut line = Progress::new(quiet);
        structure::check(task, request, &limits.limits(), &interrupt, &mut |findings| {
            line.show(|elapsed| progress(findings, elapsed));
        })?
    };
    Ok(output.conclude(&Report::new(&outcome), ""))
}
