//! The types that specifiers and declarators spell.

use std::rc::Rc;

use lang_c::ast::{
    self, ArraySize, DeclarationSpecifier, DeclaratorKind, DerivedDeclarator, PointerQualifier, SpecifierQualifier,
    StorageClassSpecifier, TS18661FloatFormat, TypeQualifier, TypeSpecifier,
};
use lang_c::span::Node;

use super::attributes::Attributes;
use crate::kernel::frontend::Fault;
use crate::kernel::frontend::check::expressions::conversions::converted;
use crate::kernel::frontend::check::{Checked, Checker, Scope, Symbol};
use crate::kernel::frontend::syntax::{Extent, literal, marker};
use crate::kernel::frontend::tree::{Duration, Entity, Expr, ExprKind, Naming, ObjectId};
use crate::kernel::frontend::types::{Length, Promises, Rank, Signature, Type, TypeKind};
use crate::kernel::program::FloatKind;
use crate::task::Processor;

pub(super) struct Specifiers {
    pub ty: Type,
    pub storage: Option<StorageClassSpecifier>,
    pub is_inline: bool,
    pub is_thread_local: bool,
    /// Whether the type is `__auto_type`, and so comes from the initialiser.
    pub is_inferred: bool,
    pub attributes: Attributes,
}

pub(super) struct Declared {
    /// The name as the parser spells it. It is empty for an abstract declarator.
    pub name: String,
    pub name_at: Extent,
    pub at: Extent,
    pub ty: Type,
    pub attributes: Attributes,
    /// The parameters, if a function is declared.
    pub parameters: Option<Parameters>,
}

#[derive(Default)]
pub(crate) struct Parameters {
    pub scope: Scope,
    pub objects: Vec<ObjectId>,
    pub lengths: Vec<Expr>,
    /// The names of an old-style definition.
    pub names: Vec<Node<ast::Identifier>>,
}

impl Checker {
    pub(super) fn specifiers(&mut self, list: &[Node<DeclarationSpecifier>], at: Extent) -> Checked<Specifiers> {
        let (mut words, mut qualifiers, mut attributes) = (Vec::new(), Vec::new(), Attributes::default());
        let (mut storage, mut is_inline, mut is_thread_local) = (None, false, false);
        for specifier in list {
            match &specifier.node {
                DeclarationSpecifier::StorageClass(class) if class.node == StorageClassSpecifier::ThreadLocal => {
                    is_thread_local = true
                }
                DeclarationSpecifier::StorageClass(class) => storage = Some(class.node.clone()),
                DeclarationSpecifier::TypeSpecifier(word) => words.push(&word.node),
                DeclarationSpecifier::TypeQualifier(qualifier) => qualifiers.push(&qualifier.node),
                DeclarationSpecifier::Function(word) if word.node == ast::FunctionSpecifier::Inline => is_inline = true,
                DeclarationSpecifier::Function(_) => attributes.promises.never_returns = true,
                DeclarationSpecifier::Alignment(_) => return Err(Fault::new("this form of `_Alignas`", at)),
                DeclarationSpecifier::Extension(extensions) => self.read_attributes(extensions, &mut attributes)?,
            }
        }
        let is_inferred = matches!(
            words[..],
            [TypeSpecifier::TS18661Float(ast::TS18661FloatType { format: marker::TYPE_FORMAT, width: 32 })]
        );
        let ty = self.base_type(&words, at)?;
        let ty = self.qualify(ty, &qualifiers);
        Ok(Specifiers { ty, storage, is_inline, is_thread_local, is_inferred, attributes })
    }

    pub(super) fn member_specifiers(&mut self, list: &[Node<SpecifierQualifier>], at: Extent) -> Checked<Specifiers> {
        let (mut words, mut qualifiers, mut attributes) = (Vec::new(), Vec::new(), Attributes::default());
        for specifier in list {
            match &specifier.node {
                SpecifierQualifier::TypeSpecifier(word) => words.push(&word.node),
                SpecifierQualifier::TypeQualifier(qualifier) => qualifiers.push(&qualifier.node),
                SpecifierQualifier::Extension(extensions) => self.read_attributes(extensions, &mut attributes)?,
            }
        }
        let ty = self.base_type(&words, at)?;
        let ty = self.qualify(ty, &qualifiers);
        Ok(Specifiers { ty, storage: None, is_inline: false, is_thread_local: false, is_inferred: false, attributes })
    }

    pub fn type_name(&mut self, name: &Node<ast::TypeName>) -> Checked<Type> {
        let at = self.at(name.span);
        let specifiers = self.member_specifiers(&name.node.specifiers, at)?;
        let declared = self.declarator(&specifiers, name.node.declarator.as_ref(), at)?;
        let ty = self.declared_type(&declared);
        self.require_modelled(&ty, at)?;
        Ok(ty)
    }

    /// The type of a `typedef` or a type name, to which the attributes of the declaration belong.
    pub(super) fn declared_type(&mut self, Declared { ty, attributes, .. }: &Declared) -> Type {
        match &attributes.unsupported {
            Some(what) => self.tree.types.unsupported(what.clone()),
            None => {
                Type { alignment: attributes.last_aligned.map(|bytes| bytes as u32).or(ty.alignment), ..ty.clone() }
            }
        }
    }

    fn base_type(&mut self, words: &[&TypeSpecifier], at: Extent) -> Checked<Type> {
        use TypeSpecifier as Word;
        let has = |word: Word| words.contains(&&word);
        let longs = words.iter().filter(|word| matches!(word, Word::Long)).count();
        let is_modifier =
            |word: &&&Word| matches!(word, Word::Long | Word::Short | Word::Signed | Word::Unsigned | Word::Complex);
        let mut nouns = words.iter().filter(|word| !is_modifier(word));
        let (noun, excess) = (nouns.next(), nouns.next());
        if excess.is_some() || longs > 2 || (has(Word::Signed) && has(Word::Unsigned)) {
            self.complain("too many types in one declaration", at);
        }
        let integer = |rank| Type::from(self.types().integer(rank, !has(Word::Unsigned)));
        let ty = match noun {
            Some(Word::Void) => Type::void(),
            Some(Word::Bool) => self.types().integer(Rank::Bool, false).into(),
            Some(Word::Char) if has(Word::Signed) || has(Word::Unsigned) => integer(Rank::Char),
            Some(Word::Char) => self.types().char().into(),
            Some(Word::Float) => TypeKind::Float(FloatKind::Single).into(),
            Some(Word::Double) if longs > 0 => self.long_double(),
            Some(Word::Double) => TypeKind::Float(FloatKind::Double).into(),
            Some(Word::TS18661Float(float)) if float.format == marker::TYPE_FORMAT => integer(Rank::Int128),
            Some(Word::TS18661Float(float)) => {
                let ty = interchange_float(float);
                self.unit.has_interchange_floats |= ty.is_arithmetic() && !self.sources.is_system(at);
                ty
            }
            Some(Word::Atomic(name)) => self.type_name(name).map(|ty| self.types().atomic(ty))?,
            Some(Word::Struct(record)) => self.record(record)?,
            Some(Word::Enum(enumeration)) => self.enumeration(enumeration)?,
            Some(Word::TypedefName(name)) => self.typedef(&name.node.name, at)?,
            Some(Word::TypeOf(operand)) => match &operand.node {
                ast::TypeOf::Expression(wrapped) => self.operand_type(wrapped).map(|ty| self.inferred_type(ty))?,
                ast::TypeOf::Type(name) => self.type_name(name)?,
            },
            None if has(Word::Complex) && words.len() == 1 => TypeKind::Float(FloatKind::Double).into(),
            _ if has(Word::Short) => integer(Rank::Short),
            _ => integer([Rank::Int, Rank::Long, Rank::LongLong][longs.min(2)]),
        };
        if !has(Word::Complex) {
            return Ok(ty);
        } else if ty.is_arithmetic() {
            return Ok(self.complex_type(&ty));
        }
        let (size, alignment) = (2 * self.types().size(&ty).unwrap_or(0) as u32, self.types().alignment(&ty) as u32);
        Ok(TypeKind::Opaque { name: "a complex number", size, alignment }.into())
    }

    fn qualify(&self, ty: Type, qualifiers: &[&TypeQualifier]) -> Type {
        let has = |qualifier| qualifiers.contains(&&qualifier);
        let ty = if has(TypeQualifier::Atomic) { self.types().atomic(ty) } else { ty };
        let ty = Type { is_restrict: ty.is_restrict || has(TypeQualifier::Restrict), ..ty };
        ty.qualified(has(TypeQualifier::Const), has(TypeQualifier::Volatile))
    }

    /// `typeof` and `__auto_type` can name the type of a bit-field's value, which no object of the user's can have.
    pub(super) fn inferred_type(&mut self, ty: Type) -> Type {
        match ty.integer() {
            Some(integer) if !self.unit.is_model && integer.bits != self.types().integer(integer.rank, false).bits => {
                self.tree.types.unsupported("an object with the type of a bit-field's value".into())
            }
            _ => ty,
        }
    }

    fn typedef(&mut self, name: &str, at: Extent) -> Checked<Type> {
        match self.lookup(name) {
            Some(Symbol::Typedef(ty)) => Ok(ty.clone()),
            None if name == "__builtin_va_list" => Ok(self.va_list_type()),
            _ => Err(Fault::new(format!("`{name}` is not a type"), at)),
        }
    }

    pub(super) fn declarator(
        &mut self,
        specifiers: &Specifiers,
        mut declarator: Option<&Node<ast::Declarator>>,
        whole: Extent,
    ) -> Checked<Declared> {
        let at = declarator.map_or(whole, |declarator| self.at(declarator.span));
        let (ty, attributes) = (specifiers.ty.clone(), specifiers.attributes.clone());
        let mut declared = Declared { name: String::new(), name_at: at, at, ty, attributes, parameters: None };
        let mut is_nested = false;
        while let Some(Node { node, .. }) = declarator.take() {
            let outer = (declared.attributes.aligned, declared.attributes.is_packed);
            self.read_attributes(&node.extensions, &mut declared.attributes)?;
            if is_nested
                && !node.derived.is_empty()
                && outer != (declared.attributes.aligned, declared.attributes.is_packed)
            {
                declared.attributes.unsupported = Some("an alignment within a declarator".into());
            }
            is_nested = true;
            let is_prefix = |part: &&Node<DerivedDeclarator>| matches!(part.node, DerivedDeclarator::Pointer(_));
            let (prefixes, suffixes) = node.derived.split_at(node.derived.iter().take_while(is_prefix).count());
            for part in prefixes.iter().chain(suffixes.iter().rev()) {
                self.derive(&part.node, &mut declared)?;
            }
            match &node.kind.node {
                DeclaratorKind::Abstract => {}
                DeclaratorKind::Identifier(name) => {
                    (declared.name, declared.name_at) = (name.node.name.clone(), self.at(name.span));
                }
                DeclaratorKind::Declarator(inner) => declarator = Some(inner),
            }
        }
        declared.ty = self.with_attributes(declared.ty, &declared.attributes);
        Ok(declared)
    }

    fn derive(&mut self, part: &DerivedDeclarator, declared: &mut Declared) -> Checked<()> {
        let inner = std::mem::replace(&mut declared.ty, Type::void());
        let function = |result: Type, parameters, is_variadic| {
            Type::from(TypeKind::Function(Rc::new(Signature {
                result: result.unqualified(),
                parameters,
                is_variadic,
                promises: Promises::default(),
            })))
        };
        (declared.ty, declared.parameters) = match part {
            DerivedDeclarator::Pointer(list) | DerivedDeclarator::Block(list) => {
                let mut qualifiers = Vec::new();
                let Attributes { aligned, last_aligned, is_packed, .. } = declared.attributes;
                declared.attributes.last_aligned = None;
                for qualifier in list {
                    match &qualifier.node {
                        PointerQualifier::TypeQualifier(qualifier) => qualifiers.push(&qualifier.node),
                        PointerQualifier::Extension(list) => self.read_attributes(list, &mut declared.attributes)?,
                    }
                }
                // After the star, these belong to the pointer's type, which cannot be packed.
                let own = &mut declared.attributes;
                let alignment = own.last_aligned.map(|bytes| bytes as u32);
                (own.aligned, own.last_aligned, own.is_packed) = (aligned, last_aligned, is_packed);
                (self.qualify(Type { alignment, ..inner.pointer() }, &qualifiers), None)
            }
            DerivedDeclarator::Array(array) => {
                // gcc aligns an array of atomic structs as one of plain structs.
                let plain =
                    (inner.is_atomic && inner.is_record()).then(|| self.types().alignment(&inner.unqualified()));
                let ty = self.array_type(inner, &array.node.size, declared.at)?;
                (Type { alignment: plain.map(|bytes| bytes as u32), ..ty }, None)
            }
            DerivedDeclarator::KRFunction(names) => {
                (function(inner, None, false), Some(Parameters { names: names.clone(), ..Parameters::default() }))
            }
            DerivedDeclarator::Function(prototype) => {
                let parameters = self.prototype(&prototype.node.parameters)?;
                let types =
                    parameters.objects.iter().map(|&object| self.tree.objects[object].ty.unqualified()).collect();
                (function(inner, Some(types), prototype.node.ellipsis == ast::Ellipsis::Some), Some(parameters))
            }
        };
        Ok(())
    }

    /// The models compute with x86's on every target.
    pub fn long_double(&self) -> Type {
        match (self.types().machine.processor, self.types().is_lp64()) {
            (processor, _) if processor == Processor::X86 || self.unit.is_model => TypeKind::Float(FloatKind::Extended),
            (Processor::Arm, false) => TypeKind::Float(FloatKind::Double),
            _ => TypeKind::Opaque { name: "a 128-bit float", size: 16, alignment: 16 },
        }
        .into()
    }

    fn array_type(&mut self, element: Type, size: &ArraySize, at: Extent) -> Checked<Type> {
        let element_size = self.types().size(&element);
        if self.types().why_unsupported(&element).is_some() {
            return Ok(element.array(Length::Unknown));
        } else if element.is_void()
            || element.signature().is_some()
            || (element_size.is_none() && !element.has_variable_size())
        {
            self.complain("an array of an incomplete type", at);
        }
        let (ArraySize::VariableExpression(length) | ArraySize::StaticExpression(length)) = size else {
            return Ok(element.array(Length::Unknown));
        };
        let length = self.integer_value(length)?;
        let longest = self.types().largest_size() / element_size.unwrap_or(1).max(1);
        match self.number(&length).map(u64::try_from) {
            Some(Ok(length)) if length <= longest => Ok(element.array(Length::Fixed(length))),
            Some(_) => Err(Fault::new("an array whose size is negative or too large", at)),
            None if self.is_file_scope() => Err(Fault::new("an array of variable length outside a function", at)),
            None => {
                let length = self.variable_length(length, &element)?;
                Ok(element.array(Length::Variable(length)))
            }
        }
    }

    fn variable_length(&mut self, length: Expr, element: &Type) -> Checked<ObjectId> {
        let at = length.at;
        let size_t = self.types().size_t();
        let object = self.add_object(String::new(), size_t.into(), Duration::Automatic);
        let checked = self.call_model("__mc_array_length", vec![length, self.size_of(element, at)?], at)?;
        let assignment = self.assign(self.object_place(object, at), checked, at)?;
        self.unit.lengths.push(assignment);
        Ok(object)
    }

    fn prototype(&mut self, list: &[Node<ast::ParameterDeclaration>]) -> Checked<Parameters> {
        let earlier = self.unit.lengths.len();
        let (objects, scope) = self.scoped(Scope::default(), |this| {
            let mut objects = Vec::new();
            for parameter in list {
                let at = this.at(parameter.span);
                let mut specifiers = this.specifiers(&parameter.node.specifiers, at)?;
                this.read_attributes(&parameter.node.extensions, &mut specifiers.attributes)?;
                let declared = this.declarator(&specifiers, parameter.node.declarator.as_ref(), at)?;
                if !declared.ty.is_void() {
                    objects.push(this.parameter(declared, at));
                } else if list.len() > 1 || !declared.name.is_empty() {
                    return Err(Fault::new("a parameter of type `void`", at));
                }
            }
            Ok(objects)
        })?;
        Ok(Parameters { scope, objects, lengths: self.unit.lengths.split_off(earlier), names: Vec::new() })
    }

    pub(super) fn parameter(&mut self, mut declared: Declared, declaration: Extent) -> ObjectId {
        // A parameter is no array, so its length is only evaluated, and may be zero.
        if let TypeKind::Array(_, Length::Variable(length)) = declared.ty.kind
            && let Some(last) = self.unit.lengths.last_mut()
            && let ExprKind::Assign { target, value } = &last.kind
            && let (ExprKind::Call(call), true) = (&value.kind, target.root() == Some(length))
        {
            *last = converted(call.arguments[0].clone(), &Type::void());
        }
        let length = if let TypeKind::Array(_, Length::Fixed(length)) = declared.ty.kind { Some(length) } else { None };
        declared.ty = match &declared.ty.kind {
            TypeKind::Array(element, _) => TypeKind::Pointer(element.clone()).into(),
            TypeKind::Function(_) => declared.ty.pointer(),
            _ => declared.ty,
        };
        let object = self.declare_unlinked(&declared, Duration::Automatic, declaration);
        self.declared_lengths.extend(length.map(|length| (object, length)));
        object
    }

    /// Declares an object that is known in its scope alone.
    pub(super) fn declare_unlinked(
        &mut self,
        declared: &Declared,
        duration: Duration,
        declaration: Extent,
    ) -> ObjectId {
        let object = self.add_object(literal::decode_name(&declared.name), declared.ty.clone(), duration);
        self.name_object(object, declared, declaration);
        self.apply_attributes(Entity::Object(object), declared);
        if declared.attributes.label.is_some() {
            self.refuse(Entity::Object(object), format!("`{}`, which is a register or has a symbol", declared.name));
        }
        if !declared.name.is_empty()
            && self.scope().names.insert(declared.name.clone(), Symbol::Object(object, declared.ty.clone())).is_some()
        {
            self.complain(format!("`{}` is declared twice", declared.name), declared.name_at);
        }
        object
    }

    pub(super) fn name_object(&mut self, id: ObjectId, declared: &Declared, declaration: Extent) {
        let (block, routine) = (self.scope().block, self.unit.function.as_ref().map(|function| function.routine));
        let object = &mut self.tree.objects[id];
        if !declared.name.is_empty() {
            object.naming =
                Some(Naming { name: declared.name_at, declarator: declared.at, declaration, block, routine });
        }
    }
}

/// `_Float32` and its kin.
pub(crate) fn interchange_float(float: &ast::TS18661FloatType) -> Type {
    use TS18661FloatFormat::{BinaryExtended, BinaryInterchange};
    match (&float.format, float.width as u32) {
        (BinaryInterchange, 32) => TypeKind::Float(FloatKind::Single),
        (BinaryInterchange, 64) | (BinaryExtended, 32) => TypeKind::Float(FloatKind::Double),
        (BinaryExtended, 64) => TypeKind::Float(FloatKind::Extended),
        (BinaryInterchange, 128) => TypeKind::Opaque { name: "a 128-bit float", size: 16, alignment: 16 },
        (_, bits) => {
            TypeKind::Opaque { name: "a half-precision or decimal float", size: bits / 8, alignment: bits / 8 }
        }
    }
    .into()
}
