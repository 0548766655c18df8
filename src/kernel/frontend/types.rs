//! C types, their compatibility and their conversions.

use std::rc::Rc;

use index_vec::define_index_type;

use super::syntax::Extent;
use super::tree::ObjectId;
use crate::kernel::program::{FloatKind, Ty};

define_index_type! { pub(super) struct RecordId = u32; }

#[derive(Clone, Debug)]
pub(super) struct Type {
    pub kind: TypeKind,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_atomic: bool,
    pub is_restrict: bool,
    /// What `_Atomic` or an attribute of a `typedef` asks for.
    pub alignment: Option<u32>,
}

#[derive(Clone, Debug)]
pub(super) enum TypeKind {
    Void,
    Integer(Integer),
    Float(FloatKind),
    Pointer(Rc<Type>),
    Array(Rc<Type>, Length),
    Record(RecordId),
    Function(Rc<Signature>),
    /// A type that can be laid out but not computed with, such as a 128-bit float.
    Opaque {
        name: &'static str,
        size: u32,
        alignment: u32,
    },
}

/// `bits` is less than the rank's only for the value of a bit-field. gcc computes with one wider than `int` as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Integer {
    pub rank: Rank,
    pub bits: u8,
    pub signed: bool,
    /// Tells enums apart. Each is compatible with its integer type, and with no other enum.
    pub enumeration: Option<Extent>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Bool,
    PlainChar,
    Char,
    Short,
    Int,
    Long,
    LongLong,
    Int128,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Length {
    Unknown,
    Fixed(u64),
    /// Held by a hidden local.
    Variable(ObjectId),
}

#[derive(Clone, Debug)]
pub(super) struct Signature {
    pub result: Type,
    /// `None` without a prototype.
    pub parameters: Option<Vec<Type>>,
    pub is_variadic: bool,
    pub promises: Promises,
}

/// What attributes promise of each call. The compiler relies on them, so a run that breaks one is undefined.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Promises {
    /// The indices of the arguments that are not null.
    pub nonnull: Vec<usize>,
    /// Whether no pointer among the arguments is null.
    pub all_nonnull: bool,
    pub returns_nonnull: bool,
    /// The result's alignment, and its offset from an address so aligned.
    pub result_alignment: Option<(u64, u64)>,
    /// The index of the argument that gives the result's alignment.
    pub alignment_argument: Option<usize>,
    pub never_returns: bool,
    /// `pure` or `const`: a call writes nothing that outlives it.
    pub writes_nothing: bool,
    /// `const`: a call reads nothing that may change.
    pub reads_nothing: bool,
}

impl From<TypeKind> for Type {
    fn from(kind: TypeKind) -> Self {
        Self { kind, is_const: false, is_volatile: false, is_atomic: false, is_restrict: false, alignment: None }
    }
}

impl From<Integer> for Type {
    fn from(integer: Integer) -> Self {
        TypeKind::Integer(integer).into()
    }
}

impl Integer {
    pub const BOOL: Self = Self { rank: Rank::Bool, bits: 1, signed: false, enumeration: None };
    pub const INT: Self = Self { rank: Rank::Int, bits: 32, signed: true, enumeration: None };

    pub fn ty(self) -> Ty {
        Ty::Int { bits: self.bits, signed: self.signed }
    }

    pub fn promoted(self) -> Self {
        if self.bits < Self::INT.bits { Self::INT } else { Self { enumeration: None, ..self } }
    }

    /// The type of the usual arithmetic conversions.
    pub fn common(self, other: Self) -> Self {
        let (first, second) = (self.promoted(), other.promoted());
        if first.bits != second.bits {
            return if first.bits > second.bits { first } else { second };
        }
        Self { rank: first.rank.max(second.rank), bits: first.bits, signed: first.signed && second.signed, ..first }
    }

    pub fn holds(self, value: i128) -> bool {
        let above = value.checked_shr(u32::from(self.bits) - u32::from(self.signed)).unwrap_or(0);
        if value < 0 { self.signed && above == -1 } else { above == 0 }
    }
}

impl Type {
    pub fn void() -> Self {
        TypeKind::Void.into()
    }

    pub fn int() -> Self {
        Integer::INT.into()
    }

    pub fn pointer(self) -> Self {
        TypeKind::Pointer(Rc::new(self)).into()
    }

    /// An array counts as qualified as its elements are.
    pub fn array(self, length: Length) -> Self {
        let (is_const, is_volatile) = (self.is_const, self.is_volatile);
        Self { is_const, is_volatile, ..TypeKind::Array(Rc::new(self), length).into() }
    }

    pub fn unqualified(&self) -> Self {
        self.kind.clone().into()
    }

    /// With these qualifiers as well as its own.
    pub fn qualified(mut self, is_const: bool, is_volatile: bool) -> Self {
        if let TypeKind::Array(element, _) = &mut self.kind
            && (is_const || is_volatile)
        {
            *element = Rc::new((**element).clone().qualified(is_const, is_volatile));
        }
        Self { is_const: self.is_const || is_const, is_volatile: self.is_volatile || is_volatile, ..self }
    }

    /// The type of a scalar's values.
    pub fn scalar(&self) -> Option<Ty> {
        match self.kind {
            TypeKind::Integer(integer) => Some(integer.ty()),
            TypeKind::Float(kind) => Some(Ty::Float(kind)),
            TypeKind::Pointer(_) => Some(Ty::Pointer),
            _ => None,
        }
    }

    pub fn integer(&self) -> Option<Integer> {
        if let TypeKind::Integer(integer) = self.kind { Some(integer) } else { None }
    }

    pub fn pointee(&self) -> Option<&Self> {
        if let TypeKind::Pointer(pointee) = &self.kind { Some(pointee) } else { None }
    }

    pub fn element(&self) -> Option<&Self> {
        if let TypeKind::Array(element, _) = &self.kind { Some(element) } else { None }
    }

    pub fn signature(&self) -> Option<&Rc<Signature>> {
        if let TypeKind::Function(signature) = &self.kind { Some(signature) } else { None }
    }

    pub fn is_void(&self) -> bool {
        matches!(self.kind, TypeKind::Void)
    }

    pub fn is_record(&self) -> bool {
        matches!(self.kind, TypeKind::Record(_))
    }

    pub fn is_arithmetic(&self) -> bool {
        matches!(self.kind, TypeKind::Integer(_) | TypeKind::Float(_))
    }

    pub fn has_variable_size(&self) -> bool {
        matches!(&self.kind, TypeKind::Array(element, length)
            if matches!(length, Length::Variable(_)) || element.has_variable_size())
    }

    /// The newest of the objects that hold the lengths of the arrays in this type, or that it points to.
    pub fn last_variable_length(&self) -> Option<ObjectId> {
        match &self.kind {
            TypeKind::Array(element, Length::Variable(length)) => element.last_variable_length().max(Some(*length)),
            TypeKind::Array(inner, _) | TypeKind::Pointer(inner) => inner.last_variable_length(),
            TypeKind::Function(signature) => signature.result.last_variable_length(),
            _ => None,
        }
    }

    /// Whether both are integers, or both pointers, and so on.
    pub fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(&self.kind) == std::mem::discriminant(&other.kind)
    }

    /// Whether the types are compatible, leaving aside their own qualifiers.
    pub fn matches(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (TypeKind::Void, TypeKind::Void) => true,
            (TypeKind::Integer(first), TypeKind::Integer(second)) => {
                (first.rank, first.ty()) == (second.rank, second.ty())
                    && first.enumeration.zip(second.enumeration).is_none_or(|(first, second)| first == second)
            }
            (TypeKind::Float(first), TypeKind::Float(second)) => first == second,
            (TypeKind::Record(first), TypeKind::Record(second)) => first == second,
            (TypeKind::Opaque { name, size, .. }, TypeKind::Opaque { name: other, size: other_size, .. }) => {
                (name, size) == (other, other_size)
            }
            (TypeKind::Pointer(first), TypeKind::Pointer(second)) => {
                let qualifiers = |ty: &Self| (ty.is_const, ty.is_volatile, ty.is_atomic, ty.is_restrict);
                qualifiers(first) == qualifiers(second) && first.matches(second)
            }
            (TypeKind::Array(first, length), TypeKind::Array(second, other_length)) => {
                first.matches(second)
                    && !matches!((length, other_length), (Length::Fixed(a), Length::Fixed(b)) if a != b)
            }
            (TypeKind::Function(first), TypeKind::Function(second)) => {
                Rc::ptr_eq(first, second) || first.matches(second)
            }
            _ => false,
        }
    }
}

impl Signature {
    /// Whether a call made for one works for the other: their values are of the same kinds.
    pub fn is_like(&self, other: &Self) -> bool {
        let parameters_agree = self.parameters.as_ref().zip(other.parameters.as_ref()).is_none_or(|(first, second)| {
            first.len() == second.len() && first.iter().zip(second).all(|(first, second)| first.is_like(second))
        });
        parameters_agree && self.result.is_like(&other.result)
    }

    fn matches(&self, other: &Self) -> bool {
        let parameters_match = self.parameters.as_ref().zip(other.parameters.as_ref()).is_none_or(|(first, second)| {
            self.is_variadic == other.is_variadic
                && first.len() == second.len()
                && first.iter().zip(second).all(|(first, second)| first.matches(second))
        });
        parameters_match && self.result.matches(&other.result)
    }
}

impl Promises {
    pub fn add(&mut self, other: &Self) {
        self.nonnull.extend(&other.nonnull);
        self.all_nonnull |= other.all_nonnull;
        self.returns_nonnull |= other.returns_nonnull;
        self.result_alignment = self.result_alignment.max(other.result_alignment);
        self.alignment_argument = self.alignment_argument.or(other.alignment_argument);
        self.never_returns |= other.never_returns;
        self.writes_nothing |= other.writes_nothing;
        self.reads_nothing |= other.reads_nothing;
    }
}
