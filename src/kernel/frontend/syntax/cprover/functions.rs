//! The contracts of functions. Each gives two more functions, which `check/replacements.rs` puts to use if asked to.
//!
//! One calls the body on all arguments that the contract allows, and checks what it does. The other stands in for it.

use itertools::Itertools;

use super::conditions::Polarity;
use super::text::{Placed, Templates, find, group, replace_calls, split, top_level, without_parentheses};
use super::{Clause, clauses};
use crate::kernel::frontend::syntax::lexer::Kind;

/// What the names of the two begin with, and that by which the first calls the body.
pub(crate) const ENFORCE: &str = "mc_enforce_";
pub(crate) const CONTRACT_OF: &str = "mc_contract_of_";
pub(in crate::kernel::frontend) const BODY_OF: &str = "mc_body_of_";

const KINDS: [&str; 4] = ["requires", "ensures", "assigns", "frees"];
const VALIDITY: [&str; 3] = ["r_ok", "w_ok", "rw_ok"];
const ATTRIBUTES: [&str; 2] = ["__attribute__", "__attribute"];
const SPECIFIERS: [&str; 7] = ["static", "extern", "inline", "__inline", "__inline__", "_Noreturn", "__extension__"];
const QUALIFIERS: [&str; 5] = ["const", "register", "restrict", "__restrict", "__restrict__"];

struct Contract<'t, 'a> {
    templates: Templates<'a>,
    name: Placed<'a>,
    result: Vec<Placed<'a>>,
    parameters: &'t [Placed<'a>],
    clauses: Vec<Clause<'t, 'a>>,
}

impl<'a> Templates<'a> {
    /// Takes the clauses off each function, and puts the two new functions after it.
    pub(super) fn functions(self, mut tokens: &[Placed<'a>]) -> Vec<Placed<'a>> {
        let mut done = Vec::with_capacity(tokens.len());
        let is_clause = |placed: &Placed| placed.primitive().is_some_and(|kind| KINDS.contains(&kind));
        while let Some((position, _)) = top_level(tokens).find(|(_, placed)| is_clause(placed)) {
            let (before, (clauses, rest)) = (&tokens[..position], clauses(&tokens[position..], &KINDS));
            let start = top_level(before).filter(|(_, placed)| matches!(placed.word(), ";" | "}")).last();
            let Some(contract) = Contract::of(self, &before[start.map_or(0, |(index, _)| index + 1)..], clauses) else {
                break;
            };
            let Some(end) = find(rest, &[";", "}"]) else { break };
            done.extend(before.iter().chain(&rest[..=end]).copied().chain(contract.translation()));
            tokens = &rest[end + 1..];
        }
        [&done, tokens].concat()
    }
}

fn is_validity(placed: &Placed) -> bool {
    placed.primitive().is_some_and(|name| VALIDITY.contains(&name))
}

/// The declaration of a variable that can be assigned and has the parameter's type, and its name.
fn variable_for<'a>(templates: Templates<'a>, parameter: &[Placed<'a>]) -> Option<(Vec<Placed<'a>>, Placed<'a>)> {
    let suffix = find(parameter, &["[", "("]).unwrap_or(parameter.len());
    if let Some(([star, .., name], _)) = group(&parameter[suffix..], "(") {
        return (star.word() == "*").then(|| (parameter.to_vec(), *name));
    }
    let [specifiers @ .., name] = &parameter[..suffix] else { return None };
    let declaration = match group(&parameter[suffix..], "[") {
        Some((_, rest)) => templates.fill("$0 (*$1) $2", *name, &[specifiers, &[*name], rest]),
        None => {
            let (pointee, own) = parameter.split_at(parameter.iter().rposition(|own| own.word() == "*").unwrap_or(0));
            pointee.iter().chain(own.iter().filter(|own| !QUALIFIERS.contains(&own.word()))).copied().collect()
        }
    };
    (name.token.kind == Kind::Word && !specifiers.is_empty()).then_some((declaration, *name))
}

impl<'t, 'a> Contract<'t, 'a> {
    fn of(templates: Templates<'a>, mut head: &'t [Placed<'a>], clauses: Vec<Clause<'t, 'a>>) -> Option<Self> {
        let mut result = Vec::new();
        while let [first, rest @ ..] = head {
            head = match group(rest, "(") {
                Some((_, rest)) if ATTRIBUTES.contains(&first.word()) => rest,
                Some((parameters, _)) if first.token.kind == Kind::Word && !clauses.is_empty() => {
                    return Some(Self { templates, name: *first, result, parameters, clauses });
                }
                _ => {
                    result.extend(
                        (first.token.kind != Kind::Directive && !SPECIFIERS.contains(&first.word())).then_some(*first),
                    );
                    rest
                }
            };
        }
        None
    }

    /// In the template, `NAME` stands for the function's name.
    fn fill(&self, template: &str, at: Placed<'a>, parts: &[&[Placed<'a>]]) -> Vec<Placed<'a>> {
        self.templates.fill(&template.replace("NAME", self.name.word()), at, parts)
    }

    fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Clause<'t, 'a>> {
        self.clauses.iter().filter(move |clause| clause.kind == kind && !clause.inner.is_empty())
    }

    fn translation(&self) -> Vec<Placed<'a>> {
        let is_void = |tokens: &[Placed]| matches!(tokens, [only] if only.word() == "void");
        let parameters = split(self.parameters, ",").into_iter().filter(|own| !own.is_empty() && !is_void(own));
        let (body, [check, stand_in]) = match parameters.map(|own| variable_for(self.templates, own)).collect() {
            Some(variables) => {
                let has_result = !is_void(&self.result);
                (
                    format!("static $0 {BODY_OF}NAME($1);"),
                    [self.check(variables, has_result), self.stand_in(has_result)],
                )
            }
            None => (String::new(), [(); 2].map(|()| self.fill("__builtin_mc_unreadable_contract();", self.name, &[]))),
        };
        let template =
            format!("{body} static void {ENFORCE}NAME(void) {{ $2 }} static $0 {CONTRACT_OF}NAME($1) {{ $3 }}");
        self.fill(&template, self.name, &[&self.result, self.parameters, &check, &stand_in])
    }

    fn check(&self, variables: Vec<(Vec<Placed<'a>>, Placed<'a>)>, has_result: bool) -> Vec<Placed<'a>> {
        let mut text = self.fill("void *mc_other = __builtin_mc_some_static();", self.name, &[]);
        for valid in self.of_kind("requires").flat_map(|clause| clause.inner).filter(|placed| is_validity(placed)) {
            text.extend(self.fill("__builtin_mc_make_room();", *valid, &[]));
        }
        for (declaration, name) in &variables {
            let input = format!("nondet_NAME_{}", name.word());
            text.extend(self.fill(
                &format!("$0; __typeof__($1) {input}(void); $1 = {input}();"),
                *name,
                &[declaration, &[*name]],
            ));
        }
        for clause in self.of_kind("requires") {
            // Under a quantifier, there may be more valid pointers than blocks.
            let is_quantified =
                clause.inner.iter().any(|placed| matches!(placed.primitive(), Some("forall" | "exists")));
            let guard = if is_quantified { "1" } else { "__builtin_mc_has_object($0)" };
            text.extend(self.assumption(clause.at, &self.guarding_validity(clause.inner, guard)));
        }
        let (saving, postconditions) = self.postconditions();
        let [targets, permissions] = self.frame(["__builtin_mc_may_assign", "__builtin_mc_may_free"]);
        let comma = self.fill(",", self.name, &[])[0];
        let arguments = Itertools::intersperse(variables.iter().map(|variable| variable.1), comma).collect_vec();
        let target = if has_result { "__auto_type __CPROVER_return_value =" } else { "" };
        let template =
            format!("$0 $1 __builtin_mc_watch(); $2 {target} {BODY_OF}NAME($3); __builtin_mc_stop_watching();");
        text.extend(self.fill(&template, self.name, &[&saving, &targets, &permissions, &arguments]));
        for (at, holds) in postconditions {
            text.extend(self.assertion(at, &holds, "a postcondition of NAME does not hold", "__builtin_mc_is_block"));
        }
        text
    }

    fn stand_in(&self, has_result: bool) -> Vec<Placed<'a>> {
        let mut text = self.fill("void *mc_other = __builtin_mc_some_static();", self.name, &[]);
        for clause in self.of_kind("requires") {
            text.extend(self.assertion(
                clause.at,
                &self.guarding_validity(clause.inner, "(mc_other = __builtin_mc_either(mc_other, $0), 1)"),
                "a precondition of NAME does not hold",
                "__CPROVER_r_ok",
            ));
        }
        let ((saving, postconditions), [targets, effects]) =
            (self.postconditions(), self.frame(["__builtin_mc_assign", "__builtin_mc_free"]));
        let result = if has_result { "$3 nondet_NAME(void); $3 __CPROVER_return_value = nondet_NAME();" } else { "" };
        let template = format!(
            "__builtin_mc_assuming(\"`NAME` is as its contract says\"); __builtin_mc_stand_in(); $0 $1 $2 {result}"
        );
        text.extend(self.fill(&template, self.name, &[&saving, &targets, &effects, &self.result]));
        text.extend(postconditions.iter().flat_map(|(at, holds)| self.assumption(*at, holds)));
        text.extend(self.fill(if has_result { "return __CPROVER_return_value;" } else { "" }, self.name, &[]));
        text
    }

    /// Puts the guard, in which `$0` is the pointer, before each test for valid memory.
    fn guarding_validity(&self, condition: &[Placed<'a>], guard: &str) -> Vec<Placed<'a>> {
        VALIDITY.into_iter().fold(condition.to_vec(), |condition, name| {
            let template = format!("({guard} && __CPROVER_{name}($0, $1))");
            replace_calls(&condition, name, |at, arguments| self.fill(&template, at, &split(arguments, ",")))
        })
    }

    /// A fresh pointer is given a new block.
    fn assumption(&self, at: Placed<'a>, condition: &[Placed<'a>]) -> Vec<Placed<'a>> {
        let template =
            "(__builtin_mc_choose() && (($0) = __builtin_mc_new($1), mc_other = __builtin_mc_either(mc_other, $0), 1))";
        let condition =
            replace_calls(condition, "is_fresh", |at, arguments| self.fill(template, at, &split(arguments, ",")));
        self.fill("__CPROVER_assume($0);", at, &[&condition])
    }

    /// A fresh pointer must pass the test, and lead to another object than `mc_other`, which may be any earlier one.
    fn assertion(&self, at: Placed<'a>, condition: &[Placed<'a>], fault: &str, test: &str) -> Vec<Placed<'a>> {
        let template = format!(
            "({test}($0, $1) && !__CPROVER_same_object($0, mc_other) && (mc_other = __builtin_mc_either(mc_other, $0), 1))"
        );
        let condition =
            replace_calls(condition, "is_fresh", |at, arguments| self.fill(&template, at, &split(arguments, ",")));
        self.fill(
            &format!("__builtin_mc_contract($0, \"{fault}\");"),
            at,
            &[&self.templates.condition(&condition, Polarity::Asserted)],
        )
    }

    /// The declarations of the old values, and the conditions in terms of those.
    fn postconditions(&self) -> (Vec<Placed<'a>>, Vec<(Placed<'a>, Vec<Placed<'a>>)>) {
        let (mut saving, mut count) = (Vec::new(), 0);
        let mut old = |at, value: &[Placed<'a>]| {
            count += 1;
            let name = self.fill(&format!("mc_old_{count}"), at, &[]);
            saving.extend(self.fill("__auto_type $0 = ($1);", at, &[&name, value]));
            name
        };
        let conditions =
            self.of_kind("ensures").map(|clause| (clause.at, replace_calls(clause.inner, "old", &mut old))).collect();
        (saving, conditions)
    }

    /// The declarations of the targets, and a call for each: of the first function to assign it, or the second to free it.
    fn frame(&self, functions: [&str; 2]) -> [Vec<Placed<'a>>; 2] {
        let (mut declarations, mut calls, mut count) = (Vec::new(), Vec::new(), 0);
        for (kind, function) in ["assigns", "frees"].into_iter().zip(functions) {
            for (at, list) in
                self.of_kind(kind).flat_map(|clause| split(clause.inner, ";").into_iter().map(|list| (clause.at, list)))
            {
                let (condition, targets) = match split(list, ":")[..] {
                    [condition, targets] if find(condition, &["?"]).is_none() => (condition.to_vec(), targets),
                    _ => (self.fill("1", at, &[]), list),
                };
                for target in split(targets, ",").into_iter().filter(|target| !target.is_empty()) {
                    count += 1;
                    let [start, size] = if kind == "frees" {
                        [target.to_vec(), self.fill("1", at, &[])]
                    } else {
                        self.bytes_of(at, target)
                    };
                    let names = ["start", "size"].map(|name| self.fill(&format!("mc_{name}_{count}"), at, &[]));
                    let template = "void *$0 = 0; unsigned long $1 = 0; if ($2) $0 = (void *) ($3), $1 = $4;";
                    declarations.extend(self.fill(template, at, &[&names[0], &names[1], &condition, &start, &size]));
                    calls.extend(self.fill(&format!("{function}($0, $1);"), at, &[&names[0], &names[1]]));
                }
            }
        }
        [declarations, calls]
    }

    /// The address and the size of a target.
    fn bytes_of(&self, at: Placed<'a>, target: &[Placed<'a>]) -> [Vec<Placed<'a>>; 2] {
        let target = without_parentheses(target);
        let call = target.first().and_then(Placed::primitive).zip(target.get(1..).and_then(|rest| group(rest, "(")));
        let (templates, arguments) = match call.map(|(name, (inner, _))| (name, split(inner, ","))) {
            Some(("object_whole", arguments)) => {
                (["__CPROVER_POINTER_OBJECT($0)", "__CPROVER_OBJECT_SIZE($0)"], arguments)
            }
            Some(("object_from", arguments)) => {
                (["$0", "__CPROVER_OBJECT_SIZE($0) - __CPROVER_POINTER_OFFSET($0)"], arguments)
            }
            Some(("object_upto", arguments)) => (["$0", "($1)"], arguments),
            Some(("typed_target", arguments)) => (["&($0)", "sizeof($0)"], arguments),
            _ => (["&($0)", "sizeof($0)"], vec![target]),
        };
        templates.map(|template| self.fill(template, at, &arguments))
    }
}
