//! The dynamic slice of a run (Agrawal and Horgan, 1990): the steps on which its last one depends, by data or control.
//!
//! A variable also depends on each test whose other way would have assigned it (Agrawal, Horgan, Krauser and London, 1993).

use std::ops::Range;

use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::algo::dominators::simple_fast;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};
use rustc_hash::FxHashMap;

use crate::kernel::exec::{Access, ObjectId};
use crate::kernel::program::{Call, EdgeId, Expr, ExprKind, FunctionId, LocId, Op, Program, VarId};

/// How many locations of a way that was not taken are searched for assignments.
const LARGEST_REGION: usize = 200;

/// One execution of an edge, or one passing of a value into or out of a call.
pub(super) type Node = usize;

pub(super) struct Slicer<'p> {
    program: &'p Program,
    dependences: Vec<Vec<Node>>,
    /// Locals are told apart by the depth of their activation.
    variable_writers: FxHashMap<(VarId, usize), Node>,
    byte_writers: FxHashMap<(ObjectId, u64), Node>,
    /// The writers of what the edge under way has read from memory.
    loaded: Vec<Node>,
    stored: Vec<(ObjectId, Range<u64>)>,
    frames: Vec<Frame>,
    joins: FxHashMap<FunctionId, FxHashMap<LocId, LocId>>,
    /// For each way of a test, the declared variables that the other ways may assign.
    avoided: FxHashMap<EdgeId, Vec<VarId>>,
}

#[derive(Default)]
struct Frame {
    call: Option<Node>,
    /// The branches whose ways have not met again, with the location where they would.
    branches: Vec<(Node, Option<LocId>)>,
}

impl<'p> Slicer<'p> {
    /// Begins in the midst of a run, with this many calls open.
    pub fn new(program: &'p Program, open_calls: usize) -> Self {
        Self {
            program,
            dependences: Vec::new(),
            variable_writers: FxHashMap::default(),
            byte_writers: FxHashMap::default(),
            loaded: Vec::new(),
            stored: Vec::new(),
            frames: (0..=open_calls).map(|_| Frame::default()).collect(),
            joins: FxHashMap::default(),
            avoided: FxHashMap::default(),
        }
    }

    pub fn access(&mut self, access: Access, object: ObjectId, bytes: Range<u64>) {
        // A bulk operation is followed through its first bytes only.
        let bytes = bytes.start..bytes.end.min(bytes.start + (1 << 16));
        match access {
            Access::Read => self.loaded.extend(bytes.filter_map(|byte| self.byte_writers.get(&(object, byte)))),
            Access::Write => self.stored.push((object, bytes)),
        }
    }

    pub fn edge(&mut self, id: EdgeId) -> Node {
        let edge = &self.program.edges[id];
        // The order of the threads' steps is a cause too, which no dependence shows. So their runs are not sliced.
        if self.program.has_threads {
            (self.loaded, self.stored) = Default::default();
            return self.add(Vec::new());
        }
        self.frame().branches.retain(|&(_, join)| join != Some(edge.from));
        if let Op::Call(call) = &edge.op {
            return self.call(call);
        }
        let mut sources = std::mem::take(&mut self.loaded);
        sources.extend(edge.op.expressions().into_iter().flat_map(|expr| self.writers(expr)));
        let node = self.add(sources);
        for &target in edge.op.targets() {
            self.variable_writers.insert(self.key(target), node);
        }
        for (object, bytes) in self.stored.drain(..) {
            self.byte_writers.extend(bytes.map(|byte| ((object, byte), node)));
        }
        if self.program.locations[edge.from].outgoing.len() > 1 {
            let join = self.join(edge.from);
            let branches = &mut self.frame().branches;
            branches.pop_if(|&mut (_, other)| other == join);
            branches.push((node, join));
            self.note_avoided(id, join, node);
        }
        node
    }

    pub fn next_node(&self) -> Node {
        self.dependences.len()
    }

    fn note_avoided(&mut self, taken: EdgeId, join: Option<LocId>, test: Node) {
        let program = self.program;
        for variable in self.avoided.entry(taken).or_insert_with(|| avoided_targets(program, taken, join)).clone() {
            let key = self.key(variable);
            self.dependences.push(self.variable_writers.get(&key).copied().into_iter().chain([test]).collect());
            self.variable_writers.insert(key, self.dependences.len() - 1);
        }
    }

    fn call(&mut self, call: &Call) -> Node {
        let loaded = std::mem::take(&mut self.loaded);
        let node = self.add(Vec::new());
        let sources = call.arguments.iter().map(|argument| {
            let mut sources = self.writers(argument);
            argument.walk(&mut |part| sources.extend(loaded.iter().filter(|_| matches!(part.kind, ExprKind::Load(_)))));
            sources
        });
        let sources: Vec<_> = sources.collect();
        self.frames.push(Frame { call: Some(node), branches: Vec::new() });
        for (&parameter, sources) in self.program.functions[call.callee].parameters.iter().zip(sources) {
            let binding = self.add(sources);
            self.variable_writers.insert(self.key(parameter), binding);
        }
        node
    }

    /// Gives the node of the call, if it was seen. For a library function, gives that of its result.
    pub fn returned(&mut self, call: &Call) -> Option<Node> {
        if self.program.has_threads {
            return None;
        }
        let results = &self.program.functions[call.callee].results;
        let sources: Vec<_> =
            results.iter().map(|&result| self.variable_writers.get(&self.key(result)).copied()).collect();
        let mut node = self.frames.pop()?.call;
        let is_library = self.program.functions[call.callee].span.is_none();
        for (&target, source) in call.results.iter().zip(sources) {
            let binding = self.add(source.into_iter().collect());
            self.variable_writers.insert(self.key(target), binding);
            node = if is_library { Some(binding) } else { node };
        }
        node
    }

    /// For each node, whether the last one or one of the `causes` depends on it.
    pub fn slice(&self, causes: &[Node]) -> Vec<bool> {
        let mut is_relevant = vec![false; self.dependences.len()];
        causes.iter().for_each(|&cause| is_relevant[cause] = true);
        for (node, sources) in self.dependences.iter().enumerate().rev() {
            is_relevant[node] |= node + 1 == self.dependences.len();
            if is_relevant[node] {
                sources.iter().for_each(|&source| is_relevant[source] = true);
            }
        }
        is_relevant
    }

    fn add(&mut self, mut sources: Vec<Node>) -> Node {
        let frame = self.frame();
        sources.extend(frame.branches.last().map(|&(branch, _)| branch).or(frame.call));
        sources.dedup();
        self.dependences.push(sources);
        self.dependences.len() - 1
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the start function never returns")
    }

    fn key(&self, variable: VarId) -> (VarId, usize) {
        (variable, if self.program.variables[variable].function.is_some() { self.frames.len() } else { 0 })
    }

    fn writers(&self, expr: &Expr) -> Vec<Node> {
        let mut writers = Vec::new();
        expr.walk(&mut |part| {
            if let ExprKind::Var(variable) = part.kind {
                writers.extend(self.variable_writers.get(&self.key(variable)));
            }
        });
        writers
    }

    fn join(&mut self, branch: LocId) -> Option<LocId> {
        let function = self.program.locations[branch].function;
        self.joins.entry(function).or_insert_with(|| post_dominators(self.program, function)).get(&branch).copied()
    }
}

fn avoided_targets(program: &Program, taken: EdgeId, join: Option<LocId>) -> Vec<VarId> {
    let test = program.edges[taken].from;
    let mut region: IndexSet<_> =
        program.outgoing(test).filter(|&(id, _)| id != taken).map(|(_, edge)| edge.to).collect();
    let (mut targets, mut next) = (Vec::new(), 0);
    while let Some(&location) = region.get_index(next).filter(|_| next < LARGEST_REGION) {
        next += 1;
        for (_, edge) in program.outgoing(location).filter(|_| Some(location) != join && location != test) {
            targets.extend(edge.op.targets().iter().filter(|&&target| program.variables[target].declaration.is_some()));
            region.insert(edge.to);
        }
    }
    targets.into_iter().unique().collect()
}

/// Ways that end the run are left out, so that the checks which a run has passed do not count as causes.
fn post_dominators(program: &Program, function: FunctionId) -> FxHashMap<LocId, LocId> {
    let (entry, exit) = (program.functions[function].entry, program.functions[function].exit);
    let mut reversed = DiGraphMap::<LocId, (), rustc_hash::FxBuildHasher>::new();
    let mut pending = vec![reversed.add_node(entry)];
    while let Some(location) = pending.pop() {
        for (_, edge) in program.outgoing(location) {
            pending.extend((!reversed.contains_node(edge.to)).then_some(edge.to));
            reversed.add_edge(edge.to, location, ());
        }
    }
    reversed.add_node(exit);
    let returning: rustc_hash::FxHashSet<_> = Dfs::new(&reversed, exit).iter(&reversed).collect();
    let is_endless = |head: &LocId| program.locations[*head].loop_keyword.is_some() && !returning.contains(head);
    for head in reversed.nodes().filter(is_endless).collect::<Vec<_>>() {
        reversed.add_edge(exit, head, ());
    }
    let dominators = simple_fast(&reversed, exit);
    reversed.nodes().filter_map(|location| Some((location, dominators.immediate_dominator(location)?))).collect()
}
