//! The *trapping heads*: the loop heads and the entries of recursive functions at which a run may stay for ever.
//!
//! From any state there are inputs with which the run ends, or passes trapping heads infinitely often. Take the inputs
//! that leave a loop whenever its test reads a fresh one. If that run is endless and does not recurse for ever, the
//! edges that one activation repeats for ever are strongly connected. They do not include the staying edge of a test of
//! a fresh input, nor that of a test of a counter against a fixed bound: an odd step takes the counter through every
//! value of its type. Such edges are removed, component by component, and each remaining cycle gets a head.

use petgraph::algo::{has_path_connecting, kosaraju_scc};
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, DfsEvent, EdgeFiltered, Reversed, Walker, depth_first_search};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::kernel::facts::Calls;
use crate::kernel::program::{BinaryOp, Choice, Edge, EdgeId, Expr, ExprKind, LocId, Op, Program, Ty, VarId, scalar};

type Graph<N> = DiGraphMap<N, (), FxBuildHasher>;

/// Gives each head, and whether a path leads from it to a return or a halt.
pub(in crate::kernel::passes) fn trapping_heads(program: &Program) -> Vec<(LocId, bool)> {
    let is_passable = |&edge: &EdgeId| match &program.edges[edge].op {
        Op::Assume { condition, holds } => condition.integer() != Some((!holds).into()),
        _ => true,
    };
    let edges: Vec<_> = program.edges.indices().filter(is_passable).collect();
    let calls = Calls::of(program);
    let recursive = program.functions.indices().filter(|&function| calls.functions[function].is_recursive);
    let mut heads: Vec<_> = recursive.map(|function| program.functions[function].entry).collect();
    let mut pending = components(program, &edges);
    while let Some(mut component) = pending.pop() {
        let cycle = Loop::new(program, &component);
        if let Some(passed_finitely) = component.iter().copied().find(|&edge| cycle.can_be_left_at(edge)) {
            component.retain(|&edge| edge != passed_finitely);
            pending.extend(components(program, &component));
        } else {
            let starts = cycle.graph.nodes().filter(|&location| program.locations[location].loop_keyword.is_some());
            depth_first_search(&cycle.graph, starts.chain(cycle.graph.nodes()), |event| {
                if let DfsEvent::BackEdge(_, head) = event {
                    heads.push(head);
                }
            });
        }
    }
    heads.sort();
    heads.dedup();
    let ending = can_end(program, &edges);
    heads.into_iter().map(|head| (head, ending.contains(&head))).collect()
}

fn graph_of(program: &Program, edges: &[EdgeId]) -> Graph<LocId> {
    edges.iter().map(|&edge| (program.edges[edge].from, program.edges[edge].to)).collect()
}

/// The edges that lie on cycles, by strongly connected component.
fn components(program: &Program, edges: &[EdgeId]) -> Vec<Vec<EdgeId>> {
    let sets = kosaraju_scc(&graph_of(program, edges));
    let set_of: FxHashMap<_, _> =
        sets.iter().enumerate().flat_map(|(index, set)| set.iter().map(move |&location| (location, index))).collect();
    let mut components = vec![Vec::new(); sets.len()];
    for &edge in edges {
        let Edge { from, to, .. } = &program.edges[edge];
        if set_of[from] == set_of[to] {
            components[set_of[from]].push(edge);
        }
    }
    components.retain(|component| !component.is_empty());
    components
}

fn can_end(program: &Program, edges: &[EdgeId]) -> FxHashSet<LocId> {
    let (mut graph, end) = (graph_of(program, edges), program.locations.next_idx());
    let halts = program.edges.iter().filter(|edge| matches!(edge.op, Op::Halt(_))).map(|edge| edge.from);
    graph.extend(halts.chain(program.functions.iter().map(|function| function.exit)).map(|last| (last, end)));
    Dfs::new(Reversed(&graph), end).iter(Reversed(&graph)).collect()
}

/// A strongly connected set of edges.
struct Loop<'p> {
    program: &'p Program,
    edges: &'p [EdgeId],
    graph: Graph<LocId>,
    writes: FxHashMap<VarId, Vec<EdgeId>>,
    has_calls: bool,
}

impl<'p> Loop<'p> {
    fn new(program: &'p Program, edges: &'p [EdgeId]) -> Self {
        let mut writes = FxHashMap::<_, Vec<_>>::default();
        for &edge in edges {
            program.edges[edge].op.targets().iter().for_each(|&target| writes.entry(target).or_default().push(edge));
        }
        let has_calls = edges.iter().any(|&edge| matches!(program.edges[edge].op, Op::Call(_)));
        Self { program, edges, graph: graph_of(program, edges), writes, has_calls }
    }

    /// Whether the edge is the branch of a test that stays in the loop, and a run that repeats the test can always
    /// leave by the other branch in the end.
    fn can_be_left_at(&self, edge: EdgeId) -> bool {
        let edge = &self.program.edges[edge];
        let Op::Assume { condition: Expr { kind: ExprKind::Binary(op, left, right), .. }, holds } = &edge.op else {
            return false;
        };
        let has_exit = self.program.outgoing(edge.from).any(|(_, other)| !self.graph.contains_node(other.to));
        let is_comparison = left.ty != Ty::BOOL
            && matches!(left.ty, Ty::Int { .. })
            && (is_equality(*op)
                || matches!(op, BinaryOp::Less | BinaryOp::LessOrEqual | BinaryOp::Greater | BinaryOp::GreaterOrEqual));
        let can_fail = |bound: &Expr| {
            let near = bound.integer().map_or(vec![(0, 0)], |bound| {
                [0, 1, -1]
                    .map(|step| (scalar::cast(left.ty, left.ty, bound.wrapping_add_signed(step)).unwrap_or(0), bound))
                    .into()
            });
            near.into_iter()
                .any(|(value, bound)| scalar::binary(*op, left.ty, left.ty, value, bound) == Some((!holds).into()))
        };
        has_exit
            && is_comparison
            && ((is_equality(*op) && right.integer() == Some(0) && self.is_fresh_input(left, edge.from))
                || (self.is_fixed(right) && can_fail(right) && self.counts(left, edge)))
    }

    fn is_fresh_input(&self, expr: &Expr, location: LocId) -> bool {
        let mut entering = self.edges.iter().map(|&edge| &self.program.edges[edge]).filter(|edge| edge.to == location);
        match &expr.kind {
            ExprKind::Cast(operand) => matches!(operand.ty, Ty::Int { .. }) && self.is_fresh_input(operand, location),
            ExprKind::Var(read) => entering
                .all(|edge| matches!(edge.op, Op::Havoc { target, choice: Choice::Result(_) } if target == *read)),
            _ => false,
        }
    }

    /// Whether the test sees every value of the expression's type in turn.
    fn counts(&self, expr: &Expr, test: &Edge) -> bool {
        let ExprKind::Var(counter) = expr.kind else { return false };
        let Some(&[step]) = self.writes.get(&counter).map(Vec::as_slice).filter(|_| self.is_private(counter)) else {
            return false;
        };
        let step = &self.program.edges[step];
        let is_odd_step = matches!(&step.op, Op::Assign { value, .. }
            if matches!(&value.kind, ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, old, by)
                if **old == *expr && by.integer().is_some_and(|by| by % 2 == 1)));
        // The step and the test must alternate. Each is the only edge of the loop that leaves its location, so leaving
        // out that location's edges leaves out just this one.
        let recurs_without = |edge: &Edge, other: &Edge| {
            let rest = EdgeFiltered::from_fn(&self.graph, |(from, ..)| from != other.from);
            has_path_connecting(&rest, edge.to, edge.from, None)
        };
        is_odd_step && !recurs_without(step, test) && !recurs_without(test, step)
    }

    fn is_fixed(&self, expr: &Expr) -> bool {
        let is_defined = match &expr.kind {
            ExprKind::Const(_) | ExprKind::Cast(_) => true,
            ExprKind::Var(variable) => self.is_private(*variable) && !self.writes.contains_key(variable),
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply, ..) => true,
            ExprKind::Binary(BinaryOp::Divide, _, divisor) => {
                divisor.integer().is_some_and(|by| (1..128).contains(&by))
            }
            _ => false,
        };
        is_defined && matches!(expr.ty, Ty::Int { .. }) && expr.operands().all(|operand| self.is_fixed(operand))
    }

    /// Whether no call within the loop can assign the variable.
    fn is_private(&self, variable: VarId) -> bool {
        !self.has_calls || self.program.variables[variable].function.is_some()
    }
}

fn is_equality(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Equal | BinaryOp::NotEqual)
}
