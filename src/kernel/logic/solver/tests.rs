use super::intervals::{Bisection, Interval};
use super::linear::{self, Finding};
use super::sat::LazySat;
use super::{Meter, Model, Solver, float, integers};
use crate::kernel::logic::{FloatOp, Kind, Operator, Symbol, Term, random::Generator, subterms};
use crate::kernel::program::Rounding;
use crate::task::Cancel;

pub(in crate::kernel::logic) fn with_meter(test: impl for<'m> FnOnce(&'m Meter<'m>)) {
    test(&Meter::new(&Cancel::default()));
}

fn symbols<const N: usize>(width: u8) -> [Term; N] {
    std::array::from_fn(|index| Term::symbol(Symbol::State(index as u32), width))
}

/// A random term's claim to have its value, and the values of its symbols.
fn random_claim(seed: u64) -> (Term, Term) {
    let mut generator = Generator::new(seed);
    let (term, value) = generator.term([1, 8, 32][seed as usize % 3], 3);
    (term.equals(term.with_value(value)), generator.premise())
}

#[test]
fn circuits_compute_what_terms_mean() {
    with_meter(|meter| {
        for seed in 0..3000 {
            let (claim, values) = random_claim(seed);
            let mut solver = Solver::with(meter, values);
            assert!(solver.refutes(&[!claim]).unwrap(), "seed {seed}: {claim:?}");
            assert!(solver.check(&[claim]).unwrap().model().unwrap().holds(claim), "seed {seed}: {claim:?}");
        }
    });
}

#[test]
fn a_small_core_is_still_a_contradiction() {
    with_meter(|meter| {
        let ([x, y], mut random) = (symbols(4), fastrand::Rng::with_seed(1));
        let atoms = [x.is_zero(), y.is_zero(), x.equals(y), x.less(y, true)];
        for _ in 0..500 {
            let mut literal = || atoms[random.usize(..4)] ^ Term::boolean(random.bool());
            let (required, optional) = ([literal()], [(); 6].map(|()| literal()));
            if let Some(core) = Solver::new(meter).small_core(&required, &optional).unwrap() {
                assert!(meter.refutes(required[0] & Term::all(core)).unwrap(), "{required:?} {optional:?}");
            }
        }
    });
}

#[test]
fn integers_never_refute_what_holds() {
    with_meter(|meter| {
        let mut refuted = 0;
        for seed in 0..300 {
            let (claim, values) = random_claim(seed);
            let core =
                |claim| integers::check(&[values], &[claim], 1 << 20, meter).unwrap().and_then(|answer| answer.core());
            assert!(core(claim).is_none(), "seed {seed}: {claim:?}");
            refuted += usize::from(core(!claim).is_some());
        }
        assert!(refuted > 150);
    });
}

/// A vector of 16 bits, made with each operation that linear arithmetic reads.
fn random_sum(random: &mut fastrand::Rng, depth: u8) -> Term {
    let leaves = symbols::<3>(16);
    let number = leaves[0].with_value([random.u128(1..9), random.u128(..), 0x7fff, 0xfffc][random.usize(..4)]);
    if depth == 0 {
        return if random.u8(..4) == 0 { number } else { leaves[random.usize(..3)] };
    }
    let [a, b] = [depth - 1, 0].map(|depth| random_sum(random, depth));
    let signed = random.bool();
    match random.u8(..12) {
        0..=2 => a + b,
        3 => a - b,
        4 => !a * number,
        5 => a.less(b, signed).ite(a, b + number),
        6 => a.extract(random.u8(..3), 13).resize(16, signed),
        7 => (a.resize(32, signed) + b.resize(32, signed)).extract(1, 16),
        8 => a.binary(Operator::Divide { signed }, number),
        9 => a.binary(Operator::Remainder { signed }, number),
        10 => a.extract(0, 13).concat(b.extract(0, 3)),
        _ => a & number,
    }
}

fn random_comparison(random: &mut fastrand::Rng) -> Term {
    let [a, b] = [2, 1].map(|depth| random_sum(random, depth));
    if random.u8(..4) == 0 { a.equals(b) } else { a.less(b, random.bool()) }
}

#[test]
fn linear_arithmetic_finds_no_conflict_in_real_values() {
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..4000 {
        let atoms = [(); 6].map(|()| random_comparison(&mut random));
        let values = symbols::<3>(16).map(|leaf| (leaf, [random.u128(..9), random.u128(..0x10000)][round % 2]));
        let model = Model::of_leaves(values.into_iter().collect());
        // The search starts from other values, so that it has to move.
        let mut value = |term: Term| if term.as_symbol().is_some() { 0 } else { model.value(term) };
        let finding = linear::solve(&subterms(atoms, |_| true), &mut value);
        assert!(!matches!(finding, Finding::Conflict(_)), "round {round}: {atoms:?}");
    }
}

#[test]
fn linear_arithmetic_agrees_with_circuits() {
    with_meter(|meter| {
        let (mut random, mut refuted) = (fastrand::Rng::with_seed(3), 0);
        for round in 0..200 {
            let query = Term::all([(); 6].map(|()| random_comparison(&mut random) ^ Term::boolean(random.bool())));
            let [linear, plain] = [true, false].map(|is_linear| {
                let mut sat = LazySat::new(meter, is_linear);
                sat.assert(query);
                sat.run(&[]).unwrap().model().inspect(|model| assert!(model.holds(query))).is_none()
            });
            assert_eq!(linear, plain, "round {round}: {query:?}");
            refuted += usize::from(plain);
        }
        assert!(refuted > 20, "{refuted}");
    });
}

#[test]
fn a_chain_of_sums_needs_no_circuits() {
    with_meter(|meter| {
        let (parts, mut sat) = (symbols::<40>(64), LazySat::new(meter, true));
        let limit = parts[0].with_value(1 << 40);
        parts.iter().for_each(|part| sat.assert(part.less(limit, false)));
        parts.windows(3).for_each(|three| sat.assert((three[0] + three[1]).at_most(three[2], false)));
        sat.assert(parts[39].less(parts[0] + parts[1], false));
        assert!(sat.run(&[]).unwrap().model().is_none());
        assert!(sat.size() < 40 * 2 * 64, "{} gates", sat.size());
    });
}

#[test]
fn a_read_of_a_long_table_gives_the_last_store() {
    let ([index], mut random) = (symbols(96), fastrand::Rng::with_seed(4));
    let place = |random: &mut fastrand::Rng| index.with_value(random.u128(1..3) << 32 | (4 * random.u128(..200)));
    let mut map = Term::uniform(Term::constant(7, 16));
    for value in 0..300 {
        map = map.store(place(&mut random), Term::constant(value, 16));
    }
    for _ in 0..2000 {
        let at = place(&mut random) + index.with_value(random.u128(..5) / 4);
        let model = Model::default().with(index, at.value().unwrap());
        assert_eq!(Some(model.value(map.select(index))), map.select(at).value());
    }
}

#[test]
fn bisection_agrees_with_enumeration() {
    let mut tried = 0;
    for seed in 0..1500 {
        let mut generator = Generator::new(seed);
        let (formula, _) = generator.term(1, 4);
        // Each symbol keeps to a few values around its own.
        let near =
            |&(symbol, value): &(Term, u128)| (symbol - symbol.with_value(value)).less(symbol.with_value(3), false);
        let query = formula & Term::all(generator.symbols.iter().filter(|known| known.0.width() > 2).map(near));
        with_meter(|meter| {
            let Some(mut bisection) = Bisection::new(query, meter) else { return };
            if let Some(model) = meter.within(2000, || bisection.run()).unwrap() {
                assert_eq!(model.is_none(), meter.refutes(query).unwrap(), "seed {seed}: {query:?}");
                tried += 1;
            }
        });
    }
    assert!(tried > 100, "{tried}");
}

#[test]
fn intervals_hold_each_float_result() {
    use FloatOp::{Add, Convert, Divide, Equal, Less, LessOrEqual, Multiply, Round, Sqrt, Subtract};
    for seed in 0..4000 {
        let (mut generator, width) = (Generator::new(seed), [32, 64][seed as usize % 2]);
        let mut operand = || {
            let mut three = [(); 3].map(|()| Term::constant(generator.float(width), width));
            three.sort_by_key(|float| float.range().low);
            (three[1], (Interval::Bits(three[0].range().hull(three[2].range())), width))
        };
        let (a, b) = (operand(), operand());
        let binary = [Add, Subtract, Multiply, Divide].map(|op| (op, b, width)).into_iter();
        let unary = [(Sqrt, width), (Round(Rounding::Up), width), (Convert, 96 - width)].into_iter().chain([
            (FloatOp::FromInteger { signed: true }, 32),
            (FloatOp::ToInteger { signed: false }, 32),
            (FloatOp::FitsInteger { bits: 32, signed: true }, 1),
        ]);
        let comparisons = [Equal, Less, LessOrEqual].map(|op| (op, b, 1));
        for (op, b, width) in binary.chain(comparisons).chain(unary.map(|(op, width)| (op, a, width))) {
            let result = Interval::exactly(Term::float(op, a.0, b.0, width).value().unwrap(), width);
            let interval = Interval::of(Kind::Float(op, a.1, b.1), width);
            let may_be_equal = Interval::of(Kind::Eq((result, width), (interval, width)), 1).point(1) != Some(0);
            assert!(may_be_equal, "seed {seed}: {op:?} gives {result:?} outside {interval:?}");
        }
    }
}

#[test]
fn algebra_proves_polynomial_invariants() {
    with_meter(|meter| {
        let [x, y, z, n] = symbols(64);
        let number = |value| x.with_value(value);
        let cubes = |x: Term, y: Term, z: Term, n: Term| {
            x.equals(n * n * n)
                & y.equals(n * n * number(3) + n * number(3) + number(1))
                & z.equals(n * number(6) + number(6))
        };
        assert!(meter.refutes(cubes(x, y, z, n) & !cubes(x + y, y + z, z + number(6), n + number(1))).unwrap());
        assert!(!meter.refutes(cubes(x, y, z, n) & !cubes(x + y, y + z, z + number(5), n + number(1))).unwrap());

        let is_even = y.binary(Operator::Remainder { signed: true }, number(2)).is_zero();
        let half = y.binary(Operator::Divide { signed: true }, number(2));
        let step = (z + x * y).equals(n) & !(z + (x + x) * half).equals(n);
        assert!(meter.refutes(step & is_even).unwrap());
        assert!(!meter.refutes(step).unwrap());
    });
}

#[test]
fn algebra_minds_overflow_before_an_extension() {
    with_meter(|meter| {
        let ([n], wide) = (symbols(32), |term: Term| term.sign_extend(64));
        let (next, one) = (wide(n + n.with_value(1)), Term::constant(1, 64));
        let differs = !(next * next + next).equals((wide(n) + one) * (wide(n) + one + one));
        assert!(meter.refutes(differs & n.less(n.with_value(1000), true)).unwrap());
        assert_eq!(meter.model_of(differs).unwrap().unwrap().value(n), i32::MAX as u128);
    });
}

#[test]
fn a_map_has_one_value_at_each_index() {
    with_meter(|meter| {
        let ([i, j], map) = (symbols(96), Term::map_symbol(Symbol::State(9), 8));
        let differ = !map.select(i).equals(map.select(j));
        assert!(meter.refutes(differ & i.at_most(j, false) & j.at_most(i, false)).unwrap());
        assert!(meter.model_of(differ).unwrap().unwrap().holds(differ));
    });
}

#[test]
fn float_circuits_agree_with_the_interpreter() {
    use FloatOp::{Add, Convert, Divide, Equal, Less, LessOrEqual, Multiply, Round, Sqrt, Subtract};
    use Rounding::{Down, NearestAway, NearestEven, TowardZero, Up};
    for seed in 0..3000 {
        let mut generator = Generator::new(seed);
        let (width, other) =
            ([32, 64, 80][seed as usize % 3], [32, 64, 80][(seed as usize % 3 + 1 + seed as usize % 2) % 3]);
        let (a, b) = (Term::constant(generator.float(width), width), Term::constant(generator.float(width), width));
        let (bits, signed) = ([8, 32, 64, 128][generator.rng.usize(..4)], generator.rng.bool());
        let integer = Term::constant(generator.value(bits), bits);
        let cases = [Add, Subtract, Multiply, Divide].map(|op| (op, a, b, width)).into_iter();
        let cases = cases.chain([Equal, Less, LessOrEqual].map(|op| (op, a, b, 1)));
        let cases =
            cases.chain([NearestEven, NearestAway, Up, Down, TowardZero].map(|mode| (Round(mode), a, a, width)));
        let cases = cases.chain([
            (Sqrt, a, a, width),
            (Convert, a, a, other),
            (FloatOp::FromInteger { signed }, integer, integer, width),
            (FloatOp::ToInteger { signed }, a, a, bits),
            (FloatOp::FitsInteger { bits, signed }, a, a, 1),
        ]);
        for (op, a, b, width) in cases {
            let (spelt_out, folded) = (float::expand(op, a, b, width), Term::float(op, a, b, width));
            assert_eq!(spelt_out.value(), folded.value(), "{op:?} of {:x?} and {:x?}", a.value(), b.value());
        }
    }
}

#[test]
fn the_cubes_of_a_formula_have_its_models_between_them() {
    let [factor, other] = [0, 1].map(|index| Term::symbol(Symbol::Input { index, step: 0 }, 4));
    let formula = factor.less(factor.with_value(3), false) & (factor * other).equals(other.with_value(6));
    let split = super::cubes::best_split(formula).unwrap();
    assert_eq!((split.unknown, split.count, split.is_factor), (factor, 3, true));
    for (a, b) in itertools::iproduct!(0..16, 0..16) {
        let model = Model::new([(factor, a), (other, b)].into_iter().collect(), Default::default());
        let cubes = (0..3).filter(|&value| model.holds(super::cubes::cube(formula, factor, value)));
        assert_eq!(cubes.count(), usize::from(model.holds(formula)));
    }
}

#[test]
fn tables_have_the_models_of_their_constraints() {
    with_meter(|meter| {
        for seed in 0..60 {
            let (unknowns, mut rng) = (symbols::<4>(4), fastrand::Rng::with_seed(seed));
            let mut formula = Term::boolean(true);
            for own in unknowns {
                let (low, high) = (own.with_value(rng.i128(-2..1) as u128), own.with_value(rng.u128(1..4)));
                formula =
                    formula & own.less(high, rng.bool()) & low.at_most(own, true) & own.less(own.with_value(4), true);
            }
            for _ in 0..6 {
                let [a, b, c] = [(); 3].map(|()| unknowns[rng.usize(..4)]);
                formula =
                    formula & [!a.equals(b), !a.equals(c), !(a * b).equals(c), a.at_most(b + c, true)][rng.usize(..4)];
            }
            let facts = super::domains::tabulated(formula, meter).unwrap().map_or(formula, Term::all);
            assert!(Solver::with(meter, facts ^ formula).refutes(&[]).unwrap(), "seed {seed}");
        }
    });
}
