//! Initialisers: braces, elided braces and designators become values at offsets.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use lang_c::ast::{self, Designator, Expression};
use lang_c::span::Node;
use rustc_hash::FxHashMap;

use crate::kernel::frontend::check::{Checked, Checker};
use crate::kernel::frontend::layout::{BitField, Types};
use crate::kernel::frontend::syntax::{Extent, literal};
use crate::kernel::frontend::tree::{Duration, Expr, ExprKind, Initializer, Part, Use};
use crate::kernel::frontend::types::{Length, RecordId, Type, TypeKind};
use crate::kernel::frontend::{Fault, constant, limits};
use crate::task::Rules;

type Items<'a> = &'a [Node<ast::InitializerListItem>];

/// A part of the object that is being initialised.
#[derive(Clone)]
struct Slot {
    ty: Type,
    offset: u64,
    bits: Option<BitField>,
}

/// The aggregates around the next slot, outermost first, each with the index of the member that leads there.
type Cursor = Vec<(Slot, u64)>;

#[derive(Default)]
struct Parts {
    /// The values, ordered by first bit and then widest first, so that a string comes before the elements that override
    /// it.
    values: BTreeMap<(u128, Reverse<u128>), Part>,
    /// The member of each union that has values.
    active: FxHashMap<(u64, RecordId), u64>,
    /// The length that the values give the outermost array.
    length: u64,
    range_elements: usize,
}

impl Checker {
    /// Checks an initialiser. It also gives the type, with its length filled in if that was unknown.
    pub fn initializer(&mut self, ty: &Type, initializer: &Node<ast::Initializer>) -> Checked<(Initializer, Type)> {
        let at = self.at(initializer.span);
        let value = match &initializer.node {
            ast::Initializer::List(items) => return self.braced_initializer(ty, items, at),
            ast::Initializer::Expression(value) => self.initial_value(value)?,
        };
        let mut parts = Parts::default();
        self.place_value(&Slot { ty: ty.clone(), offset: 0, bits: None }, value, &mut parts)?;
        self.finish(parts, ty, ty.element().is_some() || self.unit.is_static, at)
    }

    pub fn braced_initializer(&mut self, ty: &Type, items: Items, at: Extent) -> Checked<(Initializer, Type)> {
        let mut parts = Parts::default();
        self.place_list(&Slot { ty: ty.clone(), offset: 0, bits: None }, items, true, &mut parts)?;
        self.finish(parts, ty, true, at)
    }

    fn finish(&mut self, parts: Parts, ty: &Type, zeroes: bool, at: Extent) -> Checked<(Initializer, Type)> {
        let ty = match &ty.kind {
            TypeKind::Array(element, Length::Unknown) => {
                Type { kind: TypeKind::Array(element.clone(), Length::Fixed(parts.length)), ..ty.clone() }
            }
            _ => ty.clone(),
        };
        if self.types().size(&ty).is_none_or(|size| size > self.types().largest_size()) {
            return Err(Fault::new("an initialiser for an object of unknown size", at));
        } else if parts.overrides_part_of_record() {
            return Err(Fault::gap("an initialiser that overrides a part of a struct value", at));
        }
        let is_automatic = self.unit.function.is_some() && !self.unit.is_static && self.rules != Rules::Competition;
        let unions = parts.active.into_iter().filter(|_| is_automatic).sorted();
        let rests = unions.filter_map(|(union, member)| self.rest_of_union(union, member, at));
        Ok((Initializer { parts: rests.chain(parts.values.into_values()).collect(), zeroes }, ty))
    }

    /// The bytes after the member that has a value are indeterminate. From version 15 on, gcc does not clear them.
    fn rest_of_union(&mut self, (start, record): (u64, RecordId), member: u64, at: Extent) -> Option<Part> {
        let union = TypeKind::Record(record).into();
        let used = self.types().size(&self.types().layout(&union)?.fields.get(member as usize)?.ty)?;
        let length = self.types().size(&union)?.checked_sub(used).filter(|&length| length > 0)?;
        let byte = Type::from(self.types().integer_of_width(8, false));
        let rest =
            self.hidden_object("the rest of a union", TypeKind::Array(byte.into(), Length::Fixed(length)).into());
        self.unit.uses.push(Use::ObjectAddress(rest));
        Some(Part { offset: start + used, bits: None, value: self.object_place(rest, at) })
    }

    /// A string stays an array until it is known what it initialises.
    fn initial_value(&mut self, value: &Node<Expression>) -> Checked<Expr> {
        if let Expression::StringLiteral(_) = value.node { self.expr(value) } else { self.value(value) }
    }

    fn place_list(&mut self, whole: &Slot, items: Items, is_outermost: bool, parts: &mut Parts) -> Checked<()> {
        if let ([only], true) = (items, self.is_complex(&whole.ty))
            && let ast::Initializer::Expression(value) = &only.node.initializer.node
        {
            let value = self.value(value)?;
            return self.place_value(whole, value, parts);
        }
        parts.clear(whole, self.types());
        if let [first, ..] = items
            && let ast::Initializer::Expression(value) = &first.node.initializer.node
            && (whole.ty.scalar().is_some()
                || (matches!(value.node, Expression::StringLiteral(_)) && first.node.designation.is_empty()))
        {
            let value = self.initial_value(value)?;
            if self.takes_whole(whole, &value) {
                return self.place_value(whole, value, parts);
            }
        }
        let mut cursor = vec![(whole.clone(), 0)];
        for item in items {
            self.place_item(&mut cursor, &item.node.designation, &item.node.initializer, true, parts)?;
            if is_outermost {
                parts.length = parts.length.max(cursor[0].1 + u64::from(cursor.len() > 1));
            }
        }
        Ok(())
    }

    /// Leaves the cursor just past the slot that got the value.
    fn place_item(
        &mut self,
        cursor: &mut Cursor,
        designators: &[Node<Designator>],
        initializer: &Node<ast::Initializer>,
        is_first: bool,
        parts: &mut Parts,
    ) -> Checked<()> {
        let at = self.at(initializer.span);
        let Some((designator, rest)) = designators.split_first() else {
            return self.place_next(cursor, initializer, is_first, parts);
        };
        if is_first {
            cursor.truncate(1);
        } else {
            self.descend(cursor, parts, at)?;
        }
        let depth = cursor.len() - 1;
        let (first, last) = match &designator.node {
            Designator::Member(name) => {
                let path = self.types().member(&cursor[depth].0.ty, &literal::decode_name(&name.node.name));
                let path = path.ok_or_else(|| {
                    Fault::new(format!("there is no member `{}`", name.node.name), self.at(name.span))
                })?;
                for (step, (index, _)) in path.into_iter().enumerate() {
                    if step > 0 {
                        self.descend(cursor, parts, at)?;
                    }
                    cursor[depth + step].1 = index as u64;
                }
                return self.place_item(cursor, rest, initializer, false, parts);
            }
            Designator::Index(index) => [self.integer_constant(index)?; 2].into(),
            Designator::Range(range) => {
                (self.integer_constant(&range.node.from)?, self.integer_constant(&range.node.to)?)
            }
        };
        if cursor[depth].0.ty.element().is_none()
            || first < 0
            || last < first
            || last > self.types().largest_size().into()
        {
            return Err(Fault::new("a designator outside an array", at));
        }
        parts.range_elements = parts.range_elements.saturating_add((last - first) as usize);
        if parts.range_elements > limits::RANGE_ELEMENTS {
            return Err(Fault::gap(format!("range designators for more than {} elements", limits::RANGE_ELEMENTS), at));
        }
        for index in first..=last {
            cursor.truncate(depth + 1);
            cursor[depth].1 = index as u64;
            self.place_item(cursor, rest, initializer, false, parts)?;
            if index == first
                && index < last
                && self
                    .current(&vec![(cursor[depth].0.clone(), index as u64)])
                    .is_some_and(|slot| parts.has_effects(&slot, self.types()))
            {
                return Err(Fault::gap("a range designator for a value with side effects", at));
            }
        }
        Ok(())
    }

    fn place_next(
        &mut self,
        cursor: &mut Cursor,
        initializer: &Node<ast::Initializer>,
        may_ascend: bool,
        parts: &mut Parts,
    ) -> Checked<()> {
        let at = self.at(initializer.span);
        while may_ascend && cursor.len() > 1 && self.current(cursor).is_none() {
            cursor.pop();
            self.advance(cursor);
        }
        let Some(mut slot) = self.select(cursor, parts) else {
            // gcc only warns of values past the end.
            return if may_ascend { Ok(()) } else { Err(Fault::new("a designator outside an array", at)) };
        };
        let length = parts.length;
        match &initializer.node {
            ast::Initializer::List(items) => self.place_list(&slot, items, false, parts)?,
            ast::Initializer::Expression(value) => {
                let value = self.initial_value(value)?;
                while !self.takes_whole(&slot, &value) {
                    cursor.push((slot, 0));
                    let Some(first) = self.select(cursor, parts) else { return Ok(()) };
                    slot = first;
                }
                self.place_value(&slot, value, parts)?;
            }
        }
        parts.length = length;
        self.advance(cursor);
        Ok(())
    }

    fn current(&self, cursor: &Cursor) -> Option<Slot> {
        let (Slot { ty, offset, .. }, index) = cursor.last()?;
        match &ty.kind {
            TypeKind::Array(_, Length::Fixed(length)) if index >= length => None,
            TypeKind::Array(element, _) => {
                let offset = offset.checked_add(index.checked_mul(self.types().size(element)?)?)?;
                (offset <= self.types().largest_size()).then(|| Slot { ty: (**element).clone(), offset, bits: None })
            }
            TypeKind::Record(_) => {
                let field = self.types().layout(ty)?.fields.get(*index as usize)?;
                Some(Slot { ty: field.ty.clone(), offset: offset + field.offset, bits: field.bits })
            }
            _ => cursor.last().filter(|_| *index == 0 && ty.scalar().is_some()).map(|(slot, _)| slot.clone()),
        }
    }

    /// The current slot. Choosing another member of a union forgets the values of the earlier one.
    fn select(&self, cursor: &Cursor, parts: &mut Parts) -> Option<Slot> {
        let (slot, (outer, index)) = (self.current(cursor)?, cursor.last()?);
        if let TypeKind::Record(record) = outer.ty.kind
            && self.types().is_union(&outer.ty)
            && parts.active.insert((outer.offset, record), *index).is_some_and(|earlier| earlier != *index)
        {
            parts.clear(outer, self.types());
        }
        Some(slot)
    }

    fn descend(&self, cursor: &mut Cursor, parts: &mut Parts, at: Extent) -> Checked<()> {
        let slot = self.select(cursor, parts).ok_or_else(|| Fault::new("a designator outside an array", at))?;
        cursor.push((slot, 0));
        Ok(())
    }

    fn advance(&self, cursor: &mut Cursor) {
        if let Some((slot, index)) = cursor.last_mut() {
            *index = if self.types().is_union(&slot.ty) { u32::MAX.into() } else { *index + 1 };
        }
    }

    /// Whether the value is for this slot rather than for its first member.
    fn takes_whole(&self, slot: &Slot, value: &Expr) -> bool {
        match (&slot.ty.kind, value.ty.element()) {
            (TypeKind::Array(element, _), Some(unit)) => {
                element.integer().is_some() && self.types().size(element) == self.types().size(unit)
            }
            (TypeKind::Array(..), None) => false,
            (TypeKind::Record(_), _) if self.is_complex(&slot.ty) => true,
            (TypeKind::Record(_), _) => slot.ty.matches(&value.ty),
            _ => true,
        }
    }

    fn place_value(&mut self, slot: &Slot, mut value: Expr, parts: &mut Parts) -> Checked<()> {
        parts.clear(slot, self.types());
        match (&slot.ty.kind, &mut value.ty.kind) {
            (TypeKind::Array(_, room), TypeKind::Array(_, Length::Fixed(length))) => {
                parts.length = *length;
                if let Length::Fixed(room) = room {
                    *length = (*length).min(*room);
                }
            }
            _ => {
                value = self.rvalue(value)?;
                value = self.convert(value, &slot.ty)?;
            }
        }
        if self.unit.is_static
            && self.has_lanes(&value)
            && let Some(lanes) = self.constant_lanes(&value)
        {
            for (index, value) in (0..).zip(lanes) {
                let offset = slot.offset + index * self.types().size(&value.ty).unwrap_or(1);
                parts.insert(Part { offset, bits: None, value }, self.types());
            }
            return Ok(());
        } else if self.unit.is_static && !self.is_static_value(&value) {
            return self.place_constant_object(slot, &value, parts);
        }
        parts.insert(Part { offset: slot.offset, bits: slot.bits, value }, self.types());
        Ok(())
    }

    /// gcc lets the value of a compound literal or of a `const` object initialise a static.
    fn place_constant_object(&mut self, slot: &Slot, value: &Expr, parts: &mut Parts) -> Checked<()> {
        if let ExprKind::Read(place) = &value.kind
            && let ExprKind::Object(object) = place.kind
            && let object = &self.tree.objects[object]
            && let Duration::Static { initializer: Some(initializer), .. } = &object.duration
            && (object.ty.is_const || object.naming.is_none())
        {
            for part in &initializer.parts {
                let (offset, bits) = (slot.offset + part.offset, part.bits.or(slot.bits));
                parts.insert(Part { offset, bits, value: part.value.clone() }, self.types());
            }
            return Ok(());
        }
        Err(Fault::new("an initialiser that is not constant", value.at))
    }

    /// Whether it is made of constants and the addresses of statics.
    fn is_static_value(&self, value: &Expr) -> bool {
        let is_static = |operand: &Expr| self.is_static_value(operand);
        match &value.kind {
            ExprKind::Const(_) | ExprKind::Routine(_) => true,
            ExprKind::Object(object) => !matches!(self.tree.objects[*object].duration, Duration::Automatic),
            ExprKind::Address(inner) | ExprKind::Deref(inner) | ExprKind::Member(inner, _) => is_static(inner),
            ExprKind::Convert(inner) | ExprKind::Unary(_, inner) | ExprKind::Not(inner) => is_static(inner),
            ExprKind::Binary(_, left, right) | ExprKind::Offset { pointer: left, index: right, .. } => {
                is_static(left) && is_static(right)
            }
            ExprKind::Conditional { condition, then, otherwise, .. }
                if let Some(holds) = constant::truth(condition, self.types().machine) =>
            {
                is_static(if holds { then } else { otherwise })
            }
            _ => constant::evaluate(value, self.types().machine).is_some(),
        }
    }
}

/// The first bit and the number of bits.
fn extent(offset: u64, bits: Option<BitField>, ty: &Type, types: &Types) -> (u128, u128) {
    let start = 8 * u128::from(offset);
    bits.map_or((start, 8 * u128::from(types.size(ty).unwrap_or(0))), |bits| {
        (start + u128::from(bits.shift), bits.width.into())
    })
}

impl Parts {
    fn insert(&mut self, part: Part, types: &Types) {
        let (start, width) = extent(part.offset, part.bits, &part.value.ty, types);
        self.values.insert((start, Reverse(width)), part);
    }

    fn has_effects(&self, slot: &Slot, types: &Types) -> bool {
        self.values.range(keys_within(slot, types)).any(|(_, part)| part.value.has_effects)
    }

    /// Whether a value lies within a struct that has a value as a whole. gcc then drops the whole, and others keep it.
    fn overrides_part_of_record(&self) -> bool {
        let overlaps = |(&(start, width), part): (&(u128, Reverse<u128>), &Part), next: u128| {
            part.value.ty.is_record() && next < start + width.0
        };
        self.values.iter().tuple_windows().any(|(first, (next, _))| overlaps(first, next.0))
    }

    /// Forgets the values that lie within the slot.
    fn clear(&mut self, slot: &Slot, types: &Types) {
        self.values.extract_if(keys_within(slot, types), |_, _| true).for_each(drop);
    }
}

fn keys_within(slot: &Slot, types: &Types) -> Range<(u128, Reverse<u128>)> {
    let (start, width) = extent(slot.offset, slot.bits, &slot.ty, types);
    (start, Reverse(width))..(start + width, Reverse(if width > 0 { u128::MAX } else { 0 }))
}
