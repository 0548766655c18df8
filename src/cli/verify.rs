//! `mc verify`, and the ending that it shares with the other commands that give a verdict.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::arguments::{LimitArguments, OutputArguments, ProgramArguments};
use super::progress::Progress;
use super::{exit_code, folder, process};
use crate::engine::Algorithm;
use crate::report::{self, Forms, Report};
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
    let outcome = program.task(&files).and_then(|task| {
        let mut progress = Progress::new(quiet);
        verify::verify_watching(&task, &options, &mut |subject| progress.update(subject))
    });
    let outcome = outcome.inspect_err(|_| discard_earlier::<Report>(&output))?;
    Ok(conclude(&Report::new(&outcome), &output, ""))
}

/// For a run that has no result: an earlier one must not pass for its own.
pub(super) fn discard_earlier<F: Forms>(output: &OutputArguments) {
    if let Some(path) = output.folder() {
        succeeded(path, folder::replace(path, &F::file_names(), &[]));
    }
    if let Some(path) = &output.sarif {
        succeeded(path, folder::replace_file(path, None));
    }
}

/// Writes the files, prints the outcome with `remark` just before the result line, and gives the exit code.
pub(super) fn conclude<F: Forms>(report: &F, output: &OutputArguments, remark: &str) -> u8 {
    let mut written = String::new();
    if let Some(path) = output.folder()
        && succeeded(path, folder::replace(path, &F::file_names(), &report.files()))
    {
        written = format!("The details are in {}.\n", path.display());
    }
    if let Some(path) = &output.sarif {
        succeeded(path, folder::replace_file(path, Some(&report.sarif())));
    }
    let verdict = report.verdict();
    process::print(&if output.json {
        report.json()
    } else {
        report.terminal() + &written + remark + &report::result_line(&verdict)
    });
    exit_code(&verdict)
}

/// A verdict is worth printing even if its files are lost.
fn succeeded(path: &Path, result: std::io::Result<()>) -> bool {
    result.inspect_err(|error| process::warn(&format!("cannot write to {}: {error}", path.display()))).is_ok()
}
