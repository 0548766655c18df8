//! Loop acceleration (Boigelot and Wolper, 1994): many iterations that only count are taken in one leap.
//!
//! Suppose that a path leads back to the current location, and adds a constant to each variable that it changes. It is
//! followed once with each value as `bits + k * slope`, which bounds the `k` for which nothing wraps and each test comes
//! out the same. The state after a leap is the one that the run would have come to.

use rustc_hash::FxHashMap;

use super::State;
use super::state::Register;
use crate::kernel::program::{BinaryOp, Expr, ExprKind, LocId, Mark, Op, Program, Ty, VarId, scalar};

/// The edges of a path. It may go round inner loops, or round its own loop several times.
const LONGEST_PATH: usize = 256;
/// So many steps before the end of a leap's iterations are really taken, so that an account of the run has no gap there.
const RUN_UP: i128 = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Sequence {
    bits: u128,
    slope: i128,
}

struct Walk<'a> {
    state: &'a State<'a>,
    values: FxHashMap<VarId, Sequence>,
    /// The largest `k` for which all that has been computed is right.
    limit: i128,
}

/// Whether a leap is tried after so many steps. They get rarer, and depend on nothing else, so each replay has the same.
pub(super) fn is_due(steps: u64) -> bool {
    steps.trailing_zeros() >= 15 && matches!(steps.count_ones(), 1 | 2)
}

impl State<'_> {
    /// Gives the number of steps that it has skipped.
    pub(super) fn leap(&mut self, start: LocId) -> Option<u64> {
        let (program, mut probe, mut location) = (self.program, Walk::new(self), start);
        let found = (1..=LONGEST_PATH).map_while(|length| {
            location = probe.step(program, location)?;
            Some((location == start).then(|| probe.repeated(start, length)).flatten())
        });
        let (values, steps) = found.flatten().next()?;
        values.into_iter().for_each(|(variable, bits)| self.registers[variable] = Register::Holds(bits));
        Some(steps)
    }
}

impl<'a> Walk<'a> {
    fn new(state: &'a State<'a>) -> Self {
        Self { state, values: FxHashMap::default(), limit: i128::MAX }
    }

    /// The values after as many repetitions of this walk as are alike, and their steps. `None` if those are few.
    fn repeated(&self, start: LocId, length: usize) -> Option<(Vec<(VarId, u128)>, u64)> {
        let (program, mut walk) = (self.state.program, Self::new(self.state));
        for (&variable, after) in &self.values {
            let before = self.state.value(variable)?;
            let slope = if before.bits == after.bits {
                0
            } else {
                number(after.bits, before.ty)? - number(before.bits, before.ty)?
            };
            let sequence = walk.bounded(before.bits, slope, before.ty)?;
            walk.values.insert(variable, sequence);
        }
        let first = walk.values.clone();
        (0..length).try_fold(start, |location, _| walk.step(program, location))?;
        let is_steady = first.iter().all(|(variable, own)| walk.values[variable].slope == own.slope);
        let count = walk
            .limit
            .checked_sub(RUN_UP / length as i128)
            .filter(|&count| is_steady && count > RUN_UP && walk.limit < i128::MAX)?;
        let moved = first.into_iter().filter(|(_, own)| own.slope != 0).map(|(variable, own)| {
            let bits = own.bits.wrapping_add_signed(count * own.slope);
            (variable, scalar::truncate(bits, program.variables[variable].ty.bits(program.machine)))
        });
        Some((moved.collect(), u64::try_from(count * length as i128).unwrap_or(u64::MAX)))
    }

    fn step(&mut self, program: &Program, location: LocId) -> Option<LocId> {
        let (_, edge) = program.outgoing(location).next()?;
        match &edge.op {
            Op::Mark(Mark::LoopEntry(_)) => return None,
            Op::Skip | Op::Mark(_) => {}
            Op::Assign { target, value } => {
                let value = self.evaluate(value)?;
                self.values.insert(*target, value);
            }
            Op::Assume { condition, .. } => {
                let outcome = self.evaluate(condition).filter(|own| own.slope == 0)?.bits != 0;
                let is_taken = |op: &Op| matches!(op, Op::Assume { holds, .. } if *holds == outcome);
                return program.outgoing(location).find(|(_, edge)| is_taken(&edge.op)).map(|(_, edge)| edge.to);
            }
            _ => return None,
        }
        Some(edge.to)
    }

    fn evaluate(&mut self, expr: &Expr) -> Option<Sequence> {
        let mut is_fixed = true;
        expr.walk(&mut |part| is_fixed &= !matches!(part.kind, ExprKind::Var(own) if self.values.contains_key(&own)));
        match &expr.kind {
            _ if is_fixed => self.state.peek(expr).map(|value| Sequence { bits: value.bits, slope: 0 }),
            ExprKind::Var(variable) => self.values.get(variable).copied(),
            _ if expr.operands().chain([expr]).any(|part| part.ty == Ty::Pointer) => None,
            ExprKind::Cast(operand) => {
                let own = self.evaluate(operand)?;
                self.bounded(scalar::cast(operand.ty, expr.ty, own.bits)?, own.slope, expr.ty)
            }
            ExprKind::Binary(op, left, right) => {
                let (a, b) = (self.evaluate(left)?, self.evaluate(right)?);
                let bits = scalar::binary(*op, left.ty, right.ty, a.bits, b.bits)?;
                let slope = if (a.slope, b.slope) == (0, 0) { 0 } else { self.slope(*op, left.ty, a, b, bits)? };
                self.bounded(bits, slope, expr.ty)
            }
            _ => None,
        }
    }

    /// That of an operation with the given first result.
    fn slope(&mut self, op: BinaryOp, ty: Ty, a: Sequence, b: Sequence, result: u128) -> Option<i128> {
        let (left, right) = (number(a.bits, ty)?, number(b.bits, ty)?);
        let arithmetic = match op {
            BinaryOp::AddOverflows => BinaryOp::Add,
            BinaryOp::SubtractOverflows => BinaryOp::Subtract,
            BinaryOp::MultiplyOverflows => BinaryOp::Multiply,
            BinaryOp::Add => return a.slope.checked_add(b.slope),
            BinaryOp::Subtract => return a.slope.checked_sub(b.slope),
            BinaryOp::Multiply if b.slope == 0 => return a.slope.checked_mul(right),
            BinaryOp::Multiply if a.slope == 0 => return b.slope.checked_mul(left),
            BinaryOp::Remainder if b.slope == 0 && a.slope % right == 0 => return self.keep_sign(left, a.slope),
            _ if op.is_comparison() => return self.keep_sign(left - right, a.slope - b.slope),
            _ => return None,
        };
        let exact = scalar::binary(arithmetic, ty, ty, a.bits, b.bits).filter(|_| result == 0 && ty.is_signed())?;
        let slope = self.slope(arithmetic, ty, a, b, exact)?;
        self.bounded(exact, slope, ty).map(|_| 0)
    }

    /// Gives the slope of a result that depends only on the sign of this sequence.
    fn keep_sign(&mut self, first: i128, slope: i128) -> Option<i128> {
        if slope != 0 && first.signum() != slope.signum() {
            self.limit = self.limit.min((first.abs() - 1).max(0) / slope.abs());
        }
        Some(0)
    }

    /// The sequence, for as long as it stays within its type.
    fn bounded(&mut self, bits: u128, slope: i128, ty: Ty) -> Option<Sequence> {
        if slope != 0 {
            let Ty::Int { bits: width @ ..=64, signed } = ty else { return None };
            let least = if signed { -(1 << (width - 1)) } else { 0 };
            let end = if slope > 0 { least + (1 << width) - 1 } else { least };
            self.limit = self.limit.min((end - number(bits, ty)?) / slope);
        }
        (slope.unsigned_abs() <= 1 << 64).then_some(Sequence { bits, slope })
    }
}

fn number(bits: u128, ty: Ty) -> Option<i128> {
    matches!(ty, Ty::Int { bits: ..=64, .. }).then(|| scalar::number(bits, ty))
}
