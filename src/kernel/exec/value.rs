//! Values at run time.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::X87DoubleExtended;

use super::ObjectId;
use super::scalar::{compares, sign_extend, truncate};
use crate::kernel::program::{BinaryOp, FloatKind, Program, SiteId, Ty};

/// The bits of an integer or a float, zero-extended, or a packed [`Pointer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    pub ty: Ty,
    pub bits: u128,
}

/// Without an object, the offset is a plain address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pointer {
    pub object: Option<ObjectId>,
    pub offset: u64,
}

impl Pointer {
    pub(super) fn to(object: ObjectId) -> Self {
        Self { object: Some(object), offset: 0 }
    }

    /// Moves a packed pointer by `index * scale` bytes.
    #[inline]
    pub(super) fn advance(packed: u128, index: u128, scale: u64, pointer_bits: u8) -> u128 {
        let offset = (packed as u64).wrapping_add((index as u64).wrapping_mul(scale));
        packed >> 64 << 64 | u128::from(offset & (u64::MAX >> (64 - pointer_bits)))
    }

    /// Compares or subtracts. `None` if that takes the objects' addresses.
    #[inline]
    pub(super) fn relate(self, op: BinaryOp, other: Self, pointer_bits: u8) -> Option<u128> {
        let position = |pointer: Self| match pointer.object {
            Some(_) => sign_extend(pointer.offset.into(), pointer_bits),
            None => pointer.offset.into(),
        };
        match op {
            BinaryOp::Equal => Some((self == other).into()),
            BinaryOp::NotEqual => Some((self != other).into()),
            BinaryOp::SameObject => Some((self.object == other.object).into()),
            _ if self.object != other.object => None,
            BinaryOp::Distance => Some(truncate((position(self) - position(other)) as u128, pointer_bits)),
            _ => Some(compares(op, Some(position(self).cmp(&position(other)))).into()),
        }
    }

    /// A plain address packs to itself.
    #[inline]
    pub fn pack(self) -> u128 {
        let object = self.object.map_or(0, |object| u64::from(object.site.raw() + 1) << 32 | u64::from(object.serial));
        u128::from(object) << 64 | u128::from(self.offset)
    }

    #[inline]
    pub(super) fn unpack(bits: u128) -> Self {
        let site = ((bits >> 96) as u32).checked_sub(1).map(SiteId::from_raw_unchecked);
        Self { object: site.map(|site| ObjectId { site, serial: (bits >> 64) as u32 }), offset: bits as u64 }
    }
}

impl Value {
    pub fn as_pointer(self) -> Option<Pointer> {
        (self.ty == Ty::Pointer).then(|| Pointer::unpack(self.bits))
    }

    /// For people: `-5`, `1.5`, `NULL`, `&table + 8 bytes`.
    pub fn describe(self, program: &Program) -> String {
        match self.ty {
            Ty::Int { bits, signed: true } => sign_extend(self.bits, bits).to_string(),
            Ty::Int { signed: false, .. } => self.bits.to_string(),
            Ty::Float(FloatKind::Single) => format!("{:?}", f32::from_bits(self.bits as u32)),
            Ty::Float(FloatKind::Double) => format!("{:?}", f64::from_bits(self.bits as u64)),
            Ty::Float(FloatKind::Extended) => X87DoubleExtended::from_bits(self.bits).to_string(),
            Ty::Pointer => match Pointer::unpack(self.bits) {
                Pointer { object: None, offset: 0 } => "NULL".into(),
                Pointer { object: None, offset } => format!("{offset:#x}"),
                Pointer { object: Some(object), offset: 0 } => format!("&{}", object.describe(program)),
                Pointer { object: Some(object), offset } => {
                    let offset = sign_extend(offset.into(), program.machine.pointer_bits());
                    let sign = if offset < 0 { '-' } else { '+' };
                    format!("&{} {sign} {} bytes", object.describe(program), offset.abs())
                }
            },
        }
    }
}

impl ObjectId {
    /// The site's name, numbered from its second object on.
    pub fn describe(self, program: &Program) -> String {
        let name = &program.sites[self.site].name;
        if self.serial == 0 { name.clone() } else { format!("{name}#{}", self.serial + 1) }
    }
}
