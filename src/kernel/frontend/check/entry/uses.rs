//! What the text of a file shows of the pointers that its functions take.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::frontend::library;
use crate::kernel::frontend::tree::{Block, Body, Callee, Expr, ExprKind, ObjectId, StatementKind, Tree};
use crate::kernel::frontend::types::{RecordId, Type, TypeKind};
use crate::kernel::program::BinaryOp;

#[derive(Default)]
pub(in crate::kernel::frontend::check) struct PointerUses {
    /// The variables, and the names of the members, that are tested for null other than by an assertion.
    pub tested: FxHashSet<ObjectId>,
    pub tested_members: FxHashSet<String>,
    /// The variables that are indexed, moved or handed on, and so may point to more than one element.
    pub spreading: FxHashSet<ObjectId>,
    /// The larger struct that a pointer is converted to a pointer to, or `None` if there are several.
    casts: FxHashMap<Converted, Option<Type>>,
}

/// A `void *` is known by what holds it, and a pointer to a struct by that struct.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Converted {
    Variable(ObjectId),
    Member(String),
    Record(RecordId),
}

impl PointerUses {
    /// The type of a pointer with what the file takes it to point to.
    pub(super) fn real_type(&self, ty: &Type, holder: Converted) -> Type {
        let real = key(ty, Some(holder)).and_then(|key| self.casts.get(&key)?.clone());
        real.map_or_else(|| ty.clone(), |real| Type { is_const: ty.is_const, ..real.pointer() })
    }

    fn note_cast(&mut self, tree: &Tree, from: &Expr, to: &Type) -> Option<()> {
        let (source, target) = (from.ty.pointee()?, to.pointee().filter(|target| tree.types.layout(target).is_some())?);
        let holder = match &from.kind {
            ExprKind::Read(place) if let ExprKind::Object(object) = place.kind => Some(Converted::Variable(object)),
            ExprKind::Read(place) if let ExprKind::Member(_, field) = &place.kind => {
                field.name.clone().map(Converted::Member)
            }
            _ => None,
        };
        let key = key(&from.ty, holder).filter(|_| tree.types.size(source) < tree.types.size(target))?;
        self.casts.entry(key).or_insert(Some(target.unqualified())).take_if(|known| !known.matches(target)).map(drop)
    }

    pub fn of<'t>(tree: &Tree, bodies: impl Iterator<Item = &'t Body>) -> Self {
        let mut uses = Self::default();
        bodies.for_each(|body| uses.block(tree, &body.block));
        uses
    }

    fn block(&mut self, tree: &Tree, block: &Block) {
        for statement in &block.statements {
            match &statement.kind {
                StatementKind::Expr(value)
                | StatementKind::Return(Some(value))
                | StatementKind::ComputedGoto(value) => self.expr(tree, value, false),
                StatementKind::Declare(local) => {
                    local
                        .initializer
                        .iter()
                        .flat_map(|all| &all.parts)
                        .for_each(|part| self.expr(tree, &part.value, false));
                }
                StatementKind::Block(block) | StatementKind::Switch { body: block, .. } => self.block(tree, block),
                StatementKind::If { condition, then, otherwise } => {
                    if !ends_run(tree, then) && !ends_run(tree, otherwise) {
                        self.expr(tree, condition, true);
                    }
                    [then, otherwise].into_iter().for_each(|block| self.block(tree, block));
                }
                StatementKind::Loop(repetition) => {
                    repetition.condition.iter().for_each(|condition| self.expr(tree, condition, true));
                    repetition.step.iter().for_each(|step| self.expr(tree, step, false));
                    self.block(tree, &repetition.body);
                }
                StatementKind::Label(..) | StatementKind::Goto(_) | StatementKind::Return(None) => {}
            }
        }
    }

    fn expr(&mut self, tree: &Tree, expr: &Expr, is_tested: bool) {
        match &expr.kind {
            ExprKind::Read(place) if is_tested && expr.ty.pointee().is_some() => match &place.kind {
                ExprKind::Object(object) => self.tested.extend([*object]),
                ExprKind::Member(_, field) => self.tested_members.extend(field.name.clone()),
                _ => {}
            },
            ExprKind::Convert(from) => _ = self.note_cast(tree, from, &expr.ty),
            ExprKind::Block(block) => self.block(tree, block),
            ExprKind::Conditional { then, otherwise, .. }
                if never_returns(tree, then) || never_returns(tree, otherwise) =>
            {
                return;
            }
            _ => {}
        }
        for (index, operand) in expr.operands().into_iter().enumerate() {
            let is_tested = match &expr.kind {
                ExprKind::Not(_) | ExprKind::Logical { .. } => true,
                ExprKind::Convert(_) => is_tested,
                ExprKind::Conditional { .. } => index == 0,
                ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, left, right) => {
                    left.is_zero() || right.is_zero()
                }
                _ => false,
            };
            let stays = is_tested || matches!(expr.kind, ExprKind::Deref(_));
            match (&expr.kind, &operand.kind) {
                (_, ExprKind::Read(place)) if !stays => self.spreading.extend(place.root()),
                (ExprKind::Update { .. } | ExprKind::Address(_), ExprKind::Object(object)) => {
                    self.spreading.extend([*object])
                }
                _ => {}
            }
            self.expr(tree, operand, is_tested);
        }
    }
}

fn key(pointer: &Type, holder: Option<Converted>) -> Option<Converted> {
    match pointer.pointee()?.kind {
        TypeKind::Void => holder,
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
