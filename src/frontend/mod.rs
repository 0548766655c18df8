//! C to control-flow automata: preprocess, parse, type, lower.

use std::path::PathBuf;

use crate::cfa::Program;
use crate::task::{Cancel, Diagnostic, Machine, Stop};

/// How to read a program.
#[derive(Clone, Debug, Default)]
pub struct FrontendOptions {
    pub machine: Machine,
    /// The function that runs begin in; `main` if none.
    pub entry: Option<String>,
    /// Calls of these leave a `Mark::Call`, whether or not they have a body.
    pub watched_functions: Vec<String>,
    /// `-I`, `-D`, `-U`, `-include` and `-std=` arguments, in the user's order.
    pub preprocessor_arguments: Vec<String>,
    /// The preprocessor's command; `cc -E` if none.
    pub preprocessor: Option<String>,
    pub compile_commands: Option<PathBuf>,
    pub volatile_arbitrary: bool,
    pub malloc_may_fail: bool,
    pub undefined_functions: UndefinedFunctions,
}

/// What a call of a function without a body means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum UndefinedFunctions {
    /// It is not modelled
    Strict,
    /// An arbitrary result, if it gets no writable pointer; otherwise it is not modelled
    #[default]
    Harmless,
    /// An arbitrary result and no other effect
    Pure,
    /// An arbitrary result, and it overwrites what its arguments point to
    Havoc,
}

#[derive(Debug)]
pub(crate) enum LoadError {
    /// The user's mistake.
    Invalid(Box<Diagnostic>),
    /// Valid C that cannot be read, or a limit.
    Stopped(Stop),
}

pub(crate) fn load(_files: &[PathBuf], _options: &FrontendOptions, _cancel: &Cancel) -> Result<Program, LoadError> {
    Err(LoadError::Stopped(Stop::Incomplete("no frontend".into())))
}
