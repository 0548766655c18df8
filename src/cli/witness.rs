//! `mc witness`: its subcommands, and the two that need no program.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{BAD_INPUT, process, validate};
use crate::report;
use crate::task::{Diagnostic, Property};
use crate::witness::{self, Category, Relevance, ScoreSet};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Score the thoroughness of any verifier's witnesses
    Score(ScoreArguments),
    /// Check a witness against its program
    Validate(validate::Arguments),
    /// Print a witness beside the source
    Show(validate::ShowArguments),
    /// Derive the relevant types of element from a table of validation rates
    Relevance(RelevanceArguments),
}

#[derive(clap::Args)]
pub(super) struct ScoreArguments {
    /// GraphML or YAML witnesses, or folders of them
    #[arg(required = true, value_name = "WITNESS")]
    witnesses: Vec<PathBuf>,
    /// A .prp file, a property's name, or unreach, memory, overflow, concurrency or termination [default: the witness's]
    #[arg(long, value_name = "PROPERTY")]
    property: Option<PathBuf>,
    /// Score with this fit, from `mc witness relevance --json` [default: the published one]
    #[arg(long, value_name = "FIT.json")]
    relevance: Option<PathBuf>,
    /// Print JSON
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print the table that `mc witness relevance` reads: a row for each property and producer
    #[arg(long)]
    csv: bool,
    /// Validation results for that table: columns `file` and `result`, as `validate --manifest --csv` prints them
    #[arg(long, value_name = "RESULTS.csv", requires = "csv")]
    validation: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct RelevanceArguments {
    /// Columns: property, FC, TS, A, C, LH, validation_rate, and optionally traces
    #[arg(value_name = "TABLE.csv")]
    table: PathBuf,
    /// Leave out the verifiers with fewer traces
    #[arg(long, value_name = "COUNT", default_value_t = witness::FEWEST_TRACES)]
    min_traces: u64,
    /// Print JSON, which `mc witness score --relevance` reads
    #[arg(long)]
    json: bool,
}

pub(super) fn run(command: Command, quiet: bool) -> Result<u8, Diagnostic> {
    match command {
        Command::Score(arguments) => score(&arguments),
        Command::Validate(arguments) => validate::run(arguments, quiet),
        Command::Show(arguments) => validate::show(&arguments, quiet),
        Command::Relevance(arguments) => relevance(&arguments),
    }
}

/// A bad file is reported and sets the exit code; the others are still scored.
fn score(arguments: &ScoreArguments) -> Result<u8, Diagnostic> {
    let category = arguments.property.as_deref().map(category).transpose()?;
    let relevance = arguments.relevance.as_deref().map(Relevance::read).transpose()?.unwrap_or_default();
    let files = arguments.witnesses.iter().flat_map(|path| witness::witness_files(path));
    let (scores, faults): (Vec<_>, Vec<_>) =
        files.map(|file| witness::score_file(&file?, category, &relevance)).partition_result();
    faults.iter().for_each(|fault| process::print_error(&report::diagnostic(fault)));
    if !scores.is_empty() {
        process::print(&match arguments {
            ScoreArguments { csv: true, .. } => witness::rate_table(&scores, arguments.validation.as_deref())?,
            ScoreArguments { json: true, .. } => report::to_json(&ScoreSet::new(scores)),
            _ => report::witness::scores(&ScoreSet::new(scores)),
        });
    }
    Ok(if faults.is_empty() { 0 } else { BAD_INPUT })
}

fn category(argument: &Path) -> Result<Category, Diagnostic> {
    let named =
        argument.to_str().filter(|_| argument.extension().is_none() && !argument.is_file()).and_then(Category::of);
    let text = || Property::from_argument(argument).map(|property| property.specification("main"));
    match named {
        Some(category) => Ok(category),
        None => {
            Category::of(&text()?).ok_or_else(|| Diagnostic::new(format!("{} cannot be scored", argument.display())))
        }
    }
}

fn relevance(arguments: &RelevanceArguments) -> Result<u8, Diagnostic> {
    let (fit, left_out) = witness::fit_table(&arguments.table, arguments.min_traces)?;
    if left_out > 0 {
        process::warn(&format!("rows left out for having fewer than {} traces: {left_out}", arguments.min_traces));
    }
    process::print(&if arguments.json { report::to_json(&fit) } else { report::witness::fit(&fit) });
    Ok(0)
}
