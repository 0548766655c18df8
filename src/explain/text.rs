//! Bytes and assigned expressions as people read them.

use itertools::Itertools;

use crate::kernel::exec::State;
use crate::kernel::program::{Expr, ExprKind, Op, scalar};

/// Bytes that make a word, and so are likely to be text.
const SHORTEST_WORD: usize = 3;

/// A C string literal. Its escapes are octal, since those end by themselves, and it has no trigraph.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for (index, &byte) in bytes.iter().enumerate() {
        match byte {
            b'"' | b'\\' => text.extend(['\\', byte.into()]),
            b'?' if text.ends_with('?') => text += "\\?",
            b'\n' => text += "\\n",
            b'\r' => text += "\\r",
            b'\t' => text += "\\t",
            b' '..=b'~' => text.push(byte.into()),
            _ if bytes.get(index + 1).is_some_and(u8::is_ascii_digit) => text += &format!("\\{byte:03o}"),
            _ => text += &format!("\\{byte:o}"),
        }
    }
    text + "\""
}

/// A string if the bytes look like text, and otherwise a hex dump.
pub(super) fn buffer(bytes: &[u8]) -> String {
    let is_text = |byte: &u8| byte.is_ascii_graphic() || b" \t\r\n".contains(byte);
    let content = bytes.strip_suffix(&[0]).unwrap_or(bytes);
    let has_word = content.chunk_by(|a, b| is_text(a) == is_text(b)).any(|run| {
        is_text(&run[0]) && (run.len() == content.len() || run.len() >= SHORTEST_WORD.max(content.len() / 8))
    });
    if has_word { quoted(bytes) } else { format!("hex {}", bytes.iter().map(|byte| format!("{byte:02x}")).join(" ")) }
}

/// The target of a store that has just been made, with the values of its indices: `a[3]` for `a[i]`.
pub(crate) fn with_indices(target: &str, store: &Op, state: &State) -> String {
    let Op::Store { address, .. } = store else { return target.into() };
    let mut indices = Vec::new();
    collect_indices(address, &mut indices);
    let (mut text, mut rest, mut indices) = (String::new(), target, indices.into_iter());
    while let Some((before, (inside, after))) = rest.split_once('[').and_then(|(a, b)| Some((a, b.split_once(']')?))) {
        let is_literal = inside.bytes().all(|byte| byte.is_ascii_digit());
        let value = || indices.next().filter(|index| !has_load(index)).and_then(|index| state.peek(index));
        match (!is_literal).then(value) {
            // Arithmetic outside the brackets is an index too, and the store may have changed what a load gives.
            _ if before.replace("->", "").contains(['+', '-']) || inside.contains('[') => return target.into(),
            Some(Some(value)) => text += &format!("{before}[{}]", scalar::number(value.bits, value.ty)),
            Some(None) => return target.into(),
            None => text += &format!("{before}[{inside}]"),
        }
        rest = after;
    }
    if indices.next().is_none() { text + rest } else { target.into() }
}

/// Those that are no constants, from left to right.
fn collect_indices<'e>(address: &'e Expr, indices: &mut Vec<&'e Expr>) {
    match &address.kind {
        ExprKind::Offset { pointer, index, .. } => {
            collect_indices(pointer, indices);
            indices.extend(index.constant().is_none().then_some(&**index));
        }
        ExprKind::Load(inner) => collect_indices(inner, indices),
        _ => {}
    }
}

fn has_load(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Load(_)) || expr.operands().any(has_load)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_a_string_and_the_rest_a_dump() {
        assert_eq!(buffer(b"GET \x01\x017\"??/\0"), r#""GET \1\0017\"?\?/\0""#);
        assert_eq!(buffer(b"a\0"), r#""a\0""#);
        assert_eq!(buffer(b"\x01a\xff\0"), "hex 01 61 ff 00");
    }
}
