//! Resolves names and types: from lang-c's syntax trees to the typed [`Tree`].
//!
//! A fault in an expression or a function makes that part unsupported and is noted, so that the C compiler can say
//! whether the file is valid.

mod assembly;
pub(super) mod catalog;
mod conditions;
mod declarations;
pub(super) mod entry;
mod expressions;
mod link;
mod purity;
pub(super) mod replacements;
mod statements;
pub(super) mod survey;

use std::ops::Range;
use std::rc::Rc;

use index_vec::IndexVec;
use indexmap::IndexSet;
use lang_c::ast;
use lang_c::span::Span;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use conditions::TypedCondition;
pub(super) use link::Linked;

use self::declarations::nested::{Closure, Nested};
use self::declarations::symbols::Symbols;
use super::layout::Types;
use super::syntax::{Extent, Pragma, SourceMap, Unit};
use super::tree::{Duration, Entity, Expr, ExprKind, LabelId, Object, ObjectId, RoutineId, Tree, Use};
use super::types::{Signature, Type};
use super::{Fault, FrontendOptions};
use crate::kernel::frontend::Dialect;
use crate::task::{Diagnostic, Rules};

type Checked<T> = Result<T, Fault>;

pub(super) struct Checker {
    pub sources: SourceMap,
    pub tree: Tree,
    rules: Rules,
    dialect: Dialect,
    /// The symbols with external linkage.
    externals: FxHashMap<String, Entity>,
    /// The functions that an alias defines, each with the extent of that unit.
    aliases: Vec<(RoutineId, Range<u32>)>,
    /// A hash of each body that a function was given, and whether that was inline.
    bodies: FxHashMap<RoutineId, Vec<(u64, bool)>>,
    /// The words of assembly that may define symbols.
    assembly_symbols: Vec<String>,
    /// Equal string literals are one object, as with gcc.
    texts: FxHashMap<(Vec<u8>, u64), ObjectId>,
    /// The file scopes of the units so far.
    file_scopes: Vec<Scope>,
    pub paths: Vec<String>,
    /// Where the text of each starts, and that text.
    units: Vec<(u32, Rc<str>)>,
    /// For the parameters that are declared as arrays.
    declared_lengths: FxHashMap<ObjectId, u64>,
    /// The nested functions and their trampolines, which only the functions around them can call.
    nested_routines: FxHashSet<RoutineId>,
    /// For each nested function whose address is taken, its trampoline with that one's statics.
    trampolines: FxHashMap<RoutineId, (RoutineId, Vec<ObjectId>)>,
    lanes_types: Vec<Type>,
    va_list: Option<Type>,
    faults: Vec<Fault>,
    link_error: Option<Diagnostic>,
    label_count: usize,
    /// The uninterpreted functions of one byte, in the order of their rows in the table of results.
    tabulated: IndexSet<RoutineId>,
    unit: UnitState,
}

/// Where the checker is in a translation unit.
#[derive(Default)]
struct UnitState {
    base: u32,
    is_model: bool,
    scopes: Vec<Scope>,
    /// The symbols that the unit has declared, in any scope.
    linked: FxHashMap<String, Entity>,
    symbols: Symbols,
    text: Rc<str>,
    /// The pragmas that have not been attributed to a function yet.
    pragmas: Vec<(Pragma, Extent)>,
    function: Option<statements::FunctionState>,
    /// Those that it is nested in, the outermost first.
    outer_functions: Vec<statements::FunctionState>,
    closure: Closure,
    /// What the body or initialiser under way refers to.
    uses: Vec<Use>,
    /// Assignments to the lengths of variable arrays, which the construct under way has yet to run.
    lengths: Vec<Expr>,
    /// Whether a static's initialiser is under way.
    is_static: bool,
    /// Whether an integer constant expression is under way.
    needs_constant: bool,
    /// The tags of the enums that were used before their definitions, and taken for `unsigned`.
    incomplete_enums: Vec<String>,
    /// Whether the user's own code has used `_Float32` or its kin.
    has_interchange_floats: bool,
}

#[derive(Default)]
struct Scope {
    names: FxHashMap<String, Symbol>,
    tags: FxHashMap<String, Type>,
    /// Each with the function that declares it.
    local_labels: FxHashMap<String, (LabelId, RoutineId)>,
    hoisted: Vec<ObjectId>,
    /// How many named labels the function had when the scope opened.
    earlier_labels: usize,
    /// The block that the scope belongs to. The file's scope and a prototype's have none.
    block: Option<Extent>,
}

/// An object or a function has the type that its visible declarations give it.
#[derive(Clone)]
enum Symbol {
    Object(ObjectId, Type),
    Routine(RoutineId, Rc<Signature>),
    /// A nested function that uses locals of the functions around it.
    Nested(Rc<Nested>),
    Enumerator(u128, Type),
    Typedef(Type),
}

impl Checker {
    pub fn new(options: &FrontendOptions) -> Self {
        let tree = Tree {
            types: Types { machine: options.machine, records: IndexVec::new() },
            objects: IndexVec::new(),
            routines: IndexVec::new(),
            constructors: Vec::new(),
            destructors: Vec::new(),
            unsupported: Vec::new(),
            models: FxHashMap::default(),
        };
        Self {
            sources: SourceMap::default(),
            tree,
            rules: options.rules,
            dialect: options.dialect,
            externals: FxHashMap::default(),
            aliases: Vec::new(),
            bodies: FxHashMap::default(),
            assembly_symbols: Vec::new(),
            texts: FxHashMap::default(),
            file_scopes: Vec::new(),
            paths: Vec::new(),
            units: Vec::new(),
            declared_lengths: FxHashMap::default(),
            nested_routines: FxHashSet::default(),
            trampolines: FxHashMap::default(),
            lanes_types: Vec::new(),
            va_list: None,
            faults: Vec::new(),
            link_error: None,
            label_count: 0,
            tabulated: IndexSet::new(),
            unit: UnitState::default(),
        }
    }

    pub fn add_unit(&mut self, unit: &Unit) -> Checked<()> {
        self.units.push((unit.base, unit.text.clone()));
        self.check_unit(unit, false, Scope::default())
    }

    /// The faults that checking has recovered from, in the order in which they were found.
    pub fn take_faults(&mut self) -> Vec<Fault> {
        std::mem::take(&mut self.faults)
    }

    fn check_unit(&mut self, unit: &Unit, is_model: bool, scope: Scope) -> Checked<()> {
        let state = UnitState {
            base: unit.base,
            is_model,
            scopes: vec![scope],
            symbols: Symbols::of(unit),
            text: unit.text.clone(),
            pragmas: unit.pragmas.clone(),
            ..UnitState::default()
        };
        let interrupted = std::mem::replace(&mut self.unit, state);
        let counts = [self.tree.constructors.len(), self.tree.destructors.len()];
        let outcome = unit.tree.0.iter().try_for_each(|item| match &item.node {
            ast::ExternalDeclaration::Declaration(declaration) => self.declaration(declaration, &mut Vec::new()),
            ast::ExternalDeclaration::StaticAssert(assertion) => self.static_assertion(assertion),
            ast::ExternalDeclaration::FunctionDefinition(definition) => self.function_definition(definition),
        });
        let outcome = outcome.and_then(|()| self.define_aliases());
        let finished = std::mem::replace(&mut self.unit, interrupted);
        // These attributes act only in the unit that defines the function. A model, read meanwhile, has kept its own.
        for (list, count) in [&mut self.tree.constructors, &mut self.tree.destructors].into_iter().zip(counts) {
            let is_defined = |id: RoutineId| {
                finished.symbols.defined.contains(&Entity::Routine(id)) || self.tree.routines[id].is_model
            };
            list.extract_if(count.., |&mut (_, id)| !is_defined(id)).for_each(drop);
        }
        for (pragma, at) in finished.pragmas {
            if let Pragma::Unknown(what) | Pragma::Unsupported(what) = pragma {
                self.tree.unsupported.push((what, at));
            }
        }
        self.file_scopes.extend(finished.scopes.into_iter().filter(|_| !is_model));
        outcome
    }

    fn at(&self, span: Span) -> Extent {
        Extent { start: self.unit.base + span.start as u32, end: self.unit.base + span.end as u32 }
    }

    fn types(&self) -> &Types {
        &self.tree.types
    }

    fn require_modelled(&self, ty: &Type, at: Extent) -> Checked<()> {
        self.types().why_unsupported(ty).map_or(Ok(()), |what| Err(Fault::gap(what, at)))
    }

    /// Notes something that is probably invalid, but has a meaning if the compiler accepts it.
    fn complain(&mut self, message: impl Into<String>, at: Extent) {
        self.faults.push(Fault::new(message, at));
    }

    /// Notes a fault, and gives the expression that stands in for what had it.
    fn survive(&mut self, fault: Fault) -> Expr {
        let stand_in = Expr::new(ExprKind::Unsupported(fault.message.clone()), Type::int(), fault.at);
        if !fault.is_gap {
            self.faults.push(fault);
        }
        stand_in
    }

    fn scope(&mut self) -> &mut Scope {
        self.unit.scopes.last_mut().expect("the file's scope is never closed")
    }

    fn is_file_scope(&self) -> bool {
        self.unit.scopes.len() == 1
    }

    fn scoped<T>(&mut self, scope: Scope, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<(T, Scope)> {
        self.unit.scopes.push(scope);
        let outcome = work(self);
        let scope = self.unit.scopes.pop().unwrap_or_default();
        Ok((outcome?, scope))
    }

    fn lookup(&self, name: &str) -> Option<&Symbol> {
        self.unit.scopes.iter().rev().find_map(|scope| scope.names.get(name))
    }

    fn add_object(&mut self, name: String, ty: Type, duration: Duration) -> ObjectId {
        let alignment = self.types().preferred_alignment(&ty);
        let object = Object {
            name,
            ty,
            duration,
            alignment,
            naming: None,
            needs_memory: false,
            is_weak: false,
            is_thread_local: false,
            unsupported: None,
        };
        self.tree.objects.push(object)
    }

    /// An unnamed object that lives as long as the innermost block.
    fn hidden_object(&mut self, name: &str, ty: Type) -> ObjectId {
        let object = self.add_object(name.into(), ty, Duration::Automatic);
        self.scope().hoisted.push(object);
        object
    }

    fn object_place(&self, object: ObjectId, at: Extent) -> Expr {
        Expr::new(ExprKind::Object(object), self.tree.objects[object].ty.clone(), at)
    }

    /// An assignment of the value to a new hidden object, and a read of that.
    fn save(&mut self, value: Expr) -> (Expr, Expr) {
        let (ty, at) = (value.ty.clone(), value.at);
        let object = self.hidden_object("", ty.clone());
        let target = Box::new(self.object_place(object, at));
        let read = Expr::new(ExprKind::Read(target.clone()), ty.clone(), at);
        (Expr::new(ExprKind::Assign { target, value: Box::new(value) }, ty, at), read)
    }
}

/// Evaluates `first` for their effects, and then `last`.
fn sequence(mut first: Vec<Expr>, last: Expr) -> Expr {
    if first.is_empty() {
        return last;
    }
    let (ty, at) = (last.ty.clone(), last.at);
    first.push(last);
    Expr::new(ExprKind::Sequence(first), ty, at)
}

fn nothing(at: Extent) -> Expr {
    Expr::new(ExprKind::Convert(Box::new(Expr::constant(0, Type::int(), at))), Type::void(), at)
}
