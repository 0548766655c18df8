//! The beginning and the end that the commands with a verdict share.
//!
//! An earlier run's files go at the start, so that no end of this one leaves a stale verdict. The result is the first
//! file to go and the last to come, so a folder that holds one holds no other run's files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::arguments::OutputArguments;
use super::folder::{self, Target};
use super::seal::Seal;
use super::{exit_code, process, unsealed};
use crate::kernel::frontend::SourceObserver;
use crate::report::{self, Forms};
use crate::task::Diagnostic;
use crate::verify::Task;

pub(super) const RESULT: &str = "result.json";

#[derive(Clone)]
pub(super) struct Output {
    folder: Option<PathBuf>,
    sarif: Option<PathBuf>,
    json: bool,
    /// The inputs that the command line names.
    named: Vec<PathBuf>,
    /// Those and the program's files and headers, once it has been read.
    all_inputs: Arc<OnceLock<Vec<PathBuf>>>,
}

impl Output {
    /// Removes an earlier run's files. It is an error if a file that must stay has the place of this run's verdict.
    pub fn begin(arguments: &OutputArguments, inputs: Vec<PathBuf>) -> Result<Self, Diagnostic> {
        let output = Self {
            folder: arguments.folder().map(Path::to_owned),
            sarif: arguments.sarif.clone(),
            json: arguments.json,
            named: inputs,
            all_inputs: Arc::default(),
        };
        output.lock_and_clear_folder();
        if let Some(log) = output.sarif.as_deref().filter(|path| !is_stream(path)).map(|path| output.log(path)) {
            unsealed::set_aside_result(&log);
            if log.is_input() || !is_empty(&log.path) {
                refuse_obstacle(&log, "--sarif takes the name of the file to write")?;
                succeeded(&log.path, log.clear());
            }
        }
        if let Some(folder) = &output.folder {
            let _lock = folder::lock(folder);
            refuse_obstacle(&output.file(folder, RESULT), "move it away, or choose another --output-dir")?;
        }
        Ok(output)
    }

    /// Makes the task say which files it reads.
    pub fn watching(&self, mut task: Task) -> Task {
        let output = self.clone();
        task.frontend.source_observer = SourceObserver::new(move |sources| {
            if output.all_inputs.set([output.named.clone(), sources].concat()).is_ok() {
                output.lock_and_clear_folder();
            }
        });
        task
    }

    /// For a program that has been read already.
    pub fn with_inputs(self, inputs: Vec<PathBuf>) -> Self {
        self.all_inputs.set(inputs).ok();
        self
    }

    /// Whether there is a folder, and the result was written to it.
    pub fn write(&self, report: &impl Forms) -> bool {
        self.folder.as_ref().is_some_and(|folder| self.write_folder(folder, &report.files(folder)))
    }

    /// Writes the files, prints the outcome with `remark` just before the result line, and gives the exit code.
    pub fn conclude(&self, report: &impl Forms, remark: &str) -> u8 {
        let folder = self.folder.as_ref().filter(|_| self.write(report));
        let written = folder.map(|folder| format!("The details are in {}.\n", folder.display())).unwrap_or_default();
        if let Some(path) = &self.sarif {
            succeeded(path, self.write_log(path, &report.sarif()));
        }
        let verdict = report.verdict();
        process::print(&if self.json {
            // As in the file.
            let json = report.json();
            Seal::of_json(&json).apply(&json)
        } else {
            report.terminal() + &written + remark + &report::result_line(&verdict)
        });
        exit_code(&verdict)
    }

    fn lock_and_clear_folder(&self) {
        if let Some(folder) = self.folder.as_ref().filter(|folder| folder.is_dir()) {
            succeeded(folder, folder::lock(folder).and_then(|_lock| self.clear_folder(folder)));
        }
    }

    fn clear_folder(&self, folder: &Path) -> io::Result<()> {
        let present = fs::read_dir(folder)?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        let present = present.map(|name| {
            name.strip_prefix('.').and_then(|rest| rest.strip_suffix(".partial")).unwrap_or(&name).to_owned()
        });
        // Until the program is read, any of these may be one of its files.
        let includable = present.filter(|name| report::is_for_programs(name) && self.all_inputs.get().is_some());
        for name in report::output_files().rev().map(String::from).chain(includable.collect::<Vec<_>>()) {
            let file = self.file(folder, &name);
            if name == RESULT {
                unsealed::set_aside_result(&file)
            } else {
                unsealed::set_aside_companion(&file)
            }
            file.clear()?;
        }
        Ok(())
    }

    /// Whether the result was written. If a file cannot be, the others still are.
    fn write_folder(&self, folder: &Path, files: &[(String, String)]) -> bool {
        // Another run may have ended meanwhile.
        let lock = folder::make_and_lock(folder).and_then(|lock| self.clear_folder(folder).map(|()| lock));
        let Ok(_lock) = lock.inspect_err(|error| warn_of(folder, error)) else { return false };
        let mut is_last_written = false;
        for (name, text) in files {
            let file = self.file(folder, name);
            is_last_written = succeeded(&file.path, file.write(text));
        }
        is_last_written
    }

    fn write_log(&self, path: &Path, text: &str) -> io::Result<()> {
        let log = self.log(path);
        if is_stream(path) || (is_empty(path) && !log.is_input()) {
            return File::options().append(true).open(path)?.write_all(log.seal.apply(text).as_bytes());
        }
        let _lock = folder::make_and_lock(std::path::absolute(&log.path)?.parent().unwrap_or(path))?;
        log.write(text)
    }

    fn file(&self, folder: &Path, name: &str) -> Target<'_> {
        Target { path: folder.join(name), seal: Seal::of(name), inputs: self.inputs() }
    }

    /// The user may name a link, whose target need not exist yet.
    fn log(&self, path: &Path) -> Target<'_> {
        const MOST_LINKS: usize = 40;
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let path = std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default();
        Target { path, seal: Seal::SARIF, inputs: self.inputs() }
    }

    fn inputs(&self) -> &[PathBuf] {
        self.all_inputs.get().unwrap_or(&self.named)
    }
}

/// A device, a pipe, or a descriptor such as `/dev/stdout`.
fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| path.starts_with(name))
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Such a file, as `mktemp` makes it, has nothing to lose.
fn is_empty(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.is_file() && metadata.len() == 0)
}

fn refuse_obstacle(target: &Target, help: &str) -> Result<(), Diagnostic> {
    let Some(obstacle) = target.obstacle() else { return Ok(()) };
    Err(Diagnostic::new(format!("will not replace {}: {obstacle}", target.path.display())).with_help(help))
}

/// A verdict is worth printing even if its files are lost.
fn succeeded(path: &Path, result: io::Result<()>) -> bool {
    result.inspect_err(|error| warn_of(path, error)).is_ok()
}

fn warn_of(path: &Path, error: &io::Error) {
    process::warn(&format!("cannot write to {}: {error}", path.display()));
}
