//! Values at run time.

use super::ObjectId;
use crate::kernel::program::scalar::sign_extend;
use crate::kernel::program::{Program, SiteId, Ty, print};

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

    /// The bits in the form that [`pointer`](crate::kernel::program::pointer) describes.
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
        let Some(Pointer { object: Some(object), offset }) = self.as_pointer() else {
            return print::value(self.bits, self.ty);
        };
        let name = object.describe(program);
        match sign_extend(offset.into(), program.machine.pointer_bits()) {
            0 => format!("&{name}"),
            offset => format!("&{name} {} {} bytes", if offset < 0 { '-' } else { '+' }, offset.abs()),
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
