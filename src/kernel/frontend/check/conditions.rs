//! Types expressions that are no part of the program, in the scope of a place in it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Checker, Scope, Symbol, UnitState};
use crate::kernel::frontend::Condition;
use crate::kernel::frontend::syntax::{self, literal};
use crate::kernel::frontend::tree::{Duration, Expr, ObjectId, Use};
use crate::kernel::frontend::types::{Integer, Type, TypeKind};
use crate::kernel::program::{FileId, Ty, VarId};

const RESULT: &str = "__mc_result";

pub(in crate::kernel::frontend) struct TypedCondition {
    /// A scalar without effects.
    pub value: Expr,
    pub uses: Vec<Use>,
    /// The object that stands for the variable of a call's result.
    pub result: Option<(ObjectId, VarId)>,
}

/// For each name, the local objects that have it, with their scopes, in the order of their declarations.
type Locals = FxHashMap<String, Vec<(FileId, Range<u32>, ObjectId)>>;

impl Checker {
    pub(super) fn conditions(&mut self, conditions: &[Condition]) -> Vec<Result<TypedCondition, String>> {
        if conditions.is_empty() {
            return Vec::new();
        }
        let mut locals = Locals::default();
        for (id, object) in self.tree.objects.iter_enumerated() {
            let spans =
                object.naming.and_then(|naming| self.sources.span(naming.name).zip(self.sources.span(naming.block?)));
            if let Some((name, block)) = spans {
                locals.entry(object.name.clone()).or_default().push((
                    name.file,
                    name.start.offset..block.end.offset + 1,
                    id,
                ));
            }
        }
        self.unit = UnitState { scopes: std::mem::take(&mut self.file_scopes), ..UnitState::default() };
        let typed = conditions.iter().map(|condition| {
            self.unit.scopes.push(Scope::default());
            let typed = self.condition_at(condition, &locals);
            self.unit.scopes.pop();
            typed
        });
        typed.collect()
    }

    fn condition_at(&mut self, condition: &Condition, locals: &Locals) -> Result<TypedCondition, String> {
        let result = condition
            .result
            .map(|(variable, ty)| (self.add_object(RESULT.into(), self.type_of(ty), Duration::Automatic), variable));
        for name in syntax::names(&condition.text) {
            let mut candidates = locals.get(&literal::decode_name(&name)).into_iter().flatten().rev();
            let local =
                candidates.find(|(file, scope, _)| *file == condition.file && scope.contains(&condition.offset));
            if let Some(object) =
                result.filter(|_| name == RESULT).map(|result| result.0).or(local.map(|local| local.2))
            {
                let symbol = Symbol::Object(object, self.tree.objects[object].ty.clone());
                self.scope().names.insert(name, symbol);
            }
        }
        let scopes = &self.unit.scopes;
        let is_type = |name: &str| {
            matches!(scopes.iter().rev().find_map(|scope| scope.names.get(name)), Some(Symbol::Typedef(_)))
        };
        let (syntax, base) =
            syntax::parse_expression(&condition.text, is_type, &mut self.sources).ok_or("it is not a C expression")?;
        self.unit.base = base;
        self.unit.uses.clear();
        let value = self.scalar_value(&syntax).map_err(|fault| fault.message)?;
        if value.has_effects {
            return Err("it has side effects".into());
        }
        Ok(TypedCondition { value, uses: std::mem::take(&mut self.unit.uses), result })
    }

    fn type_of(&self, ty: Ty) -> Type {
        match ty {
            Ty::BOOL => Integer::BOOL.into(),
            Ty::Int { bits, signed } => Integer { bits, ..self.types().integer_of_width(bits, signed) }.into(),
            Ty::Float(kind) => TypeKind::Float(kind).into(),
            Ty::Pointer => Type::void().pointer(),
        }
    }
}
