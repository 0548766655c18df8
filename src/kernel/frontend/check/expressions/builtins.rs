//! The built-in functions that a model in C cannot stand for: they take any type, or give a constant.

mod atomics;
mod cprover;

use lang_c::ast::Expression;
use lang_c::span::Node;

use super::conversions::{common_type, converted};
use super::operators::{binary_operation, dereference, unary_operation};
use crate::kernel::frontend::check::{Checked, Checker, nothing, sequence};
use crate::kernel::frontend::syntax::{Extent, literal, marker};
use crate::kernel::frontend::tree::{Expr, ExprKind, Use};
use crate::kernel::frontend::types::{Integer, Rank, Type, TypeKind};
use crate::kernel::frontend::{Fault, constant, library};
use crate::kernel::program::{BinaryOp, FloatKind, Rounding, UnaryOp};

type Arguments<'a> = &'a [Node<Expression>];

impl Checker {
    /// Checks a call of a built-in function. Gives `None` if the name is not one that this module handles.
    pub(super) fn builtin(&mut self, name: &str, arguments: Arguments, at: Extent) -> Checked<Option<Expr>> {
        if let (marker::ALIGNOF, [is_gnu, operand]) = (name, arguments) {
            self.alignment_of(is_gnu, operand, at).map(Some)
        } else if let (marker::LABEL_ADDRESS, [Node { node: Expression::Identifier(label), .. }]) = (name, arguments) {
            self.label_address(&label.node.name, at).map(Some)
        } else if let Some(value) = self.complex_builtin(name, arguments, at)? {
            Ok(Some(value))
        } else if let Some(name) = name.strip_prefix("__builtin_") {
            let value = self.gnu_builtin(name, arguments, at)?;
            Ok(if checked_operator(name).is_some() { value.map(expansion) } else { value })
        } else if name.starts_with("__CPROVER_uninterpreted_") {
            Ok(self.uninterpreted(name, arguments, at)?.map(expansion))
        } else if self.lookup(name).is_some() && !self.unit.is_model {
            // Linux has functions of its own with names like those below.
            Ok(None)
        } else if let Some(stem) = name.strip_prefix("__sync_").or(name.strip_prefix("__atomic_")) {
            Ok(self.atomic(stem, name.starts_with("__sync_"), arguments, at)?.map(expansion))
        } else if let ("__mc_argument", Ok(operands), true) = (name, arguments.try_into(), self.unit.is_model) {
            self.argument_by_index(operands, at).map(Some)
        } else if let ("__mc_same_object", [left, right], true) = (name, arguments, self.unit.is_model) {
            let kind = ExprKind::Binary(BinaryOp::SameObject, self.value(left)?.into(), self.value(right)?.into());
            Ok(Some(Expr::new(kind, Type::int(), at)))
        } else if let (Some(name), [operand], true) = (name.strip_prefix("__mc_"), arguments, self.unit.is_model) {
            self.operator_for_models(name, operand, at)
        } else {
            Ok(None)
        }
    }

    pub fn values(&mut self, arguments: Arguments) -> Checked<Vec<Expr>> {
        arguments.iter().map(|argument| self.value(argument)).collect()
    }

    fn gnu_builtin(&mut self, name: &str, arguments: Arguments, at: Extent) -> Checked<Option<Expr>> {
        let truth = |holds: bool| Expr::constant(holds.into(), Type::int(), at);
        Ok(Some(match (name, arguments) {
            ("expect" | "expect_with_probability", [value, hints @ ..]) => {
                let ty = self.types().integer(Rank::Long, true).into();
                // gcc evaluates the hints only where it cannot fold the call.
                if self.values(hints)?.iter().any(|hint| hint.has_effects) {
                    return Err(Fault::gap("side effects in a hint of `__builtin_expect`", at));
                }
                let value = self.value(value)?;
                self.convert(value, &ty)?
            }
            ("strlen", [Node { node: Expression::StringLiteral(parts), .. }]) => {
                let length = literal::decode(&parts.node).1.iter().take_while(|&&unit| unit != 0).count();
                self.size_constant(length as u64, at)
            }
            ("prefetch", _) => sequence(self.values(arguments)?, nothing(at)),
            ("constant_p", [value]) => self.is_constant(value, at)?,
            ("choose_expr", [choice, first, second]) => {
                let chosen = if self.integer_constant(choice)? != 0 { first } else { second };
                self.expr(chosen)?
            }
            ("types_compatible_p", [first, second]) => {
                let (first, second) = (self.operand_type(first)?, self.operand_type(second)?);
                truth(self.are_compatible(&first, &second, at)?)
            }
            ("object_size" | "dynamic_object_size", [pointer, kind]) => self.object_size(pointer, kind, at)?,
            ("assume_aligned", [_, _, ..]) => self.assume_aligned(arguments, at)?,
            ("va_start", [list, ..]) => {
                let hidden = self.unit.function.as_ref().and_then(|function| function.variadic);
                let hidden = hidden.ok_or_else(|| Fault::new("`va_start` in a function with fixed arguments", at))?;
                self.unit.uses.push(Use::Object(hidden));
                let (cursor, first) = (self.argument_cursor(list)?, self.rvalue(self.object_place(hidden, at))?);
                converted(self.assign(cursor, first, at)?, &Type::void())
            }
            ("va_copy", [to, from]) => {
                let (to, from) = (self.argument_cursor(to)?, self.argument_cursor(from)?);
                let from = self.rvalue(from)?;
                converted(self.assign(to, from, at)?, &Type::void())
            }
            ("va_end", [list]) => self.end_arguments(list, at)?,
            ("isnan" | "isinf" | "isinf_sign" | "isfinite" | "isnormal" | "signbit" | "fpclassify", [.., _])
            | ("isgreater" | "isgreaterequal" | "isless" | "islessequal" | "islessgreater" | "isunordered", [_, _]) => {
                self.classification(name, arguments, at)?
            }
            (_, [left, right, result]) if let Some(op) = checked_operator(name) => {
                self.checked_arithmetic(op, [left, right, result], name, at)?
            }
            (_, [operand])
                if (self.unit.needs_constant || self.unit.is_static)
                    && let Some(value) = self.count_bits(name, operand, at)? =>
            {
                value
            }
            _ => return self.special_float(name, arguments, at),
        }))
    }

    /// The functions on the bits of an integer, where a constant is needed.
    fn count_bits(&mut self, name: &str, operand: &Node<Expression>, at: Extent) -> Checked<Option<Expr>> {
        let stem = name.trim_end_matches(|letter: char| letter == 'l' || letter.is_ascii_digit());
        if !["clz", "ctz", "ffs", "popcount", "parity", "bswap"].contains(&stem) {
            return Ok(None);
        }
        let suffix = &name[stem.len()..];
        let width = suffix.parse().unwrap_or_else(|_| {
            self.types().integer([Rank::Int, Rank::Long, Rank::LongLong][suffix.len().min(2)], false).bits
        });
        let value = self.value(operand)?;
        let Some(bits) = self.number(&value).map(|number| number as u128 & constant::mask(width)) else {
            return Ok(None);
        };
        let count = match stem {
            "bswap" => {
                return Ok(Some(Expr::constant(
                    bits.swap_bytes() >> (128 - width),
                    self.types().integer_of_width(width, false),
                    at,
                )));
            }
            "clz" | "ctz" if bits == 0 => return Ok(None),
            "clz" => bits.leading_zeros() - (128 - u32::from(width)),
            "ctz" => bits.trailing_zeros(),
            "ffs" => {
                if bits == 0 {
                    0
                } else {
                    bits.trailing_zeros() + 1
                }
            }
            "popcount" => bits.count_ones(),
            _ => bits.count_ones() % 2,
        };
        Ok(Some(Expr::constant(count.into(), Type::int(), at)))
    }

    fn alignment_of(&mut self, is_gnu: &Node<Expression>, operand: &Node<Expression>, at: Extent) -> Checked<Expr> {
        let is_gnu = self.integer_constant(is_gnu)? != 0;
        let (operand, ty) = self.wrapped_operand(operand)?;
        let alignment = match operand.map(|operand| operand.kind) {
            Some(ExprKind::Object(object)) => self.tree.objects[object].alignment,
            Some(ExprKind::Member(_, field)) => field.alignment,
            Some(ExprKind::Routine(_)) => return Err(Fault::gap("the alignment of a function", at)),
            None if !is_gnu => self.types().alignment(&ty),
            _ => self.types().preferred_alignment(&ty),
        };
        Ok(self.size_constant(alignment, at))
    }

    /// Infinities, and NaNs without a payload.
    fn special_float(&mut self, name: &str, arguments: Arguments, at: Extent) -> Checked<Option<Expr>> {
        let split = |(stem, text)| Some((library::float_of_suffix(name.strip_prefix(stem)?)?, text));
        let Some((kind, text)) = [("inf", "inf"), ("huge_val", "inf"), ("nan", "NaN")].into_iter().find_map(split)
        else {
            return Ok(None);
        };
        let has_payload = self.values(arguments)?.iter().any(|payload| self.tree.text(payload) != Some(b""));
        let bits = constant::parse_float(text, kind).filter(|_| !has_payload);
        Ok(bits.map(|bits| Expr::constant(bits, TypeKind::Float(kind), at)))
    }

    /// Calls the model for the operands' type.
    fn classification(&mut self, name: &str, arguments: Arguments, at: Extent) -> Checked<Expr> {
        let values = self.values(arguments)?;
        let ty = values.iter().try_fold(Type::int(), |ty, value| common_type(&ty, &value.ty, at))?;
        let kind = if let TypeKind::Float(kind) = ty.kind { kind } else { FloatKind::Double };
        self.call_model(&format!("__mc_{name}{}", library::suffix_of_float(kind)), values, at)
    }

    /// Computes in a type that holds the exact result. One product may wrap in that type, but its wrapped value fits no
    /// result type either, so the overflow is still reported.
    fn checked_arithmetic(
        &mut self,
        op: BinaryOp,
        arguments: [&Node<Expression>; 3],
        name: &str,
        at: Extent,
    ) -> Checked<Expr> {
        let [mut left, mut right] = [self.integer_value(arguments[0])?, self.integer_value(arguments[1])?];
        let last = self.value(arguments[2])?;
        let only_tests = name.ends_with("_p");
        let ty = if only_tests { last.ty.clone() } else { last.ty.pointee().map_or(Type::void(), Type::unqualified) };
        if name.find('_') != Some(3) {
            (left, right) = (self.convert(left, &ty)?, self.convert(right, &ty)?);
        }
        let mut steps = Vec::new();
        let [left, right] = [left, right].map(|operand| {
            let (saving, saved) = self.save(operand);
            steps.push(saving);
            Expr { at, ..saved }
        });
        let widest = [&left.ty, &right.ty, &ty].map(|ty| ty.integer().map_or(u8::MAX, |integer| integer.bits));
        let wide: Type = match widest.into_iter().max().filter(|_| widest[2] > 1) {
            Some(..=32) => self.types().integer_of_width(64, false).into(),
            Some(..=64) => self.types().integer_of_width(128, false).into(),
            _ => return Err(Fault::gap(format!("`__builtin_{name}` on this type"), at)),
        };
        let (computing, exact) = self.save(binary_operation(op, converted(left, &wide), converted(right, &wide), at));
        let wrapped = converted(exact.clone(), &ty);
        let stored = if only_tests { last } else { self.assign(dereference(last, at)?, wrapped.clone(), at)? };
        let differs = binary_operation(BinaryOp::NotEqual, converted(wrapped, &wide), exact, at);
        Ok(sequence([steps, vec![computing, stored]].concat(), converted(differs, &Integer::BOOL.into())))
    }

    /// The operators of the automata that C has no spelling for.
    fn operator_for_models(&mut self, name: &str, operand: &Node<Expression>, at: Extent) -> Checked<Option<Expr>> {
        let op = match name {
            "sqrt" => UnaryOp::Sqrt,
            "rint" => UnaryOp::Round(Rounding::NearestEven),
            "round" => UnaryOp::Round(Rounding::NearestAway),
            "ceil" => UnaryOp::Round(Rounding::Up),
            "floor" => UnaryOp::Round(Rounding::Down),
            "trunc" => UnaryOp::Round(Rounding::TowardZero),
            "reinterpret" => UnaryOp::Reinterpret,
            "object_size" => UnaryOp::ObjectSize,
            "object_offset" => UnaryOp::ObjectOffset,
            "is_read_only" => UnaryOp::IsReadOnly,
            "is_heap_block" => UnaryOp::IsHeapBlock,
            _ => return Ok(None),
        };
        let mut value = unary_operation(op, self.value(operand)?, at);
        value.ty = match (op, &value.ty.kind) {
            (UnaryOp::Reinterpret, TypeKind::Float(kind)) => {
                Integer { bits: kind.bits(), ..self.types().integer_of_width(kind.bits(), false) }.into()
            }
            (UnaryOp::Reinterpret, TypeKind::Integer(Integer { bits: 32, .. })) => {
                TypeKind::Float(FloatKind::Single).into()
            }
            (UnaryOp::Reinterpret, TypeKind::Integer(Integer { bits: 64, .. })) => {
                TypeKind::Float(FloatKind::Double).into()
            }
            (UnaryOp::Reinterpret, _) => TypeKind::Float(FloatKind::Extended).into(),
            (UnaryOp::ObjectSize | UnaryOp::ObjectOffset, _) => self.types().size_t().into(),
            (UnaryOp::IsReadOnly | UnaryOp::IsHeapBlock, _) => Integer::BOOL.into(),
            _ => value.ty,
        };
        Ok(Some(value))
    }
}

fn expansion(value: Expr) -> Expr {
    let (ty, at) = (value.ty.clone(), value.at);
    if value.has_effects { Expr::new(ExprKind::Expansion(Box::new(value)), ty, at) } else { value }
}

/// The operator in a name such as `add_overflow` or `umull_overflow`.
fn checked_operator(name: &str) -> Option<BinaryOp> {
    let stem = name.trim_end_matches("_p").strip_suffix("_overflow")?;
    [("add", BinaryOp::Add), ("sub", BinaryOp::Subtract), ("mul", BinaryOp::Multiply)]
        .into_iter()
        .find_map(|(word, op)| stem.contains(word).then_some(op))
}
