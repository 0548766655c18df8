//! A proof's invariants in the source's terms.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{CFormula, CVariable};
use crate::kernel::encode::{Encoding, Point, View};
use crate::kernel::logic::{Symbol, Term};
use crate::kernel::program::{Declaration, DeclarationId, ExprKind, FunctionId, LocId, Program, Span, VarId};
use crate::kernel::system::{Conjuncts, NodeId, NodeMap, System};

/// What holds whenever a run comes to a loop's head.
#[derive(Clone, Debug)]
pub(crate) struct LoopInvariant {
    /// It has a `loop_keyword`.
    pub head: LocId,
    /// A C expression without undefined behaviour over the variables in scope there; `1` if the proof says no more.
    pub text: String,
    /// For a `do` loop, the same for when a run comes to its test.
    pub before_test: Option<String>,
}

impl LoopInvariant {
    pub fn is_trivial(&self) -> bool {
        self.text == "1"
    }
}

pub(crate) fn trivial_invariants(program: &Program) -> Vec<LoopInvariant> {
    let heads = program.locations.iter_enumerated().filter(|(_, location)| location.loop_keyword.is_some());
    heads.map(|(head, _)| LoopInvariant { head, text: "1".into(), before_test: None }).collect()
}

/// A loop that is reached in several contexts gets the disjunction of their invariants. A node's formulas take its
/// constants for granted, so those that are still to be read are stated too.
pub(crate) fn loop_invariants(system: &dyn System, invariants: &Conjuncts) -> Vec<LoopInvariant> {
    let program = system.encoding().program;
    let (scopes, read) = (Scopes::of(program), read_later(system));
    let mut alternatives = BTreeMap::<LocId, Vec<CFormula>>::new();
    for node in system.nodes() {
        let Some(head) = system.location(node) else { continue };
        let Some(keyword) = program.locations[head].loop_keyword else { continue };
        let constants = system.node(node).constants().slots().filter_map(|(slot, value)| {
            let (variable, _, is_object) = system.encoding().layout.variable(slot)?;
            let is_wanted = !is_object && read[node].contains(variable.index()) && value.value().is_some();
            is_wanted.then(|| Term::symbol(Symbol::State(slot), value.width()).equals(value))
        });
        let invariant = Term::all(invariants[node].iter().copied()) & Term::all(constants);
        alternatives.entry(head).or_default().push(scopes.formula(
            system.encoding(),
            system.node(node).point,
            keyword,
            invariant,
        ));
    }
    let encoded = system.nodes().map(|node| system.node(node)).filter(|node| !node.edges().is_empty());
    let encoded: FxHashSet<Point> = encoded.map(|node| node.point).collect();
    let callees = system.nodes().flat_map(|node| system.calls(node)).map(|(call, _)| call.callee).unique();
    let unseen = callees.filter(|&callee| !encoded.contains(&Point::Entry(callee)));
    with_unseen(system.encoding(), alternatives, unseen)
}

/// The same for the cases of abstract interpretation.
pub(crate) fn loop_invariants_of_cases(
    encoding: &Encoding,
    view: &View,
    cases: &[(Point, Term)],
) -> Vec<LoopInvariant> {
    let (scopes, mut alternatives) = (Scopes::of(encoding.program), BTreeMap::<LocId, Vec<CFormula>>::new());
    for &(point, formula) in cases {
        if let Point::At(_, head) = point
            && let Some(keyword) = encoding.program.locations[head].loop_keyword
        {
            alternatives.entry(head).or_default().push(scopes.formula(encoding, point, keyword, formula));
        }
    }
    let summarised = view.summarised.iter().map(|&function| FunctionId::from_raw(function));
    with_unseen(
        encoding,
        alternatives,
        summarised.filter(|&id| !encoding.facts.calls.functions[id].may_fail_or_recurse),
    )
}

/// Nothing is known of the loops that the unseen functions may run, because the proof has not looked into those.
fn with_unseen(
    encoding: &Encoding,
    mut alternatives: BTreeMap<LocId, Vec<CFormula>>,
    unseen: impl Iterator<Item = FunctionId>,
) -> Vec<LoopInvariant> {
    let program = encoding.program;
    let unseen: FxHashSet<_> = unseen.flat_map(|callee| encoding.facts.calls.reached_from(callee)).collect();
    for LoopInvariant { head, .. } in trivial_invariants(program) {
        if unseen.contains(&program.locations[head].function) {
            alternatives.insert(head, vec![CFormula::of(Term::boolean(true), &|_| None)]);
        }
    }
    let invariant =
        |(head, alternatives)| LoopInvariant { head, text: CFormula::any(alternatives).to_string(), before_test: None };
    alternatives.into_iter().map(invariant).collect()
}

/// For each node, the variables that the blocks from there on read.
fn read_later(system: &dyn System) -> NodeMap<FixedBitSet> {
    let program = system.encoding().program;
    let read_next = |node: NodeId| {
        let mut read = FixedBitSet::with_capacity(program.variables.len());
        for expr in system.node(node).edges().iter().flat_map(|&edge| program.edges[edge].op.expressions()) {
            expr.walk(&mut |part| {
                if let ExprKind::Var(variable) = part.kind {
                    read.insert(variable.index());
                }
            });
        }
        (node, read)
    };
    let mut read: NodeMap<_> = system.nodes().map(read_next).collect();
    let blocks = system.nodes().flat_map(|node| system.node(node).blocks()).map(|&block| system.block(block));
    let (predecessors, mut pending) =
        (blocks.map(|block| (block.to, block.from)).into_group_map(), system.nodes().collect_vec());
    while let Some(node) = pending.pop() {
        let later = read[node].clone();
        for &earlier in predecessors.get(&node).into_iter().flatten() {
            if !later.is_subset(&read[earlier]) {
                read[earlier].union_with(&later);
                pending.push(earlier);
            }
        }
    }
    read
}

impl dyn System + '_ {
    /// The variable whose bits a symbol stands for, and whether that is the activation which a node sees.
    pub fn variable(&self, symbol: Term, node: NodeId) -> Option<(VarId, bool)> {
        variable_at(self.encoding(), self.node(node).point, symbol)
    }
}

fn variable_at(encoding: &Encoding, point: Point, symbol: Term) -> Option<(VarId, bool)> {
    let Some(Symbol::State(slot)) = symbol.as_symbol() else { return None };
    let (variable, activation, is_object) = encoding.layout.variable(slot)?;
    let is_seen = match (encoding.program.variables[variable].function, point) {
        (None, _) => activation == Some(0),
        (Some(function), Point::At(stack, _)) => {
            (function, activation) == (encoding.top(stack).function, Some(encoding.top(stack).activation))
        }
        _ => false,
    };
    (!is_object).then_some((variable, is_seen))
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

    /// What a formula says of the variables that are visible at a loop's keyword.
    fn formula(&self, encoding: &Encoding, point: Point, keyword: Span, formula: Term) -> CFormula {
        CFormula::of(formula, &|symbol| {
            let (variable, _) = variable_at(encoding, point, symbol).filter(|&(_, is_seen)| is_seen)?;
            let variable = &self.program.variables[variable];
            self.is_visible(variable.declaration?, keyword)
                .then(|| CVariable { name: variable.name.clone(), ty: variable.ty })
        })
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
