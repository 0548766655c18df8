//! Calls.

use std::rc::Rc;

use lang_c::ast::{self, Expression};

use crate::kernel::frontend::check::{Checked, Checker, Symbol};
use crate::kernel::frontend::syntax::{Extent, marker};
use crate::kernel::frontend::tree::{Call, Callee, Entity, Expr, ExprKind, Use};
use crate::kernel::frontend::types::{Promises, Signature, Type, TypeKind};
use crate::kernel::frontend::{Fault, library};

impl Checker {
    pub fn call(&mut self, call: &ast::CallExpression, at: Extent) -> Checked<Expr> {
        let callee = match &call.callee.node {
            Expression::Identifier(name) if let Some(Symbol::Nested(nested)) = self.lookup(&name.node.name) => {
                return self.call_nested(&nested.clone(), &call.arguments, at);
            }
            Expression::Identifier(name) if name.node.name == "__builtin_shuffle" => {
                return self.shuffle(&call.arguments, at);
            }
            Expression::Identifier(name) if name.node.name == "__builtin_classify_type" => {
                return self.type_class(&call.arguments, at);
            }
            Expression::Identifier(name) if let Some(value) = self.builtin(&name.node.name, &call.arguments, at)? => {
                if name.node.name == marker::ALIGNOF && self.integer_constant(&call.arguments[0])? == 0 {
                    self.require_fixed_alignment(self.number(&value).unwrap_or(0), at)?;
                }
                return Ok(value);
            }
            Expression::Identifier(name) if self.lookup(&name.node.name).is_none() && !self.unit.is_model => {
                self.declare_implicitly(&name.node.name, self.at(name.span))?
            }
            _ => self.expr(&call.callee)?,
        };
        let arguments = call.arguments.iter().map(|argument| self.value(argument)).collect::<Checked<_>>()?;
        self.call_with(callee, arguments, at)
    }

    /// As in gcc, a built-in function has its real type and any other returns `int`. The verifiers' functions count as
    /// built in.
    fn declare_implicitly(&mut self, name: &str, at: Extent) -> Checked<Expr> {
        let is_built_in = name.starts_with("__builtin_")
            || name.starts_with("__CPROVER_")
            || library::is_for_verification(name)
            || is_gcc_builtin(name);
        let known = is_built_in.then(|| self.unit.linked.get(name).copied().or_else(|| self.model(name))).flatten();
        let signature = match known {
            Some(Entity::Routine(known)) => self.tree.routines[known].signature.clone(),
            _ if name.starts_with("__builtin_") => return Err(Fault::gap(format!("a call of `{name}`"), at)),
            _ => Rc::new(Signature {
                result: Type::int(),
                parameters: None,
                is_variadic: false,
                promises: Promises::default(),
            }),
        };
        let routine = self.routine_named(name, &signature, false, at)?;
        self.designator(Symbol::Routine(routine, signature), at)
    }

    pub fn call_model(&mut self, name: &str, arguments: Vec<Expr>, at: Extent) -> Checked<Expr> {
        let symbol = self.model_symbol(name).ok_or_else(|| Fault::gap(format!("a call of `{name}`"), at))?;
        let callee = self.designator(symbol, at)?;
        self.call_with(callee, arguments, at)
    }

    pub fn call_with(&mut self, callee: Expr, arguments: Vec<Expr>, at: Extent) -> Checked<Expr> {
        let (signature, callee) = if let ExprKind::Routine(routine) = callee.kind {
            self.unit.uses.push(Use::Call(routine));
            (callee.ty.signature().cloned(), Callee::Direct(routine))
        } else {
            let pointer = self.rvalue(callee)?;
            (pointer.ty.pointee().and_then(Type::signature).cloned(), Callee::Pointer(pointer))
        };
        let signature = signature.ok_or_else(|| Fault::new("a call of something that is not a function", at))?;
        let parameters = signature.parameters.as_deref().unwrap_or_default();
        let takes_more = signature.is_variadic || signature.parameters.is_none();
        if arguments.len() < parameters.len() || (arguments.len() > parameters.len() && !takes_more) {
            self.complain("a call with the wrong number of arguments", at);
        }
        let passed =
            arguments.into_iter().enumerate().map(|(index, argument)| self.argument(argument, parameters.get(index)));
        let arguments = passed.collect::<Checked<_>>()?;
        let ty = signature.result.clone();
        self.require_modelled(&ty, at)?;
        match ty.kind {
            TypeKind::Opaque { name, .. } => return Err(Fault::gap(name, at)),
            TypeKind::Array(..) | TypeKind::Function(_) => {
                return Err(Fault::new("a function that returns an array or a function", at));
            }
            _ if self.types().size(&ty).is_none() => return Err(Fault::new("a result of an incomplete type", at)),
            _ => {}
        }
        let buffer =
            (ty.is_record() && self.types().leaves(&ty).is_none()).then(|| self.hidden_object("(result)", ty.clone()));
        let call = Expr::new(ExprKind::Call(Box::new(Call { callee, arguments, buffer, at })), ty, at);
        self.note_formats(&call);
        Ok(call)
    }

    fn argument(&mut self, value: Expr, parameter: Option<&Type>) -> Checked<Expr> {
        match parameter {
            _ if value.ty.is_void() => Err(Fault::new("an argument without a value", value.at)),
            None => Ok(self.promote_argument(value)),
            Some(ty @ Type { kind: TypeKind::Record(record), .. })
                if self.types().records[*record].is_transparent && !ty.matches(&value.ty) =>
            {
                self.wrap_in_union(value, ty)
            }
            Some(ty) => self.convert(value, ty),
        }
    }
}

fn is_gcc_builtin(name: &str) -> bool {
    let lines = include_str!("gcc_builtins.txt").lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(str::split_whitespace).any(|known| match known.strip_suffix('$') {
        Some(stem) => name.strip_prefix(stem).and_then(library::float_of_suffix).is_some(),
        None => known == name,
    })
}
