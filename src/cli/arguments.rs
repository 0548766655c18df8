//! The options that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};
use itertools::Itertools;

use crate::kernel::frontend::{Dialect, UndefinedFunctions};
use crate::kernel::passes::SignedOverflow;
use crate::task::{DataModel, Diagnostic, Label, Limits, Machine, Property};
use crate::verify::Task;

/// What one name of `--skip` stands for.
type Labels = Vec<Label>;

/// How to read a program, and what to ask of it.
#[derive(Args, Clone)]
#[command(next_help_heading = "Program")]
pub(super) struct ProgramArguments {
    /// A .prp file, or a list of: default, all, assertions, valid-memsafety, termination, and labels such as no-overflow
    ///
    /// `default` is no failing assertion, no abnormal end, no deadlock and no undefined behaviour. `all` adds leaks. `assertions`
    /// is no failing assert and no call of reach_error or __VERIFIER_error.
    #[arg(long, value_name = "PROPERTY")]
    pub property: Option<PathBuf>,
    /// Labels to take out of the property, such as initialised,alignment
    #[arg(long, value_name = "LABEL", value_delimiter = ',', value_parser = Property::labels_of)]
    skip: Vec<Labels>,
    /// The target that the program is read for [default: the compile command's, else x86_64-linux-gnu]
    #[arg(long, value_name = "TRIPLE", value_parser = target, conflicts_with = "data_model")]
    target: Option<Machine>,
    /// The widths of long and of pointers [default: the task's, else LP64]
    #[arg(long, value_name = "MODEL", ignore_case = true)]
    pub data_model: Option<DataModel>,
    /// What a signed overflow means; it takes no-overflow out of default and all [default: wrap, where it is not checked]
    #[arg(long, value_name = "MEANING")]
    signed_overflow: Option<SignedOverflow>,
    /// The function that runs begin in; its parameters are arbitrary, as `mc harness` shows [default: the property's, else main]
    #[arg(long, value_name = "FUNCTION")]
    pub entry: Option<String>,
    #[command(flatten)]
    preprocessor_arguments: PreprocessorArguments,
    /// The preprocessor's command [default: cc -E]
    #[arg(long, value_name = "COMMAND")]
    pub cpp: Option<String>,
    /// A compile_commands.json that gives each file's flags
    #[arg(long, value_name = "FILE")]
    pub compile_commands: Option<PathBuf>,
    /// Plain char is unsigned, as on Arm
    #[arg(long)]
    unsigned_char: bool,
    /// Each read of a volatile object gives any value
    #[arg(long)]
    volatile_arbitrary: bool,
    /// malloc, calloc and realloc may return NULL, as they may under default and all
    #[arg(long)]
    malloc_may_fail: bool,
    /// malloc, calloc and realloc never return NULL
    #[arg(long, conflicts_with = "malloc_may_fail")]
    malloc_never_fails: bool,
    /// What a call of a function without a body means [default: any; harmless under SV-COMP's names; pure for a .prp or .yml]
    #[arg(long, value_name = "MEANING")]
    undefined_functions: Option<UndefinedFunctions>,
    /// A C file whose definitions replace the program's, static ones included
    #[arg(long, value_name = "FILE")]
    stubs: Vec<PathBuf>,
    /// Treat this function as having no body
    #[arg(long, value_name = "FUNCTION")]
    no_body: Vec<String>,
    /// Whose reading of C the harness is written for
    #[arg(long, value_enum, default_value_t)]
    dialect: Dialect,
    /// Check this function against its contract, on all arguments that it allows
    #[arg(long, value_name = "FUNCTION", conflicts_with = "entry")]
    enforce_contract: Option<String>,
    /// Replace the calls of this function by its contract
    #[arg(long, value_name = "FUNCTION")]
    use_contract: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub(super) struct LimitArguments {
    /// The most wall time [default: 900, or twice the CPU limit if that is more]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// The most CPU time
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    cpu_limit: Option<Duration>,
    /// The most memory, such as 4G or 512MiB [default: 15G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<u64>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputArguments {
    /// The folder for the result, the report and the witnesses
    #[arg(long, value_name = "FOLDER", default_value = "mc-output", overrides_with = "no_output")]
    pub output_dir: PathBuf,
    /// Write no output folder
    #[arg(long)]
    pub no_output: bool,
    /// Also write SARIF 2.1.0 to this file
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    /// Print result.json in place of the text
    #[arg(long)]
    pub json: bool,
}

impl ProgramArguments {
    pub fn task(&self, files: &[PathBuf]) -> Result<Task, Diagnostic> {
        self.task_with(files, None)
    }

    pub fn task_without_build(&self, files: &[PathBuf]) -> Result<Task, Diagnostic> {
        Self { compile_commands: None, ..self.clone() }.task(files)
    }

    /// The files that the command line names for reading.
    pub fn inputs(&self, files: &[PathBuf]) -> Vec<PathBuf> {
        files.iter().chain(&self.property).chain(&self.compile_commands).chain(&self.stubs).cloned().collect()
    }

    /// With a property to fall back on when the user gives none.
    pub fn task_with(&self, files: &[PathBuf], fallback: Option<Property>) -> Result<Task, Diagnostic> {
        let property = self.property.as_deref().map(Property::from_argument).transpose()?;
        let mut task = Task::new(files, property.or(fallback))?.preprocessor_arguments(&self.preprocessor_arguments.0);
        task = self.skip.iter().flatten().copied().fold(task, Task::skip);
        if let Some(meaning) = self.signed_overflow {
            task.signed_overflow = meaning;
            task.property = task.property.without_implied(Label::NoOverflow);
        }
        if self.dialect == Dialect::Cbmc {
            task = task.in_dialect_of_cbmc();
        }
        task.frontend.machine = self.target.unwrap_or(task.frontend.machine);
        if let Some(database) = &self.compile_commands {
            task = task.compile_commands(database)?;
        }
        let frontend = &mut task.frontend;
        frontend.machine.data_model = self.data_model.unwrap_or(frontend.machine.data_model);
        frontend.machine.unsigned_char |= self.unsigned_char;
        frontend.entry = self.entry.clone().or(frontend.entry.take());
        frontend.preprocessor = self.cpp.clone();
        frontend.volatile_arbitrary = self.volatile_arbitrary;
        frontend.malloc_may_fail = self.malloc_may_fail || (frontend.malloc_may_fail && !self.malloc_never_fails);
        frontend.undefined_functions = self.undefined_functions.unwrap_or(frontend.undefined_functions);
        (frontend.stubs, frontend.bodiless) = (self.stubs.clone(), self.no_body.clone());
        task.with_contracts(self.enforce_contract.as_deref(), self.use_contract.clone())
    }
}

impl LimitArguments {
    pub fn limits(&self) -> Limits {
        let default = Limits::default();
        Limits {
            wall_time: self
                .timeout
                .unwrap_or(default.wall_time.max(self.cpu_limit.unwrap_or_default().saturating_mul(2))),
            cpu_time: self.cpu_limit,
            memory_bytes: self.memory_limit.unwrap_or(default.memory_bytes),
        }
    }
}

impl OutputArguments {
    pub fn folder(&self) -> Option<&std::path::Path> {
        (!self.no_output).then_some(&self.output_dir)
    }
}

/// As the preprocessor takes them, in the user's order: a `-U` undoes only the `-D`s before it.
#[derive(Clone)]
struct PreprocessorArguments(Vec<String>);

/// Each option's spelling for the preprocessor, its value and its help.
const PREPROCESSOR_OPTIONS: [(&str, &str, &str); 5] = [
    ("-I", "FOLDER", "Search this folder for headers"),
    ("-D", "NAME[=VALUE]", "Define a macro"),
    ("-U", "NAME", "Undefine a macro"),
    ("-include", "FILE", "Include this file first; also spelled -include"),
    ("-std", "STANDARD", "The language standard, such as c11; also spelled -std="),
];

impl Args for PreprocessorArguments {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(PREPROCESSOR_OPTIONS.map(|(option, value, help)| {
            let argument = Arg::new(option).value_name(value).help(help).action(ArgAction::Append);
            let argument = argument.value_parser(clap::builder::NonEmptyStringValueParser::new());
            match option[1..].chars().exactly_one() {
                Ok(letter) => argument.short(letter),
                Err(_) => argument.long(&option[1..]),
            }
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for PreprocessorArguments {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = PREPROCESSOR_OPTIONS.into_iter().flat_map(|(option, ..)| {
            let values = matches.get_many::<String>(option).into_iter().flatten();
            let spelled = values.map(move |value| match option {
                "-include" => vec![option.to_owned(), value.clone()],
                "-std" => vec![format!("-std={value}")],
                _ => vec![format!("{option}{value}")],
            });
            matches.indices_of(option).into_iter().flatten().zip(spelled)
        });
        Ok(Self(given.sorted().flat_map(|(_, words)| words).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

fn target(triple: &str) -> Result<Machine, String> {
    Machine::of_triple(triple).ok_or_else(|| format!("expected one of {}", Machine::TRIPLES.join(", ")))
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.strip_suffix('s').unwrap_or(text).parse().ok();
    let duration = number.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}

fn size(text: &str) -> Result<u64, &'static str> {
    parse_size::parse_size(text).ok().filter(|&bytes| bytes > 0).ok_or("expected a size such as 4G or 512MiB")
}
