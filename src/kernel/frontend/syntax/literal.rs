//! Names, strings and character constants on their way through lang-c, which takes only ASCII and few escapes.
//!
//! The body of a literal travels as hexadecimal digits, and an unusual character of a name as a marked code.

use std::borrow::Cow;
use std::fmt::Write;

const CODE_MARK: &str = "__mc_u";

/// What a literal's prefix says of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::kernel::frontend) enum Encoding {
    Narrow,
    Utf16,
    Utf32,
    Wide,
}

enum Element {
    /// A byte of the source or a numeric escape, which stands as it is.
    Unit(u32),
    Character(char),
}

pub(super) fn encode_name(name: &[u8]) -> Cow<'_, str> {
    if name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return String::from_utf8_lossy(name);
    }
    let characters = units(name, Encoding::Utf32).into_iter();
    let encode = |code| match char::from_u32(code) {
        Some(plain) if plain.is_ascii_alphanumeric() || plain == '_' => plain.to_string(),
        _ => format!("{CODE_MARK}{code:06x}"),
    };
    Cow::Owned(characters.map(encode).collect())
}

/// A name as the user wrote it.
pub(in crate::kernel::frontend) fn decode_name(name: &str) -> String {
    let mut parts = name.split(CODE_MARK);
    let mut decoded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.get(..6).and_then(|code| char::from_u32(u32::from_str_radix(code, 16).ok()?)) {
            Some(character) => decoded.extend([character].into_iter().chain(part[6..].chars())),
            None => decoded.extend([CODE_MARK, part]),
        }
    }
    decoded
}

pub(super) fn encode(literal: &[u8]) -> String {
    let open = literal.iter().position(|byte| matches!(byte, b'"' | b'\'')).unwrap_or(0);
    let mut text = String::from_utf8_lossy(&literal[..=open]).into_owned();
    for byte in &literal[open + 1..literal.len() - 1] {
        write!(text, "{byte:02x}").ok();
    }
    text.push(char::from(literal[open]));
    text
}

/// The elements of adjacent literals, without a terminator.
pub(in crate::kernel::frontend) fn decode(parts: &[String]) -> (Encoding, Vec<u32>) {
    let prefix = |part: &String| match part.as_bytes() {
        [b'L', ..] => Some(Encoding::Wide),
        [b'U', ..] => Some(Encoding::Utf32),
        [b'u', b'"' | b'\'', ..] => Some(Encoding::Utf16),
        _ => None,
    };
    let encoding = parts.iter().find_map(prefix).unwrap_or(Encoding::Narrow);
    let body = |part: &String| -> Vec<u8> {
        let digits = part.split(['"', '\'']).nth(1).unwrap_or_default();
        (0..digits.len() / 2).filter_map(|at| u8::from_str_radix(&digits[2 * at..][..2], 16).ok()).collect()
    };
    (encoding, parts.iter().flat_map(|part| units(&body(part), encoding)).collect())
}

/// What adjacent narrow literals say, for a name or an assembly template.
pub(in crate::kernel::frontend) fn text(parts: &[String]) -> String {
    String::from_utf8_lossy(&decode(parts).1.iter().map(|&unit| unit as u8).collect::<Vec<_>>()).into_owned()
}

/// The symbol that adjacent literals name, as the parser would spell it.
pub(in crate::kernel::frontend) fn symbol(parts: &[String]) -> String {
    encode_name(text(parts).trim_start_matches('*').as_bytes()).into_owned()
}

/// The path that a quoted name in a line marker stands for.
pub(super) fn file_name(quoted: &[u8]) -> String {
    let bytes: Vec<u8> = units(&quoted[1..quoted.len() - 1], Encoding::Narrow).iter().map(|&unit| unit as u8).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn units(mut body: &[u8], encoding: Encoding) -> Vec<u32> {
    let mut units = Vec::with_capacity(body.len());
    while !body.is_empty() {
        let (element, length) = element(body, encoding);
        body = &body[length..];
        match (element, encoding) {
            (Element::Unit(unit), _) => units.push(unit),
            (Element::Character(character), Encoding::Narrow) => {
                units.extend(character.encode_utf8(&mut [0; 4]).bytes().map(u32::from));
            }
            (Element::Character(character), Encoding::Utf16) => {
                units.extend(character.encode_utf16(&mut [0; 2]).iter().map(|&unit| u32::from(unit)));
            }
            (Element::Character(character), _) => units.push(character.into()),
        }
    }
    units
}

fn element(body: &[u8], encoding: Encoding) -> (Element, usize) {
    let number = |skip: usize, radix: u32, most: usize| {
        let digits = body[skip..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        digits.fold((0u32, skip), |(value, length), digit| (value.wrapping_mul(radix).wrapping_add(digit), length + 1))
    };
    let unit = |(value, length)| (Element::Unit(value), length);
    let character = |(value, length)| (char::from_u32(value).map_or(Element::Unit(value), Element::Character), length);
    match *body {
        [b'\\', b'0'..=b'7', ..] => unit(number(1, 8, 3)),
        [b'\\', b'x', ..] => unit(number(2, 16, usize::MAX)),
        [b'\\', b'u', ..] => character(number(2, 16, 4)),
        [b'\\', b'U', ..] => character(number(2, 16, 8)),
        [b'\\', letter, ..] => unit((simple_escape(letter).into(), 2)),
        [0x80..=0xff, ..] if encoding != Encoding::Narrow => {
            let first = body[..body.len().min(4)].utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
            first.map_or(unit((body[0].into(), 1)), |first| (Element::Character(first), first.len_utf8()))
        }
        _ => unit((body[0].into(), 1)),
    }
}

fn simple_escape(letter: u8) -> u8 {
    match letter {
        b'a' => 7,
        b'b' => 8,
        b't' => 9,
        b'n' => 10,
        b'v' => 11,
        b'f' => 12,
        b'r' => 13,
        b'e' | b'E' => 27,
        other => other,
    }
}
