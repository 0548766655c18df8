//! gcc's `__atomic_*` and `__sync_*` built-ins, which <stdatomic.h> expands to. Their arithmetic wraps.

use super::Arguments;
use crate::kernel::frontend::Fault;
use crate::kernel::frontend::check::expressions::conversions::converted;
use crate::kernel::frontend::check::expressions::operators::{binary_operation, dereference, unary_operation};
use crate::kernel::frontend::check::{Checked, Checker, nothing, sequence};
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{Expr, ExprKind};
use crate::kernel::frontend::types::{Integer, Type};
use crate::kernel::program::{BinaryOp, UnaryOp};

const SEQUENTIALLY_CONSISTENT: i128 = 5;

impl Checker {
    /// `name` has lost its prefix. The operands are evaluated before the atomic section, and results are stored after it.
    pub(super) fn atomic(
        &mut self,
        name: &str,
        is_sync: bool,
        arguments: Arguments,
        at: Extent,
    ) -> Checked<Option<Expr>> {
        let values = self.values(arguments)?;
        if matches!(name, "synchronize" | "thread_fence" | "signal_fence") {
            return Ok(Some(sequence(values, nothing(at))));
        }
        // Only the smallest objects are free of locks on every target.
        if let ("always_lock_free" | "is_lock_free", [size, pointer]) = (name, &values[..])
            && matches!((self.number(size), self.number(pointer)), (Some(1 | 2 | 4), Some(0)))
        {
            return Ok(Some(Expr::constant(1, Type::from(Integer::BOOL), at)));
        }
        let orders = values.iter().rev().take(if name.starts_with("compare_exchange") { 2 } else { 1 });
        let is_weak = match is_sync {
            true => name.starts_with("lock_"),
            false => orders.into_iter().any(|order| self.number(order) != Some(SEQUENTIALLY_CONSISTENT)),
        };
        let (mut before, operands): (Vec<_>, Vec<_>) = values
            .into_iter()
            .map(|value| self.save(value))
            .map(|(saving, saved)| (saving, Expr { at, ..saved }))
            .unzip();
        let [pointer, rest @ ..] = &operands[..] else { return Ok(None) };
        let place = |pointer: &Expr| dereference(pointer.clone(), at);
        let target = match name {
            "test_and_set" | "clear" => place(&converted(pointer.clone(), &Type::from(Integer::BOOL).pointer()))?,
            _ => place(pointer)?,
        };
        let current = self.rvalue(target.clone())?;
        let (reading, old) = self.save(current);
        let mut read = |this: &mut Self, pointer: &Expr| -> Checked<Expr> {
            let value = this.rvalue(place(pointer)?)?;
            let (saving, saved) = this.save(value);
            before.push(saving);
            Ok(saved)
        };
        let (number, truth) =
            (|value| Expr::constant(value, Type::int(), at), |value| converted(value, &Integer::BOOL.into()));
        let (within, value) = match (name, rest) {
            ("load_n", _) => (vec![reading], old),
            ("load", [result, _]) => (vec![reading], self.assign(place(result)?, old, at)?),
            ("store_n", [value, _]) => (vec![self.assign(target, value.clone(), at)?], nothing(at)),
            ("store", [source, _]) => {
                let value = read(self, source)?;
                (vec![self.assign(target, value, at)?], nothing(at))
            }
            ("lock_release" | "clear", _) => (vec![self.assign(target, number(0), at)?], nothing(at)),
            ("test_and_set", _) => (vec![reading, self.assign(target, number(1), at)?], old),
            ("exchange_n" | "lock_test_and_set", [value, ..]) => {
                (vec![reading, self.assign(target, value.clone(), at)?], old)
            }
            ("exchange", [source, result, _]) => {
                let value = read(self, source)?;
                (vec![reading, self.assign(target, value, at)?], self.assign(place(result)?, old, at)?)
            }
            ("bool_compare_and_swap" | "val_compare_and_swap", [expected, desired, ..]) => {
                let expected = self.convert(expected.clone(), &old.ty)?;
                let equal = self.operation(BinaryOp::Equal, old.clone(), expected, at)?;
                let swap = choice(equal.clone(), self.assign(target, desired.clone(), at)?, nothing(at));
                (vec![reading, swap], if name.starts_with("val") { old } else { truth(equal) })
            }
            ("compare_exchange" | "compare_exchange_n", [expected, desired, may_fail, ..]) => {
                let desired = if name.ends_with("_n") { desired.clone() } else { read(self, desired)? };
                let wanted = read(self, expected)?;
                let mut succeeds = self.operation(BinaryOp::Equal, old.clone(), wanted, at)?;
                if self.integer_constant(&arguments[3]).ok() != Some(0) {
                    let is_lucky = self.call_model("__mc_exchange_goes_through", vec![may_fail.clone()], at)?;
                    succeeds = self.operation(BinaryOp::And, succeeds, is_lucky, at)?;
                }
                let (comparing, succeeds) = self.save(succeeds);
                let swap = choice(succeeds.clone(), self.assign(target, desired, at)?, nothing(at));
                let report = choice(succeeds.clone(), nothing(at), self.assign(place(expected)?, old, at)?);
                (vec![reading, comparing, swap], sequence(vec![report], truth(succeeds)))
            }
            (_, [operand, ..])
                if let (Some((op, inverts)), Some(integer)) = (fetch_operator(name), old.ty.integer()) =>
            {
                let unsigned = Integer { signed: false, ..integer }.into();
                let new = binary_operation(
                    op,
                    converted(old.clone(), &unsigned),
                    self.convert(operand.clone(), &unsigned)?,
                    at,
                );
                let new = converted(if inverts { unary_operation(UnaryOp::Complement, new, at) } else { new }, &old.ty);
                (
                    vec![reading, self.assign(target, new.clone(), at)?],
                    if name.starts_with("fetch") { old } else { new },
                )
            }
            _ => return Err(Fault::gap(format!("the atomic operation `{name}`"), at)),
        };
        before.push(self.call_model(if is_weak { "__mc_begin_weak" } else { "__mc_begin" }, Vec::new(), at)?);
        before.extend(within);
        before.push(self.call_model("__mc_end", Vec::new(), at)?);
        Ok(Some(sequence(before, value)))
    }
}

fn choice(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    let at = condition.at;
    let [then, otherwise] = [then, otherwise].map(|way| Box::new(converted(way, &Type::void())));
    Expr::new(
        ExprKind::Conditional { condition: Box::new(condition), mark: Extent::default(), then, otherwise },
        Type::void(),
        at,
    )
}

/// The operator in a name such as `fetch_and_add` or `or_fetch`, and whether its result is inverted.
fn fetch_operator(name: &str) -> Option<(BinaryOp, bool)> {
    let word = ["fetch_and_", "fetch_"].iter().find_map(|prefix| name.strip_prefix(prefix));
    Some(match word.or_else(|| ["_and_fetch", "_fetch"].iter().find_map(|suffix| name.strip_suffix(suffix)))? {
        "nand" => (BinaryOp::And, true),
        "add" => (BinaryOp::Add, false),
        "sub" => (BinaryOp::Subtract, false),
        "and" => (BinaryOp::And, false),
        "or" => (BinaryOp::Or, false),
        "xor" => (BinaryOp::Xor, false),
        _ => return None,
    })
}
