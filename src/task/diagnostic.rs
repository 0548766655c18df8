//! A mistake in the user's input.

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
