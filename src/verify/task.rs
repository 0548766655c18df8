//! A program and the question about it.

use std::path::{Path, PathBuf};

use crate::kernel::frontend::{self, Build, Dialect, FrontendOptions, LoadError, UndefinedFunctions};
use crate::kernel::passes::SignedOverflow;
use crate::kernel::program::Program;
use crate::task::{Cancel, DataModel, Definition, Diagnostic, Label, Property, Rules};

/// C files, how to read them, and a property.
#[derive(Clone, Debug)]
pub struct Task {
    pub(crate) files: Vec<PathBuf>,
    pub(crate) property: Property,
    pub(crate) frontend: FrontendOptions,
    pub(crate) signed_overflow: SignedOverflow,
    /// How often a run may go round a loop.
    pub(crate) unwind: Option<u32>,
}

impl Task {
    /// From C files (`.c`, `.i`), or from one SV-COMP task file (`.yml`). Without a property, that of the task file or
    /// else the default one holds.
    pub fn new(
        files: impl IntoIterator<Item = impl Into<PathBuf>>,
        property: Option<Property>,
    ) -> Result<Self, Diagnostic> {
        let mut files: Vec<PathBuf> = files.into_iter().map(Into::into).collect();
        let mut frontend = FrontendOptions::default();
        let is_task_file = files.iter().any(|file| Definition::is_task_file(file));
        let property = match &files[..] {
            [] => return Err(Diagnostic::new("there is no file to verify")),
            [file] if Definition::is_task_file(file) => {
                let definition = Definition::read(file)?;
                let property = match property {
                    Some(property) => definition.own_version_of(property),
                    None => definition.default_property()?,
                };
                frontend.machine.data_model = definition.data_model.unwrap_or_default();
                files = definition.files;
                property
            }
            _ if let Some(file) = files.iter().find(|file| Definition::is_task_file(file)) => {
                return Err(Diagnostic::new(format!("the task file {} must be the only file", file.display())));
            }
            _ => property.unwrap_or_default(),
        };
        frontend.entry = property.entry().map(str::to_owned);
        frontend.rules = property.rules();
        frontend.malloc_may_fail = frontend.rules == Rules::Standard;
        frontend.undefined_functions = match frontend.rules {
            Rules::Competition | Rules::Assertions if is_task_file => UndefinedFunctions::Pure,
            Rules::Competition if frontend.entry.is_some() => UndefinedFunctions::Pure,
            Rules::Competition => UndefinedFunctions::Harmless,
            Rules::Assertions | Rules::Standard => UndefinedFunctions::Any,
        };
        frontend.watched_functions = property.error_functions().map(str::to_owned).collect();
        frontend.optional_checks = Label::OPTIONAL.into_iter().filter(|&label| property.forbids(label)).collect();
        // The competition's tasks on termination are meant to have no signed overflow.
        let is_free_of_overflow = property.entry().is_some() && property.forbids(Label::Termination);
        let signed_overflow =
            if is_free_of_overflow { SignedOverflow::AssumeAbsent } else { SignedOverflow::default() };
        Ok(Self { files, property, frontend, signed_overflow, unwind: None })
    }

    /// Overrides the task file's data model, or LP64.
    pub fn data_model(mut self, data_model: DataModel) -> Self {
        self.frontend.machine.data_model = data_model;
        self
    }

    /// Overrides the property's entry function, or `main`.
    pub fn entry(mut self, function: impl Into<String>) -> Self {
        self.frontend.entry = Some(function.into());
        self
    }

    /// Takes the label out of the property.
    pub fn skip(mut self, label: Label) -> Self {
        self.property = self.property.without(label);
        self
    }

    /// Says whether allocation may fail. It may under `default` and `all`.
    pub fn malloc_may_fail(mut self, may_fail: bool) -> Self {
        self.frontend.malloc_may_fail = may_fail;
        self
    }

    /// Adds arguments for the preprocessor, such as `-Iinclude` or `-DSIZE=8`.
    pub fn preprocessor_arguments(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.frontend.preprocessor_arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// Reads each file as its entry in a `compile_commands.json` compiles it.
    pub fn compile_commands(mut self, database: &Path) -> Result<Self, Diagnostic> {
        let build = Build::read(database, &self.files)?;
        if let Some(wrapping) = build.file_that_wraps(true) {
            let property = self.property.clone().without_implied(Label::NoOverflow);
            if let Some(other) = build.file_that_wraps(false).filter(|_| property != self.property) {
                let (wrapping, other) = (wrapping.display(), other.display());
                return Err(Diagnostic::new(format!("{wrapping} is compiled with -fwrapv, and {other} without"))
                    .with_help(
                        "give --signed-overflow wrap, or check overflow in both: --property default,no-overflow",
                    ));
            }
            self.property = property;
        }
        self.frontend.machine = build.machine(self.frontend.machine);
        self.frontend.build = build;
        Ok(self)
    }

    /// Takes out the labels that CBMC does not check unless they were named.
    pub(crate) fn in_dialect_of_cbmc(mut self) -> Self {
        use Label as L;
        let labels = [
            L::Abort,
            L::Initialised,
            L::ValidPointer,
            L::Alignment,
            L::ValidConversion,
            L::ValidCall,
            L::UndefinedBehaviour,
            L::NoDataRace,
            L::NoDeadlock,
        ];
        self.property = labels.into_iter().fold(self.property, Property::without_implied);
        (self.frontend.dialect, self.frontend.undefined_functions) = (Dialect::Cbmc, UndefinedFunctions::Pure);
        self
    }

    /// Checks one function against its contract, and lets the contracts of others stand in for them.
    pub(crate) fn with_contracts(mut self, enforced: Option<&str>, used: Vec<String>) -> Result<Self, Diagnostic> {
        if enforced.is_none() && used.is_empty() {
            return Ok(self);
        } else if !self.property.forbids(Label::Contract) {
            return Err(
                Diagnostic::new("the property does not check contracts").with_help("add `contract` to --property")
            );
        }
        let mut labels = [Label::ValidMemtrack, Label::ValidMemcleanup, Label::Termination].into_iter();
        if let Some(label) =
            labels.find(|&label| self.property.forbids(label) && (label != Label::Termination || !used.is_empty()))
        {
            return Err(
                Diagnostic::new(format!("a contract says nothing of {label}")).with_help(format!("use --skip {label}"))
            );
        }
        self.frontend.entry = enforced.map(|name| format!("{}{name}", frontend::ENFORCE)).or(self.frontend.entry);
        (self.frontend.enforced_contract, self.frontend.used_contracts) = (enforced.map(str::to_owned), used);
        Ok(self)
    }

    /// The property in SV-COMP's notation.
    pub(crate) fn specification(&self) -> String {
        self.property.specification(self.entry_function())
    }

    pub(crate) fn entry_function(&self) -> &str {
        self.frontend.entry.as_deref().unwrap_or("main")
    }

    /// The program as written, without the property's checks.
    pub(crate) fn load(&self, cancel: &Cancel) -> Result<Program, LoadError> {
        frontend::load(&self.files, &self.frontend, cancel)
    }
}
