//! The abstract reachability graph: a tree of states, each at a node and reached from its parent by an edge.

use std::ops::{Index, IndexMut};

use index_vec::{IndexVec, define_index_type};

use crate::kernel::system::{BlockId, NodeId};

define_index_type! { pub(crate) struct VertexId = u32; }

pub(crate) const ROOT: VertexId = VertexId::from_raw_unchecked(0);

pub(crate) struct Vertex<S, N, E> {
    pub node: N,
    pub state: S,
    pub parent: Option<(VertexId, E)>,
    pub children: Vec<VertexId>,
}

/// A vertex is younger than its parent.
pub(crate) struct Arg<S, N = NodeId, E = BlockId>(IndexVec<VertexId, Vertex<S, N, E>>);

impl<S, N, E: Copy> Arg<S, N, E> {
    pub fn new(node: N, state: S) -> Self {
        Self([Vertex { node, state, parent: None, children: Vec::new() }].into_iter().collect())
    }

    pub fn add(&mut self, parent: VertexId, edge: E, node: N, state: S) -> VertexId {
        let child = self.0.push(Vertex { node, state, parent: Some((parent, edge)), children: Vec::new() });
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

    /// The vertices from an ancestor down to a vertex, and the edges between them.
    pub fn path(&self, from: VertexId, to: VertexId) -> (Vec<VertexId>, Vec<E>) {
        let mut vertices: Vec<VertexId> = self.ancestry(to).take_while(|&vertex| vertex >= from).collect();
        vertices.reverse();
        let edges = vertices[1..].iter().filter_map(|&vertex| self.0[vertex].parent).map(|(_, edge)| edge).collect();
        (vertices, edges)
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

impl<S, N, E> Index<VertexId> for Arg<S, N, E> {
    type Output = Vertex<S, N, E>;

    fn index(&self, vertex: VertexId) -> &Vertex<S, N, E> {
        &self.0[vertex]
    }
}

impl<S, N, E> IndexMut<VertexId> for Arg<S, N, E> {
    fn index_mut(&mut self, vertex: VertexId) -> &mut Vertex<S, N, E> {
        &mut self.0[vertex]
    }
}
