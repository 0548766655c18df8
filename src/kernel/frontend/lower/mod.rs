//! From the typed tree to automata, for the functions that a run can call.
//!
//! Arithmetic that the lowering makes up is unsigned, so that every signed operation on an edge is the program's own.

mod calls;
mod expressions;
mod finish;
mod graph;
mod objects;
mod primitives;
mod start;
mod statements;
mod threads;

use index_vec::{IndexVec, index_vec};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::calls::Jumps;
use self::expressions::places::Lvalue;
use self::expressions::volatile::Volatiles;
use self::finish::formats::LiteralFormats;
use self::finish::unspecified::Unspecified;
use self::graph::Graph;
use self::objects::scopes::Scopes;
use self::objects::source_types::SourceTypes;
use super::check::Linked;
use super::syntax::{Extent, SourceMap};
use super::tree::{self, Body, ObjectId, RoutineId, Tree, Use};
use super::{Dialect, FrontendOptions, LoadError, Truth, library, waivers};
use crate::kernel::program::build::{self, Target};
use crate::kernel::program::{
    DeclarationId, EdgeId, Expr, FunctionId, LocId, Op, Origin, Program, Role, SiteId, Span, Ty, VarId,
};
use crate::task::Cancel;

struct Lowering<'t> {
    tree: &'t Tree,
    sources: &'t SourceMap,
    uses: &'t IndexSet<Use, FxBuildHasher>,
    externals: &'t FxHashSet<ObjectId>,
    options: &'t FrontendOptions,
    target: Target,
    program: Program,
    functions: FxHashMap<RoutineId, FunctionId>,
    /// The routine of each function after the start function, which is the order of lowering.
    routines: Vec<RoutineId>,
    /// The routines whose address is taken, and the sites that stand for those addresses.
    callable: Vec<RoutineId>,
    routine_sites: FxHashMap<RoutineId, SiteId>,
    homes: IndexVec<ObjectId, Option<Lvalue>>,
    declarations: FxHashMap<ObjectId, DeclarationId>,
    source_types: SourceTypes,
    local_sites: FxHashMap<ObjectId, SiteId>,
    /// The statics that have a home, in the order in which they got it.
    statics: Vec<ObjectId>,
    assumptions: IndexSet<String, FxBuildHasher>,
    volatiles: Volatiles,
    /// How many groups of operands have been marked.
    groups: u32,
    /// How many of those groups have not ended yet.
    open_groups: u32,
    /// The variables that get a result of which only a part is specified.
    unspecified: Vec<(VarId, Unspecified)>,
    /// The formats that a loop reads, each with where its call starts.
    variable_formats: Vec<(u32, Expr)>,
    literal_formats: LiteralFormats,
    graph: Graph,
    frame: Frame<'t>,
}

/// The state of the function that is being lowered.
struct Frame<'t> {
    function: FunctionId,
    scopes: Scopes<'t>,
    jumps: Jumps,
    addressed_labels: Option<&'t (ObjectId, Vec<tree::LabelId>)>,
    /// Where a `return` puts its value.
    result: Option<Lvalue>,
    /// The closing brace.
    end: Extent,
    statement: Option<Span>,
    /// The arguments of the innermost call whose arguments are being lowered.
    arguments: &'t [tree::Expr],
    /// The old value of the target of the compound assignment or increment that is being lowered.
    old: Option<Expr>,
    /// Whether `&&`, `||` and `?:` evaluate all their operands, so as to need no edges.
    is_eager: bool,
    /// Whether the edges are what a function without a body is assumed to do.
    is_assumed: bool,
    /// The built-in call or the pointer arithmetic under way. The operators that it expands to have its extent.
    expansion: Option<Extent>,
}

pub(super) fn lower(
    linked: Linked,
    options: &FrontendOptions,
    cancel: &Cancel,
) -> Result<(Program, Vec<Truth>), LoadError> {
    let lower_with = |volatiles, literal_formats| {
        let mut lowering = Lowering { literal_formats, ..Lowering::new(&linked, options, volatiles) };
        for &routine in &linked.exported {
            lowering.function_of(routine);
        }
        lowering.start(linked.entry, cancel).map(|()| lowering)
    };
    // Which functions are never called, and which formats reach a call, is known only once all is lowered.
    let mut lowering = lower_with(Volatiles::default(), LiteralFormats::default())?;
    let volatiles = lowering.volatiles_written_elsewhere().filter(|_| options.dialect != Dialect::Cbmc);
    let formats = lowering.find_literal_formats();
    if volatiles.is_some() || !formats.is_empty() {
        lowering = lower_with(volatiles.unwrap_or_default(), formats)?;
    }
    lowering.assumptions.extend(linked.precondition.iter().cloned());
    lowering.make_arguments_on_demand();
    lowering.open_unspecified_results();
    lowering.refuse_comparators_that_write();
    lowering.check_frames();
    lowering.program.waivers = waivers::read(&lowering.program.files)?;
    lowering.program.waivers.extend(linked.sources.waivers.iter().cloned());
    let truths = linked.conditions.iter().map(|condition| lowering.truth(condition.as_ref()?)).collect();
    Ok((lowering.finish(), truths))
}

impl Frame<'_> {
    fn new(function: FunctionId) -> Self {
        Self {
            function,
            scopes: Scopes::default(),
            jumps: Jumps::default(),
            addressed_labels: None,
            result: None,
            end: Extent::default(),
            statement: None,
            arguments: &[],
            old: None,
            is_eager: false,
            is_assumed: false,
            expansion: None,
        }
    }
}

impl<'t> Lowering<'t> {
    fn new(
        Linked { tree, sources, uses, undefined, externals, .. }: &'t Linked,
        options: &'t FrontendOptions,
        volatiles: Volatiles,
    ) -> Self {
        let start = FunctionId::new(0);
        let program = Program {
            machine: options.machine,
            rules: options.rules,
            waivers: Vec::new(),
            weak_pointers: Vec::new(),
            leak_filter: None,
            live_blocks: None,
            types: Default::default(),
            start,
            functions: IndexVec::new(),
            locations: IndexVec::new(),
            edges: IndexVec::new(),
            variables: IndexVec::new(),
            sites: IndexVec::new(),
            declarations: IndexVec::new(),
            files: sources.files.clone(),
            assumptions: Vec::new(),
            undefined: undefined.clone(),
            has_threads: tree.models.contains_key(library::SPAWN),
            thread_locals: Vec::new(),
        };
        let addressed =
            uses.iter().filter_map(|used| if let Use::RoutineAddress(routine) = used { Some(*routine) } else { None });
        let mut lowering = Self {
            tree,
            sources,
            uses,
            externals,
            volatiles,
            groups: 0,
            open_groups: 0,
            options,
            target: Target(options.machine),
            program,
            functions: FxHashMap::default(),
            routines: Vec::new(),
            callable: addressed.collect(),
            routine_sites: FxHashMap::default(),
            homes: index_vec![None; tree.objects.len()],
            declarations: FxHashMap::default(),
            source_types: SourceTypes::default(),
            local_sites: FxHashMap::default(),
            statics: Vec::new(),
            assumptions: IndexSet::default(),
            unspecified: Vec::new(),
            variable_formats: Vec::new(),
            literal_formats: LiteralFormats::default(),
            graph: Graph::new(),
            frame: Frame::new(start),
        };
        lowering.program.add_function("<start>".into(), None);
        lowering
    }

    fn finish(mut self) -> Program {
        for (&object, &declaration) in &self.declarations {
            let routine = self.tree.objects[object].naming.and_then(|naming| naming.routine);
            self.program.declarations[declaration].function =
                routine.and_then(|routine| self.functions.get(&routine)).copied();
        }
        let types = self.source_types.finish(&self.tree.types).into();
        Program { assumptions: self.assumptions.into_iter().collect(), types, ..self.program }
    }

    fn body(&self, routine: RoutineId) -> &'t Body {
        self.tree.routines[routine].body.as_ref().expect("only a routine with a body becomes a function")
    }

    /// The routine's function, which will be lowered if it is new.
    fn function_of(&mut self, routine: RoutineId) -> FunctionId {
        if !self.functions.contains_key(&routine) {
            let function = self
                .program
                .add_function(self.tree.routines[routine].name.clone(), self.sources.span(self.body(routine).at));
            self.functions.insert(routine, function);
            self.routines.push(routine);
        }
        self.functions[&routine]
    }

    /// Moves the function's edges into the program. Until now a call names its routine and not a function, so that a
    /// call in dead code does not cause its callee to be lowered.
    fn commit(&mut self) {
        let first = self.program.edges.len();
        std::mem::replace(&mut self.graph, Graph::new()).commit(self.frame.function, &mut self.program);
        for edge in (first..self.program.edges.len()).map(EdgeId::new) {
            let Op::Call(call) = &self.program.edges[edge].op else { continue };
            let callee = self.function_of(RoutineId::from_raw(call.callee.raw()));
            if let Op::Call(call) = &mut self.program.edges[edge].op {
                call.callee = callee;
            }
        }
    }

    fn lower_called_functions(&mut self, cancel: &Cancel) -> Result<(), LoadError> {
        let mut next = 0;
        while let Some(&routine) = self.routines.get(next) {
            cancel.check()?;
            self.frame = Frame::new(self.functions[&routine]);
            self.function(routine);
            self.commit();
            next += 1;
        }
        Ok(())
    }

    fn origin(&self, at: Extent, role: Role) -> Option<Origin> {
        let span = self.sources.span(at)?;
        let role = if self.frame.is_assumed { Role::Assumed } else { role };
        Some(Origin { span, statement: self.frame.statement.unwrap_or(span), role })
    }

    fn emit(&mut self, op: Op, at: Extent) {
        self.emit_as(op, at, Role::Plain);
    }

    fn emit_as(&mut self, op: Op, at: Extent, role: Role) {
        let ends_run = matches!(op, Op::Halt(_) | Op::Unsupported(_));
        self.graph.step(op, self.origin(at, role));
        if ends_run {
            self.graph.leave();
        }
    }

    fn unsupported(&mut self, what: impl Into<String>, at: Extent) {
        self.emit(Op::Unsupported(what.into()), at);
    }

    fn assume_that(&mut self, sentence: String) {
        self.assumptions.insert(sentence);
    }

    fn locations<const N: usize>(&mut self) -> [LocId; N] {
        [(); N].map(|()| self.graph.location())
    }

    fn temporary(&mut self, ty: Ty) -> VarId {
        self.program.add_temporary(ty, Some(self.frame.function))
    }

    fn variable(&self, variable: VarId) -> Expr {
        build::read(&self.program, variable)
    }
}
