//! `mc compare`.

use std::path::PathBuf;

use super::arguments::{LimitArguments, OutputArguments, ProgramArguments};
use super::output::Output;
use super::process;
use super::progress::Progress;
use crate::report::compare::Report;
use crate::studies::compare::{self, Settings};
use crate::task::Diagnostic;
use crate::verify::Options;

#[derive(clap::Args)]
#[command(mut_arg("json", |json| json.help("Print compare.json in place of the text")))]
pub(super) struct Arguments {
    /// C files (.c, .i), or one SV-COMP task (.yml)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also print each method's steps, with the infeasible traces that it knows after each
    #[arg(long)]
    steps: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    program: ProgramArguments,
    #[command(flatten)]
    limits: LimitArguments,
    #[command(flatten)]
    output: OutputArguments,
}

pub(super) fn run(arguments: Arguments, quiet: bool) -> Result<u8, Diagnostic> {
    let Arguments { files, steps, settings, program, limits, output } = arguments;
    let options = Options { limits: limits.limits(), interrupt: process::catch_interrupts(), ..Options::default() };
    let output = Output::begin(&output, program.inputs(&files))?;
    let task = output.watching(program.task(&files)?);
    let comparison = {
        let mut progress = Progress::new(quiet);
        compare::compare(&task, settings, &options, &mut |subject| progress.update(subject))?
    };
    Ok(output.conclude(&Report::new(&comparison, steps), ""))
}
