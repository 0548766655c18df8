//! What a pointer is taken to point to, by its type, its name and its neighbours among parameters or members.

use super::uses::{Holder, PointerUses, Usage};
use crate::kernel::frontend::layout::Types;
use crate::kernel::frontend::types::{Rank, Type};

const LENGTH_WORDS: [&str; 10] = ["length", "len", "size", "capacity", "count", "num", "bytes", "avail", "cnt", "sz"];
const BUFFER_WORDS: [&str; 6] = ["buf", "dst", "dest", "out", "data", "mem"];
const CONTEXT_WORDS: [&str; 6] = ["ctx", "context", "state", "handle", "user", "priv"];
const STRING_WORDS: [&str; 4] = ["str", "name", "text", "path"];

/// A parameter or a member.
#[derive(Clone)]
pub(super) struct Slot {
    pub name: String,
    pub ty: Type,
    pub usage: Usage,
    /// The length that its declaration gives.
    pub declared_length: Option<u64>,
}

impl Slot {
    /// For an element of an array, or what a pointer points to.
    pub fn within(&self, ty: &Type) -> Self {
        Self { name: self.name.clone(), ty: ty.clone(), usage: Usage::UNKNOWN, declared_length: None }
    }
}

/// Gives each pointer the struct that its file converts it to. A buffer with a length stays one, since it may be too
/// short for the header that is read from it.
pub(super) fn with_real_types(
    types: &Types,
    uses: &PointerUses,
    mut slots: Vec<Slot>,
    holders: &[Holder],
) -> Vec<Slot> {
    for (position, holder) in holders.iter().enumerate() {
        let real = uses.real_type(&slots[position].ty, holder);
        let name = slots[position].name.to_lowercase();
        let is_its_own = |length: usize| match stem(&slots[length]) {
            stem if stem.len() > 1 => name.contains(&stem),
            _ => length > position && slots[position + 1..length].iter().all(|other| other.ty.pointee().is_none()),
        };
        let is_buffer = real.pointee().is_some_and(|own| !has_pointers(types, own))
            && slots[position].ty.pointee().is_some_and(Type::is_void)
            && !CONTEXT_WORDS.iter().any(|word| name.contains(word))
            && length_of(&slots, position, false).is_some_and(is_its_own);
        if !is_buffer {
            slots[position].ty = real;
        }
    }
    slots
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Fixed(u64),
    /// The slot at this position holds the number of elements, or points to it.
    Counted(usize),
    /// The same for elements that hold pointers, of which the harness makes only a few.
    Few(usize),
    /// The slot at this position points to the end.
    Until(usize),
    String,
    /// Nothing tells.
    Ample,
}

pub(super) fn extent(types: &Types, slots: &[Slot], position: usize) -> Extent {
    let Slot { name, ty, usage, declared_length } = &slots[position];
    let (name, pointee) = (name.to_lowercase(), ty.pointee().unwrap_or(ty));
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_byte = pointee.is_void() || (pointee.integer().is_some() && types.size(pointee) == Some(1));
    let is_text = pointee.integer().is_some_and(|own| own.rank == Rank::PlainChar);
    let end = slots
        .get(position + 1)
        .filter(|next| next.ty.pointee().is_some_and(|own| own.matches(pointee)) && is_end(&next.name));
    let length = length_of(slots, position, pointee.is_record() && !usage.is_indexed);
    match declared_length {
        Some(length @ 2..) => Extent::Fixed(*length),
        _ if has_pointers(types, pointee) => length.filter(|_| usage.is_indexed).map_or(Extent::Fixed(1), Extent::Few),
        _ if is_length(&name) && !is_byte && !pointee.is_const && !usage.is_indexed => Extent::Fixed(1),
        _ if end.is_some() => Extent::Until(position + 1),
        _ if !usage.spreads && !is_byte => Extent::Fixed(1),
        _ if usage.is_string && is_byte && (pointee.is_const || has(&STRING_WORDS)) => Extent::String,
        _ if let Some(length) = length => Extent::Counted(length),
        _ if pointee.is_record() && !usage.is_indexed => Extent::Fixed(1),
        _ if is_text && (pointee.is_const || !has(&BUFFER_WORDS))
            || (is_byte && !pointee.is_void() && has(&STRING_WORDS)) =>
        {
            Extent::String
        }
        _ => Extent::Ample,
    }
}

/// A length whose name says whose it is, or else the first after the pointer, or else the one just before it.
fn length_of(slots: &[Slot], position: usize, is_record: bool) -> Option<usize> {
    let name = slots[position].name.to_lowercase();
    let holds_length = |other: &usize| {
        let Slot { name, ty, usage, .. } = &slots[*other];
        let number = ty.pointee().unwrap_or(ty).integer().filter(|own| own.bits >= 16 && own.enumeration.is_none());
        *other != position
            && number.is_some()
            && is_length(&name.to_lowercase())
            && !ty.pointee().is_some_and(|own| own.is_const || usage.is_indexed)
    };
    let stem = |other: usize| stem(&slots[other]);
    let named =
        (0..slots.len()).filter(holds_length).find(|&other| stem(other).len() > 1 && name.contains(&stem(other)));
    // The lengths of `(from, to, from_length, to_length)` come in the order of their pointers.
    let is_pointer = |other: &usize| slots[*other].ty.pointee().is_some() && !holds_length(other);
    let earlier = (0..position)
        .rev()
        .take_while(is_pointer)
        .filter(|&other| !slots[other].ty.pointee().is_some_and(Type::is_record))
        .count();
    let is_pointer_next = position + 1 < slots.len() && is_pointer(&(position + 1));
    let lengths = (position + 1..slots.len()).skip_while(is_pointer).take_while(holds_length);
    // Of `(data, total_length, length)`, the plain one is the pointer's own.
    let plain = lengths.clone().find(|&other| earlier == 0 && !is_pointer_next && stem(other).is_empty());
    let following = plain.or(lengths.take(earlier + 1).last());
    let preceding =
        position.checked_sub(1).filter(holds_length).filter(|&other| other == 0 || !is_pointer(&(other - 1)));
    let counts_records =
        |other: &usize| *other == position + 1 && ["n", "count", "num"].contains(&&*slots[*other].name);
    // A string's neighbour may well be the size of something else.
    let is_text = slots[position]
        .ty
        .pointee()
        .is_some_and(|own| own.is_const && own.integer().is_some_and(|own| own.rank == Rank::PlainChar));
    let is_foreign = |other: &usize| {
        is_text
            && stem(*other).len() > 1
            && !BUFFER_WORDS.iter().chain(&["in", "src", "compressed"]).any(|word| stem(*other).contains(word))
    };
    named.or(following.or(preceding).filter(|other| (!is_record || counts_records(other)) && !is_foreign(other)))
}

/// What is left of a length's name without the words for lengths.
fn stem(slot: &Slot) -> String {
    let words = LENGTH_WORDS.iter().chain(&["max"]);
    words.fold(slot.name.to_lowercase(), |rest, word| rest.replace(word, "")).trim_matches('_').to_owned()
}

fn is_length(name: &str) -> bool {
    matches!(name, "n" | "nb" | "cap" | "nmemb") || LENGTH_WORDS.iter().any(|word| name.contains(word))
}

fn is_end(name: &str) -> bool {
    ["end", "limit"].iter().any(|word| name.to_lowercase().ends_with(word))
}

pub(super) fn is_position(name: &str) -> bool {
    matches!(name, "offset" | "pos" | "position" | "used" | "cursor")
}

pub(super) fn is_back_link(name: &str) -> bool {
    matches!(name, "prev" | "previous" | "parent" | "owner")
}

pub(super) fn has_pointers(types: &Types, ty: &Type) -> bool {
    ty.pointee().is_some()
        || ty.element().is_some_and(|element| has_pointers(types, element))
        || types.layout(ty).is_some_and(|layout| layout.fields.iter().any(|field| has_pointers(types, &field.ty)))
}
