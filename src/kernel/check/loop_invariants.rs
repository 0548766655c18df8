//! A proof's invariants in the source's terms.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use index_vec::IndexVec;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Invariants;
use crate::explain::{CFormula, CVariable};
use crate::kernel::encode::{Graph, Node, NodeId};
use crate::kernel::logic::Term;
use crate::kernel::program::{Declaration, DeclarationId, ExprKind, LocId, Program, Span};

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

/// A loop that is reached in several contexts gets the disjunction of their invariants. The graph's formulas take its
/// constants for granted, so those that are still to be read are stated too.
pub(super) fn as_c(graph: &Graph, invariants: &Invariants) -> Vec<LoopInvariant> {
    let program = graph.encoding.program;
    let (scopes, read) = (Scopes::of(program), read_later(graph));
    let mut alternatives = BTreeMap::<LocId, Vec<CFormula>>::new();
    for (node, &invariant) in invariants.iter_enumerated() {
        let Some(head) = graph.location(node) else { continue };
        let Some(keyword) = program.locations[head].loop_keyword else { continue };
        let named = |symbol: Term| {
            let (variable, _) = graph.variable(symbol, node).filter(|&(_, is_seen)| is_seen)?;
            let variable = &program.variables[variable];
            let is_visible = scopes.is_visible(variable.declaration?, keyword);
            is_visible.then(|| CVariable { name: variable.name.clone(), ty: variable.ty })
        };
        let constants = graph.constants(node, |variable| read[node].contains(variable.index()));
        alternatives.entry(head).or_default().push(CFormula::of(invariant & constants, &named));
    }
    let invariant = |(head, alternatives)| LoopInvariant { head, text: CFormula::any(alternatives).to_string() };
    alternatives.into_iter().map(invariant).collect()
}

/// For each node, the variables that the blocks from there on read.
fn read_later(graph: &Graph) -> IndexVec<NodeId, FixedBitSet> {
    let program = graph.encoding.program;
    let read_next = |node: &Node| {
        let mut read = FixedBitSet::with_capacity(program.variables.len());
        for expr in node.edges.iter().flat_map(|&edge| program.edges[edge].op.expressions()) {
            expr.walk(&mut |part| {
                if let ExprKind::Var(variable) = part.kind {
                    read.insert(variable.index());
                }
            });
        }
        read
    };
    let mut read: IndexVec<NodeId, _> = graph.nodes().iter().map(read_next).collect();
    let mut pending = graph.nodes().indices().collect_vec();
    while let Some(node) = pending.pop() {
        let later = read[node].clone();
        for earlier in graph.nodes()[node].incoming.iter().map(|&block| graph.blocks()[block].from) {
            if !later.is_subset(&read[earlier]) {
                read[earlier].union_with(&later);
                pending.push(earlier);
            }
        }
    }
    read
}

struct Scopes<'p> {
    program: &'p Program,
    by_name: FxHashMap<&'p str, Vec<DeclarationId>>,
}

impl<'p> Scopes<'p> {
    fn of(program: &'p Program) -> Self {
        let names = program.declarations.iter_enumerated().map(|(id, declaration)| (&*declaration.name, id));
        Self { program, by_name: names.into_group_map().into_iter().collect() }
    }

    fn is_visible(&self, id: DeclarationId, keyword: Span) -> bool {
        let declarations = &self.program.declarations;
        let namesakes = self.by_name[&*declarations[id].name].iter().copied();
        let in_scope = namesakes.filter(|&other| self.is_in_scope(&declarations[other], keyword));
        in_scope.max_by_key(|&other| declarations[other].scope.start) == Some(id)
    }

    /// What a `for` declares counts as in scope at its keyword, as witness validators have it.
    fn is_in_scope(&self, declaration: &Declaration, keyword: Span) -> bool {
        let between = keyword.start.offset as usize..declaration.span.start.offset as usize;
        let is_in_header = |text: &[u8]| text.starts_with(b"for") && !text.contains(&b';');
        declaration.span.file == keyword.file
            && (declaration.scope.contains(&keyword.start.offset)
                || self.program.files[keyword.file].bytes.get(between).is_some_and(is_in_header))
    }
}
