//! Substitution and traversal.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Contents, Kind, Symbol, Term};

/// Replaces state and input symbols, all at once, and remembers what it has rewritten.
pub(crate) struct Substitution<F> {
    replacement: F,
    rewritten: FxHashMap<Term, Term>,
}

impl<F: FnMut(Symbol, Term) -> Option<Term>> Substitution<F> {
    /// `replacement` gets a symbol and its term; `None` keeps it.
    pub fn new(replacement: F) -> Self {
        Self { replacement, rewritten: FxHashMap::default() }
    }

    /// Also replaces a whole subterm.
    pub fn with(mut self, subterm: Term, replacement: Term) -> Self {
        self.rewritten.insert(subterm, replacement);
        self
    }

    pub fn apply(&mut self, term: Term) -> Term {
        if !term.contains(Contents::VARIABLES) {
            return term;
        }
        if let Some(&result) = self.rewritten.get(&term) {
            return result;
        }
        let result = match term.as_symbol() {
            Some(symbol) => (self.replacement)(symbol, term).unwrap_or(term),
            None => term.rebuild(|operand| self.apply(operand)),
        };
        self.rewritten.insert(term, result);
        result
    }
}

impl Term {
    /// The same operation on other operands. An operand that cannot matter is not asked for.
    pub fn rebuild(self, new: impl FnMut(Self) -> Self) -> Self {
        match self.kind() {
            Kind::Const(_) | Kind::Symbol(_) | Kind::MapSymbol(_) => self,
            kind => Self::build(kind, self.width(), new),
        }
    }

    pub(super) fn build<T>(kind: Kind<T>, width: u8, mut new: impl FnMut(T) -> Self) -> Self {
        match kind {
            Kind::Const(value) => Self::constant(value, width),
            Kind::Symbol(symbol) => Self::symbol(symbol, width),
            Kind::MapSymbol(symbol) => Self::map_symbol(symbol, width),
            Kind::Not(a) => !new(a),
            Kind::And(a, b) => {
                let first = new(a);
                if first.is_false() { first } else { first & new(b) }
            }
            Kind::Xor(a, b) => new(a) ^ new(b),
            Kind::Add(a, b) => new(a) + new(b),
            Kind::Mul(a, b) => new(a) * new(b),
            Kind::Binary(operator, a, b) => new(a).binary(operator, new(b)),
            Kind::Eq(a, b) => new(a).equals(new(b)),
            Kind::Less { signed, left, right } => new(left).less(new(right), signed),
            Kind::Ite(condition, a, b) => {
                let condition = new(condition);
                match condition.value() {
                    Some(holds) => new(if holds == 1 { a } else { b }),
                    None => condition.ite(new(a), new(b)),
                }
            }
            Kind::Concat(high, low) => new(high).concat(new(low)),
            Kind::Extract(a, lowest) => new(a).extract(lowest, width),
            Kind::SignExtend(a) => new(a).sign_extend(width),
            Kind::Float(op, a, b) => Self::float(op, new(a), new(b), width),
            Kind::Select(map, index) => new(map).select(new(index)),
            Kind::Uniform(value) => Self::uniform(new(value)),
            Kind::Store(map, index, value) => new(map).store(new(index), new(value)),
            Kind::Overlay { base, top, start, size } => new(base).overlay(new(top), new(start), new(size)),
            Kind::Shifted { map, from, to } => new(map).shift(new(from), new(to)),
            Kind::Address(object, offset) => Self::address(new(object), new(offset)),
            Kind::ObjectAt(address) => new(address).object_at(),
            Kind::OffsetAt(address) => new(address).offset_at(),
        }
    }

    pub fn replace(self, subterm: Self, replacement: Self) -> Self {
        Substitution::new(|_, _| None).with(subterm, replacement).apply(self)
    }

    /// The symbols of the given kinds, oldest first.
    pub fn symbols(self, kinds: Contents) -> Vec<Self> {
        let mut found = subterms([self], |term| term.contains(kinds));
        found.retain(|term| term.as_symbol().is_some());
        found
    }

    /// The number of distinct subterms.
    pub fn size(self) -> usize {
        subterms([self], |_| true).len()
    }
}

/// The distinct subterms that can be reached through `is_wanted` ones, operands first.
pub(crate) fn subterms(roots: impl IntoIterator<Item = Term>, is_wanted: impl Fn(Term) -> bool) -> Vec<Term> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<Term> = roots.into_iter().collect();
    while let Some(term) = pending.pop() {
        if is_wanted(term) && seen.insert(term) {
            found.push(term);
            pending.extend(term.kind().operands());
        }
    }
    super::count_work(found.len() as u64 / 2);
    found.sort_unstable();
    found
}
