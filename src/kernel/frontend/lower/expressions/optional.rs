//! The checks of defined behaviour, which only the user's own operators get, and only if the property names them.

use crate::kernel::frontend::constant;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::program::build::{
    and, binary, cast, differs, from_bits, is_widening, literal, not, or, unary, unsigned, with,
};
use crate::kernel::program::{BinaryOp, Expr, Ty, UnaryOp};
use crate::task::Label;

impl Lowering<'_> {
    fn wants(&self, label: Label, at: Extent) -> bool {
        self.options.optional_checks.contains(&label) && self.is_checked(at) && self.frame.expansion != Some(at)
    }

    pub(super) fn check_operation(&mut self, op: BinaryOp, left: &Expr, right: &Expr, at: Extent) {
        let is_less = |left: Expr, right: &Expr| binary(BinaryOp::Less, left, right);
        match (left.ty, op) {
            (Ty::Int { bits, signed: false }, _) if self.wants(Label::UnsignedOverflow, at) => {
                let (name, wraps) = match op {
                    BinaryOp::Add => ("sum", is_less(binary(op, left, right), left)),
                    BinaryOp::Subtract => ("difference", is_less(left.clone(), right)),
                    BinaryOp::Multiply if bits > 64 => return self.unsupported("a check of so wide a product", at),
                    BinaryOp::Multiply => {
                        let [left, right] = [left, right].map(|own| cast(unsigned(2 * bits), own.clone()));
                        ("product", differs(&with(BinaryOp::ShiftRight, binary(op, left, right), bits.into()), 0))
                    }
                    _ => return,
                };
                self.fail_if(Label::UnsignedOverflow, format!("an unsigned {name} wraps"), wraps, at);
            }
            (Ty::Float(_), BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide) => {
                self.check_float(&binary(op, left, right), &[left, right], at)
            }
            _ => {}
        }
    }

    pub(super) fn check_unary(&mut self, op: UnaryOp, operand: &Expr, at: Extent) {
        if op == UnaryOp::Negate
            && matches!(operand.ty, Ty::Int { signed: false, .. })
            && self.wants(Label::UnsignedOverflow, at)
        {
            self.fail_if(Label::UnsignedOverflow, "an unsigned negation wraps".into(), differs(operand, 0), at);
        }
    }

    pub(super) fn check_conversion(&mut self, value: &Expr, ty: Ty, at: Extent) {
        match (value.ty, ty) {
            (Ty::Float(_), Ty::Float(_)) => self.check_float(&cast(ty, value.clone()), &[value], at),
            (Ty::Int { .. }, Ty::Int { .. })
                if ty != Ty::BOOL && !is_widening(value.ty, ty) && self.wants(Label::LossyConversion, at) =>
            {
                let result = cast(ty, value.clone());
                let [was_negative, is_negative] =
                    [value, &result].map(|own| binary(BinaryOp::Less, own, literal(own.ty, 0)));
                let changes = or(
                    binary(BinaryOp::NotEqual, cast(value.ty, result), value),
                    binary(BinaryOp::NotEqual, was_negative, is_negative),
                );
                self.fail_if(Label::LossyConversion, "a conversion changes the value".into(), changes, at);
            }
            _ => {}
        }
    }

    fn check_float(&mut self, result: &Expr, operands: &[&Expr], at: Extent) {
        if !self.wants(Label::FloatOverflow, at) {
            return;
        }
        let is_number = |value: &Expr| binary(BinaryOp::Equal, value, value);
        let is_finite = |value: &Expr| {
            let Ty::Float(kind) = value.ty else { unreachable!("it is a float") };
            let infinity = from_bits(value.ty, constant::parse_float("inf", kind).expect("each kind has an infinity"));
            let least = unary(value.ty, UnaryOp::Negate, &infinity);
            and(binary(BinaryOp::Less, least, value), binary(BinaryOp::Less, value, infinity))
        };
        for (is_proper, what) in
            [(is_number as fn(&Expr) -> Expr, "a NaN of numbers"), (is_finite, "an infinity of finite floats")]
        {
            let fails = operands.iter().map(|operand| is_proper(operand)).fold(not(is_proper(result)), and);
            self.fail_if(Label::FloatOverflow, format!("an operation makes {what}"), fails, at);
        }
    }
}
