//! The call graph, and what belongs to each function.

use index_vec::{IndexVec, index_vec};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};

use crate::kernel::program::{EdgeId, FunctionId, Op, Program, SiteId, Storage, VarId};

pub(crate) struct Calls {
    graph: DiGraphMap<FunctionId, ()>,
    pub functions: IndexVec<FunctionId, Routine>,
    /// The functions that have edges. Outside a recursion, each comes after those that it calls.
    pub bottom_up: Vec<FunctionId>,
}

#[derive(Clone, Default)]
pub(crate) struct Routine {
    pub is_recursive: bool,
    /// The number of its strongly connected component, counted from 1.
    component: usize,
    /// Whether a call of it may come to a violation, to something that is not supported, or to a recursion.
    pub may_fail_or_recurse: bool,
    pub edges: Vec<EdgeId>,
    pub locals: Vec<VarId>,
    /// The sites whose objects die when it returns.
    pub allocas: Vec<SiteId>,
}

impl Calls {
    pub fn of(program: &Program) -> Self {
        let mut functions = index_vec![Routine::default(); program.functions.len()];
        let mut graph = DiGraphMap::new();
        for (id, variable) in program.variables.iter_enumerated() {
            if let Some(function) = variable.function {
                functions[function].locals.push(id);
            }
        }
        for (id, edge) in program.edges.iter_enumerated() {
            let caller = graph.add_node(program.locations[edge.from].function);
            let routine = &mut functions[caller];
            routine.edges.push(id);
            match &edge.op {
                Op::Call(call) => drop(graph.add_edge(caller, call.callee, ())),
                Op::Allocate { site, .. } if program.sites[*site].storage == Storage::Alloca => {
                    routine.allocas.push(*site)
                }
                Op::Violation(_) | Op::Unsupported(_) => routine.may_fail_or_recurse = true,
                _ => {}
            }
        }
        let components = kosaraju_scc(&graph);
        for (number, component) in (1..).zip(&components) {
            for &function in component {
                let is_recursive = component.len() > 1 || graph.contains_edge(function, function);
                let inherits = graph.neighbors(function).any(|callee| functions[callee].may_fail_or_recurse);
                (functions[function].is_recursive, functions[function].component) = (is_recursive, number);
                functions[function].may_fail_or_recurse |= is_recursive || inherits;
            }
        }
        Self { graph, functions, bottom_up: components.concat() }
    }

    pub fn has_recursion(&self) -> bool {
        self.functions.iter().any(|routine| routine.is_recursive)
    }

    /// Whether each of the two may call the other, directly or not.
    pub fn are_mutually_recursive(&self, first: FunctionId, second: FunctionId) -> bool {
        self.functions[first].is_recursive && self.functions[first].component == self.functions[second].component
    }

    /// The function and all that a call of it may run.
    pub fn reached_from(&self, function: FunctionId) -> impl Iterator<Item = FunctionId> {
        Dfs::new(&self.graph, function).iter(&self.graph)
    }
}
