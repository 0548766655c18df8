//! `// mc: skip LABEL, …` and `#pragma mc skip LABEL, …`, which waive checks on their own line if it has code, and else on
//! the next that has.

use index_vec::IndexVec;

use crate::kernel::program::{FileId, SourceFile, Waiver};
use crate::task::{Diagnostic, Label};

pub(super) fn read(files: &IndexVec<FileId, SourceFile>) -> Result<Vec<Waiver>, Diagnostic> {
    let mut waivers = Vec::new();
    for (id, file) in files.iter_enumerated().filter(|(_, file)| !file.is_system) {
        let (mut rest, mut line, mut has_code, mut waiting) = (&file.bytes[..], 1, false, Vec::new());
        while !rest.is_empty() {
            let offset = file.bytes.len() - rest.len();
            let (piece, is_code) = next_piece(rest, has_code);
            if !is_code && piece.len() > 2 {
                waiting.extend(labels(piece).map_err(|fault| fault.at(&file.name, &file.bytes, offset))?);
            }
            has_code |= is_code;
            if has_code {
                waivers.extend(waiting.drain(..).map(|label| Waiver { label, file: id, line }));
            }
            let breaks = piece.iter().filter(|&&byte| byte == b'\n').count() as u32;
            (rest, line, has_code) = (&rest[piece.len()..], line + breaks, has_code && breaks == 0);
        }
    }
    Ok(waivers)
}

/// A comment, a pragma, a literal or one byte, and whether it is code.
fn next_piece(text: &[u8], follows_code: bool) -> (&[u8], bool) {
    let line = || text.split(|&byte| byte == b'\n').next().unwrap_or(text);
    match text {
        [b'/', b'/', ..] => (line(), false),
        [b'/', b'*', rest @ ..] => {
            (&text[..rest.windows(2).position(|pair| pair == b"*/").map_or(text.len(), |end| end + 4)], false)
        }
        [b'#', rest @ ..] if !follows_code && rest.trim_ascii_start().starts_with(b"pragma") => (line(), false),
        [quote @ (b'"' | b'\''), ..] => {
            let mut end = 1;
            while let Some(byte) = text.get(end).filter(|&byte| byte != quote && *byte != b'\n') {
                end += if *byte == b'\\' { 2 } else { 1 };
            }
            (&text[..text.len().min(end + 1)], true)
        }
        _ => (&text[..1], text[0].is_ascii_graphic()),
    }
}

/// The labels end at the first that no comma follows. What comes after is the reason.
fn labels(remark: &[u8]) -> Result<Vec<Label>, Diagnostic> {
    let text = String::from_utf8_lossy(remark);
    let opening: &[&str] =
        if text.starts_with('#') { &["#", "pragma", "mc", "skip"] } else { &[&text[..2], "mc:", "skip"] };
    let after = opening.iter().try_fold(&*text, |rest, word| rest.trim_start().strip_prefix(word));
    let (Some(mut rest), mut labels) = (after, Vec::new()) else { return Ok(Vec::new()) };
    loop {
        rest = rest.trim_start();
        let (name, after) =
            rest.split_at(rest.find(|letter: char| !letter.is_alphanumeric() && letter != '-').unwrap_or(rest.len()));
        labels.push(match Label::named(name) {
            Some(Label::ValidMemtrack | Label::ValidMemcleanup) => {
                return Err(Diagnostic::new("a leak belongs to no one line").with_help(format!("use --skip {name}")));
            }
            Some(label) => label,
            None => {
                return Err(Diagnostic::new(format!("`{name}` is no label"))
                    .with_help("write `mc: skip LABEL`, with the label of FALSE(LABEL)"));
            }
        });
        let Some(more) = after.trim_start().strip_prefix(',') else { return Ok(labels) };
        rest = more;
    }
}
