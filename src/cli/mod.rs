//! The command line: the only module that prints or writes files.

mod arguments;
mod cfa;
mod check;
mod compare;
mod dump;
mod folder;
mod harness;
mod manual;
mod output;
mod process;
mod progress;
mod prove;
mod recheck;
mod seal;
mod structure;
mod unsealed;
mod validate;
mod verify;
mod witness;

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};

use clap::{CommandFactory, Parser, Subcommand};

use crate::report;
use crate::task::{Diagnostic, Stop};
use crate::verify::Verdict;

/// The exit code for bad usage, an unreadable file or invalid C.
const BAD_INPUT: u8 = 2;

/// A software model checker for C. It proves that no run of a program fails, or shows one that does.
#[derive(Parser)]
#[command(name = "mc", version = version(), after_long_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log more; repeat for more still. RUST_LOG works too
    #[arg(short, long, global = true, action = clap::ArgAction::Count, help_heading = "Logging")]
    verbose: u8,
    /// Log nothing but errors, and show no progress
    #[arg(short, long, global = true, conflicts_with = "verbose", help_heading = "Logging")]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Check every function of a project, with no harness
    Check(Box<check::Arguments>),
    /// Verify C files, or one SV-COMP task
    Verify(verify::Arguments),
    /// Check each function that has a contract against it
    Prove(Box<prove::Arguments>),
    /// Check a stored proof again, with a second solver
    Recheck(recheck::Arguments),
    /// Print the control-flow automata
    Cfa(cfa::Arguments),
    /// Run IMPACT, its variations and trace abstraction side by side; the limits apply to each
    Compare(Box<compare::Arguments>),
    /// Check a data structure's operations on every valid instance within bounds
    Structure(Box<structure::Arguments>),
    /// Score, validate and show witnesses
    #[command(subcommand)]
    Witness(Box<witness::Command>),
    /// Print the harness that --entry and `mc check` use for a function
    Harness(harness::Arguments),
    /// Print mc.h, so that a compiler can find it
    Header,
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the manual pages into a folder
    Manual {
        /// The folder, such as ~/.local/share/man/man1
        folder: std::path::PathBuf,
    },
}

const EXIT_CODES: &str = "Exit codes: 0 for TRUE, 10 for FALSE, 20 for UNKNOWN, 2 for bad usage or input.";

/// Runs the `mc` command on the process's arguments, and exits.
pub fn main() -> ! {
    let cli = Cli::parse_from(with_long_options(std::env::args_os()));
    process::start_logging(cli.verbose, cli.quiet);
    process::exit(match panic::catch_unwind(AssertUnwindSafe(|| cli.command.run(cli.quiet))) {
        Ok(Ok(code)) => code,
        Ok(Err(diagnostic)) => {
            process::print_error(&report::diagnostic(&diagnostic));
            BAD_INPUT
        }
        Err(cause) => {
            let verdict = Verdict::Unknown(Stop::from_panic(&*cause));
            process::print(&report::result_line(&verdict));
            exit_code(&verdict)
        }
    })
}

impl Command {
    /// Gives the exit code.
    fn run(self, quiet: bool) -> Result<u8, Diagnostic> {
        match self {
            Self::Verify(arguments) => verify::run(arguments, quiet),
            Self::Check(arguments) => check::run(*arguments, quiet),
            Self::Prove(arguments) => prove::run(*arguments, quiet),
            Self::Harness(arguments) => harness::run(arguments),
            Self::Recheck(arguments) => recheck::run(arguments),
            Self::Structure(arguments) => structure::run(*arguments, quiet),
            Self::Witness(command) => witness::run(*command, quiet),
            Self::Compare(arguments) => compare::run(*arguments, quiet),
            Self::Cfa(arguments) => cfa::run(arguments),
            Self::Header => {
                process::print(crate::kernel::frontend::HEADER);
                Ok(0)
            }
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "mc", &mut script);
                process::print(&String::from_utf8_lossy(&script));
                Ok(0)
            }
            Self::Manual { folder } => manual::write(Cli::command(), &folder).map(|()| 0),
        }
    }
}

fn exit_code(verdict: &Verdict) -> u8 {
    match verdict {
        Verdict::True => 0,
        Verdict::False(_) => 10,
        Verdict::Unknown(_) => 20,
    }
}

fn version() -> &'static str {
    format!("{} (Z3 {})", env!("CARGO_PKG_VERSION"), crate::kernel::logic::z3_version()).leak()
}

/// A C compiler spells two of its long options with one dash.
fn with_long_options(arguments: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    arguments.map(|argument| match argument.to_str() {
        Some(text) if text == "-include" || text.starts_with("-std=") => format!("-{text}").into(),
        _ => argument,
    })
}
