//! Some of a graph's blocks as a program of their own (Beyer, Henzinger, Majumdar and Rybalchenko, 2007).

use std::collections::{BTreeSet, VecDeque};

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::is_about_state;
use crate::kernel::check::needed_conjuncts;
use crate::kernel::encode::{Block, BlockId, Conjuncts, Graph, NodeId};
use crate::kernel::logic::{Contents, Kind, Operator, Symbol, Term, subterms};
use crate::kernel::program::Ty;
use crate::task::Stop;

pub(crate) struct PathProgram<'g> {
    pub graph: &'g Graph<'g>,
    pub blocks: BTreeSet<BlockId>,
    /// For each node, the state symbols on which the way to a sink depends.
    pub symbols: IndexVec<NodeId, BTreeSet<Term>>,
}

/// The scalar state symbols in some terms, and the cells that they read at places that the state decides.
pub(crate) fn places_in(terms: impl IntoIterator<Item = Term>) -> Vec<Term> {
    let mut places = subterms(terms, |term| term.contains(Contents::STATE));
    places.retain(|term| matches!(term.kind(), Kind::Symbol(_) | Kind::Select(..)) && !term.contains(Contents::INPUT));
    places
}

impl<'g> PathProgram<'g> {
    pub fn whole(graph: &'g Graph<'g>) -> Self {
        Self::new(graph, graph.blocks().indices().collect())
    }

    pub fn new(graph: &'g Graph<'g>, blocks: BTreeSet<BlockId>) -> Self {
        let mut program = Self { graph, blocks, symbols: index_vec![BTreeSet::new(); graph.nodes().len()] };
        let mut pending = program.blocks().map(|block| (block.from, block.guard)).collect_vec();
        let calls = graph
            .nodes()
            .iter_enumerated()
            .flat_map(|(node, place)| place.summary_uses.iter().map(move |call| (node, call)));
        for (node, call) in calls {
            for symbol in call.own_symbols() {
                pending.push((graph.node_at(call.exit), symbol));
                pending.extend(graph.encoding.after_call(call, symbol).map(|value| (node, value)));
            }
        }
        let mut seen = FxHashSet::default();
        while let Some((node, term)) = pending.pop() {
            if !term.contains(Contents::STATE) || !seen.insert((node, term)) {
                continue;
            }
            pending.extend(term.kind().operands().into_iter().map(|operand| (node, operand)));
            if let Some(Symbol::State(_)) = term.as_symbol() {
                program.symbols[node].insert(term);
                pending.extend(program.incoming(node).map(|block| (block.from, block.update(term))));
            }
        }
        graph.encoding.meter.add(seen.len() as u64 / 8);
        program
    }

    pub fn blocks(&self) -> impl Iterator<Item = &'g Block> {
        self.blocks.iter().map(|&block| &self.graph.blocks()[block])
    }

    pub fn outgoing(&self, node: NodeId) -> impl Iterator<Item = &'g Block> {
        self.among(&self.graph.nodes()[node].outgoing)
    }

    pub fn incoming(&self, node: NodeId) -> impl Iterator<Item = &'g Block> {
        self.among(&self.graph.nodes()[node].incoming)
    }

    /// The nodes that need an invariant.
    pub fn inner_nodes(&self) -> Vec<NodeId> {
        let exits =
            self.graph.nodes().iter().flat_map(|node| &node.summary_uses).map(|call| self.graph.node_at(call.exit));
        self.blocks()
            .map(|block| block.to)
            .chain(exits)
            .filter(|&node| !Graph::is_sink(node))
            .sorted()
            .dedup()
            .collect()
    }

    /// What the blocks from a node compute that matters: their guards, and the updates of the next symbols.
    pub fn terms_from(&self, node: NodeId) -> Vec<Term> {
        let terms =
            |block: &'g Block| self.symbols[block.to].iter().map(|&symbol| block.update(symbol)).chain([block.guard]);
        self.outgoing(node).flat_map(terms).collect()
    }

    /// The scalar symbols at a node, and the cells and quotients that any block uses and that can be named there.
    pub fn places(&self) -> IndexVec<NodeId, Vec<Term>> {
        let terms = self.inner_nodes().into_iter().flat_map(|node| self.terms_from(node)).collect_vec();
        let is_quotient = |term: &Term| match term.unextended().map_or(*term, |(narrow, _)| narrow).kind() {
            Kind::Binary(Operator::Divide { .. }, dividend, _) => dividend.as_symbol().is_some(),
            Kind::Extract(whole, 1..) => whole.as_symbol().is_some() && whole.width() == term.width(),
            _ => false,
        };
        let quotients = subterms(terms.iter().copied(), |_| true).into_iter().filter(is_quotient);
        let read = places_in(terms.clone()).into_iter().chain(quotients.filter(|&term| is_about_state(term)));
        let cells = read.filter(|place| place.as_symbol().is_none() && place.size() < 16).collect_vec();
        let at = |node: NodeId| {
            let scalars = self.symbols[node].iter().copied().filter(|symbol| !symbol.is_map());
            scalars.chain(cells.iter().copied().filter(|&cell| self.speaks_of(node, cell))).collect()
        };
        self.symbols.indices().map(at).collect()
    }

    /// Whether a term has only the symbols that matter at a node.
    pub fn speaks_of(&self, node: NodeId, term: Term) -> bool {
        term.symbols(Contents::STATE).iter().all(|symbol| self.symbols[node].contains(symbol))
    }

    /// Whether recursive calls go through summaries.
    pub fn is_summarised(&self) -> bool {
        self.graph.nodes().iter().any(|node| !node.summary_uses.is_empty())
    }

    pub fn is_signed(&self, place: Term) -> bool {
        !matches!(self.graph.type_of(place), Some(Ty::Int { signed: false, .. } | Ty::Pointer)) && place.width() > 1
    }

    /// For each node that can be reached, a shortest path to it.
    pub fn shortest_paths(&self) -> IndexVec<NodeId, Vec<BlockId>> {
        let (mut paths, mut pending) = (index_vec![Vec::new(); self.symbols.len()], VecDeque::from([Graph::ENTRY]));
        while let Some(node) = pending.pop_front() {
            for &block in self.graph.nodes()[node].outgoing.iter().filter(|block| self.blocks.contains(block)) {
                let to = self.graph.blocks()[block].to;
                if paths[to].is_empty() {
                    paths[to] = [&paths[node][..], &[block]].concat();
                    pending.push_back(to);
                }
            }
        }
        paths
    }

    /// Few of the conjuncts that keep each other and exclude the sinks, if there are such.
    pub fn proof_among(&self, conjuncts: &Conjuncts) -> Result<Option<Conjuncts>, Stop> {
        let goals = [Graph::ERROR, Graph::BEYOND].map(|sink| (sink, Term::boolean(false)));
        needed_conjuncts(self.graph, conjuncts, &goals, &|block| self.blocks.contains(&block))
    }

    fn among(&self, blocks: &'g [BlockId]) -> impl Iterator<Item = &'g Block> {
        blocks.iter().filter(|block| self.blocks.contains(block)).map(|&block| &self.graph.blocks()[block])
    }
}
