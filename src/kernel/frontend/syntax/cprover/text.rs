//! Lists of tokens: how to take them apart, and how to make new ones.

use super::{Arena, PREFIX};
use crate::kernel::frontend::syntax::lexer::{self, Token};
use crate::kernel::frontend::syntax::source_map::Written;

#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub token: Token<'a>,
    pub written: Option<Written>,
}

#[derive(Clone, Copy)]
pub(super) struct Templates<'a>(pub &'a Arena);

impl<'a> Placed<'a> {
    pub fn word(&self) -> &'a str {
        std::str::from_utf8(self.token.bytes).unwrap_or_default()
    }

    /// The name of one of CBMC's words, without the prefix.
    pub fn primitive(&self) -> Option<&'a str> {
        self.word().strip_prefix(PREFIX)
    }

    /// Text at this place is not the user's, so the optional checks leave it alone.
    pub fn unwritten(self) -> Self {
        Self { written: None, ..self }
    }

    fn nesting(&self) -> isize {
        match self.token.bytes {
            b"(" | b"[" | b"{" => 1,
            b")" | b"]" | b"}" => -1,
            _ => 0,
        }
    }
}

impl<'a> Templates<'a> {
    /// The tokens of the template, all at one place, with a part for each of `$0`, `$1` and so on.
    pub fn fill(self, template: &str, at: Placed<'a>, parts: &[&[Placed<'a>]]) -> Vec<Placed<'a>> {
        let mut filled = Vec::new();
        for token in lexer::tokens(self.0.push_get(template.to_owned()).as_bytes()) {
            match token.bytes {
                [b'$', digit @ b'0'..=b'9'] if let Some(part) = parts.get(usize::from(digit - b'0')) => {
                    filled.extend(*part)
                }
                _ => filled.push(Placed { token: Token { start: at.token.start, ..token }, written: at.written }),
            }
        }
        filled
    }
}

/// The tokens outside all brackets, with the outermost brackets themselves, up to the end of the enclosing ones.
pub(super) fn top_level<'t, 'a>(tokens: &'t [Placed<'a>]) -> impl Iterator<Item = (usize, &'t Placed<'a>)> {
    let depths = tokens.iter().enumerate().scan(0, |depth, (index, placed)| {
        let before = std::mem::replace(depth, *depth + placed.nesting());
        (*depth >= 0).then_some((before.min(*depth), (index, placed)))
    });
    depths.filter_map(|(depth, own)| (depth == 0).then_some(own))
}

/// The position of the first of these words at the top level.
pub(super) fn find(tokens: &[Placed], words: &[&str]) -> Option<usize> {
    top_level(tokens).find(|(_, placed)| words.contains(&placed.word())).map(|(index, _)| index)
}

/// How many tokens come before the first of these words at the top level, or before the enclosing bracket closes.
pub(super) fn length_before(tokens: &[Placed], words: &[&str]) -> usize {
    find(tokens, words).unwrap_or_else(|| top_level(tokens).last().map_or(0, |(index, _)| index + 1))
}

/// What the bracket at the start holds, and what follows it.
pub(super) fn group<'t, 'a>(tokens: &'t [Placed<'a>], opening: &str) -> Option<(&'t [Placed<'a>], &'t [Placed<'a>])> {
    tokens.first().filter(|first| first.word() == opening)?;
    let (end, _) = top_level(tokens).nth(1)?;
    Some((&tokens[1..end], &tokens[end + 1..]))
}

/// There is at least one part.
pub(super) fn split<'t, 'a>(mut tokens: &'t [Placed<'a>], separator: &str) -> Vec<&'t [Placed<'a>]> {
    let mut parts = Vec::new();
    while let Some(index) = find(tokens, &[separator]) {
        parts.push(&tokens[..index]);
        tokens = &tokens[index + 1..];
    }
    parts.push(tokens);
    parts
}

pub(super) fn without_parentheses<'t, 'a>(mut tokens: &'t [Placed<'a>]) -> &'t [Placed<'a>] {
    while let Some((inner, [])) = group(tokens, "(").filter(|(inner, _)| group(inner, "{").is_none()) {
        tokens = inner;
    }
    tokens
}

/// Replaces each call of the primitive by what `replace` makes of its place and its arguments.
pub(super) fn replace_calls<'a>(
    mut tokens: &[Placed<'a>],
    name: &str,
    mut replace: impl FnMut(Placed<'a>, &[Placed<'a>]) -> Vec<Placed<'a>>,
) -> Vec<Placed<'a>> {
    let mut done = Vec::new();
    while let [first, rest @ ..] = tokens {
        let call = (first.primitive() == Some(name)).then(|| group(rest, "(")).flatten();
        done.extend(call.map_or(vec![*first], |(arguments, _)| replace(*first, arguments)));
        tokens = call.map_or(rest, |(_, rest)| rest);
    }
    done
}
