//! One data structure, before an operation or after it.

use super::model::{Field, Model, StructId};
use crate::kernel::exec::Value;
use crate::kernel::program::Program;

#[derive(Clone)]
pub(crate) struct Instance {
    /// The root first, and each node before those that it owns.
    pub nodes: Vec<Node>,
}

#[derive(Clone)]
pub(crate) struct Node {
    /// A node keeps it through an operation. The root's is 0.
    pub number: usize,
    pub ty: StructId,
    /// One for each field.
    pub contents: Vec<Content>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Number(u128),
    Null,
    /// The node has this number. It may have left the structure.
    Node {
        node: usize,
        offset: u64,
    },
    Freed {
        node: Option<usize>,
    },
    /// A pointer to something that never was a node.
    Elsewhere,
    Uninitialised,
}

pub(crate) fn node_name(number: usize) -> String {
    if number == 0 { "self".into() } else { format!("n{number}") }
}

impl Instance {
    pub fn node(&self, number: usize) -> Option<&Node> {
        self.nodes.iter().find(|node| node.number == number)
    }

    /// A pointer to a part of a node, as C.
    pub fn pointer(&self, model: &Model, node: usize, offset: u64) -> String {
        let parts = self.node(node).into_iter().flat_map(|node| &model.layouts[&node.ty].parts);
        match parts.rev().find(|part| part.offset == offset) {
            _ if offset == 0 => node_name(node),
            Some(part) => format!("&{}->{}", node_name(node), part.path),
            None => format!("{} + {offset} bytes", node_name(node)),
        }
    }

    pub fn describe(&self, model: &Model, program: &Program, field: &Field, content: Content) -> String {
        match content {
            Content::Number(bits) => Value { ty: field.ty, bits }.describe(program),
            Content::Null => "NULL".into(),
            Content::Node { node, offset } => self.pointer(model, node, offset),
            Content::Freed { node } => format!("{} (freed)", node.map_or("a block".into(), node_name)),
            Content::Elsewhere => "(no node)".into(),
            Content::Uninitialised => "(uninitialised)".into(),
        }
    }
}
