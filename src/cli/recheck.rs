//! `mc recheck`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Parser;

use super::arguments::{LimitArguments, OutputArguments};
use super::dump::Dump;
use super::output::Output;
use super::{Cli, Command, process, with_long_options};
use crate::report::{CertificateFile, Report};
use crate::task::Diagnostic;
use crate::verify::{self, Options};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A certificate.json. Its files are looked for from the current folder, as mc verify did
    certificate: PathBuf,
    /// The preprocessor's command, if mc verify was given one
    #[arg(long, value_name = "COMMAND")]
    cpp: Option<String>,
    /// The compile_commands.json, if mc verify was given one
    #[arg(long, value_name = "FILE")]
    compile_commands: Option<PathBuf>,
    /// Write the obligations to this folder as SMT-LIB 2; each must be unsat
    #[arg(long, value_name = "FOLDER")]
    dump_smt: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitArguments,
    #[command(flatten)]
    output: OutputArguments,
}

pub(super) fn run(arguments: Arguments) -> Result<u8, Diagnostic> {
    let Arguments { certificate: path, cpp, compile_commands, dump_smt, limits, mut output } = arguments;
    let name = path.display().to_string();
    let text =
        std::fs::read_to_string(&path).map_err(|error| Diagnostic::new(format!("cannot read {name}: {error}")))?;
    let CertificateFile { arguments, files, proof, .. } =
        CertificateFile::parse(&name, text.trim_start_matches('\u{feff}'))?;
    let words = ["mc".to_owned()].into_iter().chain(arguments).map(OsString::from);
    let Ok(Cli { command: Command::Verify(mut stored), .. }) = Cli::try_parse_from(with_long_options(words)) else {
        return Err(Diagnostic::new(format!("{name} is damaged: its arguments are not those of mc verify")));
    };
    // These two name a program to run, which a file from elsewhere must not do.
    let missing = [
        ("--cpp", stored.program.cpp.is_some() && cpp.is_none()),
        ("--compile-commands", stored.program.compile_commands.is_some() && compile_commands.is_none()),
    ];
    if let Some((option, _)) = missing.into_iter().find(|&(_, is_missing)| is_missing) {
        return Err(Diagnostic::new(format!("{name} was made with {option}")).with_help("give that option again"));
    }
    (stored.program.cpp, stored.program.compile_commands) = (cpp, compile_commands);
    // The folder that holds the certificate keeps the run that made it.
    let real = |path: &Path| path.canonicalize().ok();
    output.no_output |= output
        .folder()
        .and_then(real)
        .is_some_and(|folder| real(&path).is_some_and(|path| path.parent() == Some(&folder)));
    let inputs = [stored.program.inputs(&stored.files), vec![path]].concat();
    let dump = dump_smt.map(|folder| Dump::begin(folder, inputs.clone())).transpose()?;
    let output = Output::begin(&output, inputs)?;
    let task = output.watching(stored.program.task(&stored.files)?);
    let options = Options {
        limits: limits.limits(),
        interrupt: process::catch_interrupts(),
        keeps_obligations: dump.is_some(),
        ..Options::default()
    };
    let outcome = verify::recheck(&task, files, proof, &options)?;
    dump.iter().try_for_each(|dump| dump.write(&outcome.obligations))?;
    Ok(output.conclude(&Report::new(&outcome), ""))
}
