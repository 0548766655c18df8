//! A *companion* is a ghost variable that describes the value of another variable, such as its bounds. It is passed
//! along with that value through assignments, arguments and results.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::edit;
use crate::kernel::program::build::{literal, read};
use crate::kernel::program::{EdgeId, Expr, FunctionId, Op, Program, Ty, VarId};

/// A variable without a companion counts as having one that is 0.
pub(super) struct Companions {
    of: FxHashMap<VarId, VarId>,
    /// For each function, the positions of the parameters and of the results that have companions.
    positions: FxHashMap<FunctionId, [Vec<usize>; 2]>,
}

impl Companions {
    /// `variables` must be closed under the flow of values. [`Companions::follow`] must then be called for every edge.
    /// Each set appends parameters and arguments, so several sets must follow an edge in the order in which they were
    /// made.
    pub fn new(program: &mut Program, variables: impl Iterator<Item = VarId>, ty: impl Fn(Ty) -> Ty) -> Self {
        let companion = |variable: VarId| {
            let (own, function) = (program.variables[variable].ty, program.variables[variable].function);
            let companion = program.add_temporary(ty(own), function);
            if program.thread_locals.contains(&variable) {
                program.thread_locals.push(companion);
            }
            (variable, companion)
        };
        let of: FxHashMap<_, _> = variables.sorted().map(companion).collect();
        let mut positions = FxHashMap::default();
        for (id, function) in program.functions.iter_mut_enumerated() {
            let [parameters, results] = [&mut function.parameters, &mut function.results].map(|list| {
                let positions = list.iter().positions(|variable| of.contains_key(variable)).collect_vec();
                positions.iter().for_each(|&position| list.push(of[&list[position]]));
                positions
            });
            function.ghost_parameters += parameters.len();
            function.ghost_results += results.len();
            positions.insert(id, [parameters, results]);
        }
        Self { of, positions }
    }

    pub fn get(&self, variable: VarId) -> Option<VarId> {
        self.of.get(&variable).copied()
    }

    /// Assigns the companions of the edge's targets. `of_value` gives the companion's value for an expression, or
    /// `None` for 0.
    pub fn follow(&self, program: &mut Program, edge: EdgeId, of_value: impl Fn(&Program, &Expr) -> Option<Expr>) {
        let zero = |program: &Program, companion: VarId| literal(program.variables[companion].ty, 0);
        let mut cleared = program.edges[edge].op.targets().iter().filter_map(|&target| self.get(target)).collect_vec();
        match program.edges[edge].op.clone() {
            Op::Assign { value, .. } if let Some(target) = cleared.pop() => {
                let value = of_value(program, &value).unwrap_or_else(|| zero(program, target));
                if value != read(program, target) {
                    edit::insert(program, program.edges[edge].from, Op::Assign { target, value });
                }
            }
            Op::Call(mut call) if let Some([parameters, results]) = self.positions.get(&call.callee) => {
                for &position in parameters {
                    let companion = self.of[&program.functions[call.callee].parameters[position]];
                    call.arguments
                        .push(of_value(program, &call.arguments[position]).unwrap_or_else(|| zero(program, companion)));
                }
                let received =
                    results.iter().filter_map(|&position| Some(self.of[call.results.get(position)?])).collect_vec();
                cleared.retain(|companion| !received.contains(companion));
                call.results.extend(received);
                program.edges[edge].op = Op::Call(call);
            }
            _ => {}
        }
        let resets =
            cleared.into_iter().map(|target| Op::Assign { target, value: zero(program, target) }).collect_vec();
        edit::append(program, edge, resets);
    }
}
