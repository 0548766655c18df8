//! What one compile command means for its file.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::compiler::Compiler;
use super::flags::{self, Effect};
use crate::task::{DataModel, Diagnostic, Machine, Processor, read_text};

/// Response files may name one another in a circle.
const MOST_RESPONSE_FILES: usize = 100;
/// Of the words that are no flags: the compiler's and the linker's inputs.
const INPUT_EXTENSIONS: [&str; 9] = ["c", "i", "h", "s", "S", "o", "obj", "a", "so"];

#[derive(Clone, Debug)]
pub(in crate::kernel::frontend) struct Command {
    pub compiler: Compiler,
    pub directory: PathBuf,
    /// For the preprocessor. The paths that exist are absolute.
    pub flags: Vec<String>,
    /// `None` if the command leaves it to the compiler.
    pub data_model: Option<DataModel>,
    /// What the compiler's name or a flag says, if that is not x86.
    foreign: Option<Machine>,
    unsigned_char: Option<bool>,
    short_enums: Option<bool>,
    pack: Option<u8>,
    pub(super) wraps: bool,
    pub(super) defines_ndebug: bool,
    /// The flag under which floats do not behave as `mc` models them.
    pub(super) inexact_floats: Option<String>,
}

/// A flag, with its value if it takes one.
struct Flag {
    effect: Effect,
    name: String,
    value: Option<String>,
}

impl Command {
    pub(super) fn read(words: Vec<String>, directory: &Path, file: &Path) -> Result<Self, Diagnostic> {
        let refused = |what: &str| {
            Diagnostic::new(format!("{} is compiled with {what}, which is not modelled", file.display())).with_help(
                "to read it as gcc does for one of the targets of --target, give -I and -D in place of the database",
            )
        };
        let mut words = words.into_iter();
        let compiler = Compiler::take(&mut words, directory).map_err(|name| refused(&name))?;
        let flags = split(with_response_files(words.collect(), directory)?, file).map_err(|flag| refused(&flag))?;
        let mut command = Self {
            data_model: compiler.target.map(|target| target.data_model),
            foreign: compiler.target.filter(|target| target.processor != Processor::X86),
            short_enums: None,
            pack: None,
            compiler,
            directory: directory.to_owned(),
            flags: Vec::new(),
            unsigned_char: None,
            wraps: false,
            defines_ndebug: false,
            inexact_floats: None,
        };
        for flag in &flags {
            command.apply(flag).ok_or_else(|| refused(&flag.to_string()))?;
        }
        command.inexact_floats =
            cause_of_inexact_floats(&flags, command.data_model.filter(|_| command.foreign.is_none()));
        Ok(command)
    }

    /// `None` if the flag is refused.
    fn apply(&mut self, Flag { effect, name, value }: &Flag) -> Option<()> {
        let value = value.as_deref().unwrap_or_default();
        match *effect {
            Effect::Refused | Effect::Forwarded => return None,
            _ if flags::redirects_symbols(if name == "-Xlinker" { value } else { name }) => return None,
            Effect::Harmless | Effect::Contracts(_) => {}
            Effect::Define if value.split('=').next() == Some("NDEBUG") => self.defines_ndebug = true,
            Effect::Undefine if value == "NDEBUG" => self.defines_ndebug = false,
            Effect::Define | Effect::Undefine => self.flags.push(format!("{name}{value}")),
            Effect::Path => {
                self.flags.extend([name.trim_end_matches('=').to_owned(), absolute(&self.directory, value)])
            }
            Effect::Passed | Effect::InexactFloats | Effect::MayFuse => self.flags.push(name.clone()),
            // `-m32` holds wherever it stands.
            Effect::Target => {
                let target = Machine::of_triple(value)?;
                self.data_model.get_or_insert(target.data_model);
                // clang has enums of 32 bits on every target.
                self.foreign =
                    Some(Machine { short_enums: false, ..target }).filter(|_| target.processor != Processor::X86);
                self.flags.extend(self.foreign.map(|_| format!("--target={value}")));
            }
            Effect::Foreign(data_model) => {
                self.foreign?;
                self.data_model = data_model.or(self.data_model);
                self.flags.push(name.clone());
            }
            Effect::ShortEnums(are_short) => self.short_enums = Some(are_short),
            Effect::Pack => {
                self.pack = Some(name.split_once('=')?.1.parse().ok().filter(|pack: &u8| pack.is_power_of_two())?)
            }
            Effect::Model(data_model) => self.data_model = Some(data_model),
            Effect::UnsignedChar(is_unsigned) => self.unsigned_char = Some(is_unsigned),
            Effect::Wraps(wraps) => self.wraps = wraps,
        }
        Some(())
    }

    /// The machine that the flags choose. What they leave open is as in `default`.
    pub fn machine(&self, default: Machine) -> Machine {
        let default = self.foreign.unwrap_or(default);
        Machine {
            processor: default.processor,
            short_enums: self.short_enums.unwrap_or(default.short_enums),
            pack: self.pack.or(default.pack),
            data_model: self.data_model.unwrap_or(default.data_model),
            unsigned_char: self.unsigned_char.unwrap_or(default.unsigned_char),
        }
    }

    /// Something that the two commands do not share, if they build different programs.
    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        let (own, others) = (self.essentials(), other.essentials());
        let unshared = own.iter().chain(&others).find(|word| !(own.contains(word) && others.contains(word)));
        unshared.cloned().or((own != others).then(|| "the order of their flags".into()))
    }

    fn essentials(&self) -> Vec<String> {
        let machine = self.machine(Machine::default());
        let applied = [
            (machine.data_model == DataModel::Ilp32, "-m32"),
            (machine.unsigned_char, "-funsigned-char"),
            (machine.short_enums, "-fshort-enums"),
            (self.wraps, "-fwrapv"),
        ];
        let applied = applied.into_iter().filter(|&(holds, _)| holds).map(|(_, flag)| flag.to_owned());
        applied
            .chain(self.pack.map(|pack| format!("-fpack-struct={pack}")))
            .chain(self.flags.clone())
            .chain([self.compiler.name.clone()])
            .chain(self.inexact_floats.clone())
            .collect()
    }
}

impl std::fmt::Display for Flag {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let space = if self.value.is_none() || self.name.ends_with('=') { "" } else { " " };
        write!(formatter, "{}{space}{}", self.name, self.value.as_deref().unwrap_or_default())
    }
}

fn cause_of_inexact_floats(flags: &[Flag], data_model: Option<DataModel>) -> Option<String> {
    let named = |effect| flags.iter().find(|flag| flag.effect == effect).map(Flag::to_string);
    let has = |name: &str| flags.iter().any(|flag| flag.name == name);
    // The registers of the x87 have excess precision.
    let uses_x87 = data_model == Some(DataModel::Ilp32) && !(has("-msse2") && has("-mfpmath=sse"));
    let contraction = flags.iter().rfind(|flag| matches!(flag.effect, Effect::Contracts(_)));
    let fuses =
        named(Effect::MayFuse).filter(|_| contraction.is_none_or(|flag| flag.effect == Effect::Contracts(true)));
    named(Effect::InexactFloats)
        .or(uses_x87.then(|| "-m32 but not -msse2 -mfpmath=sse".into()))
        .or(fuses.map(|flag| flag + " but not -ffp-contract=off"))
}

/// Replaces each `@FILE` by the words in that file.
fn with_response_files(mut words: Vec<String>, directory: &Path) -> Result<Vec<String>, Diagnostic> {
    for _ in 0..MOST_RESPONSE_FILES {
        let Some(at) = words.iter().position(|word| word.starts_with('@')) else { return Ok(words) };
        let path = directory.join(&words[at][1..]);
        let inner = shlex::split(&read_text(&path)?.replace('\r', " "));
        words.splice(at..=at, inner.ok_or_else(|| super::unreadable(&path, &"a quotation does not end"))?);
    }
    Err(Diagnostic::new(format!("a compile command reads more than {MOST_RESPONSE_FILES} response files")))
}

/// Joins flags with their values, in the order in which the preprocessor gets them. The error is a flag without its value.
fn split(words: Vec<String>, file: &Path) -> Result<Vec<Flag>, String> {
    let (mut words, mut forwarded, mut flags) = (VecDeque::from(words), Vec::new(), Vec::new());
    while let Some(mut word) = words.pop_front() {
        if word == "-x" {
            word += &words.pop_front().unwrap_or_default();
        }
        match flags::look_up(&word) {
            _ if is_input(&word, file) => {}
            (effect, None) => flags.push(Flag { effect, name: word, value: None }),
            (effect, Some(name)) => {
                let value = if word == name { words.pop_front().ok_or(word)? } else { word[name.len()..].to_owned() };
                match effect {
                    Effect::Forwarded if name == "-Wp," => forwarded.extend(value.split(',').map(str::to_owned)),
                    Effect::Forwarded => forwarded.push(value),
                    _ => flags.push(Flag { effect, name: name.to_owned(), value: Some(value) }),
                }
            }
        }
    }
    if !forwarded.is_empty() {
        // For the preprocessor itself, these two take the name of a file.
        let with_file = |word: String| if word == "-MD" || word == "-MMD" { "-MF".into() } else { word };
        flags.extend(split(forwarded.into_iter().map(with_file).collect(), file)?);
    }
    Ok(flags)
}

/// Any other word that is no flag may be the shell's, as in `$(pkg-config --cflags x)`.
fn is_input(word: &str, file: &Path) -> bool {
    let path = Path::new(word);
    let has_extension = path.extension().is_some_and(|own| INPUT_EXTENSIONS.iter().any(|extension| own == *extension));
    word == "--" || (!word.starts_with('-') && (has_extension || path.file_name() == file.file_name()))
}

/// A path that does not exist stays as it is: `-include` searches further for it. A link to a file stays too: the
/// header's own `#include "..."` starts from where the link is.
fn absolute(directory: &Path, path: &str) -> String {
    let absolute = std::path::absolute(directory.join(path)).ok().filter(|path| path.exists());
    let resolved = absolute.map(|path| if path.is_dir() { path.canonicalize().unwrap_or(path) } else { path });
    resolved.map_or_else(|| path.to_owned(), |path| path.to_string_lossy().into_owned())
}

/// The user's own flags, made to mean the same in another directory.
pub(in crate::kernel::frontend) fn with_absolute_paths(words: &[String]) -> Vec<String> {
    let mut is_path = false;
    let convert = |word: &String| {
        let (converted, awaits_path) = match flags::look_up(word) {
            _ if is_path => (absolute(Path::new("."), word), false),
            (Effect::Path, Some(name)) if word == name => (word.clone(), true),
            (Effect::Path, Some(name)) => (name.to_owned() + &absolute(Path::new("."), &word[name.len()..]), false),
            _ => (word.clone(), false),
        };
        is_path = awaits_path;
        converted
    };
    words.iter().map(convert).collect()
}
