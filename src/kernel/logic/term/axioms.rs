//! What a solver may take for granted about memory, as formulas.
//!
//! A formula is refuted if it has no model together with its axioms. `--dump-smt` prints them, and our solver adds one
//! when a model breaks it. A false axiom could make a wrong TRUE, so each comes with the reason why it holds.
//!
//! Two unknown maps describe where a run's objects lie. [`Symbol::BASES`](super::Symbol::BASES) gives the address at
//! which an object begins, and [`Symbol::OBJECTS`](super::Symbol::OBJECTS) gives the object at an address.
//! [`Term::definition`] spells each conversion out in these. The axioms are sound if every real run has some values of
//! the two maps that satisfy them all.
//!
//! The constructors use the same facts to simplify: `equals` compares two addresses by their objects and offsets, and
//! `object_at` undoes an [`Term::address`]. They also know that no object lies in the first page or the last.

use super::{Contents, Kind, Term, subterms};

pub(crate) struct Axiom {
    /// What it says, in words.
    pub statement: &'static str,
    pub formula: Term,
}

/// The axioms of all the formulas' subterms. They bring no further conversions with them, and so no further axioms.
pub(crate) fn axioms(formulas: &[Term]) -> Vec<Axiom> {
    let terms = subterms(formulas.iter().copied(), |term| term.contains(Contents::MEMORY));
    terms.into_iter().filter_map(Axiom::of).collect()
}

impl Axiom {
    /// Only the conversion of a pointer to a number has one.
    pub fn of(term: Term) -> Option<Self> {
        let Kind::Address(object, _) = term.kind() else { return None };
        // `equals` would simplify a comparison of the `Address` itself by this very axiom.
        let address = term.definition()?;
        Some(match object.sharing_object() {
            // C promises that no pointer into an object, or just past it, compares equal to a null pointer. That stays
            // so where the address is shared, as that of an object's end or of a freed block may be.
            Some(object) => Self {
                statement: "only a null pointer has the address 0",
                formula: address.is_zero().implies(object.is_zero()),
            },
            // Objects that live at one time do not overlap, so each of their bytes belongs to one object, which is the
            // value of the second map there. No object is at 0. The encoder makes an unshared address only of a pointer
            // to such a byte, or where the competition's rules assume it. It follows that pointers into different
            // objects have different addresses, with one axiom for each conversion and none for each pair.
            None => Self {
                statement: "the address of a pointer leads back to its object",
                formula: address.any_pointer_at().0.equals(object),
            },
        })
    }
}
