//! Constructors that change widths. Pieces that were cut from one vector join up again.

use super::{Kind, Range, Term, ones};

impl Term {
    pub fn concat(self, low: Self) -> Self {
        let (kind, width) = (Kind::Concat(self, low), self.width() + low.width());
        Self::folded(kind, width).unwrap_or_else(|| match (self.kind(), low.kind()) {
            (Kind::Extract(a, from), Kind::Extract(b, lowest)) if a == b && from == lowest + low.width() => {
                a.extract(lowest, width)
            }
            (Kind::Const(_), Kind::Concat(a, b)) if a.value().is_some() => self.concat(a).concat(b),
            (Kind::Ite(condition, a, b), Kind::Ite(same, x, y)) if condition == same => {
                Self::remembered(kind, || condition.ite(a.concat(x), b.concat(y)))
            }
            (Kind::Const(0), _) => {
                low.map_leaves(|leaf| self.concat(leaf)).unwrap_or_else(|| Self::intern(kind, width))
            }
            _ => Self::intern(kind, width),
        })
    }

    pub fn extract(self, lowest: u8, width: u8) -> Self {
        let end = lowest + width;
        let cut = |term: Self| term.extract(lowest, width);
        assert!(end <= self.width(), "bits up to {end} are taken of {}", self.width());
        match self.kind() {
            _ if width == self.width() => self,
            Kind::Const(value) => Self::constant(value >> lowest, width),
            Kind::Extract(a, from) => a.extract(from + lowest, width),
            Kind::Concat(_, low) | Kind::SignExtend(low) if end <= low.width() => cut(low),
            Kind::Concat(high, low) if lowest >= low.width() => high.extract(lowest - low.width(), width),
            Kind::Concat(high, low) => {
                high.extract(0, end - low.width()).concat(low.extract(lowest, low.width() - lowest))
            }
            Kind::SignExtend(a) if lowest == 0 => a.sign_extend(width),
            Kind::Add(a, step) if lowest == 0 && step.value().is_some() => cut(a) + cut(step),
            Kind::Mul(_, factor) if factor.value().is_some_and(|factor| factor & ones(end) == 0) => Self::zero(width),
            _ if self.constant_leaves() > 0 || (lowest == 0 && self.is_promoted_from(width, 4)) => {
                self.rebuild_narrow(cut)
            }
            _ => Self::intern(Kind::Extract(self, lowest), width),
        }
    }

    /// Whether the term computes, in a few steps, on values that were extended from at most `width` bits.
    fn is_promoted_from(self, width: u8, depth: u8) -> bool {
        let inner = |operand: Self| depth > 0 && operand.is_promoted_from(width, depth - 1);
        match self.kind() {
            Kind::Const(_) => true,
            Kind::SignExtend(a) => a.width() <= width,
            Kind::Concat(high, low) => high.value().is_some() && low.width() <= width,
            Kind::Not(a) => inner(a),
            Kind::Add(a, b) | Kind::Mul(a, b) | Kind::And(a, b) | Kind::Xor(a, b) | Kind::Ite(_, a, b) => {
                inner(a) && inner(b)
            }
            _ => false,
        }
    }

    fn rebuild_narrow(self, cut: impl Fn(Self) -> Self) -> Self {
        match self.kind() {
            Kind::Ite(condition, a, b) => condition.ite(cut(a), cut(b)),
            _ => self.rebuild(cut),
        }
    }

    pub fn zero_extend(self, width: u8) -> Self {
        if width == self.width() { self } else { Self::zero(width - self.width()).concat(self) }
    }

    pub fn sign_extend(self, width: u8) -> Self {
        assert!(self.width() <= width, "{} bits are extended to {width}", self.width());
        let kind = Kind::SignExtend(self);
        let cannot_wrap = self.range() != Range::full(self.width());
        match self.kind() {
            _ if width == self.width() => self,
            _ if let Some(constant) = Self::folded(kind, width) => constant,
            _ if let Some(tree) = self.map_leaves(|leaf| leaf.sign_extend(width)) => tree,
            Kind::SignExtend(a) => a.sign_extend(width),
            Kind::Add(a, step) if cannot_wrap && step.value().is_some() => {
                a.sign_extend(width) + step.sign_extend(width)
            }
            _ if self.range().low >= 0 => self.zero_extend(width),
            _ => Self::intern(kind, width),
        }
    }

    /// Truncates or extends.
    pub fn resize(self, width: u8, signed: bool) -> Self {
        match () {
            () if width <= self.width() => self.extract(0, width),
            () if signed => self.sign_extend(width),
            () => self.zero_extend(width),
        }
    }

    /// The narrower term that this one extends, and whether it does so with the sign.
    pub fn unextended(self) -> Option<(Self, bool)> {
        match self.kind() {
            Kind::SignExtend(narrow) => Some((narrow, true)),
            Kind::Concat(high, narrow) if high.value() == Some(0) => Some((narrow, false)),
            _ => None,
        }
    }
}
