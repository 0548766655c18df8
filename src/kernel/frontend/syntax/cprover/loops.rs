//! The contracts of loops. Each clause is a check before the loop's test, which the engines may then build on.

use super::conditions::Polarity;
use super::text::{Placed, Templates, find, group, replace_calls, split};
use super::{Clause, clauses};

const KINDS: [&str; 3] = ["loop_invariant", "decreases", "assigns"];

/// The statement that the tokens begin with, if it is a block or has no statement within it, and the rest.
fn statement<'t, 'a>(tokens: &'t [Placed<'a>]) -> Option<(&'t [Placed<'a>], &'t [Placed<'a>])> {
    let length = match tokens.first()?.word() {
        "{" => group(tokens, "{")?.0.len() + 2,
        "if" | "for" | "while" | "do" | "switch" => return None,
        _ => find(tokens, &[";"])? + 1,
    };
    Some(tokens.split_at(length))
}

impl<'a> Templates<'a> {
    /// The translation of the loop that the tokens begin with, if it has clauses, and the tokens after it.
    pub(super) fn annotated_loop<'t>(self, tokens: &'t [Placed<'a>]) -> Option<(Vec<Placed<'a>>, &'t [Placed<'a>])> {
        let [at, rest @ ..] = tokens else { return None };
        let (head, rest) = match at.token.bytes {
            b"do" => (&[][..], rest),
            b"for" | b"while" => group(rest, "(")?,
            _ => return None,
        };
        let (clauses, rest) = Some(clauses(rest, &KINDS)).filter(|(clauses, _)| !clauses.is_empty())?;
        let ((body, rest), [before, checks]) = (statement(rest)?, self.checks_of_loop(&clauses));
        let parts = split(head, ";").into_iter().map(|part| self.code(part)).collect::<Vec<_>>();
        let fill = |template, own: [&[Placed<'a>]; 3]| {
            self.fill(template, *at, &[&before, &checks, &self.code(body), own[0], own[1], own[2]])
        };
        Some(match (at.word(), &parts[..]) {
            ("while", [test]) => (fill("{ $0 while (({ $1 }), $3) $2 }", [test, &[], &[]]), rest),
            ("for", [first, test, step]) => {
                let test = if test.is_empty() { &self.fill("1", *at, &[]) } else { test };
                (fill("{ $3; $0 for (; ({ $1 }), $4; $5) $2 }", [first, test, step]), rest)
            }
            ("do", _) => {
                let (test, rest) = statement(rest.get(1..)?)?;
                (fill("{ $0 do { $1 $2 } while $3 }", [&self.code(test), &[], &[]]), rest)
            }
            _ => return None,
        })
    }

    /// The declarations before the loop, and the statements at the start of each iteration.
    fn checks_of_loop(self, clauses: &[Clause<'_, 'a>]) -> [Vec<Placed<'a>>; 2] {
        let (mut before, mut checks, mut count) = (Vec::new(), Vec::new(), 0);
        let mut new_name = |at| {
            count += 1;
            self.fill(&format!("mc_earlier_{count}"), at, &[])
        };
        for &Clause { kind, at, inner } in clauses.iter().filter(|clause| clause.kind != "assigns") {
            let inner = replace_calls(inner, "loop_entry", |at, value| {
                let name = new_name(at);
                before.extend(self.fill("__auto_type $0 = ($1);", at, &[&name, &self.code(value)]));
                name
            });
            if kind == "loop_invariant" {
                let holds = self.condition(&inner, Polarity::Asserted);
                checks.extend(self.fill(
                    "__builtin_mc_contract($0, \"the loop invariant does not hold\");",
                    at,
                    &[&holds],
                ));
                continue;
            }
            let (has_begun, mut falls, mut saving) = (new_name(at), self.fill("0", at, &[]), Vec::new());
            for measure in split(&inner, ",").into_iter().rev() {
                let parts = [&new_name(at)[..], &self.code(measure), &falls];
                before.extend(self.fill("__typeof__(($1) + 0) $0 = 0;", at, &parts));
                saving.extend(self.fill("$0 = ($1);", at, &parts));
                falls = self.fill("(($1) < $0 || ($1) == $0 && $2)", at, &parts);
            }
            before.extend(self.fill("_Bool $0 = 0;", at, &[&has_begun]));
            let template =
                "__builtin_mc_contract(!$0 || $1, \"the measure of the loop does not decrease\"); $0 = 1; $2";
            checks.extend(self.fill(template, at, &[&has_begun, &falls, &saving]));
        }
        [before, checks]
    }
}
