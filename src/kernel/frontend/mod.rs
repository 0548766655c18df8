//! C to control-flow automata: preprocess, parse, type, lower.

#[cfg(any(test, fuzzing))]
mod audit;
mod build;
mod check;
mod constant;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod layout;
mod library;
mod limits;
mod lower;
mod options;
mod syntax;
#[cfg(test)]
mod tests;
mod tree;
mod types;
mod waivers;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use build::Build;
use check::Checker;
pub(crate) use check::catalog::{CType, Catalog, Prototype};
pub(crate) use check::entry::Harness;
pub(crate) use check::replacements::Contracted;
pub(crate) use check::survey::{Definition, Reference};
pub(crate) use library::{
    ALLOCATE, ERRNO, HEADER, HEADER_NAME, MAKE_ARGUMENT, THREAD_NUMBER, is_assertion, is_assumption,
    is_failed_assertion, stands_for,
};
pub(crate) use options::Dialect;
pub use options::{FrontendOptions, UndefinedFunctions};
pub(crate) use syntax::{CONTRACT_OF, ENFORCE};
use syntax::{Compiler, Extent, SourceMap};

use crate::kernel::program::{Expr, FileId, Program, Ty, VarId};
use crate::task::{Cancel, Diagnostic, Stop};

/// The function that makes the arguments of an entry function that takes pointers.
pub(crate) const ENTRY_FUNCTION: &str = "mc_entry";

#[derive(Debug)]
pub(crate) enum LoadError {
    /// The user's mistake.
    Invalid(Box<Diagnostic>),
    /// Valid C that cannot be read, or a limit.
    Stopped(Stop),
}

impl From<Diagnostic> for LoadError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(Box::new(diagnostic))
    }
}

impl From<Stop> for LoadError {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// Text that we cannot give a meaning. Whether it is the user's mistake or our gap is for the C compiler to say.
#[derive(Clone, Debug)]
struct Fault {
    message: String,
    at: Extent,
    /// Whether it is known to be our gap.
    is_gap: bool,
}

impl Fault {
    fn new(message: impl Into<String>, at: Extent) -> Self {
        Self { message: message.into(), at, is_gap: false }
    }

    fn unreadable(at: Extent) -> Self {
        Self::new("syntax that the parser cannot read", at)
    }

    fn gap(message: impl Into<String>, at: Extent) -> Self {
        Self { is_gap: true, ..Self::new(message, at) }
    }
}

/// A C expression that is no part of the program, such as an invariant of a witness.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Condition {
    /// It is not preprocessed.
    pub text: String,
    /// The place whose variables it may mention. Of types and enumerators it sees those at file scope.
    pub file: FileId,
    pub offset: u32,
    /// What the name `__mc_result` stands for.
    pub result: Option<(VarId, Ty)>,
}

/// Whether a condition holds, as one expression that evaluates all its operands; or why it has no such meaning.
pub(crate) type Truth = Result<Expr, String>;

/// Is told the program's files and headers once all are read.
#[derive(Clone, Default)]
pub(crate) struct SourceObserver(Option<Arc<dyn Fn(Vec<PathBuf>) + Send + Sync>>);

impl SourceObserver {
    pub fn new(observe: impl Fn(Vec<PathBuf>) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(observe)))
    }
}

impl std::fmt::Debug for SourceObserver {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("SourceObserver")
    }
}

/// Reads and links the files, and lowers what the entry function can reach.
pub(crate) fn load(files: &[PathBuf], options: &FrontendOptions, cancel: &Cancel) -> Result<Program, LoadError> {
    Ok(load_with_conditions(files, options, &[], cancel)?.0)
}

/// The conditions change nothing in the program.
pub(crate) fn load_with_conditions(
    files: &[PathBuf],
    options: &FrontendOptions,
    conditions: &[Condition],
    cancel: &Cancel,
) -> Result<(Program, Vec<Truth>), LoadError> {
    with_large_stack(|| link_and_lower(check_files(files, options, cancel)?, options, conditions, cancel))
}

/// For [`FrontendOptions::exported`]. Those that are not defined are left out.
pub(crate) fn load_library(
    files: &[PathBuf],
    options: &FrontendOptions,
    cancel: &Cancel,
) -> Result<(Program, Catalog), LoadError> {
    with_large_stack(|| {
        let checker = check_files(files, options, cancel)?;
        let mut catalog = checker.catalog();
        let (program, _) = link_and_lower(checker, options, &[], cancel)?;
        for (name, prototype) in &mut catalog.functions {
            let function = program.functions.position(|function| function.name == *name);
            prototype.iter_mut().for_each(|prototype| prototype.function = function);
        }
        Ok((program, catalog))
    })
}

/// The harness of the entry function, and the position of the file that it continues.
pub(crate) fn entry_harness(
    files: &[PathBuf],
    options: &FrontendOptions,
    cancel: &Cancel,
) -> Result<(Harness, usize), LoadError> {
    let name = options.entry.as_deref().unwrap_or("main");
    with_large_stack(|| check_files(files, options, cancel)?.harness_of(name, options.prefers_first_file))
}

/// What one file defines.
pub(crate) fn survey(file: &Path, options: &FrontendOptions, cancel: &Cancel) -> Result<Vec<Definition>, LoadError> {
    with_large_stack(|| Ok(check_files(&[file.to_owned()], options, cancel)?.survey()))
}

/// The functions that have contracts.
pub(crate) fn contracted(
    files: &[PathBuf],
    options: &FrontendOptions,
    cancel: &Cancel,
) -> Result<Vec<Contracted>, LoadError> {
    with_large_stack(|| Ok(check_files(files, options, cancel)?.contracted()))
}

fn check_files(files: &[PathBuf], options: &FrontendOptions, cancel: &Cancel) -> Result<Checker, LoadError> {
    let mut checker = Checker::new(options);
    for (position, path) in files.iter().chain(&options.stubs).enumerate() {
        cancel.check()?;
        if position == files.len() {
            checker.expect_stubs();
        }
        add_file(path, &mut checker, options, cancel)?;
    }
    checker.replace_functions(options)?;
    if let Some(observe) = &options.source_observer.0 {
        observe(checker.sources.files.iter().map(|file| PathBuf::from(&file.name)).collect());
    }
    Ok(checker)
}

fn link_and_lower(
    checker: Checker,
    options: &FrontendOptions,
    conditions: &[Condition],
    cancel: &Cancel,
) -> Result<(Program, Vec<Truth>), LoadError> {
    let (mut program, truths) = lower::lower(checker.link(options, conditions)?, options, cancel)?;
    options.build.check_floats(&program)?;
    program.assumptions.extend(options.build.assumptions(options.preprocessor.is_some()));
    program.assumptions.extend(syntax::assumptions_on_target(options));
    Ok((program, truths))
}

fn with_large_stack<T: Send>(work: impl FnOnce() -> Result<T, LoadError> + Send) -> Result<T, LoadError> {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().name("frontend".into()).stack_size(limits::STACK_BYTES);
        let thread = builder.spawn_scoped(scope, work).map_err(|_| Stop::MemoryLimit)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn add_file(path: &Path, checker: &mut Checker, options: &FrontendOptions, cancel: &Cancel) -> Result<(), LoadError> {
    let compiler = Compiler::new(path, options, cancel)?;
    checker.paths.push(path.to_string_lossy().into_owned());
    let fatal = syntax::parse_file(&compiler, &mut checker.sources)?.and_then(|unit| checker.add_unit(&unit)).err();
    let survived = checker.take_faults();
    let Some(first) = survived.first().or(fatal.as_ref()) else { return Ok(()) };
    if options.dialect != Dialect::Cbmc
        && let Err(complaint) = compiler.judge()?
    {
        // The compiler knows no contracts.
        let is_for_us = |line: &str| line.contains("__CPROVER_") || line.contains("MC_");
        let complaint = complaint.filter(|own| {
            !own.message.contains("__CPROVER_") && !own.excerpt.as_ref().is_some_and(|own| is_for_us(&own.source_line))
        });
        return Err(complaint.unwrap_or_else(|| checker.sources.diagnostic(&first.message, first.at)).into());
    }
    fatal.map_or(Ok(()), |fault| Err(unsupported(&fault, &checker.sources).into()))
}

fn unsupported(fault: &Fault, sources: &SourceMap) -> Stop {
    let place = sources.span(fault.at).map(|span| format!(" at {}:{}", sources.files[span.file].name, span.start.line));
    Stop::Unsupported(fault.message.clone() + &place.unwrap_or_default())
}
