//! The order in which the leaves of an unwinding are taken up.

use std::collections::BTreeSet;

use crate::kernel::system::BlockId;
use crate::search::cpa::{Arg, ROOT, VertexId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[expect(clippy::enum_variant_names, reason = "they are the values of --order")]
pub(crate) enum Order {
    /// Error vertices, and then the oldest vertex
    #[default]
    ErrorsFirst,
    /// The oldest vertex
    BreadthFirst,
    /// The newest vertex
    DepthFirst,
}

pub(super) struct Waitlist<'a> {
    order: Order,
    /// The vertices along these traces go before all others, trace by trace.
    first: &'a [Vec<BlockId>],
    waiting: BTreeSet<(usize, i64, VertexId)>,
}

impl<'a> Waitlist<'a> {
    pub fn new(order: Order, first: &'a [Vec<BlockId>]) -> Self {
        Self { order, first, waiting: BTreeSet::new() }
    }

    pub fn insert<S>(&mut self, tree: &Arg<S>, vertex: VertexId) {
        let trace = self.first.iter().position(|trace| trace.starts_with(&tree.path(ROOT, vertex).1));
        let rank = match self.order {
            Order::ErrorsFirst => i64::from(!tree[vertex].node.is_sink()),
            Order::BreadthFirst => 0,
            Order::DepthFirst => -i64::from(vertex.raw()),
        };
        self.waiting.insert((trace.unwrap_or(usize::MAX), rank, vertex));
    }

    pub fn pop(&mut self) -> Option<VertexId> {
        self.waiting.pop_first().map(|(.., vertex)| vertex)
    }
}
