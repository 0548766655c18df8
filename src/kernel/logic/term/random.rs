//! Seeded random terms, each with the value that its operations give without any simplification.

use fastrand::Rng;

use super::{Kind, Operator, Substitution, Symbol, Term, fold, ones};

pub(crate) struct Generator {
    pub rng: Rng,
    /// Each symbol that was used, with its value.
    pub symbols: Vec<(Term, u128)>,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), symbols: Vec::new() }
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

    fn evaluate(&self, term: Term) -> Option<u128> {
        let value =
            |_, term: Term| self.symbols.iter().find(|known| known.0 == term).map(|known| term.with_value(known.1));
        Substitution::new(value).apply(term).value()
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
