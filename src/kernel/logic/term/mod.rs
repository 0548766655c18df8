//! Interned bit-vector terms that belong to no solver.
//!
//! A Boolean is a vector of one bit, a float is its bits, and memory is a map from vectors to vectors. Every
//! constructor simplifies, so equal ids mean equal terms and a closed scalar term is a constant. Each thread has its
//! own arena, which needs no lock and is freed with the thread.

mod arithmetic;
mod axioms;
mod bits;
mod compare;
mod fold;
mod kind;
mod logic;
mod memory;
mod polynomial;
mod portable;
mod print;
#[cfg(test)]
pub(crate) mod random;
mod range;
mod rewrite;
mod sort;

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) use axioms::{Axiom, axioms};
pub(crate) use fold::fold;
pub(crate) use kind::{FloatOp, Kind, Operator};
pub(crate) use memory::{FIRST_FREE_RIGID, OBJECT_BITS};
pub(crate) use polynomial::{Monomial, Polynomial};
pub(crate) use portable::PortableTerm;
pub(crate) use range::Range;
pub(crate) use rewrite::{Substitution, subterms};
use sort::Sort;

/// Ordered by creation, so operands come before their users.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Term(u32, PhantomData<*const ()>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize, serde::Serialize)]
pub(crate) enum Symbol {
    /// A part of the program's state where a block begins.
    State(u32),
    /// An arbitrary choice. `step` tells apart the uses of one block along a path.
    Input { index: u32, step: u32 },
    /// Unknown, but the same throughout a run.
    Rigid(u32),
    /// A binder: an invariant is claimed for all values of those that it holds.
    Bound(u8),
}

/// What occurs somewhere in a term.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Contents(u8);

#[derive(Clone, Copy)]
struct Facts {
    range: Range,
    contents: Contents,
    is_map: bool,
    /// The number of leaves if the term is a small tree of `Ite`s over constants, and otherwise 0.
    constant_leaves: u8,
}

#[derive(Default)]
struct Arena {
    terms: IndexMap<(Kind, u8), Facts, FxBuildHasher>,
    /// The results of the constructors that recurse into their operands.
    simplified: FxHashMap<Kind, Term>,
}

thread_local! {
    static ARENA: RefCell<Arena> = RefCell::default();
    static WORK: Cell<u64> = const { Cell::new(0) };
}

/// How many terms this thread has asked for: a measure of effort that repeats from run to run.
pub(crate) fn work() -> u64 {
    WORK.get()
}

pub(crate) fn count_work(terms: u64) {
    WORK.set(WORK.get() + terms);
}

impl Contents {
    pub const STATE: Self = Self(1);
    pub const INPUT: Self = Self(2);
    pub const MEMORY: Self = Self(4);
    pub const FLOAT: Self = Self(8);
    pub const PRODUCT: Self = Self(16);
    /// A sum or a product of two unknowns, or a division.
    pub const ARITHMETIC: Self = Self(32);
    pub const BOUND: Self = Self(64);
    pub const VARIABLES: Self = Self(Self::STATE.0 | Self::INPUT.0 | Self::BOUND.0);

    fn of(kind: Kind) -> Self {
        match kind {
            Kind::Symbol(Symbol::State(_)) | Kind::MapSymbol(Symbol::State(_)) => Self::STATE,
            Kind::Symbol(Symbol::Input { .. }) | Kind::MapSymbol(Symbol::Input { .. }) => Self::INPUT,
            Kind::Select(..) | Kind::Address(..) | Kind::ObjectAt(_) | Kind::OffsetAt(_) => Self::MEMORY,
            Kind::Float(..) => Self::FLOAT,
            Kind::Mul(_, factor) if factor.value().is_none() => Self(Self::PRODUCT.0 | Self::ARITHMETIC.0),
            Kind::Add(_, summand) if summand.value().is_none() => Self::ARITHMETIC,
            Kind::Binary(Operator::Divide { .. } | Operator::Remainder { .. }, ..) => Self::ARITHMETIC,
            Kind::Symbol(Symbol::Bound(_)) => Self::BOUND,
            _ => Self::default(),
        }
    }
}

impl Term {
    pub fn constant(value: u128, width: u8) -> Self {
        Self::intern(Kind::Const(value & ones(width)), width)
    }

    pub fn zero(width: u8) -> Self {
        Self::constant(0, width)
    }

    pub fn boolean(value: bool) -> Self {
        Self::constant(value.into(), 1)
    }

    pub fn symbol(symbol: Symbol, width: u8) -> Self {
        Self::intern(Kind::Symbol(symbol), width)
    }

    pub fn kind(self) -> Kind {
        self.read(|&(kind, _), _| kind)
    }

    /// It differs from that of every other term of this thread.
    pub fn number(self) -> u32 {
        self.0
    }

    /// For a map, the width of its values.
    pub fn width(self) -> u8 {
        self.read(|&(_, width), _| width)
    }

    pub fn value(self) -> Option<u128> {
        self.read(|(kind, _), _| if let Kind::Const(value) = kind { Some(*value) } else { None })
    }

    pub fn is_true(self) -> bool {
        self.value() == Some(1)
    }

    pub fn is_false(self) -> bool {
        self.value() == Some(0)
    }

    pub fn is_map(self) -> bool {
        self.read(|_, facts| facts.is_map)
    }

    pub fn contains(self, any_of: Contents) -> bool {
        self.read(|_, facts| facts.contents.0 & any_of.0 != 0)
    }

    /// Bounds on the value, read as signed.
    pub fn range(self) -> Range {
        self.read(|_, facts| facts.range)
    }

    pub fn as_symbol(self) -> Option<Symbol> {
        match self.kind() {
            Kind::Symbol(symbol) | Kind::MapSymbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// A symbol of this term's sort.
    pub fn symbol_like(self, symbol: Symbol) -> Self {
        if self.is_map() { Self::map_symbol(symbol, self.width()) } else { Self::symbol(symbol, self.width()) }
    }

    fn constant_leaves(self) -> u8 {
        self.read(|_, facts| facts.constant_leaves)
    }

    #[inline]
    fn read<T>(self, get: impl FnOnce(&(Kind, u8), &Facts) -> T) -> T {
        ARENA.with_borrow(|arena| {
            let (node, facts) = arena.terms.get_index(self.0 as usize).expect("terms stay on their thread");
            get(node, facts)
        })
    }

    fn intern(kind: Kind, width: u8) -> Self {
        count_work(1);
        let index = ARENA.with_borrow(|arena| arena.terms.get_index_of(&(kind, width))).unwrap_or_else(|| {
            let facts = Facts::of(kind, sort::check(kind, width));
            ARENA.with_borrow_mut(|arena| arena.terms.insert_full((kind, width), facts).0)
        });
        Self(index as u32, PhantomData)
    }

    /// The operation's value, if its operands are constants.
    fn folded(kind: Kind, width: u8) -> Option<Self> {
        let is_closed = kind.operands().iter().all(|operand| operand.value().is_some());
        is_closed.then(|| Self::constant(fold(kind, width, |operand| operand.value().unwrap_or_default()), width))
    }

    fn remembered(key: Kind, simplify: impl FnOnce() -> Self) -> Self {
        ARENA.with_borrow(|arena| arena.simplified.get(&key).copied()).unwrap_or_else(|| {
            let result = simplify();
            ARENA.with_borrow_mut(|arena| arena.simplified.insert(key, result));
            result
        })
    }

    /// For constructors that may simplify an operand away, so that no new term is checked.
    #[track_caller]
    fn assert_same_sort(self, other: Self) {
        assert_eq!(self.sort(), other.sort(), "the operands differ in width, or only one is a map");
    }

    /// The operands of a commutative operation in their canonical order.
    fn ordered(self, other: Self) -> (Self, Self) {
        self.assert_same_sort(other);
        if (self.value().is_some(), self) <= (other.value().is_some(), other) { (self, other) } else { (other, self) }
    }

    /// Applies `operation` to the leaves, if this is a proper tree of `Ite`s over constants.
    fn map_leaves(self, operation: impl Fn(Self) -> Self) -> Option<Self> {
        match self.kind() {
            Kind::Ite(condition, a, b) if self.constant_leaves() > 0 => Some(condition.ite(operation(a), operation(b))),
            _ => None,
        }
    }
}

impl Facts {
    const MOST_CONSTANT_LEAVES: u8 = 16;

    fn of(kind: Kind, Sort { width, is_map }: Sort) -> Self {
        let inherited = kind.operands().into_iter().map(|operand| operand.read(|_, facts| facts.contents.0));
        let contents = Contents(inherited.fold(Contents::of(kind).0, |all, more| all | more));
        let constant_leaves = match kind {
            Kind::Const(_) => 1,
            Kind::Ite(_, a, b) if a.constant_leaves() > 0 && b.constant_leaves() > 0 => {
                Some(a.constant_leaves() + b.constant_leaves())
                    .filter(|&n| n <= Self::MOST_CONSTANT_LEAVES)
                    .unwrap_or(0)
            }
            _ => 0,
        };
        Self {
            range: Range::of(kind.map(|operand| (operand.range(), operand.width())), width),
            contents,
            is_map,
            constant_leaves,
        }
    }
}

pub(crate) fn ones(width: u8) -> u128 {
    u128::MAX >> (128 - width)
}
