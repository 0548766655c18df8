//! `mc cfa`.

use std::path::PathBuf;

use itertools::Itertools;

use super::arguments::ProgramArguments;
use super::{exit_code, process};
use crate::kernel::frontend::LoadError;
use crate::kernel::passes;
use crate::kernel::program::{self, Op};
use crate::task::{Cancel, Diagnostic, Limits};
use crate::verify::{self, Verdict};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// C files (.c, .i), or one SV-COMP task (.yml)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// How to print the automata. With --property they hold its checks
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    program: ProgramArguments,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// An edge on each line
    #[default]
    Text,
    /// For Graphviz
    Dot,
}

pub(super) fn run(Arguments { files, format, program }: Arguments) -> Result<u8, Diagnostic> {
    let (task, is_instrumented) = (program.task(&files)?, program.property.is_some());
    let print = move |cancel: &Cancel| -> Result<(), LoadError> {
        let mut program = task.load(cancel)?;
        if is_instrumented {
            passes::instrument(&mut program, &task.property, task.signed_overflow);
        }
        process::print(&match format {
            Format::Text => program::print::text(&program),
            Format::Dot => program::print::dot(&program),
        });
        let unsupported = program.edges.iter_enumerated().filter_map(|(id, edge)| match &edge.op {
            Op::Unsupported(what) => Some(format!("unsupported: {what} at {}\n", program.place(id))),
            _ => None,
        });
        process::print_error(&unsupported.unique().join(""));
        Ok(())
    };
    match verify::supervise(&Limits::default(), &Cancel::default(), &mut || {}, print) {
        Ok(Ok(())) => Ok(0),
        Ok(Err(LoadError::Invalid(diagnostic))) => Err(*diagnostic),
        Ok(Err(LoadError::Stopped(stop))) | Err(stop) => {
            process::print_error(&format!("{stop}\n"));
            Ok(exit_code(&Verdict::Unknown(stop)))
        }
    }
}
