//! What the functions that print do with their arguments.

#[derive(Clone, Copy)]
pub(in crate::frontend) struct Printer {
    /// The index of the argument that is the format, or the string to print.
    pub format: usize,
    /// Whether `%` has a meaning in it.
    pub converts: bool,
}

/// What a format does with one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::frontend) enum Conversion {
    Value,
    String(Option<Precision>),
    /// `%n`, which writes.
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::frontend) enum Precision {
    Fixed(u32),
    /// The argument before.
    Argument,
}

pub(in crate::frontend) fn printer(name: &str) -> Option<Printer> {
    let (format, converts) = match name {
        "puts" | "fputs" => (0, false),
        "printf" | "vprintf" => (0, true),
        "fprintf" | "vfprintf" | "dprintf" => (1, true),
        _ => return None,
    };
    Some(Printer { format, converts })
}

/// One for each argument that the format takes.
pub(in crate::frontend) fn conversions(format: &[u8]) -> Vec<Conversion> {
    let mut conversions = Vec::new();
    let mut bytes = format.iter().copied().take_while(|&byte| byte != 0);
    while bytes.any(|byte| byte == b'%') {
        let (mut precision, mut is_plain) = (None, true);
        for byte in bytes.by_ref() {
            match (byte, precision) {
                (b'.', _) => precision = Some(Precision::Fixed(0)),
                (b'0'..=b'9', Some(Precision::Fixed(digits))) => {
                    precision =
                        Some(Precision::Fixed(digits.saturating_mul(10).saturating_add(u32::from(byte - b'0'))));
                }
                (b'*', _) => {
                    conversions.push(Conversion::Value);
                    precision = precision.map(|_| Precision::Argument);
                }
                (b'l' | b'$', _) => is_plain = false,
                (b'0'..=b'9' | b'-' | b'+' | b' ' | b'#' | b'\'' | b'h' | b'L' | b'q' | b'j' | b'z' | b't', _) => {}
                (b'%' | b'm', _) => break,
                _ => {
                    conversions.push(match byte {
                        b's' if is_plain => Conversion::String(precision),
                        b'n' => Conversion::Count,
                        _ => Conversion::Value,
                    });
                    break;
                }
            }
        }
    }
    conversions
}
