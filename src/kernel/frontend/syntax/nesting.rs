//! Refuses nesting that would overflow the parser's stack or take it exponential time.

use super::lexer::Kind;
use super::rewrite::{Piece, is_type_keyword};
use crate::kernel::frontend::limits;

#[derive(Clone, Copy, Default)]
struct Level {
    /// A bound on the depth of the tree where the bracket opens.
    base: usize,
    /// Operators and keywords since the start of the current statement or list item.
    chain: usize,
    /// How many of the open brackets, this one included, start with a type keyword that lang-c may read twice.
    type_names: usize,
    parentheses: usize,
}

/// The first token that is nested too deeply, and the limit that it passes.
pub(super) fn excess(pieces: &[Piece]) -> Option<(usize, String)> {
    let mut outer = Vec::new();
    let (mut level, mut copies, mut steps) = (Level::default(), 0, 0);
    for (at, piece) in pieces.iter().enumerate() {
        let next = pieces.get(at + 1).map_or("", |next| next.word);
        match piece.word {
            "(" | "[" | "{" => {
                level.chain += 1;
                outer.push(level);
                let is_remembered = at > 0 && matches!(pieces[at - 1].word, "sizeof" | "__typeof");
                let is_type_name = piece.word == "(" && is_type_keyword(next) && !is_remembered;
                let type_names = if piece.word == "{" { 0 } else { level.type_names + usize::from(is_type_name) };
                level = Level {
                    base: level.base + level.chain,
                    chain: 0,
                    type_names,
                    parentheses: level.parentheses + usize::from(piece.word == "("),
                };
            }
            ")" | "]" | "}" => level = outer.pop().unwrap_or_default(),
            "," => level.chain = 0,
            "if" | "while" | "for" | "do" | "switch" | "sizeof" => level.chain += 1,
            _ => level.chain += usize::from(piece.token.kind == Kind::Symbol),
        }
        if matches!(piece.word, ";" | "}") && next != "else" {
            level.chain = 0;
        }
        steps = match piece.word {
            "++" | "--" => steps + 1,
            word if piece.token.kind == Kind::Symbol || word == "sizeof" || is_type_keyword(word) => steps,
            _ => 0,
        };
        copies += level.parentheses;
        if copies > limits::COPIED_TOKENS + limits::COPIES_PER_TOKEN * at {
            return Some((at, format!("too much text within {} levels of parentheses", level.parentheses)));
        } else if outer.len() > limits::BRACKET_DEPTH {
            return Some((at, format!("brackets nested more than {} deep", limits::BRACKET_DEPTH)));
        } else if level.base + level.chain > limits::TREE_DEPTH {
            return Some((at, format!("a chain of more than {} operators or statements", limits::TREE_DEPTH)));
        } else if level.type_names > limits::TYPE_NAME_DEPTH {
            return Some((at, format!("type names nested more than {} deep", limits::TYPE_NAME_DEPTH)));
        } else if steps > limits::STEP_OPERATORS {
            return Some((at, format!("more than {} of `++` and `--` between two operands", limits::STEP_OPERATORS)));
        }
    }
    None
}
