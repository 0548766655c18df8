//! Files to syntax trees: preprocessing, rewriting for lang-c, and the way back to the source.

mod align;
mod c23;
mod cprover;
mod harmless;
mod headers;
mod lexer;
pub(super) mod literal;
mod nesting;
mod pragma;
mod preprocess;
mod process;
mod rewrite;
mod source_map;

use std::io::Read;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use lang_c::ast::{DeclaratorKind, Expression, ExternalDeclaration, Initializer, TranslationUnit};
use lang_c::driver::{Config, Parse, parse_preprocessed};
use lang_c::span::Node;

pub(super) use cprover::BODY_OF;
pub(crate) use cprover::{CONTRACT_OF, ENFORCE};
pub(super) use pragma::Pragma;
pub(super) use preprocess::{Compiler, assumptions_on_target};
pub(super) use rewrite::marker;
pub(super) use source_map::{Extent, SourceMap};

use super::{Fault, LoadError, limits};
use crate::kernel::program::FileId;
use crate::task::Diagnostic;
use rewrite::Piece;

/// A parsed file. The offsets in its tree count from `base` in the [`SourceMap`].
pub(super) struct Unit {
    pub tree: TranslationUnit,
    pub base: u32,
    /// What the parser read.
    pub text: Rc<str>,
    pub pragmas: Vec<(Pragma, Extent)>,
}

/// The outer error is final. The inner one is lang-c's, and the C may be valid all the same.
type Parsed = Result<Result<Unit, Fault>, LoadError>;

/// A file that a line marker enters.
pub(super) struct Header<'a> {
    path: &'a str,
    is_system: bool,
}

pub(super) fn parse_file(compiler: &Compiler, sources: &mut SourceMap) -> Parsed {
    let bytes = read_file(compiler.path)?;
    let file = sources.add_file(compiler.path.to_string_lossy().into_owned(), bytes.clone(), false);
    if !compiler.must_preprocess(&bytes) {
        return parse_as_written(file, sources);
    }
    let (output, _header_folder) = compiler.preprocess()?;
    let parsed = parse_output(
        &output,
        (file, compiler.reads_c23()),
        |name, sources| included_file(&compiler.directory.join(name.path), name.is_system, sources),
        sources,
    );
    compiler.check_stand_in(sources)?;
    parsed
}

pub(super) fn parse_as_written(file: FileId, sources: &mut SourceMap) -> Parsed {
    let bytes = sources.files[file].bytes.clone();
    let tokens = lexer::tokens(&bytes);
    let written = tokens.iter().map(|own| Some(source_map::Written { file, start: own.start, end: own.end() }));
    parse_tokens(tokens.clone(), written.collect(), sources)
}

/// Parses what the preprocessor made of a file. `include` adds a file that the output names.
pub(super) fn parse_output(
    output: &[u8],
    (file, is_c23): (FileId, bool),
    include: impl Fn(Header, &mut SourceMap) -> Option<FileId>,
    sources: &mut SourceMap,
) -> Parsed {
    let mut tokens = lexer::tokens(output);
    let written = align::locate(output, &tokens, file, include, sources);
    if is_c23 {
        c23::respell(&mut tokens);
    }
    parse_tokens(tokens, written, sources)
}

fn parse_tokens(
    tokens: Vec<lexer::Token>,
    written: Vec<Option<source_map::Written>>,
    sources: &mut SourceMap,
) -> Parsed {
    let arena = cprover::Arena::new();
    let (tokens, written) = cprover::translate(tokens, written, &arena, sources);
    parse_within_limits(rewrite::rewrite(&tokens, |at| written[at]), sources)
}

fn included_file(path: &Path, is_system: bool, sources: &mut SourceMap) -> Option<FileId> {
    let shown = match headers::is_own(path) {
        true if path.ends_with(super::HEADER_NAME) => super::HEADER_NAME.into(),
        // The others hold no code.
        true => return None,
        false => path.to_string_lossy(),
    };
    sources.find_file(&shown).or_else(|| {
        let bytes = path.is_file().then(|| read_file(path).ok())??;
        Some(sources.add_file(shown.into_owned(), bytes, is_system))
    })
}

/// Parses text of our own, which has no place in any file.
pub(super) fn parse_model(text: &str, sources: &mut SourceMap) -> Result<Unit, Fault> {
    parse(rewrite::rewrite(&lexer::tokens(text.as_bytes()), |_| None), sources)
}

/// Parses a file of our own that goes on where another has ended. `types` are that one's names of types.
pub(super) fn parse_continuation(file: FileId, types: &[String], sources: &mut SourceMap) -> Result<Unit, Fault> {
    let prelude: String = types.iter().map(|name| format!("typedef int {name};")).collect();
    let (text, skipped) = ([prelude.as_bytes(), &sources.files[file].bytes].concat(), prelude.len() as u32);
    let tokens = lexer::tokens(&text);
    let written = |at: usize| {
        Some(source_map::Written {
            file,
            start: tokens[at].start.checked_sub(skipped)?,
            end: tokens[at].end() - skipped,
        })
    };
    let mut unit = parse(rewrite::rewrite(&tokens, written), sources)?;
    unit.tree.0.drain(..types.len());
    Ok(unit)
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
    let Unit { mut tree, base, .. } = parse_within_limits(pieces, sources).ok()?.ok()?;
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

fn parse_within_limits(pieces: Vec<Piece>, sources: &mut SourceMap) -> Parsed {
    let Some((at, what)) = nesting::excess(&pieces) else { return Ok(parse(pieces, sources)) };
    let place = pieces[at].written.map(|written| {
        format!(" at {}:{}", sources.files[written.file].name, sources.position(written.file, written.start).line)
    });
    Err(limits::exceeded(what + &place.unwrap_or_default()))
}

fn parse(mut pieces: Vec<Piece>, sources: &mut SourceMap) -> Result<Unit, Fault> {
    let mut parsed = parse_pieces(&pieces);
    for _ in 0..limits::UNREADABLE_FUNCTIONS {
        match parsed {
            Err(at) if rewrite::give_up_body(&mut pieces, at) => parsed = parse_pieces(&pieces),
            _ => break,
        }
    }
    let base = sources.length();
    let (mut place, mut pragmas) = (Extent::default(), Vec::new());
    for (at, piece) in pieces.into_iter().enumerate() {
        let here = Extent { start: sources.length(), end: sources.length() + 1 };
        if parsed.as_ref().err() == Some(&at) {
            place = here;
        }
        pragmas.extend(piece.pragma.map(|pragma| (*pragma, here)));
        sources.add_token(piece.text.len() + 1, piece.written);
    }
    let parsed = parsed.map_err(|_| Fault::unreadable(place))?;
    Ok(Unit { tree: parsed.unit, base, text: parsed.source.into(), pragmas })
}

/// The error is the index of the piece at which the parser stopped.
fn parse_pieces(pieces: &[Piece]) -> Result<Parse, usize> {
    let text = pieces.iter().flat_map(|piece| [&*piece.text, " "]).collect();
    parse_preprocessed(&Config::with_gcc(), text).map_err(|error| {
        let mut end = 0;
        let holds_error = |piece: &Piece| {
            end += piece.text.len() + 1;
            end > error.offset
        };
        pieces.iter().position(holds_error).unwrap_or(pieces.len().saturating_sub(1))
    })
}
