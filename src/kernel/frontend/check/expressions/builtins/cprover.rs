//! What CBMC adds to expressions and depends on types: uninterpreted functions, and `==` on structs.

use super::Arguments;
use crate::kernel::frontend::Fault;
use crate::kernel::frontend::check::expressions::conversions::converted;
use crate::kernel::frontend::check::expressions::operators::dereference;
use crate::kernel::frontend::check::{Checked, Checker, Symbol, sequence};
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{Expr, ExprKind};
use crate::kernel::frontend::types::{Length, Type, TypeKind};
use crate::kernel::program::BinaryOp;

const MOST_ARGUMENTS: usize = 3;
/// The rows of `__mc_table`.
const MOST_TABLES: usize = 64;
const LONGEST_ARRAY: u64 = 64;

impl Checker {
    /// `None` if the function is not declared.
    pub(super) fn uninterpreted(&mut self, name: &str, arguments: Arguments, at: Extent) -> Checked<Option<Expr>> {
        let Some(Symbol::Routine(routine, signature)) = self.lookup(name).cloned() else { return Ok(None) };
        let is_word = |ty: &Type| ty.pointee().is_some() || ty.integer().is_some_and(|integer| integer.bits <= 64);
        let number = |value| Expr::constant(value, Type::int(), at);
        let (mut steps, mut operands) = (Vec::new(), vec![number(routine.raw().into())]);
        for (index, mut value) in self.values(arguments)?.into_iter().enumerate() {
            if let Some(ty) = signature.parameters.as_ref().and_then(|parameters| parameters.get(index)) {
                value = self.convert(value, ty)?;
            }
            let (saving, saved) = self.save(value);
            steps.push(saving);
            operands.push(Expr { at, ..saved });
        }
        if arguments.len() > MOST_ARGUMENTS
            || !operands.iter().all(|own| is_word(&own.ty))
            || !is_word(&signature.result)
        {
            return Err(Fault::gap("an uninterpreted function on more than three integers or pointers", at));
        }
        if matches!(signature.parameters.as_deref(), Some([only]) if only.integer().is_some_and(|own| own.bits <= 8))
            && let (row @ ..MOST_TABLES, _) = self.tabulated.insert_full(routine)
            && operands.len() == 2
        {
            operands[0] = number(row as u128);
            let result = self.call_model("__mc_tabulated", operands, at)?;
            return Ok(Some(sequence(steps, converted(result, &signature.result))));
        }
        operands.resize(1 + MOST_ARGUMENTS, number(0));
        let result = self.call_model("__mc_uninterpreted", operands, at)?;
        Ok(Some(sequence(steps, converted(result, &signature.result))))
    }

    /// Compares member by member. A C compiler refuses it.
    pub fn compare_records(&mut self, op: BinaryOp, left: Expr, right: Expr, at: Extent) -> Checked<Expr> {
        if !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual)
            || !left.ty.matches(&right.ty)
            || left.has_effects
            || right.has_effects
        {
            return Err(Fault::new("an operator on structs", at));
        }
        self.complain("a comparison of structs", at);
        let [left, right] =
            [left, right].map(|value| if let ExprKind::Read(place) = value.kind { *place } else { value });
        let equal = self.are_equal(left, right, at)?;
        Ok(if op == BinaryOp::Equal { equal } else { Expr::new(ExprKind::Not(equal.into()), Type::int(), at) })
    }

    fn are_equal(&mut self, left: Expr, right: Expr, at: Extent) -> Checked<Expr> {
        let mut parts = |whole: &Expr| match &whole.ty.kind {
            TypeKind::Array(_, Length::Fixed(length @ ..=LONGEST_ARRAY)) => {
                let first = self.rvalue(whole.clone())?;
                let element = |index: u64| {
                    let index = Expr::constant(index.into(), Type::int(), at);
                    dereference(self.operation(BinaryOp::Add, first.clone(), index, at)?, at)
                };
                (0..*length).map(element).collect()
            }
            _ if let Some(layout) = self.types().layout(&whole.ty).filter(|_| !self.types().is_union(&whole.ty)) => {
                let members = layout.fields.iter().map(|field| {
                    Expr::new(ExprKind::Member(whole.clone().into(), field.clone()), field.ty.clone(), at)
                });
                Ok(members.collect::<Vec<_>>())
            }
            _ => Err(Fault::gap("a comparison of unions or long arrays", at)),
        };
        if left.ty.scalar().is_some() {
            let (left, right) = (self.rvalue(left)?, self.rvalue(right)?);
            return self.operation(BinaryOp::Equal, left, right, at);
        }
        let mut all = Expr::constant(1, Type::int(), at);
        for (left, right) in parts(&left)?.into_iter().zip(parts(&right)?) {
            let own = self.are_equal(left, right, at)?;
            all = self.operation(BinaryOp::And, all, own, at)?;
        }
        Ok(all)
    }
}
