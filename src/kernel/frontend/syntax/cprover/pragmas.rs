//! `#pragma CPROVER check`, which waives checks on the lines that follow it.

use super::text::{Placed, Templates};
use crate::kernel::frontend::syntax::lexer::{Kind, Token};
use crate::kernel::frontend::syntax::source_map::SourceMap;
use crate::kernel::program::Waiver;
use crate::task::Label;

pub(super) fn is_check(token: &Token) -> bool {
    token.kind == Kind::Directive && words(token).starts_with(&["pragma", "CPROVER", "check"].map(String::from))
}

fn is_line_marker(token: &Token) -> bool {
    token.kind == Kind::Directive && token.operands().first().is_some_and(|first| first.kind == Kind::Number)
}

fn words(directive: &Token) -> Vec<String> {
    directive.operands().iter().map(|word| String::from_utf8_lossy(word.bytes).trim_matches('"').to_owned()).collect()
}

fn label(check: &str) -> Option<Label> {
    Some(match check {
        "bounds" | "pointer" => Label::ValidDeref,
        "pointer-overflow" => Label::ValidPointer,
        "div-by-zero" => Label::DivisionByZero,
        "signed-overflow" => Label::NoOverflow,
        "undefined-shift" => Label::ValidShift,
        "unsigned-overflow" => Label::UnsignedOverflow,
        "conversion" => Label::LossyConversion,
        "float-overflow" | "nan" => Label::FloatOverflow,
        _ => return None,
    })
}

impl<'a> Templates<'a> {
    /// Notes the waivers, and drops the line markers, which split what a macro expands to. A pragma that would add a
    /// check is left as one that is not supported.
    pub(super) fn without_pragmas(self, mut tokens: Vec<Placed<'a>>, sources: &mut SourceMap) -> Vec<Placed<'a>> {
        let (mut waived, mut saved) = (Vec::<Label>::new(), Vec::new());
        tokens.retain_mut(|placed| {
            if is_line_marker(&placed.token) {
                return false;
            } else if !is_check(&placed.token) {
                for (&label, written) in waived.iter().zip(placed.written.iter().cycle()) {
                    let (file, line) = (written.file, sources.position(written.file, written.start).line);
                    sources.waivers.insert(Waiver { label, file, line });
                }
                return true;
            }
            let words = words(&placed.token);
            match (words.get(3).map(String::as_str), words.get(4).and_then(|check| label(check))) {
                (Some("push"), _) => saved.push(waived.clone()),
                (Some("pop"), _) => waived = saved.pop().unwrap_or_default(),
                (Some("disable"), label) => waived.extend(label),
                (Some("enable"), Some(label)) if waived.contains(&label) => waived.retain(|&own| own != label),
                _ => {
                    *placed = self.fill("#pragma CPROVER", *placed, &[])[0];
                    return true;
                }
            }
            false
        });
        tokens
    }
}
