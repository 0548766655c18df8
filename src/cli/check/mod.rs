//! `mc check`.

mod cache;
mod sources;
mod worker;

use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;

use super::arguments::{LimitArguments, OutputArguments, ProgramArguments, seconds};
use super::output::Output;
use super::process;
use crate::kernel::frontend::{self, LoadError};
use crate::report::project::Report;
use crate::studies::project::{self, Checked, Job};
use crate::task::{Cancel, Diagnostic, Stop};
use cache::Cache;
use sources::Sources;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A project's folder, or C files [default: this folder]
    #[arg(value_name = "FOLDER | FILE")]
    paths: Vec<PathBuf>,
    /// The most wall time for each function. --timeout is for the whole, and has no default here
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "5")]
    function_timeout: Duration,
    /// Check only the I-th of N parts of the functions
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
    /// Where results are kept for the next run [default: cache in the output folder]
    #[arg(long, value_name = "FOLDER")]
    cache_dir: Option<PathBuf>,
    /// How many functions are checked at once [default: the cores available]
    #[arg(long, value_name = "COUNT")]
    threads: Option<NonZeroUsize>,
    /// Makes this process check the one function that its standard input describes.
    #[arg(long, hide = true)]
    worker: bool,
    #[command(flatten)]
    program: ProgramArguments,
    #[command(flatten)]
    limits: LimitArguments,
    #[command(flatten)]
    output: OutputArguments,
}

pub(super) fn run(mut arguments: Arguments, quiet: bool) -> Result<u8, Diagnostic> {
    if arguments.worker {
        return worker::serve(arguments);
    }
    // It only chooses among the jobs, and so is no part of their keys.
    let entry = arguments.program.entry.take();
    let (start, stop) = (Instant::now(), process::catch_interrupts());
    if let Some((limit, stop)) = arguments.limits.timeout.zip(Some(stop.clone())) {
        std::thread::spawn(move || {
            std::thread::sleep(limit);
            stop.request(Stop::Timeout);
        });
    }
    let sources = Sources::find(&arguments)?;
    let inputs = arguments.program.inputs(&sources.files);
    let output = Output::begin(&arguments.output, inputs.clone())?.with_inputs(inputs);
    let plain = arguments.program.task_without_build(&sources.files[..1])?;
    let threads = arguments.threads.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let surveys = in_parallel(&sources.files, threads, ("reading", quiet), |file| {
        survey(file, &sources, &arguments.program, &stop)
    });
    let (files, unread): (Vec<_>, Vec<_>) = surveys.into_iter().partition_result();
    let unread = unread.into_iter().map(|fault| *fault).collect_vec();
    if let (Some((_, fault)), true, Ok(())) = (unread.first(), files.is_empty(), stop.check()) {
        return Err(fault.clone());
    }
    let build = cache::build().map_err(|error| Diagnostic::new(format!("cannot read mc's own executable: {error}")))?;
    let settings = format!(
        "{build} {:?} {:?} {:?}",
        plain.signed_overflow,
        arguments.function_timeout,
        arguments.limits.limits().memory_bytes
    );
    let jobs = project::plan(&files, &settings);
    let wanted = project::needed_for(&jobs, entry.as_deref());
    if let Some(name) = entry.filter(|_| !wanted.contains(&true) && stop.check().is_ok()) {
        return Err(Diagnostic::new(format!("no file that was read defines `{name}`")));
    }
    let cache = Cache(arguments.cache_dir.clone().or(arguments.output.folder().map(|folder| folder.join("cache"))));
    let cached = AtomicUsize::new(0);
    let check = |&(position, job): &(usize, &Job)| {
        let is_own = arguments.shard.is_none_or(|(index, count)| position % count == index % count);
        (is_own && wanted[position]).then(|| {
            let known = cache.get(job).inspect(|_| _ = cached.fetch_add(1, Ordering::Relaxed));
            known.unwrap_or_else(|| match worker::check(job, &sources, &stop) {
                Ok(checked) => cache.put(job, checked),
                Err(reason) => Checked::unknown(reason),
            })
        })
    };
    let mut results = in_parallel(&jobs.iter().enumerate().collect_vec(), threads, ("checking", quiet), check);
    project::consult_callers(&jobs, &mut results);
    let functions = jobs.iter().zip(results).filter_map(|(job, result)| Some((job, result?))).collect();
    let (cached, elapsed) = (cached.into_inner(), start.elapsed());
    Ok(output.conclude(&Report::new(&plain.property, functions, unread, cached, elapsed), ""))
}

type Survey = Result<(PathBuf, String, Vec<frontend::Definition>), Box<(PathBuf, Diagnostic)>>;

fn survey(file: &Path, sources: &Sources, program: &ProgramArguments, stop: &Cancel) -> Survey {
    let read = || {
        let task = sources.task(program, &[file.to_owned()])?;
        let definitions = frontend::survey(file, &task.frontend, stop)?;
        Ok((file.to_owned(), format!("{:?} {:?}", task.property, task.frontend), definitions))
    };
    let outcome =
        panic::catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|cause| Err(Stop::from_panic(&*cause).into()));
    outcome.map_err(|error| match error {
        LoadError::Invalid(diagnostic) => Box::new((file.to_owned(), *diagnostic)),
        LoadError::Stopped(stop) => Box::new((file.to_owned(), Diagnostic::new(stop.to_string()))),
    })
}

/// Keeps the order of the items, and shows a bar on a terminal.
pub(super) fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    (title, quiet): (&'static str, bool),
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, about {eta} left")
        .expect("the template is well-formed");
    let bar = if quiet {
        ProgressBar::hidden()
    } else {
        ProgressBar::new(items.len() as u64).with_style(style).with_message(title)
    };
    let next = AtomicUsize::new(0);
    let take = || {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&position| position < items.len());
        taken.map(|position| (position, work(&items[position]))).inspect(|_| bar.inc(1)).collect_vec()
    };
    let done = std::thread::scope(|scope| {
        let workers = (0..threads.min(items.len())).map(|_| scope.spawn(take)).collect_vec();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
            .collect_vec()
    });
    bar.finish_and_clear();
    done.into_iter().sorted_by_key(|&(position, _)| position).map(|(_, result)| result).collect()
}

/// Job arrays count from 0 or from 1, and either gives every part once.
fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    numbers.filter(|&(index, count)| count > 0 && index <= count).ok_or("expected I/N, such as 2/8")
}
