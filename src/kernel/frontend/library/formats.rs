//! The functions that print, and the pieces of their literal formats. `formats.c` reads the other formats alike.

use std::ops::Range;

use crate::kernel::program::{FloatKind, Ty};
use crate::task::Machine;

#[derive(Clone, Copy)]
pub(in crate::kernel::frontend) struct Printer {
    pub sink: Sink,
    /// The index of the argument that is the format, or the string to print.
    pub text: usize,
    pub rest: Rest,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::kernel::frontend) enum Sink {
    Stdout,
    /// The index of the argument.
    Stream(usize),
    Descriptor,
    /// The first argument. Any other before the format is its size.
    Buffer,
}

/// What follows the text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::kernel::frontend) enum Rest {
    /// The text is no format.
    Nothing,
    Arguments,
    /// A `va_list`.
    List,
}

pub(in crate::kernel::frontend) enum Piece {
    /// Bytes of the format.
    Text(Range<usize>),
    Conversion(Conversion),
}

pub(in crate::kernel::frontend) struct Conversion {
    /// As it is written.
    pub text: String,
    /// As `formats.c` has them.
    pub flags: u8,
    pub width: Count,
    pub precision: Option<Count>,
    pub kind: u8,
    /// The size that the length modifier gives an integer.
    pub bytes: u8,
    /// The index among the arguments after the format, and the promoted type. `None` for `%m`.
    pub argument: Option<(usize, Ty)>,
}

#[derive(Clone, Copy)]
pub(in crate::kernel::frontend) enum Count {
    Fixed(u32),
    /// The index among the arguments after the format.
    Argument(usize),
}

pub(in crate::kernel::frontend) enum BadFormat {
    Invalid(String),
    Unsupported(String),
}

pub(in crate::kernel::frontend) fn printer(name: &str) -> Option<Printer> {
    let (stem, rest) = name.strip_prefix('v').map_or((name, Rest::Arguments), |stem| (stem, Rest::List));
    let (sink, text, rest) = match (name, stem) {
        ("puts", _) => (Sink::Stdout, 0, Rest::Nothing),
        ("fputs", _) => (Sink::Stream(1), 0, Rest::Nothing),
        (_, "printf") => (Sink::Stdout, 0, rest),
        (_, "fprintf") => (Sink::Stream(0), 1, rest),
        (_, "dprintf") => (Sink::Descriptor, 1, rest),
        (_, "sprintf") => (Sink::Buffer, 1, rest),
        (_, "snprintf") => (Sink::Buffer, 2, rest),
        _ => return None,
    };
    Some(Printer { sink, text, rest })
}

pub(in crate::kernel::frontend) fn pieces(format: &[u8], machine: Machine) -> Result<Vec<Piece>, BadFormat> {
    let format = &format[..format.iter().position(|&byte| byte == 0).unwrap_or(format.len())];
    let mut reader = Reader { format, at: 0, taken: 0, named: Vec::new(), machine };
    let mut pieces = Vec::new();
    while reader.at < format.len() {
        let start = reader.at;
        pieces.push(if reader.accept(b'%') {
            reader.conversion(start)?
        } else {
            reader.at += format[start..].iter().take_while(|&&byte| byte != b'%').count();
            Piece::Text(start..reader.at)
        });
    }
    let has_gap = reader.named.iter().any(|&index| index > 0 && !reader.named.contains(&(index - 1)));
    if has_gap || (reader.taken > 0 && !reader.named.is_empty()) {
        return Err(BadFormat::Invalid("a format that names some of its arguments and not others".into()));
    }
    Ok(pieces)
}

/// A conversion of `scanf`.
pub(in crate::kernel::frontend) struct Scan {
    /// As it is written.
    pub text: String,
    pub stores: bool,
    /// 0 for none.
    pub width: u32,
    pub kind: u8,
    /// What its argument must point to.
    pub ty: Ty,
}

/// `None` if the format has a conversion other than of a number, a character or a word.
pub(in crate::kernel::frontend) fn scanned(format: &[u8], machine: Machine) -> Option<Vec<Scan>> {
    let mut reader = Reader { format, at: 0, taken: 0, named: Vec::new(), machine };
    let mut conversions = Vec::new();
    while let Some(byte) = reader.next() {
        let start = reader.at - 1;
        if byte != b'%' || reader.accept(b'%') {
            continue;
        }
        let (stores, width) = (!reader.accept(b'*'), reader.digits());
        let ((modifier, bytes), kind) = (reader.modifier(), reader.next()?);
        let ty = match (kind, modifier) {
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X', _) => Ty::Int { bits: 8 * bytes, signed: true },
            (b'c' | b's', "") => Ty::Int { bits: 8, signed: true },
            _ if !b"aAeEfFgG".contains(&kind) => return None,
            (_, "") => Ty::Float(FloatKind::Single),
            (_, "l") => Ty::Float(FloatKind::Double),
            (_, "L") => Ty::Float(FloatKind::Extended),
            _ => return None,
        };
        conversions.push(Scan { text: reader.text_from(start), stores, width, kind, ty });
    }
    Some(conversions)
}

struct Reader<'f> {
    format: &'f [u8],
    at: usize,
    /// How many arguments the format has taken in turn.
    taken: usize,
    /// The indices of those that it has named, as in `%2$s`.
    named: Vec<usize>,
    machine: Machine,
}

impl Reader<'_> {
    /// Reads what follows the `%` at `start`.
    fn conversion(&mut self, start: usize) -> Result<Piece, BadFormat> {
        let position = self.position();
        let mut flags = 0;
        while let Some(bit) = b"-0+ #'".iter().position(|&flag| self.accept(flag)) {
            flags |= 1 << bit;
        }
        let width = self.count();
        let precision = self.accept(b'.').then(|| self.count());
        let ((modifier, bytes), kind) = (self.modifier(), self.next().unwrap_or(0));
        let text = self.text_from(start);
        let ty = match (kind, modifier) {
            (b'%', _) => return Ok(Piece::Text(self.at - 1..self.at)),
            (b'm', _) => None,
            (b'n' | b'C' | b'S' | b'b' | b'B' | b'I' | b'Z', _) | (b'c' | b's', "l" | "ll") => {
                return Err(BadFormat::Unsupported(text));
            }
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X', _) => Some(Ty::Int { bits: 8 * bytes.max(4), signed: true }),
            (b'c', _) => Some(Ty::Int { bits: 32, signed: true }),
            (b's' | b'p', _) => Some(Ty::Pointer),
            (_, "L" | "ll") if b"aAeEfFgG".contains(&kind) => Some(Ty::Float(FloatKind::Extended)),
            _ if b"aAeEfFgG".contains(&kind) => Some(Ty::Float(FloatKind::Double)),
            _ => return Err(BadFormat::Invalid(format!("the invalid conversion `{text}` in a format"))),
        };
        let argument = ty.map(|ty| (self.index(position), ty));
        Ok(Piece::Conversion(Conversion { text, flags, width, precision, kind, bytes, argument }))
    }

    fn next(&mut self) -> Option<u8> {
        let byte = *self.format.get(self.at).filter(|&&byte| byte != 0)?;
        self.at += 1;
        Some(byte)
    }

    fn accept(&mut self, byte: u8) -> bool {
        let is_next = self.format.get(self.at) == Some(&byte);
        self.at += usize::from(is_next);
        is_next
    }

    fn text_from(&self, start: usize) -> String {
        self.format[start..self.at].escape_ascii().to_string()
    }

    fn digits(&mut self) -> u32 {
        let mut number = 0u32;
        while let Some(digit) = (0..10).find(|digit| self.accept(b'0' + digit)) {
            number = number.saturating_mul(10).saturating_add(digit.into());
        }
        number.min(i32::MAX as u32)
    }

    /// The length modifier, and the size of an integer that has it.
    fn modifier(&mut self) -> (&'static str, u8) {
        let long = self.machine.pointer_bits() / 8;
        let all = [("hh", 1), ("h", 2), ("ll", 8), ("l", long), ("z", long), ("t", long), ("j", 8), ("q", 8), ("L", 8)];
        let found = all.into_iter().find(|(text, _)| self.format[self.at..].starts_with(text.as_bytes()));
        self.at += found.map_or(0, |(text, _)| text.len());
        found.unwrap_or(("", 4))
    }

    /// The index that a `2$` names.
    fn position(&mut self) -> Option<usize> {
        let start = self.at;
        let index = (self.digits() as usize).checked_sub(1).filter(|_| self.accept(b'$'));
        match index {
            Some(index) => self.named.push(index),
            None => self.at = start,
        }
        index
    }

    fn index(&mut self, position: Option<usize>) -> usize {
        position.unwrap_or_else(|| {
            self.taken += 1;
            self.taken - 1
        })
    }

    fn count(&mut self) -> Count {
        if !self.accept(b'*') {
            return Count::Fixed(self.digits());
        }
        let position = self.position();
        Count::Argument(self.index(position))
    }
}
