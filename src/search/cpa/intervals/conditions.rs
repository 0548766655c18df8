//! Tests: the states in which a condition is false, and those in which it is true.

use itertools::iproduct;

use super::Analysis;
use super::state::{ANYWHERE, Code, NULL, State, Value, site_of};
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Storage, Ty, UnaryOp};
use crate::search::numbers::{Infeasible, Interval, Linear, Numbers, Ranges};
use crate::tuning::MOST_OUTCOMES;

/// The states for false, and then those for true.
pub(super) type Outcomes = [Vec<State>; 2];

/// Whether the value is 0 or 1 by its shape.
pub(super) fn is_truth(expr: &Expr) -> bool {
    match &expr.kind {
        _ if expr.ty == Ty::BOOL => true,
        ExprKind::Cast(operand) => matches!(expr.ty, Ty::Int { .. }) && is_truth(operand),
        ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, right) => is_truth(left) && is_truth(right),
        _ => false,
    }
}

impl Analysis<'_> {
    pub(super) fn split(&self, mut state: State, condition: &Expr) -> Outcomes {
        match &condition.kind {
            ExprKind::Cast(operand) if is_truth(operand) => self.split(state, operand),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if is_truth(left) && is_truth(right) => {
                let mut outcomes = self.split(state, left);
                for state in std::mem::take(&mut outcomes[usize::from(*op == BinaryOp::And)]) {
                    append(&mut outcomes, self.split(state, right));
                }
                outcomes.map(
                    |states| if states.len() > MOST_OUTCOMES { Vec::from_iter(self.join_all(states)) } else { states },
                )
            }
            ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), left, right)
                if is_truth(left) && right.integer() == Some(0) =>
            {
                swapped_if(*op == BinaryOp::Equal, self.split(state, left))
            }
            ExprKind::Binary(op, left, right) if op.is_predicate() => {
                let Some(bounds) = self.bounds(left.ty) else { return decided(state, None) };
                let (a, b) = (self.evaluate(&mut state, left), self.evaluate(&mut state, right));
                match op {
                    _ if left.ty == Ty::Pointer => self.relate_pointers(state, *op, &a, &b),
                    _ if op.is_comparison() => compare(state, *op, [&a.bits, &b.bits], bounds),
                    _ => overflows(state, *op, [&a.bits, &b.bits], bounds),
                }
            }
            ExprKind::Unary(op, operand) if operand.ty == Ty::Pointer => {
                let pointer = self.evaluate(&mut state, operand);
                let answer =
                    state.codes(&pointer).constant().and_then(|code| self.inspect(&state, *op, code, &pointer.bits));
                decided(state, answer)
            }
            _ => {
                let value = self.evaluate(&mut state, condition).bits;
                compare(state, BinaryOp::NotEqual, [&value, &0.into()], self.bounds(condition.ty).unwrap_or((0, 1)))
            }
        }
    }

    fn inspect(&self, state: &State, op: UnaryOp, code: Code, offset: &Linear) -> Option<bool> {
        if code <= ANYWHERE {
            return (code == NULL).then_some(matches!(op, UnaryOp::IsAligned(_)));
        }
        let (site, offset) = (&self.program.sites[site_of(code)], state.numbers.resolve(offset));
        match op {
            UnaryOp::IsReadOnly => Some(matches!(site.storage, Storage::Static { read_only: true, .. })),
            UnaryOp::IsHeapBlock if site.storage == Storage::Heap => Some(offset.value()? == 0),
            UnaryOp::IsHeapBlock => Some(false),
            UnaryOp::IsAligned(power) if site.alignment >> power != 0 && offset.stride() % (1 << power) == 0 => {
                Some(offset.constant % (1 << power) == 0)
            }
            _ => None,
        }
    }

    fn relate_pointers(&self, mut state: State, op: BinaryOp, a: &Value, b: &Value) -> Outcomes {
        let (first, second) = (state.codes(a), state.codes(b));
        let is_equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        if let Some((other, _)) =
            [(a, &second), (b, &first)].into_iter().find(|(_, codes)| codes.constant() == Some(NULL))
            && is_equality
        {
            return swapped_if(op == BinaryOp::NotEqual, test_for_null(state, other));
        }
        let is_one_object =
            first.hull().0 > ANYWHERE && (a.object == b.object || (first == second && first.count() == 1));
        let are_apart =
            !first.contains(ANYWHERE) && !second.contains(ANYWHERE) && first.intersection(&second).is_empty();
        match op {
            BinaryOp::SameObject => decided(state, (is_one_object || are_apart).then_some(is_one_object)),
            _ if is_one_object => compare(state, op, [&a.bits, &b.bits], self.bounds(Ty::Pointer).unwrap_or_default()),
            _ if is_equality && are_apart && !self.may_meet(&mut state, a, b) && !self.may_meet(&mut state, b, a) => {
                decided(state, Some(op == BinaryOp::NotEqual))
            }
            _ => decided(state, None),
        }
    }

    /// Whether one pointer may be the end of an object, and the other the start of the next.
    fn may_meet(&self, state: &mut State, end: &Value, start: &Value) -> bool {
        let (end_offset, start_offset) = (self.offset(state, end), self.offset(state, start));
        let may_be_end = |code| {
            self.object(state, code).is_none_or(|object| state.numbers.may_be_zero(&(&end_offset - &object.size)))
        };
        self.program.is_strict()
            && state.numbers.may_be_zero(&start_offset)
            && state.codes(end).without(NULL).values().any(may_be_end)
    }
}

fn append(outcomes: &mut Outcomes, more: Outcomes) {
    outcomes.iter_mut().zip(more).for_each(|(states, more)| states.extend(more));
}

fn swapped_if(swaps: bool, [no, yes]: Outcomes) -> Outcomes {
    if swaps { [yes, no] } else { [no, yes] }
}

fn decided(state: State, answer: Option<bool>) -> Outcomes {
    match answer {
        Some(holds) => swapped_if(holds, [vec![state], Vec::new()]),
        None => [vec![state.clone()], vec![state]],
    }
}

fn narrowed(mut state: State, narrow: impl FnOnce(&mut Numbers) -> Result<(), Infeasible>) -> Vec<State> {
    Vec::from_iter(narrow(&mut state.numbers).ok().map(|()| state))
}

fn test_for_null(state: State, pointer: &Value) -> Outcomes {
    let (codes, object) = (state.codes(pointer), pointer.object.clone().unwrap_or_default());
    if !codes.contains(NULL) || codes.count() == 1 {
        return decided(state, Some(codes.contains(NULL)));
    }
    let others = state.numbers.plain_values(&object).without(NULL);
    // An offset that has not been wrapped may be another multiple of the modulus.
    let is_wrapped = state.numbers.plain_values(&pointer.bits).hull().1 < 1 << 32
        && state.numbers.plain_values(&pointer.bits).hull().0 > -(1 << 32);
    let null = |numbers: &mut Numbers| {
        numbers.assume_zero(&object)?;
        if is_wrapped { numbers.assume_zero(&pointer.bits) } else { Ok(()) }
    };
    [narrowed(state.clone(), |numbers| numbers.restrict(&object, &others)), narrowed(state, null)]
}

fn test_at_most_zero(state: State, form: &Linear) -> Outcomes {
    let (zero, opposite) = (Linear::default(), &-form + 1);
    if state.numbers.is_at_most(form, &zero) {
        decided(state, Some(true))
    } else if state.numbers.is_at_most(&opposite, &zero) {
        decided(state, Some(false))
    } else {
        let no = narrowed(state.clone(), |numbers| numbers.assume_at_most_zero(&opposite));
        [no, narrowed(state, |numbers| numbers.assume_at_most_zero(form))]
    }
}

/// A value that may or may not have wrapped is taken in each way by itself, so that the test is about its form.
fn compare(mut state: State, op: BinaryOp, forms: [&Linear; 2], bounds: Interval) -> Outcomes {
    let modulus = bounds.1 - bounds.0 + 1;
    let [lefts, rights] = forms.map(|form| match state.numbers.periods(form, bounds) {
        (first, last) if last - first <= 2 => (first..=last).map(|period| form + -(period * modulus)).collect(),
        _ => vec![state.numbers.wrap(form, bounds)],
    });
    if let ([a], [b]) = (&lefts[..], &rights[..]) {
        return compare_exactly(state, op, &(a - b));
    }
    let mut outcomes = Outcomes::default();
    for (a, b) in iproduct!(&lefts, &rights) {
        let fit = |numbers: &mut Numbers| {
            [a, b]
                .iter()
                .flat_map(|&form| [form + -bounds.1, &-form + bounds.0])
                .try_for_each(|bound| numbers.assume_at_most_zero(&bound))
        };
        narrowed(state.clone(), fit)
            .into_iter()
            .for_each(|state| append(&mut outcomes, compare_exactly(state, op, &(a - b))));
    }
    outcomes
}

fn compare_exactly(state: State, op: BinaryOp, difference: &Linear) -> Outcomes {
    match op {
        BinaryOp::Less | BinaryOp::GreaterOrEqual => {
            swapped_if(op != BinaryOp::Less, test_at_most_zero(state, &(difference + 1)))
        }
        BinaryOp::LessOrEqual | BinaryOp::Greater => {
            swapped_if(op == BinaryOp::Greater, test_at_most_zero(state, difference))
        }
        _ if let Some(value) = state.numbers.value(difference) => {
            decided(state, Some((value == 0) == (op == BinaryOp::Equal)))
        }
        _ if !state.numbers.may_be_zero(difference) => decided(state, Some(op != BinaryOp::Equal)),
        _ => {
            let differ = narrowed(state.clone(), |numbers| numbers.assume_nonzero(difference));
            swapped_if(op != BinaryOp::Equal, [differ, narrowed(state, |numbers| numbers.assume_zero(difference))])
        }
    }
}

fn overflows(mut state: State, op: BinaryOp, forms: [&Linear; 2], (low, high): Interval) -> Outcomes {
    let half = (high - low + 1) / 2;
    let [a, b] = forms.map(|form| state.numbers.wrap(form, (-half, half - 1)));
    let exact = match (op, a.value(), b.value()) {
        (BinaryOp::AddOverflows, ..) => &a + &b,
        (BinaryOp::SubtractOverflows, ..) => &a - &b,
        (_, Some(factor), _) if factor.abs() <= 1 << 24 => &b * factor,
        (_, _, Some(factor)) if factor.abs() <= 1 << 24 => &a * factor,
        _ => {
            let (x, y) = (state.numbers.bounds(&a), state.numbers.bounds(&b));
            let fits = iproduct!([x.0, x.1], [y.0, y.1])
                .all(|(x, y)| Ranges::from((-half, half - 1)).contains(x.saturating_mul(y)));
            return decided(state, fits.then_some(false));
        }
    };
    let [above, rest] = test_at_most_zero(state, &(&exact + -(half - 1)));
    let mut outcomes = [Vec::new(), above];
    rest.into_iter().for_each(|state| append(&mut outcomes, test_at_most_zero(state, &(&exact + (half + 1)))));
    outcomes
}
