//! How to read a program.

use std::path::{Path, PathBuf};

use super::{Build, SourceObserver, build};
use crate::task::{Label, Machine, Rules};

/// How to read a program.
#[derive(Clone, Debug, Default)]
pub struct FrontendOptions {
    pub machine: Machine,
    pub(crate) rules: Rules,
    /// The function that runs begin in; `main` if none.
    pub entry: Option<String>,
    /// Whether a static function of the first file comes before an external one of its name.
    pub(crate) prefers_first_file: bool,
    /// If there are any, these are lowered in place of an entry function, and the start function calls none of them.
    pub exported: Vec<String>,
    /// Calls of these leave a `Mark::Call`, whether or not they have a body.
    pub watched_functions: Vec<String>,
    /// `-I`, `-D`, `-U`, `-include` and `-std=` arguments, in the user's order.
    pub preprocessor_arguments: Vec<String>,
    /// The preprocessor's command; `cc -E` if none.
    pub preprocessor: Option<String>,
    pub(crate) build: Build,
    pub(crate) source_observer: SourceObserver,
    pub volatile_arbitrary: bool,
    pub malloc_may_fail: bool,
    pub undefined_functions: UndefinedFunctions,
    pub(crate) dialect: Dialect,
    /// Files whose definitions replace those of the others.
    pub(crate) stubs: Vec<PathBuf>,
    /// Functions whose bodies are dropped.
    pub(crate) bodiless: Vec<String>,
    /// The function that is checked against its contract, and those whose contracts stand in for them.
    pub(crate) enforced_contract: Option<String>,
    pub(crate) used_contracts: Vec<String>,
    /// Those of the optional labels that the property has.
    pub(crate) optional_checks: Vec<Label>,
}

impl FrontendOptions {
    /// Whether some function is not what its own file says.
    pub(crate) fn replaces_functions(&self) -> bool {
        self.enforced_contract.is_some() || self.stubs.len() + self.bodiless.len() + self.used_contracts.len() > 0
    }

    /// The flags with which the file is preprocessed.
    pub(crate) fn flags_of(&self, file: &Path) -> Vec<String> {
        match self.build.command(file) {
            Some(built) => [built.flags.clone(), build::with_absolute_paths(&self.preprocessor_arguments)].concat(),
            None => self.preprocessor_arguments.clone(),
        }
    }
}

/// Whose reading of C a harness is written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Dialect {
    /// C as gcc compiles it
    #[default]
    C,
    /// CBMC's default checks and linking; uninitialised means arbitrary, and structs can be compared
    Cbmc,
}

/// What a call of a function without a body means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum UndefinedFunctions {
    /// It returns any value and overwrites what its arguments lead to; a proof also allows for writes to globals
    #[default]
    Any,
    /// It is not modelled
    Strict,
    /// An arbitrary result, if it gets no writable pointer; otherwise it is not modelled
    Harmless,
    /// An arbitrary result and no other effect
    Pure,
    /// An arbitrary result, and it overwrites what its arguments point to
    Havoc,
}
