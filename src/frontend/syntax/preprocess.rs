//! The system's C compiler, as the preprocessor and as the judge of whether a file is valid C.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::lexer::{self, Kind, Token};
use super::{compile_commands, process};
use crate::frontend::{FrontendOptions, LoadError, limits};
use crate::task::{Cancel, DataModel, Diagnostic, Excerpt};

pub(super) const HEADER_NAME: &str = "mc.h";
const HEADER: &str = include_str!("../library/mc.h");
const FOLDER_PREFIX: &str = "mc-include-";

/// How one file is compiled.
pub(in crate::frontend) struct Compiler<'a> {
    pub(super) path: &'a Path,
    /// Where the compiler runs. Empty for our own working directory.
    pub(super) directory: PathBuf,
    flags: Vec<String>,
    options: &'a FrontendOptions,
    cancel: &'a Cancel,
}

impl<'a> Compiler<'a> {
    pub fn new(path: &'a Path, options: &'a FrontendOptions, cancel: &'a Cancel) -> Result<Self, LoadError> {
        let recorded = options.compile_commands.as_ref().map(|database| compile_commands::find(database, path));
        let (directory, mut flags) = recorded.transpose()?.flatten().unwrap_or_default();
        if directory.as_os_str().is_empty() {
            flags.extend_from_slice(&options.preprocessor_arguments);
        } else {
            flags.extend(compile_commands::with_absolute_paths(&options.preprocessor_arguments));
        }
        if options.machine.unsigned_char {
            flags.push("-funsigned-char".into());
        }
        Ok(Self { path, directory, flags, options, cancel })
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

    /// The output, and the folder that holds our header.
    pub(super) fn preprocess(&self) -> Result<(Vec<u8>, Option<TempDir>), LoadError> {
        if !self.path.is_file() || ["/dev/stdin", "/dev/fd"].iter().any(|stream| self.path.starts_with(stream)) {
            let message = format!("{} is a stream, which the preprocessor cannot read again", self.path.display());
            return Err(Diagnostic::new(message).with_help("save it to a file").into());
        }
        let command = self.options.preprocessor.as_deref().unwrap_or("cc -E");
        let (output, folder) = self.run(command)?;
        match output.code {
            Some(0) => Ok((output.stdout, folder)),
            Some(126 | 127) => Err(Diagnostic::new(format!("cannot run the preprocessor `{command}`"))
                .with_help("install a C compiler, name one with --cpp, or pass a preprocessed .i file")
                .into()),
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
        let (output, _folder) = self.run("cc -fsyntax-only -w")?;
        Ok(if output.code == Some(0) { Ok(()) } else { Err(self.first_error(&output.stderr)) })
    }

    fn run(&self, command: &str) -> Result<(process::Output, Option<TempDir>), LoadError> {
        let mut arguments: Vec<OsString> = self.flags.iter().map(OsString::from).collect();
        // Another target's preprocessor knows neither these flags nor, perhaps, the others.
        if self.options.machine.data_model == DataModel::Ilp32 && command.starts_with("cc ") {
            arguments.extend(["-m32", "-msse2", "-mfpmath=sse"].map(OsString::from));
        }
        let folder = header_folder();
        if let Some(folder) = &folder {
            arguments.extend(["-isystem".into(), folder.path().into()]);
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

/// Without a writable temporary folder, only programs that include the header fail.
fn header_folder() -> Option<TempDir> {
    let folder = tempfile::Builder::new().prefix(FOLDER_PREFIX).tempdir().ok()?;
    std::fs::write(folder.path().join(HEADER_NAME), HEADER).ok()?;
    Some(folder)
}

pub(super) fn is_own_header(path: &Path) -> bool {
    let folder = path.parent().and_then(Path::file_name);
    path.ends_with(HEADER_NAME) && folder.is_some_and(|folder| folder.to_string_lossy().starts_with(FOLDER_PREFIX))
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
