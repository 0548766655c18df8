//! Seeded random terms, each with the value that its operations give without any simplification.

use fastrand::Rng;

use super::{FloatOp, Kind, OBJECT_BITS, Operator, Substitution, Symbol, Term, fold, ones};
use crate::kernel::program::Rounding;

/// The width of an address, and of the offset in a map's index.
const OFFSET_BITS: u8 = 32;
const INDEX_BITS: u8 = OBJECT_BITS + OFFSET_BITS;

/// A term and its value.
type Valued = (Term, u128);

/// A map, with the value of each of its scalar operands.
enum Map {
    Symbol(Term),
    Uniform(Valued),
    Store(Box<Map>, Valued, Valued),
    Ite(Valued, Box<Map>, Box<Map>),
    Overlay { base: Box<Map>, top: Box<Map>, start: Valued, size: Valued },
    Shifted { map: Box<Map>, from: Valued, to: Valued },
}

pub(crate) struct Generator {
    pub rng: Rng,
    /// Each symbol that was used, with its value. With `every_kind`, also each cell of a map that was read.
    pub symbols: Vec<Valued>,
    /// What else the values rest on.
    facts: Vec<Term>,
    /// Whether terms have floats, maps and addresses too.
    every_kind: bool,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), symbols: Vec::new(), facts: Vec::new(), every_kind: false }
    }

    pub fn of_every_kind(seed: u64) -> Self {
        Self { every_kind: true, ..Self::new(seed) }
    }

    /// The formula under which the terms so far have their values.
    pub fn premise(&self) -> Term {
        let values = self.symbols.iter().map(|&(symbol, value)| symbol.equals(symbol.with_value(value)));
        Term::all(values.chain(self.facts.iter().copied()))
    }

    /// The bits of a float: often near 1, and otherwise zero, subnormal, huge, infinite or NaN.
    pub fn float(&mut self, width: u8) -> u128 {
        let (exponent_bits, fraction_bits) = match width {
            32 => (8, 23),
            64 => (11, 52),
            _ => (15, 63),
        };
        let near_one = (1 << (exponent_bits - 1)) - 4 + self.rng.u128(..70);
        let exponent = if self.rng.bool() { near_one } else { self.value(exponent_bits) };
        let mut high = u128::from(self.rng.bool()) << exponent_bits | exponent;
        if width == 80 {
            // The x87 stores the leading bit, and memory may hold the wrong one.
            high = high << 1 | u128::from((exponent != 0) != (self.rng.u8(..8) == 0));
        }
        high << fraction_bits | self.value(fraction_bits)
    }

    /// An operation that gives `width` bits, and the width of its operands.
    pub fn float_operation(&mut self, width: u8) -> (FloatOp, u8) {
        use FloatOp::{Add, Convert, Divide, Equal, Less, LessOrEqual, Multiply, Round, Sqrt, Subtract};
        use Rounding::{Down, NearestAway, NearestEven, TowardZero, Up};
        let (format, bits, signed) = (self.pick([32, 64, 80]), self.pick([1, 8, 32, 64, 128]), self.rng.bool());
        let mut choices = vec![(FloatOp::ToInteger { signed }, format)];
        if width == 1 {
            choices.extend([Equal, Less, LessOrEqual, FloatOp::FitsInteger { bits, signed }].map(|op| (op, format)));
        } else if matches!(width, 32 | 64 | 80) {
            let round = Round(self.pick([NearestEven, NearestAway, Up, Down, TowardZero]));
            choices.extend([Add, Subtract, Multiply, Divide, Sqrt, round, round].map(|op| (op, width)));
            choices.extend([(Convert, format), (Convert, format), (FloatOp::FromInteger { signed }, bits)]);
        }
        choices[self.rng.usize(..choices.len())]
    }

    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.rng.usize(..N)]
    }

    pub fn value(&mut self, width: u8) -> u128 {
        let (small, power) = (self.rng.u128(0..4), 1 << self.rng.u8(0..width));
        let choices = [small, small.wrapping_neg(), power, power - 1, self.rng.u128(..)];
        choices[self.rng.usize(..5)] & ones(width)
    }

    pub fn term(&mut self, width: u8, depth: u8) -> (Term, u128) {
        if depth == 0 || self.rng.u8(..8) == 0 {
            return self.leaf(width);
        }
        match self.every_kind.then(|| self.rng.u8(..8)) {
            Some(0 | 1) => return self.float_term(width, depth - 1),
            Some(2) => return self.read(width, depth - 1),
            Some(3) if matches!(width, OFFSET_BITS | OBJECT_BITS) => return self.conversion(width),
            _ => {}
        }
        let (other, signed) = ([1, 3, 8, 16][self.rng.usize(..4)], self.rng.bool());
        let (choice, operator) = (self.rng.u8(..13), self.rng.usize(..4));
        let (split, mut values) = (self.rng.u8(1..width.max(2)), Vec::new());
        // Symbols stand in for the operands, so that the operation is folded before it is simplified.
        let mut operand = |width| {
            values.push(self.term(width, depth - 1));
            Term::symbol(Symbol::State(values.len() as u32 - 1), width)
        };
        let kind = match choice {
            0 => Kind::Not(operand(width)),
            1 => Kind::And(operand(width), operand(width)),
            2 => Kind::Xor(operand(width), operand(width)),
            3 => Kind::Mul(operand(width), operand(width)),
            4 => {
                let division = [Operator::Divide { signed }, Operator::Remainder { signed }];
                let operators = [division, [Operator::ShiftLeft, Operator::ShiftRight { signed }]].concat();
                Kind::Binary(operators[operator], operand(width), operand(width))
            }
            5 => Kind::Ite(operand(1), operand(width), operand(width)),
            6 if width < 64 => Kind::Extract(operand(width + other), if signed { 0 } else { other }),
            7 | 8 if width == 1 => Kind::Eq(operand(other), operand(other)),
            9..=11 if width == 1 => Kind::Less { signed, left: operand(other), right: operand(other) },
            7 | 8 if width > 1 => Kind::Concat(operand(split), operand(width - split)),
            9 => Kind::SignExtend(operand(split)),
            _ => Kind::Add(operand(width), operand(width)),
        };
        let behind = |operand: Term| match operand.as_symbol() {
            Some(Symbol::State(index)) => values[index as usize],
            _ => unreachable!(),
        };
        (Term::intern(kind, width).rebuild(|operand| behind(operand).0), fold(kind, width, |operand| behind(operand).1))
    }

    fn leaf(&mut self, width: u8) -> (Term, u128) {
        let (index, value) = (self.rng.u32(..4), self.value(width));
        if index >= 2 {
            return (Term::constant(value, width), value);
        }
        let symbol = Term::symbol(Symbol::Input { index, step: 0 }, width);
        self.symbols.iter().copied().find(|known| known.0 == symbol).unwrap_or_else(|| {
            self.symbols.push((symbol, value));
            (symbol, value)
        })
    }

    /// A new symbol with this value, or now and then the constant.
    fn unknown(&mut self, value: u128, width: u8) -> Valued {
        if self.rng.u8(..4) == 0 {
            return (Term::constant(value, width), value);
        }
        let symbol = Term::symbol(Symbol::Input { index: self.symbols.len() as u32, step: 1 }, width);
        self.symbols.push((symbol, value));
        (symbol, value)
    }

    fn float_term(&mut self, width: u8, depth: u8) -> Valued {
        let (op, operand_width) = self.float_operation(width);
        let mut operand = || match self.rng.u8(..4) {
            _ if matches!(op, FloatOp::FromInteger { .. }) => self.term(operand_width, depth),
            0 => self.term(operand_width, depth),
            1 if depth > 0 => self.float_term(operand_width, depth - 1),
            _ => {
                let value = self.float(operand_width);
                self.unknown(value, operand_width)
            }
        };
        let a = operand();
        let b = if op.is_unary() { a } else { operand() };
        let folded = Term::float(op, a.0.with_value(a.1), b.0.with_value(b.1), width);
        (Term::float(op, a.0, b.0, width), folded.value().unwrap())
    }

    fn read(&mut self, width: u8, depth: u8) -> Valued {
        let (map, index) = (self.map(width, depth, 3), self.index());
        (map.term().select(index.0), self.cell(&map, index.1))
    }

    /// One of few, so that indices often meet. Some offsets are just below 0.
    fn index(&mut self) -> Valued {
        let (object, offset) = (self.pick([1, 1, 1, 2]), self.rng.u128(..4).wrapping_sub(1) & ones(OFFSET_BITS));
        let (object, offset) = (self.unknown(object, OBJECT_BITS), self.unknown(offset, OFFSET_BITS));
        (object.0.concat(offset.0), object.1 << OFFSET_BITS | offset.1)
    }

    fn map(&mut self, width: u8, depth: u8, layers: u8) -> Map {
        let choice = self.rng.u8(..if layers == 0 { 3 } else { 10 });
        let mut inner = || Box::new(self.map(width, depth, layers - 1));
        match choice {
            0 | 1 => Map::Symbol(Term::map_symbol(Symbol::State(100 + u32::from(choice)), width)),
            2 => Map::Uniform(self.term(width, depth.min(1))),
            3 | 4 => Map::Store(inner(), self.index(), self.term(width, depth.min(1))),
            5 => {
                let (then, otherwise) = (inner(), inner());
                Map::Ite(self.leaf(1), then, otherwise)
            }
            6 | 7 => {
                let (base, top, size) = (inner(), inner(), self.rng.u128(..4));
                Map::Overlay { base, top, start: self.index(), size: self.unknown(size, OFFSET_BITS) }
            }
            _ => Map::Shifted { map: inner(), from: self.index(), to: self.index() },
        }
    }

    /// What the map holds at an index, by the definitions in [`Kind`] and without [`Term::select`]'s expansion.
    fn cell(&mut self, map: &Map, index: u128) -> u128 {
        let object = |index: u128| index & !ones(OFFSET_BITS);
        let distance_from = |start: u128| index.wrapping_sub(start) & ones(OFFSET_BITS);
        match map {
            Map::Symbol(symbol) => {
                let (cell, value) = (symbol.select(Term::constant(index, INDEX_BITS)), self.value(symbol.width()));
                self.pin(cell, value)
            }
            Map::Uniform(value) => value.1,
            Map::Store(_, written, value) if written.1 == index => value.1,
            Map::Store(older, ..) => self.cell(older, index),
            Map::Ite(condition, then, otherwise) => self.cell(if condition.1 == 1 { then } else { otherwise }, index),
            Map::Overlay { base, top, start, size } => {
                let is_inside = object(index) == object(start.1) && distance_from(start.1) < size.1;
                self.cell(if is_inside { top } else { base }, index)
            }
            Map::Shifted { map, from, to } => {
                self.cell(map, object(from.1) | (from.1 + distance_from(to.1)) & ones(OFFSET_BITS))
            }
        }
    }

    /// Gives the term this value, unless it has one already.
    fn pin(&mut self, term: Term, value: u128) -> u128 {
        self.symbols.iter().find(|known| known.0 == term).map(|known| known.1).unwrap_or_else(|| {
            self.symbols.push((term, value));
            value
        })
    }

    /// A pointer's address, or the object or the offset that a copy of that address leads back to.
    fn conversion(&mut self, width: u8) -> Valued {
        let (number, offset) = (self.rng.u128(1..4), self.rng.u128(..16));
        // Object `number` lies at `number << 12`, and is aligned to `1 << number`.
        let identity = number << 32 | number;
        let base = self.pin(Term::constant(identity, OBJECT_BITS).base(OFFSET_BITS), number << 12);
        let (object, offset) = (self.unknown(identity, OBJECT_BITS), self.unknown(offset, OFFSET_BITS));
        let address = Term::address(object.0, offset.0);
        let copy = Term::symbol(Symbol::Input { index: self.facts.len() as u32, step: 2 }, OFFSET_BITS);
        self.facts.push(copy.equals(address));
        match self.rng.u8(..3) {
            _ if width == OBJECT_BITS => (copy.object_at(), identity),
            0 => (copy.offset_at(), offset.1),
            1 => (Term::shared_address(object.0, offset.0), base + offset.1),
            _ => (address, base + offset.1),
        }
    }

    fn evaluate(&self, term: Term) -> Option<u128> {
        let value =
            |_, term: Term| self.symbols.iter().find(|known| known.0 == term).map(|known| term.with_value(known.1));
        Substitution::new(value).apply(term).value()
    }
}

impl Map {
    fn term(&self) -> Term {
        match self {
            Self::Symbol(symbol) => *symbol,
            Self::Uniform(value) => Term::uniform(value.0),
            Self::Store(older, index, value) => older.term().store(index.0, value.0),
            Self::Ite(condition, then, otherwise) => condition.0.ite(then.term(), otherwise.term()),
            Self::Overlay { base, top, start, size } => base.term().overlay(top.term(), start.0, size.0),
            Self::Shifted { map, from, to } => map.term().shift(from.0, to.0),
        }
    }
}

#[test]
fn simplification_and_ranges_keep_values() {
    for seed in 0..40_000 {
        let mut generator = Generator::new(seed);
        let width = [1, 1, 8, 32, 128][seed as usize % 5];
        let (term, value) = generator.term(width, 2 + seed as u8 % 3);
        assert_eq!(generator.evaluate(term), Some(value), "seed {seed}: {term:?}");
        assert!(term.with_value(value).range().is_within(term.range()), "seed {seed}: {term:?}");
    }
}

#[test]
fn overflow_tests_agree_with_rust() {
    let (x, y) = (Term::symbol(Symbol::State(0), 8), Term::symbol(Symbol::State(1), 8));
    for (a, b) in itertools::iproduct!((i8::MIN..=i8::MAX).step_by(5), i8::MIN..=i8::MAX) {
        let (left, right) = (Term::constant(a as u128, 8), Term::constant(b as u128, 8));
        for second in [y, right] {
            let holds = |term: Term| term.replace(x, left).replace(y, right).is_true();
            assert_eq!(holds(x.add_overflows(second)), a.checked_add(b).is_none());
            assert_eq!(holds(x.subtract_overflows(second)), a.checked_sub(b).is_none());
            assert_eq!(holds(x.multiply_overflows(second)), a.checked_mul(b).is_none());
        }
    }
}
