//! What a search of the graph tells coverage, in terms of the program.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Graph, NodeId};
use crate::coverage::Formulas;
use crate::kernel::logic::{Contents, Symbol, Term};
use crate::kernel::program::{DeclarationId, Op};

impl Graph<'_> {
    /// The blocks from a node went to a transfer relation.
    pub fn record_visit(&self, node: NodeId) {
        self.encoding.meter.recorder.visit(&self.nodes()[node].edges);
    }

    /// These nodes have a state. The locations within their blocks count too.
    pub fn record_reached(&self, nodes: impl IntoIterator<Item = NodeId>) {
        let edges = nodes.into_iter().unique().flat_map(|node| &self.nodes()[node].edges);
        let locations = edges.map(|&edge| &self.encoding.program.edges[edge]).flat_map(|edge| {
            let is_passed = !matches!(edge.op, Op::Assume { .. } | Op::Call(_) | Op::Violation(_));
            [edge.from, if is_passed { edge.to } else { edge.from }]
        });
        self.encoding.meter.recorder.hold_reached(locations);
    }

    /// These are the formulas at the nodes. In force within a block are those at both its ends.
    pub fn record_formulas(&self, formulas: impl IntoIterator<Item = (NodeId, Term)>) {
        let (mut record, mut atoms) = (Formulas::default(), FxHashSet::default());
        let starts = self.nodes().indices().filter_map(|node| self.location(node));
        record.variables.extend(starts.map(|location| (location, FxHashSet::default())));
        for (node, formulas) in formulas.into_iter().filter(|&(node, _)| !Self::is_sink(node)).into_group_map() {
            let own = formulas.into_iter().flat_map(Term::atoms).unique().collect_vec();
            let symbols = own.iter().flat_map(|atom| atom.symbols(Contents::STATE)).unique();
            let declarations = symbols.flat_map(|symbol| self.declarations(symbol)).collect_vec();
            let earlier = self.nodes()[node].incoming.iter().map(|&block| self.blocks()[block].from);
            for start in earlier.chain([node]).filter_map(|node| self.location(node)) {
                record.variables.entry(start).or_default().extend(&declarations);
            }
            atoms.extend(own);
        }
        self.encoding.meter.recorder.hold_formulas(Formulas { predicates: atoms.len(), ..record });
    }

    /// The variable that a symbol stands for, or those whose memory it is.
    fn declarations(&self, symbol: Term) -> Vec<DeclarationId> {
        let Some(Symbol::State(slot)) = symbol.as_symbol() else { return Vec::new() };
        let (program, layout, regions) = (self.encoding.program, &self.encoding.layout, &self.encoding.facts.regions);
        let Some(region) = layout.region(slot) else {
            return Vec::from_iter(layout.variable(slot).and_then(|(id, ..)| program.variables[id].declaration));
        };
        let sites = program.sites.indices().filter(|&site| regions.class_of_site(site) == regions.all[region].class);
        sites.filter_map(|site| program.sites[site].declaration).collect()
    }
}
