//! Scalar types, and expressions without side effects.
//!
//! An operation said to be *undefined* here gives an arbitrary value in a proof and disqualifies a counterexample.

use super::{SiteId, VarId};
use crate::task::Machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ty {
    /// From 1 to 128 bits. Arithmetic wraps.
    Int {
        bits: u8,
        signed: bool,
    },
    Float(FloatKind),
    /// An object and an offset into it, or no object and a plain address. Null is no object and address 0.
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum FloatKind {
    Single,
    Double,
    /// The 80-bit format of the x87.
    Extended,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Expr {
    pub ty: Ty,
    pub kind: ExprKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ExprKind {
    /// The value's bits, zero-extended. For a pointer, a plain address at which no object lives.
    Const(u128),
    Var(VarId),
    /// The start of a static site's object.
    Address(SiteId),
    /// Reads [`Ty::bytes`] bytes, little-endian. Undefined unless they lie within a live object. The type is never
    /// [`Ty::BOOL`]. Reading a pointer as an integer, or the reverse, converts as [`ExprKind::Cast`] does.
    Load(Box<Expr>),
    /// Converts as C does, except that every conversion to an integer type truncates: one to `_Bool` is written as a
    /// comparison. Float to integer is undefined out of range. Pointers convert only to and from unsigned integers of
    /// their own width; an integer leads back only to an object whose address was converted before.
    Cast(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `pointer + index * scale` bytes, wrapping, in the same object. The index is a signed integer as wide as a pointer.
    Offset {
        pointer: Box<Expr>,
        index: Box<Expr>,
        scale: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UnaryOp {
    /// Integers, and floats, whose sign bit it flips.
    Negate,
    /// Flips each bit of an integer.
    Complement,
    /// The same bits, between a float and an unsigned integer of its width.
    Reinterpret,
    Sqrt,
    /// Rounds a float to an integral float.
    Round(Rounding),
    /// The size of a pointer's object, 0 if that is dead or there is none, as an unsigned integer as wide as a pointer.
    ObjectSize,
    /// A pointer's offset, or its plain address, as an unsigned integer as wide as a pointer.
    ObjectOffset,
    /// The number of the site of a pointer's object, 0 if there is none, as an unsigned integer of 32 bits.
    ObjectSite,
    /// Whether a pointer's object is a read-only static. Gives [`Ty::BOOL`].
    IsReadOnly,
    /// Whether a pointer is the start of a live heap object, even one of size 0. Gives [`Ty::BOOL`].
    IsHeapBlock,
    /// Whether a pointer's address is a multiple of 2 to this power. Gives [`Ty::BOOL`].
    IsAligned(u8),
    /// The shadow of the bytes at a pointer, as an unsigned integer of whole bytes: a bit is set where theirs is
    /// uninitialised. It is 0 unless they lie within a live object. The program also accesses the same bytes.
    Shadow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Deserialize, serde::Serialize)]
pub(crate) enum Rounding {
    NearestEven,
    NearestAway,
    Up,
    Down,
    TowardZero,
}

/// Both operands have one type, which is the result's too, unless stated.
///
/// Float operations round to nearest even. A NaN result is the first NaN operand made quiet or, if there is none, the
/// negative quiet NaN, as with SSE.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    /// For integers, undefined by zero and for the least signed value by -1.
    Divide,
    /// Integers only; undefined where `Divide` is.
    Remainder,
    And,
    Or,
    Xor,
    /// The count has any integer type. Undefined if it is negative or not below the left operand's width.
    ShiftLeft,
    ShiftRight,
    /// Comparisons give [`Ty::BOOL`]. Pointers are equal if object and offset are. Outside the competition's rules, they
    /// compare by address if one is the end of an object and the other the start of another, or if the lives of
    /// their objects do not overlap.
    Equal,
    NotEqual,
    /// Pointers into one object are ordered by signed offset, others by address.
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// Bytes from the right pointer to the left one, as a signed integer as wide as a pointer.
    Distance,
    /// Whether two pointers have the same object, or both none. Gives [`Ty::BOOL`].
    SameObject,
    /// Whether the exact result of the signed operation does not fit the operands' type. Gives [`Ty::BOOL`].
    AddOverflows,
    SubtractOverflows,
    MultiplyOverflows,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    /// Whether the result is a [`Ty::BOOL`], whatever the operands are.
    pub fn is_predicate(self) -> bool {
        self.is_comparison()
            || matches!(self, Self::SameObject | Self::AddOverflows | Self::SubtractOverflows | Self::MultiplyOverflows)
    }
}

impl Ty {
    pub const BOOL: Self = Self::Int { bits: 1, signed: false };

    pub fn bits(self, machine: Machine) -> u8 {
        match self {
            Self::Int { bits, .. } => bits,
            Self::Float(kind) => kind.bits(),
            Self::Pointer => machine.pointer_bits(),
        }
    }

    /// How many bytes a load or a store touches. Padding is not among them.
    pub fn bytes(self, machine: Machine) -> u64 {
        u64::from(self.bits(machine).div_ceil(8))
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Int { signed: true, .. })
    }
}

impl FloatKind {
    pub fn bits(self) -> u8 {
        match self {
            Self::Single => 32,
            Self::Double => 64,
            Self::Extended => 80,
        }
    }
}

impl Expr {
    pub fn operands(&self) -> impl Iterator<Item = &Self> {
        let (first, second) = match &self.kind {
            ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::Address(_) => (None, None),
            ExprKind::Load(operand) | ExprKind::Cast(operand) | ExprKind::Unary(_, operand) => (Some(operand), None),
            ExprKind::Binary(_, left, right) | ExprKind::Offset { pointer: left, index: right, .. } => {
                (Some(left), Some(right))
            }
        };
        first.into_iter().chain(second).map(|operand| &**operand)
    }

    /// Visits each subexpression, operands first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        for operand in self.operands() {
            operand.walk(visit);
        }
        visit(self);
    }
}
