//! Lazy abstraction with interpolants (McMillan, 2006). It computes no abstraction: labels only ever get interpolants.

use std::collections::BTreeSet;

use super::covering::{Conjunction, Covering, Refutation};
use super::waitlist::{Order, Waitlist};
use super::{Finding, Occasionally, disjunctions};
use crate::kernel::logic::Term;
use crate::kernel::system::{BlockId, ENTRY, NodeId, NodeMap, System};
use crate::search::cpa::{Arg, ROOT, VertexId};
use crate::search::interpolate::{Refinement, Refiner};
use crate::task::Stop;
use crate::tuning::FORCED_COVERINGS;

pub(crate) struct Options<'a> {
    pub order: Order,
    /// Traces to take up before all others.
    pub first: &'a [Vec<BlockId>],
    pub forces_coverings: bool,
    /// Whether an interpolant may leave out what the label at its position already says.
    pub builds_on_labels: bool,
}

/// What an observer is told.
#[derive(Clone, Copy)]
pub(crate) enum Event {
    /// The vertex's children are added next.
    Expanded(VertexId),
    /// Vertices are numbered in the order in which they are added.
    Added {
        parent: VertexId,
        block: BlockId,
        label: Term,
    },
    /// If the path to the error vertex is infeasible, labels change next.
    Examined(VertexId),
    /// The other's label follows along the path to the vertex.
    Forced {
        vertex: VertexId,
        by: VertexId,
    },
    Labelled(VertexId, Term),
    Covered {
        vertex: VertexId,
        by: VertexId,
    },
    Uncovered(VertexId),
}

pub(crate) type Tree = Arg<Label>;

pub(crate) struct Label {
    pub formula: Term,
    is_expanded: bool,
    covered_by: Option<VertexId>,
    covers: Vec<VertexId>,
    /// Whether an ancestor is covered or false.
    is_below_closed: bool,
}

struct Unwinding<'r, 'g, C, O> {
    system: &'g dyn System,
    refiner: &'r mut Refiner<'g>,
    options: Options<'r>,
    covering: C,
    observe: O,
    tree: Tree,
    at_node: NodeMap<Vec<VertexId>>,
    /// Holds every open leaf.
    leaves: Waitlist<'r>,
}

pub(crate) fn search(refiner: &mut Refiner) -> Result<Finding, Stop> {
    let options = Options { order: Order::ErrorsFirst, first: &[], forces_coverings: true, builds_on_labels: true };
    search_with(refiner, options, Conjunction, |_| ())
}

pub(crate) fn search_with(
    refiner: &mut Refiner,
    options: Options,
    covering: impl Covering,
    observe: impl FnMut(Event),
) -> Result<Finding, Stop> {
    let (system, recorder) = (refiner.system, refiner.recorder);
    let (tree, at_node) = (Arg::new(ENTRY, Label::new()), NodeMap::default());
    let mut leaves = Waitlist::new(options.order, options.first);
    leaves.insert(&tree, ROOT);
    let mut unwinding = Unwinding { system, refiner, options, covering, observe, tree, at_node, leaves };
    let mut report = Occasionally::default();
    while let Some(leaf) = unwinding.leaves.pop() {
        system.meter().charge(1)?;
        if !unwinding.tree[leaf].state.is_open() || unwinding.tree[leaf].state.is_expanded {
            continue;
        }
        if unwinding.tree[leaf].node.is_sink() {
            if let Some(finding) = unwinding.refine(leaf)? {
                return Ok(finding);
            }
            if report.is_due() {
                recorder.hold_nodes(system, unwinding.open_labels().map(|(node, _)| node));
                recorder.hold_labels(system, unwinding.open_labels());
            }
        } else if !unwinding.close(leaf)? && !unwinding.force_cover(leaf)? {
            unwinding.expand(leaf)?;
        }
    }
    recorder.hold_nodes(system, unwinding.open_labels().map(|(node, _)| node));
    Ok(disjunctions(system, unwinding.open_labels()))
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

impl<C: Covering, O: FnMut(Event)> Unwinding<'_, '_, C, O> {
    fn expand(&mut self, parent: VertexId) -> Result<(), Stop> {
        let outgoing = self.system.outgoing(self.tree[parent].node)?;
        self.refiner.recorder.visit_node(self.system, self.tree[parent].node);
        self.tree[parent].state.is_expanded = true;
        (self.observe)(Event::Expanded(parent));
        for &block in outgoing {
            let to = self.system.block(block).to;
            let child = self.tree.add(parent, block, to, Label::new());
            let label = self.covering.first_label(&self.tree, child);
            self.tree[child].state.formula = label;
            self.at_node[to].push(child);
            self.leaves.insert(&self.tree, child);
            (self.observe)(Event::Added { parent, block, label });
        }
        Ok(())
    }

    fn refine(&mut self, sink: VertexId) -> Result<Option<Finding>, Stop> {
        (self.observe)(Event::Examined(sink));
        let (vertices, blocks) = &self.tree.path(ROOT, sink);
        let labels = if self.options.builds_on_labels { self.formulas(vertices) } else { Vec::new() };
        let interpolants = &match self.refiner.refine(blocks, &labels)? {
            Refinement::Feasible(trace) => return Ok(Some(Finding::Feasible(trace))),
            Refinement::Interpolants(interpolants) => interpolants,
        };
        self.strengthen(Refutation { vertices, blocks, interpolants }).map(|()| None)
    }

    /// Conjoins interpolants onto labels, and then tries to cover the vertices that changed, from the top.
    fn strengthen(&mut self, refutation: Refutation) -> Result<(), Stop> {
        let additions = self.covering.additions(&self.tree, refutation, &mut self.refiner.entailment)?;
        for &(vertex, added) in &additions {
            let label = &mut self.tree[vertex].state.formula;
            let known = label.conjuncts();
            *label = Term::all(added.conjuncts().into_iter().filter(|part| !known.contains(part)).chain([*label]));
            (self.observe)(Event::Labelled(vertex, *label));
            self.release(vertex, Some(added))?;
        }
        for (vertex, _) in additions {
            if self.tree[vertex].state.formula.is_false() {
                self.shut_below(vertex)?;
            } else if self.tree[vertex].state.is_open() {
                self.close(vertex)?;
            }
        }
        Ok(())
    }

    /// Covers the vertex if an earlier open one has a weaker label.
    fn close(&mut self, vertex: VertexId) -> Result<bool, Stop> {
        for by in self.earlier(vertex) {
            if self.covering.is_covered(&self.tree, vertex, by, &mut self.refiner.entailment)? {
                self.tree[vertex].state.covered_by = Some(by);
                self.tree[by].state.covers.push(vertex);
                (self.observe)(Event::Covered { vertex, by });
                return self.shut_below(vertex).map(|()| true);
            }
        }
        Ok(false)
    }

    /// Tries to derive an earlier vertex's label along the path from their nearest common ancestor.
    fn force_cover(&mut self, vertex: VertexId) -> Result<bool, Stop> {
        if !self.options.forces_coverings {
            return Ok(false);
        }
        for by in self.earlier(vertex).into_iter().rev().take(FORCED_COVERINGS) {
            let ancestors: BTreeSet<VertexId> = self.tree.ancestry(by).collect();
            let fork = self.tree.ancestry(vertex).find(|ancestor| ancestors.contains(ancestor)).unwrap_or(ROOT);
            let (vertices, blocks) = &self.tree.path(fork, vertex);
            if let Some(interpolants) =
                &self.refiner.derive(blocks, &self.formulas(vertices), self.tree[by].state.formula)?
            {
                (self.observe)(Event::Forced { vertex, by });
                self.strengthen(Refutation { vertices, blocks, interpolants })?;
                return Ok(!self.tree[vertex].state.is_open());
            }
        }
        Ok(false)
    }

    /// Nothing at or below a closed vertex may cover.
    fn shut_below(&mut self, top: VertexId) -> Result<(), Stop> {
        let children = self.tree[top].children.clone();
        let below: Vec<_> = children.into_iter().flat_map(|child| self.tree.subtree(child, Label::is_open)).collect();
        // All are shut before any is released, or a release would open a subtree that lies below `top` itself.
        for &vertex in &below {
            self.tree[vertex].state.is_below_closed = true;
        }
        [top].into_iter().chain(below).try_for_each(|vertex| self.release(vertex, None))
    }

    /// Undoes the coverings that a vertex provides, except those that survive what was `added` to its label.
    fn release(&mut self, vertex: VertexId, added: Option<Term>) -> Result<(), Stop> {
        for covered in std::mem::take(&mut self.tree[vertex].state.covers) {
            if let Some(added) = added
                && self.covering.stays_covered(&self.tree, covered, (vertex, added), &mut self.refiner.entailment)?
            {
                self.tree[vertex].state.covers.push(covered);
                continue;
            }
            self.tree[covered].state.covered_by = None;
            (self.observe)(Event::Uncovered(covered));
            if self.tree[covered].state.is_open() {
                for below in self.tree.subtree(covered, |label| !label.is_closed()) {
                    self.tree[below].state.is_below_closed = false;
                    self.leaves.insert(&self.tree, below);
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
