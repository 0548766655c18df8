//! The two file formats, without regard to any program.

pub(super) mod graphml;
pub(super) mod yaml;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde::Serialize;

use crate::task::Diagnostic;

/// The size of the largest witness that is held in memory, once it is unpacked. GraphML is scored at any size.
const LARGEST_HELD: u64 = 512 << 20;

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

/// Unpacks a file that gzip has packed.
pub(super) fn open(path: &Path) -> Result<BufReader<Box<dyn Read>>, Diagnostic> {
    let mut file = File::open(path).map(BufReader::new).map_err(|error| unreadable(path, &error))?;
    let is_packed = file.fill_buf().map_err(|error| unreadable(path, &error))?.starts_with(&[0x1f, 0x8b]);
    let bytes: Box<dyn Read> =
        if is_packed { Box::new(flate2::bufread::MultiGzDecoder::new(file)) } else { Box::new(file) };
    Ok(BufReader::with_capacity(1 << 16, bytes))
}

/// For a witness that is to be held in memory.
pub(super) fn refuse_if_large(path: &Path) -> Result<(), Diagnostic> {
    let too_large = || Diagnostic::new(format!("{} is larger than {} MiB", path.display(), LARGEST_HELD >> 20));
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_HELD) {
        return Err(too_large());
    }
    let size =
        io::copy(&mut open(path)?.take(LARGEST_HELD + 1), &mut io::sink()).map_err(|error| unreadable(path, &error))?;
    if size > LARGEST_HELD { Err(too_large()) } else { Ok(()) }
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot read {}: {error}", path.display()))
}
