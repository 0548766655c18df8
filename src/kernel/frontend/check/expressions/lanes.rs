//! Complex numbers and gcc's vectors. Each is a struct of lanes, and an operator works on those one by one.

use std::rc::Rc;

use lang_c::ast::{self, Expression, SpecifierQualifier, TypeSpecifier};
use lang_c::span::Node;

use super::conversions::{common_type, converted, promoted};
use super::operators::{binary_operation, dereference, unary_operation};
use crate::kernel::frontend::check::{Checked, Checker, Symbol, sequence};
use crate::kernel::frontend::layout::{Field, Lanes, Layout, Record};
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{Expr, ExprKind, Initializer, Part};
use crate::kernel::frontend::types::{Length, Type, TypeKind};
use crate::kernel::frontend::{Fault, constant, library};
use crate::kernel::program::{BinaryOp, FloatKind, UnaryOp};

impl Checker {
    pub fn complex_type(&mut self, element: &Type) -> Type {
        self.lanes_type(Lanes { element: element.unqualified(), count: 2, is_complex: true })
    }

    pub fn vector_type(&mut self, element: &Type, count: u64) -> Type {
        self.lanes_type(Lanes { element: element.unqualified(), count, is_complex: false })
    }

    /// Equal lanes make one type.
    fn lanes_type(&mut self, lanes: Lanes) -> Type {
        let is_same = |own: &Lanes| {
            (own.count, own.is_complex) == (lanes.count, lanes.is_complex) && own.element.matches(&lanes.element)
        };
        if let Some(known) = self.lanes_types.iter().find(|ty| self.types().lanes(ty).is_some_and(is_same)) {
            return known.clone();
        }
        let (step, alignment) =
            (self.types().size(&lanes.element).unwrap_or(1), self.types().alignment(&lanes.element));
        let field =
            |name: &str, ty, offset| Rc::new(Field { name: Some(name.into()), ty, offset, alignment, bits: None });
        let (size, element) = (lanes.count * step, lanes.element.clone());
        let (fields, alignment) = match lanes.is_complex {
            true => (vec![field("real", element.clone(), 0), field("imaginary", element, step)], alignment),
            false => (vec![field("lanes", element.array(Length::Fixed(lanes.count)), 0)], size),
        };
        let layout = Some(Layout { size, alignment, leaves: self.types().leaves_of_struct(&fields), fields });
        let record = Record { is_union: false, is_transparent: false, unsupported: None, layout, lanes: Some(lanes) };
        let ty = Type::from(TypeKind::Record(self.tree.types.records.push(record)));
        self.lanes_types.push(ty.clone());
        ty
    }

    pub fn has_lanes(&self, value: &Expr) -> bool {
        self.types().lanes(&value.ty).is_some()
    }

    pub fn is_complex(&self, ty: &Type) -> bool {
        self.types().lanes(ty).is_some_and(|lanes| lanes.is_complex)
    }

    /// The value of each lane, or the value itself if it is a scalar. They may be read any number of times after `steps`.
    pub fn split(&mut self, value: Expr, steps: &mut Vec<Expr>) -> Checked<Vec<Expr>> {
        if let Some(lanes) = self.constant_lanes(&value) {
            return Ok(lanes);
        }
        let (saving, saved) = self.save(value);
        steps.push(saving);
        let (Some(lanes), ExprKind::Read(place)) = (self.types().lanes(&saved.ty).cloned(), &saved.kind) else {
            return Ok(vec![saved]);
        };
        (0..lanes.count).map(|index| self.rvalue(self.lane((**place).clone(), &lanes, index))).collect()
    }

    pub fn constant_lanes(&self, value: &Expr) -> Option<Vec<Expr>> {
        let is_constant = |value: &Expr| constant::evaluate(value, self.types().machine).is_some();
        let ExprKind::Read(place) = &value.kind else { return is_constant(value).then(|| vec![value.clone()]) };
        let ExprKind::Literal(_, Initializer { parts, .. }) = &place.kind else { return None };
        let is_whole = parts.len() as u64 == self.types().lanes(&value.ty)?.count;
        (is_whole && parts.iter().all(|part| is_constant(&part.value)))
            .then(|| parts.iter().map(|part| part.value.clone()).collect())
    }

    fn lane(&self, whole: Expr, Lanes { element, .. }: &Lanes, index: u64) -> Expr {
        let (offset, alignment) = (index * self.types().size(element).unwrap_or(1), self.types().alignment(element));
        let (ty, at) = (element.clone().qualified(whole.ty.is_const, whole.ty.is_volatile), whole.at);
        let field = Field { name: None, ty: element.clone(), offset, alignment, bits: None };
        Expr::new(ExprKind::Member(Box::new(whole), field.into()), ty, at)
    }

    fn join(&mut self, steps: Vec<Expr>, values: Vec<Expr>, ty: &Type, at: Extent) -> Checked<Expr> {
        let element = self.types().lanes(ty).map_or(Type::int(), |lanes| lanes.element.clone());
        let step = self.types().size(&element).unwrap_or(1);
        let part = |(index, value)| Part { offset: index * step, bits: None, value: converted(value, &element) };
        let initializer = Initializer { parts: (0..).zip(values).map(part).collect(), zeroes: true };
        let literal = ExprKind::Literal(self.hidden_object("(lanes)", ty.unqualified()), initializer);
        Ok(sequence(steps, self.rvalue(Expr::new(literal, ty.unqualified(), at))?))
    }

    pub(super) fn imaginary(&mut self, value: Expr) -> Checked<Expr> {
        let (ty, at) = (self.complex_type(&value.ty), value.at);
        self.join(Vec::new(), vec![Expr::constant(0, value.ty.clone(), at), value], &ty, at)
    }

    /// One of the two types has lanes.
    pub(super) fn convert_lanes(&mut self, value: Expr, ty: &Type) -> Checked<Expr> {
        let (at, mut steps) = (value.at, Vec::new());
        let is_number = |ty: &Type| ty.is_arithmetic() || self.is_complex(ty);
        if !is_number(&value.ty) || !is_number(ty) {
            return self.reinterpret(value, ty);
        } else if ty.integer().is_some_and(|integer| integer.bits == 1) {
            return Ok(converted(
                self.lanes_operation(BinaryOp::NotEqual, value, Expr::constant(0, Type::int(), at), at)?,
                ty,
            ));
        }
        let mut parts = self.split(value, &mut steps)?;
        parts.resize(2, Expr::constant(0, Type::int(), at));
        if ty.is_arithmetic() {
            Ok(sequence(steps, converted(parts.remove(0), ty)))
        } else {
            self.join(steps, parts, ty, at)
        }
    }

    /// A cast to or from a vector keeps the bytes.
    fn reinterpret(&mut self, value: Expr, ty: &Type) -> Checked<Expr> {
        let at = value.at;
        if self.types().size(&value.ty) != self.types().size(ty) {
            return Err(Fault::new("a conversion between incompatible types", at));
        }
        let object = self.hidden_object("(lanes)", ty.unqualified());
        self.tree.objects[object].alignment = self.types().alignment(ty).max(self.types().alignment(&value.ty));
        let address = converted(self.address(self.object_place(object, at))?, &value.ty.clone().pointer());
        let storing = self.assign(dereference(address, at)?, value, at)?;
        Ok(sequence(vec![storing], self.rvalue(self.object_place(object, at))?))
    }

    /// The type of `?:` or of a binary operator, of whose operands one has lanes.
    pub(super) fn common_lanes(&mut self, left: &Type, right: &Type, at: Extent) -> Checked<Type> {
        let lanes = [left, right].map(|ty| self.types().lanes(ty).cloned());
        if let Some(vector) = lanes.iter().position(|lanes| lanes.as_ref().is_some_and(|lanes| !lanes.is_complex)) {
            return Ok([left, right][vector].unqualified());
        }
        let [left, right] = [(&lanes[0], left), (&lanes[1], right)]
            .map(|(lanes, ty)| lanes.as_ref().map_or(ty, |lanes| &lanes.element));
        // gcc does not promote the parts of a complex integer.
        let element = if left.matches(right) { left.clone() } else { common_type(left, right, at)? };
        Ok(self.complex_type(&element))
    }

    pub(super) fn lanes_operation(&mut self, op: BinaryOp, left: Expr, right: Expr, at: Extent) -> Checked<Expr> {
        let (mut ty, mut steps) = (self.common_lanes(&left.ty, &right.ty, at)?, Vec::new());
        let Some(Lanes { element, count, is_complex }) = self.types().lanes(&ty).cloned() else {
            unreachable!("it has lanes")
        };
        let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
        let mut sides = [self.split(left, &mut steps)?, self.split(right, &mut steps)?];
        for side in &mut sides[..if is_shift { 1 } else { 2 }] {
            *side = side.drain(..).map(|lane| self.convert(lane, &element)).collect::<Checked<_>>()?;
        }
        if is_complex {
            let mut parts = self.complex_operation(op, sides, at)?;
            return if parts.len() == 1 {
                Ok(sequence(steps, parts.remove(0)))
            } else {
                self.join(steps, parts, &ty, at)
            };
        }
        let [left, right] = sides.map(|side| side.into_iter().cycle().take(count as usize));
        let mut values =
            left.zip(right).map(|(left, right)| self.operation(op, left, right, at)).collect::<Checked<Vec<_>>>()?;
        if op.is_comparison() {
            let bits = 8 * self.types().size(&element).unwrap_or(1) as u8;
            ty = self.vector_type(&self.types().integer_of_width(bits, true).into(), count);
            values = values.into_iter().map(|holds| unary_operation(UnaryOp::Negate, holds, at)).collect();
        }
        self.join(steps, values, &ty, at)
    }

    /// A real operand has one part, and is not given a zero that could turn an infinity into a NaN.
    fn complex_operation(&mut self, op: BinaryOp, [left, right]: [Vec<Expr>; 2], at: Extent) -> Checked<Vec<Expr>> {
        let apply = |op, x: &Expr, y: &Expr| binary_operation(op, promoted(x.clone()), promoted(y.clone()), at);
        let (a, c, zero) = (&left[0], &right[0], Expr::constant(0, left[0].ty.clone(), at));
        let products = |op, [w, x, y, z]: [&Expr; 4]| {
            apply(op, &apply(BinaryOp::Multiply, w, x), &apply(BinaryOp::Multiply, y, z))
        };
        let is_plain = |part: &Expr| {
            self.constant_lanes(part).is_some()
                && constant::truth(&apply(BinaryOp::Subtract, part, part), self.types().machine) == Some(false)
        };
        Ok(match (op, left.get(1), right.get(1)) {
            (BinaryOp::Equal | BinaryOp::NotEqual, b, d) => {
                let both = if op == BinaryOp::Equal { BinaryOp::And } else { BinaryOp::Or };
                vec![apply(both, &apply(op, a, c), &apply(op, b.unwrap_or(&zero), d.unwrap_or(&zero)))]
            }
            (BinaryOp::Add | BinaryOp::Subtract, Some(b), Some(d)) => vec![apply(op, a, c), apply(op, b, d)],
            (BinaryOp::Add | BinaryOp::Subtract, Some(part), None) | (BinaryOp::Add, None, Some(part)) => {
                vec![apply(op, a, c), part.clone()]
            }
            (BinaryOp::Subtract, None, Some(d)) => {
                vec![apply(op, a, c), unary_operation(UnaryOp::Negate, promoted(d.clone()), at)]
            }
            (BinaryOp::Multiply | BinaryOp::Divide, Some(b), None) => vec![apply(op, a, c), apply(op, b, c)],
            (BinaryOp::Multiply, None, Some(d)) => vec![apply(op, a, c), apply(op, a, d)],
            (BinaryOp::Multiply, Some(b), Some(d))
                if a.ty.integer().is_some() || [a, b, c, d].into_iter().all(is_plain) =>
            {
                vec![products(BinaryOp::Subtract, [a, c, b, d]), products(BinaryOp::Add, [a, d, b, c])]
            }
            (BinaryOp::Multiply | BinaryOp::Divide, b, Some(d)) if let TypeKind::Float(kind) = a.ty.kind => {
                let stem = if op == BinaryOp::Multiply { "product" } else { "quotient" };
                let model = format!("__mc_{stem}_part{}", library::suffix_of_float(kind));
                let part = |index| {
                    let operands =
                        [a, b.unwrap_or(&zero), c, d, &Expr::constant(index, Type::int(), at)].map(Expr::clone);
                    self.call_model(&model, operands.into(), at)
                };
                (0..2).map(part).collect::<Checked<_>>()?
            }
            _ => return Err(Fault::gap("this operator on complex numbers", at)),
        })
    }

    /// `~` gives the conjugate of a complex number.
    pub(super) fn lanes_unary(&mut self, op: UnaryOp, value: Expr, at: Extent) -> Checked<Expr> {
        let (ty, mut steps) = (value.ty.clone(), Vec::new());
        let conjugates = op == UnaryOp::Complement && self.is_complex(&ty);
        let apply = |(index, lane)| match (conjugates, index) {
            (true, 0) => lane,
            _ => unary_operation(if conjugates { UnaryOp::Negate } else { op }, promoted(lane), at),
        };
        let values = self.split(value, &mut steps)?.into_iter().enumerate().map(apply).collect();
        self.join(steps, values, &ty, at)
    }

    /// `__builtin_shuffle`. Each lane of the mask picks one of the lanes of one or two vectors, modulo their number.
    pub(super) fn shuffle(&mut self, arguments: &[Node<Expression>], at: Extent) -> Checked<Expr> {
        let (mut vectors, mut steps, mut lanes) = (self.values(arguments)?, Vec::new(), Vec::new());
        let shape = |vector: &Expr| self.types().lanes(&vector.ty).filter(|own| !own.is_complex).cloned();
        let (Some(shape), 2 | 3) = (vectors.first().and_then(shape), vectors.len()) else {
            return Err(Fault::new("a shuffle of something other than one or two vectors", at));
        };
        let (ty, mask) = (vectors[0].ty.clone(), vectors.remove(vectors.len() - 1));
        for vector in vectors {
            lanes.extend(self.split(vector, &mut steps)?);
        }
        let last = Expr::constant(lanes.len() as u128 - 1, Type::int(), at);
        let mut values = Vec::new();
        for index in self.split(mask, &mut steps)? {
            let (index, mut value) = (self.operation(BinaryOp::And, index, last.clone(), at)?, lanes[0].clone());
            for (number, lane) in (0..).zip(&lanes).skip(1) {
                let is_picked =
                    self.operation(BinaryOp::Equal, index.clone(), Expr::constant(number, Type::int(), at), at)?;
                let (condition, then, otherwise) = (Box::new(is_picked), Box::new(lane.clone()), Box::new(value));
                value = Expr::new(
                    ExprKind::Conditional { condition, mark: at, then, otherwise },
                    shape.element.clone(),
                    at,
                );
            }
            values.push(value);
        }
        self.join(steps, values, &ty, at)
    }

    /// gcc lays out a vector at a multiple of its size, but what `_Alignof` says of a wide one depends on `-mavx`.
    pub fn require_fixed_alignment(&self, alignment: i128, at: Extent) -> Checked<()> {
        let is_wide = |ty: &Type| self.types().alignment(ty) > 16;
        match alignment > 16 && self.lanes_types.iter().any(is_wide) {
            true => Err(Fault::gap("a vector type of more than 16 bytes in `_Alignof` or `_Alignas`", at)),
            false => Ok(()),
        }
    }

    /// The array of a vector's lanes, for a subscript.
    pub(super) fn vector_array(&mut self, vector: Expr) -> Checked<Expr> {
        let Some(field) = self.types().layout(&vector.ty).and_then(|layout| layout.fields.first()).cloned() else {
            return Ok(vector);
        };
        let whole = if let ExprKind::Read(place) = vector.kind { *place } else { vector };
        let (ty, at) = (field.ty.clone().qualified(whole.ty.is_const, whole.ty.is_volatile), whole.at);
        self.rvalue(Expr::new(ExprKind::Member(Box::new(whole), field), ty, at))
    }

    /// `__real__` or `__imag__`, if this is the cast that stands for one.
    pub(super) fn complex_part(&mut self, operand: &Node<Expression>) -> Checked<Option<Expr>> {
        let Expression::Cast(cast) = &operand.node else { return Ok(None) };
        let ast::CastExpression { type_name, expression } = &cast.node;
        let has = |word: TypeSpecifier| {
            type_name
                .node
                .specifiers
                .iter()
                .any(|own| matches!(&own.node, SpecifierQualifier::TypeSpecifier(own) if own.node == word))
        };
        if !has(TypeSpecifier::Complex) || !has(TypeSpecifier::Signed) || !has(TypeSpecifier::Unsigned) {
            return Ok(None);
        }
        let whole = self.expr(expression)?;
        self.part(whole, has(TypeSpecifier::Short).into()).map(Some)
    }

    fn part(&mut self, whole: Expr, index: u64) -> Checked<Expr> {
        Ok(match self.types().lanes(&whole.ty).cloned() {
            Some(_) if let Some(mut parts) = self.constant_lanes(&whole) => parts.remove(index as usize),
            Some(lanes) => self.lane(whole, &lanes, index),
            None if index == 0 => whole,
            None => {
                let zero = Expr::constant(0, whole.ty.unqualified(), whole.at);
                sequence(vec![self.rvalue(whole)?], zero)
            }
        })
    }

    /// `creal`, `cimag`, `conj` and `__builtin_complex`, unless the program has its own.
    pub(super) fn complex_builtin(
        &mut self,
        name: &str,
        arguments: &[Node<Expression>],
        at: Extent,
    ) -> Checked<Option<Expr>> {
        if let ("__builtin_complex", [_, _]) = (name, arguments) {
            let parts = self.values(arguments)?;
            let ty = self.complex_type(&parts[0].ty);
            return self.join(Vec::new(), parts, &ty, at).map(Some);
        }
        let plain = name.strip_prefix("__builtin_").unwrap_or(name);
        let split = |stem| Some((stem, library::float_of_suffix(plain.strip_prefix(stem)?)?));
        let (Some((stem, kind)), [argument]): (Option<(_, FloatKind)>, _) =
            (["creal", "cimag", "conj"].into_iter().find_map(split), arguments)
        else {
            return Ok(None);
        };
        if plain == name
            && !matches!(self.lookup(name), Some(&Symbol::Routine(own, _)) if self.tree.routines[own].is_in_system_header)
        {
            return Ok(None);
        }
        let (value, ty) = (self.value(argument)?, self.complex_type(&TypeKind::Float(kind).into()));
        let value = self.convert(value, &ty)?;
        let result = if stem == "conj" {
            self.lanes_unary(UnaryOp::Complement, value, at)?
        } else {
            self.part(value, (stem == "cimag").into())?
        };
        self.rvalue(result).map(Some)
    }
}
