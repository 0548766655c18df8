//! One function's automaton while it is built. Jumps merge locations, so that they cost no edge.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Reversed, Walker};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::kernel::program::{Edge, FunctionId, LocId, Op, Origin, Program, Span, VarId};

/// The ids of its locations are local, and are renumbered when it is committed to the program.
pub(super) struct Graph {
    edges: Vec<Edge>,
    /// The location that each was merged into, or itself.
    merged: IndexVec<LocId, LocId>,
    loop_heads: Vec<(LocId, Span)>,
    /// Where the next edge starts. No edge leaves it yet.
    pub here: LocId,
}

impl Graph {
    const ENTRY: LocId = LocId::from_raw_unchecked(0);
    pub const EXIT: LocId = LocId::from_raw_unchecked(1);

    pub fn new() -> Self {
        Self {
            edges: Vec::new(),
            merged: index_vec![Self::ENTRY, Self::EXIT],
            loop_heads: Vec::new(),
            here: Self::ENTRY,
        }
    }

    pub fn location(&mut self) -> LocId {
        self.merged.push(self.merged.next_idx())
    }

    /// Adds an edge from the current location, which stays current.
    pub fn edge_to(&mut self, to: LocId, op: Op, origin: Option<Origin>) {
        self.edges.push(Edge { from: self.here, to, op, origin });
    }

    pub fn step(&mut self, op: Op, origin: Option<Origin>) {
        let next = self.location();
        self.edge_to(next, op, origin);
        self.here = next;
    }

    /// Continues at a new location that no edge leads to, as after a jump.
    pub fn leave(&mut self) {
        self.here = self.location();
    }

    pub fn jump(&mut self, to: LocId) {
        let to = self.find(to);
        if to == self.here {
            self.edge_to(to, Op::Skip, None);
        } else {
            self.merged[self.here] = to;
        }
        self.leave();
    }

    /// Falls through to a location that no edge leaves yet.
    pub fn enter(&mut self, location: LocId) {
        self.jump(location);
        self.here = location;
    }

    pub fn mark_loop_head(&mut self, keyword: Option<Span>) {
        self.loop_heads.extend(keyword.map(|keyword| (self.here, keyword)));
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.edges.iter().filter_map(|edge| if let Op::Call(call) = &edge.op { Some(call.callee) } else { None })
    }

    /// The variables that are assigned on some way from `start` to one of the `ends` that does not pass `barrier`.
    pub fn assigned_between(&mut self, start: LocId, barrier: LocId, ends: &[LocId]) -> Vec<VarId> {
        let (start, barrier) = (self.find(start), self.find(barrier));
        let targets: Vec<_> = (0..self.edges.len()).map(|index| self.find(self.edges[index].to)).collect();
        let steps = || self.edges.iter().zip(&targets).filter(|(edge, _)| edge.from != barrier);
        let mut graph: DiGraphMap<_, (), FxBuildHasher> = steps().map(|(edge, &to)| (edge.from, to)).collect();
        let goal = self.merged.next_idx();
        graph.extend(ends.iter().map(|&end| (end, goal)).chain([(start, start), (goal, goal)]));
        let after: FxHashSet<_> = Dfs::new(&graph, start).iter(&graph).collect();
        let before: FxHashSet<_> = Dfs::new(Reversed(&graph), goal).iter(Reversed(&graph)).collect();
        let between = steps().filter(|(edge, to)| after.contains(&edge.from) && before.contains(to));
        between.flat_map(|(edge, _)| edge.op.targets()).copied().unique().collect()
    }

    fn find(&mut self, mut location: LocId) -> LocId {
        while self.merged[location] != location {
            self.merged[location] = self.merged[self.merged[location]];
            location = self.merged[location];
        }
        location
    }

    /// Adds the edges that the entry can reach to the function, in the order in which they were made.
    pub fn commit(mut self, function: FunctionId, program: &mut Program) {
        let (entry, exit) = (self.find(Self::ENTRY), self.find(Self::EXIT));
        let mut edges = std::mem::take(&mut self.edges);
        let mut successors: IndexVec<LocId, smallvec::SmallVec<[LocId; 2]>> =
            index_vec![Default::default(); self.merged.len()];
        for edge in &mut edges {
            edge.to = self.find(edge.to);
            successors[edge.from].push(edge.to);
        }
        let mut is_reachable: IndexVec<LocId, bool> = index_vec![false; self.merged.len()];
        let mut pending = vec![entry];
        while let Some(location) = pending.pop() {
            if !std::mem::replace(&mut is_reachable[location], true) {
                pending.extend(&successors[location]);
            }
        }
        edges.retain(|edge| is_reachable[edge.from]);

        let mut placed: IndexVec<LocId, Option<LocId>> = index_vec![None; self.merged.len()];
        let own_entry = program.functions[function].entry;
        placed[exit] = Some(program.functions[function].exit);
        if entry == exit || edges.iter().any(|edge| edge.to == entry) {
            let first = *placed[entry].get_or_insert_with(|| program.add_location(function));
            program.add_edge(own_entry, first, Op::Skip, None);
        } else {
            placed[entry] = Some(own_entry);
        }
        for Edge { from, to, op, origin } in edges {
            let [from, to] = [from, to].map(|end| *placed[end].get_or_insert_with(|| program.add_location(function)));
            program.add_edge(from, to, op, origin);
        }
        for (head, keyword) in std::mem::take(&mut self.loop_heads) {
            if let Some(head) = placed[self.find(head)] {
                program.locations[head].loop_keyword = Some(keyword);
            }
        }
    }
}
