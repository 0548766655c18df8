//! How the files are built, from a `compile_commands.json`.

mod command;
mod compiler;
mod flags;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use itertools::Itertools;

pub(super) use command::{Command, with_absolute_paths};
pub(super) use compiler::Compiler as KnownCompiler;

use crate::kernel::program::{Expr, ExprKind, Program, Ty};
use crate::task::{Diagnostic, Machine, Stop};

/// The command that compiles each file of a program. It is empty if there is no database.
#[derive(Clone, Debug, Default)]
pub(crate) struct Build(Vec<(PathBuf, Command)>);

#[derive(serde::Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

impl Build {
    /// Every file must be compiled in exactly one way, and all for the same machine.
    pub fn read(database: &Path, files: &[PathBuf]) -> Result<Self, Diagnostic> {
        let entries = read_entries(database)?;
        let located = entries.iter().filter_map(|entry| Some((entry.path().canonicalize().ok()?, entry)));
        let by_file = located.into_group_map();
        let mut commands = Vec::new();
        for file in files {
            let path = file.canonicalize().map_err(|error| unreadable(file, &error))?;
            let listed = by_file.get(&path).ok_or_else(|| unlisted(database, file, &entries))?;
            commands.push((file.clone(), only_command(database, file, listed)?));
        }
        for ((first, one), (second, other)) in commands.iter().tuple_windows() {
            let (one, other) = (one.machine(Machine::default()), other.machine(Machine::default()));
            if one != other {
                let differences = [
                    (one.processor != other.processor, "a compiler for its processor"),
                    (one.data_model != other.data_model, "-m32"),
                    (one.unsigned_char != other.unsigned_char, "-funsigned-char"),
                    (one.short_enums != other.short_enums, "-fshort-enums"),
                ];
                let flag = differences
                    .into_iter()
                    .find(|difference| difference.0)
                    .map_or("its -fpack-struct", |difference| difference.1);
                let (first, second) = (first.display(), second.display());
                return Err(Diagnostic::new(format!("only one of {first} and {second} is compiled with {flag}"))
                    .with_help("the files of a program must be compiled for one machine"));
            }
        }
        Ok(Self(commands))
    }

    /// The C files that a database compiles, each once.
    pub fn files(database: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
        let paths = read_entries(database)?.into_iter().map(|entry| entry.path());
        Ok(paths.filter(|path| path.extension().is_some_and(|extension| extension == "c")).unique().collect())
    }

    /// The machine that the flags choose. What they leave open is as in `default`.
    pub fn machine(&self, default: Machine) -> Machine {
        self.0.iter().fold(default, |machine, (_, command)| command.machine(machine))
    }

    /// A file in which signed overflow wraps or, with `false`, one in which it is undefined.
    pub fn file_that_wraps(&self, wraps: bool) -> Option<&Path> {
        self.0.iter().find(|(_, command)| command.wraps == wraps).map(|(file, _)| file.as_path())
    }

    pub(super) fn command(&self, file: &Path) -> Option<&Command> {
        self.0.iter().find(|(own, _)| own == file).map(|(_, command)| command)
    }

    pub(super) fn first_command(&self) -> Option<&Command> {
        self.0.first().map(|(_, command)| command)
    }

    /// The ways in which the program that is read differs from the one that is built.
    pub(super) fn assumptions(&self, has_own_preprocessor: bool) -> impl Iterator<Item = String> {
        let commands = self.0.iter().map(|(_, command)| command);
        let assertions = commands.clone().filter(|command| command.defines_ndebug);
        let absent = commands.filter(move |command| !has_own_preprocessor && command.compiler.program.is_none());
        assertions
            .map(|_| "the build's -DNDEBUG is left out, so that assertions are checked".to_owned())
            .chain(absent.map(|command| format!("cc preprocesses as the absent {} would", command.compiler.name)))
            .unique()
    }

    /// Flags such as `-ffast-math` matter only to a program that computes with floats.
    pub(super) fn check_floats(&self, program: &Program) -> Result<(), Stop> {
        let Some(cause) = self.0.iter().find_map(|(_, command)| command.inexact_floats.as_ref()) else { return Ok(()) };
        for (id, edge) in program.edges.iter_enumerated() {
            if edge.op.expressions().into_iter().any(computes_with_floats) {
                let place = program.place(id);
                return Err(Stop::Unsupported(format!("floating-point arithmetic with {cause} at {place}")));
            }
        }
        Ok(())
    }
}

fn computes_with_floats(expr: &Expr) -> bool {
    let is_copy = matches!(expr.kind, ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::Load(_));
    let is_float = |expr: &Expr| matches!(expr.ty, Ty::Float(_));
    (!is_copy && (is_float(expr) || expr.operands().any(is_float))) || expr.operands().any(computes_with_floats)
}

impl Entry {
    fn path(&self) -> PathBuf {
        self.directory.join(&self.file)
    }
}

fn read_entries(database: &Path) -> Result<Vec<Entry>, Diagnostic> {
    let text = std::fs::read_to_string(database).map_err(|error| unreadable(database, &error))?;
    let mut entries: Vec<Entry> =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| unreadable(database, &error))?;
    let home = database.parent().filter(|home| !home.as_os_str().is_empty()).unwrap_or(Path::new("."));
    for entry in &mut entries {
        entry.directory = home.join(&entry.directory).components().collect();
    }
    Ok(entries)
}

fn only_command(database: &Path, file: &Path, entries: &[&Entry]) -> Result<Command, Diagnostic> {
    let commands: Vec<_> = entries.iter().map(|entry| command(database, file, entry)).try_collect()?;
    let Some(difference) = commands.iter().find_map(|other| commands[0].difference(other)) else {
        return Ok(commands[0].clone());
    };
    let (file, database) = (file.display(), database.display());
    Err(Diagnostic::new(format!("{database} has entries for {file} that differ in {difference}"))
        .with_help("give a database with one configuration, and verify each in turn"))
}

fn command(database: &Path, file: &Path, entry: &Entry) -> Result<Command, Diagnostic> {
    if !entry.directory.is_dir() {
        return Err(moved(database, file, entry));
    }
    let words = entry.arguments.clone().or_else(|| shlex::split(entry.command.as_ref()?));
    let invalid = || unreadable(database, &format!("the entry of {} has no valid command", file.display()));
    Command::read(words.filter(|words| !words.is_empty()).ok_or_else(invalid)?, &entry.directory, file)
}

fn unlisted(database: &Path, file: &Path, entries: &[Entry]) -> Diagnostic {
    let namesakes = || entries.iter().filter(|entry| entry.file.file_name() == file.file_name());
    if let Some(entry) = namesakes().find(|entry| !entry.directory.is_dir()) {
        return moved(database, file, entry);
    }
    let other = namesakes().next().map(|entry| format!(", only for {}", entry.path().display())).unwrap_or_default();
    Diagnostic::new(format!("{} has no entry for {}{other}", database.display(), file.display()))
        .with_help("add the file to the build or to the database, or give -I and -D in place of --compile-commands")
}

fn moved(database: &Path, file: &Path, entry: &Entry) -> Diagnostic {
    let (database, file, directory) = (database.display(), file.display(), entry.directory.display());
    Diagnostic::new(format!("{database} compiles {file} in {directory}, which does not exist"))
        .with_help("the build was made elsewhere or has moved; generate the database again")
}

fn unreadable(path: &Path, cause: &dyn Display) -> Diagnostic {
    Diagnostic::new(format!("cannot read {}: {cause}", path.display()))
}
