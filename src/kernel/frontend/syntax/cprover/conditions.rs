//! Implications and quantifiers.
//!
//! A quantifier is a loop over the range that its guard gives. An asserted `forall` needs none: it is checked for one
//! value, which is chosen when the run begins. An assumed one is stated for that value too, which is often all that a
//! proof needs.

use super::text::{Placed, Templates, find, group, length_before, split, top_level, without_parentheses};

/// What becomes of a condition's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Polarity {
    Asserted,
    Assumed,
    Neither,
}

const ASSIGNMENTS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];
const COMPARISONS: [&str; 4] = ["<", "<=", ">", ">="];

/// The position of the first `==>` at the top level. It is read as `==` and `>`.
fn arrow(tokens: &[Placed]) -> Option<usize> {
    top_level(tokens).map(|(index, _)| index).find(|&index| starts_with_arrow(&tokens[index..]))
}

fn starts_with_arrow(tokens: &[Placed]) -> bool {
    matches!(tokens, [first, second, ..] if first.token.bytes == b"==" && second.token.bytes == b">")
}

/// Whether no operator at the top level binds less tightly than `==>`.
fn is_logical(tokens: &[Placed]) -> bool {
    find(tokens, &["?", ","]).or(find(tokens, &ASSIGNMENTS)).is_none()
}

fn conjuncts<'t, 'a>(tokens: &'t [Placed<'a>]) -> Vec<&'t [Placed<'a>]> {
    let (tokens, is_single) = (without_parentheses(tokens), |own| find(own, &["&&"]).is_none());
    if is_single(tokens) || !is_logical(tokens) || arrow(tokens).or(find(tokens, &["||"])).is_some() {
        return vec![tokens];
    }
    split(tokens, "&&").into_iter().flat_map(conjuncts).collect()
}

/// Conditions without which the value of the variable does not count.
fn guards<'t, 'a>(body: &'t [Placed<'a>], is_forall: bool) -> Vec<&'t [Placed<'a>]> {
    let body = without_parentheses(body);
    match arrow(body) {
        _ if !is_forall => conjuncts(body),
        _ if !is_logical(body) => Vec::new(),
        Some(position) => conjuncts(&body[..position]),
        None => match without_parentheses(split(body, "||")[0]) {
            [not, rest @ ..] if not.word() == "!" && matches!(group(rest, "("), Some((_, []))) => conjuncts(rest),
            _ => Vec::new(),
        },
    }
}

/// What the guard compares the variable with, and whether that is an upper bound.
fn bound<'t, 'a>(guard: &'t [Placed<'a>], variable: &str) -> Option<(&'t [Placed<'a>], bool)> {
    let position = find(guard, &COMPARISONS)?;
    let (limit, is_on_left) =
        match [&guard[..position], &guard[position + 1..]].map(|side| (side, without_parentheses(side))) {
            [(_, [own]), (limit, _)] if own.word() == variable => (limit, true),
            [(limit, _), (_, [own])] if own.word() == variable => (limit, false),
            _ => return None,
        };
    let is_operand = is_logical(limit)
        && find(limit, &["&&", "||", "&", "|", "^", "==", "!="]).or(find(limit, &COMPARISONS)).is_none()
        && limit.iter().all(|placed| placed.word() != variable);
    is_operand.then(|| (limit, guard[position].word().starts_with('<') == is_on_left))
}

impl<'a> Templates<'a> {
    /// `==> B` becomes `? !!(B) : 1`, which takes the same left operand.
    pub(super) fn implication<'t>(self, tokens: &'t [Placed<'a>]) -> Option<(Vec<Placed<'a>>, &'t [Placed<'a>])> {
        let rest = starts_with_arrow(tokens).then(|| &tokens[2..])?;
        let (consequence, rest) = rest.split_at(length_before(rest, &[",", ";", "?", ":"]));
        let is_condition = rest.first().is_some_and(|next| next.word() == "?");
        (!is_condition).then(|| (self.fill("? !!($0) : 1", tokens[0], &[&self.code(consequence)]), rest))
    }

    pub(super) fn condition(self, tokens: &[Placed<'a>], polarity: Polarity) -> Vec<Placed<'a>> {
        let tokens = without_parentheses(tokens);
        let has_forall = tokens.iter().any(|placed| placed.primitive() == Some("forall"));
        match (tokens, &conjuncts(tokens)[..]) {
            ([at, ..], _) if !has_forall || !is_logical(tokens) => self.fill("($0)", *at, &[&self.code(tokens)]),
            ([at, ..], _) if let Some(position) = arrow(tokens) => {
                let (premise, consequence) =
                    (self.code(&tokens[..position]), self.condition(&tokens[position + 2..], polarity));
                self.fill("(!($0) || $1)", *at, &[&premise, &consequence])
            }
            ([at, ..], parts @ [_, _, ..]) => {
                let parts = parts.iter().map(|part| self.condition(part, polarity));
                parts.reduce(|left, right| self.fill("($0 && $1)", *at, &[&left, &right])).unwrap_or_default()
            }
            ([at, rest @ ..], _) if let (Some("forall"), Some((inner, []))) = (at.primitive(), group(rest, "{")) => {
                self.quantifier(*at, inner, polarity)
            }
            ([at, ..], _) => self.fill("($0)", *at, &[&self.code(tokens)]),
            ([], _) => Vec::new(),
        }
    }

    /// `inner` is what stands in its braces. Without a range, its value is known only from a value that decides it.
    pub(super) fn quantifier(self, at: Placed<'a>, inner: &[Placed<'a>], polarity: Polarity) -> Vec<Placed<'a>> {
        let unknown = self.fill("__builtin_mc_unknown()", at, &[]);
        let (declaration, body) = match split(inner, ";")[..] {
            [declaration, body] | [declaration, body, []] if find(declaration, &[","]).is_none() => (declaration, body),
            _ => return unknown,
        };
        let [_, .., variable] = declaration else { return unknown };
        let name = variable.word();
        // An inner quantifier with the same name would get the same value.
        let is_rebound = body.windows(2).any(|pair| pair[0].word() == name && pair[1].word() == ";");
        let is_integer = self.fill("_Static_assert(sizeof($0 % 1) <= 8, \"\");", at, &[&[*variable]]);
        let instance = || {
            let chosen = self.fill(&format!("__mc_any_{name}"), at.unwritten(), &[]);
            let holds = self.condition(body, if is_rebound { Polarity::Neither } else { polarity });
            self.fill("({ extern long long $0; $1 = $0; $2 !!$3; })", at, &[&chosen, declaration, &is_integer, &holds])
        };
        let by_example = || {
            let decided = u8::from(at.primitive() != Some("forall"));
            let decides = |value: &str| format!("({{ $0 = {value}; $1 !!($2) == {decided}; }})");
            let template = format!("({} || {} ? {decided} : $3)", decides("-1"), decides("__builtin_mc_any()"));
            self.fill(&template, at.unwritten(), &[declaration, &is_integer, &self.code(body), &unknown])
        };
        let all = || self.search(at, [declaration, &[*variable], &is_integer], body).unwrap_or_else(by_example);
        match polarity {
            Polarity::Asserted => instance(),
            Polarity::Assumed => self.fill("($0 && $1)", at, &[&instance(), &all()]),
            Polarity::Neither => all(),
        }
    }

    /// The loop, if the body begins with bounds.
    fn search(
        self,
        at: Placed<'a>,
        [declaration, variable, is_integer]: [&[Placed<'a>]; 3],
        body: &[Placed<'a>],
    ) -> Option<Vec<Placed<'a>>> {
        let is_forall = at.primitive() == Some("forall");
        let guards = guards(body, is_forall).into_iter();
        let bounds: Vec<_> = guards.map_while(|guard| Some((guard, bound(guard, variable[0].word())?))).collect();
        let &(goes_on, (high, _)) = bounds.iter().find(|(_, (_, is_upper))| *is_upper)?;
        let low = bounds.iter().find(|(_, (_, is_upper))| !is_upper).map(|(_, (low, _))| self.code(low));
        // Each of these would let a value outside the loop's range pass the guard.
        let is_signed = |text: &str| format!("(__typeof__({text})) -1 < 0");
        let is_inexact = match low {
            Some(_) => format!(
                "$0 != (__typeof__($0 + ($1))) ($1) || {} && (!({}) || !({}) && $0 < 0)",
                is_signed("$0"),
                is_signed("$0 + ($1)"),
                is_signed("$0 + ($2)")
            ),
            None => is_signed("$0"),
        };
        let (low, high) = (low.unwrap_or_else(|| self.fill("0", at, &[])), self.code(high));
        let own = |template: &str| self.fill(template, at.unwritten(), &[variable, &low, &high]);
        let (first, is_inexact, next) = (own("($1)"), own(&is_inexact), own("(__typeof__($0)) (1ULL + $0)"));
        let undecided = u8::from(is_forall);
        let template = format!(
            "({{ $0 = $1; $2 _Bool __mc_holds = {undecided}; if ($3) __mc_holds = __builtin_mc_unknown(); else \
            for (; $4; $5 = $6) {{ __mc_holds = !!($7); if (__mc_holds != {undecided} || $6 <= $5) break; }} __mc_holds; }})"
        );
        let parts =
            [declaration, &first, is_integer, &is_inexact, &self.code(goes_on), variable, &next, &self.code(body)];
        Some(self.fill(&template, at, &parts))
    }
}
