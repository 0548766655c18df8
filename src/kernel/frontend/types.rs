//! C types, and their sizes and conversions on the target.

use std::rc::Rc;

use index_vec::{IndexVec, define_index_type};

use super::syntax::Extent;
use super::tree::ObjectId;
use crate::kernel::program::{FloatKind, Ty};
use crate::task::{DataModel, Machine};

define_index_type! { pub(super) struct RecordId = u32; }

/// A struct with more scalars than this stays in memory.
const MOST_LEAVES: usize = 64;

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
    /// A type that can be laid out but not computed with, such as a complex one.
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

#[derive(Debug)]
pub(super) struct Record {
    pub is_union: bool,
    pub is_transparent: bool,
    /// Why the type is not modelled. It then stays incomplete, so that nothing can depend on its layout.
    pub unsupported: Option<String>,
    /// `None` while the type is incomplete.
    pub layout: Option<Layout>,
}

#[derive(Debug)]
pub(super) struct Layout {
    pub size: u64,
    pub alignment: u64,
    /// Without the unnamed bit-fields.
    pub fields: Vec<Rc<Field>>,
    /// The scalars of a struct that can live in variables.
    pub leaves: Option<Rc<[Leaf]>>,
}

#[derive(Debug)]
pub(super) struct Field {
    /// `None` for an anonymous struct or union.
    pub name: Option<String>,
    pub ty: Type,
    pub offset: u64,
    pub alignment: u64,
    pub bits: Option<BitField>,
}

/// `shift` counts from the lowest bit of the byte at the field's offset.
#[derive(Clone, Copy, Debug)]
pub(super) struct BitField {
    pub shift: u8,
    pub width: u8,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Leaf {
    pub offset: u64,
    pub ty: Ty,
    /// What follows the name of the whole, such as `.point.y`.
    pub path: String,
}

pub(super) struct Types {
    pub machine: Machine,
    pub records: IndexVec<RecordId, Record>,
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

impl BitField {
    /// How many bytes hold a part of the field.
    pub fn bytes(self) -> u8 {
        (self.shift + self.width).div_ceil(8)
    }
}

impl Types {
    pub fn is_lp64(&self) -> bool {
        self.machine.data_model == DataModel::Lp64
    }

    pub fn integer(&self, rank: Rank, signed: bool) -> Integer {
        let bits = match rank {
            Rank::Bool => 1,
            Rank::PlainChar | Rank::Char => 8,
            Rank::Short => 16,
            Rank::Int => 32,
            Rank::Long => self.machine.pointer_bits(),
            Rank::LongLong => 64,
            Rank::Int128 => 128,
        };
        Integer { rank, bits, signed, enumeration: None }
    }

    /// The type of the lowest rank that has at least this many bits.
    pub fn integer_of_width(&self, bits: u8, signed: bool) -> Integer {
        let ranks = [Rank::Char, Rank::Short, Rank::Int, Rank::Long, Rank::LongLong];
        let wide_enough = ranks.into_iter().map(|rank| self.integer(rank, signed)).find(|integer| integer.bits >= bits);
        wide_enough.unwrap_or(self.integer(Rank::Int128, signed))
    }

    pub fn char(&self) -> Integer {
        self.integer(Rank::PlainChar, !self.machine.unsigned_char)
    }

    pub fn size_t(&self) -> Integer {
        self.integer_of_width(self.machine.pointer_bits(), false)
    }

    pub fn ptrdiff_t(&self) -> Integer {
        self.integer_of_width(self.machine.pointer_bits(), true)
    }

    /// The most bytes that an object can have.
    pub fn largest_size(&self) -> u64 {
        (1 << (self.machine.pointer_bits().min(60) - 1)) - 1
    }

    pub fn layout(&self, ty: &Type) -> Option<&Layout> {
        if let TypeKind::Record(record) = ty.kind { self.records[record].layout.as_ref() } else { None }
    }

    /// A new type that stands for one that is not modelled.
    pub fn unsupported(&mut self, what: String) -> Type {
        let record = Record { is_union: false, is_transparent: false, unsupported: Some(what), layout: None };
        TypeKind::Record(self.records.push(record)).into()
    }

    /// Why objects of the type are not modelled, if they are not.
    pub fn why_unsupported(&self, ty: &Type) -> Option<&String> {
        match &ty.kind {
            TypeKind::Record(record) => self.records[*record].unsupported.as_ref(),
            TypeKind::Array(element, _) => self.why_unsupported(element),
            _ => None,
        }
    }

    /// As in gcc, an atomic type is aligned to its size if one instruction can move it.
    pub fn atomic(&self, ty: Type) -> Type {
        let size = self.size(&ty).filter(|size| matches!(size, 2 | 4 | 8 | 16) && *size > self.alignment(&ty));
        Type { is_atomic: true, alignment: size.map(|size| size as u32).or(ty.alignment), ..ty }
    }

    pub fn is_union(&self, ty: &Type) -> bool {
        matches!(ty.kind, TypeKind::Record(record) if self.records[record].is_union)
    }

    /// `None` for an incomplete type and for one of variable size. As in GNU C, `void` and functions have size 1.
    pub fn size(&self, ty: &Type) -> Option<u64> {
        Some(match &ty.kind {
            TypeKind::Void | TypeKind::Function(_) => 1,
            TypeKind::Integer(integer) => u64::from(self.integer(integer.rank, false).bits.div_ceil(8)),
            TypeKind::Float(FloatKind::Extended) => {
                if self.is_lp64() {
                    16
                } else {
                    12
                }
            }
            TypeKind::Float(kind) => u64::from(kind.bits() / 8),
            TypeKind::Pointer(_) => Ty::Pointer.bytes(self.machine),
            TypeKind::Array(element, Length::Fixed(length)) => self.size(element)?.checked_mul(*length)?,
            TypeKind::Array(..) => return None,
            TypeKind::Record(_) => self.layout(ty)?.size,
            TypeKind::Opaque { size, .. } => u64::from(*size),
        })
    }

    /// The alignment as a member, which `_Alignof` gives.
    pub fn alignment(&self, ty: &Type) -> u64 {
        match &ty.kind {
            _ if let Some(alignment) = ty.alignment => alignment.into(),
            TypeKind::Array(element, _) => self.alignment(element),
            TypeKind::Record(_) => self.layout(ty).map_or(1, |layout| layout.alignment),
            TypeKind::Opaque { alignment, .. } => u64::from(*alignment),
            _ => self.size(ty).unwrap_or(1).min(if self.is_lp64() { 16 } else { 4 }),
        }
    }

    /// The alignment of a whole object, which `__alignof__` gives. It is larger for the 8-byte scalars of ILP32.
    pub fn preferred_alignment(&self, ty: &Type) -> u64 {
        match ty.element() {
            _ if ty.alignment.is_some() => self.alignment(ty),
            Some(element) => self.preferred_alignment(element),
            None if ty.is_arithmetic() && self.size(ty) == Some(8) => 8,
            None => self.alignment(ty),
        }
    }

    pub fn has_volatile_part(&self, ty: &Type) -> bool {
        ty.is_volatile
            || ty.element().is_some_and(|element| self.has_volatile_part(element))
            || self.layout(ty).is_some_and(|layout| layout.fields.iter().any(|field| self.has_volatile_part(&field.ty)))
    }

    /// The variables that can stand for an object of this type, if any can.
    pub fn leaves(&self, ty: &Type) -> Option<Rc<[Leaf]>> {
        match ty.scalar() {
            Some(ty) => Some(Rc::new([Leaf { offset: 0, ty, path: String::new() }])),
            None => self.layout(ty)?.leaves.clone(),
        }
    }

    /// Whether the same variables can stand for both, or none for either.
    pub fn have_same_leaves(&self, first: &Type, second: &Type) -> bool {
        let shape =
            |ty| self.leaves(ty).map(|leaves| leaves.iter().map(|leaf| (leaf.offset, leaf.ty)).collect::<Vec<_>>());
        shape(first) == shape(second)
    }

    pub fn leaves_of_struct(&self, fields: &[Rc<Field>]) -> Option<Rc<[Leaf]>> {
        let mut leaves = Vec::new();
        for field in fields {
            let name = field.name.as_ref().map(|name| format!(".{name}")).unwrap_or_default();
            let inner = self.leaves(&field.ty).filter(|_| field.bits.is_none() && leaves.len() <= MOST_LEAVES)?;
            let nest =
                |leaf: &Leaf| Leaf { offset: field.offset + leaf.offset, ty: leaf.ty, path: name.clone() + &leaf.path };
            leaves.extend(inner.iter().map(nest));
        }
        (leaves.len() <= MOST_LEAVES).then(|| leaves.into())
    }

    /// The fields that lead to a member: anonymous ones and then itself, each with its index in its record.
    pub fn member(&self, ty: &Type, name: &str) -> Option<Vec<(usize, Rc<Field>)>> {
        self.layout(ty)?.fields.iter().enumerate().find_map(|(index, field)| {
            let rest = match &field.name {
                Some(own) => (own == name).then(Vec::new)?,
                None => self.member(&field.ty, name)?,
            };
            Some([(index, field.clone())].into_iter().chain(rest).collect())
        })
    }

    pub fn variadic_slot(&self, ty: &Type) -> VariadicSlot {
        let size = self.size(ty).unwrap_or(0);
        let (class, offset) = match ty.kind {
            TypeKind::Pointer(_) => (0, 8),
            TypeKind::Integer(_) => (1, 16),
            TypeKind::Float(_) => (2, 16),
            _ => (3, 16),
        };
        VariadicSlot { tag: 4 * size + class, offset, size: (offset + size).next_multiple_of(VariadicSlot::UNIT) }
    }
}

/// The bytes of an argument among the variable ones of a call. Pointers and numbers lie at different offsets, so that
/// no region of memory holds both.
pub(super) struct VariadicSlot {
    /// Its first word, which is the same for the types that `va_arg` may read in each other's place.
    pub tag: u64,
    /// Of the value.
    pub offset: u64,
    pub size: u64,
}

impl VariadicSlot {
    /// The size of every scalar's slot.
    pub const UNIT: u64 = 32;
}
