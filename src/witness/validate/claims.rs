//! The C text of a witness as conditions of the program. The frontend reads it all in one go.

use indexmap::IndexSet;
use itertools::Itertools;

use super::sites::{Event, Site};
use crate::kernel::frontend::{Condition, Truth};
use crate::kernel::program::build;
use crate::kernel::program::{Expr, ExprKind, Program};
use crate::task::Stop;
use crate::witness::automaton::Claim;
use crate::witness::landmarks::identifiers;

/// Gives each condition's truth, or why it cannot be read.
pub(crate) type Reader<'a> = dyn Fn(&[Condition]) -> Result<Vec<Truth>, Stop> + 'a;

/// The conjuncts of a claim at a site.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Conjuncts(Vec<usize>);

pub(super) struct Claims<'p> {
    program: &'p Program,
    conditions: IndexSet<Condition>,
    meanings: Vec<Truth>,
    /// The conjuncts that were left out, each with the reason.
    pub unread: IndexSet<(String, String)>,
}

impl<'p> Claims<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, conditions: IndexSet::new(), meanings: Vec::new(), unread: IndexSet::new() }
    }

    pub fn add(&mut self, claim: &Claim, site: &Site) -> Conjuncts {
        let function = &self.program.functions[site.function].name;
        let is_here = claim.scope.as_ref().is_none_or(|scope| scope == function);
        let mut indices = Vec::new();
        for text in claim.text.split(';').flat_map(conjuncts) {
            let text = match text {
                "true" => "1",
                "false" => "0",
                text => text,
            };
            let names_variables = identifiers(text).any(|name| name != "result");
            match site.point.filter(|_| is_here || !names_variables) {
                // The functions of such a program are copies, whose variables the frontend knows nothing of.
                _ if names_variables && self.program.has_threads => {
                    self.unread.insert((text.to_owned(), "with threads, only `\\result` is read".into()));
                }
                Some(point) => {
                    let (text, result) = (text.replace("\\result", "__mc_result"), site.result(self.program));
                    let result = result.map(|variable| (variable, self.program.variables[variable].ty));
                    indices.push(
                        self.conditions
                            .insert_full(Condition { text, file: point.file, offset: point.offset, result })
                            .0,
                    );
                }
                None => drop(self.unread.insert((text.to_owned(), format!("its scope is not that of `{function}`")))),
            }
        }
        Conjuncts(indices)
    }

    pub fn read(&mut self, reader: &Reader) -> Result<(), Stop> {
        if !self.conditions.is_empty() {
            self.meanings = reader(&self.conditions.iter().cloned().collect_vec())?;
        }
        Ok(())
    }

    /// The conjunction of the parts that could be read, if there are any.
    pub fn meaning(&mut self, conjuncts: &Conjuncts, site: &Site) -> Option<Expr> {
        let mut parts = Vec::new();
        for &index in &conjuncts.0 {
            let reason = match &self.meanings[index] {
                Ok(expr) if site.event == Event::Entry && self.reads_locals(expr, site) => {
                    "it is not about the parameters"
                }
                Ok(expr) => {
                    parts.push(expr.clone());
                    continue;
                }
                Err(reason) => reason,
            };
            self.unread.insert((self.conditions[index].text.replace("__mc_result", "\\result"), reason.to_owned()));
        }
        parts.into_iter().tree_reduce(build::and)
    }

    /// At a function's entry, only its parameters have values.
    fn reads_locals(&self, expr: &Expr, site: &Site) -> bool {
        let is_local = matches!(expr.kind, ExprKind::Var(variable) if self.program.variables[variable].function.is_some()
            && !self.program.functions[site.function].parameters.contains(&variable));
        is_local || expr.operands().any(|operand| self.reads_locals(operand, site))
    }
}

/// Splits at the outermost `&&`, so that one name of a verifier's own does not cost the rest.
fn conjuncts(text: &str) -> Vec<&str> {
    let (mut pending, mut done) = (vec![text], Vec::new());
    while let Some(text) = pending.pop().map(str::trim) {
        // A megabyte of parentheses must not take quadratic time.
        let has_budget =
            done.len() + pending.len() < 1000 && text.bytes().take_while(|&byte| byte == b'(').count() < 1000;
        let outermost = outermost_bytes(text).collect_vec();
        let pairs = |operator: u8| {
            outermost.iter().tuple_windows().filter(move |&(&(first, left), &(second, right))| {
                left == operator && right == operator && second == first + 1
            })
        };
        let is_conjunction = pairs(b'|').next().is_none() && !outermost.iter().any(|(_, byte)| b"?,".contains(byte));
        let cuts = pairs(b'&').map(|(&(first, _), _)| first).collect_vec();
        match outermost[..] {
            [] => {}
            [(0, b'('), (_, b')')] if has_budget && text.ends_with(')') => pending.push(&text[1..text.len() - 1]),
            _ if has_budget && is_conjunction && !cuts.is_empty() => {
                let starts = [0].into_iter().chain(cuts.iter().map(|cut| cut + 2));
                let parts = starts.zip(cuts.iter().copied().chain([text.len()])).collect_vec();
                pending.extend(parts.into_iter().rev().map(|(start, end)| text.get(start..end).unwrap_or("&")));
            }
            _ => done.push(text),
        }
    }
    done
}

/// The bytes that no brackets enclose, with their offsets.
fn outermost_bytes(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut depth = 0i64;
    text.bytes().enumerate().filter(move |(_, byte)| {
        depth -= i64::from(b")]".contains(byte));
        let is_outermost = depth <= 0;
        depth += i64::from(b"([".contains(byte));
        is_outermost
    })
}

#[cfg(test)]
mod tests {
    use super::conjuncts;

    #[test]
    fn splits_only_where_the_whole_is_a_conjunction() {
        assert_eq!(conjuncts("((a<b && c[d[0]]>1)) && (x || y && z)"), ["a<b", "c[d[0]]>1", "x || y && z"]);
        assert_eq!(conjuncts("(a) & &b"), ["(a) & &b"]);
        assert_eq!(conjuncts("a && b ? c : d"), ["a && b ? c : d"]);
        assert_eq!(conjuncts("(int) (x)"), ["(int) (x)"]);
        assert_eq!(conjuncts("  "), [""; 0]);
    }
}
