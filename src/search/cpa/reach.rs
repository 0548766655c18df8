//! The reachability algorithm, breadth first, with the pruning that lazy abstraction needs (Henzinger et al., 2002).

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Arg, Cpa, VertexId};
use crate::kernel::encode::{BlockId, Graph};
use crate::task::Stop;

pub(crate) struct Reachability<'g, C: Cpa> {
    graph: &'g Graph<'g>,
    pub arg: Arg<C::State>,
    partitions: FxHashMap<u64, Partition>,
    waitlist: VecDeque<(VertexId, BlockId)>,
    removed: FxHashSet<VertexId>,
}

#[derive(Default)]
struct Partition {
    reached: SmallVec<[VertexId; 2]>,
    /// The transfers whose results were dropped because the reached states cover them.
    stopped: Vec<(VertexId, BlockId)>,
}

impl<'g, C: Cpa> Reachability<'g, C> {
    pub fn new(graph: &'g Graph<'g>, cpa: &C) -> Self {
        let (partitions, waitlist, removed) = Default::default();
        let mut this = Self { graph, arg: Arg::new(cpa.initial()), partitions, waitlist, removed };
        this.wait_for(Arg::<C::State>::ROOT);
        this
    }

    /// Goes on until it comes to a sink. Without one, the reached states are closed under the blocks.
    pub fn run(&mut self, cpa: &mut C, precision: &C::Precision) -> Result<Option<VertexId>, Stop> {
        while let Some((vertex, block)) = self.waitlist.pop_front() {
            self.graph.encoding.meter.charge(1)?;
            if self.removed.contains(&vertex) {
                continue;
            }
            let node = self.graph.blocks()[block].to;
            for state in cpa.transfer(&self.arg[vertex].state, precision, block)? {
                if Graph::is_sink(node) {
                    return Ok(Some(self.arg.add(vertex, block, node, state)));
                }
                let key = cpa.partition(&state);
                for other in self.partitions.entry(key).or_default().reached.clone() {
                    if let Some(merged) = cpa.merge(&state, &self.arg[other].state) {
                        self.arg[other].state = merged;
                        self.wait_for(other);
                    }
                }
                let partition = self.partitions.entry(key).or_default();
                if cpa.stop(&state, &partition.reached.iter().map(|&other| &self.arg[other].state).collect::<Vec<_>>())
                {
                    partition.stopped.push((vertex, block));
                } else {
                    let child = self.arg.add(vertex, block, node, state);
                    partition.reached.push(child);
                    self.wait_for(child);
                }
            }
        }
        Ok(None)
    }

    /// Removes a vertex with its descendants, and takes up again the transfers that led to them or relied on them.
    pub fn prune(&mut self, cpa: &C, pivot: VertexId) {
        for vertex in self.arg.subtree(pivot, |_| true) {
            self.removed.insert(vertex);
            if let Some(partition) = self.partitions.get_mut(&cpa.partition(&self.arg[vertex].state)) {
                partition.reached.retain(|other| *other != vertex);
                self.waitlist.extend(partition.stopped.drain(..));
            }
        }
        if let Some((parent, block)) = self.arg[pivot].parent {
            self.arg[parent].children.retain(|&child| child != pivot);
            self.waitlist.push_front((parent, block));
        }
    }

    pub fn reached(&self) -> Vec<VertexId> {
        self.arg.subtree(Arg::<C::State>::ROOT, |_| true)
    }

    pub fn record_reached(&self) {
        self.graph.record_reached(self.reached().into_iter().map(|vertex| self.arg[vertex].node));
    }

    /// Blocks to a sink go first: there is no use in exploring from a state that is about to be refined.
    fn wait_for(&mut self, vertex: VertexId) {
        self.graph.record_visit(self.arg[vertex].node);
        for &block in &self.graph.nodes()[self.arg[vertex].node].outgoing {
            if Graph::is_sink(self.graph.blocks()[block].to) {
                self.waitlist.push_front((vertex, block));
            } else {
                self.waitlist.push_back((vertex, block));
            }
        }
    }
}
