//! The system's C compiler, as the preprocessor and as the judge of whether a file is valid C.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::lexer::{self, Kind, Token};
use super::{SourceMap, headers, process};
use crate::kernel::frontend::build::{Command, KnownCompiler};
use crate::kernel::frontend::{FrontendOptions, LoadError, limits};
use crate::task::{Cancel, DataModel, Diagnostic, Excerpt, Processor};

/// What we read. A compiler's own default may be later, and its headers then use what the parser does not know.
const STANDARD: &str = "-std=gnu17";

/// How one file is compiled.
pub(in crate::kernel::frontend) struct Compiler<'a> {
    pub(super) path: &'a Path,
    /// Where the compiler runs. Empty for our own working directory.
    pub(super) directory: PathBuf,
    flags: Vec<String>,
    /// The file's command in the build.
    built: Option<&'a Command>,
    options: &'a FrontendOptions,
    cancel: &'a Cancel,
}

/// What tells the processors apart.
const PROCESSOR_MACROS: [&str; 9] =
    ["__arm__", "__ARM_", "__thumb", "__aarch64__", "__riscv", "__i386", "__x86_64", "__SSE", "LDBL_"];

/// gcc for a target other than x86, if it is installed.
fn cross_compiler(options: &FrontendOptions) -> Option<String> {
    let name =
        Some(format!("{}-gcc", options.machine.triple())).filter(|_| options.machine.processor != Processor::X86)?;
    KnownCompiler::take(&mut [name.clone()].into_iter(), Path::new("")).ok()?.program.map(|_| name)
}

/// Whether `cc` must preprocess for a processor other than its own.
fn lacks_cross_compiler(options: &FrontendOptions, built: Option<&Command>) -> bool {
    let is_installed =
        built.map_or_else(|| cross_compiler(options).is_some(), |built| built.compiler.program.is_some());
    options.machine.processor != Processor::X86 && options.preprocessor.is_none() && !is_installed
}

pub(in crate::kernel::frontend) fn assumptions_on_target(options: &FrontendOptions) -> impl Iterator<Item = String> {
    let (is_foreign, triple) = (options.machine.processor != Processor::X86, options.machine.triple());
    let floats = is_foreign.then(|| "floats are computed as on x86-64, and no product is fused with a sum".to_owned());
    let headers = lacks_cross_compiler(options, options.build.first_command())
        .then(|| format!("this machine's headers stand in for those of {triple}"));
    floats.into_iter().chain(headers)
}

impl<'a> Compiler<'a> {
    pub fn new(path: &'a Path, options: &'a FrontendOptions, cancel: &'a Cancel) -> Result<Self, LoadError> {
        let (built, mut flags) = (options.build.command(path), options.flags_of(path));
        let directory = match built {
            Some(built) if built.machine(options.machine) != options.machine => {
                let message = format!("{} is compiled for another machine than the one asked for", path.display());
                return Err(Diagnostic::new(message)
                    .with_help("leave out --target, --data-model and --unsigned-char")
                    .into());
            }
            Some(built) => built.directory.clone(),
            None => PathBuf::new(),
        };
        if lacks_cross_compiler(options, built) {
            flags
                .retain(|flag| !["-m", "--target=", "-specs=", "--specs="].iter().any(|start| flag.starts_with(start)));
        }
        if options.machine.unsigned_char {
            flags.push("-funsigned-char".into());
        }
        Ok(Self { path, directory, flags, built, options, cancel })
    }

    /// The build's own compiler if it is installed, as a word for the shell.
    fn program(&self) -> Cow<'a, str> {
        let program = self.built.and_then(|built| built.compiler.program.as_ref()?.to_str());
        program
            .and_then(|program| shlex::try_quote(program).ok())
            .or_else(|| Some(cross_compiler(self.options).filter(|_| self.built.is_none())?.into()))
            .unwrap_or("cc".into())
    }

    pub(super) fn reads_c23(&self) -> bool {
        self.flags.iter().rfind(|flag| flag.contains("-std=")).is_some_and(|flag| super::c23::is_standard(flag))
    }

    /// `cc` may stand in for a compiler that is not installed, unless the user's files could tell them apart.
    pub(super) fn check_stand_in(&self, sources: &SourceMap) -> Result<(), Diagnostic> {
        for file in
            sources.files.iter().filter(|file| !file.is_system && lacks_cross_compiler(self.options, self.built))
        {
            let text = String::from_utf8_lossy(&file.bytes);
            if let Some(name) = PROCESSOR_MACROS.into_iter().find(|name| text.contains(name)) {
                let message = format!(
                    "{} uses {name}, and no compiler for {} is installed",
                    file.name,
                    self.options.machine.triple()
                );
                return Err(Diagnostic::new(message).with_help("install one, or name its preprocessor with --cpp"));
            }
        }
        let Some(Command { compiler, .. }) = self.built else { return Ok(()) };
        if compiler.program.is_some() || self.options.preprocessor.is_some() {
            return Ok(());
        }
        for file in sources.files.iter().filter(|file| !file.is_system) {
            if let Some(name) = compiler.identifying_macro(&String::from_utf8_lossy(&file.bytes)) {
                let message = format!("{} uses {name}, and its compiler {} is not installed", file.name, compiler.name);
                return Err(Diagnostic::new(message).with_help("install it, or name another preprocessor with --cpp"));
            }
        }
        Ok(())
    }

    fn is_preprocessed(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "i")
    }

    /// False only if the preprocessor would leave the tokens as they are.
    pub(super) fn must_preprocess(&self, bytes: &[u8]) -> bool {
        let is_customised = self.options.preprocessor.is_some() || !self.flags.is_empty();
        let has_splice = || (0..bytes.len()).any(|at| lexer::splice(&bytes[at..]).is_some());
        !self.is_preprocessed()
            && (is_customised || lexer::tokens(bytes).iter().any(concerns_preprocessor) || has_splice())
    }

    /// The output, and the folder that holds our headers.
    pub(super) fn preprocess(&self) -> Result<(Vec<u8>, Option<TempDir>), LoadError> {
        if !self.path.is_file() || ["/dev/stdin", "/dev/fd"].iter().any(|stream| self.path.starts_with(stream)) {
            let message = format!("{} is a stream, which the preprocessor cannot read again", self.path.display());
            return Err(Diagnostic::new(message).with_help("save it to a file").into());
        }
        let command = self.options.preprocessor.clone().unwrap_or_else(|| format!("{} -E", self.program()));
        let (output, folder) = self.run(&command)?;
        match output.code {
            Some(0) => Ok((output.stdout, folder)),
            Some(126 | 127) => Err(Diagnostic::new(format!("cannot run the preprocessor `{command}`"))
                .with_help("install a C compiler, name one with --cpp, or pass a preprocessed .i file")
                .into()),
            _ if let Some(finding) = headers::mismatch(&output.stderr) => {
                let model = format!("{:?}", self.options.machine.data_model).to_uppercase();
                let machine = if self.options.machine.processor == Processor::X86 {
                    format!("x86 with {model}")
                } else {
                    self.options.machine.triple().into()
                };
                Err(Diagnostic::new(format!("`{command}` is for another machine than {machine}: {finding}"))
                    .with_help("make --cpp, --data-model and --unsigned-char agree")
                    .into())
            }
            _ if output.stderr.contains("out of memory") || output.stderr.contains("memory exhausted") => {
                let gigabytes = limits::PREPROCESSOR_KILOBYTES >> 20;
                Err(limits::exceeded(format!("the preprocessor needs more than {gigabytes} GiB")))
            }
            _ => Err(self
                .first_error(&output.stderr)
                .unwrap_or_else(|| Diagnostic::new(format!("`{command}` failed: {}", output.stderr.trim())))
                .into()),
        }
    }

    /// Whether the compiler accepts the file, or else its complaint if it makes one that we can read.
    pub fn judge(&self) -> Result<Result<(), Option<Diagnostic>>, LoadError> {
        let (output, _folder) = self.run(&format!("{} -fsyntax-only -w", self.program()))?;
        Ok(if output.code == Some(0) { Ok(()) } else { Err(self.first_error(&output.stderr)) })
    }

    fn run(&self, command: &str) -> Result<(process::Output, Option<TempDir>), LoadError> {
        let words = shlex::split(command).unwrap_or_default();
        let mut arguments: Vec<OsString> = Vec::new();
        if !words.iter().any(|word| word == "-ansi" || word.contains("-std=")) {
            arguments.push(STANDARD.into());
        }
        let folder = match headers::folder(self.options.machine, self.flags.iter().any(|flag| flag.starts_with("-O"))) {
            Ok(folder) => Some(folder),
            // Our own choice of preprocessor needs no check, so only programs that include our header fail.
            Err(_) if self.options.preprocessor.is_none() && self.built.is_none() => None,
            Err(error) => return Err(Diagnostic::new(format!("cannot write a temporary file: {error}")).into()),
        };
        if let Some(folder) = folder.as_ref().map(TempDir::path) {
            let check = folder.join(headers::MACHINE_CHECK);
            arguments.extend(["-isystem".into(), folder.into(), "-include".into(), check.into()]);
        }
        arguments.extend(self.flags.iter().map(OsString::from));
        // Another target's preprocessor would not know these flags.
        if let Ok(compiler) = KnownCompiler::take(&mut words.into_iter(), &self.directory) {
            let flags: &[&str] = match self.options.machine.data_model {
                _ if self.options.machine.processor != Processor::X86
                    && !lacks_cross_compiler(self.options, self.built) =>
                {
                    &[]
                }
                DataModel::Ilp32 if self.built.is_some_and(|built| built.data_model.is_some()) => &["-m32"],
                DataModel::Ilp32 => &["-m32", "-msse2", "-mfpmath=sse"],
                DataModel::Lp64 if compiler.target.is_some() => &["-m64"],
                DataModel::Lp64 => &[],
            };
            arguments.extend(flags.iter().map(OsString::from));
        }
        if !self.is_preprocessed() && self.path.extension().is_none_or(|extension| extension != "c") {
            arguments.extend(["-x", "c"].map(OsString::from));
        }
        let is_elsewhere =
            !self.directory.as_os_str().is_empty() || self.path.to_string_lossy().starts_with(['-', '@']);
        let absolute = std::path::absolute(self.path).ok().filter(|_| is_elsewhere);
        arguments.push(absolute.as_deref().unwrap_or(self.path).into());
        Ok((process::run(command, &arguments, &self.directory, self.cancel)?, folder))
    }

    /// Reads the first `FILE:LINE:COLUMN: error: MESSAGE`.
    fn first_error(&self, messages: &str) -> Option<Diagnostic> {
        let split = |line| str::split_once(line, ": fatal error: ").or_else(|| line.split_once(": error: "));
        let (place, message) = messages.lines().find_map(split)?;
        let mut diagnostic = Diagnostic::new(message);
        diagnostic.excerpt = self.excerpt(place);
        if message.ends_with("No such file or directory") {
            let is_multilib = self.options.machine.data_model == DataModel::Ilp32 && place.starts_with("/usr/include");
            diagnostic.help = Some(
                if is_multilib {
                    "ILP32 needs the 32-bit headers (gcc-multilib)"
                } else {
                    "name the header's folder with -I"
                }
                .into(),
            );
        }
        Some(diagnostic)
    }

    fn excerpt(&self, place: &str) -> Option<Excerpt> {
        let split = |text| str::rsplit_once(text, ':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)));
        let (rest, last): (&str, u32) = split(place)?;
        let (file, line, column) = split(rest).map_or((rest, last, 1), |(file, line)| (file, line, last));
        let path = self.directory.join(file);
        let bytes = path.is_file().then(|| super::read_file(&path).ok())??;
        let text = bytes.split(|&byte| byte == b'\n').nth((line as usize).checked_sub(1)?)?;
        let source_line = String::from_utf8_lossy(text).trim_start_matches('\u{feff}').trim_end().to_owned();
        let column = character_column(&source_line, column);
        Some(Excerpt { file: path.to_string_lossy().into_owned(), line, column, source_line })
    }
}

/// gcc counts columns with tab stops of 8.
fn character_column(line: &str, display_column: u32) -> u32 {
    let mut shown = 1;
    let before = line.chars().take_while(|&character| {
        shown += if character == '\t' { 8 - (shown - 1) % 8 } else { 1 };
        shown <= display_column
    });
    before.count() as u32 + 1
}

fn concerns_preprocessor(token: &Token) -> bool {
    match token.kind {
        Kind::Word => may_be_predefined(token.bytes),
        Kind::Directive => !matches!(
            token.operands().iter().map(|operand| operand.bytes).collect::<Vec<_>>()[..],
            [b"line", [b'0'..=b'9', ..], ..] | [[b'0'..=b'9', ..], ..] | [b"pragma", [b'a'..=b'z', ..], ..]
        ),
        _ => false,
    }
}

/// Predefined macros are the names of systems, and reserved names that are in capitals or end in two underscores.
fn may_be_predefined(name: &[u8]) -> bool {
    let Ok(name) = std::str::from_utf8(name) else { return false };
    let bare = name.trim_matches('_');
    let is_system = matches!(bare, "linux" | "unix" | "i386" | "i686" | "pentiumpro" | "x86_64" | "amd64" | "k8");
    let is_keyword = matches!(bare, "attribute" | "extension" | "asm" | "volatile" | "inline" | "typeof" | "restrict")
        || matches!(bare, "func" | "FUNCTION" | "PRETTY_FUNCTION" | "signed" | "const" | "alignof");
    let is_attribute = matches!(bare, "nothrow" | "leaf" | "noreturn" | "nonnull" | "malloc" | "pure" | "packed");
    let is_reserved = name.starts_with('_')
        && (name.ends_with("__")
            || !name.contains(char::is_lowercase)
            || name.starts_with("__has_")
            || bare == "Pragma");
    is_system || (is_reserved && !is_keyword && !is_attribute)
}
