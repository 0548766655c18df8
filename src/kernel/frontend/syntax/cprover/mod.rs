//! Turns contracts, quantifiers and the rest of CBMC's syntax into plain C, as CBMC's manual describes them.
//!
//! The C calls the models in `library/cprover.c`. Text that has no meaning here is left for the parser to refuse.

mod conditions;
mod functions;
mod loops;
mod pragmas;
mod text;

use elsa::FrozenVec;

pub(in crate::kernel::frontend) use functions::BODY_OF;
pub(crate) use functions::{CONTRACT_OF, ENFORCE};

use self::conditions::Polarity;
use self::text::{Placed, Templates, group, split};
use super::lexer::Token;
use super::source_map::{SourceMap, Written};

const PREFIX: &str = "__CPROVER_";

/// Holds the text that is made up.
pub(super) type Arena = FrozenVec<String>;

/// A word without its prefix, and what stands in its brackets.
struct Clause<'t, 'a> {
    kind: &'a str,
    at: Placed<'a>,
    inner: &'t [Placed<'a>],
}

/// Gives the tokens with their places.
pub(super) fn translate<'a>(
    tokens: Vec<Token<'a>>,
    written: Vec<Option<Written>>,
    arena: &'a Arena,
    sources: &mut SourceMap,
) -> (Vec<Token<'a>>, Vec<Option<Written>>) {
    let is_ours = |token: &Token| token.bytes.starts_with(PREFIX.as_bytes()) || pragmas::is_check(token);
    if !tokens.iter().any(is_ours) {
        return (tokens, written);
    }
    let templates = Templates(arena);
    let placed = tokens.into_iter().zip(written).map(|(token, written)| Placed { token, written }).collect();
    let placed = templates.functions(&templates.without_pragmas(placed, sources));
    templates.code(&placed).into_iter().map(|placed| (placed.token, placed.written)).unzip()
}

/// The clauses of these kinds that the tokens begin with, and the rest.
fn clauses<'t, 'a>(mut tokens: &'t [Placed<'a>], kinds: &[&str]) -> (Vec<Clause<'t, 'a>>, &'t [Placed<'a>]) {
    let mut found = Vec::new();
    while let [at, rest @ ..] = tokens
        && let Some(kind) = at.primitive().filter(|kind| kinds.contains(kind))
        && let Some((inner, rest)) = group(rest, "(")
    {
        found.push(Clause { kind, at: *at, inner });
        tokens = rest;
    }
    (found, tokens)
}

impl<'a> Templates<'a> {
    /// Translates all but the contracts of functions.
    fn code(self, mut tokens: &[Placed<'a>]) -> Vec<Placed<'a>> {
        let mut done = Vec::with_capacity(tokens.len());
        while let [first, rest @ ..] = tokens {
            let translated = self.annotated_loop(tokens).or_else(|| self.implication(tokens));
            tokens = match translated.or_else(|| self.primitive(*first, rest)) {
                Some((own, rest)) => {
                    done.extend(own);
                    rest
                }
                None => {
                    done.push(*first);
                    rest
                }
            };
        }
        done
    }

    /// The translation of what begins with the word, and the tokens after it.
    fn primitive<'t>(self, at: Placed<'a>, rest: &'t [Placed<'a>]) -> Option<(Vec<Placed<'a>>, &'t [Placed<'a>])> {
        let name = at.primitive()?;
        if let Some(word) = other_spelling(name) {
            return Some((self.fill(&word, at, &[]), rest));
        } else if let "forall" | "exists" = name {
            let (inner, rest) = group(rest, "{")?;
            return Some((self.quantifier(at, inner, Polarity::Neither), rest));
        }
        let (inner, rest) = group(rest, "(")?;
        let arguments = split(inner, ",");
        let is_declaration = arguments[0].first().is_some_and(|first| {
            matches!(first.word(), "_Bool" | "int" | "unsigned" | "long" | "__CPROVER_bool" | "void")
        });
        let own = match (name, &arguments[..]) {
            _ if is_declaration => return None,
            ("assume", [condition]) => {
                self.fill("__CPROVER_assume($0)", at, &[&self.condition(condition, Polarity::Assumed)])
            }
            ("assert" | "precondition" | "postcondition", [condition, _]) => {
                self.fill("__CPROVER_assert($0)", at, &[&self.condition(condition, Polarity::Asserted)])
            }
            ("array_set", [start, value]) => {
                let template = "({ __auto_type mc_start = ($0); __typeof__(*mc_start) mc_element = ($1); \
                    __builtin_mc_array_set((char *) mc_start, &mc_element, sizeof mc_element); })";
                self.fill(template, at, &[&self.code(start), &self.code(value)])
            }
            (_, [left, right]) => {
                let operators = [("overflow_plus", "add"), ("overflow_minus", "sub"), ("overflow_mult", "mul")];
                let (_, operator) = operators.into_iter().find(|operator| operator.0 == name)?;
                let ty = "(__typeof__(($0) + ($1)))";
                let template = format!("__builtin_{operator}_overflow_p({ty}($0), {ty}($1), {ty} 0)");
                self.fill(&template, at, &[&self.code(left), &self.code(right)])
            }
            _ => return None,
        };
        Some((own, rest))
    }
}

fn other_spelling(name: &str) -> Option<String> {
    const PREDICATES: [&str; 10] = [
        "isnan",
        "isinf",
        "isfinite",
        "isnormal",
        "isgreater",
        "isgreaterequal",
        "isless",
        "islessequal",
        "islessgreater",
        "isunordered",
    ];
    let mut stems = ["ld", "d", "f"].into_iter().filter_map(|suffix| name.strip_suffix(suffix));
    Some(match name {
        "size_t" => "unsigned long".into(),
        "ssize_t" => "long".into(),
        "bool" => "_Bool".into(),
        "thread_local" => "_Thread_local".into(),
        "max_malloc_size" => "(~0UL >> 9)".into(),
        "atomic_begin" | "atomic_end" => format!("__VERIFIER_{name}"),
        "fabs" | "fabsf" | "fabsl" | "abs" | "labs" | "llabs" | "inf" | "inff" | "infl" => format!("__builtin_{name}"),
        "signf" | "signd" | "signld" => "!!__builtin_signbit".into(),
        _ => format!("!!__builtin_{}", stems.find(|stem| PREDICATES.contains(stem))?),
    })
}
