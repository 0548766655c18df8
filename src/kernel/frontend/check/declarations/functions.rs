//! Declarations and definitions of functions.

use std::rc::Rc;

use lang_c::ast::{self, StorageClassSpecifier as Class};
use lang_c::span::Node;

use super::declarators::{Declared, Parameters, Specifiers};
use super::two_kinds;
use crate::kernel::frontend::check::{Checked, Checker, Symbol};
use crate::kernel::frontend::syntax::{Extent, Pragma};
use crate::kernel::frontend::tree::{Binding, Entity, Expr, ExprKind, Routine, RoutineId, Statement, StatementKind};
use crate::kernel::frontend::types::{Promises, Signature, Type, TypeKind};
use crate::kernel::frontend::{Fault, library};

impl Checker {
    pub(super) fn new_routine(&self, name: String, signature: Rc<Signature>) -> Routine {
        Routine {
            name,
            signature,
            body: None,
            substitute: None,
            binding: None,
            promises: Promises::default(),
            is_model: self.unit.is_model,
            is_in_system_header: false,
            never_returns: false,
            is_weak: false,
            unsupported: None,
        }
    }

    pub fn routine_named(
        &mut self,
        name: &str,
        signature: &Rc<Signature>,
        is_internal: bool,
        at: Extent,
    ) -> Checked<RoutineId> {
        let entity = self.entity(name, is_internal, |this, symbol| {
            Entity::Routine(this.tree.routines.push(this.new_routine(symbol, signature.clone())))
        });
        let Entity::Routine(routine) = entity else { return Err(two_kinds(name, at)) };
        self.tree.routines[routine].is_weak |= self.binding(name) == Binding::Weak;
        Ok(routine)
    }

    pub(super) fn declare_routine(&mut self, declared: &Declared, specifiers: &Specifiers) -> Checked<RoutineId> {
        let Declared { name, attributes, name_at, .. } = declared;
        let mut signature = declared
            .ty
            .signature()
            .ok_or_else(|| Fault::new("a body for something other than a function", *name_at))?
            .clone();
        self.declare_symbol(declared)?;
        let is_internal = specifiers.storage == Some(Class::Static) && !attributes.is_weak_reference;
        let id = self.routine_named(name, &signature, is_internal, *name_at)?;
        self.apply_attributes(Entity::Routine(id), declared);
        self.tree.routines[id].promises.add(&signature.promises);
        if let Some(Symbol::Routine(_, earlier)) = self.lookup(name).cloned() {
            if !declared.ty.matches(&TypeKind::Function(earlier.clone()).into()) {
                self.complain(format!("conflicting types for `{name}`"), *name_at);
            } else if signature.parameters.is_none() {
                signature = earlier;
            }
        }
        let is_in_system_header = self.sources.is_system(*name_at);
        let routine = &mut self.tree.routines[id];
        if routine.body.is_none() {
            routine.signature = signature.clone();
        }
        routine.is_in_system_header |= is_in_system_header;
        routine.never_returns = routine.promises.never_returns;
        for (list, priority) in
            [(&mut self.tree.constructors, attributes.constructor), (&mut self.tree.destructors, attributes.destructor)]
        {
            if !list.iter().any(|&(_, listed)| listed == id) {
                list.extend(priority.map(|priority| (priority, id)));
            }
        }
        self.scope().names.insert(name.clone(), Symbol::Routine(id, signature));
        Ok(id)
    }

    pub fn function_definition(&mut self, definition: &Node<ast::FunctionDefinition>) -> Checked<()> {
        let (node, at) = (&definition.node, self.at(definition.span));
        let specifiers = self.specifiers(&node.specifiers, at)?;
        self.unit.uses.clear();
        let mut declared = self.declarator(&specifiers, Some(&node.declarator), at)?;
        let id = self.declare_routine(&declared, &specifiers)?;
        let mut parameters = declared.parameters.take().unwrap_or_default();
        self.old_style_parameters(&mut parameters, &node.declarations)?;
        let Some(Symbol::Routine(_, signature)) = self.lookup(&declared.name).cloned() else {
            unreachable!("the function has just been declared");
        };
        let mut body = self.function_body(id, &declared.name, &signature, parameters, &node.statement);
        body.at = at;
        if let Some((what, at)) = self.unmodelled_pragma(at) {
            let kind = StatementKind::Expr(Expr::new(ExprKind::Unsupported(what), Type::int(), at));
            body.block.statements.insert(0, Statement { kind, at });
        }
        let is_external_inline = specifiers.is_inline && specifiers.storage != Some(Class::Static);
        let is_from_header = declared.attributes.is_gnu_inline || self.sources.is_system(declared.name_at);
        // A header's inline version of a library function does what the function does, and gives way to the model.
        if is_external_inline && is_from_header && library::source(&self.tree.routines[id].name).is_some() {
            return Ok(());
        }
        let binding = match self.binding(&declared.name) {
            Binding::Strong if specifiers.is_inline => Binding::Inline,
            binding => binding,
        };
        self.unit.symbols.defined.insert(Entity::Routine(id));
        self.compare_bodies(id, node.statement.span, binding == Binding::Inline);
        if self.takes_over(id, binding, declared.name_at) {
            (self.tree.routines[id].signature, self.tree.routines[id].body) = (signature, Some(body));
        }
        Ok(())
    }

    /// A pragma within the function, or an option in force at its start, that is not modelled.
    fn unmodelled_pragma(&mut self, function: Extent) -> Option<(String, Extent)> {
        let is_own = |(pragma, at): &mut (Pragma, Extent)| {
            matches!(pragma, Pragma::Unknown(_)) && (function.start..function.end).contains(&at.start)
        };
        let own: Vec<_> = self.unit.pragmas.extract_if(.., is_own).collect();
        let options = self
            .unit
            .pragmas
            .iter()
            .rfind(|(pragma, at)| matches!(pragma, Pragma::Options(_)) && at.start < function.start);
        match own.first().or(options)? {
            (Pragma::Unknown(what) | Pragma::Options(Some(what)), at) => Some((what.clone(), *at)),
            _ => None,
        }
    }

    pub(super) fn old_style_parameters(
        &mut self,
        parameters: &mut Parameters,
        declarations: &[Node<ast::Declaration>],
    ) -> Checked<()> {
        let (objects, scope) = self.scoped(std::mem::take(&mut parameters.scope), |this| {
            for declaration in declarations {
                let at = this.at(declaration.span);
                let specifiers = this.specifiers(&declaration.node.specifiers, at)?;
                for item in &declaration.node.declarators {
                    let declared = this.declarator(&specifiers, Some(&item.node.declarator), at)?;
                    this.parameter(declared, at);
                }
            }
            let object = |name: &Node<ast::Identifier>| {
                if let Some(&Symbol::Object(object, _)) = this.scope().names.get(&name.node.name) {
                    return object;
                }
                let (at, name, attributes) = (this.at(name.span), name.node.name.clone(), Default::default());
                this.parameter(Declared { name, name_at: at, at, ty: Type::int(), attributes, parameters: None }, at)
            };
            Ok(parameters.names.iter().map(object).collect::<Vec<_>>())
        })?;
        parameters.scope = scope;
        parameters.objects.extend(objects);
        parameters.lengths.append(&mut self.unit.lengths);
        Ok(())
    }
}
