//! The files of a project, and how they are compiled.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Arguments;
use crate::cli::arguments::ProgramArguments;
use crate::kernel::frontend::Build;
use crate::task::Diagnostic;
use crate::verify::Task;

const DATABASES: [&str; 2] = ["compile_commands.json", "build/compile_commands.json"];
/// Where a folder without a database is taken to have its headers.
const HEADER_FOLDERS: [&str; 3] = [".", "include", "src"];

#[derive(Clone, Default, Deserialize, Serialize)]
pub(super) struct Sources {
    pub files: Vec<PathBuf>,
    database: Option<PathBuf>,
    includes: Vec<String>,
}

impl Sources {
    /// Gives at least one file.
    pub fn find(Arguments { paths, program, output, .. }: &Arguments) -> Result<Self, Diagnostic> {
        let paths = if paths.is_empty() { vec![".".into()] } else { paths.clone() };
        let (folders, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
        let found = || {
            folders
                .iter()
                .cartesian_product(DATABASES)
                .map(|(folder, name)| folder.join(name))
                .find(|path| path.is_file())
        };
        let mut sources =
            Self { files, database: program.compile_commands.clone().or_else(found), includes: Vec::new() };
        for folder in &folders {
            match &sources.database {
                Some(database) => sources.files.extend(compiled(database, folder)?),
                None => {
                    sources.files.extend(c_files(folder, &output.output_dir)?);
                    let headers = HEADER_FOLDERS.iter().map(|name| folder.join(name)).filter(|path| path.is_dir());
                    sources.includes.extend(headers.map(|path| format!("-I{}", path.components().as_path().display())));
                }
            }
        }
        sources.files = sources
            .files
            .iter()
            .unique_by(|file| file.canonicalize().unwrap_or_else(|_| file.into()))
            .cloned()
            .collect();
        Ok(sources)
    }

    pub fn task(&self, program: &ProgramArguments, files: &[PathBuf]) -> Result<Task, Diagnostic> {
        let mut program = program.clone();
        program.compile_commands = self.database.clone();
        Ok(program.task(files)?.preprocessor_arguments(&self.includes))
    }

    pub fn with_files(&self, files: &[PathBuf]) -> Self {
        Self { files: files.to_vec(), database: self.database.clone(), includes: self.includes.clone() }
    }
}

/// The database's files within the folder. A folder that holds a build has none of its own, and stands for them all.
fn compiled(database: &Path, folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let listed = Build::files(database)?;
    let Some(first) = listed.first() else {
        return Err(Diagnostic::new(format!("{} lists no C file", database.display()))
            .with_help("build the project from clean, and generate it again"));
    };
    if !listed.iter().any(|file| file.is_file()) {
        let message = format!("{} is stale: none of its files exists, such as {}", database.display(), first.display());
        return Err(Diagnostic::new(message).with_help("generate it again"));
    }
    let [here, folder] = [Path::new("."), folder].map(|path| path.canonicalize().unwrap_or_default());
    let whole = listed.into_iter().map(|file| file.canonicalize().unwrap_or(file)).collect_vec();
    let is_narrowed = !folder.join(DATABASES[0]).is_file() && whole.iter().any(|file| file.starts_with(&folder));
    let wanted = whole.into_iter().filter(|file| !is_narrowed || file.starts_with(&folder));
    Ok(wanted.map(|file| file.strip_prefix(&here).unwrap_or(&file).to_owned()).collect())
}

fn c_files(folder: &Path, output: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let output = output.canonicalize().ok();
    let is_left_out = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        name.starts_with('.')
            || name == "mc-output"
            || (entry.file_type().is_dir() && output.is_some() && entry.path().canonicalize().ok() == output)
    };
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_left_out(entry));
    let paths = entries
        .map(|entry| entry.map_or_else(|error| Err(Diagnostic::new(error.to_string())), |entry| Ok(entry.into_path())));
    let files = paths.filter_ok(|path| path.extension().is_some_and(|extension| extension == "c") && !path.is_dir());
    let files: Vec<_> = files.map_ok(|path| path.strip_prefix(".").unwrap_or(&path).to_owned()).try_collect()?;
    match files.is_empty() {
        true => Err(Diagnostic::new(format!("{} holds no compile_commands.json and no C file", folder.display()))),
        false => Ok(files),
    }
}
