//! The call graph, and what belongs to each function.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};

use crate::kernel::program::{FunctionId, Op, Program, SiteId, Storage, VarId};

pub(crate) struct Calls {
    graph: DiGraphMap<FunctionId, ()>,
    pub functions: IndexVec<FunctionId, Routine>,
}

#[derive(Clone, Default)]
pub(crate) struct Routine {
    pub is_recursive: bool,
    pub locals: Vec<VarId>,
    /// The sites whose objects die when it returns.
    pub allocas: Vec<SiteId>,
    assigned_globals: Vec<VarId>,
    changes_memory: bool,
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
        for edge in &program.edges {
            let caller = graph.add_node(program.locations[edge.from].function);
            let routine = &mut functions[caller];
            routine
                .assigned_globals
                .extend(edge.op.targets().iter().filter(|&&target| program.variables[target].function.is_none()));
            match &edge.op {
                Op::Call(call) => drop(graph.add_edge(caller, call.callee, ())),
                Op::Allocate { site, .. } => {
                    routine.changes_memory = true;
                    routine.allocas.extend(Some(*site).filter(|&site| program.sites[site].storage == Storage::Alloca));
                }
                Op::Store { .. }
                | Op::Copy { .. }
                | Op::Fill { .. }
                | Op::SetShadow { .. }
                | Op::Release { .. }
                | Op::Free { .. } => {
                    routine.changes_memory = true;
                }
                _ => {}
            }
        }
        for component in kosaraju_scc(&graph) {
            for &function in &component {
                functions[function].is_recursive = component.len() > 1 || graph.contains_edge(function, function);
            }
        }
        Self { graph, functions }
    }

    pub fn has_recursion(&self) -> bool {
        self.functions.iter().any(|routine| routine.is_recursive)
    }

    /// The globals that a call may assign, and whether it may change memory.
    pub fn effects(&self, function: FunctionId) -> (Vec<VarId>, bool) {
        let reached = || Dfs::new(&self.graph, function).iter(&self.graph).map(|callee| &self.functions[callee]);
        let globals = reached().flat_map(|routine| &routine.assigned_globals).copied().unique().collect();
        (globals, reached().any(|routine| routine.changes_memory))
    }
}
