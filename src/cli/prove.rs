//! `mc prove`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::arguments::{LimitArguments, OutputArguments, ProgramArguments, seconds};
use super::check::in_parallel;
use super::output::Output;
use super::process;
use crate::kernel::frontend::{self, LoadError};
use crate::report::{self, project::Report};
use crate::studies::contracts;
use crate::studies::project::{Checked, Job, Standing};
use crate::task::{Diagnostic, Limits};
use crate::verify::{Options, Verdict};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// C files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The most wall time for each function. --timeout is for the whole
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "60")]
    function_timeout: Duration,
    /// How many functions are checked at once [default: the cores available]
    #[arg(long, value_name = "COUNT")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    program: ProgramArguments,
    #[command(flatten)]
    limits: LimitArguments,
    #[command(flatten)]
    output: OutputArguments,
}

pub(super) fn run(mut arguments: Arguments, quiet: bool) -> Result<u8, Diagnostic> {
    let (start, interrupt, only) = (Instant::now(), process::catch_interrupts(), arguments.program.entry.take());
    let (inputs, limits) = (arguments.program.inputs(&arguments.files), arguments.limits.limits());
    let output = Output::begin(&arguments.output, inputs.clone())?.with_inputs(inputs.clone());
    let task = arguments.program.task(&arguments.files)?;
    let contracted = frontend::contracted(&task.files, &task.frontend, &interrupt).map_err(|error| match error {
        LoadError::Invalid(diagnostic) => *diagnostic,
        LoadError::Stopped(stop) => Diagnostic::new(stop.to_string()),
    })?;
    let own = contracted.iter().filter(|own| own.has_body && only.as_ref().is_none_or(|name| *name == own.name));
    let jobs = own.map(|own| Job::alone(&own.name, &own.file, own.line, task.files.clone())).collect_vec();
    if jobs.is_empty() {
        return Err(
            Diagnostic::new("no function has both a contract and a body").with_help("`mc header` shows the macros")
        );
    }
    let threads = arguments.threads.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let check = |job: &Job| {
        let (began, wall_time) =
            (Instant::now(), arguments.function_timeout.min(limits.wall_time.saturating_sub(start.elapsed())));
        let options = Options {
            threads: Some(1),
            limits: Limits { wall_time, ..limits },
            interrupt: interrupt.clone(),
            ..Options::default()
        };
        let (outcome, remark) = contracts::prove(&task, &job.name, &contracted, &options)?;
        let mut checked =
            Checked { reason: remark, assumptions: outcome.assumptions().to_vec(), ..Checked::unknown(String::new()) };
        match outcome.verdict() {
            Verdict::True => checked.verdict = Standing::True,
            Verdict::Unknown(stop) => _ = checked.reason.get_or_insert(stop.to_string()),
            Verdict::False(_) => {
                let (report, details) = (report::Report::new(&outcome), format!("functions/{}", job.name));
                let own = OutputArguments {
                    output_dir: arguments.output.output_dir.join(&details),
                    sarif: None,
                    ..arguments.output
                };
                let is_written = Output::begin(&own, Vec::new())
                    .is_ok_and(|output| output.with_inputs(inputs.clone()).write(&report));
                (checked.verdict, checked.details) = (Standing::False, is_written.then_some(details));
                (checked.violation, checked.sarif) =
                    (serde_json::to_value(outcome.violation()).ok(), report.sarif_results());
            }
        }
        Ok((Checked { seconds: began.elapsed().as_millis() as f64 / 1e3, ..checked }, contracts::invariants(&outcome)))
    };
    let (results, invariants): (Vec<_>, Vec<_>) =
        in_parallel(&jobs, threads, ("proving", quiet), check).into_iter().collect::<Result<_, Diagnostic>>()?;
    let remarks = jobs.iter().zip(&results).filter(|(_, checked)| checked.verdict == Standing::True);
    let remarks = remarks.filter_map(|(job, checked)| Some(format!("{}: {}\n", job.name, checked.reason.as_ref()?)));
    let assumed = contracted
        .iter()
        .filter(|own| !own.has_body)
        .map(|own| format!("{}: it has no body, so its contract is assumed\n", own.name));
    let remarks: String =
        invariants.concat().into_iter().map(|clause| clause + "\n").chain(remarks).chain(assumed).collect();
    Ok(output.conclude(
        &Report::new(&task.property, jobs.iter().zip(results).collect(), Vec::new(), 0, start.elapsed()),
        &remarks,
    ))
}
