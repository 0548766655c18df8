//! Telling a compiler and its target from its name.

use std::path::{Path, PathBuf};

use crate::task::Machine;

/// These run the rest of the command as it is.
const LAUNCHERS: [&str; 6] = ["ccache", "sccache", "buildcache", "distcc", "icecc", "env"];
const DRIVERS: [&str; 5] = ["cc", "gcc", "clang", "cpp", "musl-gcc"];

/// gcc or clang.
#[derive(Clone, Debug)]
pub(in crate::kernel::frontend) struct Compiler {
    pub name: String,
    /// `None` if it is not installed.
    pub program: Option<PathBuf>,
    /// The target in its name.
    pub target: Option<Machine>,
}

impl Compiler {
    /// Takes the compiler off the front of a command. The error is the name of one that is not known.
    pub fn take(words: &mut impl Iterator<Item = String>, directory: &Path) -> Result<Self, String> {
        let name_of = |word: &str| word.rsplit('/').next().unwrap_or(word).to_owned();
        let word = words.find(|word| !LAUNCHERS.contains(&name_of(word).as_str())).unwrap_or_default();
        let name = name_of(&word);
        let unversioned = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || ".-".contains(letter));
        let target = match unversioned.rsplit_once('-') {
            _ if word.contains('=') => return Err(word),
            _ if DRIVERS.contains(&unversioned) => None,
            Some((triple, driver)) if DRIVERS.contains(&driver) => Some(Machine::of_triple(triple).ok_or(&name)?),
            _ => return Err(name),
        };
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let program = if word.contains('/') {
            std::path::absolute(directory.join(&word)).ok().filter(|path| path.is_file())
        } else {
            std::env::split_paths(&folders).any(|folder| folder.join(&word).is_file()).then(|| word.into())
        };
        Ok(Self { name, program, target })
    }

    /// A macro in the text that another compiler, or another version, would define differently.
    pub fn identifying_macro(&self, text: &str) -> Option<&'static str> {
        let compares_version =
            text.split("__GNUC__").skip(1).any(|rest| rest.trim_start().starts_with(['<', '>', '=']));
        let of_clang = ["__clang_", "__llvm__", "__has_feature"].into_iter().filter(|_| self.name.contains("clang"));
        let mut names = of_clang.chain(["__GNUC_MINOR__", "__GNUC_PREREQ"]);
        names.find(|name| text.contains(name)).or(compares_version.then_some("__GNUC__"))
    }
}
