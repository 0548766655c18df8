//! Congruences (Granger, 1989) for the offsets of pointers, whatever the flow of control.
//!
//! Each pointer variable has one congruence, and so have all the pointers stored in a class. They are joined across
//! every edge until nothing changes, so each operation preserves them. Of an index, only its constant value or its low
//! zero bits are used, and wrapping integer arithmetic preserves those bits. A pointer made from an integer may have
//! any offset.

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::points_to::{ClassId, PointsTo, arbitrary_pointer};
use crate::kernel::program::scalar::gcd;
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Op, Program, Ty, VarId, flows, scalar};

/// No cell is wider than 2 to this power, so further low zero bits could not widen one.
const MOST_ZEROS: u32 = 4;

/// `residue` plus any multiple of `stride`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Congruence {
    pub stride: i128,
    pub residue: i128,
}

/// The congruence of a pointer is `None` if it never has an object.
pub(super) struct Offsets {
    variables: IndexVec<VarId, Option<Congruence>>,
    stored: FxHashMap<ClassId, Option<Congruence>>,
    /// For an integer variable, how many of its lowest bits are always zero.
    zeros: IndexVec<VarId, u32>,
}

impl Congruence {
    pub const ANY: Self = Self { stride: 1, residue: 0 };
    pub const ZERO: Self = Self { stride: 0, residue: 0 };

    pub fn plus(self, other: Self) -> Self {
        Self::new(gcd(self.stride, other.stride), self.residue.wrapping_add(other.residue))
    }

    pub fn new(stride: i128, residue: i128) -> Self {
        Self { stride, residue: residue.checked_rem_euclid(stride).unwrap_or(residue) }
    }

    /// Joins `more` into `known`, and says whether that changed it.
    pub fn widen(known: &mut Option<Self>, more: Option<Self>) -> bool {
        let joined = match (*known, more) {
            (Some(a), Some(b)) => Some(Self::new(gcd(gcd(a.stride, b.stride), a.residue - b.residue), a.residue)),
            (a, b) => a.or(b),
        };
        std::mem::replace(known, joined) != joined
    }
}

impl Offsets {
    /// A pointer that is read from a `mixed` class may have been put together from numbers.
    pub fn of(program: &Program, points_to: &PointsTo, mixed: &FxHashSet<ClassId>) -> Self {
        let mut this = Self {
            variables: index_vec![None; program.variables.len()],
            stored: mixed.iter().map(|&class| (points_to.root(class), Some(Congruence::ANY))).collect(),
            zeros: index_vec![MOST_ZEROS; program.variables.len()],
        };
        while program.edges.iter().filter(|edge| this.note(program, points_to, &edge.op)).count() > 0 {}
        this
    }

    pub fn of_pointer(&self, points_to: &PointsTo, pointer: &Expr) -> Option<Congruence> {
        match &pointer.kind {
            ExprKind::Var(variable) => self.variables[*variable],
            ExprKind::Address(_) => Some(Congruence::ZERO),
            ExprKind::Load(address) => *self.stored.get(&points_to.of_pointer(address)?)?,
            ExprKind::Cast(pointer) if pointer.ty == Ty::Pointer => self.of_pointer(points_to, pointer),
            ExprKind::Cast(_) => {
                points_to.of_pointer(pointer).and(points_to.exposes_objects().then_some(Congruence::ANY))
            }
            ExprKind::Offset { pointer, index, scale } => {
                let (index, scale) = (self.of_integer(index), i128::from(*scale));
                Some(
                    self.of_pointer(points_to, pointer)?
                        .plus(Congruence::new(index.stride * scale, index.residue * scale)),
                )
            }
            _ => None,
        }
    }

    pub fn of_integer(&self, integer: &Expr) -> Congruence {
        match (integer.integer(), integer.ty) {
            (Some(value), Ty::Int { bits, .. }) => Congruence { stride: 0, residue: scalar::sign_extend(value, bits) },
            _ => Congruence { stride: 1 << self.low_zeros(integer), residue: 0 },
        }
    }

    fn low_zeros(&self, integer: &Expr) -> u32 {
        let zeros = match &integer.kind {
            _ if !matches!(integer.ty, Ty::Int { .. }) => 0,
            ExprKind::Const(bits) => bits.trailing_zeros(),
            ExprKind::Var(variable) => self.zeros[*variable],
            ExprKind::Cast(operand) => self.low_zeros(operand),
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, a, b) => self.low_zeros(a).min(self.low_zeros(b)),
            ExprKind::Binary(BinaryOp::Multiply, a, b) => self.low_zeros(a) + self.low_zeros(b),
            _ => 0,
        };
        zeros.min(MOST_ZEROS)
    }

    fn note(&mut self, program: &Program, points_to: &PointsTo, op: &Op) -> bool {
        let mut changed = false;
        flows(program, op, |target, value| {
            if value.ty == Ty::Pointer {
                let offset = self.of_pointer(points_to, value);
                changed |= Congruence::widen(&mut self.variables[target], offset);
            } else if self.low_zeros(value) < self.zeros[target] {
                self.zeros[target] = self.low_zeros(value);
                changed = true;
            }
        });
        if let Some(target) = arbitrary_pointer(program, op).filter(|_| points_to.exposes_objects()) {
            changed |= Congruence::widen(&mut self.variables[target], Some(Congruence::ANY));
        }
        changed
            | match op {
                Op::Havoc { target, .. } => std::mem::take(&mut self.zeros[*target]) > 0,
                Op::Allocate { target, .. } => Congruence::widen(&mut self.variables[*target], Some(Congruence::ZERO)),
                Op::Store { address, value } if value.ty == Ty::Pointer => {
                    let offset = self.of_pointer(points_to, value);
                    let class = points_to.of_pointer(address);
                    class.is_some_and(|class| Congruence::widen(self.stored.entry(class).or_default(), offset))
                }
                _ => false,
            }
    }
}
