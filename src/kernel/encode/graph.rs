//! The program as a finite graph of blocks between cut points, each in its call context.
//!
//! A slot that has one closed value whenever a run comes to a node is propagated (Wegman and Zadeck, 1991), so the
//! formulas there never speak of it.

use std::collections::BTreeSet;

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;

use super::executor::{Cuts, Executor, Point, Policy, Recursion};
use super::state::State;
use super::summaries::SummaryUse;
use super::{Choice, Encoding};
use crate::kernel::logic::{Contents, Kind, Substitution, Symbol, Term};
use crate::kernel::program::{EdgeId, Expr, LocId, Ty, VarId};
use crate::task::Stop;

define_index_type! { pub(crate) struct NodeId = u32; }
define_index_type! { pub(crate) struct BlockId = u32; }

/// Only this module can make one, so a proof can carry it to the checker.
pub(crate) struct Graph<'a> {
    pub encoding: &'a Encoding<'a>,
    /// With the program, these decide the nodes and their numbers.
    pub cuts: Cuts,
    pub recursion: Recursion,
    nodes: IndexVec<NodeId, Node>,
    blocks: IndexVec<BlockId, Block>,
    ids: FxHashMap<Point, NodeId>,
}

pub(crate) struct Node {
    pub point: Point,
    pub outgoing: Vec<BlockId>,
    pub incoming: Vec<BlockId>,
    /// The inputs, the summaries and the edges of all the blocks that begin here.
    pub choices: Vec<Choice>,
    pub summary_uses: Vec<SummaryUse>,
    pub edges: Vec<EdgeId>,
    /// `None` until a block ends here.
    constants: Option<State>,
}

/// The blocks from one node exclude one another: its state and their inputs decide which is taken.
pub(crate) struct Block {
    pub from: NodeId,
    pub to: NodeId,
    pub guard: Term,
    /// Its edges in order, unless the cuts merge paths.
    pub route: Vec<EdgeId>,
    state: State,
}

impl Block {
    /// Turns formulas about the state at the block's end into formulas about its beginning and its inputs.
    pub fn backwards(&self) -> Substitution<impl FnMut(Symbol, Term) -> Option<Term>> {
        Substitution::new(|_, symbol| Some(self.state.value_of(symbol)))
    }

    pub fn update(&self, symbol: Term) -> Term {
        self.state.value_of(symbol)
    }
}

impl<'a> Graph<'a> {
    pub const ENTRY: NodeId = NodeId::from_raw_unchecked(0);
    pub const ERROR: NodeId = NodeId::from_raw_unchecked(1);
    pub const BEYOND: NodeId = NodeId::from_raw_unchecked(2);

    pub fn new(encoding: &'a Encoding<'a>, cuts: Cuts, recursion: Recursion) -> Result<Self, Stop> {
        let mut graph = Self {
            encoding,
            cuts,
            recursion,
            nodes: IndexVec::new(),
            blocks: IndexVec::new(),
            ids: FxHashMap::default(),
        };
        for point in [
            Point::At(encoding.enter(encoding.program.start, None), encoding.program.entry()),
            Point::Error,
            Point::Beyond,
        ] {
            graph.add_node(point);
        }
        graph.nodes[Self::ENTRY].constants = Some(encoding.initial_state());
        // The oldest node goes first, so that a loop settles before what follows it is explored.
        let (mut pending, mut found) = (BTreeSet::from([Self::ENTRY]), std::collections::BTreeMap::new());
        while let Some(from) = pending.pop_first() {
            let blocks = graph.explore(from, Policy::Cut(cuts, recursion))?;
            pending.extend(blocks.iter().filter(|block| graph.propagate(block)).map(|block| block.to));
            found.insert(from, blocks);
        }
        for block in found.into_values().flatten() {
            let (from, to, id) = (block.from, block.to, graph.blocks.push(block));
            graph.nodes[from].outgoing.push(id);
            graph.nodes[to].incoming.push(id);
        }
        Ok(graph)
    }

    pub fn nodes(&self) -> &IndexVec<NodeId, Node> {
        &self.nodes
    }

    pub fn blocks(&self) -> &IndexVec<BlockId, Block> {
        &self.blocks
    }

    pub fn node_at(&self, point: Point) -> NodeId {
        self.ids[&point]
    }

    pub fn is_sink(node: NodeId) -> bool {
        node == Self::ERROR || node == Self::BEYOND
    }

    pub fn location(&self, node: NodeId) -> Option<LocId> {
        match self.nodes[node].point {
            Point::At(_, location) => Some(location),
            Point::Error | Point::Beyond => None,
        }
    }

    /// Those of the [`Ty::BOOL`] conditions that are at a node's location, as formulas about its state.
    pub fn conditions(&self, node: NodeId, conditions: &[(LocId, Expr)]) -> Vec<Term> {
        let (Point::At(context, location), Some(constants)) = (self.nodes[node].point, &self.nodes[node].constants)
        else {
            return Vec::new();
        };
        let mut executor = Executor::new(self.encoding, Policy::Cut(Cuts::LoopHeads, Recursion::Summarised));
        executor.activation = self.encoding.context(context).activation;
        // The inputs stand for undefined results. Any guess at those will do for formulas that are only candidates.
        let mut guess =
            Substitution::new(|symbol, term: Term| matches!(symbol, Symbol::Input { .. }).then(|| term.with_value(0)));
        let here = conditions.iter().filter(|(place, _)| *place == location);
        here.flat_map(|(_, condition)| guess.apply(executor.evaluate(constants, condition).bits).conjuncts()).collect()
    }

    /// The variable whose bits a symbol stands for, and whether that is the activation which a node sees.
    pub fn variable(&self, symbol: Term, node: NodeId) -> Option<(VarId, bool)> {
        let Some(Symbol::State(slot)) = symbol.as_symbol() else { return None };
        let (variable, activation, is_object) = self.encoding.layout.variable(slot)?;
        let frame = if let Point::At(context, _) = self.nodes[node].point {
            Some(self.encoding.context(context))
        } else {
            None
        };
        let is_seen = match self.encoding.program.variables[variable].function {
            Some(function) => frame.is_some_and(|frame| (frame.function, frame.activation) == (function, activation)),
            None => activation == 0,
        };
        (!is_object).then_some((variable, is_seen))
    }

    /// That each of the wanted variables which has one value whenever a run comes to the node has that value.
    pub fn constants(&self, node: NodeId, is_wanted: impl Fn(VarId) -> bool) -> Term {
        let slots = self.nodes[node].constants.iter().flat_map(|state| state.differences(&State::default()));
        Term::all(slots.filter_map(|(slot, value, _)| {
            self.encoding
                .layout
                .variable(slot)
                .filter(|&(variable, _, is_object)| !is_object && is_wanted(variable))?;
            let value = value.filter(|value| value.value().is_some())?;
            Some(Term::symbol(Symbol::State(slot), value.width()).equals(value))
        }))
    }

    /// The type of a term that is a variable's symbol.
    pub fn type_of(&self, symbol: Term) -> Option<Ty> {
        self.variable(symbol, Self::ENTRY).map(|(variable, _)| self.encoding.program.variables[variable].ty)
    }

    /// Whether a term reads the size or the life of an object.
    pub fn is_about_an_object(&self, place: Term) -> bool {
        let Kind::Select(map, _) = place.kind() else { return false };
        matches!(map.as_symbol(), Some(Symbol::State(slot)) if self.encoding.layout.is_about_objects(slot))
    }

    fn add_node(&mut self, point: Point) -> NodeId {
        *self.ids.entry(point).or_insert_with(|| {
            let (outgoing, incoming, choices, summary_uses, edges) = Default::default();
            self.nodes.push(Node { point, outgoing, incoming, choices, summary_uses, edges, constants: None })
        })
    }

    fn explore(&mut self, from: NodeId, policy: Policy<'a>) -> Result<Vec<Block>, Stop> {
        let node = &mut self.nodes[from];
        let (Point::At(context, location), Some(constants)) = (node.point, &node.constants) else {
            return Ok(Vec::new());
        };
        let mut executor = Executor::new(self.encoding, policy);
        let exits = if let Policy::Cut(Cuts::LoopHeads, _) = executor.policy {
            let exits = executor.run(context, location, constants.clone())?.into_iter();
            exits.map(|(point, guard, state)| (point, guard, state, Vec::new())).collect()
        } else {
            executor.run_routes(context, location, constants)?
        };
        executor.visited.sort_unstable();
        executor.visited.dedup();
        (node.choices, node.edges, node.summary_uses) =
            (executor.choices, executor.visited, executor.summary_uses.clone());
        for call in executor.summary_uses {
            // Callers know nothing of an exit's constants, so its invariant has to state them.
            let exit = self.add_node(call.exit);
            self.nodes[exit].constants = Some(State::default());
        }
        Ok(exits
            .into_iter()
            .map(|(point, guard, state, route)| Block { from, to: self.add_node(point), guard, route, state })
            .collect())
    }

    /// Says whether the block's target has lost a constant, or is reached for the first time.
    fn propagate(&mut self, block: &Block) -> bool {
        let before = self.nodes[block.from].constants.clone().unwrap_or_default();
        let is_first = self.nodes[block.to].constants.is_none();
        let constants = self.nodes[block.to].constants.get_or_insert_with(|| block.state.clone());
        let lost: Vec<u32> = if is_first {
            let changes = block.state.differences(&before).into_iter();
            changes
                .filter(|(_, new, _)| new.is_some_and(|term| term.contains(Contents::VARIABLES)))
                .map(|(slot, ..)| slot)
                .collect()
        } else {
            constants
                .differences(&block.state)
                .into_iter()
                .filter(|(_, old, _)| old.is_some())
                .map(|(slot, ..)| slot)
                .collect()
        };
        lost.iter().for_each(|&slot| constants.put(slot, None));
        is_first || !lost.is_empty()
    }
}
