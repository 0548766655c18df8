//! Gives each call its own copy of its callee, so that the facts about threads tell calls apart. A constant argument is
//! built into the copy, which settles the function that a thread starts in and the lock that a call takes.

use index_vec::IndexVec;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::kernel::program::build;
use crate::kernel::program::{
    BinaryOp, Declaration, DeclarationId, Expr, ExprKind, Function, FunctionId, LocId, Mark, Op, Origin, Program, Role,
    Site, SiteId, Storage, Ty, VarId, Variable,
};

/// Beyond this many edges, calls share one general copy of their callee.
const MOST_EDGES: usize = 60_000;
/// The same for the calls of a function within its own copies.
const MOST_NESTED_COPIES: usize = 4;

struct Copier<'p> {
    old: &'p Program,
    new: Program,
    /// How many edges assign each variable.
    assignments: FxHashMap<VarId, usize>,
    globals: FxHashMap<VarId, VarId>,
    /// The copies with no argument built in.
    general: FxHashMap<FunctionId, FunctionId>,
    /// The functions that are being copied, each with its constant arguments, the innermost last.
    open: Vec<(FunctionId, Vec<Expr>)>,
}

/// One copy of a function while it is made.
struct Copy {
    function: FunctionId,
    variables: FxHashMap<VarId, VarId>,
    declarations: FxHashMap<DeclarationId, DeclarationId>,
    sites: FxHashMap<SiteId, SiteId>,
    constants: FxHashMap<VarId, Expr>,
}

pub(crate) fn specialise(program: &mut Program) {
    let old = &*program;
    let assigned = old.edges.iter().flat_map(|edge| match &edge.op {
        Op::Mark(Mark::Bounds { pointer, .. }) => std::slice::from_ref(pointer),
        op => op.targets(),
    });
    let mut new = Program {
        functions: IndexVec::new(),
        locations: IndexVec::new(),
        edges: IndexVec::new(),
        variables: IndexVec::new(),
        ..old.clone()
    };
    let globals = old.variables.iter_enumerated().filter(|(_, variable)| variable.function.is_none());
    let globals: FxHashMap<_, _> = globals.map(|(id, variable)| (id, new.variables.push(variable.clone()))).collect();
    new.thread_locals = old.thread_locals.iter().map(|variable| globals[variable]).collect();
    new.declarations.iter_mut().for_each(|declaration| declaration.function = None);
    let assignments = assigned.copied().counts().into_iter().collect();
    let mut copier = Copier { old, new, assignments, globals, general: FxHashMap::default(), open: Vec::new() };
    copier.new.start = copier.function(old.start, &[]);
    *program = copier.new;
}

impl Copier<'_> {
    fn function(&mut self, id: FunctionId, mut arguments: &[Expr]) -> FunctionId {
        let old = &self.old.functions[id];
        // A thread that creates another calls the same models again, with another function to start in.
        let call = (id, arguments.iter().filter(|argument| is_built_in(old, argument)).cloned().collect());
        let is_deep = self.open.iter().filter(|open| open.0 == id).count() >= MOST_NESTED_COPIES;
        let is_general = is_deep || self.open.contains(&call) || self.new.edges.len() > MOST_EDGES;
        if let Some(&general) = self.general.get(&id).filter(|_| is_general) {
            return general;
        }
        let function = self.new.add_function(old.name.clone(), old.span);
        if is_general {
            self.general.insert(id, function);
            arguments = &[];
        }
        let (variables, declarations, sites, constants) = Default::default();
        let mut copy = Copy { function, variables, declarations, sites, constants };
        let [parameters, results] = [&old.parameters, &old.results]
            .map(|list| list.iter().map(|&own| self.variable(&mut copy, own)).collect_vec());
        for ((&parameter, own), argument) in parameters.iter().zip(&old.parameters).zip(arguments) {
            if !self.assignments.contains_key(own) && is_built_in(old, argument) {
                copy.constants.insert(parameter, argument.clone());
            }
        }
        let own = &mut self.new.functions[function];
        (own.parameters, own.results) = (parameters, results);
        self.open.push(call);
        self.edges(id, &mut copy);
        self.open.pop();
        function
    }

    /// A variable's only assignment comes before each read on every path, so it is met first here too.
    fn edges(&mut self, id: FunctionId, copy: &mut Copy) {
        let (old, new) = (&self.old.functions[id], &self.new.functions[copy.function]);
        let mut locations = FxHashMap::<LocId, LocId>::from_iter([(old.entry, new.entry), (old.exit, new.exit)]);
        let mut pending = vec![old.entry];
        while let Some(location) = pending.pop() {
            let (from, is_test) = (locations[&location], self.old.locations[location].outgoing.len() == 2);
            self.new.locations[from].loop_keyword = self.old.locations[location].loop_keyword;
            for (_, edge) in self.old.outgoing(location) {
                let mut op = self.operation(copy, edge.op.clone());
                let mut origin = edge.origin.clone();
                match &mut op {
                    Op::Assume { condition, holds }
                        if is_test
                            && origin.is_none()
                            && let Some(truth) = truth(condition) =>
                    {
                        if truth != *holds {
                            continue;
                        }
                        op = Op::Skip;
                    }
                    Op::Assign { target, value } if is_built_in(old, value) => {
                        let own = edge.op.targets()[0];
                        if self.assignments[&own] == 1
                            && self.old.variables[own].function.is_some()
                            && !old.parameters.contains(&own)
                        {
                            copy.constants.insert(*target, value.clone());
                        }
                    }
                    Op::Call(call) => call.callee = self.function(call.callee, &call.arguments),
                    _ => {}
                }
                if let Some(Origin { role: Role::Declaration(declaration), .. }) = &mut origin {
                    *declaration = self.declaration(copy, *declaration);
                }
                let to = *locations.entry(edge.to).or_insert_with(|| {
                    pending.push(edge.to);
                    self.new.add_location(copy.function)
                });
                self.new.add_edge(from, to, op, origin);
            }
        }
    }

    fn operation(&mut self, copy: &mut Copy, mut op: Op) -> Op {
        op.rename(|variable| self.variable(copy, variable));
        for expr in op.expressions_mut() {
            expr.rewrite(&mut |part| {
                if let ExprKind::Var(variable) = &part.kind
                    && let Some(constant) = copy.constants.get(variable)
                {
                    *part = constant.clone();
                }
            });
        }
        if let Op::Allocate { site, .. } = &mut op {
            let own = self.old.sites[*site].clone();
            let declaration = own.declaration.map(|id| self.declaration(copy, id));
            *site = *copy.sites.entry(*site).or_insert_with(|| self.new.sites.push(Site { declaration, ..own }));
        }
        op
    }

    fn variable(&mut self, copy: &mut Copy, id: VarId) -> VarId {
        if let Some(&known) = self.globals.get(&id).or(copy.variables.get(&id)) {
            return known;
        }
        let own = self.old.variables[id].clone();
        let declaration = own.declaration.map(|id| self.declaration(copy, id));
        let new = self.new.variables.push(Variable { function: Some(copy.function), declaration, ..own });
        *copy.variables.entry(id).or_insert(new)
    }

    fn declaration(&mut self, copy: &mut Copy, id: DeclarationId) -> DeclarationId {
        let own = &self.old.declarations[id];
        let is_static = |site: &Site| site.declaration == Some(id) && matches!(site.storage, Storage::Static { .. });
        if own.function.is_none() || self.old.sites.iter().any(is_static) {
            return id;
        }
        let function = Some(copy.function);
        *copy
            .declarations
            .entry(id)
            .or_insert_with(|| self.new.declarations.push(Declaration { function, ..own.clone() }))
    }
}

/// The numbers in the user's own functions stay in their variables, so that a failing run reads as the source does.
fn is_built_in(function: &Function, value: &Expr) -> bool {
    is_constant(value) && (value.ty == Ty::Pointer || function.span.is_none())
}

fn is_constant(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Offset { pointer, index, .. } => is_constant(pointer) && build::bits_of(index).is_some(),
        kind => matches!(kind, ExprKind::Const(_) | ExprKind::Address(_)),
    }
}

/// Only the library's tests are decided here. The starts of different statics are unequal, and none is null.
fn truth(condition: &Expr) -> Option<bool> {
    let is_start = |pointer: &Expr| matches!(pointer.kind, ExprKind::Address(_) | ExprKind::Const(0));
    match &condition.kind {
        ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), left, right)
            if is_start(left) && is_start(right) =>
        {
            Some((left == right) == (*op == BinaryOp::Equal))
        }
        _ => condition.integer().map(|bits| bits != 0),
    }
}
