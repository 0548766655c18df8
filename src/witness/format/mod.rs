//! The two file formats, without regard to any program.

pub(super) mod graphml;
pub(super) mod yaml;

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde::Serialize;

use crate::task::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Graphml,
    Yaml,
}

/// What a witness claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Some run violates the property.
    Violation,
    /// No run does.
    Correctness,
}

/// What a witness says about its task. Verifiers leave out any of it.
#[derive(Clone, Debug, Default)]
pub(super) struct Header {
    pub kind: Option<Kind>,
    pub producer: Option<String>,
    pub specification: Option<String>,
    pub hashes: Vec<String>,
    pub data_model: Option<crate::task::DataModel>,
}

impl Format {
    /// Goes by the content, since archives name witnesses by their hash.
    pub fn of(path: &Path) -> Result<Self, Diagnostic> {
        let mut file = open(path)?;
        let start = file.fill_buf().map_err(|error| unreadable(path, &error))?;
        match String::from_utf8_lossy(start).trim_start_matches('\u{feff}').trim_start().chars().next() {
            None => Err(Diagnostic::new(format!("{} is empty", path.display()))),
            Some('<') => Ok(Self::Graphml),
            Some(_) => Ok(Self::Yaml),
        }
    }
}

pub(super) fn open(path: &Path) -> Result<BufReader<File>, Diagnostic> {
    File::open(path).map(|file| BufReader::with_capacity(1 << 16, file)).map_err(|error| unreadable(path, &error))
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot read {}: {error}", path.display()))
}
