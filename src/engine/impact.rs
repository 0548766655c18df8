//! Lazy abstraction with interpolants (McMillan, 2006). It computes no abstraction: labels only ever get interpolants.

use std::collections::BTreeSet;

use index_vec::{IndexVec, index_vec};

use super::{Occasionally, disjunctions};
use crate::cpa::{Arg, VertexId};
use crate::formula::{Graph, NodeId};
use crate::refine::{Finding, Refinement, Refiner};
use crate::task::Stop;
use crate::term::Term;

/// How many of the latest vertices at a node a forced covering is tried with.
const FORCED_COVERINGS: usize = 2;

const ROOT: VertexId = Arg::<Label>::ROOT;

struct Label {
    formula: Term,
    is_expanded: bool,
    covered_by: Option<VertexId>,
    covers: Vec<VertexId>,
    /// Whether an ancestor is covered or false.
    is_below_closed: bool,
}

struct Unwinding<'r, 'g> {
    graph: &'g Graph<'g>,
    refiner: &'r mut Refiner<'g>,
    tree: Arg<Label>,
    at_node: IndexVec<NodeId, Vec<VertexId>>,
    /// Holds every open leaf. Those at a sink come first, and then the oldest.
    leaves: BTreeSet<(bool, VertexId)>,
}

pub(super) fn search(refiner: &mut Refiner) -> Result<Finding, Stop> {
    let graph = refiner.graph;
    let (tree, at_node) = (Arg::new(Label::new()), index_vec![Vec::new(); graph.nodes().len()]);
    let mut unwinding = Unwinding { graph, refiner, tree, at_node, leaves: [(true, ROOT)].into() };
    let mut report = Occasionally::default();
    while let Some((_, leaf)) = unwinding.leaves.pop_first() {
        graph.encoding.meter.charge(1)?;
        if !unwinding.tree[leaf].state.is_open() || unwinding.tree[leaf].state.is_expanded {
            continue;
        }
        if Graph::is_sink(unwinding.tree[leaf].node) {
            if let Some(finding) = unwinding.refine(leaf)? {
                return Ok(finding);
            }
            if report.is_due() {
                graph.record_reached(unwinding.open_labels().map(|(node, _)| node));
                graph.record_formulas(unwinding.open_labels());
            }
        } else if !unwinding.close(leaf)? && !unwinding.force_cover(leaf)? {
            unwinding.expand(leaf);
        }
    }
    graph.record_reached(unwinding.open_labels().map(|(node, _)| node));
    Ok(Finding::Safe(disjunctions(graph, unwinding.open_labels())))
}

impl Label {
    fn new() -> Self {
        Self {
            formula: Term::boolean(true),
            is_expanded: false,
            covered_by: None,
            covers: Vec::new(),
            is_below_closed: false,
        }
    }

    fn is_closed(&self) -> bool {
        self.covered_by.is_some() || self.formula.is_false()
    }

    fn is_open(&self) -> bool {
        !self.is_closed() && !self.is_below_closed
    }
}

impl Unwinding<'_, '_> {
    fn expand(&mut self, vertex: VertexId) {
        let node = self.tree[vertex].node;
        self.graph.record_visit(node);
        self.tree[vertex].state.is_expanded = true;
        for &block in &self.graph.nodes()[node].outgoing {
            let to = self.graph.blocks()[block].to;
            let child = self.tree.add(vertex, block, to, Label::new());
            self.at_node[to].push(child);
            self.leaves.insert((!Graph::is_sink(to), child));
        }
    }

    fn refine(&mut self, sink: VertexId) -> Result<Option<Finding>, Stop> {
        let (vertices, blocks) = self.tree.path(ROOT, sink);
        match self.refiner.refine(&blocks, &self.formulas(&vertices))? {
            Refinement::Feasible(finding) => Ok(Some(finding)),
            Refinement::Interpolants(interpolants) => self.strengthen(&vertices, interpolants).map(|()| None),
        }
    }

    /// Conjoins interpolants onto a path, and then tries to cover the vertices that changed, from the top.
    fn strengthen(&mut self, vertices: &[VertexId], interpolants: Vec<Term>) -> Result<(), Stop> {
        let mut changed = Vec::new();
        for (&vertex, interpolant) in vertices.iter().zip(interpolants) {
            let old = self.tree[vertex].state.formula;
            if interpolant.is_false() || !self.refiner.entailment.implies(old, interpolant)? {
                let known = old.conjuncts();
                self.tree[vertex].state.formula =
                    Term::all(interpolant.conjuncts().into_iter().filter(|part| !known.contains(part)).chain([old]));
                self.release(vertex, Some(interpolant))?;
                changed.push(vertex);
            }
        }
        for vertex in changed {
            if self.tree[vertex].state.formula.is_false() {
                return self.shut_below(vertex);
            }
            if self.close(vertex)? {
                break;
            }
        }
        Ok(())
    }

    /// Covers the vertex if an earlier open one has a weaker label.
    fn close(&mut self, vertex: VertexId) -> Result<bool, Stop> {
        for other in self.earlier(vertex) {
            if self.refiner.entailment.implies(self.tree[vertex].state.formula, self.tree[other].state.formula)? {
                self.tree[vertex].state.covered_by = Some(other);
                self.tree[other].state.covers.push(vertex);
                return self.shut_below(vertex).map(|()| true);
            }
        }
        Ok(false)
    }

    /// Tries to derive an earlier vertex's label along the path from their nearest common ancestor.
    fn force_cover(&mut self, vertex: VertexId) -> Result<bool, Stop> {
        for other in self.earlier(vertex).into_iter().rev().take(FORCED_COVERINGS) {
            let ancestors: BTreeSet<VertexId> = self.tree.ancestry(other).collect();
            let fork = self.tree.ancestry(vertex).find(|ancestor| ancestors.contains(ancestor)).unwrap_or(ROOT);
            let (vertices, blocks) = self.tree.path(fork, vertex);
            if let Some(interpolants) =
                self.refiner.derive(&blocks, &self.formulas(&vertices), self.tree[other].state.formula)?
            {
                self.strengthen(&vertices, interpolants)?;
                return Ok(!self.tree[vertex].state.is_open());
            }
        }
        Ok(false)
    }

    /// Nothing at or below a closed vertex may cover.
    fn shut_below(&mut self, top: VertexId) -> Result<(), Stop> {
        let children = self.tree[top].children.clone();
        self.release(top, None)?;
        for vertex in
            children.into_iter().flat_map(|child| self.tree.subtree(child, Label::is_open)).collect::<Vec<_>>()
        {
            self.tree[vertex].state.is_below_closed = true;
            self.release(vertex, None)?;
        }
        Ok(())
    }

    /// Undoes the coverings that a vertex provides, except where the covered label implies what was `added` to it.
    fn release(&mut self, vertex: VertexId, added: Option<Term>) -> Result<(), Stop> {
        for covered in std::mem::take(&mut self.tree[vertex].state.covers) {
            if let Some(added) = added
                && self.refiner.entailment.implies(self.tree[covered].state.formula, added)?
            {
                self.tree[vertex].state.covers.push(covered);
                continue;
            }
            self.tree[covered].state.covered_by = None;
            if self.tree[covered].state.is_open() {
                for below in self.tree.subtree(covered, |label| !label.is_closed()) {
                    self.tree[below].state.is_below_closed = false;
                    self.leaves.insert((!Graph::is_sink(self.tree[below].node), below));
                }
            }
        }
        Ok(())
    }

    fn earlier(&self, vertex: VertexId) -> Vec<VertexId> {
        let earlier = self.at_node[self.tree[vertex].node].iter().copied().take_while(|&other| other < vertex);
        earlier.filter(|&other| self.tree[other].state.is_open()).collect()
    }

    fn formulas(&self, vertices: &[VertexId]) -> Vec<Term> {
        vertices.iter().map(|&vertex| self.tree[vertex].state.formula).collect()
    }

    fn open_labels(&self) -> impl Iterator<Item = (NodeId, Term)> {
        let vertices = self.tree.subtree(ROOT, Label::is_open).into_iter().map(|vertex| &self.tree[vertex]);
        vertices.filter(|vertex| vertex.state.is_open()).map(|vertex| (vertex.node, vertex.state.formula))
    }
}
