//! The abstract reachability graph: a tree of states, each at a node and reached from its parent by a block.

use std::ops::{Index, IndexMut};

use index_vec::{IndexVec, define_index_type};

use crate::kernel::encode::{BlockId, Graph, NodeId};

define_index_type! { pub(crate) struct VertexId = u32; }

pub(crate) struct Vertex<S> {
    pub node: NodeId,
    pub state: S,
    pub parent: Option<(VertexId, BlockId)>,
    pub children: Vec<VertexId>,
}

/// A vertex is younger than its parent.
pub(crate) struct Arg<S>(IndexVec<VertexId, Vertex<S>>);

impl<S> Arg<S> {
    pub const ROOT: VertexId = VertexId::from_raw_unchecked(0);

    pub fn new(state: S) -> Self {
        Self([Vertex { node: Graph::ENTRY, state, parent: None, children: Vec::new() }].into_iter().collect())
    }

    pub fn add(&mut self, parent: VertexId, block: BlockId, node: NodeId, state: S) -> VertexId {
        let child = self.0.push(Vertex { node, state, parent: Some((parent, block)), children: Vec::new() });
        self.0[parent].children.push(child);
        child
    }

    /// How many vertices were ever added.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// The vertex, its parent and so on up to the root.
    pub fn ancestry(&self, vertex: VertexId) -> impl Iterator<Item = VertexId> {
        std::iter::successors(Some(vertex), |&vertex| self.0[vertex].parent.map(|(parent, _)| parent))
    }

    /// The vertices from an ancestor down to a vertex, and the blocks between them.
    pub fn path(&self, from: VertexId, to: VertexId) -> (Vec<VertexId>, Vec<BlockId>) {
        let mut vertices: Vec<VertexId> = self.ancestry(to).take_while(|&vertex| vertex >= from).collect();
        vertices.reverse();
        let blocks = vertices[1..].iter().filter_map(|&vertex| self.0[vertex].parent).map(|(_, block)| block).collect();
        (vertices, blocks)
    }

    /// The vertex and its descendants, except for those below a vertex that fails the test.
    pub fn subtree(&self, top: VertexId, goes_below: impl Fn(&S) -> bool) -> Vec<VertexId> {
        let (mut found, mut next) = (vec![top], 0);
        while let Some(vertex) = found.get(next).map(|&vertex| &self.0[vertex]) {
            found.extend(vertex.children.iter().filter(|_| goes_below(&vertex.state)));
            next += 1;
        }
        found
    }
}

impl<S> Index<VertexId> for Arg<S> {
    type Output = Vertex<S>;

    fn index(&self, vertex: VertexId) -> &Vertex<S> {
        &self.0[vertex]
    }
}

impl<S> IndexMut<VertexId> for Arg<S> {
    fn index_mut(&mut self, vertex: VertexId) -> &mut Vertex<S> {
        &mut self.0[vertex]
    }
}
