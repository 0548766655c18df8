//! The one shape in which unwindings and interpolant automata are drawn and compared. It holds no terms.

use itertools::Itertools;
use petgraph::graph::DiGraph;
use petgraph::visit::{Dfs, Reversed};
use serde::Serialize;

use crate::explain::{CFormula, CVariable};
use crate::kernel::logic::{Contents, Term};
use crate::kernel::system::{NodeId, System};

const LONGEST_LABEL: usize = 400;

/// It starts in its first state, if it has any.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Automaton {
    pub states: Vec<State>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct State {
    /// The node.
    pub place: usize,
    pub label: String,
    /// Whether it accepts each way from its node to the error. At the error that is the empty one.
    pub accepts: bool,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Edge {
    pub from: usize,
    /// `None` for an ε-edge: a covering or a back edge.
    pub letter: Option<usize>,
    pub to: usize,
}

impl State {
    pub(super) fn new(system: &dyn System, node: NodeId, label: Term) -> Self {
        Self { place: node.index(), label: show(system, node, label), accepts: label.is_false() }
    }
}

impl Automaton {
    /// Keeps the states from which a goal can be reached.
    pub(super) fn trimmed(self, is_goal: impl Fn(&State) -> bool) -> Self {
        let end = self.states.len();
        let to_end = self.states.iter().positions(is_goal).map(|goal| (goal, end));
        let edges = self.edges.iter().map(|edge| (edge.from, edge.to)).chain(to_end).chain([(end, end)]);
        let graph = DiGraph::<(), (), usize>::from_edges(edges);
        let mut search = Dfs::new(Reversed(&graph), end.into());
        while search.next(Reversed(&graph)).is_some() {}
        let kept = (0..end).filter(|&state| search.discovered[state]).collect_vec();
        let number = |state| kept.binary_search(&state).ok();
        let edges =
            self.edges.iter().filter_map(|&edge| Some(Edge { from: number(edge.from)?, to: number(edge.to)?, ..edge }));
        Self { edges: edges.collect(), states: kept.iter().map(|&state| self.states[state].clone()).collect() }
    }
}

/// As C. A conjunct that C cannot say, such as one about memory, is shown as the solver has it.
pub(super) fn show(system: &dyn System, node: NodeId, formula: Term) -> String {
    let variable = |symbol| {
        let variable = &system.encoding().program.variables[system.variable(symbol, node)?.0];
        Some(CVariable { name: variable.name.clone(), ty: variable.ty })
    };
    let conjunct = |part: Term| match CFormula::of(part, &variable).to_string() {
        text if text == "1" || part.contains(Contents::MEMORY) => format!("{part:.5?}"),
        text if text.contains("||") && part != formula => format!("({text})"),
        text => text,
    };
    let text = match formula.value() {
        Some(value) => (value == 1).to_string(),
        None => formula.conjuncts().into_iter().sorted().dedup().map(conjunct).join(" && "),
    };
    text.char_indices().nth(LONGEST_LABEL).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
}
