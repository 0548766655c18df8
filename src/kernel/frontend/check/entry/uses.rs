//! What the text of some functions shows of the pointers that they take.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::kernel::frontend::library;
use crate::kernel::frontend::tree::{Block, Body, Call, Callee, Expr, ExprKind, ObjectId, StatementKind, Tree};
use crate::kernel::frontend::types::{RecordId, Type, TypeKind};
use crate::kernel::program::BinaryOp;

/// The library's functions that read a string to its end, each with the positions of those arguments.
const STRING_READERS: [(&str, &[usize]); 9] = [
    ("strlen", &[0]),
    ("strdup", &[0]),
    ("strchr", &[0]),
    ("strrchr", &[0]),
    ("strcmp", &[0, 1]),
    ("strcasecmp", &[0, 1]),
    ("strstr", &[0, 1]),
    ("strcpy", &[1]),
    ("strcat", &[1]),
];

#[derive(Default)]
pub(in crate::kernel::frontend::check) struct PointerUses {
    usages: FxHashMap<Holder, Usage>,
    /// The first of each is assigned or passed to the second.
    copies: Vec<(Holder, Holder)>,
    /// The larger struct that a pointer is converted to a pointer to, or `None` if there are several.
    casts: FxHashMap<Converted, Option<Type>>,
    is_in_assertion: bool,
}

/// Members are known by their names, because each file has its own types.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Variable(ObjectId),
    Member(String),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Usage {
    pub is_read: bool,
    /// For null, other than by an assertion.
    pub is_tested: bool,
    /// For equality with another pointer.
    pub is_compared: bool,
    /// It is moved, converted or handed to unknown code, and so may point to more than one element.
    pub spreads: bool,
    pub is_indexed: bool,
    pub is_string: bool,
}

/// What is done with the value of an expression.
#[derive(Clone)]
enum Context {
    Test,
    Comparison,
    Dereference,
    Index,
    String,
    CopyTo(Holder),
    Other,
}

/// A `void *` is known by what holds it, and a pointer to a struct by that struct.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Converted {
    In(Holder),
    Record(RecordId),
}

impl Usage {
    /// For a pointer that the text does not name.
    pub const UNKNOWN: Self = Self {
        is_read: true,
        is_tested: false,
        is_compared: false,
        spreads: true,
        is_indexed: false,
        is_string: false,
    };
}

impl PointerUses {
    pub fn of<'t>(tree: &Tree, bodies: impl Iterator<Item = &'t Body>) -> Self {
        let mut uses = Self::default();
        bodies.for_each(|body| uses.block(tree, &body.block));
        while uses.follow_copies() {}
        uses
    }

    /// Only the types of the harness's own file have names there, so the conversions come from that file.
    pub(super) fn with_casts_of(self, file: Self) -> Self {
        Self { casts: file.casts, ..self }
    }

    /// The conversions, which bear on the harnesses of functions other than the ones that make them.
    pub fn describe_casts(&self) -> String {
        let shared = self.casts.iter().filter(|(key, _)| !matches!(key, Converted::In(Holder::Variable(_))));
        shared.map(|cast| format!("{cast:?}")).sorted().collect()
    }

    pub(super) fn usage(&self, holder: &Holder) -> Usage {
        self.usages.get(holder).copied().unwrap_or_default()
    }

    /// The type of a pointer with what the file takes it to point to.
    pub(super) fn real_type(&self, ty: &Type, holder: &Holder) -> Type {
        let real = key(ty, Some(holder.clone())).and_then(|key| self.casts.get(&key)?.clone());
        real.map_or_else(|| ty.clone(), |real| Type { is_const: ty.is_const, ..real.pointer() })
    }

    /// A pointer needs all that its copies need. Says whether anything has changed.
    fn follow_copies(&mut self) -> bool {
        let mut has_changed = false;
        for (from, to) in &self.copies {
            let (old, copy) = (self.usage(from), self.usage(to));
            let new = Usage {
                spreads: old.spreads || copy.spreads,
                is_indexed: old.is_indexed || copy.is_indexed,
                is_string: old.is_string || copy.is_string,
                ..old
            };
            self.usages.insert(from.clone(), new);
            let [from, to] = [from, to].map(|holder| Converted::In(holder.clone()));
            let cast = self.casts.get(&to).filter(|_| !self.casts.contains_key(&from)).cloned();
            has_changed |= new != old || cast.is_some();
            self.casts.extend(cast.map(|cast| (from, cast)));
        }
        has_changed
    }

    fn note_cast(&mut self, tree: &Tree, from: &Expr, to: &Type) -> Option<()> {
        let (source, target) = (from.ty.pointee()?, to.pointee().filter(|target| tree.types.layout(target).is_some())?);
        let own = if let ExprKind::Read(place) = &from.kind { holder(place) } else { None };
        let key = key(&from.ty, own).filter(|_| tree.types.size(source) < tree.types.size(target))?;
        self.casts.entry(key).or_insert(Some(target.unqualified())).take_if(|known| !known.matches(target)).map(drop)
    }

    fn note(&mut self, holder: Holder, context: Context) {
        let usage = self.usages.entry(holder.clone()).or_default();
        usage.is_read = true;
        match context {
            Context::Test => usage.is_tested |= !self.is_in_assertion,
            Context::Comparison => usage.is_compared = true,
            Context::Dereference => {}
            Context::Index => (usage.spreads, usage.is_indexed) = (true, true),
            Context::String => (usage.spreads, usage.is_string) = (true, true),
            Context::CopyTo(copy) => self.copies.push((holder, copy)),
            Context::Other => usage.spreads = true,
        }
    }

    fn block(&mut self, tree: &Tree, block: &Block) {
        for statement in &block.statements {
            match &statement.kind {
                StatementKind::Expr(value)
                | StatementKind::Return(Some(value))
                | StatementKind::ComputedGoto(value) => self.expr(tree, value, Context::Other),
                StatementKind::Declare(local) => {
                    let is_pointer = tree.objects[local.object].ty.pointee().is_some();
                    for part in local.initializer.iter().flat_map(|all| &all.parts) {
                        self.expr(tree, &part.value, copy_to(is_pointer.then_some(Holder::Variable(local.object))));
                    }
                }
                StatementKind::Block(block) => self.block(tree, block),
                StatementKind::Switch { value, body, .. } => {
                    self.expr(tree, value, Context::Other);
                    self.block(tree, body);
                }
                StatementKind::If { condition, then, otherwise } => {
                    self.condition(tree, condition, ends_run(tree, then) || ends_run(tree, otherwise));
                    [then, otherwise].into_iter().for_each(|block| self.block(tree, block));
                }
                StatementKind::Loop(repetition) => {
                    repetition.condition.iter().for_each(|condition| self.condition(tree, condition, false));
                    repetition.step.iter().for_each(|step| self.expr(tree, step, Context::Other));
                    self.block(tree, &repetition.body);
                }
                StatementKind::Label(..) | StatementKind::Goto(_) | StatementKind::Return(None) => {}
            }
        }
    }

    /// What an assertion tests for null is meant not to be null.
    fn condition(&mut self, tree: &Tree, condition: &Expr, is_assertion: bool) {
        let outer = std::mem::replace(&mut self.is_in_assertion, is_assertion);
        self.is_in_assertion |= outer;
        self.expr(tree, condition, Context::Test);
        self.is_in_assertion = outer;
    }

    fn expr(&mut self, tree: &Tree, expr: &Expr, context: Context) {
        let operands = expr.operands();
        let contexts = match &expr.kind {
            ExprKind::Read(_) => vec![context],
            ExprKind::Object(_) | ExprKind::Member(..) => {
                let is_pointer = expr.ty.pointee().is_some() || expr.ty.element().is_some();
                holder(expr).into_iter().filter(|_| is_pointer).for_each(|holder| self.note(holder, context.clone()));
                Vec::new()
            }
            ExprKind::Convert(from) => {
                self.note_cast(tree, from, &expr.ty);
                let is_alike = from.ty.pointee().zip(expr.ty.pointee()).is_some_and(|(old, new)| old.matches(new));
                let survives = matches!(context, Context::Test | Context::Comparison | Context::String);
                (is_alike || survives).then_some(context).into_iter().collect()
            }
            ExprKind::Block(block) => return self.block(tree, block),
            ExprKind::Conditional { condition, then, otherwise, .. } => {
                self.condition(tree, condition, never_returns(tree, then) || never_returns(tree, otherwise));
                return [then, otherwise].into_iter().for_each(|arm| self.expr(tree, arm, Context::Other));
            }
            ExprKind::Assign { target, value } => {
                target.operands().into_iter().for_each(|whole| self.expr(tree, whole, Context::Dereference));
                return self.expr(tree, value, copy_to(holder(target)));
            }
            ExprKind::Not(_) | ExprKind::Logical { .. } => vec![Context::Test; 2],
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, left, right) => {
                vec![if left.is_zero() || right.is_zero() { Context::Test } else { Context::Comparison }; 2]
            }
            ExprKind::Deref(_) => vec![Context::Dereference],
            ExprKind::Offset { .. } | ExprKind::Update { .. } => vec![Context::Index],
            ExprKind::Call(call) => (0..call.arguments.len()).map(|position| passed(tree, call, position)).collect(),
            _ => Vec::new(),
        };
        for (operand, context) in
            operands.into_iter().zip(contexts.into_iter().chain(std::iter::repeat(Context::Other)))
        {
            self.expr(tree, operand, context);
        }
    }
}

fn holder(place: &Expr) -> Option<Holder> {
    match &place.kind {
        ExprKind::Object(object) => Some(Holder::Variable(*object)),
        ExprKind::Member(_, field) => field.name.clone().map(Holder::Member),
        _ => None,
    }
}

fn copy_to(holder: Option<Holder>) -> Context {
    holder.map_or(Context::Other, Context::CopyTo)
}

fn passed(tree: &Tree, call: &Call, position: usize) -> Context {
    let Callee::Direct(routine) = call.callee else { return Context::Other };
    let routine = &tree.routines[tree.resolve(routine)];
    let reads_string = |&(name, positions): &(&str, &[usize])| {
        name == library::canonical(&routine.name) && positions.contains(&position)
    };
    match &routine.body {
        _ if STRING_READERS.iter().any(reads_string) => Context::String,
        Some(body) if !routine.is_model => copy_to(body.parameters.get(position).copied().map(Holder::Variable)),
        _ => Context::Other,
    }
}

fn key(pointer: &Type, holder: Option<Holder>) -> Option<Converted> {
    match pointer.pointee()?.kind {
        TypeKind::Void => holder.map(Converted::In),
        TypeKind::Record(record) => Some(Converted::Record(record)),
        _ => None,
    }
}

fn ends_run(tree: &Tree, block: &Block) -> bool {
    block.statements.iter().any(|statement| match &statement.kind {
        StatementKind::Expr(value) => never_returns(tree, value),
        StatementKind::Block(block) => ends_run(tree, block),
        StatementKind::Loop(once) => ends_run(tree, &once.body),
        _ => false,
    })
}

fn never_returns(tree: &Tree, expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(call) if let Callee::Direct(routine) = call.callee => {
            let name = &tree.routines[routine].name;
            library::is_failed_assertion(name) || library::canonical(name) == "abort" || name == "__builtin_trap"
        }
        ExprKind::Convert(inner) => never_returns(tree, inner),
        ExprKind::Sequence(parts) => parts.iter().any(|part| never_returns(tree, part)),
        _ => false,
    }
}
