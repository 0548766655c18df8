//! A value for each node, including those that are not found yet.

use std::ops::{Index, IndexMut};

use index_vec::IndexVec;

use super::NodeId;

/// A node has the default value until it is given another.
#[derive(Clone, Default)]
pub(crate) struct NodeMap<T> {
    values: IndexVec<NodeId, T>,
    default: T,
}

impl<T> NodeMap<T> {
    /// The nodes that are left out have the default value.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &T)> {
        self.values.iter_enumerated()
    }
}

impl<T> Index<NodeId> for NodeMap<T> {
    type Output = T;

    fn index(&self, node: NodeId) -> &T {
        self.values.get(node).unwrap_or(&self.default)
    }
}

impl<T: Default> IndexMut<NodeId> for NodeMap<T> {
    fn index_mut(&mut self, node: NodeId) -> &mut T {
        if node >= self.values.len() {
            self.values.raw.resize_with(node.index() + 1, T::default);
        }
        &mut self.values[node]
    }
}

impl<T: Default> FromIterator<(NodeId, T)> for NodeMap<T> {
    fn from_iter<I: IntoIterator<Item = (NodeId, T)>>(pairs: I) -> Self {
        let mut map = Self { values: IndexVec::new(), default: T::default() };
        pairs.into_iter().for_each(|(node, value)| map[node] = value);
        map
    }
}
