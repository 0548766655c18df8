//! The typed program: one control-flow automaton for each function.
//!
//! Invariants that the frontend establishes and everything else relies on:
//!
//! - A location has no outgoing edge (a function's exit, or the end of a run), one edge that is not an
//!   [`Op::Assume`], one `Assume` (the run ends quietly if it fails), or two `Assume`s of one condition with opposite
//!   `holds`. So the inputs alone decide a run.
//! - No edge enters a function's entry or leaves its exit, and no edge crosses between functions.
//! - On every path, a variable is assigned or given an [`Op::Havoc`] before it is read. Jumps past declarations too.
//! - Expressions have no side effects, operands have the types that their operator states, and nothing that could
//!   overflow or trap at run time is folded away.

pub(crate) mod build;
mod expr;
pub(crate) mod fold;
mod mark;
mod op;
pub(crate) mod pointer;
pub(crate) mod print;
mod rename;
pub(crate) mod scalar;
mod source;
mod threads;

use std::sync::Arc;

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use expr::{BinaryOp, Expr, ExprKind, FloatKind, Rounding, Ty, UnaryOp};
pub(crate) use mark::{Boundary, Mark};
pub(crate) use op::{Call, Choice, Halt, Op, Storage, flows};
pub(crate) use source::{
    Declaration, FileId, Form, Member, Origin, Position, Role, SourceFile, SourceType, Span, TypeId, Waiver,
};
pub(crate) use threads::{Event, Section, ThreadOp};

use crate::task::{Label, Machine, Rules};

define_index_type! { pub(crate) struct FunctionId = u32; }
define_index_type! { pub(crate) struct LocId = u32; }
define_index_type! { pub(crate) struct EdgeId = u32; }
define_index_type! { pub(crate) struct VarId = u32; }
define_index_type! { pub(crate) struct DeclarationId = u32; }
define_index_type! { pub(crate) struct SiteId = u32; }

#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub machine: Machine,
    pub rules: Rules,
    /// Initialises the statics, calls the entry function and halts. It has no source and is never called.
    pub start: FunctionId,
    pub functions: IndexVec<FunctionId, Function>,
    pub locations: IndexVec<LocId, Location>,
    pub edges: IndexVec<EdgeId, Edge>,
    pub variables: IndexVec<VarId, Variable>,
    pub sites: IndexVec<SiteId, Site>,
    pub declarations: IndexVec<DeclarationId, Declaration>,
    pub types: Arc<IndexVec<TypeId, SourceType>>,
    pub files: IndexVec<FileId, SourceFile>,
    /// What the lowering took for granted, as sentences for the result: "malloc never fails".
    pub assumptions: Vec<String>,
    pub waivers: Vec<Waiver>,
    /// The global ghost pointers. They do not keep a heap block reachable.
    pub weak_pointers: Vec<VarId>,
    /// If the checks for leaks are about the blocks of one site: the ghost that holds its number, and that site.
    pub leak_filter: Option<(VarId, SiteId)>,
    /// The ghost that counts the live heap blocks. All later variables are ghosts too.
    pub live_blocks: Option<VarId>,
    /// What a harness must define for the files to link.
    pub undefined: Vec<Undefined>,
    /// Whether it may spawn threads. Only then has it an [`Op::Thread`].
    pub has_threads: bool,
    /// The globals of which each thread has its own. A new thread begins with copies of its parent's.
    pub thread_locals: Vec<VarId>,
}

#[derive(Clone, Debug)]
pub(crate) struct Undefined {
    pub name: String,
    pub is_function: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub name: String,
    pub entry: LocId,
    pub exit: LocId,
    /// Scalars only: a struct arrives as its fields or as a pointer to a copy.
    pub parameters: Vec<VarId>,
    /// The variables that hold the returned value at the exit.
    pub results: Vec<VarId>,
    /// How many of the last parameters and results the passes have added. A caller from outside passes 0 for those.
    pub ghost_parameters: usize,
    pub ghost_results: usize,
    /// The whole definition. `None` for the start function and for models of library functions.
    pub span: Option<Span>,
}

#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub function: FunctionId,
    pub outgoing: SmallVec<[EdgeId; 2]>,
    /// The keyword of the loop whose every iteration starts here, before its condition if that comes first.
    /// Verification adds the labels that head loops of `goto`s.
    pub loop_keyword: Option<Span>,
}

#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub from: LocId,
    pub to: LocId,
    pub op: Op,
    /// `None` for an edge that stands for no source text of the user's.
    pub origin: Option<Origin>,
}

/// A scalar that no pointer can reach. Each activation of a function has its own copy of the function's variables.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// A C expression for the variable in the scope of its declaration: `x`, `point.y`, or `&table` for one that
    /// holds the address of a declared object. Any name for a temporary.
    pub name: String,
    pub ty: Ty,
    /// `None` for globals and static locals.
    pub function: Option<FunctionId>,
    /// `None` for a temporary.
    pub declaration: Option<DeclarationId>,
}

/// Where objects come from. A static site has one object; each run of an [`Op::Allocate`] gives its site a new one.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub name: String,
    pub storage: Storage,
    pub alignment: u64,
    /// Whether the arbitrary bytes of a new object are inputs, such as `argv`'s, and so count as initialised.
    pub holds_inputs: bool,
    pub declaration: Option<DeclarationId>,
}

impl Function {
    pub fn own_parameters(&self) -> &[VarId] {
        &self.parameters[..self.parameters.len() - self.ghost_parameters]
    }

    /// The variable that holds the result, if that is one scalar.
    pub fn result(&self) -> Option<VarId> {
        (self.results.len() == 1 + self.ghost_results).then(|| self.results[0])
    }
}

impl Program {
    pub fn add_function(&mut self, name: String, span: Option<Span>) -> FunctionId {
        let function = self.functions.next_idx();
        let (entry, exit) = (self.add_location(function), self.add_location(function));
        let (parameters, results) = Default::default();
        self.functions.push(Function {
            name,
            entry,
            exit,
            parameters,
            results,
            ghost_parameters: 0,
            ghost_results: 0,
            span,
        })
    }

    /// The variable that receives the call's result, if that is one scalar.
    pub fn result_of(&self, call: &Call) -> Option<VarId> {
        self.functions[call.callee].result().and(call.results.first().copied())
    }

    pub fn entry(&self) -> LocId {
        self.functions[self.start].entry
    }

    /// Whether runs may do more than the competition's rules allow.
    pub fn is_strict(&self) -> bool {
        self.rules != Rules::Competition
    }

    pub fn add_location(&mut self, function: FunctionId) -> LocId {
        self.locations.push(Location { function, outgoing: SmallVec::new(), loop_keyword: None })
    }

    pub fn add_edge(&mut self, from: LocId, to: LocId, op: Op, origin: Option<Origin>) -> EdgeId {
        let edge = self.edges.push(Edge { from, to, op, origin });
        self.locations[from].outgoing.push(edge);
        edge
    }

    /// Adds an edge without a source to a new location, which it gives.
    pub fn add_step(&mut self, from: LocId, op: Op) -> LocId {
        let to = self.add_location(self.locations[from].function);
        self.add_edge(from, to, op, None);
        to
    }

    /// Gives new locations for when the condition fails, and for when it holds.
    pub fn add_test(&mut self, from: LocId, condition: Expr) -> [LocId; 2] {
        [false, true].map(|holds| self.add_step(from, Op::Assume { condition: condition.clone(), holds }))
    }

    /// A new variable that must be assigned before it is read.
    pub fn add_temporary(&mut self, ty: Ty, function: Option<FunctionId>) -> VarId {
        let name = format!("tmp#{}", self.variables.len());
        self.variables.push(Variable { name, ty, function, declaration: None })
    }

    /// Moves the location's outgoing edges to a new one, which it gives. It stays the entry or loop head that it was.
    pub fn detach(&mut self, location: LocId) -> LocId {
        let rest = self.add_location(self.locations[location].function);
        let edges = std::mem::take(&mut self.locations[location].outgoing);
        for &edge in &edges {
            self.edges[edge].from = rest;
        }
        self.locations[rest].outgoing = edges;
        rest
    }

    /// Runs `op` before the location's own edges, and gives the location that those now leave from.
    pub fn insert(&mut self, location: LocId, op: Op, origin: Option<Origin>) -> LocId {
        let rest = self.detach(location);
        self.add_edge(location, rest, op, origin);
        rest
    }

    pub fn outgoing(&self, location: LocId) -> impl Iterator<Item = (EdgeId, &Edge)> {
        self.locations[location].outgoing.iter().map(|&edge| (edge, &self.edges[edge]))
    }

    /// Whether the declaration's scope holds the source text that a run comes to next. `None` if there is no such text.
    pub fn is_in_scope(&self, declaration: DeclarationId, location: LocId) -> Option<bool> {
        let first_edge = |location| self.outgoing(location).next().map(|(_, edge)| edge);
        let ahead = std::iter::successors(Some(location), |&location| Some(first_edge(location)?.to));
        let span = ahead.take(self.locations.len()).find_map(|location| {
            first_edge(location)?.origin.as_ref().map(|origin| origin.span).or(self.locations[location].loop_keyword)
        })?;
        let declaration = &self.declarations[declaration];
        (span.file == declaration.span.file).then(|| declaration.scope.contains(&span.end.offset))
    }

    /// For each `do` loop that has a test, its head and the location at which the test begins.
    pub fn tests_of_do_loops(&self) -> FxHashMap<LocId, LocId> {
        let heads = self.locations.iter_enumerated().filter_map(|(head, location)| {
            let keyword = location.loop_keyword.filter(|&keyword| self.files[keyword.file].text(keyword) == "do")?;
            Some(((keyword.file, keyword.start), head))
        });
        let heads: FxHashMap<_, _> = heads.collect();
        let tested_by = |edge: &Edge| {
            let Origin { span, statement, .. } = edge.origin.as_ref()?;
            heads.get(&(statement.file, statement.start)).filter(|_| span.start > statement.start).copied()
        };
        let starts = self.edges.iter().filter_map(|edge| {
            let head = tested_by(self.outgoing(edge.to).next()?.1)?;
            (tested_by(edge) != Some(head)).then_some((head, edge.to))
        });
        starts.collect()
    }

    /// The edges that check for termination.
    pub fn termination_checks(&self) -> impl Iterator<Item = EdgeId> {
        self.edges.indices().filter(|&edge| matches!(self.edges[edge].op, Op::Violation(Label::Termination)))
    }

    /// The text that makes the entry function's arguments, if it has one, and the name of the file that it continues.
    pub fn entry_harness(&self) -> Option<(FileId, &str)> {
        let continued = self.files.last()?.name.strip_suffix(SourceFile::HARNESS_SUFFIX)?;
        Some((self.files.last_idx(), continued))
    }

    /// `FILE:LINE` of an edge, or its function when it has no source.
    pub fn place(&self, edge: EdgeId) -> String {
        let edge = &self.edges[edge];
        match &edge.origin {
            Some(origin) => format!("{}:{}", self.files[origin.span.file].name, origin.span.start.line),
            None => self.functions[self.locations[edge.from].function].name.clone(),
        }
    }
}
