//! Writes GraphML as the format's linter wants it.

use std::collections::BTreeSet;
use std::io;

use quick_xml::Writer;
use quick_xml::escape::partial_escape;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Domain, Key};

pub(in crate::witness) type Values = Vec<(Key, String)>;

/// Nodes are numbered in the order of their creation.
#[derive(Default)]
pub(in crate::witness) struct Graph {
    pub data: Values,
    pub nodes: Vec<Values>,
    pub edges: Vec<(usize, usize, Values)>,
}

impl Graph {
    pub fn add_node(&mut self, values: Values) -> usize {
        self.nodes.push(values);
        self.nodes.len() - 1
    }

    pub fn to_xml(&self) -> String {
        let mut writer = Writer::new_with_indent(Vec::new(), ' ', 1);
        self.write(&mut writer).expect("memory takes any write");
        String::from_utf8_lossy(writer.get_ref()).into_owned() + "\n"
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        let namespaces = [
            ("xmlns", "http://graphml.graphdrawing.org/xmlns"),
            ("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance"),
        ];
        writer.create_element("graphml").with_attributes(namespaces).write_inner_content(|writer| {
            let all = self.edges.iter().map(|(_, _, values)| values).chain(&self.nodes).chain([&self.data]);
            for key in all.flatten().map(|&(key, _)| key).collect::<BTreeSet<_>>() {
                declare(writer, key)?;
            }
            let graph = writer.create_element("graph").with_attribute(("edgedefault", "directed"));
            graph.write_inner_content(|writer| self.write_graph(writer)).map(drop)
        })?;
        Ok(())
    }

    /// Each node comes just before the first edge into it, so that a trace reads from top to bottom.
    fn write_graph(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        write_values(writer, &self.data)?;
        let mut nodes = self.nodes.iter().enumerate().peekable();
        let mut write_nodes = |writer: &mut Writer<Vec<u8>>, last: usize| {
            std::iter::from_fn(|| nodes.next_if(|&(node, _)| node <= last))
                .try_for_each(|(node, values)| write_element(writer, "node", &[("id", node)], values))
        };
        for &(source, target, ref values) in &self.edges {
            write_nodes(writer, source.max(target))?;
            write_element(writer, "edge", &[("source", source), ("target", target)], values)?;
        }
        write_nodes(writer, usize::MAX)
    }
}

fn declare(writer: &mut Writer<Vec<u8>>, key: Key) -> io::Result<()> {
    let key = key.declaration();
    let domain = match key.domain {
        Domain::Graph => "graph",
        Domain::Node => "node",
        Domain::Edge => "edge",
    };
    let attributes = [("id", key.id), ("attr.name", key.name), ("attr.type", key.ty), ("for", domain)];
    let element = writer.create_element("key").with_attributes(attributes);
    if key.ty != "boolean" {
        return element.write_empty().map(drop);
    }
    let default = BytesText::new("false");
    element.write_inner_content(|writer| writer.create_element("default").write_text_content(default).map(drop))?;
    Ok(())
}

fn write_element(writer: &mut Writer<Vec<u8>>, name: &str, nodes: &[(&str, usize)], values: &Values) -> io::Result<()> {
    let mut element = writer.create_element(name);
    for (attribute, node) in nodes {
        element = element.with_attribute((*attribute, &*format!("N{node}")));
    }
    if values.is_empty() {
        return element.write_empty().map(drop);
    }
    element.write_inner_content(|writer| write_values(writer, values)).map(drop)
}

fn write_values(writer: &mut Writer<Vec<u8>>, values: &Values) -> io::Result<()> {
    for (key, value) in values {
        // XML cannot hold these even as references.
        let value = value.replace(|c: char| c < ' ' && !matches!(c, '\t' | '\n' | '\r'), " ");
        let text = BytesText::from_escaped(partial_escape(value));
        writer.create_element("data").with_attribute(("key", key.declaration().id)).write_text_content(text)?;
    }
    Ok(())
}
