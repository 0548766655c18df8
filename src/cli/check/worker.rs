//! Each function is checked in a process of its own, so that its time, its memory and any crash are its own too.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Arguments;
use super::sources::Sources;
use crate::cli::output::Output;
use crate::cli::process;
use crate::report::{self, Report};
use crate::studies::project::{self, Checked, Job};
use crate::task::{Cancel, Diagnostic, Limits, Stop};
use crate::verify::{Options, Verdict};

const PATIENCE: Duration = Duration::from_millis(2);
const ON_GLOBALS: &str = "globals have their initial values, and no other code runs meanwhile";

/// One line of JSON. The worker gives up when its standard input ends.
#[derive(Deserialize, Serialize)]
struct Request {
    name: String,
    statics: Vec<String>,
    sources: Sources,
}

/// The error says why the function was not checked to the end, and is not worth keeping.
pub(super) fn check(job: &Job, sources: &Sources, stop: &Cancel) -> Result<Checked, String> {
    let run = || -> io::Result<std::process::Output> {
        let request = serde_json::to_string(&Request {
            name: job.name.clone(),
            statics: job.statics.clone(),
            sources: sources.with_files(&job.files),
        })?;
        let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
        arguments.insert(
            arguments.iter().position(|word| word == "check").map_or(0, |position| position + 1),
            "--worker".into(),
        );
        let mut child = Command::new(std::env::current_exe()?)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut input = child.stdin.take();
        input.iter_mut().try_for_each(|input| writeln!(input, "{request}"))?;
        let answer = std::thread::spawn(move || child.wait_with_output());
        while !answer.is_finished() {
            input.take_if(|_| stop.check().is_err());
            std::thread::sleep(PATIENCE);
        }
        answer.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))
    };
    stop.check().map_err(|stop| stop.to_string())?;
    let output = run().map_err(|error| format!("cannot start a process: {error}"))?;
    match serde_json::from_slice::<Checked>(&output.stdout) {
        Ok(checked) if checked.reason != Some(Stop::Interrupted.to_string()) => Ok(checked),
        Ok(_) => Err(stop.check().err().unwrap_or(Stop::Interrupted).to_string()),
        Err(_) => Err(stop
            .check()
            .err()
            .unwrap_or(Stop::Internal(format!("its process ended with {}", output.status)))
            .to_string()),
    }
}

pub(super) fn serve(arguments: Arguments) -> Result<u8, Diagnostic> {
    let line = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    let request =
        serde_json::from_str(&line).map_err(|error| Diagnostic::new(format!("a worker got no request: {error}")))?;
    let interrupt = process::catch_interrupts();
    let orphaned = interrupt.clone();
    std::thread::spawn(move || {
        io::stdin().lines().for_each(drop);
        orphaned.request(Stop::Interrupted);
    });
    let checked = check_here(request, arguments, interrupt)
        .unwrap_or_else(|fault| Checked::unknown(format!("cannot be linked: {}", fault.message)));
    process::print(&report::to_json(&checked));
    Ok(0)
}

fn check_here(
    Request { name, statics, sources }: Request,
    mut arguments: Arguments,
    interrupt: Cancel,
) -> Result<Checked, Diagnostic> {
    let (start, limits) =
        (Instant::now(), Limits { wall_time: arguments.function_timeout, ..arguments.limits.limits() });
    let mut options = Options { threads: Some(1), limits, interrupt, ..Options::default() };
    let mut task = sources.task(&arguments.program, &sources.files)?.entry(&name);
    task.frontend.prefers_first_file = true;
    let (verdict, outcome) = project::decide(&task, &options)?;
    let assumptions = outcome.assumptions().iter().cloned().chain([ON_GLOBALS.into()]).collect();
    let mut checked = Checked { verdict, reason: None, assumptions, ..Checked::unknown(String::new()) };
    if let Verdict::Unknown(stop) = outcome.verdict() {
        checked = Checked::unknown(stop.to_string());
    } else if let Some(failure) = outcome.failure() {
        checked.reason = options.interrupt.check().err().map(|_| Stop::Interrupted.to_string());
        let report = Report::new(&outcome);
        (checked.violation, checked.sarif) = (serde_json::to_value(&failure.violation).ok(), report.sarif_results());
        // Static functions of several files may share a name.
        let [first, second, ..] = Sha256::digest(sources.files[0].as_os_str().as_encoded_bytes())[..] else {
            unreachable!("it has 32 bytes")
        };
        let details = format!(
            "functions/{}-{first:02x}{second:02x}",
            name.chars().filter(|letter| letter.is_alphanumeric() || *letter == '_').take(100).collect::<String>()
        );
        (arguments.output.output_dir, arguments.output.sarif) = (arguments.output.output_dir.join(&details), None);
        let is_written = Output::begin(&arguments.output, Vec::new())
            .is_ok_and(|output| output.with_inputs(sources.files).write(&report));
        checked.details = is_written.then_some(details);
    } else {
        options.limits.wall_time = limits.wall_time.saturating_sub(start.elapsed());
        checked.entered = project::entered(&outcome, &name, &statics, &options);
        checked.reason = options.interrupt.check().err().map(|_| Stop::Interrupted.to_string());
    }
    Ok(Checked { seconds: start.elapsed().as_millis() as f64 / 1e3, ..checked })
}
