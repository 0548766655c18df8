//! Bitwise and Boolean constructors. A disjunction is a negated conjunction.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use rustc_hash::FxHashSet;

use super::{Kind, Term, ones};

impl Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        match self.kind() {
            Kind::Const(value) => Self::constant(!value, self.width()),
            Kind::Not(operand) => operand,
            _ => Self::intern(Kind::Not(self), self.width()),
        }
    }
}

impl BitAnd for Term {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        let (a, b) = self.ordered(other);
        let width = a.width();
        match (a.kind(), b.value()) {
            (Kind::Const(x), Some(y)) => Self::constant(x & y, width),
            (_, Some(0)) => b,
            (_, Some(mask)) if mask == ones(width) => a,
            (Kind::And(x, y), Some(_)) if y.value().is_some() => x & (y & b),
            (_, Some(mask)) if (mask + 1).is_power_of_two() => a.extract(0, mask.count_ones() as u8).zero_extend(width),
            _ if a == b => a,
            _ if a.is_complement_of(b) => Self::zero(width),
            _ => absorb(a, b).or_else(|| absorb(b, a)).unwrap_or_else(|| Self::intern(Kind::And(a, b), width)),
        }
    }
}

/// Simplifies `known & other` where `other` is made of `known` or its complement.
fn absorb(known: Term, other: Term) -> Option<Term> {
    match other.kind() {
        Kind::And(x, y) if known == x || known == y => Some(other),
        Kind::And(x, y) if known.is_complement_of(x) || known.is_complement_of(y) => Some(Term::zero(known.width())),
        Kind::Not(negated) => match negated.kind() {
            Kind::And(x, y) if known.is_complement_of(x) || known.is_complement_of(y) => Some(known),
            Kind::And(x, y) if known == x => Some(known & !y),
            Kind::And(x, y) if known == y => Some(known & !x),
            Kind::And(x, y) => resolve(x, y, known),
            _ => None,
        },
        _ => None,
    }
}

/// `!(x & y) & !(x & !y)` is `!x`.
fn resolve(x: Term, y: Term, other: Term) -> Option<Term> {
    let Kind::Not(negated) = other.kind() else { return None };
    let Kind::And(u, v) = negated.kind() else { return None };
    let arrangements = [(x, y, u, v), (x, y, v, u), (y, x, u, v), (y, x, v, u)];
    arrangements.into_iter().find(|&(x, y, u, v)| x == u && y.is_complement_of(v)).map(|(shared, ..)| !shared)
}

impl BitOr for Term {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        !(!self & !other)
    }
}

impl BitXor for Term {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        let (a, b) = self.ordered(other);
        let width = a.width();
        match (a.kind(), b.kind()) {
            (Kind::Const(x), Kind::Const(y)) => Self::constant(x ^ y, width),
            (_, Kind::Const(0)) => a,
            (_, Kind::Const(mask)) if mask == ones(width) => !a,
            _ if a == b => Self::zero(width),
            (Kind::Not(x), _) => !(x ^ b),
            (_, Kind::Not(y)) => !(a ^ y),
            (_, Kind::Xor(x, y)) if a == x => y,
            (_, Kind::Xor(x, y)) if a == y => x,
            _ => Self::intern(Kind::Xor(a, b), width),
        }
    }
}

impl Term {
    pub fn implies(self, consequence: Self) -> Self {
        !self | consequence
    }

    pub fn all(terms: impl IntoIterator<Item = Self>) -> Self {
        terms.into_iter().fold(Self::boolean(true), BitAnd::bitand)
    }

    pub fn any(terms: impl IntoIterator<Item = Self>) -> Self {
        terms.into_iter().fold(Self::boolean(false), BitOr::bitor)
    }

    pub fn negated_unless(self, holds: bool) -> Self {
        if holds { self } else { !self }
    }

    pub fn ite(self, then: Self, otherwise: Self) -> Self {
        assert_eq!(self.width(), 1, "a condition has one bit");
        then.assert_same_sort(otherwise);
        match (self.kind(), then.kind(), otherwise.kind()) {
            _ if then == otherwise => then,
            (Kind::Const(holds), ..) => {
                if holds == 1 {
                    then
                } else {
                    otherwise
                }
            }
            (Kind::Not(condition), ..) => condition.ite(otherwise, then),
            (_, Kind::Ite(inner, taken, _), _) if inner == self => self.ite(taken, otherwise),
            (_, _, Kind::Ite(inner, _, taken)) if inner == self => self.ite(then, taken),
            (_, Kind::Ite(inner, taken, shared), _) if shared == otherwise => (self & inner).ite(taken, shared),
            (_, _, Kind::Ite(inner, shared, taken)) if shared == then => (self | inner).ite(shared, taken),
            _ if then.width() > 1 || then.is_map() => Self::intern(Kind::Ite(self, then, otherwise), then.width()),
            _ if then.is_true() || then == self => self | otherwise,
            _ if then.is_false() || then.is_complement_of(self) => !self & otherwise,
            _ if otherwise.is_false() || otherwise == self => self & then,
            _ if otherwise.is_true() || otherwise.is_complement_of(self) => !self | then,
            _ => Self::intern(Kind::Ite(self, then, otherwise), 1),
        }
    }

    /// The distinct parts of a Boolean conjunction, from left to right. `true` has none.
    pub fn conjuncts(self) -> Vec<Self> {
        let (mut parts, mut pending, mut seen) = (Vec::new(), vec![self], FxHashSet::default());
        while let Some(term) = pending.pop() {
            match term.kind() {
                Kind::Const(1) => {}
                _ if !seen.insert(term) => {}
                Kind::And(a, b) => pending.extend([b, a]),
                _ => parts.push(term),
            }
        }
        parts
    }

    /// The comparisons and other leaves under a formula's Boolean connectives.
    pub fn atoms(self) -> Vec<Self> {
        let (mut atoms, mut pending, mut seen) = (Vec::new(), vec![self], FxHashSet::default());
        while let Some(term) = pending.pop() {
            match term.kind() {
                Kind::Const(_) => {}
                _ if !seen.insert(term) => {}
                kind @ (Kind::Not(_) | Kind::And(..) | Kind::Xor(..) | Kind::Ite(..)) => {
                    pending.extend(kind.operands().into_iter().rev());
                }
                _ => atoms.push(term),
            }
        }
        atoms
    }

    pub fn is_complement_of(self, other: Self) -> bool {
        self.kind() == Kind::Not(other) || other.kind() == Kind::Not(self)
    }
}
