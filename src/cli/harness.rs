//! `mc harness`.

use std::path::PathBuf;

use super::arguments::ProgramArguments;
use super::{exit_code, process};
use crate::kernel::frontend::{self, LoadError};
use crate::task::{Cancel, Diagnostic};
use crate::verify::Verdict;
use crate::witness::entry_file;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// C files, of which one defines the function that --entry names
    #[arg(required = true, value_name = "FILE", requires = "entry")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    program: ProgramArguments,
}

pub(super) fn run(Arguments { files, program }: Arguments) -> Result<u8, Diagnostic> {
    let task = program.task(&files)?;
    match frontend::entry_harness(&task.files, &task.frontend, &Cancel::default()) {
        Ok((harness, position)) => {
            let main = format!("\nint main(void) {{\n  {}();\n}}\n", frontend::ENTRY_FUNCTION);
            process::print(&(entry_file(&task.files[position].to_string_lossy(), &harness.text) + &main));
            Ok(0)
        }
        Err(LoadError::Invalid(diagnostic)) => Err(*diagnostic),
        Err(LoadError::Stopped(stop)) => {
            process::print_error(&format!("{stop}\n"));
            Ok(exit_code(&Verdict::Unknown(stop)))
        }
    }
}
