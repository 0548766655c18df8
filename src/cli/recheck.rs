//! `mc recheck`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::Parser;
use itertools::Itertools;

use super::arguments::{LimitArguments, OutputArguments};
use super::dump::Dump;
use super::output::Output;
use super::{Cli, Command, process, with_long_options};
use crate::report::{CertificateFile, Invocation, Report};
use crate::task::Diagnostic;
use crate::verify::{self, Options};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The certificate.json that mc verify wrote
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

pub(super) fn run(mut arguments: Arguments) -> Result<u8, Diagnostic> {
    // The folder that holds the certificate keeps the run that made it.
    let real = |path: &Path| path.canonicalize().ok();
    let is_home = |folder: PathBuf| real(&arguments.certificate).is_some_and(|path| path.parent() == Some(&folder));
    arguments.output.no_output |= arguments.output.folder().and_then(real).is_some_and(is_home);
    // An earlier run's verdict goes even if the certificate is refused.
    let stored = arguments.open();
    let named = stored.iter().flat_map(|(_, question)| question.program.inputs(&question.files));
    let inputs = named.chain([arguments.certificate.clone()]).collect_vec();
    let output = Output::begin(&arguments.output, inputs.clone())?;
    let dump = arguments.dump_smt.map(|folder| Dump::begin(folder, inputs)).transpose()?;
    let (CertificateFile { invocation, files, proof, .. }, question) = stored?;
    let task = output.watching(verify::Task { unwind: question.unwind, ..question.program.task(&question.files)? });
    let options = Options {
        limits: arguments.limits.limits(),
        interrupt: process::catch_interrupts(),
        keeps_obligations: dump.is_some(),
        ..Options::default()
    };
    let mut outcome = verify::recheck(&task, files, proof, &options)?;
    outcome.engine = "recheck".into();
    if let Some(dump) = dump {
        dump.write(&outcome.obligations);
    }
    // The arguments are part of what the file claims, so the reader must see them.
    let remark = format!("The certificate is for: {}\n", command_line(&invocation));
    Ok(output.conclude(&Report::new(&outcome).with_certificate(Some(invocation)), &remark))
}

impl Arguments {
    /// Reads the certificate and its question, and goes to the folder that the question's paths start from.
    fn open(&mut self) -> Result<(CertificateFile, super::verify::Arguments), Diagnostic> {
        let name = self.certificate.display().to_string();
        let text = fs::read_to_string(&self.certificate).map_err(|error| {
            Diagnostic::new(format!("cannot read {name}: {error}"))
                .with_help("give the certificate.json that mc verify writes for TRUE")
        })?;
        let file = CertificateFile::parse(&name, &text)?;
        let words = ["mc"].into_iter().chain(file.invocation.arguments.iter().map(String::as_str));
        let Ok(Cli { command: Command::Verify(mut question), .. }) =
            Cli::try_parse_from(with_long_options(words.map(OsString::from)))
        else {
            return Err(Diagnostic::new(format!("{name} is damaged: its arguments are not those of mc verify")));
        };
        // These two name a program to run, which a file from elsewhere must not choose.
        let missing = [
            ("--cpp", question.program.cpp.is_some() && self.cpp.is_none()),
            ("--compile-commands", question.program.compile_commands.is_some() && self.compile_commands.is_none()),
        ];
        if let Some((option, _)) = missing.into_iter().find(|&(_, is_missing)| is_missing) {
            return Err(Diagnostic::new(format!("{name} was made with {option}")).with_help("give that option again"));
        }
        // Files in the current folder come first, and a preprocessor's command may name a program there.
        let directory = Path::new(&file.invocation.directory);
        let is_elsewhere = |file: &PathBuf| !file.exists() && directory.join(file).exists();
        if self.cpp.is_none() && question.files.iter().any(is_elsewhere) {
            self.enter(directory)
                .map_err(|error| Diagnostic::new(format!("cannot enter {}: {error}", directory.display())))?;
        }
        (question.program.cpp, question.program.compile_commands) = (self.cpp.take(), self.compile_commands.take());
        Ok((file, question))
    }

    /// Changes the current folder. The paths on the command line go on meaning the same files.
    fn enter(&mut self, directory: &Path) -> std::io::Result<()> {
        let optional = [&mut self.compile_commands, &mut self.dump_smt, &mut self.output.sarif];
        for path in optional.into_iter().flatten().chain([&mut self.certificate, &mut self.output.output_dir]) {
            *path = std::path::absolute(&path)?;
        }
        env::set_current_dir(directory)?;
        process::warn(&format!("the files are not in this folder, so those in {} are read", directory.display()));
        Ok(())
    }
}

/// On one line, whatever the file holds.
fn command_line(invocation: &Invocation) -> String {
    let quoted = |word: &String| {
        let word = word.replace(char::is_control, " ");
        shlex::try_quote(&word).unwrap_or_default().into_owned()
    };
    format!("mc {}", invocation.arguments.iter().map(quoted).join(" "))
}
