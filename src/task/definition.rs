//! SV-COMP task definitions. Their expected verdicts are never read.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;

use super::{DataModel, Diagnostic, Excerpt, Label, Property, read_text};

/// A task file, with its paths resolved against its own folder.
#[derive(Debug)]
pub(crate) struct Definition {
    name: String,
    pub files: Vec<PathBuf>,
    property_files: Vec<PathBuf>,
    pub data_model: Option<DataModel>,
    /// The witness, if the task is to validate one. It is not among the files.
    pub witness: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Document {
    input_files: Paths,
    #[serde(default)]
    properties: Vec<PropertyEntry>,
    #[serde(default)]
    options: Options,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a path or a list of paths")]
enum Paths {
    One(PathBuf),
    Many(Vec<PathBuf>),
}

#[derive(Deserialize)]
struct PropertyEntry {
    property_file: PathBuf,
}

#[derive(Default, Deserialize)]
struct Options {
    language: Option<String>,
    witness: Option<PathBuf>,
    data_model: Option<DataModel>,
}

impl Definition {
    pub fn is_task_file(path: &Path) -> bool {
        path.extension().is_some_and(|own| ["yml", "yaml"].iter().any(|extension| own.eq_ignore_ascii_case(extension)))
    }

    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let mut definition = Self::parse(path, &read_text(path)?)?;
        let files: Vec<_> = definition.files.iter().map(|entry| expand(path, entry)).flatten_ok().try_collect()?;
        definition.files =
            files.into_iter().unique().filter(|file| Some(file) != definition.witness.as_ref()).collect();
        Ok(definition)
    }

    /// Leaves the entries of `input_files` as they are written.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Diagnostic> {
        let name = path.display().to_string();
        let Document { input_files, properties, options } =
            serde_saphyr::from_str_with_options(text, serde_saphyr::options! { with_snippet: false })
                .map_err(|error| malformed(&name, text, &error))?;
        if let Some(language) = options.language.filter(|language| !language.eq_ignore_ascii_case("C")) {
            return Err(Diagnostic::new(format!("{name} is a task in {language}, not in C")));
        }
        let files = match input_files {
            Paths::One(file) => vec![file],
            Paths::Many(files) if files.is_empty() => return Err(Diagnostic::new(format!("{name} lists no file"))),
            Paths::Many(files) => files,
        };
        let folder = path.parent().unwrap_or(Path::new(""));
        Ok(Self {
            name,
            files,
            property_files: properties.iter().map(|entry| folder.join(&entry.property_file)).collect(),
            data_model: options.data_model,
            witness: options.witness.map(|witness| folder.join(witness)),
        })
    }

    /// The only property, or else the one about calls.
    pub fn default_property(&self) -> Result<Property, Diagnostic> {
        if let [only] = &self.property_files[..] {
            return Property::read(only);
        }
        let listed = self.property_files.iter().map(Property::read).collect_vec();
        if let Some(calls) = listed.iter().flatten().find(|property| property.forbids(Label::UnreachCall)) {
            return Ok(calls.clone());
        }
        let names = listed.into_iter().map_ok(|property| property.name()).collect::<Result<Vec<_>, _>>()?;
        let list = if names.is_empty() { "no property".into() } else { names.join(" and ") };
        Err(Diagnostic::new(format!("{} lists {list}", self.name)).with_help("choose one with --property"))
    }

    /// The task's own file for a property that was given by name, which may name other functions than the usual ones.
    pub fn own_version_of(&self, property: Property) -> Property {
        let mut listed = self.property_files.iter().flat_map(Property::read);
        listed.find(|own| property.entry().is_none() && own.name() == property.name()).unwrap_or(property)
    }
}

/// The files that an entry of `input_files` stands for, in alphabetical order. As in BenchExec, it may be a pattern of
/// the shell's, which passes over hidden files. A file's own name comes first, even if it looks like a pattern.
fn expand(task: &Path, entry: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let folder = task.parent().unwrap_or(Path::new(""));
    let (path, text) = (folder.join(entry), entry.to_string_lossy());
    if path.exists() || !text.contains(['*', '?', '[']) {
        return Ok(vec![path]);
    }
    let fault = |cause: &dyn Display| Diagnostic::new(format!("the pattern `{text}` in {} {cause}", task.display()));
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(entry);
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let matches = glob::glob_with(&pattern.to_string_lossy(), options)
        .map_err(|error| fault(&format!("is not valid: {}", error.msg)))?;
    let files: Vec<_> = matches.try_collect().map_err(|error| fault(&format!("cannot be expanded: {error}")))?;
    if files.is_empty() { Err(fault(&"matches no file")) } else { Ok(files) }
}

fn malformed(name: &str, text: &str, error: &serde_saphyr::Error) -> Diagnostic {
    let excerpt = error.location().map(|at| Excerpt {
        file: name.to_owned(),
        line: at.line() as u32,
        column: at.column() as u32,
        source_line: text.lines().nth((at.line() as usize).saturating_sub(1)).unwrap_or_default().to_owned(),
    });
    Diagnostic { excerpt, ..Diagnostic::new(format!("{name} is not a task definition: {error}")) }
}
