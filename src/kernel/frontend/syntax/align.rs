//! Finds where each token of the preprocessor's output was written.
//!
//! Line markers give the file and the line. Within a line, the output is matched against the tokens of the file; what
//! does not match is the expansion of the macro that stands there.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lexer::{self, Kind, Token};
use super::source_map::{SourceMap, Written};
use super::{Header, literal};
use crate::kernel::program::FileId;

/// A `# LINE "NAME" FLAGS` line of the output, or a `#line` of the input.
struct Marker {
    line: u32,
    name: Option<String>,
    flags: Vec<u32>,
}

/// A file that is being included.
struct Inclusion {
    /// `None` for one that cannot be read, such as `<built-in>`.
    file: Option<FileId>,
    line: u32,
    /// The physical line less the one that markers give, which `#line` changes.
    shift: i64,
}

/// The tokens of a file as it was written.
struct Original<'a> {
    tokens: Vec<Token<'a>>,
    /// Each `#line`, with the physical line that follows it.
    renumberings: Vec<(Marker, u32)>,
    /// The end of the last use of a macro, which may be on a later line than its name.
    consumed: usize,
}

pub(super) fn locate(
    output: &[u8],
    tokens: &[Token],
    main: FileId,
    include: impl Fn(Header, &mut SourceMap) -> Option<FileId>,
    sources: &mut SourceMap,
) -> Vec<Option<Written>> {
    let entered = tokens.iter().filter_map(Marker::parse).filter(|marker| marker.flags.contains(&1));
    let add = |Marker { name, flags, .. }| {
        let file = include(Header { path: name.as_ref()?, is_system: flags.contains(&3) }, sources)?;
        Some((name?, file))
    };
    let included: FxHashMap<String, FileId> = entered.filter_map(add).collect();
    let contents: FxHashMap<FileId, Arc<[u8]>> =
        included.values().chain([&main]).map(|&file| (file, sources.files[file].bytes.clone())).collect();
    let mut originals = contents.iter().map(|(&file, bytes)| (file, Original::new(file, bytes, sources))).collect();
    let lines = lines(output, tokens, main, &included, &originals);

    let mut written = Vec::with_capacity(tokens.len());
    for run in lines.chunk_by(|first, second| first == second) {
        let produced = &tokens[written.len()..][..run.len()];
        match run[0] {
            Some((file, line)) => place_line(file, line, produced, &mut originals, sources, &mut written),
            None => written.extend(produced.iter().map(|_| None)),
        }
    }
    written
}

/// The file and physical line of each token.
fn lines(
    output: &[u8],
    tokens: &[Token],
    main: FileId,
    included: &FxHashMap<String, FileId>,
    originals: &FxHashMap<FileId, Original>,
) -> Vec<Option<(FileId, u32)>> {
    let mut current = Inclusion { file: Some(main), line: 1, shift: 0 };
    let mut outer = Vec::new();
    let mut counted = 0;
    let mut lines: Vec<Option<(FileId, u32)>> = Vec::with_capacity(tokens.len());
    for token in tokens {
        let newlines = output[counted..token.start as usize].iter().filter(|&&byte| byte == b'\n').count();
        current.line = current.line.wrapping_add(newlines as u32);
        counted = token.start as usize;
        let Some(marker) = Marker::parse(token) else {
            lines.push(current.file.map(|file| (file, current.line)));
            continue;
        };
        if marker.flags.contains(&1) {
            let file = marker.name.as_ref().and_then(|name| included.get(name)).copied();
            outer.push(std::mem::replace(&mut current, Inclusion { file, line: 0, shift: 0 }));
        } else if marker.flags.contains(&2) {
            current = outer.pop().unwrap_or(current);
        } else if let Some(line) = current.file.and_then(|file| originals[&file].renumbered(&marker, current.line)) {
            current.shift = i64::from(line) - i64::from(marker.line);
        }
        current.line = (i64::from(marker.line) + current.shift - 1).max(0) as u32;
        // A marker may interrupt a line, which it must not split.
        lines.push(lines.last().copied().flatten());
    }
    lines
}

fn place_line(
    file: FileId,
    line: u32,
    produced: &[Token],
    originals: &mut FxHashMap<FileId, Original>,
    sources: &SourceMap,
    written: &mut Vec<Option<Written>>,
) {
    let original = originals.get_mut(&file).expect("every included file was read");
    let (start, end) = (sources.line_start(file, line), sources.line_start(file, line.saturating_add(1)));
    let index = |offset| original.tokens.partition_point(|token| token.start < offset);
    let (mut next, limit) = (index(start), index(end));
    if (next..limit).contains(&original.consumed) {
        next = original.consumed;
    }
    let mut last = Written { file, start, end: start };
    let mut rest = produced;
    while let Some(token) = rest.first() {
        let mut count = 1;
        if token.kind != Kind::Directive && next < limit {
            let first = next;
            next += 1;
            if original.tokens[first].bytes != token.bytes {
                next = original.end_of_macro_use(first);
                original.consumed = next;
                count = expansion_length(rest, &original.tokens[next.min(limit)..limit]);
            }
            last = Written { file, start: original.tokens[first].start, end: original.tokens[next - 1].end() };
        }
        written.extend(std::iter::repeat_n(Some(last), count));
        rest = &rest[count..];
    }
}

fn depth_change(token: &Token) -> i32 {
    match token.bytes {
        b"(" | b"[" | b"{" => 1,
        b")" | b"]" | b"}" => -1,
        _ => 0,
    }
}

/// How many of the produced tokens come before the text that follows a macro's use.
fn expansion_length(produced: &[Token], following: &[Token]) -> usize {
    const LOOKAHEAD: usize = 16;
    let Some(anchor) = following.first() else { return produced.len() };
    // The best place is outside the expansion's brackets and agrees for longest; of equals, the first.
    let mut best = (0, 0);
    let mut depth = 0;
    for (at, token) in produced.iter().enumerate() {
        if depth == 0 && token.bytes == anchor.bytes {
            let code = produced[at..].iter().filter(|token| token.kind != Kind::Directive);
            let agreeing = code.zip(following).take(LOOKAHEAD).take_while(|(a, b)| a.bytes == b.bytes).count();
            if agreeing > best.1 {
                best = (at, agreeing);
            }
            if following.get(agreeing).is_some_and(|next| next.kind == Kind::Word || agreeing == LOOKAHEAD) {
                break;
            }
        }
        depth += depth_change(token);
        if depth < 0 {
            break;
        }
    }
    best.0
}

impl Marker {
    fn parse(token: &Token) -> Option<Self> {
        if token.kind != Kind::Directive {
            return None;
        }
        let operands = token.operands();
        let mut operands = operands.iter().skip_while(|operand| operand.bytes == b"line");
        let number = |token: &Token| std::str::from_utf8(token.bytes).ok()?.parse().ok();
        let line = number(operands.next()?)?;
        let name = operands.next().filter(|name| name.kind == Kind::Quoted).map(|name| literal::file_name(name.bytes));
        Some(Self { line, name, flags: operands.filter_map(number).collect() })
    }
}

impl<'a> Original<'a> {
    fn new(file: FileId, bytes: &'a [u8], sources: &SourceMap) -> Self {
        let mut tokens = lexer::tokens(bytes);
        let renumbering = |token| Some((Marker::parse(token)?, sources.position(file, token.end()).line + 1));
        let renumberings = tokens.iter().filter_map(renumbering).collect();
        tokens.retain(|token| token.kind != Kind::Directive);
        Self { tokens, renumberings, consumed: 0 }
    }

    /// The physical line after the `#line` that a marker echoes, if it echoes one at or after `line`.
    fn renumbered(&self, marker: &Marker, line: u32) -> Option<u32> {
        let later = &self.renumberings[self.renumberings.partition_point(|&(_, physical)| physical < line)..];
        let echoes =
            |written: &Marker| written.line == marker.line && (written.name.is_none() || written.name == marker.name);
        later.iter().take(8).find(|(written, _)| echoes(written)).map(|&(_, physical)| physical)
    }

    fn end_of_macro_use(&self, name: usize) -> usize {
        if self.tokens[name].kind != Kind::Word || self.tokens.get(name + 1).is_none_or(|next| next.bytes != b"(") {
            return name + 1;
        }
        let mut depth = 0;
        let closes = |token: &Token| {
            depth += depth_change(token);
            depth == 0
        };
        self.tokens[name + 1..].iter().position(closes).map_or(name + 1, |length| name + length + 2)
    }
}
