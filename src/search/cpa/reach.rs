//! The reachability algorithm, breadth first within a rank, with the pruning that lazy abstraction needs (Henzinger et al., 2002).

use std::collections::BTreeMap;

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Arg, Automaton, Cpa, ROOT, VertexId};
use crate::kernel::logic::Meter;
use crate::task::Stop;

/// A vertex, and an edge from its node with the edge's target.
type Transfer<A> = (VertexId, <A as Automaton>::Edge, <A as Automaton>::Node);

pub(crate) struct Reachability<A: Automaton, S> {
    automaton: A,
    pub arg: Arg<S, A::Node, A::Edge>,
    /// The key of each vertex, until it is pruned.
    keys: IndexVec<VertexId, Option<u64>>,
    partitions: FxHashMap<(A::Node, u64), Partition<A>>,
    /// By the rank of the node, and then by a ticket, which is negative for an urgent transfer.
    waitlist: BTreeMap<(A::Rank, i64), Transfer<A>>,
    tickets: i64,
    /// The vertices whose transfers all wait.
    waiting: FxHashSet<VertexId>,
}

struct Partition<A: Automaton> {
    reached: SmallVec<[VertexId; 2]>,
    /// The transfers whose results were dropped because the reached states cover them.
    stopped: Vec<Transfer<A>>,
}

impl<A: Automaton, S> Reachability<A, S> {
    pub fn new(automaton: A, initial: S) -> Result<Self, Stop> {
        let (arg, (partitions, waitlist, tickets, waiting)) =
            (Arg::new(automaton.entry(), initial), Default::default());
        let mut this = Self { automaton, arg, keys: index_vec![Some(0)], partitions, waitlist, tickets, waiting };
        this.wait_for(ROOT)?;
        Ok(this)
    }

    /// Goes on until it comes to a target. Without one, the reached states are closed under the edges.
    pub fn run<C: Cpa<A, State = S>>(
        &mut self,
        cpa: &mut C,
        precision: &C::Precision,
        meter: &Meter,
    ) -> Result<Option<VertexId>, Stop> {
        while let Some((_, transfer @ (vertex, edge, node))) = self.waitlist.pop_first() {
            meter.charge(1)?;
            self.waiting.remove(&vertex);
            if self.keys[vertex].is_none() {
                continue;
            }
            for state in cpa.transfer(&self.arg[vertex].state, precision, edge)? {
                let node = cpa.node_of(&state).unwrap_or(node);
                let state = cpa.adjust(state, precision, node);
                let key = cpa.partition(&state);
                if self.automaton.is_target(node) {
                    self.keys.push(Some(key));
                    return Ok(Some(self.arg.add(vertex, edge, node, state)));
                }
                let empty = || Partition { reached: SmallVec::new(), stopped: Vec::new() };
                let partition = self.partitions.entry((node, key)).or_insert_with(empty);
                if cpa.stop(&state, &partition.reached.iter().map(|&other| &self.arg[other].state).collect_vec()) {
                    partition.stopped.push(transfer);
                    continue;
                }
                let merge = |&other: &VertexId| Some((other, cpa.merge(&state, &self.arg[other].state)?));
                let changed = if let Some((other, mut merged)) = partition.reached.iter().find_map(merge) {
                    if self.automaton.may_close_cycle(self.arg[vertex].node, node) {
                        merged = cpa.widen(merged, &self.arg[other].state, precision);
                    }
                    self.arg[other].state = merged;
                    partition.stopped.push(transfer);
                    other
                } else {
                    partition.reached.push(self.keys.push(Some(key)));
                    self.arg.add(vertex, edge, node, state)
                };
                self.wait_for(changed)?;
            }
        }
        Ok(None)
    }

    /// Removes a vertex with its descendants, and takes up again the transfers that led to them or relied on them.
    pub fn prune(&mut self, pivot: VertexId) {
        for vertex in self.arg.subtree(pivot, |_| true) {
            let key = self.keys[vertex].take().map(|key| (self.arg[vertex].node, key));
            if let Some(partition) = key.and_then(|key| self.partitions.get_mut(&key)) {
                partition.reached.retain(|other| *other != vertex);
                std::mem::take(&mut partition.stopped).into_iter().for_each(|transfer| self.enqueue(transfer, false));
            }
        }
        if let Some((parent, edge)) = self.arg[pivot].parent {
            self.arg[parent].children.retain(|&child| child != pivot);
            self.enqueue((parent, edge, self.arg[pivot].node), true);
        }
    }

    /// The root comes first.
    pub fn reached(&self) -> Vec<VertexId> {
        self.arg.subtree(ROOT, |_| true)
    }

    /// Pairs of a vertex and one that may cover a successor of it, other than its children.
    pub fn coverings(&self) -> impl Iterator<Item = (VertexId, VertexId)> {
        let pairs = self.partitions.values().flat_map(|own| own.stopped.iter().cartesian_product(&own.reached));
        pairs.map(|(&(vertex, ..), &by)| (vertex, by))
    }

    /// Edges to a target go first: there is no use in exploring from a state that is about to be refined.
    fn wait_for(&mut self, vertex: VertexId) -> Result<(), Stop> {
        if self.waiting.insert(vertex) {
            for (edge, node) in self.automaton.successors(self.arg[vertex].node)? {
                self.enqueue((vertex, edge, node), self.automaton.is_target(node));
            }
        }
        Ok(())
    }

    fn enqueue(&mut self, transfer: Transfer<A>, is_urgent: bool) {
        self.tickets += 1;
        let ticket = if is_urgent { -self.tickets } else { self.tickets };
        self.waitlist.insert((self.automaton.rank(self.arg[transfer.0].node), ticket), transfer);
    }
}
