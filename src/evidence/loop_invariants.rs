//! A proof's invariants in the source's terms.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Invariants;
use crate::cfa::{DeclarationId, LocId, Program, Span};
use crate::formula::{Graph, NodeId};
use crate::term::{CVariable, Term, to_c};

/// What holds whenever a run comes to a loop's head.
#[derive(Clone, Debug)]
pub(crate) struct LoopInvariant {
    /// It has a `loop_keyword`.
    pub head: LocId,
    /// A C expression without undefined behaviour over the variables in scope there; `1` if the proof says no more.
    pub text: String,
}

pub(super) fn trivial(program: &Program) -> Vec<LoopInvariant> {
    let heads = program.locations.iter_enumerated().filter(|(_, location)| location.loop_keyword.is_some());
    heads.map(|(head, _)| LoopInvariant { head, text: "1".into() }).collect()
}

/// A loop that is reached in several contexts gets the disjunction of their invariants.
pub(super) fn as_c(graph: &Graph, invariants: &Invariants) -> Vec<LoopInvariant> {
    let program = graph.encoding.program;
    let mut texts = BTreeMap::<LocId, Vec<String>>::new();
    for (node, &invariant) in invariants.iter_enumerated() {
        if let Some((head, keyword)) =
            graph.location(node).and_then(|head| Some((head, program.locations[head].loop_keyword?)))
        {
            texts.entry(head).or_default().push(to_c(invariant, &|symbol| variable(graph, node, keyword, symbol)));
        }
    }
    let disjunction = |texts: Vec<String>| match &texts.into_iter().filter(|text| text != "0").unique().collect_vec()[..]
    {
        [] => "0".into(),
        [only] => only.clone(),
        several if several.iter().any(|text| text == "1") => "1".into(),
        several => several.iter().map(|text| format!("({text})")).join(" || "),
    };
    texts.into_iter().map(|(head, texts)| LoopInvariant { head, text: disjunction(texts) }).collect()
}

fn variable(graph: &Graph, node: NodeId, keyword: Span, symbol: Term) -> Option<CVariable> {
    let program = graph.encoding.program;
    let (variable, _) = graph.variable(symbol, node).filter(|&(_, is_seen)| is_seen)?;
    let variable = &program.variables[variable];
    is_visible(program, variable.declaration?, keyword)
        .then(|| CVariable { name: variable.name.clone(), ty: variable.ty })
}

/// A variable that a `for` declares counts as visible at its keyword, as witness validators have it.
fn is_visible(program: &Program, id: DeclarationId, keyword: Span) -> bool {
    let own = &program.declarations[id];
    let in_scope = program.declarations.iter_enumerated().filter(|(_, other)| {
        let is_in_header = other.span.start.line == keyword.start.line && other.scope.start > keyword.start.offset;
        other.name == own.name
            && other.span.file == keyword.file
            && (other.scope.contains(&keyword.start.offset) || is_in_header)
    });
    in_scope.max_by_key(|(_, other)| other.scope.start).is_some_and(|(innermost, _)| innermost == id)
}
