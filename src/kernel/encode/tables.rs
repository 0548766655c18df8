//! Constant tables as functions of the index.
//!
//! No run changes a read-only static, so a load from one needs no map. It is a tree of tests on the bits of the offset,
//! in which equal parts of the table are one term.

use super::evaluate::Value;
use super::executor::Executor;
use super::layout::site_of;
use crate::kernel::facts::RegionId;
use crate::kernel::logic::{Kind, Term};
use crate::kernel::program::Storage;
use crate::tuning::MOST_TABLE_CHOICES;

/// One load from a table, which holds `bytes` and then zeros.
struct Lookup<'a> {
    bytes: &'a [u8],
    /// Whether the load may begin at this offset.
    may_begin_at: &'a dyn Fn(u64) -> bool,
    last_offset: u64,
    offset: Term,
    width: u8,
}

impl Executor<'_> {
    /// The value of a load that lies within its object. `from_map` gives it for the objects that are no tables.
    pub(super) fn read_table(&self, region: RegionId, pointer: Value, width: u8, from_map: &dyn Fn() -> Term) -> Term {
        let region = &self.encoding.facts.regions.all[region];
        let look_up = |object: Term| {
            let site = self.program.sites.get(site_of(object)?)?;
            let Storage::Static { size, bytes, read_only: true } = &site.storage else { return None };
            let last_offset = size.checked_sub(width.div_ceil(8).into())?;
            let may_begin_at = &|offset| region.place_in_cell(i128::from(offset)) == Some(0);
            let lookup = Lookup { bytes, may_begin_at, last_offset, offset: pointer.bits, width };
            lookup.within(0, (u64::BITS - last_offset.leading_zeros()) as u8)
        };
        let mut choices = if self.encoding.layout.has_tables(region.class) { MOST_TABLE_CHOICES } else { 0 };
        by_object(pointer.object(), &mut choices, &look_up, from_map).unwrap_or_else(from_map)
    }
}

/// Follows the choices between objects. `None` if it finds no table.
fn by_object(
    object: Term,
    choices: &mut u32,
    look_up: &dyn Fn(Term) -> Option<Term>,
    from_map: &dyn Fn() -> Term,
) -> Option<Term> {
    let Kind::Ite(condition, a, b) = object.kind() else { return look_up(object) };
    *choices = choices.checked_sub(1)?;
    let [a, b] = [a, b].map(|object| by_object(object, choices, look_up, from_map));
    a.or(b).map(|_| condition.ite(a.unwrap_or_else(from_map), b.unwrap_or_else(from_map)))
}

impl Lookup<'_> {
    /// The value if the offset differs from `start` in its lowest `bits` only. `None` if no valid load has such an offset.
    fn within(&self, start: u64, bits: u8) -> Option<Term> {
        if start > self.last_offset {
            return None;
        } else if start >= self.bytes.len() as u64 {
            return Some(Term::zero(self.width));
        }
        let Some(bit) = bits.checked_sub(1) else {
            let bytes = self.bytes[start as usize..].iter().take(self.width.div_ceil(8).into());
            let value = bytes.rfold(0, |high, &byte| high << 8 | u128::from(byte));
            return (self.may_begin_at)(start).then(|| Term::constant(value, self.width));
        };
        let is_upper = self.offset.extract(bit, 1);
        let lower = if is_upper.is_true() { None } else { self.within(start, bit) };
        let upper = if is_upper.is_false() { None } else { self.within(start | 1 << bit, bit) };
        match (upper, lower) {
            (Some(upper), Some(lower)) => Some(is_upper.ite(upper, lower)),
            (upper, lower) => upper.or(lower),
        }
    }
}
