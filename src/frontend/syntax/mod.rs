//! Files to syntax trees: preprocessing, rewriting for lang-c, and the way back to the source.

mod align;
mod compile_commands;
mod lexer;
pub(super) mod literal;
mod nesting;
mod preprocess;
mod process;
mod rewrite;
mod source_map;

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use lang_c::ast::{DeclaratorKind, Expression, ExternalDeclaration, Initializer, TranslationUnit};
use lang_c::driver::{Config, parse_preprocessed};
use lang_c::span::Node;

pub(super) use preprocess::Compiler;
pub(super) use rewrite::marker;
pub(super) use source_map::{Extent, SourceMap};

use super::{Fault, LoadError, limits};
use crate::task::Diagnostic;
use rewrite::Piece;

/// A parsed file. The offsets in its tree count from `base` in the [`SourceMap`].
pub(super) struct Unit {
    pub tree: TranslationUnit,
    pub base: u32,
}

/// The outer error is final. The inner one is lang-c's, and the C may be valid all the same.
pub(super) fn parse_file(compiler: &Compiler, sources: &mut SourceMap) -> Result<Result<Unit, Fault>, LoadError> {
    let bytes = read_file(compiler.path)?;
    let file = sources.add_file(compiler.path.to_string_lossy().into_owned(), bytes.clone(), false);
    let tokens = lexer::tokens(&bytes);
    if !compiler.must_preprocess(&bytes, &tokens) {
        let written = |at: usize| Some(source_map::Written { file, start: tokens[at].start, end: tokens[at].end() });
        return parse_within_limits(&rewrite::rewrite(&tokens, written), sources);
    }
    let (output, _header_folder) = compiler.preprocess()?;
    let tokens = lexer::tokens(&output);
    let written = align::locate(&output, &tokens, file, &compiler.directory, sources);
    parse_within_limits(&rewrite::rewrite(&tokens, |at| written[at]), sources)
}

/// Parses text of our own, which has no place in any file.
pub(super) fn parse_model(text: &str, sources: &mut SourceMap) -> Result<Unit, Fault> {
    parse(&rewrite::rewrite(&lexer::tokens(text.as_bytes()), |_| None), sources)
}

/// Parses one expression. `is_type` says which of its names are types.
pub(super) fn parse_expression(
    text: &str,
    is_type: impl Fn(&str) -> bool,
    sources: &mut SourceMap,
) -> Option<(Node<Expression>, u32)> {
    let types = names(text).filter(|name| is_type(name));
    let unit =
        types.map(|name| format!("typedef int {name};")).collect::<String>() + &format!("int __mc_value = ({text}\n);");
    let pieces = rewrite::rewrite(&lexer::tokens(unit.as_bytes()), |_| None);
    let Unit { mut tree, base } = parse_within_limits(&pieces, sources).ok()?.ok()?;
    let ExternalDeclaration::Declaration(mut declaration) = tree.0.pop()?.node else { return None };
    let item = declaration.node.declarators.pop()?.node;
    let is_whole =
        matches!(&item.declarator.node.kind.node, DeclaratorKind::Identifier(name) if name.node.name == "__mc_value");
    match item.initializer?.node {
        Initializer::Expression(expression) if is_whole => Some((*expression, base)),
        _ => None,
    }
}

/// The names in a text, as the parser spells them.
pub(super) fn names(text: &str) -> impl Iterator<Item = String> {
    let words = lexer::tokens(text.as_bytes()).into_iter().filter(|token| token.kind == lexer::Kind::Word);
    words.map(|word| literal::encode_name(word.bytes).into_owned())
}

fn read_file(path: &Path) -> Result<Arc<[u8]>, LoadError> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Diagnostic::new(format!("cannot read {}: {error}", path.display())))?;
    if bytes.len() as u64 > limits::FILE_BYTES {
        return Err(limits::exceeded(format!("{} is larger than {} MiB", path.display(), limits::FILE_BYTES >> 20)));
    }
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        let message = format!("{} is UTF-16, which C compilers do not read", path.display());
        return Err(Diagnostic::new(message).with_help("save it as UTF-8").into());
    }
    Ok(bytes.into())
}

fn parse_within_limits(pieces: &[Piece], sources: &mut SourceMap) -> Result<Result<Unit, Fault>, LoadError> {
    let Some((at, what)) = nesting::excess(pieces) else { return Ok(parse(pieces, sources)) };
    let place = pieces[at].written.map(|written| {
        format!(" at {}:{}", sources.files[written.file].name, sources.position(written.file, written.start).line)
    });
    Err(limits::exceeded(what + &place.unwrap_or_default()))
}

fn parse(pieces: &[Piece], sources: &mut SourceMap) -> Result<Unit, Fault> {
    let base = sources.length();
    let mut text = String::new();
    for piece in pieces {
        text.extend([&piece.text, " "]);
        sources.add_token(piece.text.len() + 1, piece.written);
    }
    match parse_preprocessed(&Config::with_gcc(), text) {
        Ok(parsed) => Ok(Unit { tree: parsed.unit, base }),
        Err(error) => {
            let start = base + error.offset as u32;
            Err(Fault::new("syntax that the parser cannot read", Extent { start, end: start + 1 }))
        }
    }
}
