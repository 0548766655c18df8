//! From offsets in the text that the parser read back to the files as they were written.

use std::sync::Arc;

use index_vec::IndexVec;
use indexmap::IndexSet;

use super::lexer::BYTE_ORDER_MARK;
use crate::kernel::program::{FileId, Position, SourceFile, Span, Waiver};
use crate::task::Diagnostic;

/// A range of the parser's text. The texts of all translation units are numbered on from one another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::kernel::frontend) struct Extent {
    pub start: u32,
    pub end: u32,
}

/// The bytes of a file that a token comes from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Written {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

#[derive(Default)]
pub(in crate::kernel::frontend) struct SourceMap {
    pub files: IndexVec<FileId, SourceFile>,
    /// Those that pragmas give for whole ranges of lines.
    pub waivers: IndexSet<Waiver>,
    line_starts: IndexVec<FileId, Vec<u32>>,
    token_starts: Vec<u32>,
    /// `None` for the tokens of library models.
    tokens: Vec<Option<Written>>,
    length: u32,
}

impl Extent {
    /// The first token alone.
    pub fn first(self) -> Self {
        Self { start: self.start, end: self.start + 1 }
    }

    /// The last token alone.
    pub fn last(self) -> Self {
        Self { start: self.end.saturating_sub(1), end: self.end }
    }
}

impl SourceMap {
    pub(super) fn find_file(&self, name: &str) -> Option<FileId> {
        self.files.position(|file| file.name == name)
    }

    pub fn add_file(&mut self, name: String, bytes: Arc<[u8]>, is_system: bool) -> FileId {
        let first = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let ends_line = |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        let later = (0..bytes.len()).filter(ends_line).map(|at| at + 1);
        self.line_starts.push(std::iter::once(first).chain(later).map(|start| start as u32).collect());
        self.files.push(SourceFile { name, bytes, is_system })
    }

    /// Where the next token's text will start.
    pub(super) fn length(&self) -> u32 {
        self.length
    }

    pub(super) fn add_token(&mut self, length: usize, written: Option<Written>) {
        self.token_starts.push(self.length);
        self.tokens.push(written);
        self.length += length as u32;
    }

    /// The offset at which a line starts, or the end of the file if it has no such line.
    pub(super) fn line_start(&self, file: FileId, line: u32) -> u32 {
        let start = self.line_starts[file].get((line as usize).saturating_sub(1));
        start.copied().unwrap_or(self.files[file].bytes.len() as u32)
    }

    pub(super) fn position(&self, file: FileId, offset: u32) -> Position {
        let starts = &self.line_starts[file];
        let line = starts.partition_point(|&start| start <= offset).max(1);
        Position { offset, line: line as u32, column: offset.saturating_sub(starts[line - 1]) + 1 }
    }

    fn token(&self, offset: u32) -> Option<Written> {
        *self.tokens.get(self.token_starts.partition_point(|&start| start <= offset).checked_sub(1)?)?
    }

    /// `None` for text that is not the user's.
    pub fn span(&self, extent: Extent) -> Option<Span> {
        if extent.start >= extent.end {
            return None;
        }
        let first = self.token(extent.start)?;
        let last = self.token(extent.end - 1).filter(|last| last.file == first.file && last.end >= first.end);
        let end = last.unwrap_or(first).end.saturating_sub(1).max(first.start);
        Some(Span {
            file: first.file,
            start: self.position(first.file, first.start),
            end: self.position(first.file, end),
        })
    }

    pub fn token_after(&self, extent: Extent) -> Extent {
        let start = self.token_starts.get(self.token_starts.partition_point(|&start| start < extent.end));
        start.map_or(extent.last(), |&start| Extent { start, end: start + 1 })
    }

    pub fn is_system(&self, extent: Extent) -> bool {
        self.token(extent.start).is_some_and(|token| self.files[token.file].is_system)
    }

    pub fn diagnostic(&self, message: &str, extent: Extent) -> Diagnostic {
        let diagnostic = Diagnostic::new(message);
        let Some(token) = self.token(extent.start) else { return diagnostic };
        let file = &self.files[token.file];
        diagnostic.at(&file.name, &file.bytes, token.start as usize)
    }
}
