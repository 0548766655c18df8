//! Maps and addresses. An index is an object and then an offset.
//!
//! Reading a map expands at once into tests of the index, so solvers see only reads of unknown maps.

use rustc_hash::FxHashMap;

use super::{Kind, Operator, Symbol, Term, subterms};
use crate::tuning::FEWEST_TABLE_ENTRIES;

/// The width of an object's identity. Zero is no object. Bits 32 to 34 hold the logarithm of its alignment.
/// The highest bit is free to mark a shared address.
pub(crate) const OBJECT_BITS: u8 = 64;

pub(crate) const FIRST_FREE_RIGID: u32 = 2;

impl Symbol {
    /// The map from each object to the address where it begins, before that is aligned.
    pub const BASES: Self = Self::Rigid(0);
    /// The map from each address other than 0 to the object that lies there.
    pub const OBJECTS: Self = Self::Rigid(1);
}

impl Term {
    pub fn map_symbol(symbol: Symbol, value_width: u8) -> Self {
        Self::intern(Kind::MapSymbol(symbol), value_width)
    }

    pub fn uniform(value: Self) -> Self {
        Self::intern(Kind::Uniform(value), value.width())
    }

    pub fn store(self, index: Self, value: Self) -> Self {
        match self.kind() {
            Kind::Store(older, same, _) if same == index => older.store(index, value),
            _ => Self::intern(Kind::Store(self, index, value), self.width()),
        }
    }

    pub fn overlay(self, top: Self, start: Self, size: Self) -> Self {
        match self.kind() {
            _ if size.value() == Some(0) || self == top => self,
            Kind::Overlay { base, start: same, size: as_many, .. } if (same, as_many) == (start, size) => {
                base.overlay(top, start, size)
            }
            _ => Self::intern(Kind::Overlay { base: self, top, start, size }, self.width()),
        }
    }

    pub fn shift(self, from: Self, to: Self) -> Self {
        Self::intern(Kind::Shifted { map: self, from, to }, self.width())
    }

    pub fn select(self, index: Self) -> Self {
        let mut map = self;
        // Most stores are to other constant places. Passing them in a loop keeps them off the stack and out of the cache.
        while let Kind::Store(older, written, _) = map.kind()
            && written != index
            && written.value().and(index.value()).is_some()
        {
            super::count_work(1);
            map = older;
        }
        Self::remembered(Kind::Select(map, index), || map.look_up(index))
    }

    fn look_up(self, index: Self) -> Self {
        let choose = |condition: Self, then: &dyn Fn() -> Self, otherwise: Self| match condition.value() {
            Some(1) => then(),
            Some(_) => otherwise.select(index),
            None => condition.ite(then(), otherwise.select(index)),
        };
        match self.kind() {
            Kind::Uniform(value) => value,
            Kind::Store(..) if let Some(value) = self.look_up_table(index) => value,
            Kind::Store(older, written, value) => choose(written.equals(index), &|| value, older),
            Kind::Ite(condition, then, otherwise) => choose(condition, &|| then.select(index), otherwise),
            Kind::Overlay { base, top, start, size } => {
                let is_inside = (index.offset_part() - start.offset_part()).less(size, false);
                choose(index.object_part().equals(start.object_part()) & is_inside, &|| top.select(index), base)
            }
            Kind::Shifted { map, from, to } => {
                map.select(from.object_part().concat(index.offset_part() - to.offset_part() + from.offset_part()))
            }
            _ => Self::intern(Kind::Select(self, index), self.width()),
        }
    }

    /// After many stores at constant indices, a read is a tree of tests on the bits of its index. A solver follows one
    /// branch of that, where it would go through a whole chain of equations.
    fn look_up_table(self, index: Self) -> Option<Self> {
        let (mut older, mut entries) = (self, Vec::new());
        while let Kind::Store(map, written, value) = older.kind()
            && let Some(written) = written.value()
        {
            entries.push((written, value));
            older = map;
        }
        (entries.len() >= FEWEST_TABLE_ENTRIES).then(|| {
            entries.sort_by_key(|entry| entry.0);
            entries.dedup_by_key(|entry| entry.0);
            index.entry(index.width(), &entries, older.select(index))
        })
    }

    /// The value at this index. The entries agree with it in all but its lowest `bits`.
    fn entry(self, bits: u8, entries: &[(u128, Self)], otherwise: Self) -> Self {
        let (first, last) = (entries[0], entries[entries.len() - 1]);
        let differing = (u128::BITS - (first.0 ^ last.0).leading_zeros()) as u8;
        let common = (differing < bits).then(|| self.extract(differing, bits - differing));
        let agrees = common.map_or(Self::boolean(true), |part| part.equals(part.with_value(first.0 >> differing)));
        let Some(bit) = differing.checked_sub(1).filter(|_| !agrees.is_false()) else {
            return agrees.ite(first.1, otherwise);
        };
        let (lower, upper) = entries.split_at(entries.partition_point(|entry| entry.0 >> bit & 1 == 0));
        let value = self.extract(bit, 1).ite(self.entry(bit, upper, otherwise), self.entry(bit, lower, otherwise));
        agrees.ite(value, otherwise)
    }

    pub fn object_part(self) -> Self {
        self.extract(self.width() - OBJECT_BITS, OBJECT_BITS)
    }

    pub fn offset_part(self) -> Self {
        self.extract(0, self.width() - OBJECT_BITS)
    }

    pub fn address(object: Self, offset: Self) -> Self {
        match (object.kind(), offset.kind()) {
            (Kind::Const(0), _) => offset,
            (Kind::ObjectAt(address), Kind::OffsetAt(same)) if address == same => address,
            _ => Self::intern(Kind::Address(object, offset), offset.width()),
        }
    }

    /// An address that a pointer into another object may have too. Only that of a null pointer is zero.
    pub fn shared_address(object: Self, offset: Self) -> Self {
        if object.is_false() {
            offset
        } else {
            Self::address(Self::boolean(true).concat(object.extract(0, OBJECT_BITS - 1)), offset)
        }
    }

    /// For the first operand of a shared address, the object itself.
    pub fn sharing_object(self) -> Option<Self> {
        self.extract(OBJECT_BITS - 1, 1).is_true().then(|| self.extract(0, OBJECT_BITS - 1).zero_extend(OBJECT_BITS))
    }

    /// Where an object lies.
    pub fn base(self, width: u8) -> Self {
        let aligned =
            Self::constant(u128::MAX, width).binary(Operator::ShiftLeft, self.extract(32, 3).zero_extend(width));
        self.is_zero().ite(Self::zero(width), Self::map_symbol(Symbol::BASES, width).select(self) & aligned)
    }

    /// A conversion between pointers and numbers, spelt out in other operations.
    pub fn definition(self) -> Option<Self> {
        Some(match self.kind() {
            Kind::Address(object, offset) => object.sharing_object().unwrap_or(object).base(offset.width()) + offset,
            Kind::ObjectAt(address) => address.any_pointer_at().0,
            Kind::OffsetAt(address) => address - address.object_at().base(address.width()),
            _ => return None,
        })
    }

    /// The same term with each conversion spelt out, other than those to keep.
    pub fn without_conversions(self, keeps: impl Fn(Self) -> bool) -> Self {
        let mut plain = FxHashMap::default();
        for term in subterms([self], |_| true) {
            let spelt_out = match term.kind() {
                _ if keeps(term) => term,
                Kind::ObjectAt(address) => Self::any_pointer_at(plain[&address]).0,
                Kind::OffsetAt(address) => Self::any_pointer_at(plain[&address]).1,
                _ => {
                    let rebuilt = term.rebuild(|operand| plain[&operand]);
                    rebuilt.definition().unwrap_or(rebuilt)
                }
            };
            plain.insert(term, spelt_out);
        }
        plain[&self]
    }

    /// This and [`Term::offset_at`] simplify only by what holds in every run, because substitution calls them too.
    pub fn object_at(self) -> Self {
        Self::remembered(Kind::ObjectAt(self), || match self.kind() {
            Kind::Const(_) if self.is_sentinel() => Self::zero(OBJECT_BITS),
            Kind::Address(object, _) => object.sharing_object().unwrap_or(object),
            Kind::Ite(condition, a, b) => condition.ite(a.object_at(), b.object_at()),
            _ => Self::intern(Kind::ObjectAt(self), OBJECT_BITS),
        })
    }

    pub fn offset_at(self) -> Self {
        Self::remembered(Kind::OffsetAt(self), || match self.kind() {
            Kind::Const(_) if self.is_sentinel() => self,
            Kind::Address(_, offset) => offset,
            Kind::Ite(condition, a, b) => condition.ite(a.offset_at(), b.offset_at()),
            _ => Self::intern(Kind::OffsetAt(self), self.width()),
        })
    }

    /// The object and the offset at an address, whatever that was computed from.
    pub fn any_pointer_at(self) -> (Self, Self) {
        let object =
            self.is_zero().ite(Self::zero(OBJECT_BITS), Self::map_symbol(Symbol::OBJECTS, OBJECT_BITS).select(self));
        (object, self - object.base(self.width()))
    }

    /// Whether a constant address is in the first page or the last, where no object lies.
    fn is_sentinel(self) -> bool {
        self.range().low.unsigned_abs() < 4096
    }
}
