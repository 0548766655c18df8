//! A file's preprocessor flags, from a `compile_commands.json`.

use std::path::{Path, PathBuf};

use crate::task::Diagnostic;

const PATH_FLAGS: &[&str] = &["-I", "-include", "-imacros", "-isystem", "-iquote", "-idirafter"];
const OTHER_FLAGS: &[&str] = &["-D", "-U", "-std=", "-ansi", "-nostdinc", "-pthread"];
/// These change what the C means in ways that are not modelled.
const REFUSED_FLAGS: &[&str] =
    &["-fshort-enums", "-fshort-wchar", "-fpack-struct", "-funsigned-bitfields", "-mms-bitfields"];

#[derive(serde::Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// The directory and flags of a file. One that the database does not list, such as a harness, has none.
pub(super) fn find(database: &Path, file: &Path) -> Result<Option<(PathBuf, Vec<String>)>, Diagnostic> {
    let unreadable =
        |error: &dyn std::fmt::Display| Diagnostic::new(format!("cannot read {}: {error}", database.display()));
    let bytes = std::fs::read(database).map_err(|error| unreadable(&error))?;
    let json = bytes.strip_prefix(super::lexer::BYTE_ORDER_MARK).unwrap_or(&bytes);
    let entries: Vec<Entry> = serde_json::from_slice(json).map_err(|error| unreadable(&error))?;
    let home = database.parent().unwrap_or(Path::new(""));
    let Ok(wanted) = file.canonicalize() else { return Ok(None) };
    let lists_file =
        |entry: &Entry| home.join(&entry.directory).join(&entry.file).canonicalize().is_ok_and(|path| path == wanted);
    let Some(entry) = entries.into_iter().find(lists_file) else { return Ok(None) };
    let words = entry.arguments.or_else(|| shlex::split(&entry.command?));
    let words = words.ok_or_else(|| unreadable(&format!("the entry of {} has no valid command", file.display())))?;
    if let Some(flag) = words.iter().find(|word| REFUSED_FLAGS.iter().any(|flag| word.starts_with(flag))) {
        return Err(Diagnostic::new(format!("{} is compiled with {flag}, which is not modelled", file.display())));
    }
    Ok(Some((home.join(entry.directory), preprocessor_flags(words))))
}

fn preprocessor_flags(words: Vec<String>) -> Vec<String> {
    let mut flags = Vec::new();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        if PATH_FLAGS.contains(&word.as_str()) || word == "-D" || word == "-U" {
            flags.extend([word].into_iter().chain(words.next()));
        } else if PATH_FLAGS.iter().chain(OTHER_FLAGS).any(|flag| word.starts_with(flag)) {
            flags.push(word);
        }
    }
    flags
}

/// The user's flags, made to mean the same in another directory.
pub(super) fn with_absolute_paths(flags: &[String]) -> Vec<String> {
    let absolute = |path: &str| match Path::new(path).canonicalize() {
        Ok(absolute) => absolute.to_string_lossy().into_owned(),
        Err(_) => path.to_owned(),
    };
    let mut is_path = false;
    let convert = |flag: &String| {
        let converted = match flag.strip_prefix("-I") {
            _ if is_path => absolute(flag),
            Some(path) => format!("-I{}", absolute(path)),
            None => flag.clone(),
        };
        is_path = PATH_FLAGS.contains(&flag.as_str());
        converted
    };
    flags.iter().map(convert).collect()
}
