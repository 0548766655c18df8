//! Some of a system's blocks as a program of their own (Beyer, Henzinger, Majumdar and Rybalchenko, 2007).

use std::collections::{BTreeSet, VecDeque};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::is_about_state;
use crate::kernel::encode::{SummaryUse, old};
use crate::kernel::logic::{Contents, Kind, Operator, Symbol, Term, subterms};
use crate::kernel::program::Ty;
use crate::kernel::system::{Block, BlockId, ENTRY, NodeId, NodeMap, System};
use crate::task::Stop;

pub(crate) struct PathProgram<'g> {
    pub system: &'g dyn System,
    pub blocks: BTreeSet<BlockId>,
    /// For each node, the state symbols on which the way to a sink depends.
    pub symbols: NodeMap<BTreeSet<Term>>,
    outgoing: NodeMap<Vec<BlockId>>,
    incoming: NodeMap<Vec<BlockId>>,
}

/// The scalar state symbols in some terms, and the cells that they read at places that the state decides.
pub(crate) fn places_in(terms: impl IntoIterator<Item = Term>) -> Vec<Term> {
    let mut places = subterms(terms, |term| term.contains(Contents::STATE));
    places.retain(|term| matches!(term.kind(), Kind::Symbol(_) | Kind::Select(..)) && !term.contains(Contents::INPUT));
    places
}

impl<'g> PathProgram<'g> {
    /// All the blocks that a run may take, and those of the functions that it may call.
    pub fn whole(system: &'g dyn System) -> Result<Self, Stop> {
        let outgoing: Vec<_> = system.reachable()?.into_iter().map(|node| system.outgoing(node)).try_collect()?;
        Ok(Self::new(system, outgoing.into_iter().flatten().copied().collect()))
    }

    pub fn new(system: &'g dyn System, blocks: BTreeSet<BlockId>) -> Self {
        let (symbols, outgoing, incoming) = Default::default();
        let mut program = Self { system, blocks, symbols, outgoing, incoming };
        for &id in &program.blocks {
            program.outgoing[system.block(id).from].push(id);
            program.incoming[system.block(id).to].push(id);
        }
        let (encoding, mut pending) =
            (system.encoding(), program.blocks().map(|block| (block.from, block.guard)).collect_vec());
        for (node, &(ref call, exit)) in program.calls().collect_vec() {
            let old_values = encoding.inputs_of(call.callee).into_iter().map(old);
            for symbol in old_values.chain(encoding.outputs_of(call.callee)) {
                pending.push((exit, symbol));
                pending.extend(encoding.at_call(call, symbol).map(|value| (node, value)));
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
        system.meter().add(seen.len() as u64 / 8);
        program
    }

    pub fn blocks(&self) -> impl Iterator<Item = &'g Block> {
        self.blocks.iter().map(|&block| self.system.block(block))
    }

    pub fn outgoing(&self, node: NodeId) -> impl Iterator<Item = &'g Block> {
        self.outgoing[node].iter().map(|&block| self.system.block(block))
    }

    pub fn incoming(&self, node: NodeId) -> impl Iterator<Item = &'g Block> {
        self.incoming[node].iter().map(|&block| self.system.block(block))
    }

    /// The calls through summaries, each with the node of its caller.
    pub fn calls(&self) -> impl Iterator<Item = (NodeId, &'g (SummaryUse, NodeId))> {
        let nodes = self.outgoing.iter().filter(|(_, blocks)| !blocks.is_empty());
        nodes.flat_map(|(node, _)| self.system.calls(node).iter().map(move |call| (node, call)))
    }

    /// The nodes that need an invariant.
    pub fn inner_nodes(&self) -> Vec<NodeId> {
        let exits = self.calls().map(|(_, &(_, exit))| exit);
        self.blocks().map(|block| block.to).chain(exits).filter(|&node| !node.is_sink()).sorted().dedup().collect()
    }

    /// What the blocks from a node compute that matters: their guards, and the updates of the next symbols.
    pub fn terms_from(&self, node: NodeId) -> Vec<Term> {
        let terms =
            |block: &'g Block| self.symbols[block.to].iter().map(|&symbol| block.update(symbol)).chain([block.guard]);
        self.outgoing(node).flat_map(terms).collect()
    }

    /// The scalar symbols at a node, and the cells and quotients that any block uses and that can be named there.
    pub fn places(&self) -> NodeMap<Vec<Term>> {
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
        self.symbols.iter().map(|(node, _)| (node, at(node))).collect()
    }

    /// Whether a term has only the symbols that matter at a node.
    pub fn speaks_of(&self, node: NodeId, term: Term) -> bool {
        term.symbols(Contents::STATE).iter().all(|symbol| self.symbols[node].contains(symbol))
    }

    /// Whether some calls go through summaries.
    pub fn is_summarised(&self) -> bool {
        self.calls().next().is_some()
    }

    pub fn is_signed(&self, place: Term) -> bool {
        !matches!(self.system.type_of(place), Some(Ty::Int { signed: false, .. } | Ty::Pointer)) && place.width() > 1
    }

    /// For each node that can be reached, a shortest path to it.
    pub fn shortest_paths(&self) -> NodeMap<Vec<BlockId>> {
        let (mut paths, mut pending) = (NodeMap::<Vec<BlockId>>::default(), VecDeque::from([ENTRY]));
        while let Some(node) = pending.pop_front() {
            for &block in &self.outgoing[node] {
                let to = self.system.block(block).to;
                if paths[to].is_empty() {
                    paths[to] = [&paths[node][..], &[block]].concat();
                    pending.push_back(to);
                }
            }
        }
        paths
    }
}

impl dyn System + '_ {
    /// The type of a term that is a variable's symbol.
    pub fn type_of(&self, symbol: Term) -> Option<Ty> {
        self.variable(symbol, ENTRY).map(|(variable, _)| self.encoding().program.variables[variable].ty)
    }

    /// Whether a term reads the size or the life of an object.
    pub fn is_about_an_object(&self, place: Term) -> bool {
        let Kind::Select(map, _) = place.kind() else { return false };
        matches!(map.as_symbol(), Some(Symbol::State(slot)) if self.encoding().layout.is_about_objects(slot))
    }
}
