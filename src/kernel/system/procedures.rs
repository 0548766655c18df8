//! The program as procedures: the start function and those that a view summarises, each with its other callees inlined.
//!
//! A procedure is encoded when a block of it is first asked for. It is encoded whole, because a slot that has one closed
//! value whenever a run comes to a node is propagated (Wegman and Zadeck, 1991), and only all its blocks show that.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use elsa::FrozenVec;
use rustc_hash::FxHashMap;

use super::{Block, BlockId, Encoded, Node, NodeId, System};
use crate::kernel::encode::{Encoding, Exits, Point, State, SummaryUse, View};
use crate::kernel::logic::{Contents, Symbol};
use crate::kernel::program::FunctionId;
use crate::task::Stop;

pub(crate) struct Procedures<'a> {
    encoding: &'a Encoding<'a>,
    pub view: View,
    nodes: FrozenVec<Box<Node>>,
    blocks: FrozenVec<Box<Block>>,
    ids: RefCell<FxHashMap<Point, NodeId>>,
    /// The constants at the entry of each summarised function.
    shared_constants: State,
}

impl<'a> Procedures<'a> {
    pub fn new(encoding: &'a Encoding<'a>, view: View) -> Result<Self, Stop> {
        let (nodes, blocks, ids, shared_constants) = Default::default();
        let mut this = Self { encoding, view, nodes, blocks, ids, shared_constants };
        for point in [Point::Entry(encoding.program.start), Point::Error, Point::Beyond] {
            this.node_at(point);
        }
        this.encode(encoding.program.start, encoding.initial_state())?;
        // All other procedures run within these calls. What is constant after each of them is in no callee's footprint,
        // so it has that value all the while.
        let mut constants = None;
        for (call, _) in (0..this.node_count()).flat_map(|node| this.calls(NodeId::new(node))) {
            meet(&mut constants, &call.after, &State::default());
        }
        for (slot, term) in constants.unwrap_or_default().slots() {
            this.shared_constants.put(slot, encoding.layout.is_shared(slot).then_some(term));
        }
        Ok(this)
    }

    pub fn node_at(&self, point: Point) -> NodeId {
        *self.ids.borrow_mut().entry(point).or_insert_with(|| {
            self.nodes.push(Box::new(Node { point, encoded: OnceCell::new() }));
            NodeId::new(self.nodes.len() - 1)
        })
    }

    fn encode(&self, procedure: FunctionId, at_entry: State) -> Result<(), Stop> {
        let (entry, began) = (self.node_at(Point::Entry(procedure)), self.encoding.meter.spent());
        let mut constants = FxHashMap::from_iter([(entry, Some(at_entry))]);
        // The oldest node goes first, so that a loop settles before what follows it is explored.
        let (mut pending, mut found) = (BTreeSet::from([entry]), BTreeMap::new());
        while let Some(from) = pending.pop_first() {
            let before = constants[&from].clone().unwrap_or_default();
            let exits = self.encoding.exits(&self.view, self.node(from).point, &before)?;
            for (point, _, after, _) in &exits.blocks {
                let to = self.node_at(*point);
                if matches!(point, Point::At(..)) && meet(constants.entry(to).or_default(), after, &before) {
                    pending.insert(to);
                }
            }
            found.insert(from, (before, exits));
        }
        tracing::debug!(nodes = found.len(), effort = self.encoding.meter.spent() - began, "encoded a procedure");
        for (from, (constants, Exits { blocks, choices, calls, edges })) in found {
            let first = self.blocks.len();
            for (point, guard, updates, route) in blocks {
                debug_assert!(self.keeps_to_footprint(procedure, point, &updates, &constants));
                self.blocks.push(Box::new(Block { from, to: self.node_at(point), guard, updates, route }));
            }
            let outgoing = (first..self.blocks.len()).map(BlockId::new).collect();
            let with_exit = |call: SummaryUse| {
                let exit = self.node_at(Point::Exit(call.callee));
                (call, exit)
            };
            let calls = calls.into_iter().map(with_exit).collect();
            self.node(from).encoded.get_or_init(|| Encoded { outgoing, choices, calls, edges, constants });
        }
        Ok(())
    }

    /// Whether a block changes no shared slot that its procedure's callers take to be unchanged.
    fn keeps_to_footprint(&self, procedure: FunctionId, end: Point, updates: &State, constants: &State) -> bool {
        let is_allowed = |slot| {
            !self.encoding.layout.is_shared(slot)
                || self
                    .encoding
                    .footprint(procedure)
                    .iter()
                    .any(|symbol| symbol.as_symbol() == Some(Symbol::State(slot)))
        };
        matches!(end, Point::Error | Point::Beyond)
            || updates.differences(constants).iter().all(|change| is_allowed(change.0))
    }
}

impl System for Procedures<'_> {
    fn encoding(&self) -> &Encoding<'_> {
        self.encoding
    }

    fn outgoing(&self, id: NodeId) -> Result<&[BlockId], Stop> {
        let node = self.node(id);
        if let (Point::Entry(function), None) = (node.point, node.encoded.get()) {
            self.encode(function, self.shared_constants.clone())?;
        }
        Ok(node.blocks())
    }

    fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }

    fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn calls(&self, node: NodeId) -> &[(SummaryUse, NodeId)] {
        self.node(node).encoded.get().map_or(&[], |encoded| &encoded.calls)
    }
}

/// The first call takes the state's closed terms as the constants, and each later one drops the slots in which the state
/// differs. Says whether they changed. `closed` only saves work: slots that the state shares with it are not looked at.
fn meet(constants: &mut Option<State>, state: &State, closed: &State) -> bool {
    let is_first = constants.is_none();
    let constants = constants.get_or_insert_with(|| state.clone());
    let mut lost = constants.differences(if is_first { closed } else { state });
    lost.retain(|(_, own, _)| own.is_some_and(|term| !is_first || term.contains(Contents::VARIABLES)));
    lost.iter().for_each(|&(slot, ..)| constants.put(slot, None));
    is_first || !lost.is_empty()
}
