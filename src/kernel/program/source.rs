//! How the automata map back to the source as it was written.

use std::ops::Range;
use std::sync::Arc;

use index_vec::define_index_type;

use super::{FunctionId, Ty};
use crate::task::Label;

define_index_type! { pub(crate) struct FileId = u32; }
define_index_type! { pub(crate) struct TypeId = u32; }

/// A file of the user's, or a header that it includes.
#[derive(Clone, Debug)]
pub(crate) struct SourceFile {
    /// The path as the user or the `#include` gave it.
    pub name: String,
    /// The bytes on disk. Offsets count these.
    pub bytes: Arc<[u8]>,
    /// Whether it is a system header.
    pub is_system: bool,
}

/// Lines and columns count from 1, offsets from 0. In a `.i` file they are physical.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Position {
    pub offset: u32,
    pub line: u32,
    pub column: u32,
}

/// `end` is the position of the last character. What a macro expands to has the span of the macro's use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub file: FileId,
    pub start: Position,
    pub end: Position,
}

/// The source text that an edge stands for.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    /// The construct itself: a condition, an assignment, a declarator, or a call up to its closing parenthesis.
    pub span: Span,
    /// The innermost statement or declaration that holds it.
    pub statement: Span,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A part of the work that the other roles do not name, such as computing a temporary.
    Plain,
    /// The edge at which a declared variable comes to be, with its initial value if it is a scalar.
    Declaration(super::DeclarationId),
    /// An `Assign`, `Store`, `Havoc` or `Allocate` after which this C expression, which has no side effects, holds the written value.
    Write(String),
    /// An `Assume` that tests the text of `span`, which came out as `outcome`. `&&` and `||` test each operand apart.
    /// `decides` is the keyword or `?` of the construct, and its way, if this outcome settles that.
    Test { outcome: bool, decides: Option<(Span, bool)> },
    /// The edge by which the `switch` at `keyword` takes the case with this value, or else the default.
    Case { keyword: Span, value: Option<i128> },
    /// The last edge of a `return` statement.
    Return,
    /// Part of what a function without a body is assumed to do. It is never at fault.
    Assumed,
}

/// A variable or parameter that the user declared.
#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    pub name: String,
    /// The function in whose text it stands.
    pub function: Option<FunctionId>,
    /// The name in the declarator.
    pub span: Span,
    /// The offsets in `span.file` at which the name is in scope, unless an inner declaration hides it.
    pub scope: Range<u32>,
    /// Whether other files can name it.
    pub is_external: bool,
    pub is_const: bool,
    pub ty: TypeId,
}

/// As much of a C type as it takes to show a value. No verdict depends on it.
#[derive(Clone, Debug, Default)]
pub(crate) struct SourceType {
    /// `None` if it is incomplete or has a variable length.
    pub size: Option<u64>,
    pub form: Form,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Form {
    Number(Ty),
    Pointer(TypeId),
    Array(TypeId),
    Record(Vec<Member>),
    #[default]
    Other,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// `None` for an anonymous struct or union.
    pub name: Option<String>,
    pub ty: TypeId,
    pub offset: u64,
    /// For a bit-field, its lowest bit in the byte at the offset, and its width.
    pub bits: Option<(u8, u8)>,
}

/// A comment or a pragma that takes a label out of the property for one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Waiver {
    pub label: Label,
    pub file: FileId,
    pub line: u32,
}

impl SourceFile {
    /// Ends the name of a generated harness, which begins with that of its function's file.
    pub const HARNESS_SUFFIX: &str = " (harness)";

    pub fn text(&self, span: Span) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.bytes.get(span.start.offset as usize..=span.end.offset as usize).unwrap_or(&[]))
    }
}
