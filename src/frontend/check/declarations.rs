//! Declarations and definitions: linkage, storage and initial values.

use std::rc::Rc;

use lang_c::ast::{self, StorageClassSpecifier as Class};
use lang_c::span::Node;

use super::declarators::{Declared, Parameters, Specifiers};
use super::{Checked, Checker, Symbol};
use crate::frontend::Fault;
use crate::frontend::syntax::{Extent, literal};
use crate::frontend::tree::{
    Body, Duration, Entity, Initializer, Local, ObjectId, Routine, RoutineId, Statement, StatementKind, Use,
};
use crate::frontend::types::{Length, Signature, Type, TypeKind};

type Init<'a> = Option<&'a Node<ast::Initializer>>;

impl Checker {
    pub(super) fn declaration(
        &mut self,
        declaration: &Node<ast::Declaration>,
        out: &mut Vec<Statement>,
    ) -> Checked<()> {
        let (node, at) = (&declaration.node, self.at(declaration.span));
        if let ([Node { node: ast::DeclarationSpecifier::TypeSpecifier(only), .. }], []) =
            (&node.specifiers[..], &node.declarators[..])
            && let ast::TypeSpecifier::Struct(record) = &only.node
        {
            self.declare_tag(&record.node);
        }
        let earlier = self.unit.lengths.len();
        let specifiers = self.specifiers(&node.specifiers, at)?;
        for item in &node.declarators {
            let mut declared = self.declarator(&specifiers, Some(&item.node.declarator), at)?;
            declared.at = self.at(item.span);
            let initializer = item.node.initializer.as_ref();
            if specifiers.is_inferred {
                let Some(Node { node: ast::Initializer::Expression(value), .. }) = initializer else {
                    return Err(Fault::new("`__auto_type` without a value", at));
                };
                declared.ty = self.for_its_type(|this| this.value(value))?.ty;
            }
            if let Some(function) = self.unit.function.as_mut().filter(|_| declared.ty.last_variable_length().is_some())
            {
                function.sealed.push(declared.at.start);
            }
            out.extend(
                self.unit.lengths.drain(earlier..).map(|length| Statement { kind: StatementKind::Expr(length), at }),
            );
            match &specifiers.storage {
                Some(Class::Typedef) => self.define_type(declared)?,
                _ if declared.ty.signature().is_some() => drop(self.declare_routine(&declared, &specifiers)?),
                Some(Class::Extern) => self.linked_object(&declared, &specifiers, initializer, at)?,
                _ if self.is_file_scope() => self.linked_object(&declared, &specifiers, initializer, at)?,
                Some(Class::Static) => {
                    let object = self.declare_unlinked(&declared, Duration::External, at);
                    self.define_static(object, &declared, initializer);
                }
                _ => out.push(Statement {
                    kind: StatementKind::Declare(Box::new(self.local(&declared, initializer, at)?)),
                    at,
                }),
            }
        }
        Ok(())
    }

    pub(super) fn static_assertion(&mut self, assertion: &Node<ast::StaticAssert>) -> Checked<()> {
        match self.integer_constant(&assertion.node.expression)? {
            0 => Err(Fault::new("a static assertion that fails", self.at(assertion.span))),
            _ => Ok(()),
        }
    }

    fn define_type(&mut self, Declared { name, mut ty, attributes, at, .. }: Declared) -> Checked<()> {
        if let Some(what) = attributes.unsupported {
            return Err(Fault::new(what, at));
        }
        ty.alignment = attributes.aligned.map(|alignment| alignment as u32).or(ty.alignment);
        if let TypeKind::Record(record) = ty.kind {
            self.tree.types.records[record].is_transparent |= attributes.is_transparent;
        }
        match self.scope().names.insert(name.clone(), Symbol::Typedef(ty.clone())) {
            Some(Symbol::Typedef(earlier)) if earlier.matches(&ty) => {}
            Some(_) => self.complain(format!("`{name}` is declared twice"), at),
            None => {}
        }
        Ok(())
    }

    /// What an earlier declaration made of the name, or else a new entity.
    fn entity(&mut self, name: &str, is_internal: bool, create: impl FnOnce(&mut Self) -> Entity) -> Entity {
        let is_external = !is_internal && !self.unit.is_model;
        let earlier = self.unit.linked.get(name).or_else(|| self.externals.get(name).filter(|_| is_external)).copied();
        let entity = earlier.unwrap_or_else(|| create(self));
        if earlier.is_none() && self.unit.is_model {
            self.tree.models.insert(name.to_owned(), entity);
        } else if earlier.is_none() && is_external {
            self.externals.insert(name.to_owned(), entity);
        }
        self.unit.linked.insert(name.to_owned(), entity);
        entity
    }

    pub(super) fn routine_named(
        &mut self,
        name: &str,
        signature: &Rc<Signature>,
        is_internal: bool,
        at: Extent,
    ) -> Checked<RoutineId> {
        let entity = self.entity(name, is_internal, |this| {
            Entity::Routine(this.tree.routines.push(Routine {
                name: literal::decode_name(name),
                signature: signature.clone(),
                body: None,
                substitute: None,
                alias: None,
                is_model: this.unit.is_model,
                is_in_system_header: false,
                never_returns: false,
                is_weak: false,
                unsupported: None,
            }))
        });
        if let Entity::Routine(routine) = entity { Ok(routine) } else { Err(two_kinds(name, at)) }
    }

    fn declare_routine(&mut self, declared: &Declared, specifiers: &Specifiers) -> Checked<RoutineId> {
        let Declared { name, attributes, name_at, .. } = declared;
        let mut signature = declared
            .ty
            .signature()
            .ok_or_else(|| Fault::new("a body for something other than a function", *name_at))?
            .clone();
        let id = self.routine_named(name, &signature, specifiers.storage == Some(Class::Static), *name_at)?;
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
        routine.never_returns |= attributes.never_returns;
        routine.is_weak |= attributes.is_weak;
        self.unit.weak.extend(attributes.is_weak.then(|| name.clone()));
        routine.unsupported = routine.unsupported.take().or(attributes.unsupported.clone());
        routine.alias = routine.alias.take().or(attributes.alias.clone());
        if let Some(&Entity::Routine(target)) = attributes.alias.as_ref().and_then(|alias| self.unit.linked.get(alias))
            && routine.body.is_none()
            && self.tree.routines[target].body.is_some()
        {
            self.tree.routines[id].substitute = Some(target);
        }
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

    pub(super) fn function_definition(&mut self, definition: &Node<ast::FunctionDefinition>) -> Checked<()> {
        let (node, at) = (&definition.node, self.at(definition.span));
        let specifiers = self.specifiers(&node.specifiers, at)?;
        self.unit.uses.clear();
        let mut declared = self.declarator(&specifiers, Some(&node.declarator), at)?;
        let id = self.declare_routine(&declared, &specifiers)?;
        let mut parameters = declared.parameters.take().unwrap_or_default();
        self.old_style_parameters(&mut parameters, &node.declarations)?;
        let signature = declared.ty.signature().cloned().unwrap_or_else(|| self.tree.routines[id].signature.clone());
        let mut body = self.function_body(id, &signature, parameters, &node.statement);
        body.at = at;
        body.is_replaceable = specifiers.is_inline || self.unit.weak.contains(&declared.name);
        match &self.tree.routines[id].body {
            Some(_) if body.is_replaceable => {}
            Some(Body { is_replaceable: false, .. }) => self.defined_twice(&declared),
            _ => (self.tree.routines[id].signature, self.tree.routines[id].body) = (signature, Some(body)),
        }
        Ok(())
    }

    fn old_style_parameters(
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

    fn defined_twice(&mut self, declared: &Declared) {
        let message = format!("`{}` is defined twice", literal::decode_name(&declared.name));
        self.link_error.get_or_insert(self.sources.diagnostic(&message, declared.name_at));
    }

    fn linked_object(
        &mut self,
        declared: &Declared,
        specifiers: &Specifiers,
        initializer: Init,
        at: Extent,
    ) -> Checked<()> {
        let Declared { name, attributes, .. } = declared;
        let entity = self.entity(name, specifiers.storage == Some(Class::Static), |this| {
            Entity::Object(this.add_object(literal::decode_name(name), declared.ty.clone(), Duration::External))
        });
        let Entity::Object(id) = entity else { return Err(two_kinds(name, declared.name_at)) };
        let mut ty = declared.ty.clone();
        if let Some(Symbol::Object(_, earlier)) =
            self.lookup(name).filter(|symbol| matches!(symbol, Symbol::Object(own, _) if *own == id))
        {
            if !ty.matches(earlier) {
                self.complain(format!("conflicting types for `{name}`"), declared.name_at);
            } else if matches!(ty.kind, TypeKind::Array(_, Length::Unknown)) {
                ty = earlier.clone();
            }
        }
        self.scope().names.insert(name.clone(), Symbol::Object(id, ty.clone()));

        let defines = specifiers.storage != Some(Class::Extern) || initializer.is_some();
        let own = &self.tree.objects[id];
        let disagrees = !ty.matches(&own.ty) && !self.types().have_same_leaves(&ty, &own.ty);
        let is_larger = self.types().size(&ty) >= self.types().size(&own.ty);
        let (is_valued, is_weak) = match &own.duration {
            Duration::Static { initializer, is_weak, .. } => (initializer.is_some(), *is_weak),
            _ => (false, true),
        };
        let takes_over = defines && (is_weak || (!is_valued && !attributes.is_weak));
        if (takes_over || own.naming.is_none()) && self.is_file_scope() {
            self.name_object(id, declared, at);
        }
        let object = &mut self.tree.objects[id];
        object.needs_memory |= disagrees;
        object.is_weak |= attributes.is_weak;
        if (takes_over && initializer.is_some()) || (!is_valued && is_larger) {
            object.ty = ty;
        }
        if attributes.alias.as_ref().is_some_and(|alias| alias != name) {
            object.unsupported = Some(format!("`{name}`, which is another name of an object or a register"));
        }
        if takes_over {
            self.define_static(id, declared, initializer);
        } else if initializer.is_some() && !attributes.is_weak {
            self.defined_twice(declared);
        }
        Ok(())
    }

    fn define_static(&mut self, object: ObjectId, declared: &Declared, initializer: Init) {
        let outer = (std::mem::take(&mut self.unit.uses), std::mem::replace(&mut self.unit.is_static, true));
        let checked =
            initializer.map(|initializer| self.initialize_declared(object, declared, initializer)).transpose();
        self.unit.is_static = outer.1;
        let uses = std::mem::replace(&mut self.unit.uses, outer.0);
        let initializer = checked.unwrap_or_else(|fault| {
            self.tree.objects[object].unsupported = Some(fault.message.clone());
            self.survive(fault);
            None
        });
        self.tree.objects[object].duration =
            Duration::Static { initializer, uses, is_weak: declared.attributes.is_weak };
    }

    /// The initialiser may complete the object's type.
    fn initialize_declared(
        &mut self,
        object: ObjectId,
        declared: &Declared,
        initializer: &Node<ast::Initializer>,
    ) -> Checked<Initializer> {
        let (initializer, ty) = self.initializer(&self.tree.objects[object].ty.clone(), initializer)?;
        self.scope().names.insert(declared.name.clone(), Symbol::Object(object, ty.clone()));
        self.tree.objects[object].ty = ty;
        Ok(initializer)
    }

    fn local(&mut self, declared: &Declared, initializer: Init, at: Extent) -> Checked<Local> {
        let object = self.declare_unlinked(declared, Duration::Automatic, at);
        let earlier_uses = self.unit.uses.len();
        let initializer = initializer.map(|initializer| {
            self.initialize_declared(object, declared, initializer)
                .unwrap_or_else(|fault| Initializer::whole(self.survive(fault)))
        });
        let is_circular = self.unit.uses[earlier_uses..].contains(&Use::Object(object));
        let ty = self.tree.objects[object].ty.clone();
        let size = ty.has_variable_size().then(|| self.size_of(&ty, at)).transpose()?;
        if size.is_none() && (ty.is_void() || self.types().size(&ty).is_none()) {
            return Err(Fault::new(format!("the size of `{}` is not known", declared.name), declared.name_at));
        }
        let labels = self.unit.function.as_ref().map_or(0, |function| function.named_labels);
        let is_hoisted = size.is_none() && labels > self.scope().earlier_labels;
        if is_hoisted {
            self.scope().hoisted.push(object);
        }
        let cleanup = declared.attributes.cleanup.as_ref().map(|function| {
            let (callee, argument) = (self.expr(function)?, self.address(self.object_place(object, declared.name_at))?);
            self.call_with(callee, vec![argument], declared.at)
        });
        Ok(Local { object, size, initializer, is_circular, is_hoisted, cleanup: cleanup.transpose()? })
    }
}

fn two_kinds(name: &str, at: Extent) -> Fault {
    Fault::new(format!("`{name}` is declared as both a function and an object"), at)
}
