//! `mc witness validate` and `mc witness show`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::arguments::{LimitArguments, OutputArguments, ProgramArguments};
use super::output::Output;
use super::progress::Progress;
use super::{BAD_INPUT, exit_code, process};
use crate::report::witness::{Batch, Pair};
use crate::report::{self, Report};
use crate::task::{DataModel, Definition, Diagnostic, Property};
use crate::verify::{Options, Outcome, Task};
use crate::witness::{self, Automaton, Judgement, Relevance, Table, Validation};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A GraphML or YAML witness, whose property and data model hold unless others are given, or a task that names one
    #[arg(required_unless_present = "manifest")]
    witness: Option<PathBuf>,
    /// The program's files (.c, .i), or its SV-COMP task (.yml)
    #[arg(long = "program", value_name = "FILE", num_args = 1)]
    files: Vec<PathBuf>,
    /// Validate each row of a table with the columns file, program, and optionally property and data_model
    #[arg(long, value_name = "PAIRS.tsv", conflicts_with_all = ["witness", "files", "sarif"])]
    manifest: Option<PathBuf>,
    /// Print a manifest's results as the table that `mc witness score --validation` reads
    #[arg(long, requires = "manifest", conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    program: ProgramArguments,
    #[command(flatten)]
    limits: LimitArguments,
    #[command(flatten)]
    output: OutputArguments,
}

#[derive(clap::Args)]
pub(super) struct ShowArguments {
    /// A GraphML or YAML witness
    witness: PathBuf,
    /// The program's files (.c, .i), or its SV-COMP task (.yml)
    #[arg(long = "program", value_name = "FILE", num_args = 1, required = true)]
    files: Vec<PathBuf>,
    /// Show every step and every iteration, not only what the failure depends on
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    program: ProgramArguments,
    #[command(flatten)]
    limits: LimitArguments,
}

pub(super) fn run(mut arguments: Arguments, quiet: bool) -> Result<u8, Diagnostic> {
    let options = options(&arguments.limits);
    let Some(mut path) = arguments.witness.clone() else { return run_manifest(&arguments, &options, quiet) };
    if arguments.files.is_empty() {
        let named = Definition::read(&path).ok().and_then(|task| task.witness).ok_or_else(|| {
            Diagnostic::new(format!("{} is no task that names a witness", path.display()))
                .with_help("give a witness's program with --program")
        })?;
        arguments.files.push(std::mem::replace(&mut path, named));
    }
    let path = &path;
    let folder = |path: &Path| path.canonicalize().ok();
    // The files beside the witness belong to the run that wrote it.
    if arguments
        .output
        .folder()
        .and_then(folder)
        .is_some_and(|output| folder(path).is_some_and(|path| path.parent() == Some(&output)))
    {
        arguments.output.no_output = true;
    }
    let output =
        Output::begin(&arguments.output, [arguments.program.inputs(&arguments.files), vec![path.clone()]].concat())?;
    let witness = Arc::new(Automaton::read(path)?);
    let task = output.watching(task_of(&witness, &arguments.files, &arguments.program)?);
    let (outcome, validation) = validate(witness, &task, &options, quiet)?;
    warn_of(path, &validation);
    let report = Report::new(&outcome).with_validation(&validation);
    Ok(output.conclude(&report, &report::witness::validation(&validation)))
}

pub(super) fn show(arguments: &ShowArguments, quiet: bool) -> Result<u8, Diagnostic> {
    let witness = Arc::new(Automaton::read(&arguments.witness)?);
    let options = options(&arguments.limits);
    let task = task_of(&witness, &arguments.files, &arguments.program)?;
    let (outcome, validation) = validate(Arc::clone(&witness), &task, &options, quiet)?;
    warn_of(&arguments.witness, &validation);
    process::print(&Report::new(&outcome).beside_source(&witness, &validation, arguments.all));
    Ok(0)
}

fn options(limits: &LimitArguments) -> Options {
    Options { limits: limits.limits(), interrupt: process::catch_interrupts(), ..Options::default() }
}

fn task_of(witness: &Automaton, files: &[PathBuf], program: &ProgramArguments) -> Result<Task, Diagnostic> {
    let stated = witness.specification().filter(|_| program.property.is_none());
    let mut task = program.task_with(files, stated.map(stated_property).transpose()?)?;
    if let Some(data_model) = witness.data_model().filter(|_| program.data_model.is_none()) {
        task = task.data_model(data_model);
    }
    Ok(task)
}

fn validate(
    witness: Arc<Automaton>,
    task: &Task,
    options: &Options,
    quiet: bool,
) -> Result<(Outcome, Validation), Diagnostic> {
    let mut progress = Progress::new(quiet);
    witness::validate(witness, task, options, &mut |subject| progress.update(subject))
}

/// A YAML witness may give the formula alone.
fn stated_property(text: &str) -> Result<Property, Diagnostic> {
    let checks = || text.lines().map(|formula| format!("CHECK( init(main()), LTL({formula}) )\n")).collect::<String>();
    Property::parse(&if text.contains("CHECK") { text.to_owned() } else { checks() }).map_err(|fault| {
        Diagnostic::new(format!("the witness states a {}", fault.message)).with_help("give one with --property")
    })
}

fn warn_of(path: &Path, validation: &Validation) {
    const MOST_WARNINGS: usize = 5;
    let rest = validation
        .warnings
        .len()
        .checked_sub(MOST_WARNINGS)
        .filter(|&rest| rest > 0)
        .map(|rest| format!("and {rest} more"));
    for warning in validation.warnings.iter().take(MOST_WARNINGS).chain(&rest) {
        process::warn(&format!("{}: {}", path.display(), report::witness::one_line(warning, 200)));
    }
}

/// The limits apply to each row. A bad row is reported and sets the exit code; the others are still validated.
fn run_manifest(arguments: &Arguments, options: &Options, quiet: bool) -> Result<u8, Diagnostic> {
    let table = Table::read(arguments.manifest.as_deref().unwrap_or(Path::new("")), &["file", "program"])?;
    let (mut pairs, mut code) = (Vec::new(), 0);
    for row in table.rows() {
        if let Err(stop) = options.interrupt.check() {
            code = exit_code(&crate::verify::Verdict::Unknown(stop));
            break;
        }
        let start = Instant::now();
        let validated = validate_row(&row, &arguments.program, options, quiet);
        let file = row.path("file").unwrap_or_default();
        match &validated {
            Ok((_, validation)) => warn_of(&file, validation),
            Err(fault) => {
                process::print_error(&report::diagnostic(fault));
                code = BAD_INPUT;
            }
        }
        let score = witness::score_file(&file, None, &Relevance::default()).ok();
        pairs.push(Pair {
            file: file.display().to_string(),
            result: validated.as_ref().map_or("error".into(), |(_, validation)| validation.result.to_string()),
            is_confirmed: validated.as_ref().is_ok_and(|(_, validation)| validation.result == Judgement::Confirmed),
            detail: validated
                .as_ref()
                .map_or_else(|fault| fault.message.clone(), |(outcome, _)| outcome.verdict().to_string()),
            strength: validated.ok().and_then(|(_, validation)| validation.strength),
            thoroughness: score.as_ref().and_then(|score| score.thoroughness),
            kind: score.as_ref().map(|score| score.kind),
            producer: score.and_then(|score| score.producer),
            seconds: start.elapsed().as_millis() as f64 / 1e3,
        });
    }
    let batch = Batch::new(pairs);
    process::print(&match arguments {
        Arguments { csv: true, .. } => batch.csv(),
        _ if arguments.output.json => report::to_json(&batch),
        _ => batch.terminal(),
    });
    Ok(code)
}

fn validate_row(
    row: &witness::Row,
    program: &ProgramArguments,
    options: &Options,
    quiet: bool,
) -> Result<(Outcome, Validation), Diagnostic> {
    let mut program = program.clone();
    if let Some(name) = row.optional("property") {
        program.property = Some(if Property::named(name).is_some() { name.into() } else { row.path("property")? });
    }
    if let Some(name) = row.optional("data_model") {
        let model = <DataModel as clap::ValueEnum>::from_str(name, true);
        program.data_model = Some(model.map_err(|_| row.fault(format!("`{name}` is neither ILP32 nor LP64")))?);
    }
    let witness = Arc::new(Automaton::read(&row.path("file")?)?);
    let task = task_of(&witness, &[row.path("program")?], &program)?;
    validate(witness, &task, options, quiet)
}
