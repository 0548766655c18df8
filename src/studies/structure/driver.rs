//! The program, with edges added that build an instance and call the user's functions.

use rustc_hash::FxHashMap;

use super::instance::{Content, Instance, node_name};
use super::model::{Model, Operation, StructId};
use crate::kernel::program::build::{self, Target, from_bits, literal, read};
use crate::kernel::program::{EdgeId, Expr, FunctionId, Halt, LocId, Mark, Op, Program, Site, Storage, Ty, VarId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Action {
    Allocate(StructId),
    /// Takes an address and a value.
    Store(Ty),
    Call(FunctionId),
    /// Calls the function, and gives its result.
    Ask(FunctionId),
}

/// One edge of the start function, apart from all others.
pub(super) struct Stub {
    pub entry: LocId,
    pub inputs: Vec<VarId>,
    pub output: Option<VarId>,
}

pub(super) type Stubs = FxHashMap<Action, Stub>;

/// Makes each call of an error function the end of the run, and gives those edges.
pub(super) fn end_at_errors(program: &mut Program, functions: &[String]) -> Vec<EdgeId> {
    let is_error = |op: &Op| matches!(op, Op::Mark(Mark::Call(name)) if functions.contains(name));
    let edges: Vec<_> = program.edges.indices().filter(|&edge| is_error(&program.edges[edge].op)).collect();
    for &edge in &edges {
        program.edges[edge].to = program.add_location(program.locations[program.edges[edge].from].function);
        program.edges[edge].op = Op::Halt(Halt::Exit);
    }
    edges
}

pub(super) fn add_stubs(program: &mut Program, model: &Model) -> Stubs {
    let fields = model.layouts.values().flat_map(|layout| &layout.fields);
    let actions = (model.layouts.keys().map(|&ty| Action::Allocate(ty)))
        .chain(fields.map(|field| Action::Store(field.ty)))
        .chain(model.operations.iter().map(|operation| Action::Call(operation.callee.id)))
        .chain(model.duties().map(|duty| Action::Ask(duty.callee.id)));
    let mut stubs = Stubs::default();
    for action in actions {
        stubs.entry(action).or_insert_with(|| stub(program, model, action));
    }
    stubs
}

fn stub(program: &mut Program, model: &Model, action: Action) -> Stub {
    let types = |variables: &[VarId]| variables.iter().map(|&variable| program.variables[variable].ty).collect();
    let (inputs, outputs): (Vec<_>, Vec<_>) = match action {
        Action::Allocate(_) => (Vec::new(), vec![Ty::Pointer]),
        Action::Store(ty) => (vec![Ty::Pointer, ty], Vec::new()),
        Action::Call(id) => (types(program.functions[id].own_parameters()), Vec::new()),
        Action::Ask(id) => (types(program.functions[id].own_parameters()), types(&program.functions[id].results)),
    };
    let [inputs, outputs] = [inputs, outputs]
        .map(|types| types.into_iter().map(|ty| program.add_temporary(ty, Some(program.start))).collect::<Vec<_>>());
    let arguments: Vec<_> = inputs.iter().map(|&input| read(program, input)).collect();
    let op = match action {
        Action::Allocate(ty) => {
            allocation(program, outputs[0], model.layouts[&ty].name.clone(), model.layouts[&ty].size)
        }
        Action::Store(_) => Op::Store { address: arguments[0].clone(), value: arguments[1].clone() },
        Action::Call(callee) | Action::Ask(callee) => call(program, callee, arguments, outputs.clone()),
    };
    let (entry, exit) = (program.add_location(program.start), program.add_location(program.start));
    program.add_edge(entry, exit, op, None);
    Stub { entry, inputs, output: outputs.first().copied() }
}

/// Makes the start function go on to build one instance and to run one operation on it.
pub(super) fn add_run(
    program: &mut Program,
    model: &Model,
    instance: &Instance,
    operation: &Operation,
    arguments: &[u128],
) {
    let pointers: Vec<_> =
        instance.nodes.iter().map(|_| program.add_temporary(Ty::Pointer, Some(program.start))).collect();
    let mut ops = Vec::new();
    for node in &instance.nodes {
        ops.push(allocation(program, pointers[node.number], node_name(node.number), model.layouts[&node.ty].size));
    }
    let address = |node: usize, offset: u64| address(program, pointers[node], offset);
    for node in &instance.nodes {
        for (field, &content) in model.layouts[&node.ty].fields.iter().zip(&node.contents) {
            let value = match content {
                Content::Node { node, offset } => address(node, offset),
                Content::Number(bits) => from_bits(field.ty, bits),
                _ => from_bits(field.ty, 0),
            };
            ops.push(Op::Store { address: address(node.number, field.offset), value });
        }
    }
    let scalars = operation.parameters.iter().zip(arguments).map(|(parameter, &bits)| from_bits(parameter.ty, bits));
    let arguments = [address(0, 0)].into_iter().chain(scalars).collect();
    ops.push(call(program, operation.callee.id, arguments, Vec::new()));
    let ahead = |&location: &LocId| Some(program.outgoing(location).next()?.1.to);
    let mut location = std::iter::successors(Some(program.entry()), ahead).last().unwrap_or(program.entry());
    for op in ops {
        let next = program.add_location(program.start);
        program.add_edge(std::mem::replace(&mut location, next), next, op, None);
    }
}

/// Shows the analyses, on edges that no run takes, that a pointer which comes from outside leads to nodes.
pub(super) fn add_callers(program: &mut Program, model: &Model) {
    let node = program.add_temporary(Ty::Pointer, Some(program.start));
    let size = model.layouts.values().map(|layout| layout.size).max().unwrap_or(0);
    let mut ops = vec![allocation(program, node, "node".into(), size)];
    for field in model.layouts.values().flat_map(|layout| &layout.fields) {
        let value = if field.ty == Ty::Pointer { read(program, node) } else { literal(field.ty, 2) };
        ops.push(Op::Store { address: address(program, node, field.offset), value });
    }
    let callees = model.operations.iter().map(|operation| (operation.callee.id, 0));
    for (callee, offset) in callees.chain(model.duties().map(|duty| (duty.callee.id, duty.offset))) {
        let others = program.functions[callee].parameters[1..].iter().map(|&parameter| read(program, parameter));
        ops.push(call(
            program,
            callee,
            [address(program, node, offset)].into_iter().chain(others).collect(),
            Vec::new(),
        ));
    }
    for op in ops {
        let [from, to] = [(); 2].map(|()| program.add_location(program.start));
        program.add_edge(from, to, op, None);
    }
}

fn call(program: &Program, callee: FunctionId, mut arguments: Vec<Expr>, results: Vec<VarId>) -> Op {
    let ghosts = &program.functions[callee].parameters[arguments.len()..];
    arguments.extend(ghosts.iter().map(|&ghost| literal(program.variables[ghost].ty, 0)));
    Op::call(callee, arguments, results)
}

fn address(program: &Program, node: VarId, offset: u64) -> Expr {
    build::offset(read(program, node), literal(Target(program.machine).index_type(), offset.into()), 1)
}

fn allocation(program: &mut Program, target: VarId, name: String, size: u64) -> Op {
    let site = program.sites.push(Site {
        name,
        storage: Storage::Heap,
        alignment: 16,
        holds_inputs: false,
        declaration: None,
    });
    let size = Target(program.machine).size(size);
    Op::Allocate { target, site, size, zeroed: false }
}
