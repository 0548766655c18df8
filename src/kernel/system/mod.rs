//! What engines explore and certificates annotate: nodes, and the blocks between them.

mod induction;
mod node_map;
mod procedures;
pub(crate) mod quantifiers;
mod unfolding;

use std::cell::OnceCell;

use index_vec::define_index_type;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

pub(crate) use induction::{Conjuncts, Premise};
pub(crate) use node_map::NodeMap;
pub(crate) use procedures::Procedures;
pub(crate) use quantifiers::{by_cases, instances};
pub(crate) use unfolding::Unfolding;

use crate::kernel::encode::{Choice, Encoding, Point, State, SummaryUse};
use crate::kernel::logic::{Meter, Substitution, Symbol, Term};
use crate::kernel::program::{EdgeId, LocId};
use crate::task::Stop;

define_index_type! { pub(crate) struct NodeId = u32; }
define_index_type! { pub(crate) struct BlockId = u32; }

/// Where every run begins, in any state.
pub(crate) const ENTRY: NodeId = NodeId::from_raw_unchecked(0);
pub(crate) const ERROR: NodeId = NodeId::from_raw_unchecked(1);
pub(crate) const BEYOND: NodeId = NodeId::from_raw_unchecked(2);

/// Nodes and blocks are numbered in the order in which they are found, and never change.
pub(crate) trait System {
    fn encoding(&self) -> &Encoding<'_>;

    /// The blocks that begin at a node, which are encoded when they are first asked for. The state and the inputs decide
    /// where a run goes, and in which state it comes there.
    fn outgoing(&self, node: NodeId) -> Result<&[BlockId], Stop>;

    fn block(&self, id: BlockId) -> &Block;

    fn node(&self, id: NodeId) -> &Node;

    /// How many nodes have been found so far.
    fn node_count(&self) -> usize;

    /// The calls in a node's blocks whose effects the blocks leave open, each with the node of its callee's exit.
    fn calls(&self, node: NodeId) -> &[(SummaryUse, NodeId)];
}

pub(crate) struct Node {
    pub point: Point,
    encoded: OnceCell<Encoded>,
}

/// About all the blocks that begin at one node.
struct Encoded {
    outgoing: Vec<BlockId>,
    choices: Vec<Choice>,
    calls: Vec<(SummaryUse, NodeId)>,
    edges: Vec<EdgeId>,
    constants: State,
}

#[derive(Clone)]
pub(crate) struct Block {
    pub from: NodeId,
    pub to: NodeId,
    pub guard: Term,
    /// The state at its end, in terms of the state at its beginning and its inputs.
    pub updates: State,
    /// Its edges in order, unless the cuts merge paths.
    pub route: Vec<EdgeId>,
}

/// Each of these is empty until the node's blocks are encoded.
impl Node {
    pub fn blocks(&self) -> &[BlockId] {
        self.encoded.get().map_or(&[], |encoded| &encoded.outgoing)
    }

    pub fn choices(&self) -> &[Choice] {
        self.encoded.get().map_or(&[], |encoded| &encoded.choices)
    }

    pub fn edges(&self) -> &[EdgeId] {
        self.encoded.get().map_or(&[], |encoded| &encoded.edges)
    }

    /// The slots that have one closed value whenever a run comes here. The blocks take that for granted.
    pub fn constants(&self) -> State {
        self.encoded.get().map(|encoded| encoded.constants.clone()).unwrap_or_default()
    }
}

impl NodeId {
    pub fn is_sink(self) -> bool {
        self == ERROR || self == BEYOND
    }
}

impl Block {
    /// Turns formulas about the state at the block's end into formulas about its beginning and its inputs.
    pub fn backwards(&self) -> Substitution<impl FnMut(Symbol, Term) -> Option<Term>> {
        Substitution::new(|_, symbol| Some(self.update(symbol)))
    }

    pub fn update(&self, symbol: Term) -> Term {
        self.updates.value_of(symbol)
    }
}

impl dyn System + '_ {
    pub fn meter(&self) -> &Meter<'_> {
        self.encoding().meter
    }

    /// Those that have been found so far.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.node_count()).map(NodeId::new)
    }

    pub fn location(&self, node: NodeId) -> Option<LocId> {
        self.encoding().location_of(self.node(node).point)
    }

    /// The nodes to which blocks lead from the entry, in order. It encodes them all.
    pub fn reachable(&self) -> Result<Vec<NodeId>, Stop> {
        let (mut found, mut next) = (IndexSet::<_, FxBuildHasher>::from_iter([ENTRY]), 0);
        while let Some(&node) = found.get_index(next) {
            found.extend(self.outgoing(node)?.iter().map(|&block| self.block(block).to));
            next += 1;
        }
        found.sort_unstable();
        Ok(found.into_iter().collect())
    }
}
