//! How C types lie in memory on the target: sizes, alignments, and the members of structs and unions.

use std::rc::Rc;

use index_vec::IndexVec;

use super::types::{Integer, Length, Rank, RecordId, Type, TypeKind};
use crate::kernel::program::{FloatKind, Ty};
use crate::task::{DataModel, Machine};

/// A struct with more scalars than this stays in memory.
const MOST_LEAVES: usize = 64;

#[derive(Debug)]
pub(super) struct Record {
    pub is_union: bool,
    pub is_transparent: bool,
    /// Why the type is not modelled. It then stays incomplete, so that nothing can depend on its layout.
    pub unsupported: Option<String>,
    /// `None` while the type is incomplete.
    pub layout: Option<Layout>,
    pub lanes: Option<Lanes>,
}

/// What makes a struct stand for a complex number or a vector.
#[derive(Clone, Debug)]
pub(super) struct Lanes {
    pub element: Type,
    pub count: u64,
    pub is_complex: bool,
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

    pub fn lanes(&self, ty: &Type) -> Option<&Lanes> {
        if let TypeKind::Record(record) = ty.kind { self.records[record].lanes.as_ref() } else { None }
    }

    /// A new type that stands for one that is not modelled.
    pub fn unsupported(&mut self, what: String) -> Type {
        let record =
            Record { is_union: false, is_transparent: false, unsupported: Some(what), layout: None, lanes: None };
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
            _ => self.size(ty).unwrap_or(1).min(self.machine.largest_alignment()),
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
