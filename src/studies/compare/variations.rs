//! Three covering policies that keep a label as a tuple, with one slot for each refutation.

use std::collections::{BTreeMap, VecDeque};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::canonical::Canonical;
use crate::kernel::logic::Term;
use crate::search::cpa::{ROOT, VertexId};
use crate::search::engines::covering::{Covering, Refutation};
use crate::search::engines::impact::Tree;
use crate::search::engines::trace_abstraction::InterpolantAutomaton;
use crate::search::interpolate::Entailment;
use crate::task::Stop;

type Additions = Vec<(VertexId, Term)>;

#[derive(Default)]
struct Tuples {
    refutations: usize,
    slots: FxHashMap<VertexId, BTreeMap<usize, Term>>,
}

/// Variation 1, **which is unsound**: it compares only the slots that both vertices have.
///
/// They must have one in common, unless the covering label is true. Otherwise every new vertex would be covered at
/// once, and no loop would ever be entered.
#[derive(Default)]
pub(super) struct SameSlot(Tuples);

/// Variation 2: each formula of the covering vertex must follow from some one formula of the covered vertex.
#[derive(Default)]
pub(super) struct AnySlot(Tuples);

/// Variation 3: slot by slot, where a vertex's slot is what the refutation's canonical automaton knows after reading
/// the path to it. A slot that is not stored is true.
#[derive(Default)]
pub(super) struct FilledSlots {
    tuples: Tuples,
    automata: Vec<Canonical>,
    /// The automata that have a run to each vertex, and their states there.
    runs: FxHashMap<VertexId, Vec<(usize, usize)>>,
}

impl Tuples {
    /// Fills the next refutation's slot.
    fn add(&mut self, additions: Additions) -> Additions {
        for &(vertex, formula) in &additions {
            self.slots.entry(vertex).or_default().insert(self.refutations, formula);
        }
        self.refutations += 1;
        additions
    }

    fn of(&self, vertex: VertexId) -> impl Iterator<Item = (usize, Term)> {
        self.slots.get(&vertex).into_iter().flatten().map(|(&slot, &formula)| (slot, formula))
    }

    fn get(&self, vertex: VertexId, slot: usize) -> Option<Term> {
        self.slots.get(&vertex)?.get(&slot).copied()
    }
}

fn along(refutation: Refutation<'_>) -> impl Iterator<Item = (VertexId, Term)> {
    refutation.vertices.iter().copied().zip(refutation.interpolants.iter().copied())
}

/// Whether the test passes for each item. It stops at the first that fails.
fn each<T>(items: impl IntoIterator<Item = T>, test: impl FnMut(T) -> Result<bool, Stop>) -> Result<bool, Stop> {
    items.into_iter().map(test).process_results(|mut results| results.all(|passes| passes))
}

impl Covering for SameSlot {
    fn additions(&mut self, _: &Tree, refutation: Refutation, _: &mut Entailment) -> Result<Additions, Stop> {
        Ok(self.0.add(along(refutation).collect()))
    }

    fn is_covered(
        &mut self,
        tree: &Tree,
        vertex: VertexId,
        by: VertexId,
        entailment: &mut Entailment,
    ) -> Result<bool, Stop> {
        let shared = self.0.of(vertex).filter_map(|(slot, own)| Some((own, self.0.get(by, slot)?))).collect_vec();
        if shared.is_empty() {
            return Ok(tree[by].state.formula.is_true());
        }
        each(shared, |(own, other)| Ok(other.is_true() || entailment.implies(own, other)?))
    }

    fn stays_covered(
        &mut self,
        tree: &Tree,
        vertex: VertexId,
        (by, _): (VertexId, Term),
        entailment: &mut Entailment,
    ) -> Result<bool, Stop> {
        self.is_covered(tree, vertex, by, entailment)
    }
}

impl AnySlot {
    fn has_premise(&self, vertex: VertexId, conclusion: Term, entailment: &mut Entailment) -> Result<bool, Stop> {
        Ok(!each(self.0.of(vertex), |(_, own)| Ok(!entailment.implies(own, conclusion)?))?)
    }
}

impl Covering for AnySlot {
    fn additions(&mut self, _: &Tree, refutation: Refutation, _: &mut Entailment) -> Result<Additions, Stop> {
        Ok(self.0.add(along(refutation).filter(|(_, interpolant)| !interpolant.is_true()).collect()))
    }

    fn is_covered(
        &mut self,
        _: &Tree,
        vertex: VertexId,
        by: VertexId,
        entailment: &mut Entailment,
    ) -> Result<bool, Stop> {
        each(self.0.of(by), |(_, other)| self.has_premise(vertex, other, entailment))
    }

    fn stays_covered(
        &mut self,
        _: &Tree,
        vertex: VertexId,
        (_, added): (VertexId, Term),
        entailment: &mut Entailment,
    ) -> Result<bool, Stop> {
        self.has_premise(vertex, added, entailment)
    }
}

impl FilledSlots {
    /// Runs an automaton from a vertex's parent to the vertex. Gives what it knows there, and its state if it goes on.
    fn advance(&mut self, tree: &Tree, vertex: VertexId, (slot, state): (usize, usize)) -> (Term, Option<usize>) {
        let (automaton, (_, block)) = (&mut self.automata[slot], tree[vertex].parent.expect("the root is not read"));
        let Some(next) = automaton.read(state, block) else { return (Term::boolean(false), None) };
        let facts = automaton.facts(next);
        let goes_on = (!facts.is_empty()).then_some(next);
        self.runs.entry(vertex).or_default().extend(goes_on.map(|next| (slot, next)));
        (Term::all(facts.iter().copied().map(Canonical::formula).unique()), goes_on)
    }

    fn follows(
        &self,
        vertex: VertexId,
        (slot, other): (usize, Term),
        entailment: &mut Entailment,
    ) -> Result<bool, Stop> {
        self.tuples.get(vertex, slot).map_or(Ok(false), |own| entailment.implies(own, other))
    }
}

impl Covering for FilledSlots {
    /// The refuted path gets its slots from the automaton too, so that each label follows from its parent's.
    fn additions(
        &mut self,
        tree: &Tree,
        refutation: Refutation,
        entailment: &mut Entailment,
    ) -> Result<Additions, Stop> {
        let (slot, nodes) = (self.automata.len(), refutation.vertices.iter().map(|&vertex| tree[vertex].node));
        self.automata.push(Canonical::new(slot, nodes, refutation.blocks, refutation.interpolants, entailment)?);
        let (mut additions, mut pending) = (Vec::new(), VecDeque::from([(ROOT, 0)]));
        while let Some((parent, state)) = pending.pop_front() {
            for &child in &tree[parent].children {
                let (formula, next) = self.advance(tree, child, (slot, state));
                additions.extend((!formula.is_true()).then_some((child, formula)));
                pending.extend(next.map(|next| (child, next)));
            }
        }
        Ok(self.tuples.add(additions))
    }

    fn is_covered(
        &mut self,
        _: &Tree,
        vertex: VertexId,
        by: VertexId,
        entailment: &mut Entailment,
    ) -> Result<bool, Stop> {
        each(self.tuples.of(by), |other| self.follows(vertex, other, entailment))
    }

    fn stays_covered(
        &mut self,
        _: &Tree,
        vertex: VertexId,
        (_, added): (VertexId, Term),
        entailment: &mut Entailment,
    ) -> Result<bool, Stop> {
        self.follows(vertex, (self.automata.len() - 1, added), entailment)
    }

    fn first_label(&mut self, tree: &Tree, vertex: VertexId) -> Term {
        let runs = tree[vertex].parent.and_then(|(parent, _)| self.runs.get(&parent)).cloned().unwrap_or_default();
        let slots = runs.into_iter().map(|run| (run.0, self.advance(tree, vertex, run).0));
        let slots: BTreeMap<usize, Term> = slots.filter(|(_, formula)| !formula.is_true()).collect();
        let label = Term::all(slots.values().flat_map(|formula| formula.conjuncts()).unique());
        self.tuples.slots.insert(vertex, slots);
        label
    }
}
