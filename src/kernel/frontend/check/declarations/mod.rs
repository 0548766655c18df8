//! Declarations of types and objects: linkage, storage and initial values.

mod attributes;
pub(super) mod declarators;
mod functions;
mod initializers;
pub(super) mod nested;
mod records;
pub(super) mod symbols;

use lang_c::ast::{self, StorageClassSpecifier as Class};
use lang_c::span::Node;

use self::declarators::{Declared, Specifiers};
use super::{Checked, Checker, Symbol};
use crate::kernel::frontend::Fault;
use crate::kernel::frontend::syntax::{Extent, literal, marker};
use crate::kernel::frontend::tree::{
    Binding, Duration, Entity, Initializer, Local, ObjectId, Statement, StatementKind, Use,
};
use crate::kernel::frontend::types::{Length, TypeKind};
use crate::task::Rules;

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
        if let (Some(what), []) = (&specifiers.attributes.unsupported, &node.declarators[..]) {
            return Err(Fault::gap(what, at));
        }
        for item in &node.declarators {
            if let Some(body) = nested::body_of(&item.node) {
                self.nested_function(&specifiers, item, body)?;
                continue;
            }
            let mut declared = self.declarator(&specifiers, Some(&item.node.declarator), at)?;
            if declared.name == marker::ASSEMBLY {
                self.note_assembly(&literal::decode_name(&declared.attributes.label.unwrap_or_default()), at);
                continue;
            }
            declared.at = self.at(item.span);
            let initializer = item.node.initializer.as_ref();
            if specifiers.is_inferred {
                let Some(Node { node: ast::Initializer::Expression(value), .. }) = initializer else {
                    return Err(Fault::new("`__auto_type` without a value", at));
                };
                let inferred = self.for_its_type(|this| this.value(value))?.ty;
                declared.ty = self.inferred_type(inferred).qualified(declared.ty.is_const, declared.ty.is_volatile);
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
                Some(Class::Auto) if declared.ty.signature().is_some() => {
                    return Err(Fault::gap("a declaration of a nested function", at));
                }
                _ if declared.ty.signature().is_some() => drop(self.declare_routine(&declared, &specifiers)?),
                Some(Class::Extern) => self.linked_object(&declared, &specifiers, initializer, at)?,
                _ if self.is_file_scope() => self.linked_object(&declared, &specifiers, initializer, at)?,
                Some(Class::Static) => {
                    let object = self.declare_unlinked(&declared, Duration::External, at);
                    self.tree.objects[object].is_thread_local = specifiers.is_thread_local;
                    self.define_static(object, &declared, initializer, false);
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

    fn define_type(&mut self, declared: Declared) -> Checked<()> {
        let ty = self.declared_type(&declared);
        let Declared { name, attributes, at, .. } = declared;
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

    /// What a declaration says of the symbol that its name stands for.
    fn declare_symbol(&mut self, Declared { name, attributes, name_at, .. }: &Declared) -> Checked<()> {
        match (&attributes.alias, &attributes.label) {
            (Some(target), _) if attributes.is_weak_reference => self.label_symbol(name, target, *name_at)?,
            (Some(target), _) => self.unit.symbols.aliases.push((name.clone(), target.clone(), *name_at)),
            (None, Some(label)) => self.label_symbol(name, label, *name_at)?,
            (None, None) => {}
        }
        self.unit.symbols.weak.extend((attributes.is_weak || attributes.is_weak_reference).then(|| name.clone()));
        Ok(())
    }

    /// Applies the attributes that any declaration of a function or an object may add.
    fn apply_attributes(&mut self, entity: Entity, Declared { attributes, ty, at, .. }: &Declared) {
        let section = attributes.section.as_ref().and_then(|name| self.judge_section(name, ty, *at));
        if let Some(what) = attributes.unsupported.clone().or(section).or(self.types().why_unsupported(ty).cloned()) {
            self.refuse(entity, what);
        }
        if let Entity::Object(id) = entity {
            let alignment = attributes.aligned.unwrap_or(self.types().preferred_alignment(ty));
            if alignment < self.types().alignment(ty) && self.rules != Rules::Competition {
                self.refuse(entity, "an object that is less aligned than its type".into());
            }
            let object = &mut self.tree.objects[id];
            object.alignment = object.alignment.max(alignment);
        }
    }

    fn linked_object(
        &mut self,
        declared: &Declared,
        specifiers: &Specifiers,
        initializer: Init,
        at: Extent,
    ) -> Checked<()> {
        let Declared { name, attributes, .. } = declared;
        if !self.alias_object(declared) {
            self.declare_symbol(declared)?;
        }
        let is_internal = specifiers.storage == Some(Class::Static) && !attributes.is_weak_reference;
        let entity = self.entity(name, is_internal, |this, symbol| {
            Entity::Object(this.add_object(symbol, declared.ty.clone(), Duration::External))
        });
        self.apply_attributes(entity, declared);
        if specifiers.storage == Some(Class::Register) {
            self.refuse(entity, format!("`{name}`, which is a register"));
        }
        let Entity::Object(id) = entity else { return Err(two_kinds(name, declared.name_at)) };
        self.tree.objects[id].is_thread_local |= specifiers.is_thread_local;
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

        let defines =
            (specifiers.storage != Some(Class::Extern) || initializer.is_some()) && attributes.alias.is_none();
        let is_weak = self.binding(name) == Binding::Weak;
        let own = &self.tree.objects[id];
        // Only memory shows what a use through another type does.
        let disagrees =
            (!ty.matches(&own.ty) && !self.types().have_same_leaves(&ty, &own.ty)) || ty.is_const != own.ty.is_const;
        let is_larger = self.types().size(&ty) >= self.types().size(&own.ty);
        let is_defined_here = self.unit.symbols.defined.contains(&entity);
        let (takes_over, sets_type) = match &own.duration {
            Duration::Static { initializer: earlier, is_weak: was_weak, .. } => {
                // Tentative definitions merge, in one file or in several.
                let merges = earlier.is_none() && (is_defined_here || !(is_weak || *was_weak));
                let takes_over = defines && (merges || (*was_weak && !is_weak));
                let completes = is_defined_here && self.types().size(&own.ty).is_none();
                (takes_over, completes || (takes_over && (!merges || initializer.is_some() || is_larger)))
            }
            _ => (defines, defines || is_larger),
        };
        if (takes_over || own.naming.is_none()) && self.is_file_scope() {
            self.name_object(id, declared, at);
        }
        let object = &mut self.tree.objects[id];
        object.needs_memory |= disagrees;
        object.is_weak |= is_weak;
        if sets_type {
            object.ty = ty;
        }
        if takes_over {
            self.unit.symbols.defined.insert(entity);
            self.define_static(id, declared, initializer, is_weak);
        } else if initializer.is_some() && !is_weak {
            self.defined_twice(name, declared.name_at);
        }
        Ok(())
    }

    fn define_static(&mut self, object: ObjectId, declared: &Declared, initializer: Init, is_weak: bool) {
        let outer = (std::mem::take(&mut self.unit.uses), std::mem::replace(&mut self.unit.is_static, true));
        let checked =
            initializer.map(|initializer| self.initialize_declared(object, declared, initializer)).transpose();
        self.unit.is_static = outer.1;
        let uses = std::mem::replace(&mut self.unit.uses, outer.0);
        let initializer = checked.unwrap_or_else(|fault| {
            self.refuse(Entity::Object(object), fault.message.clone());
            self.survive(fault);
            None
        });
        self.tree.objects[object].duration = Duration::Static { initializer, uses, is_weak };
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
        self.require_modelled(&declared.ty, declared.name_at)?;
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

pub(super) fn two_kinds(name: &str, at: Extent) -> Fault {
    Fault::new(format!("`{name}` is declared as both a function and an object"), at)
}
