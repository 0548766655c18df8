//! Splits bytes into preprocessing tokens. It accepts anything: mistakes are the parser's to find.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    /// A string or a character constant, with its prefix.
    Quoted,
    /// An operator, a bracket or a stray byte.
    Symbol,
    /// A whole line that starts with `#`.
    Directive,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub start: u32,
    pub bytes: &'a [u8],
}

pub(super) const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

impl Token<'_> {
    pub fn end(&self) -> u32 {
        self.start + self.bytes.len() as u32
    }

    /// The tokens of a directive after its `#`.
    pub fn operands(&self) -> Vec<Token<'_>> {
        tokens(&self.bytes[if self.bytes[0] == b'#' { 1 } else { 2 }..])
    }
}

pub(super) fn tokens(text: &[u8]) -> Vec<Token<'_>> {
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let mut at = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let mut starts_line = true;
    while at < text.len() {
        let rest = &text[at..];
        if let Some(length) = blank(rest) {
            starts_line |= is_newline(rest[0]);
            at += length;
            continue;
        }
        let (kind, length) = match rest {
            [b'#', ..] | [b'%', b':', ..] if starts_line => (Kind::Directive, directive(rest)),
            _ => token(rest),
        };
        tokens.push(Token { kind, start: at as u32, bytes: &rest[..length] });
        starts_line = false;
        at += length;
    }
    tokens
}

fn is_newline(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// The length of a backslash that joins two lines, if the text starts with one.
pub(super) fn splice(text: &[u8]) -> Option<usize> {
    let rest = text.strip_prefix(b"\\")?;
    let spaces = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    match rest[spaces..] {
        [b'\r', b'\n', ..] => Some(spaces + 3),
        [b'\r' | b'\n', ..] => Some(spaces + 2),
        _ => None,
    }
}

/// The length of the white space or comment that the text starts with.
fn blank(text: &[u8]) -> Option<usize> {
    match text {
        [b' ' | b'\t' | b'\n' | b'\r' | 0x0b | 0x0c | 0, ..] => Some(1),
        [b'/', b'*', rest @ ..] => rest.windows(2).position(|pair| pair == b"*/").map(|end| end + 4),
        [b'/', b'/', ..] => Some(line(text, splice)),
        _ => splice(text),
    }
}

/// The length of the first line, not counting line ends within what `skip` measures.
fn line(text: &[u8], skip: impl Fn(&[u8]) -> Option<usize>) -> usize {
    let mut at = 0;
    while at < text.len() && !is_newline(text[at]) {
        at += skip(&text[at..]).unwrap_or(1);
    }
    at
}

fn directive(text: &[u8]) -> usize {
    line(text, |rest| blank(rest).or_else(|| Some(token(rest).1)))
}

fn token(text: &[u8]) -> (Kind, usize) {
    match text {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number(text)),
        [b'"' | b'\'', ..] => quoted(text).map_or((Kind::Symbol, 1), |length| (Kind::Quoted, length)),
        // A comment without an end: no later one has an end either.
        [b'/', b'*', ..] => (Kind::Symbol, text.len()),
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (Kind::Symbol, 3),
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!', b'=', ..]
        | [b'-' | b':' | b'%', b'>', ..]
        | [b'<', b':' | b'%', ..] => (Kind::Symbol, 2),
        [first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>'), second, ..] if first == second => (Kind::Symbol, 2),
        _ => word(text),
    }
}

fn word(text: &[u8]) -> (Kind, usize) {
    let mut length = 0;
    while let [byte, rest @ ..] = &text[length..]
        && (is_word_byte(*byte) || matches!((byte, rest), (b'\\', [b'u' | b'U', ..])))
    {
        length += 1;
    }
    match (&text[..length], text.get(length)) {
        ([], _) => (Kind::Symbol, 1),
        (b"L" | b"u" | b"U" | b"u8", Some(b'"' | b'\'')) => {
            quoted(&text[length..]).map_or((Kind::Word, length), |body| (Kind::Quoted, length + body))
        }
        _ => (Kind::Word, length),
    }
}

fn number(text: &[u8]) -> usize {
    let continues = |pair: &&[u8]| {
        is_word_byte(pair[1]) || matches!(pair, [_, b'.' | b'\''] | [b'e' | b'E' | b'p' | b'P', b'+' | b'-'])
    };
    1 + text.windows(2).take_while(continues).count()
}

fn quoted(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match *text.get(at)? {
            b'\\' => at += splice(&text[at..]).unwrap_or(2),
            byte if byte == text[0] => return Some(at + 1),
            byte if is_newline(byte) => return None,
            _ => at += 1,
        }
    }
}
