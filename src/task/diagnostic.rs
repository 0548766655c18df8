//! A mistake in the user's input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Property files and task files have a few lines.
const LARGEST_TEXT: u64 = 1 << 20;

/// What is wrong, and where if that is known.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    pub message: String,
    pub excerpt: Option<Excerpt>,
    /// What to do about it.
    pub help: Option<String>,
}

/// A place in a file, with the text of its line. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub source_line: String,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), excerpt: None, help: None }
    }

    /// Points at a byte offset of a file.
    pub(crate) fn at(mut self, file: &str, bytes: &[u8], offset: usize) -> Self {
        let before = &bytes[..offset.min(bytes.len())];
        let line_start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
        let line = bytes[line_start..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        self.excerpt = Some(Excerpt {
            file: file.to_owned(),
            line: before.iter().filter(|&&byte| byte == b'\n').count() as u32 + 1,
            column: String::from_utf8_lossy(&before[line_start..]).chars().count() as u32 + 1,
            source_line: String::from_utf8_lossy(line).trim_end().to_owned(),
        });
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

/// Reads a small text file, without its byte-order mark.
pub(crate) fn read_text(path: &Path) -> Result<String, Diagnostic> {
    let unreadable = |error: io::Error| Diagnostic::new(format!("cannot read {}: {error}", path.display()));
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(LARGEST_TEXT + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
    if bytes.len() as u64 > LARGEST_TEXT {
        return Err(Diagnostic::new(format!("{} is larger than {} MiB", path.display(), LARGEST_TEXT >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}
