//! What a search of a system tells coverage, in terms of the program.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Formulas, Recorder};
use crate::kernel::encode::Encoding;
use crate::kernel::logic::{Contents, Symbol, Term};
use crate::kernel::program::{DeclarationId, Op};
use crate::kernel::system::{NodeId, System};

impl Recorder {
    /// The blocks from a node went to a transfer relation.
    pub fn visit_node(&self, system: &dyn System, node: NodeId) {
        self.visit(system.node(node).edges());
    }

    /// These nodes have a state. The locations within their blocks count too.
    pub fn hold_nodes(&self, system: &dyn System, nodes: impl IntoIterator<Item = NodeId>) {
        let edges = nodes.into_iter().unique().flat_map(|node| system.node(node).edges());
        self.hold_reached(edges.map(|&edge| &system.encoding().program.edges[edge]).flat_map(|edge| {
            let is_passed = !matches!(edge.op, Op::Assume { .. } | Op::Call(_) | Op::Violation(_));
            [edge.from, if is_passed { edge.to } else { edge.from }]
        }));
    }

    /// These are the formulas at the nodes. In force within a block are those at both its ends.
    pub fn hold_labels(&self, system: &dyn System, formulas: impl IntoIterator<Item = (NodeId, Term)>) {
        let (mut record, mut atoms) = (Formulas::default(), FxHashSet::default());
        let starts = system.nodes().filter_map(|node| system.location(node));
        record.variables.extend(starts.map(|location| (location, FxHashSet::default())));
        let blocks = system.nodes().flat_map(|node| system.node(node).blocks()).map(|&block| system.block(block));
        let earlier = blocks.map(|block| (block.to, block.from)).into_group_map();
        for (node, formulas) in formulas.into_iter().filter(|(node, _)| !node.is_sink()).into_group_map() {
            let own = formulas.into_iter().flat_map(Term::atoms).unique().collect_vec();
            let symbols = own.iter().flat_map(|atom| atom.symbols(Contents::STATE)).unique();
            let declarations = symbols.flat_map(|symbol| declarations(system.encoding(), symbol)).collect_vec();
            for start in
                earlier.get(&node).into_iter().flatten().chain([&node]).filter_map(|&node| system.location(node))
            {
                record.variables.entry(start).or_default().extend(&declarations);
            }
            atoms.extend(own);
        }
        self.hold_formulas(Formulas { predicates: atoms.len(), ..record });
    }
}

/// The variable that a symbol stands for, or those whose memory it is.
fn declarations(Encoding { program, layout, facts, .. }: &Encoding, symbol: Term) -> Vec<DeclarationId> {
    let (Some(Symbol::State(slot)), regions) = (symbol.as_symbol(), &facts.regions) else { return Vec::new() };
    let Some(region) = layout.region(slot) else {
        return Vec::from_iter(layout.variable(slot).and_then(|(id, ..)| program.variables[id].declaration));
    };
    let sites = program.sites.indices().filter(|&site| regions.class_of_site(site) == regions.all[region].class);
    sites.filter_map(|site| program.sites[site].declaration).collect()
}
