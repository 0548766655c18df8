//! Structs, unions and enums, laid out as gcc does for the System V ABI.

use std::rc::Rc;

use lang_c::ast;
use lang_c::span::Node;

use super::attributes::Attributes;
use crate::kernel::frontend::Dialect;
use crate::kernel::frontend::check::{Checked, Checker, Symbol};
use crate::kernel::frontend::layout::{BitField, Field, Layout, Record, Types};
use crate::kernel::frontend::syntax::{literal, marker};
use crate::kernel::frontend::types::{Integer, Length, Rank, RecordId, Type, TypeKind};
use crate::kernel::frontend::{Fault, constant};
use crate::task::{Processor, Rules};

/// A member as declared.
struct Member {
    name: Option<String>,
    ty: Type,
    width: Option<u8>,
    attributes: Attributes,
}

impl Checker {
    pub fn record(&mut self, record: &Node<ast::StructType>) -> Checked<Type> {
        let at = self.at(record.span);
        let is_union = record.node.kind.node == ast::StructKind::Union;
        let tag = record.node.identifier.as_ref().map(|tag| tag.node.name.as_str());
        let known = tag.and_then(|tag| self.find_tag(tag, record.node.declarations.is_some()));
        let id = match known.map(|ty| ty.kind) {
            Some(TypeKind::Record(id)) if self.types().records[id].is_union == is_union => id,
            Some(_) => return Err(Fault::new("a tag that names another kind of type", at)),
            None => self.new_record(tag, is_union),
        };
        if let Some(declarations) = &record.node.declarations {
            let (members, attributes) = self.members(declarations)?;
            if self.types().records[id].layout.is_some() {
                return Err(Fault::new("a second definition of a struct or union", at));
            }
            let of_member = |member: &Member| {
                member.attributes.unsupported.clone().or(self.types().why_unsupported(&member.ty).cloned())
            };
            if let Some(what) = attributes.unsupported.clone().or_else(|| members.iter().find_map(of_member)) {
                self.tree.types.records[id].unsupported = Some(what);
                return Ok(TypeKind::Record(id).into());
            }
            let layout = lay_out(self.types(), is_union, members, &attributes);
            let record = &mut self.tree.types.records[id];
            record.layout =
                Some(layout.ok_or_else(|| Fault::new("a member that is incomplete or of variable size", at))?);
            record.is_transparent = attributes.is_transparent;
        }
        Ok(TypeKind::Record(id).into())
    }

    fn new_record(&mut self, tag: Option<&str>, is_union: bool) -> RecordId {
        let id = self.tree.types.records.push(Record {
            is_union,
            is_transparent: false,
            unsupported: None,
            layout: None,
            lanes: None,
        });
        self.scope().tags.extend(tag.map(|tag| (tag.to_owned(), TypeKind::Record(id).into())));
        id
    }

    /// `struct s;` starts a new type even if an outer scope has one of that name.
    pub(super) fn declare_tag(&mut self, record: &ast::StructType) {
        if let Some(tag) = &record.identifier
            && self.find_tag(&tag.node.name, true).is_none()
        {
            self.new_record(Some(&tag.node.name), record.kind.node == ast::StructKind::Union);
        }
    }

    fn find_tag(&self, tag: &str, innermost_only: bool) -> Option<Type> {
        let scopes = self.unit.scopes.iter().rev().take(if innermost_only { 1 } else { usize::MAX });
        let own = scopes.into_iter().find_map(|scope| scope.tags.get(tag));
        // A model may name a struct of the system's headers.
        let programs = self.file_scopes.iter().filter(|_| self.unit.is_model).filter_map(|scope| scope.tags.get(tag));
        own.or_else(|| programs.into_iter().find(|ty| self.types().layout(ty).is_some())).cloned()
    }

    /// The members, and the attributes of the type itself.
    fn members(&mut self, declarations: &[Node<ast::StructDeclaration>]) -> Checked<(Vec<Member>, Attributes)> {
        let (mut members, mut own) = (Vec::new(), Attributes::default());
        for declaration in declarations {
            let at = self.at(declaration.span);
            let field = match &declaration.node {
                ast::StructDeclaration::Field(field) => &field.node,
                ast::StructDeclaration::StaticAssert(assertion) => {
                    self.static_assertion(assertion)?;
                    continue;
                }
            };
            let specifiers = self.member_specifiers(&field.specifiers, at)?;
            if field.declarators.is_empty() && field.specifiers.iter().any(is_anonymous_record) {
                // Without a declarator, gcc heeds only `_Alignas`.
                let mut attributes = specifiers.attributes.clone();
                (attributes.aligned, attributes.is_packed) =
                    (attributes.aligned.filter(|_| attributes.has_alignas), false);
                members.push(Member { name: None, ty: specifiers.ty.clone(), width: None, attributes });
            }
            for Node { node, .. } in &field.declarators {
                let declared = self.declarator(&specifiers, node.declarator.as_ref(), at)?;
                if declared.name == marker::TAG {
                    own = declared.attributes;
                    continue;
                }
                if declared.ty.last_variable_length().is_some() {
                    return Err(Fault::new("a member with a variable length", at));
                }
                let width = node.bit_width.as_ref().map(|width| self.bit_width(width, &declared.ty)).transpose()?;
                let name = (!declared.name.is_empty()).then(|| literal::decode_name(&declared.name));
                members.push(Member { name, ty: declared.ty, width, attributes: declared.attributes });
            }
        }
        Ok((members, own))
    }

    fn bit_width(&mut self, width: &Node<ast::Expression>, ty: &Type) -> Checked<u8> {
        let bits = u8::try_from(self.integer_constant(width)?).ok();
        let valid = bits.filter(|&bits| ty.integer().is_some_and(|integer| bits <= integer.bits));
        valid.ok_or_else(|| Fault::new("a bit-field that its type cannot hold", self.at(width.span)))
    }

    pub fn enumeration(&mut self, enumeration: &Node<ast::EnumType>) -> Checked<Type> {
        let tag = enumeration.node.identifier.as_ref().map(|tag| tag.node.name.clone());
        let usual = Type::from(self.types().integer(Rank::Int, self.dialect == Dialect::Cbmc));
        if enumeration.node.enumerators.is_empty() {
            let known = tag.as_ref().and_then(|tag| self.find_tag(tag, false));
            self.unit.incomplete_enums.extend(tag.filter(|_| known.is_none()));
            return Ok(known.unwrap_or(usual));
        }
        let (mut attributes, mut values, mut next) = (Attributes::default(), Vec::new(), (0i128, Integer::INT));
        for Node { node, span } in &enumeration.node.enumerators {
            let name = &node.identifier.node.name;
            if name == marker::TAG {
                self.read_attributes(&node.extensions, &mut attributes)?;
                continue;
            }
            if !node.extensions.is_empty() {
                return Err(Fault::gap("this attribute of an enumerator", self.at(*span)));
            }
            // Until the enum ends, an enumerator that is no `int` has the type of its value.
            let (value, ty) = node.expression.as_ref().map_or(Ok(next), |value| self.typed_constant(value))?;
            if self.define_enumerator(name, value, ty) {
                self.complain(format!("`{name}` is declared twice"), self.at(*span));
            }
            values.push((name, value));
            next = (value.wrapping_add(1), ty);
            if !ty.holds(next.0) {
                next.1 = self.types().integer_of_width(64, next.0 < 0);
            }
        }
        let is_int = self.dialect == Dialect::Cbmc && !attributes.is_packed && values.iter().all(|own| own.1 < 1 << 31);
        let signed = is_int || values.iter().any(|&(_, value)| value < 0);
        let widths = [8, 16, 32, 64]
            .into_iter()
            .filter(|&bits| attributes.is_packed || self.types().machine.short_enums || bits >= 32);
        let mut candidates = widths.map(|bits| self.types().integer_of_width(bits, signed));
        let at = self.at(enumeration.span);
        let integer = candidates.find(|integer| values.iter().all(|&(_, value)| integer.holds(value)));
        let integer = integer.ok_or_else(|| Fault::new("an enum whose values no type holds", at))?;
        for (name, value) in values {
            self.define_enumerator(name, value, integer);
        }
        let ty = match attributes.unsupported.clone().or(attributes.aligned.map(|_| "an aligned enum".into())) {
            Some(what) => self.tree.types.unsupported(what),
            None => self.with_attributes(Integer { enumeration: Some(at), ..integer }.into(), &attributes),
        };
        if let Some(tag) = tag.as_ref().filter(|tag| self.unit.incomplete_enums.contains(tag))
            && !ty.matches(&usual)
            && self.rules != Rules::Competition
        {
            self.tree.unsupported.push((format!("`enum {tag}`, which is used before its size and sign are known"), at));
        }
        self.scope().tags.extend(tag.map(|tag| (tag, ty.clone())));
        Ok(ty)
    }

    /// Returns whether the scope had the name already.
    fn define_enumerator(&mut self, name: &str, value: i128, wide: Integer) -> bool {
        let integer = if Integer::INT.holds(value) { Integer::INT } else { wide };
        let symbol = Symbol::Enumerator(value as u128 & constant::mask(integer.bits), integer.into());
        self.scope().names.insert(name.to_owned(), symbol).is_some()
    }

    /// The type of `va_list`, which has the size that the ABI gives it. Its first word points to the next argument.
    pub(super) fn va_list_type(&mut self) -> Type {
        let cursor = Type::from(self.types().char()).pointer();
        if !self.types().is_lp64() {
            return cursor;
        }
        if self.va_list.is_none() {
            let ty = cursor.array(Length::Fixed(3));
            let words = Member { name: Some("words".into()), ty, width: None, attributes: Attributes::default() };
            let id = self.new_record(None, false);
            self.tree.types.records[id].layout = lay_out(self.types(), false, vec![words], &Attributes::default());
            self.va_list = Some(Type::from(TypeKind::Record(id)).array(Length::Fixed(1)));
        }
        self.va_list.clone().unwrap_or_else(Type::void)
    }
}

fn is_anonymous_record(specifier: &Node<ast::SpecifierQualifier>) -> bool {
    matches!(&specifier.node, ast::SpecifierQualifier::TypeSpecifier(Node { node: ast::TypeSpecifier::Struct(record), .. })
        if record.node.identifier.is_none())
}

/// `None` if a member has no size, or the whole is too large.
fn lay_out(types: &Types, is_union: bool, members: Vec<Member>, own: &Attributes) -> Option<Layout> {
    let (mut end, mut alignment, mut fields) = (0u64, own.last_aligned.unwrap_or(1), Vec::new());
    let pack = own.pack.or(types.machine.pack.map(u64::from));
    let capped = |alignment: u64| alignment.min(pack.unwrap_or(u64::MAX));
    for Member { name, ty, width, attributes } in members {
        let is_flexible = matches!(ty.kind, TypeKind::Array(_, Length::Unknown));
        let size = if is_flexible { 0 } else { types.size(&ty).filter(|&size| size <= types.largest_size())? };
        let natural = types.alignment(&ty);
        let is_packed = own.is_packed || attributes.is_packed;
        let asked = attributes.aligned.unwrap_or(1);
        let is_loose = is_packed && !(width.is_some() && pack.is_some());
        // `start` and `end` count bits.
        let mut start = if is_union { 0 } else { end };
        // gcc makes a whole, aligned word of such a bit-field, and then forgets that ILP32 aligns those to 4 bytes.
        let is_word = width == Some(64) && start % 64 == 0 && attributes.aligned.is_some() && !is_packed;
        let field_alignment = capped(asked.max(if is_word {
            8
        } else if is_loose {
            1
        } else {
            natural
        }));
        match width.map(u64::from) {
            None => start = start.next_multiple_of(8 * field_alignment),
            Some(0) => start = start.next_multiple_of(8 * natural.max(asked)),
            Some(width) => {
                start = start.next_multiple_of(attributes.aligned.map_or(1, |asked| 8 * capped(asked)));
                let straddles = (start % (8 * natural) + width).div_ceil(8 * natural) > size / natural;
                if straddles && !is_packed && pack.is_none() {
                    start = start.next_multiple_of(8 * natural);
                }
            }
        }
        end = end.max(start + width.map_or(8 * size, u64::from));
        if end / 8 > types.largest_size() {
            return None;
        }
        if types.machine.processor == Processor::Arm {
            // Even a bit-field without a name aligns its struct.
            alignment = alignment.max(if width == Some(0) { natural } else { field_alignment });
        }
        if name.is_some() || width.is_none() {
            alignment = alignment.max(field_alignment);
            let bits = width.map(|width| BitField { shift: (start % 8) as u8, width });
            fields.push(Rc::new(Field { name, ty, offset: start / 8, alignment: field_alignment, bits }));
        }
    }
    let leaves = if is_union { None } else { types.leaves_of_struct(&fields) };
    Some(Layout { size: end.div_ceil(8).next_multiple_of(alignment), alignment, fields, leaves })
}
